//! `warband explain` on a recording: its contents, one agent's decision, or what edited specs would change.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::json;
use warband::explain::Names;
use warband::recording::{Change, Choice, Note, Playback, Recording, WhatIf};
use warband::{Entity, SpecSet};
use warband_view::{RecordedGame, find_agent, label, with_names};

use super::{ExplainArguments, answer};
use crate::error::{CliError, in_file};
use crate::table::{counted, grouped, plain, table};

pub(super) fn explain(arguments: &ExplainArguments) -> Result<String, CliError> {
    arguments.setup.refuse_scenario_options()?;
    let playback = open(arguments).map_err(|why| in_file(&arguments.setup.scenario, why))?;
    let game = &RecordedGame::new("", playback);
    let playback = game.playback();
    if arguments.print_specs {
        return Ok(playback.specs_for_editing());
    }
    let edits = (!arguments.specs.is_empty()).then(|| SpecSet::new().paths(&arguments.specs).load());
    let edited = edits.map(|edits| playback.with_edits(&[edits])).transpose()?;
    match (&arguments.agent, &edited) {
        (Some(who), _) => {
            let engine = edited.as_ref().unwrap_or(playback.engine());
            answer(arguments, game, (engine, playback.world()), find_agent(game, who)?)
        }
        (None, Some(edited)) if arguments.json => Ok(with_names(game, json!(playback.what_if(edited))).to_string()),
        (None, Some(edited)) => Ok(changes_text(&playback.what_if(edited), Names(&|it| label(game, it)))),
        (None, None) if arguments.json => Ok(contents_json(playback).to_string()),
        (None, None) => Ok(contents_text(game)),
    }
}

/// The recording at the tick that was asked for.
fn open(arguments: &ExplainArguments) -> Result<Playback, String> {
    let recording = Recording::open(&arguments.setup.scenario).map_err(|error| error.to_string())?;
    let recording = if arguments.trust { recording.trusted() } else { recording };
    let (first, last) = recording.ticks().into_inner();
    let tick = arguments.tick.unwrap_or(first);
    let nearest = recording.nearest_tick(tick);
    if nearest != tick {
        let skip = if (first..last).contains(&tick) { format!(", but skips to {nearest}") } else { String::new() };
        return Err(format!("there is no tick {tick}: the recording has ticks {first} to {last}{skip}"));
    }
    let reached =
        Playback::at_keyframe(recording, tick).and_then(|mut playback| playback.seek(tick).map(|()| playback));
    reached.map_err(|error| error.to_string())
}

fn kinds(playback: &Playback) -> BTreeMap<&str, u64> {
    let engine = playback.engine();
    let mut counts = BTreeMap::new();
    engine.entities().filter_map(|entity| engine.kind(entity)).for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts
}

fn contents_json(playback: &Playback) -> serde_json::Value {
    let recording = playback.recording();
    json!({
        "first_tick": recording.ticks().start(),
        "last_tick": recording.ticks().end(),
        "rate": playback.engine().config().rate.0,
        "is_cut_short": recording.is_cut_short(),
        "notes": recording.notes(),
        "tick": playback.now(),
        "kinds": kinds(playback),
        "names": playback.names().map(|(entity, name)| (entity.to_string(), name)).collect::<BTreeMap<_, _>>(),
    })
}

fn contents_text(game: &RecordedGame) -> String {
    let playback = game.playback();
    let recording = playback.recording();
    let (first, last) = recording.ticks().into_inner();
    let seconds = playback.engine().config().rate.seconds(last - first + 1);
    let end = if recording.is_cut_short() { ", and cut short: the game crashed or is still running" } else { "" };
    let mut text = format!("ticks {first} to {last} ({seconds:.1} s){end}\n");
    let counts = kinds(playback).into_iter().map(|(kind, count)| vec![kind.to_owned(), grouped(count)]);
    text += &table(&[&format!("kinds at tick {}", playback.now()), ""], counts);
    let names = Names(&|entity| label(game, entity));
    let named: Vec<Entity> = playback.names().map(|(entity, _)| entity).collect();
    if !named.is_empty() {
        let _ = writeln!(text, "\nnamed: {}", names.list(&named));
    }
    text += &table(&["notes"], recording.notes().iter().map(|note| vec![note_text(note, names)]));
    text + "\nAsk with `--agent WHO --tick N`, or see what edited specs would change with `--specs PATH --tick N`."
}

fn note_text(note: &Note, names: Names<'_>) -> String {
    let about = note.about.map(|entity| format!(", {}", names.0(entity))).unwrap_or_default();
    let place = note.place.map(|at| format!(", at {:.1} {:.1}", at.x, at.y)).unwrap_or_default();
    format!("tick {}{about}{place}: {}", note.tick, plain(&note.text))
}

fn changes_text(what_if: &WhatIf, names: Names<'_>) -> String {
    let tick = what_if.tick;
    let changes = counted(what_if.changes.len() as u64, "decision");
    let mut text = format!("tick {tick}: {changes} of {} would change\n", counted(what_if.agents as u64, "agent"));
    for (thinks, heading) in [(true, "of those who think in this tick"), (false, "of the others, if they thought now")]
    {
        let changes = what_if.changes.iter().filter(|change| change.thinks == thinks);
        text += &table(&[heading], changes.map(|change| vec![change_text(change, names)]));
    }
    if !what_if.unknown.is_empty() {
        let _ = write!(text, "\nunknown, for want of values that were not recorded: {}", names.list(&what_if.unknown));
    }
    text
}

fn change_text(change: &Change, names: Names<'_>) -> String {
    let title = |choice: &Option<Choice>| {
        choice.as_ref().map_or_else(|| "nothing".to_owned(), |choice| names.title(&choice.action, &choice.context))
    };
    let inside = if change.depth == 0 { String::new() } else { format!(", {} deep", change.depth) };
    let (agent, channel) = (names.0(change.agent), &change.channel);
    format!("{agent}, channel {channel}{inside}: {} instead of {}", title(&change.would_be), title(&change.was))
}
