//! What `mutate` found, for people and for programs.

use std::fmt::{self, Formatter};

use serde_json::{Value, json};
use warband::Problem;
use warband::loader::Document;

use super::mutation::{Mutation, MutationKind};
use super::trial::{MutationEffect, ResultChange};
use crate::table::{plain, table};

/// The most changed results that are shown beside a mutation.
const SHOWN_CHANGES: usize = 3;

pub(super) struct MutationFinding<'a> {
    mutation: &'a Mutation,
    effect: MutationEffect,
    /// The file and line where the broken thing is written.
    place: Option<(String, usize)>,
}

impl<'a> MutationFinding<'a> {
    pub(super) fn new(mutation: &'a Mutation, effect: MutationEffect, specs: &Document) -> Self {
        let located = specs.locate_warnings([Problem { path: mutation.path(), ..Problem::new("") }]);
        let place = located.iter().find_map(|it| Some((it.file().to_owned(), it.position()?.0)));
        Self { mutation, effect, place }
    }

    fn is_noticed(&self) -> bool {
        matches!(self.effect, MutationEffect::Noticed { .. })
    }

    fn consequence(&self) -> String {
        let MutationEffect::Unnoticed { changes, .. } = &self.effect else { return "changes no choice".to_owned() };
        let show = |ResultChange { name, from, to }: &ResultChange| format!("{name} goes from {from} to {to}");
        match &changes.iter().take(SHOWN_CHANGES).map(show).collect::<Vec<_>>()[..] {
            [] => "changes what agents do, but no metric".to_owned(),
            shown => shown.join(", "),
        }
    }
}

pub(super) struct MutationReport<'a> {
    pub(super) scenario: String,
    pub(super) seeds: Vec<u64>,
    pub(super) findings: Vec<MutationFinding<'a>>,
    /// What no run used, and so was not broken.
    pub(super) unused: Vec<&'a Mutation>,
}

impl MutationReport<'_> {
    pub(super) fn has_unnoticed_action(&self) -> bool {
        self.of_kind(MutationKind::Action).any(|finding| !finding.is_noticed())
    }

    pub(super) fn json(&self) -> Value {
        let finding = |MutationFinding { mutation, effect, place }: &MutationFinding<'_>| {
            let (file, line) = place.clone().unzip();
            let mut object = json!(effect);
            object["kind"] = json!(mutation.kind());
            object["name"] = json!(mutation.name);
            object["input"] = json!(mutation.input());
            object["file"] = json!(file);
            object["line"] = json!(line);
            object
        };
        json!({
            "scenario": self.scenario,
            "seeds": self.seeds,
            "mutations": self.findings.iter().map(finding).collect::<Vec<_>>(),
            "unused": {"actions": self.unused(MutationKind::Action), "goals": self.unused(MutationKind::Goal)},
        })
    }

    fn of_kind(&self, kind: MutationKind) -> impl Iterator<Item = &MutationFinding<'_>> {
        self.findings.iter().filter(move |finding| finding.mutation.kind() == kind)
    }

    fn unused(&self, kind: MutationKind) -> Vec<&str> {
        self.unused.iter().filter(|mutation| mutation.kind() == kind).map(|mutation| mutation.name.as_str()).collect()
    }
}

impl fmt::Display for MutationReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.seeds[..] {
            [first, .., last] => write!(f, "{}, seeds {first} to {last}", plain(&self.scenario))?,
            _ => write!(f, "{}, seed {}", plain(&self.scenario), self.seeds[0])?,
        }
        let counts = MutationKind::ALL.into_iter().filter_map(|kind| {
            let broken = self.of_kind(kind).count();
            let noticed = self.of_kind(kind).filter(|finding| finding.is_noticed()).count();
            (broken > 0).then(|| vec![kind.plural().to_owned(), broken.to_string(), noticed.to_string()])
        });
        match table(&["", "broken", "noticed"], counts).trim_end() {
            "" => f.write_str("\n\nThe run uses nothing that could be broken.")?,
            counts => write!(f, "\n{counts}")?,
        }
        for kind in MutationKind::ALL {
            for (index, finding) in self.of_kind(kind).filter(|finding| !finding.is_noticed()).enumerate() {
                if index == 0 {
                    write!(f, "\n\n{} that no expectation notices", kind.plural())?;
                }
                let place = finding.place.as_ref().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
                write!(
                    f,
                    "\n  {}\n    {}",
                    plain(&finding.mutation.to_string()),
                    plain(&(place + &finding.consequence()))
                )?;
            }
        }
        for kind in [MutationKind::Action, MutationKind::Goal] {
            if let unused @ [_, ..] = &self.unused(kind)[..] {
                write!(f, "\n\n{} that were never used: {}", kind.plural(), plain(&unused.join(", ")))?;
            }
        }
        Ok(())
    }
}
