//! The source that the command is built from.
//!
//! A published package has no crates beside it. Its manifest and lock file name their releases, which never change.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The files and folders of the command's crate in `folder`, and of each crate of the workspace that it depends on.
pub(crate) fn paths(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let mut crates = vec![folder.to_owned()];
    let mut next = 0;
    while let Some(one) = crates.get(next).cloned() {
        let manifest = fs::read_to_string(one.join("Cargo.toml"))?;
        for name in
            manifest.lines().filter(|line| line.starts_with("warband")).flat_map(|it| it.split(['.', ' ']).next())
        {
            let other = if name == "warband-stock" { folder.join("../../specs") } else { folder.join("..").join(name) };
            if !crates.contains(&other) {
                crates.push(other);
            }
        }
        let included = manifest.lines().find_map(|line| line.strip_prefix("include = ")).unwrap_or(r#""src""#);
        let parts = included.split('"').skip(1).step_by(2).chain(["Cargo.toml"]);
        paths.extend(parts.map(|part| one.join(part.trim_start_matches('/'))));
        next += 1;
    }
    paths.push(folder.join(if crates.len() > 1 { "../../Cargo.lock" } else { "Cargo.lock" }));
    paths.retain(|path| path.exists());
    Ok(paths)
}

/// The same for any folder that the checkout is in, and any line endings.
pub(crate) fn hash(paths: &[PathBuf]) -> io::Result<u64> {
    let mut hash = 0;
    for entry in paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file()
            && path.extension().is_some_and(|end| ["rs", "json", "toml", "lock"].iter().any(|it| end == *it))
        {
            let mut bytes = fs::read(path)?;
            bytes.retain(|&byte| byte != b'\r');
            hash = xxh3_64_with_seed(&bytes, hash);
        }
    }
    Ok(hash)
}
