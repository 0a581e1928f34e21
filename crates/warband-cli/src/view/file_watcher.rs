//! Notices that files were saved, added or removed. It watches folders, so a file need not exist to be watched.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use warband::Problem;

pub(super) struct FileWatcher {
    _watcher: RecommendedWatcher,
    has_changed: Arc<AtomicBool>,
}

impl FileWatcher {
    /// Watches the paths that `sought` finds by reading files. Read them again afterwards, and no change falls in between.
    pub(super) fn of(sought: impl Fn() -> Vec<PathBuf>) -> Result<Self, Problem> {
        let mut paths = sought();
        loop {
            let watcher =
                Self::new(&paths).map_err(|error| Problem::new(format!("cannot watch the files: {error}")))?;
            if std::mem::replace(&mut paths, sought()) == paths {
                return Ok(watcher);
            }
        }
    }

    /// Watches files, and the JSON files and folders directly in folders. Any of them may be missing as yet.
    fn new(paths: &[PathBuf]) -> notify::Result<Self> {
        let sought: BTreeSet<_> = paths.iter().flat_map(|path| spellings(path)).collect();
        let holders = sought.iter().filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()));
        let folders: BTreeSet<_> = holders
            .chain(sought.iter().map(PathBuf::as_path).filter(|path| path.is_dir()))
            .map(Path::to_owned)
            .collect();

        let has_changed = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_changed);
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // After an error, anything may have changed.
            if event.map_or(true, |event| matters(&event, &sought)) {
                flag.store(true, Ordering::Relaxed);
            }
        })?;
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
        Ok(Self { _watcher: watcher, has_changed })
    }

    /// Whether anything has changed since this was last asked.
    pub(super) fn has_changed(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}

/// A path as events will spell it, from the nearest folder that exists; and if it is a link, where it leads.
fn spellings(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = Path::new(".").join(path);
    let in_real_folder = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    [path.ancestors().skip(1).find_map(in_real_folder), path.canonicalize().ok()].into_iter().flatten()
}

fn matters(event: &Event, sought: &BTreeSet<PathBuf>) -> bool {
    let is_read = matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
    let is_sought = |path: &PathBuf| {
        sought.iter().any(|it| it.starts_with(path))
            || (path.parent().is_some_and(|it| sought.contains(it)) && is_spec(path))
    };
    event.need_rescan() || (!is_read && event.paths.iter().any(is_sought))
}

/// Editors keep swap and backup files beside the real ones.
fn is_spec(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_json =
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json") || it.eq_ignore_ascii_case("jsonc"));
    !is_hidden && (is_json || path.is_dir())
}
