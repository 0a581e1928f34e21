//! Recordings, and the names, notes and marks that a game adds to them.

use std::ffi::c_char;

use warband::Entity;
use warband::recording::Recorder;

use crate::handles::{WbEngine, with_engine};
use crate::instance::Instance;
use crate::outputs::with_output;
use crate::pointers::{self, out};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::WbVec2;

/// An engine's recorders, which `wb_clone` does not copy.
#[derive(Default)]
pub(crate) struct Recorders {
    to_memory: Option<Recorder>,
    to_file: Option<Recorder>,
    /// What `wb_recording` last returned.
    bytes: Vec<u8>,
}

impl Recorders {
    fn in_memory(&self) -> CallResult<&Recorder> {
        let none = || CallError(WbResult::BadRecording, "nothing is kept in memory: call `wb_record_last`".to_owned());
        self.to_memory.as_ref().ok_or_else(none)
    }

    fn all(&self) -> impl Iterator<Item = &Recorder> {
        self.to_memory.iter().chain(&self.to_file)
    }
}

impl Instance {
    fn record(&mut self, recorder: Recorder, thorough: u32) -> CallResult<Recorder> {
        let recorder = if thorough == 0 { recorder } else { recorder.thorough() };
        self.engine()?.record(&recorder)?;
        Ok(recorder)
    }
}

/// Keeps the last `seconds` in memory from the next tick on, within `megabytes`, or 256 if that is 0. It replaces what
/// was kept before. If `thorough`, it also records what agents would read while they do not think, which is far slower.
#[cfg_attr(false, csharp = "(seconds, megabytes: int = 0, thorough: bool = false)")]
#[unsafe(no_mangle)]
pub extern "C" fn wb_record_last(engine: *mut WbEngine, seconds: f32, megabytes: u32, thorough: u32) -> WbResult {
    with_engine(engine, |instance| {
        let recorder = match megabytes {
            0 => Recorder::last_seconds(seconds),
            _ => Recorder::last_seconds_within(seconds, (megabytes as usize).saturating_mul(1 << 20)),
        };
        let recorder = instance.record(recorder?, thorough)?;
        // Whatever went wrong with the old one, its recording is no longer wanted.
        _ = instance.outputs.recorders.to_memory.replace(recorder).map(|old| old.stop());
        Ok(())
    })
}

/// Writes each tick to a new file from the next on, having closed the file that was being written. After a crash the
/// file opens up to its last whole tick. An engine can keep its last seconds in memory as well.
#[cfg_attr(false, csharp = "(path, thorough: bool = false)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_record_to_file(engine: *mut WbEngine, path: *const c_char, thorough: u32) -> WbResult {
    with_engine(engine, |instance| {
        let path = pointers::text(path, "path")?;
        // An engine with no specs is refused before any file is made.
        instance.engine()?;
        instance.outputs.recorders.to_file.take().map_or(Ok(()), |old| old.stop())?;
        instance.outputs.recorders.to_file = Some(instance.record(Recorder::to_file(path)?, thorough)?);
        Ok(())
    })
}

/// Writes the last seconds that are kept in memory to a file, for `warband view` and `warband explain`. Recording goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_save_recording(engine: *mut WbEngine, path: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.outputs.recorders.in_memory()?.save(pointers::text(path, "path")?)?))
}

/// The bytes of a file of the last seconds that are kept in memory, to send with a bug report.
///
/// They last until this is called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_recording(engine: *mut WbEngine, bytes: *mut *const u8, count: *mut usize) -> WbResult {
    with_output(engine, bytes, "bytes", |instance| {
        let count = out(count, "count")?;
        let recorders = &mut instance.outputs.recorders;
        recorders.bytes = recorders.in_memory()?.to_bytes()?;
        count.write(recorders.bytes.len());
        Ok(recorders.bytes.as_ptr())
    })
}

/// Fails if a recording has stopped by itself, as when the disk is full. That never fails a tick.
#[unsafe(no_mangle)]
pub extern "C" fn wb_check_recording(engine: *mut WbEngine) -> WbResult {
    with_engine(engine, |instance| Ok(instance.outputs.recorders.all().try_for_each(Recorder::check)?))
}

/// Ends recording and closes the file, and fails if it could not all be written. What is in memory can still be saved.
/// Destroying the engine closes the file too.
#[unsafe(no_mangle)]
pub extern "C" fn wb_stop_recording(engine: *mut WbEngine) -> WbResult {
    with_engine(engine, |instance| {
        let recorders = &mut instance.outputs.recorders;
        let kept = recorders.to_memory.as_ref().map_or(Ok(()), Recorder::stop);
        Ok(recorders.to_file.take().map_or(Ok(()), |file| file.stop()).and(kept)?)
    })
}

/// Gives an entity or a side the name that recordings show it by, until it is despawned. Start recording first: until
/// then, names, notes and marks are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_name(engine: *mut WbEngine, entity: u64, name: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_name(Entity(entity), pointers::text(name, "name")?)?))
}

/// Puts a note on the timeline of recordings, at the next tick. It is about an entity, or about none.
#[cfg_attr(false, csharp = "(text, about = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_note(engine: *mut WbEngine, about: u64, text: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.note(Entity(about), pointers::text(text, "text")?)?))
}

/// Puts a note on the timeline of recordings, and marks its place on the viewer's map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_mark(engine: *mut WbEngine, place: WbVec2, text: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.mark(place.into(), pointers::text(text, "text")?)?))
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::ptr::{null, null_mut};

    use warband::recording::{Playback, Recording};

    use super::*;
    use crate::handles::{register, wb_destroy};
    use crate::specs::{WbSource, wb_load};

    fn ok(result: WbResult) {
        assert_eq!(result, WbResult::Ok);
    }

    #[test]
    fn both_kinds_of_recording_play_back_with_names_notes_and_marks() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["streamed.wbr", "kept.wbr"].map(|name| folder.path().join(name));
        let [streamed, kept] = paths.each_ref().map(|path| CString::new(path.to_str().unwrap()).unwrap());
        let specs = cr#"{"actions": {"rest": {"do": "wait"}}, "brains": {"guard": {"actions": ["rest"]}}}"#;
        let engine = register(Instance::default()).unwrap();
        let (mut bytes, mut count) = (null(), 0);
        // SAFETY: every pointer is null or valid, and the bytes are copied before the next call.
        let sent = unsafe {
            assert_eq!(wb_record_to_file(engine, streamed.as_ptr(), 0), WbResult::NoSpecs);
            assert!(!paths[0].exists());
            ok(wb_load(engine, &WbSource { name: c"specs".as_ptr(), json: specs.as_ptr() }, 1, null(), 0));
            ok(wb_record_last(engine, 1.0, 0, 0));
            ok(wb_record_to_file(engine, streamed.as_ptr(), 1));
            ok(with_engine(engine, |instance| Ok(instance.engine()?.spawn(Entity(4), "guard")?)));
            ok(wb_set_name(engine, 4, c"Ann".as_ptr()));
            for _ in 0..100 {
                ok(with_engine(engine, |instance| instance.run(|engine, world| drop(engine.tick(world)))));
            }
            ok(wb_note(engine, 4, c"stuck".as_ptr()));
            ok(wb_mark(engine, warband::Vec2::new(1.0, 2.0).into(), c"here".as_ptr()));
            ok(wb_save_recording(engine, kept.as_ptr()));
            assert_eq!(wb_recording(engine, &mut bytes, null_mut()), WbResult::NullArgument);
            ok(wb_recording(engine, &mut bytes, &mut count));
            std::slice::from_raw_parts(bytes, count).to_vec()
        };
        ok(wb_destroy(engine));
        assert_eq!(sent, std::fs::read(&paths[1]).unwrap());
        for (path, first) in paths.iter().zip([0, 60]) {
            let recording = Recording::open(path).unwrap();
            assert_eq!((recording.ticks(), recording.is_cut_short()), (first..=99, false));
            let notes: Vec<_> = recording.notes().iter().map(|it| (it.about, it.place.is_some(), &*it.text)).collect();
            assert_eq!(notes, [(Some(Entity(4)), false, "stuck"), (None, true, "here")]);
            let mut playback = Playback::new(recording).unwrap();
            playback.seek(99).unwrap();
            assert_eq!(playback.name(Entity(4)), Some("Ann"));
            assert_eq!(playback.engine().running(Entity(4)).next().unwrap().action, "rest");
        }
    }
}
