//! A seeded game that gives its engine one of everything that a recording has to stand in for, and makes every call.

use warband::prelude::*;
use warband::space::{Area, Cell, Grid, MapTransform, Terrain};
use warband::{OrderId, Random, Recipe, Ticket};

/// Its specs.
pub const SPECS: &str = r#"{
  "variables": {"score": "number"},
  "kit": {"arrows": {}},
  "needs": {"rest": {"start": 0.25, "rate": 0.05}},
  "senses": {"pain": {"type": "damage"}, "ears": {"type": "hearing"}, "eyes": {"range": 4}},
  "topics": {"hello": {}},
  "facts": {"armed": "self.ammo > 0.5", "covered": "cover(self.position) > 0.5"},
  "actions": {
    "shoot": {"priority": 8, "contexts": {"fetch": "foes", "range": 9, "where": "target.health > 0.1", "nearest": 3},
              "considerations": ["self.ammo > 0.1", {"input": "target.health", "curve": "dip"}, "sees(target)"],
              "do": "aim"},
    "mock": {"priority": 3, "contexts": {"fetch": "wounded", "where": "sees(target)"},
             "considerations": ["not self.is_shy", "target.armour"], "do": "work"},
    "hide": {"priority": 5, "contexts": "corners", "considerations": ["cover(place)", "dusk"], "do": "move"},
    "follow": {"priority": 2, "contexts": "friends", "considerations": ["1 - self.health", "not sees(target)"], "do": "aim"},
    "sleep": {"priority": 4, "considerations": ["self.rest"], "claims": "bed", "do": "work"},
    "arm": {"effects": {"armed": true}, "cost": "1 + self.armour", "do": "work"},
    "dig": {"preconditions": {"armed": true}, "effects": {"covered": true}, "do": "aim"},
    "march": {"do": "move"},
    "answer": {"priority": 8, "contexts": "inbox", "do": "work"},
    "avenge": {"priority": 9, "contexts": "attackers", "do": "aim"},
    "look": {"priority": 7, "contexts": "heard", "do": "work"},
    "idle": {"priority": 0.5, "do": "work"}
  },
  "goals": {"entrench": {"considerations": ["self.health"], "wants": {"covered": true}}},
  "orders": {"advance": {"actions": ["march"]}},
  "products": {"sentry": {"order": "advance"}},
  "brains": {
    "soldier": {
      "actions": ["shoot", "mock", "hide", "follow", "arm", "dig", "answer", "avenge", "look", "idle"],
      "goals": ["entrench"], "senses": ["pain", "ears"], "needs": ["rest"], "traits": {"nerve": 0.5}
    },
    "sentry": {"senses": ["eyes"], "pace": {},
               "do": {"states": {"calm": {"do": "wait"}, "alert": {"external": true, "do": "wait"}}}},
    "realm": {"diplomacy": {}, "production": {"resources": {"gold": "10"}}},
    "squad": {"command": {"composition": {"tag": "soldier", "count": 3, "least": 1}}}
  },
  "objects": {"bed": {"adverts": {"actions": "sleep", "for": "soldier", "range": 30}}}
}"#;

const ROWS: usize = 16;
const SIDE: f32 = 20.0;
/// The kinds in the first rows. The rest are soldiers, but for the last, which the engine is never told of.
const KINDS: [&str; 4] = ["realm", "realm", "sentry", "bed"];

/// The world. Its ids have generations, and with some seeds are not at their rows.
#[derive(Clone)]
pub struct Units {
    ids: Vec<Entity>,
    positions: Vec<Vec2>,
    /// A column.
    ammo: Vec<f32>,
    health: Vec<f32>,
    friends: Vec<Vec<Entity>>,
    /// What every closure's answer also depends on. It changes in each tick.
    weather: Random,
    /// Without this, it panics if it is asked for the armour of anyone but a soldier, as a game may.
    pub has_armour_for_all: bool,
}

impl Units {
    fn row(&self, id: Entity) -> Option<usize> {
        self.ids.iter().position(|&it| it == id)
    }
}

/// What it offers its specs.
pub fn registry() -> Registry<Units> {
    let mut registry = Registry::<Units>::new();
    registry.row_ids(|units| &units.ids);
    registry.column("ammo", |units| &units.ammo);
    registry.attribute("position", |units, id| Some(units.positions[units.row(id)?]));
    registry.attribute("side", |units, id| Some(units.ids[units.row(id)? % 2]));
    registry.attribute("health", |units, id| Some(units.health[units.row(id)?]));
    registry.attribute("is_shy", |units, id| units.row(id).map(|row| row % 3 == 0));
    registry.attribute("armour", |units, id| {
        assert!(
            units.has_armour_for_all || units.row(id).is_none_or(|row| row >= KINDS.len()),
            "only soldiers have armour"
        );
        units.weather.with(id.0).unit()
    });
    registry.relation("sees", |units, from, to| units.weather.with(from.0).with(to.0).below(4) > 0);
    registry.input("dusk", |units, _| units.weather.unit());
    registry.input("cover", |units, args| units.weather.with(args[0].key()).unit()).param("at", Type::Position);
    registry.curve("dip", |x| (x - 0.5).abs() * 1.6 + 0.2);
    registry.lists("friends", |units| &units.friends);
    registry
        .fetcher("foes", |units, agent, query, out| {
            let is_foe = |&row: &usize| Some(row % 2) != units.row(agent).map(|own| own % 2);
            let is_near = |&row: &usize| units.positions[row].distance(query.centre()) < query.args().at(0).number();
            out.extend((KINDS.len()..ROWS).filter(is_foe).filter(is_near).map(|row| units.ids[row]));
        })
        .param("range", Type::Number);
    registry.fetcher("wounded", |units, _, query, out| {
        let wounded = (KINDS.len()..ROWS).filter(|&row| units.health[row] < 0.3).map(|row| units.ids[row]);
        out.extend(wounded.filter(|&id| query.accepts(id.into())));
    });
    registry.fetcher("corners", |units, agent, _, out| {
        out.extend((0..2).map(|corner| place(units.weather.with(agent.0).with(corner))));
    });
    registry.handler("aim", |units, tracker, _| {
        let draw = units.weather.with(tracker.agent().0);
        let turns = tracker.get("turns").some().map_or(0.0, Value::number);
        tracker.set("turns", turns + 1.0);
        match draw.below(12) {
            0 => return Status::Failed,
            4 => return tracker.fail(format_args!("missed after {turns} turns")),
            1 => tracker.progress(),
            2 => tracker.run_in(0.2),
            3 => tracker.set("last", tracker.target()),
            _ => {}
        }
        if turns > 5.0 { Status::Done } else { Status::Running }
    });
    registry.declare_handler("work");
    registry
}

fn place(draw: Random) -> Vec2 {
    Vec2::new(draw.between(0.0, SIDE), draw.with(1).between(0.0, SIDE))
}

/// The game.
pub struct Skirmish {
    /// Its engine.
    pub engine: Engine<Units>,
    /// Its world.
    pub units: Units,
    dice: Random,
    tickets: Vec<Ticket>,
    orders: Vec<OrderId>,
}

impl Skirmish {
    /// How many different things [`call`](Self::call) does.
    pub const CALLS: u32 = 43;

    /// A game at tick 0.
    pub fn new(seed: u64) -> Self {
        let dice = Random::new(seed);
        let specs = Specs::parse(SPECS, &registry()).unwrap_or_else(|errors| panic!("{errors}"));
        let mut engine = Engine::new(specs, Config { seed, ..Config::default() });
        let ids: Vec<_> = (0..ROWS as u64).map(|row| Entity(row * (1 + seed % 2 * 1000))).collect();
        for (row, &id) in ids[..ROWS - 1].iter().enumerate() {
            engine.spawn(id, KINDS.get(row).unwrap_or(&"soldier")).unwrap();
            engine.set_owner(id, (row >= KINDS.len()).then_some(ids[row % 2])).unwrap();
        }
        let draws = || (0..ROWS as u64).map(|row| dice.with(row));
        let units = Units {
            ids,
            positions: draws().map(place).collect(),
            ammo: draws().map(|draw| draw.with(2).unit()).collect(),
            health: draws().map(|draw| draw.with(3).unit()).collect(),
            friends: vec![Vec::new(); ROWS],
            weather: dice,
            has_armour_for_all: false,
        };
        Self { engine, units, dice, tickets: Vec::new(), orders: Vec::new() }
    }

    /// Changes the world, and makes a few calls.
    pub fn prepare(&mut self) {
        self.change_world();
        for _ in 0..self.draw().below(3) {
            let call = self.draw().below(Self::CALLS);
            self.call(call);
        }
        self.change_world();
    }

    /// Runs a tick, which now and then is only some agents' turn. Gives whether it was everyone's.
    pub fn tick(&mut self) -> bool {
        let is_for_all = self.draw().below(20) > 0;
        let chosen = [self.soldier(), self.soldier()];
        let report =
            if is_for_all { self.engine.tick(&self.units) } else { self.engine.think(&self.units, &chosen).unwrap() };
        for command in report.commands() {
            match command {
                Command::Start(start) => self.tickets.push(start.ticket),
                Command::Stop(stop) => self.tickets.retain(|&ticket| ticket != stop.ticket),
                Command::Steer(steer) => {
                    self.units
                        .row(steer.agent)
                        .into_iter()
                        .for_each(|row| self.units.positions[row] += steer.velocity / 30.0);
                }
                Command::Issued(..) => {}
            }
        }
        is_for_all
    }

    /// Makes one of the calls that change an engine. Some are refused, as a game's are.
    pub fn call(&mut self, call: u32) {
        let [a, b] = [self.soldier(), self.soldier()];
        let draw = self.draw();
        let Self { engine, units, .. } = self;
        let (number, at) = (draw.unit(), place(draw));
        let [red, blue, sentry] = [0, 1, 2].map(|row| units.ids[row]);
        let squad = engine.entities().filter(|it| it.is_made()).last().unwrap_or(Entity::NONE);
        let other_squad = engine.entities().find(|it| it.is_made()).unwrap_or(Entity::NONE);
        let member = engine.members(squad).first().copied().unwrap_or(a);
        let ticket = self.tickets.get(draw.below(self.tickets.len() as u32) as usize).copied();
        let done = Ok(());
        let _ = match call {
            0 => {
                let row = units.row(a).unwrap();
                units.ids[row] = Entity(a.0 + (1 << 32));
                engine.despawn(a).and_then(|()| engine.spawn(units.ids[row], "soldier"))
            }
            1 => ticket.map_or(done, |ticket| engine.finish(ticket, Status::Done)),
            2 => ticket.map_or(done, |ticket| engine.finish(ticket, Status::Failed)),
            3 => ticket.map_or(done, |ticket| engine.reject(ticket)),
            4 => engine.interrupt(a),
            5 => engine.cancel(a),
            6 => engine.set_detail(a, number + 0.2),
            7 => engine.set_goal(a, "entrench", b, Some(7.0)),
            8 => engine.clear_goal(a).map(drop),
            9 => engine.set_attitude(a, b, -number, Some(1.0)),
            10 => engine.reset_attitude(a, b),
            11 => engine.set_sides(red, blue, number),
            12 => engine.set_sides_one_way(blue, red, -number),
            13 => return engine.reset_sides(red, blue),
            14 => engine.set_owner(a, Some(red)),
            15 => engine.form_squad("squad", Some(blue), &[a]).map(drop),
            16 => engine.recruit(units, red, "squad", Some(at)).map(drop),
            17 => engine.reinforce(units, squad).map(drop),
            18 => engine.merge(squad, other_squad),
            19 => engine.split(squad, &[member]).map(drop),
            20 => engine.disband(squad),
            21 => engine.set_leader(squad, member),
            22 => engine.noise("shot", a, at, 6.0),
            23 => engine.hurt(a, b, number),
            24 => engine.share_memories(sentry, a),
            25 => engine.forget(sentry, a).map(drop),
            26 => engine.startle(sentry, number),
            27 => engine
                .set_product("sentry", &Recipe { cost: [("gold".to_owned(), number)].into(), ..Recipe::default() }),
            28 => engine.set_need(a, "rest", number).and_then(|()| engine.set_trait(a, "nerve", number)),
            29 => engine.set_variable(a, "score", number),
            30 => engine.grant(a, "arrows", 3, None).and_then(|()| engine.revoke(a, "arrows", 1, Some(1.0))),
            31 => engine.set_state(sentry, "alert"),
            32 => engine.sway(red, blue, number - 0.5),
            33 => engine.send(a, b, "hello", at),
            34 => engine.set_map(Grid::from_fn(20, 20, |_| Terrain::default()).unwrap()),
            35 => return engine.set_map_transform(MapTransform::new(Vec2::new(-number, 0.0), 1.1).unwrap()),
            36 => engine.set_terrain(Area::new(Cell::at(at), 2, 1), Terrain::Wall),
            37 => {
                let issue = Issue { context: at.into(), ..Issue::default() };
                engine.order(&[a, b], "advance", issue).map(|order| self.orders.push(order))
            }
            38 => return self.orders.pop().into_iter().for_each(|order| engine.withdraw(order)),
            39 => ticket.map_or(done, |ticket| engine.fail(ticket, "out of arrows")),
            40 => ticket.map_or(done, |ticket| engine.reject_because(ticket, "not now")),
            41 => engine.set_name(a, "Bo"),
            _ => engine.withdraw_all(a),
        };
    }

    /// A number that nothing else has been drawn from.
    pub fn draw(&mut self) -> Random {
        self.dice = self.dice.with(1);
        self.dice.with(0)
    }

    fn soldier(&mut self) -> Entity {
        let row = KINDS.len() + self.draw().below((ROWS - 1 - KINDS.len()) as u32) as usize;
        self.units.ids[row]
    }

    fn change_world(&mut self) {
        let (friend, draw) = (self.soldier(), self.draw());
        let row = draw.below(ROWS as u32) as usize;
        let units = &mut self.units;
        units.weather = draw;
        units.health[row] = draw.with(1).unit();
        units.ammo[(row + 1) % ROWS] = draw.with(2).unit();
        units.friends[row] = vec![friend];
        units.positions[(row + 2) % ROWS] = place(draw);
    }
}
