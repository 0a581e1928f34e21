//! Checks what a scenario tells its agents' minds.

use indexmap::IndexMap;
use serde::Serialize;
use warband::def::Formula;
use warband::loader::Problems;
use warband::{Problem, Type};

use super::{Compiler, Quantity, Who};
use crate::def::{FeelDef, NoiseDef, RegardDef, SendDef};

/// Needs and traits to set.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Feelings {
    pub(crate) needs: Vec<(String, Quantity)>,
    pub(crate) traits: Vec<(String, Quantity)>,
}

#[derive(Debug, Serialize)]
pub(crate) enum Stimulus {
    Feel(Who, Feelings),
    Noise {
        name: String,
        at: Quantity,
        range: Quantity,
        source: Option<Quantity>,
    },
    /// The parts are the sender, and the message's entity, position and number.
    Send {
        to: Who,
        topic: String,
        parts: [Option<Quantity>; 4],
    },
    Regard {
        who: Who,
        to: Quantity,
        attitude: Quantity,
    },
}

type Levels = IndexMap<String, Formula>;

impl Compiler<'_> {
    pub(super) fn feelings(&mut self, needs: &Levels, traits: &Levels, problems: &mut Problems) -> Feelings {
        let specs = self.specs;
        let known_traits = specs.brains.values().chain(specs.objects.values()).flat_map(|kind| kind.traits.keys());
        Feelings {
            needs: problems.at("needs", |p| self.levels("need", needs, specs.needs.keys(), p)),
            traits: problems.at("traits", |p| self.levels("trait", traits, known_traits, p)),
        }
    }

    pub(super) fn feel(&mut self, def: &FeelDef, problems: &mut Problems) -> Stimulus {
        Stimulus::Feel(self.who("who", &def.who, problems), self.feelings(&def.needs, &def.traits, problems))
    }

    pub(super) fn noise(&mut self, def: &NoiseDef, problems: &mut Problems) -> Stimulus {
        Stimulus::Noise {
            name: def.name.clone(),
            at: self.quantity("at", &def.at, Type::Position, problems),
            range: self.quantity("range", &def.range, Type::Number, problems),
            source: self.optional("source", &def.source, Type::Id, problems),
        }
    }

    pub(super) fn send(&mut self, def: &SendDef, problems: &mut Problems) -> Stimulus {
        let topics = &self.specs.topics;
        if !topics.is_empty() && !topics.contains_key(&def.topic) {
            problems.report_at("topic", Problem::unknown("topic", &def.topic, topics.keys().map(String::as_str)));
        }
        let parts = [
            ("from", &def.from, Type::Id),
            ("about", &def.about, Type::Id),
            ("place", &def.place, Type::Position),
            ("amount", &def.amount, Type::Number),
        ];
        let parts = parts.map(|(key, formula, ty)| self.optional(key, formula, ty, problems));
        Stimulus::Send { to: self.who("to", &def.to, problems), topic: def.topic.clone(), parts }
    }

    pub(super) fn regard(&mut self, def: &RegardDef, problems: &mut Problems) -> Stimulus {
        Stimulus::Regard {
            who: self.who("who", &def.who, problems),
            to: self.quantity("to", &def.to, Type::Id, problems),
            attitude: self.quantity("attitude", &def.attitude, Type::Number, problems),
        }
    }

    fn levels<'k>(
        &mut self,
        what: &str,
        given: &Levels,
        known: impl Iterator<Item = &'k String> + Clone,
        problems: &mut Problems,
    ) -> Vec<(String, Quantity)> {
        for name in given.keys().filter(|&name| known.clone().all(|other| other != name)) {
            problems.report_at(name, Problem::unknown(what, name, known.clone().map(String::as_str)));
        }
        given.iter().map(|(name, level)| (name.clone(), self.quantity(name, level, Type::Number, problems))).collect()
    }
}
