//! The spec file that holds the tuned values.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use warband::loader::Document;
use warband::{Overrides, SpecSet};
use warband_sim::Scenario;

use super::plan::Subject;
use super::scenario::TunedScenario;
use crate::destination::{self, canonical};
use crate::error::CliError;

/// A file's parameters win only over those of the files that it includes, so it includes those that declare them.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(default, skip_serializing_if = "IndexSet::is_empty")]
    include: IndexSet<String>,
    #[serde(default)]
    params: IndexMap<String, Value>,
}

impl Contents {
    /// A file with comments or definitions gives `None`, since to write it anew would lose them.
    fn read(path: &Path) -> Option<Self> {
        let text = std::fs::read_to_string(path).ok()?;
        let mut contents: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        if let Some(one @ Value::String(_)) = contents.get_mut("include") {
            *one = vec![one.take()].into();
        }
        serde_json::from_value(contents).ok()
    }
}

pub(super) struct ValuesFile<'a> {
    path: &'a Path,
    contents: Contents,
    /// Whether the file is there and holds only values. Those that are not tuned now are then kept.
    pub(super) is_update: bool,
    /// The tuned parameters that the scenario itself sets, over which no spec file wins.
    pub(super) overruled: Vec<String>,
}

impl<'a> ValuesFile<'a> {
    pub(super) fn new(path: &'a Path, subject: &Subject, scenario: Option<&TunedScenario>) -> Result<Self, CliError> {
        let earlier = Contents::read(path);
        let mut file =
            Self { path, is_update: earlier.is_some(), contents: earlier.unwrap_or_default(), overruled: Vec::new() };
        let Some(scenario) = scenario else { return Ok(file) };
        let own_path = canonical(path);
        let mut own = Document::load(&scenario.path)?;
        own.take("define");
        own.apply_params(&Overrides::new());
        let declared = Scenario::spec_document(&scenario.path, &scenario.options)?.params();
        for name in &subject.parameters {
            match declared.file(name).filter(|&it| own.params().file(name).is_none() && Path::new(it) != scenario.path)
            {
                None => file.overruled.push(name.clone()),
                Some(stock) if stock.starts_with(SpecSet::STOCK) => _ = file.contents.include.insert(stock.to_owned()),
                Some(other) if canonical(other.as_ref()) == own_path => {}
                Some(other) => _ = file.contents.include.insert(relative(&own_path, &canonical(other.as_ref()))),
            }
        }
        Ok(file)
    }

    pub(super) fn write(mut self, values: IndexMap<&str, Value>) -> Result<(), CliError> {
        self.contents.params.extend(values.into_iter().map(|(name, value)| (name.to_owned(), value)));
        destination::replace(self.path, |file| writeln!(file, "{}", serde_json::to_string_pretty(&self.contents)?))
    }
}

/// The path by which `file` includes `other`.
fn relative(file: &Path, other: &Path) -> String {
    let path: PathBuf =
        file.parent().and_then(|folder| pathdiff::diff_paths(other, folder)).unwrap_or_else(|| other.to_owned());
    path.to_string_lossy().replace('\\', "/")
}
