//! What the engine asked of the game's closures in one tick, and what they answered.

use std::borrow::Cow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Value, Vec2};
use warband_expr::{Context, Contexts, Query};
use warband_world::encode;

use super::file::{put, take};

/// How many threads can write to a log without waiting for each other.
const SHARDS: usize = 16;

/// The order of the variants is part of the format.
#[derive(Serialize, Deserialize)]
pub(super) enum Answer<'a> {
    Input {
        input: u32,
        args: Cow<'a, [Value]>,
        value: Value,
    },
    /// A batch of a relation, whose booleans are numbers.
    Relations {
        input: u32,
        from: Cow<'a, [Entity]>,
        to: Cow<'a, [Entity]>,
        values: Cow<'a, [f32]>,
    },
    List(ListQuestion<'a>, List<'a>),
    Curve {
        curve: u32,
        x: f32,
        y: f32,
    },
}

/// All that a fetcher's answer can depend on, besides the world.
#[derive(Serialize, Deserialize)]
pub(super) struct ListQuestion<'a> {
    fetcher: u32,
    agent: Entity,
    args: Cow<'a, [Value]>,
    context: Option<Context>,
    around: Option<Vec2>,
    within: Option<f32>,
    nearest: Option<usize>,
    /// The number of the expression of `where`, and its `self`.
    filter: Option<(usize, Entity)>,
}

impl<'a> ListQuestion<'a> {
    pub(super) fn new(fetcher: u32, query: &Query<'a>) -> Self {
        Self {
            fetcher,
            agent: query.agent(),
            args: query.args().values().into(),
            context: Some(*query.context()).filter(|context| *context != Context::EMPTY),
            around: query.around(),
            within: Some(query.within()).filter(|&within| within != f32::INFINITY),
            nearest: query.nearest(),
            filter: query.filter_key(),
        }
    }

    /// The question without `where`, if its answer serves this one too: the engine applies `where` to any list.
    pub(super) fn unfiltered(self) -> Self {
        Self { filter: self.filter.filter(|_| self.nearest.is_some()), ..self }
    }

    pub(super) fn has_filter(&self) -> bool {
        self.filter.is_some()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct List<'a> {
    /// One of these two is empty.
    targets: Cow<'a, [Entity]>,
    contexts: Vec<Context>,
    /// How many contexts the fetcher left out because they failed `where`.
    pub(super) rejected: usize,
}

impl<'a> List<'a> {
    /// The contexts from `start` on.
    pub(super) fn new(listed: &'a Contexts, start: usize, rejected: usize) -> Self {
        match listed.bare_targets().get(start..).filter(|targets| start + targets.len() == listed.len()) {
            Some(targets) => Self { targets: targets.into(), contexts: Vec::new(), rejected },
            None => {
                let contexts = (start..listed.len()).map(|index| listed.get(index)).collect();
                Self { targets: Cow::default(), contexts, rejected }
            }
        }
    }

    pub(super) fn add_to(&self, out: &mut Contexts) {
        out.extend_from_slice(&self.targets);
        out.extend(self.contexts.iter().copied());
    }
}

/// Where all of a tick's threads write its answers, in no particular order.
#[derive(Default)]
pub(super) struct AnswerLog {
    shards: [Shard; SHARDS],
    /// Whether a tick is running.
    is_open: AtomicBool,
}

/// Aligned so that no two share a cache line.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<Vec<u8>>);

impl AnswerLog {
    pub(super) fn add(&self, answer: &Answer<'_>) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREADS.fetch_add(1, Relaxed) % SHARDS);
        let shard = &self.shards[SHARD.with(|&shard| shard)];
        put(&mut shard.0.lock().unwrap_or_else(PoisonError::into_inner), answer);
    }

    /// For what other engines share, which would fill the log of one that has stopped ticking.
    pub(super) fn add_if_open(&self, answer: &Answer<'_>) {
        if self.is_open.load(Relaxed) {
            self.add(answer);
        }
    }

    pub(super) fn open(&self) {
        self.is_open.store(true, Relaxed);
    }

    /// Moves all the answers to `out`.
    pub(super) fn close(&self, out: &mut Vec<u8>) {
        self.is_open.store(false, Relaxed);
        for shard in &self.shards {
            out.append(&mut shard.0.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

/// A tick's answers, by their questions.
#[derive(Default)]
pub(super) struct Answers {
    inputs: HashMap<Vec<u8>, Value>,
    lists: HashMap<Vec<u8>, List<'static>>,
    /// By the curve and the bits of `x`.
    pub(super) curves: HashMap<(u32, u32), f32>,
}

impl Answers {
    pub(super) fn read(mut bytes: &[u8]) -> Result<Self, String> {
        let mut all = Self::default();
        while !bytes.is_empty() {
            match take(&mut bytes)? {
                Answer::Input { input, args, value } => _ = all.inputs.insert(encode(&(input, args)), value),
                Answer::Relations { input, from, to, values } => {
                    for ((&from, &to), &value) in from.iter().zip(&*to).zip(&*values) {
                        all.inputs.insert(encode(&(input, &[Value::from(from), to.into()][..])), value.into());
                    }
                }
                Answer::List(question, list) => _ = all.lists.insert(encode(&question), list),
                Answer::Curve { curve, x, y } => _ = all.curves.insert((curve, x.to_bits()), y),
            }
        }
        Ok(all)
    }

    pub(super) fn input(&self, input: u32, args: &[Value]) -> Option<Value> {
        self.inputs.get(&encode(&(input, plain(args)))).copied()
    }

    pub(super) fn list(&self, question: &ListQuestion<'_>) -> Option<&List<'static>> {
        self.lists.get(&encode(question))
    }
}

/// Arguments with one way of writing a missing id: a batch passes it as an id, and a single read as no value.
pub(super) fn plain(args: &[Value]) -> Cow<'_, [Value]> {
    let none = Value::Id(Entity::NONE);
    let replace = |&arg: &Value| if arg == none { Value::Missing } else { arg };
    if args.contains(&none) { args.iter().map(replace).collect() } else { args.into() }
}
