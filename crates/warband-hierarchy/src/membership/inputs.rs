//! What expressions can ask about the tree.

use warband_core::{Entity, Name, Slot, Type, Value};
use warband_expr::{Accepts, Address, Contexts, Filtered, Query, Signature, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use super::{MemberList, Membership, OwnerTree};

const OWNER: u32 = 0;
const FACTION: u32 = 1;
const LEADER: u32 = 2;
const ASSIGNED: u32 = 3;
const RECRUITED: u32 = 4;
const RANK: u32 = 5;
const SIZE: u32 = 6;
const ROLE: u32 = 7;
const HEADCOUNT: u32 = 8;

/// The fetcher after the [`MemberList`]s.
const TEAM: u32 = MemberList::ALL.len() as u32;

const NONE: Name = Name::new("none");

impl Membership {
    /// Adds the inputs `owner`, `faction`, `leader`, `assigned`, `recruited`, `rank`, `size`, `role` and `headcount`,
    /// and the fetchers `members`, `subordinates`, `units`, `unassigned` and `team`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        let id = Accepts::from(Type::Id);
        let number = Accepts::from(Type::Number);
        for (name, index, gives) in [
            ("owner", OWNER, &id),
            ("faction", FACTION, &id),
            ("leader", LEADER, &id),
            ("assigned", ASSIGNED, &id),
            ("recruited", RECRUITED, &id),
            ("rank", RANK, &number),
            ("size", SIZE, &number),
            ("role", ROLE, &Accepts::name("squad role")),
        ] {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Membership.source(), index, gives.clone()),
                |_| {},
            );
        }
        vocabulary.stock(
            Word::Input,
            "headcount",
            Signature::attribute(SystemId::Membership.source(), HEADCOUNT, number),
            |signature| {
                signature.param("tag", Accepts::name("tag"));
            },
        );
        vocabulary.stock(Word::Fetcher, "team", Signature::new(SystemId::Membership.source(), TEAM), |signature| {
            signature.param("role", Accepts::name("squad role"));
        });
        for (index, name) in (0..).zip(MemberList::NAMES) {
            vocabulary.stock(Word::Fetcher, name, Signature::new(SystemId::Membership.source(), index), |signature| {
                signature.optional("tag", Accepts::name("tag"), Value::Missing);
            });
        }
    }

    /// The side of the nearest superior that is the game's, or else of the first unit, or else the faction's id.
    fn side_of(&self, squad: Entity, side: Address, reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        let side_of_first = |entities: &mut dyn Iterator<Item = Entity>| {
            entities.filter(|it| it.is_games()).map(|it| reader.attribute(side, it)).next()?.some()
        };
        side_of_first(&mut self.superiors(squad, entities))
            .or_else(|| side_of_first(&mut self.below(squad, entities)))
            .unwrap_or_else(|| entities.slot(squad).map(|_| self.faction(squad, entities)).into())
    }
}

impl SystemInputs for Membership {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        let (Some(slot), OwnerTree { links, assignments, groups, .. }) = (entities.slot(of), &self.tree) else {
            return Value::Missing;
        };
        let group = |slot: Slot| groups[slot].as_deref();
        match index {
            OWNER => links[slot].map(|link| entities.entity(link.owner)).into(),
            FACTION => self.faction(of, entities).into(),
            LEADER => group(slot).or_else(|| group(links[slot]?.owner)).map(|group| group.leader).into(),
            ASSIGNED => assignments[slot].assigned.into(),
            RECRUITED => group(slot).map(|it| it.recruited).filter(|&it| entities.slot(it).is_some()).into(),
            RANK => links[slot].map(|link| link.rank() as f32).into(),
            SIZE => (group(slot).map_or(0, |group| group.members.len()) as f32).into(),
            _ => assignments[slot].role.some().unwrap_or(NONE).into(),
        }
    }

    fn input(&self, _: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let of = args[0].id();
        let entities = reader.entities;
        entities.slot(of).map(|_| self.count(of, args[1].name(), entities) as f32).into()
    }

    fn stand_in(&self, attribute: Address, of: Entity, reader: &WorldReader<'_>) -> Value {
        match Some(attribute) {
            wanted if wanted == reader.program.position() => self.position(of, reader).into(),
            wanted if wanted == self.side => self.side_of(of, attribute, reader),
            _ => Value::Missing,
        }
    }

    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let entities = reader.entities;
        let name = query.args().at(0).name();
        if index == TEAM {
            out.extend(
                self.members(query.agent(), entities)
                    .iter()
                    .filter(|&&it| self.role(it, entities).unwrap_or(NONE) == name),
            );
        } else {
            self.list(MemberList::ALL[index as usize], name, query.agent(), entities, |some| {
                out.extend_from_slice(some)
            });
        }
        Filtered::No
    }
}
