//! Converts between Godot's variants and the engine's values.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use godot::prelude::*;
use warband::{Context, Entity, Type, Value, Vec2};

use crate::Fault;
use crate::entities::Rows;

/// All that a conversion needs. It stays on the main thread.
#[derive(Default)]
pub(crate) struct Converter {
    pub(crate) rows: Rows,
    /// Whether positions go to scripts as `Vector3`.
    pub(crate) is_3d: bool,
    /// The names that scripts have used, both ways.
    ids: RefCell<HashMap<StringName, Entity>>,
    texts: RefCell<HashMap<Entity, StringName>>,
}

pub(crate) fn parse_type(name: &str) -> Result<Type, Fault> {
    Ok(match name.trim().to_lowercase().as_str() {
        "number" => Type::Number,
        "bool" => Type::Bool,
        "id" => Type::Id,
        "position" => Type::Position,
        _ => return Err(format!("`{name}` is not a type: use number, bool, id or position").into()),
    })
}

pub(crate) fn position(variant: &Variant) -> Result<Vec2, Fault> {
    Ok(match variant.get_type() {
        VariantType::VECTOR2 | VariantType::VECTOR2I => variant.try_to_relaxed::<Vector2>()?.to_array().into(),
        VariantType::VECTOR3 | VariantType::VECTOR3I => on_ground(variant.try_to_relaxed()?),
        _ => return Err(format!("{} is not a position", describe(variant)).into()),
    })
}

pub(crate) fn on_ground(vector: Vector3) -> Vec2 {
    Vec2::new(vector.x, vector.z)
}

pub(crate) fn describe(variant: &Variant) -> String {
    format!("`{variant}` ({})", godot::global::type_string(variant.get_type().ord().into()))
}

impl Converter {
    pub(crate) fn name(&self, text: StringName) -> Entity {
        *self.ids.borrow_mut().entry(text).or_insert_with_key(|text| {
            let id = Entity::named(&text.to_string());
            self.texts.borrow_mut().insert(id, text.clone());
            id
        })
    }

    /// The names that scripts have used as ids, unless there are as many as were `known`.
    pub(crate) fn names_unless(&self, known: usize) -> Option<BTreeMap<Entity, String>> {
        let texts = self.texts.borrow();
        (texts.len() != known).then(|| texts.iter().map(|(&id, text)| (id, text.to_string())).collect())
    }

    /// The id of a node, a number or a name. Null, and a node that is no entity, have none.
    pub(crate) fn optional_id(&self, variant: &Variant) -> Result<Option<Entity>, Fault> {
        Ok(match variant.get_type() {
            VariantType::NIL => None,
            VariantType::INT => Entity(variant.to::<i64>() as u64).some(),
            VariantType::OBJECT => variant.object_id_unchecked().and_then(|node| self.rows.id_of(node)),
            VariantType::STRING_NAME => Some(self.name(variant.to())),
            VariantType::STRING => Some(self.name(variant.try_to_relaxed()?)),
            _ => return Err(format!("{} is not a node, an id or a name", describe(variant)).into()),
        })
    }

    pub(crate) fn id(&self, variant: &Variant) -> Result<Entity, Fault> {
        self.optional_id(variant)?.ok_or_else(|| format!("`{variant}` is not in the engine: `add` it first").into())
    }

    /// The same as [`id`](Self::id), where null is allowed.
    pub(crate) fn id_or_null(&self, variant: &Variant) -> Result<Option<Entity>, Fault> {
        (!variant.is_nil()).then(|| self.id(variant)).transpose()
    }

    /// The ids of one entity, or of any sort of array of them.
    pub(crate) fn ids(&self, variant: &Variant) -> Result<Vec<Entity>, Fault> {
        match list(variant) {
            Some(items) => items.iter().map(|item| self.id(item)).collect(),
            None => Ok(vec![self.id(variant)?]),
        }
    }

    pub(crate) fn typed_value(&self, variant: &Variant, wanted: Type) -> Result<Value, Fault> {
        Ok(match (wanted, variant.get_type()) {
            (_, VariantType::NIL) => Value::Missing,
            (Type::Number, VariantType::FLOAT) => (variant.to::<f64>() as f32).into(),
            (Type::Number, VariantType::INT) => (variant.to::<i64>() as f32).into(),
            (Type::Bool, VariantType::BOOL) => variant.to::<bool>().into(),
            (Type::Id, _) => self.optional_id(variant)?.into(),
            (Type::Position, _) => position(variant)?.into(),
            _ => return Err(format!("{} is not {wanted}", describe(variant)).into()),
        })
    }

    /// A value whose type is the variant's own. An `int` is a number.
    pub(crate) fn value(&self, variant: &Variant) -> Result<Value, Fault> {
        match variant.get_type() {
            VariantType::NIL | VariantType::INT | VariantType::FLOAT => self.typed_value(variant, Type::Number),
            VariantType::BOOL => self.typed_value(variant, Type::Bool),
            VariantType::OBJECT | VariantType::STRING | VariantType::STRING_NAME => Ok(self.id(variant)?.into()),
            _ => self.typed_value(variant, Type::Position),
        }
    }

    /// Null, a target, a place, or a dictionary of a context's keys.
    pub(crate) fn context(&self, variant: &Variant) -> Result<Context, Fault> {
        use VariantType as T;
        match variant.get_type() {
            T::NIL => return Ok(Context::EMPTY),
            T::VECTOR2 | T::VECTOR2I | T::VECTOR3 | T::VECTOR3I => return Ok(position(variant)?.into()),
            T::DICTIONARY => {}
            _ => return Ok(self.id(variant)?.into()),
        }
        let mut context = Context::EMPTY;
        for (key, value) in variant.try_to::<AnyDictionary>()?.iter_shared().filter(|(_, value)| !value.is_nil()) {
            match key.to_string().as_str() {
                "target" => context.target = self.id(&value)?,
                "item" => context.item = self.id(&value)?,
                "place" => context.place = position(&value)?,
                "amount" => context.amount = self.typed_value(&value, Type::Number)?.number(),
                other => return Err(format!("a context has target, item, place and amount, not `{other}`").into()),
            }
        }
        Ok(context)
    }

    pub(crate) fn vector(&self, point: Vec2) -> Variant {
        match () {
            () if point.is_missing() => Variant::nil(),
            () if self.is_3d => Vector3::new(point.x, 0.0, point.y).to_variant(),
            () => Vector2::new(point.x, point.y).to_variant(),
        }
    }

    /// A node, a name or else a number. `text` is what the engine calls the id, if it is a name of the specs.
    pub(crate) fn entity(&self, id: Entity, text: &str) -> Variant {
        match self.rows.body(id) {
            Some(body) if body.node.is_instance_valid() => body.node.to_variant(),
            Some(_) => Variant::nil(),
            None if id == Entity::NONE => Variant::nil(),
            None if id.is_games() => (id.0 as i64).to_variant(),
            None if !text.is_empty() => StringName::from(text).to_variant(),
            None => self.texts.borrow().get(&id).map_or_else(|| (id.0 as i64).to_variant(), ToGodot::to_variant),
        }
    }

    pub(crate) fn variant(&self, value: Value, text: &str) -> Variant {
        match value {
            Value::Missing => Variant::nil(),
            Value::Number(number) => number.to_variant(),
            Value::Bool(holds) => holds.to_variant(),
            Value::Id(id) => self.entity(id, text),
            Value::Position(point) => self.vector(point),
        }
    }
}

/// The items of an array, typed or not, or of a packed array of ids or places.
pub(crate) fn list(variant: &Variant) -> Option<Vec<Variant>> {
    fn items<T: ToGodot>(packed: &[T]) -> Vec<Variant> {
        packed.iter().map(ToGodot::to_variant).collect()
    }
    Some(match variant.get_type() {
        VariantType::ARRAY => variant.to::<AnyArray>().iter_shared().collect(),
        VariantType::PACKED_INT32_ARRAY => items(variant.to::<PackedInt32Array>().as_slice()),
        VariantType::PACKED_INT64_ARRAY => items(variant.to::<PackedInt64Array>().as_slice()),
        VariantType::PACKED_STRING_ARRAY => items(variant.to::<PackedStringArray>().as_slice()),
        VariantType::PACKED_VECTOR2_ARRAY => items(variant.to::<PackedVector2Array>().as_slice()),
        VariantType::PACKED_VECTOR3_ARRAY => items(variant.to::<PackedVector3Array>().as_slice()),
        _ => return None,
    })
}
