use warband_behavior::{Part, Rules};
use warband_core::Problems;
use warband_expr::Vocabulary;
use warband_ground::{Influences, Land, Motion, MotionDef, Nearby};

use super::SpecsDef;

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary) {
    Nearby::declare(vocabulary);
    Land::declare(vocabulary);
    Motion::declare(specs.paths.keys().map(String::as_str), vocabulary);
    Influences::declare(&specs.influence, vocabulary);
}

/// Every kind must have all its tags by now.
pub(super) fn compile(specs: &SpecsDef, rules: &mut Rules, parts: &mut Vec<Box<dyn Part>>, problems: &mut Problems) {
    let mut motion = problems.at("paths", |problems| Motion::compile(&specs.paths, rules, problems));
    let (mut mobilities, mut trial) = (vec![MotionDef::default().mobility], None);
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
    let crowding = specs.kinds().filter(|kind| kind.def.motion.separation > 0.0).map(|kind| kind.id);
    parts.push(Box::new(Nearby::new(rules, crowding)));
    parts.push(Box::new(Land::new(mobilities)));
    parts.push(Box::new(motion));
    parts.push(Box::new(problems.at("influence", |problems| Influences::compile(&specs.influence, rules, problems))));
}
