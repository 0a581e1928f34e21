//! A recording's edited specs, which are loaded again when their files change.

use std::path::PathBuf;

use warband::SpecSet;
use warband::loader::Document;
use warband_view::{Files, RecordedGame};

use super::file_watcher::FileWatcher;

pub(super) struct EditedFiles {
    /// None if no files were given.
    specs: Option<SpecSet>,
    watcher: Option<FileWatcher>,
}

impl EditedFiles {
    pub(super) fn new(paths: &[PathBuf]) -> Self {
        Self { specs: (!paths.is_empty()).then(|| SpecSet::new().paths(paths)), watcher: None }
    }
}

impl Files for EditedFiles {
    type Game = RecordedGame;

    fn reload_edits(&mut self) -> Option<Result<Document, String>> {
        let specs = self.specs.as_ref().filter(|_| self.watcher.as_ref().is_none_or(FileWatcher::has_changed))?;
        let watcher = FileWatcher::of(|| specs.load().sought().to_vec()).map_err(|problem| problem.to_string());
        Some(watcher.map(|watcher| {
            self.watcher = Some(watcher);
            specs.load()
        }))
    }
}
