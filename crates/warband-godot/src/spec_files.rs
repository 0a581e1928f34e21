//! Reads specs through Godot's file system, which also reaches into an exported game's pack.

use godot::classes::{ClassDb, FileAccess};
use godot::prelude::*;
use warband::{Overrides, SpecSet};

use crate::Fault;

/// Folders nest no deeper than this, which ends a loop of links.
const MAX_DEPTH: usize = 32;

/// All that specs are made from. Equal sources give equal specs.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SpecSources {
    stock: Vec<String>,
    texts: Vec<(String, String)>,
    params: Vec<(String, String)>,
}

impl SpecSources {
    pub(crate) fn read(paths: &PackedStringArray, params: &VarDictionary) -> Result<Self, Fault> {
        if paths.is_empty() {
            return Err("the property `specs` is empty: name a folder of specs, such as res://ai".into());
        }
        let mut sources = Self::default();
        for path in paths.as_slice().iter().map(|path| path.to_string().trim().to_owned()) {
            if path.starts_with(SpecSet::STOCK) {
                sources.stock.push(path);
            } else if FileAccess::file_exists(&path) {
                sources.add_file(path)?;
            } else if sources.add_folder(&path, 0)? == 0 {
                return Err(format!("{path}: the folder has no .json or .jsonc files").into());
            }
        }
        for (name, value) in params.iter_shared() {
            let is_text = matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
            let text = if is_text { value } else { call_static("JSON", "stringify", &value) };
            sources.params.push((name.to_string(), text.to_string()));
        }
        Ok(sources)
    }

    pub(crate) fn to_set(&self) -> SpecSet {
        let set = self.texts.iter().fold(SpecSet::new().paths(&self.stock), |set, (name, text)| set.text(name, text));
        set.overrides(self.params.iter().fold(Overrides::new(), |all, (name, value)| all.set(name, value)))
    }

    fn add_file(&mut self, path: String) -> Result<(), Fault> {
        if self.texts.iter().all(|(known, _)| *known != path) {
            let bytes = FileAccess::get_file_as_bytes(&path).to_vec();
            let text = String::from_utf8(bytes).map_err(|error| format!("{path}: save it as UTF-8: {error}"))?;
            self.texts.push((path, text));
        }
        Ok(())
    }

    /// Adds the files in and under a folder, in the order in which the command reads them, and gives how many there are.
    fn add_folder(&mut self, folder: &str, depth: usize) -> Result<usize, Fault> {
        if !call_static("DirAccess", "dir_exists_absolute", &folder.to_variant()).booleanize() {
            return Err(format!("{folder}: there is no such file or folder").into());
        }
        if depth > MAX_DEPTH {
            return Err(format!("{folder}: folders nest deeper than the limit of {MAX_DEPTH}").into());
        }
        let mut entries = Vec::new();
        for (method, is_folder) in [("get_files_at", false), ("get_directories_at", true)] {
            let names = call_static("DirAccess", method, &folder.to_variant()).try_to::<PackedStringArray>()?;
            entries.extend(names.as_slice().iter().map(|name| (name.to_string(), is_folder)));
        }
        entries.sort();
        let mut files = 0;
        for (name, is_folder) in entries.into_iter().filter(|(name, _)| !name.starts_with('.')) {
            let path = GString::from(folder).path_join(&name);
            if is_folder {
                files += self.add_folder(&path.to_string(), depth + 1)?;
            } else if matches!(path.get_extension().to_lower().to_string().as_str(), "json" | "jsonc") {
                self.add_file(path.to_string())?;
                files += 1;
            }
        }
        Ok(files)
    }
}

/// Calls a class that this build has no bindings for.
fn call_static(class: &str, method: &str, argument: &Variant) -> Variant {
    ClassDb::singleton().class_call_static(class, method, std::slice::from_ref(argument))
}
