//! How much a file may ask of the loader. docs/files.md lists the same figures.

/// Bytes in one file.
pub(crate) const FILE_BYTES: usize = 32 << 20;
/// Bytes in all the files of a spec set.
pub(crate) const SET_BYTES: usize = 64 << 20;
/// Files in a spec set.
pub(crate) const FILES: usize = 10_000;
/// Folder entries and includes looked at while finding those files.
pub(crate) const ENTRIES: usize = 200_000;
/// Lists and objects inside one another, before and after expansion.
pub(crate) const NESTING: usize = 128;
/// Definitions in one chain of `extends`.
pub(crate) const ANCESTORS: usize = 64;
/// Errors kept, and warnings kept.
pub(crate) const DIAGNOSTICS: usize = 500;

/// The values that expansion may make from files that hold `written` values.
pub(crate) fn expansion(written: usize) -> usize {
    written.saturating_mul(32).min(14_000_000).saturating_add(written).saturating_add(2_000_000)
}

/// The bytes that a document's values may take once they are read into structs, if its files hold `written` values.
pub(crate) fn memory(written: usize) -> usize {
    written.saturating_mul(2048).saturating_add(256 << 20)
}
