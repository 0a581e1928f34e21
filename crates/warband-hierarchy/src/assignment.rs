//! Shares tasks out among members so that their scores add up to the most.

use std::cmp::Reverse;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

/// The Hungarian method takes about rows² × columns steps. Past this many, the best pairs are taken first instead.
const MAX_STEPS: usize = 1 << 18;
/// What the highest score is scaled to, as a whole number.
const RESOLUTION: f64 = (1u64 << 30) as f64;

/// A task that a member can do.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    member: usize,
    task: usize,
    score: f32,
    /// Whether it is doing it already, which breaks ties.
    is_present: bool,
}

impl Pair {
    /// The pair, if it scores above 0. `hold` is given for a member's present task, and multiplies its score.
    pub(crate) fn new(member: usize, task: usize, score: f32, hold: Option<f32>) -> Option<Self> {
        let held = warband_core::math::min(score * hold.unwrap_or(1.0), f32::MAX);
        (score > 0.0).then_some(Self { member, task, score: held, is_present: hold.is_some() })
    }
}

/// A pair with its score as a whole number, so that sums are exact.
#[derive(Clone, Copy)]
struct Edge {
    member: usize,
    task: usize,
    weight: i64,
}

fn edges(pairs: &[Pair]) -> Vec<Edge> {
    let scale = RESOLUTION / f64::from(pairs.iter().map(|pair| pair.score).fold(0.0, warband_core::math::max));
    let weight = |pair: &Pair| 1 + (f64::from(pair.score) * scale) as i64 + i64::from(pair.is_present);
    pairs.iter().map(|pair| Edge { member: pair.member, task: pair.task, weight: weight(pair) }).collect()
}

/// Each member's task. As many as possible of the counted `places` are filled, and the other members take the
/// uncounted task that suits them best.
pub(crate) fn fill_places(members: usize, places: &[Option<u32>], pairs: &[Pair]) -> Vec<Option<usize>> {
    let (mut counted, open): (Vec<_>, Vec<_>) = edges(pairs).into_iter().partition(|edge| places[edge.task].is_some());
    let mut fallbacks = vec![(0, None); members];
    for edge in open {
        if edge.weight > fallbacks[edge.member].0 {
            fallbacks[edge.member] = (edge.weight, Some(edge.task));
        }
    }
    // Filling one more place outweighs any difference in scores.
    let bonus = 4 * RESOLUTION as i64 * (members as i64 + 1);
    counted.iter_mut().for_each(|edge| edge.weight += bonus - fallbacks[edge.member].0);
    let places: Vec<usize> = places.iter().map(|count| members.min(count.unwrap_or(0) as usize)).collect();
    let chosen = optimal(members, &places, &counted).unwrap_or_else(|| {
        let (mut chosen, mut left) =
            (vec![None; members], places.iter().map(|&count| count as f64).collect::<Vec<_>>());
        best_first(&mut counted).iter().for_each(|edge| take(edge, 1.0, &mut chosen, &mut left));
        chosen
    });
    chosen.into_iter().zip(fallbacks).map(|(task, (_, fallback))| task.or(fallback)).collect()
}

/// Each member's task, such that no task has a member without whom its need would still be met.
pub(crate) fn meet_needs(powers: &[f32], needs: &[f32], pairs: &[Pair]) -> Vec<Option<usize>> {
    let mut edges = edges(pairs);
    edges.retain(|edge| powers[edge.member] > 0.0 && needs[edge.task] > 0.0);
    let power = |member: usize| f64::from(warband_core::math::min(powers[member], f32::MAX));
    let mut suitors = vec![(0, 0.0); needs.len()];
    edges
        .iter()
        .for_each(|edge| suitors[edge.task] = (suitors[edge.task].0 + 1, suitors[edge.task].1 + power(edge.member)));
    let count = |(&need, (count, total)): (&f32, (usize, f64))| {
        count.min((f64::from(need) * count as f64 / total).ceil() as usize)
    };
    let places: Vec<usize> = needs.iter().zip(suitors).map(count).collect();
    let planned = optimal(powers.len(), &places, &edges).unwrap_or_default();

    let (mut chosen, mut left) =
        (vec![None; powers.len()], needs.iter().map(|&need| f64::from(need)).collect::<Vec<_>>());
    let edges = best_first(&mut edges);
    let is_planned = |edge: &&Edge| planned.get(edge.member) == Some(&Some(edge.task));
    edges.iter().filter(is_planned).for_each(|edge| take(edge, power(edge.member), &mut chosen, &mut left));
    // Unequal powers can leave a member spare once a stronger one has joined it. It then gets another chance.
    for _ in 0..2 {
        edges.iter().for_each(|edge| take(edge, power(edge.member), &mut chosen, &mut left));
        for edge in edges.iter().rev() {
            if chosen[edge.member] == Some(edge.task) && left[edge.task] + power(edge.member) <= 0.0 {
                (chosen[edge.member], left[edge.task]) = (None, left[edge.task] + power(edge.member));
            }
        }
    }
    chosen
}

fn best_first(edges: &mut [Edge]) -> &[Edge] {
    edges.sort_unstable_by_key(|edge| (Reverse(edge.weight), edge.member, edge.task));
    edges
}

/// Makes a pair, if the member is free and the task still wants it.
fn take(edge: &Edge, power: f64, chosen: &mut [Option<usize>], left: &mut [f64]) {
    if chosen[edge.member].is_none() && left[edge.task] > 0.0 {
        chosen[edge.member] = Some(edge.task);
        left[edge.task] -= power;
    }
}

/// The assignment of the greatest weight in which no task has more members than places, unless it would take too long.
fn optimal(members: usize, places: &[usize], edges: &[Edge]) -> Option<Vec<Option<usize>>> {
    let total = places.iter().fold(0usize, |total, &count| total.saturating_add(count));
    let (rows, columns) = (members.min(total), members.max(total));
    (rows.saturating_mul(rows).saturating_mul(columns) <= MAX_STEPS).then_some(())?;
    let mut chosen = vec![None; members];
    if rows == 0 {
        return Some(chosen);
    }
    let tasks: Vec<usize> =
        places.iter().enumerate().flat_map(|(task, &count)| std::iter::repeat_n(task, count)).collect();
    // The method wants no more rows than columns.
    let turned = |a, b| if members <= total { (a, b) } else { (b, a) };
    let mut weights = Matrix::new(rows, columns, 0);
    for edge in edges {
        let first = tasks.partition_point(|&task| task < edge.task);
        (first..first + places[edge.task]).for_each(|place| weights[turned(edge.member, place)] = edge.weight);
    }
    let (_, matching) = kuhn_munkres(&weights);
    for (row, column) in matching.into_iter().enumerate().filter(|&cell| weights[cell] > 0) {
        let (member, place) = turned(row, column);
        chosen[member] = Some(tasks[place]);
    }
    Some(chosen)
}

#[cfg(test)]
mod tests {
    use warband_core::Random;

    use super::*;

    /// Whole-number scores from 0 to 9, by member and task.
    fn scores(seed: u64, members: usize, tasks: usize) -> Vec<Vec<u32>> {
        let score = |member, task| Random::new(seed).with(member as u64).with(task as u64).below(10);
        (0..members).map(|member| (0..tasks).map(|task| score(member, task)).collect()).collect()
    }

    fn pairs(scores: &[Vec<u32>]) -> Vec<Pair> {
        let cells =
            scores.iter().enumerate().flat_map(|(member, row)| row.iter().enumerate().map(move |cell| (member, cell)));
        cells.filter_map(|(member, (task, &score))| Pair::new(member, task, score as f32, None)).collect()
    }

    /// The counted places filled and the total score, unless the assignment breaks a rule.
    fn worth(chosen: &[Option<usize>], scores: &[Vec<u32>], places: &[Option<u32>]) -> Option<(usize, u32)> {
        let takers = |task| chosen.iter().filter(|&&it| it == Some(task)).count();
        let made = || chosen.iter().zip(scores).filter_map(|(task, row)| Some(row[(*task)?]));
        let counted = || places.iter().enumerate().filter_map(|(task, count)| Some((takers(task), (*count)? as usize)));
        (made().all(|score| score > 0) && counted().all(|(takers, count)| takers <= count))
            .then(|| (counted().map(|(takers, _)| takers).sum(), made().sum()))
    }

    fn every_assignment(members: usize, tasks: usize) -> impl Iterator<Item = Vec<Option<usize>>> {
        let digit = move |number: usize, member| (number / (tasks + 1).pow(member) % (tasks + 1)).checked_sub(1);
        (0..(tasks + 1).pow(members as u32))
            .map(move |number| (0..members as u32).map(|member| digit(number, member)).collect())
    }

    #[test]
    fn roles_are_as_good_as_the_best_of_all_assignments() {
        for seed in 0..150 {
            let (members, scores) = (1 + seed as usize % 5, scores(seed, 1 + seed as usize % 5, 3));
            let places: Vec<_> = (0..3).map(|task| Random::new(seed).with(99 + task).below(4).checked_sub(1)).collect();
            let best = every_assignment(members, 3).filter_map(|it| worth(&it, &scores, &places)).max();
            assert_eq!(worth(&fill_places(members, &places, &pairs(&scores)), &scores, &places), best, "seed {seed}");
        }
    }

    #[test]
    fn equal_members_get_targets_as_good_as_the_best_of_all_assignments() {
        for seed in 0..150 {
            let (members, scores) = (1 + seed as usize % 5, scores(seed, 1 + seed as usize % 5, 3));
            let needs: Vec<f32> = (0..3).map(|task| Random::new(seed).with(99 + task).below(25) as f32).collect();
            let places: Vec<_> = needs.iter().map(|need| Some((need / 10.0).ceil() as u32)).collect();
            let total = |chosen: &[_]| worth(chosen, &scores, &places).map(|(_, total)| total);
            let best = every_assignment(members, 3).filter_map(|it| total(&it)).max();
            assert_eq!(total(&meet_needs(&vec![10.0; members], &needs, &pairs(&scores))), best, "seed {seed}");
        }
    }

    #[test]
    fn no_target_has_a_member_to_spare_whatever_the_powers_and_the_size() {
        for (seed, members, tasks) in (0..100).map(|seed| (seed, 8, 4)).chain([(0, 2000, 30)]) {
            let draw = |key: usize, most| 1.0 + Random::new(seed).with(1000 + key as u64).below(most) as f32;
            let powers: Vec<f32> = (0..members).map(|member| draw(member, 30)).collect();
            let needs: Vec<f32> = (0..tasks).map(|task| draw(members + task, 5 * members as u32)).collect();
            let chosen = meet_needs(&powers, &needs, &pairs(&scores(seed, members, tasks)));
            let brought = |task| {
                chosen.iter().zip(&powers).filter(|(it, _)| **it == Some(task)).map(|(_, power)| power).sum::<f32>()
            };
            let brought: Vec<f32> = (0..tasks).map(brought).collect();
            for (task, power) in chosen.iter().zip(&powers).filter_map(|(task, power)| Some(((*task)?, power))) {
                assert!(brought[task] - power < needs[task], "seed {seed}");
            }
            assert!(members < 2000 || brought.iter().zip(&needs).filter(|(brought, need)| brought >= need).count() > 0);
        }
    }

    #[test]
    fn a_large_squad_fills_its_places_nearly_as_well_as_can_be() {
        let (scores, places) = (scores(1, 2000, 3), [Some(600), Some(700), None]);
        let (filled, total) = worth(&fill_places(2000, &places, &pairs(&scores)), &scores, &places).unwrap();
        let bound: u32 = scores.iter().filter_map(|row| row.iter().max()).sum();
        assert!(filled == 1300 && total * 100 >= bound * 98, "{filled} filled, {total} of at most {bound}");
    }
}
