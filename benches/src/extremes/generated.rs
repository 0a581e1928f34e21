//! Scenarios whose specs are too large to write down.

use serde_json::{Map, Value, json};

/// `size` kinds of ten agents. Each kind has its own actions, goal and step, and makes an advert to the next.
pub(super) fn kinds(size: u32) -> String {
    let mut brains = Map::new();
    let mut actions = Map::new();
    let mut goals = Map::new();
    let mut spawns = Vec::new();
    for kind in 0..size {
        let [name, goal, step, visit] = ["kind", "goal", "step", "visit"].map(|what| format!("{what}_{kind}"));
        let mut own = vec!["prepare".to_owned(), step.clone()];
        for index in 3 * kind..3 * kind + 3 {
            own.push(format!("action_{index}"));
            actions.insert(format!("action_{index}"), scored(index));
        }
        actions.insert(step, json!({"preconditions": {"ready": true}, "effects": {"done": true}, "do": {"wait": 0.5}}));
        actions.insert(visit.clone(), json!({"priority": 2, "channel": "talk", "do": {"wait": 0.5}}));
        goals.insert(goal.clone(), json!({"wants": {"done": true}}));
        let advert = json!({"actions": visit, "for": format!("kind_{}", (kind + 1) % size), "nearest": 1});
        brains.insert(name.clone(), json!({"actions": own, "goals": [goal], "adverts": advert}));
        spawns.push(spawn(&name, 10));
    }
    actions.insert("prepare".to_owned(), json!({"effects": {"ready": true}, "do": {"wait": 0.5}}));
    let facts = json!({"ready": "bool", "done": "bool"});
    let work = format!("noticed('plan_completed') >= {} and done('visit_0') >= 10", 10 * size);
    scenario(json!({"brains": brains, "actions": actions, "goals": goals, "facts": facts}), spawns, &work)
}

/// 200 agents of one kind with `size` templates. A tenth of those are steps, in chains of five with a goal each.
pub(super) fn templates(size: u32) -> String {
    let mut actions = Map::new();
    let mut facts = Map::new();
    let mut goals = Map::new();
    for index in 0..size - size / 10 {
        actions.insert(format!("action_{index}"), scored(index));
    }
    for index in 0..size / 10 {
        let fact = format!("fact_{index}");
        let needs = if index % 5 == 0 { json!({}) } else { json!({format!("fact_{}", index - 1): true}) };
        let step = json!({"preconditions": needs, "effects": {&fact: true}, "channel": "work", "do": {"wait": 0.1}});
        actions.insert(format!("step_{index}"), step);
        if index % 5 == 4 {
            let taste = format!("1 - abs(self.a - {})", f64::from(index) / f64::from(size / 10));
            goals.insert(format!("goal_{index}"), json!({"considerations": [taste], "wants": {&fact: true}}));
        }
        facts.insert(fact, json!("bool"));
    }
    let names = |section: &Map<_, _>| section.keys().cloned().collect::<Vec<String>>();
    let brains = json!({"polymath": {"actions": names(&actions), "goals": names(&goals)}});
    let work = "noticed('plan_completed') >= 200 and done() >= 200 * 8";
    let specs = json!({"brains": brains, "actions": actions, "goals": goals, "facts": facts});
    scenario(specs, vec![spawn("polymath", 200)], work)
}

/// An action that no other scores as, since each has marks of its own.
fn scored(index: u32) -> Value {
    let mark = |salt: u32| f64::from(index.wrapping_mul(salt) % 997) / 2000.0;
    let considerations = json!([
        {"input": "self.a", "lo_mark": mark(31) - 0.5},
        {"input": "self.b", "hi_mark": mark(57) + 1.0, "curve": "antilinear"},
        format!("abs(self.a - self.b) < {}", 1.0 - f64::from(index) * 1e-6),
    ]);
    json!({"considerations": considerations, "do": {"wait": 0.5}})
}

fn spawn(kind: &str, count: u32) -> Value {
    json!({"kind": kind, "count": count, "at": [500, 500], "scatter": 500, "attributes": {"a": "roll()", "b": "roll()"}})
}

fn scenario(specs: Value, spawns: Vec<Value>, work: &str) -> String {
    let metrics = json!({"actions done": "done()", "plans completed": "noticed('plan_completed')"});
    let map = json!({"open": [1000, 1000]});
    let expect = json!([{"name": "all act and plan", "at_end": work}]);
    json!({"define": specs, "duration": 3, "map": map, "spawns": spawns, "metrics": metrics, "expect": expect})
        .to_string()
}
