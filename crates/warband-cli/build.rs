//! Gives the command a hash of its source, by which it keeps the runs of two different engines apart.

#[path = "build/source.rs"]
mod source;

use std::io;
use std::path::Path;

fn main() -> io::Result<()> {
    let paths = source::paths(Path::new("."))?;
    paths.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    println!("cargo::rustc-env=WARBAND_SOURCE={:016x}", source::hash(&paths)?);
    Ok(())
}
