//! What draws a brain's attention: stress, which sets how often it thinks, and background impulses.

mod def;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_core::{BySlot, Entity, Name, Problems, Random, Scratch, Slot, Tick, Type, Value, math, parallel};
use warband_expr::{Context, Scope, Signature, Vocabulary, Word};
use warband_utility::TemplateId;
use warband_world::{
    ByKind, Commit, Entities, KindId, Offer, Offers, Origin, Request, Rules, System, SystemId, SystemInputs,
    WorldReader, decode, encode,
};

use self::def::{Impulses, ThinkPace};
pub use self::def::{ImpulsesDef, PaceDef};

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 2048;

#[derive(Clone, Default)]
struct KindAttention {
    pace: Option<ThinkPace>,
    impulses: Option<Impulses>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Mood {
    /// When the stress of events will have ebbed away.
    calm_at: Tick,
    /// What the kind's `stress` expression last gave.
    least_stress: f32,
    /// The factor that the engine was last told.
    factor: f32,
    /// When the next impulse arises, or 0 for never. It lasts for one decision.
    impulse_at: Tick,
}

impl Default for Mood {
    fn default() -> Self {
        Self { calm_at: 0, least_stress: 0.0, factor: 1.0, impulse_at: 0 }
    }
}

impl Mood {
    fn stress(&self, pace: &ThinkPace, now: Tick) -> f32 {
        math::max(self.calm_at.saturating_sub(now).min(pace.settle) as f32 / pace.settle as f32, self.least_stress)
    }

    fn has_impulse(&self, now: Tick) -> bool {
        (1..=now).contains(&self.impulse_at)
    }
}

/// The moods that a tick's decisions change, for each thread's share of the agents.
#[derive(Default)]
pub struct MoodChanges(Vec<Vec<(Slot, Mood)>>);

/// The system that paces thinking by stress, and offers impulses.
#[derive(Clone, Default)]
pub struct Attention {
    kinds: Arc<ByKind<KindAttention>>,
    moods: BySlot<Mood>,

    /// The agents that are offered an impulse in this tick.
    with_impulse: Scratch<Vec<Slot>>,
}

impl Attention {
    /// Adds the input `stress`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.stock(
            Word::Input,
            "stress",
            Signature::attribute(SystemId::Attention.source(), 0, Type::Number),
            |_| {},
        );
    }

    /// Checks a kind's `pace` and `impulses`.
    pub fn compile_kind(
        &mut self,
        kind: KindId,
        (pace, impulses): (Option<&PaceDef>, Option<&ImpulsesDef>),
        rules: &mut Rules,
        problems: &mut Problems,
    ) {
        if pace.is_some() || impulses.is_some() {
            Arc::make_mut(&mut self.kinds)[kind] = KindAttention {
                pace: pace.map(|def| problems.at("pace", |problems| ThinkPace::compile(def, rules, problems))),
                impulses: impulses.map(|def| problems.at("impulses", |p| Impulses::compile(def, rules, p))),
            };
        }
    }

    /// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has any agent think at the next chance.
    pub fn alarm(&mut self, slot: Slot, stress: f32, commit: &mut Commit<'_>) {
        if let Some(settle) = self.pace(commit.entities, slot).map(|pace| pace.settle) {
            let mood = &mut self.moods[slot];
            let left = mood.calm_at.saturating_sub(commit.now).saturating_add((stress * settle as f32) as Tick);
            mood.calm_at = commit.now.saturating_add(left.min(settle));
        }
        commit.wake(commit.entities.entity(slot));
    }

    fn pace(&self, entities: &Entities, slot: Slot) -> Option<&ThinkPace> {
        self.kinds[entities.kind_id(slot)].pace.as_ref()
    }

    fn impulses(&self, entities: &Entities, slot: Slot) -> Option<&Impulses> {
        self.kinds[entities.kind_id(slot)].impulses.as_ref()
    }

    fn mood(&self, slot: Slot) -> Mood {
        self.moods[slot]
    }

    fn random(seed: Random, agent: Entity) -> Random {
        seed.with(agent.0).with(const { Name::new("impulse").key() })
    }

    fn schedule_impulse(&mut self, slot: Slot, commit: &Commit<'_>) {
        if let Some(impulses) = self.impulses(commit.entities, slot) {
            self.moods[slot].impulse_at =
                impulses.next(Self::random(commit.seed, commit.entities.entity(slot)), commit.now);
        }
    }

    /// The new mood of an agent that is about to decide, if it has changed or has an impulse.
    fn next_mood(&self, slot: Slot, entities: &Entities, reader: &WorldReader<'_>) -> Option<Mood> {
        let kind = &self.kinds[entities.kind_id(slot)];
        let before = self.mood(slot);
        let mut mood = before;
        if let Some(pace) = &kind.pace {
            let least_stress =
                pace.stress.map_or(0.0, |stress| reader.number(stress, &Scope::of(entities.entity(slot))));
            mood.least_stress = math::min(math::max(least_stress, 0.0), 1.0);
            mood.factor = pace.factor(mood.stress(pace, reader.now));
        }
        (mood != before || mood.has_impulse(reader.now)).then_some(mood)
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        for (slot, mut mood) in decode::<Vec<(Slot, Mood)>>(saved)? {
            let agent = commit.entities.roster().occupant(slot)?;
            if !((0.0..=1.0).contains(&mood.least_stress) && mood.factor.is_finite()) {
                return Err("a mood is out of range".to_owned());
            }
            if self.pace(commit.entities, slot).is_none() {
                if mood.factor != 1.0 {
                    commit.request(Request::Pace(agent, 1.0));
                }
                mood = Mood { impulse_at: mood.impulse_at, ..Mood::default() };
            }
            if let Some(pace) = self.pace(commit.entities, slot) {
                mood.calm_at = mood.calm_at.min(commit.now.saturating_add(pace.settle));
            }
            // An impulse that is further off than the specs now allow is drawn again below.
            let is_in_time = |impulses: &Impulses| mood.impulse_at <= commit.now.saturating_add(impulses.longest_gap());
            if !self.impulses(commit.entities, slot).is_some_and(is_in_time) {
                mood.impulse_at = 0;
            }
            self.moods[slot] = mood;
        }
        for (slot, _) in commit.entities.roster().iter() {
            if self.mood(slot).impulse_at == 0 {
                self.schedule_impulse(slot, commit);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.kinds.is_unused()
    }

    /// Draws the time of a new agent's first impulse.
    pub fn spawned(&mut self, slot: Slot, commit: &Commit<'_>) {
        self.schedule_impulse(slot, commit);
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.moods.take(slot);
    }

    /// Works out the moods of the agents that are about to decide.
    pub fn read_stress(&self, due: &[Slot], reader: &WorldReader<'_>, out: &mut MoodChanges) {
        let entities = reader.entities;
        parallel::map(due, LEAST_SHARE, &mut out.0, |due, changed| {
            changed.extend(due.iter().filter_map(|&slot| Some((slot, self.next_mood(slot, entities, reader)?))));
        });
    }

    /// Draws the next impulse of each agent that had one in this tick.
    pub fn end_tick(&mut self, commit: &Commit<'_>) {
        while let Some(slot) = self.with_impulse.pop() {
            self.schedule_impulse(slot, commit);
        }
    }

    /// Takes on new moods, and tells the engine of the think periods that change.
    pub fn set_moods(&mut self, changes: &mut MoodChanges, commit: &mut Commit<'_>) {
        for (slot, mood) in changes.0.iter_mut().flat_map(|share| share.drain(..)) {
            if std::mem::replace(&mut self.moods[slot], mood).factor != mood.factor {
                commit.request(Request::Pace(commit.entities.entity(slot), mood.factor));
            }
            if mood.has_impulse(commit.now) {
                self.with_impulse.push(slot);
            }
        }
    }

    /// Offers an agent the impulse that it has now, if any.
    pub fn offer(&self, slot: Slot, agent: Entity, reader: &WorldReader<'_>, offers: &mut Offers) {
        let entities = reader.entities;
        let mood = self.mood(slot);
        let Some(impulses) = self.impulses(entities, slot).filter(|_| mood.has_impulse(reader.now)) else { return };
        let random = Self::random(reader.seed, agent).with(mood.impulse_at.into()).with(0);
        let Some(&template) = impulses.actions.get(random.below(impulses.actions.len() as u32) as usize) else {
            return;
        };
        let priority =
            entities.rules().templates.priority(template) * reader.number(impulses.weight, &Scope::of(agent));
        if priority > 0.0 && priority.is_finite() {
            let offer = Offer::new(template, Context::EMPTY, Origin { source: SystemId::Attention.source(), key: 0 });
            offers.offered.push(Offer { priority: Some(priority), ..offer });
        }
    }

    /// Whether an action that began as an impulse may go on.
    pub fn upholds(&self, agent: Entity, action: TemplateId, reader: &WorldReader<'_>) -> bool {
        let entities = reader.entities;
        let impulses = entities.slot(agent).and_then(|slot| self.impulses(entities, slot));
        impulses.is_some_and(|impulses| impulses.actions.contains(&action))
    }
}

impl SystemInputs for Attention {
    fn attribute(&self, _: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        entities.slot(of).and_then(|slot| Some(self.mood(slot).stress(self.pace(entities, slot)?, reader.now))).into()
    }
}

impl System for Attention {
    fn id(&self) -> SystemId {
        SystemId::Attention
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.moods)
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.mood(slot))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let mood = self.mood(slot);
        let show = |pace| json!({"stress": mood.stress(pace, reader.now), "period_factor": mood.factor});
        self.pace(reader.entities, slot).map(show).into()
    }
}
