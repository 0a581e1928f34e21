use warband_core::{Entity, Vec2};
use warband_space::{NeighbourQueries, Neighbours};

use crate::reference::MapRng;

/// Positions that are uniform, on a lattice with many ties, on a line, stacked on a few points, or spread over every
/// scale. A few are not finite.
fn position(layout: u64, scale: f32, rng: &mut MapRng) -> Vec2 {
    let mut coordinate = |axis| match (rng.below(200), layout % 5) {
        (0, _) => [f32::NAN, f32::INFINITY, f32::MAX, -1e30][rng.below(4) as usize],
        (_, 1) => rng.below(20) as f32 * 0.05,
        (_, 2) if axis == 0 => 0.25,
        (_, 3) => rng.below(2) as f32,
        (_, 4) => 1.0 / (1_u64 << rng.below(60)) as f32,
        _ => rng.next().between(-1.0, 1.0),
    };
    Vec2::new(coordinate(0), coordinate(1)) * scale
}

#[test]
fn queries_equal_brute_force_at_any_scale_and_crowding() {
    let mut index = Neighbours::new();
    let mut found = Vec::new();
    for seed in 0..140 {
        let mut rng = MapRng::new(seed);
        let scale = [1.0, 1e-12, 1e3, 1e15][seed as usize % 4];
        let ids = (0..[0, 1, 3, 60, 400, 900, 2000][seed as usize % 7]).map(|n| Entity(n * 7919 % 2003));
        let all: Vec<_> = ids.map(|id| (id, position(seed, scale, &mut rng), 1 << rng.below(3))).collect();
        index.rebuild(all.iter().copied());
        for query in 0..40 {
            let centre = position(seed + query % 2, scale, &mut rng);
            let mask = u64::from(rng.below(8));
            let radius = [0.0, 0.05, 0.3, 2.0, f32::INFINITY][rng.below(5) as usize] * scale;
            let finite = |at: Vec2| at.x.is_finite() && at.y.is_finite();
            let inside = all.iter().filter(|it| finite(it.1) && finite(centre) && it.2 & mask != 0);
            let mut expected: Vec<_> = inside.map(|it| (it.1.distance_squared(centre), it.0)).collect();
            expected.retain(|it| it.0 <= radius * radius);
            expected.sort_by_key(|it| (it.0.to_bits(), it.1));

            let mut within = Vec::new();
            index.within(centre, radius, mask, |it| within.push((it.position.distance_squared(centre), it.id)));
            within.sort_by_key(|it| (it.0.to_bits(), it.1));
            assert_eq!(within, expected, "seed {seed}");

            let most = rng.below(20);
            let mut some = Vec::new();
            index
                .some_within(centre, radius, most, mask, |it| some.push((it.position.distance_squared(centre), it.id)));
            assert!(some.len() == expected.len().min(most as usize) && some.iter().all(|it| expected.contains(it)));

            let count = [0, 1, 8, 32, 33, 100, usize::MAX][rng.below(7) as usize];
            index.nearest(centre, radius, count, mask, |it| it.id.0 % 3 != 0, &mut found);
            let expected = expected.into_iter().filter(|it| it.1.0 % 3 != 0).take(count);
            assert!(found.iter().map(|it| (it.distance_squared, it.id)).eq(expected), "seed {seed}");
        }
    }
}

#[test]
fn many_queries_together_find_what_brute_force_finds_for_each() {
    let mut index = Neighbours::new();
    let (mut asked, mut left_alone) = (0, 0);
    for seed in 0..420 {
        let mut rng = MapRng::new(seed);
        let scale = [1.0, 1e-12, 1e3, 1e15][seed as usize % 4];
        let ids = (0..[0, 1, 3, 60, 400, 900, 2000][seed as usize % 7]).map(|n| Entity(n * 7919 % 2003));
        let all: Vec<_> = ids.map(|id| (id, position(seed, scale, &mut rng), 1 << (rng.below(3) * 16))).collect();
        index.rebuild(all.iter().copied());
        let mut asker = |_| match all.get(rng.below(all.len() as u32 * 2 + 1) as usize) {
            Some(&(id, at, _)) => (id, at),
            None => (Entity(5000), position(seed, scale, &mut rng)),
        };
        let (askers, centres): (Vec<_>, Vec<_>) = (0..seed % 41).map(&mut asker).unzip();
        let masks: Vec<u64> = centres.iter().map(|_| rng.next().bits()).collect();
        let also: Vec<u64> = centres.iter().map(|_| rng.next().bits()).collect();
        let also = (rng.below(2) == 0).then_some(&also[..]);
        let radius = |_| [-1.0, 0.0, 0.05, 0.1, 0.3, f32::INFINITY, f32::NAN][rng.below(7) as usize] * scale;
        let radii: Vec<f32> = centres.iter().map(radius).collect();
        let nearest = [0, 1, 4, 7, 8, 20, 33, usize::MAX].get(rng.below(11) as usize).copied();
        let except = (rng.below(2) == 0).then_some(&askers[..]);

        let brute_force = |query: usize| {
            let (centre, radius) = (centres[query], radii[query]);
            let finite = |at: Vec2| at.x.is_finite() && at.y.is_finite();
            let suits = |mask: u64| mask & masks[query] != 0 && also.is_none_or(|also| mask & also[query] != 0);
            let inside = all.iter().filter(|it| finite(it.1) && finite(centre) && suits(it.2));
            let mut near: Vec<_> = inside.map(|it| (it.1.distance_squared(centre), it.0)).collect();
            near.retain(|it| radius >= 0.0 && it.0 <= radius * radius && except.is_none_or(|all| all[query] != it.1));
            let mut order = Vec::new();
            index.within(centre, radius, masks[query], |it| order.push(it.id));
            near.sort_by_cached_key(|&(distance, id)| match nearest {
                Some(_) => (distance.to_bits() as usize, id),
                None => (order.iter().position(|&other| other == id).unwrap(), id),
            });
            near.into_iter().take(nearest.unwrap_or(usize::MAX)).map(|it| it.1)
        };
        let mut expected = (vec![Entity(1)], Vec::new());
        let mut found = expected.clone();
        for query in 0..centres.len() {
            expected.0.extend(brute_force(query));
            expected.1.push(expected.0.len() as u32);
        }
        let queries = NeighbourQueries { centres: &centres, radii: &radii, masks: &masks, also, except, nearest };
        index.find_each(queries, (&mut found.0, &mut found.1), &mut |query, ids| {
            left_alone += 1;
            ids.extend(brute_force(query));
        });
        assert_eq!(found, expected, "seed {seed}");
        asked += centres.len();
    }
    assert!(left_alone * 3 < asked * 2, "{left_alone} of {asked} were left alone");
}

#[test]
fn entries_that_step_over_the_edge_of_a_bucket_by_one_bit_are_where_a_new_index_has_them() {
    for (origin, step) in [(0.0, 1.0), (-3e4, 0.125), (1e-20, 1e-22), (1e30, 3e28)] {
        let mut rng = MapRng::new(1);
        let mut spot = |row: u32| match row {
            // The corners hold the grid still. Most others lie on a lattice, which the buckets' edges pass through.
            0 | 1 => Vec2::new(row as f32, row as f32) * 128.0,
            _ if row.is_multiple_of(8) => Vec2::new(1.0 + rng.below(15) as f32, 1.0 + rng.below(15) as f32) * 8.0,
            _ => Vec2::new(rng.next().between(1.0, 127.0), rng.next().between(1.0, 127.0)),
        };
        let mut positions: Vec<_> = (0..1024).map(|row| Vec2::new(origin, origin) + spot(row) * step).collect();
        let (mut moving, mut new) = (Neighbours::new(), Neighbours::new());
        moving.rebuild((0..).zip(&positions).map(|(row, &at)| (Entity(row), at, 1)));
        for turn in 0..200 {
            for at in positions[8..].iter_mut().step_by(8).skip(turn % 4).step_by(4) {
                let mut nudge = |x: f32| [x.next_down(), x, x.next_up()][rng.below(3) as usize];
                *at = Vec2::new(nudge(at.x), nudge(at.y));
            }
            moving.place(&positions, false);
            new.rebuild((0..).zip(&positions).map(|(row, &at)| (Entity(row), at, 1)));
            assert_eq!(moving.entries(), new.entries(), "from {origin}, turn {turn}");
        }
    }
}

#[test]
fn an_index_whose_entries_move_answers_in_the_same_order_as_a_new_one() {
    for seed in 0..60 {
        let mut rng = MapRng::new(seed);
        let count = [20, 300, 1500][seed as usize % 3];
        let mut spot = || Vec2::new(rng.next().unit(), rng.next().unit());
        let mut positions: Vec<_> = (0..count).map(|_| spot()).collect();
        let masks: Vec<u64> = (0..count).map(|row| if row % 97 == 0 { 4 } else { 1 << (row % 2) }).collect();
        let mut moving = Neighbours::new();
        moving.label(count as usize, |ids, own| {
            ids.iter_mut().zip(0..).for_each(|(id, row)| *id = Entity(row));
            own.copy_from_slice(&masks);
        });
        for step in 0..80 {
            for (row, at) in positions.iter_mut().enumerate() {
                let drift = Vec2::new(rng.next().between(-0.002, 0.002), rng.next().between(-0.002, 0.002));
                *at = match (rng.below(400), seed % 4) {
                    (0, _) => Vec2::new(rng.next().unit(), rng.next().unit()),
                    // A crowd gathers and scatters.
                    (1..12, 1) if step < 40 && row < 100 => Vec2::new(0.5, 0.5),
                    (1..40, 1) if step >= 40 && row < 100 => Vec2::new(rng.next().unit(), 0.3),
                    (_, 2) if row == 7 => Vec2::new(if step % 20 == 10 { f32::NAN } else { 0.5 }, 0.5),
                    _ => Vec2::new((at.x + drift.x).rem_euclid(1.0), (at.y + drift.y).rem_euclid(1.0)),
                };
            }
            moving.place(&positions, false);
            let mut new = Neighbours::new();
            new.rebuild((0..count as usize).map(|row| (Entity(row as u64), positions[row], masks[row])));
            assert_eq!(moving.entries(), new.entries(), "seed {seed}, step {step}");
            for (radius, mask) in [(0.1, 1), (0.3, 2), (2.0, 4)] {
                let centre = Vec2::new(rng.next().unit(), rng.next().unit());
                let [moved, fresh] = [&moving, &new].map(|index| {
                    let mut found = Vec::new();
                    index.within(centre, radius, mask, |it| found.push(it.id));
                    found
                });
                assert_eq!(moved, fresh, "seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn a_rare_mask_is_found_across_ground_that_holds_only_others() {
    let mut index = Neighbours::new();
    let mut found = Vec::new();
    let mut rng = MapRng::new(1);
    let mut spot = || Vec2::new(rng.next().unit(), rng.next().unit());
    let all: Vec<_> = (0..20_000).map(|n| (Entity(n), spot(), if n % 200 == 0 { 2 } else { 1 })).collect();
    index.rebuild(all.iter().copied());
    for centre in (0..50).map(|_| spot()) {
        index.nearest(centre, f32::INFINITY, 1000, 2, |_| true, &mut found);
        assert_eq!(found.len(), 100);
        let nearest = found[0];
        index.nearest(centre, f32::INFINITY, 1, 2, |_| true, &mut found);
        assert_eq!(found, [nearest]);
    }
}

#[test]
fn the_nearest_in_a_heap_are_found_without_looking_at_everyone() {
    for jitter in [0.0, 1e-3] {
        let mut index = Neighbours::new();
        let mut found = Vec::new();
        let mut rng = MapRng::new(0);
        let mut spot = || Vec2::new(rng.next().unit(), rng.next().unit()) * jitter;
        index.rebuild((0..50_000).rev().map(|n| (Entity(n), if n == 0 { Vec2::new(1e6, 1e6) } else { spot() }, 1)));
        let mut looked_at = 0;
        let counting = |_: &_| {
            looked_at += 1;
            true
        };
        index.nearest(spot(), 10.0, 8, 1, counting, &mut found);
        assert!(found.len() == 8 && looked_at < 100, "{looked_at}");
    }
}

#[test]
fn an_index_whose_rows_come_and_go_answers_in_the_same_order_as_a_new_one() {
    for seed in 0..60 {
        let mut rng = MapRng::new(seed);
        // Bits 32 apart are tested together, so a bit that nobody has any more must not linger.
        let row = |id, rng: &mut MapRng| {
            let at =
                if seed % 4 == 0 { position(seed, 1.0, rng) } else { Vec2::new(rng.next().unit(), rng.next().unit()) };
            (Entity(id), at, if rng.below(300) == 0 { 1 << 32 } else { 1 << rng.below(2) })
        };
        let mut rows: Vec<_> = (0..[2, 40, 500][seed as usize % 3]).map(|id| row(id, &mut rng)).collect();
        let (mut kept, mut new) = (Neighbours::new(), Neighbours::new());
        kept.rebuild(rows.iter().copied());
        for step in 0..100 {
            for change in 0..u64::from(rng.below(4)) {
                let newcomer = row(1000 + step * 4 + change, &mut rng);
                let rare = rows.iter().position(|row| row.2 > 2).filter(|_| change == 2);
                let at =
                    rare.unwrap_or(if rng.below(4) == 0 { rows.len() } else { rng.below(rows.len() as u32) as usize });
                rows.resize(rows.len().max(at + 1), newcomer);
                rows[at] = if rng.below(2) == 0 { newcomer } else { (Entity::NONE, Vec2::MISSING, 0) };
                kept.relabel(at, rows[at].0, rows[at].2);
            }
            kept.place(&rows.iter().map(|row| row.1).collect::<Vec<_>>(), false);
            new.rebuild(rows.iter().copied());
            assert_eq!(kept.entries(), new.entries(), "seed {seed}, step {step}");
            for (radius, mask) in [(0.1, 1), (0.2, 2 | 1 << 32), (0.15, 1 << 32), (2.0, 2)] {
                let centre = Vec2::new(rng.next().unit(), rng.next().unit());
                let [of_kept, of_new] = [&kept, &new].map(|index| {
                    let mut found = Vec::new();
                    index.within(centre, radius, mask, |it| found.push(it.id));
                    found
                });
                assert_eq!(of_kept, of_new, "seed {seed}, step {step}");
            }
        }
    }
}
