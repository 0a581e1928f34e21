use std::any::Any;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Value, Vec2};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{Event, NewFailureTexts, Outcome, SOURCES, Ticket};

/// A buffer of one system's own type, in which its handlers leave what they want done once trackers have run.
#[derive(Default)]
pub struct Intents {
    list: Option<Box<dyn IntentList>>,
    /// While an engine is recorded, the id of the last agent whose handler ran, and what all the runs answered.
    pub recorded: (u64, Vec<u8>),
}

/// What can be done to a list whatever it holds.
trait IntentList: Any + Send + Sync {
    fn len(&self) -> usize;

    fn truncate(&mut self, len: usize);

    fn move_to_end(&mut self, items: Range<usize>);
}

impl<T: Send + Sync + 'static> IntentList for Vec<T> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn truncate(&mut self, len: usize) {
        Vec::truncate(self, len);
    }

    fn move_to_end(&mut self, items: Range<usize>) {
        self[items.start..].rotate_left(items.len());
    }
}

impl Intents {
    /// The list, which is made on first use.
    ///
    /// # Panics
    /// If it was first used with another type.
    #[inline]
    pub fn list<T: Send + Sync + 'static>(&mut self) -> &mut Vec<T> {
        let list: &mut dyn Any = &mut **self.list.get_or_insert_with(|| Box::new(Vec::<T>::new()));
        list.downcast_mut().expect("a system has one type of intent")
    }

    /// What the list holds.
    pub fn as_slice<T: 'static>(&self) -> &[T] {
        self.list.as_deref().and_then(|list| (list as &dyn Any).downcast_ref::<Vec<T>>()).map_or(&[], Vec::as_slice)
    }

    /// Takes all that the list holds.
    ///
    /// # Panics
    /// If it was first used with another type.
    pub fn drain<T: Send + Sync + 'static>(&mut self) -> impl Iterator<Item = T> {
        self.list.is_some().then(|| self.list().drain(..)).into_iter().flatten()
    }

    pub(crate) fn len(&self) -> usize {
        self.list.as_deref().map_or(0, IntentList::len)
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        if let Some(list) = &mut self.list {
            list.truncate(len);
        }
    }

    pub(crate) fn move_to_end(&mut self, items: Range<usize>) {
        if let Some(list) = &mut self.list {
            list.move_to_end(items);
        }
    }
}

/// One call of a handler has ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallStop {
    /// The call.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: Name,
    /// How it ended.
    pub outcome: Outcome,
}

/// How an agent wants to move in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Steer {
    /// Who.
    pub agent: Entity,
    /// World units a second. It is zero once when the agent comes to rest.
    pub velocity: Vec2,
    /// The unit vector along which it wants to look.
    pub facing: Vec2,
}

/// A command to the game, as it is buffered.
#[derive(Clone, Copy, Debug)]
pub enum Signal {
    /// A call of one of the game's handlers begins, as told at this index of [`Outbox::starts`].
    Start(Ticket, u32),
    /// It ends.
    Stop(CallStop),
    /// Its handler issued the command at this index of the game's intents.
    Issued(Ticket, u32),
}

/// The details of a call that starts. They are kept apart so that the commoner signals take half the room.
#[derive(Clone, Copy, Debug)]
pub struct CallStart {
    /// The action that makes it.
    pub template: TemplateId,
    /// Which of the behaviour's [calls](crate::Behavior::calls) it is.
    pub call: u32,
    /// What it applies to.
    pub context: Context,
    /// Where its arguments begin in [`Outbox::values`].
    pub values: u32,
}

/// What a run of agents' trackers produced, in order.
#[derive(Default)]
pub struct Outbox {
    /// Commands to the game.
    pub signals: Vec<Signal>,
    /// The rest of those that start a call.
    pub starts: Vec<CallStart>,
    /// Their arguments.
    pub values: Vec<Value>,
    /// New arguments for calls that go on.
    pub updates: Vec<crate::CallUpdate>,
    /// What happened.
    pub events: Vec<Event>,
    /// What each source's handlers want done.
    pub intents: [Intents; SOURCES],
    /// The texts of failures that are new to the engine.
    pub failure_texts: NewFailureTexts,
    pub(crate) scratch: crate::run::RunScratch,
}
