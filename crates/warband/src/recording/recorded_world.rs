//! A game's world as a recording has it, and a registry that reads it in the game's place.

use std::sync::{Arc, PoisonError, RwLock};

use hashbrown::HashMap;
use warband_core::{Entity, Type, Value};
use warband_expr::{Address, Contexts, Query, Unknowns, Word, typed};
use warband_world::Status;

use super::answers::{Answers, ListQuestion};
use super::handler_runs::HandlerRuns;
use super::packing::{ColumnData, PackedColumn};
use super::setup::{InputForm, Setup, stored_type};
use crate::Registry;

/// What a game showed its engine in one tick, as far as a recording has it.
#[derive(Default)]
pub struct RecordedWorld {
    inputs: Vec<RecordedInput>,
    row_ids: Option<UnpackedColumn>,
    /// Whom each row of the sampled attributes belongs to.
    sampled: UnpackedColumn,
    sampled_rows: HashMap<Entity, usize>,
    answers: Answers,
    /// Curves are given no world, so they share this with it.
    curve_points: Arc<RwLock<HashMap<(u32, u32), f32>>>,
    pub(super) handler_runs: HandlerRuns,
}

struct RecordedInput {
    name: String,
    ty: Type,
    form: InputForm,
    values: UnpackedColumn,
    /// Which rows of a sampled attribute were read.
    known: UnpackedColumn,
}

#[derive(Default)]
struct UnpackedColumn {
    packed: PackedColumn,
    data: ColumnData,
}

impl UnpackedColumn {
    fn read(&mut self, bytes: &mut &[u8], ty: Type) -> Result<bool, String> {
        self.packed.read(bytes, ty, &mut self.data)
    }
}

impl RecordedWorld {
    pub(super) fn new(setup: &Setup) -> Self {
        let inputs = setup.inputs().map(|(name, _, ty, form)| {
            let (values, known) = Default::default();
            RecordedInput { name: name.to_owned(), ty, form, values, known }
        });
        Self { inputs: inputs.collect(), row_ids: setup.has_row_ids.then(UnpackedColumn::default), ..Self::default() }
    }

    /// The name of each of the game's inputs that is a value of one entity.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        let is_attribute = |input: &&RecordedInput| matches!(input.form, InputForm::Column | InputForm::Attribute);
        self.inputs.iter().filter(is_attribute).map(|input| input.name.as_str())
    }

    /// Forgets every tick, as at a keyframe.
    pub(super) fn reset(&mut self) {
        let own = [&mut self.sampled].into_iter().chain(&mut self.row_ids);
        let inputs = self.inputs.iter_mut().flat_map(|input| [&mut input.values, &mut input.known]);
        own.chain(inputs).for_each(|column| *column = UnpackedColumn::default());
        self.sampled_rows.clear();
    }

    /// Takes on the next world that was written.
    pub(super) fn read(&mut self, mut bytes: &[u8]) -> Result<(), String> {
        let bytes = &mut bytes;
        self.row_ids.as_mut().map(|ids| ids.read(bytes, Type::Id)).transpose()?;
        if self.sampled.read(bytes, Type::Id)? {
            self.sampled_rows = self.sampled.data.ids.iter().copied().zip(0..).collect();
        }
        for input in &mut self.inputs {
            if input.form == InputForm::Attribute {
                input.known.read(bytes, Type::Bool)?;
            }
            if matches!(input.form, InputForm::Column | InputForm::Attribute) {
                input.values.read(bytes, stored_type(input.ty, input.form))?;
            }
        }
        self.answers = Answers::read(bytes)?;
        *self.curve_points.write().unwrap_or_else(PoisonError::into_inner) = std::mem::take(&mut self.answers.curves);
        Ok(())
    }

    /// A registry with the game's names. What it is asked and does not know goes to `unknowns`.
    pub(super) fn registry(&self, setup: &Setup, unknowns: &Arc<Unknowns>) -> Registry<Self> {
        let mut registry = Registry::<Self>::new();
        registry.set_unknowns(unknowns.clone());
        if setup.has_row_ids {
            registry.row_ids(|world| world.row_ids.as_ref().map_or(&[], |ids| &ids.data.ids));
        }
        for (number, (name, _, ty, form)) in setup.inputs().enumerate() {
            register_input(&mut registry, name, (number, ty, form), unknowns.clone());
        }
        for (number, (name, _)) in (0..).zip(setup.vocabulary.all(Word::Fetcher)) {
            let (unknowns, called) = (unknowns.clone(), name.to_owned());
            registry.fetcher(name, move |world, agent, query, out| {
                if !world.list(number, query, unknowns.are_specs_edited(), out) {
                    unknowns.note(&called, &[agent.into()]);
                }
            });
        }
        for (name, _) in setup.vocabulary.all(Word::Handler) {
            registry.handler(name, |world, tracker, _| world.handler_runs.play(tracker).unwrap_or(Status::Running));
        }
        for (number, table) in (0..).zip(setup.curves.clone()) {
            let (unknowns, points) = (unknowns.clone(), self.curve_points.clone());
            registry.curve(&table.name.clone(), move |x| {
                let point = points.read().unwrap_or_else(PoisonError::into_inner).get(&(number, x.to_bits())).copied();
                let (y, is_known) = point.map_or_else(|| table.near(x), |y| (y, true));
                if !is_known {
                    unknowns.note(&table.name, &[x.into()]);
                }
                y
            });
        }
        *registry.vocabulary_mut() = setup.vocabulary.clone();
        for word in [Word::Input, Word::Fetcher, Word::Handler] {
            for (index, (name, signature)) in (0..).zip(setup.vocabulary.all(word)) {
                registry.vocabulary_mut().define(word, name, signature.clone()).address = Address { source: 0, index };
            }
        }
        registry
    }

    /// The value of an input that is no column, if it is known.
    fn input(&self, number: usize, args: &[Value]) -> Option<Value> {
        let input = &self.inputs[number];
        let sampled = || {
            let row = *self.sampled_rows.get(&args.first()?.id())?;
            let column = input.values.data.column(stored_type(input.ty, input.form));
            input.known.data.bools.get(row).filter(|&&is_known| is_known).map(|_| column.get(Entity(row as u64)))
        };
        sampled().or_else(|| self.answers.input(number as u32, args))
    }

    /// Adds a fetcher's contexts, and gives whether they are known. An expression's number means another under
    /// edited specs, so an answer that depends on one is of no use to them.
    fn list(&self, fetcher: u32, query: &Query<'_>, are_specs_edited: bool, out: &mut Contexts) -> bool {
        let questions = [ListQuestion::new(fetcher, query), ListQuestion::new(fetcher, query).unfiltered()];
        let mut usable = questions.iter().filter(|question| !(are_specs_edited && question.has_filter()));
        let Some(list) = usable.find_map(|question| self.answers.list(question)) else { return false };
        list.add_to(out);
        query.rejected().update(|count| count.saturating_add(list.rejected.min(u32::MAX as usize / 2)));
        true
    }
}

fn register_input(
    registry: &mut Registry<RecordedWorld>,
    name: &str,
    (number, ty, form): (usize, Type, InputForm),
    unknowns: Arc<Unknowns>,
) {
    let read = move |world: &RecordedWorld, args: &[Value]| {
        world.input(number, args).unwrap_or_else(|| {
            unknowns.note(&world.inputs[number].name, args);
            Value::Missing
        })
    };
    match (form == InputForm::Column, ty) {
        (true, Type::Number) => registry.column(name, move |world| &world.inputs[number].values.data.numbers),
        (true, Type::Bool) => registry.column(name, move |world| &world.inputs[number].values.data.bools),
        (true, Type::Id) => registry.column(name, move |world| &world.inputs[number].values.data.ids),
        (true, Type::Position) => registry.column(name, move |world| &world.inputs[number].values.data.positions),
        (false, Type::Number) => _ = registry.input(name, move |world, args| read(world, args).number()),
        (false, Type::Bool) => {
            registry.input(name, move |world, args| typed(read(world, args).number(), ty).some().map(Value::holds));
        }
        (false, Type::Id) => _ = registry.input(name, move |world, args| read(world, args).id()),
        (false, Type::Position) => _ = registry.input(name, move |world, args| read(world, args).position()),
    }
}
