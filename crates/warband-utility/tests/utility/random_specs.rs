//! Random templates that use every operator, curve and option.

use serde_json::{Value as Json, json};
use warband_core::Random;

pub(crate) struct SpecRng(pub(crate) Random);

impl SpecRng {
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.with(0);
        self.0.below(count as u32) as usize
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// Expands `N`, `B`, `I` and `P` to an expression of that type. `ids` are the ids that it may start from.
    fn expand(&mut self, form: &str, ids: &[&str], depth: usize) -> String {
        let part = |symbol: char| {
            let forms: [&[&str]; 2] = match symbol {
                'N' => [&["I.a", "I.b", "I.c", "0.5", "1"], NUMBERS],
                'B' => [&["I.flag", "true"], BOOLEANS],
                'I' => [ids, &["I.friend", "I.friend", "(I ?? I)", "if(B, I, I)", "'name'"]],
                'P' => [&["I.position"], POSITIONS],
                other => return other.to_string(),
            };
            let form = if depth == 0 || self.one_in(3) { self.pick(forms[0]) } else { self.pick(forms[1]) };
            self.expand(form, ids, depth.saturating_sub(1))
        };
        form.chars().map(part).collect()
    }

    fn consideration(&mut self, plain: bool) -> Json {
        let ids: &[&str] =
            self.pick(&[&["self"][..], &["self"], &["target"], &["target"], &["self", "target", "item"]]);
        let (form, depth) = match plain {
            true => (self.pick(&["I.a", "I.b", "I.a * I.b", "I.b ?? 1", "distance(I)"]), 0),
            false => (
                self.pick(&["N", "N", "N", "N ?? 1", "B", "amount ?? N", "distance(place) ?? N", "sees(I)"]),
                self.below(4),
            ),
        };
        let (lo, hi) = self.pick(&[(0.0, 1.0), (0.0, 1.0), (-1.0, 0.5), (0.05, 0.95), (-2.0, 3.0)]);
        let curves =
            ["linear", "antilinear", "square", "power", "logistic", "exponential", "bell", "triangle", "step", "wild"];
        let curve = match self.below(8) {
            0 => json!({"linear": {"from": 1, "to": 0.4}}),
            1 => json!({"points": [[0.1, 0.3], [0.5, 1], [0.5, 0.5], [1, 0.2]]}),
            2 | 3 => json!(self.pick(&curves)),
            _ => json!(self.pick(&curves[..3])),
        };
        let invert = self.one_in(6);
        let floor = self.pick(&[0.0, 0.0, 0.0, 0.3]);
        json!({"input": self.expand(form, ids, depth), "lo_mark": lo, "hi_mark": hi, "curve": curve, "invert": invert, "floor": floor})
    }

    fn contexts(&mut self) -> Json {
        match self.below(14) {
            0 => json!({"fetch": "near", "within": 0.8, "nearest": 3}),
            1 => json!({"fetch": "near", "where": "target.flag"}),
            2 => json!({"fetch": "first", "count": 2}),
            3 => json!({"fetch": "first", "count": "self.a * 4"}),
            4 => json!({"fetch": "first", "count": 3, "as": "item", "each": {"fetch": "first", "count": 2}}),
            5 => json!({"place": "self.friend.position"}),
            6 => json!("self"),
            7 => json!("supplies"),
            _ => json!("near"),
        }
    }

    /// A `plain` template reads only columns, which is what the fastest paths need.
    pub(crate) fn template(&mut self, plain: bool, priorities: &[f32]) -> Json {
        let contexts: Vec<Json> = (0..self.pick(&[0, 0, 1, 1, 1, 2])).map(|_| self.contexts()).collect();
        let considerations: Vec<Json> =
            (0..self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 3, 6])).map(|_| self.consideration(plain)).collect();
        // A template with no considerations always scores its priority, and would leave the others nothing to win.
        let priority = self.pick(priorities) / if considerations.is_empty() { 4.0 } else { 1.0 };
        let compensate = self.one_in(5);
        let noise = if self.one_in(8) { 0.3 } else { 0.0 };
        json!({"priority": priority, "contexts": contexts, "considerations": considerations, "compensate": compensate, "noise": noise})
    }
}

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "(N + N)", "(N - N)", "(N * N)", "(N / N)", "(N % N)", "(N ^ N)", "(-N)", "(N ?? N)", "min(N, N)", "max(N, N)",
    "clamp(N, N, N)", "abs(N)", "floor(N)", "ceil(N)", "round(N)", "sqrt(N)", "sin(N * 90)", "cos(N * 90)", "(B * N)",
    "if(B, N, N)", "distance(P)", "distance(P, P)", "x(P)", "y(P)", "length(P)", "dot(P, P)", "(angle(P) / 180)",
    "roll()", "roll(I)", "roll(B)", "half(N)", "(time + 1)", "mean(I.first(3), it.a)", "(count(first(4), it.b > N) / 4)",
];
#[rustfmt::skip]
const BOOLEANS: &[&str] = &[
    "(N < N)", "(N >= N)", "(N == N)", "(I != I)", "(P == P)", "(B and B)", "(B or B)", "(not B)", "(B ?? B)",
    "exists(I)", "exists(N)", "exists(P)", "sees(I, I)", "any(first(2), it.flag)", "if(B, B, B)",
];
#[rustfmt::skip]
const POSITIONS: &[&str] = &[
    "point(N, N)", "(P + P)", "(P - P)", "(P * N)", "(P / N)", "unit(P)", "rotate(P, N)", "(P ?? P)", "if(B, P, P)",
];
