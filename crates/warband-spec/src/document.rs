use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use crate::diagnostic::Diagnostics;
use crate::expand::Expander;
use crate::node::{JsonNode, ObjectMembers, SharedStr};
use crate::overrides::Overrides;
use crate::parse;

/// JSON in which every key and value knows its file and place.
///
/// Errors that leave the rest readable, such as a duplicate key, are kept and handed over by [`read`](Self::read),
/// so that one run reports them all.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) root: JsonNode,
    /// How many values were written, before any were added by expansion.
    pub(crate) written: usize,
    pub(crate) found: Diagnostics,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) sought: Vec<PathBuf>,
    /// The values of the top-level parameters.
    pub(crate) params: ObjectMembers,
    /// The section and name of each definition that another extends or uses.
    pub(crate) used: HashSet<(SharedStr, SharedStr)>,
    /// The names of the definitions that were left out for being abstract.
    pub(crate) abstracts: HashSet<SharedStr>,
    /// The keys of the objects that reading dropped, such as the definitions in a misspelt section.
    pub(crate) dropped: HashSet<SharedStr>,
    /// Whether a file could not be read, so that a name which seems unknown may be defined after all.
    pub(crate) incomplete: bool,
}

impl Document {
    pub(crate) fn new(root: JsonNode, found: Diagnostics) -> Self {
        let (files, sought, params, used, abstracts, dropped) = Default::default();
        Self {
            written: root.weight as usize,
            root,
            found,
            files,
            sought,
            params,
            used,
            abstracts,
            dropped,
            incomplete: false,
        }
    }

    /// Reads one file. Fails if it cannot be read or is not JSON.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let document = Self::parse(&name, &parse::read_text(path, &name)?)?;
        Ok(Self { files: vec![path.to_owned()], ..document })
    }

    /// Reads a text, which messages call `name`. Fails if it is not JSON.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostics> {
        let (mut root, found) = parse::parse(name, text)?;
        root.remove("$schema");
        Ok(Self::new(root, found))
    }

    /// The errors found so far.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.found
    }

    /// The files that were read, or tried, in order: the ones to watch for changes.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Every file and folder that a spec set looked for, even those that are missing.
    pub fn sought(&self) -> &[PathBuf] {
        &self.sought
    }

    /// The top-level keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.root.members().into_iter().flat_map(ObjectMembers::keys).map(|key| &**key)
    }

    /// Takes the value of a top-level key out, as a document of its own that keeps its places.
    ///
    /// Take inline spec sections before [`apply_params`](Self::apply_params): they have parameters of their own.
    pub fn take(&mut self, key: &str) -> Option<Self> {
        self.root.remove(key).map(|root| Self::new(root, self.found.clone()))
    }

    /// Takes out the top-level `"params"`, applies `overrides` to them, and puts their values in for each `$name`.
    pub fn apply_params(&mut self, overrides: &Overrides) {
        let mut expander = Expander::new(self);
        expander.declare_globals(self.root.remove("params").as_ref(), overrides, &Overrides::new());
        self.root = expander.plain(&self.root);
        expander.finish(self);
    }

    /// The values of the top-level parameters once applied, to pass to [`SpecSet::shared`](crate::SpecSet::shared).
    pub fn params(&self) -> Overrides {
        Overrides::from_members(&self.params)
    }

    /// Whether another definition of a spec set extends or uses this one.
    pub fn is_used(&self, section: &str, name: &str) -> bool {
        self.used.contains(&(SharedStr::from(section), SharedStr::from(name)))
    }
}
