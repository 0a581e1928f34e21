//! The baseline: `pathfinding::astar` over packed states, with a goal test as its heuristic.

use std::cell::Cell;
use std::time::Instant;

use warband_goap::{ByName, Condition, Effect, FactDef, FactValue};
use warband_spec::PlanningFile;

/// The deadline passed.
#[derive(Debug)]
pub(super) struct CutOff;

/// A planning file with whole costs, compiled for the narrowest state that holds it.
pub(super) enum PlainAStar {
    OneWord(Packed<1>),
    TwoWords(Packed<2>),
    EightWords(Packed<8>),
}

impl PlainAStar {
    pub(super) fn new(file: &PlanningFile) -> Self {
        let layout = FactLayout::new(&file.definition.facts);
        match layout.fields.last().map_or(0, |field| field.word) {
            0 => Self::OneWord(Packed::new(file, &layout)),
            1 => Self::TwoWords(Packed::new(file, &layout)),
            _ => Self::EightWords(Packed::new(file, &layout)),
        }
    }

    /// The cheapest cost of each query.
    pub(super) fn solve_all(&self, deadline: Instant) -> Result<Vec<Option<f64>>, CutOff> {
        match self {
            Self::OneWord(packed) => packed.solve_all(deadline),
            Self::TwoWords(packed) => packed.solve_all(deadline),
            Self::EightWords(packed) => packed.solve_all(deadline),
        }
    }
}

/// A fact's bits, which hold its value less `min`.
#[derive(Clone, Copy)]
struct FactBits {
    word: usize,
    shift: u32,
    ones: u64,
    min: i64,
    max: i64,
    clamp: bool,
}

impl FactBits {
    fn get(&self, state: &[u64]) -> i64 {
        (state[self.word] >> self.shift & self.ones) as i64 + self.min
    }

    fn set(&self, state: &mut [u64], value: i64) {
        state[self.word] = state[self.word] & !(self.ones << self.shift) | ((value - self.min) as u64) << self.shift;
    }
}

struct FactLayout<'a> {
    facts: &'a ByName<FactDef>,
    fields: Vec<FactBits>,
}

impl<'a> FactLayout<'a> {
    fn new(facts: &'a ByName<FactDef>) -> Self {
        let mut word = 0;
        let mut used = 0;
        let field = |(_, fact): &(String, FactDef)| {
            let (min, max, clamp) = match *fact {
                FactDef::Flag => (0, 1, false),
                FactDef::Symbol(ref names) => (0, names.len() as i64 - 1, false),
                FactDef::Counter { min, max, clamp } => (min, max, clamp),
            };
            let bits = (max - min).max(1).ilog2() + 1;
            (word, used) = if used + bits > 64 { (word + 1, bits) } else { (word, used + bits) };
            FactBits { word, shift: used - bits, ones: (1 << bits) - 1, min, max, clamp }
        };
        Self { facts, fields: facts.iter().map(field).collect() }
    }

    fn find(&self, name: &str) -> (FactBits, &FactDef) {
        let place = self.facts.iter().position(|(fact, _)| fact == name).expect("a declared fact");
        (self.fields[place], &self.facts[place].1)
    }

    /// Writes a value into `bits`, and marks its field in `mask`.
    fn write(&self, name: &str, value: &FactValue, mask: &mut [u64], bits: &mut [u64]) {
        let (field, fact) = self.find(name);
        let value = match (value, fact) {
            (&FactValue::Flag(flag), _) => flag.into(),
            (&FactValue::Number(number), _) => number,
            (FactValue::Symbol(symbol), FactDef::Symbol(names)) => {
                names.iter().take_while(|&n| n != symbol).count() as i64
            }
            _ => unreachable!("checked at load"),
        };
        mask[field.word] |= field.ones << field.shift;
        field.set(bits, value);
    }
}

struct PackedCondition<const N: usize> {
    mask: [u64; N],
    bits: [u64; N],
    ranges: Vec<(FactBits, i64, i64)>,
}

impl<const N: usize> PackedCondition<N> {
    fn new(conditions: &ByName<Condition>, layout: &FactLayout<'_>) -> Self {
        let mut test = Self { mask: [0; N], bits: [0; N], ranges: Vec::new() };
        for (name, condition) in conditions.iter() {
            match condition {
                Condition::Is(value) => layout.write(name, value, &mut test.mask, &mut test.bits),
                Condition::Range { min, max } => {
                    test.ranges.push((layout.find(name).0, min.unwrap_or(i64::MIN), max.unwrap_or(i64::MAX)));
                }
            }
        }
        test
    }

    fn holds(&self, state: &[u64; N]) -> bool {
        (0..N).all(|word| state[word] & self.mask[word] == self.bits[word])
            && self.ranges.iter().all(|&(field, min, max)| (min..=max).contains(&field.get(state)))
    }
}

struct PackedAction<const N: usize> {
    cost: u32,
    test: PackedCondition<N>,
    mask: [u64; N],
    bits: [u64; N],
    adds: Vec<(FactBits, i64)>,
}

impl<const N: usize> PackedAction<N> {
    fn take(&self, state: &[u64; N]) -> Option<(PackedWords<N>, u32)> {
        if !self.test.holds(state) {
            return None;
        }
        let mut next = std::array::from_fn(|word| state[word] & !self.mask[word] | self.bits[word]);
        for &(field, amount) in &self.adds {
            let value = field.get(state) + amount;
            if !field.clamp && !(field.min..=field.max).contains(&value) {
                return None;
            }
            field.set(&mut next, value.clamp(field.min, field.max));
        }
        Some((PackedWords(next), self.cost))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct PackedWords<const N: usize>([u64; N]);

/// Hashes as bare words do, without the length that an array adds.
impl<const N: usize> std::hash::Hash for PackedWords<N> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

pub(super) struct Packed<const N: usize> {
    actions: Vec<PackedAction<N>>,
    queries: Vec<(PackedWords<N>, PackedCondition<N>)>,
}

impl<const N: usize> Packed<N> {
    fn new(file: &PlanningFile, layout: &FactLayout<'_>) -> Self {
        let actions = file.definition.actions.iter().map(|definition| {
            let test = PackedCondition::new(&definition.preconditions, layout);
            let mut action =
                PackedAction { cost: definition.cost as u32, test, mask: [0; N], bits: [0; N], adds: Vec::new() };
            for (name, effect) in definition.effects.iter() {
                match effect {
                    Effect::Set(value) => layout.write(name, value, &mut action.mask, &mut action.bits),
                    &Effect::Add(amount) => action.adds.push((layout.find(name).0, amount)),
                }
            }
            action
        });
        let queries = file.queries.iter().map(|query| {
            let mut start = [0; N];
            layout.fields.iter().for_each(|field| field.set(&mut start, 0.clamp(field.min, field.max)));
            query.start.iter().for_each(|(name, value)| layout.write(name, value, &mut [0; N], &mut start));
            (PackedWords(start), PackedCondition::new(&query.goal, layout))
        });
        Self { actions: actions.collect(), queries: queries.collect() }
    }

    fn solve_all(&self, deadline: Instant) -> Result<Vec<Option<f64>>, CutOff> {
        self.queries.iter().map(|(start, goal)| self.solve(start, goal, deadline)).collect()
    }

    fn solve(
        &self,
        start: &PackedWords<N>,
        goal: &PackedCondition<N>,
        deadline: Instant,
    ) -> Result<Option<f64>, CutOff> {
        let least = self.actions.iter().map(|action| action.cost).min().unwrap_or(0);
        let mut visits = 0u32;
        let is_late = Cell::new(false);
        let found = pathfinding::prelude::astar(
            start,
            |&PackedWords(state)| self.actions.iter().filter_map(move |action| action.take(&state)),
            |state| if goal.holds(&state.0) { 0 } else { least },
            |state| {
                visits += 1;
                is_late.set(visits.is_multiple_of(4096) && Instant::now() > deadline);
                is_late.get() || goal.holds(&state.0)
            },
        );
        if is_late.get() { Err(CutOff) } else { Ok(found.map(|(_, cost)| cost.into())) }
    }
}
