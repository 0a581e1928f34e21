//! Writes `warband.h` and `Native.g.cs` from the source of `warband-ffi`: in place, or into the folder given.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

/// The enums that C# programs see as they are. Every other generated type is internal.
const PUBLIC: [&str; 10] = [
    "WbResult",
    "WbDataType",
    "WbStatus",
    "WbCommandKind",
    "WbOutcome",
    "WbEventKind",
    "WbReason",
    "WbTerrain",
    "WbFormat",
    "WbStance",
];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let ffi = root.join("crates/warband-ffi");
    let (c, csharp) = match std::env::args_os().nth(1).map(PathBuf::from) {
        Some(folder) => (folder.clone(), folder),
        None => (ffi.join("include"), root.join("bindings/csharp/Warband")),
    };
    let config = cbindgen::Config::from_file(ffi.join("cbindgen.toml"))?;
    let header = cbindgen::Builder::new().with_config(config).with_src(ffi.join("src/lib.rs")).generate()?;
    header.write_to_file(c.join("warband.h"));
    write_imports(&ffi.join("src"), &csharp.join("Native.g.cs"))
}

fn write_imports(sources: &Path, to: &Path) -> Result<(), Box<dyn Error>> {
    let mut files = fs::read_dir(sources)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.is_file());
    files.sort();
    // Delegates work on every runtime of Unity's, and function pointers do not.
    let builder = csbindgen::Builder::default()
        .csharp_namespace("Warband")
        .csharp_class_name("Native")
        .csharp_dll_name("warband_ffi")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name == "WB_ABI_VERSION")
        .always_included_types(PUBLIC);
    files.iter().fold(builder, csbindgen::Builder::input_extern_file).generate_csharp_file(to)?;

    let mut text: String = fs::read_to_string(to)?.lines().map(|line| marshalled(line) + "\n").collect();
    for name in PUBLIC {
        text = text.replace(&format!("internal enum {name} "), &format!("public enum {name} "));
        text = text.replace(name, &name["Wb".len()..]);
    }
    Ok(fs::write(to, text)?)
}

/// Leaves texts to the marshaller, and engines too: it keeps one alive during a call, and refuses one that is disposed.
fn marshalled(line: &str) -> String {
    const TEXT: &str = "[MarshalAs(UnmanagedType.LPUTF8Str)] string ";
    let Some((head, params)) = line.split_once('(').filter(|(head, _)| head.contains("static extern")) else {
        return line.to_owned();
    };
    let marshal = |param: &str| match param {
        "byte* bytes" | "byte* cells" => param.to_owned(),
        _ => param.replace("byte* ", TEXT).replace("WbEngine* engine", "EngineHandle engine"),
    };
    let params: Vec<_> = params.split(", ").map(marshal).collect();
    format!("{head}({}", params.join(", ").replace("WbEngine** created", "out EngineHandle created"))
}
