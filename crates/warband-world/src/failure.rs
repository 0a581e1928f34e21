//! Why an action failed, and the texts behind the names that say so.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name};

/// The longest text of a failure, in bytes. A longer one is cut, and ends in an ellipsis.
const MAX_BYTES: usize = 240;
/// How many texts may be added before those that are no longer needed are dropped.
const SPARE_TEXTS: usize = 1024;

/// Where and why an action failed. Both are [names](Entity::named), whose text the tick's report has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// The call or other node of its body that failed, such as `attack`.
    pub leaf: Entity,
    /// The reason, such as `out of range`.
    pub why: Entity,
}

impl Failure {
    #[doc(hidden)]
    pub fn new(leaf: Name, why: Name) -> Self {
        Self { leaf: leaf.id(), why: why.id() }
    }
}

/// The text of each leaf and reason that an engine's failures name. Reports share it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FailureTexts {
    texts: Arc<BTreeMap<Entity, String>>,
    /// How many were left when the unneeded ones were last dropped.
    kept: usize,
}

impl FailureTexts {
    /// The reason for a failure that came with none.
    pub const NO_REASON: &str = "no reason was given";
    /// The reason when the target of a call has been despawned.
    pub const TARGET_GONE: &str = "its target is gone";
    /// The reason when the game rejects a command and gives none.
    pub const REJECTED: &str = "the game refused its command";

    /// The text of a name. `NO_REASON` and `TARGET_GONE` are always known.
    pub fn get(&self, name: Entity) -> Option<&str> {
        let fixed = || [Self::NO_REASON, Self::TARGET_GONE].into_iter().find(|&text| Entity::named(text) == name);
        self.texts.get(&name).map(String::as_str).or_else(fixed)
    }

    /// Keeps a text, and gives its name.
    pub fn name(&mut self, text: &str, new: &mut NewFailureTexts) -> Name {
        let name = new.name(text, self);
        self.take_in(new);
        name
    }

    /// Keeps the texts that one thread has come across.
    #[inline]
    pub fn take_in(&mut self, new: &mut NewFailureTexts) {
        if !new.texts.is_empty() {
            Arc::make_mut(&mut self.texts).extend(std::mem::take(&mut new.texts));
        }
    }

    /// Drops the texts that are not `needed`, once many have been added. A game that puts numbers in its reasons would
    /// otherwise make the table grow for ever.
    #[inline]
    pub fn prune(&mut self, needed: impl FnOnce() -> BTreeSet<Entity>) {
        if self.texts.len() > self.kept.saturating_mul(2).saturating_add(SPARE_TEXTS) {
            let needed = needed();
            Arc::make_mut(&mut self.texts).retain(|name, _| needed.contains(name));
            self.kept = self.texts.len();
        }
    }
}

/// The texts that one thread has come across, and that the engine's table lacks.
#[derive(Default)]
pub struct NewFailureTexts {
    texts: BTreeMap<Entity, String>,
    /// Where a text is written before it is named, so that one that is known allocates nothing.
    draft: String,
}

impl NewFailureTexts {
    /// The name of a text.
    pub fn name(&mut self, text: impl Display, known: &FailureTexts) -> Name {
        self.write(text);
        self.name_last_written(known)
    }

    /// Holds a text until the next is written.
    pub fn write(&mut self, text: impl Display) {
        self.draft.clear();
        // A `Display` that fails has given as much of its text as there is.
        let _ = write!(self.draft, "{text}");
        if self.draft.len() > MAX_BYTES {
            self.draft.truncate(self.draft.floor_char_boundary(MAX_BYTES - '…'.len_utf8()));
            self.draft.push('…');
        }
    }

    /// The text that was last [written](Self::write).
    pub fn last_written(&self) -> &str {
        &self.draft
    }

    /// The name of the text that was last [written](Self::write).
    pub fn name_last_written(&mut self, known: &FailureTexts) -> Name {
        if self.draft.is_empty() {
            return Name::new(FailureTexts::NO_REASON);
        }
        let name = Name::new(&self.draft);
        if !known.texts.contains_key(&name.id()) {
            self.texts.entry(name.id()).or_insert_with(|| self.draft.clone());
        }
        name
    }
}
