//! Maps of provinces, star systems or waypoints.

use serde::{Deserialize, Serialize};

use super::Graph;
use crate::MapError;

/// Regions, numbered from 0, and the borders between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<(u32, f32)>>", into = "Vec<Vec<(u32, f32)>>")]
pub struct RegionGraph {
    /// Each region's neighbours, sorted, with their costs.
    borders: Vec<Vec<(u32, f32)>>,
}

impl RegionGraph {
    /// This many regions, with no borders yet.
    pub fn new(regions: u32) -> Self {
        Self { borders: vec![Vec::new(); regions as usize] }
    }

    /// Opens the border between two regions, both ways, or changes its cost.
    pub fn link(&mut self, a: u32, b: u32, cost: f32) -> Result<(), MapError> {
        if a == b || a.max(b) >= self.places() {
            return Err(MapError::new(format!("{a} and {b} are not two of the map's {} regions", self.places())));
        }
        if !(cost > 0.0 && cost.is_finite()) {
            return Err(MapError::new(format!("the border of {a} and {b} must have a cost above 0, not {cost}")));
        }
        for (from, to) in [(a, b), (b, a)] {
            let borders = &mut self.borders[from as usize];
            match borders.binary_search_by_key(&to, |&(region, _)| region) {
                Ok(known) => borders[known].1 = cost,
                Err(place) => borders.insert(place, (to, cost)),
            }
        }
        Ok(())
    }

    /// Closes the border between two regions, if they have one.
    pub fn unlink(&mut self, a: u32, b: u32) {
        for (from, to) in [(a, b), (b, a)] {
            if let Some(borders) = self.borders.get_mut(from as usize) {
                borders.retain(|&(region, _)| region != to);
            }
        }
    }
}

/// From each region's neighbours and their costs. A border need only be listed on one side.
impl TryFrom<Vec<Vec<(u32, f32)>>> for RegionGraph {
    type Error = MapError;

    fn try_from(borders: Vec<Vec<(u32, f32)>>) -> Result<Self, MapError> {
        let mut graph = Self::new(borders.len() as u32);
        for (from, borders) in (0..).zip(borders) {
            borders.into_iter().try_for_each(|(to, cost)| graph.link(from, to, cost))?;
        }
        Ok(graph)
    }
}

impl From<RegionGraph> for Vec<Vec<(u32, f32)>> {
    fn from(graph: RegionGraph) -> Self {
        graph.borders
    }
}

impl Graph for RegionGraph {
    type Place = u32;

    fn places(&self) -> u32 {
        self.borders.len() as u32
    }

    fn number(&self, region: u32) -> Option<u32> {
        (region < self.places()).then_some(region)
    }

    fn place(&self, number: u32) -> u32 {
        number
    }

    fn links(&self, number: u32, mut visit: impl FnMut(u32, f64)) {
        self.borders[number as usize].iter().for_each(|&(region, cost)| visit(region, cost.into()));
    }
}
