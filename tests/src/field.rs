use warband::{Entity, Registry, Status, Type, Vec2};

/// The names of a field's numeric attributes.
const NUMBERS: [&str; 5] = ["a", "b", "c", "d", "health"];

/// A world of columns: `position`, `side`, `holder` and the numbers `a`, `b`, `c`, `d` and `health`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// Where each entity is.
    pub positions: Vec<Vec2>,
    /// Each entity's side.
    pub sides: Vec<Entity>,
    /// Who carries each entity.
    pub holders: Vec<Entity>,
    numbers: [Vec<f32>; NUMBERS.len()],
}

/// The command of the handler `add`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Add {
    /// Whose number changes.
    pub entity: Entity,
    /// Which.
    pub name: &'static str,
    /// By how much.
    pub amount: f32,
}

impl Field {
    /// The columns, the fetchers `everyone` and `carried`, and these handlers:
    ///
    /// | handler | does |
    /// |---|---|
    /// | `hold` | has no callback |
    /// | `run`, `work` | runs for ever, without and with progress |
    /// | `done`, `fail` | ends at once |
    /// | `add` | adds `by` to the number `to` of `of` (the agent) on each of `times` runs (1) |
    pub fn registry() -> Registry<Self, Add> {
        let mut registry = Registry::<Self, Add>::new();
        registry.positions(|field| &field.positions);
        registry.column("side", |field| &field.sides);
        registry.column("holder", |field| &field.holders);
        for (index, name) in NUMBERS.into_iter().enumerate() {
            registry.column(name, move |field| &field.numbers[index]);
        }
        registry.fetcher("everyone", |field, me, _, out| out.extend(field.entities().filter(|&other| other != me)));
        registry.fetcher("carried", |field, me, _, out| {
            out.extend(field.entities().filter(|&item| field.holders[item] == me))
        });
        registry.declare_handler("hold");
        registry.handler("run", |_, _, _| Status::Running);
        registry.handler("done", |_, _, _| Status::Done);
        registry.handler("fail", |_, _, _| Status::Failed);
        registry.handler("work", |_, tracker, _| {
            tracker.progress();
            Status::Running
        });
        let add = registry.handler("add", |_, tracker, commands| {
            let Some(name) = NUMBERS.into_iter().find(|name| Entity::named(name) == tracker.arg("to").id()) else {
                return Status::Failed;
            };
            let entity = tracker.arg("of").id().some().unwrap_or(tracker.agent());
            commands.push(Add { entity, name, amount: tracker.arg("by").number() });
            let runs = if tracker.is_pending() { 1.0 } else { tracker.get("runs").number() + 1.0 };
            tracker.set("runs", runs);
            if runs < tracker.arg("times").number() { Status::Running } else { Status::Done }
        });
        add.param("to", warband::Accepts::name("number")).optional("by", Type::Number, 1.0);
        add.optional("of", Type::Id, Entity::NONE).optional("times", Type::Number, 1.0);
        registry
    }

    /// Adds an entity whose numbers are 0.
    pub fn add(&mut self, position: Vec2) -> Entity {
        self.positions.push(position);
        self.sides.push(Entity::NONE);
        self.holders.push(Entity::NONE);
        self.numbers.iter_mut().for_each(|column| column.push(0.0));
        Entity(self.positions.len() as u64 - 1)
    }

    /// Every entity ever added.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + use<> {
        (0..self.positions.len() as u64).map(Entity)
    }

    /// One of an entity's numbers.
    pub fn get(&self, entity: Entity, name: &str) -> f32 {
        self.numbers[column(name)][entity]
    }

    /// Changes one of an entity's numbers.
    pub fn set(&mut self, entity: Entity, name: &str, value: f32) {
        self.numbers[column(name)][entity] = value;
    }
}

fn column(name: &str) -> usize {
    NUMBERS.iter().position(|&known| known == name).expect("a field has no such number")
}
