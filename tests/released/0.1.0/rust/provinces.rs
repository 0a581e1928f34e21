// A turn-based game on a map of provinces. Each side in turn thinks to completion, while the other is left alone.
// Routes and influence over the game's own `RegionGraph` are its inputs.
//
// `cargo run --example provinces -p warband`

use warband::prelude::*;
use warband::space::{Graph, Influence, Layer, RegionGraph, Router, Spread};

const SPECS: &str = r#"{
    "facts": {
        "troops": {"is": "self.troops", "max": 30},
        "gold": {"is": "self.gold", "max": 30},
        "at_the_gates": "journey(prize) <= 1",
        "taken": "prize.ruler == self",
    },
    "goals": {
        "conquer": {
            "contexts": {"fetch": "provinces", "as": "prize"},
            "considerations": ["1 / (1 + journey(prize) + threat(prize) / 4)"],
            "wants": {"taken": true},
            "grace": 0,
        },
    },
    "actions": {
        "tax": {"effects": {"gold": {"add": 3}}, "do": "tax"},
        "levy": {"effects": {"gold": {"add": -2}, "troops": {"add": 4}}, "do": "levy"},
        "march": {"effects": {"at_the_gates": true}, "cost": "journey(prize)", "do": "march"},
        "storm": {
            "preconditions": {"at_the_gates": true, "troops": {"min": 6}},
            "effects": {"taken": true, "troops": {"add": -3}},
            "do": "storm",
        },
    },
    "brains": {"army": {"actions": ["tax", "levy", "march", "storm"], "goals": ["conquer"]}},
    "objects": {"province": {}},
}"#;

const NAMES: [&str; 9] = ["Ash", "Birch", "Cliff", "Dale", "Elm", "Fen", "Gorse", "Red", "Blue"];
const BORDERS: [(u32, u32); 8] = [(0, 1), (0, 2), (1, 3), (2, 3), (3, 4), (3, 5), (4, 6), (5, 6)];
/// The provinces are entities 0 to 6, and the two armies follow them.
const PROVINCES: u32 = 7;
const ARMIES: [Entity; 2] = [Entity(7), Entity(8)];

struct Game {
    map: RegionGraph,
    influence: Influence,
    /// Each army's reach.
    layers: [Layer; 2],
    /// By entity, like the rest.
    places: Vec<u32>,
    rulers: Vec<Entity>,
    troops: Vec<f32>,
    gold: Vec<f32>,
}

enum Move {
    Tax,
    Levy,
    March(u32),
    Storm(Entity),
}

impl Game {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let mut map = RegionGraph::new(PROVINCES);
        BORDERS.into_iter().try_for_each(|(a, b)| map.link(a, b, 1.0))?;
        let mut influence = Influence::new(&map, 1);
        let layers = ["red", "blue"].map(|name| influence.add_layer(name, Spread { spread: 0.5, decay: 0.5 }));
        let mut rulers = vec![Entity::NONE; NAMES.len()];
        (rulers[0], rulers[6]) = (ARMIES[0], ARMIES[1]);
        let (places, none) = ((0..map.places()).chain([0, 6]).collect(), vec![0.0; NAMES.len()]);
        Ok(Self { map, influence, layers, places, rulers, troops: none.clone(), gold: none })
    }

    fn route(&self, from: Entity, to: Entity) -> Option<warband::space::Route<u32>> {
        Router::new().route(&self.map, *self.places.get(from.index())?, *self.places.get(to.index())?)
    }

    fn play(&mut self, army: Entity, chosen: &Move) -> String {
        match *chosen {
            Move::Tax => self.gold[army] += 3.0,
            Move::Levy => (self.gold[army], self.troops[army]) = (self.gold[army] - 2.0, self.troops[army] + 4.0),
            Move::March(to) => self.places[army] = to,
            Move::Storm(prize) => {
                (self.rulers[prize], self.places[army]) = (army, self.places[prize]);
                self.troops[army] -= 3.0;
            }
        }
        let verb = match chosen {
            Move::Tax => "raises taxes in",
            Move::Levy => "levies troops in",
            Move::March(_) => "marches to",
            Move::Storm(_) => "storms",
        };
        format!("{} {verb} {}", NAMES[army.index()], NAMES[self.places[army] as usize])
    }

    fn spread_influence(&mut self) {
        for (army, layer) in ARMIES.into_iter().zip(self.layers) {
            self.influence.stamp(&self.map, layer, self.places[army], self.troops[army]);
        }
        self.influence.update(&self.map);
    }
}

fn registry() -> Registry<Game, Move> {
    let mut registry = Registry::<Game, Move>::new();
    registry.column("troops", |game| &game.troops);
    registry.column("gold", |game| &game.gold);
    registry.column("ruler", |game| &game.rulers);
    registry.fetcher("provinces", |_, _, _, out| out.extend((0..PROVINCES.into()).map(Entity)));
    registry.relation("journey", |game, me, to| game.route(me, to).map(|route| route.cost as f32));
    registry.relation("threat", |game, me, at| {
        let theirs = game.layers[usize::from(me == ARMIES[0])];
        game.places.get(at.index()).map(|&place| game.influence.get(&game.map, theirs, place))
    });
    type Choose = fn(&Game, Entity, Entity) -> Option<Move>;
    let moves: [(&str, Choose); 4] = [
        ("tax", |_, _, _| Some(Move::Tax)),
        ("levy", |_, _, _| Some(Move::Levy)),
        ("march", |game, me, prize| Some(Move::March(*game.route(me, prize)?.places.get(1)?))),
        ("storm", |_, _, prize| Some(Move::Storm(prize))),
    ];
    for (name, choose) in moves {
        registry.handler(name, move |game, tracker, commands| {
            let Some(chosen) = choose(game, tracker.agent(), tracker.target()) else { return Status::Failed };
            // A march takes a turn for each border.
            let is_far = game.route(tracker.agent(), tracker.target()).is_some_and(|route| route.cost > 2.0);
            let goes_on = is_far && matches!(chosen, Move::March(_));
            commands.push(chosen);
            if goes_on { Status::Running } else { Status::Done }
        });
    }
    registry
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A second of the specs is one call of `think`.
    let config = Config { rate: warband::TickRate(1), ..Config::default() };
    let mut engine = Engine::new(Specs::parse(SPECS, &registry())?, config);
    let mut game = Game::new()?;
    (0..PROVINCES.into()).try_for_each(|province| engine.spawn(Entity(province), "province"))?;
    ARMIES.into_iter().try_for_each(|army| engine.spawn(army, "army"))?;

    for turn in 1..=14 {
        for army in ARMIES {
            let report = engine.think(&game, &[army])?;
            report.issued().for_each(|chosen| println!("turn {turn:>2}: {}", game.play(army, chosen)));
        }
        game.spread_influence();
    }
    for (name, ruler) in NAMES.iter().zip(&game.rulers[..PROVINCES as usize]) {
        println!("{name}: {}", NAMES.get(ruler.index()).unwrap_or(&"free"));
    }
    Ok(())
}
