//! Finds the entities near a place.

use warband_core::{Entity, Footprint, Name, Vec2};
use warband_expr::Lane;
use warband_space::{Found, Neighbour};

use super::index::LAYERS;
use super::layer::Layer;
use super::{Among, Proximity};
use crate::{KindId, WorldReader};

/// If a tag has no more entities than this, measuring the distance to each is faster than searching the index.
pub(super) const FEW: usize = 24;
/// If fewer than one entity in this many has a tag, the tag is likely to rule out more of the index than a side does.
const RARE: usize = 8;
/// Widens a search, so that rounding leaves out nothing that is exactly at its limit.
const ROUNDING_MARGIN: f32 = 1.001;

/// What all searches for one tag have in common.
pub(super) struct TagSearch<'a> {
    proximity: &'a Proximity,
    reader: &'a WorldReader<'a>,
    tag: Name,
    /// The kinds that have it.
    kinds: &'a [KindId],
    /// How many entities have the tag.
    tagged: usize,
    bits: u64,
    /// Whether no other tag has its bit.
    is_exact: bool,
    /// The layers that have any of them, unless they are few.
    layers: [Option<&'a Layer>; LAYERS],
}

/// What one search is for, besides its tag.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) from: Footprint,
    pub(super) radius: f32,
    pub(super) nearest: Option<usize>,
    pub(super) not_side: Option<Entity>,
    pub(super) except: Entity,
}

impl Proximity {
    /// Replaces `out` with the game's entities within `radius` of `from`, edge to edge, that `among` and `filter` let
    /// through. With `nearest`, they are that many at most, nearest first and then by id.
    #[inline]
    pub fn find(
        &self,
        reader: &WorldReader<'_>,
        (from, radius): (impl Into<Footprint>, f32),
        nearest: Option<usize>,
        Among { tag, not_side, except }: Among,
        filter: impl FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        self.search_for(tag, reader).find(Wanted { from: from.into(), radius, nearest, not_side, except }, filter, out);
    }

    pub(super) fn search_for<'a>(&'a self, tag: Name, reader: &'a WorldReader<'a>) -> TagSearch<'a> {
        let mut search = TagSearch {
            proximity: self,
            reader,
            tag,
            kinds: &[],
            tagged: 0,
            bits: u64::MAX,
            is_exact: true,
            layers: [None; _],
        };
        let mut has_any = [tag == Name::NONE; LAYERS];
        if tag == Name::NONE {
            search.tagged = usize::MAX;
        } else if let Some(indexed) = self.tables.tags.get(&tag) {
            (search.bits, search.is_exact) = (indexed.bit, indexed.is_exact);
            search.kinds = &indexed.kinds;
            for kind in &indexed.kinds {
                let members = &self.members[kind.index()];
                search.tagged += members.len();
                has_any[self.tables.layers[kind.index()]] |= !members.is_empty();
            }
        }
        for number in (0..LAYERS).filter(|&number| has_any[number] && search.tagged > FEW) {
            search.layers[number] = self.layer(number, reader);
        }
        search
    }
}

impl TagSearch<'_> {
    /// As [`Proximity::find`].
    #[inline(always)]
    pub(super) fn find(&self, wanted: Wanted, mut filter: impl FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        out.clear();
        let Wanted { from, radius, nearest, not_side, except } = wanted;
        if let Some(count) = nearest.filter(|_| radius == f32::INFINITY && self.is_scarce()) {
            return self.find_among_scarce(wanted, count, &mut filter, out);
        }
        // Most searches are for the nearest points in one layer, and the index can answer those alone.
        if let [Some(layer), None] | [None, Some(layer)] = self.layers
            && let Some(count) = nearest
            && let Some(mask) = self.exact_mask(layer, not_side)
            && (layer.sized.is_empty() && !from.has_size())
        {
            let passes = |it: &Neighbour| it.id != except && filter(it.id, it.position);
            layer.neighbours.add_nearest(from.centre, radius, count, mask, passes, out);
        } else {
            self.find_anywhere(wanted, filter, out);
        }
    }

    /// Whether the index would pass over more entities on its way to one with the tag than have the tag.
    fn is_scarce(&self) -> bool {
        self.tagged.saturating_mul(self.tagged) <= self.layers.iter().flatten().map(|it| it.neighbours.len()).sum()
            && self.tagged > FEW
    }

    /// With no limit to its radius, a search of the index that `filter` never satisfies would go through all of it.
    #[inline(never)]
    fn find_among_scarce(
        &self,
        wanted: Wanted,
        mut count: usize,
        filter: &mut dyn FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        for &slot in self.kinds.iter().flat_map(|kind| &self.proximity.members[kind.index()]) {
            let at = self.layers.iter().flatten().find_map(|layer| layer.position(slot));
            out.extend(at.and_then(|at| self.measure(wanted, self.reader.entities.entity(slot), at)));
        }
        keep_nearest(out, 0, Some(usize::MAX));
        out.retain(|it| {
            let is_kept =
                count > 0 && it.id != wanted.except && self.is_stranger(wanted, it.id) && filter(it.id, it.position);
            count -= usize::from(is_kept);
            is_kept
        });
    }

    /// The mask that lets through just those of the right tag and side, if there is one.
    #[inline(always)]
    fn exact_mask(&self, layer: &Layer, not_side: Option<Entity>) -> Option<u64> {
        let Some(own) = not_side else { return self.is_exact.then_some(self.bits) };
        let (bits, is_exact) = layer.other_sides(own);
        (is_exact && self.tag == Name::NONE).then_some(bits)
    }

    #[inline(never)]
    fn find_anywhere(&self, wanted: Wanted, mut filter: impl FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        if self.tagged <= FEW {
            return self.find_among_few(wanted, &mut filter, out);
        }
        let mut is_sorted = true;
        for layer in self.layers.iter().flatten() {
            let earlier = out.len();
            self.find_in(layer, wanted, &mut filter, out);
            is_sorted &= earlier == 0 || earlier == out.len();
        }
        if !is_sorted {
            keep_nearest(out, 0, wanted.nearest);
        }
    }

    #[inline(never)]
    fn find_among_few(&self, wanted: Wanted, filter: &mut impl FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        let reader = self.reader;
        let Some(position) = reader.program.position() else { return };
        let mut positions = [Vec2::MISSING; FEW];
        for ids in self.kinds.iter().map(|kind| &self.proximity.few[kind.index()]).filter(|ids| !ids.is_empty()) {
            reader.attributes(position, ids, Lane::Positions(&mut positions[..ids.len()]));
            for found in ids.iter().zip(&positions).filter_map(|(&id, &at)| self.measure(wanted, id, at)) {
                if found.id != wanted.except && self.is_stranger(wanted, found.id) && filter(found.id, found.position) {
                    out.push(found);
                }
            }
        }
        keep_nearest(out, 0, wanted.nearest);
    }

    #[inline(always)]
    fn find_in(
        &self,
        layer: &Layer,
        wanted: Wanted,
        filter: &mut impl FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        let Wanted { from, radius, nearest, not_side, except } = wanted;
        let centre = from.centre;
        let (side_bits, side_is_exact) = not_side.map_or((u64::MAX, true), |own| layer.other_sides(own));
        // The index skips what shares no bit with one mask, so it is given the one that rules out more.
        let is_by_tag = not_side.is_none() || self.tagged < layer.neighbours.len() / RARE;
        let (mask, other_mask) = if is_by_tag { (self.bits, side_bits) } else { (side_bits, self.bits) };
        let is_mask_enough = self.exact_mask(layer, not_side).is_some();
        let mut passes = |it: &Neighbour| {
            it.id != except
                && (is_mask_enough || it.mask & other_mask != 0 && self.is_truly(wanted, side_is_exact, it.id))
                && filter(it.id, it.position)
        };
        let first = out.len();
        match nearest {
            Some(count) => layer.neighbours.add_nearest(centre, radius, count, mask, &mut passes, out),
            None => layer.neighbours.within(centre, radius, mask, |it| {
                if passes(it) {
                    let distance_squared = it.position.distance_squared(centre);
                    out.push(Found { id: it.id, position: it.position, distance_squared });
                }
            }),
        }
        if !layer.sized.is_empty() || from.has_size() {
            self.add_by_edges(layer, wanted, mask, &mut passes, (out, first));
        }
    }

    /// Those from `first` on were found by the distance between middles. This adds those whose edges are near enough.
    #[inline(never)]
    fn add_by_edges(
        &self,
        layer: &Layer,
        wanted: Wanted,
        mask: u64,
        passes: &mut impl FnMut(&Neighbour) -> bool,
        (out, first): (&mut Vec<Found>, usize),
    ) {
        let Wanted { from, radius, nearest, .. } = wanted;
        // Edges are no further apart than middles, so the last that was found bounds the rest.
        let last = out[first..].last().filter(|_| nearest == Some(out.len() - first));
        let bound = last.map_or(radius, |last| last.distance_squared.sqrt());
        let candidates = if from.has_size() { &layer.neighbours } else { &layer.sized };
        let reach = (bound + layer.max_radius + from.half_size.length()) * ROUNDING_MARGIN;
        let between_middles = out.len();
        candidates.within(from.centre, reach, mask, |it| {
            out.extend(self.measure(wanted, it.id, it.position).filter(|_| passes(it)));
        });
        if out.len() > between_middles {
            // Of an entity that is listed twice, the nearer entry is the one to its edge.
            out[first..].sort_unstable_by_key(|found| (found.id, found.distance_squared.to_bits()));
            out.dedup_by_key(|found| found.id);
            keep_nearest(out, first, nearest);
        }
    }

    /// An entity with its distance from edge to edge, if that is near enough.
    #[inline(always)]
    fn measure(&self, Wanted { from, radius, .. }: Wanted, id: Entity, position: Vec2) -> Option<Found> {
        let distance_squared = from.distance_squared(self.reader.footprint_at(id, position));
        (radius >= 0.0 && distance_squared <= radius * radius).then_some(Found { id, position, distance_squared })
    }

    /// Checks what the masks leave open, when tags or sides share bits.
    #[inline]
    fn is_truly(&self, wanted: Wanted, side_is_exact: bool, id: Entity) -> bool {
        let entities = self.reader.entities;
        (self.is_exact || entities.slot(id).is_some_and(|slot| entities.kind(slot).has_tag(self.tag)))
            && (side_is_exact || self.is_stranger(wanted, id))
    }

    fn is_stranger(&self, wanted: Wanted, id: Entity) -> bool {
        wanted.not_side.is_none_or(|own| self.proximity.side(id, self.reader).some().is_some_and(|side| side != own))
    }
}

/// Of those from `first` on, keeps the nearest `count` in order.
fn keep_nearest(found: &mut Vec<Found>, first: usize, count: Option<usize>) {
    let rank = |found: &Found| u128::from(found.distance_squared.to_bits()) << 64 | u128::from(found.id.0);
    match (count, &mut found[first..]) {
        (None, _) | (_, []) => return,
        (Some(1), all) => all[0] = all.iter().copied().min_by_key(rank).unwrap_or(all[0]),
        (_, all) => all.sort_unstable_by_key(rank),
    }
    found.truncate(first.saturating_add(count.unwrap_or_default()));
}
