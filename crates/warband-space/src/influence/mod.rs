//! Influence: numbers over a map that are stamped, spread along its links, and fade.

mod blocks;
mod map;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::math;

pub use map::InfluenceMap;

use crate::Graph;

/// Influence weaker than this is rounded to 0.
const MIN_INFLUENCE: f32 = 1e-6;

/// How a layer behaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spread {
    /// The share of influence that crosses a link of cost 1, 0 to 1. Dearer links pass less. Default 0.8.
    pub spread: f32,
    /// The share of influence that is lost in each period, 0 to 1. Default 0.1.
    pub decay: f32,
}

impl Default for Spread {
    fn default() -> Self {
        Self { spread: 0.8, decay: 0.1 }
    }
}

/// One layer of an [`Influence`] or an [`InfluenceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layer(u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LayerData {
    name: String,
    rule: Spread,
    /// The values that queries read.
    values: Vec<f32>,
    /// The stamps that this period collects.
    stamps: Vec<f32>,
    /// The last period's stamps, which this period turns into the next values, place by place.
    next: Vec<f32>,
}

/// Named layers of influence over the places of any [`Graph`].
///
/// Stamp each source once a period; stamps on one place add up. A place then takes the strongest of its stamps, its
/// faded past and what its neighbours pass on. Positive and negative influence spread apart and then cancel.
/// Every update does an equal share of the places, and all new values appear together, so no direction is favoured.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Influence {
    places: u32,
    period: u32,
    phase: u32,
    #[serde(rename = "sheets")]
    layers: Vec<LayerData>,
}

impl Influence {
    /// No layers yet. `period` is the number of updates in which every place is refreshed once, from 1.
    pub fn new(graph: &impl Graph, period: u32) -> Self {
        Self { places: graph.places(), period: period.max(1), phase: 0, layers: Vec::new() }
    }

    /// Adds an empty layer, or gives the layer of this name a new rule.
    pub fn add_layer(&mut self, name: &str, rule: Spread) -> Layer {
        let layer = self.layer(name).unwrap_or_else(|| {
            let empty = || vec![0.0; self.places as usize];
            self.layers.push(LayerData {
                name: name.to_owned(),
                rule,
                values: empty(),
                stamps: empty(),
                next: empty(),
            });
            Layer(self.layers.len() as u32 - 1)
        });
        self.layers[layer.0 as usize].rule = rule;
        layer
    }

    /// Removes a layer. Each that was added after it gets another [`Layer`], which [`layer`](Self::layer) gives.
    pub fn remove_layer(&mut self, name: &str) {
        self.layers.retain(|data| data.name != name);
    }

    /// Whether a period has just ended, and left a layer with no influence and no stamps anywhere.
    pub fn has_faded(&self, layer: Layer) -> bool {
        let is_empty = |data: &LayerData| data.values.iter().chain(&data.stamps).all(|&value| value == 0.0);
        self.phase == 0 && self.layers.get(layer.0 as usize).is_none_or(is_empty)
    }

    /// The layer of this name.
    pub fn layer(&self, name: &str) -> Option<Layer> {
        self.layers.iter().position(|data| data.name == name).map(|index| Layer(index as u32))
    }

    /// Adds to a place. It shows once a whole period has begun and ended. NaN adds nothing.
    #[inline]
    pub fn stamp<G: Graph>(&mut self, graph: &G, layer: Layer, place: G::Place, amount: f32) {
        let data = self.layers.get_mut(layer.0 as usize).filter(|_| !amount.is_nan());
        if let Some(stamp) = data.and_then(|data| data.stamps.get_mut(graph.number(place)? as usize)) {
            *stamp = math::clamp(*stamp + amount, -1e30, 1e30);
        }
    }

    /// The influence at a place, which is 0 off the map.
    #[inline]
    pub fn get<G: Graph>(&self, graph: &G, layer: Layer, place: G::Place) -> f32 {
        graph.number(place).and_then(|number| self.values(layer).get(number as usize)).copied().unwrap_or(0.0)
    }

    /// A layer's values, by [`Graph::number`].
    #[inline]
    pub fn values(&self, layer: Layer) -> &[f32] {
        self.layers.get(layer.0 as usize).map_or(&[], |data| &data.values)
    }

    /// Whether a place is on the front line: `ours` is at least as strong there, and `theirs` stronger one step away.
    pub fn is_front<G: Graph>(&self, graph: &G, ours: Layer, theirs: Layer, place: G::Place) -> bool {
        let advantage = |place| self.get(graph, ours, place) - self.get(graph, theirs, place);
        let mut borders_them = false;
        if let Some(number) =
            graph.number(place).filter(|_| self.get(graph, ours, place) > 0.0 && advantage(place) >= 0.0)
        {
            graph.links(number, |next, _| borders_them |= advantage(graph.place(next)) < 0.0);
        }
        borders_them
    }

    /// Does one tick's share of the work.
    pub fn update(&mut self, graph: &impl Graph) {
        let due = self.due(graph.places());
        let first = self.phase == 0;
        let last = self.phase >= self.period.saturating_sub(1);
        for data in &mut self.layers {
            if first {
                std::mem::swap(&mut data.stamps, &mut data.next);
                data.stamps.fill(0.0);
            }
            data.refresh(graph, due.clone());
            if last {
                std::mem::swap(&mut data.values, &mut data.next);
            }
        }
        self.phase = if last { 0 } else { self.phase + 1 };
    }

    /// The numbers of the places that the next update refreshes.
    fn due(&self, places: u32) -> Range<u32> {
        let mark = |phase: u64| (u64::from(places) * phase / u64::from(self.period.max(1))).min(places.into()) as u32;
        mark(self.phase.into())..mark(u64::from(self.phase) + 1)
    }
}

impl LayerData {
    fn refresh(&mut self, graph: &impl Graph, due: Range<u32>) {
        let share = |x: f32| math::min(math::max(x, 0.0), 1.0);
        let kept = 1.0 - share(self.rule.decay);
        let resistance = 1.0 / share(self.rule.spread) - 1.0;
        let value = |number: u32| self.values.get(number as usize).copied().unwrap_or(0.0);
        for (number, next) in due.clone().zip(self.next.iter_mut().skip(due.start as usize)) {
            let mut most = math::max(value(number), 0.0);
            let mut least = math::min(value(number), 0.0);
            graph.links(number, |neighbour, cost| {
                let passed = value(neighbour) / (1.0 + resistance * cost as f32);
                (most, least) = (math::max(passed, most), math::min(passed, least));
            });
            let sum = math::max(*next, most * kept) + math::min(*next, least * kept);
            *next = if sum.abs() >= MIN_INFLUENCE { sum } else { 0.0 };
        }
    }
}
