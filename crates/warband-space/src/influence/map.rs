//! Influence over a square map, in coarse blocks and world positions.

use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use super::blocks::BlockGraph;
use super::{Influence, Layer, Spread};
use crate::{Area, Cell, Graph, Spots, Surface};

/// [`Influence`] over square blocks of a grid. It spreads from block to block where a mover could cross.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InfluenceMap {
    blocks: BlockGraph,
    influence: Influence,
}

impl InfluenceMap {
    /// No layers yet. `block` is the side of a block in cells, and `period` the updates that refresh each once; both from 1.
    pub fn new(surface: &Surface, block: u16, period: u32) -> Self {
        let blocks = BlockGraph::new(surface, block);
        Self { influence: Influence::new(&blocks, period), blocks }
    }

    /// Whether it has the blocks that [`new`](Self::new) would give it. Check this after loading one from a file.
    pub fn fits(&self, surface: &Surface, block: u16) -> bool {
        self.influence.places == self.blocks.places() && self.blocks.cover(surface, block)
    }

    /// Adds an empty layer, or gives the layer of this name a new rule. A step to the next block costs 1.
    pub fn add_layer(&mut self, name: &str, rule: Spread) -> Layer {
        self.influence.add_layer(name, rule)
    }

    /// See [`Influence::remove_layer`].
    pub fn remove_layer(&mut self, name: &str) {
        self.influence.remove_layer(name);
    }

    /// See [`Influence::has_faded`].
    pub fn has_faded(&self, layer: Layer) -> bool {
        self.influence.has_faded(layer)
    }

    /// The layer of this name.
    pub fn layer(&self, name: &str) -> Option<Layer> {
        self.influence.layer(name)
    }

    /// Adds to the block that holds a point. Stamp each source once a period.
    #[inline]
    pub fn stamp(&mut self, layer: Layer, point: Vec2, amount: f32) {
        self.influence.stamp(&self.blocks, layer, self.blocks.at(point), amount);
    }

    /// Adds `amount` at a point and less and less out to `radius`, through walls too, as for a tower's range.
    pub fn stamp_disc(&mut self, layer: Layer, point: Vec2, radius: f32, amount: f32) {
        let middle = self.blocks.at(point);
        let reach = radius / self.blocks.side();
        for block in Area::from(middle).grown(reach as u32).within(self.area()).cells() {
            let share = if block == middle { 1.0 } else { 1.0 - block.centre().distance(middle.centre()) / reach };
            self.influence.stamp(&self.blocks, layer, block, amount * math::max(share, 0.0));
        }
    }

    /// The influence in the block that holds a point, which is 0 off the map.
    #[inline]
    pub fn get(&self, layer: Layer, point: Vec2) -> f32 {
        self.influence.get(&self.blocks, layer, self.blocks.at(point))
    }

    /// The direction in which influence rises, or zero where it is level.
    pub fn uphill(&self, layer: Layer, point: Vec2) -> Vec2 {
        let block = self.blocks.at(point);
        let mut slope = Vec2::ZERO;
        let value = |block| self.influence.get(&self.blocks, layer, block);
        if let Some(number) = self.blocks.number(block) {
            self.blocks.links(number, |next, length| {
                let next = self.blocks.place(next);
                slope += (next.centre() - block.centre()) * ((value(next) - value(block)) / (length * length) as f32);
            });
        }
        crate::steering::direction_or(slope, Vec2::ZERO)
    }

    /// Replaces `out` with open points on the front line, nearest to `from` first. See [`Influence::is_front`].
    pub fn front_line(&self, surface: &Surface, sides: [Layer; 2], from: Vec2, spots: &Spots, out: &mut Vec<Vec2>) {
        let [ours, theirs] = sides;
        let side = self.blocks.side();
        let on_front = |block: Cell| self.influence.is_front(&self.blocks, ours, theirs, block);
        let stand = |block: Cell| surface.nearest_open(block.centre() * side, side, surface.region(from));
        let in_blocks = Spots { radius: spots.radius / side, ..*spots };
        in_blocks.gather(self.area(), from / side, on_front, stand, out);
    }

    /// Refreshes one tick's share of the blocks, which also picks up changes to the map under them.
    pub fn update(&mut self, surface: &Surface) {
        self.blocks.update_links(surface, self.influence.due(self.blocks.places()));
        self.influence.update(&self.blocks);
    }

    fn area(&self) -> Area {
        Area { min: Cell::new(0, 0), end: self.blocks.place(self.blocks.places().saturating_sub(1)).offset((1, 1)) }
    }
}
