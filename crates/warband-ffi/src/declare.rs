//! Declaring the inputs, ContextFetchers and handlers that a game offers its specs.

use std::ffi::{c_char, c_void};

use warband::loader::Word;
use warband::{Accepts, Entity, Type, Value, Vec2};

use crate::handles::{WbEngine, with_engine};
use crate::instance::InstanceState;
use crate::pointers::{null, slice, text};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::{self, WbValue};
use crate::world::{TargetLists, WorldData};

/// A parameter of a handler.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbParam {
    /// Its key in `args`.
    pub name: *const c_char,
    /// A `WbDataType`: what it takes.
    pub data_type: i32,
    /// Not 0 if specs may leave it out.
    pub is_optional: u32,
    /// Its value when it is left out.
    pub fallback: WbValue,
}

/// The game's own pointer, which is only ever handed back to it.
struct UserData(*mut c_void);

// SAFETY: whoever declares a callback promises that it may run on any thread, and on several at once.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    fn pointer(&self) -> *mut c_void {
        self.0
    }
}

impl InstanceState {
    unsafe fn new_name<'a>(&self, word: Word, name: *const c_char) -> CallResult<&'a str> {
        let name = text(name, "name")?;
        match self.registry.vocabulary().get(word, name) {
            Some(_) => Err(CallError::invalid(format!("`{name}` is declared already"))),
            None => Ok(name),
        }
    }
}

fn concrete_type(data_type: i32) -> CallResult<Type> {
    values::data_type(data_type)?
        .ok_or_else(|| CallError::invalid("`data_type` must be a number, bool, id or position"))
}

/// Declares an attribute that specs read as `target.name`, of a `WbDataType`. The position column `position` gives
/// distances and neighbours, and the id column `side` gives sides. Declarations take effect at the next `wb_load`.
#[cfg_attr(false, csharp = "(name, data_type as type)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_column(engine: *mut WbEngine, name: *const c_char, data_type: i32) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Input, name)?;
        let InstanceState { registry, world, .. } = &mut instance.state;
        macro_rules! declare {
            ($table:ident) => {{
                let index = world.$table.add(name, Vec::new());
                registry.column(name, move |world: &WorldData| &world.$table.entries[index]);
            }};
        }
        match concrete_type(data_type)? {
            Type::Number => declare!(numbers),
            Type::Bool => declare!(bools),
            Type::Id => declare!(ids),
            Type::Position => declare!(positions),
        }
        Ok(())
    })
}

/// Declares a value of the whole world, such as the time of day, of a `WbDataType`. It is missing until it is set.
#[cfg_attr(false, csharp = "(name, data_type as type)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_global(engine: *mut WbEngine, name: *const c_char, data_type: i32) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Input, name)?;
        let data_type = concrete_type(data_type)?;
        let InstanceState { registry, world, .. } = &mut instance.state;
        let index = world.globals.add(name, (Some(data_type), Value::Missing));
        let value = move |world: &WorldData| world.globals.entries[index].1;
        match data_type {
            Type::Number => registry.input::<f32>(name, move |world, _| value(world).number()),
            Type::Bool => registry.input(name, move |world, _| value(world).some().map(Value::holds)),
            Type::Id => registry.input::<Entity>(name, move |world, _| value(world).id()),
            Type::Position => registry.input::<Vec2>(name, move |world, _| value(world).position()),
        };
        Ok(())
    })
}

/// Declares a ContextFetcher whose targets the game lists for each agent, with `wb_set_lists`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_lists(engine: *mut WbEngine, name: *const c_char) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Fetcher, name)?;
        let index = instance.state.world.lists.add(name, TargetLists::default());
        instance.state.registry.fetcher(name, move |world, agent, _, out| {
            out.extend_from_slice(world.lists.entries[index].of(agent));
        });
        Ok(())
    })
}

/// Declares a number of two entities that is too expensive to compute in advance, such as line of sight. Specs read it
/// as `name(target)` or `name(a, b)`, and NaN is missing. `read` is kept, and called during ticks and explanations on
/// any thread, several at once. It must give the same answer throughout a tick, and must not throw or `longjmp`.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_relation(
    engine: *mut WbEngine,
    name: *const c_char,
    read: Option<unsafe extern "C" fn(user: *mut c_void, from: u64, to: u64) -> f32>,
    user: *mut c_void,
) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Input, name)?;
        let read = read.ok_or_else(|| null("read"))?;
        let user = UserData(user);
        instance.state.registry.relation(name, move |_, from, to| read(user.pointer(), from.0, to.0));
        Ok(())
    })
}

/// Declares something that the game can carry out. Its commands carry `code`, a number of the game's choosing. With
/// parameters, specs are checked against them and arguments come in their order; with none, it takes any arguments.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_handler(
    engine: *mut WbEngine,
    name: *const c_char,
    code: u32,
    params: *const WbParam,
    param_count: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Handler, name)?;
        let params = slice(params, param_count, "params")?.iter().map(|param| param.read());
        let params = params.collect::<CallResult<Vec<_>>>()?;
        instance.state.codes.insert(Entity::named(name), code);
        let signature = instance.state.registry.declare_handler(name);
        for (name, accepts, fallback) in params {
            match fallback {
                Some(fallback) => signature.optional(name, accepts, fallback),
                None => signature.param(name, accepts),
            };
        }
        Ok(())
    })
}

impl WbParam {
    unsafe fn read<'a>(&self) -> CallResult<(&'a str, Accepts, Option<Value>)> {
        let name = text(self.name, "a parameter's name")?;
        let takes = values::data_type(self.data_type)?;
        let fallback = (self.is_optional != 0).then(|| self.fallback.value()).transpose()?;
        match takes.zip(fallback.and_then(Value::type_of)) {
            Some((takes, given)) if takes != given => {
                Err(CallError::invalid(format!("`{name}` takes {takes}, but falls back on {given}")))
            }
            _ => Ok((name, takes.map_or(Accepts::Any, Accepts::Value), fallback)),
        }
    }
}
