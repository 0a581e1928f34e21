//! What draws a brain's attention: stress, which sets how often it thinks, and background impulses.

mod def;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_behavior::{
    Census, Handlers, KindId, Numbered, Offer, Offers, Origin, Part, Phase, Post, Private, Renumbering, Request, Rules,
    Tracker, decode, encode,
};
use warband_core::{BySlot, Entity, Problems, Random, Scratch, Slot, Tick, Type, Value, math, parallel};
use warband_expr::{Context, Reader, Scope, Signature, Source, Vocabulary, Word};

use self::def::{Impulses, Pace};
pub use self::def::{ImpulsesDef, PaceDef};

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 2048;

#[derive(Clone, Default)]
struct Temper {
    pace: Option<Pace>,
    impulses: Option<Impulses>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Mood {
    /// When the stress of events will have ebbed away.
    calm_at: Tick,
    /// What the kind's `stress` expression last gave.
    strain: f32,
    /// The factor that the engine was last told.
    factor: f32,
    /// When the next impulse arises, or 0 for never. It lasts for one decision.
    impulse_at: Tick,
}

impl Default for Mood {
    fn default() -> Self {
        Self { calm_at: 0, strain: 0.0, factor: 1.0, impulse_at: 0 }
    }
}

impl Mood {
    fn stress(&self, pace: &Pace, now: Tick) -> f32 {
        math::max(self.calm_at.saturating_sub(now).min(pace.settle) as f32 / pace.settle as f32, self.strain)
    }

    fn has_impulse(&self, now: Tick) -> bool {
        (1..=now).contains(&self.impulse_at)
    }
}

type Moods = Vec<(Slot, Mood)>;

/// The part that paces thinking by stress, and offers impulses.
#[derive(Clone, Default)]
pub struct Attention {
    /// By kind.
    tempers: Arc<Vec<Temper>>,
    moods: BySlot<Mood>,
    /// The moods that this tick's decisions change, by share.
    changed: Scratch<Private<Vec<Moods>>>,
    /// Who has an impulse before them in this tick.
    tempted: Scratch<Vec<Slot>>,
}

impl Attention {
    /// Adds the input `stress`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.stock(Word::Input, "stress", Signature::attribute(Self::SOURCE, 0, Type::Number), |_| {});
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
            *crate::tables::row(&mut self.tempers, kind) = Temper {
                pace: pace.map(|def| problems.at("pace", |problems| Pace::compile(def, rules, problems))),
                impulses: impulses.map(|def| problems.at("impulses", |p| Impulses::compile(def, rules, p))),
            };
        }
    }

    /// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has any agent think at the next chance.
    pub fn alarm(&mut self, slot: Slot, stress: f32, post: &mut Post<'_>) {
        if let Some(settle) = self.pace(post.census, slot).map(|pace| pace.settle) {
            let mood = &mut self.moods[slot];
            let left = mood.calm_at.saturating_sub(post.now).saturating_add((stress * settle as f32) as Tick);
            mood.calm_at = post.now.saturating_add(left.min(settle));
        }
        post.wake(post.census.entity(slot));
    }

    fn pace(&self, census: &Census, slot: Slot) -> Option<&Pace> {
        self.tempers.get(census.kind_id(slot).index())?.pace.as_ref()
    }

    fn impulses(&self, census: &Census, slot: Slot) -> Option<&Impulses> {
        self.tempers.get(census.kind_id(slot).index())?.impulses.as_ref()
    }

    fn mood(&self, slot: Slot) -> Mood {
        self.moods[slot]
    }

    fn dice(seed: Random, agent: Entity) -> Random {
        seed.with(agent.0).with(const { Entity::named("impulse").0 })
    }

    fn await_impulse(&mut self, slot: Slot, post: &Post<'_>) {
        if let Some(impulses) = self.impulses(post.census, slot) {
            self.moods[slot].impulse_at = impulses.next(Self::dice(post.seed, post.census.entity(slot)), post.now);
        }
    }

    /// The mood of an agent that is about to decide, if there is anything to do about it.
    fn reflect(&self, slot: Slot, census: &Census, reader: &Reader<'_>) -> Option<Mood> {
        let temper = self.tempers.get(census.kind_id(slot).index())?;
        let before = self.mood(slot);
        let mut mood = before;
        if let Some(pace) = &temper.pace {
            let strain = pace.stress.map_or(0.0, |stress| reader.number(stress, &Scope::of(census.entity(slot))));
            mood.strain = math::min(math::max(strain, 0.0), 1.0);
            mood.factor = pace.factor(mood.stress(pace, reader.now));
        }
        (mood != before || mood.has_impulse(reader.now)).then_some(mood)
    }
}

impl Numbered for Attention {
    const NAME: &'static str = "attention";
    const SOURCE: u8 = 11;
}

impl Source for Attention {
    fn attribute(&self, _: u32, of: Entity, reader: &Reader<'_>) -> Value {
        let census = Census::of(reader);
        census.slot(of).and_then(|slot| Some(self.mood(slot).stress(self.pace(census, slot)?, reader.now))).into()
    }
}

impl Handlers for Attention {}

impl Part for Attention {
    fn save(&self) -> Vec<u8> {
        encode(&self.moods)
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, post: &mut Post<'_>) -> Result<(), String> {
        for (slot, mut mood) in decode::<Vec<(Slot, Mood)>>(saved)? {
            let agent = post.census.roster().occupant(slot)?;
            if !((0.0..=1.0).contains(&mood.strain) && mood.factor.is_finite()) {
                return Err("a mood is out of range".to_owned());
            }
            if self.pace(post.census, slot).is_none() {
                if mood.factor != 1.0 {
                    post.request(Request::Pace(agent, 1.0));
                }
                mood = Mood { impulse_at: mood.impulse_at, ..Mood::default() };
            }
            mood.impulse_at *= Tick::from(self.impulses(post.census, slot).is_some());
            self.moods[slot] = mood;
        }
        for (slot, _) in post.census.roster().iter() {
            if self.mood(slot).impulse_at == 0 {
                self.await_impulse(slot, post);
            }
        }
        Ok(())
    }

    fn save_one(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.mood(slot))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let mood = self.mood(slot);
        let show = |pace| json!({"stress": mood.stress(pace, reader.now), "period_factor": mood.factor});
        self.pace(Census::of(reader), slot).map(show).into()
    }

    fn is_active(&self) -> bool {
        !self.tempers.is_empty()
    }

    fn spawned(&mut self, slot: Slot, _: Entity, post: &mut Post<'_>) {
        self.await_impulse(slot, post);
    }

    fn despawned(&mut self, slot: Slot, _: Entity, _: &mut Post<'_>) {
        self.moods.take(slot);
    }

    fn study(&self, phase: Phase<'_>, reader: &Reader<'_>) {
        let Phase::Deliberate(due) = phase else { return };
        let census = Census::of(reader);
        parallel::map(due, LEAST_SHARE, &mut self.changed.lock(), |due, changed| {
            changed.extend(due.iter().filter_map(|&slot| Some((slot, self.reflect(slot, census, reader)?))));
        });
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        if let Phase::Conclude = phase {
            while let Some(slot) = self.tempted.pop() {
                self.await_impulse(slot, post);
            }
        }
        for (slot, mood) in self.changed.get_mut().iter_mut().flat_map(|share| share.drain(..)) {
            if std::mem::replace(&mut self.moods[slot], mood).factor != mood.factor {
                post.request(Request::Pace(post.census.entity(slot), mood.factor));
            }
            if mood.has_impulse(post.now) {
                self.tempted.push(slot);
            }
        }
    }

    fn shed(&mut self) {
        self.changed.shed();
    }

    fn offer(&self, slot: Slot, agent: Entity, reader: &Reader<'_>, offers: &mut Offers) {
        let (census, mood) = (Census::of(reader), self.mood(slot));
        let Some(impulses) = self.impulses(census, slot).filter(|_| mood.has_impulse(reader.now)) else { return };
        let dice = Self::dice(reader.seed, agent).with(mood.impulse_at.into()).with(0);
        let Some(&template) = impulses.actions.get(dice.below(impulses.actions.len() as u32) as usize) else { return };
        let priority = census.rules().templates.priority(template) * reader.number(impulses.weight, &Scope::of(agent));
        if priority > 0.0 && priority.is_finite() {
            let offer = Offer::new(template, Context::EMPTY, Origin { source: Self::SOURCE, key: 0 });
            offers.offered.push(Offer { priority: Some(priority), ..offer });
        }
    }

    fn upholds(&self, agent: Entity, tracker: &Tracker, reader: &Reader<'_>) -> bool {
        let census = Census::of(reader);
        let impulses = census.slot(agent).and_then(|slot| self.impulses(census, slot));
        impulses.is_some_and(|impulses| impulses.actions.contains(&tracker.template()))
    }
}
