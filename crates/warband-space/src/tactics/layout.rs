//! Divides a map into open regions and the chokepoints between them, by a watershed of the distance to walls.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use warband_core::Vec2;

use crate::{Cell, Surface};

/// Clearances are in thirds of a cell, in which a diagonal step is nearly 4.
const STRAIGHT: u16 = 3;
const DIAGONAL: u16 = 4;
/// Ground that is nowhere this far from a wall is a nook or a corridor, and belongs to the region beside it.
const LEAST_CLEARANCE: u16 = 3 * STRAIGHT;
/// A passage divides two regions if it is narrower than this many tenths of the narrower of them.
const NARROWING: u32 = 7;
const SIDES: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
const NO_REGION: u32 = u32::MAX;

/// A stretch of open ground that is bounded by walls and chokepoints.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OpenRegion {
    /// The middle of its cell that is furthest from any wall.
    pub centre: Vec2,
    /// How many cells it has.
    pub cells: u32,
}

/// A narrow passage between two regions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chokepoint {
    /// The middle of a cell halfway across it.
    pub centre: Vec2,
    /// Its width in cells, to within one.
    pub width: f32,
    /// The regions that it joins, as indices into [`Layout::regions`].
    pub regions: [u32; 2],
}

/// The regions and chokepoints of a [`Surface`]. See [`Surface::layout`].
#[derive(Clone, Debug)]
pub struct Layout {
    /// The most open first.
    pub regions: Vec<OpenRegion>,
    /// The widest first.
    pub chokepoints: Vec<Chokepoint>,
    /// Each cell's region.
    labels: Vec<u32>,
}

impl Layout {
    pub(crate) fn new(surface: &Surface) -> Self {
        let clearances = clearances(surface);
        let mut cells: Vec<Cell> = surface.area().cells().filter(|&cell| surface.is_open(cell)).collect();
        cells.sort_by_key(|&cell| Reverse(clearances[surface.index(cell)]));
        let mut layout =
            Self { regions: Vec::new(), chokepoints: Vec::new(), labels: vec![NO_REGION; clearances.len()] };
        let mut basins = layout.flood(surface, &cells, &clearances);
        let mut numbers = vec![NO_REGION; basins.0.len()];
        for &cell in &cells {
            let label = &mut layout.labels[surface.index(cell)];
            let number = &mut numbers[basins.root(*label) as usize];
            if *number == NO_REGION {
                *number = layout.regions.len() as u32;
                layout.regions.push(OpenRegion { centre: cell.centre(), cells: 0 });
            }
            *label = *number;
            layout.regions[*number as usize].cells += 1;
        }
        layout.find_chokepoints(surface, &cells, &clearances);
        layout
    }

    /// The index of the region that a point lies in, unless its cell is closed. `surface` is the one that gave this.
    pub fn region_at(&self, surface: &Surface, point: Vec2) -> Option<u32> {
        self.label(surface, Cell::at(point))
    }

    fn label(&self, surface: &Surface, cell: Cell) -> Option<u32> {
        surface.is_open(cell).then(|| self.labels[surface.index(cell)]).filter(|&label| label != NO_REGION)
    }

    /// Labels each cell with a basin, from the most open down, and joins the basins that meet with no narrowing.
    fn flood(&mut self, surface: &Surface, cells: &[Cell], clearances: &[u16]) -> Basins {
        let mut basins = Basins(Vec::new());
        for &cell in cells {
            let clearance = clearances[surface.index(cell)];
            let beside = SIDES.map(|side| Some((cell.offset(side), self.label(surface, cell.offset(side))?)));
            let uphill = beside.into_iter().flatten().max_by_key(|&(cell, _)| clearances[surface.index(cell)]);
            let own = uphill.map_or_else(|| basins.add(clearance), |(_, label)| label);
            beside.into_iter().flatten().for_each(|(_, other)| basins.meet([own, other], clearance));
            self.labels[surface.index(cell)] = own;
        }
        basins
    }

    /// Each stretch of border between two regions gives its most open cell.
    fn find_chokepoints(&mut self, surface: &Surface, cells: &[Cell], clearances: &[u16]) {
        let mut borders: BTreeMap<[u32; 2], Vec<Chokepoint>> = BTreeMap::new();
        for &cell in cells {
            let clearance = clearances[surface.index(cell)];
            let own = self.labels[surface.index(cell)];
            for beside in SIDES.map(|side| cell.offset(side)) {
                let Some(other) = self.label(surface, beside).filter(|&other| other != own) else { continue };
                if clearances[surface.index(beside)] < clearance {
                    continue;
                }
                let regions = [own.min(other), own.max(other)];
                let known = borders.entry(regions).or_default();
                if known.iter().all(|it| it.centre.distance(cell.centre()) > it.width + 2.0) {
                    let width = 2.0 * f32::from(clearance) / f32::from(STRAIGHT) - 1.0;
                    known.push(Chokepoint { centre: cell.centre(), width, regions });
                    self.chokepoints.extend(known.last());
                }
            }
        }
    }
}

/// A union-find of basins: each one's parent, and its greatest clearance. An earlier basin is at least as open.
struct Basins(Vec<(u32, u16)>);

impl Basins {
    fn add(&mut self, clearance: u16) -> u32 {
        let basin = self.0.len() as u32;
        self.0.push((basin, clearance));
        basin
    }

    fn root(&mut self, mut basin: u32) -> u32 {
        while self.0[basin as usize].0 != basin {
            let grandparent = self.0[self.0[basin as usize].0 as usize].0;
            self.0[basin as usize].0 = grandparent;
            basin = grandparent;
        }
        basin
    }

    fn meet(&mut self, basins: [u32; 2], clearance: u16) {
        let [a, b] = basins.map(|basin| self.root(basin));
        let (parent, peak) = &mut self.0[a.max(b) as usize];
        if *peak < LEAST_CLEARANCE || u32::from(clearance) * 10 >= u32::from(*peak) * NARROWING {
            *parent = a.min(b);
        }
    }
}

/// Each cell's chamfer distance to the nearest closed cell, in one pass from each corner.
fn clearances(surface: &Surface) -> Vec<u16> {
    let cells: Vec<Cell> = surface.area().cells().collect();
    let mut clearances: Vec<u16> = cells.iter().map(|&cell| if surface.is_open(cell) { u16::MAX } else { 0 }).collect();
    let mut relax = |cell: Cell, sign: i32| {
        let through = |(x, y, step): (i32, i32, u16)| {
            let from = cell.offset((x * sign, y * sign));
            if surface.is_open(from) { clearances[surface.index(from)].saturating_add(step) } else { step }
        };
        let steps = [(-1, 0, STRAIGHT), (0, -1, STRAIGHT), (-1, -1, DIAGONAL), (1, -1, DIAGONAL)].map(through);
        let own = &mut clearances[surface.index(cell)];
        *own = steps.into_iter().fold(*own, u16::min);
    };
    cells.iter().for_each(|&cell| relax(cell, 1));
    cells.iter().rev().for_each(|&cell| relax(cell, -1));
    clearances
}
