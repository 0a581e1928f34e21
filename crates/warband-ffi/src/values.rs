//! Ids, positions, values, contexts and tickets as C sees them.

use warband::{Channel, Context, Entity, Ticket, Type, Value, Vec2};

use crate::pointers::{enum_value, optional};
use crate::result::CallResult;

/// No entity. The values from `0xFFFE000000000000` to `0xFFFF7FFFFFFFFFFF` are the engine's, and all others the game's.
pub const WB_NONE: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// A position or direction on the ground. One that holds a NaN is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct WbVec2 {
    /// Along the first axis.
    pub x: f32,
    /// Along the second axis.
    pub y: f32,
}

/// One of a 3D game's vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct WbVec3 {
    /// Along the first axis.
    pub x: f32,
    /// Along the second axis.
    pub y: f32,
    /// Along the third axis.
    pub z: f32,
}

/// The plane that a 3D game's ground lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[allow(dead_code, reason = "C passes it as a number, which is checked")]
pub enum WbGroundPlane {
    /// Z is up, as in Unreal.
    Xy = 0,
    /// Y is up, as in Unity and Godot. The `y` of the engine's positions is the game's `z`.
    Xz = 1,
}

/// The types of the expression language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbDataType {
    /// Of a value: it is missing. Of a parameter: it takes any type.
    None = 0,
    /// A number.
    Number = 1,
    /// True or false.
    Bool = 2,
    /// An entity or a name.
    Id = 3,
    /// A position or direction.
    Position = 4,
}

/// A value of any type. Only the field of its type is read; in what the engine gives, the others are missing.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbValue {
    /// A `WbDataType`.
    pub data_type: i32,
    /// A number, or 1 or 0 for true or false.
    pub number: f32,
    /// A position.
    pub position: WbVec2,
    /// An entity or a name.
    pub id: u64,
}

/// What an action applies to. A missing key is `WB_NONE` or NaN, as in `wb_empty_context()`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbContext {
    /// Whom or what it is aimed at.
    pub target: u64,
    /// What it is done with.
    pub item: u64,
    /// Where.
    pub place: WbVec2,
    /// How much.
    pub amount: f32,
}

/// One call of a handler, from its start to its stop. A ticket is never used for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct WbTicket {
    /// Whose call it is.
    pub agent: u64,
    /// Which of the agent's calls it is.
    pub serial: u32,
    /// The channel that it runs on: 0 is `main`.
    pub channel: u16,
    /// 0, or how many actions it runs inside.
    pub depth: u16,
}

/// A context with no keys.
#[unsafe(no_mangle)]
pub extern "C" fn wb_empty_context() -> WbContext {
    Context::EMPTY.into()
}

pub(crate) unsafe fn context_or_empty(context: *const WbContext) -> Context {
    optional(context).map_or(Context::EMPTY, Context::from)
}

/// A priority or a duration is left out by passing 0.
pub(crate) fn unless_zero(number: f32) -> Option<f32> {
    (number != 0.0).then_some(number)
}

/// The type that a `WbDataType` stands for, if any.
pub(crate) fn data_type(number: i32) -> CallResult<Option<Type>> {
    enum_value(number, &[None, Some(Type::Number), Some(Type::Bool), Some(Type::Id), Some(Type::Position)], "data_type")
}

impl WbValue {
    pub(crate) fn value(self) -> CallResult<Value> {
        Ok(match data_type(self.data_type)? {
            None => Value::Missing,
            Some(Type::Number) => self.number.into(),
            Some(Type::Bool) => (!self.number.is_nan()).then_some(self.number != 0.0).into(),
            Some(Type::Id) => Entity(self.id).into(),
            Some(Type::Position) => Vec2::from(self.position).into(),
        })
    }
}

impl From<Value> for WbValue {
    fn from(value: Value) -> Self {
        let data_type = match value {
            Value::Missing => WbDataType::None,
            Value::Number(_) => WbDataType::Number,
            Value::Bool(_) => WbDataType::Bool,
            Value::Id(_) => WbDataType::Id,
            Value::Position(_) => WbDataType::Position,
        };
        Self {
            data_type: data_type as i32,
            number: value.number(),
            position: value.position().into(),
            id: value.id().0,
        }
    }
}

impl From<Vec2> for WbVec2 {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self { x, y }
    }
}

impl From<WbVec2> for Vec2 {
    fn from(WbVec2 { x, y }: WbVec2) -> Self {
        Self { x, y }
    }
}

impl From<Context> for WbContext {
    fn from(Context { target, item, place, amount }: Context) -> Self {
        Self { target: target.0, item: item.0, place: place.into(), amount }
    }
}

impl From<WbContext> for Context {
    fn from(WbContext { target, item, place, amount }: WbContext) -> Self {
        Self { target: Entity(target), item: Entity(item), place: place.into(), amount }
    }
}

impl From<Ticket> for WbTicket {
    fn from(Ticket { agent, serial, channel }: Ticket) -> Self {
        Self { agent: agent.0, serial, channel: channel.index.into(), depth: channel.depth.into() }
    }
}

impl From<WbTicket> for Ticket {
    fn from(WbTicket { agent, serial, channel, depth }: WbTicket) -> Self {
        // A channel or depth that does not fit a byte becomes one that no call has, so the ticket is reported as stale.
        let unused = Channel { index: u8::MAX, depth: u8::MAX };
        let channel = u8::try_from(channel).and_then(|index| Ok(Channel { index, depth: depth.try_into()? }));
        Self { agent: Entity(agent), serial, channel: channel.unwrap_or(unused) }
    }
}
