//! How a kind moves, as a spec defines it and as it is checked.

use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, Problem, Problems, Type};
use warband_expr::{Expr, Formula, Names};
use warband_space::{Grid, Mobility};
use warband_world::Rules;

use super::Motion;

/// How a kind moves under the stock motions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MotionDef {
    /// Its top speed, in units a second. 3 by default.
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
}

impl Default for MotionDef {
    fn default() -> Self {
        Self {
            speed: 3.0.into(),
            acceleration: None,
            turn_rate: None,
            head_turn_rate: None,
            separation: 0.0,
            avoidance: 1.5,
            mobility: Mobility::default(),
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
        let velocity = rules
            .program
            .vocabulary()
            .get(warband_expr::Word::Input, "velocity")
            .filter(|input| input.params.len() == 1);
        let mut motion = Self { paths, velocity: velocity.map(|input| input.address), ..Self::default() };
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
        };
        Arc::get_mut(&mut self.profiles).expect("kinds are added before they are shared").push(profile);
    }
}

impl MotionDef {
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
