//! The fetchers `regions` and `chokepoints`, and the input `region_centre`. All is in the grid's coordinates.

use warband_core::Vec2;
use warband_space::{Cell, Surface};

use super::nearest_open_ground;

/// The most places along either side of the map that `regions` lists for a `spacing`.
const MAX_ACROSS: i32 = 256;

fn region_at(surface: &Surface, point: Vec2) -> Option<u32> {
    surface.layout().region_at(surface, nearest_open_ground(surface, point))
}

pub(super) fn region_centre(surface: &Surface, point: Vec2) -> Option<Vec2> {
    Some(surface.layout().regions[region_at(surface, point)? as usize].centre)
}

/// Each region's centre and number of cells. With a `spacing`, also a lattice of open places with those of their regions.
pub(super) fn regions(surface: &Surface, spacing: Option<f32>, mut visit: impl FnMut(Vec2, f32)) {
    let layout = surface.layout();
    layout.regions.iter().for_each(|region| visit(region.centre, region.cells as f32));
    let Some(spacing) = spacing else { return };
    let end = surface.area().end;
    let step = (spacing as i32).max(1 + (end.x.max(end.y) - 1) / MAX_ACROSS);
    let along = |end: i32| (step.min(end) / 2..end).step_by(step as usize);
    for point in along(end.y).flat_map(|y| along(end.x).map(move |x| Cell::new(x, y).centre())) {
        if let Some(region) = layout.region_at(surface, point) {
            visit(point, layout.regions[region as usize].cells as f32);
        }
    }
}

/// Each chokepoint's centre and width: all, or those that lead out of the region of a point.
pub(super) fn chokepoints(surface: &Surface, bordering: Option<Vec2>, mut visit: impl FnMut(Vec2, f32)) {
    let wanted = bordering.map(|point| region_at(surface, point));
    for chokepoint in &surface.layout().chokepoints {
        if wanted.is_none_or(|region| region.is_some_and(|region| chokepoint.regions.contains(&region))) {
            visit(chokepoint.centre, chokepoint.width);
        }
    }
}
