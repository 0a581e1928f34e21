//! The Rust that the manual of 0.1.0 shows. Its examples are included as they were written.

#![allow(clippy::all, clippy::pedantic, reason = "released code is not rewritten for later lints")]

mod game;
mod names;
mod tutorial;

/// A test for each program, which passes if its `main` does.
macro_rules! programs {
    ($($name:ident),*) => {$(
        mod $name {
            include!(concat!(stringify!($name), ".rs"));

            #[test]
            fn runs() {
                main().unwrap();
            }
        }
    )*};
}

programs!(readme, expr_readme, goap_readme, space_readme, utility_readme, embed, provinces);
