//! What must hold for a node or an instruction to run, and the contexts that they find.

use warband_core::{Problem, Problems, Type};
use warband_expr::{BindingDef, ContextsDef, Fetch, Formula};
use warband_world::Kit;

use super::BehaviorCompiler;
use crate::behavior::node::{Find, GuardTest, NodeId, Op, Watch};
use crate::{InstructionDef, NodeDef};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Guard<'d> {
    state: &'d [String],
    requires: &'d [String],
    fell: Option<&'d Formula>,
    rose: Option<&'d Formula>,
    find: Option<&'d ContextsDef>,
    test: Option<&'d Formula>,
    within: Option<f32>,
    memory: bool,
}

/// Nodes and instructions have the same keys for their guards.
macro_rules! guard_of {
    ($def:ident, $memory:expr) => {
        Guard {
            state: &$def.state,
            requires: &$def.requires,
            fell: $def.fell.as_ref(),
            rose: $def.rose.as_ref(),
            find: $def.find.as_ref(),
            test: $def.test.as_ref(),
            within: $def.within,
            memory: $memory,
        }
    };
}

impl<'d> Guard<'d> {
    pub(super) fn of_node(def: &'d NodeDef) -> Self {
        guard_of!(def, def.memory == Some(true))
    }

    pub(super) fn of_instruction(def: &'d InstructionDef) -> Self {
        guard_of!(def, false)
    }

    /// What a failure says when the guard refuses. With `find`, the `if` only filters what is found.
    fn refusal(self) -> String {
        let state = (!self.state.is_empty()).then(|| format!("`state: {}`", self.state.join(", ")));
        let requires = (!self.requires.is_empty()).then(|| format!("`requires: {}`", self.requires.join(", ")));
        let fell = self.fell.map(|value| format!("`fell: {value}`"));
        let rose = self.rose.map(|value| format!("`rose: {value}`"));
        let test = self.test.filter(|_| self.find.is_none()).map(|test| format!("`{test}`"));
        let parts: Vec<_> = [state, requires, fell, rose, test].into_iter().flatten().collect();
        format!("{} does not hold", parts.join(" or "))
    }

    pub(super) fn is_empty(self) -> bool {
        Self { within: None, memory: false, ..self } == Self::default()
    }
}

impl BehaviorCompiler<'_> {
    /// Adds what `inner` does under a guard. The node that it adds must have no tests of its own.
    pub(super) fn guarded(
        &mut self,
        guard: Guard<'_>,
        problems: &mut Problems,
        inner: impl FnOnce(&mut Self, &mut Problems) -> NodeId,
    ) -> NodeId {
        let mut tests = Vec::new();
        tests.extend(self.in_state(guard.state, problems));
        for has in Kit::requirements(guard.requires, &mut self.rules.program, problems) {
            tests.push(GuardTest::Holds(self.remembered(has)));
        }
        self.watch(guard, &mut tests, problems);
        let at = match guard.find {
            Some(def) => self.find(("find", def), guard, problems, inner),
            None => {
                tests.extend(guard.test.map(|test| GuardTest::Holds(self.condition("if", test, problems))));
                inner(self, problems)
            }
        };
        self.behavior.refusals.extend((!tests.is_empty()).then(|| (at, guard.refusal())));
        let node = &mut self.behavior.nodes[at];
        (node.tests, node.latched) = (tests, guard.memory);
        at
    }

    /// Adds what `inner` does, with some keys of the context replaced.
    pub(super) fn rebound(
        &mut self,
        keys: &BindingDef,
        problems: &mut Problems,
        inner: impl FnOnce(&mut Self, &mut Problems) -> NodeId,
    ) -> NodeId {
        if *keys == BindingDef::default() {
            return inner(self, problems);
        }
        let def = ContextsDef { keys: keys.clone(), ..ContextsDef::default() };
        // The wrapper makes a missing key a failure of the node, and not of its guard.
        self.add("", |this| {
            this.find(("on", &def), Guard { memory: true, ..Guard::default() }, problems, inner);
            Op::Pass
        })
    }

    fn find(
        &mut self,
        (key, def): (&str, &ContextsDef),
        guard: Guard<'_>,
        problems: &mut Problems,
        inner: impl FnOnce(&mut Self, &mut Problems) -> NodeId,
    ) -> NodeId {
        let outer = (self.context, self.aliases.clone(), self.finder);
        self.aliases.extend(def.aliases());
        let fetch = self.with_names(|names, program| problems.at(key, |p| Fetch::compile(def, names, program, p)));
        (self.context, self.finder) = (true, Some(self.behavior.nodes.len()));
        let at = self.add("", |this| {
            let filter = guard.test.map(|test| this.expr("if", test, Type::Bool, problems));
            inner(this, problems);
            Op::Find(Box::new(Find { fetch, filter, memory: guard.memory, words: this.words(Find::WORDS) }))
        });
        (self.context, self.aliases, self.finder) = outer;
        at
    }

    fn watch(&mut self, guard: Guard<'_>, tests: &mut Vec<GuardTest>, problems: &mut Problems) {
        let within = self.rules.ticks("within", guard.within.unwrap_or(0.0), problems);
        if guard.within.is_some() && guard.fell.or(guard.rose).is_none() {
            let help = "for a range, write it inside `find`";
            problems.report_at("within", Problem::new("`within` goes with `fell` or `rose`").help(help));
        }
        for (key, formula) in [("fell", guard.fell), ("rose", guard.rose)] {
            let Some(formula) = formula else { continue };
            let value = self.expr(key, formula, Type::Number, problems);
            let words = self.words(2);
            if self.finder.is_some() && self.rules.program.reads(value).any(warband_expr::Reads::CONTEXT) {
                let problem = format!("`{key}` is watched all the time, so it cannot read a context that is found");
                problems.report_at(key, Problem::new(problem));
            }
            self.behavior.watches.push(Watch { value, rises: key == "rose", words });
            tests.push(GuardTest::Changed(words, within));
        }
    }
}
