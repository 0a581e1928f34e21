//! The inputs and ContextFetchers that a game computes in callbacks.

use std::ffi::{c_char, c_void};

use smallvec::SmallVec;
use warband::loader::Word;
use warband::{Context, Contexts, Value};

use crate::declare::{WbParam, concrete_type, read_params};
use crate::handles::{WbEngine, with_engine};
use crate::pointers::{exclusive, null, slice};
use crate::result::{WbResult, catch_errors};
use crate::values::{WbContext, WbValue, WbVec2};

/// What a ContextFetcher is asked. The engine applies `within`, `where` and `nearest` to what it lists, so it may ignore
/// `centre` and `within`, which let it do less work.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbQuery {
    /// Whose contexts are wanted.
    pub agent: u64,
    /// The context that was there before: an order's, a goal's, or the outer one of `each`.
    pub context: WbContext,
    /// Where distances are measured from: `around`, or the agent's position.
    pub centre: WbVec2,
    /// The greatest distance wanted, or infinity.
    pub within: f32,
    /// One value for each parameter, in their order. Any may be missing.
    pub args: *const WbValue,
    /// How many there are.
    pub arg_count: usize,
}

/// The list that a ContextFetcher's callback adds to. It lasts until the callback returns.
pub struct WbContexts;

/// The arguments of one callback, which are on the stack unless there are very many.
type CallbackArgs = SmallVec<[WbValue; 16]>;

/// The game's own pointer, which is only ever handed back to it.
struct UserData(*mut c_void);

// SAFETY: whoever declares a callback on an engine with threads promises that it may run on several of them at once.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl UserData {
    fn pointer(&self) -> *mut c_void {
        self.0
    }
}

/// Declares a number of two entities that is too expensive to compute in advance, such as line of sight. Specs read it
/// as `name(target)` or `name(a, b)`, and NaN is missing. `read` is kept, and called during ticks and explanations, on
/// the caller's thread unless `WbConfig.threads` gives the engine its own. It must give the same answer throughout a
/// tick, and must not throw or `longjmp`.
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

/// Declares an input of a `WbDataType` that the game computes from arguments, such as `height(place)`. `read` gets one
/// value for each parameter, any of which may be missing, and a missing `value` of that type, whose field it sets. A
/// value of another type is missing. The rules for the callback are those of `wb_declare_relation`.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_input(
    engine: *mut WbEngine,
    name: *const c_char,
    data_type: i32,
    params: *const WbParam,
    param_count: usize,
    read: Option<unsafe extern "C" fn(user: *mut c_void, args: *const WbValue, arg_count: usize, value: *mut WbValue)>,
    user: *mut c_void,
) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Input, name)?;
        let gives = concrete_type(data_type)?;
        let params = read_params(params, param_count)?;
        let read = read.ok_or_else(|| null("read"))?;
        let user = UserData(user);
        let signature = instance.state.registry.typed_input(name, gives, move |_, args| {
            let args: CallbackArgs = args.iter().copied().map(WbValue::from).collect();
            let mut value = WbValue { data_type, ..Value::Missing.into() };
            read(user.pointer(), args.as_ptr(), args.len(), &mut value);
            value.value().unwrap_or_default()
        });
        signature.params = params;
        Ok(())
    })
}

/// Declares a ContextFetcher that the game computes, with arguments if it has parameters. `fetch` lists targets, places
/// or whole contexts with `wb_add_contexts`, in an order that is the same on every machine. The rules for the callback
/// are those of `wb_declare_relation`.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_declare_fetcher(
    engine: *mut WbEngine,
    name: *const c_char,
    params: *const WbParam,
    param_count: usize,
    fetch: Option<unsafe extern "C" fn(user: *mut c_void, query: *const WbQuery, list: *mut WbContexts)>,
    user: *mut c_void,
) -> WbResult {
    with_engine(engine, |instance| {
        let name = instance.state.new_name(Word::Fetcher, name)?;
        let params = read_params(params, param_count)?;
        let fetch = fetch.ok_or_else(|| null("fetch"))?;
        let user = UserData(user);
        let signature = instance.state.registry.fetcher(name, move |_, agent, query, list| {
            let args: CallbackArgs = query.args().iter().map(|(_, value)| value.into()).collect();
            let query = WbQuery {
                agent: agent.0,
                context: (*query.context()).into(),
                centre: query.centre().into(),
                within: query.within(),
                args: args.as_ptr(),
                arg_count: args.len(),
            };
            fetch(user.pointer(), &query, std::ptr::from_mut(list).cast());
        });
        signature.params = params;
        Ok(())
    })
}

/// Adds contexts to the list that a ContextFetcher's callback was given. Call it only from that callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_add_contexts(list: *mut WbContexts, contexts: *const WbContext, count: usize) -> WbResult {
    catch_errors(|| {
        let list = exclusive(list.cast::<Contexts>(), "list")?;
        list.extend(slice(contexts, count, "contexts")?.iter().copied().map(Context::from));
        Ok(())
    })
}
