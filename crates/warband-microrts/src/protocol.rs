//! The messages of microRTS's socket protocol. Times are in frames.

use std::io::{BufRead, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The longest line, in bytes. A state of a full 256 by 256 map takes about 10 MB.
const MAX_LINE: u64 = 16 << 20;

/// The values of an action's `type`.
pub(crate) const WAIT: u8 = 0;
pub(crate) const MOVE: u8 = 1;
pub(crate) const HARVEST: u8 = 2;
pub(crate) const RETURN: u8 = 3;
pub(crate) const PRODUCE: u8 = 4;
pub(crate) const ATTACK: u8 = 5;

pub(crate) enum Message {
    /// The time budget, or a state to study before the match. The bot needs neither.
    Unused,
    UnitTypes(Vec<UnitType>),
    /// The player to act for, and what it sees.
    Frame(i8, State),
    /// The winner, or -1 for a draw.
    GameOver(i8),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UnitTypeTable {
    unit_types: Vec<UnitType>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct UnitType {
    pub(crate) name: String,
    pub(crate) cost: u16,
    pub(crate) hp: u16,
    pub(crate) min_damage: u16,
    pub(crate) attack_range: u16,
    pub(crate) produce_time: u16,
    pub(crate) move_time: u16,
    pub(crate) attack_time: u16,
    pub(crate) harvest_time: u16,
    pub(crate) sight_radius: u16,
    pub(crate) is_resource: bool,
    pub(crate) is_stockpile: bool,
    pub(crate) can_harvest: bool,
    pub(crate) can_move: bool,
    pub(crate) can_attack: bool,
    pub(crate) produced_by: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct State {
    pub(crate) time: u32,
    pub(crate) pgs: Board,
    pub(crate) actions: Vec<ActionUnderWay>,
}

#[derive(Deserialize)]
pub(crate) struct Board {
    pub(crate) width: u16,
    pub(crate) height: u16,
    /// A digit for each cell, row by row: 0 is ground.
    pub(crate) terrain: String,
    pub(crate) players: [Player; 2],
    pub(crate) units: Vec<Unit>,
}

#[derive(Deserialize)]
pub(crate) struct Player {
    pub(crate) resources: i32,
}

#[derive(Deserialize)]
pub(crate) struct Unit {
    #[serde(rename = "ID")]
    pub(crate) id: u32,
    pub(crate) r#type: String,
    /// 0 or 1, or -1 for nobody.
    pub(crate) player: i8,
    pub(crate) x: u16,
    pub(crate) y: u16,
    pub(crate) resources: i32,
    pub(crate) hitpoints: i32,
    /// What it is doing, and for how many more frames.
    #[serde(skip)]
    pub(crate) action: Option<(UnitAction, u32)>,
}

#[derive(Deserialize)]
pub(crate) struct ActionUnderWay {
    #[serde(rename = "ID")]
    pub(crate) id: u32,
    /// The frame in which it began.
    pub(crate) time: u32,
    pub(crate) action: UnitAction,
}

/// One entry of the answer to `getAction`.
#[derive(Serialize)]
pub(crate) struct Assignment {
    #[serde(rename = "unitID")]
    pub(crate) id: u32,
    #[serde(rename = "unitAction")]
    pub(crate) action: UnitAction,
}

/// The game ignores the fields that an action does not use.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct UnitAction {
    pub(crate) r#type: u8,
    /// A direction, or the frames to wait.
    pub(crate) parameter: i32,
    pub(crate) unit_type: String,
    pub(crate) x: i32,
    pub(crate) y: i32,
}

impl Message {
    pub(crate) fn read(input: &mut impl BufRead) -> Result<Self> {
        let line = read_line(input)?;
        Ok(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["budget", ..] => Self::Unused,
            ["utt"] => Self::UnitTypes(read_json::<UnitTypeTable>(input, "table of unit types")?.unit_types),
            ["preGameAnalysis", ..] => read_json::<State>(input, "state").map(|_| Self::Unused)?,
            ["getAction", player @ ("0" | "1")] => Self::Frame(player.parse()?, read_json(input, "state")?),
            ["gameOver", winner @ ("-1" | "0" | "1")] => Self::GameOver(winner.parse()?),
            _ => return Err(format!("unknown message {:?}", format!("{:.60}", line.trim_end())).into()),
        })
    }
}

fn read_line(input: &mut impl BufRead) -> Result<String> {
    let mut line = String::new();
    match input.take(MAX_LINE).read_line(&mut line).map_err(|error| format!("cannot read a message: {error}"))? {
        _ if line.ends_with('\n') => Ok(line),
        length if length as u64 == MAX_LINE => Err(format!("a line is longer than {MAX_LINE} bytes").into()),
        _ => Err("the connection was closed before `gameOver`".into()),
    }
}

fn read_json<T: DeserializeOwned>(input: &mut impl BufRead, what: &str) -> Result<T> {
    Ok(serde_json::from_str(read_line(input)?.trim_end()).map_err(|error| format!("malformed {what}: {error}"))?)
}
