//! A game of six entities, some of whose values are missing.

use warband_core::{Entity, Problem, Type, Value, Vec2};
use warband_expr::{Accepts, Context, Inputs, Key, Program, Reader, Scope};

pub(crate) const HEALTH: [f32; 6] = [10.0, 2.5, f32::NAN, 0.0, -4.0, 10.0];
pub(crate) const ARMED: [bool; 5] = [true, false, true, true, false];
pub(crate) const FRIEND: [Entity; 6] = [Entity(1), Entity(0), Entity::NONE, Entity(9), Entity(4), Entity(2)];
pub(crate) const PLACE: [Vec2; 6] =
    [Vec2::ZERO, Vec2::new(3.0, 4.0), Vec2::new(-1.0, 0.0), Vec2::MISSING, Vec2::new(0.0, 1.0), Vec2::new(8.0, 6.0)];

pub(crate) struct Village {
    inputs: Inputs<()>,
    pub(crate) program: Program,
}

impl Village {
    pub(crate) fn new() -> Self {
        let mut inputs = Inputs::<()>::new();
        inputs.column("health", |_| &HEALTH);
        inputs.column("armed", |_| &ARMED);
        inputs.column("friend", |_| &FRIEND);
        inputs.positions(|_| &PLACE);
        inputs.attribute("age", |_, of| of.0 as f32 * 3.0);
        inputs.relation("outranks", |_, from, to| from.0 > to.0);
        inputs
            .input("stock", |_, args| f32::from(args[0].id() == Entity::named("wood")))
            .param("of", Accepts::name("good"));
        inputs.vocabulary_mut().list("good", ["wood", "stone"]);
        inputs.fetcher("elders", |_, me, _, out| out.extend((me.0 + 1..6).map(Entity)));
        inputs.fetcher("newest", |_, me, _, out| {
            for entity in 0..me.0 {
                out.clear();
                out.push(Context::from(Entity(entity)).with(Key::Amount, out.len() as f32));
            }
        });
        inputs.fetcher("echo", |_, _, query, out| out.extend(query.context().target.some()));
        Self { program: Program::new(inputs.vocabulary().clone()), inputs }
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Reader<'_>) -> T) -> T {
        let source = self.inputs.over(&());
        work(&Reader::new(&self.program, &[&source]))
    }
}

/// The value of an expression for entity 0, with entity 1 as its target.
pub(crate) fn value(text: &str) -> Value {
    let mut village = Village::new();
    let expr = village.program.parse(text, Accepts::Any).unwrap_or_else(|problem| panic!("{text}: {problem}"));
    village.read(|reader| reader.value(expr, &Scope::new(Entity(0), Entity(1).into())))
}

/// What is wrong with an expression that should give a number.
pub(crate) fn problem(text: &str) -> Problem {
    Village::new().program.parse(text, Type::Number).expect_err(text)
}
