//! A game with a world of its own that uses the faction library. It checks no command, so any overdraft would show.

use std::path::Path;

use warband::prelude::*;
use warband::{Overrides, SpecSet, TickRate};

pub(crate) const PRICE: f32 = 50.0;

const SPECS: &str = r#"{
    "brains": {
        "nation": {
            "extends": "strategist",
            "actions": ["save", "order_tank"],
            "goals": ["arm"],
            "command": {}
        },
        "novice": {"extends": "nation", "with": {"difficulty": 0}},
        "builder": {"extends": "nation", "actions+": ["order_depot"]},
        "importer": {"extends": "strategist", "actions": ["save"], "goals": ["stock_up"]},
        "province": {"command": {}},
        "factory": {},
        "stall": {"extends": "offer"}
    },
    "goals": {"stock_up": {"wants": {"goods": {"min": 10}}}},
    "orders": {"tank": {"actions": ["make_tank"], "attempts": 1}, "depot": {"actions": ["make_depot"], "attempts": 1}},
    "trees": {"settle": "settle"},
    "actions": {
        "order_tank": {"extends": "unit_purchase", "with": {"order": "tank", "maker": "factory", "among": "units"}},
        "order_depot": {
            "extends": "purchase",
            "with": {"order": "depot", "maker": "factory"},
            "effects": {"room": {"add": 2}},
            "do": {"handler": "order", "args": {"order": "depot", "tag": "factory", "best": 1, "with_claims": true}}
        },
        "make_tank": {"do": [{"wait": 2}, {"handler": "make", "args": {"tanks": 1, "room": 0, "for": "order.issuer"}}]},
        "make_depot": {"do": [{"wait": 2}, {"handler": "make", "args": {"tanks": 0, "room": 2, "for": "order.issuer"}}]}
    }
}"#;

/// One entity's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Books {
    pub gold: f32,
    pub grain: f32,
    pub tanks: f32,
    pub limit: f32,
    pub price: f32,
    pub lots: f32,
    pub side: Option<Entity>,
}

pub(crate) enum Deed {
    Make { payer: Entity, tanks: f32, room: f32 },
    Trade { buyer: Entity, seller: Entity, offer: Entity },
}

pub(crate) struct Realm {
    pub books: Vec<Books>,
    pub engine: Engine<Vec<Books>, Deed>,
    /// The actions that have started, in order.
    pub started: Vec<String>,
    /// Whether the game refuses every command.
    pub refuses: bool,
}

fn registry() -> Registry<Vec<Books>, Deed> {
    let mut registry = Registry::<Vec<Books>, Deed>::new();
    type Read = fn(&Books) -> f32;
    let numbers: [(&str, Read); 7] = [
        ("gold", |it| it.gold),
        ("grain", |it| it.grain),
        ("tanks", |it| it.tanks),
        ("limit", |it| it.limit),
        ("price", |it| it.price),
        ("lots", |it| it.lots),
        ("lot", |_| 10.0),
    ];
    for (name, read) in numbers {
        registry.attribute(name, move |books, of| books.get(of.index()).map(read));
    }
    registry.attribute("side", |books, of| books.get(of.index()).map(|it| it.side.unwrap_or(of)));
    registry.handler("make", |_, tracker, commands| {
        let [tanks, room] = ["tanks", "room"].map(|name| tracker.arg(name).number());
        commands.push(Deed::Make { payer: tracker.arg("for").id(), tanks, room });
        Status::Done
    });
    registry.handler("settle", |_, tracker, commands| {
        commands.push(Deed::Trade { buyer: tracker.agent(), seller: tracker.context().item, offer: tracker.target() });
        Status::Done
    });
    registry
}

impl Realm {
    pub(crate) fn new(seed: u64) -> Self {
        let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../specs/factions");
        let files = ["temperament.json", "economy.json", "trade.json"].map(|file| library.join(file));
        let set = files.into_iter().fold(SpecSet::new(), SpecSet::path).text("realm.json", SPECS);
        let set = set.overrides(Overrides::new().set("units", "self.tanks").set("limit", "self.limit"));
        let specs = Specs::from_set(set, &registry()).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
        let engine = Engine::new(specs, Config { seed, rate: TickRate(10), ..Config::default() });
        Self { books: Vec::new(), engine, started: Vec::new(), refuses: false }
    }

    pub(crate) fn spawn(&mut self, kind: &str, books: Books) -> Entity {
        let entity = Entity(self.books.len() as u64);
        self.books.push(books);
        self.engine.spawn(entity, kind).unwrap();
        entity
    }

    pub(crate) fn factory(&mut self, owner: Entity) -> Entity {
        let factory = self.spawn("factory", Books::default());
        self.engine.set_owner(factory, Some(owner)).unwrap();
        factory
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            let report = self.engine.tick(&self.books);
            for command in report.commands() {
                match command {
                    Command::Issued(ticket, _) if self.refuses => self.engine.reject(ticket).unwrap(),
                    Command::Issued(_, deed) => self.carry_out(deed),
                    _ => {}
                }
            }
            for event in report.events() {
                if let Event::Started(started) = event {
                    self.started.push(report.text(started.action).to_owned());
                }
            }
        }
    }

    /// How much of an entity's resource is claimed.
    pub(crate) fn claimed(&self, owner: Entity, name: &str) -> f32 {
        self.engine.claims().filter(|claim| (claim.owner, claim.name) == (owner, name)).map(|claim| claim.amount).sum()
    }

    pub(crate) fn count(&self, action: &str) -> usize {
        self.started.iter().filter(|started| *started == action).count()
    }

    fn carry_out(&mut self, deed: &Deed) {
        match *deed {
            Deed::Make { payer, tanks, room } => {
                let books = &mut self.books[payer];
                (books.gold, books.tanks, books.limit) = (books.gold - PRICE, books.tanks + tanks, books.limit + room);
            }
            Deed::Trade { buyer, seller, offer } => {
                let price = self.books[offer].price;
                self.books[offer].lots -= 1.0;
                for (party, sign) in [(buyer, 1.0), (seller, -1.0)] {
                    self.books[party].gold -= sign * price;
                    self.books[party].grain += sign * 10.0;
                }
            }
        }
    }
}
