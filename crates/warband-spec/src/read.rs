//! Reading a document to its end, whatever errors are on the way.

use std::cell::Cell;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use warband_core::{Problem, host, nearest_name};

use crate::deserializer::{AlreadyRead, NodeDeserializer};
use crate::diagnostic::Diagnostics;
use crate::document::Document;
use crate::limits;
use crate::node::{JsonKind, JsonNode};
use crate::read_error::ReadErrorDetails;
use crate::source::SourceSpan;

/// The most passes over a document. One error can take several: for each variant that inherits it, and for each parent
/// that needed the value.
const PASSES: usize = limits::DIAGNOSTICS * 8;
/// All passes together may read as much as this many passes over the largest document allowed.
const FULL_PASSES: usize = 4;

/// What could be read of a document, and what could not.
#[derive(Debug)]
#[must_use = "a reading may hold errors"]
pub struct Reading<T> {
    /// The value without the parts at fault, good for finding more errors. `None` if too little was left.
    pub value: Option<T>,
    /// Every error in the document so far, from parsing and expansion too.
    pub diagnostics: Diagnostics,
}

impl<T> Reading<T> {
    /// The value, if there was no error.
    pub fn into_result(self) -> Result<T, Diagnostics> {
        self.value.filter(|_| !self.diagnostics.has_errors()).ok_or(self.diagnostics)
    }
}

impl Document {
    /// Reads the document as a `T`, and finds all its errors.
    ///
    /// Each value at fault is dropped from the document, so that the paths of problems that are later found in the
    /// `T` still lead [`locate`](Self::locate) to the right place.
    pub fn read<T: DeserializeOwned>(&mut self) -> Reading<T> {
        Reading { value: host::isolated(0, || self.read_around_errors()), diagnostics: self.found.clone() }
    }

    fn read_around_errors<T: DeserializeOwned>(&mut self) -> Option<T> {
        let limit = limits::memory(self.written);
        let mut allowance = limit.saturating_mul(FULL_PASSES);
        let mut path = Vec::new();
        for _ in 0..PASSES {
            let memory = &Cell::new(limit);
            let read = T::deserialize(NodeDeserializer { node: &self.root, checked: AlreadyRead::UpTo(&path), memory });
            let Some(left) = allowance.checked_sub(limit - memory.get()) else { break };
            allowance = left;
            match read {
                Err(error) if memory.get() == 0 => {
                    self.refuse_as_too_large(&error.0.path, limit);
                    return None;
                }
                Ok(value) if path.is_empty() => return Some(value),
                // That pass skipped what was known to be good, so one more has to read it all.
                Ok(_) => path.clear(),
                Err(error) => {
                    path = error.0.path.iter().rev().copied().collect();
                    self.drop_value(&path, *error.0);
                    if path.is_empty() {
                        return None;
                    }
                }
            }
        }
        self.found.cut_short = true;
        None
    }

    /// Reports the definition in which the memory ran out. `path` leads there, innermost first.
    fn refuse_as_too_large(&mut self, path: &[usize], limit: usize) {
        let definition: Vec<_> = path.iter().rev().take(2).copied().collect();
        let (key, node) = descend(&mut self.root, &definition);
        let message = format!("the definitions up to this one take more than the limit of {} MiB", limit >> 20);
        let problem = Problem::new(message).help("look for definitions or parameters that each repeat the one before");
        self.found.error(key.unwrap_or(&node.span), problem);
    }

    fn drop_value(&mut self, path: &[usize], error: ReadErrorDetails) {
        let (key, node) = descend(&mut self.root, path);
        if error.in_key || !(self.found.has_errors() && follows_from_earlier(node, error.missing)) {
            let place = key.filter(|_| error.in_key || error.missing.is_some());
            self.found.error(place.unwrap_or(&node.span), error.problem);
        }
        if !path.is_empty() {
            self.dropped.extend(node.members().into_iter().flat_map(|members| members.keys().cloned()));
            node.kind = JsonKind::Broken;
        }
    }
}

/// The value at the end of `path`, and its key if it has one.
fn descend<'a>(root: &'a mut JsonNode, path: &[usize]) -> (Option<&'a SourceSpan>, &'a mut JsonNode) {
    path.iter().fold((None, root), |(_, node), &position| match &mut node.kind {
        JsonKind::List(items) => (None, &mut Arc::make_mut(items)[position]),
        JsonKind::Object(members) => {
            let member = &mut Arc::make_mut(members)[position];
            (Some(&member.key), &mut member.value)
        }
        _ => unreachable!("only lists and objects add to the path of an error"),
    })
}

/// Whether a complaint about `node` comes only from the loss of a child, whose error has been reported.
fn follows_from_earlier(node: &JsonNode, missing: Option<&str>) -> bool {
    match (missing, node.members()) {
        (Some(missing), Some(members)) => {
            let lost = members.iter().filter(|(_, member)| member.value.is_broken());
            nearest_name(missing, lost.map(|(key, _)| &**key)).is_some()
        }
        _ => node.is_broken() || node.children().any(JsonNode::is_broken),
    }
}
