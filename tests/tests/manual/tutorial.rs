//! Runs the projects that `build.rs` cuts out of docs/tutorial.md.

use std::cell::RefCell;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

type Main = fn() -> Result<(), Box<dyn Error>>;

thread_local!(static PRINTED: RefCell<String> = RefCell::default());

/// Stands in for the standard one in the tutorial's code.
macro_rules! println {
    ($($line:tt)*) => {{
        let line = format!($($line)*) + "\n";
        super::PRINTED.with_borrow_mut(|printed| printed.push_str(&line))
    }};
}

macro_rules! steps {
    ($($step:ident),*) => {
        $(mod $step {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($step), "/main.rs"));
            pub(super) const MAIN: super::Main = main;
        })*
        const STEPS: &[(&str, Main)] = &[$((stringify!($step), $step::MAIN)),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/steps.rs"));

#[test]
fn each_step_of_the_tutorial_prints_what_the_page_shows() {
    let mut wrong = Vec::new();
    for (step, main) in STEPS {
        // No other test of this binary has a relative path.
        env::set_current_dir(Path::new(env!("OUT_DIR")).join(step)).unwrap();
        let ending = main().err().map(|error| format!("Error: {error:?}")).unwrap_or_default();
        let printed = PRINTED.take() + &ending;
        let shown = fs::read_to_string("output.txt").unwrap();
        if !printed.replace('\\', "/").trim_end().lines().map(str::trim_end).eq(shown.lines()) {
            wrong.push(format!("{step} is now:\n{printed}"));
        }
    }
    assert!(STEPS.len() >= 4, "the page's steps were not found");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
