//! The components that put an entity in the engine. They are immutable, so every change passes through a hook.

use std::borrow::Cow;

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
