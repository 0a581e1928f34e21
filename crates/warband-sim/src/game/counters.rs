//! Counts of what has happened.

use std::collections::BTreeMap;

use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use warband::{Entity, Event, Outcome};

/// The subject that stands for all of them.
pub(super) const ANY: Entity = Entity::named("any");

/// What is counted. The subject of the first four is an action, of a notice its own, and of the rest a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tallied {
    /// Actions started.
    Started,
    /// Actions done.
    Done,
    /// Actions that failed, timed out or were rejected.
    Failed,
    /// Actions stopped from outside.
    Cancelled,
    /// Notices of this [name](Entity::named).
    Notice(Entity),
    /// Entities made.
    Spawned,
    /// Entities that ran out of health or were killed.
    Died,
    /// Entities there now.
    Alive,
    /// Attacks made.
    Hits,
}

/// What an entity's counts are added to besides the total: the indices of its own name and of its side's, if any.
pub(super) type CountScopes = [Option<u32>; 2];

/// Counts by topic and subject: in all, and for each side and named entity.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counters {
    counts: IndexMap<(Tallied, Entity), Count, DefaultHashBuilder>,
    notices: BTreeMap<Entity, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Count {
    total: u64,
    by_scope: Vec<u64>,
}

impl Counters {
    /// The count of a topic, for one subject or for all.
    pub fn total(&self, topic: Tallied, subject: Option<Entity>) -> u64 {
        self.counts.get(&(topic, subject.unwrap_or(ANY))).map_or(0, |counts| counts.total)
    }

    /// Each subject of a topic and its count, in the order that they first came up.
    pub fn subjects(&self, topic: Tallied) -> impl Iterator<Item = (Entity, u64)> {
        let counts = self.counts.iter().filter(move |(key, _)| key.0 == topic && key.1 != ANY);
        counts.map(|(key, counts)| (key.1, counts.total))
    }

    /// Each kind of notice that has come up, and its count.
    pub fn notices(&self) -> impl Iterator<Item = (&str, u64)> {
        self.notices.iter().map(|(&name, text)| (text.as_str(), self.total(Tallied::Notice(name), None)))
    }

    pub(super) fn in_scope(&self, topic: Tallied, subject: Entity, scope: u32) -> u64 {
        self.counts.get(&(topic, subject)).and_then(|counts| counts.by_scope.get(scope as usize)).map_or(0, |&n| n)
    }

    pub(super) fn count_event(&mut self, event: &Event, scopes: CountScopes) {
        let (topic, subject) = match event {
            Event::Started(started) => (Tallied::Started, started.action),
            Event::Stopped(stopped) => match stopped.reason.outcome() {
                Outcome::Done => (Tallied::Done, stopped.action),
                Outcome::Failed => (Tallied::Failed, stopped.action),
                Outcome::Cancelled => (Tallied::Cancelled, stopped.action),
            },
            Event::Notice(notice) => {
                let name = Entity::named(&notice.what);
                self.notices.entry(name).or_insert_with(|| notice.what.to_string());
                (Tallied::Notice(name), notice.subject)
            }
        };
        self.add(topic, subject, scopes, 1);
    }

    /// Adds to the count of a subject, and to that of all subjects.
    pub(super) fn add(&mut self, topic: Tallied, subject: Entity, scopes: CountScopes, amount: i64) {
        self.add_to_subject(topic, ANY, scopes, amount);
        // Subjects that are entities would make the counters grow with the length of the run.
        let is_name = subject > Entity::made(u64::MAX) && subject != Entity::NONE;
        if is_name && subject != ANY {
            self.add_to_subject(topic, subject, scopes, amount);
        }
    }

    pub(super) fn add_to_subject(&mut self, topic: Tallied, subject: Entity, scopes: CountScopes, amount: i64) {
        let count = self.counts.entry((topic, subject)).or_default();
        count.total = count.total.saturating_add_signed(amount);
        for scope in scopes.into_iter().flatten().map(|scope| scope as usize) {
            if count.by_scope.len() <= scope {
                count.by_scope.resize(scope + 1, 0);
            }
            count.by_scope[scope] = count.by_scope[scope].saturating_add_signed(amount);
        }
    }
}
