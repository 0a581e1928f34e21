//! The actions that SmartObjects advertise.

use warband_core::Problems;
use warband_objects::Adverts;
use warband_world::Rules;

use super::SpecsDef;

pub(super) fn compile(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) -> Adverts {
    let mut adverts = Adverts::default();
    for kind in specs.kinds() {
        for (index, def) in kind.def.adverts.iter().enumerate() {
            kind.at(problems, |problems| {
                problems
                    .at("adverts", |problems| problems.at(index, |problems| adverts.add(kind.id, def, rules, problems)))
            });
        }
    }
    for kind in specs.kinds().filter(|kind| kind.is_brain()) {
        kind.at(problems, |problems| {
            problems.at("carries", |problems| adverts.listen(kind.id, &kind.def.carries, rules, problems))
        });
    }
    adverts
}
