use std::cell::Cell;

use smallvec::SmallVec;
use warband_core::{Entity, Footprint, Vec2};

use crate::{Args, Column, Context, Contexts, Fetch, Reader, Scope};

/// What a ContextFetcher is asked. A fetcher may ignore all but the arguments: the rest lets it do less work.
pub struct Query<'a> {
    pub(super) fetch: &'a Fetch,
    pub(super) reader: &'a Reader<'a>,
    pub(super) scope: &'a Scope<'a>,
    pub(super) agent: Entity,
    pub(super) args: Args<'a>,
    pub(super) within: f32,
    /// How many contexts have failed `where`.
    pub(super) rejected: Cell<usize>,
}

impl<'a> Query<'a> {
    /// Whose contexts are wanted.
    #[inline]
    pub fn agent(&self) -> Entity {
        self.agent
    }

    /// The arguments.
    #[inline]
    pub fn args(&self) -> Args<'a> {
        self.args
    }

    /// The context that was there before this fetch: an order's, a goal's, or the outer one of `each`.
    /// An aggregate's list has none.
    #[inline]
    pub fn context(&self) -> &Context {
        if self.fetch.in_expression { &Context::EMPTY } else { &self.scope.context }
    }

    /// The world as expressions see it, for the engine's own fetchers.
    #[doc(hidden)]
    #[inline]
    pub fn reader(&self) -> &'a Reader<'a> {
        self.reader
    }

    /// Where distances are measured from: `around`, or the agent.
    pub fn centre(&self) -> Vec2 {
        match self.fetch.around {
            Some(around) => self.reader.position(around, self.scope),
            None => self.reader.position_of(self.agent),
        }
    }

    /// The same with its size: a point if `around` is given, and otherwise the agent's footprint.
    pub fn footprint(&self) -> Footprint {
        if self.fetch.around.is_some() { self.centre().into() } else { self.reader.footprint_of(self.agent) }
    }

    /// The greatest distance wanted, or infinity.
    #[inline]
    pub fn within(&self) -> f32 {
        self.within
    }

    /// How many of the nearest are wanted, if not all.
    #[inline]
    pub fn nearest(&self) -> Option<usize> {
        self.fetch.nearest.map(|count| count as usize)
    }

    /// Whether there is a `where`.
    #[inline]
    pub fn has_filter(&self) -> bool {
        self.fetch.filter.is_some()
    }

    /// Whether a context passes `where`.
    #[inline]
    pub fn accepts(&self, context: Context) -> bool {
        self.fetch.filter.is_none_or(|filter| {
            let named = if self.fetch.as_item { Context { item: context.target, ..context } } else { context };
            let holds = self.reader.holds(filter, &Scope { context: named.or(&self.scope.context), ..*self.scope });
            self.rejected.set(self.rejected.get() + usize::from(!holds));
            holds
        })
    }

    /// The value of `around`, if it is given.
    #[doc(hidden)]
    pub fn around(&self) -> Option<Vec2> {
        self.fetch.around.map(|_| self.centre())
    }

    /// What tells this query's `where` from any other under the same specs: its expression, and whom `self` means.
    #[doc(hidden)]
    pub fn filter_key(&self) -> Option<(usize, Entity)> {
        self.fetch.filter.map(|filter| (filter.index(), self.scope.agent))
    }

    /// How many contexts have failed `where`.
    #[doc(hidden)]
    pub fn rejected(&self) -> &Cell<usize> {
        &self.rejected
    }

    /// Applies `within`, `where` and `nearest` to the contexts from `start` on.
    pub(super) fn filter(&self, start: usize, out: &mut Contexts) {
        if self.fetch.within.is_none() && self.fetch.nearest.is_none() {
            return self.keep(start, out, |_| 0.0);
        }
        if self.reader.footprint.is_some() {
            let from = self.footprint();
            return self.keep(start, out, |context| {
                let is_entity = context.place.is_missing();
                from.distance(if is_entity { self.reader.footprint_of(context.target) } else { context.place.into() })
            });
        }
        let centre = self.centre();
        let position =
            self.reader.program.position().filter(|&at| !self.reader.has_stand_ins(at, &out.targets()[start..]));
        match position.and_then(|position| self.reader.column_for(position, &out.targets()[start..])) {
            Some(Column::Positions(column)) => self.keep(start, out, |context| {
                let of_target = || column.get(context.target.index()).copied().unwrap_or(Vec2::MISSING);
                centre.distance(if context.place.is_missing() { of_target() } else { context.place })
            }),
            _ => self.keep(start, out, |context| centre.distance(self.reader.locate(context))),
        }
    }

    fn keep(&self, start: usize, out: &mut Contexts, distance: impl Fn(&Context) -> f32) {
        Contexts::with_spare(|listed| {
            listed.extend_from(out, start..out.len());
            out.truncate(start);
            let passing = listed.iter().zip(0u32..).filter_map(|(context, index)| {
                let distance = distance(&context);
                // The bits of a distance sort as the distance does, and the index breaks ties.
                let key = u64::from(distance.to_bits()) << 32 | u64::from(index);
                (distance <= self.within && self.accepts(context)).then_some(key)
            });
            let context = |key: u64| listed.get(key as u32 as usize);
            match self.nearest() {
                None => out.extend(passing.map(context)),
                Some(count) => out.extend(least(passing, count).into_iter().map(context)),
            }
        });
    }
}

/// The `count` least items in order, holding no more than twice that many at a time.
fn least<T: Ord>(items: impl Iterator<Item = T>, count: usize) -> SmallVec<[T; 64]> {
    let mut kept = SmallVec::<[T; 64]>::new();
    for item in items {
        kept.push(item);
        if kept.len() >= count.saturating_mul(2).max(kept.inline_size()) {
            kept.select_nth_unstable(count);
            kept.truncate(count);
        }
    }
    kept.sort_unstable();
    kept.truncate(count);
    kept
}
