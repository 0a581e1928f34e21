//! A plan, prepared so that finding its next step takes a few comparisons.

use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_goap::{FactBound, FactId};
use warband_utility::TemplateId;

use super::book::{Book, GoalId, Step};
use super::fact::{Change, Values};

/// A plan for a goal, with what must hold before each step for the rest to reach it. Only the steps are saved.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Course {
    pub steps: Vec<TemplateId>,
    /// Every fact that the goal and the steps mention.
    #[serde(skip)]
    pub facts: Vec<FactId>,
    /// The opened conditions of each place in the plan, from its end back to the first that any state can meet.
    #[serde(skip)]
    needs: Vec<FactBound>,
    /// Where each place's conditions end.
    #[serde(skip)]
    ends: Vec<u32>,
}

/// The plans in use, so that agents with the same one share it.
#[derive(Default)]
pub(super) struct Courses {
    known: HashMap<(GoalId, Vec<TemplateId>), Arc<Course>>,
    /// How many there may be before those that nobody follows are dropped.
    room: usize,
    key: Vec<TemplateId>,
}

impl Course {
    fn new(book: &Book, goal: GoalId, steps: Vec<TemplateId>) -> Self {
        let mut wanted = book.goal(goal).wants.conditions().to_vec();
        let mut course = Self::default();
        course.facts.extend(wanted.iter().map(|bound| bound.fact));
        course.facts.extend(steps.iter().flat_map(|&step| book.step(step).facts()));
        course.facts.sort();
        course.facts.dedup();
        let mut earlier = steps.iter().rev();
        loop {
            course.needs.extend(wanted.iter().map(|&bound| book.fact(bound.fact).opened(bound)));
            course.ends.push(course.needs.len() as u32);
            if !earlier.next().is_some_and(|&step| regress(book, book.step(step), &mut wanted)) {
                return Self { steps, ..course };
            }
        }
    }

    /// The latest step from which the rest reaches the goal: the number of steps if the goal holds.
    #[inline]
    pub(super) fn next_step(&self, values: &Values) -> Option<usize> {
        let mut start = 0;
        let met = |&end: &u32| values.meet(&self.needs[std::mem::replace(&mut start, end as usize)..end as usize]);
        self.ends.iter().position(met).map(|from_end| self.steps.len() - from_end)
    }
}

/// Turns what must hold after a step into what must hold before it. Gives whether any state meets that.
fn regress(book: &Book, step: &Step, wanted: &mut Vec<FactBound>) -> bool {
    for &(id, change) in &step.effects {
        let Some(place) = wanted.iter().position(|bound| bound.fact == id) else { continue };
        let (fact, bound) = (book.fact(id), &mut wanted[place]);
        match change {
            Change::Set(value) if (bound.min..=bound.max).contains(&value) => drop(wanted.remove(place)),
            Change::Set(_) => return false,
            Change::Add(amount) => {
                // A sum stops at a limit, so a condition that touches the limit admits any overshoot.
                bound.min = if bound.min > fact.min { fact.min.max(bound.min - amount) } else { fact.min };
                bound.max = if bound.max < fact.max { fact.max.min(bound.max - amount) } else { fact.max };
            }
        }
    }
    for needed in &step.preconditions {
        match wanted.iter_mut().find(|bound| bound.fact == needed.fact) {
            Some(bound) => (bound.min, bound.max) = (bound.min.max(needed.min), bound.max.min(needed.max)),
            None => wanted.push(*needed),
        }
    }
    wanted.iter().all(|bound| bound.min <= bound.max)
}

impl Courses {
    pub(super) fn get(&mut self, book: &Book, goal: GoalId, steps: impl Iterator<Item = TemplateId>) -> Arc<Course> {
        let mut key = (goal, std::mem::take(&mut self.key));
        key.1.clear();
        key.1.extend(steps);
        if let Some(course) = self.known.get(&key) {
            self.key = key.1;
            return course.clone();
        }
        if self.known.len() >= self.room {
            self.known.retain(|_, course| Arc::strong_count(course) > 1);
            self.room = 2 * self.known.len() + 1024;
        }
        let course = Arc::new(Course::new(book, goal, key.1.clone()));
        self.known.insert(key, course.clone());
        course
    }
}
