use smallvec::SmallVec;
use warband_core::{Entity, Random, Tick, TickRate, Type, Value, Vec2};

use crate::operator::choose;
use crate::program::typed;
use crate::{Address, Column, Context, Expr, Key, Node, Program, Source};

/// The values that belong to a running action, such as its blackboard.
pub trait Locals {
    /// The value of [this name](Entity::named).
    fn get(&self, name: Entity) -> Value;
}

impl Locals for () {
    fn get(&self, _: Entity) -> Value {
        Value::Missing
    }
}

/// Whom and what an expression is asked about.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// `self`.
    pub agent: Entity,
    /// `target`, `item`, `place` and `amount`.
    pub context: Context,
    /// `it`, inside an aggregate.
    pub it: Entity,
    /// The running action's values.
    pub locals: &'a dyn Locals,
}

impl Scope<'_> {
    /// An agent with no context.
    #[inline]
    pub fn of(agent: Entity) -> Self {
        Self::new(agent, Context::EMPTY)
    }

    /// An agent and a context.
    #[inline]
    pub fn new(agent: Entity, context: Context) -> Self {
        Self { agent, context, it: Entity::NONE, locals: &() }
    }
}

/// Evaluates a program's expressions over the world as it stands in one tick.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    /// The expressions.
    pub program: &'a Program,
    /// What serves the inputs, by [`Address::source`].
    pub sources: &'a [&'a dyn Source],
    /// The sources again, by the same numbers, for those that need each other's own types.
    pub concrete: &'a [&'a (dyn std::any::Any + Sync)],
    /// What [stands in](Source::stand_in) for the game, for the entities that the engine has made.
    pub stand_in: Option<&'a dyn Source>,
    /// The tick.
    pub now: Tick,
    /// Ticks a second.
    pub rate: TickRate,
    /// The root of all random numbers.
    pub seed: Random,
}

impl<'a> Reader<'a> {
    /// A reader at tick 0, with seed 0 and the default rate.
    pub fn new(program: &'a Program, sources: &'a [&'a dyn Source]) -> Self {
        Self {
            program,
            sources,
            concrete: &[],
            stand_in: None,
            now: 0,
            rate: TickRate::default(),
            seed: Random::new(0),
        }
    }

    /// The random number of this agent, tick and purpose.
    #[inline]
    pub fn random(&self, agent: Entity, purpose: u64) -> Random {
        self.seed.with(agent.0).with(self.now.into()).with(purpose)
    }

    /// The source of a registered name.
    #[inline]
    pub fn source(&self, address: Address) -> &'a dyn Source {
        self.sources[usize::from(address.source)]
    }

    /// An attribute of an entity.
    #[inline]
    pub fn attribute(&self, address: Address, of: Entity) -> Value {
        match self.stand_in {
            Some(stand_in) if of.is_made() && address.source == 0 => stand_in.stand_in(address, of, self),
            _ => self.source(address).attribute(address.index, of, self),
        }
    }

    /// Whether an attribute of these entities must be read one at a time by [`attribute`](Self::attribute), because
    /// some have no row in the game's columns and batches.
    #[inline]
    pub fn has_stand_ins(&self, address: Address, of: &[Entity]) -> bool {
        self.stand_in.is_some() && address.source == 0 && of.iter().fold(false, |any, entity| any | entity.is_made())
    }

    /// An attribute as a whole column, if it is stored as one.
    #[inline]
    pub fn column(&self, address: Address) -> Option<Column<'a>> {
        self.source(address).column(address.index)
    }

    /// Where an entity is.
    #[inline]
    pub fn position_of(&self, entity: Entity) -> Vec2 {
        self.program.position().map_or(Vec2::MISSING, |position| self.attribute(position, entity).position())
    }

    /// Where a context is: its place, or else where its target is.
    #[inline]
    pub fn locate(&self, context: &Context) -> Vec2 {
        if context.place.is_missing() { self.position_of(context.target) } else { context.place }
    }

    /// Whether a boolean is true. A missing one is not.
    #[inline]
    pub fn holds(&self, expr: Expr, scope: &Scope<'_>) -> bool {
        self.number(expr, scope) == 1.0
    }

    /// A number, 0 or 1 for a boolean, or NaN if it is missing.
    #[inline]
    pub fn number(&self, expr: Expr, scope: &Scope<'_>) -> f32 {
        // Constants and attributes are most operands, and are read here without a further call.
        match *self.program.node(expr) {
            Node::Number(bits) => f32::from_bits(bits),
            Node::Attribute(address, of) => self.attribute(address, self.id(of, scope)).number(),
            _ => self.computed(expr, scope),
        }
    }

    /// An id, or [`Entity::NONE`].
    #[inline]
    pub fn id(&self, expr: Expr, scope: &Scope<'_>) -> Entity {
        match *self.program.node(expr) {
            Node::Agent => scope.agent,
            Node::Key(Key::Target) => scope.context.target,
            _ => self.value(expr, scope).id(),
        }
    }

    /// A position, or [`Vec2::MISSING`].
    #[inline]
    pub fn position(&self, expr: Expr, scope: &Scope<'_>) -> Vec2 {
        self.value(expr, scope).position()
    }

    /// The value of an expression of any type.
    pub fn value(&self, expr: Expr, scope: &Scope<'_>) -> Value {
        let value = |expr| self.value(expr, scope);
        match *self.program.node(expr) {
            Node::Number(_) | Node::Unary(..) | Node::Binary(..) | Node::Distance(..) => {
                typed(self.number(expr, scope), self.program.type_of(expr))
            }
            Node::Name(name) => name.into(),
            Node::Agent => scope.agent.into(),
            Node::It => scope.it.into(),
            Node::Key(key) => scope.context.get(key),
            Node::Local(name) => only(scope.locals.get(name), self.program.type_of(expr)),
            Node::Time => self.rate.seconds(self.now).into(),
            Node::Roll(purpose, key) => self.random(scope.agent, purpose).with(value(key).key()).unit().into(),
            Node::Attribute(address, of) => self.attribute(address, self.id(of, scope)),
            Node::Relation(address, from, to) => self.input(address, &[value(from), value(to)]),
            Node::Input(address, ref args) => {
                self.input(address, &args.iter().copied().map(value).collect::<SmallVec<[Value; 6]>>())
            }
            Node::Builtin(builtin, a, b) => builtin.apply(value(a), value(b)),
            Node::If(test, then, otherwise) => choose(self.number(test, scope), then, otherwise).map(value).into(),
            Node::Default(a, b) => value(a).some().unwrap_or_else(|| value(b)),
            Node::Aggregate(aggregate, ref fetch, each) => aggregate.evaluate(fetch, each, self, scope),
        }
    }

    fn computed(&self, expr: Expr, scope: &Scope<'_>) -> f32 {
        match *self.program.node(expr) {
            Node::Unary(operator, x) => operator.apply(self.number(x, scope)),
            Node::Binary(operator, a, b) => operator.apply_lazily(self.number(a, scope), || self.number(b, scope)),
            Node::Distance(a, b) => self.position(a, scope).distance(self.position(b, scope)),
            _ => self.value(expr, scope).number(),
        }
    }

    fn input(&self, address: Address, args: &[Value]) -> Value {
        self.source(address).input(address.index, args, self)
    }
}

/// A handler can write any type to a blackboard, so what is read from one is checked.
fn only(value: Value, ty: Type) -> Value {
    if value.type_of() == Some(ty) { value } else { Value::Missing }
}
