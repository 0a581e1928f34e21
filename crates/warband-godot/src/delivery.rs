//! Hands a tick's report to scripts. It is first turned into a list, so that scripts can call the engine meanwhile.

use godot::prelude::*;
use warband::{Command, Context, Event, Outcome, Report, Steer};

use crate::call::{CallRecord, WarbandCall, copy_args};
use crate::declare::call;
use crate::entities::{NodeBody, SteeringMethod};
use crate::host::Host;
use crate::node::Warband;

pub(crate) enum Delivery {
    /// With the callable that was set for its handler, if any.
    Start(Gd<WarbandCall>, Option<Callable>),
    Update(Gd<WarbandCall>),
    Stop(Gd<WarbandCall>, Outcome),
    Steer(NodeBody, Steer),
    Notice([Variant; 4]),
}

impl Host {
    pub(crate) fn deliveries(&mut self, report: &Report, warband: &Gd<Warband>) -> Vec<Delivery> {
        let mut list = Vec::new();
        for command in report.commands() {
            match command {
                Command::Start(start) => {
                    let handler = start.handler.to_owned();
                    let record = CallRecord {
                        ticket: start.ticket,
                        handler,
                        context: start.context,
                        args: copy_args(start.args),
                    };
                    list.push(self.begin_call(record, false, warband));
                }
                Command::Stop(stop) => {
                    list.extend(self.calls.remove(&stop.ticket).map(|call| Delivery::Stop(call, stop.outcome)));
                }
                // Steering comes last and has a list of its own. Only handlers written in Rust produce `Issued`.
                Command::Steer(_) | Command::Issued(..) => break,
            }
        }
        for update in report.updates() {
            if let Some(call) = self.calls.get_mut(&update.ticket) {
                call.bind_mut().record.args = copy_args(update.args);
                list.push(Delivery::Update(call.clone()));
            }
        }
        let rows = &self.convert().rows;
        list.extend(report.steering().iter().filter_map(|&it| Some(Delivery::Steer(rows.body(it.agent)?.clone(), it))));
        if warband.has_connections("notice") {
            list.extend(report.events().filter_map(|event| self.notice(event)));
        }
        list
    }

    pub(crate) fn begin_call(&mut self, record: CallRecord, is_resumed: bool, warband: &Gd<Warband>) -> Delivery {
        let receiver = self.receivers.get(&record.handler).cloned();
        let ticket = record.ticket;
        let call = WarbandCall::new(record, is_resumed, self, warband);
        self.calls.insert(ticket, call.clone());
        Delivery::Start(call, receiver)
    }

    fn notice(&self, event: &Event) -> Option<Delivery> {
        let Event::Notice(notice) = event else { return None };
        let Context { target, item, place, amount } = notice.context;
        let context = vdict! {
            "target" => &self.variant(target),
            "item" => &self.variant(item),
            "place" => &self.variant(place),
            "amount" => &self.variant(amount),
        };
        let what = StringName::from(&*notice.what).to_variant();
        Some(Delivery::Notice([self.variant(notice.agent), what, self.variant(notice.subject), context.to_variant()]))
    }
}

pub(crate) fn deliver(mut warband: Gd<Warband>, list: Vec<Delivery>) {
    let [call_started, stopped] = ["call_started", "stopped"].map(StringName::from);
    for delivery in list {
        if !warband.is_instance_valid() {
            return;
        }
        match delivery {
            Delivery::Start(call, receiver) => start(&mut warband, call, receiver, &call_started),
            Delivery::Update(mut call) => _ = call.emit_signal("updated", &[]),
            Delivery::Stop(mut call, outcome) => {
                call.bind_mut().is_running = false;
                if call.has_connections(&stopped) {
                    let outcome = StringName::from(&format!("{outcome:?}").to_lowercase());
                    call.emit_signal(&stopped, &[outcome.to_variant()]);
                }
            }
            Delivery::Steer(body, steer) if body.is_in_scene() => follow(&warband, body, steer),
            Delivery::Steer(..) => {}
            Delivery::Notice(args) => _ = warband.emit_signal("notice", &args),
        }
    }
}

fn start(warband: &mut Gd<Warband>, mut started: Gd<WarbandCall>, receiver: Option<Callable>, signal: &StringName) {
    if started.bind().has_lost_a_node() {
        return;
    }
    let method = || {
        let WarbandCall { agent, record, .. } = &*started.bind();
        let node = (agent.get_type() == VariantType::OBJECT).then(|| agent.try_to::<Gd<Object>>().ok())??;
        let name = StringName::from(&record.handler);
        node.has_method(&name).then(|| node.callable(&name))
    };
    let args = [started.to_variant()];
    let answer = match receiver.or_else(method) {
        Some(receiver) => call(&receiver, &args),
        None if warband.has_connections(signal) => {
            warband.emit_signal(signal, &args);
            return;
        }
        None => Err("the agent has no method of that name, and nothing is connected to `call_started`".into()),
    };
    match answer {
        Ok(answer) if answer.get_type() != VariantType::BOOL => {}
        Ok(answer) if answer.booleanize() => _ = started.bind_mut().done(),
        Ok(_) => _ = started.bind_mut().fail(GString::new()),
        Err(fault) => {
            let message =
                format!("the handler `{}` of {}: {fault}", started.bind().record.handler, started.bind().agent);
            started.bind_mut().fail(GString::from(&fault.to_string()));
            warband.bind().report(&message);
        }
    }
}

fn follow(warband: &Gd<Warband>, mut body: NodeBody, steer: Steer) {
    match body.steering() {
        SteeringMethod::Script => {
            let args = warband.bind().with_host(|host| Ok([steer.velocity, steer.facing].map(|it| host.variant(it))));
            args.map(|args| body.node.call("steer", &args));
        }
        SteeringMethod::MoveAndSlide => body.move_and_slide(steer.velocity),
        SteeringMethod::SetPosition => {
            let from = body.position();
            let to = warband.bind().with_host(|host| Ok(host.engine.step(&steer, from)));
            body.set_position(to.unwrap_or(from));
        }
    }
}
