//! Adverts: the actions that SmartObjects offer to the agents around them.

mod search;

use std::sync::Arc;

use hashbrown::HashMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Entity, Name, OneOrMany, Problem, Problems, Slot, Type, math};
use warband_expr::{Context, Contexts, ContextsDef, Expr, Fetch, Formula, Key, Names, Scope};
use warband_utility::{Exclusion, TemplateId};
use warband_world::{KindId, Offer, Offers, Origin, Proximity, Rules, System, SystemId, WorldReader};

use self::search::SourceSearch;
pub use self::search::{AdvertRow, Advertisers};

/// Actions that a thing offers, bound to itself.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdvertDef {
    /// The actions and sets on offer. The thing is their `target`, or their `item` if it is carried.
    pub actions: OneOrMany<String>,
    /// How far the offer reaches, in units. Everywhere by default.
    pub range: Option<f32>,
    /// The tags of the brains that it is for. By default all, except the squads that the engine makes.
    #[serde(rename = "for")]
    pub audience: OneOrMany<String>,
    /// What must hold for an action to start, of the requester, `self`, and of the thing.
    pub when: Option<Formula>,
    /// From how many of the nearest things an agent hears this advert, from 1. 8 by default. If it can use none of
    /// them, it hears as many of the nearest that it can use.
    pub nearest: u32,
    /// Whether it is offered only to whoever `carries` the thing.
    pub carried: bool,
}

impl Default for AdvertDef {
    fn default() -> Self {
        Self {
            actions: OneOrMany::default(),
            range: None,
            audience: OneOrMany::default(),
            when: None,
            nearest: 8,
            carried: false,
        }
    }
}

/// A checked advert. Kinds that have equal adverts share one.
#[derive(Clone)]
struct Advert {
    /// A hidden tag that only the kinds with this advert have.
    tag: Name,
    actions: Vec<TemplateId>,
    range: f32,
    audience: Vec<Name>,
    when: Option<Expr>,
    /// The conditions that `when` joins with `and`, for saying which does not hold.
    conditions: Vec<(Formula, Expr)>,
    nearest: usize,
    /// Lists the `nearest` things within `range` that meet `when`.
    near: Fetch,
    carried: bool,
}

#[derive(Default)]
struct AdvertTables {
    adverts: Vec<Advert>,
    by_def: HashMap<String, usize>,
    /// The adverts for each tag. Those for everyone are listed under [`Name::NONE`].
    by_audience: HashMap<Name, Vec<usize>>,
    /// By kind.
    listeners: Vec<AdvertListener>,
}

#[derive(Default)]
struct AdvertListener {
    adverts: Vec<usize>,
    carries: Vec<Fetch>,
}

/// The system by which SmartObjects offer their actions. It has no state: an offer lasts as long as its object.
#[derive(Clone, Default)]
pub struct Adverts(Arc<AdvertTables>);

impl Adverts {
    /// Checks one of a kind's adverts.
    pub fn add(&mut self, kind: KindId, def: &AdvertDef, rules: &mut Rules, problems: &mut Problems) {
        let AdvertTables { adverts, by_def, by_audience, .. } = self.tables();
        let index = *by_def.entry(format!("{def:?}")).or_insert_with(|| {
            let advert = Advert::compile(adverts.len(), def, rules, problems);
            for &tag in advert.audience.iter().chain(advert.audience.is_empty().then_some(&Name::NONE)) {
                by_audience.entry(tag).or_default().push(adverts.len());
            }
            adverts.push(advert);
            adverts.len() - 1
        });
        rules.kinds[kind.index()].tags.push(adverts[index].tag);
    }

    /// Checks what a brain `carries`, and finds the adverts that are for it. Every advert must have been added.
    pub fn listen(&mut self, kind: KindId, carries: &[ContextsDef], rules: &mut Rules, problems: &mut Problems) {
        let compile = |(index, def)| {
            problems.at(index, |problems| Fetch::compile(def, Names::AGENT, &mut rules.program, problems))
        };
        let carries: Vec<_> = carries.iter().enumerate().map(compile).collect();
        let AdvertTables { adverts, by_audience, listeners, .. } = self.tables();
        let tags = rules.kind(kind).tags.iter().chain([&Name::NONE]);
        let mut heard: Vec<usize> = tags.filter_map(|tag| by_audience.get(tag)).flatten().copied().collect();
        heard.retain(|&index| !(adverts[index].carried && carries.is_empty()));
        heard.sort_unstable();
        heard.dedup();
        listeners.resize_with(rules.kinds.len(), AdvertListener::default);
        listeners[kind.index()] = AdvertListener { adverts: heard, carries };
    }

    /// Every action that could be advertised to a kind of brain. One may come more than once.
    pub fn reaching(&self, kind: KindId) -> impl Iterator<Item = TemplateId> + '_ {
        let adverts = self.0.listeners.get(kind.index()).into_iter().flat_map(|listener| &listener.adverts);
        adverts.flat_map(|&index| self.0.adverts[index].actions.iter().copied())
    }

    /// Adds the offers of the actions that are `wanted`. No search is made for the others.
    ///
    /// If `is_usable` refuses an action from all of the `nearest` objects, the nearest that it accepts are added too.
    pub fn offer_some(
        &self,
        (slot, agent): (Slot, Entity),
        found: Option<AdvertRow<'_>>,
        reader: &WorldReader<'_>,
        wanted: impl Fn(TemplateId) -> bool,
        is_usable: impl Fn(&Offer) -> bool,
        out: &mut Vec<Offer>,
    ) {
        let Some(listener) = self.0.listeners.get(reader.entities.kind_id(slot).index()) else { return };
        let templates = &reader.entities.rules().templates;
        let adverts = listener.adverts.iter().map(|&index| &self.0.adverts[index]).enumerate();
        for (place, advert) in adverts.filter(|(_, advert)| advert.actions.iter().any(|&template| wanted(template))) {
            let actions = || advert.actions.iter().copied().filter(|&action| wanted(action));
            let near = found.and_then(|found| found.near(place));
            let search = near.map_or(SourceSearch::Within(advert.range), SourceSearch::Found);
            let nearest = advert.sources(agent, &listener.carries, reader, search);
            for &object in &nearest {
                actions().for_each(|action| out.push(advert.offer(action, object)));
            }
            if nearest.len() < advert.nearest {
                continue;
            }
            for action in actions().filter(|&action| !templates.is_vetoed_by_agent(action, reader, agent)) {
                let serves = |object| is_usable(&advert.offer(action, object));
                if !nearest.iter().copied().any(serves) {
                    let range = math::min(advert.range, templates.reach(action, reader.program));
                    let farther =
                        advert.sources(agent, &listener.carries, reader, SourceSearch::Passing(range, &serves));
                    out.extend(farther.into_iter().map(|object| advert.offer(action, object)));
                }
            }
        }
    }

    fn tables(&mut self) -> &mut AdvertTables {
        Arc::get_mut(&mut self.0).expect("adverts are compiled before they are shared")
    }

    /// Whether any kind has an advert.
    pub fn is_active(&self) -> bool {
        !self.0.adverts.is_empty()
    }

    /// Offers what objects advertise to an agent. `bars` is what that agent may not start now.
    pub fn offer(
        &self,
        (slot, agent): (Slot, Entity),
        found: AdvertRow<'_>,
        bars: &[Exclusion],
        reader: &WorldReader<'_>,
        offers: &mut Offers,
    ) {
        // Actions that are only steps of plans are left out, since a plan asks for the step that it needs.
        let rules = reader.entities.rules();
        let is_usable = |&Offer { template, context, .. }: &Offer| {
            // If the action is barred with every context, there is no point in looking farther.
            bars.iter().any(|bar| bar.template == template && bar.context.is_none())
                || rules.templates.any_scores(template, reader, &Scope::new(agent, context), |_, context| {
                    !bars.iter().any(|bar| bar.forbids(template, &context))
                })
        };
        self.offer_some(
            (slot, agent),
            Some(found),
            reader,
            |template| !rules.action(template).step_only,
            is_usable,
            &mut offers.offered,
        );
    }

    /// Why no object offers an agent an action, as a sentence for a designer.
    pub fn why_not(&self, slot: Slot, agent: Entity, action: TemplateId, reader: &WorldReader<'_>) -> Option<String> {
        let kind = reader.entities.kind_id(slot);
        let heard = self.0.listeners.get(kind.index()).map_or(&[][..], |listener| &listener.adverts);
        let adverts =
            heard.iter().map(|&index| &self.0.adverts[index]).filter(|advert| advert.actions.contains(&action));
        let why = |advert: &Advert| advert.why_not_offered(agent, &self.0.listeners[kind.index()].carries, reader);
        let reasons: Vec<_> = adverts.map(why).collect::<Option<_>>()?;
        if !reasons.is_empty() {
            return Some(reasons.join("; "));
        }
        let unheard = self.0.adverts.iter().find(|advert| advert.actions.contains(&action))?;
        let why = if unheard.carried { "needs `carries`, or is not `for`" } else { "is not `for`" };
        Some(format!("the advert of {} {why} this kind of brain", unheard.advertisers(reader)))
    }

    /// Whether an action that it once offered, and did not offer this time, may go on.
    /// Range and `when` decide what may start. An item that is no longer carried takes its actions with it.
    pub fn upholds(&self, agent: Entity, action: TemplateId, origin: Origin, reader: &WorldReader<'_>) -> bool {
        let entities = reader.entities;
        let object = Entity(origin.key);
        let Some((own, slot)) = entities.slot(agent).zip(entities.slot(object)) else { return false };
        let Some(listener) = self.0.listeners.get(entities.kind_id(own).index()) else { return false };
        let is_carried = || {
            Contexts::with_spare(|carried| {
                listener.carries.iter().for_each(|fetch| fetch.run(reader, &Scope::of(agent), carried));
                carried.targets().contains(&object)
            })
        };
        listener.adverts.iter().map(|&index| &self.0.adverts[index]).any(|advert| {
            advert.actions.contains(&action)
                && entities.kind(slot).has_tag(advert.tag)
                && (!advert.carried || is_carried())
        })
    }
}

impl Advert {
    fn compile(number: usize, def: &AdvertDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        if def.actions.is_empty() {
            problems.report(Problem::new("an advert needs `actions`"));
        }
        if def.nearest == 0 {
            problems.report_at("nearest", Problem::new("`nearest` must be 1 or more"));
        }
        if def.range.is_some() && (def.carried || rules.program.position().is_none()) {
            let why = if def.carried {
                "what is carried has no `range`"
            } else {
                "`range` needs positions, and the game registers none"
            };
            problems.report_at("range", Problem::new(why));
        }
        let audience = problems.at("for", |problems| {
            let tag =
                |(index, tag): (usize, &String)| problems.take(index, rules.program.vocabulary().name("tag", tag));
            def.audience.iter().enumerate().filter_map(tag).collect()
        });
        let parts = def.when.iter().flat_map(Formula::conjuncts);
        let conditions = parts.map(|part| {
            // Whatever is wrong with a part is reported of the whole.
            let expr = rules.program.compile("when", &part, Type::Bool, Names::CONTEXT, &mut Problems::default());
            (part, expr)
        });
        let conditions = conditions.collect();
        let tag = Name::new(&format!("\0advert {number}"));
        let actions = rules.resolve("actions", &def.actions, problems);
        let range = def.range.map_or(f32::INFINITY, |range| problems.in_range("range", range, 0.0, f32::INFINITY));
        let when = def.when.as_ref().map(|it| rules.program.compile("when", it, Type::Bool, Names::CONTEXT, problems));
        let near = Proximity::nearest_within((range, tag), when, def.nearest, &mut rules.program);
        Self {
            tag,
            actions,
            range,
            audience,
            when,
            conditions,
            nearest: def.nearest as usize,
            near,
            carried: def.carried,
        }
    }

    /// A squad that the engine made has no body, so it gets only the adverts that are `for` one of its tags.
    fn excludes(&self, agent: Entity) -> bool {
        agent.is_made() && self.audience.is_empty() && !self.carried
    }

    /// Why no object makes this offer to an agent, or `None` if one does.
    fn why_not_offered(&self, agent: Entity, carries: &[Fetch], reader: &WorldReader<'_>) -> Option<String> {
        if self.excludes(agent) {
            return Some("an advert reaches a squad only if it is `for` one of the squad's tags".to_owned());
        }
        let first_source =
            |advert: &Self, range| advert.sources(agent, carries, reader, SourceSearch::Within(range)).first().copied();
        if first_source(self, self.range).is_some() {
            return None;
        }
        let ungated = Self { when: None, ..self.clone() };
        Some(match (first_source(&ungated, self.range), first_source(&ungated, f32::INFINITY)) {
            (Some(object), _) => {
                let scope = Scope::new(agent, self.bind(object));
                let unmet = self.conditions.iter().find(|(_, expr)| !reader.holds(*expr, &scope));
                let unmet = unmet.map(|(text, _)| format!(": `{text}`")).unwrap_or_default();
                format!("#{object} advertises it, but the advert's `when` does not hold{unmet}")
            }
            (None, Some(object)) => {
                let distance = reader.footprint_of(agent).distance(reader.footprint_of(object));
                format!(
                    "the nearest thing that advertises it, #{object}, is {distance:.1} away, and the range is {}",
                    self.range
                )
            }
            (None, None) if self.carried => {
                format!("it carries nothing that advertises it ({})", self.advertisers(reader))
            }
            (None, None) => format!("nothing that advertises it is present ({})", self.advertisers(reader)),
        })
    }

    /// The kinds that have this advert, as in "`tree` or `bush`".
    fn advertisers(&self, reader: &WorldReader<'_>) -> String {
        let kinds = reader.entities.rules().kinds.iter().filter(|kind| kind.has_tag(self.tag));
        kinds.map(|kind| format!("`{}`", kind.name)).collect::<Vec<_>>().join(" or ")
    }

    fn bind(&self, object: Entity) -> Context {
        Context::EMPTY.with(if self.carried { Key::Item } else { Key::Target }, object)
    }

    fn offer(&self, action: TemplateId, object: Entity) -> Offer {
        Offer::new(action, self.bind(object), Origin { source: SystemId::Adverts.source(), key: object.0 })
    }
}

impl System for Adverts {
    fn id(&self) -> SystemId {
        SystemId::Adverts
    }
}
