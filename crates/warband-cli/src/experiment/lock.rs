//! Keeps two sweeps or searches from writing one file.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::destination::{cannot_save, canonical};
use crate::error::{CliError, in_file};

/// A lock on `FILE.lock`, which is removed when this is dropped.
///
/// The file itself is never locked. On Windows a lock stops other processes from reading, as `merge --partial` must;
/// and the file is replaced while it is in use, which would leave the lock on the old one.
pub(crate) struct WriterLock {
    path: PathBuf,
    _held: File,
}

impl WriterLock {
    pub(crate) fn take(file: &Path) -> Result<Self, CliError> {
        let path = canonical(file).with_added_extension("lock");
        let held = File::options().write(true).create(true).truncate(false).open(&path);
        let held = held.map_err(|error| cannot_save(&path, error))?;
        match held.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(in_file(file, "another sweep is writing this, or a search: give each its own file"))
            }
            // Some shared file systems have no locks, and shards must work there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { path, _held: held }),
        }
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        // One that is left behind, as when a sweep is killed, is not locked and does no harm. One that is not empty
        // is a user's own file.
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
