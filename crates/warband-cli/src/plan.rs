//! `warband plan`: solves the queries of a planning file or a build-order file.

pub(crate) mod build_orders;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use warband::Problem;
use warband_goap::{ActionId, Budget, Domain, Limit, Outcome, Plan, Planner, Request};
use warband_spec::{BuildOrderFile, Document, PlanningFile};

use crate::error::CliError;

#[derive(clap::Args)]
pub(crate) struct PlanArguments {
    /// A JSON file of facts, actions and queries, or of products, income and queries
    file: PathBuf,
    /// Print a line of JSON for each query
    #[arg(long)]
    json: bool,
    /// Accept a plan that costs up to this many times the cheapest, from 1 to 1000 [default: 1]
    #[arg(long, value_parser = factor)]
    factor: Option<f64>,
    /// Solve only this query, counting from 1
    #[arg(long, value_name = "N")]
    query: Option<NonZeroUsize>,
    /// Switch an action off; may be given more than once
    #[arg(long, value_name = "ACTION")]
    without: Vec<String>,
    /// The work that a query may take, in units of about 10 ns [default: 4 billion; 20 million for a build order]
    #[arg(long, value_name = "UNITS")]
    max_work: Option<u64>,
    /// The memory that a query may take [default: 1024]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u64>,
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|factor| (1.0..=1000.0).contains(factor)).ok_or("expected a number from 1 to 1000")
}

pub(crate) fn run(arguments: &PlanArguments) -> Result<ExitCode, CliError> {
    let document = Document::load(&arguments.file)?;
    if BuildOrderFile::describes(&document) {
        return build_orders::run(&build_orders::read(&arguments.file, document)?, arguments);
    }
    let file = PlanningFile::read(document)?;
    let started = Instant::now();
    let domain = file.prepare()?;
    let mut planner = Planner::new(&domain);
    let preparing = started.elapsed();
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut status = ExitCode::SUCCESS;
    let mut flushed = Instant::now();
    for (number, request) in arguments.choose(&domain, file.requests(&domain)?)? {
        let started = Instant::now();
        let outcome = planner.plan(&request);
        let answer = SolvedQuery { time: started.elapsed(), domain: &domain, request, outcome, planner: &planner };
        if arguments.json {
            writeln!(out, "{}", answer.json(preparing))?;
        } else {
            answer.write(number, &mut out)?;
        }
        if let Outcome::OutOfBudget(_) = answer.outcome {
            status = ExitCode::FAILURE;
        }
        // Slow queries show as they end, and quick ones do not pay for a write each.
        if flushed.elapsed() > Duration::from_millis(50) {
            out.flush()?;
            flushed = Instant::now();
        }
    }
    out.flush()?;
    Ok(status)
}

impl PlanArguments {
    /// The requests to solve, numbered from 1, with the options worked in.
    fn choose(&self, domain: &Domain, requests: Vec<Request>) -> Result<Vec<(usize, Request)>, Problem> {
        let chosen = self.chosen_queries(requests.into_iter())?;
        let unknown =
            |name| Problem::unknown("action", name, domain.actions().map(|action| domain.action_name(action)));
        let without = self.without.iter().map(|name| domain.action(name).ok_or_else(|| unknown(name)));
        let without: Vec<ActionId> = without.collect::<Result<_, _>>()?;
        let budget = Budget {
            work: self.max_work.unwrap_or(Budget::default().work),
            memory: self.max_memory.map_or(Budget::default().memory, |mib| mib.saturating_mul(1 << 20)),
        };
        let adjust = |(number, mut request): (usize, Request)| {
            without.iter().for_each(|&action| request.switch_off(action));
            (number, request.with_factor(self.factor.unwrap_or(1.0)).with_budget(budget))
        };
        Ok(chosen.map(adjust).collect())
    }

    /// The queries that `--query` asks for, numbered from 1.
    fn chosen_queries<T>(
        &self,
        queries: impl ExactSizeIterator<Item = T>,
    ) -> Result<impl Iterator<Item = (usize, T)>, Problem> {
        if let Some(query) = self.query.filter(|query| query.get() > queries.len()) {
            return Err(Problem::new(format!("there is no query {query}: the file has {}", queries.len())));
        }
        Ok((1..).zip(queries).filter(|(number, _)| self.query.is_none_or(|query| query.get() == *number)))
    }
}

/// One query, solved.
struct SolvedQuery<'a> {
    domain: &'a Domain,
    planner: &'a Planner,
    request: Request,
    outcome: Outcome,
    time: Duration,
}

impl SolvedQuery<'_> {
    fn json(&self, preparing: Duration) -> Value {
        let micros = |time: Duration| time.as_nanos() as f64 / 1000.0;
        let steps = self.outcome.plan().map_or(&[][..], Plan::steps);
        let mut line = json!({
            "status": match self.outcome {
                Outcome::Found(_) => "found",
                Outcome::Unreachable => "unreachable",
                Outcome::OutOfBudget(_) => "out_of_budget",
            },
            "cost": self.outcome.plan().map(|plan| number(plan.cost())),
            "steps": steps.iter().map(|&step| self.domain.action_name(step)).collect::<Vec<_>>(),
            "expanded": self.planner.expanded(),
            "work": self.planner.work(),
            "micros": micros(self.time),
            "prepare_micros": micros(preparing),
        });
        if self.outcome.plan().is_none() {
            line["why"] = json!(self.why());
        }
        line
    }

    fn write(&self, query: usize, out: &mut impl Write) -> io::Result<()> {
        let goal: Vec<String> =
            self.request.goal.conditions().iter().map(|bound| self.domain.describe(bound)).collect();
        writeln!(out, "query {query}: {}", goal.join(", "))?;
        match &self.outcome {
            Outcome::Found(plan) if plan.steps().is_empty() => writeln!(out, "  the goal holds already")?,
            Outcome::Found(plan) => {
                for (place, &step) in (1..).zip(plan.steps()) {
                    let name = self.domain.action_name(step);
                    let cost = number(self.domain.cost(step));
                    writeln!(out, "{place:>4}. {name} ({cost})")?;
                }
                writeln!(out, "  cost {}", number(plan.cost()))?;
            }
            Outcome::Unreachable => writeln!(out, "  unreachable:")?,
            Outcome::OutOfBudget(_) => writeln!(out, "  out of budget:")?,
        }
        self.why().iter().try_for_each(|line| writeln!(out, "    {line}"))
    }

    /// Why there is no plan, if there is none.
    fn why(&self) -> Vec<String> {
        let advice =
            |what| vec![format!("the {what} ran out: raise --max-{what}, or accept a dearer plan with --factor")];
        match self.outcome {
            Outcome::Found(_) => Vec::new(),
            Outcome::Unreachable => {
                self.domain.explain(&self.request).map_or_else(Vec::new, |why| why.describe(self.domain))
            }
            Outcome::OutOfBudget(Limit::Work) => advice("work"),
            Outcome::OutOfBudget(Limit::Memory) => advice("memory"),
        }
    }
}

/// A cost as JSON, with no `.0` if it is whole.
fn number(cost: f64) -> Value {
    if cost.fract() == 0.0 && cost < 1e15 { json!(cost as u64) } else { json!(cost) }
}
