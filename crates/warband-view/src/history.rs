//! What has happened to everyone lately, in bounded memory.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use warband::{Entity, Event, Report, Tick};

/// How many events are kept, at about 110 bytes each.
const CAPACITY: usize = 1 << 20;
/// How many texts of failures are kept.
const TEXTS: usize = 1 << 16;

/// The stops and notices of an unbroken span of ticks. A stop says when its action started.
#[derive(Default)]
pub(crate) struct History {
    ticks: Range<Tick>,
    events: VecDeque<(Tick, Event)>,
    /// The engine lets go of the texts of old failures.
    texts: HashMap<Entity, String>,
}

impl History {
    /// Takes one tick's events. A tick that does not join on to the span starts a new one.
    pub(crate) fn record<'a>(&mut self, tick: Tick, events: impl Iterator<Item = &'a Event>) {
        if self.ticks.contains(&tick) {
            return;
        }
        if tick != self.ticks.end {
            self.events.clear();
            self.ticks.start = tick;
        }
        self.ticks.end = tick + 1;
        for event in events.filter(|event| !matches!(event, Event::Started(_))) {
            if self.events.len() == CAPACITY
                && let Some((dropped, _)) = self.events.pop_front()
            {
                self.ticks.start = dropped + 1;
            }
            self.events.push_back((tick, event.clone()));
        }
    }

    /// Keeps the texts that a tick's failures name.
    pub(crate) fn record_texts<C: 'static>(&mut self, report: &Report<C>) {
        for event in report.events() {
            let Event::Stopped(stopped) = event else { continue };
            for name in stopped.failure.iter().flat_map(|failure| [failure.leaf, failure.why]) {
                if self.texts.len() < TEXTS {
                    self.texts.entry(name).or_insert_with(|| report.text(name).to_owned());
                }
            }
        }
    }

    pub(crate) fn text(&self, name: Entity) -> Option<&str> {
        self.texts.get(&name).map(String::as_str)
    }

    pub(crate) fn ticks(&self) -> Range<Tick> {
        self.ticks.clone()
    }

    /// The part of `ticks`, up to its end, that is known.
    pub(crate) fn known(&self, ticks: Range<Tick>) -> Range<Tick> {
        let start = if ticks.end <= self.ticks.end { self.ticks.start } else { ticks.end };
        start.clamp(ticks.start, ticks.end)..ticks.end
    }

    /// One agent's events in those ticks, in order.
    pub(crate) fn of(&self, agent: Entity, ticks: Range<Tick>) -> impl Iterator<Item = &(Tick, Event)> {
        let index = |of| self.events.partition_point(|&(tick, _)| tick < of);
        self.events.range(index(ticks.start)..index(ticks.end)).filter(move |(_, event)| event.agent() == agent)
    }
}

#[cfg(test)]
mod tests {
    use warband::{Context, Notice};

    use super::*;

    #[test]
    fn the_oldest_ticks_make_way_and_are_no_longer_claimed() {
        let notice = Notice::new(Entity(1), "hello", Entity::NONE, Context::EMPTY);
        let mut history = History::default();
        let event = Event::Notice(notice);
        for tick in [0, 1, 2, 1, 3] {
            history.record(tick, std::iter::repeat_n(&event, CAPACITY / 3));
        }
        assert_eq!((history.events.len(), history.known(0..4), history.known(0..9)), (CAPACITY, 1..4, 9..9));
        assert_eq!(history.of(Entity(1), 1..4).count(), CAPACITY / 3 * 3);
    }
}
