//! Checks `fight_outcome`, which finds the figures of a unit by their names.

use warband_core::{Problem, Type};

use super::{CheckResult, MAX_AGGREGATES, TypeChecker, too_many_aggregates};
use crate::fight::{Fight, VICTIM};
use crate::parse::{Syntax, parse};
use crate::{Expr, Node, Word};

/// In the order of [`Fight::figures`]. The first two are required.
const FIGURES: [&str; 7] = [
    "combat_health",
    "combat_damage",
    "combat_interval",
    "combat_range",
    "combat_speed",
    "combat_armour",
    "combat_size",
];

impl TypeChecker<'_, '_> {
    pub(super) fn fight(&mut self, sides: [(&Syntax<'_>, Option<&Syntax<'_>>); 2]) -> CheckResult {
        if self.aggregates == MAX_AGGREGATES {
            return Err(too_many_aggregates());
        }
        if let Some(lacking) = FIGURES[..2].iter().find(|name| !self.is_defined(name)) {
            let help = format!(
                "define it in `expressions`, or include `stock:factions/combat.json`, which defines `{lacking}`"
            );
            return Err(Problem::new(format!("`fight_outcome` needs `{lacking}`")).help(help));
        }
        let lists = [self.list(sides[0].0)?, self.list(sides[1].0)?];
        self.aggregates += 1;
        let mut weight = |given: Option<&Syntax<'_>>| match given {
            Some(weight) => self.typed(weight, Type::Number),
            None => Ok(self.program.constant(1.0.into())),
        };
        let weights = [weight(sides[0].1)?, weight(sides[1].1)?];
        let mut figures = [Expr::MISSING; FIGURES.len()];
        for (figure, name) in figures.iter_mut().zip(FIGURES) {
            *figure = self.of_member(name, "it", Type::Number)?;
        }
        // A game may have a `kind` of its own that is no name.
        let kind = self.of_member("kind", "it", Type::Id).unwrap_or(Expr::MISSING);
        let victim = self.program.add(Node::Local(VICTIM, Type::Id), Type::Id);
        self.substitution.args.insert(0, ("victim".to_owned(), victim));
        let bonus = self.of_member("combat_bonus", "it, victim", Type::Number);
        self.substitution.args.remove(0);
        self.aggregates -= 1;
        let [ours, theirs] = lists;
        let fight = Fight { sides: [(ours, weights[0]), (theirs, weights[1])], figures, kind, bonus: bonus? };
        Ok(self.program.add(Node::Fight(Box::new(fight)), Type::Number))
    }

    fn is_defined(&self, name: &str) -> bool {
        self.program.vocabulary().get(Word::Input, name).is_some() || self.program.named.names().any(|it| it == name)
    }

    /// The input or named expression `name` with these arguments, or missing if there is none.
    fn of_member(&mut self, name: &str, arguments: &str, ty: Type) -> CheckResult {
        if !self.is_defined(name) {
            return Ok(Expr::MISSING);
        }
        let call = format!("{name}({arguments})");
        // A place in this text would mean nothing in the user's.
        self.typed(&parse(&call)?, ty).map_err(|problem| match super::named::is_reported_elsewhere(&problem) {
            true => problem,
            false => Problem::new(format!("`fight_outcome` cannot read `{call}`: {}", problem.message)),
        })
    }
}
