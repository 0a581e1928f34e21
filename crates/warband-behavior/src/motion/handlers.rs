//! Turns the arguments of a motion's call into what the mover is to do.

use smallvec::SmallVec;
use warband_core::{Entity, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Scope, Signature, Vocabulary, Word};
use warband_space::{Aim, Flee, FollowPath, MaintainDistance, Observe, PathEnd, Seek, Steer, Wander};
use warband_world::{Status, SystemId, Ticket};

use super::Motion;
use super::mover::{LookBehavior, MotionTarget, Movement, SteeringBehavior};
use crate::{ActionTracker, CallStop, Handlers};

const MOVE: u32 = 0;
const FLEE: u32 = 1;
const WANDER: u32 = 2;
const PATH: u32 = 3;
const MAINTAIN_DISTANCE: u32 = 4;
const OBSERVE: u32 = 5;
const AIM: u32 = 6;
const WATCH: u32 = 7;

const PATH_ENDS: [(&str, PathEnd); 3] =
    [("stop", PathEnd::Stop), ("loop", PathEnd::Loop), ("reverse", PathEnd::Reverse)];
/// Where a call of `path` keeps its count of points visited.
const VISITED: &str = "path.visited";
/// The highest speed, in units a second. It keeps every velocity finite.
const MAX_SPEED: f32 = 1e9;

/// What a call of a stock motion tells its mover.
pub struct MotionIntent(pub(super) Ticket, pub(super) MoverIntent);

#[derive(Clone, Copy)]
pub(super) enum MoverIntent {
    Move(Movement),
    Look(LookBehavior),
    Stop,
}

/// Declares the handlers. Each one that moves the body takes its target first and its speed second.
pub(super) fn declare(vocabulary: &mut Vocabulary) {
    use Type::Number;
    let mut body = |name, index, target: &str, numbers: &[(&str, Option<f32>)]| {
        vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Motion.source(), index), |signature| {
            signature.optional(target, Accepts::Any, Value::Missing).optional("speed", Number, Value::Missing);
            numbers.iter().for_each(|&(name, default)| _ = signature.optional(name, Number, default));
        });
    };
    body(
        "move",
        MOVE,
        "to",
        &[("stop_distance", Some(0.5)), ("slow_down_distance", Some(0.0)), ("abort_distance", None)],
    );
    body("flee", FLEE, "from", &[("safe_distance", None)]);
    body("wander", WANDER, "around", &[("radius", None), ("period", Some(2.0))]);
    body(
        "maintain_distance",
        MAINTAIN_DISTANCE,
        "from",
        &[("min", Some(3.0)), ("max", Some(6.0)), ("strafe", Some(0.0))],
    );
    vocabulary.list("path end", PATH_ENDS.map(|(name, _)| name));
    let mut stock = |name, index, params: fn(&mut Signature) -> &mut Signature| {
        vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Motion.source(), index), |signature| {
            _ = params(signature)
        });
    };
    stock("path", PATH, |signature| {
        signature.param("path", Accepts::name("path")).optional("speed", Number, Value::Missing);
        signature.optional("reach", Number, 0.5).optional("end", Accepts::name("path end"), Name::new("stop"))
    });
    stock("observe", OBSERVE, |signature| signature.optional("arc", Number, 120.0).optional("period", Number, 4.0));
    stock("aim", AIM, |signature| {
        signature.optional("at", Accepts::Any, Value::Missing).optional("shot_speed", Number, Value::Missing)
    });
    stock("watch", WATCH, |signature| signature.optional("at", Accepts::Any, Value::Missing));
}

impl Handlers for Motion {
    type Intent = MotionIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<MotionIntent>) -> Status {
        // A squad that the engine made has no body for the game to move: it is wherever its members are.
        if tracker.agent().is_made() {
            return Status::Failed;
        }
        let result = if index < OBSERVE { self.walk(index, tracker) } else { self.look(index, tracker) };
        result.map_or_else(
            |ended| ended,
            |intent| {
                intents.extend(intent.map(|intent| MotionIntent(tracker.ticket(), intent)));
                Status::Running
            },
        )
    }

    fn stop(stop: &CallStop) -> Option<MotionIntent> {
        Some(MotionIntent(stop.ticket, MoverIntent::Stop))
    }
}

impl Motion {
    /// The intent for a call that moves the body, if it has changed, or the status with which the call ends.
    fn walk(&self, index: u32, tracker: &mut ActionTracker<'_>) -> Result<Option<MoverIntent>, Status> {
        let reader = tracker.reader();
        let agent = tracker.agent();
        let entities = reader.entities;
        let here = reader.position_of(agent);
        let current = self.mover(agent, entities).and_then(|mover| Some((mover, mover.movement?)));
        let own = current.filter(|(_, (ticket, _))| *ticket == tracker.ticket().into());
        let (target, behavior) = match index {
            PATH => self.next_on_path(here, tracker)?,
            // With nothing given, it wanders round the point where it began.
            WANDER if !tracker.is_given(0) => (
                own.map_or(MotionTarget::at(here), |(_, (_, movement))| Some(movement.target)).ok_or(Status::Failed)?,
                behavior(index, tracker)?,
            ),
            _ => (target(tracker)?, behavior(index, tracker)?),
        };
        match behavior.outcome(here, target.point) {
            Some(Steer::Done) => return Err(Status::Done),
            Some(Steer::Aborted) => return Err(Status::Failed),
            _ => {}
        }
        let kind_speed = || {
            let profile = &self.profiles[entities.slot(agent).map_or(0, |slot| entities.kind_id(slot).index())];
            reader.value(profile.speed, &Scope::of(agent))
        };
        let speed = tracker.arg_at(1).some().or_else(|| kind_speed().some()).ok_or(Status::Failed)?.number();
        let movement = Movement { target, behavior, speed: math::clamp(speed, 0.0, MAX_SPEED) };
        if index == MAINTAIN_DISTANCE || own.is_some_and(|(mover, _)| mover.is_making_progress(reader.now, reader.rate))
        {
            tracker.progress();
        }
        // The newest call controls the body. An older call takes control again once the newer one has ended.
        let has_changed = own.map_or(tracker.is_pending() || current.is_none(), |(_, (_, old))| old != movement);
        Ok(has_changed.then_some(MoverIntent::Move(movement)))
    }

    fn next_on_path(
        &self,
        here: Vec2,
        tracker: &mut ActionTracker<'_>,
    ) -> Result<(MotionTarget, SteeringBehavior), Status> {
        let reader = tracker.reader();
        let scope = Scope::of(tracker.agent());
        let points = self.paths.get(&tracker.arg_at(0).name()).ok_or(Status::Failed)?;
        let points: SmallVec<[Vec2; 16]> = points.iter().map(|&point| reader.position(point, &scope)).collect();
        let end =
            PATH_ENDS.iter().find(|(name, _)| Name::new(name) == tracker.arg_at(3).name()).ok_or(Status::Failed)?.1;
        let path = FollowPath { reach: number(tracker, 2)?, end };
        let mut visited = if tracker.is_pending() { 0 } else { tracker.get(VISITED).number() as u32 };
        let next = path.target(here, &points, &mut visited).ok_or(Status::Done)?;
        // The count wraps after a number of visits that is a whole cycle of both `loop` and `reverse`, so that it stays
        // small enough to be exact as an `f32`.
        let round = (2 * points.len() * (points.len() - 1)).max(2) as u32;
        tracker.set(VISITED, if end == PathEnd::Stop { visited } else { visited % round } as f32);
        Ok((MotionTarget::at(next).ok_or(Status::Failed)?, SteeringBehavior::Visit(path.reach)))
    }

    fn look(&self, index: u32, tracker: &mut ActionTracker<'_>) -> Result<Option<MoverIntent>, Status> {
        let look = match index {
            OBSERVE => {
                let since = tracker.reader().now - tracker.elapsed_ticks();
                LookBehavior::Observe(Observe { arc: number(tracker, 0)?, period: number(tracker, 1)? }, since)
            }
            _ => {
                let aim = Aim { shot_speed: number(tracker, 1).ok() };
                let target = target(tracker)?;
                let reader = tracker.reader();
                let velocity = aim
                    .shot_speed
                    .and(target.entity.some())
                    .and_then(|entity| reader.attribute(self.velocity?, entity).some());
                LookBehavior::Aim(
                    aim,
                    target,
                    velocity.map(Value::position).filter(|velocity| !velocity.is_missing()).unwrap_or(Vec2::ZERO),
                )
            }
        };
        tracker.progress();
        let current = self.mover(tracker.agent(), tracker.reader().entities).and_then(|mover| mover.look.as_deref());
        let has_changed =
            current.is_none_or(
                |&(ticket, old)| if ticket == tracker.ticket().into() { old != look } else { tracker.is_pending() },
            );
        Ok(has_changed.then_some(MoverIntent::Look(look)))
    }
}

fn number(tracker: &ActionTracker<'_>, index: usize) -> Result<f32, Status> {
    tracker.arg_at(index).some().map(Value::number).ok_or(Status::Failed)
}

/// The first argument if the call gives one, or else the context's place, or else its target.
fn target(tracker: &ActionTracker<'_>) -> Result<MotionTarget, Status> {
    let context = tracker.context();
    let reader = tracker.reader();
    let given = tracker.is_given(0).then(|| tracker.arg_at(0));
    let target = match given.or(Value::from(context.place).some()).unwrap_or(context.target.into()) {
        Value::Position(point) => MotionTarget::at(point),
        Value::Id(entity) => MotionTarget::at(reader.position_of(entity))
            .map(|target| MotionTarget { entity: if entity.is_games() { entity } else { Entity::NONE }, ..target }),
        _ => None,
    };
    target.ok_or(Status::Failed)
}

fn behavior(index: u32, tracker: &ActionTracker<'_>) -> Result<SteeringBehavior, Status> {
    let number = |index| number(tracker, index);
    Ok(match index {
        MOVE => SteeringBehavior::Seek(Seek {
            stop_distance: number(2)?,
            slow_down_distance: number(3)?,
            abort_distance: number(4).ok(),
        }),
        FLEE => SteeringBehavior::Flee(Flee { safe_distance: number(2).ok() }),
        WANDER => SteeringBehavior::Wander(Wander { radius: number(2).ok(), period: number(3)? }),
        _ => SteeringBehavior::MaintainDistance(MaintainDistance {
            min: number(2)?,
            max: number(3)?,
            strafe: number(4)?,
        }),
    })
}
