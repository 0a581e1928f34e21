//! All that the page shows of one entity. `page/api.js` describes the fields.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use warband::def::{ContextsDef, SpecsDef};
use warband::explain::{Breakdown, Candidate, Contest, Explanation, GoalReport, Names};
use warband::recording::RecordedWorld;
use warband::{Engine, Entity, Error, Event, Problem, Stopped, Tick, Value};

use crate::entity_names::label;
use crate::history::History;
use crate::{Game, Replay, notes};

/// How many candidates of a channel, and how many goals, are sent, best first. A winner always is.
const CANDIDATES: usize = 100;
/// How many members are named.
const MEMBERS: usize = 60;
/// Points on a plotted curve.
const SAMPLES: usize = 41;
/// How far back the timeline goes, in seconds.
pub(crate) const LOOK_BACK: Tick = 60;

#[derive(Deserialize)]
pub(crate) struct DetailsQuery {
    pub(crate) tick: Tick,
    #[serde(default)]
    pub(crate) tab: u32,
    /// Who: by id, or else by a key, which may be from an earlier version of the files.
    id: Option<String>,
    key: Option<String>,
    why_not: Option<String>,
    /// Whether to explain the decision that the edited specs would make.
    #[serde(default)]
    pub(crate) edited: bool,
}

impl DetailsQuery {
    pub(crate) fn names_someone(&self) -> bool {
        self.id.is_some() || self.key.is_some()
    }
}

/// The decision is that of the `edited` engine, if there is one.
pub(crate) fn gather<G: Game>(
    game: &G,
    replay: &Replay<G>,
    edited: Option<&Engine<RecordedWorld>>,
    query: &DetailsQuery,
) -> Result<Json, Error> {
    let engine = game.engine();
    let lifetimes = replay.lifetimes();
    let agent = match (&query.id, &query.key) {
        (Some(id), _) => id.parse().map_err(|_| Problem::new(format!("`{id}` is not an id")))?,
        (None, Some(key)) if game.recorded().is_some() => {
            key.parse().ok().or_else(|| game.named(key)).unwrap_or_default()
        }
        (None, Some(key)) => lifetimes.find(key).unwrap_or(Entity::NONE),
        (None, None) => Entity::NONE,
    };
    let is_present = |entity| game.contains(entity) || engine.kind(entity).is_some();
    let names = Names(&|entity| lifetimes.label(game, entity));
    let question = (agent, query.why_not.as_deref());
    let (mut explanation, why_not) = match edited.zip(game.recorded()) {
        Some((edited, recorded)) => decision(edited, recorded.world(), question, names),
        None => decision(engine, game.world(), question, names),
    };
    // A scenario's last tick is never run. That of a recording was.
    if game.is_over() && game.recorded().is_none() {
        explanation.iter_mut().for_each(|explanation| explanation["thinks"] = false.into());
    }
    let members = engine.members(agent);
    let lifetime = lifetimes.get(agent, game.now());
    let gone_at = lifetime.filter(|it| !is_present(agent) && it.first <= game.now()).map(|it| it.last.min(game.now()));
    // The stops of one that is despawned late in a tick are reported in the next.
    let until = gone_at.map_or(game.now(), |gone_at| game.now().min(gone_at + 2));
    let mut details = json!({
        "agent": agent.some(),
        "key": lifetime.map(|it| &it.key),
        "tick": game.now(),
        "present": is_present(agent),
        "comes_at": lifetime.map(|it| it.first),
        "gone_at": gone_at,
        "attributes": attributes(game, agent),
        "explanation": explanation,
        "edited": edited.is_some(),
        "why_not": why_not,
        "members": members[..members.len().min(MEMBERS)],
        "headcount": members.len(),
        "history": timeline(game, replay.history(), (agent, until), names),
    });
    details["names"] = json!(names.mentioned(&details));
    Ok(details)
}

/// An agent's explanation if it has a brain, and why it does not choose an action.
fn decision<W: Sync + 'static, C: Send + Sync + 'static>(
    engine: &Engine<W, C>,
    world: &W,
    (agent, action): (Entity, Option<&str>),
    names: Names<'_>,
) -> (Option<Json>, Option<String>) {
    let Ok(explanation) = engine.explain(world, agent) else { return (None, None) };
    let why_not = action.map(|action| {
        engine.why_not(world, agent, action).map_or_else(|error| error.to_string(), |cause| names.cause(&cause))
    });
    (Some(explanation_json(explanation, engine.specs().definitions(), names)), why_not)
}

/// Each as its name and its value in words, or none if that is not known.
fn attributes(game: &impl Game, of: Entity) -> Vec<(&str, Option<String>)> {
    let shown = |value| match value {
        Value::Position(at) => format!("{:.1}, {:.1}", at.x, at.y),
        Value::Number(number) if number.abs() > 0.01 && number.fract() != 0.0 => format!("{number:.2}"),
        Value::Id(id) => label(game, id),
        value => game.describe(value),
    };
    let values = game.attributes().into_iter().map(|name| (name, game.attribute(name, &[of])[0]));
    values.filter(|(_, value)| *value != Some(Value::Missing)).map(|(name, value)| (name, value.map(shown))).collect()
}

/// An explanation with its verdicts in words and its curves sampled.
fn explanation_json(mut explanation: Explanation, specs: &SpecsDef, names: Names<'_>) -> Json {
    let contests = std::mem::take(&mut explanation.contests);
    let goals = std::mem::take(&mut explanation.goals);
    let mut json = json!(explanation);
    json["unknown"] = json!((!explanation.unknown.is_empty()).then(|| names.unknown(&explanation.unknown)));
    if let Some(Json::Object(membership)) = json["parts"].get_mut("membership") {
        // A faction has thousands of members. The first of them are sent separately.
        membership.remove("members");
    }
    json["contests"] = contests.iter().map(|it| contest(it, names)).collect();
    json["goals"] = goals.iter().take(CANDIDATES).map(|it| goal(it, names)).collect();
    describe_amounts(&mut json, specs);
    json
}

/// Adds `amount_is` to each context: the expression that its amount comes from, as a number alone means nothing.
fn describe_amounts(explanation: &mut Json, specs: &SpecsDef) {
    let of_order = |order: &Json| {
        let computed = specs.orders.get(order["order"].as_str()?)?.context.amount.as_ref();
        Some(computed.map_or("as the issuer gave it".to_owned(), |formula| format!("`{formula}`")))
    };
    let of_fetchers = |contexts: &[ContextsDef]| match contexts {
        [only] => only.keys.amount.as_ref().map(|formula| format!("`{formula}`")),
        _ => None,
    };
    let ordered = of_order(&explanation["orders"][0]);
    for order in items(&mut explanation["orders"]) {
        order["context"]["amount_is"] = json!(of_order(order));
    }
    for candidate in items(&mut explanation["contests"]).flat_map(|contest| items(&mut contest["candidates"])) {
        let action = candidate["action"].as_str().and_then(|name| specs.actions.get(name));
        let offered = ordered.clone().filter(|_| candidate["offered_by"] == "orders");
        candidate["context"]["amount_is"] = json!(action.and_then(|action| of_fetchers(&action.contexts)).or(offered));
    }
    for goal in items(&mut explanation["goals"]) {
        let def = goal["goal"].as_str().and_then(|name| specs.goals.get(name));
        goal["context"]["amount_is"] = json!(def.and_then(|def| of_fetchers(&def.contexts)));
    }
}

fn items(list: &mut Json) -> impl Iterator<Item = &mut Json> {
    list.as_array_mut().into_iter().flatten()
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

fn timeline(game: &impl Game, history: &History, (agent, now): (Entity, Tick), names: Names<'_>) -> Json {
    let engine = game.engine();
    let text = |name| history.text(name).unwrap_or_else(|| engine.text(name));
    let ticks = history.known(now.saturating_sub(LOOK_BACK * engine.config().rate.0 as Tick)..now);
    let span = |action: &str,
                context,
                (channel, depth): (&str, u8),
                (from, to): (Tick, Tick),
                stop: Option<&Stopped>| {
        let title = names.title(action, &context);
        let outcome = stop.map(|it| it.reason.outcome());
        let reason = stop.map(|it| match it.failure {
            Some(failure) => format!("{} at `{}`: {}", it.reason, text(failure.leaf), text(failure.why)),
            None => it.reason.to_string(),
        });
        json!({"action": action, "title": title, "channel": channel, "depth": depth, "start": from, "stop": to, "outcome": outcome, "reason": reason})
    };
    let mut spans = Vec::new();
    let mut notices = Vec::new();
    for (tick, event) in history.of(agent, ticks.clone()) {
        match event {
            Event::Stopped(it) => {
                let channel = (engine.channel_name(it.channel), it.channel.depth);
                spans.push(span(engine.text(it.action), it.context, channel, (it.started, *tick), Some(it)));
            }
            Event::Notice(it) => {
                let subject = engine.text(it.subject);
                notices.push(json!({"tick": tick, "what": it.what, "subject": subject, "title": names.title(subject, &it.context), "why": it.why.some().map(text)}));
            }
            Event::Started(_) => {}
        }
    }
    let noted = game.recorded().map_or(&[][..], |it| notes::since(it.playback().recording().notes(), ticks.start));
    for note in noted.iter().take_while(|note| note.tick <= now).filter(|note| note.about == Some(agent)) {
        notices.push(json!({"tick": note.tick, "what": "note:", "subject": "", "title": note.text, "why": null}));
    }
    spans.extend(
        engine.running(agent).map(|it| span(it.action, it.context, (it.channel, it.depth), (it.started, now), None)),
    );
    json!({"start": ticks.start, "stop": now, "spans": spans, "notices": notices})
}
