//! A flight recorder: what an engine read and was told, from which every explanation can be had afterwards.
//!
//! ```
//! use warband::prelude::*;
//! use warband::recording::{Playback, Recorder};
//!
//! let mut registry = Registry::<Vec<f32>>::new();
//! registry.attribute("hunger", |hunger, id| hunger[id]);
//! registry.declare_handler("eat");
//! let specs = r#"{"actions": {"eat": {"considerations": ["hunger"], "do": "eat"}},
//!                 "brains": {"villager": {"actions": ["eat"]}}}"#;
//! let mut engine = Engine::new(Specs::parse(specs, &registry)?, Config::default());
//! engine.spawn(Entity(0), "villager")?;
//!
//! let recorder = Recorder::last_seconds(30.0)?;
//! engine.record(&recorder)?;
//! engine.tick(&vec![0.75]);
//!
//! let playback = Playback::new(recorder.recording()?)?;
//! let explanation = playback.engine().explain(playback.world(), Entity(0))?;
//! assert_eq!(explanation.contests[0].candidates[0].breakdown.score, 0.75);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answers;
mod calls;
mod capture;
mod curves;
mod file;
mod handler_runs;
mod packing;
mod playback;
mod recorded_world;
mod recorder;
mod samples;
mod setup;
mod tap;
mod timeline;
mod what_if;

use warband_core::{Entity, Vec2};
use warband_expr::World;

pub(crate) use self::calls::Call;
pub(crate) use self::capture::Capture;
pub(crate) use self::curves::CurveLog;
pub use self::playback::Playback;
pub use self::recorded_world::RecordedWorld;
pub use self::recorder::Recorder;
pub(crate) use self::setup::SpecsView;
pub use self::timeline::{Note, Recording};
pub use self::what_if::{Change, Choice, WhatIf};
use crate::{Engine, Error};

/// The longest name or note, in bytes.
const MAX_TEXT: usize = 4096;

/// Recording.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Records from the next tick on, until the recorder is [stopped](Recorder::stop) or given to another engine. An
    /// engine can have several. A clone has none, so roll back with [`clone_from`](Clone::clone_from), which keeps them.
    pub fn record(&mut self, recorder: &Recorder) -> Result<(), Error> {
        self.specs.view().document().map_err(Error::Recording)?;
        let lease = recorder.lease()?;
        self.capture.get_or_insert_default().add(lease);
        Ok(())
    }

    /// Whether it has a recorder. Without one, names, notes and marks are dropped, so they need not be made.
    pub fn is_recording(&self) -> bool {
        self.capture.as_ref().is_some_and(|capture| capture.is_wanted())
    }

    /// Gives an entity or a side the name that recordings show it by, until it is despawned.
    pub fn set_name(&mut self, entity: Entity, name: &str) -> Result<(), Error> {
        check_length("a name", name)?;
        self.log(|| Call::SetName(entity, name));
        Ok(())
    }

    /// Puts a note on the timeline of recordings, at the next tick. It is about an entity, or about [`Entity::NONE`].
    pub fn note(&mut self, about: Entity, text: &str) -> Result<(), Error> {
        self.add_note(about, None, text)
    }

    /// The same for a place, which the viewer marks on its map.
    pub fn mark(&mut self, place: Vec2, text: &str) -> Result<(), Error> {
        if !(place.x.is_finite() && place.y.is_finite()) {
            return Err(Error::invalid(format!("a mark's place must be finite, not [{}, {}]", place.x, place.y)));
        }
        self.add_note(Entity::NONE, Some(place), text)
    }

    /// Notes a call of the game's. Every method that changes the engine's state between ticks must.
    #[inline]
    pub(crate) fn log<'a>(&mut self, call: impl FnOnce() -> Call<'a>) {
        if let Some(capture) = &mut *self.capture {
            capture.log(&call());
        }
    }

    fn add_note(&mut self, about: Entity, place: Option<Vec2>, text: &str) -> Result<(), Error> {
        check_length("a note", text)?;
        let tick = self.now();
        if let Some(capture) = &mut *self.capture {
            capture.note(&Note { tick, about: about.some(), place, text: text.to_owned() });
        }
        Ok(())
    }
}

fn check_length(what: &str, text: &str) -> Result<(), Error> {
    let refusal = || Error::invalid(format!("{what} may have {MAX_TEXT} bytes, not {}", text.len()));
    (text.len() <= MAX_TEXT).then_some(()).ok_or_else(refusal)
}
