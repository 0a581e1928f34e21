//! Writes `warband.h`, `Native.g.cs` and `Engine.g.cs` from the source of `warband-ffi`: in place, or into the folder
//! given.

mod api;
mod conversions;
mod imports;
mod methods;
mod signature;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::api::Api;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn generate() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let ffi = root.join("crates/warband-ffi");
    let (c, csharp) = match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(folder) => (folder.clone(), folder),
        None => (ffi.join("include"), root.join("bindings/csharp/Warband")),
    };
    let mut files = fs::read_dir(ffi.join("src"))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut api = Api::default();
    for file in &files {
        let added = fs::read_to_string(file).map_err(Into::into).and_then(|source| api.add(&source));
        added.map_err(|error| format!("{}: {error}", file.display()))?;
    }
    fs::write(csharp.join("Engine.g.cs"), methods::engine_class(&api)?)?;
    imports::write(&api, &files, &csharp.join("Native.g.cs"))?;

    let mut config = cbindgen::Config::from_file(ffi.join("cbindgen.toml"))?;
    // An enum that C passes as a number is in no signature, so cbindgen would leave it out.
    config.export.include = api.enums;
    let header = cbindgen::Builder::new().with_config(config).with_src(ffi.join("src/lib.rs")).generate()?;
    header.write_to_file(c.join("warband.h"));
    Ok(())
}

fn main() -> ExitCode {
    generate().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
