//! The floating-point mode of the game's threads changes no bit, and is left as it was.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#![expect(unsafe_code, reason = "only assembly can set the mode, as a game's libraries do")]

use std::arch::asm;
use std::hint::black_box;

use warband::{Entity, Value};
use warband_tests::Trial;

/// The standard mode, flush-to-zero with denormals-are-zero, and rounding towards zero.
const MODES: [u64; 3] = if cfg!(target_arch = "x86_64") { [0x1F80, 0x9FC0, 0x7F80] } else { [0, 1 << 24, 3 << 22] };

fn set_mode(mode: u64) {
    // SAFETY: No reserved bit is set, and the test does no arithmetic that it relies on in these modes.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &raw const mode);
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) mode);
    }
}

/// Two results that tell the three modes apart.
fn signature() -> [u32; 2] {
    [black_box(f32::MIN_POSITIVE) * black_box(0.5), black_box(1.0) / black_box(3.0)].map(f32::to_bits)
}

/// The product of the two bells is below the least normal `f32`.
const SPECS: &str = r#"{
    "expressions": {"tiny": "1e-30 * 1e-10 + a * 1e-40"},
    "needs": {"hunger": {"rate": "0.013 * a"}},
    "actions": {
        "faint": {"do": "hold", "considerations": [
            {"input": "a", "curve": {"bell": {"centre": 0, "width": 0.1}}},
            {"input": "a", "curve": {"bell": {"centre": 0, "width": 0.1}}}
        ]},
        "roam": {"channel": "legs", "considerations": [{"input": "hunger + 0.3", "hi_mark": 0.7}], "do": "wander"}
    },
    "brains": {"agent": {"actions": ["faint", "roam"], "needs": ["hunger"], "motion": {"speed": 1.7}}}
}"#;

/// Loads and runs the specs with this thread and a pool's threads in one mode.
fn outcome(mode: u64) -> (Vec<u8>, String, Value) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).start_handler(move |_| set_mode(mode)).build().unwrap();
    set_mode(mode);
    let before = signature();
    let mut trial = Trial::new(SPECS);
    for index in 0..600_u16 {
        let agent = trial.spawn("agent", [f32::from(index), 0.0]);
        trial.field.set(agent, "a", 0.96);
    }
    let Trial { engine, field, .. } = &mut trial;
    pool.install(|| (0..12).for_each(|_| drop(engine.tick(field))));
    engine.restore(&engine.save()).unwrap();
    let explanation = engine.explain(field, Entity(0)).unwrap();
    let tiny = engine.evaluate(field, "tiny", Entity(0)).unwrap();
    let after = signature();
    set_mode(MODES[0]);
    assert_eq!((before == signature(), after), (mode == MODES[0], before));
    assert_eq!(trial.doing(Entity(599)), ["faint", "roam"]);
    (trial.engine.save(), format!("{explanation:?}"), tiny)
}

#[test]
fn every_mode_gives_the_bits_of_the_standard_one() {
    let [standard, others @ ..] = MODES.map(outcome);
    assert!(standard.2.number().is_subnormal());
    assert!(others.iter().all(|other| *other == standard));
}
