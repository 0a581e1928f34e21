//! Explanations in words.

use std::fmt::{self, Display, Formatter};

use warband_brain::{GoalReport, GoalStanding};
use warband_core::{Entity, Value};
use warband_expr::{Context, Key};
use warband_hierarchy::OrderState;
use warband_utility::Breakdown;

use super::{Candidate, Cause, Contest, Explanation, OrderReport, Standing, Unknown};

/// How many entities a list names.
const LISTED: usize = 8;

/// Puts explanations into words, with a game's own names for its entities. `Display` uses numbers, such as `#7`.
#[derive(Clone, Copy)]
pub struct Names<'a>(pub &'a dyn Fn(Entity) -> String);

const NUMBERS: Names<'static> = Names(&|entity| format!("#{entity}"));

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        NUMBERS.write_explanation(f, self)
    }
}

impl Display for Candidate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        NUMBERS.write_candidate(f, self)
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&NUMBERS.cause(self))
    }
}

impl Names<'_> {
    /// A whole explanation, on many lines.
    pub fn explanation(self, explanation: &Explanation) -> String {
        fmt::from_fn(|f| self.write_explanation(f, explanation)).to_string()
    }

    /// A candidate and its factors, on a line each.
    pub fn candidate(self, candidate: &Candidate) -> String {
        fmt::from_fn(|f| self.write_candidate(f, candidate)).to_string()
    }

    /// An action, goal or order with its context, such as `shoot(target #7)`.
    pub fn title(self, name: &str, context: &Context) -> String {
        let key = |key: Key| match context.get(key).some()? {
            Value::Position(at) => Some(format!("{} {:.1} {:.1}", key.name(), at.x, at.y)),
            Value::Id(id) => Some(format!("{} {}", key.name(), self.0(id))),
            Value::Number(number) => Some(format!("{} {}", key.name(), rounded(number))),
            value => Some(format!("{} {value}", key.name())),
        };
        let keys: Vec<_> = Key::ALL.into_iter().filter_map(key).collect();
        if keys.is_empty() { name.to_owned() } else { format!("{name}({})", keys.join(", ")) }
    }

    /// Some entities, such as `ann, bob and 12 others`.
    pub fn list(self, entities: &[Entity]) -> String {
        let names: Vec<_> = entities.iter().take(LISTED).map(|&entity| self.0(entity)).collect();
        match entities.len() - names.len() {
            0 => names.join(", "),
            1 => format!("{} and 1 other", names.join(", ")),
            others => format!("{} and {others} others", names.join(", ")),
        }
    }

    /// One of an explanation's sentences, with a name in place of each id such as `#7`.
    pub fn sentence(self, text: &str) -> String {
        let mut pieces = text.split('#');
        let head = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(head, |sentence, piece| {
            let start = ["group:", "-"].into_iter().find(|prefix| piece.starts_with(prefix)).map_or(0, str::len);
            let digits = piece[start..].bytes().take_while(u8::is_ascii_digit).count();
            let (id, rest) = piece.split_at(start + digits);
            match id.parse().ok().filter(|_| digits > 0) {
                Some(id) => sentence + &self.0(id) + rest,
                None => sentence + "#" + piece,
            }
        })
    }

    /// How a candidate fared, such as `is outscored`.
    pub fn verdict(self, candidate: &Candidate) -> String {
        let standing = self.standing(candidate);
        match &candidate.failure {
            Some(failure) => format!("{standing}, since {failure}"),
            None => standing,
        }
    }

    fn standing(self, candidate: &Candidate) -> String {
        match &candidate.standing {
            Standing::Starts => "starts".to_owned(),
            Standing::Continues => format!("goes on, since tick {}", candidate.running_since.unwrap_or_default()),
            Standing::Outscored => "is outscored".to_owned(),
            Standing::Tied => "ties with the winner".to_owned(),
            Standing::WithinMargin => "does not beat the running action by its margin".to_owned(),
            Standing::NotDrawn => "lost the weighted draw".to_owned(),
            Standing::Vetoed(index) => {
                let factor = &candidate.breakdown.factors[*index];
                let culprits = match &factor.broken_by[..] {
                    [] => String::new(),
                    members => format!(", because of {}", self.list(members)),
                };
                if factor.gate {
                    return format!("is vetoed by a condition that does not hold: {}{culprits}", factor.text);
                }
                format!("is vetoed by `{}`, which is {}{culprits}", factor.text, input(factor.input))
            }
            Standing::Claimed { name, by } if by.is_empty() => format!("cannot claim `{name}`: there is too little"),
            Standing::Claimed { name, by } => format!("cannot claim `{name}`: it is claimed by {}", self.list(by)),
            Standing::Resting(until) => format!("is cooling down or backing off until tick {until}"),
            Standing::Forbidden(reason) => format!("is forbidden: {reason}"),
            Standing::Stopped(reason) => format!("stops ({reason})"),
            Standing::Unknown => "depends on a value that was not recorded".to_owned(),
        }
    }

    /// Why an action is not chosen, in a sentence.
    pub fn cause(self, cause: &Cause) -> String {
        let (candidate, winner, thinks) = match cause {
            Cause::NotOffered(reasons) if reasons.is_empty() => {
                return "not offered: it is not among the brain's actions, and nothing offers it".to_owned();
            }
            Cause::NotOffered(reasons) => return format!("not offered: {}", self.sentence(&reasons.join("; "))),
            Cause::NoContext => return "no context: its fetchers list nothing".to_owned(),
            Cause::Unknown(values) => return format!("unknown: the recording lacks {}", self.unknown(values)),
            Cause::Scored { candidate, winner, thinks } => (candidate, winner, thinks),
        };
        let title = self.title(&candidate.action, &candidate.context);
        let verdict = self.verdict(candidate);
        match (&candidate.standing, winner) {
            (Standing::Starts, _) if !thinks => {
                format!("{title} would start, but the agent does not think in this tick")
            }
            (Standing::Tied, Some(winner)) => {
                let why = if winner.running_since.is_some() { "is running already" } else { "comes first" };
                let score = candidate.breakdown.score;
                format!("{title} ties at {score:.3} with {}, which {why}", self.title(&winner.action, &winner.context))
            }
            (Standing::Outscored | Standing::WithinMargin | Standing::NotDrawn, Some(winner)) => {
                let score = candidate.breakdown.score;
                let best = winner.breakdown.score;
                let winner = self.title(&winner.action, &winner.context);
                // Scores that differ must not read as equal.
                let digits =
                    (3..9).find(|&digits| format!("{score:.digits$}") != format!("{best:.digits$}")).unwrap_or(3);
                format!("{title} {verdict}: {score:.digits$} against {best:.digits$} for {winner}")
            }
            _ => format!("{title} {verdict}"),
        }
    }

    /// What is being done about a goal, such as `is pursued`.
    pub fn progress(self, goal: &GoalReport) -> String {
        match goal.standing {
            GoalStanding::Pursued => "is pursued".to_owned(),
            GoalStanding::Searching => "is being planned".to_owned(),
            GoalStanding::Fallback => "has no task, and offers its fallback".to_owned(),
            GoalStanding::Holds => "holds already".to_owned(),
            GoalStanding::Unreachable => format!("has no plan: {}", self.sentence(&goal.why.join(", and "))),
            GoalStanding::BackingOff => format!("waits to be planned again: {}", goal.why.join("; ")),
            GoalStanding::Claimed => format!("cannot be taken up: {}", self.sentence(&goal.why.join(", and "))),
            GoalStanding::Unknown => "is not pursued, for a reason that was not recorded".to_owned(),
            GoalStanding::Bored => "is set aside out of boredom".to_owned(),
            GoalStanding::NotWanted if goal.breakdown.is_some() => "scores 0".to_owned(),
            GoalStanding::NotWanted => "has no context".to_owned(),
            _ => "waits its turn".to_owned(),
        }
    }

    /// Values that a recording lacks, such as `sees(#1, #7), cover(#1)`.
    pub fn unknown(self, values: &[Unknown]) -> String {
        let argument = |&value: &Value| if let Value::Id(id) = value { self.0(id) } else { value.to_string() };
        let call =
            |it: &Unknown| format!("{}({})", it.name, it.args.iter().map(argument).collect::<Vec<_>>().join(", "));
        values.iter().map(call).collect::<Vec<_>>().join(", ")
    }

    fn write_explanation(self, f: &mut Formatter<'_>, it: &Explanation) -> fmt::Result {
        let note = if it.thinks { "" } else { " (it does not think in this tick: this is what it would decide)" };
        let name = self.0(it.agent);
        let name = if name.contains(&it.kind) { name } else { format!("{} {name}", it.kind) };
        writeln!(f, "{name} at tick {}{note}", it.tick)?;
        if !it.unknown.is_empty() {
            writeln!(f, "unknown, since the game was not asked in this tick: {}", self.unknown(&it.unknown))?;
        }
        if !it.superiors.is_empty() {
            let superiors: Vec<_> = it.superiors.iter().map(|&superior| self.0(superior)).collect();
            writeln!(f, "under: {}", superiors.join(", under "))?;
        }
        it.orders.iter().try_for_each(|order| self.write_order(f, order))?;
        it.active.iter().try_for_each(|path| writeln!(f, "running: {}", path.join(" > ")))?;
        it.failures.iter().try_for_each(|failure| writeln!(f, "failed: in {}, {failure}", failure.action))?;
        it.contests.iter().try_for_each(|contest| self.write_contest(f, contest))?;
        if !it.goals.is_empty() {
            writeln!(f, "\ngoals:")?;
            it.goals.iter().try_for_each(|goal| self.write_goal(f, goal))?;
        }
        it.parts
            .iter()
            .try_for_each(|(part, value)| write!(f, "\n{part}:").and_then(|()| self.write_outline(f, part, value, 1)))
    }

    fn write_order(self, f: &mut Formatter<'_>, order: &OrderReport) -> fmt::Result {
        let title = self.title(&order.order, &order.context);
        let issuer = order.issuer.map(self.0);
        let state = if order.state == OrderState::Accepted { "in force" } else { "waiting" };
        let issuer = issuer.as_deref().unwrap_or("the game");
        let since = order.since;
        let priority = order.priority;
        writeln!(f, "order: {title} from {issuer}, {state} since tick {since}, priority {priority}")
    }

    fn write_contest(self, f: &mut Formatter<'_>, contest: &Contest) -> fmt::Result {
        let inside = if contest.depth == 0 { String::new() } else { format!(", {} deep", contest.depth) };
        let winner = contest.winner().map(|winner| self.title(&winner.action, &winner.context));
        let is_unknown = contest.candidates.iter().any(|candidate| candidate.standing == Standing::Unknown);
        let otherwise = if is_unknown { "unknown" } else { "nothing" };
        writeln!(f, "\nchannel {}{inside}: {}", contest.channel, winner.as_deref().unwrap_or(otherwise))?;
        contest.candidates.iter().try_for_each(|candidate| self.write_candidate(f, candidate))
    }

    fn write_candidate(self, f: &mut Formatter<'_>, it: &Candidate) -> fmt::Result {
        let mark = if matches!(it.standing, Standing::Starts | Standing::Continues) { '>' } else { ' ' };
        writeln!(
            f,
            "{mark} {:>8}  {} {}",
            score(it.breakdown.score),
            self.title(&it.action, &it.context),
            self.verdict(it)
        )?;
        writeln!(f, "{:12}priority {}, offered by {}", "", it.breakdown.priority, it.offered_by)?;
        write_factors(f, &it.breakdown)
    }

    fn write_goal(self, f: &mut Formatter<'_>, it: &GoalReport) -> fmt::Result {
        let mark = if it.standing == GoalStanding::Pursued { '>' } else { ' ' };
        writeln!(f, "{mark} {:>8}  {} {}", score(it.score), self.title(&it.goal, &it.context), self.progress(it))?;
        if let Some(cost) = it.cost {
            let step =
                |(at, step): (usize, &String)| if it.step == Some(at) { format!("[{step}]") } else { step.clone() };
            let steps: Vec<_> = it.plan.iter().enumerate().map(step).collect();
            let at = it.step.map(|at| format!("step {} of {}, ", at + 1, steps.len())).unwrap_or_default();
            writeln!(f, "{:12}plan: {} ({at}cost {})", "", steps.join(", "), rounded(cost))?;
        }
        it.breakdown.iter().try_for_each(|breakdown| write_factors(f, breakdown))
    }
}

fn write_factors(f: &mut Formatter<'_>, breakdown: &Breakdown) -> fmt::Result {
    breakdown.factors.iter().try_for_each(|factor| {
        let text = &factor.text;
        let curve = &factor.curve;
        let value = if factor.unknown && factor.input.is_none() { "unknown".to_owned() } else { input(factor.input) };
        let latched = if factor.latched { ", latched" } else { "" };
        write!(f, "{:12}x {} = {:<7} {text} is {value}", "", score(factor.output), score(factor.running))?;
        let [lo, hi] = [factor.lo_mark, factor.hi_mark].map(|at| format!("{} at {at}", rounded(factor.output_at(at))));
        writeln!(f, " ({curve}, from {lo} to {hi}{latched})")
    })
}

fn score(score: f32) -> String {
    if score.is_nan() { "unknown".to_owned() } else { format!("{score:.3}") }
}

fn input(input: Option<f32>) -> String {
    input.map_or("missing".to_owned(), rounded)
}

/// To three decimals, unless that would show as 0 what is not.
pub(super) fn rounded(number: f32) -> String {
    let near = (f64::from(number) * 1e3).round() / 1e3;
    if near == 0.0 { number.to_string() } else { near.to_string() }
}
