//! What expressions can read of an agent's goals.

use indexmap::{IndexMap, IndexSet};
use warband_core::{Entity, Name, Problems, Type, Value};
use warband_expr::{Accepts, Key, Signature, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use crate::goals::definitions::{GoalDef, GoalDefs};
use crate::goals::state::{Agendas, Pursuit};

/// The numbers of the inputs. Those below `NAME` are the keys of the goal's context.
const NAME: u32 = 4;
const STEP: u32 = 5;
const STEPS_LEFT: u32 = 6;
const COST: u32 = 7;
const EXHAUSTION: u32 = 8;
const UNREACHABLE: u32 = 9;
const IS_BUYING: u32 = 10;
const WILL_SPEND: u32 = 11;
const FIRST_ALIAS: u32 = 12;

/// Serves the inputs `goal.*` and the goals' aliases.
#[derive(Clone, Copy)]
pub(crate) struct GoalInputs<'a> {
    pub defs: &'a GoalDefs,
    pub agendas: &'a Agendas,
}

/// Adds the inputs `goal.*`, one for each name that a goal gives its target, and the handler `pursue`.
pub(crate) fn declare_words(goals: &IndexMap<String, GoalDef>, vocabulary: &mut Vocabulary, problems: &mut Problems) {
    vocabulary.list(
        "notice",
        [
            "plan_found",
            "plan_completed",
            "plan_repaired",
            "plan_broken",
            "plan_dropped",
            "plan_replaced",
            "step_failed",
            "step_cut_short",
            "goal_unreachable",
            "goal_out_of_budget",
            "goal_bored",
        ],
    );
    vocabulary.list("goal", goals.keys().map(String::as_str).chain(["none"]));
    let attribute = |index, gives: Accepts| Signature::attribute(SystemId::Goals.source(), index, gives);
    let keys = Key::ALL.map(|key| (key.name(), key as u32, key.type_of().into()));
    let others = [
        ("name", NAME, Accepts::name("goal")),
        ("step", STEP, Accepts::name("action")),
        ("steps_left", STEPS_LEFT, Type::Number.into()),
        ("cost", COST, Type::Number.into()),
        ("is_buying", IS_BUYING, Type::Bool.into()),
    ];
    for (name, index, gives) in keys.into_iter().chain(others) {
        vocabulary.stock(Word::Input, &format!("goal.{name}"), attribute(index, gives), |_| {});
    }
    for (name, index, gives) in
        [("goal.exhaustion", EXHAUSTION, Type::Number), ("goal.unreachable", UNREACHABLE, Type::Bool)]
    {
        vocabulary.stock(Word::Input, name, attribute(index, gives.into()), |signature| {
            signature.param("goal", Accepts::name("goal"));
        });
    }
    vocabulary.stock(Word::Input, "goal.will_spend", attribute(WILL_SPEND, Type::Number.into()), |signature| {
        signature.param("fact", Accepts::name("fact"));
    });
    vocabulary.stock(Word::Handler, "pursue", Signature::new(SystemId::Goals.source(), 0), |signature| {
        signature.param("goal", Accepts::name("goal")).optional("choose", Type::Bool, false);
    });
    let mut aliases = IndexSet::new();
    for (name, alias) in goals.iter().flat_map(|(name, def)| def.aliases().into_iter().map(move |alias| (name, alias)))
    {
        if let (index, true) = aliases.insert_full(alias.clone()) {
            let declared = vocabulary.declare(&alias, attribute(FIRST_ALIAS + index as u32, Type::Id.into()));
            problems.rooted(vec!["goals".into(), name.into()], |problems| problems.take("contexts", declared));
        }
    }
}

impl GoalInputs<'_> {
    /// The pursuits that hold an entity's channels.
    fn pursuits(&self, of: Entity, reader: &WorldReader<'_>) -> impl Iterator<Item = &Pursuit> {
        let agenda = reader.entities.slot(of).and_then(|slot| self.agendas.get(slot));
        agenda.into_iter().flat_map(|agenda| &agenda.pursuits).filter(|pursuit| !pursuit.is_rival)
    }

    /// An alias means the innermost goal that has it, and `goal.*` the outermost goal on the first channel.
    fn show<'p>(&self, index: u32, pursuits: impl Iterator<Item = &'p Pursuit>, reader: &WorldReader<'_>) -> Value {
        if index >= FIRST_ALIAS {
            let binding = pursuits.filter(|pursuit| self.defs.goal(pursuit.task.goal).aliases.contains(&index));
            return binding.max_by_key(|pursuit| pursuit.task.channel.depth).map(|p| p.task.context.target).into();
        }
        if index == IS_BUYING {
            return pursuits.filter_map(Pursuit::step).any(|step| self.defs.is_purchase(step)).into();
        }
        let pursuit = pursuits.min_by_key(|pursuit| pursuit.task.channel);
        let none = const { Name::new("none") };
        let plan = pursuit.and_then(|pursuit| Some((pursuit, pursuit.plan.as_ref()?)));
        match index {
            NAME => pursuit.map_or(none, |pursuit| self.defs.goal(pursuit.task.goal).name).into(),
            STEP => {
                pursuit.and_then(Pursuit::step).map_or(none, |step| reader.entities.rules().action(step).name).into()
            }
            STEPS_LEFT => plan.map_or(0.0, |(pursuit, plan)| plan.steps.len() as f32 - pursuit.at as f32).into(),
            COST => plan.map(|(pursuit, _)| pursuit.cost).into(),
            key => pursuit.map_or(Value::Missing, |pursuit| pursuit.task.context.get(Key::ALL[key as usize])),
        }
    }
}

impl SystemInputs for GoalInputs<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        self.show(index, self.pursuits(of, reader), reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        if index == WILL_SPEND {
            let buying = self
                .pursuits(args[0].id(), reader)
                .filter(|it| it.step().is_some_and(|step| self.defs.is_purchase(step)));
            let later = buying.flat_map(|it| it.plan.iter().flat_map(|plan| &plan.steps).skip(it.at as usize + 1));
            return later.map(|&step| self.defs.spending(step, args[1].name())).fold(0.0, |sum, it| sum + it).into();
        }
        let Some((slot, &goal)) = reader.entities.slot(args[0].id()).zip(self.defs.goal_ids.get(&args[1].name()))
        else {
            return Value::Missing;
        };
        let agenda = self.agendas.get(slot);
        match index {
            EXHAUSTION => {
                (agenda.map_or(0.0, |agenda| agenda.exhaustion(goal, reader.now)) / reader.rate.0 as f32).into()
            }
            _ => agenda.is_some_and(|agenda| agenda.unreachable.of(goal).next().is_some()).into(),
        }
    }
}

/// The inputs as they would be if a pursuit held its channel.
pub(crate) struct SupposedInputs<'a> {
    pub actual: GoalInputs<'a>,
    pub agent: Entity,
    pub pursuit: &'a Pursuit,
}

impl SystemInputs for SupposedInputs<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let supposed = (of == self.agent).then_some(self.pursuit);
        let is_replaced = |pursuit: &&Pursuit| {
            let held = pursuit.task.channel;
            let taken = self.pursuit.task.channel;
            supposed.is_some() && held.index == taken.index && held.depth >= taken.depth
        };
        let others = self.actual.pursuits(of, reader).filter(|pursuit| !is_replaced(pursuit));
        self.actual.show(index, others.chain(supposed), reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        self.actual.input(index, args, reader)
    }
}
