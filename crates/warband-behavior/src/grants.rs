//! The handlers `grant` and `revoke`, which change an entity's [`Kit`].

use warband_core::{Type, Value};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{Commit, Grant, Kit, Status, SystemId};

use crate::{ActionTracker, Handlers};

const GRANT: u32 = 0;
const REVOKE: u32 = 1;

/// What a call of `grant` or `revoke` asks for.
pub enum KitChange {
    /// To give this.
    Grant(Grant),
    /// To take this away.
    Revoke(Grant),
}

impl KitChange {
    /// Adds the handlers `grant` and `revoke`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        for (name, index) in [("grant", GRANT), ("revoke", REVOKE)] {
            vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Kit.source(), index), |signature| {
                signature.param("name", Accepts::name(Kit::CATEGORY)).param("of", Type::Id);
                signature.optional("count", Type::Number, 1.0).optional("seconds", Type::Number, Value::Missing);
            });
        }
    }

    /// Makes the change.
    pub fn apply(self, kit: &mut Kit, commit: &mut Commit<'_>) {
        match self {
            Self::Grant(grant) => kit.grant(grant, commit),
            Self::Revoke(grant) => kit.revoke(grant, commit),
        }
    }
}

impl Handlers for Kit {
    type Intent = KitChange;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<KitChange>) -> Status {
        let reader = tracker.reader();
        let [name, of, count, seconds] = [0, 1, 2, 3].map(|at| tracker.arg_at(at));
        let lasts = seconds.some().map(|seconds| reader.rate.ticks(seconds.number()));
        let grant = Grant { of: of.id(), name: name.name(), count: count.number() as u32, lasts };
        let is_known = |name| Self::find(name, reader.entities.rules()).is_ok();
        let is_sound =
            reader.program.text(grant.name).is_some_and(is_known) && (0.0..u32::MAX as f32).contains(&count.number());
        if !is_sound {
            return tracker.fail("its `name` is unknown, or its `count` is missing or out of range");
        }
        if reader.entities.slot(grant.of).is_none() {
            return tracker.fail("its `of` is missing or gone");
        }
        intents.push(if index == GRANT { KitChange::Grant(grant) } else { KitChange::Revoke(grant) });
        Status::Done
    }
}
