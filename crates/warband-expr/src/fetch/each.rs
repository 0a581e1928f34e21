//! Lists whose contexts are rebound or combined by `each`, within a limit on the work for one agent.

use std::hash::{Hash, Hasher};
use std::sync::Mutex;

use warband_core::{Entity, Name};

use crate::{Context, Contexts, Fetch, Reader, Scope};

/// The most contexts that a list with `each` may examine for one agent, before `where` has dropped any.
const MAX_EXAMINED: usize = 1 << 22;
/// Past this many, a list is given up as soon as its pace would take it to twice the limit. So a list that is far too
/// long costs little.
const ALWAYS_EXAMINED: usize = 1 << 16;

/// The lists that were given up in one tick because `each` made too many contexts.
#[derive(Debug, Default)]
pub struct OversizeLists(Mutex<Vec<(Entity, Name)>>);

impl OversizeLists {
    /// The name of the notice that reports one.
    pub const NOTICE: &str = "too_many_contexts";

    /// The agent of each, and the name of the definition that has it: once each, and in the same order on any threads.
    pub fn into_vec(self) -> Vec<(Entity, Name)> {
        let mut lists = self.0.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner());
        lists.sort_unstable_by_key(|&(agent, definition)| (agent.0, definition.key()));
        lists.dedup();
        lists
    }
}

/// The list that is run for each context of another.
#[derive(Clone, Debug, Eq)]
pub(super) struct InnerList {
    pub(super) fetch: Fetch,
    /// The definition that has it. Comparisons leave this out, so that templates can still share equal lists.
    pub(super) definition: Name,
}

impl PartialEq for InnerList {
    fn eq(&self, other: &Self) -> bool {
        self.fetch == other.fetch
    }
}

impl Hash for InnerList {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fetch.hash(state);
    }
}

/// One agent's walk through nested lists.
struct Combiner<'a> {
    reader: &'a Reader<'a>,
    out: &'a mut Contexts,
    /// How many contexts the inner lists have examined.
    examined: usize,
}

/// Where a list is in the whole walk, which goes from 0 to 1 and gives each context of a list an even share.
#[derive(Clone, Copy)]
struct WalkShare {
    start: f64,
    width: f64,
}

impl Fetch {
    /// [`run`](Self::run) for a list that rebinds. One that is too long gives nothing, since a part of it would mislead.
    pub(super) fn run_rebinding(&self, reader: &Reader<'_>, scope: &Scope<'_>, out: &mut Contexts) {
        let start = out.len();
        let is_whole = Contexts::with_spare(|listed| {
            self.list(reader, scope, listed);
            let all = WalkShare { start: 0.0, width: 1.0 };
            Combiner { reader, out, examined: 0 }.add(self, listed, scope, &Context::EMPTY, all)
        });
        if let (false, Some(each)) = (is_whole, &self.each) {
            out.truncate(start);
            if let Some(Ok(mut lists)) = reader.oversize_lists.map(|lists| lists.0.lock()) {
                lists.push((scope.agent, each.definition));
            }
        }
    }
}

impl Combiner<'_> {
    /// Adds what comes of the contexts that `fetch` has `listed`. Returns false if there are too many.
    fn add(&mut self, fetch: &Fetch, listed: &Contexts, scope: &Scope<'_>, outer: &Context, share: WalkShare) -> bool {
        let reader = self.reader;
        let bound = listed.iter().filter_map(|context| fetch.bind(context, reader, scope));
        let Some(each) = &fetch.each else {
            self.out.extend(bound.map(|context| context.or(outer)));
            return true;
        };
        let width = share.width / listed.len() as f64;
        Contexts::with_spare(|inner| {
            listed.iter().enumerate().all(|(index, context)| {
                let Some(context) = fetch.bind(context, reader, scope) else { return true };
                let scope = &Scope { context, ..*scope };
                let share = WalkShare { start: share.start + width * index as f64, width };
                inner.clear();
                self.examined += each.fetch.list(reader, scope, inner).max(1);
                self.is_within_limits(share) && self.add(&each.fetch, inner, scope, &context.or(outer), share)
            })
        })
    }

    fn is_within_limits(&self, share: WalkShare) -> bool {
        let is_on_pace = self.examined as f64 <= (2 * MAX_EXAMINED) as f64 * (share.start + share.width);
        self.examined <= ALWAYS_EXAMINED || (self.examined <= MAX_EXAMINED && is_on_pace)
    }
}
