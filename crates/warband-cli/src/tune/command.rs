//! A team's own game as the evaluator: a command that reads a job as JSON and prints its results as JSON.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use process_wrap::std::{ChildWrapper, CommandWrap};
use serde_json::{Value, json};
use warband::Problem;

use super::plan::{FailureKind, Job, RunResult, Subject};
use crate::experiment::axis::typed;
use crate::experiment::json_lines::write_line;

/// The most that one run may print, in bytes.
const MAX_OUTPUT: u64 = 256 << 20;
/// How much of the end of its output is read.
const READ_OUTPUT: u64 = 1 << 20;
/// The most characters of its output that a failure quotes.
const QUOTED: usize = 200;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// Each run has a process group of its own, so that it can be ended whole. Ctrl-C therefore does not reach it.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) struct GameProgram {
    timeout: Duration,
}

impl GameProgram {
    pub(super) fn new(timeout: Duration) -> Result<Self, Problem> {
        let handled = ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Relaxed));
        handled.map(|()| Self { timeout }).map_err(|error| Problem::new(format!("cannot listen for Ctrl-C: {error}")))
    }

    /// Fails only if the command cannot be run at all, or the search is interrupted.
    pub(super) fn run(&self, subject: &Subject, job: &Job) -> Result<RunResult, Problem> {
        let result = self.try_run(subject, job);
        check_interrupted()?;
        result.map_err(|error| Problem::new(format!("cannot run `{}`: {error}", subject.evaluator[0])))
    }

    fn try_run(&self, subject: &Subject, job: &Job) -> io::Result<RunResult> {
        // Files, since a pipe would keep this waiting for as long as any process that the command left behind held it.
        let [mut input, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        let params: IndexMap<_, _> =
            subject.sets_of(job).into_iter().map(|(name, text)| (name, typed(&text))).collect();
        write_line(&mut input, &json!({"seed": job.seed, "params": params}))?;
        input.rewind()?;
        let mut command = Command::new(&subject.evaluator[0]);
        command.args(&subject.evaluator[1..]).stdin(input).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        Ok(match self.wait(&mut *command.spawn()?, [&stdout, &stderr])? {
            Err(ended) => ended,
            Ok(status) if status.success() => read_result(&tail(stdout)?, &subject.measure),
            Ok(status) => RunResult::failed(FailureKind::Crashed, format!("{status}{}", last_words(&tail(stderr)?))),
        })
    }

    /// Gives the exit status, or else the failure for which the command was ended.
    fn wait(&self, child: &mut dyn ChildWrapper, outputs: [&File; 2]) -> io::Result<Result<ExitStatus, RunResult>> {
        let start = Instant::now();
        let failure = loop {
            if let Some(status) = child.try_wait()? {
                return Ok(Ok(status));
            } else if start.elapsed() > self.timeout || IS_INTERRUPTED.load(Relaxed) {
                break RunResult::failed(
                    FailureKind::TimedOut,
                    format!("it was ended after {} s", self.timeout.as_secs_f64()),
                );
            } else if outputs.iter().any(|file| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT)) {
                break RunResult::failed(FailureKind::NoValue, format!("it printed over {} MiB", MAX_OUTPUT >> 20));
            }
            std::thread::sleep((start.elapsed() / 10).min(LONGEST_PAUSE));
        };
        // This fails if the command has ended by itself meanwhile, which is as good.
        let _ = child.kill();
        Ok(Err(failure))
    }
}

pub(super) fn check_interrupted() -> Result<(), Problem> {
    if IS_INTERRUPTED.load(Relaxed) { Err(Problem::new("the search was interrupted")) } else { Ok(()) }
}

fn tail(mut file: File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(READ_OUTPUT)))?;
    let mut bytes = Vec::new();
    file.take(READ_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

fn last_words(output: &str) -> String {
    let last = output.trim().lines().next_back().map(|line| line.chars().take(QUOTED).collect::<String>());
    last.map(|line| format!(", after printing: {line}")).unwrap_or_default()
}

/// Game engines print logs, so the result is the last object that begins a line and has the measure.
fn read_result(output: &str, measure: &str) -> RunResult {
    let starts = output.rmatch_indices('{').map(|(at, _)| at).filter(|&at| at == 0 || output[..at].ends_with('\n'));
    let mut objects =
        starts.filter_map(|at| serde_json::Deserializer::from_str(&output[at..]).into_iter().next()?.ok());
    match objects.find_map(|object: Value| value_in(&object, measure)) {
        Some(value @ (Value::Bool(_) | Value::Number(_)))
            if value.as_f64().is_none_or(|it| (it as f32).is_finite()) =>
        {
            RunResult { value, ..RunResult::default() }
        }
        Some(_) => RunResult::failed(
            FailureKind::NoValue,
            format!("`{measure}` is not true, false or a number within ±3.4e38"),
        ),
        None => RunResult::failed(
            FailureKind::NoValue,
            format!("it ended with no JSON object that has `{measure}`{}", last_words(output)),
        ),
    }
}

fn value_in(object: &Value, measure: &str) -> Option<Value> {
    let named = object.get(measure).or_else(|| object.get("metrics")?.get(measure));
    named.cloned().or_else(|| Some((object.get("outcome")? == measure).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_is_found_among_logs_in_any_layout() {
        for (output, wanted) in [
            ("Engine v4\r\n{\"won\": true}\r\nBye {now}\r\n", Some(1.0)),
            ("{\"won\": 1}\n{\n  \"metrics\": {\"won\": 2.5}\n}\n{\"log\": \"done\"}", Some(2.5)),
            ("{\"outcome\": \"won\"}", Some(1.0)),
            ("{\"outcome\": null}", Some(0.0)),
            ("{\"won\": \"yes\"}", None),
            ("{\"won\": 1e300}", None),
            ("{\"won\": NaN}", None),
            ("", None),
        ] {
            let result = read_result(output, "won");
            assert_eq!((result.number(), result.failure.is_none()), (wanted, wanted.is_some()), "{output}");
        }
    }
}
