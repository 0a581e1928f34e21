//! Checks what happens over time: a scenario's length, events, endings, metrics and expectations.

use warband::def::OrName;
use warband::loader::Problems;
use warband::space::{Grid, Terrain};
use warband::{Problem, Tick, TickRate, Type};

use super::compile::{no_cells, number, whole};
use super::{
    EndCondition, EntitySelection, EventEffect, Expectation, ExpectationMode, Quantity, ScriptCompiler, ScriptEvent,
    TickWindow,
};
use crate::def::{CellsDef, EffectDef, EndDef, EventDef, ExpectationDef, Number, ScenarioDef, WhoDef};
use crate::game::MAX_POPULATION;

/// The longest run.
pub(crate) const MAX_TICKS: Tick = 1_000_000_000;
/// How long a scenario runs unless it says, in seconds.
const DEFAULT_DURATION: Number = Number(60.0);

/// A scenario's tick rate, and its length in ticks.
pub(crate) fn clock(def: &ScenarioDef, problems: &mut Problems) -> (TickRate, Tick) {
    let rate = def.rate.map_or_else(TickRate::default, |rate| TickRate(whole("rate", rate, 1..=1000, problems)));
    if def.ticks.is_some() && def.duration.is_some() {
        problems.report_at("ticks", Problem::new("give `ticks` or `duration`, not both"));
    }
    match def.ticks {
        Some(count) => (rate, whole("ticks", count, 0..=MAX_TICKS, problems)),
        None => (rate, ticks("duration", def.duration.unwrap_or(DEFAULT_DURATION), rate, problems)),
    }
}

fn ticks(key: &str, seconds: Number, rate: TickRate, problems: &mut Problems) -> Tick {
    rate.ticks(number(key, seconds, 0.0..=f64::from(MAX_TICKS / rate.0), problems) as f32)
}

impl ScriptCompiler<'_> {
    pub(super) fn timeline(&mut self, problems: &mut Problems) {
        let def = self.def;
        self.script.events = self.each("events", &def.events, problems, Self::event);
        self.script.endings = self.each_named("end", &def.end, problems, Self::ending);
        self.script.expectations = self.each("expect", &def.expect, problems, Self::expectation);
        for (name, formula) in &def.metrics {
            let metric = problems.at("metrics", |problems| self.quantity(name, formula, Type::Number, problems));
            self.script.metrics.insert(name.clone(), metric);
        }
    }

    fn event(&mut self, def: &EventDef, problems: &mut Problems) -> ScriptEvent {
        if def.effects.is_empty() {
            problems.report(Problem::new("this event does nothing").help("give it `do`"));
        }
        if def.times.is_some() && def.every.is_none() {
            problems.report_at("times", Problem::new("`times` needs `every`, the seconds between them"));
        }
        let usual = if def.every.is_some() { u32::MAX } else { 1 };
        ScriptEvent {
            window: self.window(("at", def.at), def.until, def.every, problems),
            when: self.optional("when", &def.when, Type::Bool, problems),
            times: def.times.map_or(usual, |times| whole("times", times, 0..=u32::MAX, problems)),
            effects: self.each("do", &def.effects, problems, Self::effect),
        }
    }

    fn effect(&mut self, def: &EffectDef, problems: &mut Problems) -> EventEffect {
        match def {
            EffectDef::Spawn(spawn) => EventEffect::Spawn(problems.at("spawn", |p| self.spawn(spawn, p))),
            EffectDef::Despawn(who) => EventEffect::Despawn(self.who("despawn", who, problems)),
            EffectDef::Kill(who) => EventEffect::Kill(self.who("kill", who, problems)),
            EffectDef::Set { who, attributes } => {
                problems.at("set", |p| EventEffect::Set(self.who("who", who, p), self.values(attributes, p)))
            }
            EffectDef::Order { who, orders } => {
                problems.at("order", |p| EventEffect::Order(self.who("who", who, p), self.orders(orders, p)))
            }
            EffectDef::Withdraw(who) => EventEffect::Withdraw(self.who("withdraw", who, problems)),
            EffectDef::Assign { who, owner } => problems.at("assign", |p| {
                EventEffect::Assign(self.who("who", who, p), self.quantity("owner", owner, Type::Id, p))
            }),
            EffectDef::Block(cells) => problems.at("block", |p| self.paint(cells, Terrain::Wall, p)),
            EffectDef::Open(cells) => problems.at("open", |p| self.paint(cells, Terrain::Ground, p)),
            EffectDef::Feel(def) => EventEffect::Agent(problems.at("feel", |p| self.feel(def, p))),
            EffectDef::Noise(def) => EventEffect::Agent(problems.at("noise", |p| self.noise(def, p))),
            EffectDef::Send(def) => EventEffect::Agent(problems.at("send", |p| self.send(def, p))),
            EffectDef::Regard(def) => EventEffect::Agent(problems.at("regard", |p| self.regard(def, p))),
        }
    }

    pub(super) fn who(&mut self, key: &str, def: &WhoDef, problems: &mut Problems) -> EntitySelection {
        problems.at(key, |problems| EntitySelection {
            id: self.optional("id", &def.id, Type::Id, problems),
            filter: self.optional("where", &def.filter, Type::Bool, problems),
            limit: def.limit.map(|limit| whole("limit", limit, 0..=MAX_POPULATION, problems)),
        })
    }

    fn paint(&mut self, def: &CellsDef, usual: Terrain, problems: &mut Problems) -> EventEffect {
        if self.is_open_ground {
            problems.report(no_cells());
        }
        let size = def.size.map_or([1, 1], |size| size.map(|side| whole("size", side, 1..=Grid::MAX_SIDE, problems)));
        let at = self.quantity("at", &def.at, Type::Position, problems);
        EventEffect::Paint { at, size, terrain: def.terrain.unwrap_or(usual) }
    }

    fn ending(&mut self, outcome: &str, def: &OrName<EndDef>, problems: &mut Problems) -> EndCondition {
        let when = self.quantity("when", &def.when, Type::Bool, problems);
        EndCondition { outcome: outcome.to_owned(), when, every: self.period(def.every, problems) }
    }

    fn expectation(&mut self, def: &ExpectationDef, problems: &mut Problems) -> Expectation {
        let forms = [
            ("always", ExpectationMode::Always, &def.always),
            ("eventually", ExpectationMode::Eventually, &def.eventually),
            ("at_end", ExpectationMode::AtEnd, &def.at_end),
        ];
        let given: Vec<_> =
            forms.into_iter().filter_map(|(key, mode, test)| Some((key, mode, test.as_ref()?))).collect();
        let window = self.window(("from", def.from), def.until, def.every, problems);
        let [(key, mode, test)] = given[..] else {
            problems.report(Problem::new("an expectation has one of `always`, `eventually` and `at_end`"));
            return Expectation {
                name: String::new(),
                mode: ExpectationMode::Always,
                test: Quantity::Fixed(true.into()),
                window,
            };
        };
        if mode == ExpectationMode::AtEnd && def.from.or(def.until).or(def.every).is_some() {
            problems.report(Problem::new("`at_end` is checked once, so it takes no `from`, `until` or `every`"));
        }
        let name = def.name.clone().unwrap_or_else(|| format!("{} {test}", key.replace("at_end", "at the end")));
        Expectation { name, mode, test: self.quantity(key, test, Type::Bool, problems), window }
    }

    fn window(
        &self,
        from: (&str, Option<Number>),
        until: Option<Number>,
        every: Option<Number>,
        problems: &mut Problems,
    ) -> TickWindow {
        let window = TickWindow {
            from: from.1.map_or(0, |seconds| ticks(from.0, seconds, self.rate, problems)),
            until: until.map_or(Tick::MAX, |seconds| ticks("until", seconds, self.rate, problems)),
            every: self.period(every, problems),
        };
        if window.until < window.from {
            problems.report_at("until", Problem::new(format!("`until` comes before `{}`", from.0)));
        }
        window
    }

    fn period(&self, every: Option<Number>, problems: &mut Problems) -> Tick {
        every.map_or(1, |seconds| ticks("every", seconds, self.rate, problems)).max(1)
    }
}
