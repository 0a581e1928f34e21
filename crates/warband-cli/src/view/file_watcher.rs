//! Notices that files were saved. The page asks a few times a second, so a viewer with no page does no work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

pub(super) struct FileWatcher {
    /// Files, and folders of JSON files.
    roots: BTreeSet<PathBuf>,
    stamps: Stamps,
}

impl FileWatcher {
    pub(super) fn new(path: &Path) -> Self {
        Self { roots: [path.to_owned()].into(), stamps: stamps(path).collect() }
    }

    /// Watches these too, from how they are now.
    pub(super) fn add(&mut self, paths: impl Iterator<Item = PathBuf>) {
        for path in paths.filter(|path| !self.roots.contains(path)).collect::<Vec<_>>() {
            stamps(&path).for_each(|(file, stamp)| _ = self.stamps.entry(file).or_insert(stamp));
            self.roots.insert(path);
        }
    }

    /// Whether a file has been written, added or removed since this was last asked.
    pub(super) fn has_changed(&mut self) -> bool {
        let now: Stamps = self.roots.iter().flat_map(|root| stamps(root)).collect();
        std::mem::replace(&mut self.stamps, now) != self.stamps
    }
}

fn stamps(root: &Path) -> impl Iterator<Item = (PathBuf, (Option<SystemTime>, u64))> + use<> {
    // Editors keep swap and backup files beside the real ones.
    let is_json =
        |path: &Path| path.extension().is_some_and(|it| it.to_ascii_lowercase().to_string_lossy().starts_with("json"));
    let entries = WalkDir::new(root).follow_links(true).into_iter().flatten();
    entries.filter(move |entry| entry.depth() == 0 || is_json(entry.path())).filter_map(|entry| {
        let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((entry.into_path(), (metadata.modified().ok(), metadata.len())))
    })
}
