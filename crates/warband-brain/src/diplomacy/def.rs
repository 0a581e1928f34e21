use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problem, Problems, Tick, Type};
use warband_expr::{ContextsDef, Expr, Fetch, Formula, Names, Scope};
use warband_world::{Rules, WorldReader};

use super::{Accord, Stance};

/// How a faction's goodwill with another moves, and what it makes of it. Goodwill runs from -1 to 1. In the
/// expressions, `self` is the faction and `target` the other; a missing threshold is never crossed.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DiplomacyDef {
    /// The factions that it has dealings with, or their units. One that is once listed stays a contact. All by default.
    pub contacts: Option<ContextsDef>,
    /// What it adds to their goodwill in each second. 0 by default.
    pub drift: Formula,
    /// The goodwill at or below which it declares war. -0.5 by default.
    pub war: Formula,
    /// The goodwill at or above which it would end a war, above `war`. -0.1 by default.
    pub truce: Formula,
    /// The goodwill at or above which it would be an ally. 0.6 by default.
    pub alliance: Formula,
    /// The goodwill at or below which it leaves an alliance, below `alliance`. 0.2 by default.
    pub parting: Formula,
    /// Seconds for which it wants a truce to hold. 30 by default.
    pub truce_lasts: f32,
}

impl Default for DiplomacyDef {
    fn default() -> Self {
        let [drift, war, truce, alliance, parting] = ["0", "-0.5", "-0.1", "0.6", "0.2"].map(Formula::from);
        Self { contacts: None, drift, war, truce, alliance, parting, truce_lasts: 30.0 }
    }
}

/// A checked [`DiplomacyDef`].
pub(super) struct DiplomacyPolicy {
    pub(super) contacts: Option<Fetch>,
    pub(super) drift: Expr,
    war: Expr,
    truce: Expr,
    alliance: Expr,
    parting: Expr,
    truce_lasts: Tick,
}

impl DiplomacyPolicy {
    pub(super) fn compile(def: &DiplomacyDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let mut number = |key, formula| rules.program.compile(key, formula, Type::Number, Names::CONTEXT, problems);
        let drift = number("drift", &def.drift);
        let war = number("war", &def.war);
        let truce = number("truce", &def.truce);
        let alliance = number("alliance", &def.alliance);
        let parting = number("parting", &def.parting);
        let constant = |expr| rules.program.as_constant(expr).map_or(f32::NAN, |value| value.number());
        for (low, high, keys) in [(war, truce, ["war", "truce"]), (parting, alliance, ["parting", "alliance"])] {
            if constant(low) >= constant(high) {
                problems.report(Problem::new(format!("`{}` must be below `{}`", keys[0], keys[1])));
            }
        }
        let truce_lasts = rules.ticks("truce_lasts", def.truce_lasts, problems);
        let fetch = |def| problems.at("contacts", |p| Fetch::compile(def, Names::AGENT, &mut rules.program, p));
        Self { contacts: def.contacts.as_ref().map(fetch), drift, war, truce, alliance, parting, truce_lasts }
    }

    /// The stance that one faction of the pair wants next.
    pub(super) fn wanted_stance(&self, accord: &Accord, reader: &WorldReader<'_>, scope: &Scope<'_>) -> Stance {
        let at_most = |threshold| accord.goodwill <= reader.number(threshold, scope);
        let at_least = |threshold| accord.goodwill >= reader.number(threshold, scope);
        match accord.stance {
            Stance::War if at_least(self.truce) => Stance::Truce,
            Stance::Truce if reader.now < accord.since.saturating_add(self.truce_lasts) => Stance::Truce,
            Stance::War => Stance::War,
            _ if at_most(self.war) => Stance::War,
            Stance::Alliance if !at_most(self.parting) => Stance::Alliance,
            Stance::Peace if at_least(self.alliance) => Stance::Alliance,
            _ => Stance::Peace,
        }
    }
}
