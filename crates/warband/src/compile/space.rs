//! Proximity, the map, motions and influence.

use warband_behavior::{Motion, MotionDef};
use warband_core::Problems;
use warband_expr::Vocabulary;
use warband_world::{InfluenceMaps, Proximity, Rules, WorldMap};

use super::SpecsDef;

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary) {
    Proximity::declare(vocabulary);
    WorldMap::declare(vocabulary);
    Motion::declare(specs.paths.keys().map(String::as_str), vocabulary);
    InfluenceMaps::declare(&specs.influence, vocabulary);
}

pub(super) fn compile(
    specs: &SpecsDef,
    rules: &mut Rules,
    problems: &mut Problems,
) -> (WorldMap, Motion, InfluenceMaps) {
    let mut motion = problems.at("paths", |problems| Motion::compile(&specs.paths, rules, problems));
    let mut mobilities = vec![MotionDef::default().mobility];
    let mut trial = None;
    for kind in specs.kinds() {
        let def = &kind.def.motion;
        mobilities.push(def.mobility);
        kind.at(problems, |problems| {
            problems.at("motion", |problems| {
                motion.add_kind(def, rules, problems);
                def.check_mobility(&mut trial, problems);
            });
        });
    }
    let influence = problems.at("influence", |problems| InfluenceMaps::compile(&specs.influence, rules, problems));
    (WorldMap::new(mobilities, rules.program.vocabulary()), motion, influence)
}

/// Every kind must have all its tags by now, and every expression must have been compiled.
pub(super) fn proximity(specs: &SpecsDef, rules: &Rules) -> Proximity {
    let crowding = specs.kinds().filter(|kind| kind.def.motion.separation > 0.0).map(|kind| kind.id);
    Proximity::new(rules, crowding, !specs.senses.is_empty())
}
