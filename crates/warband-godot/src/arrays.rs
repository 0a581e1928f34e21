//! Entities that live in packed arrays, for armies too large for nodes.

use godot::prelude::*;
use warband::{Entity, Type, Value, Vec2};

use crate::Fault;
use crate::host::Host;
use crate::node::Warband;
use crate::values::{describe, list, on_ground};

#[godot_api(secondary)]
impl Warband {
    /// Sets aside `count` consecutive ids for entities in arrays, and returns the first. Index `i` of the arrays is then
    /// the id `first + i`. If this comes before any node is added, the first id is 0.
    #[func]
    fn reserve(&self, count: i64) -> i64 {
        self.with_host(|host| host.scene.godot.convert.rows.reserve(count)).map_or(-1, |first| first as i64)
    }

    /// Makes reserved ids agents or SmartObjects of a kind. `ids` is one id or an array, such as `range(1000)`. An id
    /// can be spawned again after `remove`.
    #[func]
    fn spawn(&self, ids: Variant, kind: String) -> bool {
        let spawned = self.with_host(|host| {
            let ids = host.convert().ids(&ids)?;
            ids.iter().try_for_each(|id| host.convert().rows.reserved(id.0 as i64, 1).map(drop))?;
            ids.into_iter().try_for_each(|id| host.spawn(id, kind.clone()))
        });
        spawned.is_some()
    }

    /// Copies an array into `position` or an exposed attribute, for the ids from `first` on. They keep these values
    /// until they are set again. NaN is missing, as is -1 among ids.
    #[func]
    fn set_column(&self, name: String, values: Variant, #[opt(default = 0)] first: i64) -> bool {
        self.with_host(|host| host.set_column(&name, &values, first).map_err(|it| format!("`{name}`: {it}").into()))
            .is_some()
    }

    /// Returns a `PackedVector2Array` or `PackedVector3Array` of the positions of the ids from `first` on, after one
    /// tick of their steering. They slide along the map's walls.
    #[func]
    fn apply_steering(&self, positions: Variant, #[opt(default = 0)] first: i64) -> Variant {
        let moved = self.with_host(|host| match positions.get_type() {
            VariantType::PACKED_VECTOR2_ARRAY => {
                let mut points = positions.to::<PackedVector2Array>();
                host.follow(
                    points.as_mut_slice(),
                    first,
                    |it| it.to_array().into(),
                    |it, to| *it = Vector2::new(to.x, to.y),
                )?;
                Ok(points.to_variant())
            }
            VariantType::PACKED_VECTOR3_ARRAY => {
                let mut points = positions.to::<PackedVector3Array>();
                host.follow(points.as_mut_slice(), first, on_ground, |it, to| *it = Vector3::new(to.x, it.y, to.y))?;
                Ok(points.to_variant())
            }
            _ => Err(format!("{} is not a packed array of vectors", describe(&positions)).into()),
        });
        moved.unwrap_or(positions)
    }

    /// The last tick's steering, for a game that applies it itself: `agents` is a `PackedInt64Array`, and `velocities`
    /// and `facings` are `PackedVector2Array`s. In 3D their y is the game's z.
    #[func]
    fn get_steering(&self) -> VarDictionary {
        let steering = self.with_host(|host| {
            let all = host.report.iter().flat_map(|report| report.steering());
            let flat = |it: Vec2| Vector2::new(it.x, it.y);
            Ok(vdict! {
                "agents" => &all.clone().map(|it| it.agent.0 as i64).collect::<PackedInt64Array>(),
                "velocities" => &all.clone().map(|it| flat(it.velocity)).collect::<PackedVector2Array>(),
                "facings" => &all.map(|it| flat(it.facing)).collect::<PackedVector2Array>(),
            })
        });
        steering.unwrap_or_default()
    }
}

impl Host {
    fn follow<T: Copy>(
        &self,
        points: &mut [T],
        first: i64,
        read: impl Fn(T) -> Vec2,
        write: impl Fn(&mut T, Vec2),
    ) -> Result<(), Fault> {
        let rows = self.convert().rows.reserved(first, points.len())?;
        for steer in self.report.iter().flat_map(|report| report.steering()) {
            if let Some(point) = points.get_mut((steer.agent.0 as usize).wrapping_sub(rows.start)) {
                write(point, self.engine.step(steer, read(*point)));
            }
        }
        Ok(())
    }

    fn set_column(&mut self, name: &str, values: &Variant, first: i64) -> Result<(), Fault> {
        let scene = &mut self.scene;
        let convert = &scene.godot.convert;
        let column = scene.columns.iter_mut().find(|column| column.name == name);
        let (of, numbers, ids, positions) = match column {
            Some(column) => (column.of, &mut column.numbers, &mut column.ids, &mut column.positions),
            None if name == "position" => (Type::Position, &mut Vec::new(), &mut Vec::new(), &mut scene.positions),
            None => return Err("`expose` it first".into()),
        };
        macro_rules! copy {
            ($items:expr, $column:ident, $missing:expr, $convert:expr) => {{
                let items = $items;
                let rows = convert.rows.reserved(first, items.len())?;
                $column.resize($column.len().max(rows.end), $missing);
                $column[rows].iter_mut().zip(items.as_slice()).for_each(|(row, &item)| *row = $convert(item));
            }};
        }
        let flat = |it: Vector2| Vec2::new(it.x, it.y);
        let id = |it: i64| Entity(it as u64);
        use {Type::*, VariantType as V};
        match (of, values.get_type()) {
            (Number, V::PACKED_FLOAT32_ARRAY) => copy!(values.to::<PackedFloat32Array>(), numbers, f32::NAN, f32::from),
            (Number, V::PACKED_FLOAT64_ARRAY) => {
                copy!(values.to::<PackedFloat64Array>(), numbers, f32::NAN, |it| it as f32)
            }
            (Number, V::PACKED_INT32_ARRAY) => {
                copy!(values.to::<PackedInt32Array>(), numbers, f32::NAN, |it| it as f32)
            }
            (Number | Bool, V::PACKED_BYTE_ARRAY) => {
                copy!(values.to::<PackedByteArray>(), numbers, f32::NAN, f32::from)
            }
            (Id, V::PACKED_INT64_ARRAY) => copy!(values.to::<PackedInt64Array>(), ids, Entity::NONE, id),
            (Position, V::PACKED_VECTOR2_ARRAY) => {
                copy!(values.to::<PackedVector2Array>(), positions, Vec2::MISSING, flat)
            }
            (Position, V::PACKED_VECTOR3_ARRAY) => {
                copy!(values.to::<PackedVector3Array>(), positions, Vec2::MISSING, on_ground);
            }
            _ => {
                let items = list(values).ok_or_else(|| format!("{} is not an array of {of}", describe(values)))?;
                let items: Vec<_> = items.iter().map(|it| convert.typed_value(it, of)).collect::<Result<_, _>>()?;
                match of {
                    Number | Bool => copy!(items, numbers, f32::NAN, Value::number),
                    Id => copy!(items, ids, Entity::NONE, Value::id),
                    Position => copy!(items, positions, Vec2::MISSING, Value::position),
                }
            }
        }
        Ok(())
    }
}
