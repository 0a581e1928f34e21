//! The ways in which specs are broken.

use std::fmt;

use serde::Serialize;
use warband::def::{
    BodyDef, Condition, ConsiderationDef, FactDef, FactForm, FactValue, KindDef, OneOrMany, OrName, SpecsDef,
};
use warband::loader::Step;

/// The fact that a broken goal wants. No step can make it true.
const IMPOSSIBLE: &str = "broken_by_warband_mutate";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(super) enum MutationKind {
    #[value(name = "actions")]
    Action,
    #[value(name = "goals")]
    Goal,
    #[value(name = "considerations")]
    Consideration,
}

impl MutationKind {
    pub(super) const ALL: [Self; 3] = [Self::Action, Self::Goal, Self::Consideration];

    pub(super) fn plural(self) -> &'static str {
        ["actions", "goals", "considerations"][self as usize]
    }
}

/// The definition that a mutation is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MutatedSection {
    Actions,
    Goals,
    Brains,
    Objects,
}

impl MutatedSection {
    fn key(self) -> &'static str {
        ["actions", "goals", "brains", "objects"][self as usize]
    }
}

/// One thing to break.
pub(super) struct Mutation {
    pub(super) section: MutatedSection,
    pub(super) name: String,
    /// With none, the definition is broken whole. For a brain or an object, that is its `do`.
    consideration: Option<ConsiderationPlace>,
}

struct ConsiderationPlace {
    /// From the definition to what has the list.
    holder: Vec<Step>,
    index: usize,
    input: String,
}

type Considerations = Vec<OrName<ConsiderationDef>>;

impl Mutation {
    /// In the order of the specs, with each definition before its considerations.
    pub(super) fn all(specs: &SpecsDef) -> Vec<Self> {
        let names = |section, names: Vec<&String>| -> Vec<_> {
            names.into_iter().map(|name| (section, name.clone())).collect()
        };
        let definitions = [
            names(MutatedSection::Actions, specs.actions.keys().collect()),
            names(MutatedSection::Goals, specs.goals.keys().collect()),
            names(MutatedSection::Brains, specs.brains.keys().collect()),
            names(MutatedSection::Objects, specs.objects.keys().collect()),
        ];
        let specs = &mut specs.clone();
        let mut all = Vec::new();
        for (section, name) in definitions.concat() {
            let mutation = |consideration| Self { section, name: name.clone(), consideration };
            if kind_mut(specs, section, &name).is_none_or(|kind| kind.body.is_some()) {
                all.push(mutation(None));
            }
            for (holder, list) in consideration_lists(specs, section, &name) {
                let place = |(index, def): (usize, &OrName<ConsiderationDef>)| {
                    Some(ConsiderationPlace { holder: holder.clone(), index, input: def.input.to_string() })
                };
                all.extend(list.iter().enumerate().map(place).map(mutation));
            }
        }
        all
    }

    pub(super) fn kind(&self) -> MutationKind {
        match (&self.consideration, self.section) {
            (Some(_), _) => MutationKind::Consideration,
            (None, MutatedSection::Goals) => MutationKind::Goal,
            (None, _) => MutationKind::Action,
        }
    }

    /// The input of the consideration, if that is what it breaks.
    pub(super) fn input(&self) -> Option<&str> {
        self.consideration.as_ref().map(|place| place.input.as_str())
    }

    /// Where it is in the specs.
    pub(super) fn path(&self) -> Vec<Step> {
        let mut path = vec![self.section.key().into(), self.name.as_str().into()];
        if let Some(ConsiderationPlace { holder, index, .. }) = &self.consideration {
            path.extend(holder.iter().cloned().chain(["considerations".into(), Step::Index(*index)]));
        }
        path
    }

    /// A copy of `specs` with this broken. Nothing is removed, so that whatever names it still loads.
    pub(super) fn applied_to(&self, specs: &SpecsDef) -> SpecsDef {
        let mut specs = specs.clone();
        let name = self.name.as_str();
        match (&self.consideration, self.section) {
            (Some(place), section) => {
                let lists = consideration_lists(&mut specs, section, name).into_iter();
                lists
                    .filter(|(holder, _)| *holder == place.holder)
                    .for_each(|(_, list)| list[place.index] = "1".into());
            }
            (None, MutatedSection::Actions) => specs.actions[name].considerations.push("0".into()),
            (None, MutatedSection::Goals) => break_goal(&mut specs, name),
            (None, section) => {
                let kind = kind_mut(&mut specs, section, name).expect("the other sections hold kinds");
                let steps: Vec<BodyDef> = ["wait".into()].into_iter().chain(kind.body.take()).collect();
                kind.body = Some(steps.into());
            }
        }
        specs
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        let Some(ConsiderationPlace { holder, input, .. }) = &self.consideration else { return Ok(()) };
        holder.iter().try_for_each(|step| match step {
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })?;
        write!(f, ": {input}")
    }
}

/// A score of 0 is not enough, since a goal that is imposed or pursued by an action is not scored.
fn break_goal(specs: &mut SpecsDef, name: &str) {
    specs.facts.insert(IMPOSSIBLE.to_owned(), FactForm(FactDef { is: Some(false.into()), ..FactDef::default() }));
    let goal = &mut specs.goals[name];
    goal.considerations.push("0".into());
    goal.wants.0.push((IMPOSSIBLE.to_owned(), Condition::Is(FactValue::Flag(true))));
    goal.fallback = OneOrMany::default();
}

fn kind_mut<'a>(specs: &'a mut SpecsDef, section: MutatedSection, name: &str) -> Option<&'a mut KindDef> {
    match section {
        MutatedSection::Brains => specs.brains.get_mut(name),
        MutatedSection::Objects => specs.objects.get_mut(name),
        MutatedSection::Actions | MutatedSection::Goals => None,
    }
}

/// Each list of considerations in a definition, with the path from the definition to what has it.
fn consideration_lists<'a>(
    specs: &'a mut SpecsDef,
    section: MutatedSection,
    name: &str,
) -> Vec<(Vec<Step>, &'a mut Considerations)> {
    let kind = match section {
        MutatedSection::Actions => return vec![(Vec::new(), &mut specs.actions[name].considerations)],
        MutatedSection::Goals => return vec![(Vec::new(), &mut specs.goals[name].considerations)],
        MutatedSection::Brains => &mut specs.brains[name],
        MutatedSection::Objects => &mut specs.objects[name],
    };
    let mut lists = Vec::new();
    if let Some(command) = &mut kind.command {
        let at = |key: &str, item: Option<Step>| ["command".into(), key.into()].into_iter().chain(item).collect();
        let posts = command.composition.0.iter_mut().enumerate();
        lists.extend(posts.map(|(index, post)| (at("composition", Some(index.into())), &mut post.considerations)));
        let roles = command.roles.iter_mut();
        lists.extend(roles.map(|(name, role)| (at("roles", Some(name.as_str().into())), &mut role.considerations)));
        lists.extend(command.leader.as_mut().map(|leader| (at("leader", None), &mut leader.considerations)));
        lists.extend(command.targets.as_mut().map(|targets| (at("targets", None), &mut targets.considerations)));
    }
    for (name, want) in kind.production.iter_mut().flat_map(|production| &mut production.wants) {
        lists.push((["production", "wants", name].map(Step::from).into(), &mut want.considerations));
    }
    lists
}
