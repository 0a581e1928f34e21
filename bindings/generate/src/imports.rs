//! `Native.g.cs`: the P/Invoke declarations, and the structs and enums that they use.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::api::Api;

pub fn write(api: &Api, sources: &[PathBuf], to: &Path) -> Result {
    let builder = csbindgen::Builder::default()
        .csharp_namespace("Warband")
        .csharp_class_name("Native")
        .csharp_dll_name("warband_ffi")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        // Delegates work on all of Unity's runtimes, and function pointers do not.
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name == "WB_ABI_VERSION")
        .always_included_types(&api.enums);
    sources.iter().fold(builder, csbindgen::Builder::input_extern_file).generate_csharp_file(to)?;

    let mut text: String = fs::read_to_string(to)?.lines().map(|line| marshalled(api, line) + "\n").collect();
    // C# programs use the enums directly, without the prefix. Every other generated type is internal.
    for name in &api.enums {
        text = text.replace(&format!("internal enum {name} "), &format!("public enum {name} "));
        text = text.replace(name, name.trim_start_matches("Wb"));
    }
    Ok(fs::write(to, text)?)
}

/// Has the runtime marshal an import's texts, and its engine as a `SafeHandle`, which is kept alive during the call and
/// refused once it is disposed.
fn marshalled(api: &Api, line: &str) -> String {
    let declares = |name| line.contains("static extern") && line.contains(&format!(" {name}("));
    let Some(function) = api.functions.iter().find(|function| declares(&function.name)) else {
        return line.to_owned();
    };
    let mut line = line.replace("WbEngine* engine", "EngineHandle engine");
    for text in function.params.iter().filter(|param| param.ty == "*const c_char") {
        for end in [',', ')'] {
            let name = format!("{}{end}", text.name);
            line =
                line.replace(&format!("byte* {name}"), &format!("[MarshalAs(UnmanagedType.LPUTF8Str)] string {name}"));
        }
    }
    line.replace("WbEngine** created", "out EngineHandle created")
}
