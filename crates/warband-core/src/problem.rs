use std::fmt;
use std::ops::Range;

use crate::{Entity, Random};

/// One step of the way from the root of a definition to a value in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Into an object.
    Key(String),
    /// Into a list.
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<&String> for Step {
    fn from(key: &String) -> Self {
        Self::Key(key.clone())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Something wrong with a definition. A loader turns its path into a file, line and column.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The way to the value at fault, in the keys that a file would use.
    pub path: Vec<Step>,
    /// The bytes at fault, if the value is a text such as an expression.
    pub within: Option<Range<usize>>,
    /// What is wrong.
    pub message: String,
    /// What to do about it, such as "did you mean `health`?".
    pub help: Option<String>,
}

impl Problem {
    /// A problem with no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// `name` is not a known `what`. The help names the nearest of `known`, or lists them if they are few.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let help = match nearest_name(name, known.iter().copied()) {
            Some(nearest) => Some(format!("did you mean `{nearest}`?")),
            None if (1..=20).contains(&known.len()) => Some(format!("expected one of: {}", known.join(", "))),
            None => None,
        };
        Self { help, ..Self::new(format!("unknown {what} `{name}`")) }
    }

    /// The same problem, with advice.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The same problem, pointing at these bytes of a text.
    #[must_use]
    pub fn within(self, bytes: Range<usize>) -> Self {
        Self { within: Some(bytes), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.path.iter().enumerate() {
            match step {
                Step::Key(key) => write!(f, "{}{key}", if depth == 0 { "" } else { "." })?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        write!(f, "{}{}", if self.path.is_empty() { "" } else { ": " }, self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Problem {}

/// Collects every problem found while definitions are checked, each with the path of the value that was being checked.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    path: Vec<Step>,
    found: Vec<Problem>,
    deepest: usize,
}

impl Problems {
    /// Runs `check` one step deeper.
    pub fn at<T>(&mut self, step: impl Into<Step>, check: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step.into());
        self.deepest = self.deepest.max(self.path.len());
        let result = crate::host::deeper(|| check(self));
        self.path.pop();
        result
    }

    /// Runs `check` at a path given from the root, for a definition that another refers to.
    pub fn rooted<T>(&mut self, path: Vec<Step>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.path, path);
        let result = check(self);
        self.path = outer;
        result
    }

    /// Notes a problem here. Its own path goes on from here.
    pub fn report(&mut self, mut problem: Problem) {
        problem.path.splice(0..0, self.path.iter().cloned());
        self.found.push(problem);
    }

    /// Notes a problem one step deeper.
    pub fn report_at(&mut self, step: impl Into<Step>, problem: Problem) {
        self.at(step, |problems| problems.report(problem));
    }

    /// The value, or `None` with the problem noted one step deeper.
    pub fn take<T>(&mut self, step: impl Into<Step>, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.report_at(step, problem)).ok()
    }

    /// `value`, with a problem noted unless it is finite and within `lo..=hi`.
    pub fn in_range(&mut self, key: &str, value: f32, lo: f32, hi: f32) -> f32 {
        if !(value.is_finite() && lo <= value && value <= hi) {
            let range = if hi.is_finite() { format!("from {lo} to {hi}") } else { format!("{lo} or more") };
            self.report_at(key, Problem::new(format!("`{key}` must be {range}, not {value}")));
        }
        value
    }

    /// The path of the value that is being checked.
    pub fn path(&self) -> &[Step] {
        &self.path
    }

    /// A hash of that path, which tells one use of random numbers from another across reloads.
    pub fn purpose(&self) -> u64 {
        let key = |step: &Step| match step {
            Step::Key(key) => Entity::named(key).0,
            Step::Index(index) => *index as u64,
        };
        self.path.iter().map(key).fold(Random::new(0), Random::with).bits()
    }

    /// The most steps that any path has had, which tells how deep the definitions nest.
    pub fn deepest(&self) -> usize {
        self.deepest
    }

    /// Whether nothing has been found.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// What has been found, in order, each once.
    pub fn into_vec(mut self) -> Vec<Problem> {
        let mut seen = hashbrown::HashSet::new();
        self.found.retain(|problem| seen.insert(problem.clone()));
        self.found
    }
}

/// The known name that `name` is most likely a misspelling of, if any is close.
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    let name = Some(name).filter(|name| name.len() <= LONGEST_COMPARED)?.to_lowercase();
    let allowed = name.chars().count() / 3 + 1;
    known
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
