//! Where a product is built, and by whom.

use warband_core::{Problems, Type, Vec2};
use warband_expr::{Context, Contexts, Expr, Fetch, Names, Program, Scope};
use warband_space::{Area, Site, Spots, Surface};

use super::SiteDef;
use super::economy::Banned;
use super::policy::compile_fetchers;
use super::products::ProductId;
use super::review::EconomyReview;
use super::survey::EconomyMember;

/// The greatest size, margin and range, in cells.
const MAX_CELLS: f32 = 256.0;
/// How far a maker or a site that is inside an obstacle may be from the open ground that stands for it, in cells.
const DOORSTEP: f32 = 8.0;

/// An idle maker is sent to a site in place of a working one only if it is at most this many times as far away.
const WORKING_DETOUR: f32 = 2.0;

/// A checked [`SiteDef`].
#[derive(Clone)]
pub(super) struct SiteRule {
    near: Vec<Fetch>,
    shape: Site,
    range: f32,
    filter: Option<Expr>,
}

impl SiteRule {
    pub(super) fn compile(def: &SiteDef, program: &mut Program, problems: &mut Problems) -> Self {
        problems.in_range("size", def.size.into(), 0.0, MAX_CELLS);
        problems.in_range("margin", def.margin.into(), 0.0, MAX_CELLS);
        Self {
            near: compile_fetchers("near", &def.near, program, problems),
            shape: Site { width: def.size, height: def.size, margin: def.margin },
            range: problems.in_range("range", def.range, 0.0, MAX_CELLS),
            filter: def.filter.as_ref().map(|it| program.compile("where", it, Type::Bool, Names::CONTEXT, problems)),
        }
    }

    /// The middle is in the grid's coordinates.
    fn footprint(&self, middle: Vec2) -> Area {
        Area::around(middle, self.shape.width.max(1).into(), self.shape.height.max(1).into())
    }
}

impl EconomyReview<'_> {
    /// The index of the member that is to make a product now, and the site as its order's context.
    pub(super) fn choose_maker_and_site(&self, id: ProductId) -> Option<(usize, Context)> {
        let world = self.reader.world;
        let first = self.nearest_maker(id, Vec2::MISSING)?;
        let Some(rule) = &self.product(id).site else { return Some((first, Context::EMPTY)) };
        let member = &self.scratch.members[first];
        Contexts::with_spare(|anchors| {
            rule.near.iter().for_each(|fetch| fetch.run(world, &Scope::of(self.commander), anchors));
            if rule.near.is_empty() {
                anchors.push(member.entity);
            }
            anchors.iter().find_map(|anchor| {
                let place = self.find_site(rule, &anchor, self.surface(member))?;
                // Only a product that is built on something, as a refinery is on a geyser, depends on that.
                let context = if rule.shape.width == 0 { Context { place, ..anchor } } else { place.into() };
                Some((self.nearest_maker(id, place)?, context))
            })
        })
    }

    fn in_cells(&self, point: Vec2) -> Vec2 {
        self.reader.world.map.transform().to_grid(point)
    }

    fn surface(&self, member: &EconomyMember) -> Option<&Surface> {
        let map = self.reader.world.map;
        Some(map.grid()?.surface(map.class(member.kind)))
    }

    /// Of the makers that can start now and can reach a place, the nearest. One that is working counts as further off.
    fn nearest_maker(&self, id: ProductId, place: Vec2) -> Option<usize> {
        let ready = self.available_makers(id, 0.0).filter(|&(_, seconds)| seconds == 0.0);
        let ranked = ready.filter_map(|(at, _)| {
            let member = &self.scratch.members[at];
            let is_working = member.gathers.is_some() || member.priority > 0.0;
            let from = if place.is_missing() { place } else { self.reader.world.position_of(member.entity) };
            if from.is_missing() {
                return Some((0, is_working, at));
            }
            let joins = |surface: &Surface| {
                let region = |point| surface.region(surface.nearest_open(self.in_cells(point), DOORSTEP, None)?);
                region(from) == region(place)
            };
            let distance = from.distance(place) * if is_working { WORKING_DETOUR } else { 1.0 };
            self.surface(member).is_none_or(joins).then_some((distance.to_bits(), is_working, at))
        });
        ranked.min().map(|(.., at)| at)
    }

    /// The site nearest to an anchor that is free and passes the rule's condition.
    fn find_site(&self, rule: &SiteRule, anchor: &Context, surface: Option<&Surface>) -> Option<Vec2> {
        let world = self.reader.world;
        let centre = Some(world.locate(anchor)).filter(|centre| !centre.is_missing())?;
        let suits = |&place: &Vec2| {
            let scope = Scope::new(self.commander, Context { place, ..*anchor });
            self.is_clear(rule, place) && rule.filter.is_none_or(|filter| world.holds(filter, &scope))
        };
        if rule.shape.width == 0 {
            return Some(centre).filter(suits);
        }
        let centre = self.in_cells(centre);
        let in_world = |point| world.map.transform().to_world(point);
        let Some(surface) = surface else {
            // With no map nothing is known to stand anywhere, so only the condition keeps buildings apart.
            let cells = rule.footprint(centre).grown(rule.range as u32).cells().map(|cell| cell.centre());
            let near = cells.filter(|place| place.distance(centre) <= rule.range && suits(&in_world(*place)));
            return near.min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre))).map(in_world);
        };
        let mut spots = Spots { radius: rule.range, count: 16, spacing: 0.0 };
        let mut found = Vec::new();
        loop {
            let tried = found.len();
            spots.building_sites(surface, centre, &rule.shape, &mut found);
            let site = found[tried..].iter().copied().map(in_world).find(suits);
            if site.is_some() || found.len() < spots.count as usize {
                return site;
            }
            spots.count *= 4;
        }
    }

    /// Whether a site keeps its margin from those that are being built on, and covers none where building has failed.
    fn is_clear(&self, rule: &SiteRule, place: Vec2) -> bool {
        let footprint = rule.footprint(self.in_cells(place));
        let overlaps = |a: Area, b: Area| a.within(b).cells().next().is_some();
        let mut taken =
            self.economy.purchases.iter().filter_map(|it| self.product(it.product).site.as_ref().zip(it.site));
        let is_failed =
            |banned| matches!(banned, Banned::Site(site) if overlaps(footprint, rule.footprint(self.in_cells(site))));
        !self.economy.banned(self.now).any(is_failed)
            && !taken.any(|(other, site)| {
                overlaps(
                    footprint.grown(rule.shape.margin.max(other.shape.margin).into()),
                    other.footprint(self.in_cells(site)),
                )
            })
    }
}
