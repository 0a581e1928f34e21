//! Asks conditions for a batch of agents before they act, together for all that run one action.

use warband_core::Entity;
use warband_expr::{Batch, Rows};
use warband_utility::TemplateId;

use super::RunScratch;
use super::steady::{Answers, ConditionSet, members};
use crate::behavior::node::NodeId;
use crate::behavior::shortcut::{ForkBuffers, Shortcut};
use crate::{Agent, Behavior, Environment, Outbox};

/// A condition is asked for a whole group if at least one in this many needs it, and at least this many do.
const AGENTS_PER_ASKER: usize = 4;

/// What was found for one agent.
#[derive(Clone, Copy)]
struct Entry {
    action: TemplateId,
    /// Where the action's forks lead.
    node: u32,
    answers: Answers,
}

const UNKNOWN: Entry = Entry { action: TemplateId(u32::MAX), node: 0, answers: Answers { known: 0, held: 0 } };

/// The agents of a batch that run one action.
#[derive(Default)]
struct Group {
    agents: Vec<Entity>,
    /// Their places in the batch.
    places: Vec<u32>,
    /// What the last run of each asked, if it was steady.
    asked: Vec<ConditionSet>,
}

#[derive(Default)]
pub(crate) struct Entries {
    /// For each agent of the batch.
    found: Vec<Entry>,
    /// The place in the batch of the agent whose turn it is.
    turn: usize,
    /// By action.
    groups: Vec<Group>,
    /// The actions whose groups have anybody.
    actions: Vec<TemplateId>,
    nodes: Vec<u32>,
    held: Vec<ConditionSet>,
    buffers: ForkBuffers,
}

impl Outbox {
    /// Asks the conditions that each of a batch of agents is likely to come to. The answers hold until the next batch.
    pub fn ask_ahead<'a>(&mut self, env: &Environment<'_>, batch: impl Iterator<Item = (Entity, Option<&'a Agent>)>) {
        let Entries { found, groups, actions, nodes, held, buffers, .. } = &mut self.scratch.entries;
        let now = env.reader.now;
        groups.resize_with(env.behaviors.all().len(), Default::default);
        let mut count = 0;
        for (me, agent) in batch {
            if let Some(agent) = agent
                && let [tracker, ..] = agent.trackers()
                && tracker.due <= now
            {
                let group = &mut groups[tracker.template().index()];
                if group.agents.is_empty() {
                    actions.push(tracker.template());
                }
                group.agents.push(me);
                group.places.push(count);
                group.asked.push(agent.steady.asked);
            }
            count += 1;
        }
        found.clear();
        found.resize(count as usize, UNKNOWN);
        for action in actions.drain(..) {
            let group = &mut groups[action.index()];
            let behavior = env.behaviors.get(action);
            behavior.shortcut.follow_together(env, &group.agents, buffers, nodes);
            let known = group.ask_again(behavior, env, &mut buffers.batch, held);
            for ((&place, &node), &held) in group.places.iter().zip(&*nodes).zip(&*held) {
                found[place as usize] = Entry { action, node, answers: Answers { known, held } };
            }
            group.agents.clear();
            group.places.clear();
            group.asked.clear();
        }
    }

    /// Says which agent of the batch acts next.
    #[inline]
    pub fn turn_to(&mut self, place: usize) {
        self.scratch.entries.turn = place;
    }

    /// Ends the last batch.
    pub fn forget_answers(&mut self) {
        self.scratch.entries.found.clear();
    }
}

impl Group {
    /// Asks the conditions on which many of its steady runs depend. Gives which they are, and fills `held` by agent.
    fn ask_again(
        &self,
        behavior: &Behavior,
        env: &Environment<'_>,
        batch: &mut Batch,
        held: &mut Vec<ConditionSet>,
    ) -> ConditionSet {
        held.clear();
        held.resize(self.agents.len(), 0);
        let least = (self.agents.len() / AGENTS_PER_ASKER).max(AGENTS_PER_ASKER);
        let is_common = |&memo: &usize| {
            let askers: ConditionSet = self.asked.iter().map(|asked| asked >> memo & 1).sum();
            behavior.conditions[memo].is_of_agent && askers as usize >= least
        };
        let asked = self.asked.iter().fold(0, |all, asked| all | asked);
        let known = members(asked).filter(is_common).fold(0, |known, memo| known | 1 << memo);
        if known != 0 {
            let mut evaluation = batch.over(env.reader, Rows::of(&self.agents));
            for memo in members(known) {
                let answers = evaluation.numbers(behavior.conditions[memo].expr);
                held.iter_mut().zip(answers).for_each(|(held, &it)| *held |= ConditionSet::from(it == 1.0) << memo);
            }
        }
        known
    }
}

impl RunScratch {
    /// The node at which the agent whose turn it is enters an action's behaviour.
    #[inline(always)]
    pub(super) fn entry_point(
        &self,
        action: TemplateId,
        shortcut: &Shortcut,
        env: &Environment<'_>,
        agent: Entity,
    ) -> NodeId {
        // Forks do not see what the agent has written in this turn.
        if shortcut.is_empty() || !self.has_no_writes() {
            return 0;
        }
        match self.entries.found.get(self.entries.turn) {
            Some(entry) if entry.action == action => entry.node as NodeId,
            _ => shortcut.follow(env, agent),
        }
    }

    /// The answers for the action that the agent whose turn it is was running as the batch began.
    #[inline(always)]
    pub(super) fn answers(&self) -> Answers {
        self.entries.found.get(self.entries.turn).map_or_else(Answers::default, |entry| entry.answers)
    }
}
