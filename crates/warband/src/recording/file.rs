//! The bytes of a recording: a header, and then records, each with checksums of its own. So a file is only ever added
//! to, and one that was cut off is sound up to its last whole record.

use std::io::{self, Read};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::Tick;
use xxhash_rust::xxh3::xxh3_64;

pub(super) const MAGIC: &[u8; 8] = b"WBRECORD";
/// The version of all that this module and its siblings write. The snapshots inside have their own.
const VERSION: u32 = 1;
/// A record begins with its kind (1 byte), its tick (4), its body's length (4) and hash (8), and a hash of those (4).
const FRAME: usize = 21;
const HASHED: usize = FRAME - 4;
/// The longest body of a record, in bytes.
const MAX_BODY: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RecordKind {
    /// The specs and the game's vocabulary, which hold until the next of its kind.
    Setup = 1,
    /// The engine's whole state as a tick begins.
    Keyframe = 2,
    /// The calls before one tick, and what the tick read.
    Tick = 3,
    Note = 4,
    /// The recorder was stopped, so nothing is lost.
    End = 5,
}

/// One record, with its frame. Cheap to clone.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) kind: RecordKind,
    pub(super) tick: Tick,
    pub(super) bytes: Arc<[u8]>,
}

impl Record {
    pub(super) fn new(kind: RecordKind, tick: Tick, body: &impl Serialize) -> Result<Self, String> {
        let mut bytes = Vec::new();
        begin(&mut bytes);
        put(&mut bytes, body);
        seal(&mut bytes, kind, tick).map(|()| Self { kind, tick, bytes: bytes.into() })
    }

    pub(super) fn body(&self) -> &[u8] {
        &self.bytes[FRAME..]
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
    }
}

pub(super) fn header() -> Vec<u8> {
    [MAGIC.as_slice(), &VERSION.to_le_bytes()].concat()
}

/// Empties `bytes`, but for room for a frame. The body is added after it.
pub(super) fn begin(bytes: &mut Vec<u8>) {
    bytes.clear();
    bytes.resize(FRAME, 0);
}

/// Fills in the frame of a record that was [begun](begin).
pub(super) fn seal(bytes: &mut [u8], kind: RecordKind, tick: Tick) -> Result<(), String> {
    let (frame, body) = bytes.split_at_mut(FRAME);
    if body.len() > MAX_BODY {
        return Err(format!("tick {tick} needs more than the limit of {} MiB", MAX_BODY >> 20));
    }
    frame[0] = kind as u8;
    frame[1..5].copy_from_slice(&tick.to_le_bytes());
    frame[5..9].copy_from_slice(&(body.len() as u32).to_le_bytes());
    frame[9..HASHED].copy_from_slice(&xxh3_64(body).to_le_bytes());
    let hash = xxh3_64(&frame[..HASHED]) as u32;
    frame[HASHED..].copy_from_slice(&hash.to_le_bytes());
    Ok(())
}

/// Every whole record of a file.
pub(super) fn read(mut file: impl Read) -> Result<Vec<Record>, String> {
    let mut bytes = Vec::new();
    let header = header();
    read_more(&mut file, &mut bytes, header.len())?;
    match bytes.strip_prefix(MAGIC).map(<[u8; 4]>::try_from) {
        _ if bytes == header => {}
        _ if header.starts_with(&bytes) => return Err("it is cut short before its first tick".to_owned()),
        Some(Ok(version)) => {
            let version = u32::from_le_bytes(version);
            return Err(format!("it has format {version}, and this Warband reads format {VERSION}"));
        }
        _ => return Err("it is not a Warband recording".to_owned()),
    }
    let mut records = Vec::new();
    let mut offset = header.len();
    while let Some(record) = read_record(&mut file, &mut bytes).map_err(|why| format!("at byte {offset}, {why}"))? {
        offset += record.bytes.len();
        records.push(record);
    }
    Ok(records)
}

fn read_record(file: &mut impl Read, bytes: &mut Vec<u8>) -> Result<Option<Record>, String> {
    bytes.clear();
    if !read_more(file, bytes, FRAME)? {
        return Ok(None);
    }
    let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
    let (tick, length) = (word(1), word(5) as usize);
    if word(HASHED) != xxh3_64(&bytes[..HASHED]) as u32 {
        // After a power cut, a file system may give zeros for what it had yet to write.
        let is_unwritten = bytes.iter().all(|&byte| byte == 0) && has_only_zeros(file)?;
        return if is_unwritten { Ok(None) } else { Err("it is damaged: a record's checksum is wrong".to_owned()) };
    }
    let kinds = [RecordKind::Setup, RecordKind::Keyframe, RecordKind::Tick, RecordKind::Note, RecordKind::End];
    let kind = kinds.into_iter().find(|&kind| kind as u8 == bytes[0]).filter(|_| length <= MAX_BODY);
    let kind = kind.ok_or("it is damaged: a record is of no known kind, or too long")?;
    if !read_more(file, bytes, length)? {
        return Ok(None);
    }
    if bytes[9..HASHED] != xxh3_64(&bytes[FRAME..]).to_le_bytes() {
        return Err(format!("it is damaged: the checksum of tick {tick} is wrong"));
    }
    Ok(Some(Record { kind, tick, bytes: bytes.as_slice().into() }))
}

/// Gives whether the file had as many. Memory is taken only for those that it has.
fn read_more(file: &mut impl Read, bytes: &mut Vec<u8>, count: usize) -> Result<bool, String> {
    let read = file.take(count as u64).read_to_end(bytes);
    read.map(|read| read == count).map_err(|error: io::Error| format!("it cannot be read: {error}"))
}

fn has_only_zeros(file: &mut impl Read) -> Result<bool, String> {
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        let has_more = read_more(file, &mut bytes, 1 << 16)?;
        let are_zeros = bytes.iter().all(|&byte| byte == 0);
        if !(has_more && are_zeros) {
            return Ok(are_zeros);
        }
    }
}

/// Adds a value to a body.
#[inline]
pub(super) fn put(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("records are plain data");
}

/// Adds bytes to a body, so that they can be [taken](take) as a `&[u8]`.
pub(super) fn put_bytes(bytes: &mut Vec<u8>, more: &[u8]) {
    put(bytes, &more.len());
    bytes.extend_from_slice(more);
}

/// Takes a value off the front of a body.
pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, String> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(|error| format!("it cannot be decoded ({error})"))?;
    Ok(value)
}
