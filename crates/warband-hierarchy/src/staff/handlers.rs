//! The handlers that reorganise squads.

use warband_behavior::{ActionTracker, Census, Handlers, Intents, Numbered, Status};
use warband_core::{Entity, Type, Value};
use warband_expr::{Accepts, Signature, Vocabulary, Word};

use super::{Move, Need, Requisition, Staff, review};
use crate::Membership;

const RECRUIT: u32 = 0;
const REINFORCE: u32 = 1;
const MERGE: u32 = 2;
const SPLIT: u32 = 3;
const DISBAND: u32 = 4;
const JOIN: u32 = 5;
const ENLIST: u32 = 6;

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let mut stock = |name, index, params: fn(&mut Signature) -> &mut Signature| {
        vocabulary.stock(Word::Handler, name, Signature::new(Staff::SOURCE, index), |signature| _ = params(signature));
    };
    stock("recruit", RECRUIT, |it| {
        it.param("kind", Accepts::name("squad")).optional("place", Type::Position, Value::Missing)
    });
    stock("reinforce", REINFORCE, |it| it);
    stock("merge", MERGE, |it| it.optional("target", Type::Id, Value::Missing));
    stock("split", SPLIT, |it| it.optional("where", Accepts::Each(Type::Bool), Value::Missing));
    stock("disband", DISBAND, |it| it);
    stock("join", JOIN, |it| it.param("target", Type::Id));
    stock("enlist", ENLIST, |it| it.param("target", Type::Id));
}

impl Handlers for Staff {
    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        if tracker.is_pending() {
            let Some(change) = self.wish(index, tracker) else { return Status::Failed };
            intents.list().push(change);
        }
        tracker.sleep();
        if [SPLIT, DISBAND].contains(&index) { Status::Done } else { Status::Running }
    }
}

impl Staff {
    fn wish(&self, handler: u32, tracker: &ActionTracker<'_>) -> Option<Move> {
        let (reader, me, ticket) = (tracker.reader(), tracker.agent(), tracker.ticket());
        let (tree, census) = (Membership::of(reader), Census::of(reader));
        let ask = |supplier, need| Move::Ask {
            supplier,
            requisition: Requisition { need, weight: tracker.priority(), ticket: Some(ticket) },
        };
        let place = Some(tracker.context().place).filter(|place| !place.is_missing());
        Some(match (handler, tracker.target().some()) {
            (RECRUIT, _) => ask(me, Need::Squad(tracker.arg_at(0).id(), place)),
            (REINFORCE, _) => ask(self.supplier(me, reader)?, Need::Members(me)),
            (MERGE, Some(into)) => Move::Merge { from: me, into, ticket: Some(ticket) },
            (MERGE, None) => ask(tree.owner(me, census)?, Need::Merger(me)),
            (SPLIT, _) => Move::Split { squad: me, members: splinter(tracker)? },
            (DISBAND, _) => Move::Disband(me),
            (JOIN, target) => Move::Transfer { member: me, owner: target?, ticket },
            (_, target) => Move::Transfer { member: target?, owner: me, ticket },
        })
    }
}

/// The members for whom `where` holds, or else half. Some must go and some must stay.
fn splinter(tracker: &ActionTracker<'_>) -> Option<Vec<Entity>> {
    let (reader, me) = (tracker.reader(), tracker.agent());
    let members = Membership::of(reader).members(me, Census::of(reader));
    let named = match tracker.is_given(0) {
        true => members.iter().copied().filter(|&it| tracker.arg_for(0, it).holds()).collect(),
        false => review::half(me, reader),
    };
    (1..members.len()).contains(&named.len()).then_some(named)
}
