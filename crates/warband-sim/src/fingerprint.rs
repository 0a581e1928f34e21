//! Tells one scenario from another in a save.

use warband::loader::Document;
use xxhash_rust::xxh3::xxh3_64;

/// The keys that a fingerprint leaves out: those that may change between saving and resuming, and those that a save
/// compares separately.
const UNHASHED_KEYS: [&str; 7] = ["description", "specs", "duration", "ticks", "metrics", "seed", "map"];

/// A hash of what a scenario says, with its parameters put in, however it is laid out and whatever the order of its keys.
#[derive(Debug)]
pub(crate) struct Fingerprint {
    pub(crate) hash: u64,
    /// The hash in saves of format 1, when `$x^2` became `-2^2` and not `(-2)^2`.
    format_1: u64,
}

impl Fingerprint {
    pub(crate) fn of(document: &mut Document) -> Self {
        let mut keys: serde_json::Map<_, _> = document.read().value.unwrap_or_default();
        keys.retain(|key, _| !UNHASHED_KEYS.contains(&key.as_str()));
        let mut json = serde_json::Value::Object(keys);
        json.sort_all_objects();
        let text = json.to_string();
        Self { hash: xxh3_64(text.as_bytes()), format_1: xxh3_64(with_bare_negative_bases(&text).as_bytes()) }
    }

    pub(crate) fn matches(&self, saved: u64) -> bool {
        saved == self.hash || saved == self.format_1
    }
}

/// Takes the parentheses off each negative number that is raised to a power.
fn with_bare_negative_bases(text: &str) -> String {
    let mut pieces = text.split("(-");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |bare, piece| match piece.split_once(')') {
        Some((number, rest)) if number.parse::<f64>().is_ok() && rest.trim_start().starts_with('^') => {
            bare + "-" + number + rest
        }
        _ => bare + "(-" + piece,
    })
}
