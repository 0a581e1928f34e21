//! The game as the engine reads it: the properties of nodes, and copies of packed arrays.

use std::cell::RefCell;

use godot::prelude::*;
use send_wrapper::SendWrapper;
use warband::{Entity, Type, Value, Vec2};

use crate::Fault;
use crate::entities::{NodeBody, RowHolder};
use crate::values::Converter;

/// The engine asks for a world that threads can share. This build has none but the caller's, which `SendWrapper` checks.
pub(crate) struct Scene {
    /// By row. Every tick reads them all, so they are gathered first.
    pub(crate) positions: Vec<Vec2>,
    pub(crate) columns: Vec<AttributeColumn>,
    pub(crate) globals: Vec<(String, Type, Value)>,
    /// The id in each row as of the last `gather`, or nothing if every row is in the arrays.
    row_ids: Vec<Entity>,
    pub(crate) godot: SendWrapper<SceneNodes>,
}

/// One attribute of the rows that are in arrays, and of nodes too if it is constant. Only the list of its type is used, and booleans are numbers.
pub(crate) struct AttributeColumn {
    pub(crate) name: String,
    pub(crate) of: Type,
    pub(crate) is_constant: bool,
    pub(crate) numbers: Vec<f32>,
    pub(crate) ids: Vec<Entity>,
    pub(crate) positions: Vec<Vec2>,
}

#[derive(Default)]
pub(crate) struct SceneNodes {
    pub(crate) convert: Converter,
    /// The property that each column stands for.
    pub(crate) properties: Vec<StringName>,
    /// The property that is read in place of a node's global position.
    pub(crate) position_property: Option<StringName>,
    /// What went wrong inside the engine's call, to be reported after it.
    faults: RefCell<Vec<String>>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            columns: Vec::new(),
            globals: Vec::new(),
            row_ids: Vec::new(),
            godot: SendWrapper::new(SceneNodes::default()),
        }
    }
}

impl Scene {
    /// Reads every node's position, and a new node's constants. Returns the nodes that have been freed or have left the tree.
    pub(crate) fn gather(&mut self) -> Vec<Entity> {
        let nodes = &*self.godot;
        let rows = &nodes.convert.rows;
        self.positions.resize(rows.len(), Vec2::MISSING);
        self.row_ids.resize(if rows.has_only_arrays() { 0 } else { rows.len() }, Entity::NONE);
        let mut gone = Vec::new();
        for (row, ((id, holder), known)) in rows.iter().zip(&mut self.row_ids).enumerate() {
            match holder {
                RowHolder::Node(body) if body.is_in_scene() => {
                    self.positions[row] = match &nodes.position_property {
                        Some(property) => nodes.read(body, property, Type::Position).position(),
                        None => body.position(),
                    };
                    if known != id {
                        let constants = self.columns.iter_mut().zip(&nodes.properties).filter(|it| it.0.is_constant);
                        constants.for_each(|(column, property)| column.set(row, nodes.read(body, property, column.of)));
                    }
                }
                RowHolder::Node(_) => gone.push(*id),
                RowHolder::Free => continue,
                RowHolder::Array => {}
            }
            *known = *id;
        }
        gone
    }

    /// A node has left its row.
    pub(crate) fn clear_row(&mut self, row: usize) {
        self.positions.get_mut(row).into_iter().for_each(|position| *position = Vec2::MISSING);
        self.row_ids.get_mut(row).into_iter().for_each(|id| *id = Entity::NONE);
    }

    /// Has every node's constants read again.
    pub(crate) fn forget_constants(&mut self) {
        self.row_ids.clear();
    }

    /// Any other property than a constant is read only when the specs need it.
    #[inline(always)]
    pub(crate) fn attribute(&self, index: usize, of: Type, id: Entity) -> Value {
        let column = &self.columns[index];
        if self.row_ids.is_empty() {
            return column.get(id.0 as usize, of);
        }
        if self.row_ids.get(id.index()) != Some(&id) {
            return Value::Missing;
        }
        let property = || {
            let nodes = &*self.godot;
            nodes.convert.rows.body(id).map(|body| nodes.read(body, &nodes.properties[index], of))
        };
        (!column.is_constant).then(property).flatten().unwrap_or_else(|| column.get(id.index(), of))
    }
}

impl AttributeColumn {
    #[inline(always)]
    fn get(&self, row: usize, of: Type) -> Value {
        match of {
            Type::Number => self.numbers.get(row).copied().into(),
            Type::Bool => self.numbers.get(row).filter(|it| !it.is_nan()).map(|&it| it != 0.0).into(),
            Type::Id => self.ids.get(row).copied().into(),
            Type::Position => self.positions.get(row).copied().into(),
        }
    }

    fn set(&mut self, row: usize, value: Value) {
        fn put<T: Clone>(list: &mut Vec<T>, row: usize, item: T, missing: T) {
            list.resize(list.len().max(row + 1), missing);
            list[row] = item;
        }
        match self.of {
            Type::Number | Type::Bool => put(&mut self.numbers, row, value.number(), f32::NAN),
            Type::Id => put(&mut self.ids, row, value.id(), Entity::NONE),
            Type::Position => put(&mut self.positions, row, value.position(), Vec2::MISSING),
        }
    }
}

impl SceneNodes {
    #[inline(never)]
    fn read(&self, body: &NodeBody, property: &StringName, of: Type) -> Value {
        if !body.node.is_instance_valid() {
            return Value::Missing;
        }
        let value = self.convert.typed_value(&body.node.get(property), of);
        self.or_note(value, || format!("the property `{property}` of {}", body.name()))
    }

    /// The result, or else a missing one. Only the first few faults of a call are kept, since thousands can be alike.
    pub(crate) fn or_note<T: Default>(&self, result: Result<T, Fault>, source: impl FnOnce() -> String) -> T {
        const MOST_KEPT: usize = 4;
        result.unwrap_or_else(|fault| {
            let mut faults = self.faults.borrow_mut();
            if faults.len() < MOST_KEPT {
                faults.push(format!("{}: {fault}", source()));
            }
            T::default()
        })
    }

    pub(crate) fn take_faults(&mut self) -> Vec<String> {
        self.faults.take()
    }
}
