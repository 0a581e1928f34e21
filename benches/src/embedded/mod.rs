//! `embedded/*`: whole ticks of five small games that embed the engine, each beside the same AI written by hand.

mod c_host;
mod creatures;
mod grid;
mod host;
mod medics;
mod soldiers;
mod squads;
mod workers;
mod world;

use std::time::Instant;

use warband::prelude::*;

use self::c_host::CHost;
use self::host::Host;
use self::world::{Access, Game};
use crate::compare::{Filter, line, median, on_one_thread};

const TICKS: usize = 360;
/// The first ticks, which are not timed.
const WARM_UP_TICKS: usize = 60;
/// Ticks between two thoughts of one agent.
const THINK: usize = 15;

/// The side of a game that uses the engine.
trait Embedded<H: Host> {
    const SPECS: &str;
    /// The brain of its agents.
    const KIND: &str;
    type Twin: Twin;

    /// How many objects there are besides the agents.
    fn objects(_agents: usize) -> usize {
        0
    }

    /// Sets up an engine that has the agents already.
    fn new(game: &Game, host: &mut H) -> Self;

    /// Runs a tick, with all that the game does for the engine. Gives the number of actions that started.
    fn tick(&mut self, game: &mut Game, host: &mut H, _tick: usize) -> usize {
        host.tick(game, |_, _, _| {})
    }
}

/// The same AI, written by hand.
trait Twin {
    fn new(game: &Game) -> Self;

    /// Gives the number of actions that started.
    fn tick(&mut self, game: &mut Game, tick: usize) -> usize;
}

/// The time of each of one AI's ticks, and how many actions it started in all of them.
#[derive(Default)]
struct Timings {
    nanoseconds: Vec<f64>,
    starts: usize,
}

impl Timings {
    /// Runs `work`, which gives the number of actions that it started, and records it unless it is part of the warm-up.
    fn measure(&mut self, tick: usize, work: impl FnOnce() -> usize) {
        let began = Instant::now();
        let starts = work();
        let elapsed = began.elapsed();
        if tick >= WARM_UP_TICKS {
            self.nanoseconds.push(elapsed.as_nanos() as f64);
            self.starts += starts;
        }
    }
}

fn rust_host(specs: &str, game: &Game) -> Engine<Game> {
    Engine::new(Specs::parse(specs, &game.registry()).expect("the specs are sound"), Config::default())
}

/// The game of soldiers, and an engine that has them.
pub(crate) fn soldiers(agents: usize) -> (Game, Engine<Game>) {
    let game = Game::new(agents, 0, Access::Closures);
    let mut engine = rust_host(soldiers::SPECS, &game);
    Host::spawn(&mut engine, 0..agents, "soldier");
    (game, engine)
}

/// Plays a game with Warband and by hand, in turns. Each side has its own copy of the world.
fn play<H: Host, E: Embedded<H>>(
    (agents, access): (usize, Access),
    new_host: impl FnOnce(&str, &Game) -> H,
    ticks: usize,
) -> [Timings; 2] {
    let [mut game, mut their_game] = [access, Access::Closures].map(|it| Game::new(agents, E::objects(agents), it));
    let mut host = new_host(E::SPECS, &game);
    host.spawn(0..agents, E::KIND);
    let mut embedded = E::new(&game, &mut host);
    let mut twin = E::Twin::new(&their_game);
    let [mut ours, mut theirs] = [Timings::default(), Timings::default()];
    for tick in 0..ticks {
        game.step();
        ours.measure(tick, || embedded.tick(&mut game, &mut host, tick));
        their_game.step();
        theirs.measure(tick, || twin.tick(&mut their_game, tick));
    }
    // An agent's turns to think fall in other ticks on the two sides, so their decisions are alike and not equal.
    let starts = [ours.starts, theirs.starts];
    assert!(ours.starts.abs_diff(theirs.starts) * 8 < theirs.starts, "the two started {starts:?} actions");
    [ours, theirs]
}

fn compare<E: Embedded<Engine<Game>>, InC: Embedded<CHost>>(filter: &Filter, game: &str, sizes: &[usize]) {
    let ways =
        [("", Access::Closures), ("columns/", Access::Columns), ("any-ids/", Access::AnyIds), ("c/", Access::Closures)];
    for (way, access) in ways {
        for (agents, case) in sizes.iter().map(|&agents| (agents, format!("embedded/{game}{way}{agents}"))) {
            let play = || match way {
                "c/" => {
                    let library = c_host::library()?;
                    Some(play::<_, InC>((agents, access), |specs, game| CHost::new(&library, specs, game), TICKS))
                }
                _ => Some(play::<_, E>((agents, access), rust_host, TICKS)),
            };
            match filter.wants(&case).then(|| on_one_thread(play)) {
                Some(Some(timings)) => {
                    let [ours_ns, theirs_ns] = timings.map(|timings| median(timings.nanoseconds) / agents as f64);
                    println!("{}", line(&case, "hand-written", ours_ns, theirs_ns));
                }
                Some(None) => eprintln!("{case} is left out: first run `cargo build --release -p warband-ffi`"),
                None => {}
            }
        }
    }
}

/// Prints the comparisons that were asked for.
pub fn run(filter: &Filter) {
    let sizes = [100, 1_000, 10_000, 100_000];
    compare::<soldiers::Soldiers, soldiers::Soldiers>(filter, "", &sizes);
    compare::<medics::Medics, medics::Medics>(filter, "medics/", &sizes[..3]);
    compare::<workers::Workers<Engine<Game>>, workers::Workers<CHost>>(filter, "workers/", &sizes[..3]);
    compare::<creatures::Creatures, creatures::Creatures>(filter, "creatures/", &sizes[..3]);
    compare::<squads::Squads, squads::Squads>(filter, "squads/", &sizes[..3]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_alike<E: Embedded<Engine<Game>>>() {
        let [closures, columns, any_ids] = [Access::Closures, Access::Columns, Access::AnyIds]
            .map(|it| play::<_, E>((200, it), rust_host, 240)[0].starts);
        assert!([columns, any_ids] == [closures; 2] && closures > 100, "{closures}, {columns} and {any_ids} starts");
    }

    #[test]
    fn each_game_plays_like_its_twin_and_the_same_however_it_is_read() {
        assert_alike::<soldiers::Soldiers>();
        assert_alike::<medics::Medics>();
        assert_alike::<workers::Workers<Engine<Game>>>();
        assert_alike::<creatures::Creatures>();
        assert_alike::<squads::Squads>();
    }
}
