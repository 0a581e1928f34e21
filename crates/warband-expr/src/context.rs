use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Problems, Random, Spare, Type, Value, Vec2};

use crate::{Expr, Formula, Names, Program, Reader, Reads, Scope};

/// What an action applies to. Any key may be missing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "SavedContext", into = "SavedContext")]
#[repr(C)]
pub struct Context {
    /// Whom or what the action is aimed at.
    pub target: Entity,
    /// What it is done with.
    pub item: Entity,
    /// Where.
    pub place: Vec2,
    /// How much.
    pub amount: f32,
}

/// One key of a [`Context`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// `target`, an id.
    Target,
    /// `item`, an id.
    Item,
    /// `place`, a position.
    Place,
    /// `amount`, a number.
    Amount,
}

impl Key {
    /// Every key.
    pub const ALL: [Self; 4] = [Self::Target, Self::Item, Self::Place, Self::Amount];

    /// The key's name in files and expressions.
    pub const fn name(self) -> &'static str {
        ["target", "item", "place", "amount"][self as usize]
    }

    /// The type of its value.
    pub const fn type_of(self) -> Type {
        [Type::Id, Type::Id, Type::Position, Type::Number][self as usize]
    }

    /// The key of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }
}

impl Context {
    /// The context with no keys.
    pub const EMPTY: Self = Self { target: Entity::NONE, item: Entity::NONE, place: Vec2::MISSING, amount: f32::NAN };

    /// The value of a key.
    #[inline]
    pub fn get(&self, key: Key) -> Value {
        match key {
            Key::Target => self.target.into(),
            Key::Item => self.item.into(),
            Key::Place => self.place.into(),
            Key::Amount => self.amount.into(),
        }
    }

    /// This context with one key set.
    #[inline]
    #[must_use]
    pub fn with(mut self, key: Key, value: impl Into<Value>) -> Self {
        let value = value.into();
        match key {
            Key::Target => self.target = value.id(),
            Key::Item => self.item = value.id(),
            Key::Place => self.place = value.position(),
            Key::Amount => self.amount = value.number(),
        }
        self
    }

    /// This context, with the keys that it lacks taken from `fallback`.
    #[inline]
    #[must_use]
    pub fn or(self, fallback: &Self) -> Self {
        Self {
            target: self.target.some().unwrap_or(fallback.target),
            item: self.item.some().unwrap_or(fallback.item),
            place: if self.place.is_missing() { fallback.place } else { self.place },
            amount: if self.amount.is_nan() { fallback.amount } else { self.amount },
        }
    }

    /// `random`, keyed further by every key.
    #[inline]
    pub fn keyed(&self, random: Random) -> Random {
        let with = |random: Random, key| random.with(self.get(key).key());
        with(with(with(with(random, Key::Target), Key::Item), Key::Place), Key::Amount)
    }

    /// Whether every key but `target` is missing.
    #[inline]
    pub fn is_only_a_target(&self) -> bool {
        self.item == Entity::NONE && self.place.is_missing() && self.amount.is_nan()
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl PartialEq for Context {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.target == other.target && self.item == other.item)
            && (self.place == other.place || self.place.is_missing() && other.place.is_missing())
            && (self.amount == other.amount || self.amount.is_nan() && other.amount.is_nan())
    }
}

impl From<Entity> for Context {
    #[inline]
    fn from(target: Entity) -> Self {
        Self { target, ..Self::EMPTY }
    }
}

impl From<&Entity> for Context {
    #[inline]
    fn from(target: &Entity) -> Self {
        (*target).into()
    }
}

impl From<Vec2> for Context {
    #[inline]
    fn from(place: Vec2) -> Self {
        Self { place, ..Self::EMPTY }
    }
}

/// A context as it is saved, which never holds a NaN.
#[derive(Serialize, Deserialize)]
struct SavedContext {
    target: Option<Entity>,
    item: Option<Entity>,
    place: Option<Vec2>,
    amount: Option<f32>,
}

impl From<Context> for SavedContext {
    fn from(Context { target, item, place, amount }: Context) -> Self {
        let place = (!place.is_missing()).then_some(place);
        let amount = (!amount.is_nan()).then_some(amount);
        Self { target: target.some(), item: item.some(), place, amount }
    }
}

impl From<SavedContext> for Context {
    fn from(SavedContext { target, item, place, amount }: SavedContext) -> Self {
        Self::EMPTY.with(Key::Target, target).with(Key::Item, item).with(Key::Place, place).with(Key::Amount, amount)
    }
}

/// The list that a ContextFetcher adds to. An [`Entity`] is a context with only a target, a [`Vec2`] with only a place.
#[derive(Clone, Debug, Default)]
pub struct Contexts {
    targets: Vec<Entity>,
    /// The full contexts, up to the last one that has more than a target.
    full: Vec<Context>,
    /// How many at the start belong to other lists, and are hidden from the fetcher that is running.
    hidden: usize,
}

impl Contexts {
    /// Adds a context.
    #[inline]
    pub fn push(&mut self, context: impl Into<Context>) {
        let context = context.into();
        if !context.is_only_a_target() {
            self.full.extend(self.targets[self.full.len()..].iter().map(Context::from));
            self.full.push(context);
        }
        self.targets.push(context.target);
    }

    /// Adds a context for each target, in one copy.
    #[inline]
    pub fn extend_from_slice(&mut self, targets: &[Entity]) {
        self.targets.extend_from_slice(targets);
    }

    /// Adds a context for each target.
    #[inline]
    pub fn add_targets(&mut self, targets: impl IntoIterator<Item = Entity>) {
        self.targets.extend(targets);
    }

    /// The targets, to add to. None may be hidden.
    #[inline]
    pub(crate) fn all_targets_mut(&mut self) -> &mut Vec<Entity> {
        debug_assert_eq!(self.hidden, 0);
        &mut self.targets
    }

    /// Adds a range of another list.
    #[inline]
    pub fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        if other.hidden + range.start >= other.full.len() {
            self.extend_from_slice(&other.targets()[range]);
        } else {
            self.extend(range.map(|index| other.get(index)));
        }
    }

    /// Lets a game's fetcher add to the list as if it were its own, so that it may also count or shorten it.
    #[inline(always)]
    pub(crate) fn with_existing_hidden(&mut self, fetch: impl FnOnce(&mut Self)) {
        let hidden = std::mem::replace(&mut self.hidden, self.targets.len());
        fetch(self);
        self.hidden = hidden;
    }

    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.targets.len() - self.hidden
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The context at `index`, which must be below [`len`](Self::len).
    #[inline]
    pub fn get(&self, index: usize) -> Context {
        let index = self.hidden + index;
        self.full.get(index).copied().unwrap_or_else(|| self.targets[index].into())
    }

    /// The target of each context.
    #[inline]
    pub fn targets(&self) -> &[Entity] {
        &self.targets[self.hidden..]
    }

    /// The targets, if no context has any other key. Otherwise it is empty.
    #[inline]
    pub fn bare_targets(&self) -> &[Entity] {
        if self.full.is_empty() { self.targets() } else { &[] }
    }

    /// The contexts in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Context> + Clone + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Keeps the first `len`.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        let len = self.hidden.saturating_add(len);
        self.targets.truncate(len);
        self.full.truncate(len);
    }

    /// Removes them all.
    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Lends an empty list to `work`, so that a warm thread allocates none.
    pub fn with_spare<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SPARE: Spare<Contexts> = const { Spare::new() });
        SPARE.with(|spare| {
            spare.lend(|contexts| {
                contexts.clear();
                work(contexts)
            })
        })
    }
}

impl<T: Into<Context>> Extend<T> for Contexts {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, contexts: I) {
        contexts.into_iter().for_each(|context| self.push(context));
    }
}

/// Keys of a context, each computed by an expression.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BindingDef {
    /// The id to use as `target`.
    pub target: Option<Formula>,
    /// The id to use as `item`.
    pub item: Option<Formula>,
    /// The position to use as `place`.
    pub place: Option<Formula>,
    /// The number to use as `amount`.
    pub amount: Option<Formula>,
}

/// A checked [`BindingDef`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Binding(Vec<(Key, Expr)>);

impl Binding {
    /// Checks each key's expression.
    pub fn compile(def: &BindingDef, names: Names<'_>, program: &mut Program, problems: &mut Problems) -> Self {
        let given = Key::ALL.into_iter().zip([&def.target, &def.item, &def.place, &def.amount]);
        let compile = |(key, formula): (Key, &Option<Formula>)| {
            Some((key, program.compile(key.name(), formula.as_ref()?, key.type_of(), names, problems)))
        };
        Self(given.filter_map(compile).collect())
    }

    /// Whether no key is computed.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The scope's context with the computed keys in place of its own, or `None` if one of them is missing.
    #[inline]
    pub fn apply(&self, reader: &Reader<'_>, scope: &Scope<'_>) -> Option<Context> {
        self.0
            .iter()
            .try_fold(scope.context, |bound, &(key, expr)| Some(bound.with(key, reader.value(expr, scope).some()?)))
    }

    /// What the expressions read.
    pub fn reads(&self, program: &Program) -> Reads {
        self.0.iter().fold(Reads::NOTHING, |reads, &(_, expr)| reads | program.reads(expr))
    }
}
