//! All that the page shows of one entity. `page/api.js` describes the fields.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use warband::explain::{Breakdown, Candidate, Contest, Explanation, GoalReport, Names};
use warband::{Entity, Error, Event, Problem, Tick, Value};

use crate::Game;

use crate::entity_names;
use crate::history::History;

/// How many candidates of a channel, and how many goals, are sent, best first. A winner always is.
const CANDIDATES: usize = 100;
/// How many members are named.
const MEMBERS: usize = 60;
/// Points on a plotted curve.
const SAMPLES: usize = 41;
/// How far back the timeline goes, in seconds.
const LOOK_BACK: Tick = 60;

#[derive(Deserialize)]
pub(crate) struct DetailsQuery {
    pub(crate) tick: Tick,
    id: String,
    why_not: Option<String>,
}

pub(crate) fn gather(game: &impl Game, history: &History, query: &DetailsQuery) -> Result<Json, Error> {
    let engine = game.engine();
    let world = game.world();
    let agent: Entity = query.id.parse().map_err(|_| Problem::new(format!("`{}` is not an id", query.id)))?;
    let names = Names(&|entity| game.describe(entity.into()));
    let explanation = engine.explain(world, agent).ok();
    let why_not = query.why_not.as_ref().filter(|_| explanation.is_some()).map(|action| {
        engine.why_not(world, agent, action).map_or_else(|error| error.to_string(), |cause| names.cause(&cause))
    });
    let members = engine.members(agent);
    let details = json!({
        "agent": agent,
        "tick": game.now(),
        "present": game.contains(agent) || explanation.is_some(),
        "attributes": attributes(game, agent),
        "explanation": explanation.map(|explanation| explanation_json(explanation, names)),
        "why_not": why_not,
        "members": members[..members.len().min(MEMBERS)],
        "headcount": members.len(),
        "history": timeline(game, history, agent, names),
    });
    Ok(entity_names::with_names(game, details))
}

/// Each as its name and its value in words.
fn attributes(game: &impl Game, of: Entity) -> Vec<(&str, String)> {
    let shown = |value| match value {
        Value::Position(at) => format!("{:.1}, {:.1}", at.x, at.y),
        Value::Number(number) if number.abs() > 0.01 && number.fract() != 0.0 => format!("{number:.2}"),
        value => game.describe(value),
    };
    game.attributes().into_iter().filter_map(|name| Some((name, shown(game.attribute(of, name).some()?)))).collect()
}

/// An explanation with its verdicts in words and its curves sampled.
fn explanation_json(mut explanation: Explanation, names: Names<'_>) -> Json {
    let contests = std::mem::take(&mut explanation.contests);
    let goals = std::mem::take(&mut explanation.goals);
    let mut json = json!(explanation);
    if let Some(Json::Object(membership)) = json["parts"].get_mut("membership") {
        // A faction has thousands of members. The first of them are sent separately.
        membership.remove("members");
    }
    json["contests"] = contests.iter().map(|it| contest(it, names)).collect();
    json["goals"] = goals.iter().take(CANDIDATES).map(|it| goal(it, names)).collect();
    json
}

fn contest(contest: &Contest, names: Names<'_>) -> Json {
    let is_winner = |it: &Candidate| contest.winner().is_some_and(|winner| std::ptr::eq(winner, it));
    let shown = contest.candidates.iter().enumerate().filter(|&(index, it)| index < CANDIDATES || is_winner(it));
    let candidates = shown.map(|(_, it)| {
        let mut json = json!(it);
        (json["verdict"], json["breakdown"]) = (names.verdict(it).into(), breakdown_json(&it.breakdown));
        json
    });
    let (candidates, count): (Json, _) = (candidates.collect(), contest.candidates.len());
    json!({"channel": contest.channel, "depth": contest.depth, "candidates": candidates, "count": count})
}

fn goal(goal: &GoalReport, names: Names<'_>) -> Json {
    let mut json = json!(goal);
    (json["verdict"], json["breakdown"]) =
        (names.progress(goal).into(), goal.breakdown.as_ref().map(breakdown_json).into());
    json
}

fn breakdown_json(breakdown: &Breakdown) -> Json {
    let mut json = json!(breakdown);
    for (index, factor) in breakdown.factors.iter().enumerate() {
        json["factors"][index]["samples"] = factor.sample(SAMPLES).into();
    }
    json
}

fn timeline(game: &impl Game, history: &History, agent: Entity, names: Names<'_>) -> Json {
    let engine = game.engine();
    let now = game.now();
    let ticks = history.known(now.saturating_sub(LOOK_BACK * engine.config().rate.0 as Tick)..now);
    let span = |action: &str,
                context,
                (channel, depth): (&str, u8),
                (from, to): (Tick, Tick),
                reason: Option<warband::Reason>| {
        let title = names.title(action, &context);
        let outcome = reason.map(|it| it.outcome());
        let reason = reason.map(|it| it.to_string());
        json!({"action": action, "title": title, "channel": channel, "depth": depth, "start": from, "stop": to, "outcome": outcome, "reason": reason})
    };
    let mut spans = Vec::new();
    let mut notices = Vec::new();
    for (tick, event) in history.of(agent, ticks.clone()) {
        match event {
            Event::Stopped(it) => {
                let channel = (engine.channel_name(it.channel), it.channel.depth);
                spans.push(span(engine.text(it.action), it.context, channel, (it.started, *tick), Some(it.reason)));
            }
            Event::Notice(it) => {
                let subject = engine.text(it.subject);
                notices.push(json!({"tick": tick, "what": it.what, "subject": subject, "title": names.title(subject, &it.context)}));
            }
            Event::Started(_) => {}
        }
    }
    spans.extend(
        engine.running(agent).map(|it| span(it.action, it.context, (it.channel, it.depth), (it.started, now), None)),
    );
    json!({"start": ticks.start, "spans": spans, "notices": notices})
}
