//! The primitives that every tree, machine and role is compiled to.

use std::ops::Range;

use warband_core::{Name, Tick, Value};
use warband_expr::{Address, Expr, Fetch};
use warband_world::Status;

use super::Ending;

/// A node's place in its behaviour. A node comes right before its descendants.
pub(crate) type NodeId = usize;
/// A place in a tracker's words.
pub(crate) type WordId = usize;

/// What a node answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Running,
    Done,
    Failed,
    /// An assertion failed.
    Error,
}

impl Flow {
    /// With success and failure swapped.
    #[inline]
    pub(crate) fn inverted(self) -> Self {
        match self {
            Self::Done => Self::Failed,
            Self::Failed => Self::Done,
            other => other,
        }
    }
}

impl From<Status> for Flow {
    #[inline]
    fn from(status: Status) -> Self {
        match status {
            Status::Running => Self::Running,
            Status::Done => Self::Done,
            Status::Failed => Self::Failed,
        }
    }
}

impl From<Ending> for Flow {
    fn from(ending: Ending) -> Self {
        if ending == Ending::Done { Self::Done } else { Self::Failed }
    }
}

#[derive(Debug, Default)]
pub(crate) struct BehaviorNode {
    pub(crate) op: Op,
    pub(crate) gate: Option<Gate>,
    /// Its guards.
    pub(crate) tests: Vec<GuardTest>,
    /// Whether they are asked only when it starts.
    pub(crate) latched: bool,
    /// The first node after its descendants.
    pub(crate) end: NodeId,
}

/// A condition without which a node would fail before doing anything, so that its parent need not enter it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gate {
    pub(crate) bound: Bound,
    pub(crate) memo: u32,
}

impl BehaviorNode {
    #[inline]
    pub(crate) fn children(nodes: &[Self], parent: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let mut next = parent + 1;
        let end = nodes[parent].end;
        std::iter::from_fn(move || (next < end).then(|| (next, next = nodes[next].end).0))
    }

    /// Whether it has guards that are asked again while it runs.
    #[inline]
    pub(crate) fn is_guarded_throughout(&self) -> bool {
        !self.latched && !self.tests.is_empty()
    }
}

#[derive(Debug, Default)]
#[repr(u8)]
pub(crate) enum Op {
    /// Is done. With guards, it is a condition.
    #[default]
    Succeed,
    /// Runs the behaviour's call of this index.
    Call(u32),
    /// Runs children in turn for as long as they answer `go_on`.
    Chain {
        go_on: Flow,
        memory: bool,
    },
    /// Runs its child.
    Pass,
    /// Runs its first child if that one's guards hold, and otherwise its second.
    Either {
        memory: bool,
    },
    /// Runs its child, and changes the answer. `is_exact` if the child only asks questions.
    Not {
        is_exact: bool,
    },
    Assert(Name),
    LookAhead,
    /// Runs its first child, and its second if that fails.
    Try,
    Switch(Box<Switch>),
    Quota(Box<Quota>),
    Parallel(Parallel),
    /// Keeps a word for each child: its height in the stack, or 0.
    Pushdown(WordId),
    Loop(Box<Loop>),
    Find(Box<Find>),
    /// Keeps the tick at which it ends.
    Wait(Option<Box<TimeSpan>>, WordId),
    Store(Box<StoreOp>),
    /// Sends the machine with these words to a state.
    Goto(WordId, usize),
    Machine(Box<Machine>),
    /// Runs children in turn, from where it was interrupted. Keeps what its context is about, and how many are done.
    ResumingSteps(WordId),
    /// Runs its child, a call of `path`, from where it was interrupted. Keeps the same, counting the points visited.
    ResumingPath(WordId),
}

#[derive(Debug)]
pub(crate) enum GuardTest {
    Holds(CachedCondition),
    /// The machine with these words is in one of these runs of states.
    InState(WordId, Vec<Range<usize>>),
    /// The watch with these words has seen a change within so many ticks.
    Changed(WordId, Tick),
    /// An action of the set of this name scores.
    Scores(Name),
}

/// An expression whose answer is kept for the rest of the run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CachedCondition {
    pub(crate) expr: Expr,
    /// Where the answer is kept, which equal conditions share.
    pub(crate) memo: u32,
    pub(crate) lasts: Lasts,
    /// Whether it is quick to evaluate and depends on neither the context nor the blackboard, so that it can be asked
    /// for many agents at once.
    pub(crate) is_of_agent: bool,
    /// The same question, if it is that simple.
    pub(crate) bound: Option<Bound>,
}

/// That a number of the agent's own is in a range. Where the game stores it as a column, this takes no call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    /// A place in [`Behaviors::columns`](crate::Behaviors::columns).
    pub(crate) column: u32,
    pub(crate) least: f32,
    pub(crate) most: f32,
}

impl Bound {
    #[inline(always)]
    pub(crate) fn contains(self, number: f32) -> bool {
        (self.least <= number) & (number <= self.most)
    }

    /// The answer for a row, if its number is in a column.
    #[inline(always)]
    pub(crate) fn holds(self, columns: &[&[f32]], row: usize) -> Option<bool> {
        Some(self.contains(*columns.get(self.column as usize)?.get(row)?))
    }
}

/// How long an answer is good for, unless the agent writes a variable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lasts {
    Run,
    /// Until a `find` takes another context.
    Context,
    /// Until a handler runs, which may write to the blackboard.
    Blackboard,
}

/// Notices a number changing. Keeps its last value, and one more than the tick of the last change.
#[derive(Debug)]
pub(crate) struct Watch {
    pub(crate) value: Expr,
    pub(crate) rises: bool,
    pub(crate) words: WordId,
}

/// A `wait` that has a duration.
#[derive(Debug)]
pub(crate) struct TimedWait {
    pub(crate) node: NodeId,
    /// Holds the tick at which it ends.
    pub(crate) word: WordId,
}

/// A time with seeded variance.
#[derive(Debug)]
pub(crate) struct TimeSpan {
    pub(crate) seconds: Expr,
    pub(crate) variance: Option<Expr>,
    /// Whether both are constants.
    pub(crate) is_constant: bool,
    /// A hash of how the two are written.
    pub(crate) text: u64,
    pub(crate) purpose: u64,
}

#[derive(Debug)]
pub(crate) struct Switch {
    pub(crate) value: Expr,
    pub(crate) cases: Vec<(Value, NodeId)>,
    pub(crate) otherwise: Option<NodeId>,
    pub(crate) memory: bool,
}

/// Runs children in turn until enough are done. Keeps how many were tried and are done, and then the order.
#[derive(Debug)]
pub(crate) struct Quota {
    pub(crate) children: Vec<NodeId>,
    pub(crate) need: u32,
    /// Each child's weight, if the order is drawn.
    pub(crate) weights: Option<Vec<Expr>>,
    pub(crate) purpose: u64,
    pub(crate) words: WordId,
}

/// Runs children side by side. Keeps how many are done, and how many have failed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parallel {
    /// How many must be done.
    pub(crate) need: u32,
    /// How many may fail.
    pub(crate) spare: u32,
    /// Whether it ends as soon as its answer is certain.
    pub(crate) eager: bool,
    pub(crate) memory: bool,
    pub(crate) words: WordId,
}

/// Keeps how many rounds have ended, and when the next may begin.
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) times: Option<Expr>,
    pub(crate) condition: Option<CachedCondition>,
    /// The child's answer that ends it.
    pub(crate) ends_on: Option<Flow>,
    pub(crate) words: WordId,
}

/// Runs its child with another context, which it keeps.
#[derive(Debug)]
pub(crate) struct Find {
    pub(crate) fetch: Fetch,
    pub(crate) filter: Option<Expr>,
    pub(crate) memory: bool,
    pub(crate) words: WordId,
}

impl Find {
    pub(crate) const WORDS: usize = 7;
}

#[derive(Debug)]
pub(crate) struct StoreOp {
    pub(crate) of: Option<Expr>,
    pub(crate) writes: Vec<(Destination, Expr)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    Variable(Address),
    Blackboard(Name),
}

/// States within states. Keeps the innermost present one, one more than where a `goto` sends it, and a stay's words
/// for each level.
#[derive(Debug)]
pub(crate) struct Machine {
    /// The first is the machine itself, and each comes right before its sub-states.
    pub(crate) states: Vec<MachineState>,
    pub(crate) words: WordId,
    /// Whether no other machine is around it.
    pub(crate) is_outermost: bool,
}

impl Machine {
    pub(crate) const OWN_WORDS: usize = 2;
    pub(crate) const STAY_WORDS: usize = 4;

    /// Where the words of the stay at a level begin.
    pub(crate) fn stay(&self, level: usize) -> WordId {
        self.words + Self::OWN_WORDS + level * Self::STAY_WORDS
    }

    /// The state with this name or dotted path.
    pub(crate) fn find(&self, name: Name) -> Option<usize> {
        let by = |key: fn(&MachineState) -> Name| (1..self.states.len()).find(|&at| key(&self.states[at]) == name);
        by(|state| state.path).or_else(|| by(|state| state.name))
    }

    /// The innermost state that it is in.
    pub(crate) fn present(&self, words: &[u32]) -> usize {
        (words[self.words] as usize).min(self.states.len() - 1)
    }

    /// A state and those around it, from the inside out.
    pub(crate) fn outwards(&self, from: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(from), |&at| (at != 0).then(|| self.states[at].parent))
    }

    pub(crate) fn contains(&self, outer: usize, inner: usize) -> bool {
        (outer..self.states[outer].end).contains(&inner)
    }
}

#[derive(Debug, Default)]
pub(crate) struct MachineState {
    pub(crate) name: Name,
    pub(crate) path: Name,
    pub(crate) parent: usize,
    /// The first state after its sub-states.
    pub(crate) end: usize,
    pub(crate) level: usize,
    pub(crate) start: Option<usize>,
    pub(crate) enter: Option<NodeId>,
    pub(crate) body: Option<NodeId>,
    pub(crate) exit: Option<NodeId>,
    pub(crate) transitions: Vec<Transition>,
    /// What notices call the way to each state that its transitions lead to.
    pub(crate) labels: Vec<(usize, Name)>,
    pub(crate) colour: Option<Expr>,
    pub(crate) ends: Option<Flow>,
}

#[derive(Debug)]
pub(crate) struct Transition {
    pub(crate) to: usize,
    pub(crate) when: Option<Flow>,
    pub(crate) after: Option<TimeSpan>,
    pub(crate) condition: Option<CachedCondition>,
    pub(crate) chance: Option<TransitionChance>,
    pub(crate) body: Option<NodeId>,
}

/// A transition's `chance`. Its word keeps whether it was drawn since the rest of the transition came to hold.
#[derive(Debug)]
pub(crate) struct TransitionChance {
    pub(crate) probability: Expr,
    pub(crate) otherwise: Option<usize>,
    pub(crate) purpose: u64,
    pub(crate) word: WordId,
}
