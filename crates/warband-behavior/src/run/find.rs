//! Running part of a tree with a context of its own.

use warband_core::{Entity, Vec2, math};
use warband_expr::{Context, Contexts, Reader, Scope};

use super::BehaviorRun;
use super::blame::Blame;
use crate::behavior::node::{Find, Flow, Lasts, NodeId};

impl BehaviorRun<'_, '_> {
    /// Runs the child, unless there is no context for it. It starts over when it gets another.
    pub(super) fn find(&mut self, child: NodeId, find: &Find, was_running: bool, outer: &Context) -> Option<Flow> {
        let kept = find.kept(self.words);
        if was_running && [kept.target, kept.item].contains(&Entity::GONE) {
            return self.find_after_despawn(child, find, kept, outer);
        }
        let found = if find.memory && was_running {
            Some(without_despawned(kept))
        } else {
            self.note_find(child - 1, outer);
            self.read_steadily(outer, |reader, scope| find.choose(was_running.then_some(kept), reader, scope))
        };
        if was_running && !found.is_some_and(|found| is_same(&found, &kept)) {
            self.halt(child, &kept);
        }
        let found = found?;
        if !was_running {
            self.mark_unsteady();
        }
        find.keep(&found, self.words);
        if !was_running || found != kept {
            self.forget(Lasts::Context);
        }
        let flow = self.child(child, &found);
        if flow == Flow::Running && !find.memory {
            self.recheck();
        }
        Some(flow)
    }

    /// The context that it would run its child with.
    pub(super) fn found(&self, find: &Find, was_running: bool, outer: &Context) -> Option<Context> {
        let kept = was_running.then(|| find.kept(self.words));
        if find.memory && was_running {
            return kept.map(without_despawned);
        }
        self.read(outer, |reader, scope| find.choose(kept, reader, scope))
    }

    /// The context that it kept has been despawned. With `memory`, the child ends as an action would.
    #[cold]
    fn find_after_despawn(&mut self, child: NodeId, find: &Find, kept: Context, outer: &Context) -> Option<Flow> {
        let context = without_despawned(kept);
        self.forget(Lasts::Context);
        if !find.memory {
            self.halt(child, &context);
            return self.find(child, find, false, outer);
        }
        let outer_has_lost = std::mem::replace(&mut self.has_lost_target, true);
        let flow = self.child(child, &context);
        self.has_lost_target = outer_has_lost;
        if flow != Flow::Running {
            return Some(flow);
        }
        self.halt(child, &context);
        self.blame = Blame::Lost(child as u32 - 1);
        Some(Flow::Failed)
    }
}

impl Find {
    /// The context that it has `kept`, for as long as that is listed, and otherwise the first.
    pub(super) fn choose(&self, kept: Option<Context>, reader: &Reader<'_>, scope: &Scope<'_>) -> Option<Context> {
        Contexts::with_spare(|listed| {
            self.fetch.run(reader, scope, listed);
            self.choose_among(listed.iter(), kept, reader, scope)
        })
    }

    /// The same, given what its fetcher has listed.
    #[inline]
    pub(super) fn choose_among(
        &self,
        listed: impl Iterator<Item = Context> + Clone,
        kept: Option<Context>,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
    ) -> Option<Context> {
        let passes =
            |&context: &Context| self.filter.is_none_or(|test| reader.holds(test, &Scope { context, ..*scope }));
        let same = kept.and_then(|kept| listed.clone().find(|context| is_same(context, &kept)));
        same.filter(passes).or_else(|| listed.filter(|context| Some(*context) != same).find(passes))
    }

    /// The context that the node keeps in a tracker's words.
    pub(crate) fn kept(&self, words: &[u32]) -> Context {
        let words = &words[self.words..][..Find::WORDS];
        let id = |at: usize| Entity(u64::from(words[at]) << 32 | u64::from(words[at + 1]));
        let number = |at: usize| f32::from_bits(words[at]);
        Context { target: id(0), item: id(2), place: Vec2::new(number(4), number(5)), amount: number(6) }
    }

    pub(crate) fn keep(&self, &Context { target, item, place, amount }: &Context, words: &mut [u32]) {
        let [[a, b], [c, d]] = [target, item].map(|id| [(id.0 >> 32) as u32, id.0 as u32]);
        let [x, y, amount] = [place.x, place.y, amount].map(|number| math::canonical(number).to_bits());
        words[self.words..][..Find::WORDS].copy_from_slice(&[a, b, c, d, x, y, amount]);
    }
}

/// A kept context, with what has been despawned missing.
pub(super) fn without_despawned(kept: Context) -> Context {
    let hide = |id| if id == Entity::GONE { Entity::NONE } else { id };
    Context { target: hide(kept.target), item: hide(kept.item), ..kept }
}

/// Whether two contexts are about one thing. A target is the same wherever it has moved.
fn is_same(a: &Context, b: &Context) -> bool {
    if a.target == Entity::NONE { a == b } else { (a.target, a.item) == (b.target, b.item) }
}
