//! The nodes that have no children.

use warband_core::{Name, Problem, Problems, Step, Type};
use warband_expr::{ArgsDef, Expr, Formula, Word};
use warband_world::SystemId;

use super::BehaviorCompiler;
use crate::behavior::node::{Destination, GuardTest, NodeId, Op, StoreOp, TimedWait};
use crate::{CallDef, HandlerCall, NodeDef};

impl BehaviorCompiler<'_> {
    /// A call by name. The stock `wait` and `store` are nodes of their own, which need no ticket.
    pub(super) fn handler(&mut self, handler: &str, node: &NodeDef, problems: &mut Problems) -> NodeId {
        let source = self.rules.program.vocabulary().get(Word::Handler, handler).map(|found| found.address.source);
        let args = &node.args;
        let on = &node.on;
        match (source == Some(SystemId::BehaviorStates.source()), handler) {
            (true, "wait") => self.rebound(on, problems, |this, problems| {
                problems.at("args", |problems| {
                    for key in args.keys().filter(|key| !["seconds", "variance"].contains(&key.as_str())) {
                        problems.report_at(key, Problem::unknown("key", key, ["seconds", "variance"]));
                    }
                    this.wait("seconds", args.get("seconds"), args.get("variance"), problems)
                })
            }),
            (true, "store") => self.rebound(on, problems, |this, p| this.store("args", args, None, p)),
            _ => self.call(CallDef { handler: handler.to_owned(), args: args.clone(), on: on.clone() }, problems),
        }
    }

    pub(super) fn leaf(&mut self, key: &str, node: &NodeDef, problems: &mut Problems) -> NodeId {
        let of = node.of.as_ref().filter(|_| ["store", "clear"].contains(&key));
        let of = of.map(|of| self.expr("of", of, Type::Id, problems));
        let name = [&node.grant, &node.revoke, &node.choose, &node.pursue, &node.goto].into_iter().flatten().next();
        match (key, name, &node.store, &node.clear) {
            ("goto", Some(state), ..) => self.goto(state, problems),
            (_, Some(name), ..) => self.short_call(key, name, node, problems),
            (.., Some(values), _) => self.store(key, values, of, problems),
            (.., Some(names)) => {
                let found = names.iter().filter_map(|name| problems.take(key, self.destination(name, of)));
                let writes = found.map(|(destination, _)| (destination, Expr::MISSING)).collect();
                self.add(key, |_| Op::Store(Box::new(StoreOp { of, writes })))
            }
            _ => self.wait(key, node.wait.as_ref(), node.variance.as_ref(), problems),
        }
    }

    /// A call that is written as `{handler: name}`, with its other arguments beside that.
    fn short_call(&mut self, handler: &str, name: &str, node: &NodeDef, problems: &mut Problems) -> NodeId {
        let first = match handler {
            "choose" => "set",
            "pursue" => "goal",
            _ => "name",
        };
        let others = [("count", &node.count), ("seconds", &node.seconds), ("of", &node.of)];
        let others = others.into_iter().filter_map(|(key, formula)| Some((key.to_owned(), formula.clone()?)));
        let args = others.chain([(first.to_owned(), name.into())]).collect();
        // Problems are moved from where the long form has things to where this one does.
        let mut inner = Problems::default();
        let depth = problems.path().len();
        let at = inner.rooted(problems.path().to_vec(), |inner| self.call(CallDef { args, ..handler.into() }, inner));
        for problem in inner.into_vec() {
            let key = problem.path.get(depth + 1).filter(|&key| *key != Step::from(first)).cloned();
            problems.report(Problem { path: vec![key.unwrap_or_else(|| handler.into())], ..problem });
        }
        at
    }

    fn call(&mut self, mut def: CallDef, problems: &mut Problems) -> NodeId {
        let source = self.rules.program.vocabulary().get(Word::Handler, &def.handler).map(|found| found.address.source);
        if source == Some(SystemId::Kit.source()) {
            def.args.entry("of".to_owned()).or_insert_with(|| "self".into());
        }
        let call = self.with_names(|names, program| HandlerCall::compile(&def, names, program, problems));
        let is_choice = source == Some(SystemId::BehaviorStates.source()) && def.on == Default::default();
        let set = call.args.exprs().first().filter(|_| is_choice).and_then(|&set| self.rules.program.as_constant(set));
        let index = self.behavior.calls.len() as u32;
        self.behavior.calls.push(call);
        let Some(set) = set else { return self.add(&def.handler, |_| Op::Call(index)) };
        // A choice among actions of which none scores fails at once, and so displaces nothing.
        self.add("", |this| {
            let at = this.add(&def.handler, |_| Op::Call(index));
            (this.behavior.nodes[at].tests, this.behavior.nodes[at].latched) =
                (vec![GuardTest::Scores(set.name())], true);
            Op::Pass
        })
    }

    fn wait(
        &mut self,
        key: &str,
        time: Option<&Formula>,
        variance: Option<&Formula>,
        problems: &mut Problems,
    ) -> NodeId {
        if time.is_none() && variance.is_some() {
            problems.report_at("variance", Problem::new("`variance` goes with `seconds`"));
        }
        let span = time.map(|seconds| Box::new(self.span(key, seconds, variance, problems)));
        let node = self.behavior.nodes.len();
        self.add("wait", |this| {
            let word = this.words(usize::from(span.is_some()));
            this.behavior.waits.extend(span.is_some().then_some(TimedWait { node, word }));
            Op::Wait(span, word)
        })
    }

    fn store(&mut self, key: &str, values: &ArgsDef, of: Option<Expr>, problems: &mut Problems) -> NodeId {
        let writes = problems.at(key, |problems| {
            let write = |(name, formula): (&String, _)| {
                let (destination, ty) = problems.take(name, self.destination(name, of))?;
                Some((destination, self.expr(name, formula, ty, problems)))
            };
            values.iter().filter_map(write).collect()
        });
        self.add("store", |_| Op::Store(Box::new(StoreOp { of, writes })))
    }

    fn destination(&mut self, name: &str, of: Option<Expr>) -> Result<(Destination, Type), Problem> {
        let vocabulary = self.rules.program.vocabulary();
        if let Some(ty) = vocabulary.locals().get(name).and_then(|gives| gives.type_of()) {
            let refusal = || Problem::new(format!("`{name}` is on the action's blackboard, which is no one else's"));
            return of.map_or(Ok((Destination::Blackboard(Name::new(name)), ty)), |_| Err(refusal()));
        }
        let variables =
            || vocabulary.all(Word::Input).filter(|(_, input)| input.address.source == SystemId::Variables.source());
        let found =
            vocabulary.get(Word::Input, name).filter(|input| input.address.source == SystemId::Variables.source());
        found
            .and_then(|input| Some((Destination::Variable(input.address), input.gives.as_ref()?.type_of()?)))
            .ok_or_else(|| {
                let known = variables().map(|(name, _)| name).chain(vocabulary.locals().keys().map(String::as_str));
                let mut problem = Problem::unknown("variable", name, known);
                problem.help.get_or_insert_with(|| "declare it in `variables`".to_owned());
                problem
            })
    }
}
