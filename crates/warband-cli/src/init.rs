//! `warband init`: writes a small project to start from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::error::{CliError, in_file, print};
use crate::schema::Format;

/// The hidden folder keeps the schemas from being read as specs.
const SCHEMAS: [(&str, Format); 2] =
    [(".warband/scenario.schema.json", Format::Scenario), (".warband/specs.schema.json", Format::Specs)];
/// Each file, its text, and the way from it to its schema.
const FILES: [(&str, &str, &str); 2] = [
    ("scenario.json", include_str!("../starter/scenario.json"), SCHEMAS[0].0),
    ("specs/village.json", include_str!("../starter/specs/village.json"), "../.warband/specs.schema.json"),
];
/// Has Visual Studio Code allow comments, and know new spec files.
const SETTINGS: (&str, &str) = (
    ".vscode/settings.json",
    r#"{
  "files.associations": {"scenario.json": "jsonc", "**/specs/**/*.json": "jsonc"},
  "json.schemas": [{"fileMatch": ["/specs/**/*.json"], "url": "./.warband/specs.schema.json"}]
}
"#,
);

#[derive(clap::Args)]
pub(crate) struct InitArguments {
    /// The folder to write into, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(InitArguments { folder }: &InitArguments) -> Result<ExitCode, CliError> {
    let name_schema = |text: &str, schema| text.replacen("\n{", &format!("\n{{\n  \"$schema\": \"{schema}\","), 1);
    let mut files = FILES.map(|(name, text, schema)| (folder.join(name), name_schema(text, schema))).to_vec();
    files.extend(SCHEMAS.map(|(name, format)| (folder.join(name), format!("{}\n", format.schema()))));
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    if let Some((path, _)) = files.iter().find(|(path, _)| is_there(path)) {
        return Err(in_file(path, "this file is there already, so nothing was written"));
    }
    files.extend(Some((folder.join(SETTINGS.0), SETTINGS.1.to_owned())).filter(|(path, _)| !is_there(path)));
    for (path, text) in &files {
        write_new(path, text).map_err(|error| in_file(path, format!("cannot write the file: {error}")))?;
    }
    files.iter().try_for_each(|(path, _)| print(&format!("wrote {}", path.display())))?;
    print(&format!("\nnext: warband run {}", files[0].0.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
