//! Follows docs/tutorial.md, and leaves the reader's project as it stands at each output that the page shows.
//!
//! A block of Rust is added to `main.rs`, or replaces the function of its name. A block of JSON is the file that its
//! first line names. A block of text is what the project prints.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const PAGE: &str = "../docs/tutorial.md";
/// The misspelling that the reader makes, sees reported, and is told in prose to mend.
const SLIP: (&str, &str) = ("helth", "health");

#[derive(Default)]
struct Project<'a> {
    items: BTreeMap<&'a str, &'a str>,
    files: BTreeMap<&'a str, String>,
}

impl Project<'_> {
    fn write(&self, folder: &Path, output: &str) -> io::Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder.join("specs"))?;
        self.files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        fs::write(folder.join("main.rs"), self.items.values().copied().collect::<String>())?;
        fs::write(folder.join("output.txt"), output)
    }
}

/// Sets `cfg(corpus)` if `WARBAND_CORPUS` is set, so that the checks which need it can show as ignored without it.
fn declare_corpus() {
    println!("cargo::rerun-if-env-changed=WARBAND_CORPUS");
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    if env::var_os("WARBAND_CORPUS").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=corpus");
    }
}

fn main() -> io::Result<()> {
    declare_corpus();
    println!("cargo::rerun-if-changed={PAGE}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let page = fs::read_to_string(PAGE)?.replace("\r\n", "\n");
    let (mut project, mut steps) = (Project::default(), Vec::new());
    for (language, block) in page.split("```").skip(1).step_by(2).filter_map(|fenced| fenced.split_once('\n')) {
        let head = block.split(['(', '\n']).next().unwrap_or_default();
        match language {
            "rust" => drop(project.items.insert(head, block)),
            "jsonc" => drop(project.files.insert(head.trim_start_matches("// "), block.to_owned())),
            "text" => {
                let step = format!("output_{}", steps.len() + 1);
                project.write(&out.join(&step), block)?;
                project.files.values_mut().for_each(|text| *text = text.replace(SLIP.0, SLIP.1));
                steps.push(step);
            }
            _ => {}
        }
    }
    fs::write(out.join("steps.rs"), format!("steps!({});", steps.join(", ")))
}
