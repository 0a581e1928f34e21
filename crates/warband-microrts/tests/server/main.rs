//! The server, as the game sees it.

mod recording;
mod rules;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::recording::Recording;

struct Server {
    process: Child,
    address: String,
    results: BufReader<ChildStdout>,
    errors: BufReader<ChildStderr>,
}

struct Connection(BufReader<TcpStream>);

fn line(input: &mut impl BufRead) -> String {
    let mut line = String::new();
    input.read_line(&mut line).unwrap();
    line.trim_end().to_owned()
}

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warband_microrts"));
    command.args(["--port", "0"]).args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

impl Server {
    fn start(args: &[&str]) -> Self {
        let mut process = command(args).spawn().unwrap();
        let mut results = BufReader::new(process.stdout.take().unwrap());
        let mut errors = BufReader::new(process.stderr.take().unwrap());
        let greeting = line(&mut results);
        let port = greeting.strip_prefix("listening on 127.0.0.1:").unwrap_or_else(|| panic!("{}", line(&mut errors)));
        Self { process, address: format!("127.0.0.1:{port}"), results, errors }
    }

    fn connect(&self) -> Connection {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut connection = Connection(BufReader::new(stream));
        assert_eq!(line(&mut connection.0), "warband");
        connection
    }

    /// Connects, and sends what the game sends before the first frame.
    fn begin(&self, recording: &Recording) -> Connection {
        let mut connection = self.connect();
        assert_eq!(connection.ask("budget 100 -1"), "ack");
        assert_eq!(connection.ask(&format!("utt\n{}", recording.table)), "ack");
        assert_eq!(connection.ask(&format!("preGameAnalysis 100\n{}", recording.states[0])), "ack");
        connection
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Connection {
    fn send(&mut self, bytes: &[u8]) {
        self.0.get_mut().write_all(bytes).unwrap();
    }

    fn ask(&mut self, message: &str) -> String {
        self.send(format!("{message}\n").as_bytes());
        line(&mut self.0)
    }

    fn actions(&mut self, state: &Value) -> Vec<Value> {
        serde_json::from_str(&self.ask(&format!("getAction 0\n{state}"))).unwrap()
    }
}

/// The recorded states do not follow the answers, so the bot need not choose as it did then.
#[test]
fn in_a_recorded_match_the_bot_harvests_builds_and_fights_with_only_legal_actions() {
    let recording = Recording::load();
    let mut server = Server::start(&[]);
    let mut game = server.begin(&recording);
    let mut done = BTreeSet::new();
    for state in &recording.states {
        done.extend(rules::check(&recording.table, state, &game.actions(state)));
    }
    for deed in ["Worker moves", "Worker harvests", "Worker returns", "Base makes Worker", "Worker makes Barracks"] {
        assert!(done.contains(deed), "`{deed}` is not among {done:?}");
    }
    assert!(done.iter().any(|deed| deed.starts_with("Barracks makes")), "{done:?}");
    assert!(done.iter().any(|deed| deed.ends_with("attacks") && !deed.starts_with("Worker")), "{done:?}");
    assert_eq!(game.ask("gameOver 0"), "ack");
    let result = line(&mut server.results);
    assert!(result.starts_with(&format!("match 1: won; {} frames took ", recording.states.len())), "{result}");
}

#[test]
fn a_malformed_message_ends_its_match_with_an_error_and_the_next_match_is_played() {
    let recording = Recording::load();
    let first = &recording.states[0];
    let changed = |path: &str, value: Value| {
        let mut state = first.clone();
        *state.pointer_mut(path).unwrap() = value;
        format!("getAction 0\n{state}\n").into_bytes()
    };
    let cases = [
        (b"surrender now\n".to_vec(), "unknown message \"surrender now\""),
        (b"getAction 2\n".to_vec(), "unknown message \"getAction 2\""),
        (b"\xff\n".to_vec(), "UTF-8"),
        (vec![b' '; 16 << 20], "a line is longer than"),
        (b"utt\n[]\n".to_vec(), "malformed table of unit types"),
        (b"getAction 0\n{\"time\": 1}\n".to_vec(), "malformed state: missing field `pgs`"),
        (format!("getAction 1\n{first}\n").into_bytes(), "change sides"),
        (changed("/pgs/terrain", json!("01")), "the terrain has 2 cells"),
        (changed("/pgs/units/0/x", json!(-1)), "malformed state: invalid value"),
        (changed("/pgs/units/0/x", json!(500)), "off the map"),
        (changed("/pgs/units/0/type", json!("Dragon")), "\"Dragon\", which is not in the table"),
        (changed("/pgs/units/0/ID", first["pgs"]["units"][1]["ID"].clone()), "two units have the id"),
    ];
    let mut server = Server::start(&[]);
    for ((message, cause), number) in cases.iter().zip(1..) {
        let mut game = server.begin(&recording);
        assert!(!game.actions(first).is_empty());
        game.send(message);
        assert_eq!(line(&mut game.0), "", "the connection is still open, with no error for {cause}");
        let error = line(&mut server.errors);
        assert!(error.starts_with(&format!("error: match {number}: ")) && error.contains(cause), "{error}");
    }
    assert_eq!(server.connect().ask(&format!("getAction 0\n{first}")), "");
    assert!(line(&mut server.errors).ends_with("`getAction` came before `utt`"));
}

#[test]
fn a_dropped_or_silent_connection_holds_up_no_other_match() {
    let recording = Recording::load();
    let mut server = Server::start(&[]);
    let _silent = server.connect();
    for (sent, number) in ["", "getAction 0\n", "getAction 0\n{\"time\": "].into_iter().zip(2..) {
        let mut game = server.begin(&recording);
        game.send(sent.as_bytes());
        game.0.get_ref().shutdown(Shutdown::Both).unwrap();
        let expected = format!("error: match {number}: the connection was closed before `gameOver`");
        assert_eq!(line(&mut server.errors), expected);
    }
    assert_eq!(server.begin(&recording).ask("gameOver -1"), "ack");
    assert_eq!(line(&mut server.results), "match 5: drawn; 0 frames took 0.0 ms, and the longest 0.0 ms");
}

#[test]
fn other_specs_replace_the_built_in_ones_and_cannot_make_an_action_illegal() {
    let recording = Recording::load();
    let server = Server::start(&["--specs", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/reckless.json")]);
    let mut game = server.begin(&recording);
    let mut done = BTreeSet::new();
    for state in &recording.states {
        done.extend(rules::check(&recording.table, state, &game.actions(state)));
    }
    assert!(done.contains("Base makes Worker") && !done.contains("Worker moves"), "{done:?}");
}

#[test]
fn specs_with_errors_are_refused_before_any_match() {
    let output = command(&["--specs", "no-such-specs.json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains("no-such-specs.json"));
}
