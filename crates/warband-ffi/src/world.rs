//! The library's copy of the game's world: columns, globals and target lists, and the functions that set them.

use std::ffi::c_char;

use warband::{Entity, GroundPlane, Type, Value, Vec2};

use crate::handles::{WbEngine, with_engine};
use crate::pointers::{copy_strided, enum_value, slice, text};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::{WbValue, WbVec2, WbVec3};

/// The most rows that a column has: 2^26.
pub const WB_MAX_ROWS: u32 = 67_108_864;

#[derive(Clone, Default)]
pub(crate) struct WorldData {
    pub(crate) numbers: Declared<Vec<f32>>,
    pub(crate) bools: Declared<Vec<bool>>,
    pub(crate) ids: Declared<Vec<Entity>>,
    pub(crate) positions: Declared<Vec<Vec2>>,
    pub(crate) globals: Declared<(Option<Type>, Value)>,
    pub(crate) lists: Declared<TargetLists>,
}

/// The declared entries of one kind, by name. An entry's index never changes.
#[derive(Clone, Default)]
pub(crate) struct Declared<T> {
    names: Vec<String>,
    pub(crate) entries: Vec<T>,
}

#[derive(Clone, Default)]
pub(crate) struct TargetLists {
    offsets: Vec<u32>,
    targets: Vec<Entity>,
}

impl<T> Declared<T> {
    pub(crate) fn add(&mut self, name: &str, entry: T) -> usize {
        self.names.push(name.to_owned());
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn find(&mut self, name: &str, kind: &str) -> CallResult<&mut T> {
        let Some(index) = self.names.iter().position(|known| known == name) else {
            let known = if self.names.is_empty() { "none".to_owned() } else { self.names.join(", ") };
            return Err(CallError::invalid(format!("`{name}` is not among the {kind} that were declared: {known}")));
        };
        Ok(&mut self.entries[index])
    }
}

impl<T: Copy> Declared<Vec<T>> {
    /// Some rows of a column, which grows to hold them.
    fn rows(&mut self, name: &str, kind: &str, first: usize, count: usize, missing: T) -> CallResult<&mut [T]> {
        let column = self.find(name, kind)?;
        let end = first.checked_add(count).filter(|&end| end <= WB_MAX_ROWS as usize);
        let end = end.ok_or_else(|| CallError::invalid(format!("a column has at most {WB_MAX_ROWS} rows")))?;
        column.resize(end.max(column.len()), missing);
        Ok(&mut column[first..end])
    }
}

impl TargetLists {
    pub(crate) fn at(&self, row: usize) -> &[Entity] {
        match self.offsets.get(row..) {
            Some(&[start, end, ..]) => &self.targets[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Copies `count` numbers into a column, from row `first` on. They lie `stride` bytes apart, or side by side if that is
/// 0, so they may be a field of an array of structs. Rows keep their values until set again. NaN, and a row that was
/// never set, are missing.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_numbers(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const f32,
    count: usize,
    stride: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let table = &mut instance.state.world.numbers;
        let column = text(column, "column")?;
        copy_strided(
            (values, count, stride),
            || table.rows(column, "number columns", first, count, f32::NAN),
            f32::from,
        )
    })
}

/// Like `wb_set_numbers`, for positions.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_positions(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const WbVec2,
    count: usize,
    stride: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let table = &mut instance.state.world.positions;
        let column = text(column, "column")?;
        copy_strided(
            (values, count, stride),
            || table.rows(column, "position columns", first, count, Vec2::MISSING),
            Vec2::from,
        )
    })
}

/// Like `wb_set_positions`, for a 3D game's own vectors, which are put on its `WbGroundPlane`.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_vectors(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const WbVec3,
    count: usize,
    stride: usize,
    ground_plane: i32,
) -> WbResult {
    with_engine(engine, |instance| {
        let table = &mut instance.state.world.positions;
        let column = text(column, "column")?;
        let plane = enum_value(ground_plane, &[GroundPlane::XY, GroundPlane::XZ], "ground_plane")?;
        copy_strided(
            (values, count, stride),
            || table.rows(column, "position columns", first, count, Vec2::MISSING),
            |WbVec3 { x, y, z }| plane.project([x, y, z]),
        )
    })
}

/// Like `wb_set_numbers`, for entities and names. `WB_NONE` is missing.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_ids(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const u64,
    count: usize,
    stride: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let table = &mut instance.state.world.ids;
        let column = text(column, "column")?;
        copy_strided((values, count, stride), || table.rows(column, "id columns", first, count, Entity::NONE), Entity)
    })
}

/// Like `wb_set_numbers`, for booleans: any byte but 0 is true. Rows that were skipped are false.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_bools(
    engine: *mut WbEngine,
    column: *const c_char,
    first: usize,
    values: *const bool,
    count: usize,
    stride: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let table = &mut instance.state.world.bools;
        let column = text(column, "column")?;
        copy_strided(
            (values.cast::<u8>(), count, stride),
            || table.rows(column, "bool columns", first, count, false),
            |byte| byte != 0,
        )
    })
}

/// Sets a global, to a value of its type or a missing one.
#[cfg_attr(false, csharp = "(global as name, value)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_global(engine: *mut WbEngine, global: *const c_char, value: WbValue) -> WbResult {
    with_engine(engine, |instance| {
        let name = text(global, "global")?;
        let value = value.value()?;
        let (declared, stored) = instance.state.world.globals.find(name, "globals")?;
        if let Some((declared, given)) = declared.zip(value.type_of()).filter(|(declared, given)| declared != given) {
            return Err(CallError::invalid(format!("`{name}` is {declared}, not {given}")));
        }
        *stored = value;
        Ok(())
    })
}

/// Replaces a ContextFetcher's lists. Row `r` lists the `targets` from `offsets[r]` up to but not including
/// `offsets[r + 1]`, so there is one more offset than there are rows. Later rows list nothing.
#[cfg_attr(false, csharp = "(fetcher, offsets: ReadOnlySpan<int>, targets)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_lists(
    engine: *mut WbEngine,
    fetcher: *const c_char,
    offsets: *const u32,
    offset_count: usize,
    targets: *const u64,
    target_count: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let lists = instance.state.world.lists.find(text(fetcher, "fetcher")?, "lists")?;
        let offsets = slice(offsets, offset_count, "offsets")?;
        let targets = slice(targets, target_count, "targets")?;
        if !offsets.is_sorted() || offsets.last().is_some_and(|&last| last as usize > target_count) {
            return Err(CallError::invalid(format!("`offsets` must never fall, nor pass the {target_count} targets")));
        }
        offsets.clone_into(&mut lists.offsets);
        lists.targets.clear();
        lists.targets.extend(targets.iter().copied().map(Entity));
        Ok(())
    })
}
