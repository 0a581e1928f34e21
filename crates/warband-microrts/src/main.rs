//! A bot for microRTS. This program only translates between the game and the engine: the specs make every decision.

mod bot;
mod game;
mod protocol;
mod registry;

use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Parser;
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
        thread::spawn(move || match stream.map_err(Into::into).and_then(|stream| play(&stream, specs, file)) {
            Ok(result) => println!("match {number}: {result}"),
            Err(error) => eprintln!("error: match {number}: {error}"),
        });
    }
    Ok(())
}

/// Plays one match, and says how it ended.
fn play(mut stream: &TcpStream, specs: Specs<Game, UnitOrder>, file: Option<PathBuf>) -> Result<&'static str> {
    let recorder = file.map(Recorder::to_file).transpose()?;
    stream.set_nodelay(true)?;
    stream.write_all(b"warband\n")?;
    let mut input = BufReader::new(stream);
    let mut bot = None;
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
                answer = bot.act(player, state).map_err(|error| format!("frame {time}: {error}"))?.to_string();
            }
            Message::GameOver(winner) => {
                // Whoever runs the match may end this program as soon as it has answered.
                let recorded = recorder.iter().try_for_each(Recorder::stop);
                stream.write_all(b"ack\n")?;
                recorded?;
                let has_won = bot.is_some_and(|bot| bot.player == Some(winner));
                return Ok(if has_won { "won" } else { ["lost", "drawn"][usize::from(winner < 0)] });
            }
        }
        stream.write_all((answer + "\n").as_bytes())?;
    }
}
