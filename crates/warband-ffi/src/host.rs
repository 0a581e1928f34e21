//! An engine, with what the border keeps for it.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};
use warband::{Config, Diagnostics, Engine, Entity, PlanningConfig, Registry, Report, TickRate};

use crate::border::{optional, out, text};
use crate::events::WbEvent;
use crate::handles::{WbEngine, register, with};
use crate::result::{Failure, Fallible, WbResult, c_text, guard};
use crate::tables::Tables;
use crate::tick::{WbArg, WbCommand};

/// Changes whenever a struct or a function of this header does.
pub const WB_ABI_VERSION: u32 = 1;

const MAX_THREADS: u32 = 256;

/// How an engine runs. All of it but `threads` affects results, so peers in lockstep must agree on it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WbConfig {
    /// The root of every random number.
    pub seed: u64,
    /// Ticks a second, 1 to 1,000.
    pub rate: u32,
    /// Threads of this engine's own, up to 256, or 0 to share one pool with a thread for each core.
    pub threads: u32,
    /// The work that finding routes may do in one tick, in patches of the map visited, from 1.
    pub route_work: u32,
    /// The work that all plan searches share in one tick, from 1.
    pub plan_work: u32,
    /// What each entity adds to that, from 0.
    pub plan_work_per_entity: u32,
    /// The work after which one plan search gives up, from 1.
    pub plan_search_limit: u32,
    /// How many outcomes of searches are kept for each planning domain, from 0.
    pub plan_cache: u32,
}

#[derive(Default)]
pub(crate) struct Host {
    pub(crate) core: Core,
    pub(crate) lent: Lent,
}

/// What a clone shares its future by.
#[derive(Clone, Default)]
pub(crate) struct Core {
    pub(crate) config: Config,
    pub(crate) pool: Option<Arc<ThreadPool>>,
    pub(crate) registry: Registry<Tables>,
    pub(crate) tables: Tables,
    /// The game's number for each of its handlers.
    pub(crate) codes: BTreeMap<Entity, u32>,
    /// Made by the first specs.
    pub(crate) engine: Option<Engine<Tables>>,
    /// Names handed out that the specs do not hold: those of arguments and notices.
    pub(crate) names: BTreeMap<Entity, String>,
    pub(crate) diagnostics: Diagnostics,
}

/// What the caller has pointers into.
#[derive(Default)]
pub(crate) struct Lent {
    pub(crate) report: Option<Report>,
    pub(crate) commands: Vec<WbCommand>,
    pub(crate) args: Vec<WbArg>,
    pub(crate) events: Vec<WbEvent>,
    pub(crate) snapshot: Vec<u8>,
    text: CString,
    ids: Vec<Entity>,
}

fn no_specs() -> Failure {
    Failure(WbResult::NoSpecs, "the engine has no specs yet: load some first".to_owned())
}

impl Host {
    pub(crate) fn engine(&mut self) -> Fallible<&mut Engine<Tables>> {
        self.core.engine.as_mut().ok_or_else(no_specs)
    }

    /// Runs `work` on the engine's threads.
    pub(crate) fn run<T: Send>(&mut self, work: impl FnOnce(&mut Engine<Tables>, &Tables) -> T + Send) -> Fallible<T> {
        let Core { engine, tables, pool, .. } = &mut self.core;
        let engine = engine.as_mut().ok_or_else(no_specs)?;
        Ok(match pool {
            Some(pool) => pool.install(|| work(engine, tables)),
            None => work(engine, tables),
        })
    }
}

/// Runs the body of an exported function that answers in `*place`, a parameter called `name`.
pub(crate) unsafe fn give<T>(
    engine: *mut WbEngine,
    place: *mut T,
    name: &str,
    body: impl FnOnce(&mut Host) -> Fallible<T>,
) -> WbResult {
    with(engine, |host| {
        out(place, name)?.write(body(host)?);
        Ok(())
    })
}

/// Likewise for one that answers with a text.
pub(crate) unsafe fn give_text(
    engine: *mut WbEngine,
    text: *mut *const c_char,
    body: impl FnOnce(&mut Host) -> Fallible<String>,
) -> WbResult {
    give(engine, text, "text", |host| {
        host.lent.text = c_text(&body(host)?);
        Ok(host.lent.text.as_ptr())
    })
}

/// Likewise for one that answers with a list of ids.
pub(crate) unsafe fn give_ids(
    engine: *mut WbEngine,
    ids: *mut *const u64,
    count: *mut usize,
    body: impl FnOnce(&mut Host) -> Fallible<Vec<Entity>>,
) -> WbResult {
    give(engine, ids, "ids", |host| {
        let count = out(count, "count")?;
        host.lent.ids = body(host)?;
        count.write(host.lent.ids.len());
        Ok(host.lent.ids.as_ptr().cast())
    })
}

/// The id of a name, which `wb_text` can turn back.
pub(crate) fn remember(names: &mut BTreeMap<Entity, String>, name: &str) -> u64 {
    let id = Entity::named(name);
    names.entry(id).or_insert_with(|| name.to_owned());
    id.0
}

impl WbConfig {
    fn core(self) -> Fallible<Core> {
        let ranges = [
            ("rate", self.rate, 1..=1000),
            ("threads", self.threads, 0..=MAX_THREADS),
            ("route_work", self.route_work, 1..=u32::MAX),
            ("plan_work", self.plan_work, 1..=u32::MAX),
            ("plan_search_limit", self.plan_search_limit, 1..=u32::MAX),
        ];
        if let Some((name, value, range)) = ranges.iter().find(|(_, value, range)| !range.contains(value)) {
            let (least, most) = (range.start(), range.end());
            let hint = "start from wb_default_config()";
            return Err(Failure::invalid(format!("`{name}` must be {least} to {most}, not {value}: {hint}")));
        }
        let planning = PlanningConfig {
            work: self.plan_work,
            work_per_entity: self.plan_work_per_entity,
            search_limit: self.plan_search_limit,
            cache: self.plan_cache,
        };
        let config = Config { seed: self.seed, rate: TickRate(self.rate), route_work: self.route_work, planning };
        let pool = (self.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(self.threads as usize).build());
        Ok(Core { config, pool: pool.transpose().map_err(Failure::invalid)?.map(Arc::new), ..Core::default() })
    }
}

/// The `WB_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn wb_abi_version() -> u32 {
    WB_ABI_VERSION
}

/// The usual configuration: seed 1, 30 ticks a second, the shared threads.
#[unsafe(no_mangle)]
pub extern "C" fn wb_default_config() -> WbConfig {
    let Config { seed, rate, route_work, planning } = Config::default();
    WbConfig {
        seed,
        rate: rate.0,
        threads: 0,
        route_work,
        plan_work: planning.work,
        plan_work_per_entity: planning.work_per_entity,
        plan_search_limit: planning.search_limit,
        plan_cache: planning.cache,
    }
}

/// Makes an engine; a null `config` is the default. Next declare what the game offers, and load specs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_create(config: *const WbConfig, created: *mut *mut WbEngine) -> WbResult {
    guard(|| {
        let created = out(created, "created")?;
        created.write(std::ptr::null_mut());
        let core = optional(config).unwrap_or_else(|| wb_default_config()).core()?;
        created.write(register(Host { core, lent: Lent::default() })?);
        Ok(())
    })
}

/// Makes an engine with the same future, columns included, which is all that rollback needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_clone(engine: *mut WbEngine, created: *mut *mut WbEngine) -> WbResult {
    give(engine, created, "created", |host| register(Host { core: host.core.clone(), lent: Lent::default() }))
}

/// The id that stands for a name: an action's in a command, or `'wood'` in a spec. `WB_NONE` for null or bad UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_name(name: *const c_char) -> u64 {
    text(name, "name").map_or(Entity::NONE, Entity::named).0
}

/// The text of a name that the engine gave, or an empty one. Like every `text`, it lasts until the engine gives another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_text(engine: *mut WbEngine, name: u64, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| match host.core.names.get(&Entity(name)) {
        Some(text) => Ok(text.clone()),
        None => Ok(host.engine()?.text(Entity(name)).to_owned()),
    })
}
