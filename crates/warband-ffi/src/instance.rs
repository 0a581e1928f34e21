//! What a handle stands for: an engine, the game's data, and the buffers that the caller points into.

use std::collections::BTreeMap;

use warband::{Config, Diagnostics, Engine, Entity, Registry};

use crate::config::{WbConfig, wb_default_config};
use crate::handles::{WbEngine, register};
use crate::outputs::{OutputBuffers, with_output};
use crate::pointers::{optional, out};
use crate::result::{CallError, CallResult, WbResult, catch_errors};
use crate::threads::EngineThreads;
use crate::world::WorldData;

#[derive(Default)]
pub(crate) struct Instance {
    pub(crate) state: InstanceState,
    pub(crate) outputs: OutputBuffers,
}

/// All that `wb_clone` copies.
#[derive(Clone, Default)]
pub(crate) struct InstanceState {
    pub(crate) config: Config,
    pub(crate) threads: EngineThreads,
    pub(crate) registry: Registry<WorldData>,
    pub(crate) world: WorldData,
    /// The game's number for each of its handlers.
    pub(crate) codes: BTreeMap<Entity, u32>,
    /// `None` until the first specs are loaded.
    pub(crate) engine: Option<Engine<WorldData>>,
    /// The texts of name ids that were returned to the caller but are not in the specs: arguments and notices.
    pub(crate) names: BTreeMap<Entity, String>,
    pub(crate) diagnostics: Diagnostics,
}

fn no_specs() -> CallError {
    CallError(WbResult::NoSpecs, "the engine has no specs yet: load some first".to_owned())
}

impl Instance {
    pub(crate) fn engine(&mut self) -> CallResult<&mut Engine<WorldData>> {
        self.state.engine.as_mut().ok_or_else(no_specs)
    }

    /// Runs `work` on the engine's threads.
    pub(crate) fn run<T: Send>(
        &mut self,
        work: impl FnOnce(&mut Engine<WorldData>, &WorldData) -> T + Send,
    ) -> CallResult<T> {
        let InstanceState { engine, world, threads, .. } = &mut self.state;
        let engine = engine.as_mut().ok_or_else(no_specs)?;
        Ok(threads.run(|| work(engine, world)))
    }
}

/// Makes an engine; a null `config` is the default. Next declare what the game offers, and load specs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_create(config: *const WbConfig, created: *mut *mut WbEngine) -> WbResult {
    catch_errors(|| {
        let created = out(created, "created")?;
        created.write(std::ptr::null_mut());
        let state = optional(config).unwrap_or_else(|| wb_default_config()).new_state()?;
        created.write(register(Instance { state, outputs: OutputBuffers::default() })?);
        Ok(())
    })
}

/// Copies an engine, columns included. The copy makes the same decisions, which is all that rollback needs.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_clone(engine: *mut WbEngine, created: *mut *mut WbEngine) -> WbResult {
    with_output(engine, created, "created", |instance| {
        register(Instance { state: instance.state.clone(), outputs: OutputBuffers::default() })
    })
}
