use std::iter::FilterMap;

use warband_core::{Entity, Name, Type, Value, Vec2, math};

use crate::{ContextLists, Contexts, Expr, Fetch, Locals, Reader, Reads, Scope};

/// A way to combine a value of each member of a list. Members whose value is missing are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// How many it holds for.
    Count,
    /// The sum, in the list's order; 0 of none.
    Sum,
    /// The mean.
    Mean,
    /// The least.
    Min,
    /// The greatest.
    Max,
    /// The mean position.
    Centre,
    /// Whether it holds for any.
    Any,
    /// Whether it is false for none.
    All,
    /// The first member with the greatest value.
    Best,
    /// The first member nearest to the agent, of those that it holds for.
    Nearest,
}

impl Aggregate {
    /// The type of each member's value, and of the result.
    pub(crate) fn types(self) -> (Type, Type) {
        match self {
            Self::Count => (Type::Bool, Type::Number),
            Self::Sum | Self::Mean | Self::Min | Self::Max => (Type::Number, Type::Number),
            Self::Centre => (Type::Position, Type::Position),
            Self::Any | Self::All => (Type::Bool, Type::Bool),
            Self::Best => (Type::Number, Type::Id),
            Self::Nearest => (Type::Bool, Type::Id),
        }
    }

    #[inline(never)]
    pub(crate) fn evaluate(self, fetch: &Fetch, each: Expr, reader: &Reader<'_>, scope: &Scope<'_>) -> Value {
        Self::with_members(fetch, each, reader, scope, |members, inner| self.combine(members, each, reader, inner))
    }

    /// The same for each of many agents with no context, whose lists are fetched together.
    pub(crate) fn evaluate_each(
        self,
        (fetch, each): (&Fetch, Expr),
        reader: &Reader<'_>,
        agents: &[Entity],
        lists: &mut ContextLists,
    ) -> impl Iterator<Item = Value> {
        agents.iter().enumerate().map(move |(row, &agent)| {
            let (contexts, own) = lists.of(row, agents, fetch, reader);
            self.combine(&contexts.targets()[own], each, reader, Scope::of(agent))
        })
    }

    /// The members for whom `each` has this value.
    pub(crate) fn members_giving(
        value: f32,
        fetch: &Fetch,
        each: Expr,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
    ) -> Vec<Entity> {
        Self::with_members(fetch, each, reader, scope, |members, inner| {
            members.iter().copied().filter(|&it| reader.number(each, &Scope { it, ..inner }) == value).collect()
        })
    }

    /// Runs `look` over a list, with the scope in which `each` is read.
    #[inline(always)]
    fn with_members<T>(
        fetch: &Fetch,
        each: Expr,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
        look: impl FnOnce(&[Entity], Scope<'_>) -> T,
    ) -> T {
        Contexts::with_spare(|members| {
            fetch.run(reader, scope, members);
            let enclosing = EnclosingScope(scope);
            let locals = if reader.program.reads(each).any(Reads::OUTER_IT) { &enclosing } else { scope.locals };
            look(members.targets(), Scope { locals, ..*scope })
        })
    }

    fn combine(self, members: &[Entity], each: Expr, reader: &Reader<'_>, scope: Scope<'_>) -> Value {
        let mut inner = scope;
        let members = members.iter().copied();
        let number = |it| {
            inner.it = it;
            Some((it, reader.number(each, &inner))).filter(|(_, number)| !number.is_nan())
        };
        let known = members.clone().filter_map(number);
        let numbers = |known: FilterMap<_, _>| known.map(|(_, number): (Entity, f32)| number);
        match self {
            // Sums are made in `f64`: a long one in `f32` drifts, and at last stops growing.
            Self::Count | Self::Sum => (numbers(known).fold(0.0, |sum, x| sum + f64::from(x)) as f32).into(),
            Self::Mean => {
                let (sum, count) = numbers(known).fold((0.0, 0.0), |(sum, count), x| (sum + f64::from(x), count + 1.0));
                ((sum / count) as f32).into()
            }
            Self::Min => numbers(known).reduce(math::min).into(),
            Self::Max => numbers(known).reduce(math::max).into(),
            Self::Centre => {
                let known =
                    members.map(|it| reader.position(each, &Scope { it, ..scope })).filter(|at| !at.is_missing());
                let add = |[x, y, count]: [f64; 3], at: Vec2| [x + f64::from(at.x), y + f64::from(at.y), count + 1.0];
                let [x, y, count] = known.fold([0.0; 3], add);
                Vec2::new((x / count) as f32, (y / count) as f32).into()
            }
            Self::Any => numbers(known).any(|holds| holds == 1.0).into(),
            Self::All => numbers(known).all(|holds| holds == 1.0).into(),
            Self::Best => first_greatest(known),
            Self::Nearest => {
                let here = reader.footprint_of(scope.agent);
                let nearness = |(it, _)| (it, -here.distance_squared(reader.footprint_of(it)));
                first_greatest(known.filter(|&(_, holds)| holds == 1.0).map(nearness))
            }
        }
    }
}

/// The scope around an aggregate, as the locals of the scope inside it.
pub(crate) struct EnclosingScope<'a>(pub(crate) &'a Scope<'a>);

impl Locals for EnclosingScope<'_> {
    fn get(&self, name: Name) -> Value {
        self.0.locals.get(name)
    }

    fn outer_it(&self) -> Entity {
        self.0.it
    }
}

fn first_greatest(members: impl Iterator<Item = (Entity, f32)>) -> Value {
    let known = members.filter(|(_, value)| !value.is_nan());
    known.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(it, _)| it).into()
}
