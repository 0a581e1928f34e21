//! A spatial index for neighbour queries, which is brought up to date when things have moved.
//!
//! Entries are sorted into a grid that fits their bounds, and each crowded bucket gets a grid of its own. So the index
//! needs no cell size, and copes with outliers and with many entries on one point.

mod bounds;
mod build;
mod query;
mod scan;
mod together;
mod update;

use std::ops::Range;
use std::sync::OnceLock;

use warband_core::{Entity, Vec2};

pub use self::together::NeighbourQueries;

/// The buckets of a row that form one span.
const SPAN: u32 = 16;
/// A bucket with more entries than this is divided. Queries mark a bucket's entries in the bits of a `u64`.
const MAX_BUCKET_LEN: u32 = 48;

/// The bits of `x` and of `y`, the row, and the [folded](fold) mask. It is an array so that vectors can load many.
type Entry = [u32; 4];

#[inline(always)]
fn position_of(entry: &Entry) -> Vec2 {
    Vec2::new(f32::from_bits(entry[0]), f32::from_bits(entry[1]))
}

#[inline(always)]
fn row_of(entry: &Entry) -> usize {
    entry[2] as usize
}

/// Half as many bits. Two masks that share a bit still do.
#[inline(always)]
fn fold(mask: u64) -> u32 {
    (mask | mask >> 32) as u32
}

/// One entry of the index.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// Who it is.
    pub id: Entity,
    /// Where it is.
    pub position: Vec2,
    /// What it is, in bits of the game's choosing. A query finds the entries that share a bit with its own mask.
    pub mask: u64,
}

/// One answer of [`Neighbours::nearest`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// Who it is.
    pub id: Entity,
    /// Where it is.
    pub position: Vec2,
    /// The square of its distance from the middle of the query.
    pub distance_squared: f32,
}

/// A spatial index over points at any scale. It holds no state that a snapshot needs.
#[derive(Clone, Debug, Default)]
pub struct Neighbours {
    /// By row, which is the order in which they were given.
    ids: Vec<Entity>,
    masks: Vec<u64>,
    /// The folded masks.
    bits: Vec<u32>,
    /// The union of the masks.
    all_masks: u64,
    /// Whether the masks have changed since that was found.
    has_stale_masks: bool,
    /// In order of bucket. Those from `len` on mean nothing.
    entries: Vec<Entry>,
    len: usize,
    /// The entries as [`Neighbours::entries`] gives them, once it has been called.
    listed: OnceLock<Vec<Neighbour>>,
    /// The grids. The first is the root, which covers all entries.
    nodes: Vec<GridNode>,
    /// The buckets of all nodes. Buckets and spans beyond those of the last node are left over from earlier builds.
    buckets: Vec<Bucket>,
    /// The union of the masks in each span of each row, which lets a wide query skip spans that hold nothing for it.
    spans: Vec<u32>,
    buffers: build::BuildBuffers,
}

/// A grid over some entries. If they all lie on one point, they are sorted by mask and id, and queries ignore the
/// buckets.
#[derive(Clone, Debug, PartialEq)]
struct GridNode {
    x: GridAxis,
    y: GridAxis,
    first_bucket: usize,
    first_span: usize,
    entries: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Bucket {
    /// The first entry. The next bucket's is one past the last.
    start: u32,
    /// The union of the entries' folded masks.
    bits: u32,
}

/// Equal slices of a range of coordinates. `f64` spans any two `f32`s without overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
struct GridAxis {
    min: f32,
    max: f32,
    slices: u32,
    per_unit: f64,
    width: f64,
}

impl GridAxis {
    #[inline(always)]
    fn place(&self, at: f64) -> f64 {
        (at - f64::from(self.min)) * self.per_unit
    }

    #[inline(always)]
    fn slice(&self, at: f64) -> u32 {
        // Adding this constant leaves the nearest whole number in the low bits. Unlike a cast, that can be vectorised.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        let middle = self.place(at) - 0.5;
        let last = f64::from(self.slices - 1);
        let middle = if middle > 0.0 { middle } else { 0.0 };
        (if middle < last { middle } else { last } + SHIFT).to_bits() as u32
    }
}

impl GridNode {
    /// The key of a position that is not finite.
    const NO_KEY: u32 = u32::MAX;

    /// The bucket of a position, counted from the node's first.
    #[inline(always)]
    fn key(&self, at: Vec2) -> u32 {
        let bucket = self.y.slice(at.y.into()).wrapping_mul(self.x.slices).wrapping_add(self.x.slice(at.x.into()));
        if at.x.is_finite() & at.y.is_finite() { bucket } else { Self::NO_KEY }
    }

    /// Where the next node's buckets and spans begin. One bucket more marks the end of its entries.
    fn ends(&self) -> (usize, usize) {
        let (across, down) = (self.x.slices as usize, self.y.slices as usize);
        (self.first_bucket + across * down + 1, self.first_span + across.div_ceil(SPAN as usize) * down)
    }

    fn is_single_point(&self) -> bool {
        self.x.min == self.x.max && self.y.min == self.y.max
    }
}

impl Neighbours {
    /// An empty index.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id of each row.
    #[inline]
    pub fn ids(&self) -> &[Entity] {
        &self.ids
    }

    /// The mask of each row.
    pub fn masks(&self) -> &[u64] {
        &self.masks
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All entries, in an order that keeps near ones together. Queries made in this order make the best use of the cache.
    pub fn entries(&self) -> &[Neighbour] {
        self.listed.get_or_init(|| self.entries[..self.len].iter().map(|entry| self.neighbour(entry)).collect())
    }

    #[inline(always)]
    fn neighbour(&self, entry: &Entry) -> Neighbour {
        Neighbour { id: self.ids[row_of(entry)], position: position_of(entry), mask: self.masks[row_of(entry)] }
    }
}
