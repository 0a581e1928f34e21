//! The crates `warband` and `warband-sim`.

use warband::def::{ActionDef, IndexMap, KindDef, SpecsDef};
use warband::explain::{Cause, Explanation, FactorBreakdown, Names};
use warband::loader::{Document, document_schema, spec_set_schema};
use warband::prelude::*;
use warband::space::{Cell, Grid, Terrain};
use warband::{
    ActionTracker, Borrowed, Diagnostics, Difference, Error, ExportedRegistry, Lend, Overrides, PlanningConfig,
    Profile, Reason, SpecSet, TickRate, Ticket, TrackerState, math,
};
use warband_sim::def::ScenarioDef;
use warband_sim::{Options, Save, Scenario, Simulation, Standing};

use super::Outcome;

struct Game {
    positions: Vec<Vec2>,
    health: Vec<f32>,
    awake: Vec<bool>,
    sides: Vec<Entity>,
    foes: Vec<Vec<Entity>>,
}

struct View<'w> {
    health: &'w [f32],
}

impl Lend for View<'static> {
    type View<'w> = View<'w>;
}

type Warband = Engine<Game, u32>;

fn registering() -> Outcome {
    let mut registry = Registry::<Game, u32>::new();
    registry.positions(|game| &game.positions);
    registry.column("health", |game| &game.health);
    registry.column("awake", |game| &game.awake);
    registry.column("side", |game| &game.sides);
    registry.column("home", |game| &game.positions);
    registry.attribute("vigour", |game, id| game.health.get(id.0 as usize).copied());
    registry.relation("in_sight", |_, a, b| a != b);
    registry.input("height", |_, args| args[0].position().x).param("place", Type::Position);
    registry.fetcher("enemies", |game, me, _query, out| out.extend(game.foes[me].iter().copied()));
    registry.lists("foes", |game| &game.foes);
    registry.handler("attack", |_, tracker, commands| {
        commands.push(1);
        handling(tracker)
    });
    registry.declare_handler("build").param("size", Type::Number).optional("haste", Type::Bool, false);
    registry.curve("ease", |x| x * x * (3.0 - 2.0 * x));
    std::fs::write("registry.json", registry.export())?;
    let _: Diagnostics = ExportedRegistry::load("registry.json")?.check(&SpecSet::new());
    Registry::<Borrowed<View>>::new().column("health", |view| view.health);
    loading(&registry)
}

fn handling(tracker: &mut ActionTracker<'_>) -> Status {
    let _: [Entity; 2] = [tracker.agent(), tracker.target()];
    let Context { target, item, place, amount, .. } = tracker.context();
    let _: [f32; 2] = [tracker.arg("damage").number(), tracker.elapsed()];
    let _ = (tracker.now(), tracker.rate(), tracker.random("aim"));
    tracker.set("tries", tracker.get("tries"));
    tracker.progress();
    tracker.run_in(0.5);
    tracker.sleep();
    match tracker.state() {
        TrackerState::Pending | TrackerState::Running => Status::Running,
        TrackerState::Done => Status::Done,
        state if state == TrackerState::Failed || state == TrackerState::Cancelled => Status::Failed,
        _ => Status::Running,
    }
}

fn loading(registry: &Registry<Game, u32>) -> Outcome {
    let roam = ActionDef { considerations: vec!["time > 5".into()], body: Some("wander".into()), ..Default::default() };
    let sheep = KindDef { actions: vec!["roam".into()], ..Default::default() };
    let def = SpecsDef {
        actions: IndexMap::from([("roam".into(), roam)]),
        brains: IndexMap::from([("sheep".into(), sheep)]),
        ..Default::default()
    };
    Specs::new(def, registry)?.warnings();
    Specs::parse("{}", registry)?;
    Specs::from_set(SpecSet::new().path("stock:squads"), registry)?;
    let planning = PlanningConfig { work: 1, work_per_entity: 1, search_limit: 1, cache: 1, ..Default::default() };
    let config = Config { seed: 1, rate: TickRate(30), route_work: 8000, planning, ..Default::default() };
    let mut engine = Engine::new(Specs::load("specs/", registry)?, config);
    match Specs::load("specs/", registry) {
        Ok(specs) => engine.reload(specs)?,
        Err(diagnostics) => eprintln!("{diagnostics}"),
    }
    Ok(())
}

fn reading_files() -> Outcome {
    let mut document = Document::load("level.json").or_else(|_| Document::parse("level.json", "{}"))?;
    document.apply_params(&Overrides::new().set("agents", "10000"));
    let set = SpecSet::new().path("specs").text("more.json", "{}").overrides(Overrides::new());
    let specs = set.inline(document.take("define").unwrap()).shared(document.params()).load();
    let _: Vec<f32> = document.read::<Vec<f32>>().into_result()?;
    let _: [Diagnostics; 2] = [document.locate([]), document.locate_warnings([])];
    let _ = (specs.files(), specs.is_used("actions", "shoot"));
    spec_set_schema(schemars::schema_for!(SpecsDef));
    document_schema(schemars::schema_for!(ScenarioDef));
    let _: Option<(warband::def::OneOrMany<String>, warband::def::OrName<KindDef>)> = None;
    Ok(())
}

/// `Command` and `Event` are matched in full, as the manual allows.
fn ticking(engine: &mut Warband, game: &Game, unit: Entity, ticket: Ticket) -> Outcome {
    engine.tick_profiled(game, &mut Profile::default());
    engine.think(game, &[unit])?;
    let report = engine.tick(game);
    for command in report.commands() {
        match command {
            Command::Start(start) => _ = (start.ticket, start.handler, start.context, start.args.get("size")),
            Command::Issued(ticket, &order) => engine.reject(ticket)?,
            Command::Stop(stop) => _ = (stop.ticket, stop.outcome),
            Command::Steer(steer) => _ = (steer.agent, steer.velocity, steer.facing),
        }
    }
    for event in report.events() {
        match event {
            Event::Started(started) => {
                _ = (report.text(started.action), engine.channel_name(started.channel), started.score)
            }
            Event::Stopped(stopped) => _ = (engine.text(stopped.action), stopped.reason == Reason::Displaced),
            Event::Notice(notice) => _ = (notice.what.starts_with("plan_"), notice.subject, event.agent().is_made()),
        }
    }
    let _ = (report.issued().count(), report.steering().iter().count());
    match engine.finish(ticket, Status::Done) {
        Err(Error::NotSpawned(..) | Error::StaleTicket(..)) => Ok(()),
        other => Ok(other?),
    }
}

fn directing(engine: &mut Warband, game: &Game, [unit, other, faction]: [Entity; 3], hill: Vec2) -> Outcome {
    engine.spawn(Entity(1), "rifleman")?;
    engine.despawn(unit)?;
    engine.interrupt(unit)?;
    engine.cancel(unit)?;
    engine.set_detail(unit, 4.0)?;
    engine.set_map(Grid::from_rows(&["..."])?)?;
    engine.set_terrain(Cell::new(0, 0), Terrain::Wall)?;
    engine.set_goal(unit, "breach", other, Some(9.0))?;
    engine.clear_goal(unit)?;

    engine.set_owner(unit, Some(faction))?;
    let section = engine.owner(unit).unwrap();
    let order = engine.order(&[section], "take", Issue { context: hill.into(), ..Issue::default() })?;
    engine.order(
        &[unit],
        "go",
        Issue { context: other.into(), issuer: Some(section), priority: Some(2.0), queue: true },
    )?;
    engine.withdraw(order);
    engine.withdraw_all(unit)?;
    let squad = engine.form_squad("squad", None, &[unit])?;
    engine.recruit(game, faction, "squad", Some(hill))?;
    engine.reinforce(game, squad)?;
    engine.merge(squad, section)?;
    let _: Entity = engine.split(squad, &[unit])?;
    engine.set_leader(squad, unit)?;
    engine.disband(squad)?;

    engine.set_variable(unit, "home", hill)?;
    engine.grant(unit, "potion", 1, None)?;
    engine.revoke(unit, "potion", 1, Some(2.0))?;
    engine.set_state(unit, "follow")?;
    engine.noise("horn", unit, hill, 30.0)?;
    engine.hurt(unit, other, 5.0)?;
    engine.set_need(unit, "hunger", 0.5)?;
    engine.set_trait(unit, "bravery", 0.5)?;
    engine.startle(unit, 0.5)?;
    engine.send(unit, other, "help", hill)?;
    engine.forget(unit, other)?;
    engine.share_memories(unit, other)?;
    engine.set_attitude(unit, other, -1.0_f32, None)?;
    engine.reset_attitude(unit, other)?;
    engine.set_sides(faction, Entity::named("blue"), -1.0_f32)?;
    engine.set_sides_one_way(faction, other, 1.0_f32)?;
    engine.reset_sides(faction, other);
    engine.sway(faction, other, 0.1)?;
    Ok(())
}

fn saving(engine: &mut Warband, peer: &Warband) -> Outcome {
    let bytes: Vec<u8> = engine.save();
    engine.restore(&bytes)?;
    let checkpoint: Warband = engine.clone();
    let _: u64 = engine.checksum();
    for (part, checksum) in engine.checksums() {
        Difference::between(part, engine.entity_checksums(part)?, peer.entity_checksums(part)?);
    }
    let _: Vec<Difference> = engine.differences(peer);
    let _: [f32; 5] = [math::sin(1.0), math::exp(1.0), math::pow(2.0, 3.0), math::min(1.0, 2.0), math::max(1.0, 2.0)];
    Ok(())
}

fn explaining(engine: &mut Warband, world: &Game, unit: Entity, factor: &FactorBreakdown) -> Outcome {
    let explanation: Explanation = engine.explain(world, unit)?;
    let cause: Cause = engine.why_not(world, unit, "shoot")?;
    let names = Names(&|id| format!("unit {id}"));
    println!("{explanation} {cause} {}", names.explanation(&explanation));
    let _: Vec<f32> = factor.sample(10);
    engine.take_missing_inputs();
    engine.inspect(world, unit)?;
    Ok(())
}

fn looking_inside(engine: &Warband, world: &Game, [unit, other]: [Entity; 2], point: Vec2) -> Outcome {
    let _ = (engine.now(), engine.config(), engine.specs(), engine.entities().count(), engine.kind(unit));
    let _ = (engine.running(unit).count(), engine.active(unit), engine.states(unit).count(), engine.colour(unit));
    let _ = (engine.claims().count(), engine.goals(world, unit)?, engine.planning().wait(0.99));
    let _: [Option<Entity>; 3] = [engine.owner(unit), engine.leader(unit), engine.assigned(unit)];
    let _ = (engine.members(unit), engine.role(unit), engine.orders(unit), engine.can_order(unit, other));
    let _: (Value, u32) = (engine.variable(unit, "home")?, engine.count_of(unit, "potion")?);
    let _: [f32; 3] =
        [engine.need(unit, "hunger")?, engine.trait_of(unit, "zeal")?, engine.attitude(world, unit, other)];
    let _ = (engine.memories(unit)?.count(), engine.inbox(unit).count());
    let _ = engine.accord(unit, other).map(|accord| (accord.stance, accord.goodwill));
    let _ = (engine.map(), engine.route(unit, point)?, engine.influence("threat", point)?.count());
    let _ = (engine.evaluate(world, "wolves", unit)?, engine.evaluate_terms(world, "wolves", unit)?);
    Ok(())
}

fn simulating(unit: Entity) -> Outcome {
    let options = Options { sets: Vec::new(), seed: None, map: None, specs: None };
    let scenario = Scenario::load("camp.json", &options)?.with_seed(7);
    Scenario::parse("camp.json", "{}", &Options::default())?;
    let mut simulation = Simulation::new(&scenario)?.clone();
    simulation.step()?.events().count();
    simulation.run()?;
    let _ = (simulation.is_over(), simulation.outcome(), simulation.metrics().count(), simulation.checksum());
    simulation.verdicts().iter().all(|verdict| verdict.standing == Standing::Passed);
    let world = simulation.world();
    let _ = (world.entities().count(), world.attributes().count(), world.attribute(unit, "wood"), world.position(unit));
    let _ = (world.side(unit), world.kind(unit), world.named("ann"), world.places().count());
    let _ = (world.ground(), world.tally(), simulation.engine());
    Simulation::resume(&scenario, Save::open(&simulation.save())?)?;
    Ok(())
}
