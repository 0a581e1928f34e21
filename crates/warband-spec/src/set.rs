use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::document::Document;
use crate::expand::Expander;
use crate::files::{GivenTexts, IncludedFiles};
use crate::includes::{IncludeGraph, IncludedFile};
use crate::node::{JsonKind, JsonNode, ObjectMembers};
use crate::overrides::Overrides;
use crate::parse::insert_once;
use crate::source::{SourceSpan, SourceText};

/// Where the definitions of a game come from. Keep it to [`load`](Self::load) them again when a file changes.
///
/// Each source is an object of sections, and each section an object of named definitions.
#[derive(Clone, Debug, Default)]
pub struct SpecSet {
    sources: Vec<SpecSource>,
    overrides: Overrides,
    shared: Overrides,
}

#[derive(Clone, Debug)]
enum SpecSource {
    Path(PathBuf),
    Text { name: String, text: String },
    Inline(Box<Document>),
}

impl SpecSet {
    /// Begins a path into the specs that are built in, such as `stock:squads` or `stock:factions/war.json`.
    pub const STOCK: &str = "stock:";

    /// A set with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or the `.json` and `.jsonc` files in and under a folder. Either may be of the [stock](Self::STOCK).
    #[must_use]
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.push(SpecSource::Path(path.as_ref().to_owned()));
        self
    }

    /// Adds each of several files and folders.
    #[must_use]
    pub fn paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        paths.into_iter().fold(self, Self::path)
    }

    /// Adds a text, which messages call `name`.
    #[must_use]
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources.push(SpecSource::Text { name: name.into(), text: text.into() });
        self
    }

    /// Adds sections that were written inside another file, from [`Document::take`].
    #[must_use]
    pub fn inline(mut self, sections: Document) -> Self {
        self.sources.push(SpecSource::Inline(Box::new(sections)));
        self
    }

    /// Sets global parameters. A name that is not declared is an error.
    #[must_use]
    pub fn overrides(mut self, overrides: Overrides) -> Self {
        self.overrides.values.extend(overrides.values);
        self
    }

    /// Passes on a scenario's parameters: each sets the global one of its name, or else becomes one.
    /// [`overrides`](Self::overrides) win over these.
    #[must_use]
    pub fn shared(mut self, params: Overrides) -> Self {
        self.shared.values.extend(params.values);
        self
    }

    /// Reads and merges everything, and builds each definition. [`Document::read`] hands over the errors.
    #[must_use]
    pub fn load(&self) -> Document {
        let mut files = self.gather();
        let mut includes = IncludeGraph::take_from(&mut files.documents);
        let mut document = merge(files);
        let params = JsonNode::object(&document.root.span, includes.merged_params(&mut document.found));
        document.written += params.weight as usize;
        let mut expander = Expander::new(&document);
        expander.declare_globals(Some(&params), &self.overrides, &self.shared);
        let (sections, abstracts) = expander.build_sections(document.root.members().cloned().unwrap_or_default());
        if !expander.found.has_errors() {
            includes.warn_of_misspellings(&expander.used_params, &mut expander.found);
        }
        document.root = JsonNode::object(&document.root.span, sections);
        expander.finish(&mut document);
        Document { abstracts, ..document }
    }

    fn gather(&self) -> IncludedFiles {
        let paths =
            self.sources.iter().filter_map(|part| if let SpecSource::Path(path) = part { Some(&**path) } else { None });
        let mut given = GivenTexts::default();
        for part in &self.sources {
            if let SpecSource::Text { name, text } = part {
                given.insert(name, text);
            }
        }
        let mut spec_files = IncludedFiles::within(paths);
        for part in &self.sources {
            match part {
                SpecSource::Path(path) => spec_files.add_path(path),
                SpecSource::Inline(document) => spec_files.add_document(Document::clone(document), &mut given),
                SpecSource::Text { name, .. } => spec_files.add_text(name, &mut given),
            }
        }
        spec_files
    }
}

fn merge(spec_files: IncludedFiles) -> Document {
    let mut sections = ObjectMembers::default();
    let mut found = spec_files.failures;
    let incomplete = found.has_errors();
    let first = spec_files.documents.first().map(|file| file.document.root.span.clone());
    for IncludedFile { document, .. } in spec_files.documents {
        found.extend(document.found);
        match document.root.kind {
            JsonKind::Object(file) => merge_file(&mut sections, Arc::unwrap_or_clone(file), &mut found),
            JsonKind::Broken => {}
            _ => found.error(&document.root.span, document.root.wrong_type("an object of sections")),
        }
    }
    for section in sections.values_mut() {
        // Measures the section again, now that it has grown.
        section.value = JsonNode::new(&section.value.span, section.value.kind.clone());
    }
    let span = first.unwrap_or_else(|| SourceSpan::new(&SourceText::new("<specs>", ""), 0..0));
    Document {
        files: spec_files.files,
        sought: spec_files.sought,
        incomplete,
        ..Document::new(JsonNode::object(&span, sections), found)
    }
}

fn merge_file(sections: &mut ObjectMembers, file: ObjectMembers, found: &mut Diagnostics) {
    for (name, section) in file {
        match (sections.get_mut(&name).map(|known| &mut known.value.kind), section.value.members()) {
            (Some(JsonKind::Object(known)), Some(definitions)) => {
                for (name, definition) in definitions {
                    insert_once(Arc::make_mut(known), name.clone(), definition.clone(), found);
                }
            }
            (Some(JsonKind::Object(_)), None) => {
                found.error(&section.value.span, section.value.wrong_type("an object of named definitions"));
            }
            _ => insert_once(sections, name, section, found),
        }
    }
}
