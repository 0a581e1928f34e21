use warband_core::{Entity, Footprint, Name, Random, Tick, TickRate, Type, Value, Vec2};

use crate::operator::choose;
use crate::program::typed;
use crate::{Address, Column, Context, Expr, Key, Node, OversizeLists, Program, RowOwners, Source};

/// Calls with more arguments than this keep their values on the heap.
const USUAL_ARGUMENTS: usize = 10;

/// The values that belong to a running action, such as its blackboard.
pub trait Locals {
    /// The value of this name.
    fn get(&self, name: Name) -> Value;

    /// The value of [`Node::OuterIt`]. It is kept here so that the [`Scope`] of every other expression stays small.
    #[doc(hidden)]
    fn outer_it(&self) -> Entity {
        Entity::NONE
    }
}

impl Locals for () {
    fn get(&self, _: Name) -> Value {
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
    /// What [stands in](Source::stand_in) for the game, for the entities that the engine has made.
    pub stand_in: Option<&'a dyn Source>,
    /// Where the lists that were too long are noted, if anywhere.
    pub oversize_lists: Option<&'a OversizeLists>,
    /// The `footprint` attribute, unless the game has none or its column is empty. Without it all things are points.
    pub footprint: Option<Address>,
    /// Which ids the rows of the game's columns belong to.
    pub row_owners: RowOwners<'a>,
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
        let column = |address: Address| sources[usize::from(address.source)].column(address.index);
        let footprint = program.footprint().filter(|&address| column(address).is_none_or(|column| column.rows() > 0));
        Self {
            program,
            sources,
            stand_in: None,
            row_owners: sources.first().and_then(|game| game.row_ids()).map_or(RowOwners::Unchecked, RowOwners::Listed),
            oversize_lists: None,
            footprint,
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
        if self.needs_stand_in(address, of) {
            return self.ask_stand_in(address, of, |value| value);
        }
        self.source(address).attribute(address.index, of, self)
    }

    /// The same as a number, or NaN.
    #[inline(always)]
    pub fn number_attribute(&self, address: Address, of: Entity) -> f32 {
        if self.needs_stand_in(address, of) {
            return self.ask_stand_in(address, of, Value::number);
        }
        self.source(address).number(address.index, of, self)
    }

    /// The same as an id, or [`Entity::NONE`].
    #[inline(always)]
    pub fn id_attribute(&self, address: Address, of: Entity) -> Entity {
        if self.needs_stand_in(address, of) {
            return self.ask_stand_in(address, of, Value::id);
        }
        self.source(address).id(address.index, of, self)
    }

    /// The same as a position, or [`Vec2::MISSING`].
    #[inline(always)]
    pub fn position_attribute(&self, address: Address, of: Entity) -> Vec2 {
        if self.needs_stand_in(address, of) {
            return self.ask_stand_in(address, of, Value::position);
        }
        self.source(address).position(address.index, of, self)
    }

    #[inline(always)]
    fn needs_stand_in(&self, address: Address, of: Entity) -> bool {
        of.is_made() && address.source == 0 && self.stand_in.is_some()
    }

    #[inline(never)]
    fn ask_stand_in<T>(&self, address: Address, of: Entity, take: impl FnOnce(Value) -> T) -> T {
        take(self.stand_in.map_or(Value::Missing, |stand_in| stand_in.stand_in(address, of, self)))
    }

    /// Whether an attribute of these entities must be read one at a time by [`attribute`](Self::attribute), because
    /// some have no row in the game's columns and batches.
    #[inline]
    pub(crate) fn has_stand_ins(&self, address: Address, of: &[Entity]) -> bool {
        // The bitwise or of all the ids vectorises well, and shows whether any of them is not the game's.
        (self.stand_in.is_some() && address.source == 0)
            && !Entity(of.iter().fold(0, |all, entity| all | entity.0)).is_indexable()
            && of.iter().any(|entity| entity.is_made())
    }

    /// An entity's row in the game's columns. If it has none, that is past their ends.
    #[inline(always)]
    pub fn row(&self, of: Entity) -> usize {
        self.row_owners.row(of, || self.sources[0].row_index())
    }

    /// The same for many entities.
    #[inline(always)]
    pub(crate) fn rows(&self, of: &[Entity]) -> impl Iterator<Item = usize> {
        let owners = self.row_owners;
        let index = if owners.are_at_their_indices(of) { None } else { self.sources[0].row_index() };
        of.iter().map(move |&id| owners.row(id, || index))
    }

    /// An attribute as a whole column, if it is stored as one and each of these entities can read it at its index.
    #[inline(always)]
    pub(crate) fn column_for(&self, address: Address, of: &[Entity]) -> Option<Column<'a>> {
        self.column(address).filter(|_| self.row_owners.are_at_their_indices(of))
    }

    /// An attribute as a whole column, if it is stored as one.
    #[inline]
    pub fn column(&self, address: Address) -> Option<Column<'a>> {
        self.source(address).column(address.index)
    }

    /// Where an entity is.
    #[inline]
    pub fn position_of(&self, entity: Entity) -> Vec2 {
        self.program.position().map_or(Vec2::MISSING, |position| self.position_attribute(position, entity))
    }

    /// The ground that an entity covers.
    #[inline]
    pub fn footprint_of(&self, entity: Entity) -> Footprint {
        self.footprint_at(entity, self.position_of(entity))
    }

    /// The ground that an entity would cover at a position.
    #[inline]
    pub fn footprint_at(&self, entity: Entity, position: Vec2) -> Footprint {
        match self.footprint {
            Some(footprint) => Footprint::new(position, self.position_attribute(footprint, entity)),
            None => position.into(),
        }
    }

    /// The ground that a [place](crate::Accepts::Place) covers.
    #[inline]
    pub fn footprint_of_place(&self, place: Value) -> Footprint {
        if let Value::Id(entity) = place { self.footprint_of(entity) } else { place.position().into() }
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
            Node::Attribute(address, of) => self.number_attribute(address, self.id(of, scope)),
            ref node => self.computed_number(node, scope),
        }
    }

    /// An id, or [`Entity::NONE`].
    #[inline]
    pub fn id(&self, expr: Expr, scope: &Scope<'_>) -> Entity {
        match *self.program.node(expr) {
            Node::Agent => scope.agent,
            Node::It => scope.it,
            Node::Key(Key::Target) => scope.context.target,
            ref node => self.computed_id(node, scope),
        }
    }

    /// A position, or [`Vec2::MISSING`].
    #[inline]
    pub fn position(&self, expr: Expr, scope: &Scope<'_>) -> Vec2 {
        match *self.program.node(expr) {
            Node::Attribute(address, of) => self.position_attribute(address, self.id(of, scope)),
            ref node => self.computed_position(node, scope),
        }
    }

    /// The value of an expression of any type.
    #[inline]
    pub fn value(&self, expr: Expr, scope: &Scope<'_>) -> Value {
        // Each type has its own function, which returns in a register. Returning a `Value` through memory is slower.
        match self.program.type_of(expr) {
            ty @ (Type::Number | Type::Bool) => typed(self.number(expr, scope), ty),
            Type::Id => self.id(expr, scope).into(),
            Type::Position => self.position(expr, scope).into(),
        }
    }

    /// Runs `work` on the values of some expressions.
    #[inline]
    pub(crate) fn with_values<T>(&self, exprs: &[Expr], scope: &Scope<'_>, work: impl FnOnce(&[Value]) -> T) -> T {
        let mut few = [Value::Missing; USUAL_ARGUMENTS];
        let mut many = Vec::new();
        let values = few.get_mut(..exprs.len()).unwrap_or_else(|| {
            many.resize(exprs.len(), Value::Missing);
            &mut many
        });
        self.write_values(exprs, scope, values);
        work(values)
    }

    fn write_values(&self, exprs: &[Expr], scope: &Scope<'_>, out: &mut [Value]) {
        for (&expr, out) in exprs.iter().zip(out).filter(|&(&expr, _)| expr != Expr::MISSING) {
            *out = self.value(expr, scope);
        }
    }

    fn computed_number(&self, node: &Node, scope: &Scope<'_>) -> f32 {
        let number = |expr| self.number(expr, scope);
        match *node {
            Node::Unary(operator, x) => operator.apply(number(x)),
            Node::Binary(operator, a, b) => operator.apply_lazily(number(a), || number(b)),
            Node::Distance(a, b, Some([size_a, size_b])) if self.footprint.is_some() => {
                self.end_of_distance(a, size_a, scope).distance(self.end_of_distance(b, size_b, scope))
            }
            Node::Distance(a, b, _) => self.position(a, scope).distance(self.position(b, scope)),
            Node::If(test, then, otherwise) => choose(number(test), then, otherwise).map_or(f32::NAN, number),
            Node::Default(a, b) => Some(number(a)).filter(|a| !a.is_nan()).unwrap_or_else(|| number(b)),
            _ => self.untyped(node, scope, |value| value.number()),
        }
    }

    /// One end of a distance. Its entity, if it has one, is evaluated once for both its position and its size.
    #[inline(never)]
    fn end_of_distance(&self, position: Expr, size: Expr, scope: &Scope<'_>) -> Footprint {
        match *self.program.node(size) {
            Node::Attribute(_, of) => self.footprint_of(self.id(of, scope)),
            _ => self.position(position, scope).into(),
        }
    }

    fn computed_id(&self, node: &Node, scope: &Scope<'_>) -> Entity {
        let id = |expr| self.id(expr, scope);
        match *node {
            Node::Name(name) => name,
            Node::Attribute(address, of) => self.id_attribute(address, id(of)),
            Node::If(test, a, b) => choose(self.number(test, scope), a, b).map_or(Entity::NONE, id),
            Node::Default(a, b) => id(a).some().unwrap_or_else(|| id(b)),
            _ => self.untyped(node, scope, |value| value.id()),
        }
    }

    fn computed_position(&self, node: &Node, scope: &Scope<'_>) -> Vec2 {
        let position = |expr| self.position(expr, scope);
        match *node {
            Node::Key(key) => scope.context.get(key).position(),
            Node::If(test, a, b) => choose(self.number(test, scope), a, b).map_or(Vec2::MISSING, position),
            Node::Default(a, b) => Some(position(a)).filter(|a| !a.is_missing()).unwrap_or_else(|| position(b)),
            _ => self.untyped(node, scope, |value| value.position()),
        }
    }

    /// Evaluates an operation that works alike for every type, and converts its value with `take`.
    #[inline(never)]
    fn untyped<T>(&self, node: &Node, scope: &Scope<'_>, take: impl Fn(&Value) -> T) -> T {
        let input = |address: Address, args: &[Value]| take(&self.source(address).input(address.index, args, self));
        match *node {
            Node::Key(key) => take(&scope.context.get(key)),
            Node::Local(name, ty) => take(&if_of_type(scope.locals.get(name), ty)),
            Node::OuterIt => take(&scope.locals.outer_it().into()),
            Node::Time => take(&self.rate.seconds(self.now).into()),
            Node::Roll(purpose, key) => {
                take(&self.random(scope.agent, purpose).with(self.value(key, scope).key()).unit().into())
            }
            Node::Relation(address, from, to) => {
                input(address, &[self.id(from, scope).into(), self.id(to, scope).into()])
            }
            Node::Input(address, ref args) => self.with_values(args, scope, |args| input(address, args)),
            Node::Builtin(builtin, a, b) => take(&builtin.apply(self.value(a, scope), self.value(b, scope))),
            Node::Aggregate(aggregate, ref fetch, each) => take(&aggregate.evaluate(fetch, each, self, scope)),
            Node::Fight(ref fight) => take(&fight.evaluate(self, scope).into()),
            _ => take(&Value::Missing),
        }
    }
}

/// A handler can write any type to a blackboard, so what is read from one is checked.
fn if_of_type(value: Value, ty: Type) -> Value {
    if value.type_of() == Some(ty) { value } else { Value::Missing }
}
