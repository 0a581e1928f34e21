//! How a kind moves, as a spec defines it and as it is checked.

use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Entity, Name, Problem, Problems, Type, math};
use warband_expr::{Address, Expr, Formula, Names, Program};
use warband_space::{Grid, Mobility};
use warband_world::{Rules, SystemId, WorldReader};

use super::Motion;

/// How a kind moves under the stock motions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MotionDef {
    /// Its top speed, in units a second. 3 cells a second by default.
    pub speed: Formula,
    /// The most that its velocity changes, in units a second per second, above 0. No limit by default.
    pub acceleration: Option<f32>,
    /// Its body's fastest turn, in degrees a second, above 0. It then moves only the way it heads. No limit by default.
    pub turn_rate: Option<f32>,
    /// Its head's fastest turn, in degrees a second, above 0. No limit by default.
    pub head_turn_rate: Option<f32>,
    /// How far it keeps, while moving, from others that have a separation, in units. 0, the default, ignores them.
    pub separation: f32,
    /// How far ahead it looks for walls when it follows no route, in cells. 0 ignores them. 1.5 by default.
    pub avoidance: f32,
    /// Its size, and what each terrain costs it.
    pub mobility: Mobility,
    /// For tile games: 4 or 8. It then holds its cell, and moves a cell at a time in that many directions.
    pub steps: Option<u8>,
    /// With `steps`: whether its side may ask it to step aside while it stands still. True by default.
    pub yields: Formula,
}

impl Default for MotionDef {
    fn default() -> Self {
        Self {
            speed: "3 * map.cell_size".into(),
            acceleration: None,
            turn_rate: None,
            head_turn_rate: None,
            separation: 0.0,
            avoidance: 1.5,
            mobility: Mobility::default(),
            steps: None,
            yields: "true".into(),
        }
    }
}

/// A checked [`MotionDef`].
pub(super) struct MotionProfile {
    pub(super) speed: Expr,
    pub(super) acceleration: Option<f32>,
    pub(super) turn_rate: Option<f32>,
    pub(super) head_turn_rate: Option<f32>,
    pub(super) separation: f32,
    pub(super) avoidance: f32,
    /// The size of its mobility, in cells.
    cells: u8,
    pub(super) steps: Option<TileSteps>,
}

/// How a kind steps from cell to cell.
pub(super) struct TileSteps {
    pub(super) is_diagonal: bool,
    pub(super) yields: Expr,
}

impl MotionProfile {
    /// The room that an entity takes: the greatest of its size on the map, its separation and its footprint.
    pub(super) fn body_width(&self, of: Entity, reader: &WorldReader<'_>) -> f32 {
        let half = reader.footprint_of(of).half_size;
        let on_map = f32::from(self.cells) * reader.map.transform().cell_size();
        [self.separation, 2.0 * half.x, 2.0 * half.y].into_iter().fold(on_map, math::max)
    }

    /// The seconds without progress after which a mover has stalled. They include the time that it takes to turn round.
    pub(super) fn stall_seconds(&self, speed: f32) -> f32 {
        const LEAST: f32 = 2.0;
        const MOST: f32 = 60.0;
        let turning = self.turn_rate.map_or(0.0, |rate| 180.0 / rate);
        let reversing = self.acceleration.map_or(0.0, |acceleration| 2.0 * speed / acceleration);
        math::min(LEAST + turning + reversing, MOST)
    }
}

/// Whether evaluating an expression may evaluate a kind's `speed`.
fn reads_top_speed(expr: Expr, program: &Program) -> bool {
    let top_speed = Address { source: SystemId::Motion.source(), index: super::TOP_SPEED };
    program.has_attribute(expr, top_speed)
}

pub(super) type NamedPaths = HashMap<Name, Vec<Expr>>;

impl Motion {
    /// Checks the named paths. Each kind's [`add_kind`](Self::add_kind) follows, in order of id.
    pub fn compile(paths: &IndexMap<String, Vec<Formula>>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let mut compile = |name: &String, points: &[Formula], problems: &mut Problems| {
            if points.is_empty() {
                problems.report(Problem::new("a path needs a point"));
            }
            let point = |(index, point)| rules.program.compile(index, point, Type::Position, Names::AGENT, problems);
            (Name::new(name), points.iter().enumerate().map(point).collect())
        };
        let paths = paths.iter().map(|(name, points)| problems.at(name, |problems| compile(name, points, problems)));
        let paths = Arc::new(paths.collect());
        let attribute = |name| {
            let input = rules.program.vocabulary().get(warband_expr::Word::Input, name)?;
            (input.params.len() == 1).then_some(input.address)
        };
        let mut motion =
            Self { paths, velocity: attribute("velocity"), entering: attribute("entering"), ..Self::default() };
        motion.add_kind(&MotionDef::default(), rules, problems);
        motion
    }

    /// Checks how the next kind moves.
    pub fn add_kind(&mut self, def: &MotionDef, rules: &mut Rules, problems: &mut Problems) {
        let mut limit = |key, value: Option<f32>| value.map(|value| problems.in_range(key, value, 1e-6, f32::INFINITY));
        let profile = MotionProfile {
            acceleration: limit("acceleration", def.acceleration),
            turn_rate: limit("turn_rate", def.turn_rate),
            head_turn_rate: limit("head_turn_rate", def.head_turn_rate),
            speed: rules.program.compile("speed", &def.speed, Type::Number, Names::AGENT, problems),
            separation: problems.in_range("separation", def.separation, 0.0, f32::INFINITY),
            avoidance: problems.in_range("avoidance", def.avoidance, 0.0, 64.0),
            cells: def.mobility.size,
            steps: def.steps.map(|directions| def.tile_steps(directions, rules, problems)),
        };
        if reads_top_speed(profile.speed, &rules.program) {
            problems.report_at("speed", Problem::new("`speed` cannot read `top_speed`, which is its own value"));
        }
        self.has_tile_kinds |= profile.steps.is_some();
        Arc::get_mut(&mut self.profiles).expect("kinds are added before they are shared").push(profile);
    }
}

impl MotionDef {
    fn tile_steps(&self, directions: u8, rules: &mut Rules, problems: &mut Problems) -> TileSteps {
        if ![4, 8].contains(&directions) {
            problems.report_at("steps", Problem::new(format!("`steps` must be 4 or 8, not {directions}")));
        }
        let smooth = [
            ("acceleration", self.acceleration.is_some()),
            ("turn_rate", self.turn_rate.is_some()),
            ("separation", self.separation > 0.0),
            ("mobility", self.mobility.size > 1),
        ];
        for (key, _) in smooth.into_iter().filter(|&(_, is_set)| is_set) {
            let help = "a kind with `steps` is one cell wide, and takes each step at its `speed`";
            problems.report_at(key, Problem::new(format!("this `{key}` cannot be used with `steps`")).help(help));
        }
        let yields = rules.program.compile("yields", &self.yields, Type::Bool, Names::AGENT, problems);
        TileSteps { is_diagonal: directions == 8, yields }
    }

    /// Checks that a map can take this mobility beside those that `trial` has taken.
    pub fn check_mobility(&self, trial: &mut Option<Grid>, problems: &mut Problems) {
        if self.mobility != Mobility::default()
            && let Some(grid) = trial.take().or_else(|| Grid::open(1, 1).ok())
            && let Err(error) = trial.insert(grid).add_class(self.mobility)
        {
            problems.report_at("mobility", Problem::new(error.message));
        }
    }
}
