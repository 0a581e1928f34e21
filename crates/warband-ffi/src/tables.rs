//! The game's world as the engine keeps it, and the calls that hand it over.

use std::ffi::c_char;

use warband::{Entity, Type, Value, Vec2};

use crate::border::{gather, items, text};
use crate::handles::{WbEngine, with};
use crate::result::{Failure, Fallible, WbResult};
use crate::values::{WbValue, WbVec2};

/// The most rows that a column has: 2^26.
pub const WB_MAX_ROWS: u32 = 67_108_864;

#[derive(Clone, Default)]
pub(crate) struct Tables {
    pub(crate) numbers: Table<Vec<f32>>,
    pub(crate) bools: Table<Vec<bool>>,
    pub(crate) ids: Table<Vec<Entity>>,
    pub(crate) positions: Table<Vec<Vec2>>,
    pub(crate) globals: Table<(Option<Type>, Value)>,
    pub(crate) lists: Table<Lists>,
}

/// What was declared of one sort. An entry keeps its index for good.
#[derive(Clone, Default)]
pub(crate) struct Table<T> {
    names: Vec<String>,
    pub(crate) entries: Vec<T>,
}

#[derive(Clone, Default)]
pub(crate) struct Lists {
    offsets: Vec<u32>,
    targets: Vec<Entity>,
}

impl<T> Table<T> {
    pub(crate) fn add(&mut self, name: &str, entry: T) -> usize {
        self.names.push(name.to_owned());
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn find(&mut self, name: &str, sort: &str) -> Fallible<&mut T> {
        let Some(index) = self.names.iter().position(|known| known == name) else {
            let known = if self.names.is_empty() { "none".to_owned() } else { self.names.join(", ") };
            return Err(Failure::invalid(format!("`{name}` is not among the {sort} that were declared: {known}")));
        };
        Ok(&mut self.entries[index])
    }
}

impl<T: Copy> Table<Vec<T>> {
    /// Some rows of a column, which grows to hold them.
    fn rows(&mut self, name: &str, sort: &str, first: usize, count: usize, missing: T) -> Fallible<&mut [T]> {
        let column = self.find(name, sort)?;
        let end = first.checked_add(count).filter(|&end| end <= WB_MAX_ROWS as usize);
        let end = end.ok_or_else(|| Failure::invalid(format!("a column has at most {WB_MAX_ROWS} rows")))?;
        column.resize(end.max(column.len()), missing);
        Ok(&mut column[first..end])
    }
}

impl Lists {
    pub(crate) fn of(&self, agent: Entity) -> &[Entity] {
        match self.offsets.get(agent.index()..) {
            Some(&[start, end, ..]) => &self.targets[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Copies `count` numbers into a column, from row `first` on. They lie `stride` bytes apart, or side by side if that is
/// 0, so they may be a field of an array of structs. Rows keep their values until set again. NaN, and a row that was
/// never set, are missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_numbers(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const f32,
    count: usize,
    stride: usize,
) -> WbResult {
    with(engine, |host| {
        let (table, column) = (&mut host.core.tables.numbers, text(column, "column")?);
        gather((values, count, stride), || table.rows(column, "number columns", first, count, f32::NAN), f32::from)
    })
}

/// Like `wb_set_numbers`, for positions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_positions(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const WbVec2,
    count: usize,
    stride: usize,
) -> WbResult {
    with(engine, |host| {
        let (table, column) = (&mut host.core.tables.positions, text(column, "column")?);
        gather(
            (values, count, stride),
            || table.rows(column, "position columns", first, count, Vec2::MISSING),
            Vec2::from,
        )
    })
}

/// Like `wb_set_numbers`, for entities and names. `WB_NONE` is missing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_ids(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const u64,
    count: usize,
    stride: usize,
) -> WbResult {
    with(engine, |host| {
        let (table, column) = (&mut host.core.tables.ids, text(column, "column")?);
        gather((values, count, stride), || table.rows(column, "id columns", first, count, Entity::NONE), Entity)
    })
}

/// Like `wb_set_numbers`, for booleans: any byte but 0 is true. Rows that were skipped are false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_bools(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const bool,
    count: usize,
    stride: usize,
) -> WbResult {
    with(engine, |host| {
        let (table, column) = (&mut host.core.tables.bools, text(column, "column")?);
        gather(
            (values.cast::<u8>(), count, stride),
            || table.rows(column, "bool columns", first, count, false),
            |byte| byte != 0,
        )
    })
}

/// Sets a global, to a value of its type or a missing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_global(engine: *mut WbEngine, global: *const c_char, value: WbValue) -> WbResult {
    with(engine, |host| {
        let (name, value) = (text(global, "global")?, value.value()?);
        let (declared, stored) = host.core.tables.globals.find(name, "globals")?;
        if let Some((declared, given)) = declared.zip(value.type_of()).filter(|(declared, given)| declared != given) {
            return Err(Failure::invalid(format!("`{name}` is {declared}, not {given}")));
        }
        *stored = value;
        Ok(())
    })
}

/// Replaces a fetcher's lists. Row `r` lists `targets[offsets[r]]` up to but not `targets[offsets[r + 1]]`, so there is
/// one more offset than rows. Later rows list nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_lists(
    engine: *mut WbEngine,
    fetcher: *const c_char,
    offsets: *const u32,
    offset_count: usize,
    targets: *const u64,
    target_count: usize,
) -> WbResult {
    with(engine, |host| {
        let lists = host.core.tables.lists.find(text(fetcher, "fetcher")?, "lists")?;
        let (offsets, targets) = (items(offsets, offset_count, "offsets")?, items(targets, target_count, "targets")?);
        if !offsets.is_sorted() || offsets.last().is_some_and(|&last| last as usize > target_count) {
            return Err(Failure::invalid(format!("`offsets` must never fall, nor pass the {target_count} targets")));
        }
        offsets.clone_into(&mut lists.offsets);
        lists.targets.clear();
        lists.targets.extend(targets.iter().copied().map(Entity));
        Ok(())
    })
}
