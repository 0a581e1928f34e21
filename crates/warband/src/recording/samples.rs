//! The game's world as a recorded tick sees it.
//!
//! An explanation reads more than a tick does, since a tick skips whatever cannot win and whoever is not due. So columns
//! are kept whole, and an attribute that is a closure is read for every entity of each kind that the engine has ever
//! read it for. The tick is then served from those values, and calls the closure no more.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use warband_core::{Entity, Roster, Slot, Type, Value};
use warband_expr::{Column, Lane, Reader, Source, typed};
use warband_world::{Entities, KindId};

use super::answers::{Answer, AnswerLog};
use super::packing::{ColumnData, PackedColumn};
use super::setup::{InputForm, Setup, stored_type};

/// The attributes that the map is drawn from. They are read for every kind, whatever that costs.
const FOR_THE_MAP: [&str; 3] = ["position", "side", "footprint"];
/// The others may together take an eighth of the time of a tick, or this if it is more.
const FREE_TIME: Duration = Duration::from_micros(10);
/// One that takes no longer than this for each entity is always read, as a record's field is. Writing down each answer
/// that the engine asks for would take as long.
const PLAIN_READ: Duration = Duration::from_nanos(5);
/// Over how many ticks that is judged.
const REVIEW_TICKS: u32 = 16;
/// One tick in this many reads each attribute apart, to time it.
const TIMED_TICKS: u32 = 8;
/// The others read all attributes of this many entities together, while the game's records of them are in the cache.
const CHUNK: usize = 128;

pub(super) struct Samples {
    /// In the order of the vocabulary.
    pub(super) inputs: Vec<InputSample>,
    roster: Roster,
    /// Who is in each slot, and then a row for a missing id.
    ids: Vec<Entity>,
    kinds: Vec<KindId>,
    packed_ids: PackedColumn,
    packed_row_ids: Option<PackedColumn>,
    /// Whether an entity may have been spawned, or `ids` has yet to be written for another reason.
    pub(super) is_stale: bool,
    is_thorough: bool,
    spare: Vec<u32>,
    /// The ticks since the last review, and their time.
    reviewing: (u32, Duration),
}

pub(super) struct InputSample {
    index: u32,
    ty: Type,
    pub(super) form: InputForm,
    packed: PackedColumn,
    /// By kind: whether the engine has read it for one. A global has one entry.
    is_wanted: Vec<AtomicBool>,
    wanted_kinds: usize,
    /// Each row's id, or none if its kind is not wanted. Empty if no kind is.
    asked: Vec<Entity>,
    /// How many rows from the first hold the id that is their own number, as those of most games do.
    dense_rows: usize,
    packed_known: PackedColumn,
    has_new_rows: bool,
    values: ColumnData,
    global: OnceLock<Value>,
    is_for_the_map: bool,
    /// The least time that reading it has taken since the last review.
    cost: Option<Duration>,
    is_too_slow: bool,
}

impl Samples {
    pub(super) fn new(setup: &Setup, kinds: usize, is_thorough: bool) -> Self {
        let inputs = setup.inputs().map(|(name, signature, ty, form)| {
            let is_for_the_map = FOR_THE_MAP.contains(&name);
            let count = if form == InputForm::Attribute { kinds } else { 1 };
            let is_wanted = (0..count).map(|_| AtomicBool::new(is_thorough || is_for_the_map)).collect();
            InputSample {
                index: signature.address.index,
                ty,
                form,
                packed: PackedColumn::default(),
                is_wanted,
                wanted_kinds: 0,
                asked: Vec::new(),
                dense_rows: 0,
                packed_known: PackedColumn::default(),
                has_new_rows: false,
                values: ColumnData::default(),
                global: OnceLock::new(),
                is_for_the_map,
                cost: None,
                is_too_slow: false,
            }
        });
        Self {
            inputs: inputs.collect(),
            roster: Roster::default(),
            ids: Vec::new(),
            kinds: Vec::new(),
            packed_ids: PackedColumn::default(),
            packed_row_ids: setup.has_row_ids.then(PackedColumn::default),
            is_stale: true,
            is_thorough,
            spare: Vec::new(),
            reviewing: (0, Duration::ZERO),
        }
    }

    /// Makes the next frame one that can be read without those before it.
    pub(super) fn reset(&mut self) {
        let own = [&mut self.packed_ids].into_iter().chain(&mut self.packed_row_ids);
        let inputs = self.inputs.iter_mut().flat_map(|input| [&mut input.packed, &mut input.packed_known]);
        own.chain(inputs).for_each(PackedColumn::reset);
        self.is_stale = true;
    }

    /// Reads the attributes that are wanted.
    pub(super) fn begin(&mut self, entities: &Entities, source: &dyn Source, reader: &Reader<'_>) {
        self.is_stale |= self.roster.entities() != entities.roster().entities();
        if self.is_stale {
            self.roster.clone_from(entities.roster());
            self.ids.clear();
            self.ids.extend(self.roster.entities().iter().chain([&Entity::NONE]));
            self.kinds.clear();
            self.kinds.extend((0..self.ids.len() as u32).map(|slot| entities.kind_id(Slot(slot))));
        }
        for input in &mut self.inputs {
            input.global.take();
            if input.form == InputForm::Attribute {
                input.choose_rows(&self.ids, &self.kinds, self.is_stale);
            }
        }
        if self.reviewing.0.is_multiple_of(TIMED_TICKS) {
            return self.inputs.iter_mut().for_each(|input| input.sample_all(source, reader));
        }
        for first in (0..self.ids.len()).step_by(CHUNK) {
            let rows = first..self.ids.len().min(first + CHUNK);
            self.inputs.iter_mut().for_each(|input| input.sample(rows.clone(), source, reader));
        }
    }

    /// Reads what the tick has newly shown to be wanted, and writes every column. Globals go to the log.
    pub(super) fn end(&mut self, source: &dyn Source, reader: &Reader<'_>, log: &AnswerLog, out: &mut Vec<u8>) {
        let spare = &mut self.spare;
        if let Some(packed) = &mut self.packed_row_ids {
            packed.write(Column::Ids(source.row_ids().unwrap_or_default()), spare, out);
        }
        if std::mem::take(&mut self.is_stale) {
            self.packed_ids.write(Column::Ids(&self.ids), spare, out);
        } else {
            self.packed_ids.write_unchanged(out);
        }
        for (number, input) in (0..).zip(&mut self.inputs) {
            match input.form {
                InputForm::Column => {
                    input.packed.write(source.column(input.index).unwrap_or(Column::Numbers(&[])), spare, out);
                }
                InputForm::Attribute => {
                    if input.choose_rows(&self.ids, &self.kinds, false) {
                        input.sample_all(source, reader);
                    }
                    input.write(&self.ids, spare, out);
                }
                InputForm::Global if input.is_wanted[0].load(Relaxed) => {
                    let value = input.global(source, reader);
                    log.add(&Answer::Input { input: number, args: Vec::new().into(), value });
                }
                _ => {}
            }
        }
    }

    /// Takes the time of a tick. Attributes that cost too much beside it are from then on recorded only as they are read.
    pub(super) fn review(&mut self, tick_time: Duration) {
        self.reviewing = (self.reviewing.0 + 1, self.reviewing.1 + tick_time);
        if self.reviewing.0 < REVIEW_TICKS || self.is_thorough {
            return;
        }
        let mut allowance = FREE_TIME.max(std::mem::take(&mut self.reviewing).1 / REVIEW_TICKS / 8);
        let mut optional: Vec<_> =
            self.inputs.iter_mut().filter(|it| it.cost.is_some() && !it.is_for_the_map).collect();
        optional.sort_by_key(|input| input.cost);
        for input in optional {
            let cost = input.cost.take().unwrap_or_default();
            match allowance.checked_sub(cost) {
                Some(left) => allowance = left,
                None => input.is_too_slow = cost > PLAIN_READ * input.asked.len() as u32,
            }
        }
    }

    /// An attribute of an entity, if it has been read. If not, it will be from the end of this tick on.
    #[inline]
    pub(super) fn attribute(&self, input: &InputSample, of: Entity) -> Option<Value> {
        let row = self.row(input, of)?;
        Some(match input.ty {
            Type::Id => input.values.ids[row].into(),
            Type::Position => input.values.positions[row].into(),
            ty => typed(input.values.numbers[row], ty),
        })
    }

    #[inline(always)]
    fn row(&self, input: &InputSample, of: Entity) -> Option<usize> {
        if of.0 < input.dense_rows as u64 { Some(of.0 as usize) } else { self.find_row(input, of) }
    }

    fn find_row(&self, input: &InputSample, of: Entity) -> Option<usize> {
        let row = if of == Entity::NONE { self.ids.len() - 1 } else { self.roster.slot(of)?.index() };
        if input.asked.get(row) != Some(&of) {
            input.is_wanted.get(self.kinds[row].index()).filter(|_| of != Entity::NONE)?.store(true, Relaxed);
            return None;
        }
        Some(row)
    }

    /// Writes an attribute of many entities. `unread` gives it for one that has not been read.
    pub(super) fn gather(
        &self,
        input: &InputSample,
        of: &[Entity],
        mut out: Lane<'_>,
        unread: &dyn Fn(Entity) -> Value,
    ) {
        if self.copy_run(input, of, &mut out) {
            return;
        }
        macro_rules! gather {
            ($rows:ident, $list:ident, $take:ident) => {
                for (out, &id) in $rows.iter_mut().zip(of) {
                    *out = self.row(input, id).map_or_else(|| unread(id).$take(), |row| input.values.$list[row]);
                }
            };
        }
        match (out, input.ty) {
            (Lane::Numbers(rows), Type::Number | Type::Bool) => gather!(rows, numbers, number),
            (Lane::Ids(rows), Type::Id) => gather!(rows, ids, id),
            (Lane::Positions(rows), Type::Position) => gather!(rows, positions, position),
            (out, _) => out.fill(std::iter::repeat(Value::Missing)),
        }
    }

    /// Copies an attribute's values for entities that are in neighbouring slots. Gives whether these are.
    fn copy_run(&self, input: &InputSample, of: &[Entity], out: &mut Lane<'_>) -> bool {
        fn copy<T: Copy>(from: &[T], first: usize, out: &mut [T]) -> bool {
            from.get(first..first + out.len()).inspect(|run| out.copy_from_slice(run)).is_some()
        }
        let first = of.first().and_then(|&first| self.roster.slot(first)).map_or(0, Slot::index);
        input.asked.get(first..first + of.len()) == Some(of)
            && match out {
                Lane::Numbers(out) => copy(&input.values.numbers, first, out),
                Lane::Ids(out) => copy(&input.values.ids, first, out),
                Lane::Positions(out) => copy(&input.values.positions, first, out),
            }
    }
}

impl InputSample {
    pub(super) fn global(&self, source: &dyn Source, reader: &Reader<'_>) -> Value {
        *self.global.get_or_init(|| {
            self.is_wanted[0].store(true, Relaxed);
            source.input(self.index, &[], reader)
        })
    }

    /// Gives whether the rows may have changed.
    fn choose_rows(&mut self, ids: &[Entity], kinds: &[KindId], are_new: bool) -> bool {
        let wanted = if self.is_too_slow { 0 } else { self.is_wanted.iter().filter(|it| it.load(Relaxed)).count() };
        if std::mem::replace(&mut self.wanted_kinds, wanted) == wanted && !are_new {
            return false;
        }
        let is_wanted = |kind: &KindId| self.is_wanted.get(kind.index()).is_some_and(|it| it.load(Relaxed));
        let rows = ids.iter().zip(kinds).map(|(&id, kind)| if is_wanted(kind) { id } else { Entity::NONE });
        self.asked.clear();
        self.asked.extend(rows.take(if wanted == 0 { 0 } else { ids.len() }));
        self.dense_rows = (0..).zip(&self.asked).take_while(|&(row, id)| id.0 == row).count();
        self.values.resize(self.ty, self.asked.len());
        self.has_new_rows = true;
        true
    }

    fn sample_all(&mut self, source: &dyn Source, reader: &Reader<'_>) {
        if !self.asked.is_empty() {
            let ((), time) = timed(|| self.sample(0..self.asked.len(), source, reader));
            self.cost = Some(self.cost.map_or(time, |least| least.min(time)));
        }
    }

    #[inline]
    fn sample(&mut self, rows: Range<usize>, source: &dyn Source, reader: &Reader<'_>) {
        if let Some(asked) = self.asked.get(rows.clone()) {
            source.attributes(self.index, asked, reader, self.values.lane(self.ty, rows));
        }
    }

    fn write(&mut self, ids: &[Entity], spare: &mut Vec<u32>, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.has_new_rows) {
            self.values.bools.clear();
            self.values.bools.extend(self.asked.iter().zip(ids).map(|(asked, id)| asked == id));
            self.packed_known.write(Column::Bools(&self.values.bools), spare, out);
        } else {
            self.packed_known.write_unchanged(out);
        }
        let ty = stored_type(self.ty, InputForm::Attribute);
        self.packed.write(self.values.column(ty), spare, out);
    }
}

/// WebAssembly has no clock, so nothing takes time there.
pub(super) fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = (!cfg!(target_family = "wasm")).then(Instant::now);
    (work(), start.map_or(Duration::ZERO, |start| start.elapsed()))
}
