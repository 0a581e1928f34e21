//! The class `WarbandCall`.

use godot::prelude::*;
use serde::{Deserialize, Serialize};
use warband::{Args, Context, Status, Ticket, Value};

use crate::host::Host;
use crate::node::Warband;

/// A call as the engine gave it, which is also how it is saved.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CallRecord {
    pub(crate) ticket: Ticket,
    pub(crate) handler: String,
    pub(crate) context: Context,
    pub(crate) args: Vec<(String, Value)>,
}

pub(crate) fn copy_args(args: Args<'_>) -> Vec<(String, Value)> {
    args.iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// One call of one of the game's handlers, from its start to its stop.
///
/// A method that takes it returns true if it is done at once, or false if it has failed. If the method returns nothing,
/// or awaits, the call runs until `done` or `fail` is called, or the engine stops it.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub(crate) struct WarbandCall {
    /// The handler's name.
    #[var(no_set, get = get_handler)]
    handler: PhantomVar<StringName>,
    /// Who acts: a node, or the id of a squad or of an entity in arrays.
    #[var(no_set)]
    pub(crate) agent: Variant,
    /// Whom or what it is aimed at, or null.
    #[var(no_set)]
    target: Variant,
    /// What it is done with, or null.
    #[var(no_set)]
    item: Variant,
    /// Where, or null.
    #[var(no_set)]
    place: Variant,
    /// How much, or null.
    #[var(no_set)]
    amount: Variant,
    /// False once it has ended. Check this after an `await`.
    #[var(no_set)]
    pub(crate) is_running: bool,
    /// Whether it began before a save that has now been restored.
    #[var(no_set)]
    is_resumed: bool,
    pub(crate) record: CallRecord,
    warband: Gd<Warband>,
    base: Base<RefCounted>,
}

#[godot_api]
impl WarbandCall {
    /// Its arguments have changed. Only `move` and handlers that want updates get this.
    #[signal]
    fn updated();

    /// It has ended, as `done`, `failed` or `cancelled`. Every call emits this once, before the agent's next begins.
    #[signal]
    fn stopped(outcome: StringName);

    #[func]
    fn get_handler(&self) -> StringName {
        StringName::from(&self.record.handler)
    }

    /// An argument's current value, or null if it is missing.
    #[func]
    fn arg(&self, name: String) -> Variant {
        let value =
            self.record.args.iter().find(|(known, _)| *known == name).filter(|_| self.warband.is_instance_valid());
        value.and_then(|&(_, value)| self.warband.bind().with_host(|host| Ok(host.variant(value)))).unwrap_or_default()
    }

    /// Ends it as done. Returns false if it had ended already.
    #[func]
    pub(crate) fn done(&mut self) -> bool {
        self.finish(Status::Done, "")
    }

    /// Ends it as failed, with a reason that explanations and the viewer show. Returns false if it had ended already.
    #[func]
    pub(crate) fn fail(&mut self, #[opt(default = "")] reason: GString) -> bool {
        self.finish(Status::Failed, &reason.to_string())
    }

    /// Reports progress, which renews the action's timeout. Returns false if it has ended.
    #[func]
    fn progress(&mut self) -> bool {
        self.finish(Status::Running, "")
    }
}

impl WarbandCall {
    pub(crate) fn new(record: CallRecord, is_resumed: bool, host: &Host, warband: &Gd<Warband>) -> Gd<Self> {
        let Context { target, item, place, amount } = record.context;
        Gd::from_init_fn(|base| Self {
            handler: PhantomVar::default(),
            agent: host.variant(record.ticket.agent),
            target: host.variant(target),
            item: host.variant(item),
            place: host.variant(place),
            amount: host.variant(amount),
            is_running: true,
            is_resumed,
            record,
            warband: warband.clone(),
            base,
        })
    }

    /// Whether its agent, target or item has been freed since it began, which the next tick will hear of.
    pub(crate) fn has_lost_a_node(&self) -> bool {
        [&self.agent, &self.target, &self.item]
            .iter()
            .any(|it| it.get_type() == VariantType::OBJECT && !it.booleanize())
    }

    fn finish(&mut self, status: Status, reason: &str) -> bool {
        let ticket = self.record.ticket;
        let finish = |Host { engine, .. }: &mut Host| {
            Ok(if reason.is_empty() { engine.finish(ticket, status) } else { engine.fail(ticket, reason) }.is_ok())
        };
        let was_running =
            self.is_running && self.warband.is_instance_valid() && self.warband.bind().with_host(finish) == Some(true);
        self.is_running = was_running && status == Status::Running;
        was_running
    }
}
