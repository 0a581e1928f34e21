//! Checks the effects on agents' needs, traits, hearing, messages and attitudes.

use indexmap::IndexMap;
use warband::def::Formula;
use warband::loader::{Problems, Vocabulary};
use warband::{Problem, Type};

use super::{EntitySelection, Quantity, ScriptCompiler};
use crate::def::{EffectDef, FeelDef, NoiseDef, RegardDef, ScenarioDef, SendDef};

/// Needs and traits to set.
#[derive(Debug, Default)]
pub(crate) struct NeedsAndTraits {
    pub(crate) needs: Vec<(String, Quantity)>,
    pub(crate) traits: Vec<(String, Quantity)>,
}

#[derive(Debug)]
pub(crate) enum AgentEffect {
    Feel(EntitySelection, NeedsAndTraits),
    Noise {
        name: String,
        at: Quantity,
        range: Quantity,
        source: Option<Quantity>,
    },
    /// The parts are the sender, and the message's entity, position and number.
    Send {
        to: EntitySelection,
        topic: String,
        parts: [Option<Quantity>; 4],
    },
    Regard {
        who: EntitySelection,
        to: Quantity,
        attitude: Quantity,
    },
}

type Levels = IndexMap<String, Formula>;

impl ScriptCompiler<'_> {
    pub(super) fn needs_and_traits(
        &mut self,
        needs: &Levels,
        traits: &Levels,
        problems: &mut Problems,
    ) -> NeedsAndTraits {
        let specs = self.specs;
        let known_traits = specs.brains.values().chain(specs.objects.values()).flat_map(|kind| kind.traits.keys());
        NeedsAndTraits {
            needs: problems.at("needs", |p| self.levels("need", needs, specs.needs.keys(), p)),
            traits: problems.at("traits", |p| self.levels("trait", traits, known_traits, p)),
        }
    }

    pub(super) fn feel(&mut self, def: &FeelDef, problems: &mut Problems) -> AgentEffect {
        AgentEffect::Feel(self.who("who", &def.who, problems), self.needs_and_traits(&def.needs, &def.traits, problems))
    }

    pub(super) fn noise(&mut self, def: &NoiseDef, problems: &mut Problems) -> AgentEffect {
        problems.take("name", listed("noise", &def.name, &self.specs.noises));
        AgentEffect::Noise {
            name: def.name.clone(),
            at: self.quantity("at", &def.at, Type::Position, problems),
            range: self.quantity("range", &def.range, Type::Number, problems),
            source: self.optional("source", &def.source, Type::Id, problems),
        }
    }

    pub(super) fn send(&mut self, def: &SendDef, problems: &mut Problems) -> AgentEffect {
        problems.take("topic", listed("topic", &def.topic, &self.specs.topics));
        let parts = [
            ("from", &def.from, Type::Id),
            ("about", &def.about, Type::Id),
            ("place", &def.place, Type::Position),
            ("amount", &def.amount, Type::Number),
        ];
        let parts = parts.map(|(key, formula, ty)| self.optional(key, formula, ty, problems));
        AgentEffect::Send { to: self.who("to", &def.to, problems), topic: def.topic.clone(), parts }
    }

    pub(super) fn regard(&mut self, def: &RegardDef, problems: &mut Problems) -> AgentEffect {
        AgentEffect::Regard {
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

/// Tells specs of the noises that a scenario makes, and of the topics that it sends.
pub(crate) fn list_signals(def: &ScenarioDef, vocabulary: &mut Vocabulary) {
    for effect in def.events.iter().flat_map(|event| event.effects.iter()) {
        match effect {
            EffectDef::Noise(noise) => vocabulary.list("noise", [noise.name.as_str()]),
            EffectDef::Send(message) => vocabulary.list("topic", [message.topic.as_str()]),
            _ => {}
        }
    }
}

/// If the specs have a section of noises or of topics, a name must be in it. Otherwise any name is allowed.
fn listed<T>(what: &str, name: &str, section: &IndexMap<String, T>) -> Result<(), Problem> {
    let is_allowed = section.is_empty() || section.contains_key(name);
    is_allowed.then_some(()).ok_or_else(|| Problem::unknown(what, name, section.keys().map(String::as_str)))
}
