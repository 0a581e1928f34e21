//! State machines and roles.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use warband_core::{Problem, Problems, Step};
use warband_expr::{Accepts, Arguments, Expr, Formula, Param};

use super::guard::Guard;
use super::{BehaviorCompiler, check_count};
use crate::behavior::node::{
    BehaviorNode, Flow, GuardTest, Machine, MachineState, NodeId, Op, Parallel, Transition, TransitionChance,
};
use crate::{InstructionDef, NodeDef, StateDef, TransitionDef};

/// A machine that is being compiled.
pub(super) struct MachineOutline {
    machine: Machine,
    /// Each state's dotted path, and where it is defined.
    paths: Vec<(String, Vec<Step>)>,
    /// The states by dotted path, and by name.
    named: BTreeMap<String, Vec<usize>>,
    /// The states in which what is being compiled can run.
    here: Vec<usize>,
    /// The states that each can send the machine to.
    successors: Vec<Vec<usize>>,
}

impl MachineOutline {
    /// The state that a name means here: a sub-state or a sibling, or else the only one of that name.
    fn resolve(&self, name: &str) -> Result<usize, Problem> {
        let under = |outer: usize| {
            let path = if outer == 0 { name.to_owned() } else { format!("{}.{name}", self.paths[outer].0) };
            self.named.get(&path)?.iter().copied().find(|&at| self.paths[at].0 == path)
        };
        match (self.machine.outwards(self.here[0]).find_map(under), self.named.get(name).map(Vec::as_slice)) {
            (Some(at), _) | (None, Some(&[at])) => Ok(at),
            (None, Some(&[first, second, ..])) => {
                let help = format!("write `{}` or `{}`", self.paths[first].0, self.paths[second].0);
                Err(Problem::new(format!("several states are named `{name}`")).help(help))
            }
            _ => Err(Problem::unknown("state", name, self.named.keys().map(String::as_str))),
        }
    }

    fn lead_to(&mut self, to: usize) {
        self.here.iter().for_each(|&from| self.successors[from].push(to));
    }

    /// Reports the states that no way leads to from the start.
    fn check_reach(&self, problems: &mut Problems) {
        let states = &self.machine.states;
        let (mut entered, mut aimed_at, mut open) = (vec![false; states.len()], vec![false; states.len()], vec![0]);
        while let Some(to) = open.pop() {
            if !std::mem::replace(&mut aimed_at[to], true) {
                open.extend(states[to].start);
                let newly = self.machine.outwards(to).filter(|&at| !std::mem::replace(&mut entered[at], true));
                open.extend(newly.flat_map(|at| &self.successors[at]));
            }
        }
        for at in (0..states.len()).filter(|&at| !entered[at] && entered[states[at].parent]) {
            let (name, place) = &self.paths[at];
            let help = "add a transition or a `goto` to it, or mark it `\"external\": true` if the game sets it";
            let problem = Problem::new(format!("nothing enters the state `{name}`")).help(help);
            problems.rooted(place.clone(), |problems| problems.report(problem));
        }
    }
}

impl BehaviorCompiler<'_> {
    pub(super) fn machine(&mut self, node: &NodeDef, problems: &mut Problems) -> NodeId {
        if node.states.is_empty() {
            return self.forever(|this| this.instructions(&node.instructions, problems));
        }
        self.behavior.has_machines = true;
        self.add("", |this| {
            let machine = Machine { states: Vec::new(), words: 0, is_outermost: this.machines.is_empty() };
            let mut outline = MachineOutline {
                machine,
                paths: Vec::new(),
                named: BTreeMap::new(),
                here: vec![0],
                successors: Vec::new(),
            };
            this.outline(&mut outline, "", 0, &node.states, problems);
            let levels = 1 + outline.machine.states.iter().map(|state| state.level).max().unwrap_or(0);
            outline.machine.words = this.words(Machine::OWN_WORDS + levels * Machine::STAY_WORDS);
            this.machines.push(outline);
            let body = (!node.instructions.is_empty()).then(|| this.instructions(&node.instructions, problems));
            this.innermost().machine.states[0].body = body;
            this.fill(0, &node.states, node.start.as_deref(), &node.transitions, problems);
            let outline = this.machines.pop().expect("it was pushed above");
            outline.check_reach(problems);
            Op::Machine(Box::new(outline.machine))
        })
    }

    pub(super) fn goto(&mut self, name: &str, problems: &mut Problems) -> NodeId {
        let found = problems.take("goto", self.find_state(name)).map(|(machine, state)| {
            self.machines[machine].lead_to(state);
            Op::Goto(self.machines[machine].machine.words, state)
        });
        self.add("goto", |_| found.unwrap_or_default())
    }

    /// The guard that a machine is in one of these states.
    pub(super) fn in_state(&self, names: &[String], problems: &mut Problems) -> Option<GuardTest> {
        let (machine, _) = problems.take("state", self.find_state(names.first()?))?;
        let outline = &self.machines[machine];
        let states = names.iter().filter_map(|name| problems.take("state", outline.resolve(name)));
        Some(GuardTest::InState(outline.machine.words, states.map(|at| at..outline.machine.states[at].end).collect()))
    }

    /// Numbers a state and its sub-states, so that anything in the machine can name any of them.
    fn outline(
        &mut self,
        outline: &mut MachineOutline,
        name: &str,
        parent: usize,
        inner: &IndexMap<String, StateDef>,
        problems: &mut Problems,
    ) {
        let at = outline.paths.len();
        let path = if parent == 0 { name.to_owned() } else { format!("{}.{name}", outline.paths[parent].0) };
        if at != 0 && (name.is_empty() || name.contains('.')) {
            problems.report(Problem::new("the name of a state cannot be empty or have a dot"));
        }
        for key in [name, &path].into_iter().take(usize::from(at != 0) + usize::from(parent != 0)) {
            outline.named.entry(key.to_owned()).or_default().push(at);
        }
        let name = self.rules.program.name(name);
        let id = self.rules.program.name(&path);
        self.shaped_by(id.key());
        let level = outline.machine.states.get(parent).map_or(0, |parent| parent.level + 1);
        outline.machine.states.push(MachineState { name, path: id, parent, level, ..MachineState::default() });
        outline.paths.push((path, problems.path().to_vec()));
        outline.successors.push(Vec::new());
        if self.deeper(problems) && !inner.is_empty() {
            problems.at("states", |problems| {
                check_count(inner.len(), problems);
                inner
                    .iter()
                    .for_each(|(name, def)| problems.at(name, |p| self.outline(outline, name, at, &def.states, p)));
            });
        }
        self.depth -= 1;
        outline.machine.states[at].end = outline.paths.len();
    }

    /// Gives a state its transitions and its sub-states.
    fn fill(
        &mut self,
        at: usize,
        inner: &IndexMap<String, StateDef>,
        start: Option<&str>,
        transitions: &[TransitionDef],
        problems: &mut Problems,
    ) {
        let transitions = problems.at("transitions", |problems| {
            let defs = transitions.iter().enumerate();
            defs.filter_map(|(index, def)| problems.at(index, |p| self.transition(def, p))).collect()
        });
        let unknown = |name| Problem::unknown("state", name, inner.keys().map(String::as_str));
        let start =
            start.and_then(|name| problems.take("start", inner.get_index_of(name).ok_or_else(|| unknown(name))));
        self.innermost().machine.states[at].transitions = transitions;
        let mut child = at + 1;
        for (index, (name, def)) in inner.iter().enumerate() {
            let states = &mut self.innermost().machine.states;
            if child == states[at].end {
                break;
            }
            if index == start.unwrap_or(0) {
                states[at].start = Some(child);
            }
            let next = states[child].end;
            problems.at("states", |problems| problems.at(name, |problems| self.state(child, def, problems)));
            child = next;
        }
    }

    fn state(&mut self, at: usize, def: &StateDef, problems: &mut Problems) {
        let outline = self.innermost();
        outline.here = vec![at];
        if def.external {
            outline.successors[0].push(at);
        }
        let parts = [("enter", &def.enter), ("do", &def.body), ("exit", &def.exit)];
        let [enter, body, exit] = parts.map(|(key, def)| def.as_ref().map(|def| self.child(key, def, problems)));
        let is_call = |node: &BehaviorNode| matches!(node.op, Op::Call(_));
        self.behavior.has_exit_calls |= exit.is_some_and(|exit| self.behavior.nodes[exit..].iter().any(is_call));
        let colour = def.colour.as_ref().map(|colour| self.colour(colour, problems));
        let state = &mut self.innermost().machine.states[at];
        (state.enter, state.body, state.exit) = (enter, body, exit);
        (state.colour, state.ends) = (colour, def.ends.map(Flow::from));
        if body.is_none() && def.transitions.iter().any(|transition| transition.when.is_some()) {
            problems.report(Problem::new("a transition waits for this state's `do` to end, and it has none"));
        }
        if def.ends.is_some() && (body.is_some() || !def.transitions.is_empty() || !def.states.is_empty()) {
            problems.report_at(
                "ends",
                Problem::new("a state that ends its machine has no `do`, `transitions` or `states`"),
            );
        }
        self.fill(at, &def.states, def.start.as_deref(), &def.transitions, problems);
    }

    fn colour(&mut self, colour: &Formula, problems: &mut Problems) -> Expr {
        let param = Param { name: "colour".to_owned(), accepts: Accepts::name("colour"), default: None };
        let def = [(param.name.clone(), colour.clone())].into();
        self.with_names(|names, program| Arguments::compile(&def, &[param], &[], names, program, problems)).exprs()[0]
    }

    fn transition(&mut self, def: &TransitionDef, problems: &mut Problems) -> Option<Transition> {
        let lone = [
            ("variance", def.variance.is_some(), "after", &def.after),
            ("else", def.otherwise.is_some(), "chance", &def.chance),
        ];
        for (key, _, with, _) in lone.into_iter().filter(|(_, given, _, with)| *given && with.is_none()) {
            problems.report_at(key, Problem::new(format!("`{key}` goes with `{with}`")));
        }
        let to = self.transition_target("to", &def.to, problems);
        let chance = def.chance.as_ref().map(|chance| TransitionChance {
            probability: self.amount("chance", chance, 1.0, problems),
            otherwise: def.otherwise.as_ref().and_then(|name| self.transition_target("else", name, problems)),
            purpose: problems.purpose(),
            word: self.words(1),
        });
        Some(Transition {
            when: def.when.map(Flow::from),
            after: def.after.as_ref().map(|after| self.span("after", after, def.variance.as_ref(), problems)),
            condition: def.test.as_ref().map(|test| self.condition("if", test, problems)),
            body: def.body.as_ref().map(|body| self.child("do", body, problems)),
            chance,
            to: to?,
        })
    }

    /// The state that a transition from here leads to. Its notice is named `from>to`.
    fn transition_target(&mut self, key: &str, name: &str, problems: &mut Problems) -> Option<usize> {
        let outline = self.innermost();
        let to = problems.take(key, outline.resolve(name))?;
        outline.lead_to(to);
        let from = if outline.here[0] == 0 { "any" } else { &outline.paths[outline.here[0]].0 };
        let label = format!("{from}>{}", outline.paths[to].0);
        let from = outline.here[0];
        let label = self.rules.program.name(&label);
        self.innermost().machine.states[from].labels.push((to, label));
        Some(to)
    }

    /// Compiles instructions to a selector. An instruction never ends, so this runs the first whose guards hold.
    fn instructions(&mut self, defs: &[InstructionDef], problems: &mut Problems) -> NodeId {
        self.add("", |this| {
            if this.deeper(problems) {
                problems.at("instructions", |problems| {
                    check_count(defs.len(), problems);
                    defs.iter().enumerate().for_each(|(index, def)| problems.at(index, |p| this.instruction(def, p)));
                });
            }
            this.depth -= 1;
            Op::Chain { go_on: Flow::Failed, memory: false }
        })
    }

    fn instruction(&mut self, def: &InstructionDef, problems: &mut Problems) {
        // A `goto` in it leads on only from the states that it is read in.
        let outer = self.machines.last_mut().and_then(|outline| {
            let states = def.state.iter().map(|name| outline.resolve(name).ok()).collect::<Option<Vec<_>>>()?;
            (!states.is_empty()).then(|| std::mem::replace(&mut outline.here, states))
        });
        let guard = Guard::of_instruction(def);
        let at = self
            .guarded(guard, problems, |this, problems| this.add("", |this| this.instruction_behavior(def, problems)));
        self.name(at, def.name.as_deref());
        if let Some(outer) = outer {
            self.innermost().here = outer;
        }
    }

    /// What an instruction does while it is active.
    fn instruction_behavior(&mut self, def: &InstructionDef, problems: &mut Problems) -> Op {
        let first = self.behavior.nodes.len();
        def.effects.iter().for_each(|effects| _ = self.child("do", effects, problems));
        def.goto.iter().for_each(|state| _ = self.goto(state, problems));
        let once = self.behavior.nodes.len() - first;
        for (key, motion) in [("body", &def.body), ("head", &def.head)] {
            motion.iter().for_each(|motion| _ = self.forever(|this| this.child(key, motion, problems)));
        }
        if !def.instructions.is_empty() {
            self.forever(|this| this.instructions(&def.instructions, problems));
        }
        if self.behavior.nodes.len() - first == once {
            self.add("", |_| Op::Wait(None, 0));
        }
        Op::Parallel(Parallel { need: 1, spare: 0, eager: false, memory: true, words: self.words(2) })
    }

    /// The innermost machine that has a state, and the state.
    fn find_state(&self, name: &str) -> Result<(usize, usize), Problem> {
        let mut inwards =
            self.machines.iter().enumerate().map(|(machine, outline)| Ok((machine, outline.resolve(name)?)));
        let none = || Err(Problem::new(format!("no machine is around this, so there is no state `{name}`")));
        inwards.clone().rfind(Result::is_ok).or_else(|| inwards.next_back()).unwrap_or_else(none)
    }

    fn innermost(&mut self) -> &mut MachineOutline {
        self.machines.last_mut().expect("states are compiled inside their machine")
    }
}
