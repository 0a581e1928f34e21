//! A small game with every kind of input and fetcher, and specs loaded against it.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value as Json;
use warband_core::{Entity, Problems, Random, Type, Value, Vec2};
use warband_expr::{Address, Context, Inputs, Key, Names, Program, Reader, Source};
use warband_utility::{ActionSet, ChosenAction, Curves, Round, Scorer, TemplateId, Templates};

#[derive(Default)]
pub(crate) struct ArenaGame {
    /// The columns `a` and `b`, and the closure `c`.
    pub(crate) numbers: [Vec<f32>; 3],
    pub(crate) flags: Vec<bool>,
    pub(crate) friends: Vec<Entity>,
    pub(crate) positions: Vec<Vec2>,
    pub(crate) near: Vec<Vec<Entity>>,
    pub(crate) fetches: AtomicUsize,
    pub(crate) looks: AtomicUsize,
}

impl ArenaGame {
    /// Entities with these values of `a`, each of which is near all the others.
    pub(crate) fn with(a: &[f32]) -> Self {
        let others = |me| (0..a.len() as u64).filter(|&other| other != me).map(Entity).collect();
        Self {
            numbers: [a.to_vec(), vec![1.0; a.len()], a.to_vec()],
            positions: (0..a.len()).map(|x| Vec2::new(x as f32, 0.0)).collect(),
            near: (0..a.len() as u64).map(others).collect(),
            ..Self::default()
        }
    }

    /// Full of ties, missing values, ids that have no row, and lists of every length.
    pub(crate) fn random(entities: usize, random: Random) -> Self {
        let each = |purpose| (0..entities as u64).map(move |entity| random.with(purpose).with(entity));
        let number = |at: Random| match at.below(40) {
            odd @ 0..4 => [f32::NAN, f32::INFINITY, -0.0, -3.0][odd as usize],
            4..24 => at.with(0).below(5) as f32 / 4.0,
            _ => at.with(0).unit(),
        };
        // Tables are read only for lists that have nothing but the game's own ids.
        let rowless = match random.with(7).below(2) {
            0 => [Entity::NONE, Entity::made(3), Entity(entities as u64 + 7)],
            _ => [entities as u64, entities as u64 + 7, u32::MAX.into()].map(Entity),
        };
        let id = |at: Random| match at.below(60) {
            odd @ 0..3 => rowless[odd as usize],
            generation => Entity(u64::from(at.with(0).below(entities as u32)) | u64::from(generation % 2) << 40),
        };
        let list = |at: Random| {
            let longest = if at.with(1).below(400) == 0 { 5000 } else { [1, 3, 9, 20][at.with(2).below(4) as usize] };
            (0..at.below(longest)).map(|member| id(at.with(3).with(member.into()))).collect()
        };
        Self {
            numbers: [0, 1, 2].map(|purpose| each(purpose).skip(purpose as usize).map(number).collect()),
            flags: each(3).map(|at| at.below(4) > 0).collect(),
            friends: each(4).map(id).collect(),
            positions: each(5).map(|at| Vec2::new(number(at), at.with(1).unit())).collect(),
            near: each(6).map(list).collect(),
            ..Self::default()
        }
    }
}

fn inputs() -> Inputs<ArenaGame> {
    let mut inputs = Inputs::<ArenaGame>::new();
    inputs.column("a", |game| &game.numbers[0]);
    inputs.column("b", |game| &game.numbers[1]);
    inputs.attribute("c", |game, of| game.numbers[2].get(of.index()).copied());
    inputs.column("flag", |game| &game.flags);
    inputs.column("friend", |game| &game.friends);
    inputs.positions(|game| &game.positions);
    inputs.relation("sees", |game, from, to| {
        game.looks.fetch_add(1, Ordering::Relaxed);
        (from.index() + to.index()) % 3 != 0
    });
    inputs.input("half", |_, args| args[0].number() / 2.0).param("of", Type::Number);
    inputs.fetcher("near", |game, me, _, out| {
        game.fetches.fetch_add(1, Ordering::Relaxed);
        out.extend_from_slice(game.near.get(me.index()).map_or(&[], Vec::as_slice));
    });
    let first = inputs.fetcher("first", |game, me, query, out| {
        out.extend(game.near.get(me.index()).into_iter().flatten());
        out.truncate(query.args().get("count").number() as usize);
    });
    first.param("count", Type::Number);
    inputs.fetcher("supplies", |_, me, _, out| {
        let supply = |n| Context::from(Entity(n % 2)).with(Key::Item, Entity(n)).with(Key::Amount, n as f32 / 4.0);
        out.extend((0..me.0 % 5).map(supply));
    });
    inputs.fetcher("million", |_, _, _, out| out.extend((0..1_000_000).map(Entity)));
    inputs
}

/// Supplies a number and a position for entities that the engine creates.
struct Groups;

impl Source for Groups {
    fn stand_in(&self, attribute: Address, _: Entity, reader: &Reader<'_>) -> Value {
        match reader.column(attribute) {
            Some(warband_expr::Column::Numbers(_)) => 0.75.into(),
            Some(warband_expr::Column::Positions(_)) => Vec2::ZERO.into(),
            _ => Value::Missing,
        }
    }
}

pub(crate) struct Arena {
    pub(crate) game: ArenaGame,
    pub(crate) program: Program,
    pub(crate) templates: Templates,
    pub(crate) problems: Vec<String>,
    pub(crate) has_groups: bool,
    inputs: Inputs<ArenaGame>,
}

impl Arena {
    /// Loads a list of templates, which must have no problems.
    pub(crate) fn new(game: ArenaGame, defs: Json) -> Self {
        let arena = Self::unchecked(game, defs);
        assert_eq!(arena.problems, [""; 0]);
        arena
    }

    pub(crate) fn unchecked(game: ArenaGame, defs: Json) -> Self {
        let inputs = inputs();
        let mut curves = Curves::default();
        curves.add("wild", |x| if x == 0.5 { f32::NAN } else { 3.0 * x - 1.0 });
        let mut program = Program::new(inputs.vocabulary().clone());
        let mut templates = Templates::default();
        let mut problems = Problems::default();
        for (index, def) in serde_json::from_value::<Vec<_>>(defs).unwrap().iter().enumerate() {
            let name = format!("t{index}");
            problems.at(&name, |problems| templates.add(&name, def, Names::CONTEXT, &mut program, &curves, problems));
        }
        let problems = problems.into_vec().iter().map(ToString::to_string).collect();
        Self { game, program, templates, problems, has_groups: false, inputs }
    }

    /// The set of all its templates.
    pub(crate) fn set(&self, near_best: f32) -> ActionSet {
        let ids: Vec<_> = (0..self.templates.len() as u32).map(TemplateId).collect();
        ActionSet::new(&self.templates, &self.program, &ids, near_best)
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Reader<'_>) -> T) -> T {
        let source = self.inputs.over(&self.game);
        let sources = [&source as _];
        work(&Reader { stand_in: self.has_groups.then_some(&Groups), ..Reader::new(&self.program, &sources) })
    }

    /// What the batch scorer chooses from all its templates.
    pub(crate) fn decide(&self, near_best: f32, round: Round<'_>) -> Vec<Option<ChosenAction>> {
        self.read(|reader| {
            Scorer::default().decide(&self.set(near_best), &self.templates, reader, round).iter().collect()
        })
    }
}

pub(crate) fn agents(count: usize) -> Vec<Entity> {
    (0..count as u64).map(Entity).collect()
}
