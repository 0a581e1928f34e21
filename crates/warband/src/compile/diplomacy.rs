//! The kinds that make war and peace.

use warband_brain::Diplomacy;
use warband_core::Problems;
use warband_world::Rules;

use super::SpecsDef;

pub(super) fn compile(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) -> Diplomacy {
    let mut diplomacy = Diplomacy::default();
    for (kind, def) in specs.kinds().filter_map(|kind| Some((kind, kind.def.diplomacy.as_ref()?))) {
        kind.at(problems, |problems| {
            problems.at("diplomacy", |problems| diplomacy.compile(kind.id, def, rules, problems))
        });
    }
    diplomacy
}
