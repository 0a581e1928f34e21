//! What the specs say of needs and traits.

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use warband_core::{Name, Problem, Problems, Type};
use warband_expr::{Signature, Vocabulary};
use warband_world::{ByKind, KindId, Rules, SystemId};

use super::def::{CompiledNeed, LARGEST};
use super::{NeedChangeDef, NeedDef, TRAIT};
use crate::Span;
use crate::tables::stamp;

/// A kind's needs and traits, by their places in the specs.
#[derive(Clone, Default)]
pub(super) struct KindNeeds {
    pub(super) needs: Vec<u32>,
    pub(super) traits: Vec<(u32, Span)>,
}

/// The needs and traits of a set of specs.
#[derive(Clone, Default)]
pub struct NeedDefs {
    pub(super) needs: Vec<CompiledNeed>,
    need_names: Vec<String>,
    pub(super) traits: IndexSet<String>,
    pub(super) trait_names: Vec<Name>,
    kinds: ByKind<KindNeeds>,
    /// By the name of an action.
    pub(super) changes: HashMap<Name, Vec<(u32, NeedChangeDef)>>,
    /// A hash of all that decides when needs cross marks.
    pub(super) fingerprint: u64,
}

impl NeedDefs {
    /// Adds an input for the need at this place in the specs.
    pub fn declare_need(index: usize, name: &str, vocabulary: &mut Vocabulary) -> Result<(), Problem> {
        vocabulary.list("need", [name]);
        vocabulary.declare(name, Signature::attribute(SystemId::Needs.source(), index as u32, Type::Number))
    }

    /// Adds an input for a trait. They are numbered in the order in which kinds first have them.
    pub fn declare_trait(index: usize, name: &str, vocabulary: &mut Vocabulary) -> Result<(), Problem> {
        vocabulary.declare(name, Signature::attribute(SystemId::Needs.source(), TRAIT | index as u32, Type::Number))
    }

    /// Checks the section `needs`.
    pub fn new(defs: &IndexMap<String, NeedDef>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let compile = |(name, def): (&String, _)| problems.at(name, |p| CompiledNeed::compile(name, def, rules, p));
        let needs = defs.iter().map(compile).collect();
        let mut all = Self { needs, need_names: defs.keys().cloned().collect(), ..Self::default() };
        for (name, NeedDef { start, rate, min, max, marks }) in defs {
            stamp(&mut all.fingerprint, &(name, start.map(|start| (start.0, start.1)), &rate.0, min, max, marks));
        }
        all
    }

    /// Checks a kind's `needs` and `traits`.
    pub fn compile_kind(
        &mut self,
        kind: KindId,
        needs: &[String],
        traits: &IndexMap<String, Span>,
        problems: &mut Problems,
    ) {
        if needs.is_empty() && traits.is_empty() {
            return;
        }
        let find = |(index, name): (usize, &String)| problems.at("needs", |p| p.take(index, self.find_need(name)));
        let needs: IndexSet<u32> = needs.iter().enumerate().filter_map(find).collect();
        let number = |(name, span): (&String, &Span)| {
            (self.traits.insert_full(name.clone()).0 as u32, problems.at("traits", |p| span.check(name, p)))
        };
        let of_kind = KindNeeds { needs: needs.into_iter().collect(), traits: traits.iter().map(number).collect() };
        self.trait_names.extend(self.traits[self.trait_names.len()..].iter().map(|name| Name::new(name)));
        self.kinds[kind] = of_kind;
    }

    /// Checks an action's `needs`.
    pub fn compile_action(&mut self, action: &str, defs: &IndexMap<String, NeedChangeDef>, problems: &mut Problems) {
        for (name, &change) in defs {
            problems.at(name, |problems| {
                problems.in_range("rate", change.rate, -LARGEST, LARGEST);
                problems.in_range("done", change.done, -LARGEST, LARGEST);
            });
            if let Some(need) = problems.take(name, self.find_need(name)) {
                self.changes.entry(Name::new(action)).or_default().push((need, change));
                stamp(&mut self.fingerprint, &(action, name, change.rate, change.done));
            }
        }
    }

    pub(super) fn find_need(&self, name: &str) -> Result<u32, Problem> {
        let unknown = || Problem::unknown("need", name, self.need_names.iter().map(String::as_str));
        self.index_of(Name::new(name)).ok_or_else(unknown)
    }

    pub(super) fn index_of(&self, name: Name) -> Option<u32> {
        self.needs.iter().position(|need| need.name == name).map(|index| index as u32)
    }

    #[inline]
    pub(super) fn of_kind(&self, kind: KindId) -> &KindNeeds {
        &self.kinds[kind]
    }
}
