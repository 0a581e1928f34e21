//! Trees, state machines, roles, variables and the kit, through the public API.

mod columns;
mod failures;
mod kit;
mod machines;
mod nodes;
mod properties;
mod resuming;
mod timing;

use warband::{Command, Config, Entity, Outcome, Reason, Status};
use warband_tests::{Field, Trial};

const ME: Entity = Entity(0);

/// One agent, whose handlers `x`, `y` and `z` run on, are done or fail as its numbers `a`, `b` and `c` are 0, 1 or 2.
struct Puppet(Trial);

impl Puppet {
    fn of(specs: &str) -> Self {
        let mut registry = Field::registry();
        for (handler, number) in [("x", "a"), ("y", "b"), ("z", "c")] {
            registry.handler(handler, move |field, tracker, _| {
                [Status::Running, Status::Done, Status::Failed][field.get(tracker.agent(), number) as usize]
            });
        }
        let mut trial = Trial::with(specs, &registry, Config::default());
        trial.spawn("puppet", [0.0, 0.0]);
        Self(trial)
    }

    /// A puppet whose only action has this body, and is not chosen a second time.
    fn doing(body: &str) -> Self {
        Self::of(&specs(body))
    }

    fn set(&mut self, name: &str, value: u8) -> &mut Self {
        self.0.field.set(ME, name, value.into());
        self
    }

    /// Runs a tick. Gives its commands in order: `+x` is a start, and `x.`, `x!` and `-x` done, failed and cancelled.
    fn tick(&mut self) -> String {
        let report = self.0.tick();
        let words = report.commands().filter_map(|command| match command {
            Command::Start(start) => Some(format!("+{}", start.handler)),
            Command::Stop(stop) => Some(match stop.outcome {
                Outcome::Done => format!("{}.", stop.handler),
                Outcome::Failed => format!("{}!", stop.handler),
                Outcome::Cancelled => format!("-{}", stop.handler),
            }),
            _ => None,
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// How its first action stands.
    fn status(&self) -> Status {
        match self.0.stops(ME).first() {
            None => Status::Running,
            Some((.., Reason::Done)) => Status::Done,
            Some(_) => Status::Failed,
        }
    }

    fn number(&self, variable: &str) -> f32 {
        self.0.engine.variable(ME, variable).unwrap().number()
    }
}

fn specs(body: &str) -> String {
    format!(
        r#"{{"variables": {{"n": {{"type": "number", "default": 0}}, "tries": {{"type": "number", "blackboard": true}}}},
            "kit": {{"sight": {{}}}},
            "actions": {{"act": {{"period": 0, "cooldown": 1000, "timeout": 1000, "do": {body}}}}},
            "brains": {{"puppet": {{"actions": ["act"]}}}}}}"#
    )
}

#[track_caller]
fn assert_refused(body: &str, message: &str) {
    let errors = Trial::errors(&specs(body));
    assert!(errors.contains(message), "{errors}");
}
