//! The `warband` command, run as a user would run it.

mod build_orders;
mod explain;
mod failures;
mod findings;
mod manual;
mod mutate;
mod oversize;
mod plan;
mod recordings;
mod released;
mod scenarios;
mod smells;
mod source_hash;
mod sweep;
mod sweep_report;
mod tune;
mod tune_army;
#[cfg(unix)]
mod tune_command;

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// What a run of the command gave.
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn warband(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    Run::of(Command::new(env!("CARGO_BIN_EXE_warband")).args(arguments))
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str) {
    assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {} {}", run.status, run.stderr);
}

/// A folder to run the command in, which lasts as long as a test.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).and_then(|()| fs::write(self.path(name), text)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn warband(&self, line: &str) -> Run {
        Run::of(Command::new(env!("CARGO_BIN_EXE_warband")).current_dir(&self.0).args(line.split_whitespace()))
    }
}
