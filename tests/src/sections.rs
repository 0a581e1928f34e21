//! A reader and writer of snapshots that follows docs/determinism.md, and shares no code with the engine's.

use xxhash_rust::xxh3::xxh3_64;

/// A part's name, layout and bytes.
pub type Section = (String, u32, Vec<u8>);

/// The bytes before the first section.
pub const HEADER: usize = 20;

/// The sections of a snapshot.
pub fn split(snapshot: &[u8]) -> Vec<Section> {
    let mut rest = &snapshot[HEADER..];
    let next = || postcard::take_from_bytes(rest).ok().map(|(section, after)| (rest = after, section).1);
    std::iter::from_fn(next).collect()
}

/// The snapshot of these sections.
pub fn join(sections: &[Section]) -> Vec<u8> {
    let body: Vec<u8> = sections.iter().flat_map(|section| postcard::to_stdvec(section).unwrap()).collect();
    seal(b"WARBAND\n", &body)
}

/// A file of version 1 whose checksum is right.
pub fn seal(magic: &[u8], body: &[u8]) -> Vec<u8> {
    [magic, &1u32.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
}
