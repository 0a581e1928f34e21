//! How bodies follow the engine's steering.

use warband::space::{Class, MapError, Mobility};
use warband::{Entity, Steer, Vec2};

use super::{Attribute, AttributeColumn, EntityRow, World, WorldState, row_of};

impl World {
    /// Moves bodies for `seconds`, and their items with them.
    pub(crate) fn steer(&mut self, steering: &[Steer], seconds: f32) {
        let Self { classes, state: WorldState { ground, generations, rows, columns, held, .. }, .. } = self;
        let [
            AttributeColumn::Positions(positions),
            AttributeColumn::Positions(velocities),
            AttributeColumn::Positions(facings),
            ..,
        ] = columns.as_mut_slice()
        else {
            unreachable!("every layout begins with these");
        };
        velocities.resize(positions.len().max(velocities.len()), Vec2::MISSING);
        facings.resize(positions.len().max(facings.len()), Vec2::MISSING);
        let slide =
            |row: usize, from, velocity: Vec2| ground.slide(class_of(classes, &rows[row]), from, velocity * seconds);
        BodyColumns { first: 0, positions, velocities, facings }.follow(steering, generations, &slide);
        let positions = &mut columns[Attribute::POSITION.0];
        held.iter().for_each(|(holder, item)| positions.set(item.index(), positions.get(holder.index())));
    }

    /// Says how each kind moves.
    pub(crate) fn set_mobilities(&mut self, kinds: impl Iterator<Item = Mobility>) -> Result<(), MapError> {
        self.classes = kinds.map(|mobility| self.state.ground.add_class(mobility)).collect::<Result<_, _>>()?;
        if self.classes.iter().all(|&class| class == Class::FOOT) {
            self.classes.clear();
        }
        Ok(())
    }

    pub(crate) fn class(&self, of: Entity) -> Class {
        self.row(of).map_or(Class::FOOT, |row| class_of(&self.classes, &self.state.rows[row]))
    }
}

#[inline]
fn class_of(classes: &[Class], row: &EntityRow) -> Class {
    if classes.is_empty() { Class::FOOT } else { row.kind.map_or(Class::FOOT, |kind| classes[kind as usize]) }
}

/// The columns of a run of rows.
struct BodyColumns<'a> {
    first: usize,
    positions: &'a mut [Vec2],
    velocities: &'a mut [Vec2],
    facings: &'a mut [Vec2],
}

impl BodyColumns<'_> {
    /// Moves the bodies that are in its rows, and returns the steering of the others.
    fn follow(
        &mut self,
        steering: &[Steer],
        generations: &[u32],
        slide: &(impl Fn(usize, Vec2, Vec2) -> Vec2 + Sync),
    ) -> Vec<Steer> {
        #[cfg(feature = "parallel")]
        let steering = &*self.follow_in_parallel(steering, generations, slide);
        let mut others = Vec::new();
        for steer in steering {
            let Some(row) = row_of(steer.agent, generations) else { continue };
            let index = row.wrapping_sub(self.first);
            match self.positions.get_mut(index) {
                None => others.push(*steer),
                Some(at) if at.is_missing() => {}
                Some(at) => {
                    *at = slide(row, *at, steer.velocity);
                    (self.velocities[index], self.facings[index]) = (steer.velocity, steer.facing);
                }
            }
        }
        others
    }

    /// Steering is nearly sorted by row, so both it and the rows are split in two, for two threads. Returns the
    /// steering that fell outside its half, or all of it if there is too little to split.
    #[cfg(feature = "parallel")]
    fn follow_in_parallel<'s>(
        &mut self,
        steering: &'s [Steer],
        generations: &[u32],
        slide: &(impl Fn(usize, Vec2, Vec2) -> Vec2 + Sync),
    ) -> std::borrow::Cow<'s, [Steer]> {
        /// The fewest bodies that are worth a thread.
        const LEAST_SHARE: usize = 2048;
        if steering.len() < 2 * LEAST_SHARE || rayon::current_num_threads() == 1 {
            return steering.into();
        }
        let (early, late) = steering.split_at(steering.len() / 2);
        let cut = late[0].agent.index().saturating_sub(self.first).min(self.positions.len());
        let [positions, velocities, facings] =
            [&mut *self.positions, self.velocities, self.facings].map(|column| column.split_at_mut(cut));
        let mut lower =
            BodyColumns { first: self.first, positions: positions.0, velocities: velocities.0, facings: facings.0 };
        let mut upper = BodyColumns {
            first: self.first + cut,
            positions: positions.1,
            velocities: velocities.1,
            facings: facings.1,
        };
        let (early, late) =
            rayon::join(|| lower.follow(early, generations, slide), || upper.follow(late, generations, slide));
        [early, late].concat().into()
    }
}
