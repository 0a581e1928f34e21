//! The routes that are kept: for each destination, the gate to take from each patch that has asked.
//!
//! A change to the map touches nothing here. A step counts only while its patch still has that very gate, so whatever
//! is followed is a real route, and a tree is thrown away when a walker finds it broken.

use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::{HashMap, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use warband_core::Random;

use super::{NavigatorConfig, Request};
use crate::surface::{Gate, PatchId};
use crate::{Class, Surface};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Destination {
    pub(super) class: Class,
    pub(super) patch: PatchId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Step {
    pub(super) from: PatchId,
    pub(super) gate: Gate,
    /// The cost of the rest of the route, from the middle of the patch.
    pub(super) remaining: u32,
}

/// The steps towards one destination, by the patch that each leaves.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree(HashTable<Step>);

static BARE: Tree = Tree(HashTable::new());

impl Tree {
    #[inline]
    pub(super) fn step_from(&self, patch: PatchId) -> Option<&Step> {
        self.0.find(hash(patch), |step| step.from == patch)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Adds a step, unless its patch has one. Gives whether it did.
    fn add(&mut self, step: Step) -> bool {
        let is_new = self.step_from(step.from).is_none();
        if is_new {
            self.0.insert_unique(hash(step.from), step, |step| hash(step.from));
        }
        is_new
    }

    fn in_order(&self) -> Vec<Step> {
        let mut steps: Vec<_> = self.0.iter().copied().collect();
        steps.sort_unstable_by_key(|step| step.from);
        steps
    }
}

#[inline]
fn hash(patch: PatchId) -> u64 {
    Random::new(patch.0.into()).bits()
}

impl Step {
    #[inline]
    pub(super) fn holds(&self, surface: &Surface) -> bool {
        surface.patch(self.from).gates.contains(&self.gate)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Planting {
    destination: Destination,
    update: u64,
    revision: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Trees {
    trees: HashMap<Destination, Arc<Tree>>,
    /// Oldest first.
    plantings: VecDeque<Planting>,
    steps: usize,
}

impl Trees {
    #[inline]
    pub(super) fn get(&self, destination: Destination) -> &Tree {
        self.trees.get(&destination).map_or(&BARE, |tree| tree)
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// Whether a request needs a search. If so, its destination now has a tree that is not known to be broken.
    pub(super) fn prepare(&mut self, surface: &Surface, request: Request, update: u64, revision: u64) -> bool {
        let Request { destination, from } = request;
        let ends = surface.find_patch(from).zip(surface.find_patch(destination.patch));
        if from == destination.patch || ends.is_none_or(|(from, to)| from.region != to.region) {
            return false;
        }
        let tree = self.trees.entry(destination).or_insert_with(|| {
            self.plantings.push_back(Planting { destination, update, revision });
            Arc::default()
        });
        match tree.step_from(from).map(|step| step.holds(surface)) {
            Some(true) => return false,
            Some(false) => self.steps -= std::mem::take(tree).len(),
            None => {}
        }
        true
    }

    pub(super) fn graft(&mut self, destination: Destination, branch: &[Step]) {
        if let Some(tree) = self.trees.get_mut(&destination).map(Arc::make_mut) {
            self.steps += branch.iter().filter(|&&step| tree.add(step)).count();
        }
    }

    /// Drops the oldest trees while there are too many steps, and an even share of those that a changed map has outdated.
    pub(super) fn retire(&mut self, config: &NavigatorConfig, update: u64, revision: u64) {
        let mut share = self.plantings.len().div_ceil(config.lifetime.max(1) as usize);
        while let Some(oldest) = self.plantings.front() {
            let outdated = oldest.revision != revision && update.wrapping_sub(oldest.update) >= config.lifetime.into();
            if self.steps <= config.capacity as usize && !(outdated && share > 0) {
                break;
            }
            self.steps -= self.trees.remove(&oldest.destination).map_or(0, |tree| tree.len());
            self.plantings.pop_front();
            share = share.saturating_sub(1);
        }
    }
}

impl Serialize for Trees {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(self.plantings.iter().map(|planting| (planting, self.get(planting.destination).in_order())))
    }
}

impl<'de> Deserialize<'de> for Trees {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut trees = Self::default();
        for (planting, steps) in Vec::<(Planting, Vec<Step>)>::deserialize(deserializer)? {
            trees.steps += steps.len();
            trees.plantings.push_back(planting);
            let mut tree = Tree::default();
            if !steps.into_iter().all(|step| tree.add(step))
                || trees.trees.insert(planting.destination, Arc::new(tree)).is_some()
            {
                return Err(serde::de::Error::custom("the saved routes are repeated"));
            }
        }
        Ok(trees)
    }
}
