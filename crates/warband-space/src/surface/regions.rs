//! Which parts of a surface connect, kept up as cells change.

use std::cmp::Reverse;

use warband_core::{Vec2, math};

use super::Surface;
use super::patches::{PatchId, Patches};
use super::sector_mask::SECTOR;
use crate::{Area, Cell};

/// Open cells that can all be reached from each other. Ids hold until the map next changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(u32);

impl Region {
    pub(super) const UNKNOWN: Self = Self(u32::MAX);
}

impl Surface {
    /// The region of a point, unless its cell is closed.
    #[inline]
    pub fn region(&self, point: Vec2) -> Option<Region> {
        let cell = Cell::at(point);
        match self.is_open(cell).then(|| self.sole_regions[self.sector_at(cell)])? {
            Region::UNKNOWN => self.patch_at(cell).map(|id| self.patch(id).region),
            region => Some(region),
        }
    }

    /// Whether a route joins two points.
    #[inline]
    pub fn connected(&self, a: Vec2, b: Vec2) -> bool {
        self.region(a).is_some_and(|region| self.region(b) == Some(region))
    }

    /// The region with the most cells, unless no cell is open.
    pub fn largest_region(&self) -> Option<Region> {
        self.largest
    }

    /// The number of cells in a region.
    pub fn region_size(&self, region: Region) -> u32 {
        self.region_sizes.get(region.0 as usize).copied().unwrap_or(0)
    }

    /// The point itself if it lies in the largest region, or else the middle of that region's nearest cell.
    pub fn snap(&self, point: Vec2) -> Option<Vec2> {
        self.nearest_open(point, f32::INFINITY, Some(self.largest?))
    }

    /// The point itself if it is open, or else the middle of the nearest open cell within `radius`; in `region`, if given.
    ///
    /// A point outside the map counts as lying on its edge.
    pub fn nearest_open(&self, point: Vec2, radius: f32, region: Option<Region>) -> Option<Vec2> {
        let wanted = |found: Region| region.is_none_or(|region| region == found);
        if self.region(point).is_some_and(wanted) {
            return Some(point);
        }
        if point.is_missing() || self.largest.is_none() {
            return None;
        }
        let point = self.clamped(point);
        let mut reach = 2;
        loop {
            let cells = self.cells_within(Area::from(Cell::at(point)).grown(reach), wanted);
            // Positive floats have the same order as their bits.
            let nearest = cells.map(Cell::centre).min_by_key(|centre| centre.distance_squared(point).to_bits());
            let exhausted = reach as f32 >= radius || reach > self.width.max(self.height);
            if exhausted || nearest.is_some_and(|centre| centre.distance(point) <= reach as f32) {
                return nearest.filter(|centre| centre.distance(point) <= radius);
            }
            reach *= 2;
        }
    }

    /// The nearest point of the map.
    pub(super) fn clamped(&self, point: Vec2) -> Vec2 {
        Vec2::new(math::clamp(point.x, 0.0, self.width as f32), math::clamp(point.y, 0.0, self.height as f32))
    }

    pub(super) fn cells_within(
        &self,
        area: Area,
        wanted: impl Fn(Region) -> bool + Copy,
    ) -> impl Iterator<Item = Cell> {
        self.sector_origins(area).flat_map(move |origin| {
            let part = Area::new(origin, SECTOR as u32, SECTOR as u32).within(area);
            let patches = self.sectors[self.sector_at(origin)].iter().filter(move |patch| wanted(patch.region));
            patches.flat_map(move |patch| part.cells().filter(|&cell| patch.shape.contains(cell)))
        })
    }

    /// Rebuilds the patches of a changed area. Regions are numbered again only if patches now connect differently.
    pub(super) fn reconnect(&mut self, area: Area) {
        let links = self.links(area);
        let before: Vec<_> = self.patch_ids(area).map(|id| (id, self.patch(id).region, self.patch(id).size)).collect();
        self.sector_origins(area).for_each(|origin| self.divide(origin));
        // Dividing a sector may renumber any of its patches, and so affects the portals of every sector beside it.
        self.sector_origins(area.grown(SECTOR as u32)).for_each(|origin| self.find_portals(origin));
        if self.patch_ids(area).eq(before.iter().map(|&(id, ..)| id)) && self.links(area) == links {
            for (id, region, size) in before {
                let patch = &mut self.sectors[id.sector()][id.label()];
                patch.region = region;
                let total = &mut self.region_sizes[region.0 as usize];
                *total = *total + u32::from(patch.size) - u32::from(size);
            }
        } else {
            self.number_regions();
        }
        let regions = (0..self.region_sizes.len() as u32).map(Region);
        self.largest = regions.min_by_key(|&region| Reverse(self.region_size(region)));
    }

    fn patch_ids(&self, area: Area) -> impl Iterator<Item = PatchId> {
        let sectors = self.sector_origins(area).map(|origin| self.sector_at(origin));
        sectors.flat_map(|sector| (0..self.sectors[sector].len()).map(move |label| PatchId::new(sector, label)))
    }

    fn links(&self, area: Area) -> Vec<(PatchId, PatchId)> {
        let leaving = |id| self.patch(id).portals.iter().map(move |portal| (id, portal.to));
        let mut links: Vec<_> = self.patch_ids(area).flat_map(leaving).collect();
        links.sort_unstable();
        links.dedup();
        links
    }

    fn number_regions(&mut self) {
        self.sectors.iter_mut().flatten().for_each(|patch| patch.region = Region::UNKNOWN);
        self.region_sizes.clear();
        let mut stack = Vec::new();
        for seed in self.patch_ids(self.area()).collect::<Vec<_>>() {
            let region = Region(self.region_sizes.len() as u32);
            let mut size = 0;
            stack.push(seed);
            while let Some(id) = stack.pop() {
                let patch = &mut self.sectors[id.sector()][id.label()];
                if patch.region == Region::UNKNOWN {
                    patch.region = region;
                    size += u32::from(patch.size);
                    stack.extend(patch.portals.iter().map(|portal| portal.to));
                }
            }
            self.region_sizes.extend((size > 0).then_some(size));
        }
        let sole = |patches: &Patches| {
            let first = patches.first().map(|patch| patch.region);
            first.filter(|&first| patches.iter().all(|patch| patch.region == first)).unwrap_or(Region::UNKNOWN)
        };
        self.sole_regions = self.sectors.iter().map(sole).collect();
    }
}
