//! The route cache: for each destination, a tree that gives the portal to take from each patch on a known route.
//!
//! A change to the map does not touch the cache. A step is valid only while its patch still has the same portal, so any
//! route that is followed is real. A tree is discarded when an agent finds it broken.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::{HashMap, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use warband_core::Random;

use super::{NavigatorConfig, RouteRequest};
use crate::surface::{PatchId, Portal};
use crate::{Class, Surface};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct RouteDestination {
    pub(super) class: Class,
    pub(super) patch: PatchId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct RouteStep {
    pub(super) from: PatchId,
    #[serde(rename = "gate")]
    pub(super) portal: Portal,
    /// The cost of the rest of the route, from the middle of the patch.
    pub(super) remaining: u32,
}

/// The steps towards one destination, by the patch that each leaves.
#[derive(Clone, Debug, Default)]
pub(super) struct RouteTree(HashTable<RouteStep>);

static EMPTY_TREE: RouteTree = RouteTree(HashTable::new());

impl RouteTree {
    #[inline]
    pub(super) fn step_from(&self, patch: PatchId) -> Option<&RouteStep> {
        self.0.find(hash(patch), |step| step.from == patch)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a step, unless its patch has one. Returns whether it did.
    fn add(&mut self, step: RouteStep) -> bool {
        let is_new = self.step_from(step.from).is_none();
        if is_new {
            self.0.insert_unique(hash(step.from), step, |step| hash(step.from));
        }
        is_new
    }

    fn in_order(&self) -> Vec<RouteStep> {
        let mut steps: Vec<_> = self.0.iter().copied().collect();
        steps.sort_unstable_by_key(|step| step.from);
        steps
    }
}

#[inline]
fn hash(patch: PatchId) -> u64 {
    Random::new(patch.0.into()).bits()
}

impl RouteStep {
    #[inline]
    pub(super) fn is_valid(&self, surface: &Surface) -> bool {
        surface.patch(self.from).portals.contains(&self.portal)
    }
}

/// When a destination's tree was created, which decides when it is evicted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct TreeInfo {
    destination: RouteDestination,
    update: u64,
    revision: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct RouteCache {
    trees: HashMap<RouteDestination, Arc<RouteTree>>,
    /// Oldest first.
    by_age: VecDeque<TreeInfo>,
    steps: usize,
}

impl RouteCache {
    #[inline]
    pub(super) fn get(&self, destination: RouteDestination) -> &RouteTree {
        self.trees.get(&destination).map_or(&EMPTY_TREE, |tree| tree)
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// Whether a request needs a search. If so, its destination now has a tree that is not known to be broken.
    pub(super) fn prepare(&mut self, surface: &Surface, request: RouteRequest, update: u64, revision: u64) -> bool {
        let RouteRequest { destination, from } = request;
        let ends = surface.find_patch(from).zip(surface.find_patch(destination.patch));
        if from == destination.patch || ends.is_none_or(|(from, to)| from.region != to.region) {
            return false;
        }
        let tree = self.trees.entry(destination).or_insert_with(|| {
            self.by_age.push_back(TreeInfo { destination, update, revision });
            Arc::default()
        });
        match tree.step_from(from).map(|step| step.is_valid(surface)) {
            Some(true) => return false,
            Some(false) => self.steps -= std::mem::take(tree).len(),
            None => {}
        }
        true
    }

    /// Adds the steps of a new route to a destination's tree.
    pub(super) fn add_branch(&mut self, destination: RouteDestination, branch: &[RouteStep]) {
        if let Some(tree) = self.trees.get_mut(&destination).map(Arc::make_mut) {
            self.steps += branch.iter().filter(|&&step| tree.add(step)).count();
        }
    }

    /// Evicts the oldest trees while there are too many steps. Trees that a change to the map has outdated are also
    /// evicted, a few in each update, to spread the cost of finding them again.
    pub(super) fn evict(&mut self, config: &NavigatorConfig, update: u64, revision: u64) {
        let mut share = self.by_age.len().div_ceil(config.lifetime.max(1) as usize);
        while let Some(oldest) = self.by_age.front() {
            let outdated = oldest.revision != revision && update.wrapping_sub(oldest.update) >= config.lifetime.into();
            if self.steps <= config.capacity as usize && !(outdated && share > 0) {
                break;
            }
            self.steps -= self.trees.remove(&oldest.destination).map_or(0, |tree| tree.len());
            self.by_age.pop_front();
            share = share.saturating_sub(1);
        }
    }
}

impl Serialize for RouteCache {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.by_age.iter().map(|info| (info, self.get(info.destination).in_order())))
    }
}

impl<'de> Deserialize<'de> for RouteCache {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut trees = Self::default();
        for (info, steps) in Vec::<(TreeInfo, Vec<RouteStep>)>::deserialize(deserializer)? {
            trees.steps += steps.len();
            trees.by_age.push_back(info);
            let mut tree = RouteTree::default();
            if !steps.into_iter().all(|step| tree.add(step))
                || trees.trees.insert(info.destination, Arc::new(tree)).is_some()
            {
                return Err(serde::de::Error::custom("the saved routes are repeated"));
            }
        }
        Ok(trees)
    }
}
