//! Files that subcommands write.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{CliError, in_file};

/// The files that must not be written over, each with what it is.
#[derive(Default)]
pub(crate) struct Destinations(BTreeMap<PathBuf, &'static str>);

impl Destinations {
    /// With a scenario's own files protected.
    pub(crate) fn beside<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let mut destinations = Self::default();
        destinations.protect(files, "one of the scenario's own files");
        destinations
    }

    pub(crate) fn protect<'a>(&mut self, files: impl IntoIterator<Item = &'a Path>, what: &'static str) {
        self.0.extend(files.into_iter().map(|file| (canonical(file), what)));
    }

    /// Fails if a file cannot or must not be written. Nothing is changed yet.
    pub(crate) fn reserve(&mut self, path: Option<&Path>) -> Result<(), CliError> {
        let Some(path) = path else { return Ok(()) };
        match self.0.insert(canonical(path), "named for another output too") {
            Some(what) => Err(in_file(path, format!("this is {what}: save to another"))),
            None => open(path).map(drop).map_err(|error| cannot_save(path, error)),
        }
    }
}

/// Writes a file that takes the place of `path` only once it is complete.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), CliError> {
    let written = open(path).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.into_inner()?.commit()
    });
    written.map_err(|error| cannot_save(path, error))
}

pub(crate) fn cannot_save(path: &Path, error: io::Error) -> CliError {
    in_file(path, format!("cannot save: {error}"))
}

/// A path without links or dots, so that two names of one file are equal. The file need not exist.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    let to_be = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(to_be).unwrap_or_else(|| path.to_owned())
}

fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("this is not a plain file"));
    }
    if let Ok(metadata) = path.metadata() {
        // A rename would replace the file whatever its permissions, so they are checked here.
        if metadata.permissions().readonly() {
            return Err(io::Error::other("this file is read-only"));
        }
        File::options().append(true).open(path)?;
    }
    AtomicWriteFile::open(canonical(path))
}
