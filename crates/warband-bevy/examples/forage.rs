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

/// The outcome, which must equal that of the same game in the other bindings, and the time taken.
#[derive(Resource, Default)]
struct GameStats {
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
        .init_resource::<GameStats>()
        .add_systems(FixedUpdate, start_timer.before(WarbandSystems))
        .add_systems(FixedUpdate, (stop_timer, starve, eat, walk).chain().after(WarbandSystems).run_if(is_playing));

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

fn is_playing(warband: Res<Warband>, stats: Res<GameStats>) -> bool {
    warband.is_ready() && !stats.is_over
}

fn starve(mut foragers: Query<&mut Hunger>) {
    foragers.iter_mut().for_each(|mut hunger| hunger.0 += 1.0 / 256.0);
}

fn eat(
    mut calls: MessageReader<Call>,
    mut foragers: Query<&mut Hunger>,
    mut bushes: Query<&mut Berries>,
    mut warband: ResMut<Warband>,
    mut stats: ResMut<GameStats>,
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
        stats.meals += 1;
        stats.digest =
            [(warband.now() - 1).into(), eat.ticket.agent.0, eat.context.target.0].into_iter().fold(stats.digest, mix);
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

fn start_timer(mut stats: ResMut<GameStats>) {
    stats.began = Some(Instant::now());
}

fn stop_timer(mut stats: ResMut<GameStats>, warband: Res<Warband>) {
    if let Some(began) = stats.began.filter(|_| warband.now() > WARM_UP) {
        stats.in_engine += began.elapsed();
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
    let mut app = meadow(&std::path::absolute(specs)?, agents.parse()?);
    let ticks: u32 = ticks.parse()?;
    run_until(&mut app, WARM_UP.min(ticks))?;
    let began = Instant::now();
    run_until(&mut app, ticks)?;
    let in_frame = began.elapsed();

    let world = app.world_mut();
    let &GameStats { meals, digest, in_engine, .. } = world.resource();
    let mut foragers = world.query_filtered::<(&WarbandId, &Position), With<Brain>>();
    let mut foragers: Vec<_> = foragers.iter(world).map(|(id, position)| (id.0, position.0)).collect();
    foragers.sort_by_key(|&(id, _)| id);
    let digest = foragers.iter().flat_map(|(_, at)| at).map(|it| it.to_bits().into()).fold(digest, mix);
    // Run one more tick, ignoring its commands, so that the last despawns reach the engine.
    world.resource_mut::<GameStats>().is_over = true;
    run_until(&mut app, ticks + 1)?;
    println!("meals {meals} digest {digest:016x} checksum {:016x}", app.world().resource::<Warband>().checksum());
    let micros = |time: Duration| time.as_secs_f64() * 1e6 / f64::from(ticks.saturating_sub(WARM_UP).max(1));
    println!("engine_us {:.1} frame_us {:.1}", micros(in_engine), micros(in_frame));
    Ok(())
}

fn main() -> std::process::ExitCode {
    play().inspect_err(|error| eprintln!("{error}")).map_or(2, |()| 0).into()
}
