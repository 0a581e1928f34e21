//! Finds the things whose adverts an agent hears.

use smallvec::SmallVec;
use warband_core::Entity;
use warband_expr::{Contexts, Fetch, Scope};
use warband_world::{Among, KindId, Proximity, WorldReader};

use super::{Advert, Adverts};

/// The things that one agent hears one advert from.
pub(super) type Sources = SmallVec<[Entity; 8]>;

/// The things near each of many agents of one kind that advertise to it.
#[derive(Default)]
pub struct Advertisers {
    /// For each advert that the kind hears.
    lists: Vec<NearLists>,
}

#[derive(Default)]
struct NearLists {
    things: Contexts,
    /// Where each agent's end. It is empty if they have not been searched for.
    ends: Vec<u32>,
}

/// One agent's share of some [`Advertisers`].
#[derive(Clone, Copy)]
pub struct AdvertRow<'a> {
    /// What [`Adverts::find_advertisers`] has found.
    pub advertisers: &'a Advertisers,
    /// The agent's place among those that it was given.
    pub row: usize,
}

impl<'a> AdvertRow<'a> {
    /// The things near the agent that have one of its kind's adverts, if they have been searched for.
    #[inline]
    pub(super) fn near(self, advert: usize) -> Option<&'a [Entity]> {
        let NearLists { things, ends } = self.advertisers.lists.get(advert)?;
        let start = ends.get(self.row.wrapping_sub(1)).map_or(0, |&end| end as usize);
        Some(&things.targets()[start..*ends.get(self.row)? as usize])
    }
}

impl Adverts {
    /// Searches for the advertisers near many agents of one kind together, before they are [offered](Self::offer) anything.
    pub fn find_advertisers(&self, kind: KindId, agents: &[Entity], reader: &WorldReader<'_>, out: &mut Advertisers) {
        let heard = self.0.listeners.get(kind.index()).map_or(&[][..], |listener| &listener.adverts);
        out.lists.resize_with(heard.len().max(out.lists.len()), NearLists::default);
        for (&index, NearLists { things, ends }) in heard.iter().zip(&mut out.lists) {
            let advert = &self.0.adverts[index];
            things.clear();
            ends.clear();
            let is_wanted = advert.actions.iter().any(|&action| !reader.entities.rules().action(action).step_only);
            if is_wanted && !advert.carried && !agents.iter().all(|&agent| advert.excludes(agent)) {
                advert.near.run_each(reader, agents, usize::MAX, things, ends);
            }
        }
    }
}

/// Which of an advert's sources are wanted.
#[derive(Clone, Copy)]
pub(super) enum SourceSearch<'a> {
    /// Those within a range.
    Within(f32),
    /// Those within a range that pass a test.
    Passing(f32, &'a dyn Fn(Entity) -> bool),
    /// Those within the advert's own range, of which these are the ones that have a position.
    Found(&'a [Entity]),
}

impl Advert {
    /// The nearest things that make this offer to an agent.
    pub(super) fn sources(
        &self,
        agent: Entity,
        carries: &[Fetch],
        reader: &WorldReader<'_>,
        search: SourceSearch<'_>,
    ) -> Sources {
        if self.excludes(agent) {
            return Sources::new();
        }
        let entities = reader.entities;
        let (range, passes) = match search {
            SourceSearch::Within(range) => (range, None),
            SourceSearch::Passing(range, passes) => (range, Some(passes)),
            SourceSearch::Found(_) => (self.range, None),
        };
        let is_open = |object| {
            self.when.is_none_or(|when| reader.holds(when, &Scope::new(agent, self.bind(object))))
                && passes.is_none_or(|passes| passes(object))
        };
        if self.carried {
            return Contexts::with_spare(|carried| {
                carries.iter().for_each(|fetch| fetch.run(reader, &Scope::of(agent), carried));
                let has_advert =
                    |object| entities.slot(object).is_some_and(|slot| entities.kind(slot).has_tag(self.tag));
                let objects = carried.targets().iter().copied();
                objects.filter(|&object| has_advert(object) && is_open(object)).take(self.nearest).collect()
            });
        }
        let mut near = match search {
            SourceSearch::Found(near) => Sources::from_slice(near),
            _ => Proximity::with_spare(|found| {
                let is_choosy = self.when.is_some() || passes.is_some();
                let among = Among { tag: self.tag, except: agent, is_choosy, ..Among::default() };
                let from = (reader.footprint_of(agent), range);
                reader.proximity.find(reader, from, Some(self.nearest), among, |object, _| is_open(object), found);
                found.iter().map(|found| found.id).collect()
            }),
        };
        // An advert with no range also reaches to and from things that have no position, such as factions.
        if range == f32::INFINITY && near.len() < self.nearest {
            let has_no_position = |entity| reader.position_of(entity).is_missing();
            let is_placeless = has_no_position(agent);
            let is_nowhere = |object: Entity| is_placeless || !object.is_games() || has_no_position(object);
            let all = reader.proximity.tagged(self.tag).map(|slot| entities.entity(slot));
            let placeless = all.filter(|&object| object != agent && is_nowhere(object) && is_open(object));
            near.extend(placeless.take(self.nearest - near.len()));
        }
        near
    }
}
