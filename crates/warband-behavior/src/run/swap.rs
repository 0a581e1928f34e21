//! The commonest change in a behaviour: the forks lead to another call than the one that is under way.
//!
//! The walk would halt each node on the way to the old call and climb each on the way from the new one. Where that only
//! clears and sets their bits, it is done at once.

use warband_expr::Context;
use warband_world::Status;

use super::{BehaviorRun, RunMode};
use crate::behavior::node::{Flow, NodeId};
use crate::behavior::shortcut::NodeSet;

impl BehaviorRun<'_, '_> {
    /// Runs a node while another branch is running, if the change is of that kind.
    #[inline(always)]
    pub(super) fn swap_calls(&mut self, at: NodeId, context: &Context) -> Option<Flow> {
        let behavior = self.behavior;
        let path = *self.behavior.shortcut.paths.get(at)?;
        let entry_point = &behavior.shortcut.entry_points[at];
        let (Some(index), &[old], RunMode::Normal) = (entry_point.call, &**self.leaves, self.mode) else { return None };
        self.leaves.clear();
        let old_call = &behavior.calls[old.call as usize];
        let running = self.running_nodes();
        // An earlier branch has been passed over. A later one goes on unless the new call keeps the tree busy.
        let is_earlier = (running & !path).trailing_zeros() < at as u32;
        if is_earlier {
            self.stop(old_call, &old);
            self.set_running_nodes(running & path);
        }
        let mark = self.mark();
        let status = self.start(index, &behavior.calls[index as usize], context);
        if status != Status::Running {
            self.leaves.extend((!is_earlier).then_some(old));
            return Some(self.climb(at, status.into(), mark, context));
        }
        if !is_earlier {
            self.as_if_at(mark, |run| run.stop(old_call, &old));
        }
        self.set_running_nodes(path);
        if entry_point.rechecks {
            self.recheck();
        }
        Some(Flow::Running)
    }

    #[inline(always)]
    fn running_nodes(&self) -> NodeSet {
        self.words[self.behavior.bits..].iter().rev().fold(0, |nodes, &word| nodes << 32 | NodeSet::from(word))
    }

    #[inline(always)]
    fn set_running_nodes(&mut self, mut nodes: NodeSet) {
        for word in &mut self.words[self.behavior.bits..] {
            (*word, nodes) = (nodes as u32, nodes >> 32);
        }
    }
}
