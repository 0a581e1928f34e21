//! Roles and targets, from utility scores.

use warband_core::{Entity, Name, Vec2};
use warband_expr::{Context, Contexts, Scope};
use warband_space::Neighbours;

use super::{SquadChange, Squads};
use crate::HierarchyReader;
use crate::assignment::{Pair, fill_places, meet_needs};
use crate::command::CommandRules;

/// Up to this many pairs of member and target, every one is scored.
const MAX_PAIRS: usize = 4096;
/// Beyond that, each member scores its present target, and at least this many others: the nearest.
const NEAREST_TARGETS: usize = 6;
/// How many more pairs one review scores for the members that none of those suit. The next review goes on from there.
const MAX_FURTHER_PAIRS: usize = 1 << 16;

impl Squads {
    pub(super) fn assign_roles(
        &self,
        squad: Entity,
        command: &CommandRules,
        reader: &HierarchyReader<'_>,
        changes: &mut Vec<SquadChange>,
    ) {
        if command.roles.is_empty() {
            return;
        }
        let membership = reader.membership;
        let entities = reader.entities;
        let members = membership.members(squad, entities);
        let count = |count| reader.number(count, &Scope::of(squad)) as u32;
        let places: Vec<Option<u32>> = command.roles.iter().map(|role| role.count.map(count)).collect();
        let mut pairs = Vec::with_capacity(members.len() * places.len());
        for (member, &entity) in members.iter().enumerate() {
            let present = membership.role(entity, entities);
            for (task, role) in command.roles.iter().enumerate() {
                let score = self.commands.score(role.score, reader, &Scope::of(entity));
                pairs.extend(Pair::new(member, task, score, (Some(role.name) == present).then_some(command.hold)));
            }
        }
        for (&member, task) in members.iter().zip(fill_places(members.len(), &places, &pairs)) {
            let role = task.map_or(Name::NONE, |task| command.roles[task].name);
            changes.extend(
                (role.some() != membership.role(member, entities)).then_some(SquadChange::Role { member, role }),
            );
        }
    }

    pub(super) fn assign_targets(
        &self,
        squad: Entity,
        command: &CommandRules,
        reader: &HierarchyReader<'_>,
        changes: &mut Vec<SquadChange>,
    ) {
        let Some(targets) = &command.targets else { return };
        let membership = reader.membership;
        let entities = reader.entities;
        let members = membership.members(squad, entities);
        let contexts = Contexts::with_spare(|fetched| {
            self.commands.scores.fetch(targets.score, reader, &Scope::of(squad), fetched);
            let mut contexts: Vec<Context> = fetched.iter().filter(|it| it.target != Entity::NONE).collect();
            contexts.sort_by_key(|context| context.target);
            contexts.dedup_by_key(|context| context.target);
            contexts
        });
        let mut chosen = Vec::new();
        if !contexts.is_empty() {
            let mut pairs = Vec::new();
            each_pair(members, &contexts, reader.now / command.period, reader, |member, task| {
                let score = self.commands.score(targets.score, reader, &Scope::new(members[member], contexts[task]));
                let is_present = membership.assigned(members[member], entities) == Some(contexts[task].target);
                pairs.extend(Pair::new(member, task, score, is_present.then_some(command.hold)));
                score > 0.0
            });
            let needs: Vec<f32> =
                contexts.iter().map(|&it| reader.number(targets.need, &Scope::new(squad, it))).collect();
            let powers: Vec<f32> = members.iter().map(|&it| reader.number(targets.power, &Scope::of(it))).collect();
            chosen = meet_needs(&powers, &needs, &pairs);
        }
        for (rank, &member) in members.iter().enumerate() {
            let target = chosen.get(rank).copied().flatten().map_or(Entity::NONE, |task| contexts[task].target);
            changes.extend(
                (target.some() != membership.assigned(member, entities))
                    .then_some(SquadChange::Target { member, target }),
            );
        }
    }
}

/// Visits the pairs of member and target that are worth scoring in the review of this number. `contexts` is in order of
/// target, and `visit` gives whether the target suits the member.
fn each_pair(
    members: &[Entity],
    contexts: &[Context],
    review: u32,
    reader: &HierarchyReader<'_>,
    mut visit: impl FnMut(usize, usize) -> bool,
) {
    let count = NEAREST_TARGETS.max(MAX_PAIRS / members.len().max(1));
    if contexts.len() <= count {
        return (0..members.len()).for_each(|member| (0..contexts.len()).for_each(|task| _ = visit(member, task)));
    }
    let membership = reader.membership;
    let entities = reader.entities;
    let known = |at: Vec2| if at.is_missing() { Vec2::ZERO } else { at };
    let mut index = Neighbours::new();
    let mut found = Vec::new();
    let mut tasks = Vec::new();
    let mut unsuited = Vec::new();
    index.rebuild((0..).zip(contexts).map(|(task, context)| (Entity(task), known(reader.locate(context)), 1)));
    for (member, &entity) in members.iter().enumerate() {
        index.nearest(known(reader.position_of(entity)), f32::INFINITY, count, 1, |_| true, &mut found);
        tasks.extend(found.iter().map(|found| found.id.index()));
        tasks.extend(
            contexts.binary_search_by_key(&membership.assigned(entity, entities), |context| Some(context.target)),
        );
        // Members who stand together have the same nearest targets, so each also scores its share of all of them.
        tasks.extend((0..2).map(|turn| (member + turn * members.len()) % contexts.len()));
        tasks.sort_unstable();
        tasks.dedup();
        if tasks.drain(..).filter(|&task| visit(member, task)).count() == 0 {
            unsuited.push(member);
        }
    }
    let window = (MAX_FURTHER_PAIRS / unsuited.len().max(1)).clamp(1, contexts.len());
    let start = (u64::from(review) * window as u64 % contexts.len() as u64) as usize;
    for member in unsuited {
        let further = (start + member..).take(window).map(|task| task % contexts.len());
        further.filter(|&task| visit(member, task)).take(count).for_each(drop);
    }
}
