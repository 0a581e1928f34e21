//! Asks conditions for a batch of agents before they act, together for all that run one action. An agent that gets the
//! answers of its [`SteadyRun`], and has nothing else due, need not act at all.

use warband_core::{BySlotChunk, Entity, Slot, Tick};
use warband_expr::{Batch, Context, ContextLists, Contexts, Rows, Scope};
use warband_utility::TemplateId;

use super::RunScratch;
use super::steady::{Answers, ConditionSet, FINDS_THE_SAME, SteadyRun, members};
use crate::behavior::node::{Lasts, NodeId, Op};
use crate::behavior::shortcut::{ForkBuffers, Shortcut};
use crate::{Agent, Behavior, Environment, Outbox, Tracker};

/// A condition is asked ahead if at least this many need it, and of their whole group if one in this many does.
const AGENTS_PER_ASKER: usize = 4;

/// What was found for one agent.
#[derive(Clone, Copy)]
struct Entry {
    action: TemplateId,
    /// Where the action's forks lead.
    node: u32,
    answers: Answers,
    is_idle: bool,
}

const UNKNOWN: Entry =
    Entry { action: SteadyRun::NO_ACTION, node: 0, answers: Answers { known: 0, held: 0 }, is_idle: false };

#[derive(Default)]
pub(crate) struct Entries {
    /// For each agent of the batch.
    found: Vec<Entry>,
    runs: Vec<SteadyRun>,
    /// The place in the batch of the agent whose turn it is.
    turn: usize,
    /// By action: the places in the batch of those that run it.
    places: Vec<Vec<u32>>,
    /// The actions that anybody runs.
    actions: Vec<TemplateId>,
    group: Group,
    buffers: ForkBuffers,
}

/// The agents of a batch that run one action.
#[derive(Default)]
struct Group {
    agents: Vec<Entity>,
    /// What the last run of each asked, if it was steady.
    asked: Vec<ConditionSet>,
    /// Where the forks lead each.
    nodes: Vec<u32>,
    answers: Vec<Answers>,
    askers: Askers,
    lists: ContextLists,
}

/// Those of a group that one question is put to.
#[derive(Default)]
struct Askers {
    /// Their places in the group.
    members: Vec<u32>,
    agents: Vec<Entity>,
    /// The context of each one's action, and the place after that in the list, where a question reads it.
    contexts: Contexts,
    ends: Vec<u32>,
}

impl Outbox {
    /// Asks the conditions that each of a batch of agents is likely to come to. The answers hold until the next batch.
    /// Replaces `to_act` with the places in the batch of those that have yet to act.
    pub fn ask_ahead(
        &mut self,
        env: &Environment<'_>,
        batch: &[Slot],
        (agents, steady_runs): (&BySlotChunk<'_, Agent>, &BySlotChunk<'_, SteadyRun>),
        to_act: &mut Vec<u32>,
    ) {
        let Entries { found, runs, places, actions, group, buffers, .. } = &mut self.scratch.entries;
        places.resize_with(env.behaviors.all().len(), Vec::new);
        runs.clear();
        let blank = SteadyRun::default();
        runs.extend(batch.iter().map(|&slot| *steady_runs.get(slot).unwrap_or(&blank)));
        let mut end = 0;
        for alike in runs.chunk_by(|a, b| a.action == b.action) {
            end += alike.len() as u32;
            if let Some(places) = places.get_mut(alike[0].action.index()) {
                actions.extend(places.is_empty().then_some(alike[0].action));
                places.extend(end - alike.len() as u32..end);
            }
        }
        found.clear();
        found.resize(batch.len(), UNKNOWN);
        for action in actions.drain(..) {
            let places = &mut places[action.index()];
            let behavior = env.behaviors.get(action);
            let slot_of = |member: usize| batch[places[member] as usize];
            let run_of = |member: usize| &runs[places[member] as usize];
            group.agents.clear();
            let entities = env.reader.entities.roster().entities();
            group.agents.extend(places.iter().map(|&place| entities[batch[place as usize].index()]));
            group.asked.clear();
            group.asked.extend(places.iter().map(|&place| runs[place as usize].asked));
            behavior.shortcut.follow_together(env, &group.agents, buffers, &mut group.nodes);
            let tracker_of = |member: usize| agents.get(slot_of(member))?.trackers().first();
            let asked = group.ask_conditions(behavior, env, &mut buffers.batch);
            group.ask_with_contexts(asked, behavior, env, &mut buffers.batch, tracker_of);
            if asked & FINDS_THE_SAME != 0 {
                group.ask_find(behavior, env, run_of, tracker_of);
            }
            group.conclude(action, env.reader.now, (places, runs), found);
            places.clear();
        }
        select(to_act, found.iter().map(|entry| !entry.is_idle));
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

/// Replaces `indices` with those of the items that are true. They cannot be predicted, so it does not branch on them.
#[inline(always)]
fn select(indices: &mut Vec<u32>, items: impl ExactSizeIterator<Item = bool>) {
    indices.resize(items.len(), 0);
    let all = indices.as_mut_slice();
    let mut count = 0;
    for (index, is_selected) in (0..).zip(items) {
        all[count] = index;
        count += usize::from(is_selected);
    }
    indices.truncate(count);
}

fn count_askers(asked: &[ConditionSet], memo: usize) -> usize {
    asked.iter().map(|asked| asked >> memo & 1).sum::<ConditionSet>() as usize
}

impl Askers {
    fn list_contexts<'a>(&mut self, context_of: impl Fn(usize) -> &'a Context) {
        self.contexts.clear();
        self.contexts.extend(self.members.iter().map(|&member| *context_of(member as usize)));
        self.ends.clear();
        self.ends.extend(1..self.members.len() as u32 + 1);
    }

    /// Adds what each got for one condition to the answers of the group.
    fn note(&self, memo: usize, numbers: &[f32], answers: &mut [Answers]) {
        for (&member, &number) in self.members.iter().zip(numbers) {
            answers[member as usize].note(1 << memo, number == 1.0);
        }
    }

    fn list_agents(&mut self, group: &[Entity]) {
        self.agents.clear();
        self.agents.extend(self.members.iter().map(|&member| group[member as usize]));
    }
}

impl Answers {
    #[inline(always)]
    fn note(&mut self, condition: ConditionSet, holds: bool) {
        self.known |= condition;
        self.held |= condition * ConditionSet::from(holds);
    }
}

impl Group {
    /// Notes what was found for each member, at its place in the batch.
    #[inline(never)]
    fn conclude(&self, action: TemplateId, now: Tick, (places, runs): (&[u32], &[SteadyRun]), found: &mut [Entry]) {
        for ((&place, &node), &answers) in places.iter().zip(&self.nodes).zip(&self.answers) {
            let run = &runs[place as usize];
            let is_idle =
                (now < run.idle_until) & run.agrees(node as NodeId, answers) & (run.asked & !answers.known == 0);
            found[place as usize] = Entry { action, node, answers, is_idle };
        }
    }

    /// Asks the conditions on the agent that its steady runs depend on. Gives all that any of them asked.
    fn ask_conditions(&mut self, behavior: &Behavior, env: &Environment<'_>, batch: &mut Batch) -> ConditionSet {
        let Self { agents, asked, answers, askers, .. } = self;
        answers.clear();
        answers.resize(agents.len(), Answers::default());
        let all = asked.iter().fold(0, |all, asked| all | asked);
        let mut common: ConditionSet = 0;
        for memo in members(all & !FINDS_THE_SAME).filter(|&memo| behavior.conditions[memo].is_of_agent) {
            let count = count_askers(asked, memo);
            if count >= (agents.len() / AGENTS_PER_ASKER).max(AGENTS_PER_ASKER) {
                common |= 1 << memo;
            } else if count >= AGENTS_PER_ASKER {
                select(&mut askers.members, asked.iter().map(|asked| asked >> memo & 1 == 1));
                askers.list_agents(agents);
                let mut evaluation = batch.over(env.reader, Rows::of(&askers.agents));
                askers.note(memo, evaluation.numbers(behavior.conditions[memo].expr), answers);
            }
        }
        if common != 0 {
            let mut evaluation = batch.over(env.reader, Rows::of(agents));
            for memo in members(common) {
                let numbers = evaluation.numbers(behavior.conditions[memo].expr);
                answers.iter_mut().zip(numbers).for_each(|(answers, &it)| answers.note(1 << memo, it == 1.0));
            }
        }
        all
    }

    /// Asks those of the `asked` conditions that are quick and read the action's context, such as `distance(target) < 3`.
    fn ask_with_contexts<'a>(
        &mut self,
        asked: ConditionSet,
        behavior: &Behavior,
        env: &Environment<'_>,
        batch: &mut Batch,
        tracker_of: impl Fn(usize) -> Option<&'a Tracker>,
    ) {
        let suits = |&memo: &usize| {
            let condition = &behavior.conditions[memo];
            !condition.is_of_agent && condition.lasts == Lasts::Run && !env.reader.program.is_expensive(condition.expr)
        };
        let wanted = members(asked & !FINDS_THE_SAME).filter(suits).fold(0, |all, memo| all | 1 << memo);
        let Self { agents, asked, answers, askers, .. } = self;
        if wanted == 0 || agents.len() < AGENTS_PER_ASKER {
            return;
        }
        select(&mut askers.members, asked.iter().map(|asked| asked & wanted != 0));
        askers.list_agents(agents);
        askers.list_contexts(|member| tracker_of(member).map_or(&Context::EMPTY, Tracker::context));
        let mut evaluation = batch.over(env.reader, Rows::pairs(&askers.agents, &askers.ends, &askers.contexts, 0));
        for memo in members(wanted).filter(|&memo| count_askers(asked, memo) * AGENTS_PER_ASKER >= askers.agents.len())
        {
            askers.note(memo, evaluation.numbers(behavior.conditions[memo].expr), answers);
        }
    }

    /// Asks one `find` again, for the agents whose steady runs rest on that alone by now. They must have no context and
    /// no blackboard for it to read.
    fn ask_find<'a>(
        &mut self,
        behavior: &Behavior,
        env: &Environment<'_>,
        run_of: impl Fn(usize) -> &'a SteadyRun,
        tracker_of: impl Fn(usize) -> Option<&'a Tracker>,
    ) {
        let Self { agents, asked, nodes, answers, askers, lists } = self;
        let is_left = asked.iter().zip(&*answers).map(|(asked, answers)| asked & !answers.known == FINDS_THE_SAME);
        select(&mut askers.members, is_left);
        let Some(at) = askers.members.first().map(|&first| run_of(first as usize).find) else { return };
        askers.members.retain(|&member| {
            let member = member as usize;
            let run = run_of(member);
            (run.find == at && env.reader.now < run.until && run.agrees(nodes[member] as NodeId, answers[member]))
                && tracker_of(member).is_some_and(|it| it.blackboard.0.is_empty() && *it.context() == Context::EMPTY)
        });
        askers.list_agents(agents);
        let Op::Find(find) = &behavior.nodes[usize::from(at)].op else { return };
        for (index, member) in askers.members.iter().map(|&member| member as usize).enumerate() {
            let (listed, own) = lists.of(index, &askers.agents, &find.fetch, env.reader);
            let kept = tracker_of(member).and_then(|tracker| behavior.find_at(at, tracker)?.1);
            let chosen = find.choose_among(own.map(|at| listed.get(at)), kept, env.reader, &Scope::of(agents[member]));
            answers[member].note(FINDS_THE_SAME, chosen == kept);
        }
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
