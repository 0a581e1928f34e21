//! The commands with which the manual's pages open succeed, and print what the pages show.

use std::fs;
use std::path::Path;

use crate::Folder;

/// Follows the fenced blocks before a page's first section, in an empty folder. Gives the number of commands run.
///
/// A block of JSON is the file that its first line names, and a block of text is what the last command printed.
fn follow_opening(page: &str) -> usize {
    let folder = Folder::new();
    let mut outputs = Vec::new();
    let opening = page.split("\n## ").next().unwrap();
    for (language, block) in opening.split("```").skip(1).step_by(2).filter_map(|fenced| fenced.split_once('\n')) {
        match language {
            "json" | "jsonc" => {
                if let Some(name) = block.lines().next().and_then(|line| line.strip_prefix("// ")) {
                    folder.write(name, block);
                }
            }
            "sh" if block.starts_with("warband ") => {
                for line in block.lines() {
                    let arguments = line.split(" #").next().unwrap().strip_prefix("warband ").expect(line);
                    let run = folder.warband(arguments);
                    assert_eq!(run.status, 0, "{line}\n{}{}", run.stdout, run.stderr);
                    outputs.push(run.stdout);
                }
            }
            "text" if !outputs.is_empty() => assert_eq!(outputs.last().unwrap().trim_end(), block.trim_end()),
            _ => {}
        }
    }
    outputs.len()
}

#[test]
fn the_commands_that_open_each_page_run_as_shown() {
    let docs = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")).unwrap();
    let pages = docs.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let commands: usize = pages.map(|path| follow_opening(&fs::read_to_string(path).unwrap().replace('\r', ""))).sum();
    assert!(commands > 10, "the commands were not found");
}
