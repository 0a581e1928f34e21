//! Maps as text: Moving AI `.map` files and bare rows.

use std::fmt;

use super::{Grid, Terrain};
use crate::Cell;

/// Why a map could not be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapError {
    /// The line and column at fault, counted from 1, if the map came from text.
    pub place: Option<(usize, usize)>,
    /// What is wrong.
    pub message: String,
}

impl MapError {
    pub(crate) fn new(message: String) -> Self {
        Self { place: None, message }
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for MapError {}

/// A trimmed line, with its position in the file for error messages.
#[derive(Clone, Copy)]
struct MapLine<'a> {
    text: &'a str,
    number: usize,
    indent: usize,
}

impl<'a> MapLine<'a> {
    fn new((index, text): (usize, &'a str)) -> Self {
        Self { text: text.trim(), number: index + 1, indent: text.chars().take_while(|c| c.is_whitespace()).count() }
    }

    fn error(self, offset: usize, message: impl Into<String>) -> MapError {
        MapError { place: Some((self.number, self.indent + offset + 1)), message: message.into() }
    }
}

impl Grid {
    /// Reads a Moving AI map: the lines `type octile`, `height H`, `width W` and `map`, then the rows.
    pub fn parse(text: &str) -> Result<Self, MapError> {
        let text = text.trim_start_matches('\u{feff}');
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        let mut lines = text.split(line_end).enumerate().map(MapLine::new).filter(|line| !line.text.is_empty());
        let (width, height, mut last) = read_header(&mut lines)?;
        let mut cells = Vec::new();
        for row in 0..height {
            let cut_short = || last.error(0, format!("the map ends after {row} rows, but its height is {height}"));
            last = lines.next().ok_or_else(cut_short)?;
            read_row(last, width, &mut cells)?;
        }
        if let Some(extra) = lines.next() {
            return Err(extra.error(0, format!("the map has more rows than its height of {height}")));
        }
        from_cells(width, height, &cells)
    }

    /// Reads rows of equal length, in the characters of [`Terrain`]. An error's line is the number of the row.
    pub fn from_rows<S: AsRef<str>>(rows: &[S]) -> Result<Self, MapError> {
        let count = |n: usize| u32::try_from(n).unwrap_or(u32::MAX);
        let width = count(rows.first().map_or(0, |row| row.as_ref().trim().chars().count()));
        super::check_size(width, count(rows.len()))?;
        let mut cells = Vec::new();
        for line in rows.iter().map(AsRef::as_ref).enumerate().map(MapLine::new) {
            read_row(line, width, &mut cells)?;
        }
        from_cells(width, count(rows.len()), &cells)
    }

    /// The rows as text, which [`Grid::from_rows`] reads.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        self.terrain.chunks(self.width as usize).map(|row| row.iter().map(|terrain| terrain.symbol()).collect())
    }
}

fn from_cells(width: u32, height: u32, cells: &[Terrain]) -> Result<Grid, MapError> {
    Grid::from_fn(width, height, |Cell { x, y }| cells[y as usize * width as usize + x as usize])
}

/// Reads up to the line `map`, and returns the width, the height and that line.
fn read_header<'a>(lines: &mut impl Iterator<Item = MapLine<'a>>) -> Result<(u32, u32, MapLine<'a>), MapError> {
    let mut width = None;
    let mut height = None;
    let mut last = MapLine::new((0, ""));
    for line in lines {
        let (key, value) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
        let value = value.trim_start();
        let at_value = line.text.chars().count() - value.chars().count();
        let side = match key.to_ascii_lowercase().as_str() {
            "type" if value.eq_ignore_ascii_case("octile") => continue,
            "type" => return Err(line.error(at_value, "the only type of map is `octile`")),
            "width" => &mut width,
            "height" => &mut height,
            "map" if value.is_empty() => {
                let size = width.zip(height).map(|(width, height)| (width, height, line));
                return size.ok_or_else(|| line.error(0, "`width` and `height` must come before `map`"));
            }
            _ => return Err(line.error(0, "expected `type octile`, `height H`, `width W` or `map`")),
        };
        let cells = value.parse().ok().filter(|cells| (1..=Grid::MAX_SIDE).contains(cells));
        let out_of_range = || line.error(at_value, format!("`{key}` must be a whole number, 1 to {}", Grid::MAX_SIDE));
        if side.replace(cells.ok_or_else(out_of_range)?).is_some() {
            return Err(line.error(0, format!("`{key}` is given twice")));
        }
        last = line;
    }
    Err(last.error(0, "the file ends before the line `map`"))
}

fn read_row(line: MapLine<'_>, width: u32, cells: &mut Vec<Terrain>) -> Result<(), MapError> {
    let start = cells.len();
    let width = width as usize;
    for (column, symbol) in line.text.chars().take(width + 1).enumerate() {
        let unknown =
            || line.error(column, format!("unknown terrain {symbol:?}: expected one of . G = ^ S W ~ T @ O #"));
        cells.push(Terrain::from_symbol(symbol).ok_or_else(unknown)?);
    }
    if cells.len() - start == width {
        return Ok(());
    }
    let found = line.text.chars().count();
    Err(line.error(found.min(width), format!("this row has {found} cells, but the map's width is {width}")))
}
