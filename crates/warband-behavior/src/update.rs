//! Tells the game when the arguments of a call that it is carrying out have changed.

use smallvec::SmallVec;
use warband_core::{Entity, Name, Random, Value};
use warband_expr::{Context, Locals};
use warband_utility::TemplateId;
use warband_world::Ticket;

use crate::ActionTracker;
use crate::tracker::ActiveCall;

/// With a call's index, the key under which the blackboard has a hash of the arguments that the game was last given.
const SENT: Name = Name::new("call.arguments");

/// New arguments for a running call of one of the game's handlers.
#[derive(Clone, Debug)]
pub struct CallUpdate {
    /// The call.
    pub ticket: Ticket,
    /// The action that makes it.
    pub template: TemplateId,
    /// Which of the behaviour's calls it is.
    pub call: u32,
    /// What it applies to.
    pub context: Context,
    /// All its arguments.
    pub values: SmallVec<[Value; 6]>,
}

impl ActionTracker<'_> {
    /// Runs a handler that has no callback and has asked for updates. A call whose arguments are constant sleeps.
    #[doc(hidden)]
    pub fn send_update_if_changed(&mut self) {
        let exprs = self.call.args.exprs();
        if exprs.iter().all(|&expr| self.reader.program.as_constant(expr).is_some()) {
            return self.sleep();
        }
        let values: SmallVec<_> = (0..exprs.len()).map(|index| self.arg_at(index)).collect();
        let hash = values.iter().fold(Random::new(0), |hash, value: &Value| hash.with(value.key()));
        let key = Name::from_id(Entity(SENT.id().0 ^ u64::from(self.leaf.call)));
        // The hash is held as a name, so that nothing takes it for an entity.
        let hash = Value::Id(Entity(SENT.id().0 ^ (hash.bits() >> 16)));
        if !self.is_pending && self.blackboard.get(key) != hash {
            let ActiveCall { call, context, .. } = *self.leaf;
            self.updates.push(CallUpdate {
                ticket: self.ticket,
                template: self.choice.template,
                call,
                context,
                values,
            });
        }
        self.blackboard.set(key, hash);
    }
}
