use std::any::Any;

use warband_core::{Entity, Random, Tick};
use warband_expr::Context;

use crate::{Census, Event, KindId, Notice, Numbered, Part, Rules, Status, Steer, Ticket};

/// What a part asks of the engine. It is done as soon as the part's call returns; a stale id is ignored.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// Have an agent think at the next chance.
    Wake(Entity),
    /// Have an agent's trackers run at the next chance.
    Nudge(Entity),
    /// Multiply an agent's think period by this, in place of the last such factor.
    Pace(Entity, f32),
    /// End a call of a handler, or with `Running` report its progress.
    Finish(Ticket, Status),
    /// Add an entity, such as a squad.
    Spawn(Entity, KindId),
    /// Remove one.
    Despawn(Entity),
}

/// What parts have posted.
#[derive(Debug, Default)]
pub struct Mail {
    /// What they ask, in order.
    pub requests: Vec<Request>,
    /// What they report, in order.
    pub events: Vec<Event>,
    /// How agents want to move.
    pub steering: Vec<Steer>,
    /// An earlier tick's list, to be written over.
    pub stale_steering: Vec<Steer>,
}

/// A part's way to the rest of the engine while it changes its own state.
pub struct Post<'a> {
    /// Who is present.
    pub census: &'a Census,
    /// The tick that is running, or else the next to run.
    pub now: Tick,
    /// The root of all random numbers.
    pub seed: Random,
    /// What has been posted.
    pub mail: &'a mut Mail,
    /// The parts with lower numbers, in order.
    pub earlier: &'a mut [Box<dyn Part>],
}

impl<'a> Post<'a> {
    /// The definitions in force.
    pub fn rules(&self) -> &'a Rules {
        self.census.rules()
    }

    /// Asks something of the engine.
    pub fn request(&mut self, request: Request) {
        self.mail.requests.push(request);
    }

    /// Has an agent think at the next chance.
    pub fn wake(&mut self, agent: Entity) {
        self.request(Request::Wake(agent));
    }

    /// Reports a [`Notice`].
    pub fn notify(&mut self, agent: Entity, what: &'static str, subject: Entity, context: Context) {
        self.mail.events.push(Event::Notice(Notice { agent, what: what.into(), subject, context }));
    }

    /// A part with a lower number.
    ///
    /// # Panics
    /// If there is no such part.
    pub fn get<P: Numbered>(&self) -> &P {
        self.earlier.iter().find_map(|part| (&**part as &dyn Any).downcast_ref()).expect("an earlier part")
    }

    /// Changes a part with a lower number.
    ///
    /// # Panics
    /// If there is no such part.
    pub fn with<P: Numbered, T>(&mut self, change: impl FnOnce(&mut P, &mut Post<'_>) -> T) -> T {
        let index = self.earlier.iter().position(|part| part.number() == P::SOURCE).expect("an earlier part");
        self.at(index, |part, post| {
            let part: &mut dyn Any = part;
            change(part.downcast_mut().expect("each part has its own number"), post)
        })
    }

    /// Changes the part at an index of [`earlier`](Self::earlier).
    pub fn at<T>(&mut self, index: usize, change: impl FnOnce(&mut dyn Part, &mut Post<'_>) -> T) -> T {
        let (earlier, rest) = self.earlier.split_at_mut(index);
        change(
            &mut *rest[0],
            &mut Post { census: self.census, now: self.now, seed: self.seed, mail: self.mail, earlier },
        )
    }
}
