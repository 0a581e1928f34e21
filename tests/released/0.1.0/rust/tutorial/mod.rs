//! The tutorial's game at each step. `game.rs` is common to all, and a step's folder has the rest.

use std::cell::RefCell;
use std::error::Error;

thread_local!(static PRINTED: RefCell<String> = RefCell::default());

/// Stands in for the standard one in the tutorial's code.
macro_rules! println {
    ($($line:tt)*) => {{
        let line = format!($($line)*) + "\n";
        super::PRINTED.with_borrow_mut(|printed| printed.push_str(&line))
    }};
}

type Main = fn() -> Result<(), Box<dyn Error>>;

macro_rules! steps {
    ($($step:ident),*) => {
        $(mod $step {
            include!("game.rs");
            include!(concat!(stringify!($step), "/direct.rs"));
            pub(super) const MAIN: super::Main = main;
        })*
        const STEPS: &[(&str, Main)] = &[$((stringify!($step), $step::MAIN)),*];
    };
}

steps!(soldier, slip, plan, squad, why);

/// The order and the number of the lines may change as wrong results are mended, and so may an explanation's words.
#[test]
fn each_step_starts_the_actions_and_completes_the_plans_that_the_tutorial_showed() {
    for (step, main) in STEPS {
        let folder = crate::folder().join("0.1.0/rust/tutorial").join(step);
        // The game loads `specs`. No other test of this binary has a relative path.
        std::env::set_current_dir(&folder).unwrap();
        let shown = std::fs::read_to_string("output.txt").unwrap();
        let result = main().map_err(|error| error.to_string());
        let printed = PRINTED.take();
        if let Some(error) = shown.lines().find(|line| line.starts_with("error:")) {
            assert!(result.unwrap_err().contains(error), "{step}");
            continue;
        }
        assert_eq!(result, Ok(()), "{step}");
        for line in shown.lines().filter(|line| !line.contains('?')) {
            assert!(printed.lines().any(|it| it == line), "{step} no longer prints `{line}`:\n{printed}");
        }
    }
}
