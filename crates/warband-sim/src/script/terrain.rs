//! From a scenario's `map` and `places` to the ground and positions on it.

use std::io::Read;
use std::path::{Path, PathBuf};

use warband::loader::Problems;
use warband::space::{Grid, Landscape, MapError};
use warband::{Diagnostics, Problem, Vec2};

use super::compile::{number, whole};
use crate::def::{LandscapeDef, MapDef, Number, PlaceDef};
use crate::game::Ground;

/// The longest side of open ground, in world units.
const MAX_OPEN_SIDE: f32 = 1e6;
/// The largest map file: the largest grid, with room for line endings and a header.
const MAX_MAP_BYTES: u64 = 80 << 20;

/// A path in a scenario, which may have been written on Windows.
pub(crate) fn beside(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    folder.join(path.as_ref().to_string_lossy().replace('\\', "/"))
}

/// Reads a Moving AI file.
pub(crate) fn read_map(path: &Path) -> Result<Grid, Diagnostics> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_MAP_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| Diagnostics::in_file(&name, format!("cannot read the map: {error}")))?;
    if bytes.len() as u64 > MAX_MAP_BYTES {
        return Err(Diagnostics::in_file(&name, format!("a map file may have at most {} MiB", MAX_MAP_BYTES >> 20)));
    }
    let text =
        String::from_utf8(bytes).map_err(|_| Diagnostics::in_file(&name, "the map is not UTF-8: save it as that"))?;
    Grid::parse(&text).map_err(|MapError { place, message }| match place {
        Some((line, column)) => Diagnostics::in_text(&name, &text, line, column, message),
        None => Diagnostics::in_file(&name, message),
    })
}

/// The ground of a definition. Errors in a map file go to `found`.
pub(crate) fn ground(def: &MapDef, folder: &Path, problems: &mut Problems, found: &mut Diagnostics) -> Option<Ground> {
    let grid = match def {
        MapDef::Open(size) => {
            return Some(Ground::open(
                problems.at("open", |p| pair(*size, 1.0, Vec2::new(MAX_OPEN_SIDE, MAX_OPEN_SIDE), p)),
            ));
        }
        MapDef::Generate(def) => problems.at("generate", |problems| generate(def, problems)),
        MapDef::Rows(rows) => problems.take("rows", Grid::from_rows(rows).map_err(in_rows)),
        MapDef::File(file) => match beside(folder, file) {
            path if path.exists() => read_map(&path).map_err(|errors| found.extend(errors)).ok(),
            path => problems.take("file", Err(Problem::new(format!("there is no file `{}`", path.display())))),
        },
    };
    grid.map(Ground::from)
}

/// The position of a place. If the map did not load, the place is checked against the largest one.
pub(super) fn place(def: PlaceDef, ground: Option<&Ground>, problems: &mut Problems) -> Vec2 {
    let size = ground.map_or(Vec2::new(MAX_OPEN_SIDE, MAX_OPEN_SIDE), Ground::size);
    match def {
        PlaceDef::Exactly(at) => problems.at("exactly", |problems| pair(at, 0.0, size, problems)),
        PlaceDef::Fraction([x, y]) => {
            if ![x, y].iter().all(|fraction| (0.0..=1.0).contains(&fraction.0)) {
                let help = format!("for world units, write {{\"exactly\": [{}, {}]}}", x.0, y.0);
                problems.report(Problem::new("a place is given in fractions of the map, from 0 to 1").help(help));
            }
            let at = Vec2::new(x.0 as f32 * size.x, y.0 as f32 * size.y);
            ground.map_or(Some(at), |ground| ground.snap(at)).unwrap_or_else(|| {
                problems.report(Problem::new("the map has no open cell for this place"));
                at
            })
        }
    }
}

fn pair([x, y]: [Number; 2], least: f32, most: Vec2, problems: &mut Problems) -> Vec2 {
    Vec2::new(
        number(0, x, least.into()..=most.x.into(), problems) as f32,
        number(1, y, least.into()..=most.y.into(), problems) as f32,
    )
}

fn generate(def: &LandscapeDef, problems: &mut Problems) -> Option<Grid> {
    let usual = Landscape::default();
    let mut cells = |key, given: Option<Number>| given.map(|given| whole(key, given, 1..=Grid::MAX_SIDE, problems));
    let width = cells("width", def.width).unwrap_or(usual.width);
    let landscape = Landscape {
        width,
        height: cells("height", def.height).unwrap_or(width),
        feature_size: cells("feature_size", def.feature_size).unwrap_or(usual.feature_size),
        obstacles: def.obstacles.map_or(usual.obstacles, |share| share.0 as f32),
        swamp: def.swamp.map_or(usual.swamp, |share| share.0 as f32),
        seed: def.seed,
        symmetric: def.symmetric,
    };
    Grid::generate(&landscape).map_err(|error| problems.report(Problem::new(error.message))).ok()
}

fn in_rows(MapError { place, message }: MapError) -> Problem {
    let path = place.map(|(line, _)| (line - 1).into()).into_iter().collect();
    Problem { path, within: place.map(|(_, column)| column - 1..column), ..Problem::new(message) }
}
