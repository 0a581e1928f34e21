//! The inputs and fetchers that the game registers.

use indexmap::{IndexMap, IndexSet};
use warband::{Accepts, Entity, Type, Value, Vec2};

use super::counters::ANY;
use super::{Attribute, AttributeLayout, GameCommand, Tallied, World, handlers};

pub(crate) type GameRegistry = warband::Registry<World, GameCommand>;

/// The category of the scenario's kinds, which are not always the specs'.
pub(super) const KIND: &str = "scenario kind";
const ANYONE: Entity = Entity::named("anyone");

/// The inputs that count a topic, and the category of their subjects.
const COUNTS: [(&str, Tallied, &str); 8] = [
    ("started", Tallied::Started, "action"),
    ("done", Tallied::Done, "action"),
    ("failed", Tallied::Failed, "action"),
    ("cancelled", Tallied::Cancelled, "action"),
    ("spawned", Tallied::Spawned, KIND),
    ("died", Tallied::Died, KIND),
    ("alive", Tallied::Alive, KIND),
    ("hits", Tallied::Hits, KIND),
];

/// The names that a scenario gives the game.
#[derive(Clone, Debug, Default)]
pub(crate) struct SymbolTable {
    pub(crate) layout: AttributeLayout,
    pub(crate) places: IndexMap<String, Vec2>,
    /// The names of sides and named entities.
    pub(crate) names: IndexSet<String>,
    /// By [name](Entity::named). Those that only the specs define come last, and may differ on resuming a save.
    pub(crate) kinds: IndexMap<Entity, String>,
}

impl SymbolTable {
    /// Everything that the game offers specs.
    pub(crate) fn registry(&self) -> GameRegistry {
        let mut registry = GameRegistry::new();
        registry.row_ids(|world| &world.row_ids);
        self.layout.iter().for_each(|(attribute, name, ty)| register(&mut registry, attribute, name, ty));
        for (name, &at) in &self.places {
            registry.input(name, move |_, _| at);
        }
        for (index, name) in self.names.iter().enumerate() {
            registry.input(name, move |world, _| world.named_entity(index));
        }
        registry.input("map_size", |world, _| world.ground().size());
        let kind = registry.input("type", |world, args| world.kind_name(args[0].id())).param("of", Type::Id);
        kind.gives = Some(Accepts::name(KIND));
        registry.fetcher("carried", |world, agent, _, out| out.extend(world.carried(agent)));
        register_counts(&mut registry);
        if !self.kinds.is_empty() {
            registry.vocabulary_mut().list(KIND, self.kinds.values().map(String::as_str).chain(["any"]));
        }
        handlers::register(&mut registry, self);
        registry
    }
}

/// Registers a column, or for a boolean a closure, since a column of those cannot hold a missing one.
fn register(registry: &mut GameRegistry, attribute: Attribute, name: &str, ty: Type) {
    match ty {
        Type::Number => registry.column(name, move |world| world.column(attribute).numbers()),
        Type::Bool => registry.attribute(name, move |world, of| world.get(of, attribute).some().map(Value::holds)),
        Type::Id => registry.column(name, move |world| world.column(attribute).ids()),
        Type::Position => registry.column(name, move |world| world.column(attribute).positions()),
    }
}

fn register_counts(registry: &mut GameRegistry) {
    for (name, topic, category) in COUNTS {
        registry
            .input(name, move |world, args| count(world, topic, args))
            .optional(category.trim_start_matches("scenario "), Accepts::name(category), ANY)
            .optional("by", Type::Id, ANYONE);
    }
    registry
        .input("noticed", |world, args| count(world, Tallied::Notice(args[0].id()), &args[1..]))
        .param("notice", Accepts::name("notice"))
        .optional("subject", Accepts::name("subject"), ANY)
        .optional("by", Type::Id, ANYONE);
    registry.vocabulary_mut().list("action", ["any"]);
}

fn count(world: &World, topic: Tallied, args: &[Value]) -> Option<f32> {
    let count = match (Some(args[0].id()), args[1].id()) {
        (subject, ANYONE) => world.tally().total(topic, subject),
        // A named entity that is yet to be spawned has done nothing.
        (_, Entity::NONE) => 0,
        (subject, by) => world.count_for(topic, subject, by)?,
    };
    Some(count as f32)
}
