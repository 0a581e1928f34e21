//! Seeded generators of planning cases.

use warband_goap::{ActionDef, ByName, Condition, DomainDef, Effect, FactDef, FactValue};

use crate::reference::PlanningCase;

/// SplitMix64.
pub(crate) struct CaseRng(pub u64);

impl CaseRng {
    /// A number in `low..=high`.
    pub(crate) fn roll(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + ((mixed ^ mixed >> 31) % (high - low + 1) as u64) as i64
    }

    pub(crate) fn one_in(&mut self, times: i64) -> bool {
        self.roll(1, times) == 1
    }

    /// A cost in one of four styles: all 1, whole, tenths, or any fraction.
    fn cost(&mut self, style: u64) -> f64 {
        let (low, high, unit) = [(1, 1, 1.0), (0, 9, 1.0), (0, 40, 10.0), (0, 5_000_000, 1e6)][style as usize % 4];
        self.roll(low, high) as f64 / unit
    }

    fn fact(&mut self) -> FactDef {
        match self.roll(0, 3) {
            0 | 1 => FactDef::Flag,
            2 => FactDef::symbol((0..self.roll(1, 5)).map(|name| format!("s{name}"))),
            _ => {
                let min = self.roll(-4, 2);
                FactDef::Counter { min, max: min + self.roll(0, 9), clamp: self.one_in(2) }
            }
        }
    }

    fn value(&mut self, fact: &FactDef) -> FactValue {
        match *fact {
            FactDef::Flag => self.one_in(2).into(),
            FactDef::Symbol(ref names) => names[self.roll(0, names.len() as i64 - 1) as usize].as_str().into(),
            FactDef::Counter { min, max, .. } => self.roll(min, max).into(),
        }
    }

    fn condition(&mut self, fact: &FactDef) -> Condition {
        let (&FactDef::Counter { min, max, .. }, false) = (fact, self.one_in(5)) else {
            return self.value(fact).into();
        };
        let low = self.roll(min, max);
        let both = Condition::Range { min: Some(low), max: Some(self.roll(low, max)) };
        [Condition::at_least(low), Condition::at_most(low), both][self.roll(0, 2) as usize].clone()
    }

    fn effect(&mut self, fact: &FactDef) -> Effect {
        let adds = matches!(fact, FactDef::Counter { .. }) && !self.one_in(5);
        if adds { Effect::Add(self.roll(-3, 3)) } else { Effect::Set(self.value(fact)) }
    }

    /// An item for about `count` of the facts.
    fn some<T>(&mut self, facts: &ByName<FactDef>, count: i64, item: fn(&mut Self, &FactDef) -> T) -> ByName<T> {
        let chosen: Vec<i64> = (0..count).map(|_| self.roll(0, facts.len() as i64 - 1)).collect();
        let facts = (0..).zip(facts.iter()).filter(|(place, _)| chosen.contains(place));
        ByName(facts.map(|(_, (name, fact))| (name.clone(), item(self, fact))).collect())
    }
}

/// Facts of every kind, wired at random.
pub(crate) fn tangle(seed: u64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let facts: ByName<FactDef> = (0..rng.roll(1, 10)).map(|fact| (format!("f{fact}"), rng.fact())).collect();
    let action = |number| {
        let (needs, changes) = (rng.roll(0, 3), rng.roll(1, 3));
        let (preconditions, effects) =
            (rng.some(&facts, needs, CaseRng::condition), rng.some(&facts, changes, CaseRng::effect));
        ActionDef { preconditions, effects, ..ActionDef::new(format!("a{number}")).cost(rng.cost(seed)) }
    };
    let actions = (0..facts.len() * 4).map(action).collect();
    let start = rng.some(&facts, 8, CaseRng::value);
    let goal = rng.some(&facts, 1 + seed as i64 % 11, CaseRng::condition);
    PlanningCase::new(DomainDef { facts, actions }, &start, goal)
}

/// Goods that are gathered, traded and made from one another, with workshops that do it better.
pub(crate) fn economy(seed: u64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let good = |number: i64| format!("good{number}");
    let mut domain = DomainDef::default();
    let mut start = Vec::new();
    for number in 0..4 {
        let name = good(number);
        let shop = format!("shop{number}");
        let max = rng.roll(5, 11) - number;
        domain = domain.fact(&name, FactDef::Counter { min: 0, max, clamp: rng.one_in(3) }).fact(&shop, FactDef::Flag);
        start.push((name.clone(), rng.roll(0, 2).into()));
        let build = ActionDef::new(format!("build {shop}")).cost(rng.cost(seed)).sets(&shop, true);
        domain.actions.push(build.adds(good(rng.roll(0, 1)), -rng.roll(1, 4)));
        for recipe in 0..3 {
            let mut make = ActionDef::new(format!("make {name} {recipe}"))
                .cost(rng.cost(seed))
                .adds(&name, rng.roll(1, 1 + recipe));
            for other in (0..4).filter(|&other| other < number || (other > number && recipe == 2)) {
                make = if rng.one_in(2) { make.adds(good(other), rng.roll(-4, 1)) } else { make };
            }
            domain.actions.push(if recipe > 0 { make.needs(&shop, true) } else { make });
        }
    }
    let last = if rng.one_in(4) { Condition::at_most(0) } else { Condition::at_least(3) };
    let goal = [(good(3), Condition::at_least(2)), (good(2), rng.roll(1, 3).into()), (good(rng.roll(0, 1)), last)];
    PlanningCase::new(domain, &start, goal.into_iter().collect())
}

/// Parcels to carry over a ring of roads with shortcuts. Every other seed has a wide fact, for states of two words.
pub(crate) fn delivery(seed: u64, places: i64, parcels: i64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let place = |number: i64| format!("place{}", number % places);
    let mut domain = DomainDef::default().fact("van", FactDef::symbol((0..places).map(place)));
    let mut start = Vec::new();
    let mut goal = ByName::default();
    for (from, hop) in (0..places).flat_map(|from| [(from, 1), (from, rng.roll(2, places - 1))]).collect::<Vec<_>>() {
        let drive = ActionDef::new(format!("drive {from} {hop}")).cost(rng.cost(seed));
        domain.actions.push(drive.needs("van", place(from)).sets("van", place(from + hop)));
    }
    for parcel in (0..parcels).map(|number| format!("parcel{number}")) {
        domain = domain.fact(&parcel, FactDef::symbol((0..places).map(place).chain(["van".into()])));
        start.push((parcel.clone(), place(rng.roll(0, places)).into()));
        goal.0.push((parcel.clone(), place(rng.roll(0, places)).into()));
        for at in (0..places).map(place) {
            let handle = |verb: &str| ActionDef::new(format!("{verb} {parcel} {at}")).needs("van", at.as_str());
            domain.actions.push(handle("load").needs(&parcel, at.as_str()).sets(&parcel, "van"));
            domain.actions.push(handle("drop").needs(&parcel, "van").sets(&parcel, at.as_str()));
        }
    }
    for wide in (0..seed / 4 % 2 * 2).map(|number| format!("wide{number}")) {
        domain = domain.fact(&wide, FactDef::clamped(-1 << 45, 1)).action(ActionDef::new(&wide).adds(&wide, 5));
        goal.0.push((wide, 1.into()));
    }
    PlanningCase::new(domain, &start, goal)
}

/// Rooms, and doors that are mostly, but not always, best opened at the last moment.
pub(crate) fn dungeon(seed: u64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let room = |number: i64| format!("room{}", number % 5);
    let mut domain = DomainDef::default().fact("at", FactDef::symbol((0..5).map(room))).fact("key", FactDef::Flag);
    domain = domain.fact("loot", FactDef::Flag).action(ActionDef::new("take").needs("at", room(1)).sets("key", true));
    domain.actions.push(ActionDef::new("loot").needs("at", room(3)).sets("loot", true).sets("key", rng.one_in(2)));
    for number in 0..6 {
        let door = format!("door{number}");
        let hop = 1 + number / 5;
        let costs = [rng.cost(seed), 3.0 + rng.cost(seed)];
        domain = domain.fact(&door, FactDef::Flag);
        for (from, to) in [(room(number), room(number + hop)), (room(number + hop), room(number))] {
            let act = |verb: &str| ActionDef::new(format!("{verb} {door} {from}")).needs("at", from.as_str());
            let walk = act("walk").cost(rng.cost(seed)).needs(&door, true).sets("at", to);
            let force = act("force").cost(if rng.one_in(8) { rng.cost(seed) } else { costs[1] });
            let unlock = act("unlock").cost(costs[0]).needs("key", true).needs(&door, false);
            domain.actions.push(if rng.one_in(8) { walk.sets(&door, false) } else { walk });
            domain.actions.extend([force.sets(&door, true), unlock.sets(&door, true)]);
            domain.actions.extend(rng.one_in(8).then(|| act("shut").needs(&door, true).sets(&door, false)));
        }
    }
    let goal: [(_, Condition); 3] =
        [("loot", true.into()), ("at", room(rng.roll(0, 4)).into()), ("door2", rng.one_in(2).into())];
    PlanningCase::new(domain, &[], goal.into_iter().take(2 + seed as usize / 4 % 2).collect())
}

/// Items made from earlier ones, which some recipes use up. Idle flags push some seeds past 64 and 128 atoms.
pub(crate) fn workshop(seed: u64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let item = |number: i64| format!("item{number}");
    let places = ["camp", "mine", "forge"];
    let idle = (0..seed / 4 % 3 * 28).map(|number| (format!("idle{number}"), FactDef::Flag));
    let mut domain = DomainDef { facts: idle.collect(), actions: Vec::new() }.fact("at", FactDef::symbol(places));
    domain.actions.extend(places.map(|place| ActionDef::new(place).cost(rng.cost(seed)).sets("at", place)));
    for number in 0..8 {
        domain = domain.fact(item(number), FactDef::Flag);
        for recipe in 0..rng.roll(1, 2) {
            let mut make =
                ActionDef::new(format!("make {number} {recipe}")).cost(rng.cost(seed)).sets(item(number), true);
            for other in (0..8).filter(|&other| other != number) {
                make = match rng.roll(0, if other < number { 8 } else { 60 }) {
                    0 => make.needs(item(other), !rng.one_in(4)),
                    1 => make.needs(item(other), true).sets(item(other), false),
                    2 => make.sets(item(other), rng.one_in(2)),
                    _ => make,
                };
            }
            domain.actions.push(make.needs("at", places[rng.roll(0, 2) as usize]));
        }
    }
    let goal = [(item(7), true), (item(rng.roll(0, 6)), !rng.one_in(3))];
    PlanningCase::new(domain, &[(item(rng.roll(0, 6)), true.into())], goal.into_iter().collect())
}

/// Two stocks with more values than a table covers, one made from the other, and a tool that speeds that up.
pub(crate) fn hoard(seed: u64) -> PlanningCase {
    let rng = &mut CaseRng(seed);
    let mut domain = DomainDef::default().fact("tool", FactDef::Flag).fact("made", FactDef::counter(0, 3));
    domain = domain
        .fact("ore", FactDef::Counter { min: 0, max: 130, clamp: rng.one_in(2) })
        .fact("bar", FactDef::counter(-9, 120));
    let mut act = |name: &str, changes: &[(&str, i64, i64)]| {
        let action = ActionDef::new(name).cost(rng.cost(seed));
        changes.iter().fold(action, |action, &(fact, least, most)| action.adds(fact, 2 * rng.roll(least, most)))
    };
    domain.actions = vec![
        act("dig", &[("ore", 2, 9)]),
        act("drill", &[("ore", 8, 25)]).needs("tool", true),
        act("smelt", &[("ore", -15, -2), ("bar", 4, 20)]),
        act("equip", &[("bar", -12, 0)]).sets("tool", true),
        act("make", &[("bar", -30, -4), ("ore", -20, 3)]).adds("made", 1),
    ];
    let start = [("ore".into(), rng.roll(0, 130).into()), ("bar".into(), rng.roll(0, 90).into())];
    let goal = [("made", Condition::at_least(3)), ("ore", rng.condition(&FactDef::counter(0, 130)))];
    PlanningCase::new(domain, &start, goal.into_iter().collect())
}
