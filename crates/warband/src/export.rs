//! A registry's names without its code, for checking specs apart from the game.

use std::path::Path;

use serde::{Deserialize, Serialize};
use warband_core::Value;
use warband_expr::{Address, Vocabulary, Word, World};
use warband_spec::{Diagnostics, Document, SpecSet};

use crate::{Registry, Specs};

/// What [`Registry::export`] wrote: enough to check specs as the game would, but not to run them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportedRegistry {
    vocabulary: Vocabulary,
    curves: Vec<String>,
}

impl<W: World + ?Sized, C> Registry<W, C> {
    /// Its names and signatures as JSON, for `warband check --registry`.
    pub fn export(&self) -> String {
        let curves = self.curves.names().map(str::to_owned).collect();
        let exported = ExportedRegistry { vocabulary: portable(self.vocabulary()), curves };
        serde_json::to_string_pretty(&exported).expect("every key is a text") + "\n"
    }
}

impl ExportedRegistry {
    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Document::load(path)?.read().into_result()
    }

    /// The errors that the game would give for these specs, or else their [warnings](Specs::warnings) and the
    /// definitions that nothing uses.
    pub fn check(&self, set: &SpecSet) -> Diagnostics {
        let mut registry = Registry::<()>::new();
        *registry.vocabulary_mut() = portable(&self.vocabulary);
        self.curves.iter().for_each(|name| registry.curve(name, |x| x));
        let mut document = set.load();
        match Specs::from_document(&mut document, &registry) {
            Ok(specs) => {
                let mut warnings = document.diagnostics().clone();
                warnings.extend(document.locate_warnings(specs.warnings().into_iter().chain(document.unused(None))));
                warnings
            }
            Err(errors) => errors,
        }
    }
}

/// The same names, each with an address of its own, and with defaults that JSON can hold.
fn portable(vocabulary: &Vocabulary) -> Vocabulary {
    let mut copy = vocabulary.clone();
    for word in [Word::Input, Word::Fetcher, Word::Handler] {
        for (index, (name, signature)) in (0..).zip(vocabulary.all(word)) {
            let signature = copy.define(word, name, signature.clone());
            signature.address = Address { source: 0, index };
            for default in signature.params.iter_mut().filter_map(|param| param.default.as_mut()) {
                *default = match *default {
                    Value::Number(number) if !number.is_finite() => Value::Missing,
                    Value::Position(at) if !(at.x.is_finite() && at.y.is_finite()) => Value::Missing,
                    plain => plain,
                };
            }
        }
    }
    copy
}
