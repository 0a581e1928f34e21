//! A game's notes and marks, as far as one frame shows them. `page/frame.js` describes the fields.

use serde_json::{Value as Json, json};
use warband::Tick;
use warband::recording::Note;

use crate::{Game, RecordedGame, Replay};

/// How many notes up to the frame's tick are listed, and how many after it.
const BEFORE: usize = 20;
const AFTER: usize = 10;
/// For how many seconds a mark stays on the map, and how many can be there.
const MARK_SECONDS: Tick = 5;
const MARKS: usize = 200;
/// How many notes the scrubber shows.
const ON_THE_SCRUBBER: Tick = 200;

/// What a frame of a recording has that one of a scenario lacks.
pub(crate) fn around(game: &RecordedGame, replay: &Replay<impl Game>) -> Json {
    let recording = game.playback().recording();
    let (first, last) = recording.ticks().into_inner();
    let notes = recording.notes();
    let so_far = notes.partition_point(|note| note.tick <= game.now());
    let listed = notes[so_far.saturating_sub(BEFORE)..].iter().take(so_far.min(BEFORE) + AFTER).map(|note| {
        let who = note.about.map(|about| replay.label(about));
        json!({"tick": note.tick, "text": note.text, "about": note.about, "who": who, "place": note.place})
    });
    let lately =
        since(&notes[..so_far], game.now().saturating_sub(MARK_SECONDS * game.engine().config().rate.0 as Tick));
    let marks = lately.iter().rev().filter_map(|note| Some(json!([note.text, note.place?]))).take(MARKS);
    let spacing = (last - first) / ON_THE_SCRUBBER + 1;
    let next = |from: Tick| since(notes, from).first().map(|note| note.tick).filter(|&tick| tick <= last);
    json!({
        "first": first,
        "last": last,
        "fault": game.fault(),
        "notes": listed.collect::<Json>(),
        "note_count": notes.len(),
        "marks": marks.collect::<Json>(),
        "note_ticks": std::iter::successors(next(first), |tick| next(tick.checked_add(spacing)?)).collect::<Json>(),
    })
}

/// Those of this tick and later ones.
pub(crate) fn since(notes: &[Note], tick: Tick) -> &[Note] {
    &notes[notes.partition_point(|note| note.tick < tick)..]
}
