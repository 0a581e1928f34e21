//! `warband plan` for a build-order file.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use serde_json::{Value, json};
use warband::def::{IndexMap, SpecsDef};
use warband::{Diagnostics, Problem, SpecSet};
use warband_goap::build_order::{BuildOrder, BuildSearch, BuildStatus, BuildStep};
use warband_spec::{BuildOrderFile, Document};

use super::PlanArguments;
use crate::error::{CliError, print};
use crate::table::plain;

/// The work for each query unless `--max-work` says otherwise, which takes about a quarter of a second.
const DEFAULT_WORK: u64 = 20_000_000;
/// The width of the timeline's bars, in characters.
const BAR_WIDTH: u64 = 40;

/// Reads a file, with the products of the specs that it names.
pub(crate) fn read(path: &Path, document: Document) -> Result<BuildOrderFile, Diagnostics> {
    BuildOrderFile::read(document, |specs, rate| {
        let is_stock = |spec: &Path| spec.to_string_lossy().starts_with(SpecSet::STOCK);
        let paths =
            specs.iter().map(|spec| if is_stock(spec) { spec.clone() } else { path.with_file_name("").join(spec) });
        let specs: SpecsDef = SpecSet::new().paths(paths).load().read().into_result()?;
        Ok(specs.build_rules(rate, &IndexMap::new()))
    })
}

pub(super) fn run(file: &BuildOrderFile, arguments: &PlanArguments) -> Result<ExitCode, CliError> {
    let unsuited = [
        ("--factor", arguments.factor.is_some()),
        ("--without", !arguments.without.is_empty()),
        ("--max-memory", arguments.max_memory.is_some()),
    ];
    if let Some((option, _)) = unsuited.into_iter().find(|&(_, is_given)| is_given) {
        return Err(Problem::new(format!("{option} does not apply to build orders")).into());
    }
    let mut status = ExitCode::SUCCESS;
    for (number, request) in arguments.chosen_queries(file.requests())? {
        let started = Instant::now();
        let mut search = BuildSearch::new(&file.rules, request).expect("the file's requests were checked");
        if search.advance(arguments.max_work.unwrap_or(DEFAULT_WORK)) == BuildStatus::Searching {
            status = ExitCode::FAILURE;
        }
        let micros = started.elapsed().as_nanos() as f64 / 1000.0;
        print(&if arguments.json { json_line(&search, micros).to_string() } else { text(number, &search) })?;
    }
    Ok(status)
}

fn json_line(search: &BuildSearch, micros: f64) -> Value {
    let step = |BuildStep { product, maker, start, finish }| json!({"product": product, "maker": maker, "start": start, "finish": finish});
    let mut line = json!({
        "status": match search.status() {
            BuildStatus::Soonest => "soonest",
            BuildStatus::Found => "found",
            BuildStatus::Unreachable => "unreachable",
            BuildStatus::Searching => "out_of_budget",
        },
        "finish": search.finish(),
        "steps": search.order().into_iter().flat_map(|order| order.steps).map(step).collect::<Vec<_>>(),
        "work": search.work(),
        "micros": micros,
    });
    if search.finish().is_none() {
        line["why"] = json!(why(search));
    }
    line
}

fn text(number: usize, search: &BuildSearch) -> String {
    let goal: Vec<String> = search.request().goal.iter().map(|(name, count)| format!("{count} {name}")).collect();
    let mut lines = vec![format!("query {number}: {}", goal.join(", "))];
    lines.extend(search.order().iter().flat_map(timeline));
    let finish = search.finish().unwrap_or_default();
    lines.push(match search.status() {
        BuildStatus::Soonest => format!("  done at {finish}, the soonest possible"),
        BuildStatus::Found => format!("  done at {finish}, the soonest found"),
        BuildStatus::Unreachable => "  unreachable:".to_owned(),
        BuildStatus::Searching => "  out of budget:".to_owned(),
    });
    lines.extend(why(search).iter().map(|line| format!("    {line}")));
    lines.iter().map(|line| plain(line)).collect::<Vec<_>>().join("\n")
}

/// A heading, and a line for each step with a bar from its start to its finish.
fn timeline(order: &BuildOrder) -> Vec<String> {
    let Some(longest_name) = order.steps.iter().map(|step| step.product.chars().count()).max() else {
        return Vec::new();
    };
    let name_width = longest_name.clamp("product".len(), 80);
    let time_width = order.finish.to_string().len().max("finish".len());
    let row = |start: &str, finish: &str, name: &str| {
        format!("  {start:>time_width$}  {finish:>time_width$}  {name:name_width$}")
    };
    let column = |time: u32| (u64::from(time) * BAR_WIDTH / u64::from(order.finish)) as usize;
    let step = |step: &BuildStep| {
        let bar = " ".repeat(column(step.start)) + &"=".repeat((column(step.finish) - column(step.start)).max(1));
        let cells = row(&step.start.to_string(), &step.finish.to_string(), &step.product);
        format!("{cells}  |{bar:width$}|", width = BAR_WIDTH as usize)
    };
    let heading = row("start", "finish", "product").trim_end().to_owned();
    [heading].into_iter().chain(order.steps.iter().map(step)).collect()
}

/// Why there is no order, if there is none.
fn why(search: &BuildSearch) -> Vec<String> {
    match search.status() {
        BuildStatus::Searching => vec!["no order was found before the work ran out: raise --max-work".to_owned()],
        _ => search.explain(),
    }
}
