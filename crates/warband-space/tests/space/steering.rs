use warband_core::{Entity, Random, Vec2};
use warband_space::{
    Aim, Avoidance, Body, Cell, Class, Flee, FollowPath, Limits, MaintainDistance, Navigator, Neighbours, Observe,
    PathEnd, Requests, Seek, Separation, Steer, Trip, Wander, Way, turn_towards,
};

use crate::reference::{MapRng, two_rooms};

const TICK: f32 = 1.0 / 30.0;
const SLUGGISH: Limits = Limits { speed: 3.0, acceleration: Some(6.0), turn_rate: Some(180.0) };

#[test]
fn a_seeker_arrives_within_its_limits_even_at_a_target_close_behind() {
    for target in [Vec2::new(20.0, 7.0), Vec2::new(-0.3, 0.7)] {
        let mut body = Body { velocity: Vec2::new(3.0, 0.0), ..Body::at(Vec2::ZERO) };
        for _ in 0..300 {
            let before = body;
            body.advance(Seek::default().steer(body.position, target).wish(), &SLUGGISH, None, TICK);
            assert!(body.velocity.length() < 3.001 && body.velocity.distance(before.velocity) < 6.001 * TICK);
            assert!(body.heading.distance(before.heading) < 180.1_f32.to_radians() * TICK);
        }
        assert_eq!((Seek::default().steer(body.position, target), body.velocity), (Steer::Done, Vec2::ZERO));
    }
}

#[test]
fn motions_respect_their_distances_and_give_up_on_missing_targets() {
    let me = Vec2::ZERO;
    let east = |x| Vec2::new(x, 0.0);
    let seek = Seek { stop_distance: 1.0, slow_down_distance: 3.0, abort_distance: Some(9.0) };
    let expected = [Steer::Done, Steer::Move(east(0.5)), Steer::Move(east(1.0)), Steer::Aborted, Steer::Aborted];
    assert_eq!([1.0, 2.0, 4.0, 10.0, f32::NAN].map(|x| seek.steer(me, east(x))), expected);
    let flee = Flee { safe_distance: Some(5.0) };
    assert_eq!(
        [2.0, 5.0, f32::NAN].map(|x| flee.steer(me, east(x))),
        [Steer::Move(east(-1.0)), Steer::Done, Steer::Aborted]
    );
    let expected = [Steer::Move(east(-1.0)), Steer::Done, Steer::Move(east(1.0))];
    assert_eq!([2.0, 4.0, 8.0].map(|x| MaintainDistance::default().steer(me, east(x))), expected);
}

#[test]
fn paths_stop_loop_or_reverse() {
    let points = [0.0, 1.0, 2.0].map(|x| Vec2::new(x, 0.0));
    let cases =
        [(PathEnd::Stop, vec![1, 2]), (PathEnd::Loop, vec![1, 2, 0, 1, 2]), (PathEnd::Reverse, vec![1, 2, 1, 0, 1])];
    for (end, expected) in cases {
        let path = FollowPath { end, ..FollowPath::default() };
        let mut visited = 0;
        let stops = std::iter::successors(Some(points[0]), |&at| path.target(at, &points, &mut visited));
        assert_eq!(stops.skip(1).take(5).map(|at| at.x as i32).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn wanderers_roam_their_circle_and_keep_off_walls() {
    let grid = two_rooms(0);
    let home = Vec2::new(29.0, 20.0);
    let wander = Wander { radius: Some(8.0), ..Wander::default() };
    for agent in 0..10 {
        let mut body = Body::at(home);
        let mut cells = std::collections::BTreeSet::new();
        for tick in 0..2000 {
            let wish = wander.steer(body.position, home, Random::new(agent), tick as f32 * TICK).wish();
            let wish = Avoidance::default().steer(grid.foot(), body.position, body.heading, wish);
            body.advance(wish, &Limits::default(), None, TICK);
            assert!(body.position.distance(home) < 9.0 && body.position.x < 32.0, "{body:?}");
            cells.insert(Cell::at(body.position));
        }
        assert!(cells.len() > 30, "{}", cells.len());
    }
}

#[test]
fn heads_lead_their_target_sweep_their_arc_and_turn_at_their_rate() {
    let aim = Aim { shot_speed: Some(5.0) };
    assert!(aim.look(Vec2::ZERO, Vec2::new(8.0, 0.0), Vec2::new(0.0, 3.0)).distance(Vec2::new(0.8, 0.6)) < 1e-6);
    assert_eq!(aim.look(Vec2::ZERO, Vec2::new(8.0, 0.0), Vec2::new(9.0, 1.0)), Vec2::new(1.0, 0.0));
    let east = Vec2::new(1.0, 0.0);
    let degrees = |direction: Vec2| direction.angle().to_degrees().round();
    assert_eq!([0.0, 1.0, 3.0].map(|time| degrees(Observe::default().look(east, time))), [0.0, 60.0, -60.0]);
    assert_eq!([10.0, 100.0].map(|most| degrees(turn_towards(east, Vec2::new(0.0, -2.0), most))), [-10.0, -90.0]);
}

/// Moves everyone towards their goal, if they have one, until all have been near it. Returns the ticks taken.
fn march(door: i32, limits: Limits, bodies: &mut [(Body, Option<Vec2>)], least_ticks: u32) -> u32 {
    let grid = two_rooms(door);
    let mut navigator = Navigator::default();
    let mut requests = Requests::default();
    let (mut index, mut near, mut trips) = (Neighbours::new(), Vec::new(), vec![Trip::default(); bodies.len()]);
    for tick in 0..3000 {
        index.rebuild((0..).zip(&*bodies).map(|(id, (body, _))| (Entity(id), body.position, 1)));
        for ((id, (body, goal)), trip) in (0..).zip(&mut *bodies).zip(&mut trips) {
            let way = goal.map(|goal| trip.way(&navigator, &grid, Class::FOOT, body.position, goal, &mut requests));
            let wish = if let Some(Way::Go { direction, .. }) = way { direction } else { Vec2::ZERO };
            index.nearest(body.position, 1.0, 6, 1, |_| true, &mut near);
            let separation = Separation::default();
            let me = Entity(id);
            let at = body.position;
            let bent = if id % 4 == 0 {
                separation.steer(me, at, wish, &near)
            } else {
                separation.steer_among(me, at, wish, &index, 1)
            };
            body.advance(bent, &limits, Some(grid.foot()), TICK);
            assert!(grid.foot().is_open(Cell::at(body.position)));
            *goal = goal.filter(|goal| goal.distance(body.position) > 2.0);
        }
        navigator.update(&grid, [&mut requests]);
        if tick >= least_ticks && bodies.iter().all(|(_, goal)| goal.is_none()) {
            return tick;
        }
    }
    panic!("{} never arrived", bodies.iter().filter(|(_, goal)| goal.is_some()).count());
}

#[test]
fn two_crowds_pass_each_other_in_a_doorway() {
    for (door, limits) in [(1, Limits::default()), (1, SLUGGISH), (3, SLUGGISH)] {
        let mut rng = MapRng::new(door as u64);
        let mut spot =
            |side: usize| Vec2::new(rng.next().between(4.0, 24.0) + 36.0 * side as f32, rng.next().between(4.0, 40.0));
        let mut bodies: Vec<_> = (0..300).map(|n| (Body::at(spot(n % 2)), Some(spot(1 - n % 2)))).collect();
        let ticks = march(door, limits, &mut bodies, 0);
        println!("door {door}: {ticks} ticks");
        assert!(ticks < 1800, "{ticks}");
    }
}

#[test]
fn bodies_on_one_spot_spread_out() {
    let mut bodies = [(Body::at(Vec2::new(16.0, 20.0)), None); 60];
    march(0, Limits::default(), &mut bodies, 300);
    for (n, (a, _)) in bodies.iter().enumerate() {
        assert!(bodies[..n].iter().all(|(b, _)| a.position.distance(b.position) > 0.8));
    }
}
