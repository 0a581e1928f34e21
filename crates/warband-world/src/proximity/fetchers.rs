//! The fetchers that find entities by place and by tag.

mod together;

use warband_core::{Entity, Footprint, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Contexts, Expr, Fetch, Filtered, Program, Queries, Query, Signature, Vocabulary, Word};
use warband_space::Found;

use self::together::Askers;
use super::Proximity;
use super::index::STILL_OBJECT_CHANGED;
use super::search::{TagSearch, Wanted};
use crate::{SystemId, SystemInputs, WorldReader};

const WITHIN: u32 = 0;
pub(super) const STRANGERS: u32 = 1;
const IN_VIEW: u32 = 2;
const BY_TAG: u32 = 3;

impl Proximity {
    /// Adds the fetchers `within`, `strangers`, `in_view` and `by_tag`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", [STILL_OBJECT_CHANGED]);
        for (name, index) in [("within", WITHIN), ("strangers", STRANGERS), ("in_view", IN_VIEW)] {
            vocabulary.stock(
                Word::Fetcher,
                name,
                Signature::new(SystemId::Proximity.source(), index),
                take_range_and_tag,
            );
        }
        vocabulary.stock(Word::Fetcher, "by_tag", Signature::new(SystemId::Proximity.source(), BY_TAG), |signature| {
            signature.param("tag", Accepts::name("tag"));
        });
    }

    /// The stock `within` as a list of the `count` nearest that pass a filter. The tag need not be one that specs can name.
    pub fn nearest_within((range, tag): (f32, Name), filter: Option<Expr>, count: u32, program: &mut Program) -> Fetch {
        let mut signature = Signature::new(SystemId::Proximity.source(), WITHIN);
        take_range_and_tag(&mut signature);
        Fetch::nearest(&signature, vec![program.constant(range.into()), program.constant(tag.into())], filter, count)
    }

    /// Whether a query is for all that have a tag, wherever they are. It then needs no index.
    fn is_by_tag_alone(&self, fetcher: u32, query: &Query<'_>, reader: &WorldReader<'_>) -> bool {
        let is_spatial = query.within() != f32::INFINITY || query.nearest().is_some();
        let has_only_made = || self.tagged(tag_of(fetcher, query)).all(|slot| reader.entities.entity(slot).is_made());
        fetcher == BY_TAG && (!is_spatial || has_only_made())
    }
}

fn take_range_and_tag(signature: &mut Signature) {
    signature.optional("range", Type::Number, f32::INFINITY).optional("tag", Accepts::name("tag"), Value::Missing);
}

fn tag_of(fetcher: u32, query: &Query<'_>) -> Name {
    query.args().at(tag_arg(fetcher)).name()
}

fn tag_arg(fetcher: u32) -> usize {
    usize::from(fetcher != BY_TAG)
}

#[inline]
fn radius_of(fetcher: u32, query: &Query<'_>) -> f32 {
    let range = if fetcher == BY_TAG { f32::INFINITY } else { query.args().at(0).number() };
    if query.within().is_nan() { f32::NAN } else { math::clamp(range, f32::NEG_INFINITY, query.within()) }
}

/// What the queries of one fetcher have in common, whoever asks.
struct SpatialFetch<'a> {
    fetcher: u32,
    reader: &'a WorldReader<'a>,
    search: TagSearch<'a>,
    /// The tag, if the list also has squads that the engine made, which are in no index.
    made_with: Option<Name>,
}

impl<'a> SpatialFetch<'a> {
    fn new(proximity: &'a Proximity, fetcher: u32, query: &Query<'_>, reader: &'a WorldReader<'a>) -> Self {
        let tag = tag_of(fetcher, query);
        Self {
            fetcher,
            reader,
            search: proximity.search_for(tag, reader),
            made_with: Some(tag).filter(|_| fetcher == BY_TAG && proximity.made_with(tag).next().is_some()),
        }
    }

    /// Replaces `found` with the game's entities that answer a query, given where its agent is and its side.
    #[inline(always)]
    fn find(&self, query: &Query<'_>, (from, side): (Footprint, Entity), found: &mut Vec<Found>) {
        let fetcher = self.fetcher;
        let radius = radius_of(fetcher, query);
        let not_side = (fetcher == STRANGERS).then_some(side);
        let except = if fetcher == BY_TAG { Entity::NONE } else { query.agent() };
        let takes_all = fetcher != IN_VIEW && !query.has_filter();
        let wanted = Wanted { from, radius, nearest: query.nearest(), not_side, except, is_choosy: !takes_all };
        self.search.find(wanted, |id, at| takes_all || self.passes(query, from, id, at), found);
    }

    #[inline(always)]
    fn answer(
        &self,
        query: &Query<'_>,
        asker: (Footprint, Entity),
        found: &mut Vec<Found>,
        out: &mut Contexts,
    ) -> Filtered {
        let reader = self.reader;
        self.find(query, asker, found);
        out.add_targets(found.iter().map(|found| found.id));
        let Some(tag) = self.made_with else { return Filtered::Yes };
        out.add_targets(reader.proximity.made_with(tag).map(|slot| reader.entities.entity(slot)));
        Filtered::No
    }

    #[inline(never)]
    fn passes(&self, query: &Query<'_>, from: Footprint, id: Entity, at: Vec2) -> bool {
        (self.fetcher != IN_VIEW || self.reader.map.sees(from, id, at, self.reader)) && query.accepts(id.into())
    }
}

impl SystemInputs for Proximity {
    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        if self.is_by_tag_alone(index, query, reader) {
            out.add_targets(self.tagged(tag_of(index, query)).map(|slot| reader.entities.entity(slot)));
            return Filtered::No;
        }
        let side = if index == STRANGERS { self.side(query.agent(), reader) } else { Entity::NONE };
        let fetch = SpatialFetch::new(self, index, query, reader);
        Self::with_spare(|found| fetch.answer(query, (query.footprint(), side), found, out))
    }

    fn fetch_each(&self, index: u32, queries: Queries<'_>, reader: &WorldReader<'_>) {
        let pattern = queries.pattern();
        let shares_search = if index == BY_TAG { pattern.is_shared() } else { pattern.shares_arg(tag_arg(index)) };
        if !shares_search || self.is_by_tag_alone(index, pattern.query(), reader) {
            return queries.answer_each(|_, query, out| self.fetch(index, query, reader, out));
        }
        let fetch = SpatialFetch::new(self, index, pattern.query(), reader);
        if fetch.can_answer_together(pattern) {
            return queries.answer_together(Askers::MAX, |agents, out| fetch.answer_together(pattern, agents, out));
        }
        let agents = queries.agents();
        let mut askers = Askers::new();
        Self::with_spare(|found| {
            queries.answer_each(|row, query, out| {
                if row % Askers::MAX == 0 {
                    askers.read(&fetch, &agents[row..agents.len().min(row + Askers::MAX)]);
                }
                fetch.answer(query, askers.get(row % Askers::MAX), found, out)
            });
        });
    }
}
