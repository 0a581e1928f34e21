//! Evaluating the specs' named expressions for the game.

use warband_core::{Entity, Problem, Value};
use warband_expr::{Scope, World};

use crate::compile::Expression;
use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The value of one of the specs' `expressions`, with `agent` as `self`, which may be [`Entity::NONE`].
    pub fn evaluate(&self, world: &W::View<'_>, name: &str, agent: Entity) -> Result<Value, Error> {
        let expression = self.expression(name)?;
        Ok(self.read(world, |_, reader| reader.value(expression.whole, &Scope::of(agent))))
    }

    /// The same for each of many agents. Between ticks, every call that looks for neighbours indexes the world afresh, so
    /// this is far quicker than a call for each.
    pub fn evaluate_each(&self, world: &W::View<'_>, name: &str, agents: &[Entity]) -> Result<Vec<Value>, Error> {
        let expression = self.expression(name)?.whole;
        Ok(self
            .read(world, |_, reader| agents.iter().map(|&agent| reader.value(expression, &Scope::of(agent))).collect()))
    }

    /// Why it has that value: the text and value of each operand that is not a literal.
    pub fn evaluate_terms(&self, world: &W::View<'_>, name: &str, agent: Entity) -> Result<Vec<(&str, Value)>, Error> {
        let terms = self.expression(name)?.terms.iter();
        Ok(self.read(world, |_, reader| {
            terms.map(|(text, expr)| (text.0.as_str(), reader.value(*expr, &Scope::of(agent)))).collect()
        }))
    }

    /// Who keeps a condition from holding: those for whom an `all(...)` in it is false, or a negated `any(...)` is true.
    pub fn counterexamples(&self, world: &W::View<'_>, name: &str, agent: Entity) -> Result<Vec<Entity>, Error> {
        let condition = self.expression(name)?.whole;
        Ok(self.read(world, |_, reader| reader.counterexamples(condition, true, &Scope::of(agent))))
    }

    fn expression(&self, name: &str) -> Result<&Expression, Problem> {
        let all = &self.state.compiled.expressions;
        match all.get(name) {
            Some(expression) if expression.needs_only_an_agent => Ok(expression),
            Some(_) => Err(Problem::new(format!("`{name}` needs arguments, a context or a running action"))
                .help("evaluate a named expression that supplies them")),
            None => Err(Problem::unknown("expression", name, all.keys().map(String::as_str))),
        }
    }
}
