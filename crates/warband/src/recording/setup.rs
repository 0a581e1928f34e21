//! What holds for as long as an engine keeps its specs: their text, and the names that its game has registered.

use serde::{Deserialize, Serialize};
use warband_core::Type;
use warband_expr::{Accepts, Column, Signature, Source, Vocabulary, Word};
use warband_spec::Document;

use super::curves::{CurveLog, CurveTable};

/// All of a game's specs and registry that does not depend on its types.
#[derive(Clone, Copy)]
pub(crate) struct SpecsView<'a> {
    pub(crate) document: Option<&'a Document>,
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) curves: &'a [CurveLog],
}

impl<'a> SpecsView<'a> {
    pub(super) fn document(self) -> Result<&'a Document, String> {
        self.document.ok_or_else(|| "a recording holds its specs as JSON, and these were built in Rust".to_owned())
    }
}

/// An input or a fetcher is known in a recording by its place in the vocabulary.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    /// The version of Warband that made it.
    pub(super) version: String,
    pub(super) specs: String,
    pub(super) vocabulary: Vocabulary,
    /// For each input, whether the game stores it as a column.
    are_columns: Vec<bool>,
    pub(super) has_row_ids: bool,
    pub(super) curves: Vec<CurveTable>,
}

/// How an input is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InputForm {
    /// Whole, as the game stores it.
    Column,
    /// A closure of one entity, which is read for everyone in the engine.
    Attribute,
    /// A closure with no arguments, which is read once a tick.
    Global,
    /// Only what the engine asks of it.
    Other,
}

impl Setup {
    pub(super) fn new(specs: SpecsView<'_>, source: &dyn Source) -> Result<Self, String> {
        let is_column = |signature: &Signature| {
            let stored = source.column(signature.address.index).map(|column| match column {
                Column::Numbers(_) => Type::Number,
                Column::Bools(_) => Type::Bool,
                Column::Ids(_) => Type::Id,
                Column::Positions(_) => Type::Position,
            });
            stored == Some(type_of(signature))
        };
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            specs: specs.document()?.to_json(),
            are_columns: specs.vocabulary.all(Word::Input).map(|(_, signature)| is_column(signature)).collect(),
            vocabulary: specs.vocabulary.clone(),
            has_row_ids: source.row_ids().is_some(),
            curves: specs.curves.iter().map(CurveLog::table).collect(),
        })
    }

    /// Each input's name, signature, type and form.
    pub(super) fn inputs(&self) -> impl Iterator<Item = (&str, &Signature, Type, InputForm)> {
        self.vocabulary.all(Word::Input).enumerate().map(|(number, (name, signature))| {
            let form = match &signature.params[..] {
                [] => InputForm::Global,
                [of] if of.accepts != Accepts::Value(Type::Id) => InputForm::Other,
                [_] if self.are_columns.get(number) == Some(&true) => InputForm::Column,
                [_] => InputForm::Attribute,
                _ => InputForm::Other,
            };
            (name, signature, type_of(signature), form)
        })
    }
}

fn type_of(input: &Signature) -> Type {
    input.gives.as_ref().and_then(Accepts::type_of).unwrap_or(Type::Number)
}

/// The type of the column that holds an input's values. A closure's booleans may be missing, so they are numbers.
pub(super) fn stored_type(ty: Type, form: InputForm) -> Type {
    if ty == Type::Bool && form != InputForm::Column { Type::Number } else { ty }
}
