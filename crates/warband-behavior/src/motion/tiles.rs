//! Moves the kinds that step from cell to cell, through the map's [`Traffic`].

use warband_core::{Slot, Vec2, math};
use warband_expr::Scope;
use warband_space::{Steer, TileAction, TileGoal, TileUnit, Traffic};
use warband_world::{KindId, WorldReader, or_building};

use super::def::TileSteps;
use super::movement::Movement;
use super::mover::{Mover, MoverContext, MoverOutput};
use super::{Motion, MotionBuffers};

/// The cells that searches may visit for each unit of `route_work`, which counts patches of many cells.
const CELLS_PER_WORK: u32 = 4;
/// Widens a range, in cells, so that rounding does not put a neighbouring cell just outside it.
const ROUNDING_MARGIN: f32 = 1.0 / 1024.0;

/// The entities that hold a cell in this tick.
#[derive(Default)]
pub(super) struct TileBuffers {
    units: Vec<TileUnit>,
    /// For each unit: its slot, and its speed in the game's units.
    slots: Vec<(Slot, f32)>,
    actions: Vec<TileAction>,
    /// The slots that were given a step.
    pub(super) stepping: Vec<Slot>,
}

impl Motion {
    /// Reads what [`advance`](Self::advance) needs to know of the kinds that step from cell to cell.
    pub fn read_tile_units(&self, reader: &WorldReader<'_>, MotionBuffers { tiles, .. }: &mut MotionBuffers) {
        tiles.units.clear();
        tiles.slots.clear();
        if !self.has_tile_kinds {
            return;
        }
        let transform = reader.map.transform();
        for (kind, profile) in (0..).map(KindId).zip(self.profiles.iter()) {
            let Some(steps) = &profile.steps else { continue };
            for slot in reader.proximity.of_kind(kind) {
                let id = reader.entities.entity(slot);
                let position = transform.to_grid(reader.position_of(id));
                if !id.is_games() || position.is_missing() {
                    continue;
                }
                let scope = Scope::of(id);
                let movement = self.state.movers[slot].movement;
                let speed = movement.map_or_else(|| reader.number(profile.speed, &scope), |(_, it)| it.speed);
                let entering = self.entering.and_then(|entering| reader.attribute(entering, id).some());
                tiles.slots.push((slot, speed));
                tiles.units.push(TileUnit {
                    id,
                    position,
                    entering: entering.map(|entering| transform.cell_at(entering.position())),
                    side: reader.proximity.side(id, reader),
                    class: reader.map.class(kind),
                    steps_diagonally: steps.is_diagonal,
                    step_ticks: (speed > 0.0).then(|| reader.rate.ticks(transform.cell_size() / speed).max(1)),
                    yields: reader.holds(steps.yields, &scope),
                    goal: TileGoal::Stay,
                });
            }
        }
    }
}

impl TileBuffers {
    /// Sets the velocity of each that steps from cell to cell, and reports the movements that have ended.
    pub(super) fn advance(
        &mut self,
        (movers, traffic): (&mut warband_core::BySlot<Mover>, &mut Traffic),
        route_work: u32,
        context: &MoverContext<'_>,
        out: &mut MoverOutput,
    ) {
        for (unit, &(slot, _)) in self.units.iter_mut().zip(&self.slots) {
            if let Some((_, movement)) = movers[slot].movement {
                unit.goal = goal(&mut movers[slot], slot, &movement, unit, context, out);
            }
        }
        let Some(grid) = context.map.grid() else { return };
        traffic.update(grid, &self.units, route_work.saturating_mul(CELLS_PER_WORK), &mut self.actions);

        for ((unit, &(slot, speed)), &action) in self.units.iter().zip(&self.slots).zip(&self.actions) {
            if action == TileAction::Wait && !movers[slot].is_busy() {
                continue;
            }
            let mover = &mut movers[slot];
            mover.velocity = Vec2::ZERO;
            match (action, unit.goal) {
                (TileAction::Step(offset), _) if offset != Vec2::ZERO && speed > 0.0 => {
                    let distance = offset.length() * context.map.transform().cell_size();
                    mover.heading = offset.normalized();
                    mover.velocity = mover.heading * math::min(speed, distance / context.seconds);
                    self.stepping.push(slot);
                }
                (TileAction::Arrive, _) => mover.arrive(unit.id, out),
                (TileAction::GiveUp, TileGoal::Reach { target, .. }) => {
                    mover.give_up(unit.id, Some(grid), target.centre, out)
                }
                _ => {}
            }
            if traffic.has_progressed(unit.id) {
                mover.progress.made_at = context.now;
            }
        }
    }
}

/// What a movement asks of the traffic. One that has ended whatever the traffic does is reported here.
fn goal(
    mover: &mut Mover,
    slot: Slot,
    movement: &Movement,
    unit: &TileUnit,
    context: &MoverContext<'_>,
    out: &mut MoverOutput,
) -> TileGoal {
    let transform = context.map.transform();
    let body = context.index.footprint(slot);
    let target = movement.target.locate(context.entities, context.index);
    let Some(grid) = context.map.grid() else {
        mover.give_up(unit.id, None, target.centre, out);
        return TileGoal::Stay;
    };
    match mover.steer_freely(unit.id, body, target, context) {
        // A unit that passes its target in the middle of a step or a manoeuvre has not arrived.
        (Steer::Move(_) | Steer::Done, Some(range)) => {
            let building_at = |point| context.building_at(point, unit.id);
            let target = or_building(transform.footprint_to_grid(target), grid.surface(unit.class), building_at);
            let range = math::max(range / transform.cell_size(), least_range(movement, unit, context));
            TileGoal::Reach {
                target: target.grown_by(transform.footprint_to_grid(body)),
                range: range + ROUNDING_MARGIN,
                serial: mover.movement.map_or(0, |(ticket, _)| ticket.serial),
            }
        }
        (Steer::Move(direction), None) => TileGoal::Head(direction),
        (ended, _) => {
            mover.end(unit.id, ended, out);
            TileGoal::Stay
        }
    }
}

/// A target that holds its cell can only be reached from the next one.
fn least_range(movement: &Movement, unit: &TileUnit, context: &MoverContext<'_>) -> f32 {
    let slot = movement.target.entity.some().and_then(|target| context.entities.slot(target));
    let steps: Option<&TileSteps> =
        slot.and_then(|slot| context.profiles[context.entities.kind_id(slot).index()].steps.as_ref());
    match steps {
        None => 0.0,
        Some(_) if unit.steps_diagonally => std::f32::consts::SQRT_2,
        Some(_) => 1.0,
    }
}
