//! Typed values that each entity keeps, and that anyone can read.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{BySlot, Entity, Name, OrName, Problem, Problems, Slot, Type, Value, Vec2};
use warband_expr::{ArgsDef, Builtin, Expr, Formula, Names, Node, Program, Scope, Signature, Vocabulary};

use crate::{
    ByKind, Commit, Entities, KindId, ReferenceScan, System, SystemId, SystemInputs, WorldReader, decode, encode,
};

/// A cell that was never written.
const UNSET: u64 = u64::MAX - 1;
/// The cell of the one value whose [key](Value::key) is [`UNSET`], the id -2. No variable holds the id with this key.
const MINUS_TWO: u64 = Entity::GONE.0;

/// One entity's value of one variable, as its [key](Value::key).
#[derive(Clone, Copy, Serialize, Deserialize)]
struct VariableCell(u64);

impl Default for VariableCell {
    fn default() -> Self {
        Self(UNSET)
    }
}

/// A variable. A bare text is its type.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VariableDef {
    /// `number`, `bool`, `id` or `position`.
    #[serde(rename = "type")]
    pub ty: String,
    /// Its value until it is written. An expression is evaluated in an entity's first tick. Missing by default.
    pub default: Option<Formula>,
    /// Whether it belongs to the running action, and lasts only as long, instead of to the entity.
    #[serde(default)]
    pub blackboard: bool,
}

impl From<&str> for VariableDef {
    fn from(ty: &str) -> Self {
        Self { ty: ty.to_owned(), ..Self::default() }
    }
}

impl VariableDef {
    fn type_of(&self) -> Result<Type, Problem> {
        let types = [("number", Type::Number), ("bool", Type::Bool), ("id", Type::Id), ("position", Type::Position)];
        let found = types.iter().find(|(name, _)| *name == self.ty).map(|&(_, ty)| ty);
        found.ok_or_else(|| Problem::unknown("type", &self.ty, types.map(|(name, _)| name)))
    }
}

type VariableDefs = IndexMap<String, OrName<VariableDef>>;

/// What a variable is until it is written.
#[derive(Clone, Copy)]
enum Initial {
    Fixed(Value),
    Computed(Expr),
}

#[derive(Clone, Default)]
struct VariableLayout {
    /// Each variable's type, by name. Its place is its index as an input.
    types: IndexMap<String, Type>,
    defaults: Vec<Initial>,
    /// What each kind that has initial values of its own has in place of `usual`.
    by_kind: ByKind<Option<Vec<Initial>>>,
}

impl VariableLayout {
    fn initial(&self, kind: KindId) -> &[Initial] {
        self.by_kind[kind].as_ref().unwrap_or(&self.defaults)
    }
}

/// A value for one entity's variable.
#[derive(Clone)]
pub struct VariableWrite {
    /// Whose variable it is.
    pub of: Entity,
    /// The variable's index.
    pub variable: u32,
    /// Its new value.
    pub value: Value,
}

/// The system that holds variables.
#[derive(Clone, Default)]
pub struct Variables {
    layout: Arc<VariableLayout>,
    /// Each variable's cells.
    columns: Vec<BySlot<VariableCell>>,
    /// The entities whose initial values are still to be computed.
    fresh: Vec<Entity>,
}

impl Variables {
    /// Adds an input for each variable.
    pub fn declare(defs: &VariableDefs, vocabulary: &mut Vocabulary, problems: &mut Problems) {
        vocabulary.list("notice", ["variable_dropped"]);
        let mut indices = 0..;
        for (name, def) in defs {
            let ty = problems.at(name, |problems| problems.take("type", def.type_of())).unwrap_or(Type::Number);
            let declared = match def.blackboard {
                true => vocabulary.declare_local(name, ty.into()),
                false => vocabulary
                    .declare(name, Signature::attribute(SystemId::Variables.source(), indices.next().unwrap_or(0), ty)),
            };
            problems.take(name, declared);
        }
    }

    /// Checks the variables' defaults.
    pub fn compile(defs: &VariableDefs, program: &mut Program, problems: &mut Problems) -> Self {
        let mut layout = VariableLayout::default();
        for (name, def) in defs {
            let ty = def.type_of().unwrap_or(Type::Number);
            problems.at(name, |problems| match (&def.default, def.blackboard) {
                (None, true) => {}
                (Some(_), true) => {
                    let problem = Problem::new("a blackboard begins empty, so this has no default");
                    problems.report_at("default", problem.help(format!("read it as in `{name} ?? 0`")));
                }
                (default, false) => {
                    let given = default.as_ref().map(|formula| initial("default", formula, ty, program, problems));
                    layout.defaults.push(given.unwrap_or(Initial::Fixed(Value::Missing)));
                    layout.types.insert(name.clone(), ty);
                }
            });
        }
        Self { columns: vec![BySlot::default(); layout.defaults.len()], layout: Arc::new(layout), ..Self::default() }
    }

    /// Checks a kind's own defaults.
    pub fn compile_kind(&mut self, kind: KindId, defaults: &ArgsDef, program: &mut Program, problems: &mut Problems) {
        for (name, formula) in defaults {
            let Some((index, ty)) = problems.take(name, self.find(name)) else { continue };
            let VariableLayout { defaults, by_kind, .. } = Arc::make_mut(&mut self.layout);
            let own = by_kind[kind].get_or_insert_with(|| defaults.clone());
            own[index as usize] = initial(name, formula, ty, program, problems);
        }
    }

    /// The index and type of a variable.
    pub fn find(&self, name: &str) -> Result<(u32, Type), Problem> {
        let unknown = || Problem::unknown("variable", name, self.layout.types.keys().map(String::as_str));
        self.layout.types.get_full(name).map(|(index, _, &ty)| (index as u32, ty)).ok_or_else(unknown)
    }

    /// The value of an entity's variable.
    #[inline]
    pub fn get(&self, slot: Slot, variable: u32, entities: &Entities) -> Value {
        let index = variable as usize;
        match self.cell(slot, index) {
            UNSET => match self.layout.initial(entities.kind_id(slot))[index] {
                Initial::Fixed(value) => value,
                Initial::Computed(_) => Value::Missing,
            },
            cell => value_of(cell, self.layout.types[index]),
        }
    }

    /// Writes an entity's variable. The value must be of its type, or missing.
    fn set(&mut self, slot: Slot, variable: u32, value: Value) {
        let index = variable as usize;
        let cell = if value == Value::Id(Entity(UNSET)) {
            MINUS_TWO
        } else {
            value_of(value.key(), self.layout.types[index]).key()
        };
        self.columns[index][slot] = VariableCell(cell);
    }

    #[inline]
    fn cell(&self, slot: Slot, index: usize) -> u64 {
        self.columns[index][slot].0
    }

    /// The variables of an entity that wait for an expression's value.
    fn uncomputed(&self, slot: Slot, entities: &Entities) -> impl Iterator<Item = (u32, Expr)> {
        (0..).zip(self.layout.initial(entities.kind_id(slot))).filter_map(move |(index, initial)| match *initial {
            Initial::Computed(expr) if self.cell(slot, index as usize) == UNSET => Some((index, expr)),
            _ => None,
        })
    }

    /// Makes a write, unless its entity has gone.
    pub fn write(&mut self, VariableWrite { of, variable, value }: VariableWrite, commit: &mut Commit<'_>) {
        if let Some(slot) = commit.entities.slot(of) {
            self.set(slot, variable, value);
            commit.refer(slot, [value.id()]);
        }
    }

    /// Makes the variables of an entity that hold a despawned one missing.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>) {
        for (column, _) in self.columns.iter_mut().zip(self.layout.types.values()).filter(|(_, ty)| **ty == Type::Id) {
            if scan.is_gone(value_of(column[slot].0, Type::Id).id()) {
                column[slot] = VariableCell(Value::Missing.key());
            }
        }
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        for ((name, ty), column) in decode::<Vec<((String, Type), Vec<VariableCell>)>>(saved)? {
            match self.find(&name) {
                Ok((index, present)) if present == ty => self.columns[index as usize] = BySlot::from_list(column),
                _ => commit.notify(Entity::NONE, "variable_dropped", Name::new(&name), Default::default()),
            }
        }
        commit.entities.roster().iter().for_each(|(slot, entity)| self.spawned(slot, entity, commit));
        Ok(())
    }

    /// Whether any entity waits for its defaults to be computed.
    pub fn is_active(&self) -> bool {
        !self.fresh.is_empty()
    }

    /// Notes an entity that has joined, if any of its defaults is an expression.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        if self.uncomputed(slot, commit.entities).next().is_some() {
            self.fresh.push(entity);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        for column in &mut self.columns {
            column.take(slot);
        }
    }

    /// Evaluates the defaults that are expressions, for the entities that have just been spawned.
    pub fn compute_defaults(&self, reader: &WorldReader<'_>, out: &mut Vec<VariableWrite>) {
        for (slot, of) in self.fresh.iter().filter_map(|&entity| Some((reader.entities.slot(entity)?, entity))) {
            let write = |(variable, expr)| VariableWrite { of, variable, value: reader.value(expr, &Scope::of(of)) };
            out.extend(self.uncomputed(slot, reader.entities).map(write));
        }
    }

    /// Writes what [`compute_defaults`](Self::compute_defaults) gave.
    pub fn set_defaults(&mut self, defaults: &mut Vec<VariableWrite>, commit: &mut Commit<'_>) {
        defaults.drain(..).for_each(|write| self.write(write, commit));
        self.fresh.clear();
    }
}

fn initial(key: &str, formula: &Formula, ty: Type, program: &mut Program, problems: &mut Problems) -> Initial {
    let expr = program.compile(key, formula, ty, Names::AGENT, problems);
    let fixed = match *program.node(expr) {
        Node::Builtin(Builtin::Point, x, y) => {
            program.as_constant(x).zip(program.as_constant(y)).map(|(x, y)| Builtin::Point.apply(x, y))
        }
        _ => program.as_constant(expr),
    };
    fixed.map_or(Initial::Computed(expr), Initial::Fixed)
}

/// The value whose [key](Value::key) a cell holds.
#[inline]
fn value_of(cell: u64, ty: Type) -> Value {
    let high = f32::from_bits((cell >> 32) as u32);
    let low = f32::from_bits(cell as u32);
    match ty {
        _ if cell >= UNSET => Value::Missing,
        Type::Number => low.into(),
        Type::Bool => (cell != 0).into(),
        Type::Id => Entity(if cell == MINUS_TWO { UNSET } else { cell }).into(),
        Type::Position => Vec2::new(high, low).into(),
    }
}

impl SystemInputs for Variables {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        entities.slot(of).map_or(Value::Missing, |slot| self.get(slot, index, entities))
    }
}

impl System for Variables {
    fn id(&self) -> SystemId {
        SystemId::Variables
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.layout.types.iter().zip(self.columns.iter().map(BySlot::as_list)).collect::<Vec<_>>())
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(0..self.columns.len()).map(|index| self.cell(slot, index)).collect::<Vec<_>>())
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let shown = (0..).zip(self.layout.types.keys()).filter_map(|(index, name)| {
            let value = match self.get(slot, index, reader.entities) {
                Value::Missing => return None,
                Value::Number(number) => number.into(),
                Value::Bool(holds) => holds.into(),
                Value::Id(id) => reader.program.text(id).map_or_else(|| id.to_string(), str::to_owned).into(),
                Value::Position(at) => serde_json::Value::from([at.x, at.y]),
            };
            Some((name.clone(), value))
        });
        Some(shown.collect::<serde_json::Map<_, _>>()).filter(|shown| !shown.is_empty()).into()
    }
}
