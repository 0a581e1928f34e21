//! Turns the arguments of a motion's call into what the mover is to do.

use smallvec::SmallVec;
use warband_core::{Entity, Footprint, Name, Type, Value, Vec2, math};
use warband_expr::{Accepts, Scope, Signature, Vocabulary, Word};
use warband_space::{Aim, Flee, FollowPath, MaintainDistance, Observe, PathEnd, Seek, Steer, Wander};
use warband_world::{Status, SystemId, Ticket};

use super::Motion;
use super::movement::{MotionTarget, Movement, SteeringBehavior};
use super::mover::{ABORTED, LookBehavior};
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
pub(crate) const PATH_VISITED: &str = "path.visited";
/// Where a call of `path` that resumes finds the count to start from.
pub(crate) const PATH_START: &str = "path.start";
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

/// How a call of a motion ends.
enum CallEnd {
    Done,
    Failed(&'static str),
    /// It fails, because the argument at this index is missing.
    Missing(usize),
}

/// The parameters of `move` after its target and its speed, with their defaults.
const MOVE_NUMBERS: [(&str, Option<f32>); 3] =
    [("stop_distance", None), ("slow_down_distance", Some(0.0)), ("abort_distance", None)];

/// Each handler that moves the body takes its target first and its speed second.
fn body_params<'a>(signature: &'a mut Signature, target: &str, numbers: &[(&str, Option<f32>)]) -> &'a mut Signature {
    signature.optional(target, Accepts::Any, Value::Missing).optional("speed", Type::Number, Value::Missing);
    numbers.iter().fold(signature, |signature, &(name, default)| signature.optional(name, Type::Number, default))
}

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    use Type::Number;
    let mut body = |name, index, target: &str, numbers: &[(&str, Option<f32>)]| {
        vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Motion.source(), index), |signature| {
            body_params(signature, target, numbers);
        });
    };
    body("move", MOVE, "to", &MOVE_NUMBERS);
    body("flee", FLEE, "from", &[("safe_distance", None)]);
    body("wander", WANDER, "around", &[("radius", None), ("period", Some(2.0))]);
    body("maintain_distance", MAINTAIN_DISTANCE, "from", &[("min", None), ("max", None), ("strafe", Some(0.0))]);
    vocabulary.list("path end", PATH_ENDS.map(|(name, _)| name));
    let mut stock = |name, index, params: fn(&mut Signature) -> &mut Signature| {
        vocabulary.stock(Word::Handler, name, Signature::new(SystemId::Motion.source(), index), |signature| {
            _ = params(signature)
        });
    };
    stock("path", PATH, |signature| {
        signature.param("path", Accepts::name("path")).optional("speed", Number, Value::Missing);
        signature.optional("reach", Number, Value::Missing).optional(
            "end",
            Accepts::name("path end"),
            Name::new("stop"),
        )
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
            return tracker.fail("a squad has no body to move");
        }
        let result = if index < OBSERVE { self.walk(index, tracker) } else { self.look(index, tracker) };
        match result {
            Ok(intent) => {
                intents.extend(intent.map(|intent| MotionIntent(tracker.ticket(), intent)));
                Status::Running
            }
            Err(CallEnd::Done) => Status::Done,
            Err(CallEnd::Failed(why)) => tracker.fail(why),
            Err(CallEnd::Missing(arg)) => tracker.fail(format_args!("its `{}` is missing", tracker.arg_names()[arg])),
        }
    }

    fn stop(stop: &CallStop) -> Option<MotionIntent> {
        Some(MotionIntent(stop.ticket, MoverIntent::Stop))
    }
}

impl Motion {
    /// Gives a game's own `move` the parameters of the stock one.
    pub fn add_move_params(signature: &mut Signature) -> &mut Signature {
        body_params(signature, "to", &MOVE_NUMBERS)
    }

    /// The intent for a call that moves the body, if it has changed, or how the call ends.
    fn walk(&self, index: u32, tracker: &mut ActionTracker<'_>) -> Result<Option<MoverIntent>, CallEnd> {
        let reader = tracker.reader();
        let agent = tracker.agent();
        let entities = reader.entities;
        let body = reader.footprint_of(agent);
        let here = body.centre;
        let profile = &self.profiles[entities.slot(agent).map_or(0, |slot| entities.kind_id(slot).index())];
        let current = self.mover(agent, entities).and_then(|mover| Some((mover, mover.movement?)));
        let own = current.filter(|(_, (ticket, _))| *ticket == tracker.ticket().into());
        let (target, behavior) = match index {
            PATH => {
                let has_visited = own.is_some_and(|(_, (_, movement))| movement.behavior == SteeringBehavior::VISITED);
                self.next_on_path(body, has_visited, tracker)?
            }
            // With nothing given, it wanders round the point where it began.
            WANDER if !tracker.is_given(0) => (
                own.map_or(MotionTarget::at(here), |(_, (_, movement))| Some(movement.target))
                    .ok_or(CallEnd::Failed("it has no position"))?,
                behavior(index, tracker)?,
            ),
            _ => (target(tracker)?, behavior(index, tracker)?),
        };
        match behavior.outcome(body, reader.footprint_at(target.entity, target.point)) {
            Some(Steer::Done) if !self.state.traffic.is_under_way(agent) => return Err(CallEnd::Done),
            Some(Steer::Aborted) => return Err(CallEnd::Failed(ABORTED)),
            _ => {}
        }
        let kind_speed = || reader.value(profile.speed, &Scope::of(agent));
        let speed = tracker.arg_at(1).some().or_else(|| kind_speed().some()).ok_or(CallEnd::Missing(1))?.number();
        let movement = Movement { target, behavior, speed: math::clamp(speed, 0.0, MAX_SPEED) };
        let stall_ticks = reader.rate.ticks(profile.stall_seconds(movement.speed));
        let is_progressing =
            own.is_some_and(|(mover, _)| reader.now.saturating_sub(mover.progress.made_at) <= stall_ticks);
        if index == MAINTAIN_DISTANCE || is_progressing {
            tracker.progress();
        }
        // The newest call controls the body. An older call takes control again once the newer one has ended.
        let has_changed = own.map_or(tracker.is_pending() || current.is_none(), |(_, (_, old))| old != movement);
        Ok(has_changed.then_some(MoverIntent::Move(movement)))
    }

    fn next_on_path(
        &self,
        body: Footprint,
        has_visited: bool,
        tracker: &mut ActionTracker<'_>,
    ) -> Result<(MotionTarget, SteeringBehavior), CallEnd> {
        let reader = tracker.reader();
        let scope = Scope::of(tracker.agent());
        let points = self.paths.get(&tracker.arg_at(0).name()).ok_or(CallEnd::Failed("there is no such path"))?;
        let points: SmallVec<[Vec2; 16]> = points.iter().map(|&point| reader.position(point, &scope)).collect();
        let end = PATH_ENDS
            .iter()
            .find(|(name, _)| Name::new(name) == tracker.arg_at(3).name())
            .ok_or(CallEnd::Missing(3))?
            .1;
        let reach = length(tracker, 2, FollowPath::default().reach)?;
        let mut visited = tracker.get(if tracker.is_pending() { PATH_START } else { PATH_VISITED }).number() as u32;
        let path = FollowPath { reach, end };
        let current = path.point(&points, visited).ok_or(CallEnd::Done)?;
        visited += u32::from(has_visited || body.distance(current) <= reach);
        let next = path.point(&points, visited).ok_or(CallEnd::Done)?;
        // The count wraps after a number of visits that is a whole cycle of both `loop` and `reverse`, so that it stays
        // small enough to be exact as an `f32`.
        let round = (2 * points.len() * (points.len() - 1)).max(2) as u32;
        tracker.set(PATH_VISITED, if end == PathEnd::Stop { visited } else { visited % round } as f32);
        Ok((
            MotionTarget::at(next).ok_or(CallEnd::Failed("a point of its path is missing"))?,
            SteeringBehavior::Visit(reach),
        ))
    }

    fn look(&self, index: u32, tracker: &mut ActionTracker<'_>) -> Result<Option<MoverIntent>, CallEnd> {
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

fn number(tracker: &ActionTracker<'_>, index: usize) -> Result<f32, CallEnd> {
    tracker.arg_at(index).some().map(Value::number).ok_or(CallEnd::Missing(index))
}

/// An argument in the game's units, which is so many cells if the call leaves it out.
fn length(tracker: &ActionTracker<'_>, index: usize, cells: f32) -> Result<f32, CallEnd> {
    if tracker.is_given(index) {
        number(tracker, index)
    } else {
        Ok(cells * tracker.reader().map.transform().cell_size())
    }
}

/// The first argument if the call gives one, or else the context's place, or else its target.
fn target(tracker: &ActionTracker<'_>) -> Result<MotionTarget, CallEnd> {
    let context = tracker.context();
    let reader = tracker.reader();
    let given = tracker.is_given(0).then(|| tracker.arg_at(0));
    let target = match given.or(Value::from(context.place).some()).unwrap_or(context.target.into()) {
        Value::Position(point) => MotionTarget::at(point),
        Value::Id(entity) => MotionTarget::at(reader.position_of(entity))
            .map(|target| MotionTarget { entity: if entity.is_games() { entity } else { Entity::NONE }, ..target }),
        _ => None,
    };
    target.ok_or(CallEnd::Failed("it has no target or place, or its target has no position"))
}

fn behavior(index: u32, tracker: &ActionTracker<'_>) -> Result<SteeringBehavior, CallEnd> {
    let number = |index| number(tracker, index);
    Ok(match index {
        MOVE => SteeringBehavior::Seek(Seek {
            stop_distance: length(tracker, 2, Seek::default().stop_distance)?,
            slow_down_distance: number(3)?,
            abort_distance: number(4).ok(),
        }),
        FLEE => SteeringBehavior::Flee(Flee { safe_distance: number(2).ok() }),
        WANDER => SteeringBehavior::Wander(Wander { radius: number(2).ok(), period: number(3)? }),
        _ => SteeringBehavior::MaintainDistance(MaintainDistance {
            min: length(tracker, 2, MaintainDistance::default().min)?,
            max: length(tracker, 3, MaintainDistance::default().max)?,
            strafe: number(4)?,
        }),
    })
}
