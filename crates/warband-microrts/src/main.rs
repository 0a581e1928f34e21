//! A bot for microRTS. This program only translates between the game and the engine: the specs make every decision.

mod bot;
mod game;
mod protocol;
mod registry;

use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fmt, thread};

use clap::Parser;
use cpu_time::ThreadTime;
use warband::recording::Recorder;
use warband::{SpecSet, Specs};

use crate::bot::Bot;
use crate::game::{Game, UnitOrder};
use crate::protocol::Message;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Plays microRTS: listens on 127.0.0.1, and plays one match on each connection.
#[derive(Parser)]
struct Arguments {
    /// The port, or 0 for any that is free
    #[arg(long, default_value_t = 9898)]
    port: u16,
    /// A spec file or folder to play with, in place of the built-in specs
    #[arg(long, value_name = "PATH")]
    specs: Option<PathBuf>,
    /// A folder to record each match in, as match-N.wbr, for `warband view` and `warband explain`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
}

/// The CPU time that the engine and the glue took in a match's frames. It leaves out the socket and the JSON.
#[derive(Default)]
struct FrameTimes {
    frames: u32,
    total: Duration,
    longest: Duration,
}

impl FrameTimes {
    fn measure<T>(&mut self, frame: impl FnOnce() -> T) -> T {
        let start = ThreadTime::now();
        let result = frame();
        let time = start.elapsed();
        *self = Self { frames: self.frames + 1, total: self.total + time, longest: self.longest.max(time) };
        result
    }
}

impl fmt::Display for FrameTimes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [total, longest] = [self.total, self.longest].map(|time| time.as_secs_f64() * 1000.0);
        write!(out, "{} frames took {total:.1} ms, and the longest {longest:.1} ms", self.frames)
    }
}

fn main() -> ExitCode {
    let Err(error) = serve(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::from(2)
}

fn serve(Arguments { port, specs, record }: Arguments) -> Result {
    let sources = match specs {
        Some(path) => SpecSet::new().path(path),
        None => SpecSet::new().text("bot.json", include_str!("../bot.json")),
    };
    let specs = Specs::from_set(sources, &registry::registry())?;
    if let Some(folder) = &record {
        std::fs::create_dir_all(folder).map_err(|error| format!("error: cannot make {}: {error}", folder.display()))?;
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = listener.map_err(|error| format!("error: cannot listen on port {port}: {error}"))?;
    println!("listening on {}", listener.local_addr()?);
    for (stream, number) in listener.incoming().zip(1u64..) {
        let specs = specs.clone();
        let file = record.as_ref().map(|folder| folder.join(format!("match-{number}.wbr")));
        // With a thread for each match, a game that hangs holds up no other.
        thread::spawn(move || {
            if let Err(error) = stream.map_err(Into::into).and_then(|stream| play(&stream, number, specs, file)) {
                eprintln!("error: match {number}: {error}");
            }
        });
    }
    Ok(())
}

/// Plays one match, and prints how it ended.
fn play(mut stream: &TcpStream, number: u64, specs: Specs<Game, UnitOrder>, file: Option<PathBuf>) -> Result {
    let recorder = file.map(Recorder::to_file).transpose()?;
    stream.set_nodelay(true)?;
    stream.write_all(b"warband\n")?;
    let mut input = BufReader::new(stream);
    let mut bot = None;
    let mut times = FrameTimes::default();
    loop {
        let mut answer = "ack".to_owned();
        match Message::read(&mut input)? {
            Message::Unused => {}
            Message::UnitTypes(table) => {
                let engine = &mut bot.insert(Bot::new(&specs, table)?).engine;
                recorder.iter().try_for_each(|recorder| engine.record(recorder))?;
            }
            Message::Frame(player, state) => {
                let bot = bot.as_mut().ok_or("`getAction` came before `utt`")?;
                let time = state.time;
                let actions = times.measure(|| bot.act(player, state));
                answer = serde_json::to_string(&actions.map_err(|error| format!("frame {time}: {error}"))?)?;
            }
            Message::GameOver(winner) => {
                // Whoever runs the match may end this program as soon as it has answered.
                let recorded = recorder.iter().try_for_each(Recorder::stop);
                let has_won = bot.is_some_and(|bot| bot.player == Some(winner));
                let result = if has_won { "won" } else { ["lost", "drawn"][usize::from(winner < 0)] };
                println!("match {number}: {result}; {times}");
                stream.write_all(b"ack\n")?;
                return Ok(recorded?);
            }
        }
        stream.write_all((answer + "\n").as_bytes())?;
    }
}
