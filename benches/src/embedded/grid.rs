//! The uniform grid of the hand-written AIs.

use std::ops::Range;

use warband::Vec2;

use super::world::Game;

#[derive(Default)]
pub(super) struct Grid {
    /// The width of a cell, and the range of every query.
    range: f32,
    width: usize,
    starts: Vec<u32>,
    /// Position, id and side.
    entries: Vec<(Vec2, u32, u32)>,
}

impl Grid {
    pub(super) fn fill(&mut self, game: &Game, ids: Range<usize>, range: f32) {
        (self.range, self.width) = (range, (game.size / range) as usize + 1);
        self.starts.clear();
        self.starts.resize(self.width * self.width + 2, 0);
        self.entries.resize(ids.len(), (Vec2::ZERO, 0, 0));
        let width = self.width;
        let cell = |at: Vec2| (at.y / range) as usize * width + (at.x / range) as usize;
        game.units[ids.clone()].iter().for_each(|unit| self.starts[cell(unit.at) + 2] += 1);
        (1..self.starts.len()).for_each(|index| self.starts[index] += self.starts[index - 1]);
        for (id, unit) in ids.clone().zip(&game.units[ids]) {
            let next = &mut self.starts[cell(unit.at) + 1];
            self.entries[*next as usize] = (unit.at, id as u32, unit.side as u32);
            *next += 1;
        }
    }

    /// Visits the id, side and squared distance of all in the nine cells around a place.
    #[inline(always)]
    pub(super) fn around(&self, from: Vec2, mut visit: impl FnMut(u32, u32, f32)) {
        let (x, y) = ((from.x / self.range) as usize, (from.y / self.range) as usize);
        for row in y.saturating_sub(1)..=(y + 1).min(self.width - 1) {
            let start = self.starts[row * self.width + x.saturating_sub(1)] as usize;
            let end = self.starts[row * self.width + (x + 2).min(self.width)] as usize;
            for &(at, id, side) in &self.entries[start..end] {
                visit(id, side, at.distance_squared(from));
            }
        }
    }

    /// The nearest in range whose id and side pass, with the square of its distance.
    pub(super) fn nearest(&self, from: Vec2, passes: impl Fn(u32, u32) -> bool) -> Option<(u32, f32)> {
        let mut best = (u32::MAX, self.range * self.range);
        self.around(from, |id, side, squared| {
            if squared <= best.1 && passes(id, side) {
                best = (id, squared);
            }
        });
        (best.0 != u32::MAX).then_some(best)
    }
}
