//! The fetchers that find entities by place and by tag.

use warband_core::{Entity, Footprint, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Contexts, Filtered, Lane, Queries, Query, Signature, Vocabulary, Word};
use warband_space::{Found, NearestQueries};

use super::Proximity;
use super::layer::Layer;
use super::search::{TagSearch, Wanted};
use crate::{SystemId, SystemInputs, WorldReader};

const WITHIN: u32 = 0;
pub(super) const STRANGERS: u32 = 1;
const IN_VIEW: u32 = 2;
const BY_TAG: u32 = 3;

/// The places and sides of this many agents are read at a time.
const CHUNK: usize = 64;

impl Proximity {
    /// Adds the fetchers `within`, `strangers`, `in_view` and `by_tag`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        for (name, index) in [("within", WITHIN), ("strangers", STRANGERS), ("in_view", IN_VIEW)] {
            vocabulary.stock(Word::Fetcher, name, Signature::new(SystemId::Proximity.source(), index), |signature| {
                signature.optional("range", Type::Number, f32::INFINITY).optional(
                    "tag",
                    Accepts::name("tag"),
                    Value::Missing,
                );
            });
        }
        vocabulary.stock(Word::Fetcher, "by_tag", Signature::new(SystemId::Proximity.source(), BY_TAG), |signature| {
            signature.param("tag", Accepts::name("tag"));
        });
    }

    /// Whether a query is for all that have a tag, wherever they are. It then needs no index.
    fn is_by_tag_alone(&self, fetcher: u32, query: &Query<'_>, reader: &WorldReader<'_>) -> bool {
        let is_spatial = query.within() != f32::INFINITY || query.nearest().is_some();
        let has_only_made = || self.tagged(tag_of(fetcher, query)).all(|slot| reader.entities.entity(slot).is_made());
        fetcher == BY_TAG && (!is_spatial || has_only_made())
    }
}

fn tag_of(fetcher: u32, query: &Query<'_>) -> Name {
    query.args().at(usize::from(fetcher != BY_TAG)).name()
}

/// What the queries of one fetcher have in common, whoever asks.
struct SpatialFetch<'a> {
    fetcher: u32,
    reader: &'a WorldReader<'a>,
    search: TagSearch<'a>,
    radius: f32,
    /// The tag, if the list also has squads that the engine made, which are in no index.
    made_with: Option<Name>,
}

impl<'a> SpatialFetch<'a> {
    fn new(proximity: &'a Proximity, fetcher: u32, query: &Query<'_>, reader: &'a WorldReader<'a>) -> Self {
        let tag = tag_of(fetcher, query);
        let range = if fetcher == BY_TAG { f32::INFINITY } else { query.args().at(0).number() };
        let within = query.within();
        Self {
            fetcher,
            reader,
            search: proximity.search_for(tag, reader),
            radius: if within.is_nan() { within } else { math::clamp(range, f32::NEG_INFINITY, within) },
            made_with: Some(tag).filter(|_| fetcher == BY_TAG && proximity.made_with(tag).next().is_some()),
        }
    }

    /// The layer and the count, if the queries are for the nearest points that a mask picks from one layer.
    fn plain_search(&self, query: &Query<'_>) -> Option<(&'a Layer, usize)> {
        let takes_all = self.fetcher != IN_VIEW && !query.has_filter();
        let is_plain = takes_all && self.made_with.is_none() && self.reader.footprint.is_none();
        self.search.only_layer(self.radius, self.fetcher == STRANGERS, false).filter(|_| is_plain).zip(query.nearest())
    }

    /// Reads where some agents are and, if it matters, their sides.
    fn read_askers(&self, agents: &[Entity], centres: &mut [Vec2; CHUNK], sides: &mut [Entity; CHUNK]) {
        let reader = self.reader;
        if let Some(position) = reader.program.position() {
            reader.attributes(position, agents, Lane::Positions(&mut centres[..agents.len()]));
        }
        if let Some(side) = reader.proximity.tables.side.filter(|_| self.fetcher == STRANGERS) {
            reader.attributes(side, agents, Lane::Ids(&mut sides[..agents.len()]));
        }
    }

    #[inline(always)]
    fn answer(
        &self,
        query: &Query<'_>,
        (from, side): (Footprint, Entity),
        found: &mut Vec<Found>,
        out: &mut Contexts,
    ) -> Filtered {
        let Self { fetcher, reader, radius, .. } = *self;
        let not_side = (fetcher == STRANGERS).then_some(side);
        let except = if fetcher == BY_TAG { Entity::NONE } else { query.agent() };
        let takes_all = fetcher != IN_VIEW && !query.has_filter();
        let wanted = Wanted { from, radius, nearest: query.nearest(), not_side, except, is_choosy: !takes_all };
        self.search.find(wanted, |id, at| takes_all || self.passes(query, from, id, at), found);
        found.iter().for_each(|found| out.push(found.id));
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
        if self.is_by_tag_alone(index, queries.shared(), reader) {
            return queries.answer_each(|_, query, out| self.fetch(index, query, reader, out));
        }
        let fetch = SpatialFetch::new(self, index, queries.shared(), reader);
        let (mut centres, mut sides) = ([Vec2::MISSING; CHUNK], [Entity::NONE; CHUNK]);
        if let Some((layer, count)) = fetch.plain_search(queries.shared()) {
            return queries.answer_together(CHUNK, |agents, targets, ends| {
                fetch.read_askers(agents, &mut centres, &mut sides);
                let mut masks = [fetch.search.tag_bits(); CHUNK];
                if index == STRANGERS {
                    masks
                        .iter_mut()
                        .zip(&sides[..agents.len()])
                        .for_each(|(mask, &own)| *mask = layer.other_sides(own).0);
                }
                let queries = NearestQueries {
                    centres: &centres[..agents.len()],
                    masks: &masks[..agents.len()],
                    // No agent is a stranger to itself.
                    except: (index == WITHIN).then_some(agents),
                    radius: fetch.radius,
                    count,
                };
                layer.neighbours.nearest_each(queries, targets, ends);
            });
        }
        let agents = queries.agents();
        Self::with_spare(|found| {
            queries.answer_each(|row, query, out| {
                if row % CHUNK == 0 {
                    fetch.read_askers(&agents[row..agents.len().min(row + CHUNK)], &mut centres, &mut sides);
                }
                let from = reader.footprint_at(query.agent(), centres[row % CHUNK]);
                fetch.answer(query, (from, sides[row % CHUNK]), found, out)
            });
        });
    }
}
