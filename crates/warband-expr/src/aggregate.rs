use warband_core::{Entity, Type, Value, Vec2, math};

use crate::{Contexts, Expr, Fetch, Reader, Scope};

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

    pub(crate) fn evaluate(self, fetch: &Fetch, each: Expr, reader: &Reader<'_>, scope: &Scope<'_>) -> Value {
        Contexts::with_spare(|members| {
            fetch.run(reader, scope, members);
            let value = |&it: &Entity| Some((it, reader.value(each, &Scope { it, ..*scope }).some()?));
            self.combine(members.targets().iter().filter_map(value), reader, scope.agent)
        })
    }

    fn combine(self, mut members: impl Iterator<Item = (Entity, Value)>, reader: &Reader<'_>, agent: Entity) -> Value {
        let number = |(_, value): (Entity, Value)| value.number();
        match self {
            Self::Count | Self::Sum => members.map(number).fold(0.0, |sum, x| sum + x).into(),
            Self::Mean => {
                let (sum, count) = members.map(number).fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0f32));
                (sum / count).into()
            }
            Self::Min => members.map(number).reduce(math::min).into(),
            Self::Max => members.map(number).reduce(math::max).into(),
            Self::Centre => {
                let (sum, count) = members.fold((Vec2::ZERO, 0.0), |(sum, n), (_, at)| (sum + at.position(), n + 1.0));
                (sum / count).into()
            }
            Self::Any => members.any(|(_, value)| value.holds()).into(),
            Self::All => members.all(|(_, value)| value.holds()).into(),
            Self::Best => first_greatest(members.map(|(it, value)| (it, value.number()))),
            Self::Nearest => {
                let here = reader.position_of(agent);
                let nearness = |(it, _)| (it, -here.distance_squared(reader.position_of(it)));
                first_greatest(members.filter(|(_, value)| value.holds()).map(nearness))
            }
        }
    }
}

fn first_greatest(members: impl Iterator<Item = (Entity, f32)>) -> Value {
    let known = members.filter(|(_, value)| !value.is_nan());
    known.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(it, _)| it).into()
}
