//! What expressions can read of an agent's goals.

use indexmap::{IndexMap, IndexSet};
use warband_core::{Entity, Name, Problems, Type, Value};
use warband_expr::{Accepts, Key, Signature, Source, Vocabulary, Word};
use warband_world::{SystemId, SystemInputs, WorldReader};

use super::agenda::Pursuit;
use super::book::Book;
use super::view::View;
use super::{GoalDef, Goals};

/// The keys of the context come first.
const NAME: u32 = 4;
const STEP: u32 = 5;
const STEPS_LEFT: u32 = 6;
const COST: u32 = 7;
const EXHAUSTION: u32 = 8;
const UNREACHABLE: u32 = 9;
const FIRST_ALIAS: u32 = 10;

impl Goals {
    /// Adds the inputs `goal.*`, one for each name that a goal gives its target, and the handler `pursue`.
    pub fn declare(goals: &IndexMap<String, GoalDef>, vocabulary: &mut Vocabulary, problems: &mut Problems) {
        vocabulary.list(
            "notice",
            [
                "plan_found",
                "plan_completed",
                "plan_repaired",
                "plan_broken",
                "plan_dropped",
                "step_failed",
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
        vocabulary.stock(Word::Handler, "pursue", Signature::new(SystemId::Goals.source(), 0), |signature| {
            signature.param("goal", Accepts::name("goal")).optional("choose", Type::Bool, false);
        });
        let mut aliases = IndexSet::new();
        for (name, alias) in
            goals.iter().flat_map(|(name, def)| def.aliases().into_iter().map(move |alias| (name, alias)))
        {
            if let (index, true) = aliases.insert_full(alias.clone()) {
                let declared = vocabulary.declare(&alias, attribute(FIRST_ALIAS + index as u32, Type::Id.into()));
                problems.rooted(vec!["goals".into(), name.into()], |problems| problems.take("contexts", declared));
            }
        }
    }

    /// The pursuits that hold an entity's channels.
    fn pursuits(&self, of: Entity, reader: &WorldReader<'_>) -> impl Iterator<Item = &Pursuit> {
        let agenda = reader.entities.slot(of).and_then(|slot| self.agenda(slot));
        agenda.into_iter().flat_map(|agenda| &agenda.pursuits).filter(|pursuit| !pursuit.is_rival)
    }
}

impl SystemInputs for Goals {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        self.book.show(index, self.pursuits(of, reader), reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let Some((slot, &goal)) = reader.entities.slot(args[0].id()).zip(self.book.goal_ids.get(&args[1].name()))
        else {
            return Value::Missing;
        };
        let agenda = self.agenda(slot);
        match index {
            EXHAUSTION => {
                (agenda.map_or(0.0, |agenda| agenda.exhaustion(goal, reader.now)) / reader.rate.0 as f32).into()
            }
            _ => agenda.is_some_and(|agenda| agenda.shelf.of(goal).next().is_some()).into(),
        }
    }
}

impl Book {
    /// An alias means the innermost goal that has it, and `goal.*` the outermost goal on the first channel.
    fn show<'p>(&self, index: u32, pursuits: impl Iterator<Item = &'p Pursuit>, reader: &WorldReader<'_>) -> Value {
        if index >= FIRST_ALIAS {
            let binding = pursuits.filter(|pursuit| self.goal(pursuit.task.goal).aliases.contains(&index));
            return binding.max_by_key(|pursuit| pursuit.task.channel.depth).map(|p| p.task.context.target).into();
        }
        let (pursuit, none) = (pursuits.min_by_key(|pursuit| pursuit.task.channel), const { Name::new("none") });
        let course = pursuit.and_then(|pursuit| Some((pursuit, pursuit.course.as_ref()?)));
        match index {
            NAME => pursuit.map_or(none, |pursuit| self.goal(pursuit.task.goal).name).into(),
            STEP => {
                pursuit.and_then(Pursuit::step).map_or(none, |step| reader.entities.rules().action(step).name).into()
            }
            STEPS_LEFT => course.map_or(0.0, |(pursuit, course)| course.steps.len() as f32 - pursuit.at as f32).into(),
            COST => course.map(|(pursuit, _)| pursuit.cost).into(),
            key => pursuit.map_or(Value::Missing, |pursuit| pursuit.task.context.get(Key::ALL[key as usize])),
        }
    }
}

/// The inputs as they would be if a pursuit held its channel.
struct Supposition<'a> {
    goals: &'a Goals,
    agent: Entity,
    pursuit: &'a Pursuit,
}

impl SystemInputs for Supposition<'_> {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let supposed = (of == self.agent).then_some(self.pursuit);
        let is_replaced = |pursuit: &&Pursuit| {
            let (held, taken) = (pursuit.task.channel, self.pursuit.task.channel);
            supposed.is_some() && held.index == taken.index && held.depth >= taken.depth
        };
        let others = self.goals.pursuits(of, reader).filter(|pursuit| !is_replaced(pursuit));
        self.goals.book.show(index, others.chain(supposed), reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        self.goals.input(index, args, reader)
    }
}

/// Runs `look` with the goal's names standing for a pursuit that may not have been taken up yet.
pub(super) fn supposing<T>(view: &View<'_>, pursuit: &Pursuit, look: impl FnOnce(&View<'_>) -> T) -> T {
    let supposition = Supposition { goals: view.goals, agent: view.agent, pursuit };
    let world = view.reader.systems();
    let inputs = world.serve(&supposition);
    view.reader.with_source(SystemId::Goals, &inputs, |reader| look(&View { reader, ..*view }))
}
