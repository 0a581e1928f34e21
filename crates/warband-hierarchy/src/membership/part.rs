//! Membership's turn in the tick, which finds the centres of squads, and its saved state.

use serde_json::json;
use warband_behavior::{Census, Handlers, Numbered, Part, Phase, Post, Renumbering, Rules, decode, encode};
use warband_core::{BySlot, Entity, Schedule, Slot, Vec2, parallel};
use warband_expr::{Reader, Word};

use super::{Group, Membership, Posting, Tie, Tree};

/// Seconds between updates of a squad's centre.
const SURVEY_PERIOD: f32 = 0.2;
/// The fewest squads that are worth a thread.
const LEAST_SHARE: usize = 128;

type Centre = Option<Vec2>;
type Saved = (Vec<(Slot, Option<Tie>)>, Vec<(Slot, Posting)>, Vec<(Slot, Option<Box<Group>>)>, Schedule);

#[derive(Default)]
pub(super) struct Survey {
    due: Vec<Slot>,
    found: Vec<Vec<(Slot, Centre)>>,
}

impl Membership {
    /// Has a squad's centre found at the next chance, if the engine made it.
    pub(crate) fn survey_soon(&mut self, slot: Slot, post: &Post<'_>) {
        if post.census.entity(slot).is_made() {
            self.tree.surveys.hasten(slot, post.now);
        }
    }

    /// A squad's centre as it was last found, or as it is now if the squad is too new to have one.
    pub(super) fn position(&self, squad: Entity, reader: &Reader<'_>) -> Centre {
        let slot = Census::of(reader).slot(squad)?;
        let known = self.tree.groups[slot].as_ref()?.centre;
        known.or_else(|| (self.tree.surveys.get(slot) <= reader.now).then(|| self.centre(squad, reader))?)
    }

    fn centre(&self, squad: Entity, reader: &Reader<'_>) -> Centre {
        let census = Census::of(reader);
        let units = self.below(squad, census).filter(|it| it.is_games()).map(|it| reader.position_of(it));
        let (x, y, count) = units
            .filter(|at| at.x.is_finite() && at.y.is_finite())
            .fold((0.0, 0.0, 0), |(x, y, count), at| (x + f64::from(at.x), y + f64::from(at.y), count + 1));
        (count > 0).then(|| Vec2::new((x / f64::from(count)) as f32, (y / f64::from(count)) as f32))
    }

    /// Whether owners and members name each other, and every chain of owners ends.
    fn is_a_forest(&self, census: &Census) -> bool {
        let Tree { ties, groups, surveys, .. } = &self.tree;
        let members = |owner: Slot| groups[owner].as_ref().map_or(&[][..], |group| &group.members);
        let is_listed = |(slot, tie): (Slot, &Option<Tie>)| {
            tie.is_some_and(|tie| members(tie.owner).get(tie.rank() as usize) == Some(&census.entity(slot)))
        };
        let is_named = |owner: Slot| {
            let names_it = |(rank, &member)| census.slot(member).and_then(|it| ties[it]) == Some(Tie::new(owner, rank));
            let leader = groups[owner].as_ref().and_then(|group| group.leader.some());
            (0..).zip(members(owner)).all(names_it) && leader.is_none_or(|it| members(owner).first() == Some(&it))
        };
        let tops = census.roster().iter().filter(|&(slot, _)| ties[slot].is_none());
        surveys.slots() <= census.roster().entities().len()
            && ties.filled().all(is_listed)
            && groups.filled().all(|(owner, _)| is_named(owner))
            && tops.map(|(_, top)| 1 + self.below(top, census).count()).sum::<usize>() == census.roster().len()
    }
}

impl Numbered for Membership {
    const NAME: &'static str = "membership";
    const SOURCE: u8 = 19;
}

impl Handlers for Membership {}

impl Part for Membership {
    fn save(&self) -> Vec<u8> {
        encode(&self.tree)
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        let census = post.census;
        let ((ties, postings, groups, surveys), roster) = (decode::<Saved>(saved)?, census.roster());
        let (ties, postings) = (BySlot::restore(ties, roster)?, BySlot::restore(postings, roster)?);
        self.tree = Tree { ties, postings, groups: BySlot::restore(groups, roster)?, surveys, made: 0 };
        for (slot, entity) in roster.iter() {
            self.tree.made += usize::from(entity.is_made());
            self.owner_slot(slot).into_iter().for_each(|owner| self.tally(slot, owner, 1, census));
        }
        if self.is_a_forest(census) { Ok(()) } else { Err("its owners and members do not match".to_owned()) }
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        let Tree { ties, postings, groups, surveys, .. } = &self.tree;
        encode(&(ties[slot], postings[slot], &groups[slot], surveys.get(slot)))
    }

    fn inspect(&self, slot: Slot, entity: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let (census, text) = (Census::of(reader), |id: Entity| id.some().map(|id| id.to_string()));
        let (tie, Posting { role, assigned }) = (self.tree.ties[slot], self.tree.postings[slot]);
        if tie.is_none() && self.tree.groups[slot].is_none() {
            return serde_json::Value::Null;
        }
        json!({
            "owner": self.owner(entity, census).and_then(text),
            "rank": tie.map(Tie::rank),
            "role": reader.program.text(role),
            "assigned": text(assigned),
            "leader": self.leader(entity, census).and_then(text),
            "members": self.members(entity, census).iter().copied().map(text).collect::<Vec<_>>(),
        })
    }

    fn prepare(&mut self, rules: &Rules) {
        self.side = rules.program.vocabulary().get(Word::Input, "side").map(|signature| signature.address);
    }

    fn is_active(&self) -> bool {
        self.has_made_any()
    }

    fn spawned(&mut self, slot: Slot, entity: Entity, post: &mut Post<'_>) {
        if entity.is_made() {
            self.tree.made += 1;
            self.regroup(slot);
            self.survey_soon(slot, post);
        }
    }

    fn despawned(&mut self, slot: Slot, entity: Entity, _: &mut Post<'_>) {
        self.tree.made -= usize::from(entity.is_made());
        self.tree.surveys.set(slot, Schedule::NEVER);
        self.tree.postings.take(slot);
        self.tree.groups.take(slot);
    }

    fn shed(&mut self) {
        self.survey.shed();
        self.tree.groups.iter_mut().flat_map(|(_, group)| group).for_each(|group| group.members.shrink_to_fit());
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        let Phase::Orient = phase else { return };
        let (census, Survey { due, found }) = (Census::of(reader), &mut *self.survey.lock());
        self.tree.surveys.due(reader.now, due);
        parallel::map(due, LEAST_SHARE, found, |due, found| {
            found.extend(due.iter().map(|&slot| (slot, self.centre(census.entity(slot), reader))));
        });
    }

    fn commit(&mut self, _: Phase<'_>, post: &mut Post<'_>) {
        let period = post.rules().config.rate.ticks(SURVEY_PERIOD);
        for (slot, centre) in self.survey.get_mut().found.iter_mut().flat_map(|found| found.drain(..)) {
            if let Some(Some(group)) = self.tree.groups.get_mut(slot) {
                group.centre = centre;
            }
            self.tree.surveys.set(slot, Schedule::staggered(slot, post.now, period));
        }
    }
}
