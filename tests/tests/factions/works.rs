//! A game for production that keeps its own rules, and panics when an order breaks one.

use warband::def::ProductDef;
use warband::prelude::*;
use warband::space::{Area, Grid, Terrain};
use warband::{SpecSet, TickRate};

pub(crate) const FACTION: Entity = Entity(0);
const RATE: u32 = 5;

/// The faction's stocks and each entity's position, which are all that the engine reads.
#[derive(Clone, Default)]
pub(crate) struct Land {
    pub gold: f32,
    pub wood: f32,
    pub positions: Vec<Vec2>,
}

#[derive(Clone)]
pub(crate) enum Work {
    Make { maker: Entity, product: Entity, place: Vec2 },
    Gather { resource: Entity, source: Entity },
}

#[derive(Clone)]
pub(crate) struct Works {
    pub land: Land,
    pub engine: Engine<Land, Work>,
    /// What has been finished, and in which second.
    pub made: Vec<(String, f32)>,
    /// The source of each load that has been gathered.
    pub loads: Vec<Entity>,
    /// The game rejects the work of these makers, and all work at these sources.
    pub broken: Vec<Entity>,
    /// The game rejects building here.
    pub blocked: Area,
    /// The notices of production, each with its product.
    pub notices: Vec<String>,
}

fn registry() -> Registry<Land, Work> {
    let mut registry = Registry::<Land, Work>::new();
    registry.positions(|land| &land.positions);
    registry.attribute("gold", |land, _| land.gold);
    registry.attribute("wood", |land, _| land.wood);
    registry.handler("make", |_, tracker, commands| {
        let Context { item, place, .. } = *tracker.context();
        commands.push(Work::Make { maker: tracker.agent(), product: item, place });
        Status::Done
    });
    registry.handler("dig", |_, tracker, commands| {
        commands.push(Work::Gather { resource: tracker.context().item, source: tracker.target() });
        Status::Running
    });
    registry
}

/// Specs with these products and this `production`, in which everything but a source is a brain.
pub(crate) fn load(products: &str, production: &str) -> Result<Specs<Land, Work>, String> {
    load_faction(products, &format!(r#""production": {{{production}}}"#))
}

/// The same, with all the keys of the faction's brain.
pub(crate) fn load_faction(products: &str, faction: &str) -> Result<Specs<Land, Work>, String> {
    let kinds = ["worker", "hall", "farm", "barracks", "forge", "steel", "spear", "bow", "knight", "larva"];
    let kinds = kinds.map(|kind| format!(r#""{kind}": {{}}"#)).join(", ");
    let text = format!(
        r#"{{
            "include": ["stock:production"],
            "products": {{{products}}},
            "brains": {{"faction": {{{faction}}}, "keep": {{"tags": ["hall"]}}, {kinds}}},
            "objects": {{"mine": {{}}, "tree": {{}}}},
            "trees": {{"make": {{"steps": [{{"wait": "amount"}}, "make"]}}, "gather": {{"steps": [{{"wait": 2}}, "dig"]}}}}
        }}"#
    );
    Specs::from_set(SpecSet::new().text("works.json", text), &registry()).map_err(|errors| errors.to_string())
}

impl Works {
    pub(crate) fn new(products: &str, production: &str, gold: f32, members: &[&str]) -> Self {
        Self::of(load(products, production), gold, members)
    }

    pub(crate) fn of(specs: Result<Specs<Land, Work>, String>, gold: f32, members: &[&str]) -> Self {
        let specs = specs.unwrap_or_else(|errors| panic!("{errors}"));
        let mut engine = Engine::new(specs, Config { rate: TickRate(RATE), ..Config::default() });
        engine.set_map(Grid::open(32, 32).unwrap()).unwrap();
        engine.spawn(FACTION, "faction").unwrap();
        let land = Land { gold, wood: 0.0, positions: vec![Vec2::MISSING] };
        let (made, loads, broken, notices) = Default::default();
        let mut works = Self { land, engine, made, loads, broken, blocked: Area::default(), notices };
        members.iter().for_each(|kind| _ = works.add(kind));
        works
    }

    pub(crate) fn add(&mut self, kind: &str) -> Entity {
        self.add_at(kind, Vec2::new(16.5, 16.5))
    }

    pub(crate) fn add_at(&mut self, kind: &str, place: Vec2) -> Entity {
        let entity = Entity(self.land.positions.len() as u64);
        self.land.positions.push(place);
        self.engine.spawn(entity, kind).unwrap();
        self.engine.set_owner(entity, Some(FACTION)).unwrap();
        entity
    }

    pub(crate) fn all(&self, kind: &str) -> Vec<Entity> {
        self.engine.entities().filter(|&it| self.engine.kind(it) == Some(kind)).collect()
    }

    pub(crate) fn count(&self, kind: &str) -> usize {
        self.all(kind).len()
    }

    pub(crate) fn seconds(&self) -> f32 {
        self.engine.now() as f32 / RATE as f32
    }

    /// When each of a product was finished.
    pub(crate) fn times(&self, product: &str) -> Vec<f32> {
        self.made.iter().filter(|(name, _)| name == product).map(|&(_, seconds)| seconds).collect()
    }

    pub(crate) fn report(&self) -> serde_json::Value {
        self.engine.inspect(&self.land, FACTION).unwrap().remove("production").unwrap()
    }

    /// Runs for some seconds, in each of which the faction earns this much gold.
    pub(crate) fn run(&mut self, seconds: u32, income: f32) {
        for _ in 0..seconds {
            (0..RATE).for_each(|_| self.tick());
            self.land.gold += income;
        }
    }

    /// Runs for some seconds beside a twin that is saved and restored before every tick, and panics if they differ.
    pub(crate) fn run_beside_restored(&mut self, seconds: u32) {
        let mut twin = self.clone();
        for _ in 0..seconds * RATE {
            twin.engine.restore(&twin.engine.save()).unwrap();
            twin.tick();
            self.tick();
            assert_eq!(twin.engine.checksum(), self.engine.checksum(), "at {} s", self.seconds());
        }
    }

    pub(crate) fn tick(&mut self) {
        let report = self.engine.tick(&self.land);
        for event in report.events() {
            match event {
                Event::Notice(it) if it.what.starts_with("production") => {
                    self.notices.push(format!("{} {}", it.what, report.text(it.subject)));
                }
                _ => {}
            }
        }
        for command in report.commands() {
            let Command::Issued(ticket, work) = command else { continue };
            match (self.carry_out(work), work) {
                (false, _) => self.engine.reject(ticket).unwrap(),
                (true, Work::Gather { .. }) => self.engine.finish(ticket, Status::Done).unwrap(),
                // Its handler has said that it is done, before the game could refuse it.
                (true, Work::Make { .. }) => {}
            }
        }
    }

    fn carry_out(&mut self, work: &Work) -> bool {
        match *work {
            Work::Gather { source, .. } if self.broken.contains(&source) => return false,
            Work::Gather { resource, source } => {
                *if resource == Entity::named("gold") { &mut self.land.gold } else { &mut self.land.wood } += 5.0;
                self.loads.push(source);
            }
            Work::Make { maker, product, place } => {
                let name = self.engine.text(product).to_owned();
                let def = self.engine.specs().definitions().products[&name].clone();
                let footprint = def.site.as_ref().map(|site| Area::around(place, site.size.into(), site.size.into()));
                let cells = || footprint.into_iter().flat_map(Area::cells);
                if self.broken.contains(&maker) || cells().any(|cell| self.blocked.contains(cell)) {
                    return false;
                }
                assert!(cells().all(|cell| self.engine.map().unwrap().foot().is_open(cell)), "{name} overlaps");
                footprint.inspect(|&area| self.engine.set_terrain(area, Terrain::Wall).unwrap());
                self.pay(&def);
                if def.uses_up {
                    self.engine.despawn(maker).unwrap();
                }
                self.add_at(&name, if place.is_missing() { self.land.positions[maker] } else { place });
                self.made.push((name, self.seconds()));
            }
        }
        true
    }

    fn pay(&mut self, def: &ProductDef) {
        self.land.gold -= def.cost.get("gold").unwrap_or(&0.0);
        self.land.wood -= def.cost.get("wood").unwrap_or(&0.0);
        assert!(self.land.gold >= 0.0 && self.land.wood >= 0.0, "overdrawn at {} s", self.seconds());
    }
}
