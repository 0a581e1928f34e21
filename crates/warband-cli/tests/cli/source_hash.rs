//! The hash of the command's source, which the files of sweeps and searches carry.

#[path = "../../build/source.rs"]
mod source;

use std::path::Path;
use std::process::Command;

use crate::{Folder, Run};

#[test]
fn it_covers_the_crates_that_cargo_builds_the_command_from_and_the_stock_specs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths: Vec<_> = source::paths(folder).unwrap().iter().map(|path| path.canonicalize().unwrap()).collect();
    let covers = |file: &Path| paths.iter().any(|path| file.canonicalize().unwrap().starts_with(path));
    let flags = "tree --offline -p warband-cli -e normal --prefix none".split(' ');
    let tree = Run::of(Command::new(env!("CARGO")).current_dir(folder).args(flags));
    let own = tree.stdout.lines().filter(|line| line.starts_with("warband"));
    let crates: Vec<_> = own.map(|line| line.trim_end_matches(" (*)").split_once(" (").unwrap().1).collect();
    assert!(crates.len() > 10, "{}", tree.stderr);
    for one in crates.iter().map(|it| Path::new(it.strip_suffix(')').unwrap())) {
        let code = ["src", "lib.rs"].map(|name| one.join(name)).into_iter().find(|path| path.exists()).unwrap();
        assert!(covers(&code) && covers(&one.join("Cargo.toml")), "{}", one.display());
    }
    let in_root = |name: &str| covers(&folder.join("../..").join(name));
    assert!(in_root("Cargo.lock") && in_root("specs/factions/army.json") && !in_root("specs/colony/colony.json"));
}

#[test]
fn it_changes_with_a_dependency_and_not_with_the_checkout_or_its_line_endings() {
    let hash = |core: &str| {
        let folder = Folder::new();
        folder.write("warband-cli/Cargo.toml", "[dependencies]\nwarband.workspace = true\n");
        folder.write("warband/Cargo.toml", "[dependencies]\nwarband-core = { workspace = true }\n");
        folder.write("warband-core/Cargo.toml", "");
        folder.write("warband-core/src/math/curve.rs", core);
        source::hash(&source::paths(&folder.path("warband-cli")).unwrap()).unwrap()
    };
    assert_eq!(hash("const A: u8 = 1;\n"), hash("const A: u8 = 1;\r\n"));
    assert_ne!(hash("const A: u8 = 1;\n"), hash("const A: u8 = 2;\n"));
}
