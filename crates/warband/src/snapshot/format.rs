//! The bytes of a snapshot: a header, and then one section for each system.

use std::borrow::Cow;
use std::collections::BTreeMap;

use warband_world::encode;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"WARBAND\n";
/// The version of the header and of the way that sections are framed. What is in a section has its own.
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();

/// One system's state.
pub(crate) struct Section {
    pub(crate) name: &'static str,
    /// The [version](warband_world::System::layout) of the bytes.
    pub(crate) layout: u32,
    pub(crate) bytes: Vec<u8>,
}

/// The sections of a snapshot that have yet to be restored, by name.
pub(super) struct Sections<'a>(BTreeMap<&'a str, (u32, &'a [u8])>);

pub(super) fn write(sections: impl Iterator<Item = Section>) -> Vec<u8> {
    let mut saved = [MAGIC.as_slice(), &VERSION.to_le_bytes(), &0u64.to_le_bytes()].concat();
    for Section { name, layout, bytes } in sections {
        saved.extend(encode(&(name, layout, bytes.len() as u64)));
        saved.extend(bytes);
    }
    let checksum = xxh3_64(&saved[HEADER..]).to_le_bytes();
    saved[HEADER - checksum.len()..HEADER].copy_from_slice(&checksum);
    saved
}

impl<'a> Sections<'a> {
    pub(super) fn read(saved: &'a [u8]) -> Result<Self, String> {
        let mut body = body(saved)?;
        let mut sections = BTreeMap::new();
        while !body.is_empty() {
            let ((name, layout, bytes), rest) = postcard::take_from_bytes(body).map_err(|_| "it is damaged")?;
            if sections.insert(name, (layout, bytes)).is_some() {
                return Err(format!("it has the part {name:?} twice"));
            }
            body = rest;
        }
        Ok(Self(sections))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A section in the present `layout`, if there is one. `upgrade` turns one layout into the next.
    pub(super) fn take(
        &mut self,
        name: &str,
        layout: u32,
        upgrade: impl Fn(u32, &[u8]) -> Result<Vec<u8>, String>,
    ) -> Result<Option<Cow<'a, [u8]>>, String> {
        let Some((saved, bytes)) = self.0.remove(name) else { return Ok(None) };
        if saved > layout {
            return Err(format!("it is from a newer Warband: its part `{name}` has layout {saved}, not {layout}"));
        }
        let upgraded = (saved..layout).try_fold(Cow::from(bytes), |bytes, from| upgrade(from, &bytes).map(Cow::from));
        upgraded.map(Some).map_err(|reason| damaged(name, &reason))
    }

    /// Refuses a section that no system has taken, since to go on without it would silently lose state.
    pub(super) fn finish(self) -> Result<(), String> {
        let unknown = self.0.keys().next();
        unknown.map_or(Ok(()), |name| Err(format!("it is from a newer Warband: it has the unknown part {name:?}")))
    }
}

pub(super) fn damaged(part: &str, reason: &str) -> String {
    format!("its part `{part}` is damaged: {reason}")
}

fn body(saved: &[u8]) -> Result<&[u8], String> {
    const CUT: &str = "it is cut short";
    let rest =
        saved.strip_prefix(MAGIC).ok_or(if MAGIC.starts_with(saved) { CUT } else { "it is not a Warband snapshot" })?;
    let (version, rest) = rest.split_first_chunk().ok_or(CUT)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(CUT)?;
    match u32::from_le_bytes(*version) {
        VERSION if u64::from_le_bytes(*checksum) == xxh3_64(body) => Ok(body),
        VERSION => Err("it is damaged or cut short".to_owned()),
        version => Err(format!("it has format {version}, and this Warband reads format {VERSION}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_layout_passes_through_every_upgrade_in_order() {
        let saved = write([Section { name: "part", layout: 2, bytes: vec![9] }].into_iter());
        let upgrade = |from: u32, bytes: &[u8]| Ok([bytes, &[from as u8]].concat());
        let take = |layout| Sections::read(&saved)?.take("part", layout, upgrade).map(|bytes| bytes.unwrap().to_vec());
        assert_eq!((take(2), take(4)), (Ok(vec![9]), Ok(vec![9, 2, 3])));
        assert!(take(1).unwrap_err().contains("newer"));
    }
}
