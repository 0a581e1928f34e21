//! Diplomacy's inputs, fetcher and handler.

use warband_behavior::{ActionTracker, Handlers};
use warband_core::{Entity, Type, Value};
use warband_expr::{Accepts, Contexts, Filtered, Query, Signature, Vocabulary, Word};
use warband_world::{Status, SystemId, SystemInputs, WorldReader};

use super::{Diplomacy, DiplomacyView, Stance};

const STANCE: u32 = 0;
const STANCE_AGE: u32 = 1;
const GOODWILL: u32 = 2;

/// A change of goodwill that a call of `sway` asks for.
pub struct Sway {
    pub(super) between: [Entity; 2],
    pub(super) by: f32,
}

impl Diplomacy {
    /// Adds the inputs `stance`, `stance_age` and `goodwill`, the fetcher `factions` and the handler `sway`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", Stance::ALL.map(Stance::notice).into_iter().chain(["alliance_ended"]));
        vocabulary.list("stance", Stance::ALL.map(Stance::name));
        for (name, index, gives) in [
            ("stance", STANCE, Accepts::name("stance")),
            ("stance_age", STANCE_AGE, Type::Number.into()),
            ("goodwill", GOODWILL, Type::Number.into()),
        ] {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Diplomacy.source(), index, gives),
                |signature| {
                    signature.param("with", Type::Id);
                },
            );
        }
        vocabulary.stock(Word::Fetcher, "factions", Signature::new(SystemId::Diplomacy.source(), 0), |signature| {
            signature.optional("stance", Accepts::name("stance"), Value::Missing);
        });
        vocabulary.stock(Word::Handler, "sway", Signature::new(SystemId::Diplomacy.source(), 0), |signature| {
            signature.param("by", Type::Number).param("target", Type::Id);
        });
    }
}

impl SystemInputs for DiplomacyView<'_> {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let faction = |at: usize| self.faction_of(args[at].id(), reader);
        match (index, faction(0).zip(faction(1)).and_then(|(a, b)| self.diplomacy.accord(a, b))) {
            (_, None) => Value::Missing,
            (STANCE, Some(accord)) => accord.stance.id().into(),
            (STANCE_AGE, Some(accord)) => reader.rate.seconds(reader.now.saturating_sub(accord.since)).into(),
            (_, Some(accord)) => accord.goodwill.into(),
        }
    }

    fn fetch(&self, _: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let me = self.faction_of(query.agent(), reader).unwrap_or_default();
        match query.args().at(0).name().some() {
            Some(stance) => out.extend(
                self.diplomacy.factions.accords(me).iter().filter(|it| it.1.stance.id() == stance).map(|it| it.0),
            ),
            None => out.extend(self.diplomacy.factions.all().iter().filter(|&&it| it != me)),
        }
        Filtered::No
    }
}

impl Handlers for DiplomacyView<'_> {
    type Intent = Sway;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<Sway>) -> Status {
        let faction = |entity| self.faction_of(entity, tracker.reader());
        match (faction(tracker.agent()), faction(tracker.target()), tracker.arg_at(0)) {
            (Some(ours), Some(theirs), Value::Number(by)) if ours != theirs => {
                intents.push(Sway { between: [ours, theirs], by });
                Status::Done
            }
            (.., Value::Number(_)) => tracker.fail("it and its target are not of two different factions"),
            _ => tracker.fail("its amount is missing"),
        }
    }
}
