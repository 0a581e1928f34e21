//! Which pairs are reviewed in a tick, and what comes of each.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Tick, math, parallel};
use warband_expr::{Context, Contexts, Scope};
use warband_world::{Commit, WorldReader};

use super::{Accord, Diplomacy, DiplomacyPolicy, DiplomacyView, FINITE, FactionPair, Stance, bounded, pair};
use crate::{Attitude, Relations};

/// However few factions there are, this many pairs can be reviewed in a second.
const LEAST_REVIEWS: usize = 4096;
/// The reviews in a second for each faction, if that is more.
const REVIEWS_PER_FACTION: usize = 16;
/// The fewest pairs that are worth a thread.
const LEAST_SHARE: usize = 32;

/// One pass over every accord. It begins on a whole second, and takes as many ticks as its reviews need.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct ReviewRound {
    /// The faction whose accords come next, while it goes on.
    next: Option<Entity>,
    began: Option<Tick>,
    /// The seconds of drift that it makes up for.
    seconds: u32,
}

/// What this tick's reviews have found.
#[derive(Default)]
pub struct DiplomacyReview {
    round: ReviewRound,
    /// Each pair to review, and for how many seconds it drifts.
    due: Vec<(FactionPair, u32)>,
    /// The factions whose side has changed, each with its new side.
    sides: Vec<(Entity, Entity)>,
    accords: Vec<Vec<(FactionPair, Accord)>>,
}

impl DiplomacyView<'_> {
    /// Reviews the round's next pairs, and those that are new or have been swayed.
    pub fn review(&self, relations: &Relations, reader: &WorldReader<'_>, out: &mut DiplomacyReview) {
        let DiplomacyReview { round, due, sides, accords } = out;
        *round = self.diplomacy.round;
        let now = reader.now;
        let second = reader.rate.0.max(1);
        let begins = round.next.is_none() && now.is_multiple_of(second);
        if begins {
            let seconds = round.began.map_or(1, |began| (now.saturating_sub(began) / second).max(1));
            *round = ReviewRound { next: Some(Entity(0)), began: Some(now), seconds };
        }
        if now.is_multiple_of(second) || !self.diplomacy.newcomers.is_empty() {
            let all =
                self.diplomacy.factions.all().iter().map(|&faction| (faction, self.diplomacy.side_of(faction, reader)));
            sides.extend(all.filter(|&(faction, side)| side != self.diplomacy.factions.side(faction)));
        }
        due.clear();
        due.extend(self.diplomacy.sways.keys().map(|&pair| (pair, 0)));
        self.introduce_newcomers(reader, |pair| due.push((pair, 0)));
        round.next =
            round.next.and_then(|next| self.advance_round(next, reader, |pair| due.push((pair, round.seconds))));
        due.sort_unstable_by_key(|&([a, b], seconds)| (a, b, !seconds));
        due.dedup_by_key(|&mut (pair, _)| pair);
        parallel::map(due, LEAST_SHARE, accords, |due, accords| {
            accords.extend(
                due.iter()
                    .filter_map(|&(pair, seconds)| Some((pair, self.review_pair(pair, seconds, relations, reader)?))),
            );
        });
    }

    /// Visits a tick's share of the round, from a faction on. Gives the faction at which it stopped.
    fn advance_round(
        &self,
        from: Entity,
        reader: &WorldReader<'_>,
        mut visit: impl FnMut(FactionPair),
    ) -> Option<Entity> {
        let in_a_second = LEAST_REVIEWS.max(REVIEWS_PER_FACTION * self.diplomacy.factions.all().len());
        let mut left = in_a_second.div_ceil(reader.rate.0.max(1) as usize);
        for &faction in self.diplomacy.factions.all().range(from..) {
            if left == 0 {
                return Some(faction);
            }
            let accords = self.diplomacy.factions.led_by(faction);
            accords.iter().for_each(|&(other, _)| visit([faction, other]));
            self.new_contacts(faction, reader, |other| visit(pair(faction, other)));
            left = left.saturating_sub(1 + accords.len());
        }
        None
    }

    fn introduce_newcomers(&self, reader: &WorldReader<'_>, mut visit: impl FnMut(FactionPair)) {
        if self.diplomacy.newcomers.is_empty() {
            return;
        }
        let deals_with_all = |&faction: &Entity| self.policy(faction, reader).is_some_and(|it| it.contacts.is_none());
        let open: BTreeSet<Entity> = self.diplomacy.factions.all().iter().copied().filter(deals_with_all).collect();
        for &faction in &open {
            let others = if self.diplomacy.newcomers.contains(&faction) {
                self.diplomacy.factions.all()
            } else {
                &self.diplomacy.newcomers
            };
            let unvisited = others.iter().filter(|&&other| other > faction || !open.contains(&other));
            unvisited.for_each(|&other| visit(pair(faction, other)));
        }
        for &faction in &self.diplomacy.newcomers {
            self.new_contacts(faction, reader, |other| visit(pair(faction, other)));
        }
    }

    /// Visits the factions that one's `contacts` list, and with which it has no accord yet.
    fn new_contacts(&self, faction: Entity, reader: &WorldReader<'_>, visit: impl FnMut(Entity)) {
        let Some(contacts) = self.policy(faction, reader).and_then(|policy| policy.contacts.as_ref()) else { return };
        Contexts::with_spare(|listed| {
            contacts.run(reader, &Scope::of(faction), listed);
            let others = listed.targets().iter().filter_map(|&it| self.faction_of(it, reader));
            others.filter(|&other| other != faction && self.diplomacy.accord(faction, other).is_none()).for_each(visit);
        });
    }

    fn policy(&self, faction: Entity, reader: &WorldReader<'_>) -> Option<&DiplomacyPolicy> {
        let entities = reader.entities;
        self.diplomacy.policies[entities.kind_id(entities.slot(faction)?)].as_ref()
    }

    /// A pair's new accord, unless it is as it was and their sides' attitudes agree with it.
    fn review_pair(
        &self,
        [a, b]: FactionPair,
        seconds: u32,
        relations: &Relations,
        reader: &WorldReader<'_>,
    ) -> Option<Accord> {
        let view = |me, other: Entity| Some((self.policy(me, reader)?, Scope::new(me, Context::from(other))));
        let views = [view(a, b)?, view(b, a)?];
        let known = self.diplomacy.accord(a, b);
        let sides = [a, b].map(|faction| self.diplomacy.side_of(faction, reader));
        let said = [relations.between_sides(sides[0], sides[1]), relations.between_sides(sides[1], sides[0])];
        let regard =
            |said: Option<f32>, me, other| said.unwrap_or_else(|| relations.outlook(me, reader).towards(other));
        let attitude = Attitude::of(math::min(regard(said[0], a, b), regard(said[1], b, a)));
        let mut accord = Accord::given(attitude, known, reader.now);

        let drift =
            |(policy, scope): &(&DiplomacyPolicy, Scope<'_>)| bounded(reader.number(policy.drift, scope), FINITE);
        let drift =
            if seconds > 0 && known.is_some() { (drift(&views[0]) + drift(&views[1])) * seconds as f32 } else { 0.0 };
        accord.goodwill = bounded(accord.goodwill + drift + self.diplomacy.sways.get(&[a, b]).unwrap_or(&0.0), 1.0);
        let [ours, theirs] = views.map(|(policy, scope)| policy.wanted_stance(&accord, reader, &scope));
        // One can start a war or leave an alliance. It takes both to end a war or form an alliance.
        let stance = if (ours as u8) < (theirs as u8) { ours } else { theirs };
        if stance != accord.stance {
            (accord.stance, accord.since) = (stance, reader.now);
        }
        (known != Some(accord) || said != [Some(stance.attitude().into()); 2]).then_some(accord)
    }
}

impl Diplomacy {
    /// Takes on the new accords, has the sides' attitudes follow, and tells the factions whose stance has changed.
    pub fn apply_review(&mut self, findings: &mut DiplomacyReview, relations: &mut Relations, commit: &mut Commit<'_>) {
        let factions = &mut self.factions;
        self.round = findings.round;
        findings.sides.drain(..).for_each(|(faction, side)| factions.set_side(faction, side));

        for ([a, b], accord) in findings.accords.iter_mut().flat_map(|accords| accords.drain(..)) {
            relations.set_sides(factions.side(a), factions.side(b), accord.stance.attitude().into());
            if let Some(was) = factions.set_accord([a, b], accord).filter(|was| was.stance != accord.stance) {
                [[a, b], [b, a]].into_iter().for_each(|pair| announce(pair, was.stance, accord.stance, commit));
            }
        }
        self.sways.clear();
        self.newcomers.clear();
    }
}

fn announce([to, other]: [Entity; 2], was: Stance, stance: Stance, commit: &mut Commit<'_>) {
    if was == Stance::Alliance {
        commit.notify(to, "alliance_ended", Name::NONE, other.into());
    }
    if (was, stance) != (Stance::Alliance, Stance::Peace) {
        commit.notify(to, stance.notice(), Name::NONE, other.into());
    }
    commit.wake(to);
}
