//! Hashes that tell whether stored runs are of the same scenario and the same engine.

use std::path::{Path, PathBuf};

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use warband_sim::{Scenario, Simulation};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::{CliError, in_file};

/// A hash of the source of this command and its crates. Builds that agree on it give the same results on any machine.
pub(crate) const SOURCE: &str = env!("WARBAND_SOURCE");
/// What to say of runs whose hash is another.
pub(crate) const OTHER_SOURCE: &str = "a build of Warband from other source";

/// A hash of the scenario at `path`: of its files, and of the world that they make.
pub(crate) fn of_scenario(path: &Path, scenario: &Scenario) -> Result<u64, CliError> {
    let start = Simulation::new(&scenario.with_seed(1)).map_err(|error| in_file(path, error))?;
    Ok(combined([start.checksum(), of_files(scenario.files())?]))
}

/// A hash of what files say, whatever their comments, layout, line endings and byte-order marks.
pub(crate) fn of_files(files: &[PathBuf]) -> Result<u64, CliError> {
    let of_file = |file: &PathBuf| {
        let bytes = std::fs::read(file).map_err(|error| in_file(file, format!("cannot read the file: {error}")))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}');
        Ok(of_json(text).unwrap_or_else(|| text.split_whitespace().fold(0, add_word)))
    };
    files.iter().map(of_file).collect::<Result<Vec<_>, _>>().map(combined)
}

pub(crate) fn combined(hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(0, |all, hash| xxh3_64_with_seed(&hash.to_le_bytes(), all))
}

/// Hashes tokens and not parsed values, since the order of keys counts. `None` for other text, such as a map.
fn of_json(text: &str) -> Option<u64> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut hash = 0;
    while let Some(token) = scanner.scan().ok()? {
        hash = match token {
            Token::Word(_) => return None,
            Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_) => hash,
            Token::String(text) => add_word(add_word(hash, "\""), &text),
            other => add_word(hash, other.as_str()),
        };
    }
    Some(hash)
}

fn add_word(hash: u64, word: &str) -> u64 {
    xxh3_64_with_seed(word.as_bytes(), hash)
}
