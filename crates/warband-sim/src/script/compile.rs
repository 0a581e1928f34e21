//! Checks who is in a scenario: its kinds, sides and spawns.

use std::ops::RangeInclusive;

use indexmap::IndexMap;
use warband::def::{ExpressionDef, Formula, SpecsDef};
use warband::loader::{Problems, Step};
use warband::{Entity, Problem, TickRate, Type, Value};

use super::attributes::in_dependency_order;
use super::{AttributeValues, Quantity, Script, ScriptKind, ScriptSide, Spawn, overlay, symbols};
use crate::def::{AttributesDef, KindDef, Number, ScenarioDef, SideDef, SpawnDef};
use crate::game::{Ground, MAX_POPULATION, SymbolTable};

/// The expressions that a scenario adds to its specs, by name, each with its path in the scenario.
pub(crate) type ScriptExpressions = IndexMap<String, (Vec<Step>, ExpressionDef)>;

pub(crate) struct ScriptCompiler<'d> {
    pub(super) def: &'d ScenarioDef,
    pub(super) specs: &'d SpecsDef,
    pub(super) rate: TickRate,
    pub(super) is_open_ground: bool,
    pub(super) symbols: SymbolTable,
    pub(super) script: Script,
    expressions: ScriptExpressions,
}

impl<'d> ScriptCompiler<'d> {
    /// Checks everything but the expressions, which are returned for the engine to check.
    pub(crate) fn compile(
        def: &'d ScenarioDef,
        specs: &'d SpecsDef,
        rate: TickRate,
        ground: Option<&Ground>,
        problems: &mut Problems,
    ) -> (SymbolTable, Script, ScriptExpressions) {
        let symbols = symbols::gather(def, specs, ground, problems);
        let is_open_ground = ground.is_some_and(|ground| ground.grid().is_none());
        let mut this = Self {
            def,
            specs,
            rate,
            is_open_ground,
            symbols,
            script: Script::default(),
            expressions: ScriptExpressions::new(),
        };
        this.kinds(problems);
        this.script.sides = this.each_named("sides", &def.sides, problems, Self::side);
        this.script.spawns = this.each("spawns", &def.spawns, problems, Self::spawn);
        let population =
            this.script.spawns.iter().map(|spawn| u64::from(spawn.count)).sum::<u64>() + def.sides.len() as u64;
        if population > MAX_POPULATION.into() {
            let message = format!("these make {population} entities, and the most is {MAX_POPULATION}");
            problems.report_at("spawns", Problem::new(message));
        }
        this.timeline(problems);
        (this.symbols, this.script, this.expressions)
    }

    pub(super) fn each<D, T>(
        &mut self,
        key: &str,
        list: &[D],
        problems: &mut Problems,
        compile: impl Fn(&mut Self, &D, &mut Problems) -> T,
    ) -> Vec<T> {
        problems
            .at(key, |p| list.iter().enumerate().map(|(index, def)| p.at(index, |p| compile(self, def, p))).collect())
    }

    pub(super) fn each_named<D, T>(
        &mut self,
        key: &str,
        named: &IndexMap<String, D>,
        problems: &mut Problems,
        compile: impl Fn(&mut Self, &str, &D, &mut Problems) -> T,
    ) -> Vec<T> {
        problems.at(key, |p| named.iter().map(|(name, def)| p.at(name, |p| compile(self, name, def, p))).collect())
    }

    /// The expression at `key`.
    pub(super) fn quantity(&mut self, key: &str, formula: &Formula, ty: Type, problems: &mut Problems) -> Quantity {
        // A constant needs no expression, unless it is a name: the engine must know the text of those.
        if let Some(value) = formula.constant().ok().filter(|value| value.type_of() == Some(ty) && ty != Type::Id) {
            return Quantity::Fixed(value);
        }
        let path = problems.at(key, |problems| problems.path().to_vec());
        let name = format!("scenario {}", Problem { path: path.clone(), ..Problem::default() });
        self.expressions.insert(
            name.clone(),
            (path, ExpressionDef { value: formula.clone(), ty: Some(ty), ..ExpressionDef::default() }),
        );
        Quantity::Read { name, text: formula.0.clone() }
    }

    pub(super) fn optional(
        &mut self,
        key: &str,
        formula: &Option<Formula>,
        ty: Type,
        problems: &mut Problems,
    ) -> Option<Quantity> {
        formula.as_ref().map(|formula| self.quantity(key, formula, ty, problems))
    }

    pub(super) fn values(&mut self, def: &AttributesDef, problems: &mut Problems) -> AttributeValues {
        let value = |this: &mut Self, name: &str, formula, problems: &mut Problems| {
            let known = || this.symbols.layout.iter().map(|(_, name, _)| name);
            let found = this.symbols.layout.find(name).ok_or_else(|| Problem::unknown("attribute", name, known()));
            let (attribute, ty) = problems.take(name, found)?;
            if name == "solid" && this.is_open_ground {
                problems.report_at(name, no_cells());
            }
            Some((attribute, this.optional(name, formula, ty, problems).unwrap_or(Quantity::Fixed(Value::Missing))))
        };
        problems.at("attributes", |p| def.iter().filter_map(|(name, formula)| value(self, name, formula, p)).collect())
    }

    pub(super) fn spawn(&mut self, def: &SpawnDef, problems: &mut Problems) -> Spawn {
        let kind = self.find_kind("kind", &def.kind, problems);
        let count = def.count.map_or(1, |count| whole("count", count, 0..=MAX_POPULATION, problems));
        if let Some(side) = def.side.as_ref().filter(|side| !self.def.sides.contains_key(*side)) {
            problems.report_at("side", Problem::unknown("side", side, self.def.sides.keys().map(String::as_str)));
        }
        if def.name.is_some() && count > 1 {
            problems.report_at("name", Problem::new(format!("a name is for one entity, and this spawns {count}")));
        }
        if def.around.is_some() && def.at.is_some() {
            problems.report_at("around", Problem::new("give `at` or `around`, not both"));
        }
        if def.scatter.is_some() && def.at.is_none() && def.around.is_none() {
            problems.report_at("scatter", Problem::new("`scatter` needs `at` or `around`"));
        }
        Spawn {
            kind: kind.unwrap_or_default(),
            count,
            at: self.optional("at", &def.at, Type::Position, problems),
            around: def.around.as_ref().and_then(|kind| self.find_kind("around", kind, problems)),
            scatter: self.optional("scatter", &def.scatter, Type::Number, problems),
            side: def.side.clone(),
            needs_and_traits: self.needs_and_traits(&def.needs, &def.traits, problems),
            owner: self.optional("owner", &def.owner, Type::Id, problems),
            orders: self.orders(&def.orders, problems),
            name: def.name.as_ref().map(|name| self.name_index(name)),
            values: self.values_over(kind, &def.attributes, problems),
        }
    }

    fn side(&mut self, name: &str, def: &SideDef, problems: &mut Problems) -> ScriptSide {
        let kind = def.kind.as_ref().and_then(|kind| self.find_kind("kind", kind, problems));
        let at = self.optional("at", &def.at, Type::Position, problems);
        ScriptSide { kind, name: self.name_index(name), at, values: self.values_over(kind, &def.attributes, problems) }
    }

    fn kinds(&mut self, problems: &mut Problems) {
        self.each_named("kinds", &self.def.kinds, problems, |this, name, def, problems| {
            let kind = this.kind(name, def, problems);
            this.script.kinds.push(kind);
        });
        let bare = self.symbols.kinds.values().skip(self.def.kinds.len());
        self.script.kinds.extend(bare.map(|name| ScriptKind { spec: name.clone(), values: AttributeValues::new() }));
    }

    fn kind(&mut self, name: &str, def: &KindDef, problems: &mut Problems) -> ScriptKind {
        let earlier = || self.def.kinds.keys().take(self.script.kinds.len()).map(String::as_str);
        let parent = def.extends.as_ref().and_then(|parent| {
            let index = self.def.kinds.get_index_of(parent).filter(|&index| index < self.script.kinds.len());
            problems.take("extends", index.ok_or_else(|| Problem::unknown("earlier kind", parent, earlier())))
        });
        let SpecsDef { brains, objects, .. } = self.specs;
        let mut check = |key, given: &String, defined: &IndexMap<String, _>| {
            if !defined.contains_key(given) {
                problems.report_at(key, Problem::unknown(key, given, defined.keys().map(String::as_str)));
            }
            given.clone()
        };
        let spec = match (&def.brain, &def.object, parent) {
            (Some(_), Some(_), _) => {
                problems.report_at("object", Problem::new("a kind has a brain or an object, not both"));
                String::new()
            }
            (Some(brain), ..) => check("brain", brain, brains),
            (_, Some(object), _) => check("object", object, objects),
            _ if brains.contains_key(name) || objects.contains_key(name) => name.to_owned(),
            (.., Some(parent)) => self.script.kinds[parent].spec.clone(),
            _ => {
                let mut problem =
                    Problem::unknown("brain or object", name, brains.keys().chain(objects.keys()).map(String::as_str));
                problem.help = problem
                    .help
                    .filter(|help| help.starts_with("did"))
                    .or(Some("define it in the specs, or say which `brain` or `object` this kind has".to_owned()));
                def.extends.is_none().then(|| problems.report(problem));
                String::new()
            }
        };
        ScriptKind { spec, values: self.values_over(parent.map(|parent| parent as u32), &def.attributes, problems) }
    }

    fn values_over(&mut self, kind: Option<u32>, def: &AttributesDef, problems: &mut Problems) -> AttributeValues {
        let own = self.values(def, problems);
        let values = overlay(kind.map_or(&[], |kind| &self.script.kinds[kind as usize].values), own);
        in_dependency_order(values, &self.symbols.layout)
    }

    fn find_kind(&self, key: &str, name: &str, problems: &mut Problems) -> Option<u32> {
        let kinds = &self.symbols.kinds;
        let found = kinds.get_index_of(&Entity::named(name)).map(|index| index as u32);
        problems.take(key, found.ok_or_else(|| Problem::unknown("kind", name, kinds.values().map(String::as_str))))
    }

    fn name_index(&self, name: &str) -> u32 {
        self.symbols.names.get_index_of(name).expect("every name was gathered") as u32
    }
}

pub(super) fn no_cells() -> Problem {
    Problem::new("open ground has no cells to block").help(r#"use a map such as {"generate": {"obstacles": 0}}"#)
}

/// The number, if it is in range. Otherwise it reports a problem and returns the start of the range.
pub(super) fn number(step: impl Into<Step>, given: Number, range: RangeInclusive<f64>, problems: &mut Problems) -> f64 {
    if range.contains(&given.0) {
        return given.0;
    }
    problems.report_at(
        step,
        Problem::new(format!("this must be from {} to {}, not {}", range.start(), range.end(), given.0)),
    );
    *range.start()
}

/// Like [`number`], rounded to the nearest.
pub(crate) fn whole(step: impl Into<Step>, given: Number, range: RangeInclusive<u32>, problems: &mut Problems) -> u32 {
    number(step, Number(given.0.round()), f64::from(*range.start())..=f64::from(*range.end()), problems) as u32
}
