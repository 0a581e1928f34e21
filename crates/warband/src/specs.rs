use std::path::PathBuf;
use std::sync::Arc;

use warband_core::{Config, Problem, host};
use warband_expr::World;
use warband_spec::{Diagnostics, Document, SpecSet};

use crate::Registry;
use crate::compile::{Compiled, SpecsDef};
use crate::recording::SpecsView;

/// Behaviour definitions, checked against a game's [`Registry`]. Cheap to clone.
pub struct Specs<W: World + ?Sized, C = ()>(Arc<CheckedSpecs<W, C>>);

struct CheckedSpecs<W: World + ?Sized, C> {
    registry: Registry<W, C>,
    def: SpecsDef,
    compiled: Arc<Compiled>,
    files: Vec<PathBuf>,
    /// The JSON of `def`, unless that was built in Rust.
    document: Option<Document>,
    /// Where it came from, if that can be read again.
    sources: Option<SpecSet>,
}

impl<W: World + ?Sized, C> Specs<W, C> {
    /// Loads a JSON file, or all those in and under a folder.
    pub fn load(path: impl Into<PathBuf>, registry: &Registry<W, C>) -> Result<Self, Diagnostics> {
        Self::from_set(SpecSet::new().path(path.into()), registry)
    }

    /// Reads JSON from a text.
    pub fn parse(json: &str, registry: &Registry<W, C>) -> Result<Self, Diagnostics> {
        Self::from_set(SpecSet::new().text("specs", json), registry)
    }

    /// Loads any mix of files, folders and texts, with parameters.
    pub fn from_set(set: SpecSet, registry: &Registry<W, C>) -> Result<Self, Diagnostics> {
        Ok(Self::from_document(&mut set.load(), registry)?.with(|specs| specs.sources = Some(set)))
    }

    pub(crate) fn from_document(document: &mut Document, registry: &Registry<W, C>) -> Result<Self, Diagnostics> {
        let reading = document.read::<SpecsDef>();
        let mut diagnostics = reading.diagnostics;
        let Some(def) = reading.value else { return Err(diagnostics) };
        match Self::check(def, document.files().to_vec(), registry) {
            Ok(specs) if !diagnostics.has_errors() => return Ok(specs.read_from(document.clone())),
            Ok(_) => {}
            Err(problems) => diagnostics.extend(document.locate(problems)),
        }
        Err(diagnostics)
    }

    /// Checks definitions that were built in Rust.
    pub fn new(def: SpecsDef, registry: &Registry<W, C>) -> Result<Self, Diagnostics> {
        Self::check(def, Vec::new(), registry).map_err(|problems| {
            let mut diagnostics = Diagnostics::default();
            problems.iter().for_each(|problem| diagnostics.extend(Diagnostics::in_file("specs", problem.to_string())));
            diagnostics
        })
    }

    /// The definitions.
    pub fn definitions(&self) -> &SpecsDef {
        &self.0.def
    }

    /// The files that were read: the ones to watch for changes.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// The specs that their files hold now, with each definition in `edits` in place of the one of its name. Specs that
    /// came from no file stay as they are but for the edits.
    pub fn edited(&self, edits: &[Document]) -> Result<Self, Diagnostics> {
        let CheckedSpecs { registry, document, sources, .. } = &*self.0;
        let document = sources.as_ref().map(SpecSet::load).or_else(|| document.clone());
        let mut document = document.ok_or_else(|| Diagnostics::in_file("specs", "they were not read from JSON"))?;
        edits.iter().for_each(|edit| document.overlay(edit));
        Ok(Self::from_document(&mut document, registry)?.with(|specs| specs.sources.clone_from(sources)))
    }

    /// Says which JSON [checked](Self::check) definitions were read from, so that recordings can hold it.
    ///
    /// # Panics
    /// If the specs have been cloned.
    #[must_use]
    pub fn read_from(self, document: Document) -> Self {
        self.with(|specs| specs.document = Some(document))
    }

    fn with(mut self, change: impl FnOnce(&mut CheckedSpecs<W, C>)) -> Self {
        change(Arc::get_mut(&mut self.0).expect("the specs are new"));
        self
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn view(&self) -> SpecsView<'_> {
        let CheckedSpecs { registry, document, .. } = &*self.0;
        SpecsView { document: document.as_ref(), vocabulary: registry.vocabulary(), curves: &registry.curve_logs }
    }

    pub(crate) fn registry(&self) -> &Registry<W, C> {
        &self.0.registry
    }

    /// The definitions with times in ticks and budgets as configured.
    pub(crate) fn compiled(&self, config: &Config) -> Arc<Compiled> {
        self.compiled_after(&[], config).expect("whether specs are sound does not depend on the configuration")
    }

    /// The same, with the channels of earlier specs under the numbers that they had, so that tickets stay good.
    pub(crate) fn compiled_after(&self, channels: &[String], config: &Config) -> Result<Arc<Compiled>, Problem> {
        let CheckedSpecs { registry, def, compiled, .. } = &*self.0;
        let rules = &compiled.rules;
        if rules.config == (Config { seed: rules.config.seed, ..config.clone() })
            && rules.channels.starts_with(channels)
        {
            return Ok(compiled.clone());
        }
        let compiled =
            host::isolated(0, || Compiled::new(def, channels, registry.vocabulary(), &registry.curves, config));
        compiled.map(Arc::new).map_err(|mut problems| problems.swap_remove(0))
    }

    /// Checks definitions that a loader of the game's own has read from `files`, for it to place the problems.
    pub fn check(def: SpecsDef, files: Vec<PathBuf>, registry: &Registry<W, C>) -> Result<Self, Vec<Problem>> {
        let compiled = Arc::new(host::isolated(0, || {
            Compiled::new(&def, &[], registry.vocabulary(), &registry.curves, &Config::default())
        })?);
        Ok(Self(Arc::new(CheckedSpecs {
            registry: registry.clone(),
            def,
            compiled,
            files,
            document: None,
            sources: None,
        })))
    }
}

impl<W: World + ?Sized, C> Clone for Specs<W, C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<W: World + ?Sized, C> std::fmt::Debug for Specs<W, C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Specs").field("files", &self.0.files).finish_non_exhaustive()
    }
}
