//! Foragers wander until they are hungry, and then eat from a bush. It runs headless: `forage SPECS AGENTS TICKS`.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy_app::{App, FixedUpdate, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use warband_bevy::Fault;
use warband_bevy::prelude::*;
use warband_bevy::warband::Type;

/// Ticks that are not timed, in which buffers grow.
const WARM_UP: u32 = 30;

#[derive(Component)]
struct Position([f32; 2]);

#[derive(Component)]
struct Hunger(f32);

#[derive(Component)]
struct Berries(f32);

/// What the other bindings' games are compared by.
#[derive(Resource, Default)]
struct Tally {
    meals: u64,
    digest: u64,
    is_over: bool,
    began: Option<Instant>,
    in_engine: Duration,
}

fn meadow(specs: &Path, agents: u64) -> App {
    let folder = specs.parent().unwrap_or(specs).display().to_string();
    let warband = WarbandPlugin::default()
        .asset(specs.file_name().unwrap_or_default().display().to_string())
        .position(|position: &Position| position.0)
        .input("hunger", |hunger: &Hunger| hunger.0)
        .input("berries", |berries: &Berries| berries.0)
        .handler_with("eat", |eat| eat.param("berries", Type::Number));
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin { file_path: folder, ..Default::default() }))
        .add_plugins(warband)
        .insert_resource(Time::<Fixed>::from_hz(30.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Tally>()
        .add_systems(FixedUpdate, start_watch.before(WarbandSystems))
        .add_systems(FixedUpdate, (stop_watch, starve, eat, walk).chain().after(WarbandSystems).run_if(is_playing));

    let side = agents.isqrt() | 1;
    let plot = |index: u64, offset: f32| Position([(index % side * 4) as f32 + offset, (index / side * 4) as f32]);
    for index in 0..agents {
        app.world_mut().spawn((Brain::new("forager"), plot(index, 0.0), Hunger((index * 37 % 100) as f32 / 128.0)));
    }
    for index in 0..agents / 4 {
        app.world_mut().spawn((SmartObject::new("bush"), plot(index * 4, 2.0), Berries(6.0)));
    }
    app
}

fn is_playing(warband: Res<Warband>, tally: Res<Tally>) -> bool {
    warband.is_ready() && !tally.is_over
}

fn starve(mut foragers: Query<&mut Hunger>) {
    foragers.iter_mut().for_each(|mut hunger| hunger.0 += 1.0 / 256.0);
}

fn eat(
    mut calls: MessageReader<Call>,
    (mut foragers, mut bushes): (Query<&mut Hunger>, Query<&mut Berries>),
    (mut warband, mut tally): (ResMut<Warband>, ResMut<Tally>),
    mut commands: Commands,
) -> Result {
    for call in calls.read() {
        let Call::Start(eat) = call else { continue };
        let bush = eat.target.ok_or("a meal has a bush")?;
        foragers.get_mut(eat.agent)?.0 = 0.0;
        let mut berries = bushes.get_mut(bush)?;
        berries.0 -= eat.arg("berries").number();
        if berries.0 <= 0.0 {
            commands.entity(bush).despawn();
        }
        warband.finish(eat.ticket, Status::Done)?;
        tally.meals += 1;
        tally.digest =
            [(warband.now() - 1).into(), eat.ticket.agent.0, eat.context.target.0].into_iter().fold(tally.digest, mix);
    }
    Ok(())
}

fn walk(mut steering: MessageReader<Steer>, mut positions: Query<&mut Position>) -> Result {
    for &Steer { agent, velocity: [x, y], .. } in steering.read() {
        let position = &mut positions.get_mut(agent)?.0;
        *position = [position[0] + x / 30.0, position[1] + y / 30.0];
    }
    Ok(())
}

fn start_watch(mut tally: ResMut<Tally>) {
    tally.began = Some(Instant::now());
}

fn stop_watch(mut tally: ResMut<Tally>, warband: Res<Warband>) {
    if let Some(began) = tally.began.filter(|_| warband.now() > WARM_UP) {
        tally.in_engine += began.elapsed();
    }
}

fn mix(digest: u64, word: u64) -> u64 {
    (digest ^ word).wrapping_mul(0x100_0000_01b3)
}

fn run_until(app: &mut App, tick: u32) -> Result<(), String> {
    while app.world().resource::<Warband>().now() < tick {
        app.update();
        if let Some(fault) = app.world_mut().resource_mut::<Messages<Fault>>().drain().next() {
            return Err(fault.to_string());
        }
    }
    Ok(())
}

fn play() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<_> = std::env::args().collect();
    let [_, specs, agents, ticks] = &args[..] else { return Err("usage: forage SPECS AGENTS TICKS".into()) };
    let (mut app, ticks): (_, u32) = (meadow(&std::path::absolute(specs)?, agents.parse()?), ticks.parse()?);
    run_until(&mut app, WARM_UP.min(ticks))?;
    let began = Instant::now();
    run_until(&mut app, ticks)?;
    let in_frame = began.elapsed();

    let world = app.world_mut();
    let &Tally { meals, digest, in_engine, .. } = world.resource();
    let mut foragers = world.query_filtered::<(&WarbandId, &Position), With<Brain>>();
    let mut foragers: Vec<_> = foragers.iter(world).map(|(id, position)| (id.0, position.0)).collect();
    foragers.sort_by_key(|&(id, _)| id);
    let digest = foragers.iter().flat_map(|(_, at)| at).map(|it| it.to_bits().into()).fold(digest, mix);
    // One more tick, which the game does not answer, passes on the last despawns.
    world.resource_mut::<Tally>().is_over = true;
    run_until(&mut app, ticks + 1)?;
    println!("meals {meals} digest {digest:016x} checksum {:016x}", app.world().resource::<Warband>().checksum());
    let micros = |time: Duration| time.as_secs_f64() * 1e6 / f64::from(ticks.saturating_sub(WARM_UP).max(1));
    println!("engine_us {:.1} frame_us {:.1}", micros(in_engine), micros(in_frame));
    Ok(())
}

fn main() -> std::process::ExitCode {
    play().inspect_err(|error| eprintln!("{error}")).map_or(2, |()| 0).into()
}
