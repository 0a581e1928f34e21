//! Edited specs, and what they would change in a recorded tick. `page/api.js` describes the answers.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};
use warband::explain::Names;
use warband::loader::Document;
use warband::recording::{Choice, Playback, RecordedWorld};
use warband::{Engine, Entity};

use crate::{Game, Replay};

/// How many definitions may be edited on the page.
const MOST_EDITS: usize = 256;
/// How many changed decisions are sent, and how many agents whose decision is unknown.
const CHANGES: usize = 200;
const UNKNOWN: usize = 20;

/// Definitions that take the place of the recorded ones. All tabs share them, as they share the files.
#[derive(Default)]
pub(crate) struct Edits {
    from_files: Vec<Document>,
    /// The texts from the page's editor, by the definition that each began as.
    typed: IndexMap<String, String>,
    revision: u64,
}

impl Edits {
    pub(crate) fn set_files(&mut self, documents: Vec<Document>) {
        self.from_files = documents;
        self.revision += 1;
    }

    /// A blank text takes the edit back.
    pub(crate) fn set_typed(&mut self, name: &str, text: String) -> Result<(), String> {
        if text.trim().is_empty() {
            self.typed.shift_remove(name);
        } else if self.typed.len() < MOST_EDITS || self.typed.contains_key(name) {
            self.typed.insert(name.to_owned(), text);
        } else {
            return Err(format!("{MOST_EDITS} definitions can be edited here: put more in files, and give `--specs`"));
        }
        self.revision += 1;
        Ok(())
    }

    pub(crate) fn status(&self) -> Json {
        let typed: Vec<_> = self.typed.iter().collect();
        json!({"revision": self.revision, "typed": typed, "has_files": !self.from_files.is_empty()})
    }

    /// A typed text is only parsed, so it can make nobody read a file.
    pub(crate) fn documents(&self) -> Result<Vec<Document>, String> {
        let typed = self.typed.iter().map(|(name, text)| Document::parse(name, text).map_err(|it| it.to_string()));
        self.from_files.iter().cloned().map(Ok).chain(typed).collect()
    }

    pub(crate) fn engine(&self, playback: &Playback) -> Result<Engine<RecordedWorld>, String> {
        playback.with_edits(&self.documents()?).map_err(|errors| errors.to_string())
    }

    /// The decisions of this tick that would change, or the errors in the edits.
    pub(crate) fn what_if(&self, playback: &Playback, replay: &Replay<impl Game>) -> Json {
        let what_if = match self.engine(playback) {
            Ok(edited) => playback.what_if(&edited),
            Err(error) => return json!({"tick": playback.now(), "error": error}),
        };
        let names = Names(&|entity| replay.label(entity));
        let title = |choice: &Option<Choice>| choice.as_ref().map(|it| names.title(&it.action, &it.context));
        let changes = what_if.changes.iter().take(CHANGES).map(|it| {
            json!({
                "agent": it.agent,
                "who": replay.label(it.agent),
                "thinks": it.thinks,
                "channel": it.channel,
                "depth": it.depth,
                "was": title(&it.was),
                "would_be": title(&it.would_be),
            })
        });
        let named = |&agent: &Entity| json!([agent, replay.label(agent)]);
        json!({
            "tick": what_if.tick,
            "agents": what_if.agents,
            "changes": changes.collect::<Json>(),
            "change_count": what_if.changes.len(),
            "unknown": what_if.unknown.iter().take(UNKNOWN).map(named).collect::<Json>(),
            "unknown_count": what_if.unknown.len(),
        })
    }
}

/// Each recorded definition as its section, its name, and a text to start an edit from.
pub(crate) fn definitions(playback: &Playback) -> Result<Json, String> {
    let mut specs = Document::parse("the recorded specs", playback.specs()).map_err(|errors| errors.to_string())?;
    let mut listed = Vec::new();
    for section in specs.keys().map(str::to_owned).collect::<Vec<_>>() {
        let Some(definitions) = specs.take(&section) else { continue };
        listed.extend(definitions.keys().filter_map(|name| {
            let text = format!("{{{}: {{{}: {}}}}}", json!(section), json!(name), definitions.json_at(&[name])?);
            Some(json!([section, name, text]))
        }));
    }
    Ok(listed.into())
}
