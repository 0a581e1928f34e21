//! The stock factions wage war in a game that has no map and moves its units itself, in any unit of length.

use std::collections::BTreeMap;

use warband::space::MapTransform;
use warband::{Args, Command, Config, Context, Engine, Entity, Event, Registry, Specs, Status, Ticket, Value, Vec2};

const SPECS: &str = r#"{
    "include": ["stock:factions/temperament.json", "stock:factions/war.json", "stock:factions/army.json"],
    "params": {"patience": 5},
    "senses": {"eyes": {"range": "10 * map.cell_size", "only": "hostile"}},
    "trees": {"strike": ["attack", {"wait": 1}]},
    "brains": {
        "realm": {"extends": "strategist", "actions": ["war"], "attitudes": {"other_sides": "hostile"}, "command": {"raises": ["warband"]}},
        "soldier": {"actions": ["enrol"], "senses": ["eyes"], "attitudes": {"other_sides": "hostile"}},
        "town": {"senses": ["eyes"], "attitudes": {"other_sides": "hostile"}}
    }
}"#;
const RED: Entity = Entity(0);
const BLUE: Entity = Entity(1);

/// Units by their ids. The first two are the factions.
#[derive(Default)]
struct Game(Vec<Unit>);

struct Unit {
    position: Vec2,
    side: Entity,
    health: f32,
    damage: f32,
}

struct War {
    game: Game,
    engine: Engine<Game, Entity>,
    cell_size: f32,
    /// The running calls of `move`: where each goes, and how near it must get.
    moves: BTreeMap<Ticket, (Value, f32)>,
    started: Vec<String>,
}

impl War {
    fn new(cell_size: f32) -> Self {
        let mut registry = Registry::<Game, Entity>::new();
        registry.declare_move();
        registry.attribute("position", |game, id| game.0.get(id.0 as usize).map(|it| it.position));
        registry.attribute("side", |game, id| game.0.get(id.0 as usize).map(|it| it.side));
        registry.attribute("health", |game, id| game.0.get(id.0 as usize).map(|it| it.health));
        registry.attribute("damage", |game, id| game.0.get(id.0 as usize).map(|it| it.damage));
        registry.attribute("max_health", |_, _| 10.0f32);
        registry.attribute("reach", move |_, _| 4.0 * cell_size);
        registry.handler("attack", |_, tracker, commands| {
            commands.push(tracker.target());
            Status::Done
        });
        let specs = Specs::parse(SPECS, &registry).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
        let mut engine = Engine::new(specs, Config::default());
        engine.set_map_transform(MapTransform::new(Vec2::ZERO, cell_size).unwrap());
        let mut war = Self { game: Game::default(), engine, cell_size, moves: BTreeMap::new(), started: Vec::new() };
        for side in [RED, BLUE] {
            war.spawn("realm", side, Vec2::MISSING);
        }
        war
    }

    fn spawn(&mut self, kind: &str, side: Entity, cells: Vec2) -> Entity {
        let id = Entity(self.game.0.len() as u64);
        let damage = f32::from(kind == "soldier");
        self.game.0.push(Unit { position: cells * self.cell_size, side, health: 10.0, damage });
        self.engine.spawn(id, kind).unwrap();
        id
    }

    fn tick(&mut self) {
        let destination = |args: Args<'_>, context: Context| {
            let to = args.get("to").some().or(Value::from(context.place).some()).unwrap_or(context.target.into());
            (to, args.get("stop_distance").some().map_or(0.5 * self.cell_size, Value::number))
        };
        let report = self.engine.tick(&self.game);
        for command in report.commands() {
            match command {
                Command::Start(it) => _ = self.moves.insert(it.ticket, destination(it.args, it.context)),
                Command::Stop(it) => _ = self.moves.remove(&it.ticket),
                Command::Steer(_) => panic!("the engine steers a unit that the game moves"),
                Command::Issued(_, &target) => {
                    self.game.0[target].health -= 1.0;
                    if self.game.0[target].health == 0.0 {
                        self.engine.despawn(target).unwrap();
                    }
                }
            }
        }
        self.moves.extend(report.updates().map(|it| (it.ticket, destination(it.args, it.context))));
        for event in report.events() {
            if let Event::Started(it) = event {
                self.started.push(report.text(it.action).to_string());
            }
        }
        self.walk();
    }

    /// The game's own movement: a straight line at 3 cells a second.
    fn walk(&mut self) {
        let units = &mut self.game.0;
        self.moves.retain(|&ticket, &mut (to, range)| {
            let to = if let Value::Id(target) = to { units[target].position } else { to.position() };
            let offset = to - units[ticket.agent].position;
            let is_under_way = offset.length() > range;
            if is_under_way {
                units[ticket.agent].position += offset.limited(0.1 * self.cell_size);
            }
            let status = if is_under_way { Status::Running } else { Status::Done };
            self.engine.finish(ticket, status).is_ok() && is_under_way
        });
    }
}

#[test]
fn a_stock_faction_raises_one_squad_and_takes_a_guarded_town_over_the_games_own_move() {
    for cell_size in [1.0, 100.0] {
        let mut war = War::new(cell_size);
        war.spawn("town", RED, Vec2::new(0.0, 0.0));
        let town = war.spawn("town", BLUE, Vec2::new(70.0, 0.0));
        let guard = war.spawn("soldier", BLUE, Vec2::new(68.0, 0.0));
        // They stand 2 cells apart, which is beyond `recruit_range` unless that is in cells too.
        let army: Vec<_> = (0..5).map(|at| war.spawn("soldier", RED, Vec2::new(4.0, 2.0 * at as f32))).collect();
        (0..90).for_each(|_| war.tick());
        let squads: Vec<_> = army.iter().map(|&it| war.engine.owner(it)).collect();
        assert!(squads.iter().all(|&it| it == squads[0] && it.is_some_and(|it| it != RED)), "{cell_size}: {squads:?}");

        (0..90 * 30).for_each(|_| war.tick());
        assert!(war.game.0[town].health <= 0.0 && war.game.0[guard].health <= 0.0, "with cells of {cell_size}");
        for action in ["rally", "raid", "take_post", "focus"] {
            assert!(war.started.iter().any(|it| it == action), "{action}, with cells of {cell_size}");
        }
    }
}
