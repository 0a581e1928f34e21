//! Actions and sets.

use hashbrown::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_behavior::{Behaviors, BodyDef};
use warband_brain::Relations;
use warband_core::{Name, OneOrMany, OrName, Problem, Problems, Schedule, Step};
use warband_expr::{ContextsDef, Names, Vocabulary};
use warband_objects::{ClaimDef, Claims};
use warband_utility::{ConsiderationDef, Curves, TemplateDef, TemplateId};
use warband_world::{Action, Rules};

use super::SpecsDef;

/// An ActionTemplate: when it is worth doing, to what, and how it is done.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ActionDef {
    /// What its score is multiplied by, above 0. By convention 1 idle, 2 routine, 4 elevated, 6 plan steps,
    /// 8 combat, 16 emergency, 128 scripted. 1 by default.
    pub priority: Option<f32>,
    /// The ContextFetchers whose contexts it is scored with. With none, it has one context.
    pub contexts: OneOrMany<ContextsDef>,
    /// The factors of its score. A bare expression is a factor from 0 to 1.
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// Whether to make up for the number of considerations, so that many good factors do not lose to a few.
    pub compensate: bool,
    /// The share of its score that a dice roll may take away, from 0 to 1.
    pub noise: f32,
    /// The channel that it competes on. Each channel runs one action at a time. `main` by default.
    pub channel: String,
    /// What it runs.
    #[serde(rename = "do")]
    pub body: Option<BodyDef>,
    /// Seconds between runs of its handlers and conditions. 0 is every tick. By default, 0.5 and 0.
    pub period: Option<f32>,
    /// Seconds without progress after which it fails, above 0. 30 by default.
    pub timeout: f32,
    /// Seconds after it stops in which it cannot be chosen.
    pub cooldown: f32,
    /// Seconds after a failure in which it is not tried again. Quick failures in a row double it. 0.5 by default.
    pub backoff: f32,
    /// How much a rival must beat it by while it runs, 0 or more. 0.25 by default.
    pub margin: f32,
    /// Whether its body starts over when it ends, so that only a rival, a score of 0 or the timeout stops it.
    pub repeat: bool,
    /// The senses, items, effects or actions that the agent must have for it to score.
    pub requires: OneOrMany<String>,
    /// What it does to its agent's needs.
    pub needs: indexmap::IndexMap<String, warband_brain::NeedChangeDef>,
    /// The slots and quantities that it must hold while it runs.
    pub claims: OneOrMany<OrName<ClaimDef>>,
    /// What must hold before a plan takes it as a step.
    pub preconditions: warband_goap::ByName<warband_goap::Condition>,
    /// What it does to facts. With effects and no `priority`, it is only ever a step of plans.
    pub effects: warband_goap::ByName<warband_goap::Effect>,
    /// What it costs as a step: a number from 0 up, or an expression read with its best context. 1 by default.
    pub cost: Option<warband_expr::Formula>,
    /// The least that a `cost` which is an expression counts as, 0 or more. 1 by default.
    pub min_cost: Option<f32>,
}

impl Default for ActionDef {
    fn default() -> Self {
        Self {
            priority: None,
            contexts: OneOrMany::default(),
            considerations: Vec::new(),
            compensate: false,
            noise: 0.0,
            channel: "main".to_owned(),
            body: None,
            period: None,
            timeout: 30.0,
            cooldown: 0.0,
            backoff: 0.5,
            margin: 0.25,
            repeat: false,
            requires: OneOrMany::default(),
            needs: Default::default(),
            claims: OneOrMany::default(),
            preconditions: Default::default(),
            effects: Default::default(),
            cost: None,
            min_cost: None,
        }
    }
}

/// An action to compile: one of the `actions` section, or the `do` of a kind.
struct ActionEntry<'d> {
    section: &'static str,
    name: &'d str,
    def: std::borrow::Cow<'d, ActionDef>,
}

/// Every action, in order of [`TemplateId`].
fn entries(specs: &SpecsDef) -> impl Iterator<Item = ActionEntry<'_>> {
    use std::borrow::Cow;
    let own = specs.actions.iter().map(|(name, def)| ActionEntry { section: "actions", name, def: Cow::Borrowed(def) });
    let of_kinds = specs.kinds().filter_map(|kind| {
        Some(ActionEntry { section: kind.section, name: kind.name, def: Cow::Owned(kind.def.as_action()?) })
    });
    own.chain(of_kinds)
}

/// Visits every action, with problems reported at its definition.
pub(super) fn for_each(specs: &SpecsDef, problems: &mut Problems, mut visit: impl FnMut(TemplateId, &mut Problems)) {
    for (template, ActionEntry { section, name, .. }) in (0..).map(TemplateId).zip(entries(specs)) {
        problems.rooted(vec![Step::from(section), name.into()], |problems| visit(template, problems));
    }
}

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary, _: &mut Problems) {
    vocabulary.list("action", entries(specs).map(|entry| entry.name).chain(["none"]));
    vocabulary.list("action or set", specs.actions.keys().chain(specs.sets.keys()).map(String::as_str));
    let claims = specs.actions.values().map(|def| &def.claims).chain(specs.goals.values().map(|def| &def.claims));
    vocabulary.list("claim", claims.flat_map(|claims| claims.iter()).map(|claim| claim.name.as_str()));
}

/// Gives every action and set its number, so that any definition can refer to any.
pub(super) fn name_all(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) {
    let check_free = |rules: &Rules, section: &str, name: &str, problems: &mut Problems| {
        if rules.group(Name::new(name)).is_some() {
            problems.at(section, |problems| {
                problems.report_at(name, Problem::new(format!("an action is also named `{name}`")))
            });
        }
    };
    for (template, entry) in (0..).map(TemplateId).zip(entries(specs)) {
        check_free(rules, entry.section, entry.name, problems);
        rules.add_group(entry.name, vec![template]);
    }
    for (name, members) in &specs.sets {
        check_free(rules, "sets", name, problems);
        let actions = problems.at("sets", |problems| rules.resolve(name, members, problems));
        rules.add_group(name, actions);
    }
}

pub(super) fn compile_all(
    specs: &SpecsDef,
    curves: &Curves,
    claims: &mut Claims,
    rules: &mut Rules,
    problems: &mut Problems,
) -> Behaviors {
    let mut behaviors = Behaviors::default();
    let own: HashSet<TemplateId> = rules.kinds.iter().flat_map(|kind| kind.actions.iter().copied()).collect();
    for (template, ActionEntry { section, name, def }) in (0..).map(TemplateId).zip(entries(specs)) {
        // An action that no brain lists as its own is offered, as a step is, and what offers it brings a context.
        let offered = Names { context: !own.contains(&template) || !def.effects.is_empty(), ..Names::AGENT };
        let aliases: Vec<String> = def.contexts.iter().flat_map(ContextsDef::aliases).collect();
        let names = Names { context: offered.context || !def.contexts.is_empty(), aliases: &aliases, locals: false };
        problems.rooted(vec![Step::from(section), name.into()], |problems| {
            rules.templates.add(name, &def.template(), offered, &mut rules.program, curves, problems);
            problems.at("claims", |problems| claims.compile(template, &def.claims, names, rules, problems));
            let mut action = def.action(name, names, &mut behaviors, rules, problems);
            // A body that is a kind's whole life has no end to time out before.
            if section != "actions" {
                action.timeout = Schedule::NEVER;
            }
            behaviors.get(template).keep_times(&action, rules);
            rules.actions.push(action);
        });
    }
    behaviors
}

impl ActionDef {
    fn template(&self) -> TemplateDef {
        TemplateDef {
            priority: self.priority.unwrap_or(1.0),
            contexts: self.contexts.clone(),
            considerations: self.considerations.clone(),
            compensate: self.compensate,
            noise: self.noise,
        }
    }

    fn action(
        &self,
        name: &str,
        names: Names<'_>,
        behaviors: &mut Behaviors,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> Action {
        if self.body.is_none() {
            problems.report(Problem::new(format!("`{name}` does nothing")).help("give it a `do`"));
        }
        let body = problems.at("do", |problems| behaviors.add(self.body.as_ref(), names, rules, problems));
        body.calls().iter().for_each(|call| _ = problems.take("do", Relations::check_call(call, &rules.program)));
        if self.timeout == 0.0 {
            problems.report_at("timeout", Problem::new("`timeout` must be above 0"));
        }
        Action {
            name: rules.program.name(name),
            channel: problems.take("channel", rules.channel(&self.channel)).unwrap_or_default(),
            handlers: body.calls().iter().map(|call| call.handler).collect(),
            shape: body.shape(),
            period: rules.ticks("period", self.period.unwrap_or(0.5), problems).max(1),
            recheck: rules.config.rate.ticks(self.period.unwrap_or(0.0)).max(1),
            timeout: rules.ticks("timeout", self.timeout, problems),
            cooldown: rules.ticks("cooldown", self.cooldown, problems),
            backoff: rules.ticks("backoff", self.backoff, problems),
            hold: 1.0 + problems.in_range("margin", self.margin, 0.0, f32::INFINITY),
            repeat: self.repeat,
            step_only: !self.effects.is_empty() && self.priority.is_none(),
        }
    }
}
