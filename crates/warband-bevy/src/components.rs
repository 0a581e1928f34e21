//! The components that put an entity in the engine. They are immutable, so every change passes through a hook.

use std::borrow::Cow;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_reflect::Reflect;

use crate::Id;

/// Makes an entity think with the specs' brain of this name. Inserting a different brain restarts the agent.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = mark_changed, on_discard = mark_changed)]
#[require(WarbandId)]
#[reflect(Component)]
pub struct Brain(pub Cow<'static, str>);

/// Makes an entity the specs' object of this name. An entity has this or a [`Brain`], which can advertise too.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[component(immutable, on_insert = mark_changed, on_discard = mark_changed)]
#[require(WarbandId)]
#[reflect(Component)]
pub struct SmartObject(pub Cow<'static, str>);

/// The squad or faction that an entity belongs to. The plugin updates it when the engine moves a member.
///
/// A squad that the engine recruits has no entity, so its members stay members of the squad's owner.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Members)]
#[reflect(Component)]
pub struct MemberOf(#[entities] pub Entity);

/// Everyone who is a [`MemberOf`] this entity. Despawning it does not despawn them.
#[derive(Component, Reflect, Default, Debug, PartialEq, Eq)]
#[relationship_target(relationship = MemberOf)]
#[reflect(Component)]
pub struct Members(Vec<Entity>);

/// An entity's id in the engine. The default is replaced by a free id before the next tick.
///
/// Decisions depend on ids, and Bevy's own differ between runs. So a game in lockstep gives ids itself, and a saved
/// game keeps them. Alone, this component lets inputs be read from an entity that is neither brain nor object.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(immutable, on_insert = mark_changed, on_discard = mark_changed, clone_behavior = Ignore)]
#[reflect(Component)]
pub struct WarbandId(pub u64);

impl Brain {
    /// The brain of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

impl SmartObject {
    /// The object of this name.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self(name.into())
    }
}

impl WarbandId {
    /// The id as the type that the engine's methods take.
    pub fn id(self) -> Id {
        warband::Entity(self.0)
    }
}

impl Default for WarbandId {
    fn default() -> Self {
        Self(Id::NONE.0)
    }
}

/// The entities whose components have changed since the last tick, in order. An entity may be listed twice.
#[derive(Resource, Default)]
pub(crate) struct ChangedEntities(pub(crate) Vec<Entity>);

pub(crate) fn mark_changed(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut changed) = world.get_resource_mut::<ChangedEntities>() {
        changed.add(context.entity);
    }
}

impl ChangedEntities {
    pub(crate) fn add(&mut self, entity: Entity) {
        if self.0.last() != Some(&entity) {
            self.0.push(entity);
        }
    }
}

/// Tracks changes with observers, for a component whose hooks are not the plugin's to set.
pub(crate) fn observe_changes(world: &mut World, component: ComponentId) {
    let inserted = |event: On<Insert<()>>, mut changed: ResMut<ChangedEntities>| changed.add(event.entity);
    let removed = |event: On<Remove<()>>, mut changed: ResMut<ChangedEntities>| changed.add(event.entity);
    world.spawn(Observer::new(inserted).with_component(component));
    world.spawn(Observer::new(removed).with_component(component));
}

/// The components that disable an entity: Bevy's `Disabled`, and those that the game has registered.
#[derive(Resource, Default)]
pub(crate) struct DisablingComponents(Vec<ComponentId>);

impl DisablingComponents {
    /// Begins to track those that were registered since the last call, and returns whether there are any.
    pub(crate) fn observe_new(world: &mut World) -> bool {
        let known = &world.resource::<Self>().0;
        let registered = world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(|it| it.disabling_ids());
        let new: Vec<_> = registered.filter(|id| !known.contains(id)).collect();
        new.iter().for_each(|&component| observe_changes(world, component));
        world.resource_mut::<Self>().0.extend(&new);
        !new.is_empty()
    }

    pub(crate) fn is_disabled(world: &World, entity: Entity) -> bool {
        world.get_entity(entity).is_ok_and(|entity| world.resource::<Self>().0.iter().any(|&id| entity.contains_id(id)))
    }
}
