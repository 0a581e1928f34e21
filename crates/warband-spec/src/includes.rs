//! Which file includes which, and so whose value a parameter has when several files give it one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use warband_core::{Problem, nearest_name};

use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::Document;
use crate::node::{JsonNode, Member, ObjectMembers, SharedStr};
use crate::parse::insert_once;

/// The most unused parameters that are compared with the included files' own, which would otherwise be quadratic.
const MAX_COMPARED: usize = 100;

/// One file or text of a spec set.
pub(crate) struct IncludedFile {
    pub(crate) document: Document,
    /// The canonical path of a file, or the name of a text.
    pub(crate) path: PathBuf,
    /// The files and folders that it includes, in the same form.
    pub(crate) includes: Vec<PathBuf>,
}

/// The top-level parameters of each file, and the includes between the files.
pub(crate) struct IncludeGraph {
    params: Vec<JsonNode>,
    includes: Vec<Vec<PathBuf>>,
    by_path: BTreeMap<PathBuf, usize>,
    /// For the files that have been asked about: whether they include each file, directly or not.
    reached: HashMap<usize, Vec<bool>>,
}

impl IncludeGraph {
    /// Takes the `"params"` and the includes out of the files.
    pub(crate) fn take_from(files: &mut [IncludedFile]) -> Self {
        let params = |IncludedFile { document, .. }: &mut IncludedFile| {
            document.root.remove("params").unwrap_or_else(|| JsonNode::broken(&document.root.span))
        };
        Self {
            params: files.iter_mut().map(params).collect(),
            includes: files.iter_mut().map(|file| std::mem::take(&mut file.includes)).collect(),
            by_path: files.iter().map(|file| file.path.clone()).zip(0..).collect(),
            reached: HashMap::new(),
        }
    }

    /// Every parameter, with the value from the file that includes all the others that give it one.
    pub(crate) fn merged_params(&mut self, found: &mut Diagnostics) -> ObjectMembers {
        let mut given = IndexMap::<SharedStr, Vec<(usize, Member)>>::new();
        for (file, params) in self.params.iter().enumerate().filter(|(_, params)| !params.is_broken()) {
            if params.members().is_none() {
                found.error(&params.span, params.wrong_type("an object of parameters"));
            }
            for (name, member) in params.members().into_iter().flatten() {
                given.entry(name.clone()).or_default().push((file, member.clone()));
            }
        }
        let mut merged = ObjectMembers::default();
        for (name, values) in given {
            for (file, member) in &values {
                if !values.iter().any(|(other, _)| other != file && self.overrides(*other, *file)) {
                    insert_once(&mut merged, name.clone(), member.clone(), found);
                }
            }
        }
        merged
    }

    /// Warns of each parameter that nothing uses, if it is spelt almost like one of an included file.
    pub(crate) fn warn_of_misspellings(&mut self, used: &HashSet<SharedStr>, found: &mut Diagnostics) {
        let all = self.params.clone();
        let of = |file: usize| all[file].members().into_iter().flatten();
        let including = (0..all.len()).filter(|&file| !self.includes[file].is_empty());
        let params = including.flat_map(|file| of(file).map(move |param| (file, param)));
        let unused: Vec<_> = params.filter(|(_, (name, _))| !used.contains(*name)).take(MAX_COMPARED).collect();
        for (file, (name, member)) in unused {
            let reached = self.reached_from(file);
            let included = (0..all.len()).filter(|&other| other != file && reached[other]);
            let meant = nearest_name(name, included.flat_map(of).map(|(known, _)| &**known));
            if let Some(meant) = meant.filter(|&meant| meant != &**name) {
                let problem = Problem::new(format!("nothing uses the parameter `{name}`"));
                let warning = Diagnostic::error(&member.key, problem.help(format!("did you mean `{meant}`?")));
                found.push(Diagnostic { severity: Severity::Warning, ..warning });
            }
        }
    }

    /// Whether `outer` includes `inner`, and not the other way round too.
    fn overrides(&mut self, outer: usize, inner: usize) -> bool {
        self.reached_from(outer)[inner] && !self.reached_from(inner)[outer]
    }

    fn reached_from(&mut self, file: usize) -> &[bool] {
        self.reached.entry(file).or_insert_with(|| {
            let mut reached = vec![false; self.includes.len()];
            let mut followed = HashSet::<&Path>::new();
            let mut open = vec![file];
            while let Some(next) = open.pop() {
                for included in self.includes[next].iter().filter(|included| followed.insert(included)) {
                    let under = self.by_path.range(included.clone()..).take_while(|(it, _)| it.starts_with(included));
                    open.extend(under.map(|(_, &it)| it).filter(|&it| !std::mem::replace(&mut reached[it], true)));
                }
            }
            reached
        })
    }
}
