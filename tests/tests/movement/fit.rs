//! One small game makes the same decisions in 2D and 3D, at any origin and scale, and plays with a `move` of its own.

use std::collections::BTreeMap;

use warband::space::{Area, Cell, Grid, MapTransform, Terrain};
use warband::{
    Args, Command, Config, Context, Engine, Entity, Event, GroundPlane, Issue, Registry, Report, Specs, Status, Ticket,
    Type, Value, Vec2,
};
use warband_tests::{Field, Trial};

/// No length here is in the game's units: each is a default, a stock parameter, or given in cells.
const SPECS: &str = r#"{
    "include": ["stock:squads"],
    "influence": {"control": {"from": "unit", "block": 4}},
    "actions": {
        "hide": {"contexts": {"fetch": "cover", "from": "nearest(by_tag('rifleman'))", "nearest": 1}, "do": "move", "cooldown": 5},
        "build": {"contexts": {"fetch": "sites", "nearest": 1}, "do": ["move", {"wait": 2}], "cooldown": 3, "priority": 0.5},
        "guard": {"contexts": {"fetch": "front", "influence": "control", "nearest": 1}, "do": "move", "priority": 0.2}
    },
    "brains": {
        "section": {"extends": "squad"},
        "rifleman": {"extends": "trooper", "tags": ["unit"]},
        "settler": {"tags": ["unit"], "actions": ["hide", "build", "guard"]},
        "bunker": {}
    }
}"#;

#[derive(Default)]
struct Game {
    flat: Vec<Vec2>,
    /// The same positions, with y up.
    solid: Vec<[f32; 3]>,
    sizes: Vec<Vec2>,
    sides: Vec<Entity>,
    health: Vec<f32>,
}

/// The game, its engine, and the calls of its own `move`: where each goes and how near it must get.
struct Skirmish {
    game: Game,
    engine: Engine<Game, Entity>,
    squad: Entity,
    riflemen: Vec<Entity>,
    moves: BTreeMap<Ticket, (Value, f32)>,
    updates: usize,
    /// Each action that started or stopped, and each notice, with its tick.
    log: Vec<String>,
}

impl Skirmish {
    fn new(transform: MapTransform, is_3d: bool, has_own_move: bool) -> Self {
        let mut registry = Registry::<Game, Entity>::new();
        if is_3d {
            registry.vectors("position", GroundPlane::XZ, |game| &game.solid);
        } else {
            registry.positions(|game| &game.flat);
        }
        registry.column("footprint", |game| &game.sizes);
        registry.column("side", |game| &game.sides);
        registry.handler("attack", |_, tracker, commands| {
            commands.push(tracker.target());
            tracker.progress();
            Status::Running
        });
        if has_own_move {
            registry.declare_move();
            // Nothing north of the river at y = 100 can be walked to.
            let reachable = registry.input("reachable", |_, args| args[1].position().y < 100.0);
            reachable.param("of", Type::Id).param("place", Type::Position);
        }
        let specs = Specs::parse(SPECS, &registry).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
        let mut engine = Engine::new(specs, Config::default());
        engine.set_map_transform(transform);
        if !has_own_move {
            let mut grid = Grid::open(64, 32).unwrap();
            grid.set(Area::new(Cell::new(20, 0), 2, 20), Terrain::Wall);
            engine.set_map(grid).unwrap();
        }
        let (moves, log) = Default::default();
        let mut all =
            Self { game: Game::default(), engine, squad: Entity::NONE, riflemen: Vec::new(), moves, updates: 0, log };
        all.riflemen = (0..4).map(|rank| all.spawn("rifleman", [6.5, 8.5 + rank as f32 * 2.0], 0)).collect();
        all.squad = all.engine.form_squad("section", None, &all.riflemen).unwrap();
        all
    }

    fn place(&self, cells: [f32; 2]) -> Vec2 {
        self.engine.map_transform().to_world(cells.into())
    }

    fn spawn(&mut self, kind: &str, cells: [f32; 2], side: u64) -> Entity {
        let entity = Entity(self.game.flat.len() as u64);
        self.game.flat.push(self.place(cells));
        self.game.solid.push(GroundPlane::XZ.lift(self.place(cells)));
        self.game.sizes.push(Vec2::ZERO);
        self.game.sides.push(Entity::named(&side.to_string()));
        self.game.health.push(60.0);
        self.engine.spawn(entity, kind).unwrap();
        entity
    }

    fn raise_bunker(&mut self, cells: [f32; 2]) -> Entity {
        let bunker = self.spawn("bunker", cells, 1);
        self.game.sizes[bunker] = Vec2::new(3.0, 3.0) * self.engine.map_transform().cell_size();
        if self.engine.map().is_some() {
            self.engine.set_terrain(Area::around(cells.into(), 3, 3), Terrain::Wall).unwrap();
        }
        bunker
    }

    fn order(&mut self, name: &str, context: impl Into<Context>) {
        self.engine
            .order(&[self.squad], name, Issue { context: context.into(), queue: true, ..Issue::default() })
            .unwrap();
    }

    fn shift(&mut self, unit: Entity, step: Vec2) {
        let transform = self.engine.map_transform();
        let from = self.game.flat[unit];
        let slide =
            |map: &Grid| transform.to_world(map.foot().slide(transform.to_grid(from), step / transform.cell_size()));
        let to = self.engine.map().map_or(from + step, slide);
        self.game.flat[unit] = to;
        // The ground is hilly, which must make no difference.
        self.game.solid[unit] = [to.x, 100.0 * warband::math::sin(to.x), to.y];
    }

    fn run(&mut self, seconds: u32) {
        for _ in 0..seconds * 30 {
            let report = self.engine.tick(&self.game);
            self.obey(&report);
            self.walk();
            self.log.extend(report.events().map(|event| {
                let (what, name, target) = match event {
                    Event::Started(it) => ("started".to_owned(), it.action, it.context.target),
                    Event::Stopped(it) => (it.reason.to_string(), it.action, it.context.target),
                    Event::Notice(it) => (it.what.to_string(), it.subject, it.context.target),
                };
                format!("{} #{} {what} {} #{target}", report.tick(), event.agent(), report.text(name))
            }));
        }
    }

    fn obey(&mut self, report: &Report<Entity>) {
        let destination = |args: Args<'_>, context: Context| {
            let to = args.get("to").some().or(Value::from(context.place).some()).unwrap_or(context.target.into());
            (to, args.get("stop_distance").some().map_or(0.5, Value::number))
        };
        for command in report.commands() {
            match command {
                Command::Start(it) if it.handler == "move" => {
                    _ = self.moves.insert(it.ticket, destination(it.args, it.context))
                }
                Command::Start(_) => {}
                Command::Stop(stop) => _ = self.moves.remove(&stop.ticket),
                Command::Steer(steer) => self.shift(steer.agent, steer.velocity / 30.0),
                Command::Issued(_, &target) => {
                    self.game.health[target] -= 1.0;
                    if self.game.health[target] == 0.0 {
                        self.engine.despawn(target).unwrap();
                    }
                }
            }
        }
        for update in report.updates() {
            let running = self.moves.get_mut(&update.ticket).expect("only running calls are updated");
            let new = destination(update.args, update.context);
            assert_ne!(std::mem::replace(running, new), new, "nothing had changed");
            self.updates += 1;
        }
    }

    /// The game's own movement: a straight line at 3 units a second.
    fn walk(&mut self) {
        for (ticket, (to, range)) in self.moves.clone() {
            let to = if let Value::Id(target) = to { self.game.flat[target] } else { to.position() };
            let offset = to - self.game.flat[ticket.agent];
            let has_arrived = offset.length() <= range;
            if has_arrived {
                self.moves.remove(&ticket);
            } else {
                self.shift(ticket.agent, offset.limited(0.1));
            }
            self.engine.finish(ticket, if has_arrived { Status::Done } else { Status::Running }).unwrap();
        }
    }

    fn count(&self, words: &str) -> usize {
        self.log.iter().filter(|line| line.contains(words)).count()
    }

    fn are_all_near(&self, place: Vec2, cells: f32) -> bool {
        self.riflemen
            .iter()
            .all(|&it| self.game.flat[it].distance(place) < cells * self.engine.map_transform().cell_size())
    }
}

/// The squad marches round a wall and storms a bunker, while a settler of the other side hides and builds.
fn battle(origin: [f32; 2], cell_size: f32, is_3d: bool) -> Vec<String> {
    let mut skirmish = Skirmish::new(MapTransform::new(origin.into(), cell_size).unwrap(), is_3d, false);
    let bunker = skirmish.raise_bunker([52.5, 10.5]);
    skirmish.spawn("settler", [58.5, 14.5], 1);
    skirmish.order("advance", skirmish.place([30.5, 24.5]));
    skirmish.order("assault", bunker);
    skirmish.run(20);
    skirmish.engine.restore(&skirmish.engine.save()).unwrap();
    skirmish.run(40);
    for words in ["order_done advance", "order_done assault", "done hide", "done build"] {
        assert!(skirmish.count(words) > 0, "{words}, with cells of {cell_size}");
    }
    skirmish.log
}

#[test]
fn the_decisions_are_the_same_in_2d_and_3d_and_at_any_scale() {
    let plain = battle([0.0, 0.0], 1.0, false);
    assert_eq!(plain, battle([0.0, 0.0], 1.0, true));
    // To multiply by a power of two rounds nothing, so every tick must agree.
    assert_eq!(plain, battle([0.0, 0.0], 128.0, true));
    assert_eq!(plain, battle([0.0, 0.0], 0.25, false));
}

#[test]
fn a_world_in_centimetres_that_is_centred_on_zero_plays_out_alike() {
    // Positions round differently here, so a step may end a tick apart. The squad's decisions are the same.
    let of_squad = |log: Vec<String>| {
        let is_squads = |line: &&String| line.contains("started squad_") || line.contains("order_done a");
        log.iter().filter(is_squads).map(|line| line.split_once(' ').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(of_squad(battle([0.0, 0.0], 1.0, false)), of_squad(battle([-3200.0, -1600.0], 100.0, true)));
}

#[test]
fn a_transform_that_makes_no_sense_is_refused() {
    for (origin, cell_size) in [(Vec2::ZERO, 0.0), (Vec2::ZERO, -1.0), (Vec2::ZERO, f32::NAN), (Vec2::MISSING, 1.0)] {
        assert!(MapTransform::new(origin, cell_size).is_err());
    }
}

#[test]
fn every_stock_manoeuvre_works_over_the_games_own_move_with_no_map() {
    let place = Vec2::new(40.0, 20.0);
    for order in ["advance", "bound", "retreat", "hold", "escort", "assault"] {
        let mut skirmish = Skirmish::new(MapTransform::default(), true, true);
        let context: Context = match order {
            "assault" => skirmish.raise_bunker(place.into()).into(),
            "escort" => skirmish.spawn("bunker", place.into(), 0).into(),
            _ => place.into(),
        };
        skirmish.order(order, context);
        skirmish.run(60);
        let has_an_end = !matches!(order, "hold" | "escort");
        assert_eq!(skirmish.count(&format!("order_done {order}")), usize::from(has_an_end), "{order}");
        assert!(skirmish.are_all_near(place, if order == "assault" { 14.0 } else { 6.0 }), "{order}");
        assert_eq!(skirmish.count("order_failed"), 0, "{order}");
        assert!(order != "advance" || skirmish.updates > 20, "slots in a formation move with the leader");
    }
}

#[test]
fn the_games_own_reachability_fails_a_hopeless_march() {
    let mut skirmish = Skirmish::new(MapTransform::default(), false, true);
    skirmish.order("advance", Vec2::new(40.0, 200.0));
    skirmish.run(10);
    assert_eq!(skirmish.count("order_failed advance"), 1);
}

#[test]
fn a_call_is_updated_when_its_arguments_change_and_never_after_its_stop() {
    let mut registry = Field::registry();
    registry.request_updates("hold").unwrap();
    assert!(registry.request_updates("run").is_err() && registry.request_updates("unknown").is_err());
    let specs = r#"{"brains": {"unit": {"actions": ["aim"]}}, "actions": {"aim": {"period": 0.1, "cooldown": 100,
        "do": {"race": [{"handler": "hold", "args": {"at": "a", "fixed": 7}}, {"wait": 1}]}}}}"#;
    let mut trial = Trial::with(specs, &registry, Config::default());
    let unit = trial.spawn("unit", [0.0, 0.0]);
    let mut updates = Vec::new();
    for tick in 0..40 {
        // It changes before ticks 4 and 16, and again for the tick in which the call stops.
        trial.field.set(unit, "a", [4, 16, 30].iter().filter(|&&from| tick >= from).count() as f32);
        trial.engine.restore(&trial.engine.save()).unwrap();
        let report = trial.tick();
        updates.extend(report.updates().map(|it| (tick, it.args.get("at").number(), it.args.get("fixed").number())));
    }
    assert_eq!(updates, [(6, 1.0, 7.0), (18, 2.0, 7.0)]);
}
