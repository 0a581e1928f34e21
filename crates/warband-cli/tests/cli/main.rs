//! The `warband` command, run as a user would run it.

mod explain;
mod plan;
mod scenarios;

use std::ffi::OsStr;
use std::process::Command;

/// What a run of the command gave.
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn warband(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_warband")).args(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}
