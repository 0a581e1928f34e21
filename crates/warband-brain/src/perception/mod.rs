//! Sight, hearing, damage and the game's own senses. What they notice goes into memory, where specs read it.

mod def;
mod observe;
mod sensor;
mod stimulus;

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::json;
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{BySlot, Entity, Name, Problem, Problems, Schedule, Slot, Tick, Type, Value, Vec2, math};
use warband_expr::{Accepts, Address, Contexts, Filtered, Query, Signature, Vocabulary, Word};
use warband_world::{
    ByKind, Commit, Despawns, Entities, KindId, Kit, ReferenceScan, Rules, System, SystemId, SystemInputs, WorldReader,
    decode, encode,
};

use self::def::Sense;
pub use self::def::{NoiseDef, SenseDef, SenseType, Whom};
pub use self::observe::{PerceptionReader, Percepts};
pub use self::stimulus::Stimulus;
use self::stimulus::{Impression, OTHER_ATTACKERS};
use crate::memory::SenseMask;
use crate::{Memory, Relations};

const SEEN: u32 = 0;
const HEARD: u32 = 1;
const ATTACKERS: u32 = 2;

const DAMAGE_TAKEN: u32 = 0;
const ATTACKER: u32 = 1;

/// The most senses that one agent uses: one for each bit of a memory's mask.
const MAX_SENSES: usize = SenseMask::BITS as usize;
/// The next look of an agent that is to run all its senses at once, and trust nothing that they last showed.
const AFRESH: Tick = 0;

/// The fingerprint, the senses' names, each slot's next look, the impressions, and the stimuli on their way.
type SavedPerception = (u64, Vec<Name>, Schedule, Vec<(Slot, Vec<Impression>)>, Vec<Stimulus>);

#[derive(Clone, Default)]
struct SenseDefs {
    senses: Vec<Sense>,
    /// The senses that each kind begins with.
    of_kinds: ByKind<Vec<u32>>,
    facing: Option<Address>,
    /// A hash of all that decides who looks when, and which bit each sense has.
    fingerprint: u64,
}

/// The system that runs senses.
#[derive(Clone, Default)]
pub struct Perception {
    defs: Arc<SenseDefs>,
    /// When each agent next looks, or loses an impression.
    looks: Schedule,
    impressions: BySlot<ThinVec<Impression>>,
    /// What the next tick's senses will be told, in order.
    stimuli: Vec<Stimulus>,
}

impl Perception {
    /// Adds the senses' names, and the inputs, fetchers and handlers that go with them.
    pub fn declare(defs: &IndexMap<String, SenseDef>, vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["alerted", "sense_unused", "stimuli_lost"]);
        vocabulary.list("sense", defs.keys().map(String::as_str));
        for (name, index, gives) in [("damage_taken", DAMAGE_TAKEN, Type::Number), ("attacker", ATTACKER, Type::Id)] {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Perception.source(), index, gives),
                |_| {},
            );
        }
        vocabulary.stock(Word::Fetcher, "seen", Signature::new(SystemId::Perception.source(), SEEN), |signature| {
            Memory::list_params(signature);
            signature.optional("sense", Accepts::name("sense"), Value::Missing);
        });
        vocabulary.stock(Word::Fetcher, "heard", Signature::new(SystemId::Perception.source(), HEARD), |signature| {
            signature.optional("noise", Accepts::name("noise"), Value::Missing);
        });
        vocabulary.stock(Word::Fetcher, "attackers", Signature::new(SystemId::Perception.source(), ATTACKERS), |_| {});
        stimulus::declare(vocabulary);
    }

    /// Checks the section `senses`.
    pub fn new(defs: &IndexMap<String, SenseDef>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let compile = |(name, def): (&String, _)| problems.at(name, |p| Sense::compile(name, def, rules, p));
        let mut all = SenseDefs { senses: defs.iter().map(compile).collect(), ..SenseDefs::default() };
        for sense in &all.senses {
            crate::tables::stamp(&mut all.fingerprint, &(sense.name, sense.sort as u8, sense.period));
        }
        let facing = rules.program.vocabulary().get(Word::Input, "facing");
        let facing = facing.filter(|it| it.params.len() == 1 && it.gives == Some(Type::Position.into()));
        all.facing = facing.map(|facing| facing.address);
        if let Some((name, _)) = defs.iter().find(|(_, def)| def.field_of_view.is_some()) {
            let problem = Problem::new("a field of view needs `facing` to be an attribute that gives a direction");
            problems.take(name, all.facing.ok_or(problem)).inspect(|&it| rules.program.note_use(Word::Input, it));
        }
        Self { defs: Arc::new(all), ..Self::default() }
    }

    /// Checks a kind's `senses`.
    pub fn compile_kind(&mut self, kind: KindId, names: &[String], rules: &Rules, problems: &mut Problems) {
        let find = |(index, name): (usize, &String)| {
            self.index_of(problems.take(index, rules.program.vocabulary().name("sense", name))?)
        };
        let own: IndexSet<u32> = names.iter().enumerate().filter_map(find).collect();
        if own.len() > MAX_SENSES {
            problems.report(Problem::new(format!("a kind can have at most {MAX_SENSES} senses")));
        }
        if !own.is_empty() {
            let defs = Arc::make_mut(&mut self.defs);
            crate::tables::stamp(&mut defs.fingerprint, &(&rules.kind(kind).name, names));
            defs.of_kinds[kind] = own.into_iter().collect();
        }
    }

    /// Notes names that can give or block senses, so that everyone looks afresh when a reload changes them.
    pub fn depend_on(&mut self, names: &impl serde::Serialize) {
        crate::tables::stamp(&mut Arc::make_mut(&mut self.defs).fingerprint, names);
    }

    /// Makes a noise that carries `range` world units from a place. It is heard in the next tick.
    pub fn make_noise(&mut self, name: Name, source: Entity, place: Vec2, range: f32) -> Result<(), Problem> {
        let problem = || Problem::new("a noise needs a finite place, and a range of 0 or more");
        Stimulus::noise(name, source, place, range).map(|noise| self.tell(noise)).ok_or_else(problem)
    }

    /// Reports damage, which is felt in the next tick.
    pub fn hurt(&mut self, victim: Entity, attacker: Entity, amount: f32) -> Result<(), Problem> {
        let problem = || Problem::new(format!("damage must be finite and 0 or more, not {amount}"));
        Stimulus::damage(victim, attacker, amount).map(|damage| self.tell(damage)).ok_or_else(problem)
    }

    /// Takes a stimulus for the next tick, if any sense could notice it.
    pub fn tell(&mut self, stimulus: Stimulus) {
        if self.defs.senses.iter().any(|sense| sense.sort == stimulus.sort()) {
            self.stimuli.push(stimulus);
        }
    }

    fn index_of(&self, name: Name) -> Option<u32> {
        self.defs.senses.iter().position(|sense| sense.name == name).map(|index| index as u32)
    }

    #[inline]
    fn own(&self, slot: Slot, entities: &Entities) -> &[u32] {
        &self.defs.of_kinds[entities.kind_id(slot)]
    }

    /// An agent's senses, in the order of their bits.
    #[inline]
    fn of_slot(&self, slot: Slot, reader: &WorldReader<'_>) -> impl Iterator<Item = (u32, &Sense)> {
        self.held(slot, reader).take(MAX_SENSES)
    }

    /// An agent's senses, including those beyond the most that it can use.
    #[inline]
    fn held(&self, slot: Slot, reader: &WorldReader<'_>) -> impl Iterator<Item = (u32, &Sense)> {
        let entities = reader.entities;
        let kit = reader.kit;
        let (own, candidates) = if kit.is_plain(slot, entities) {
            (self.own(slot, entities), &[][..])
        } else {
            (&[][..], &self.defs.senses[..])
        };
        let equipped = (0..).zip(candidates).filter(move |(_, sense)| kit.has_sense(slot, sense.name, entities));
        own.iter().map(|&index| (index, &self.defs.senses[index as usize])).chain(equipped)
    }

    fn impressions(&self, slot: Slot) -> &[Impression] {
        &self.impressions[slot]
    }

    /// An agent's impressions of one sort, the latest first.
    fn felt(&self, agent: Entity, sort: SenseType, reader: &WorldReader<'_>) -> impl Iterator<Item = &Impression> {
        let all = reader.entities.slot(agent).map_or(&[][..], |slot| self.impressions(slot));
        all.iter().rev().filter(move |impression| self.defs.senses[impression.sense as usize].sort == sort)
    }

    /// The same, with one for each source: of several senses that felt it, that which holds the most.
    fn felt_once(&self, agent: Entity, sort: SenseType, reader: &WorldReader<'_>) -> impl Iterator<Item = &Impression> {
        let felt = move || self.felt(agent, sort, reader);
        let has_several = felt().zip(felt().skip(1)).any(|(a, b)| a.sense != b.sense);
        felt().filter(move |it| !(has_several && felt().any(|other| other.stands_for(it))))
    }

    /// All the damage that an agent feels. A hit counts once, however many senses felt it.
    fn damage_taken(&self, agent: Entity, reader: &WorldReader<'_>) -> f32 {
        let mut by_sense = SmallVec::<[(u32, f32); 2]>::new();
        for hit in self.felt(agent, SenseType::Damage, reader) {
            match by_sense.iter_mut().find(|(sense, _)| *sense == hit.sense) {
                Some((_, sum)) => *sum += hit.context.amount,
                None => by_sense.push((hit.sense, hit.context.amount)),
            }
        }
        // Only a sense's own sum has the attackers that it had no room for, and only this one has every sense's.
        let listed = self.felt_once(agent, SenseType::Damage, reader).filter(|hit| hit.name != OTHER_ATTACKERS);
        let by_attacker = listed.fold(0.0, |sum, hit| sum + hit.context.amount);
        by_sense.iter().fold(by_attacker, |most, &(_, sum)| math::max(most, sum))
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let (fingerprint, names, looks, impressions, stimuli): SavedPerception = decode(saved)?;
        if looks.slots() > commit.entities.roster().entities().len() {
            return Err("it has state for an empty slot".to_owned());
        }
        self.looks = looks;
        stimuli.into_iter().for_each(|stimulus| self.tell(stimulus));
        for (slot, all) in impressions {
            commit.entities.roster().occupant(slot)?;
            let renumber = |it: Impression| {
                let sense = self.index_of(*names.get(it.sense as usize)?)?;
                let until = it.until.min(commit.now.saturating_add(self.defs.senses[sense as usize].period));
                Some(Impression { sense, until, ..it })
            };
            self.impressions[slot] = all.into_iter().filter_map(renumber).collect();
        }
        if fingerprint != self.defs.fingerprint {
            for (slot, _) in commit.entities.roster().iter() {
                self.looks.set(slot, AFRESH);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.defs.senses.is_empty() || self.looks.slots() > 0
    }

    /// Has a new agent look around in the next tick.
    pub fn spawned(&mut self, slot: Slot, kit: &Kit, commit: &Commit<'_>) {
        let may_have_more = !self.defs.senses.is_empty() && !kit.is_plain(slot, commit.entities);
        if may_have_more || !self.own(slot, commit.entities).is_empty() {
            self.looks.set(slot, AFRESH);
        }
    }

    /// Has a new agent that has senses wait until a tick before it uses them.
    pub fn put_off_first_look(&mut self, slot: Slot, tick: Tick) {
        if self.looks.get(slot) == AFRESH {
            self.looks.set(slot, tick);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.looks.set(slot, Schedule::NEVER);
        self.impressions.take(slot);
    }

    /// How many stimuli wait for the next tick.
    pub fn queued(&self) -> usize {
        self.stimuli.len()
    }

    /// Drops the waiting damage to despawned entities. In other stimuli, a despawned source becomes missing.
    pub fn drop_queued_references(&mut self, despawns: &Despawns, entities: &Entities) {
        let mut index = 0;
        self.stimuli.retain_mut(|stimulus| {
            index += 1;
            let is_gone = |id| despawns.is_gone(id, entities, |queued| index <= queued.stimuli);
            let (Stimulus::Noise(_, context) | Stimulus::Damage(_, context)) = stimulus;
            if is_gone(context.target) {
                context.target = Entity::NONE;
            }
            !matches!(*stimulus, Stimulus::Damage(victim, _) if is_gone(victim))
        });
    }

    /// Makes the despawned sources of an agent's impressions missing.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>) {
        for impression in self.impressions.get_mut(slot).into_iter().flatten() {
            scan.clear(&mut impression.context.target);
        }
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.stimuli.shrink_to_fit();
    }
}

/// What serves the inputs and fetchers of the senses.
pub struct PerceptionInputs<'a> {
    /// The senses.
    pub perception: &'a Perception,
    /// Holds what they see.
    pub memory: &'a Memory,
    /// Tells friends from enemies.
    pub relations: &'a Relations,
}

impl SystemInputs for PerceptionInputs<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let mut hits = self.perception.felt(of, SenseType::Damage, reader).map(|impression| impression.context);
        match index {
            ATTACKER => hits.find_map(|hit| hit.target.some()).into(),
            _ => reader.entities.slot(of).map(|_| self.perception.damage_taken(of, reader)).into(),
        }
    }

    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let agent = query.agent();
        if index == SEEN {
            let bit = |name| {
                self.perception.of_slot(reader.entities.slot(agent)?, reader).position(|(_, it)| it.name == name)
            };
            let senses =
                query.args().at(2).name().some().map_or(SenseMask::MAX, |name| bit(name).map_or(0, |bit| 1 << bit));
            return self.memory.list(query, Some(senses), self.relations, reader, out);
        }
        let sort = if index == HEARD { SenseType::Hearing } else { SenseType::Damage };
        let name = query.args().at(0);
        let wanted = self
            .perception
            .felt_once(agent, sort, reader)
            .filter(|it| it.name != OTHER_ATTACKERS && name.some().is_none_or(|name| name.name() == it.name));
        out.extend(wanted.map(|impression| impression.context));
        Filtered::No
    }
}

impl System for Perception {
    fn id(&self) -> SystemId {
        SystemId::Perception
    }

    fn save(&self) -> Vec<u8> {
        let names: Vec<_> = self.defs.senses.iter().map(|sense| sense.name).collect();
        encode(&(self.defs.fingerprint, names, &self.looks, &self.impressions, &self.stimuli))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(self.looks.get(slot), self.impressions(slot)))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |it: &Impression| {
            let [noise, from, place, amount] =
                [it.name.into(), it.context.target.into(), it.context.place.into(), it.context.amount.into()]
                    .map(|value| crate::inspect::shown(value, reader));
            json!({"noise": noise, "from": from, "place": place, "amount": amount})
        };
        crate::inspect::listing(self.of_slot(slot, reader).map(|(index, sense)| {
            let impressions = self.impressions(slot).iter().filter(|it| it.sense == index && it.name != OTHER_ATTACKERS);
            json!({"sense": crate::inspect::label(sense.name, reader), "impressions": crate::inspect::listing(impressions.map(show))})
        }))
    }
}
