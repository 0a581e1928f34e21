//! Each page of the manual opens with what its feature is for, and with one example that runs.

use std::error::Error;

use warband_sim::{Options, Scenario, Simulation, Standing};

use crate::page::{Block, Page, files, root};

/// The pages whose opening is not checked here.
const EXCEPTIONS: [&str; 8] = [
    // These describe no feature.
    "architecture.md",
    "benchmarks.md",
    "glossary.md",
    // The whole page is one example, which `tutorial.rs` runs.
    "tutorial.md",
    // Their examples need other toolchains, which `.ci/hosts` and `.ci/godot` have.
    "bevy.md",
    "c.md",
    "godot.md",
    // Its example starts a server, which the tests of `warband-microrts` play against.
    "microrts.md",
];

type Checked = Result<(), Box<dyn Error>>;

/// The source of an opening example in Rust, and its compiled `main`.
macro_rules! program {
    ($path:literal) => {{
        mod program {
            include!($path);
            pub(super) const MAIN: fn() -> super::Checked = main;
        }
        (include_str!($path), program::MAIN)
    }};
}

fn run_program(text: &str) -> Checked {
    let programs =
        [program!("programs/embedding.rs"), program!("programs/recording.rs"), program!("programs/space.rs")];
    let program = programs.iter().find(|(source, _)| source.lines().eq(text.lines()));
    let (_, main) = program.ok_or("its example is not one of the files in programs/")?;
    main()
}

fn run_scenario(text: &str) -> Checked {
    let mut simulation = Simulation::new(&Scenario::parse("example.json", text, &Options::default())?)?;
    simulation.run()?;
    let verdicts = simulation.verdicts();
    if verdicts.is_empty() {
        return Err("its scenario expects nothing".into());
    }
    match verdicts.iter().find(|verdict| verdict.standing != Standing::Passed) {
        Some(verdict) => Err(format!("its scenario did not pass {verdict:?}").into()),
        None => Ok(()),
    }
}

/// The command is built only for its own crate's tests, so `crates/warband-cli/tests/cli/manual.rs` runs these blocks.
fn calls_the_command(block: &Block) -> bool {
    block.language == "sh" && block.text.starts_with("warband ")
}

fn check_opening(page: &Page) -> Checked {
    let example = page.opening.first().ok_or("it has no example before its first table or section")?;
    if !page.has_introduction {
        return Err("it does not say what the feature is for before its example".into());
    }
    match example.language.as_str() {
        "rust" => run_program(&example.text),
        _ if page.opening.iter().any(calls_the_command) => Ok(()),
        "jsonc" => run_scenario(&example.text),
        _ => Err("its example is not a Rust program, a scenario or a use of the command".into()),
    }
}

#[test]
fn every_page_opens_with_its_purpose_and_an_example_that_runs() {
    let paths = files(&root().join("docs"), "md").into_iter();
    let pages: Vec<_> = paths.filter(|path| !EXCEPTIONS.iter().any(|it| path.ends_with(it))).map(Page::read).collect();
    let fault = |page: &Page| check_opening(page).err().map(|error| format!("{}: {error}", page.path.display()));
    let faults: Vec<_> = pages.iter().filter_map(fault).collect();
    assert!(pages.len() > 15, "the pages were not found");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_page_without_such_an_opening_is_refused() {
    let scenario = |expect: &str| format!("```jsonc\n{{\"ticks\": 1, \"expect\": [{expect}]}}\n```\n");
    let passing = scenario(r#"{"at_end": "alive() == 0"}"#);
    let check = |body: &str| check_opening(&Page::parse("page.md".into(), &format!("# Title\n\n{body}")));
    check(&format!("Purpose.\n\n{passing}")).unwrap();

    let refused = [
        ("Purpose.".to_owned(), "no example"),
        (format!("Purpose.\n\n## Section\n\n{passing}"), "no example"),
        (format!("Purpose.\n\n| a |\n|---|\n| b |\n\n{passing}"), "no example"),
        (passing, "what the feature is for"),
        (format!("Purpose.\n\n{}", scenario("")), "expects nothing"),
        (format!("Purpose.\n\n{}", scenario(r#"{"at_end": "alive() == 1"}"#)), "did not pass"),
        ("Purpose.\n\n```rust\nfn main() {}\n```".to_owned(), "programs/"),
        ("Purpose.\n\n```sh\nls\n```".to_owned(), "not a Rust program"),
    ];
    for (body, cause) in refused {
        let error = check(&body).unwrap_err().to_string();
        assert!(error.contains(cause), "{body}: {error}");
    }
}

#[test]
fn the_program_in_the_readme_is_the_one_that_runs_as_a_doctest() {
    let program = |path: &str| {
        let markdown = std::fs::read_to_string(root().join(path)).unwrap();
        markdown.split("```").find(|block| block.starts_with("rust")).unwrap().to_owned()
    };
    assert_eq!(program("README.md"), program("crates/warband/README.md"));
}
