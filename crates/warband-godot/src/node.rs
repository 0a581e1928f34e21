//! The node `Warband`: its properties, its signals and its tick. Its other methods are in the files of their topics.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use godot::classes::Os;
use godot::prelude::*;
use warband::{Config, TickRate};

use crate::Fault;
use crate::call::WarbandCall;
use crate::delivery::deliver;
use crate::entities::NodeBody;
use crate::host::Host;
use crate::spec_files::SpecSources;

/// How often spec files are compared with those in use.
const RELOAD_PERIOD: Duration = Duration::from_millis(500);

/// Strategy-game AI from JSON specs. It decides for the nodes that are added to it, once in each physics frame.
///
/// Wherever a method takes an entity, give a node that was added, an `int` id, or a name. A method that cannot do what
/// it is asked prints an error, emits `fault`, and returns false, null or -1.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub(crate) struct Warband {
    /// Files and folders of specs, such as `res://ai`, or parts of the stock, such as `stock:squads`.
    #[export]
    specs: PackedStringArray,
    /// Values for the specs' parameters, by name.
    #[export]
    params: VarDictionary,
    /// Whether places come to scripts as `Vector3`, on the plane of x and z.
    #[export]
    is_3d: bool,
    /// The root of every random number. Set it before any method is called.
    #[export]
    #[init(val = 1)]
    seed: i64,
    /// Ticks a second, or 0 for the physics rate. With any other value, call `tick` yourself. Set it before any method
    /// is called.
    #[export(range = (0.0, 1000.0))]
    tick_rate: u32,
    /// Whether a debug build reloads specs when their files change.
    #[export]
    #[init(val = true)]
    hot_reload: bool,
    /// A file to record the match to, such as `user://match.wbr`, which `warband view` opens. Empty for none.
    #[export]
    pub(crate) record_to: GString,
    /// If above 0, the last seconds are kept in memory, for `save_recording`.
    #[export(range = (0.0, 600.0, or_greater))]
    pub(crate) keep_seconds: f32,
    /// Whether a debug build serves the viewer on this machine, and prints its address.
    #[export]
    pub(crate) live_viewer: bool,
    host: RefCell<Option<Host>>,
    last_reload: std::cell::Cell<Option<Instant>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for Warband {
    fn enter_tree(&mut self) {
        self.base_mut().add_to_group("warband");
    }

    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, _delta: f64) {
        if this.bind().tick_rate == 0 {
            Self::tick(this);
        }
    }
}

#[godot_api]
impl Warband {
    /// A call of a handler has begun, for which there is neither a callable nor a method of the agent.
    #[signal]
    fn call_started(call: Gd<WarbandCall>);

    /// Something else has happened, such as `order_done`. `context` has its `target`, `item`, `place` and `amount`.
    #[signal]
    fn notice(agent: Variant, what: StringName, subject: Variant, context: VarDictionary);

    /// Something could not be done. It is also printed as an error.
    #[signal]
    fn fault(message: GString);

    /// Makes a node an agent or a SmartObject of a kind in the specs, and returns its id. When the node is freed, or is
    /// outside the tree at a tick, it is despawned.
    #[func]
    fn add(&self, node: Option<Gd<Node>>, kind: String) -> i64 {
        let added = self.with_host(|host| {
            let node = node.ok_or("cannot add null")?;
            if host.convert().rows.id_of(node.instance_id()).is_some() {
                return Err(format!("{} has been added already", node.get_name()).into());
            }
            host.add_node(NodeBody::new(node, kind))
        });
        added.map_or(-1, |id| id.0 as i64)
    }

    /// Despawns entities now. Their actions stop, and all that refers to them hears of it.
    #[func]
    fn remove(&self, entities: Variant) -> bool {
        self.with_host(|host| host.convert().ids(&entities)?.into_iter().try_for_each(|id| host.remove(id))).is_some()
    }

    /// The id of a node or a name, or -1 for a node that is not in the engine.
    #[func]
    fn id_of(&self, entity: Variant) -> i64 {
        self.with_host(|host| host.convert().optional_id(&entity)).flatten().map_or(-1, |id| id.0 as i64)
    }

    /// Reads `specs` and `params` again, and returns whether they are in use. Agents keep running.
    #[func]
    fn reload(&self) -> bool {
        let loaded = self.with_host(|host| {
            let sources = SpecSources::read(&self.specs, &self.params);
            host.registry();
            host.load(sources);
            Ok(host.faults.is_empty())
        });
        loaded.unwrap_or(false)
    }

    /// Runs one tick, and delivers its calls, steering and notices. It is called for you while `tick_rate` is 0.
    #[func(gd_self)]
    fn tick(this: Gd<Self>) {
        let deliveries = this.bind().with_host(|host| {
            let warband = this.bind();
            warband.keep_specs_current(host);
            if !host.has_specs {
                return Ok(Vec::new());
            }
            warband.check_config(host)?;
            host.gather()?;
            host.keep_recording(&warband);
            // Dropping the last report lets the engine reuse its buffers.
            host.report = None;
            let report = host.engine.tick(&host.scene);
            let deliveries = host.deliveries(&report, &this);
            host.report = Some(report);
            Ok(deliveries)
        });
        deliver(this, deliveries.unwrap_or_default());
    }
}

impl Warband {
    /// Runs the body of a method, and reports what went wrong in it.
    pub(crate) fn with_host<T>(&self, body: impl FnOnce(&mut Host) -> Result<T, Fault>) -> Option<T> {
        if !godot::init::is_main_thread() {
            godot_error!("Warband: call it only from the main thread");
            return None;
        }
        let Ok(mut slot) = self.host.try_borrow_mut() else {
            self.report("an input, a fetcher or a property's getter must not call the engine that is reading it");
            return None;
        };
        let host = slot.get_or_insert_with(|| Host::new(self.config()));
        host.scene.godot.convert.is_3d = self.is_3d;
        let result = body(host);
        let mut faults = std::mem::take(&mut host.faults);
        faults.append(&mut host.scene.godot.take_faults());
        drop(slot);
        faults.extend(result.as_ref().err().map(Fault::to_string));
        faults.iter().for_each(|fault| self.report(fault));
        result.ok()
    }

    /// The same for a method that needs specs.
    pub(crate) fn with_specs<T>(&self, body: impl FnOnce(&mut Host) -> Result<T, Fault>) -> Option<T> {
        self.with_host(|host| {
            if host.needs_loading() {
                host.load(SpecSources::read(&self.specs, &self.params));
            }
            if host.has_specs { body(host) } else { Err("no specs are loaded".into()) }
        })
    }

    pub(crate) fn report(&self, fault: &str) {
        godot_error!("Warband: {fault}");
        self.to_gd().emit_signal("fault", &[fault.to_variant()]);
    }

    fn config(&self) -> Config {
        let physics = || godot::classes::Engine::singleton().get_physics_ticks_per_second() as u32;
        let rate = if self.tick_rate == 0 { physics() } else { self.tick_rate };
        Config { seed: self.seed as u64, rate: TickRate(rate), ..Config::default() }
    }

    fn check_config(&self, host: &Host) -> Result<(), Fault> {
        let wanted = self.config();
        let [rate, used] = [wanted.rate.0, host.engine.config().rate.0];
        if rate != used {
            return Err(format!("the engine counts {used} ticks to a second, and cannot change to {rate}").into());
        }
        if wanted.seed != host.first_seed {
            return Err("`seed` cannot change once a method has been called".into());
        }
        Ok(())
    }

    fn keep_specs_current(&self, host: &mut Host) {
        let is_due = self.last_reload.get().is_none_or(|last| last.elapsed() >= RELOAD_PERIOD);
        if host.needs_loading() || (is_due && self.hot_reload && Os::singleton().is_debug_build()) {
            self.last_reload.set(Some(Instant::now()));
            host.load(SpecSources::read(&self.specs, &self.params));
        }
    }
}
