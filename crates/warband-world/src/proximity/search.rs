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
/// About this many entries without a tag are passed over by the index in the time that it takes to measure one with it.
const SKIPPED_TOGETHER: usize = 64;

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
    pub(super) is_choosy: bool,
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
        Among { tag, not_side, except, is_choosy }: Among,
        filter: impl FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        let wanted = Wanted { from: from.into(), radius, nearest, not_side, except, is_choosy };
        self.search_for(tag, reader).find(wanted, filter, out);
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
                has_any[self.tables.layers[kind.index()]] |= members.len() > 0;
            }
        }
        for number in (0..LAYERS).filter(|&number| has_any[number] && search.tagged > FEW) {
            search.layers[number] = self.layer(number, reader);
        }
        search
    }
}

impl<'a> TagSearch<'a> {
    /// As [`Proximity::find`].
    #[inline(always)]
    pub(super) fn find(&self, wanted: Wanted, mut filter: impl FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        out.clear();
        let Wanted { from, radius, nearest, not_side, except, is_choosy } = wanted;
        if let Some(count) = nearest
            && let Some(layer) = self.layer_of_points(not_side.is_some())
            && self.masks_suffice(radius, not_side.is_some(), is_choosy)
            && (not_side.is_none() || self.tag == Name::NONE)
            && !from.has_size()
        {
            let mask = not_side.map_or(self.bits, |own| layer.side_bits.others(own).0);
            let passes = |it: &Neighbour| it.id != except && filter(it.id, it.position);
            layer.neighbours.add_nearest(from.centre, radius, count, mask, passes, out);
        } else {
            self.find_anywhere(wanted, filter, out);
        }
    }

    /// The layers in which a search may find anything.
    #[inline(always)]
    pub(super) fn layers(&self, is_by_side: bool) -> impl Iterator<Item = &'a Layer> {
        self.layers.iter().flatten().copied().filter(move |layer| !is_by_side || !layer.side_bits.is_empty())
    }

    /// The only one of those, if nothing in it has a size. That is so of most searches.
    #[inline(always)]
    pub(super) fn layer_of_points(&self, is_by_side: bool) -> Option<&'a Layer> {
        let mut layers = self.layers(is_by_side);
        layers.next().filter(|layer| !layer.has_sizes() && layers.next().is_none())
    }

    /// The same search in one of its layers.
    pub(super) fn limited_to(&self, layer: &'a Layer) -> Self {
        Self { layers: self.layers.map(|it| it.filter(|&it| std::ptr::eq(it, layer))), ..*self }
    }

    /// Whether the index is to be asked, and masks pick from it just those that a search may find.
    #[inline(always)]
    pub(super) fn masks_suffice(&self, radius: f32, is_by_side: bool, is_choosy: bool) -> bool {
        (self.is_exact && self.tagged > FEW && !(radius == f32::INFINITY && self.is_scarce(is_choosy)))
            && (!is_by_side || self.layers(true).all(|layer| layer.side_bits.others(Entity::NONE).1))
    }

    /// The masks of the tag and of the sides. The index skips what shares no bit with one mask, so the one that rules
    /// out more comes first.
    #[inline(always)]
    pub(super) fn masks(&self, layer: &Layer, not_side: Option<Entity>) -> (u64, u64) {
        match not_side.map(|own| layer.side_bits.others(own).0) {
            Some(sides) if self.tagged >= layer.neighbours.len() / RARE => (sides, self.bits),
            sides => (self.bits, sides.unwrap_or(u64::MAX)),
        }
    }

    /// Whether the index would take longer on its way to one with the tag than it takes to measure them all. With no
    /// limit to its radius, a search that its filter never satisfies goes through the whole index.
    fn is_scarce(&self, is_choosy: bool) -> bool {
        let measuring = self.tagged.saturating_mul(if is_choosy { 1 } else { SKIPPED_TOGETHER });
        self.tagged.saturating_mul(measuring) <= self.layers.iter().flatten().map(|it| it.neighbours.len()).sum()
            && self.tagged > FEW
    }

    /// Whether one mask lets through just those of the right tag and side.
    #[inline(always)]
    fn is_mask_exact(&self, layer: &Layer, not_side: Option<Entity>) -> bool {
        not_side.map_or(self.is_exact, |own| self.tag == Name::NONE && layer.side_bits.others(own).1)
    }

    #[inline(never)]
    fn find_anywhere(&self, wanted: Wanted, mut filter: impl FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        if self.tagged <= FEW
            || wanted.nearest.is_some() && wanted.radius == f32::INFINITY && self.is_scarce(wanted.is_choosy)
        {
            return self.measure_each(wanted, &mut filter, out);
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

    /// Searches without the index.
    #[inline(never)]
    fn measure_each(&self, wanted: Wanted, filter: &mut dyn FnMut(Entity, Vec2) -> bool, out: &mut Vec<Found>) {
        let Self { reader, proximity, .. } = *self;
        let Some(position) = reader.program.position() else { return };
        let mut positions = [Vec2::MISSING; FEW];
        let mut measure_all = |ids: &[Entity]| {
            reader.attributes(position, ids, Lane::Positions(&mut positions[..ids.len()]));
            for (&id, &at) in ids.iter().zip(&positions) {
                if let Some(found) = measure(wanted, id, reader.footprint_at(id, at)) {
                    out.push(found);
                }
            }
        };
        for kind in self.kinds {
            match &proximity.members[kind.index()] {
                members if members.len() <= FEW => measure_all(&proximity.few[kind.index()]),
                members => {
                    let ids = members.iter().map(|slot| reader.entities.entity(slot));
                    ids.filter(|id| id.is_games()).for_each(|id| measure_all(&[id]));
                }
            }
        }
        let mut passes =
            |it: &Found| it.id != wanted.except && self.is_stranger(wanted, it.id) && filter(it.id, it.position);
        let Some(mut count) = wanted.nearest else { return out.retain(passes) };
        // The nearest often passes, and finding it takes no sort.
        if let Some(nearest) = (0..out.len()).min_by_key(|&index| rank_of(&out[index])).filter(|_| count == 1) {
            let nearest = out.swap_remove(nearest);
            if passes(&nearest) {
                out.clear();
                return out.push(nearest);
            }
        }
        out.sort_unstable_by_key(rank_of);
        out.retain(|it| {
            let is_kept = count > 0 && passes(it);
            count -= usize::from(is_kept);
            is_kept
        });
    }

    #[inline(always)]
    fn find_in(
        &self,
        layer: &Layer,
        wanted: Wanted,
        filter: &mut impl FnMut(Entity, Vec2) -> bool,
        out: &mut Vec<Found>,
    ) {
        let Wanted { from, radius, nearest, not_side, except, .. } = wanted;
        let centre = from.centre;
        let side_is_exact = not_side.is_none_or(|own| layer.side_bits.others(own).1);
        let (mask, other_mask) = self.masks(layer, not_side);
        let is_mask_enough = self.is_mask_exact(layer, not_side);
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
        if layer.has_sizes() || from.has_size() {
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
        let between_middles = out.len();
        let candidates = if from.has_size() { &layer.neighbours } else { layer.sized() };
        candidates.within(from.centre, layer.reach(from, bound), mask, |it| {
            let footprint = self.reader.footprint_at(it.id, it.position);
            if from.has_size() || footprint.has_size() {
                out.extend(measure(wanted, it.id, footprint).filter(|_| passes(it)));
            }
        });
        if out.len() > between_middles {
            // Of an entity that is listed twice, the nearer entry is the one to its edge.
            out[first..].sort_unstable_by_key(|found| (found.id, found.distance_squared.to_bits()));
            out.dedup_by_key(|found| found.id);
            keep_nearest(out, first, nearest);
        }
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

/// An entity with its distance from edge to edge, if that is near enough.
#[inline(always)]
fn measure(Wanted { from, radius, .. }: Wanted, id: Entity, footprint: Footprint) -> Option<Found> {
    let distance_squared = from.distance_squared(footprint);
    is_within(distance_squared, radius).then_some(Found { id, position: footprint.centre, distance_squared })
}

#[inline(always)]
pub(super) fn is_within(distance_squared: f32, radius: f32) -> bool {
    radius >= 0.0 && distance_squared <= radius * radius
}

/// Sorts by a key, and then by the id, which is its low half.
#[inline(always)]
pub(super) fn rank(key: u32, id: Entity) -> u128 {
    u128::from(key) << 64 | u128::from(id.0)
}

/// Sorts the nearest first, and of two equally near the lower id.
#[inline(always)]
fn rank_of(found: &Found) -> u128 {
    rank(found.distance_squared.to_bits(), found.id)
}

/// Of those from `first` on, keeps the nearest `count` in order.
fn keep_nearest(found: &mut Vec<Found>, first: usize, count: Option<usize>) {
    if let Some(count) = count {
        found[first..].sort_unstable_by_key(rank_of);
        found.truncate(first.saturating_add(count));
    }
}
