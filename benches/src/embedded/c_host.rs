//! The engine behind the C library, called as `warband.h` says. In each tick it is handed the fields of the game's
//! records that can change, and it copies them.

#![expect(unsafe_code, reason = "this is the C border")]

use std::ffi::{CString, c_char, c_void};
use std::ops::Range;
use std::ptr::{null, null_mut};

use libloading::Library;
use warband::prelude::*;

use super::host::Host;
use super::world::{Game, Unit};

const OK: i32 = 0;
const START: i32 = 0;
const DONE: i32 = 1;
/// Each column's name and `WbDataType`.
const COLUMNS: [(&str, i32); 5] = [("position", 4), ("health", 1), ("ammo", 1), ("side", 3), ("loaded", 2)];

#[repr(C)]
struct WbConfig {
    seed: u64,
    rate: u32,
    threads: u32,
    budgets: [u32; 5],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct WbTicket {
    agent: u64,
    call: [u32; 2],
}

#[repr(C)]
struct WbContext {
    target: u64,
    item: u64,
    place: [f32; 2],
    amount: f32,
}

#[repr(C)]
struct WbIssue {
    context: WbContext,
    issuer: u64,
    priority: f32,
    queue: u32,
}

#[repr(C)]
struct WbCommand {
    ticket: WbTicket,
    kind: i32,
    handler: u32,
    action: u64,
    context: WbContext,
    args_and_outcome: [u32; 3],
}

#[repr(C)]
struct WbReport {
    tick_and_decisions: [u32; 2],
    commands: *const WbCommand,
    command_count: usize,
    args_and_steering: [usize; 4],
}

type Handle = *mut c_void;
type Text = *const c_char;

/// Declares `Functions`, which holds these functions of the library.
macro_rules! functions {
    ($($name:ident($($param:ty),*) -> $result:ty;)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($param),*) -> $result,)*
        }

        impl Functions {
            fn of(library: &Library) -> Self {
                // SAFETY: each signature is that of the header.
                unsafe { Self { $($name: *library.get(stringify!($name).as_bytes()).expect("it is exported"),)* } }
            }
        }
    };
}

functions! {
    wb_default_config() -> WbConfig;
    wb_create(*const WbConfig, *mut Handle) -> i32;
    wb_destroy(Handle) -> i32;
    wb_declare_column(Handle, Text, i32) -> i32;
    wb_declare_handler(Handle, Text, u32, *const c_void, usize) -> i32;
    wb_load(Handle, *const [Text; 2], usize, *const c_void, usize) -> i32;
    wb_spawn(Handle, *const u64, usize, Text) -> i32;
    wb_despawn(Handle, *const u64, usize) -> i32;
    wb_form_squad(Handle, Text, u64, *const u64, usize, *mut u64) -> i32;
    wb_order(Handle, *const u64, usize, Text, *const WbIssue, *mut u64) -> i32;
    wb_finish(Handle, *const WbTicket, usize, i32) -> i32;
    wb_set_positions(Handle, Text, usize, *const Vec2, usize, usize) -> i32;
    wb_set_numbers(Handle, Text, usize, *const f32, usize, usize) -> i32;
    wb_set_ids(Handle, Text, usize, *const u64, usize, usize) -> i32;
    wb_set_bools(Handle, Text, usize, *const bool, usize, usize) -> i32;
    wb_tick(Handle, *mut WbReport) -> i32;
}

/// Calls a function of the library on a host's engine, and gives its result.
macro_rules! call {
    ($host:ident.$name:ident($($arg:expr),*)) => {
        // SAFETY: every pointer that this file passes is to as many live values as it says, and each text ends with a zero.
        unsafe { ($host.functions.$name)($host.engine, $($arg),*) }
    };
}

pub(super) struct CHost {
    functions: Functions,
    engine: Handle,
    /// Whether the specs read `loaded`.
    has_loads: bool,
}

/// The shared library of this build, if it has been built.
pub(super) fn library() -> Option<Library> {
    let program = std::env::current_exe().ok()?;
    // SAFETY: loading the library runs none of its code.
    unsafe { Library::new(program.parent()?.with_file_name(libloading::library_filename("warband_ffi"))) }.ok()
}

fn text(text: &str) -> CString {
    CString::new(text).expect("it has no zero")
}

impl CHost {
    /// It must not outlive the library.
    pub(super) fn new(library: &Library, specs: &str, game: &Game) -> Self {
        let functions = Functions::of(library);
        let mut engine = null_mut();
        // SAFETY: both pointers are to live values.
        let made =
            unsafe { (functions.wb_create)(&WbConfig { threads: 1, ..(functions.wb_default_config)() }, &mut engine) };
        assert_eq!(made, OK);
        let host = Self { functions, engine, has_loads: specs.contains("loaded") };
        for (name, data_type) in COLUMNS {
            assert_eq!(call!(host.wb_declare_column(text(name).as_ptr(), data_type)), OK);
        }
        assert_eq!(call!(host.wb_declare_handler(c"act".as_ptr(), 0, null(), 0)), OK);
        assert_eq!(call!(host.wb_load(&[c"specs".as_ptr(), text(specs).as_ptr()], 1, null(), 0)), OK);
        let sides: Vec<_> = game.units.iter().map(|unit| unit.side).collect();
        assert_eq!(call!(host.wb_set_ids(c"side".as_ptr(), 0, sides.as_ptr(), sides.len(), 0)), OK);
        host.hand_over(&game.units);
        host
    }

    fn hand_over(&self, units: &[Unit]) {
        let (count, stride) = (units.len(), size_of::<Unit>());
        macro_rules! set {
            ($function:ident, $column:literal, $field:ident) => {{
                let first = units.as_ptr().wrapping_byte_add(std::mem::offset_of!(Unit, $field)).cast();
                assert_eq!(call!(self.$function($column.as_ptr(), 0, first, count, stride)), OK)
            }};
        }
        set!(wb_set_positions, c"position", at);
        set!(wb_set_numbers, c"health", health);
        set!(wb_set_numbers, c"ammo", ammo);
        if self.has_loads {
            set!(wb_set_bools, c"loaded", is_loaded);
        }
    }
}

impl Host for CHost {
    type Ticket = WbTicket;

    fn spawn(&mut self, ids: Range<usize>, kind: &str) {
        let ids: Vec<_> = ids.map(|id| id as u64).collect();
        assert_eq!(call!(self.wb_spawn(ids.as_ptr(), ids.len(), text(kind).as_ptr())), OK);
    }

    fn despawn(&mut self, id: Entity) {
        assert_eq!(call!(self.wb_despawn(&id.0, 1)), OK);
    }

    fn form_squad(&mut self, kind: &str, members: &[Entity]) -> Entity {
        let members: Vec<_> = members.iter().map(|member| member.0).collect();
        let (kind, mut squad) = (text(kind), 0);
        assert_eq!(
            call!(self.wb_form_squad(kind.as_ptr(), Entity::NONE.0, members.as_ptr(), members.len(), &mut squad)),
            OK
        );
        Entity(squad)
    }

    fn order(&mut self, squad: Entity, order: &str, place: Vec2) {
        let none = Entity::NONE.0;
        let context = WbContext { target: none, item: none, place: [place.x, place.y], amount: f32::NAN };
        let issue = WbIssue { context, issuer: none, priority: 0.0, queue: 0 };
        assert_eq!(call!(self.wb_order(&squad.0, 1, text(order).as_ptr(), &issue, &mut 0)), OK);
    }

    fn finish(&mut self, ticket: WbTicket) -> bool {
        call!(self.wb_finish(&ticket, 1, DONE)) == OK
    }

    fn tick(&mut self, game: &Game, mut started: impl FnMut(Entity, WbTicket, Entity)) -> usize {
        self.hand_over(&game.units[..game.agents]);
        let mut report =
            WbReport { tick_and_decisions: [0; 2], commands: null(), command_count: 0, args_and_steering: [0; 4] };
        assert_eq!(call!(self.wb_tick(&mut report)), OK);
        // SAFETY: the report's array lasts until the next tick.
        let commands = unsafe { std::slice::from_raw_parts(report.commands, report.command_count) };
        let starts = commands.iter().filter(|command| command.kind == START);
        starts.map(|start| started(Entity(start.ticket.agent), start.ticket, Entity(start.context.target))).count()
    }
}

impl Drop for CHost {
    fn drop(&mut self) {
        call!(self.wb_destroy());
    }
}
