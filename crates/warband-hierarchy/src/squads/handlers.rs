//! The handlers that reorganise squads.

use warband_behavior::{ActionTracker, Handlers};
use warband_core::{Entity, Type, Value};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{Status, SystemId};

use super::{RecruitRequest, SquadChange, SquadNeed, Squads, review};
use crate::{HierarchyReader, Membership};

const RECRUIT: u32 = 0;
const REINFORCE: u32 = 1;
const MERGE: u32 = 2;
const SPLIT: u32 = 3;
const DISBAND: u32 = 4;
const JOIN: u32 = 5;
const ENLIST: u32 = 6;

/// What runs the handlers that reorganise squads.
pub struct SquadHandlers<'a> {
    /// The squads.
    pub squads: &'a Squads,
    /// Who owns whom.
    pub membership: &'a Membership,
}

/// A change to the squads that a handler asks for.
pub struct SquadIntent(pub(super) SquadChange);

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let mut stock = |name, index, params: fn(&mut Signature) -> &mut Signature| {
        vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Squads.source(), index), |signature| {
            _ = params(signature)
        });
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

impl Handlers for SquadHandlers<'_> {
    type Intent = SquadIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<SquadIntent>) -> Status {
        if tracker.is_pending() {
            let reader = HierarchyReader { world: tracker.reader(), membership: self.membership };
            let Some(change) = self.squads.requested_change(index, tracker, &reader) else {
                return tracker.fail(match index {
                    REINFORCE => "nobody above it can supply members",
                    MERGE => "it has neither a target nor an owner",
                    SPLIT => "it would split off none of its members, or all",
                    _ => "it has no target",
                });
            };
            intents.push(SquadIntent(change));
        }
        tracker.sleep();
        if [SPLIT, DISBAND].contains(&index) { Status::Done } else { Status::Running }
    }
}

impl Squads {
    fn requested_change(
        &self,
        handler: u32,
        tracker: &ActionTracker<'_>,
        reader: &HierarchyReader<'_>,
    ) -> Option<SquadChange> {
        let me = tracker.agent();
        let ticket = tracker.ticket();
        let membership = reader.membership;
        let entities = reader.entities;
        let ask = |supplier, need| SquadChange::Ask {
            supplier,
            request: RecruitRequest { need, weight: tracker.priority(), ticket: Some(ticket) },
        };
        let place = Some(tracker.context().place).filter(|place| !place.is_missing());
        Some(match (handler, tracker.target().some()) {
            (RECRUIT, _) => ask(me, SquadNeed::Squad(tracker.arg_at(0).name(), place)),
            (REINFORCE, _) => ask(self.supplier(me, reader)?, SquadNeed::Members(me)),
            (MERGE, Some(into)) => SquadChange::Merge { from: me, into, ticket: Some(ticket) },
            (MERGE, None) => ask(membership.owner(me, entities)?, SquadNeed::Merger(me)),
            (SPLIT, _) => SquadChange::Split { squad: me, members: members_to_split_off(tracker, reader)? },
            (DISBAND, _) => SquadChange::Disband(me),
            (JOIN, target) => SquadChange::Transfer { member: me, owner: target?, ticket },
            (_, target) => SquadChange::Transfer { member: target?, owner: me, ticket },
        })
    }
}

/// The members for whom `where` holds, or else half. Some must go and some must stay.
fn members_to_split_off(tracker: &ActionTracker<'_>, reader: &HierarchyReader<'_>) -> Option<Vec<Entity>> {
    let me = tracker.agent();
    let members = reader.membership.members(me, reader.entities);
    let named = match tracker.is_given(0) {
        true => members.iter().copied().filter(|&it| tracker.arg_for(0, it).holds()).collect(),
        false => review::half(me, reader),
    };
    (1..members.len()).contains(&named.len()).then_some(named)
}
