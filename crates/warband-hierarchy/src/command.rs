//! The checked form of each kind's `command`.

mod def;

use warband_core::{Entity, Name, OneOrMany, OrName, Problem, Problems, Tick, Type};
use warband_expr::{Expr, Formula, Names, Reads, Scope};
use warband_utility::{ConsiderationDef, Curves, TemplateDef, TemplateId, Templates};
use warband_world::{KindId, Rules, WorldReader};

pub use self::def::{CommandDef, LeaderDef, PostDef, RaiseDef, ShareDef, SquadRoleDef, TargetsDef};

/// Every kind's compiled `command`, and the utility scores that they use.
#[derive(Default)]
pub(crate) struct CommandRulesByKind {
    by_kind: Vec<Option<CommandRules>>,
    pub(crate) scores: Templates,
}

pub(crate) struct CommandRules {
    pub(crate) raises: Vec<RaiseRule>,
    /// Those that fewer kinds can fill come first, so that a medic is not counted as a mere soldier.
    pub(crate) composition: Vec<CompositionLine>,
    within: Expr,
    pub(crate) reinforce: Expr,
    pub(crate) merge: Expr,
    pub(crate) room: usize,
    pub(crate) split: Expr,
    pub(crate) disband: Expr,
    pub(crate) leader: Option<LeaderRule>,
    pub(crate) roles: Vec<SquadRole>,
    pub(crate) targets: Option<TargetRule>,
    pub(crate) share: Option<MemorySharing>,
    /// What the score of a member's present role or target is multiplied by.
    pub(crate) hold: f32,
    pub(crate) period: Tick,
}

impl CommandRules {
    /// How far it looks for recruits, in world units.
    pub(crate) fn within(&self, reader: &WorldReader<'_>) -> f32 {
        let within = reader.number(self.within, &Scope::of(Entity::NONE));
        if within.is_nan() { f32::INFINITY } else { within }
    }
}

pub(crate) struct RaiseRule {
    pub(crate) kind: KindId,
    pub(crate) limit: Option<Expr>,
}

pub(crate) struct CompositionLine {
    pub(crate) tag: Name,
    pub(crate) count: u32,
    pub(crate) least: u32,
    pub(crate) score: Option<TemplateId>,
}

pub(crate) struct LeaderRule {
    pub(crate) score: TemplateId,
    pub(crate) succession: Tick,
}

pub(crate) struct SquadRole {
    pub(crate) name: Name,
    pub(crate) count: Option<Expr>,
    pub(crate) score: TemplateId,
}

pub(crate) struct TargetRule {
    pub(crate) score: TemplateId,
    pub(crate) need: Expr,
    pub(crate) power: Expr,
}

pub(crate) struct MemorySharing {
    pub(crate) up: bool,
    pub(crate) down: bool,
    pub(crate) only_hostile: bool,
    pub(crate) within: Option<f32>,
    pub(crate) period: Tick,
}

impl CommandRulesByKind {
    #[inline]
    pub(crate) fn of(&self, kind: KindId) -> Option<&CommandRules> {
        self.by_kind.get(kind.index())?.as_ref()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_kind.is_empty()
    }

    pub(crate) fn score(&self, score: TemplateId, reader: &WorldReader<'_>, scope: &Scope<'_>) -> f32 {
        self.scores.score(score, self.scores.priority(score), reader, scope, &[])
    }

    pub(crate) fn add(
        &mut self,
        kind: KindId,
        def: &CommandDef,
        rules: &mut Rules,
        curves: &Curves,
        problems: &mut Problems,
    ) {
        let command = CommandCompiler { scores: &mut self.scores, rules, curves }.command(def, problems);
        self.by_kind.resize_with(self.by_kind.len().max(kind.index() + 1), || None);
        self.by_kind[kind.index()] = Some(command);
    }
}

impl CommandRules {
    /// Whether a change of members may change what a review decides about them.
    pub(crate) fn depends_on_members(&self) -> bool {
        self.leader.is_some() || !self.roles.is_empty() || self.targets.is_some() || !self.composition.is_empty()
    }
}

struct CommandCompiler<'a> {
    scores: &'a mut Templates,
    rules: &'a mut Rules,
    curves: &'a Curves,
}

impl CommandCompiler<'_> {
    fn command(&mut self, def: &CommandDef, problems: &mut Problems) -> CommandRules {
        let mut composition = self.each("composition", &def.composition, problems, Self::line);
        composition.sort_by_key(|line| self.rules.kinds.iter().filter(|kind| kind.has_tag(line.tag)).count());
        if !composition.is_empty() && composition.iter().all(|line| line.least == 0) {
            problems.report_at("composition", Problem::new("a squad needs somebody: make one `least` 1 or more"));
        }
        let full = composition.iter().map(|line| line.count).reduce(u32::saturating_add);
        let role = |this: &mut Self, (name, def): (&String, _), problems: &mut Problems| {
            problems.at("roles", |problems| problems.at(name, |problems| this.role(name, def, problems)))
        };
        CommandRules {
            raises: self.each("raises", &def.raises, problems, |this, def, problems| this.raise(def, problems)),
            composition,
            within: def.within.as_ref().map_or(Expr::MISSING, |within| self.within(within, problems)),
            reinforce: self.expr("reinforce", &def.reinforce, Type::Bool, problems),
            merge: self.expr("merge", &def.merge, Type::Bool, problems),
            room: def.room.or(full).unwrap_or(u32::MAX) as usize,
            split: self.expr("split", &def.split, Type::Bool, problems),
            disband: self.expr("disband", &def.disband, Type::Bool, problems),
            leader: def.leader.as_ref().map(|def| problems.at("leader", |problems| self.leader(def, problems))),
            roles: def.roles.iter().map(|entry| role(self, entry, problems)).collect(),
            targets: def.targets.as_ref().map(|def| problems.at("targets", |problems| self.targets(def, problems))),
            share: def.share.as_ref().map(|def| problems.at("share", |problems| self.share(def, problems))),
            hold: 1.0 + problems.in_range("margin", def.margin, 0.0, f32::INFINITY),
            period: self.rules.ticks("period", def.period, problems).max(1),
        }
    }

    fn within(&mut self, formula: &Formula, problems: &mut Problems) -> Expr {
        let within = self.expr("within", formula, Type::Number, problems);
        if let Some(constant) = self.rules.program.as_constant(within).filter(|_| within != Expr::MISSING) {
            problems.in_range("within", constant.number(), 0.0, f32::INFINITY);
        }
        if self.rules.program.reads(within).any(Reads::AGENT) {
            problems.report_at("within", Problem::new("`within` cannot read `self`, as it is used to form the squad"));
        }
        within
    }

    fn raise(&mut self, def: &RaiseDef, problems: &mut Problems) -> RaiseRule {
        RaiseRule {
            kind: problems.take("kind", self.rules.find_kind(&def.kind)).unwrap_or_default(),
            limit: def.limit.as_ref().map(|limit| self.expr("limit", limit, Type::Number, problems)),
        }
    }

    fn line(&mut self, def: &PostDef, problems: &mut Problems) -> CompositionLine {
        let least = def.least.unwrap_or(def.count);
        problems.in_range("count", def.count as f32, 1.0, f32::INFINITY);
        problems.in_range("least", least as f32, 0.0, def.count as f32);
        CompositionLine {
            tag: problems.take("tag", self.rules.program.vocabulary().name("tag", &def.tag)).unwrap_or_default(),
            count: def.count,
            least,
            score: (!def.considerations.is_empty()).then(|| self.score(&template_of(&def.considerations), problems)),
        }
    }

    fn leader(&mut self, def: &LeaderDef, problems: &mut Problems) -> LeaderRule {
        let succession = self.rules.ticks("succession", def.succession, problems);
        LeaderRule { score: self.score(&template_of(&def.considerations), problems), succession }
    }

    fn role(&mut self, name: &str, def: &SquadRoleDef, problems: &mut Problems) -> SquadRole {
        let template = TemplateDef { priority: def.priority.unwrap_or(1.0), ..template_of(&def.considerations) };
        if template.priority == 0.0 {
            problems.report_at("priority", Problem::new("`priority` must be above 0"));
        }
        SquadRole {
            name: self.rules.program.name(name),
            count: def.count.as_ref().map(|count| self.expr("count", count, Type::Number, problems)),
            score: self.score(&template, problems),
        }
    }

    fn targets(&mut self, def: &TargetsDef, problems: &mut Problems) -> TargetRule {
        if def.contexts.is_empty() {
            problems.report_at("contexts", Problem::new("name a fetcher that lists the targets"));
        }
        let or_one = |formula: &Option<Formula>| formula.clone().unwrap_or(1.0.into());
        TargetRule {
            score: self
                .score(&TemplateDef { contexts: def.contexts.clone(), ..template_of(&def.considerations) }, problems),
            need: self.rules.program.compile("need", &or_one(&def.need), Type::Number, Names::CONTEXT, problems),
            power: self.expr("power", &or_one(&def.power), Type::Number, problems),
        }
    }

    fn share(&self, def: &ShareDef, problems: &mut Problems) -> MemorySharing {
        let ShareDef { up, down, only_hostile, .. } = *def;
        let within = def.within.map(|within| problems.in_range("within", within, 0.0, f32::INFINITY));
        MemorySharing {
            up,
            down,
            only_hostile,
            within,
            period: self.rules.ticks("period", def.period, problems).max(1),
        }
    }

    fn score(&mut self, def: &TemplateDef, problems: &mut Problems) -> TemplateId {
        self.scores.add("command", def, Names::AGENT, &mut self.rules.program, self.curves, problems)
    }

    fn expr(&mut self, key: &str, formula: &Formula, ty: Type, problems: &mut Problems) -> Expr {
        self.rules.program.compile(key, formula, ty, Names::AGENT, problems)
    }

    fn each<D, T>(
        &mut self,
        key: &str,
        defs: &OneOrMany<D>,
        problems: &mut Problems,
        check: impl Fn(&mut Self, &D, &mut Problems) -> T,
    ) -> Vec<T> {
        let at = |(index, def)| problems.at(key, |problems| problems.at(index, |problems| check(self, def, problems)));
        defs.iter().enumerate().map(at).collect()
    }
}

fn template_of(considerations: &[OrName<ConsiderationDef>]) -> TemplateDef {
    TemplateDef { considerations: considerations.to_vec(), ..TemplateDef::default() }
}
