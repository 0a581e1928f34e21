//! Finding the recipients of a tick's broadcasts, once all handlers have run.

use warband_core::{Entity, Footprint, Name, Slot};
use warband_expr::{Context, Key};
use warband_world::{Among, Commit, Proximity, WorldReader};

use super::{Inbox, Message};
use crate::fan_out::FanOut;
use crate::{Attitude, Relations};

/// How many messages beyond its capacity are still delivered to an inbox in one tick, so that each loss has a notice of
/// its own.
const REPORTED_LOSSES: u32 = 32;

/// Whom a message is for.
#[derive(Clone, Copy)]
pub(super) enum Audience {
    One(Entity),
    Nearby {
        area: (Footprint, f32),
        tag: Name,
        /// The sender's attitude to them, unless any will do.
        only: Option<Attitude>,
        /// One that is sent the message by name anyway.
        except: Entity,
    },
}

/// A message whose recipients are still to be found.
#[derive(Clone, Copy)]
pub(super) struct Outgoing {
    /// Its place among those of the tick.
    index: u32,
    audience: Audience,
    message: Message,
}

/// The recipients of a tick's broadcasts.
#[derive(Default)]
pub struct Broadcasts(FanOut<u32>);

impl Inbox {
    /// Takes a handler's message. One for a single reader waits behind any broadcast, so that the order is kept.
    pub(super) fn queue(&mut self, audience: Audience, message: Message) {
        match audience {
            Audience::One(to) if self.outgoing.is_empty() => self.send(to, message),
            _ => self.outgoing.push(Outgoing { index: self.outgoing.len() as u32, audience, message }),
        }
    }

    /// Whether any handler has broadcast in this tick.
    pub fn has_broadcasts(&self) -> bool {
        !self.outgoing.is_empty()
    }

    /// Finds whom they reach.
    pub fn spread_broadcasts(&self, relations: &Relations, reader: &WorldReader<'_>, out: &mut Broadcasts) {
        let entities = reader.entities;
        let limit = |slot: Slot| self.sizes[entities.kind_id(slot)].capacity + REPORTED_LOSSES;
        out.0.spread(&self.outgoing, limit, |&Outgoing { index, audience, message }, arrivals| {
            let mut reach = |slot| arrivals.push(slot, index, limit(slot));
            match audience {
                Audience::One(to) => entities.slot(to).into_iter().for_each(reach),
                Audience::Nearby { area, tag, only, except } => Proximity::with_spare(|found| {
                    let sender = message.context.target;
                    let outlook = relations.outlook(sender, reader);
                    let passes = |other, _| {
                        other != except && only.is_none_or(|only| Attitude::of(outlook.towards(other)) == only)
                    };
                    reader.proximity.find(
                        reader,
                        area,
                        None,
                        Among { tag, except: sender, ..Among::default() },
                        passes,
                        found,
                    );
                    let slots = found.iter().filter_map(|found| entities.slot(found.id));
                    slots.filter(|&slot| entities.kind(slot).think.is_some()).for_each(&mut reach);
                }),
            }
        });
    }

    /// Sends the messages to those recipients, and tells each that has been sent more than it could hold.
    pub fn send_broadcasts(&mut self, Broadcasts(found): &mut Broadcasts, commit: &mut Commit<'_>) {
        let entities = commit.entities;
        self.sent.extend(found.drain().map(|(to, index)| (entities.entity(to), self.outgoing[index as usize].message)));
        self.outgoing.clear();
        for (to, count) in found.lost.drain(..) {
            commit.notify(
                entities.entity(to),
                "inbox_flooded",
                Name::NONE,
                Context::EMPTY.with(Key::Amount, count as f32),
            );
        }
    }
}
