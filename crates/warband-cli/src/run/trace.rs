//! A run's events as JSON Lines.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use warband::{Channel, Context, Entity, Event, Reason, Report, Tick};
use warband_sim::{GameCommand, Simulation};

use crate::destination::cannot_save;
use crate::error::CliError;

pub(super) struct Trace<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

#[derive(Serialize)]
struct TraceLine<'a> {
    tick: Tick,
    event: &'a str,
    agent: Option<Entity>,
    /// Unknown for one that was despawned in this tick.
    kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(flatten)]
    detail: TraceDetail<'a>,
    context: Context,
}

#[derive(Serialize)]
#[serde(untagged)]
enum TraceDetail<'a> {
    Started {
        action: &'a str,
        channel: &'a str,
        depth: u8,
        score: f32,
    },
    Stopped {
        action: &'a str,
        channel: &'a str,
        depth: u8,
        reason: Reason,
        started: Tick,
        #[serde(skip_serializing_if = "Option::is_none")]
        leaf: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        why: Option<&'a str>,
    },
    Notice {
        subject: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        why: Option<&'a str>,
    },
}

impl<'a> Trace<'a> {
    pub(super) fn create(path: &'a Path) -> Result<Self, CliError> {
        Ok(Self { path, file: BufWriter::new(File::create(path).map_err(|error| cannot_save(path, error))?) })
    }

    pub(super) fn write(&mut self, simulation: &Simulation, report: &Report<GameCommand>) -> Result<(), CliError> {
        let written: io::Result<()> = report.events().try_for_each(|event| {
            serde_json::to_writer(&mut self.file, &TraceLine::of(event, simulation, report))?;
            self.file.write_all(b"\n")
        });
        written.map_err(|error| cannot_save(self.path, error))
    }

    pub(super) fn finish(mut self) -> Result<(), CliError> {
        self.file.flush().map_err(|error| cannot_save(self.path, error))
    }
}

impl<'a> TraceLine<'a> {
    fn of(event: &'a Event, simulation: &'a Simulation, report: &'a Report<GameCommand>) -> Self {
        let engine = simulation.engine();
        let world = simulation.world();
        let agent = event.agent();
        let place = |action, channel: Channel| (report.text(action), engine.channel_name(channel), channel.depth);
        let (event, detail, context) = match event {
            Event::Started(it) => {
                let (action, channel, depth) = place(it.action, it.channel);
                ("started", TraceDetail::Started { action, channel, depth, score: it.score }, it.context)
            }
            Event::Stopped(it) => {
                let (action, channel, depth) = place(it.action, it.channel);
                let (leaf, why) =
                    it.failure.map(|failure| (report.text(failure.leaf), report.text(failure.why))).unzip();
                (
                    "stopped",
                    TraceDetail::Stopped { action, channel, depth, reason: it.reason, started: it.started, leaf, why },
                    it.context,
                )
            }
            Event::Notice(it) => {
                let subject = Some(report.text(it.subject)).filter(|text| !text.is_empty());
                (&*it.what, TraceDetail::Notice { subject, why: it.why.some().map(|why| report.text(why)) }, it.context)
            }
        };
        let kind = world.kind(agent).or(engine.kind(agent));
        let name = world.name(agent);
        Self { tick: report.tick(), event, agent: agent.some(), kind, name, detail, context }
    }
}
