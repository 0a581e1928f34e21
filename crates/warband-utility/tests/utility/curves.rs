//! Each curve against its formula in double precision.

use serde_json::{Value as Json, json};
use warband_core::Entity;
use warband_expr::Scope;
use warband_utility::{FactorBreakdown, TemplateId};

use crate::arena::{Arena, ArenaGame};

fn factor(mut consideration: Json) -> FactorBreakdown {
    consideration["input"] = json!("self.a");
    let arena = Arena::new(ArenaGame::with(&[0.0]), json!([{"considerations": [consideration]}]));
    arena
        .read(|reader| arena.templates.breakdown(TemplateId(0), 1.0, reader, &Scope::of(Entity(0)), &[]))
        .factors
        .remove(0)
}

fn logistic(x: f64, midpoint: f64, steepness: f64) -> f64 {
    let s = |x: f64| 1.0 / (1.0 + (steepness * (midpoint - x)).exp());
    (s(x) - s(0.0)) / (s(1.0) - s(0.0))
}

#[test]
fn every_curve_follows_its_formula_between_the_marks_and_is_level_beyond() {
    type ExactCurve = fn(f64) -> f64;
    let curves: [(Json, ExactCurve); 19] = [
        (json!("linear"), |x| x),
        (json!("antilinear"), |x| 1.0 - x),
        (json!({"linear": {"from": 1, "to": 0.4}}), |x| 1.0 - 0.6 * x),
        (json!({"antilinear": {"to": 0.5}}), |x| 1.0 - 0.5 * x),
        (json!("square"), |x| x * x),
        (json!({"square": {"from": 0.2}}), |x| 0.2 + 0.8 * x * x),
        (json!("power"), |x| x * x * x),
        (json!({"power": {"exponent": 0.5}}), f64::sqrt),
        (json!("logistic"), |x| logistic(x, 0.5, 10.0)),
        (json!({"logistic": {"midpoint": 0.25, "steepness": 400}}), |x| logistic(x, 0.25, 400.0)),
        (json!("exponential"), |x| (4.0 * x).exp_m1() / 4f64.exp_m1()),
        (json!({"exponential": {"rate": -3}}), |x| (-3.0 * x).exp_m1() / (-3f64).exp_m1()),
        (json!("bell"), |x| (-((x - 0.5) / 0.15).powi(2) / 2.0).exp()),
        (json!("triangle"), |x| 1.0 - (2.0 * x - 1.0).abs()),
        (json!({"triangle": {"peak": 0}}), |x| 1.0 - x),
        (json!({"triangle": {"peak": 1}}), |x| x),
        (json!({"step": {"at": 0.25}}), |x| f64::from(x >= 0.25)),
        (json!({"points": [[0.25, 1], [0.5, 0.5], [0.5, 0], [0.75, 0.25]]}), |x| {
            if x < 0.5 { (1.5 - 2.0 * x).min(1.0) } else { (x - 0.5).min(0.25) }
        }),
        (json!("wild"), |x| if x == 0.5 { 0.0 } else { (3.0 * x - 1.0).clamp(0.0, 1.0) }),
    ];
    for (curve, formula) in curves {
        let plain = factor(json!({"curve": curve, "lo_mark": 10, "hi_mark": 210}));
        let turned = factor(json!({"curve": curve, "lo_mark": 10, "hi_mark": 210, "invert": true, "floor": 0.2}));
        for input in 0..=220u8 {
            let expected = formula(((f64::from(input) - 10.0) / 200.0).clamp(0.0, 1.0));
            for (factor, expected) in [(&plain, expected), (&turned, 1.0 - 0.8 * expected)] {
                assert!((f64::from(factor.output_at(input.into())) - expected).abs() < 2e-6, "{curve} at {input}");
            }
        }
    }
}

#[test]
fn a_curve_with_no_parameters_given_is_the_same_as_its_bare_name() {
    for name in ["linear", "antilinear", "square", "power", "logistic", "exponential", "bell", "triangle", "step"] {
        assert_eq!(
            factor(json!({"curve": name})).sample(50),
            factor(json!({"curve": {name: {}}})).sample(50),
            "{name}"
        );
    }
}

#[test]
fn curves_give_exactly_0_and_1_at_the_marks() {
    for hi in 1..200u8 {
        for curve in ["linear", "square", "power", "logistic", "exponential"] {
            let factor = factor(json!({"curve": curve, "hi_mark": hi, "invert": true}));
            assert_eq!([0.0, hi.into()].map(|input| factor.output_at(input)), [1.0, 0.0], "{curve} to {hi}");
        }
    }
}

#[test]
fn a_step_is_reached_by_an_input_exactly_on_it() {
    for percent in 1..100u8 {
        let step = factor(json!({"curve": {"step": {"at": f64::from(percent) / 100.0}}, "hi_mark": 100}));
        assert_eq!([percent - 1, percent].map(|input| step.output_at(input.into())), [0.0, 1.0], "{percent}");
    }
}
