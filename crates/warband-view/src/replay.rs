//! A run that can be taken to any tick, by running again from a snapshot.

use std::time::Instant;

use serde::Serialize;
use warband::{Entity, Error, Tick, Vec2, math};

use crate::Game;
use crate::history::History;
use crate::lifetimes::Lifetimes;
use crate::snapshots::Snapshots;

/// Bytes that snapshots may take.
const SNAPSHOT_BUDGET: usize = 256 << 20;
/// A snapshot that saves fewer ticks than this is not worth restoring.
const SHORT_HOP: Tick = 16;
/// How many other tabs keep a game of their own. Further ones run again from a snapshot.
const PARKED_TABS: usize = 5;
/// How much of its size the area gains on a side when someone leaves it, so that it seldom changes.
const AREA_MARGIN: f32 = 0.15;

/// A run that can be taken to any tick.
pub struct Replay<G> {
    game: G,
    /// Whose `game` is, once a tab has asked for it.
    tab: Option<u32>,
    /// The games of other tabs, the one that has waited longest first.
    parked: Vec<(u32, G)>,
    lifetimes: Lifetimes,
    snapshots: Snapshots,
    history: History,
    reached: Tick,
    /// Where the last seek leads: the tick that was asked for, or else the nearest that there is.
    aim: Tick,
    area: Option<[Vec2; 2]>,
    end: Option<RunEnd>,
}

/// Where a run stops.
#[derive(Serialize)]
pub(crate) struct RunEnd {
    tick: Tick,
    /// The end condition that was met, if its time did not simply run out.
    outcome: Option<String>,
    /// That condition, as it is written.
    condition: Option<String>,
    metrics: Vec<(String, Option<f32>)>,
    /// Why the next tick cannot be run.
    error: Option<String>,
}

impl RunEnd {
    fn of(game: &impl Game, error: Option<String>) -> Self {
        let outcome = game.outcome().map(str::to_owned);
        Self { tick: game.now(), outcome, condition: game.end_condition(), metrics: game.metrics(), error }
    }
}

impl<G: Game> Replay<G> {
    /// A run that is at its start.
    pub fn new(game: G) -> Self {
        let snapshots = Snapshots::new(SNAPSHOT_BUDGET);
        let end = game.is_over().then(|| RunEnd::of(&game, None));
        let mut lifetimes = Lifetimes::default();
        lifetimes.record(&game, false);
        Self {
            tab: None,
            parked: Vec::new(),
            lifetimes,
            snapshots,
            history: History::default(),
            reached: game.now(),
            aim: game.now(),
            area: None,
            end,
            game,
        }
    }

    /// The run, at the tick that it has been taken to.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Makes a tab's own game the one that is shown and moved, so that no tab undoes another's seek.
    pub(crate) fn switch_to(&mut self, tab: u32) -> Result<(), Error> {
        if let Some(other) = self.tab.filter(|&other| other != tab) {
            let own = match self.parked.iter().position(|&(parked, _)| parked == tab) {
                Some(at) => self.parked.remove(at).1,
                None if self.parked.len() == PARKED_TABS => self.parked.remove(0).1,
                None => self.game.fork()?,
            };
            self.parked.push((other, std::mem::replace(&mut self.game, own)));
        }
        self.tab = Some(tab);
        Ok(())
    }

    pub(crate) fn lifetimes(&self) -> &Lifetimes {
        &self.lifetimes
    }

    /// What an entity is called, or was if it is gone.
    pub(crate) fn label(&self, entity: Entity) -> String {
        self.lifetimes.label(&self.game, entity)
    }

    pub(crate) fn aim(&self) -> Tick {
        self.aim
    }

    /// The corners of what the map shows.
    pub(crate) fn area(&self) -> Option<[Vec2; 2]> {
        self.area
    }

    /// Makes the area hold the game's own, and in a recording everyone, since its world need have no edges.
    pub(crate) fn survey(&mut self) {
        let game = &self.game;
        let entities = game.recorded().map(Game::entities).unwrap_or_default();
        let places = entities.into_iter().map(|it| game.position(it)).filter(|at| (at.x + at.y).is_finite());
        let edges = self.area.into_iter().chain(game.area()).flatten();
        let (known, all) = (bounds(edges.clone()), bounds(edges.chain(places)));
        self.area = all.map(|[least, greatest]| {
            let size = greatest - least;
            let margin = math::max(math::max(size.x, size.y) * AREA_MARGIN, game.engine().map_transform().cell_size());
            let margin = if known == all { Vec2::ZERO } else { Vec2::new(margin, margin) };
            [least - margin, greatest + margin]
        });
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// The furthest tick that it has been to.
    pub(crate) fn reached(&self) -> Tick {
        self.reached
    }

    /// Where it stops, once that has been reached.
    pub(crate) fn end(&self) -> Option<&RunEnd> {
        self.end.as_ref()
    }

    /// Goes towards a tick, until it is there, the run ends or `deadline` passes. It always gets nearer.
    pub fn seek(&mut self, tick: Tick, deadline: Instant) -> Result<(), Error> {
        self.aim = self.start_towards(tick)?;
        while self.game.now() < self.aim {
            self.step()?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }

    /// Goes to where it is best to run from, and gives the tick to run to.
    fn start_towards(&mut self, tick: Tick) -> Result<Tick, Error> {
        let now = self.game.now();
        if let Some(tick) = self.game.start_towards(tick, self.history.ticks())? {
            if self.game.now() != now {
                self.lifetimes.record(&self.game, false);
            }
            return Ok(tick);
        }
        let tick = self.end.as_ref().map_or(tick, |end| tick.min(end.tick));
        if tick < now || self.snapshots.before(tick).is_some_and(|(saved, _)| saved > now + SHORT_HOP) {
            self.restore(tick)?;
        }
        Ok(tick)
    }

    fn restore(&mut self, tick: Tick) -> Result<(), Error> {
        self.game = self.game.resume(self.snapshots.before(tick).map(|(_, bytes)| bytes))?;
        Ok(())
    }

    fn step(&mut self) -> Result<(), Error> {
        let before = self.game.now();
        match self.game.step() {
            Ok(report) => {
                self.history.record(before, report.events());
                self.history.record_texts(&report);
            }
            // A recording stays at a tick that fails, and says why itself. Later ones may be sound.
            Err(_) if self.game.recorded().is_some() => {
                self.aim = before;
                return Ok(());
            }
            Err(error) => {
                self.aim = before;
                self.end = Some(RunEnd { tick: before, ..RunEnd::of(&self.game, Some(error.to_string())) });
                // The failed tick has left its events half done.
                return self.restore(before);
            }
        }
        let tick = self.game.now();
        if tick > self.reached || self.game.recorded().is_some() {
            self.reached = self.reached.max(tick);
            self.lifetimes.record(&self.game, tick == before + 1);
        }
        self.snapshots.offer(tick, || self.game.save());
        if self.game.is_over() {
            self.aim = tick;
            self.end = Some(RunEnd::of(&self.game, None));
        }
        Ok(())
    }
}

fn bounds(points: impl Iterator<Item = Vec2>) -> Option<[Vec2; 2]> {
    points.map(|point| [point; 2]).reduce(|[least, greatest], [point, _]| {
        let least = Vec2::new(math::min(least.x, point.x), math::min(least.y, point.y));
        [least, Vec2::new(math::max(greatest.x, point.x), math::max(greatest.y, point.y))]
    })
}
