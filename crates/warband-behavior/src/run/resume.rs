//! Sequences and paths that go on where they were interrupted.

use warband_core::Name;
use warband_expr::{Context, Locals};
use warband_world::SystemId;

use super::BehaviorRun;
use crate::behavior::node::{Flow, NodeId, WordId};
use crate::motion::{PATH_START, PATH_VISITED};
use crate::states::{ResumePoint, StateIntent, StateUpdate, subject};

impl BehaviorRun<'_, '_> {
    pub(super) fn resuming_steps(&mut self, at: NodeId, words: WordId, was_running: bool, context: &Context) -> Flow {
        let mut done = self.progress(at, words, was_running, context);
        let mut flow = Flow::Done;
        for child in self.behavior.children(at).skip(done as usize) {
            flow = self.child(child, context);
            if flow != Flow::Done {
                break;
            }
            done += 1;
        }
        self.record(at, words, if flow == Flow::Running { done } else { 0 });
        flow
    }

    /// The call of `path` is told where to start, and tells how far it has got, through the blackboard.
    pub(super) fn resuming_path(&mut self, at: NodeId, words: WordId, was_running: bool, context: &Context) -> Flow {
        const START: Name = Name::new(PATH_START);
        self.mark_unsteady();
        let visited = self.progress(at, words, was_running, context);
        self.blackboard.set(START, (visited as f32).into());
        self.blackboard.set(const { Name::new(PATH_VISITED) }, (visited as f32).into());
        let flow = self.child(at + 1, context);
        self.blackboard.0.retain(|&(name, _)| name != START);
        let visited = self.blackboard.get(const { Name::new(PATH_VISITED) }).number() as u32;
        self.record(at, words, if flow == Flow::Running { visited } else { 0 });
        flow
    }

    /// How far a node has got. Its words answer for what this tracker has run, since a recorded point can be read only
    /// from the next tick on.
    fn progress(&mut self, at: NodeId, words: WordId, was_running: bool, context: &Context) -> u32 {
        let subject = subject(context);
        if !was_running && self.words[words] != subject {
            let is_first_run = std::mem::replace(&mut self.words[words], subject) == 0;
            let env = self.turn.env;
            let slot = env.reader.entities.slot(self.turn.agent).filter(|_| is_first_run);
            let start = self.point(at, words, 0);
            self.words[words + 1] =
                slot.map_or(0, |slot| env.states.resume_points(slot).progress(&start, context, env.reader.entities));
            // Beginning with another context gives up the progress that was made with the last.
            self.publish(self.point(at, words, self.words[words + 1]));
        }
        self.words[words + 1]
    }

    fn record(&mut self, at: NodeId, words: WordId, progress: u32) {
        if std::mem::replace(&mut self.words[words + 1], progress) != progress {
            self.publish(self.point(at, words, progress));
        }
    }

    fn publish(&mut self, point: ResumePoint) {
        self.push_intent(SystemId::BehaviorStates.source(), StateIntent(StateUpdate::Progress(self.turn.agent, point)));
    }

    fn point(&self, at: NodeId, words: WordId, progress: u32) -> ResumePoint {
        let action = self.action.name;
        ResumePoint {
            action,
            node: at as u32,
            shape: self.behavior.shape(),
            subject: self.words[words],
            progress,
            since: self.now,
        }
    }
}
