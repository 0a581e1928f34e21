//! Which node or array index has which of the engine's ids. An id's low 32 bits are its row.

use std::collections::{BTreeSet, HashMap};

use godot::prelude::*;
use warband::{Entity, Vec2};

use crate::Fault;

/// The engine holds no more entities than this.
const MAX_ROWS: usize = 1 << 24;

#[derive(Default)]
pub(crate) struct Rows {
    rows: Vec<(Entity, RowHolder)>,
    free: BTreeSet<usize>,
    by_node: HashMap<InstanceId, Entity>,
}

pub(crate) enum RowHolder {
    Free,
    /// An index of the game's packed arrays.
    Array,
    Node(NodeBody),
}

/// A node that is an entity.
#[derive(Clone)]
pub(crate) struct NodeBody {
    pub(crate) node: Gd<Node>,
    pub(crate) kind: String,
    spatial: Spatial,
    steering: SteeringMethod,
}

#[derive(Clone)]
enum Spatial {
    Nowhere,
    Flat(Gd<Node2D>),
    Solid(Gd<Node3D>),
}

/// How a node follows a stock motion.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SteeringMethod {
    /// Its script has a method `steer`.
    Script,
    /// It is a character body.
    MoveAndSlide,
    SetPosition,
}

impl NodeBody {
    pub(crate) fn new(node: Gd<Node>, kind: String) -> Self {
        let spatial = match node.clone().try_cast::<Node2D>().map_err(Gd::try_cast::<Node3D>) {
            Ok(flat) => Spatial::Flat(flat),
            Err(Ok(solid)) => Spatial::Solid(solid),
            Err(Err(_)) => Spatial::Nowhere,
        };
        let steering = match () {
            () if node.has_method("steer") => SteeringMethod::Script,
            () if node.has_method("move_and_slide") => SteeringMethod::MoveAndSlide,
            () => SteeringMethod::SetPosition,
        };
        Self { node, kind, spatial, steering }
    }

    pub(crate) fn is_in_scene(&self) -> bool {
        self.node.is_instance_valid() && self.node.is_inside_tree()
    }

    pub(crate) fn name(&self) -> String {
        if self.node.is_instance_valid() { self.node.get_name().to_string() } else { "a freed node".to_owned() }
    }

    pub(crate) fn steering(&self) -> SteeringMethod {
        self.steering
    }

    pub(crate) fn position(&self) -> Vec2 {
        match &self.spatial {
            Spatial::Nowhere => Vec2::MISSING,
            Spatial::Flat(node) => node.get_global_position().to_array().into(),
            Spatial::Solid(node) => {
                let Vector3 { x, z, .. } = node.get_global_position();
                Vec2::new(x, z)
            }
        }
    }

    /// Keeps its height.
    pub(crate) fn set_position(&mut self, Vec2 { x, y }: Vec2) {
        match &mut self.spatial {
            Spatial::Nowhere => {}
            Spatial::Flat(node) => node.set_global_position(Vector2::new(x, y)),
            Spatial::Solid(node) => {
                let height = node.get_global_position().y;
                node.set_global_position(Vector3::new(x, height, y));
            }
        }
    }

    /// Leaves the vertical speed, such as gravity's, to the game.
    pub(crate) fn move_and_slide(&mut self, Vec2 { x, y }: Vec2) {
        let velocity = match self.node.get("velocity").try_to::<Vector3>() {
            Ok(old) => Vector3::new(x, old.y, y).to_variant(),
            Err(_) => Vector2::new(x, y).to_variant(),
        };
        self.node.set("velocity", &velocity);
        self.node.call("move_and_slide", &[]);
    }
}

impl Rows {
    pub(crate) fn from_rows(rows: Vec<(Entity, RowHolder)>) -> Self {
        let mut all = Self { rows, ..Self::default() };
        all.free = (0..all.len()).filter(|&row| matches!(all.rows[row].1, RowHolder::Free)).collect();
        all.by_node = all.nodes().map(|(id, body)| (body.node.instance_id_unchecked(), id)).collect();
        all
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &(Entity, RowHolder)> {
        self.rows.iter()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = (Entity, &NodeBody)> {
        self.rows.iter().filter_map(|(id, holder)| match holder {
            RowHolder::Node(body) => Some((*id, body)),
            _ => None,
        })
    }

    pub(crate) fn has_only_arrays(&self) -> bool {
        self.by_node.is_empty() && self.free.is_empty()
    }

    #[inline]
    pub(crate) fn holder(&self, id: Entity) -> &RowHolder {
        self.rows.get(id.index()).filter(|row| row.0 == id).map_or(&RowHolder::Free, |row| &row.1)
    }

    pub(crate) fn body(&self, id: Entity) -> Option<&NodeBody> {
        match self.holder(id) {
            RowHolder::Node(body) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn id_of(&self, node: InstanceId) -> Option<Entity> {
        self.by_node.get(&node).copied()
    }

    /// Gives a node the first free row, under an id that the row has not had before.
    pub(crate) fn add_node(&mut self, body: NodeBody) -> Entity {
        let row = self.free.pop_first().unwrap_or(self.len());
        let generation = self.rows.get(row).map_or(0, |(last, _)| ((last.0 >> 32) + 1) % (1 << 31));
        let id = Entity(generation << 32 | row as u64);
        self.by_node.insert(body.node.instance_id(), id);
        if row == self.len() {
            self.rows.push((id, RowHolder::Free));
        }
        self.rows[row] = (id, RowHolder::Node(body));
        id
    }

    pub(crate) fn remove_node(&mut self, id: Entity) {
        if let Some(node) = self.body(id).map(|body| body.node.instance_id_unchecked()) {
            self.by_node.remove(&node);
            self.rows[id.index()].1 = RowHolder::Free;
            self.free.insert(id.index());
        }
    }

    /// Adds consecutive rows for arrays, and gives the first.
    pub(crate) fn reserve(&mut self, count: i64) -> Result<usize, Fault> {
        let first = self.len();
        let room = MAX_ROWS.saturating_sub(first);
        let count = usize::try_from(count)
            .ok()
            .filter(|&count| count <= room)
            .ok_or_else(|| format!("cannot reserve {count} ids: there is room for {room}, of {MAX_ROWS} in all"))?;
        self.rows.extend((first..first + count).map(|row| (Entity(row as u64), RowHolder::Array)));
        Ok(first)
    }

    /// The rows from `first` on, which must all have been reserved.
    pub(crate) fn reserved(&self, first: i64, count: usize) -> Result<std::ops::Range<usize>, Fault> {
        let range = usize::try_from(first).ok().map(|first| first..first.saturating_add(count));
        let is_reserved = |rows: &[(Entity, RowHolder)]| {
            self.has_only_arrays() || rows.iter().all(|row| matches!(row.1, RowHolder::Array))
        };
        range
            .filter(|range| self.rows.get(range.clone()).is_some_and(is_reserved))
            .ok_or_else(|| format!("the {count} ids from {first} on are not all reserved: call `reserve` first").into())
    }
}
