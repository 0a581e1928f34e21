//! The best candidate so far of each agent in a block, and the sizes and row sets that the kernels share.

use warband_core::Entity;
use warband_expr::{Context, Contexts};

use crate::set::Rank;

/// How many rows a vector kernel holds in registers at a time.
pub(super) const TILE: usize = 64;
/// How many agents are scored together: enough that setting up a column costs little beside filling it.
pub(super) const BLOCK: usize = 1024;

/// Numbers that start on a cache line, so that no vector of them straddles two.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Aligned<T, const N: usize>(pub(super) [T; N]);

impl<T: Copy + Default, const N: usize> Default for Aligned<T, N> {
    fn default() -> Self {
        Self([T::default(); N])
    }
}

/// The product of the agent's factors for each row of a block.
pub(super) type Products = Aligned<f32, BLOCK>;

/// The best candidate so far of each agent of a block.
#[derive(Clone, Debug, Default)]
pub(super) struct BestCandidates {
    /// The score to beat.
    pub(super) scores: Aligned<f32, BLOCK>,
    /// The rank of the candidate with that score. A lower rank wins a tie.
    pub(super) ranks: Aligned<Rank, BLOCK>,
    /// The candidate's context, if that is only a target. It is stale if the candidate has no context.
    pub(super) targets: Aligned<Entity, BLOCK>,
    /// Every other kind of context. These are kept apart because they take four times the room in the cache.
    contexts: Vec<Context>,
    pub(super) rows: usize,
}

impl BestCandidates {
    /// The rank while there is no candidate. It is below every real rank, so a score of 0 never wins the tie.
    pub(super) const NO_RANK: Rank = -1;

    pub(super) fn start(&mut self, rows: usize) {
        self.rows = rows;
        let padded = self.tiles() * TILE;
        self.scores.0[..rows].fill(0.0);
        // Nothing can win in the rows that only fill up the last tile.
        self.scores.0[rows..padded].fill(f32::INFINITY);
        self.ranks.0[..padded].fill(Self::NO_RANK);
        if self.contexts.len() < rows {
            self.contexts.resize(rows, Context::EMPTY);
        }
    }

    #[inline(always)]
    pub(super) fn tiles(&self) -> usize {
        self.rows.div_ceil(TILE)
    }

    /// Whether a candidate with this score and rank beats the best so far. NaN never does.
    #[inline(always)]
    pub(super) fn is_beaten_by(&self, row: usize, score: f32, rank: Rank) -> bool {
        let (best_score, best_rank) = (self.scores.0[row % BLOCK], self.ranks.0[row % BLOCK]);
        (score > best_score) | ((score == best_score) & (rank < best_rank))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, row: usize, score: f32, rank: Rank) {
        (self.scores.0[row % BLOCK], self.ranks.0[row % BLOCK]) = (score, rank);
    }

    /// Like [`set_context`](Self::set_context), with the context at `index` of a list.
    #[inline(always)]
    pub(super) fn copy_context(&mut self, row: usize, contexts: &Contexts, index: usize) {
        match contexts.bare_targets().get(index) {
            Some(&target) if target != Entity::NONE => self.targets.0[row % BLOCK] = target,
            _ => self.set_context(row, contexts.get(index)),
        }
    }

    #[inline]
    pub(super) fn set_context(&mut self, row: usize, context: Context) {
        if context.is_only_a_target() && context.target != Entity::NONE {
            self.targets.0[row % BLOCK] = context.target;
        } else {
            (self.targets.0[row % BLOCK], self.contexts[row]) = (Entity::NONE, context);
        }
    }

    /// The best candidate's context, if it has one.
    #[inline]
    pub(super) fn context(&self, row: usize) -> Context {
        self.targets.0[row].some().map_or_else(|| self.contexts[row], Context::from)
    }
}

/// Some of the rows of a block: a bit for each, a word for each tile.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RowSet(pub(super) [u64; BLOCK / TILE]);

impl RowSet {
    /// The rows whose bits are set.
    #[inline(always)]
    pub(super) fn from_bytes(bytes: &[u8; BLOCK / 8]) -> Self {
        Self(std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word])))
    }

    #[inline]
    pub(super) fn insert(&mut self, row: usize) {
        self.0[row / TILE] |= 1 << (row % TILE);
    }

    #[inline]
    pub(super) fn add_all(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, other)| *word |= other);
    }

    /// The rows in order.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().enumerate().flat_map(|(tile, &word)| bits(word).map(move |bit| tile * TILE + bit))
    }
}

/// The index of each bit that is set, lowest first.
#[inline(always)]
pub(super) fn bits(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(place)
    })
}
