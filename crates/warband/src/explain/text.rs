//! Explanations in words.

use std::fmt::{self, Display, Formatter};

use serde_json::Value as Json;
use warband_expr::Key;

use super::{Candidate, Cause, Explanation, Standing};

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let note = if self.thinks { "" } else { " (it does not think in this tick: this is what it would decide)" };
        writeln!(f, "{} #{} at tick {}{note}", self.kind, self.agent, self.tick)?;
        for contest in &self.contests {
            let inside = if contest.depth == 0 { String::new() } else { format!(", {} deep", contest.depth) };
            let winner = contest.winner().map_or("nothing".to_owned(), Candidate::title);
            writeln!(f, "\nchannel {}{inside}: {winner}", contest.channel)?;
            contest.candidates.iter().try_for_each(|candidate| write!(f, "{candidate}"))?;
        }
        for (part, value) in &self.parts {
            write!(f, "\n{part}:")?;
            write_outline(f, value, 1)?;
        }
        Ok(())
    }
}

impl Candidate {
    /// The action with its context, such as `shoot(target #7)`.
    pub fn title(&self) -> String {
        let key = |key: Key| match self.context.get(key).some()? {
            warband_core::Value::Position(at) => Some(format!("{} {:.1} {:.1}", key.name(), at.x, at.y)),
            value => Some(format!("{} {value}", key.name())),
        };
        let keys: Vec<_> = Key::ALL.into_iter().filter_map(key).collect();
        if keys.is_empty() { self.action.clone() } else { format!("{}({})", self.action, keys.join(", ")) }
    }

    /// How it fared, in words.
    pub fn verdict(&self) -> String {
        match &self.standing {
            Standing::Starts => "starts".to_owned(),
            Standing::Continues => format!("goes on, since tick {}", self.running_since.unwrap_or_default()),
            Standing::Outscored => "is outscored".to_owned(),
            Standing::WithinMargin => "does not beat the running action by its margin".to_owned(),
            Standing::NotDrawn => "lost the weighted draw".to_owned(),
            Standing::Vetoed(index) => {
                let factor = &self.breakdown.factors[*index];
                format!(
                    "is vetoed by `{}`, which is {}",
                    factor.text,
                    factor.input.map_or("missing".to_owned(), |input| input.to_string())
                )
            }
            Standing::Claimed { name, by } if by.is_empty() => format!("cannot claim `{name}`: there is too little"),
            Standing::Claimed { name, by } => {
                let holders: Vec<_> = by.iter().take(8).map(|holder| format!("#{holder}")).collect();
                format!(
                    "cannot claim `{name}`: it is claimed by {}{}",
                    holders.join(", "),
                    if by.len() > 8 { " and others" } else { "" }
                )
            }
            Standing::Resting(until) => format!("is cooling down or backing off until tick {until}"),
            Standing::Forbidden => "is forbidden".to_owned(),
            Standing::Stopped(reason) => format!("stops ({reason})"),
        }
    }
}

impl Display for Candidate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mark = if matches!(self.standing, Standing::Starts | Standing::Continues) { '>' } else { ' ' };
        writeln!(f, "{mark} {:>8.3}  {} {}", self.breakdown.score, self.title(), self.verdict())?;
        writeln!(f, "{:12}priority {}, offered by {}", "", self.breakdown.priority, self.offered_by)?;
        for factor in &self.breakdown.factors {
            let input = factor.input.map_or("missing".to_owned(), |input| format!("{input:.3}"));
            let (text, curve, latched) = (&factor.text, &factor.curve, if factor.latched { ", latched" } else { "" });
            write!(f, "{:12}x {:.3} = {:<7.3} {text} is {input}", "", factor.output, factor.running)?;
            writeln!(f, " ({curve} from {} to {}{latched})", factor.lo_mark, factor.hi_mark)?;
        }
        Ok(())
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotOffered(reasons) if reasons.is_empty() => {
                f.write_str("not offered: it is not among the brain's actions, and nothing offers it")
            }
            Self::NotOffered(reasons) => write!(f, "not offered: {}", reasons.join("; ")),
            Self::NoContext => f.write_str("no context: its fetchers list nothing"),
            Self::Scored { candidate, winner } => {
                write!(f, "{} {}", candidate.title(), candidate.verdict())?;
                match (&candidate.standing, winner) {
                    (Standing::Outscored | Standing::WithinMargin | Standing::NotDrawn, Some(winner)) => {
                        write!(
                            f,
                            ": {:.3} against {:.3} for {}",
                            candidate.breakdown.score,
                            winner.breakdown.score,
                            winner.title()
                        )
                    }
                    _ => Ok(()),
                }
            }
        }
    }
}

/// JSON as indented lines. What holds only plain values stays on one line.
fn write_outline(f: &mut Formatter<'_>, value: &Json, depth: usize) -> fmt::Result {
    let indent = depth * 2;
    match (one_line(value, true), value) {
        (Some(line), _) => writeln!(f, " {line}"),
        (None, Json::Object(fields)) => {
            writeln!(f)?;
            let mut known = fields.iter().filter(|(_, value)| !value.is_null());
            known.try_for_each(|(key, value)| {
                write!(f, "{:indent$}{key}:", "").and_then(|()| write_outline(f, value, depth + 1))
            })
        }
        (None, _) => {
            writeln!(f)?;
            let mut items = value.as_array().into_iter().flatten();
            items.try_for_each(|item| write!(f, "{:indent$}-", "").and_then(|()| write_outline(f, item, depth + 1)))
        }
    }
}

fn one_line(value: &Json, may_be_object: bool) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| parts.map(|parts| parts.join(", ")).filter(|line| line.len() <= 100);
    match value {
        Json::String(text) => Some(text.clone()),
        Json::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| ((number * 1e3).round() / 1e3).to_string())
        }
        Json::Array(items) => {
            joined(items.iter().map(|item| one_line(item, false)).collect()).map(|line| format!("[{line}]"))
        }
        Json::Object(fields) if may_be_object => {
            let known = fields.iter().filter(|(_, value)| !value.is_null());
            joined(known.map(|(key, value)| Some(format!("{key} {}", one_line(value, false)?))).collect())
        }
        Json::Object(_) => None,
        _ => Some(value.to_string()),
    }
}
