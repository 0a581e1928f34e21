//! The world of the embedded games: units as records, which drift whatever their AI decides.

use warband::prelude::*;

pub(super) struct Unit {
    pub(super) at: Vec2,
    heading: Vec2,
    pub(super) health: f32,
    pub(super) ammo: f32,
    pub(super) side: u64,
    pub(super) is_loaded: bool,
    _rest_of_the_game: [u8; 63],
}

/// The same attributes as a game that stores columns would have them.
#[derive(Default)]
struct Columns {
    /// Empty if each id is its row.
    ids: Vec<Entity>,
    positions: Vec<Vec2>,
    health: Vec<f32>,
    ammo: Vec<f32>,
    sides: Vec<Entity>,
    loaded: Vec<bool>,
}

/// How the engine reads a game.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Closures,
    Columns,
    /// Columns in the reverse order of the ids, so that the engine must look each row up.
    AnyIds,
}

pub(crate) struct Game {
    /// The agents, and after them the objects, which stand still.
    pub(super) units: Vec<Unit>,
    pub(super) agents: usize,
    pub(super) size: f32,
    columns: Option<Columns>,
}

/// The row of an id, and also the id of a row.
fn row_of(id: usize, ids: &[Entity]) -> usize {
    ids.get(id).map_or(id, |other| other.index())
}

fn random(state: &mut u64) -> f32 {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*state >> 40) as f32 / (1 << 24) as f32
}

impl Game {
    pub(crate) fn new(agents: usize, objects: usize, access: Access) -> Self {
        let size = (agents as f32).sqrt() * 4.0;
        let mut state = 7;
        let unit = |index| Unit {
            at: Vec2::new(random(&mut state) * size, random(&mut state) * size),
            heading: Vec2::new(random(&mut state) - 0.5, random(&mut state) - 0.5),
            health: random(&mut state),
            ammo: random(&mut state),
            side: index as u64 % 2,
            is_loaded: false,
            _rest_of_the_game: [0; _],
        };
        let units: Vec<_> = (0..agents + objects).map(unit).collect();
        let ids = (0..units.len() as u64).rev().map(Entity).filter(|_| access == Access::AnyIds).collect::<Vec<_>>();
        let in_rows = || (0..units.len()).map(|row| &units[row_of(row, &ids)]);
        let columns = (access != Access::Closures).then(|| Columns {
            ids: ids.clone(),
            positions: in_rows().map(|unit| unit.at).collect(),
            health: in_rows().map(|unit| unit.health).collect(),
            ammo: in_rows().map(|unit| unit.ammo).collect(),
            sides: in_rows().map(|unit| Entity(unit.side)).collect(),
            loaded: vec![false; units.len()],
        });
        Self { units, agents, size, columns }
    }

    pub(crate) fn step(&mut self) {
        for unit in &mut self.units[..self.agents] {
            unit.at = Vec2::new(
                (unit.at.x + unit.heading.x * 0.1).rem_euclid(self.size),
                (unit.at.y + unit.heading.y * 0.1).rem_euclid(self.size),
            );
            unit.health = (unit.health + 0.001).fract();
            unit.ammo = (unit.ammo + 0.0017).fract();
        }
        if let Some(Columns { ids, positions, health, ammo, .. }) = &mut self.columns {
            for (id, unit) in self.units[..self.agents].iter().enumerate() {
                let row = row_of(id, ids);
                (positions[row], health[row], ammo[row]) = (unit.at, unit.health, unit.ammo);
            }
        }
    }

    pub(super) fn set_loaded(&mut self, agent: usize, is_loaded: bool) {
        self.units[agent].is_loaded = is_loaded;
        self.columns.iter_mut().for_each(|columns| columns.loaded[row_of(agent, &columns.ids)] = is_loaded);
    }

    pub(super) fn registry(&self) -> Registry<Self> {
        fn columns(game: &Game) -> &Columns {
            game.columns.as_ref().expect("the game has columns")
        }
        let mut registry = Registry::<Self>::new();
        if let Some(Columns { ids, .. }) = &self.columns {
            if !ids.is_empty() {
                registry.row_ids(|game| &columns(game).ids);
            }
            registry.positions(|game| &columns(game).positions);
            registry.column("health", |game| &columns(game).health);
            registry.column("ammo", |game| &columns(game).ammo);
            registry.column("side", |game| &columns(game).sides);
            registry.column("loaded", |game| &columns(game).loaded);
        } else {
            registry.attribute("position", |game, id| game.units[id].at);
            registry.attribute("health", |game, id| game.units[id].health);
            registry.attribute("ammo", |game, id| game.units[id].ammo);
            registry.attribute("side", |game, id| Entity(game.units[id].side));
            registry.attribute("loaded", |game, id| game.units[id].is_loaded);
        }
        registry.declare_handler("act");
        registry
    }
}
