//! Declaring the columns, globals, lists and handlers that a game offers its specs.

use std::ffi::c_char;

use warband::loader::{Param, Word};
use warband::{Accepts, Entity, Type, Value};

use crate::handles::{WbEngine, with_engine};
use crate::instance::InstanceState;
use crate::pointers::{slice, text};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::{self, WbValue};
use crate::world::{TargetLists, WorldData};

/// A parameter of an input, a ContextFetcher or a handler.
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

impl InstanceState {
    pub(crate) unsafe fn new_name<'a>(&self, word: Word, name: *const c_char) -> CallResult<&'a str> {
        let name = text(name, "name")?;
        match self.registry.vocabulary().get(word, name) {
            Some(_) => Err(CallError::invalid(format!("`{name}` is declared already"))),
            None => Ok(name),
        }
    }
}

pub(crate) fn concrete_type(data_type: i32) -> CallResult<Type> {
    values::data_type(data_type)?
        .ok_or_else(|| CallError::invalid("`data_type` must be a number, bool, id or position"))
}

/// Declares an attribute that specs read as `target.name`, of a `WbDataType`. The position column `position` gives
/// distances and neighbours, and the id column `side` gives sides. The id column `row_id` says which entity each row
/// belongs to; without it, an id's row is its low 32 bits. Declarations take effect at the next `wb_load`.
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
            Type::Id if name == "row_id" => {
                let index = world.ids.entries.len();
                registry.row_ids(move |world: &WorldData| &world.ids.entries[index]);
                declare!(ids);
            }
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
        let state = &mut instance.state;
        let index = state.world.globals.add(name, (Some(data_type), Value::Missing));
        state.registry.typed_input(name, data_type, move |world, _| world.globals.entries[index].1);
        Ok(())
    })
}

/// Declares a ContextFetcher whose targets the game lists for each agent, with `wb_set_lists`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_lists(engine: *mut WbEngine, name: *const c_char) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Fetcher, name)?;
        let index = instance.state.world.lists.add(name, TargetLists::default());
        instance.state.registry.fetcher(name, move |world, agent, query, out| {
            out.extend_from_slice(world.lists.entries[index].at(query.reader().row(agent)));
        });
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
        let params = read_params(params, param_count)?;
        instance.state.codes.insert(Entity::named(name), code);
        instance.state.registry.declare_handler(name).params = params;
        Ok(())
    })
}

pub(crate) unsafe fn read_params(params: *const WbParam, count: usize) -> CallResult<Vec<Param>> {
    let mut read = Vec::<Param>::new();
    for param in slice(params, count, "params")? {
        let param = param.read()?;
        if read.iter().any(|earlier| earlier.name == param.name) {
            return Err(CallError::invalid(format!("two parameters are called `{}`", param.name)));
        }
        read.push(param);
    }
    Ok(read)
}

/// Has the calls of a declared handler send an update command when their arguments change. They are evaluated again in
/// every period of the action.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_request_updates(engine: *mut WbEngine, handler: *const c_char) -> WbResult {
    with_engine(engine, |instance| Ok(instance.state.registry.request_updates(text(handler, "handler")?)?))
}

/// Declares `move`, for a game that moves its units itself, as over a navmesh. Its commands carry `code`, and it gets
/// updates. Its arguments are the stock ones: `to`, `speed`, `stop_distance`, `slow_down_distance` and `abort_distance`.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_move(engine: *mut WbEngine, code: u32) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Handler, c"move".as_ptr())?;
        instance.state.codes.insert(Entity::named(name), code);
        instance.state.registry.declare_move();
        Ok(())
    })
}

impl WbParam {
    unsafe fn read(&self) -> CallResult<Param> {
        let name = text(self.name, "a parameter's name")?;
        let takes = values::data_type(self.data_type)?;
        let fallback = (self.is_optional != 0).then(|| self.fallback.value()).transpose()?;
        match takes.zip(fallback.and_then(Value::type_of)) {
            Some((takes, given)) if takes != given => {
                Err(CallError::invalid(format!("`{name}` takes {takes}, but falls back on {given}")))
            }
            _ => Ok(Param {
                name: name.to_owned(),
                accepts: takes.map_or(Accepts::Any, Accepts::Value),
                default: fallback,
            }),
        }
    }
}
