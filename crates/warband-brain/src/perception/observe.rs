//! Running the senses on many threads, and then committing what they have noticed.

use std::ops::Deref;

use smallvec::SmallVec;
use warband_core::{Entity, Name, Schedule, Slot, Tick, Vec2, parallel};
use warband_expr::{Context, Key};
use warband_space::Found;
use warband_world::{Commit, WorldReader};

use super::def::{Sense, SenseType, Whom};
use super::sensor::Observer;
use super::stimulus::{Impression, Stimulus};
use super::{AFRESH, MAX_SENSES, Perception};
use crate::fan_out::FanOut;
use crate::memory::{HOSTILE, MemoryDraft, REVEALED, SPAWNED, SenseMask, Sighting, is_gone, is_replaced};
use crate::{Attention, Memory, Relations};

/// The fewest agents, or stimuli, that are worth a thread.
const LEAST_SHARE: usize = 64;

/// What senses read.
#[derive(Clone, Copy)]
pub struct PerceptionReader<'a> {
    /// The world.
    pub world: &'a WorldReader<'a>,
    /// Tells friends from enemies.
    pub relations: &'a Relations,
    /// What agents knew before they looked.
    pub memory: &'a Memory,
}

impl<'a> Deref for PerceptionReader<'a> {
    type Target = WorldReader<'a>;

    #[inline(always)]
    fn deref(&self) -> &WorldReader<'a> {
        self.world
    }
}

/// What the senses have noticed in this tick.
#[derive(Default)]
pub struct Percepts {
    due: Vec<Slot>,
    /// Those whose kit has changed, and their senses perhaps with it, in order.
    kit_changed: Vec<Slot>,
    damage: Vec<Vec<(Slot, Impression)>>,
    noises: FanOut<Impression>,
    /// In order of slot.
    impressions: Vec<(Slot, Impression)>,
    shares: Vec<PerceptBuffer>,
}

#[derive(Default)]
struct PerceptBuffer {
    draft: MemoryDraft,
    found: Vec<Found>,
    /// When each agent next looks.
    next: Vec<(Slot, Tick)>,
    alerts: Vec<Alert>,
    /// The names of the senses that agents have come by and have no bit for.
    unused: Vec<(Slot, Name)>,
}

struct Alert {
    slot: Slot,
    sense: u32,
    context: Context,
}

impl Perception {
    /// Spreads noises and damage, and runs the senses that are due.
    pub fn observe(&self, reader: &PerceptionReader<'_>, out: &mut Percepts) {
        let Percepts { due, kit_changed, damage, noises, impressions, shares } = out;
        let is_noise = |stimulus: &Stimulus| stimulus.sort() == SenseType::Hearing;
        if self.stimuli.iter().any(is_noise) {
            let limit = self.noise_limit();
            noises.spread(
                &self.stimuli,
                |_| limit,
                |stimulus, arrivals| {
                    if is_noise(stimulus) {
                        self.spread(stimulus, reader, |slot, impression| arrivals.push(slot, impression, limit));
                    }
                },
            );
            impressions.extend(noises.drain());
        }
        let damage = parallel::map(&self.stimuli, LEAST_SHARE, damage, |stimuli, out| {
            for stimulus in stimuli.iter().filter(|stimulus| !is_noise(stimulus)) {
                self.spread(stimulus, reader, |slot, impression| out.push((slot, impression)));
            }
        });
        damage.iter_mut().for_each(|share| impressions.append(share));
        impressions.sort_by_key(|&(slot, _)| slot);
        self.looks.due(reader.now, due);
        kit_changed.clear();
        kit_changed.extend(reader.kit.changed().iter().filter_map(|&agent| reader.entities.slot(agent)));
        kit_changed.sort();
        if !(impressions.is_empty() && kit_changed.is_empty()) {
            due.extend(impressions.iter().map(|&(slot, _)| slot).chain(kit_changed.iter().copied()));
            due.sort();
            due.dedup();
        }
        parallel::map(due, LEAST_SHARE, shares, |due, share| {
            let mut rest = &impressions[impressions.partition_point(|(slot, _)| Some(slot) < due.first())..];
            for &slot in due {
                let own;
                (own, rest) = rest.split_at(rest.iter().take_while(|(other, _)| *other == slot).count());
                let is_afresh = self.looks.get(slot) == AFRESH || kit_changed.binary_search(&slot).is_ok();
                self.perceive((slot, is_afresh), own, reader, share);
            }
        });
    }

    /// Runs an agent's senses that are due, and takes in its new impressions.
    fn perceive(
        &self,
        (slot, is_afresh): (Slot, bool),
        impressions: &[(Slot, Impression)],
        reader: &PerceptionReader<'_>,
        share: &mut PerceptBuffer,
    ) {
        let memory = reader.memory;
        let (mut running, mut next) = (SmallVec::<[_; 4]>::new(), Schedule::NEVER);
        for (bit, (index, sense)) in self.of_slot(slot, reader).enumerate().filter(|(_, (_, it))| it.sort.polls()) {
            let tick = Schedule::staggered(slot, reader.now, sense.period);
            next = next.min(tick);
            if is_afresh || tick - reader.now == sense.period {
                running.push((1 << bit, index, sense));
            }
        }
        // A look that is due although no sense is, is a first one that was put off.
        if running.is_empty() && next != Schedule::NEVER && self.looks.get(slot) == reader.now && !is_afresh {
            return self.perceive((slot, true), impressions, reader, share);
        }
        share.next.push((slot, next));
        if is_afresh && self.defs.senses.len() > MAX_SENSES {
            share.unused.extend(self.held(slot, reader).skip(MAX_SENSES).map(|(_, sense)| (slot, sense.name)));
        }
        let senses = if is_afresh { SenseMask::MAX } else { running.iter().fold(0, |senses, run| senses | run.0) };
        if senses == 0 && impressions.is_empty() {
            return;
        }
        let observer = Observer::new(slot, self.defs.facing, reader);
        let retention = memory.retention(observer.entities, slot);
        share.draft.begin(memory, slot, senses, observer.entities);
        let mut unnoticed = 0;
        for &(bit, index, sense) in &running {
            unnoticed += observer.sensor(sense).look(retention.capacity, &mut share.found);
            share.take_in(slot, (bit, index, sense), &observer);
        }
        for (_, impression) in impressions {
            self.remember_impression(slot, impression, &observer, share);
        }
        if retention.ghosts {
            let sights = running.iter().filter(|run| run.2.sort == SenseType::Sight);
            let sensors: SmallVec<[_; 2]> = sights.map(|run| observer.sensor(run.2)).collect();
            let is_in_view = |place| sensors.iter().any(|sensor| sensor.covers(place));
            share.draft.retain(memory, |it| !(is_gone(it, observer.entities) && is_in_view(it.position())));
        }
        share.draft.finish(memory, slot, retention, unnoticed);
    }

    fn remember_impression(
        &self,
        slot: Slot,
        impression: &Impression,
        observer: &Observer<'_>,
        share: &mut PerceptBuffer,
    ) {
        let sense = &self.defs.senses[impression.sense as usize];
        let context = impression.context;
        if let Some(entity) = context.target.some().or(impression.name.id().some()) {
            let is_spawned = observer.entities.slot(entity).is_some();
            let sighting = sighting(sense, 0, (entity, context.place), is_spawned, observer);
            // What has no place any more, such as an attacker that is gone, leaves no memory.
            if is_spawned || !context.place.is_missing() {
                share.draft.notice(observer.reader.memory, &sighting, observer.reader);
            }
        }
        let is_told = share.alerts.last().is_some_and(|alert| (alert.slot, alert.sense) == (slot, impression.sense));
        if !is_told && impression.interrupts(sense, self.impressions(slot), observer) {
            share.alerts.push(Alert { slot, sense: impression.sense, context });
        }
    }

    /// Puts what was noticed into memory, and alerts the agents that it interrupts.
    pub fn publish(
        &mut self,
        found: &mut Percepts,
        memory: &mut Memory,
        attention: &mut Attention,
        commit: &mut Commit<'_>,
    ) {
        let Percepts { impressions, noises, shares, .. } = found;
        self.stimuli.clear();
        for (slot, impression) in impressions.drain(..) {
            commit.refer(slot, [impression.context.target]);
            let sense = &self.defs.senses[impression.sense as usize];
            // A sense that is given `nearest` is meant to keep only the latest.
            if impression.join(&mut self.impressions[slot], sense) && sense.nearest.is_none() {
                noises.lost.push((slot, 1));
            }
        }
        noises.lost.sort_unstable();
        for lost in noises.lost.chunk_by(|a, b| a.0 == b.0) {
            let context = Context::EMPTY.with(Key::Amount, lost.iter().map(|it| it.1).sum::<u32>() as f32);
            commit.notify(commit.entities.entity(lost[0].0), "stimuli_lost", Name::NONE, context);
        }
        noises.lost.clear();
        for (slot, sense) in shares.iter_mut().flat_map(|share| share.unused.drain(..)) {
            commit.notify(commit.entities.entity(slot), "sense_unused", sense, Context::EMPTY);
        }
        shares.iter_mut().for_each(|share| share.draft.publish(memory, commit));
        for share in shares {
            for (slot, mut next) in share.next.drain(..) {
                if let Some(all) = self.impressions.get_mut(slot).filter(|all| !all.is_empty()) {
                    all.retain(|impression| impression.until > commit.now);
                    all.shrink_to_fit();
                    next = all.iter().map(|impression| impression.until).fold(next, Tick::min);
                }
                self.looks.set(slot, next);
            }

            for Alert { slot, sense, context } in share.alerts.drain(..) {
                let sense = &self.defs.senses[sense as usize];
                attention.alarm(slot, sense.stress, commit);
                commit.notify(commit.entities.entity(slot), "alerted", sense.name, context);
            }
        }
    }
}

impl PerceptBuffer {
    /// Remembers what a sense has found, and raises an alert for the nearest newcomer that is worth one.
    #[inline]
    fn take_in(&mut self, slot: Slot, (senses, index, sense): (SenseMask, u32, &Sense), observer: &Observer<'_>) {
        let memory = observer.reader.memory;
        let mut newcomer = None::<&Found>;
        let rank = |found: &Found| (found.distance_squared.to_bits(), found.id);
        for found in &self.found {
            let is_spawned = sense.fetch.is_none() || observer.reader.entities.slot(found.id).is_some();
            let sighting = sighting(sense, senses, (found.id, found.position), is_spawned, observer);
            self.draft.notice(memory, &sighting, observer.reader);
            let is_hostile = sighting.flags & HOSTILE != 0;
            let matters = if sense.interrupts == Whom::Hostile {
                is_hostile
            } else {
                observer.counts(found.id, sense.interrupts)
            };
            if matters
                && newcomer.is_none_or(|nearest| rank(found) < rank(nearest))
                && memory.store(slot).get(found.id).is_none_or(|was| {
                    was.senses() == 0 || is_hostile && !was.is(HOSTILE) || is_replaced(was, observer.entities)
                })
            {
                newcomer = Some(found);
            }
        }
        let context = newcomer.map(|found| Context::from(found.id).with(Key::Place, found.position));
        self.alerts.extend(context.map(|context| Alert { slot, sense: index, context }));
    }
}

#[inline]
fn sighting(
    sense: &Sense,
    senses: SenseMask,
    (entity, position): (Entity, Vec2),
    is_spawned: bool,
    by: &Observer<'_>,
) -> Sighting {
    let is_hostile = sense.only == Whom::Hostile || by.outlook.is_hostile(entity);
    let flags =
        (u32::from(sense.reveals) * REVEALED) | (u32::from(is_spawned) * SPAWNED) | (u32::from(is_hostile) * HOSTILE);
    Sighting { entity, position, senses, flags, confidence: sense.confidence }
}
