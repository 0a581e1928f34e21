//! Finding and reading the files of a spec set, without leaving its roots.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use hashbrown::HashSet;
use indexmap::IndexSet;
use warband_core::Problem;

use crate::diagnostic::{Diagnostics, Location};
use crate::document::Document;
use crate::includes::SpecFile;
use crate::node::JsonNode;
use crate::parse::read_text;
use crate::set::SpecSet;
use crate::source::SourceSpan;
use crate::{advice, limits};

/// A file or folder still to be read.
struct PendingPath {
    /// The path as the user would write it.
    shown: PathBuf,
    path: PathBuf,
    /// The `include` that names it.
    named_at: Option<SourceSpan>,
}

/// The named texts of a spec set.
#[derive(Default)]
pub(crate) struct GivenTexts<'a> {
    /// Their names, and the folders that those are in.
    paths: HashSet<PathBuf>,
    unread: BTreeMap<PathBuf, Vec<(&'a str, &'a str)>>,
}

impl<'a> GivenTexts<'a> {
    pub(crate) fn insert(&mut self, name: &'a str, text: &'a str) {
        self.paths.extend(Path::new(name).ancestors().map(normalized));
        self.unread.entry(normalized(Path::new(name))).or_default().push((name, text));
    }

    fn first_unread_in(&self, path: &Path) -> Option<PathBuf> {
        self.unread.range(path.to_owned()..).next().map(|(first, _)| first).filter(|it| it.starts_with(path)).cloned()
    }
}

/// The documents of a spec set, each without its `"include"`.
#[derive(Default)]
pub(crate) struct SpecFiles {
    pub(crate) documents: Vec<SpecFile>,
    pub(crate) files: Vec<PathBuf>,
    /// Every file and folder that was looked for, found or not.
    pub(crate) sought: Vec<PathBuf>,
    /// Why something could not be read at all.
    pub(crate) failures: Diagnostics,
    roots: HashSet<PathBuf>,
    seen: HashSet<PathBuf>,
    /// A stack: the last is read first.
    pending: Vec<PendingPath>,
    bytes: usize,
    texts: usize,
    entries: usize,
    /// Files reached, and files or folders reached again.
    files_met: usize,
}

impl SpecFiles {
    /// An empty set that may read in these folders and in the folders of these files.
    pub(crate) fn within<'a>(paths: impl Iterator<Item = &'a Path>) -> Self {
        let root = |path: PathBuf| if path.is_dir() { Some(path) } else { path.parent().map(Path::to_owned) };
        Self { roots: paths.filter_map(|path| root(path.canonicalize().ok()?)).collect(), ..Self::default() }
    }

    /// Reads a file or a folder, and all that they include.
    pub(crate) fn add_path(&mut self, path: &Path) {
        let before = (self.files_met, self.failures.errors());
        self.pending.push(PendingPath { shown: path.to_owned(), path: path.to_owned(), named_at: None });
        while let Some(next) = self.pending.pop().filter(|_| self.excess().is_none()) {
            let problem = self.visit(&next).err().or_else(|| self.excess());
            if let Some(problem) = problem {
                let whole = || Location::File(next.shown.display().to_string(), None);
                self.failures.error(next.named_at.as_ref().map_or_else(whole, Location::from), problem);
            }
        }
        if before == (self.files_met, self.failures.errors()) && self.excess().is_none() {
            let message = "the folder has no .json or .jsonc files";
            self.failures.extend(Diagnostics::in_file(&path.display().to_string(), message));
        }
    }

    /// Parses a text and counts it towards the limits.
    fn parse(&mut self, name: &str, text: &str) -> Option<Document> {
        if self.excess().is_some() {
            return None;
        }
        self.bytes += text.len();
        self.texts += 1;
        if let Some(problem) = self.excess() {
            self.failures.error(Location::File(name.to_owned(), None), problem);
            return None;
        }
        Document::parse(name, text).map_err(|found| self.failures.extend(found)).ok()
    }

    /// Adds a given text and all that it includes, unless an include has led to it already.
    pub(crate) fn add_text(&mut self, name: &str, given: &mut GivenTexts) {
        for document in self.parse_given(&normalized(Path::new(name)), given) {
            self.add_document(document, given);
        }
    }

    /// Adds a document that is no file, and then what it includes, in the order that files would have.
    pub(crate) fn add_document(&mut self, document: Document, given: &mut GivenTexts) {
        let mut pending = self.push_document(document, given);
        while let Some((path, span)) = pending.pop() {
            if let Some(wanted) = in_stock(&path) {
                self.add_stock(wanted).unwrap_or_else(|problem| self.failures.error(&span, problem));
            } else if let Some(next) = given.first_unread_in(&path) {
                pending.push((path, span));
                for document in self.parse_given(&next, given) {
                    pending.extend(self.push_document(document, given));
                }
            }
        }
    }

    fn parse_given(&mut self, path: &Path, given: &mut GivenTexts) -> Vec<Document> {
        given.unread.remove(path).into_iter().flatten().filter_map(|(name, text)| self.parse(name, text)).collect()
    }

    /// Returns its includes, last first. It can include only the stock and the texts `given` with it.
    fn push_document(&mut self, mut document: Document, given: &GivenTexts) -> Vec<(PathBuf, SourceSpan)> {
        let name = PathBuf::from(&document.root.span.source.name);
        let mut found = Vec::new();
        for (relative, span) in self.includes(&mut document) {
            let path = beside(&name, &relative);
            if in_stock(&path).is_none() && !given.paths.contains(&path) {
                let problem = Problem::new(format!("`{}` is not among the texts of the spec set", relative.display()));
                self.failures.error(&span, problem.help("only a spec that is read from a file can include files"));
            }
            found.push((path, span));
        }
        let includes = found.iter().map(|(path, _)| path.clone()).collect();
        self.documents.push(SpecFile { document, path: normalized(&name), includes });
        found.reverse();
        found
    }

    fn excess(&self) -> Option<Problem> {
        let limit = match () {
            () if self.texts > limits::FILES => format!("{} files", limits::FILES),
            () if self.bytes > limits::SET_BYTES => format!("{} MiB", limits::SET_BYTES >> 20),
            () if self.entries > limits::ENTRIES => format!("{} folder entries and includes", limits::ENTRIES),
            () => return None,
        };
        Some(Problem::new(format!("the spec set is larger than the limit of {limit}")))
    }

    /// Reads a file or folder of the stock, and what it includes.
    fn add_stock(&mut self, wanted: &str) -> Result<(), Problem> {
        let all = warband_stock::FILES.iter();
        let files: Vec<_> = all.clone().filter(|(path, _)| Path::new(path).starts_with(wanted)).collect();
        if files.is_empty() || wanted.is_empty() {
            let known: IndexSet<_> = all.flat_map(|(path, _)| path.split('/').take(1).chain([*path])).collect();
            return Err(Problem::unknown("stock file or folder", wanted, known));
        }
        for (path, text) in files {
            let name = format!("{}{path}", SpecSet::STOCK);
            self.files_met += 1;
            if self.seen.insert(PathBuf::from(&name))
                && let Some(document) = self.parse(&name, text)
            {
                self.add_document(document, &mut GivenTexts::default());
            }
        }
        Ok(())
    }

    fn visit(&mut self, next: &PendingPath) -> Result<(), Problem> {
        if let Some(wanted) = in_stock(&next.path) {
            return self.add_stock(wanted);
        }
        let unreadable = |error: io::Error| advice::unreadable(&next.shown, &error);
        // This is checked before the file system is asked, so that a spec cannot learn what exists outside.
        if next.named_at.is_some() {
            self.confine(&normalized(&next.path), &next.shown)?;
        }
        self.sought.push(next.path.clone());
        let real = next.path.canonicalize().map_err(unreadable)?;
        self.confine(&real, &next.shown)?;
        let is_new = self.seen.insert(real.clone());
        self.files_met += usize::from(!is_new || real.is_file());
        if !is_new {
            Ok(())
        } else if real.is_dir() {
            self.list_folder(&real, &next.shown).map_err(unreadable)
        } else if real.is_file() {
            self.read_file(&real, &next.shown);
            Ok(())
        } else {
            Err(Problem::new(format!("`{}` is neither a file nor a folder", next.shown.display())))
        }
    }

    fn confine(&self, path: &Path, shown: &Path) -> Result<(), Problem> {
        if path.ancestors().any(|folder| self.roots.contains(folder)) {
            return Ok(());
        }
        let problem = Problem::new(format!("`{}` leads outside the spec set's folder", shown.display()));
        Err(problem.help("load a folder that holds both files, or name both when loading"))
    }

    fn list_folder(&mut self, real: &Path, shown: &Path) -> io::Result<()> {
        let mut names = Vec::new();
        for entry in fs::read_dir(real)?.take(limits::ENTRIES + 1) {
            let entry = entry?;
            self.entries += 1;
            // Hidden entries are other programs': editors' locks, `.git`, the `._` files of macOS.
            let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if !hidden && (is_json(&entry.path()) || entry.path().is_dir()) {
                names.push(entry.file_name());
            }
        }
        names.sort_by(|a, b| b.as_encoded_bytes().cmp(a.as_encoded_bytes()));
        let pending =
            names.iter().map(|name| PendingPath { shown: shown.join(name), path: real.join(name), named_at: None });
        self.pending.extend(pending);
        Ok(())
    }

    fn read_file(&mut self, real: &Path, shown: &Path) {
        self.files.push(shown.to_owned());
        let name = shown.display().to_string();
        let text = read_text(real, &name).map_err(|found| self.failures.extend(found));
        let Some(mut document) = text.ok().and_then(|text| self.parse(&name, &text)) else { return };
        let mut includes = Vec::new();
        for (relative, span) in self.includes(&mut document).into_iter().rev() {
            let path = beside(real, &relative);
            self.entries += 1;
            let is_inside = self.confine(&path, &relative).is_ok();
            includes.push(is_inside.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.clone()));
            self.pending.push(PendingPath { shown: beside(shown, &relative), path, named_at: Some(span) });
        }
        self.documents.push(SpecFile { document, path: real.to_owned(), includes });
    }

    fn includes(&mut self, document: &mut Document) -> Vec<(PathBuf, SourceSpan)> {
        let list = document.root.remove("include");
        let items = list.iter().flat_map(JsonNode::items).filter(|item| !item.is_broken());
        let paths = items.map(|item| match relative_path(item) {
            Ok(path) => Some((path, item.span.clone())),
            Err(problem) => {
                self.failures.error(&item.span, problem);
                None
            }
        });
        paths.flatten().collect()
    }
}

/// The path that an item of `"include"` names. It means the same on every platform.
fn relative_path(item: &JsonNode) -> Result<PathBuf, Problem> {
    let path = item.text().filter(|text| !text.is_empty()).ok_or_else(|| item.wrong_type("a path"))?.replace('\\', "/");
    if path.starts_with('/') || path.get(1..2) == Some(":") {
        return Err(Problem::new("an included path must be relative to its file, not absolute"));
    }
    Ok(path.into())
}

/// The path that an include of `file` leads to.
fn beside(file: &Path, included: &Path) -> PathBuf {
    match in_stock(included) {
        Some(_) => included.to_owned(),
        None => normalized(&file.with_file_name("").join(included)),
    }
}

/// The rest of a path, if it leads into the stock.
fn in_stock(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(SpecSet::STOCK)
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc"))
}

/// `path` without `.`, and without each `..` that follows a name.
fn normalized(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}
