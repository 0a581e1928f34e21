//! What users wrote and stored with each release still works. `README.md` says what a release's folder holds.

mod contents;
mod runs;
#[path = "0.1.0/rust/mod.rs"]
mod rust_0_1_0;

use std::path::{Path, PathBuf};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("released")
}

/// The folder of each release.
fn releases() -> Vec<PathBuf> {
    entries(&folder(), Path::is_dir)
}

/// The files with an extension that lie directly in a folder.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder, |path| path.extension().is_some_and(|it| it == extension))
}

fn entries(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let listed = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = listed.filter(|path| is_wanted(path)).collect();
    assert!(!paths.is_empty(), "{} has nothing to test", folder.display());
    paths.sort();
    paths
}
