//! Recordings of a match, and the live viewer. They follow the node's properties, which can change while the game runs.

use godot::classes::Os;
use godot::prelude::*;
use warband::Entity;
use warband::recording::Recorder;
use warband_view::LiveViewer;

use crate::host::Host;
use crate::node::Warband;

#[derive(Default)]
pub(crate) struct RecordingState {
    file: Switched<GString, Recorder>,
    memory: Switched<f32, Recorder>,
    viewer: Switched<bool, LiveViewer>,
    /// How many of the names that scripts use as ids the recordings know.
    names_given: usize,
}

/// What a property has turned on. Its default value turns it off.
struct Switched<S, T> {
    setting: S,
    running: Option<T>,
}

impl<S: Default, T> Default for Switched<S, T> {
    fn default() -> Self {
        Self { setting: S::default(), running: None }
    }
}

impl<S: Default + PartialEq + Clone, T> Switched<S, T> {
    /// Returns whether it has started anew. A setting that fails is not tried again until it changes.
    fn follow(
        &mut self,
        setting: &S,
        stop: impl FnOnce(T),
        start: impl FnOnce() -> Result<T, warband::Error>,
    ) -> Result<bool, warband::Error> {
        if self.setting == *setting {
            return Ok(false);
        }
        self.setting = setting.clone();
        self.running.take().map(stop);
        self.running = (*setting != S::default()).then(start).transpose()?;
        Ok(self.running.is_some())
    }
}

#[godot_api(secondary)]
impl Warband {
    /// Writes the last `keep_seconds` of the match to a file, such as `user://bug.wbr`.
    #[func]
    fn save_recording(&self, path: GString) -> bool {
        let saved = self.with_host(|host| {
            let recorder = host.recording.memory.running.as_ref().ok_or("nothing is kept: set `keep_seconds` first")?;
            Ok(recorder.save(system_path(&path))?)
        });
        saved.is_some()
    }

    /// The live viewer's address, from the first tick after `live_viewer` is set. Otherwise it is empty.
    #[func]
    fn get_viewer_address(&self) -> String {
        let address = self.with_host(|host| Ok(host.recording.viewer.running.as_ref().map(|it| it.address().into())));
        address.flatten().unwrap_or_default()
    }

    /// Puts a note on a recording's timeline. `about` is null, an entity, or a place, which the viewer marks.
    #[func]
    fn note(&self, about: Variant, text: String) -> bool {
        let noted = self.with_host(|host| {
            let about = host.convert().context(&about)?;
            let engine = &mut host.engine;
            Ok(if about.place.is_missing() {
                engine.note(about.target, &text)
            } else {
                engine.mark(about.place, &text)
            }?)
        });
        noted.is_some()
    }
}

impl Host {
    pub(crate) fn keep_recording(&mut self, warband: &Warband) {
        let Self { engine, recording: RecordingState { file, memory, viewer, .. }, .. } = self;
        let mut record = |recorder: Recorder| engine.record(&recorder).map(|()| recorder);
        let stop = |recorder: Recorder| _ = recorder.stop();
        let started = [
            file.follow(&warband.record_to, stop, || record(Recorder::to_file(system_path(&warband.record_to))?)),
            memory.follow(&warband.keep_seconds, stop, || record(Recorder::last_seconds(warband.keep_seconds)?)),
            file.running.take_if(|recorder| recorder.check().is_err()).map_or(Ok(()), |it| it.stop()).map(|()| false),
            viewer.follow(&(warband.live_viewer && Os::singleton().is_debug_build()), drop, || {
                LiveViewer::start(engine, None).inspect(|it| godot_print!("Warband: the viewer is at {}", it.address()))
            }),
        ];
        viewer.running.iter().for_each(|viewer| _ = viewer.swap_specs(engine));
        for result in started {
            match result {
                Ok(true) => self.name_all(),
                Ok(false) => {}
                Err(error) => self.faults.push(error.to_string()),
            }
        }
        if self.engine.is_recording()
            && let Some(names) = self.convert().names_unless(self.recording.names_given)
        {
            self.recording.names_given = names.len();
            names.iter().for_each(|(&id, name)| self.set_name(id, name));
        }
    }

    pub(crate) fn name_all(&mut self) {
        self.recording.names_given = 0;
        let nodes: Vec<_> = self.convert().rows.nodes().map(|(id, _)| id).collect();
        nodes.into_iter().for_each(|id| self.name(id));
    }

    /// Recordings show a node by its name.
    pub(crate) fn name(&mut self, id: Entity) {
        if let Some(name) = self.convert().rows.body(id).filter(|_| self.engine.is_recording()).map(|it| it.name()) {
            self.set_name(id, &name);
        }
    }

    fn set_name(&mut self, id: Entity, name: &str) {
        self.faults.extend(self.engine.set_name(id, name).err().map(|error| error.to_string()));
    }
}

/// Where `res://` and `user://` are on this machine.
fn system_path(path: &GString) -> String {
    let settings = godot::classes::Engine::singleton().get_singleton("ProjectSettings");
    settings.expect("Godot has its settings").call("globalize_path", &[path.to_variant()]).to_string()
}
