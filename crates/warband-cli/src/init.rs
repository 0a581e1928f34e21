//! `warband init`: writes a small project to start from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::failure::{Failure, in_file, print};

const FILES: [(&str, &str); 2] = [
    ("scenario.json", include_str!("../starter/scenario.json")),
    ("specs/village.json", include_str!("../starter/specs/village.json")),
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to write into, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(Arguments { folder }: &Arguments) -> Result<ExitCode, Failure> {
    let files = FILES.map(|(name, text)| (folder.join(name), text));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(in_file(path, "this file is there already, so nothing was written"));
    }
    for (path, text) in &files {
        write_new(path, text).map_err(|error| in_file(path, format!("cannot write the file: {error}")))?;
        print(&format!("wrote {}", path.display()))?;
    }
    print(&format!("\nnext: warband run {}", files[0].0.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
