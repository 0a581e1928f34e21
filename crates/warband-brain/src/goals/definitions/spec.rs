//! What specs say about facts, goals and the steps of plans.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use warband_core::{OneOrMany, OrName};
use warband_expr::{ContextsDef, Formula};
use warband_goap::{ByName, Condition, Effect};
use warband_objects::ClaimDef;
use warband_utility::ConsiderationDef;

/// Something that plans reason about: a flag, a symbol if it has `values`, or a counter if it has `max`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FactDef {
    /// Its value in the world, which may read the goal's context. With none, it lives only inside plans.
    pub is: Option<Formula>,
    /// The names that a symbol can take.
    pub values: Option<Vec<String>>,
    /// A counter's least value. 0 by default.
    pub min: Option<i64>,
    /// A counter's greatest value. A value in the world past either limit counts as that limit.
    pub max: Option<i64>,
    /// Whether a change past a counter's limit stops there. Otherwise the step cannot be planned.
    pub clamp: bool,
}

/// A [`FactDef`], or a short form: a flag's expression, `"bool"` for a flag with none, or a symbol's list of names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FactForm(pub FactDef);

/// A state of affairs that a brain wants, and how much.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, remote = "Self")]
#[schemars(rename = "GoalDef")]
pub struct GoalDef {
    /// What its score against other goals is multiplied by, 0 or more. 1 by default.
    pub priority: f32,
    /// The ContextFetchers that list its tasks. Its facts and steps can read the one chosen, by its `as` name.
    pub contexts: OneOrMany<ContextsDef>,
    /// The factors of its score. A bare expression is a factor from 0 to 1.
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// Whether to make up for the number of considerations.
    pub compensate: bool,
    /// The share of its score that a dice roll may take away, from 0 to 1.
    pub noise: f32,
    /// The conditions on facts that must all hold.
    pub wants: ByName<Condition>,
    /// The channel that it competes on. Each channel pursues one goal at a time. `main` by default.
    pub channel: String,
    /// How much a rival goal must beat it by while it is pursued, 0 or more. 0.25 by default.
    pub margin: f32,
    /// What it must hold for as long as it is pursued. A task whose claims cannot be had does not compete.
    pub claims: OneOrMany<OrName<ClaimDef>>,
    /// The priority at which its steps compete with other actions, above 0, unless `step_priority_expression` is set.
    #[serde(skip)]
    pub step_priority: f32,
    /// The priority at which its steps compete with other actions: a number above 0, or an expression. While that gives
    /// 0 or less, the task does not compete. 6 by default.
    // Specs write both fields as `step_priority`, and a number is moved to the one above.
    #[serde(rename = "step_priority")]
    pub step_priority_expression: Option<Formula>,
    /// Seconds for which a finished step's effects are assumed before it counts as failed. 1 by default.
    pub grace: f32,
    /// Seconds before it looks again for a way, or tries a failed step again. Repeats double it. 0.5 by default.
    pub retry: f32,
    /// How many times the cheapest cost its plans may have, from 1 to 1,000. More is quicker to find. 1 by default.
    pub factor: f32,
    /// When it is set aside for other goals. Never, by default.
    pub boredom: Option<BoredomDef>,
    /// The actions and sets to do for its sake while no goal on its channel has a task.
    pub fallback: OneOrMany<String>,
}

/// How long a goal holds attention.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BoredomDef {
    /// Seconds of work after which it is set aside, if it has no task pending. 30 by default.
    pub after: Formula,
    /// Seconds more for each pending task, times that task's score as a share of the goal's priority. 10 by default.
    pub per_task: Formula,
    /// Seconds of exhaustion lost in each second of other work, above 0. By default it is one over the number of the
    /// brain's other goals on the channel, at which no goal can starve.
    pub recovery: Option<f32>,
}

/// What an action says about itself as a step of plans.
#[derive(Clone, Copy, Debug)]
pub struct StepDef<'d> {
    /// What must hold before it.
    pub preconditions: &'d ByName<Condition>,
    /// What it changes.
    pub effects: &'d ByName<Effect>,
    /// What it costs.
    pub cost: Option<&'d Formula>,
    /// The least that a cost sampled from the world counts as.
    pub min_cost: Option<f32>,
    /// Its own ContextFetchers.
    pub contexts: &'d [ContextsDef],
}

impl GoalDef {
    /// The names that it gives its target.
    pub(crate) fn aliases(&self) -> Vec<String> {
        self.contexts.iter().flat_map(ContextsDef::aliases).filter(|alias| alias != "target").collect()
    }
}

impl<'de> Deserialize<'de> for GoalDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut def = Self::deserialize(deserializer)?;
        let number = def.step_priority_expression.as_ref().and_then(|formula| formula.0.parse().ok());
        if let Some(number) = number.filter(|number: &f32| number.is_finite()) {
            def.step_priority = number;
            def.step_priority_expression = None;
        }
        Ok(def)
    }
}

impl Default for GoalDef {
    fn default() -> Self {
        Self {
            priority: 1.0,
            contexts: OneOrMany::default(),
            considerations: Vec::new(),
            compensate: false,
            noise: 0.0,
            wants: ByName::default(),
            channel: "main".to_owned(),
            margin: 0.25,
            claims: OneOrMany::default(),
            step_priority: 6.0,
            step_priority_expression: None,
            grace: 1.0,
            retry: 0.5,
            factor: 1.0,
            boredom: None,
            fallback: OneOrMany::default(),
        }
    }
}

impl Default for BoredomDef {
    fn default() -> Self {
        Self { after: 30.0.into(), per_task: 10.0.into(), recovery: None }
    }
}

struct FactFormVisitor;

impl<'de> Visitor<'de> for FactFormVisitor {
    type Value = FactDef;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an expression, \"bool\", a list of names, or an object with `is`, `values` or `max`")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<FactDef, E> {
        Ok(FactDef { is: (text != "bool").then(|| text.into()), ..FactDef::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<FactDef, A::Error> {
        Ok(FactDef { values: Some(Vec::deserialize(SeqAccessDeserializer::new(names))?), ..FactDef::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, domains: A) -> Result<FactDef, A::Error> {
        FactDef::deserialize(MapAccessDeserializer::new(domains))
    }
}

impl<'de> Deserialize<'de> for FactForm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FactFormVisitor).map(Self)
    }
}

impl JsonSchema for FactForm {
    fn schema_name() -> Cow<'static, str> {
        "FactForm".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names = generator.subschema_for::<Vec<String>>();
        json_schema!({"anyOf": [{"type": "string"}, names, generator.subschema_for::<FactDef>()]})
    }
}
