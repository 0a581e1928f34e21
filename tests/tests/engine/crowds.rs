//! A crowd's fetchers, adverts, aggregates and conditions are answered together. Each agent must get what it would alone.

use std::sync::{Arc, Mutex};

use warband::{Command, Config, Entity, Random, Vec2, math};
use warband_tests::{Field, Trial};

const AGENTS: u64 = 240;
const ROCKS: u64 = 160;

/// Agents with these actions, then rocks, on a square. One agent in five has a body if there are `bodies`.
fn crowd(actions: &str, width: f32, bodies: bool) -> Trial {
    let json = format!(
        r#"{{"actions": {actions}, "sets": {{"all": ["first", "second"]}}, "objects": {{"rock": {{}}}},
            "brains": {{"red": {{"actions": ["all"]}}, "blue": {{"actions": ["all"]}}}}}}"#
    );
    crowd_of(&json, width, bodies)
}

/// The same with any specs that have those kinds.
fn crowd_of(json: &str, width: f32, bodies: bool) -> Trial {
    let mut registry = Field::registry();
    if bodies {
        registry.attribute("footprint", |_, id| Vec2::new(2.0, 2.0) * f32::from(has_body(id)));
    }
    let mut trial = Trial::with(json, &registry, Config::default());
    for index in 0..AGENTS + ROCKS {
        let draw = |key| Random::new(index).with(key).unit();
        let entity = trial.spawn(kind(Entity(index)), Vec2::new(draw(0), draw(1)) * width);
        trial.field.sides[entity] = if index < AGENTS { Entity(index % 3) } else { Entity::NONE };
        trial.field.set(entity, "a", draw(2));
        trial.field.set(entity, "b", draw(3));
    }
    trial
}

fn kind(id: Entity) -> &'static str {
    if id.0 >= AGENTS { "rock" } else { ["red", "blue"][usize::from(id.0.is_multiple_of(4))] }
}

fn has_body(id: Entity) -> bool {
    id.0 < AGENTS && id.0.is_multiple_of(5)
}

/// The others within a range of an agent, nearest first. With `body`, that is from the edge of a square of width 2.
fn measured(field: &Field, me: Entity, range: f32, body: bool) -> Vec<Entity> {
    let gap = |along: f32| math::max(along.abs() - f32::from(body), 0.0);
    let squared = |&id: &Entity| {
        let offset = field.positions[id] - field.positions[me];
        Vec2::new(gap(offset.x), gap(offset.y)).distance_squared(Vec2::ZERO)
    };
    let mut near: Vec<_> = field.entities().filter(|id| *id != me && squared(id) <= range * range).collect();
    near.sort_by_key(|id| squared(id).to_bits());
    near
}

fn is_stranger(field: &Field, me: Entity, other: Entity) -> bool {
    other.0 < AGENTS && field.sides[other] != field.sides[me]
}

#[test]
fn each_agent_chooses_among_what_measuring_everyone_would_list() {
    type Range = fn(&Field, Entity) -> f32;
    type Passes = fn(&Field, Entity, Entity) -> bool;
    let own_range: Range = |field, me| 8.0 * field.get(me, "b");
    let is_rock: Passes = |_, _, it| kind(it) == "rock";
    let cases: [(&str, bool, Range, Passes); 7] = [
        (r#""fetch": "strangers", "range": 5"#, false, |_, _| 5.0, is_stranger),
        (r#""fetch": "strangers", "range": "8 * self.b""#, false, own_range, is_stranger),
        (r#""fetch": "within", "tag": "rock", "within": "8 * self.b""#, false, own_range, is_rock),
        (r#""fetch": "within", "tag": "rock", "range": 5"#, true, |_, _| 5.0, is_rock),
        (r#""fetch": "by_tag", "tag": "rock", "within": 5"#, false, |_, _| 5.0, is_rock),
        (
            r#""fetch": "strangers", "range": 5, "tag": "blue""#,
            false,
            |_, _| 5.0,
            |field, me, it| is_stranger(field, me, it) && kind(it) == "blue",
        ),
        (
            r#""fetch": "within", "range": 5, "tag": "red", "where": "target.b > self.b""#,
            false,
            |_, _| 5.0,
            |field, me, it| kind(it) == "red" && field.get(it, "b") > field.get(me, "b"),
        ),
    ];
    for (contexts, bodies, range, passes) in cases {
        for (width, nearest) in
            [12.0, 50.0].into_iter().flat_map(|width| [None, Some(1), Some(3)].map(|it| (width, it)))
        {
            let limit = nearest.map_or(String::new(), |count| format!(r#", "nearest": {count}"#));
            // Two actions share the list, and half of the agents can take the first.
            let action = format!(r#""contexts": {{{contexts}{limit}}}, "do": "hold""#);
            let actions = format!(
                r#"{{"first": {{{action}, "priority": 2, "considerations": ["self.a < 0.5", "target.a"]}},
                    "second": {{{action}, "considerations": ["target.a"]}}}}"#
            );
            let mut trial = crowd(&actions, width, bodies);
            trial.tick();
            let field = &trial.field;
            for me in (0..AGENTS).map(Entity) {
                let near = measured(field, me, range(field, me), bodies && has_body(me));
                let listed = near.into_iter().filter(|&it| passes(field, me, it)).take(nearest.unwrap_or(usize::MAX));
                let best = listed.max_by_key(|&it| field.get(it, "a").to_bits());
                let chosen = trial.engine.running(me).next().map(|running| running.context.target);
                assert_eq!(chosen, best, "{me} with {contexts}{limit} on {width}");
            }
        }
    }
}

#[test]
fn each_agent_takes_the_best_advert_of_those_that_measuring_everyone_would_offer() {
    for (range, reach) in [(r#""range": 5,"#, 5.0), ("", f32::INFINITY)] {
        for (when, is_choosy) in [(r#""when": "target.b > self.b","#, true), ("", false)] {
            for (width, bodies, nearest) in [(12.0, false, 8), (50.0, false, 3), (50.0, true, 2)] {
                let json = format!(
                    r#"{{"actions": {{"sit": {{"considerations": ["target.a"], "do": "hold"}}}}, "brains": {{"red": {{}}, "blue": {{}}}},
                        "objects": {{"rock": {{"adverts": {{{range} {when} "nearest": {nearest}, "actions": "sit"}}}}}}}}"#
                );
                let mut trial = crowd_of(&json, width, bodies);
                trial.tick();
                let field = &trial.field;
                for me in (0..AGENTS).map(Entity) {
                    let offers =
                        |&it: &Entity| kind(it) == "rock" && (!is_choosy || field.get(it, "b") > field.get(me, "b"));
                    let heard =
                        measured(field, me, reach, bodies && has_body(me)).into_iter().filter(offers).take(nearest);
                    let chosen = trial.engine.running(me).next().map(|running| running.context.target);
                    assert_eq!(chosen, heard.max_by_key(|&it| field.get(it, "a").to_bits()), "{me} in {json}");
                }
            }
        }
    }
}

#[test]
fn each_agents_aggregates_are_those_of_measuring_everyone() {
    let actions = r#"{
        "first": {"priority": 2, "do": "hold", "considerations": [
            "self.a < 0.8",
            "count(strangers(5)) == self.c and count(strangers(5), it.a > self.a) == self.d",
            "(nearest(strangers(5)) == self.holder) ?? (self.c == 0)"
        ]},
        "second": {"do": "hold", "considerations": ["count(strangers(5)) == self.c"]}
    }"#;
    for width in [12.0, 50.0] {
        let mut trial = crowd(actions, width, false);
        for me in (0..AGENTS).map(Entity) {
            let field = &mut trial.field;
            let mut near = measured(field, me, 5.0, false);
            near.retain(|&it| is_stranger(field, me, it));
            field.set(me, "c", near.len() as f32);
            field.set(me, "d", near.iter().filter(|&&it| field.get(it, "a") > field.get(me, "a")).count() as f32);
            field.holders[me] = near.first().copied().unwrap_or_default();
        }
        trial.tick();
        for me in (0..AGENTS).map(Entity) {
            assert_eq!(trial.doing(me), [if trial.field.get(me, "a") < 0.8 { "first" } else { "second" }], "{me}");
        }
    }
}

#[test]
fn a_condition_on_the_context_switches_each_agent_in_the_tick_in_which_it_changes() {
    let tree = r#"{"if": "distance(place ?? target.position) < 6",
        "then": {"handler": "hold", "args": {"near": true}}, "else": {"handler": "hold", "args": {"near": false}}}"#;
    let actions = format!(
        r#"{{"first": {{"contexts": {{"target": "self.holder"}}, "priority": 2, "considerations": ["self.a < 0.7"], "do": {tree}}},
            "second": {{"contexts": {{"place": "point(12 * self.b, 3)"}}, "do": {tree}}}}}"#
    );
    let mut trial = crowd(&actions, 12.0, false);
    (0..AGENTS).for_each(|me| trial.field.holders[Entity(me)] = Entity(AGENTS + me % ROCKS));
    let mut is_near = vec![false; AGENTS as usize];
    for tick in 0..60 {
        let report = trial.tick();
        for command in report.commands() {
            if let Command::Start(start) = command {
                is_near[start.ticket.agent] = start.args.get("near").holds();
            }
        }
        for me in (0..AGENTS).map(Entity) {
            let field = &mut trial.field;
            let place = Vec2::new(12.0 * field.get(me, "b"), 3.0);
            let goal = if field.get(me, "a") < 0.7 { field.positions[field.holders[me]] } else { place };
            assert_eq!(is_near[me], field.positions[me].distance(goal) < 6.0, "{me} in tick {tick}");
            field.positions[me].x += Random::new(me.0).with(tick).between(-0.5, 0.5);
        }
    }
}

/// A bit of everything that a search may meet: three layers, sides in each, and some agents and rocks with bodies.
#[test]
fn a_crowds_lists_are_those_that_each_agent_would_get_alone_and_in_the_same_order() {
    let lists = [
        r#""fetch": "strangers", "range": 5"#,
        r#""fetch": "strangers", "range": 100"#,
        r#""fetch": "strangers", "range": "12 * self.b - 1", "tag": "hard""#,
        r#""fetch": "within", "range": 4, "where": "target.b > self.b""#,
        r#""fetch": "within", "tag": "hard", "range": 9"#,
        r#""fetch": "by_tag", "tag": "hard", "within": "30 * self.b""#,
    ];
    let limits = ["", r#", "nearest": 1"#, r#", "nearest": 5"#];
    for (seed, contexts) in (0..).zip(lists.iter().flat_map(|list| limits.map(|limit| format!("{list}{limit}")))) {
        // One in so many of the agents, and of the others, has a body.
        for rarity in [[u64::MAX; 2], [u64::MAX, 3], [1, 1], [2, u64::MAX]] {
            let width = [14.0, 70.0][seed as usize % 2];
            // A list with `of` is fetched for one agent at a time.
            let [together, alone] =
                ["", r#", "of": "self""#].map(|of| weighed(&format!("{contexts}{of}"), width, rarity));
            assert!(together == alone && together.len() > 50, "{contexts} on {width} with {rarity:?}");
        }
    }
}

/// Each agent and target that a first tick weighs, in the order of each agent's list.
fn weighed(contexts: &str, width: f32, rarity: [u64; 2]) -> Vec<(Entity, Entity)> {
    let json = format!(
        r#"{{"actions": {{"look": {{"contexts": {{{contexts}}}, "considerations": ["noted(self, target)"], "do": "hold"}}}},
            "brains": {{"red": {{"actions": ["look"]}}, "blue": {{"actions": ["look"], "tags": ["hard"]}}}},
            "objects": {{"cart": {{"tags": ["hard"]}}, "rock": {{"still": true, "tags": ["hard"]}}}}}}"#
    );
    let pairs = Arc::new(Mutex::new(Vec::new()));
    let noted = pairs.clone();
    let mut registry = Field::registry();
    registry.relation("noted", move |_, agent, target| {
        noted.lock().unwrap().push((agent, target));
        0.0
    });
    registry.attribute("footprint", move |field, id| {
        let has_body = (id.0 + 1).is_multiple_of(rarity[usize::from(id.0 >= AGENTS)]);
        Vec2::new(field.get(id, "a"), field.get(id, "b")) * 3.0 * f32::from(has_body)
    });
    let mut trial = Trial::with(&json, &registry, Config::default());
    for index in 0..AGENTS + ROCKS {
        let draw = |key| Random::new(index).with(key).unit();
        let kind = if index >= AGENTS && index.is_multiple_of(2) { "cart" } else { kind(Entity(index)) };
        let entity = trial.spawn(kind, Vec2::new(draw(0), draw(1)) * width);
        trial.field.sides[entity] = Entity(index % 3);
        trial.field.set(entity, "a", draw(2));
        trial.field.set(entity, "b", draw(3));
    }
    trial.tick();
    let mut pairs = pairs.lock().unwrap().clone();
    pairs.sort_by_key(|&(agent, _)| agent);
    pairs
}
