//! The fetchers that find entities by place and by tag.

use warband_core::{Entity, Footprint, Name, Type, Value, Vec2, math};
use warband_expr::{
    Accepts, Contexts, Expr, Fetch, Filtered, Lane, Program, Queries, Query, QueryPattern, Signature, Vocabulary, Word,
};
use warband_space::{Found, NeighbourQueries};

use super::Proximity;
use super::index::STILL_OBJECT_CHANGED;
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

    /// The layer from which the queries can be answered together: they must be for the points that masks pick from it.
    fn shared_layer(&self, pattern: QueryPattern<'_>) -> Option<&'a Layer> {
        let is_plain = self.fetcher != IN_VIEW && self.made_with.is_none();
        let radius = radius_of(self.fetcher, pattern.query());
        let layer = self.search.only_layer(radius, self.fetcher == STRANGERS, pattern.query().has_filter());
        layer.filter(|layer| is_plain && layer.sized.is_empty() && !pattern.has_expensive_filter())
    }

    /// Adds the lists of up to [`CHUNK`] agents, as [`Queries::answer_together`] wants them.
    fn answer_together(
        &self,
        layer: &Layer,
        pattern: QueryPattern<'_>,
        agents: &[Entity],
        out: (&mut Vec<Entity>, &mut Vec<u32>),
    ) {
        let (fetcher, first, len) = (self.fetcher, pattern.query(), agents.len());
        let (mut centres, mut sides) = ([Vec2::MISSING; CHUNK], [Entity::NONE; CHUNK]);
        self.read_askers(agents, &mut centres, &mut sides);
        let mut radii = [radius_of(fetcher, first); CHUNK];
        for (radius, &agent) in radii.iter_mut().zip(if pattern.is_shared() { &[] } else { agents }) {
            *radius = pattern.with_query(agent, |query| radius_of(fetcher, query));
        }
        let footprint = |row: usize| self.reader.footprint_at(agents[row], centres[row]);
        if self.reader.footprint.is_some() {
            // No scan answers such a radius, so an agent that has a size is searched for alone.
            (0..len).filter(|&row| footprint(row).has_size()).for_each(|row| radii[row] = f32::NAN);
        }
        let (mut masks, mut also) = ([0; CHUNK], [0; CHUNK]);
        for ((mask, also), &side) in masks.iter_mut().zip(&mut also).zip(&sides[..len]) {
            (*mask, *also) = self.search.masks(layer, (fetcher == STRANGERS).then_some(side));
        }
        let queries = NeighbourQueries {
            centres: &centres[..len],
            radii: &radii[..len],
            masks: &masks[..len],
            also: (fetcher == STRANGERS && tag_of(fetcher, first) != Name::NONE).then_some(&also[..len]),
            // No agent is a stranger to itself.
            except: (fetcher == WITHIN).then_some(agents),
            nearest: first.nearest().map(|count| if first.has_filter() { usize::MAX } else { count }),
        };
        layer.neighbours.find_each(queries, out, &mut |row, targets| {
            Proximity::with_spare(|found| {
                pattern.with_query(agents[row], |query| self.find(query, (footprint(row), sides[row]), found));
                targets.extend(found.iter().map(|found| found.id));
            });
        });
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
        if let Some(layer) = fetch.shared_layer(pattern) {
            return queries.answer_together(CHUNK, |agents, out| fetch.answer_together(layer, pattern, agents, out));
        }
        let (mut centres, mut sides) = ([Vec2::MISSING; CHUNK], [Entity::NONE; CHUNK]);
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
