//! The calls by which a game changes an engine between ticks.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, OneOrMany, Value, Vec2};
use warband_expr::Context;
use warband_hierarchy::{Issue, OrderId, Recipe};
use warband_space::{Area, Grid, MapTransform, Terrain};
use warband_world::{Status, Ticket};

use super::RecordedWorld;
use crate::{Engine, Error};

/// Each variant has the arguments of the method of its name. Their order is part of the format: add to the end.
#[derive(Serialize, Deserialize)]
pub(crate) enum Call<'a> {
    /// The world as the call after it read it.
    World(&'a [u8]),
    SetName(Entity, &'a str),
    Spawn(Entity, &'a str),
    Despawn(Entity),
    Finish(Ticket, Status),
    Fail(Ticket, &'a str),
    RejectBecause(Ticket, &'a str),
    Interrupt(Entity),
    Cancel(Entity),
    SetDetail(Entity, f32),
    SetGoal(Entity, &'a str, Context, Option<f32>),
    ClearGoal(Entity),
    SetAttitude(Entity, Entity, f32, Option<f32>),
    ResetAttitude(Entity, Entity),
    SetSides(Entity, Entity, f32),
    SetSidesOneWay(Entity, Entity, f32),
    ResetSides(Entity, Entity),
    SetOwner(Entity, Option<Entity>),
    FormSquad(&'a str, Option<Entity>, Cow<'a, [Entity]>),
    Recruit(Entity, &'a str, Option<Vec2>),
    Reinforce(Entity),
    Merge(Entity, Entity),
    Split(Entity, Cow<'a, [Entity]>),
    Disband(Entity),
    SetLeader(Entity, Entity),
    Noise(&'a str, Entity, Vec2, f32),
    Hurt(Entity, Entity, f32),
    ShareMemories(Entity, Entity),
    Forget(Entity, Entity),
    Startle(Entity, f32),
    SetProduct(&'a str, SavedRecipe),
    SetNeed(Entity, &'a str, f32),
    SetTrait(Entity, &'a str, f32),
    SetVariable(Entity, &'a str, Value),
    Grant(Entity, &'a str, u32, Option<f32>),
    Revoke(Entity, &'a str, u32, Option<f32>),
    SetState(Entity, &'a str),
    Sway(Entity, Entity, f32),
    Send(Entity, Entity, &'a str, Context),
    SetMap(Cow<'a, Grid>),
    SetMapTransform(MapTransform),
    SetTerrain(Area, Terrain),
    Order(Cow<'a, [Entity]>, &'a str, Issue),
    Withdraw(OrderId),
    WithdrawAll(Entity),
}

impl Call<'_> {
    /// Makes the call again. One that was refused is refused again.
    pub(super) fn repeat(self, engine: &mut Engine<RecordedWorld>, world: &RecordedWorld) -> Result<(), Error> {
        match self {
            Self::World(_) | Self::SetName(..) => {}
            Self::Spawn(entity, kind) => engine.spawn(entity, kind)?,
            Self::Despawn(entity) => engine.despawn(entity)?,
            Self::Finish(ticket, status) => engine.finish(ticket, status)?,
            Self::Fail(ticket, why) => engine.fail(ticket, why)?,
            Self::RejectBecause(ticket, why) => engine.reject_because(ticket, why)?,
            Self::Interrupt(agent) => engine.interrupt(agent)?,
            Self::Cancel(agent) => engine.cancel(agent)?,
            Self::SetDetail(agent, factor) => engine.set_detail(agent, factor)?,
            Self::SetGoal(agent, goal, context, priority) => engine.set_goal(agent, goal, context, priority)?,
            Self::ClearGoal(agent) => _ = engine.clear_goal(agent)?,
            Self::SetAttitude(of, to, attitude, seconds) => engine.set_attitude(of, to, attitude, seconds)?,
            Self::ResetAttitude(of, to) => engine.reset_attitude(of, to)?,
            Self::SetSides(side, other, attitude) => engine.set_sides(side, other, attitude)?,
            Self::SetSidesOneWay(side, other, attitude) => engine.set_sides_one_way(side, other, attitude)?,
            Self::ResetSides(side, other) => engine.reset_sides(side, other),
            Self::SetOwner(member, owner) => engine.set_owner(member, owner)?,
            Self::FormSquad(kind, owner, members) => _ = engine.form_squad(kind, owner, &members)?,
            Self::Recruit(owner, kind, near) => _ = engine.recruit(world, owner, kind, near)?,
            Self::Reinforce(squad) => _ = engine.reinforce(world, squad)?,
            Self::Merge(from, into) => engine.merge(from, into)?,
            Self::Split(squad, members) => _ = engine.split(squad, &members)?,
            Self::Disband(squad) => engine.disband(squad)?,
            Self::SetLeader(squad, member) => engine.set_leader(squad, member)?,
            Self::Noise(name, source, place, range) => engine.noise(name, source, place, range)?,
            Self::Hurt(victim, attacker, amount) => engine.hurt(victim, attacker, amount)?,
            Self::ShareMemories(from, to) => engine.share_memories(from, to)?,
            Self::Forget(agent, entity) => _ = engine.forget(agent, entity)?,
            Self::Startle(agent, stress) => engine.startle(agent, stress)?,
            Self::SetProduct(product, recipe) => engine.set_product(product, &recipe.into())?,
            Self::SetNeed(agent, name, level) => engine.set_need(agent, name, level)?,
            Self::SetTrait(agent, name, value) => engine.set_trait(agent, name, value)?,
            Self::SetVariable(entity, name, value) => engine.set_variable(entity, name, value)?,
            Self::Grant(entity, name, count, seconds) => engine.grant(entity, name, count, seconds)?,
            Self::Revoke(entity, name, count, seconds) => engine.revoke(entity, name, count, seconds)?,
            Self::SetState(agent, state) => engine.set_state(agent, state)?,
            Self::Sway(faction, other, by) => engine.sway(faction, other, by)?,
            Self::Send(from, to, topic, about) => engine.send(from, to, topic, about)?,
            Self::SetMap(map) => engine.set_map(map.into_owned())?,
            Self::SetMapTransform(transform) => engine.set_map_transform(transform),
            Self::SetTerrain(area, terrain) => engine.set_terrain(area, terrain)?,
            Self::Order(receivers, order, issue) => _ = engine.order(&receivers, order, issue)?,
            Self::Withdraw(order) => engine.withdraw(order),
            Self::WithdrawAll(receiver) => engine.withdraw_all(receiver)?,
        }
        Ok(())
    }
}

/// A recipe without the short forms that only JSON can hold.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedRecipe {
    amounts: [IndexMap<String, f32>; 2],
    names: [Vec<String>; 3],
    time: f32,
    uses_up: bool,
}

impl From<Recipe> for SavedRecipe {
    fn from(Recipe { cost, time, maker, uses_up, requires, provides, income }: Recipe) -> Self {
        Self { amounts: [cost, provides], names: [maker.0, requires.0, income.0], time, uses_up }
    }
}

impl From<SavedRecipe> for Recipe {
    fn from(SavedRecipe { amounts: [cost, provides], names, time, uses_up }: SavedRecipe) -> Self {
        let [maker, requires, income] = names.map(OneOrMany);
        Self { cost, time, maker, uses_up, requires, provides, income }
    }
}
