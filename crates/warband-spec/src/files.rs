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
use crate::includes::IncludedFile;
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
    /// Whether a file leads to it. A text can include only the stock and the texts that were given with it.
    is_on_disk: bool,
}

impl PendingPath {
    fn named(path: &Path, is_on_disk: bool) -> Self {
        Self { shown: path.to_owned(), path: path.to_owned(), named_at: None, is_on_disk }
    }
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
pub(crate) struct IncludedFiles {
    pub(crate) documents: Vec<IncludedFile>,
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

impl IncludedFiles {
    /// An empty set that may read in these folders and in the folders of these files.
    pub(crate) fn within<'a>(paths: impl Iterator<Item = &'a Path>) -> Self {
        let root = |path: PathBuf| if path.is_dir() { Some(path) } else { path.parent().map(Path::to_owned) };
        Self { roots: paths.filter_map(|path| root(path.canonicalize().ok()?)).collect(), ..Self::default() }
    }

    /// Reads a file or a folder, and all that they include.
    pub(crate) fn add_path(&mut self, path: &Path) {
        let before = (self.files_met, self.failures.errors());
        self.pending.push(PendingPath::named(path, true));
        self.read_pending(&mut GivenTexts::default());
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
        self.read_given(&normalized(Path::new(name)), given);
        self.read_pending(given);
    }

    /// Adds a document that is no file, and all that it includes.
    pub(crate) fn add_document(&mut self, document: Document, given: &mut GivenTexts) {
        let name = PathBuf::from(&document.root.span.source.name);
        self.push_document(document, &PendingPath::named(&normalized(&name), false));
        self.read_pending(given);
    }

    /// Reads all that is pending, each file or text before what it includes.
    fn read_pending(&mut self, given: &mut GivenTexts) {
        while let Some(next) = self.pending.pop().filter(|_| self.excess().is_none()) {
            let visited = match in_stock(&next.path) {
                Some(wanted) => self.visit_stock(wanted),
                None if next.is_on_disk => self.visit_disk(&next),
                None => self.visit_given(&next, given),
            };
            if let Some(problem) = visited.err().or_else(|| self.excess().filter(|_| next.is_on_disk)) {
                let whole = || Location::File(next.shown.display().to_string(), None);
                self.failures.error(next.named_at.as_ref().map_or_else(whole, Location::from), problem);
            }
        }
        self.pending.clear();
    }

    /// Adds the document that was read `from` a path, and makes what it includes pending.
    fn push_document(&mut self, mut document: Document, from: &PendingPath) {
        let mut includes = Vec::new();
        for (relative, span) in self.includes(&mut document).into_iter().rev() {
            let (path, is_on_disk) = (beside(&from.path, &relative), from.is_on_disk);
            self.entries += usize::from(is_on_disk);
            let is_inside = is_on_disk && self.confine(&path, &relative).is_ok();
            includes.push(is_inside.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.clone()));
            let shown = if is_on_disk { beside(&from.shown, &relative) } else { relative };
            self.pending.push(PendingPath { shown, path, named_at: Some(span), is_on_disk });
        }
        self.documents.push(IncludedFile { document, path: from.path.clone(), includes });
    }

    fn visit_given(&mut self, next: &PendingPath, given: &mut GivenTexts) -> Result<(), Problem> {
        if !given.paths.contains(&next.path) {
            let problem = Problem::new(format!("`{}` is not among the texts of the spec set", next.shown.display()));
            return Err(problem.help("only a spec that is read from a file can include files"));
        }
        if let Some(first) = given.first_unread_in(&next.path) {
            // A folder is visited again for each of its texts.
            self.pending.push(PendingPath::named(&next.path, false));
            self.read_given(&first, given);
        }
        Ok(())
    }

    fn read_given(&mut self, path: &Path, given: &mut GivenTexts) {
        for (name, text) in given.unread.remove(path).into_iter().flatten() {
            if let Some(document) = self.parse(name, text) {
                self.push_document(document, &PendingPath::named(path, false));
            }
        }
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

    fn visit_stock(&mut self, wanted: &str) -> Result<(), Problem> {
        let all = warband_stock::FILES.iter();
        let named = |path: &str| PendingPath::named(Path::new(&format!("{}{path}", SpecSet::STOCK)), false);
        if let Some((path, text)) = all.clone().find(|(path, _)| Path::new(path) == Path::new(wanted)) {
            let file = named(path);
            self.files_met += 1;
            if self.seen.insert(file.path.clone())
                && let Some(document) = self.parse(&file.path.to_string_lossy(), text)
            {
                self.push_document(document, &file);
            }
            return Ok(());
        }
        let mut in_folder = all.clone().rev().filter(|(path, _)| Path::new(path).starts_with(wanted)).peekable();
        if in_folder.peek().is_none() || wanted.is_empty() {
            let known: IndexSet<_> = all.flat_map(|(path, _)| path.split('/').take(1).chain([*path])).collect();
            return Err(Problem::unknown("stock file or folder", wanted, known));
        }
        self.pending.extend(in_folder.map(|(path, _)| named(path)));
        Ok(())
    }

    fn visit_disk(&mut self, next: &PendingPath) -> Result<(), Problem> {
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
        let pending = names
            .iter()
            .map(|name| PendingPath { shown: shown.join(name), ..PendingPath::named(&real.join(name), true) });
        self.pending.extend(pending);
        Ok(())
    }

    fn read_file(&mut self, real: &Path, shown: &Path) {
        self.files.push(shown.to_owned());
        let name = shown.display().to_string();
        let text = read_text(real, &name).map_err(|found| self.failures.extend(found));
        if let Some(document) = text.ok().and_then(|text| self.parse(&name, &text)) {
            self.push_document(document, &PendingPath { shown: shown.to_owned(), ..PendingPath::named(real, true) });
        }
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
