//! Runs a peer that cannot be interrupted in a process of its own, so that it can be cut off.

use std::io::{Read, Seek};
use std::process::Command;
use std::time::Duration;

use wait_timeout::ChildExt;

/// What the command printed, or `None` if it was still running after `patience`. Panics if it fails.
pub fn output_within(command: &mut Command, patience: Duration) -> Option<String> {
    let mut output = tempfile::tempfile().expect("a temporary file");
    command.stdout(output.try_clone().expect("a second handle"));
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let Some(status) = child.wait_timeout(patience).expect("a running child") else {
        child.kill().and_then(|()| child.wait()).expect("a child to stop");
        return None;
    };
    assert!(status.success(), "{command:?}: {status}");
    let mut text = String::new();
    output.rewind().and_then(|()| output.read_to_string(&mut text)).expect("text");
    Some(text)
}
