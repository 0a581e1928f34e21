//! One run of an action's behaviour.

mod blame;
mod calls;
mod continuation;
mod descent;
mod ending;
mod entries;
mod find;
mod groups;
mod machine;
mod own_writes;
mod resume;
mod retime;
mod steady;
mod stop_order;
mod swap;
mod tree;
mod viability;

use std::cell::Cell;

use smallvec::SmallVec;
use warband_core::{Entity, Schedule, Tick};
use warband_expr::{Context, Scope};
use warband_world::{Action, Channel, Outcome, Reason, Status, WorldReader};

use self::blame::Blame;
pub(crate) use self::continuation::continue_call;
use self::ending::TrackerBackup;
use self::entries::Entries;
use self::own_writes::OwnWrites;
pub use self::steady::SteadyRun;
use self::stop_order::IntentJournal;
use self::viability::ConditionCache;
use crate::behavior::node::Flow;
use crate::cooldown::Cooldowns;
use crate::failures::Failures;
use crate::tracker::{ActiveCall, Blackboard, StopCause};
use crate::{Behavior, Choice, Environment, Outbox, Tracker, TrackerState};

/// Buffers that runs reuse from one agent to the next.
#[derive(Default)]
pub(crate) struct RunScratch {
    conditions: ConditionCache,
    journal: IntentJournal,
    written: OwnWrites,
    backup: TrackerBackup,
    entries: Entries,
    words_before: Vec<u32>,
    /// The last run of this turn, if it was steady.
    pub(crate) steady: SteadyRun,
}

impl RunScratch {
    /// Whether the agent has given itself no attribute in this turn.
    #[inline]
    pub(crate) fn has_no_writes(&self) -> bool {
        self.written.is_empty()
    }

    /// Clears it for the next agent.
    #[inline]
    pub(crate) fn end_turn(&mut self) {
        self.journal.clear();
        self.written.clear();
    }
}

/// One agent's turn to act. Its methods work on the first of the trackers given; those nested in it follow.
pub(crate) struct Turn<'a> {
    pub(crate) agent: Entity,
    pub(crate) env: &'a Environment<'a>,
    /// The serial of the agent's next call.
    pub(crate) serial: &'a mut u32,
    pub(crate) cooldowns: &'a mut Cooldowns,
    pub(crate) failures: &'a mut Failures,
    pub(crate) outbox: &'a mut Outbox,
    /// The first tick in which the agent can choose again.
    pub(crate) next_decision: Tick,
}

/// What a run may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RunMode {
    Normal,
    /// The action is about to be displaced. The run takes in the calls that have ended, and changes no state.
    Displaced,
    /// The run is to find out whether the action is over. It runs no handler.
    Ending,
}

impl Turn<'_> {
    /// Runs a behaviour, and stops its action if that is over. Gives whether it is.
    #[inline(never)]
    pub(crate) fn run_or_stop(&mut self, trackers: &mut [Tracker]) -> bool {
        self.run(trackers, RunMode::Normal).map(|reason| self.stop(trackers, reason)).is_some()
    }

    /// Runs a behaviour, and gives the reason if its action is over.
    #[inline(always)]
    fn run(&mut self, trackers: &mut [Tracker], mode: RunMode) -> Option<Reason> {
        let tracker = &trackers[0];
        let now = self.env.reader.now;
        if tracker.stop_reason.is_some() || tracker.has_lost_its_target() {
            return tracker.stop_reason.or_else(|| Some(self.run_without_target(trackers)));
        }
        let mut run = BehaviorRun::new(self, trackers);
        run.mode = mode;
        if mode == RunMode::Normal {
            run.begin_steady();
        }
        let status = run.root();
        match status {
            Status::Running => run.end_steady(),
            Status::Failed => run.record_failure(),
            Status::Done => {}
        }
        let BehaviorRun { action, progressed, due, .. } = run;
        let tracker = &mut trackers[0];
        let due = match status {
            Status::Done if !action.repeat || tracker.blackboard.is_last_round() => return Some(Reason::Done),
            Status::Failed if !action.repeat || tracker.blackboard.is_last_round() => return Some(Reason::Failed),
            Status::Running => due,
            _ => now.saturating_add(action.period),
        };
        tracker.run_again_at(due, now);
        tracker.state = TrackerState::Running;
        if status == Status::Done {
            // The pause before a `repeat` starts over has an end, so it does not time out.
            tracker.deadline = now.saturating_add(action.timeout.max(action.period));
        } else if progressed {
            tracker.deadline = now.saturating_add(action.timeout);
        }
        (tracker.deadline <= now).then_some(Reason::TimedOut)
    }

    /// Why an action whose target has been despawned ends. The game often finishes a call and despawns its target
    /// together, so such a behaviour runs once more, without the target and without calling the game.
    #[cold]
    fn run_without_target(&mut self, trackers: &mut [Tracker]) -> Reason {
        if !trackers[0].has_finished_call() {
            return Reason::TargetGone;
        }
        let chosen = trackers[0].hide_lost_targets();
        let mut run = BehaviorRun::new(self, trackers);
        run.has_lost_target = true;
        let reason = match run.root() {
            Status::Done if !run.action.repeat => Reason::Done,
            Status::Failed if !run.action.repeat => {
                run.record_failure();
                Reason::Failed
            }
            _ => Reason::TargetGone,
        };
        trackers[0].choice.context = chosen;
        reason
    }

    /// Stops an action, after whatever runs inside it.
    #[inline(never)]
    pub(crate) fn stop(&mut self, trackers: &mut [Tracker], reason: Reason) {
        if nested(trackers[0].channel, &trackers[1..]).is_some() {
            self.withdraw(&mut trackers[1..]);
        }
        let action = self.env.reader.entities.rules().action(trackers[0].template());
        let failure = (reason.outcome() == Outcome::Failed).then(|| self.failure_of(&trackers[0], reason));
        if self.env.behaviors.get(trackers[0].template()).has_machines {
            self.leave_states(trackers, reason);
        }
        let cause = StopCause { agent: self.agent, action: action.name, reason, failure, handlers: self.env.handlers };
        trackers[0].close(cause, |call| action.handlers[call as usize], self.outbox);
        trackers[0].hide_lost_targets();
        self.failures.close(trackers[0].template(), reason.outcome());
        self.cooldowns.note(&trackers[0], action, reason.outcome(), self.env.reader.now, self.next_decision);
    }

    /// Lets an action that is about to be displaced process the calls that have ended.
    #[inline(never)]
    pub(crate) fn run_displaced(&mut self, trackers: &mut [Tracker]) -> Option<Reason> {
        self.run(trackers, RunMode::Displaced)
    }

    #[inline(never)]
    fn withdraw(&mut self, trackers: &mut [Tracker]) {
        self.stop(trackers, Reason::Withdrawn);
    }

    #[inline(never)]
    fn leave_states(&mut self, trackers: &mut [Tracker], reason: Reason) {
        let chosen = trackers[0].hide_lost_targets();
        let mut run = BehaviorRun::new(self, trackers);
        run.outcome = reason.outcome();
        run.halt(0, &run.choice.context);
        trackers[0].choice.context = chosen;
    }
}

/// The action that runs inside the one on a channel, given the trackers after that one's.
#[inline]
fn nested(channel: Channel, later: &[Tracker]) -> Option<&Tracker> {
    later.first().filter(|tracker| Some(tracker.channel) == channel.nested() && tracker.is_live())
}

#[inline(never)]
fn lay_out_words(tracker: &mut Tracker, behavior: &Behavior) {
    // Most have a word or two, for which this is faster than `resize`.
    tracker.words.reserve_exact(behavior.words());
    (0..behavior.words()).for_each(|_| tracker.words.push(0));
    behavior.watches.iter().for_each(|watch| tracker.words[watch.words] = f32::NAN.to_bits());
}

struct BehaviorRun<'r, 'a> {
    turn: &'r mut Turn<'a>,
    action: &'a Action,
    behavior: &'a Behavior,
    now: Tick,
    /// The game's columns, and the agent's row in them.
    columns: &'a [&'a [f32]],
    row: usize,
    channel: Channel,
    choice: &'r Choice,
    words: &'r mut [u32],
    leaves: &'r mut SmallVec<[ActiveCall; 1]>,
    blackboard: &'r mut Blackboard,
    /// The agent's later trackers.
    later: &'r mut [Tracker],
    /// The stamp of the cached conditions that are still valid, for each time that they
    /// [last](crate::behavior::node::Lasts).
    stamps: [u64; 3],
    /// When the behaviour is next to be run.
    due: Tick,
    /// How many calls and writes it has begun.
    effects: u32,
    /// How the calls end that it halts.
    outcome: Outcome,
    /// Whether the action is about to time out, so that every handler gets a last chance to report progress.
    is_overdue: bool,
    mode: RunMode,
    /// Whether it has come to a call that its mode does not let it start.
    has_refused_call: bool,
    /// Whether its context has lost an entity, so that no call goes on and none of the game's starts.
    has_lost_target: bool,
    /// Whether the timeout is to be renewed.
    progressed: bool,
    blame: Blame,
    /// Whether a call has failed in this run.
    has_failed_call: bool,
    /// Whether it has come to a call that was under way.
    has_passed_call: bool,
    /// What it has depended on so far.
    steady: SteadyRun,
    /// The `until` of that, which merely reading can set to 0.
    steady_until: Cell<Tick>,
}

impl<'r, 'a> BehaviorRun<'r, 'a> {
    #[inline(always)]
    fn new(turn: &'r mut Turn<'a>, trackers: &'r mut [Tracker]) -> Self {
        let (tracker, later) = trackers.split_first_mut().expect("there is a tracker to run");
        let action = turn.env.reader.entities.rules().action(tracker.template());
        let now = turn.env.reader.now;
        let behavior = turn.env.behaviors.get(tracker.template());
        if tracker.words.is_empty() {
            lay_out_words(tracker, behavior);
        }
        Self {
            stamps: [turn.outbox.scratch.conditions.begin(behavior.conditions.len()); 3],
            columns: turn.env.columns,
            row: turn.env.reader.row(turn.agent),
            turn,
            action,
            behavior,
            now,
            channel: tracker.channel,
            choice: &tracker.choice,
            words: &mut tracker.words,
            leaves: &mut tracker.leaves,
            blackboard: &mut tracker.blackboard,
            later,
            due: Schedule::NEVER,
            effects: 0,
            outcome: Outcome::Cancelled,
            is_overdue: tracker.deadline <= now,
            mode: RunMode::Normal,
            has_refused_call: false,
            has_lost_target: false,
            progressed: false,
            blame: Blame::Node(0),
            has_failed_call: false,
            has_passed_call: false,
            steady: SteadyRun::FRESH,
            steady_until: Cell::new(0),
        }
    }

    /// Runs the whole behaviour. When it ends, nothing in it is left running.
    #[inline(always)]
    fn root(&mut self) -> Status {
        let context = &self.choice.context;
        if !self.behavior.watches.is_empty() {
            self.watch(context);
        }
        match self.descend(context) {
            Flow::Running => Status::Running,
            Flow::Done => Status::Done,
            Flow::Failed | Flow::Error => Status::Failed,
        }
    }

    /// Evaluates expressions of the behaviour.
    #[inline(always)]
    fn read<T>(&self, context: &Context, read: impl FnOnce(&WorldReader<'_>, &Scope<'_>) -> T) -> T {
        self.mark_unsteady();
        self.read_steadily(context, read)
    }

    /// The same for constants, and for conditions whose answers are noted.
    #[inline(always)]
    fn read_steadily<T>(&self, context: &Context, read: impl FnOnce(&WorldReader<'_>, &Scope<'_>) -> T) -> T {
        let Turn { agent, env, outbox, .. } = &*self.turn;
        let scope = Scope { locals: &*self.blackboard, ..Scope::new(*agent, *context) };
        outbox.scratch.written.over(env.reader, *agent, |reader| read(reader, &scope))
    }

    /// Has the behaviour run again by this tick.
    #[inline]
    fn run_by(&mut self, tick: Tick) {
        self.due = self.due.min(tick);
        self.steady_until.update(|until| until.min(tick));
    }

    /// Has the behaviour run again when its conditions are next to be asked.
    #[inline]
    fn recheck(&mut self) {
        self.due = self.due.min(self.now.saturating_add(self.action.recheck));
        self.steady.rechecks = true;
    }

    /// When something may start over that began and ended in this run, given its count of `effects` before that began.
    fn next_round(&self, effects: u32) -> Tick {
        self.now.saturating_add(if self.effects == effects { self.action.recheck } else { self.action.period })
    }
}
