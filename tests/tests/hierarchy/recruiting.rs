use warband::{Config, Engine, Entity, Registry, Specs, Vec2};
use warband_tests::{Field, Trial, on_threads};

use crate::{enrol, of_kind, sorted};

fn specs(faction: &str, squad: &str) -> String {
    let specs = r#"{
        "brains": {
            "rifleman": {"tags": ["infantry"]}, "medic": {"tags": ["infantry"]},
            "faction": {FACTION},
            "squad": {"actions": ["top_up", "divide", "fold", "quit"], "command": {SQUAD "within": 10, "composition": [
                {"tag": "infantry", "count": 3, "least": 2, "considerations": ["health >= 0"]},
                {"tag": "medic", "count": 1}]}},
            "platoon": {"command": {"composition": {"tag": "squad", "count": 2}}},
        },
        "actions": {
            "levy": {"considerations": ["a > 0"], "cooldown": 100, "do": {"handler": "recruit", "args": {"kind": "squad", "place": [100, 0]}}},
            "top_up": {"considerations": ["owner.b == 1"], "do": "reinforce"},
            "divide": {"considerations": ["owner.b == 2", "size > 3"], "do": {"handler": "split", "args": {"where": "it.kind == 'medic'"}}},
            "fold": {"considerations": ["owner.b == 3", "size == 1"], "do": "merge"},
            "quit": {"considerations": ["owner.b == 4"], "do": "disband"},
        },
    }"#;
    specs.replace("FACTION", faction).replace("SQUAD", squad)
}

const RAISES: &str = r#""command": {"raises": "squad"}"#;

fn start(faction: &str, squad: &str) -> (Trial, Entity) {
    let mut trial = Trial::new(&specs(faction, squad));
    let faction = trial.spawn("faction", [0.0, 0.0]);
    (trial, faction)
}

/// A medic and some riflemen, together.
fn camp(trial: &mut Trial, riflemen: usize, x: f32, owner: Entity) -> Vec<Entity> {
    [enrol(trial, "medic", 1, x, owner), enrol(trial, "rifleman", riflemen, x + 1.0, owner)].concat()
}

fn squads(trial: &Trial) -> Vec<Vec<Entity>> {
    let mut squads: Vec<_> = of_kind(trial, "squad").into_iter().map(|it| sorted(trial.engine.members(it))).collect();
    squads.sort();
    squads
}

#[test]
fn squads_are_raised_from_the_fit_and_near_who_meet_the_composition() {
    let (mut trial, faction) = start(RAISES, "");
    let camps = [(5, 0.0), (2, 100.0), (1, 200.0)].map(|(riflemen, x)| camp(&mut trial, riflemen, x, faction));
    enrol(&mut trial, "rifleman", 4, 300.0, faction);
    trial.field.set(camps[0][1], "health", -1.0);
    trial.run_beside_restored(60, |_| {});
    assert_eq!(squads(&trial), [[&camps[0][..1], &camps[0][2..5]].concat(), camps[1].clone()]);
}

#[test]
fn squads_make_platoons_up_to_a_limit_and_draw_on_the_factions_reserves() {
    let (mut trial, faction) = start(
        r#""command": {"raises": [{"kind": "squad", "limit": "5 - 2 * headcount('platoon')"}, {"kind": "platoon", "limit": 1}]}"#,
        "",
    );
    let camps: Vec<_> = (0..7).map(|index| camp(&mut trial, 4, index as f32 * 50.0, faction)).collect();
    trial.run(100);
    let platoons = of_kind(&trial, "platoon");
    assert_eq!((of_kind(&trial, "squad").len(), platoons.len()), (5, 1));
    let squad = trial.engine.members(platoons[0])[0];
    let camp = camps.iter().find(|camp| trial.engine.owner(camp[0]) == Some(squad)).unwrap();
    trial.engine.despawn(camp[1]).unwrap();
    trial.run(30);
    assert_eq!(trial.engine.owner(camp[4]), Some(squad));
}

#[test]
fn a_contested_recruit_goes_to_the_nearer_squad_and_a_tie_to_either() {
    let winner = |seed, x: f32| {
        let mut trial = Trial::with(&specs("", ""), &Field::registry(), Config { seed, ..Config::default() });
        let faction = trial.spawn("faction", [0.0, 0.0]);
        let squads = [-5.0, 3.0].map(|x| {
            let members = camp(&mut trial, 2, x, faction);
            trial.engine.form_squad("squad", Some(faction), &members).unwrap()
        });
        let recruit = enrol(&mut trial, "rifleman", 1, x, faction)[0];
        trial.run(20);
        squads.iter().position(|&squad| trial.engine.owner(recruit) == Some(squad)).unwrap()
    };
    assert_eq!((winner(1, -0.5), winner(1, 0.5)), (0, 1));
    let second_won: usize = (0..60).map(|seed| winner(seed, 0.0)).sum();
    assert!((18..=42).contains(&second_won), "{second_won}");
}

#[test]
fn remnants_merge_crowds_split_and_the_spent_disband() {
    let (mut trial, faction) =
        start("", r#""merge": "size < 3", "split": "size > 6", "disband": "any(members, it.c > 0)","#);
    let groups =
        [(1, 0.0), (1, 5.0), (7, 100.0), (3, 200.0)].map(|(riflemen, x)| camp(&mut trial, riflemen, x, faction));
    groups.iter().for_each(|members| _ = trial.engine.form_squad("squad", Some(faction), members).unwrap());
    trial.field.set(groups[3][0], "c", 1.0);
    trial.run_beside_restored(40, |_| {});
    assert_eq!(squads(&trial).iter().map(Vec::len).collect::<Vec<_>>(), [4, 4, 4]);
    assert_eq!(["squad_merged", "squad_split", "squad_disbanded"].map(|what| trial.notices(what)), [1, 1, 2]);
    assert_eq!(trial.engine.owner(groups[3][0]), Some(faction));
}

#[test]
fn handlers_recruit_reinforce_split_merge_and_disband() {
    let (mut trial, faction) = start(r#""actions": ["levy"]"#, r#""reinforce": false,"#);
    camp(&mut trial, 3, 0.0, faction);
    let mut camp = camp(&mut trial, 2, 100.0, faction);
    trial.field.set(faction, "a", 1.0);
    trial.run(3);
    camp.extend(enrol(&mut trial, "rifleman", 1, 104.0, faction));
    let (medic, riflemen) = (camp[..1].to_vec(), camp[1..].to_vec());
    let stages = [vec![camp[..3].to_vec()], vec![camp.clone()], vec![medic, riflemen], vec![camp], vec![]];
    for (stage, expected) in stages.into_iter().enumerate() {
        trial.field.set(faction, "b", stage as f32);
        trial.run_beside_restored(35, |_| {});
        assert_eq!(squads(&trial), expected, "stage {stage}");
    }
}

#[test]
fn the_game_can_recruit_and_reinforce_at_once() {
    let (mut trial, faction) = start("", r#""reinforce": false,"#);
    let camp = camp(&mut trial, 4, 0.0, faction);
    let far = Some(Vec2::new(50.0, 0.0));
    assert_eq!(trial.engine.recruit(&trial.field, faction, "squad", far), Ok(None));
    let squad = trial.engine.recruit(&trial.field, faction, "squad", None).unwrap().unwrap();
    assert_eq!(sorted(trial.engine.members(squad)), camp[..4]);
    trial.engine.despawn(camp[1]).unwrap();
    assert_eq!(trial.engine.reinforce(&trial.field, squad), Ok(vec![camp[4]]));
    assert!(trial.engine.recruit(&trial.field, faction, "medic", None).is_err());
}

#[test]
fn a_game_without_positions_raises_squads_too() {
    let specs = r#"{"brains": {"clerk": {}, "firm": {"command": {"raises": "team"}},
                               "team": {"command": {"composition": {"tag": "clerk", "count": 3}}}}}"#;
    let mut engine = Engine::new(Specs::parse(specs, &Registry::<()>::new()).unwrap(), Config::default());
    engine.spawn(Entity(0), "firm").unwrap();
    for clerk in (1..=7).map(Entity) {
        engine.spawn(clerk, "clerk").unwrap();
        engine.set_owner(clerk, Some(Entity(0))).unwrap();
    }
    (0..20).for_each(|_| drop(engine.tick(&())));
    assert_eq!(engine.members(Entity(0)).len(), 3);
}

#[test]
fn a_large_army_forms_over_several_ticks_and_alike_on_any_threads() {
    let run = || {
        let (mut trial, first) = start(RAISES, r#""leader": {}, "roles": {"point": {"count": 1}},"#);
        let factions: Vec<_> = (0..20).map(|_| trial.spawn("faction", [0.0, 0.0])).collect();
        for index in 0..1500 {
            camp(&mut trial, 3, index as f32 * 20.0, if index < 1000 { first } else { factions[index % 20] });
        }
        let mut most = 0;
        for _ in 0..25 {
            let before = trial.notices("squad_formed");
            trial.tick();
            most = most.max(trial.notices("squad_formed") - before);
        }
        assert!(trial.notices("squad_formed") == 1500 && most < 400, "{most} in one tick");
        trial.engine.checksum()
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

#[test]
fn recruits_who_arrive_one_by_one_fill_a_squad_before_the_next_is_raised() {
    for gap in [7, 31, 99] {
        let mut trial = Trial::new(
            r#"{"brains": {"company": {"command": {"raises": "squad"}}, "man": {},
                           "squad": {"command": {"composition": {"tag": "man", "count": 6, "least": 1}}}}}"#,
        );
        let company = trial.spawn("company", [0.0, 0.0]);
        for _ in 0..14 {
            enrol(&mut trial, "man", 1, 5.0, company);
            trial.run(gap);
        }
        trial.run(60);
        let mut sizes: Vec<_> = squads(&trial).iter().map(Vec::len).collect();
        sizes.sort_unstable();
        assert_eq!(sizes, [2, 6, 6], "one every {gap} ticks");
    }
}

#[test]
fn squads_that_raise_their_own_kind_or_each_other_come_to_an_end() {
    for (raised, count) in [("squad", 4), ("team", 8)] {
        let specs = r#"{"brains": {"company": {"command": {"raises": "squad"}}, "man": {},
            "squad": {"command": {"raises": "RAISED", "reinforce": false, "composition": {"tag": "man", "count": 2}}},
            "team": {"command": {"raises": "squad", "reinforce": false, "composition": {"tag": "man", "count": 2}}}}}"#;
        let mut trial = Trial::new(&specs.replace("RAISED", raised));
        let company = trial.spawn("company", [0.0, 0.0]);
        enrol(&mut trial, "man", 8, 5.0, company);
        trial.run(300);
        assert_eq!(trial.engine.entities().filter(|it| it.is_made()).count(), count);
    }
}
