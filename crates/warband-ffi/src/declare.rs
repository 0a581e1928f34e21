//! What a game offers its specs.

use std::ffi::{c_char, c_void};

use warband::loader::Word;
use warband::{Accepts, Entity, Type, Value, Vec2};

use crate::border::{items, null, text};
use crate::handles::{WbEngine, with};
use crate::host::Core;
use crate::result::{Failure, Fallible, WbResult};
use crate::tables::{Lists, Tables};
use crate::values::{self, WbValue};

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
    /// Its value then.
    pub fallback: WbValue,
}

/// The game's own pointer, which is only ever handed back to it.
struct User(*mut c_void);

// SAFETY: whoever declares a callback promises that it may run on any thread, and on several at once.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    fn pointer(&self) -> *mut c_void {
        self.0
    }
}

impl Core {
    unsafe fn new_name<'a>(&self, word: Word, name: *const c_char) -> Fallible<&'a str> {
        let name = text(name, "name")?;
        match self.registry.vocabulary().get(word, name) {
            Some(_) => Err(Failure::invalid(format!("`{name}` is declared already"))),
            None => Ok(name),
        }
    }
}

fn definite(data_type: i32) -> Fallible<Type> {
    values::data_type(data_type)?.ok_or_else(|| Failure::invalid("`data_type` must be a number, bool, id or position"))
}

/// Declares an attribute that specs read as `target.name`, of a `WbDataType`. The position column `position` gives
/// distances and neighbours, and the id column `side` sides. Declarations count from the next `wb_load` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_column(engine: *mut WbEngine, name: *const c_char, data_type: i32) -> WbResult {
    with(engine, |host| {
        let name = host.core.new_name(Word::Input, name)?;
        let Core { registry, tables, .. } = &mut host.core;
        macro_rules! declare {
            ($table:ident) => {{
                let index = tables.$table.add(name, Vec::new());
                registry.column(name, move |tables: &Tables| &tables.$table.entries[index]);
            }};
        }
        match definite(data_type)? {
            Type::Number => declare!(numbers),
            Type::Bool => declare!(bools),
            Type::Id => declare!(ids),
            Type::Position => declare!(positions),
        }
        Ok(())
    })
}

/// Declares a value of the whole world, such as the time of day, of a `WbDataType`. It is missing until it is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_global(engine: *mut WbEngine, name: *const c_char, data_type: i32) -> WbResult {
    with(engine, |host| {
        let (name, data_type) = (host.core.new_name(Word::Input, name)?, definite(data_type)?);
        let Core { registry, tables, .. } = &mut host.core;
        let index = tables.globals.add(name, (Some(data_type), Value::Missing));
        let value = move |tables: &Tables| tables.globals.entries[index].1;
        match data_type {
            Type::Number => registry.input::<f32>(name, move |tables, _| value(tables).number()),
            Type::Bool => registry.input(name, move |tables, _| value(tables).some().map(Value::holds)),
            Type::Id => registry.input::<Entity>(name, move |tables, _| value(tables).id()),
            Type::Position => registry.input::<Vec2>(name, move |tables, _| value(tables).position()),
        };
        Ok(())
    })
}

/// Declares a ContextFetcher whose targets the game lists for each agent, with `wb_set_lists`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_lists(engine: *mut WbEngine, name: *const c_char) -> WbResult {
    with(engine, |host| {
        let name = host.core.new_name(Word::Fetcher, name)?;
        let index = host.core.tables.lists.add(name, Lists::default());
        host.core.registry.fetcher(name, move |tables, agent, _, out| {
            out.extend_from_slice(tables.lists.entries[index].of(agent));
        });
        Ok(())
    })
}

/// Declares a number of two entities that is too dear to work out in advance, such as a line of sight. Specs read it as
/// `name(target)` or `name(a, b)`, and NaN is missing. `read` is kept, and called during ticks and explanations on any
/// thread, several at once. It must give the same answer throughout a tick, and must not throw or jump out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_relation(
    engine: *mut WbEngine,
    name: *const c_char,
    read: Option<unsafe extern "C" fn(user: *mut c_void, from: u64, to: u64) -> f32>,
    user: *mut c_void,
) -> WbResult {
    with(engine, |host| {
        let name = host.core.new_name(Word::Input, name)?;
        let (read, user) = (read.ok_or_else(|| null("read"))?, User(user));
        host.core.registry.relation(name, move |_, from, to| read(user.pointer(), from.0, to.0));
        Ok(())
    })
}

/// Declares something that the game can carry out. Its commands bear `code`, a number of the game's choosing. With
/// parameters, specs are checked against them and arguments come in their order; with none, it takes any arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_handler(
    engine: *mut WbEngine,
    name: *const c_char,
    code: u32,
    params: *const WbParam,
    param_count: usize,
) -> WbResult {
    with(engine, |host| {
        let name = host.core.new_name(Word::Handler, name)?;
        let params = items(params, param_count, "params")?.iter().map(|param| param.read());
        let params = params.collect::<Fallible<Vec<_>>>()?;
        host.core.codes.insert(Entity::named(name), code);
        let signature = host.core.registry.declare_handler(name);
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
    unsafe fn read<'a>(&self) -> Fallible<(&'a str, Accepts, Option<Value>)> {
        let (name, takes) = (text(self.name, "a parameter's name")?, values::data_type(self.data_type)?);
        let fallback = (self.is_optional != 0).then(|| self.fallback.value()).transpose()?;
        match takes.zip(fallback.and_then(Value::type_of)) {
            Some((takes, given)) if takes != given => {
                Err(Failure::invalid(format!("`{name}` takes {takes}, but falls back on {given}")))
            }
            _ => Ok((name, takes.map_or(Accepts::Any, Accepts::Value), fallback)),
        }
    }
}
