//! Warband as a Godot extension. The manual is `docs/godot.md`, and the doc comments of the classes `Warband` and
//! `WarbandCall` are their reference in Godot's editor.

mod arrays;
mod call;
mod declare;
mod delivery;
mod entities;
mod host;
mod inspect;
mod map;
mod node;
mod orders;
mod recording;
mod save;
mod scene;
mod spec_files;
mod values;

/// Why a call from a script was refused.
type Fault = Box<dyn std::error::Error>;

#[allow(unsafe_code, reason = "this is the C border: Godot calls the entry point that the macro writes")]
mod entry_point {
    use godot::init::{ExtensionLibrary, gdextension};

    struct WarbandExtension;

    #[gdextension(entry_symbol = warband_init)]
    unsafe impl ExtensionLibrary for WarbandExtension {}
}
