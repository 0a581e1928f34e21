//! What a set of specs holds, and the order in which it is checked and compiled.

mod action;
mod adverts;
mod behavior;
mod brain;
mod diplomacy;
mod expression;
mod goals;
mod hierarchy;
mod kind;
mod space;

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_behavior::{BehaviorStates, Behaviors};
use warband_core::{Config, Problem, Problems};
use warband_expr::{Program, Vocabulary};
use warband_hierarchy::Membership;
use warband_objects::Claims;
use warband_utility::Curves;
use warband_world::{Despawns, Entities, Rules};

pub use self::action::ActionDef;
pub(crate) use self::expression::Expression;
pub use self::expression::ExpressionDef;
pub use self::kind::KindDef;
use crate::systems::Systems;

/// A set of specs: sections of named definitions.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpecsDef {
    /// ActionTemplates.
    pub actions: IndexMap<String, ActionDef>,
    /// Lists of actions and of earlier sets, which can be named wherever an action can.
    pub sets: IndexMap<String, Vec<String>>,
    /// Kinds of agent: units, squads and factions.
    pub brains: IndexMap<String, KindDef>,
    /// Kinds of thing that choose no actions.
    pub objects: IndexMap<String, KindDef>,
    /// Trees, machines and roles for bodies to `use`. Each is checked where it is used.
    pub trees: IndexMap<String, warband_behavior::BodyDef>,
    /// Typed values that each entity, or each running action, keeps.
    pub variables: IndexMap<String, warband_core::OrName<warband_world::VariableDef>>,
    /// Items, status effects and timers.
    pub kit: IndexMap<String, warband_world::KitDef>,
    /// Expressions that other expressions use, and the game evaluates, by name.
    pub expressions: IndexMap<String, warband_core::OrName<ExpressionDef>>,
    /// Ways of noticing entities.
    pub senses: IndexMap<String, warband_brain::SenseDef>,
    /// Numbers that drift with time and that actions change.
    pub needs: IndexMap<String, warband_brain::NeedDef>,
    /// How named sides regard each other at first.
    pub sides: IndexMap<String, warband_brain::SideDef>,
    /// The noises that can be made. With none, they are those that the specs make.
    pub noises: IndexMap<String, warband_brain::NoiseDef>,
    /// What messages can be about. With none, the topics are those that the specs send.
    pub topics: IndexMap<String, warband_brain::TopicDef>,
    /// What plans reason about.
    pub facts: IndexMap<String, warband_brain::FactForm>,
    /// States of affairs that brains can want, and make plans to reach.
    pub goals: IndexMap<String, warband_brain::GoalDef>,
    /// Lists of positions, for the handler `path`.
    pub paths: IndexMap<String, Vec<warband_expr::Formula>>,
    /// Numbers over the map that entities give off, such as threat, control and value.
    pub influence: IndexMap<String, warband_world::InfluenceDef>,
    /// What commanders and the game can tell agents to do.
    pub orders: IndexMap<String, warband_hierarchy::OrderDef>,
    /// What factions can buy: units, buildings and technologies.
    pub products: IndexMap<String, warband_hierarchy::ProductDef>,
}

/// Checked specs: what all engines made from them share, and the systems of one that holds nobody yet.
pub(crate) struct Compiled {
    pub(crate) rules: Arc<Rules>,
    pub(crate) behaviors: Behaviors,
    pub(crate) systems: Systems,
    pub(crate) expressions: IndexMap<String, Expression>,
    /// A bound on how deep running these specs recurses, for [`isolated`](warband_core::host::isolated).
    pub(crate) levels: usize,
}

impl Compiled {
    /// Checks specs against what a game has registered, and gives every problem found. `channels` are numbered first,
    /// whether or not anything uses them.
    pub(crate) fn new(
        specs: &SpecsDef,
        channels: &[String],
        game: &Vocabulary,
        curves: &Curves,
        config: &Config,
    ) -> Result<Self, Vec<Problem>> {
        let problems = &mut Problems::default();
        let mut rules = Rules::new(Program::new(specs.vocabulary(game, problems)), config.clone());
        expression::define_all(specs, &mut rules.program);
        channels.iter().for_each(|name| _ = problems.take("channel", rules.channel(name)));
        let mut claims = Claims::default();
        action::name_all(specs, &mut rules, problems);
        kind::compile_all(specs, &mut rules, problems);
        let behaviors = action::compile_all(specs, curves, &mut claims, &mut rules, problems);
        let (variables, kit) = behavior::compile(specs, &mut rules, problems);
        let adverts = adverts::compile(specs, &mut rules, problems);
        let goals = goals::compile(specs, &adverts, &behaviors, curves, &mut rules, problems);
        let brain::BrainSystems { attention, needs, relations, mut memory, perception, inbox } =
            brain::compile(specs, &mut rules, problems);
        let (map, motion, influence) = space::compile(specs, &mut rules, problems);
        let mut diplomacy = diplomacy::compile(specs, &mut rules, problems);
        let (orders, squads) = hierarchy::compile(specs, curves, &mut rules, problems);
        let mut production = hierarchy::compile_production(specs, curves, &mut rules, problems);
        action::for_each(specs, problems, |action, problems| {
            production.compile_calls(action, &behaviors, &rules, problems)
        });
        claims.declare_names(production.resources());
        let expressions = expression::compile_all(specs, &mut rules.program, problems);
        let proximity = space::proximity(specs, &rules);
        if !problems.is_empty() {
            return Err(std::mem::take(problems).into_vec());
        }
        memory.lay_out(&mut rules);
        specs.names_in_notices().for_each(|name| _ = rules.lasting_name(name));

        kind::prepare_all(specs, &mut rules);
        let mut membership = Membership::default();
        membership.prepare(&rules);
        diplomacy.prepare(&rules);
        let systems = Systems {
            states: BehaviorStates::default(),
            variables,
            kit,
            proximity,
            map,
            motion,
            influence,
            claims,
            adverts,
            attention,
            needs,
            relations,
            memory,
            perception,
            inbox,
            goals,
            membership,
            orders,
            squads,
            diplomacy,
            despawns: Despawns::default(),
            production,
        };
        // Stopping a node also stops up to eight actions inside it, with far smaller frames than running takes. The
        // deepest path bounds the nesting of `each`, which like an expression takes half a level or less for each step.
        let levels = behaviors.depth() * 5 / 2 + (problems.deepest() + rules.program.depth()) / 2;
        Ok(Self { rules: Arc::new(rules), behaviors, systems, expressions, levels })
    }
}

impl SpecsDef {
    /// The definitions that a notice may name after a reload has removed them, besides actions, kinds, variables and
    /// kit.
    fn names_in_notices(&self) -> impl Iterator<Item = &String> {
        let roles = self.kinds().filter_map(|kind| kind.def.command.as_ref()).flat_map(|command| command.roles.keys());
        let sections = self.orders.keys().chain(self.goals.keys()).chain(self.needs.keys()).chain(self.senses.keys());
        sections.chain(self.sets.keys()).chain(self.topics.keys()).chain(roles)
    }

    /// The game's names, the stock ones that it has not replaced, and those that these specs declare.
    pub fn vocabulary(&self, game: &Vocabulary, problems: &mut Problems) -> Vocabulary {
        let mut vocabulary = game.clone();
        vocabulary.list("notice", [warband_expr::OversizeLists::NOTICE]);
        action::declare(self, &mut vocabulary, problems);
        kind::declare(self, &mut vocabulary, problems);
        brain::declare_own(self, &mut vocabulary, problems);
        Entities::declare(&mut vocabulary);
        Claims::declare(&mut vocabulary);
        space::declare(self, &mut vocabulary);
        warband_brain::Goals::declare(&self.goals, &mut vocabulary, problems);
        behavior::declare(self, &mut vocabulary, problems);
        warband_brain::Diplomacy::declare(&mut vocabulary);
        hierarchy::declare(self, &mut vocabulary);
        brain::declare_last(self, &mut vocabulary);
        vocabulary
    }
}
