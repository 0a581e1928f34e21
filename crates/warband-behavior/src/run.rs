//! One run of an action's body.

mod calls;
mod descent;
mod find;
mod groups;
mod machine;
mod order;
mod steady;
mod swap;
mod tree;
mod viability;
mod written;

use crate::{Body, Choice, Environment, Outbox, Tracker, TrackerState};
use smallvec::SmallVec;
use warband_core::{Entity, Schedule, Tick};
use warband_expr::{Context, Scope};
use warband_world::{Action, Channel, Outcome, Reason, Status, WorldReader};

use self::descent::Arrivals;
use self::order::Journal;
pub(crate) use self::steady::carry_on;
use self::viability::Answers;
use self::written::Written;
use crate::body::node::Flow;
use crate::rest::Rests;
use crate::tracker::{Blackboard, Closing, Leaf};

/// What runs reuse from one agent to the next.
#[derive(Default)]
pub(crate) struct Desk {
    answers: Answers,
    journal: Journal,
    written: Written,
    /// By action.
    arrivals: Vec<Arrivals>,
}

impl Desk {
    /// Forgets what was read from the game's columns.
    pub(crate) fn clear(&mut self) {
        self.arrivals.iter_mut().for_each(Arrivals::clear);
    }

    /// Whether the agent has given itself no attribute in this turn.
    #[inline]
    pub(crate) fn is_blank(&self) -> bool {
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
    pub(crate) rests: &'a mut Rests,
    pub(crate) outbox: &'a mut Outbox,
}

impl Turn<'_> {
    /// Runs a body, and stops its action if that is over. Gives whether it is.
    #[inline(never)]
    pub(crate) fn run_or_stop(&mut self, trackers: &mut [Tracker]) -> bool {
        self.run(trackers, false).map(|reason| self.stop(trackers, reason)).is_some()
    }

    /// Runs a body, and gives the reason if its action is over. One that `is_displaced` only takes in what has ended.
    #[inline(always)]
    fn run(&mut self, trackers: &mut [Tracker], is_displaced: bool) -> Option<Reason> {
        let (tracker, now) = (&trackers[0], self.env.reader.now);
        if tracker.doom.is_some() || (tracker.has_lost_its_target(self.env.reader.entities) && !tracker.has_verdict()) {
            return tracker.doom.or(Some(Reason::TargetGone));
        }
        let mut run = Run::new(self, trackers);
        run.is_displaced = is_displaced;
        let status = run.root();
        let Run { action, progressed, due, .. } = run;
        let tracker = &mut trackers[0];
        tracker.due = match status {
            Status::Done if !action.repeat => return Some(Reason::Done),
            Status::Failed if !action.repeat => return Some(Reason::Failed),
            Status::Running => due,
            _ => now.saturating_add(action.period),
        };
        tracker.state = TrackerState::Running;
        if progressed || status == Status::Done {
            tracker.deadline = now.saturating_add(action.timeout);
        }
        (tracker.deadline <= now).then_some(Reason::TimedOut)
    }

    /// Stops an action, after whatever runs inside it.
    #[inline(never)]
    pub(crate) fn stop(&mut self, trackers: &mut [Tracker], reason: Reason) {
        if nested(trackers[0].channel, &trackers[1..]).is_some() {
            self.withdraw(&mut trackers[1..]);
        }
        let action = self.env.reader.entities.rules().action(trackers[0].template());
        if self.env.behaviors.body(trackers[0].template()).has_machines {
            self.leave_states(trackers, reason);
        }
        let closing = Closing { agent: self.agent, action: action.name, reason, handlers: self.env.handlers };
        trackers[0].close(closing, |call| action.handlers[call as usize], self.outbox);
        self.rests.note(&trackers[0], action, reason.outcome(), self.env.reader.now);
    }

    /// Has an action that is about to be displaced take in what has ended.
    #[inline(never)]
    pub(crate) fn run_displaced(&mut self, trackers: &mut [Tracker]) -> Option<Reason> {
        self.run(trackers, true)
    }

    #[inline(never)]
    fn withdraw(&mut self, trackers: &mut [Tracker]) {
        self.stop(trackers, Reason::Withdrawn);
    }

    #[inline(never)]
    fn leave_states(&mut self, trackers: &mut [Tracker], reason: Reason) {
        let mut run = Run::new(self, trackers);
        run.outcome = reason.outcome();
        run.halt(0, &run.choice.context);
    }
}

/// The action that runs inside the one on a channel, given the trackers after that one's.
#[inline]
fn nested(channel: Channel, later: &[Tracker]) -> Option<&Tracker> {
    later.first().filter(|tracker| Some(tracker.channel) == channel.nested() && tracker.is_live())
}

#[inline(never)]
fn lay_out_words(tracker: &mut Tracker, body: &Body) {
    tracker.words.resize(body.words(), 0);
    body.watches.iter().for_each(|watch| tracker.words[watch.words] = f32::NAN.to_bits());
}

struct Run<'r, 'a> {
    turn: &'r mut Turn<'a>,
    action: &'a Action,
    body: &'a Body,
    now: Tick,
    /// The game's columns, and the agent's row in them.
    columns: &'a [&'a [f32]],
    row: usize,
    channel: Channel,
    choice: &'r Choice,
    words: &'r mut [u32],
    leaves: &'r mut SmallVec<[Leaf; 1]>,
    blackboard: &'r mut Blackboard,
    /// The agent's later trackers.
    later: &'r mut [Tracker],
    /// What marks the answers that are still good, for each way that they [last](crate::body::node::Lasts).
    stamps: [u64; 3],
    /// When the body is next to be run.
    due: Tick,
    /// How many calls and writes it has begun.
    deeds: u32,
    /// How the calls end that it halts.
    outcome: Outcome,
    /// Whether the action is about to time out, so that every handler gets a last chance to report progress.
    is_overdue: bool,
    is_displaced: bool,
    /// Whether the timeout is to be renewed.
    progressed: bool,
}

impl<'r, 'a> Run<'r, 'a> {
    #[inline(always)]
    fn new(turn: &'r mut Turn<'a>, trackers: &'r mut [Tracker]) -> Self {
        let (tracker, later) = trackers.split_first_mut().expect("there is a tracker to run");
        let (action, now) = (turn.env.reader.entities.rules().action(tracker.template()), turn.env.reader.now);
        let body = turn.env.behaviors.body(tracker.template());
        if tracker.words.is_empty() {
            lay_out_words(tracker, body);
        }
        Self {
            stamps: [turn.outbox.desk.answers.begin(body.memos); 3],
            columns: turn.env.columns,
            row: turn.agent.index(),
            turn,
            action,
            body,
            now,
            channel: tracker.channel,
            choice: &tracker.choice,
            words: &mut tracker.words,
            leaves: &mut tracker.leaves,
            blackboard: &mut tracker.blackboard,
            later,
            due: Schedule::NEVER,
            deeds: 0,
            outcome: Outcome::Cancelled,
            is_overdue: tracker.deadline <= now,
            is_displaced: false,
            progressed: false,
        }
    }

    /// Runs the whole body. When it ends, nothing in it is left running.
    #[inline(always)]
    fn root(&mut self) -> Status {
        let context = &self.choice.context;
        if !self.body.watches.is_empty() {
            self.watch(context);
        }
        match self.descend(context) {
            Flow::Running => Status::Running,
            Flow::Done => Status::Done,
            Flow::Failed | Flow::Error => Status::Failed,
        }
    }

    /// Evaluates expressions of the body.
    #[inline(always)]
    fn read<T>(&self, context: &Context, read: impl FnOnce(&WorldReader<'_>, &Scope<'_>) -> T) -> T {
        let Turn { agent, env, outbox, .. } = &*self.turn;
        let scope = Scope { locals: &*self.blackboard, ..Scope::new(*agent, *context) };
        outbox.desk.written.over(env.reader, *agent, |reader| read(reader, &scope))
    }

    /// Has the body run again by this tick.
    #[inline]
    fn run_by(&mut self, tick: Tick) {
        self.due = self.due.min(tick);
    }

    /// Has the body run again when its conditions are next to be asked.
    #[inline]
    fn recheck(&mut self) {
        self.run_by(self.now.saturating_add(self.action.recheck));
    }

    /// When something may start over that began and ended in this run, which had done so many `deeds` before.
    fn next_round(&self, deeds: u32) -> Tick {
        self.now.saturating_add(if self.deeds == deeds { self.action.recheck } else { self.action.period })
    }
}
