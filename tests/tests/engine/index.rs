//! The neighbour index is kept from tick to tick. It must answer as one that has just been built would.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use warband::{Config, Engine, Entity, Event, Random, Registry, Specs, Value, Vec2};
use warband_tests::{Field, Trial};

const WIDTH: f32 = 40.0;
const KINDS: [&str; 3] = ["scout", "cart", "rock"];

/// `plain` takes up tags, so that the carts' is the seventeenth. Searches test that together with the first side.
const SPECS: &str = r#"{
    "expressions": {
        "strangers": "count(strangers(5))",
        "rocks": "count(within(6, 'rock'))",
        "in_order": "count(strangers(8), it.noted) + count(within(5), it.noted)"
    },
    "actions": {"watch": {"contexts": {"fetch": "strangers", "range": 7}, "do": "hold"}},
    "brains": {"scout": {"actions": ["watch"], "think": 0.2}},
    "objects": {
        "plain": {"tags": ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n"]},
        "cart": {},
        "rock": {"still": true}
    }
}"#;

/// Entities of three kinds that come and go.
struct Population {
    trial: Trial,
    kinds: BTreeMap<Entity, &'static str>,
    sides: u32,
    /// Those whose attribute `noted` has been read, in order.
    noted: Arc<Mutex<Vec<Entity>>>,
}

impl Population {
    fn new(sides: u32, has_bodies: bool) -> Self {
        let mut registry = Field::registry();
        let noted = Arc::new(Mutex::new(Vec::new()));
        let list = noted.clone();
        registry.attribute("noted", move |_, id| {
            list.lock().unwrap().push(id);
            true
        });
        if has_bodies {
            registry.attribute("footprint", |field, id| Vec2::new(1.0, 1.0) * field.get(id, "b"));
        }
        Self { trial: Trial::with(SPECS, &registry, Config::default()), kinds: BTreeMap::new(), sides, noted }
    }

    /// Half of the newcomers take the id of one that has gone, if there is any.
    fn spawn(&mut self, kind: &'static str, draw: Random) {
        let field = &mut self.trial.field;
        let gone = field.entities().find(|id| !self.kinds.contains_key(id) && draw.below(2) == 0);
        let id = gone.unwrap_or_else(|| field.add(Vec2::ZERO));
        let is_placed = draw.with(1).below(50) > 0;
        let at = Vec2::new(draw.with(2).unit(), draw.with(3).unit()) * WIDTH;
        field.positions[id] = if is_placed { at } else { Vec2::MISSING };
        field.sides[id] =
            draw.with(4).below(self.sides + 1).checked_sub(1).map_or(Entity::NONE, |it| Entity(it.into()));
        field.set(id, "b", f32::from(draw.with(7).below(10) == 0));
        self.trial.engine.spawn(id, kind).unwrap();
        self.kinds.insert(id, kind);
    }

    /// The first of a kind often goes, since its row decides which bit its side has.
    fn despawn(&mut self, draw: Random) -> &'static str {
        let kind = KINDS[draw.below(3) as usize];
        let mut alike = self.kinds.iter().filter(|(_, it)| **it == kind).map(|(&id, _)| id);
        let id = alike.nth(if draw.with(1).below(4) == 0 { 0 } else { draw.with(2).below(250) as usize }).unwrap();
        self.trial.engine.despawn(id).unwrap();
        self.kinds.remove(&id);
        kind
    }

    fn change(&mut self, draw: Random) {
        for draw in (0..u64::from(draw.below(4))).map(|key| draw.with(key)) {
            match draw.with(10).below(8) {
                0 => self.spawn(KINDS[draw.with(11).below(3) as usize], draw),
                1 => _ = self.despawn(draw),
                _ => {
                    let kind = self.despawn(draw.with(12));
                    self.spawn(kind, draw);
                }
            }
        }
        for (&id, _) in self.kinds.iter().filter(|(_, kind)| **kind != "rock") {
            let step = |key| draw.with(id.0).with(key).between(-0.03, 0.03);
            self.trial.field.positions[id] += Vec2::new(step(0), step(1));
        }
    }

    fn count_near(&self, me: Entity, range: f32, counts: impl Fn(Entity, &str) -> bool) -> Value {
        let at = &self.trial.field.positions;
        let is_near = |id: Entity| at[id].distance_squared(at[me]) <= range * range;
        (self.kinds.iter().filter(|&(&id, kind)| id != me && is_near(id) && counts(id, kind)).count() as f32).into()
    }
}

#[test]
fn spawns_and_despawns_leave_the_answers_of_a_new_index_and_of_measuring_everyone() {
    compare_with_new_indexes(0..6);
}

#[test]
#[ignore = "slow suite"]
fn the_same_holds_on_many_seeds() {
    compare_with_new_indexes(6..200);
}

fn compare_with_new_indexes(seeds: Range<u64>) {
    for seed in seeds {
        let has_bodies = seed % 6 >= 4;
        let mut all = Population::new([2, 20][seed as usize % 2], has_bodies);
        for index in 0..900 {
            all.spawn(KINDS[index as usize / 300], Random::new(seed).with(index));
        }
        for tick in 0..60 {
            all.change(Random::new(!seed).with(tick));
            let mut fresh = all.trial.clone();
            all.trial.tick();
            fresh.tick();
            assert_eq!(all.trial.engine.checksum(), fresh.engine.checksum(), "seed {seed}, tick {tick}");

            let Trial { engine, field, .. } = &all.trial;
            let askers: Vec<_> = all.kinds.keys().copied().step_by(20).collect();
            let ask = |engine: &Engine<_, _>, name| engine.evaluate_each(field, name, &askers).unwrap();
            let [kept, new] = [engine, &engine.clone()].map(|engine| {
                ask(engine, "in_order");
                std::mem::take(&mut *all.noted.lock().unwrap())
            });
            assert!(kept == new && kept.len() > 1000, "seed {seed}, tick {tick}");
            if !has_bodies {
                let is_stranger =
                    |me: Entity, id: Entity| field.sides[id].some().is_some_and(|side| side != field.sides[me]);
                let strangers = askers.iter().map(|&me| all.count_near(me, 5.0, |id, _| is_stranger(me, id)));
                let rocks = askers.iter().map(|&me| all.count_near(me, 6.0, |_, kind| kind == "rock"));
                assert_eq!(ask(engine, "strangers"), strangers.collect::<Vec<_>>(), "seed {seed}, tick {tick}");
                assert_eq!(ask(engine, "rocks"), rocks.collect::<Vec<_>>(), "seed {seed}, tick {tick}");
            }
        }
        assert_eq!(all.trial.notices("still_object_changed"), 0);
    }
}

/// Where each entity is, unless it has gone.
type Places = Vec<Option<Vec2>>;

const TREES: u64 = 20_000;
const WOODCUTTER: Entity = Entity(TREES);

/// A woodcutter that looks for the nearest of a row of trees in every tick, and how often a tree's position has been read.
fn forest() -> (Engine<Places>, Places, Arc<AtomicUsize>) {
    let json = r#"{
        "actions": {"fell": {"contexts": {"fetch": "within", "tag": "tree", "range": 5, "nearest": 1}, "do": "wait"}},
        "brains": {"woodcutter": {"actions": ["fell"], "think": 0}},
        "objects": {"tree": {"still": true}}
    }"#;
    let reads = Arc::new(AtomicUsize::new(0));
    let counter = reads.clone();
    let mut registry = Registry::<Places>::new();
    registry.attribute("position", move |all, id| {
        counter.fetch_add(usize::from(id != WOODCUTTER), Relaxed);
        all[id].expect("nobody asks where a felled tree is")
    });
    let mut engine = Engine::new(Specs::parse(json, &registry).unwrap(), Config::default());
    (0..TREES).for_each(|tree| engine.spawn(Entity(tree), "tree").unwrap());
    engine.spawn(WOODCUTTER, "woodcutter").unwrap();
    let trees = (0..TREES).map(|tree| Vec2::new(tree as f32, 0.0));
    (engine, trees.chain([Vec2::new(-10.0, 0.0)]).map(Some).collect(), reads)
}

fn target(engine: &Engine<Places>) -> Option<Entity> {
    engine.running(WOODCUTTER).next().map(|running| running.context.target)
}

#[test]
fn a_tick_reads_few_still_objects_even_when_one_has_gone() {
    let (mut engine, mut world, reads) = forest();
    world[WOODCUTTER] = Some(Vec2::new(-1.0, 0.0));
    for tree in (0..4).map(Entity) {
        engine.tick(&world);
        assert_eq!(target(&engine), Some(tree));
        let read = reads.swap(0, Relaxed) as u64;
        assert!(if tree.0 == 0 { read >= TREES } else { read < TREES / 40 }, "{read} reads");
        engine.despawn(tree).unwrap();
        world[tree] = None;
    }
}

#[test]
fn a_still_object_that_moves_is_reported_and_then_found_where_it_is() {
    for moved in [0, 7_777, TREES - 1].map(Entity) {
        let (mut engine, mut world, _) = forest();
        engine.tick(&world);
        assert_eq!(target(&engine), None);
        world[moved] = Some(Vec2::new(-9.0, 0.0));
        let mut reported = Vec::new();
        for _ in 0..64 {
            reported.extend(engine.tick(&world).events().filter_map(|event| match event {
                Event::Notice(notice) if notice.what == "still_object_changed" => Some(notice.agent),
                _ => None,
            }));
        }
        assert_eq!((reported, target(&engine)), (vec![moved], Some(moved)));
    }
}

#[test]
fn only_an_object_that_does_nothing_can_be_still() {
    for kinds in [
        r#""brains": {"tower": {"still": true}}"#,
        r#""objects": {"trap": {"still": true, "do": "hold"}}"#,
        r#""objects": {"post": {"still": true, "motion": {"separation": 1}}}"#,
    ] {
        let errors = Trial::errors(&format!("{{{kinds}}}"));
        assert!(errors.contains("only an object with no `do` and no `separation` can be `still`"), "{errors}");
    }
}

#[test]
fn a_search_finds_just_its_own_tag_however_many_tags_there_are() {
    for (kinds, mentioned) in [(46, 46), (47, 3), (50, 0), (60, 45), (150, 10)] {
        let objects: Vec<_> = (0..kinds).map(|kind| format!(r#""k{kind}": {{}}"#)).collect();
        // The last kinds are named outright. Any can be asked for as the kind of whoever asks.
        let named = (kinds - mentioned..kinds).map(|kind| format!(r#", "k{kind}": "count(within(100, 'k{kind}'))""#));
        let mut trial = Trial::new(&format!(
            r#"{{"objects": {{{}}}, "expressions": {{"alike": "count(within(100, self.holder))" {}}}}}"#,
            objects.join(", "),
            named.collect::<String>()
        ));
        let mut askers = Vec::new();
        for kind in 0..kinds {
            let name = format!("k{kind}");
            let all: Vec<_> =
                (0..30 + kind % 7).map(|row| trial.spawn(&name, [kind as f32 / 4.0, row as f32])).collect();
            trial.field.holders[all[0]] = Entity::named(&name);
            askers.push(all[0]);
        }
        let others = (0..kinds).map(|kind| Value::from((29 + kind % 7) as f32));
        assert!(trial.engine.evaluate_each(&trial.field, "alike", &askers).unwrap().into_iter().eq(others), "{kinds}");
        for (kind, &asker) in askers.iter().enumerate().skip(kinds - mentioned) {
            let count = trial.engine.evaluate(&trial.field, &format!("k{kind}"), asker).unwrap();
            assert_eq!(count, Value::from((29 + kind % 7) as f32), "{kind} of {kinds}");
        }
    }
}
