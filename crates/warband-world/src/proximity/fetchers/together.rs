//! Answers the queries of many agents to one fetcher together.
//!
//! The index does that alone for points in one layer. Among several layers, or things with a size,
//! it lists candidates, which are then measured from edge to edge.

use warband_core::{Entity, Footprint, Name, Spare, Vec2};
use warband_expr::{Lane, QueryPattern};
use warband_space::NeighbourQueries;

use super::{IN_VIEW, STRANGERS, SpatialFetch, WITHIN, radius_of, tag_of};
use crate::proximity::Proximity;
use crate::proximity::layer::Layer;
use crate::proximity::search::{is_within, rank};

/// The targets of some agents' lists, and where each list ends.
type Lists<'a> = (&'a mut Vec<Entity>, &'a mut Vec<u32>);

/// Where some agents are, how large, and their sides if those matter.
pub(super) struct Askers<'a> {
    agents: &'a [Entity],
    centres: [Vec2; Askers::MAX],
    sizes: [Vec2; Askers::MAX],
    sides: [Entity; Askers::MAX],
    has_sizes: bool,
}

impl<'a> Askers<'a> {
    pub(super) const MAX: usize = 64;

    #[inline]
    pub(super) fn new() -> Self {
        Self {
            agents: &[],
            centres: [Vec2::MISSING; _],
            sizes: [Vec2::ZERO; _],
            sides: [Entity::NONE; _],
            has_sizes: false,
        }
    }

    pub(super) fn read(&mut self, SpatialFetch { fetcher, reader, .. }: &SpatialFetch<'_>, agents: &'a [Entity]) {
        self.agents = agents;
        if let Some(position) = reader.program.position() {
            reader.attributes(position, agents, Lane::Positions(&mut self.centres[..agents.len()]));
        }
        if let Some(side) = reader.proximity.tables.side.filter(|_| *fetcher == STRANGERS) {
            reader.attributes(side, agents, Lane::Ids(&mut self.sides[..agents.len()]));
        }
        if let Some(footprint) = reader.footprint {
            reader.attributes(footprint, agents, Lane::Positions(&mut self.sizes[..agents.len()]));
            self.has_sizes = (0..agents.len()).any(|row| self.footprint(row).has_size());
        }
    }

    /// One's footprint and side.
    #[inline]
    pub(super) fn get(&self, row: usize) -> (Footprint, Entity) {
        (self.footprint(row), self.sides[row])
    }

    #[inline]
    fn footprint(&self, row: usize) -> Footprint {
        Footprint::new(self.centres[row], self.sizes[row])
    }
}

/// What may be among the nearest of some agents.
#[derive(Default)]
struct Candidates {
    ids: Vec<Entity>,
    /// Where each list ends. There is one for each layer and, within that, for each agent.
    ends: Vec<u32>,
    positions: Vec<Vec2>,
    sizes: Vec<Vec2>,
    /// The [`rank`] of each of one agent's that is near enough.
    ranks: Vec<u128>,
}

impl<'a> SpatialFetch<'a> {
    pub(super) fn can_answer_together(&self, pattern: QueryPattern<'_>) -> bool {
        let (first, is_by_side) = (pattern.query(), self.fetcher == STRANGERS);
        // Agents are mostly alike in this. One that is a point gains nothing, if it lists all among things with a size.
        let has_size = || self.reader.footprint_of(first.agent()).has_size();
        (self.fetcher != IN_VIEW && self.made_with.is_none() && !pattern.has_expensive_filter())
            && self.search.masks_suffice(radius_of(self.fetcher, first), is_by_side, first.has_filter())
            && (first.nearest().is_some() || !self.search.layers(is_by_side).any(Layer::has_sizes) || has_size())
    }

    /// Adds the lists of up to [`Askers::MAX`] agents, as [`warband_expr::Queries::answer_together`] wants them.
    pub(super) fn answer_together(&self, pattern: QueryPattern<'_>, agents: &[Entity], out: Lists<'_>) {
        let first = pattern.query();
        let askers = &mut Askers::new();
        askers.read(self, agents);
        let radii = &mut [radius_of(self.fetcher, first); Askers::MAX][..agents.len()];
        for (radius, &agent) in radii.iter_mut().zip(if pattern.is_shared() { &[] } else { agents }) {
            *radius = pattern.with_query(agent, |query| radius_of(self.fetcher, query));
        }
        let nearest = first.nearest().map(|count| if first.has_filter() { usize::MAX } else { count });
        if let Some(layer) = self.search.layer_of_points(self.fetcher == STRANGERS).filter(|_| !askers.has_sizes) {
            return self.ask(layer, pattern, askers, (radii, nearest), out);
        }
        thread_local!(static SPARE: Spare<Candidates> = const { Spare::new() });
        SPARE.with(|spare| spare.lend(|it| self.answer_by_edges(pattern, askers, (radii, nearest), it, out)));
    }

    /// Adds what one layer has for each agent, by the distances between middles.
    fn ask(
        &self,
        layer: &Layer,
        pattern: QueryPattern<'_>,
        askers: &Askers<'_>,
        (radii, nearest): (&[f32], Option<usize>),
        out: Lists<'_>,
    ) {
        let (is_by_side, len) = (self.fetcher == STRANGERS, askers.agents.len());
        let (mut masks, mut also) = ([0; Askers::MAX], [0; Askers::MAX]);
        for ((mask, also), &side) in masks.iter_mut().zip(&mut also).zip(&askers.sides[..len]) {
            (*mask, *also) = self.search.masks(layer, is_by_side.then_some(side));
        }
        let queries = NeighbourQueries {
            centres: &askers.centres[..len],
            radii,
            masks: &masks[..len],
            also: (is_by_side && tag_of(self.fetcher, pattern.query()) != Name::NONE).then_some(&also[..len]),
            // No agent is a stranger to itself.
            except: (self.fetcher == WITHIN).then_some(askers.agents),
            nearest,
        };
        layer.neighbours.find_each(queries, out, &mut |row, targets| self.add_alone(pattern, askers, row, targets));
    }

    /// Adds the list of one agent, by a search of its own.
    fn add_alone(&self, pattern: QueryPattern<'_>, askers: &Askers<'_>, row: usize, targets: &mut Vec<Entity>) {
        Proximity::with_spare(|found| {
            pattern.with_query(askers.agents[row], |query| self.find(query, askers.get(row), found));
            targets.extend(found.iter().map(|found| found.id));
        });
    }

    /// Adds each agent's list from its candidates. For the nearest of things with sizes, only those close by are
    /// candidates, and an agent for which they are too few is searched for alone.
    fn answer_by_edges(
        &self,
        pattern: QueryPattern<'_>,
        askers: &Askers<'_>,
        (radii, nearest): (&[f32], Option<usize>),
        candidates: &mut Candidates,
        (targets, ends): Lists<'_>,
    ) {
        let count = nearest.unwrap_or(usize::MAX);
        let close = &mut [0.0; Askers::MAX][..radii.len()];
        close.copy_from_slice(radii);
        for layer in self.search.layers(self.fetcher == STRANGERS) {
            if count < usize::MAX && (askers.has_sizes || layer.has_sizes()) {
                close.iter_mut().for_each(|radius| *radius = layer.neighbours.first_reach(*radius));
            }
        }
        self.list_candidates(pattern, askers, (close, nearest), candidates);
        for (row, (&close, &radius)) in close.iter().zip(radii).enumerate() {
            let near = candidates.within(askers, row, (close, nearest.is_some()));
            if near.len() < count && close < radius {
                self.add_alone(pattern, askers, row, targets);
            } else {
                targets.extend(near.take(count));
            }
            ends.push(targets.len() as u32);
        }
    }

    fn list_candidates(
        &self,
        pattern: QueryPattern<'_>,
        askers: &Askers<'_>,
        (radii, nearest): (&[f32], Option<usize>),
        Candidates { ids, ends, positions, sizes, .. }: &mut Candidates,
    ) {
        ids.clear();
        ends.clear();
        for layer in self.search.layers(self.fetcher == STRANGERS) {
            let in_layer = Self { search: self.search.limited_to(layer), ..*self };
            if askers.has_sizes || layer.has_sizes() {
                let mut reaches = [0.0; Askers::MAX];
                for (row, &radius) in radii.iter().enumerate() {
                    let from = askers.footprint(row);
                    // A point's unsorted list has the order in which its own search finds things. NaN leads to that search.
                    reaches[row] = match (from.has_size() || nearest.is_some(), layer.has_sizes()) {
                        (true, _) => layer.reach(from, radius),
                        (false, true) => f32::NAN,
                        (false, false) => radius,
                    };
                }
                let all = nearest.and(Some(usize::MAX));
                in_layer.ask(layer, pattern, askers, (&reaches[..radii.len()], all), (ids, ends));
            } else {
                in_layer.ask(layer, pattern, askers, (radii, nearest), (ids, ends));
            }
        }
        for (attribute, values) in [(self.reader.program.position(), positions), (self.reader.footprint, sizes)] {
            values.clear();
            values.resize(ids.len(), Vec2::MISSING);
            attribute.inspect(|&attribute| self.reader.attributes(attribute, ids, Lane::Positions(values)));
        }
    }
}

impl Candidates {
    /// Those of one agent's that are within a radius of it, in the order of a search of its own. If that is not nearest
    /// first, it is by layer, and then by id for an agent with a size.
    #[inline]
    fn within(
        &mut self,
        askers: &Askers<'_>,
        row: usize,
        (radius, is_nearest_first): (f32, bool),
    ) -> impl ExactSizeIterator<Item = Entity> {
        let Self { ids, ends, positions, sizes, ranks } = self;
        let from = askers.footprint(row);
        ranks.clear();
        for list in (row..ends.len()).step_by(askers.agents.len()) {
            let start = ends.get(list.wrapping_sub(1)).map_or(0, |&end| end as usize);
            for at in start..ends[list] as usize {
                let distance_squared = from.distance_squared(Footprint::new(positions[at], sizes[at]));
                let key = match (is_nearest_first, from.has_size()) {
                    (true, _) => distance_squared.to_bits(),
                    (false, true) => list as u32,
                    (false, false) => at as u32,
                };
                ranks.extend(is_within(distance_squared, radius).then_some(rank(key, ids[at])));
            }
        }
        ranks.sort_unstable();
        // A search that measures each entity instead of asking the index gives those of every layer.
        ranks.dedup();
        ranks.iter().map(|&rank| Entity(rank as u64))
    }
}
