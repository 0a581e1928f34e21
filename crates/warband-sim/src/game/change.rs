//! Changes to attributes that are made in full or not at all.

use warband::{Entity, Value, math};

use super::{Attribute, World};

/// A change to one attribute of one entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AttributeChange {
    pub(crate) of: Entity,
    pub(crate) attribute: Attribute,
    pub(crate) value: Value,
}

impl World {
    /// Whether all the entities exist, and no number that is added to would fall below 0.
    pub(crate) fn can_add(&self, changes: &[AttributeChange]) -> bool {
        self.impossible_change(changes).is_none()
    }

    /// The first change that keeps them from being [added](Self::can_add).
    pub(crate) fn impossible_change<'a>(&self, changes: &'a [AttributeChange]) -> Option<&'a AttributeChange> {
        changes.iter().find(|change| {
            // `self` and `target` may be one entity.
            let alike = changes.iter().filter(|other| (other.of, other.attribute) == (change.of, change.attribute));
            let total: f32 = alike.map(|other| other.value.number()).sum();
            let overdraws = total < 0.0 && self.stock(change.of, change.attribute) + total < 0.0;
            !self.contains(change.of) || (matches!(change.value, Value::Number(_)) && overdraws)
        })
    }

    /// Adds the numbers and sets the rest, if that [can be done](Self::can_add).
    pub(crate) fn add(&mut self, changes: &[AttributeChange]) -> bool {
        let can = self.can_add(changes);
        for &AttributeChange { of, attribute, value } in changes.iter().filter(|_| can) {
            match value {
                Value::Number(amount) => self.raise(of, attribute, amount),
                _ => self.assign(of, attribute, value),
            }
        }
        can
    }

    /// Sets an attribute as a spec or an event asks. A body is never put in a wall.
    pub(crate) fn assign(&mut self, of: Entity, attribute: Attribute, value: Value) {
        let is_body = attribute == Attribute::POSITION && !self.get(of, Attribute::SOLID).holds();
        self.set(
            of,
            attribute,
            if is_body { self.ground().nearest_open(self.class(of), value.position()).into() } else { value },
        );
    }

    /// Moves as much of `most` as one has and the other has room for, along with `costs`. Returns `false` if
    /// nothing could be moved.
    pub(crate) fn transfer(
        &mut self,
        [from, to]: [Entity; 2],
        attribute: Attribute,
        most: f32,
        costs: &[AttributeChange],
    ) -> bool {
        let amount = math::min(math::min(most, self.stock(from, attribute)), self.room(to, attribute));
        let moved = [(from, -amount), (to, amount)].map(|(of, by)| AttributeChange { of, attribute, value: by.into() });
        amount > 0.0 && self.add(&[&moved, costs].concat())
    }

    /// Takes health away, down to 0.
    pub(crate) fn hurt(&mut self, target: Entity, damage: f32) {
        self.raise(target, Attribute::HEALTH, math::max(-damage, -self.stock(target, Attribute::HEALTH)));
    }

    fn raise(&mut self, of: Entity, attribute: Attribute, amount: f32) {
        let amount = if amount > 0.0 { math::min(amount, self.room(of, attribute)) } else { amount };
        self.set(of, attribute, (self.stock(of, attribute) + amount).into());
    }

    /// A number, which is 0 for an entity that lacks it.
    fn stock(&self, of: Entity, attribute: Attribute) -> f32 {
        self.get(of, attribute).some().map_or(0.0, Value::number)
    }

    /// How far a number is below its `max_` attribute.
    fn room(&self, of: Entity, attribute: Attribute) -> f32 {
        match self.caps[attribute.0].map(|cap| self.get(of, cap)) {
            Some(Value::Number(cap)) => math::max(cap - self.stock(of, attribute), 0.0),
            _ => f32::INFINITY,
        }
    }
}
