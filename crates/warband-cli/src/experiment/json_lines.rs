//! Files of a header and then a line for each run, which survive being cut off anywhere.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use warband::Diagnostics;

use crate::destination::{self, cannot_save};
use crate::error::{CliError, in_file};

pub(crate) fn has_content(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.len() > 0)
}

/// Reads a file that `subcommand` wrote. `begin` makes the result from the header, and `add` puts each run in it.
pub(crate) fn read<Header: DeserializeOwned, Run: DeserializeOwned, T>(
    path: &Path,
    subcommand: &str,
    begin: impl FnOnce(Header) -> Result<T, String>,
    add: impl Fn(&mut T, Run) -> Result<(), String>,
) -> Result<T, CliError> {
    let bytes = fs::read(path).map_err(|error| in_file(path, format!("cannot read the file: {error}")))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let mut lines =
        bytes.split_inclusive(|&byte| byte == b'\n').zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());
    let header = lines.next().and_then(|(line, _)| serde_json::from_slice(line).ok());
    let header = header.ok_or_else(|| format!("this is not a file that `warband {subcommand} --out` wrote"));
    let mut result = header.and_then(begin).map_err(|cause| in_file(path, cause))?;
    for (line, number) in lines {
        let added = match serde_json::from_slice(line) {
            Ok(run) => add(&mut result, run),
            // The writer was stopped as it wrote this one.
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => Ok(()),
            Err(_) => Err("this line is damaged: delete it, and its run will be made again".to_owned()),
        };
        added.map_err(|cause| Diagnostics::in_text(&path.display().to_string(), "", number, 1, cause))?;
    }
    Ok(result)
}

/// Writes the whole file anew.
pub(crate) fn write(
    path: &Path,
    header: &impl Serialize,
    mut runs: impl Iterator<Item = impl Serialize>,
) -> Result<(), CliError> {
    destination::replace(path, |file| {
        write_line(file, header)?;
        runs.try_for_each(|run| write_line(file, &run))
    })
}

pub(crate) fn append(path: &Path, run: &impl Serialize) -> Result<(), CliError> {
    let file = File::options().append(true).open(path);
    file.and_then(|mut file| write_line(&mut file, run)).map_err(|error| cannot_save(path, error))
}

pub(crate) fn write_line(file: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    file.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}
