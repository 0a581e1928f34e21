use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use warband_behavior::{Event, Handlers, Numbered, Part, Post, Renumbering, Rules, decode, encode};
use warband_core::{Entity, OrName, Problems, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Address, Expr, Formula, Names, Node, Reader, Scope, Signature, Source, Vocabulary, Word};
use warband_utility::TemplateId;

use crate::ledger::{Holding, Ledger, amount, parts};
use crate::{Holder, Purpose};

const CLAIMED: u32 = 0;
const CLAIMED_BY_OTHERS: u32 = 1;
const CLAIMANT: u32 = 2;
/// Whether an amount fits beside what others hold: the gate of an action that claims.
const FITS: u32 = 3;

/// A slot or quantity that an action must hold while it runs. A bare name claims the target's one slot of that name.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimDef {
    /// What is claimed, such as `seat` or `gold`.
    pub name: String,
    /// Whose it is. `target` by default.
    #[serde(default)]
    pub of: Option<Formula>,
    /// How much is claimed, 0 or more. 1 by default.
    #[serde(default)]
    pub amount: Option<Formula>,
    /// How much there is for all to claim. 1 by default.
    #[serde(default)]
    pub capacity: Option<Formula>,
}

impl From<&str> for ClaimDef {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), of: None, amount: None, capacity: None }
    }
}

struct Claim {
    name: Entity,
    of: Expr,
    amount: Expr,
    capacity: Expr,
}

/// A claim with its expressions evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Want {
    /// Whose resource it is.
    pub owner: Entity,
    /// The resource's [name](Entity::named).
    pub name: Entity,
    /// How much is wanted.
    pub amount: f32,
    /// How much there is for all to claim.
    pub capacity: f32,
}

impl Want {
    fn fits_beside(&self, held: i64) -> bool {
        let is_known = self.owner != Entity::NONE && !self.amount.is_nan() && !self.capacity.is_nan();
        is_known && (parts(self.amount) == 0 || held + parts(self.amount) <= parts(self.capacity))
    }
}

/// The part that holds reservations on slots and quantities. The quantities themselves are the game's.
#[derive(Clone, Default)]
pub struct Claims {
    /// What each action claims, by template.
    claims: Arc<Vec<Vec<Claim>>>,
    ledger: Ledger,
}

impl Claims {
    /// Adds the inputs `claimed`, `claimed_by_others` and `claimant`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        for (name, index, gives) in [("claimed", CLAIMED, Type::Number), ("claimant", CLAIMANT, Type::Id)] {
            vocabulary.stock(Word::Input, name, Signature::attribute(Self::SOURCE, index, gives), |signature| {
                signature.param("name", Accepts::name("claim"));
            });
        }
        let signature = Signature::attribute(Self::SOURCE, CLAIMED_BY_OTHERS, Type::Number);
        vocabulary.stock(Word::Input, "claimed_by_others", signature, |signature| {
            signature.param("owner", Type::Id).param("name", Accepts::name("claim"));
        });
    }

    /// Checks an action's claims, and makes it unable to win while they cannot be had.
    pub fn compile(
        &mut self,
        template: TemplateId,
        defs: &[OrName<ClaimDef>],
        names: Names<'_>,
        rules: &mut Rules,
        problems: &mut Problems,
    ) {
        for (index, def) in defs.iter().enumerate() {
            let program = &mut rules.program;
            let mut compile = |key, formula: &Option<Formula>, default: &str, ty: Type| {
                let formula = formula.clone().unwrap_or_else(|| default.into());
                problems.at(index, |problems| program.compile(key, &formula, ty, names, problems))
            };
            let claim = Claim {
                of: compile("of", &def.of, "target", Type::Id),
                amount: compile("amount", &def.amount, "1", Type::Number),
                capacity: compile("capacity", &def.capacity, "1", Type::Number),
                name: program.name(&def.name),
            };
            let args = [
                program.add(Node::Agent, Type::Id),
                claim.of,
                program.constant(claim.name.into()),
                claim.amount,
                claim.capacity,
            ];
            let gate = program.add(Node::Input(Address { source: Self::SOURCE, index: FITS }, args.into()), Type::Bool);
            rules.templates.add_gate(template, &format!("`{}` can be claimed", def.name), gate, &rules.program);
            let claims = Arc::get_mut(&mut self.claims).expect("claims are compiled before they are shared");
            claims.resize_with(claims.len().max(template.index() + 1), Vec::new);
            claims[template.index()].push(claim);
        }
    }

    /// Whether an action claims anything.
    #[inline]
    pub fn is_contested(&self, template: TemplateId) -> bool {
        self.claims.get(template.index()).is_some_and(|claims| !claims.is_empty())
    }

    /// This source as it would be if every agent had plenty of its own resources whose [names](Entity::named) pass.
    pub fn with_plenty(&self, has_plenty: impl Fn(Entity) -> bool + Sync) -> impl Source {
        Plenty { claims: self, has_plenty }
    }

    /// What an action would claim.
    pub fn wants(&self, template: TemplateId, reader: &Reader<'_>, scope: &Scope<'_>) -> impl Iterator<Item = Want> {
        self.claims.get(template.index()).into_iter().flatten().map(move |claim| Want {
            owner: reader.id(claim.of, scope),
            name: claim.name,
            amount: reader.number(claim.amount, scope),
            capacity: reader.number(claim.capacity, scope),
        })
    }

    /// Gives a holder all of `wants` in place of what it held, or changes nothing. Gives whether it did.
    pub fn grant(&mut self, holder: Holder, wants: &[Want], now: Tick) -> bool {
        let fits = |(index, want): (usize, &Want)| {
            let resource = (want.owner, want.name);
            let alongside = wants[..index].iter().filter(|other| (other.owner, other.name) == resource);
            let others = self.ledger.total(resource) - self.ledger.held(resource, holder);
            want.fits_beside(others + alongside.map(|other| parts(other.amount)).sum::<i64>())
        };
        let granted = wants.iter().enumerate().all(fits);
        if granted {
            let claims = wants.iter().map(|want| ((want.owner, want.name), parts(want.amount))).collect();
            self.ledger.insert(holder, Holding { since: now, claims });
        }
        granted
    }

    /// Hands what one holder holds to another, in place of what that held.
    pub fn transfer(&mut self, from: Holder, to: Holder) {
        if let Some(holding) = self.ledger.remove(from) {
            self.ledger.insert(to, holding);
        }
    }

    /// Releases what a holder holds.
    pub fn release(&mut self, holder: Holder) {
        self.ledger.remove(holder);
    }

    /// Who holds how much of an entity's resource of this [name](Entity::named), in order of agent.
    pub fn holders(&self, owner: Entity, name: Entity) -> impl Iterator<Item = (Holder, f32)> + '_ {
        self.ledger
            .on(owner, name)
            .take_while(move |claim| claim.0 == name)
            .map(|(_, holder, parts)| (holder, amount(parts)))
    }

    /// Every claim: its holder, the resource's owner and name, and the amount.
    pub fn all(&self) -> impl Iterator<Item = (Holder, Entity, Entity, f32)> + '_ {
        self.ledger.holdings().iter().flat_map(|(&holder, holding)| {
            holding.claims.iter().map(move |&((owner, name), parts)| (holder, owner, name, amount(parts)))
        })
    }
}

impl Numbered for Claims {
    const NAME: &'static str = "claims";
    const SOURCE: u8 = 9;
}

impl Source for Claims {
    fn input(&self, index: u32, args: &[Value], _: &Reader<'_>) -> Value {
        let id = |at: usize| args[at].id();
        match index {
            CLAIMED => id(0).some().map(|owner| amount(self.ledger.total((owner, id(1))))).into(),
            CLAIMANT => self.holders(id(0), id(1)).next().map(|(holder, _)| holder.agent).into(),
            CLAIMED_BY_OTHERS => {
                id(1).some().map(|owner| amount(self.ledger.held_by_others((owner, id(2)), id(0)))).into()
            }
            _ => {
                let want = Want { owner: id(1), name: id(2), amount: args[3].number(), capacity: args[4].number() };
                want.fits_beside(self.ledger.held_by_others((want.owner, want.name), id(0))).into()
            }
        }
    }
}

struct Plenty<'a, F> {
    claims: &'a Claims,
    has_plenty: F,
}

impl<F: Fn(Entity) -> bool + Sync> Source for Plenty<'_, F> {
    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        let is_waived = index == FITS && args[0].id() == args[1].id() && (self.has_plenty)(args[2].id());
        if is_waived { true.into() } else { self.claims.input(index, args, reader) }
    }
}

impl Handlers for Claims {}

impl Part for Claims {
    fn save(&self) -> Vec<u8> {
        encode(self.ledger.holdings())
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, _: &mut Post<'_>) -> Result<(), String> {
        for (holder, holding) in decode::<BTreeMap<Holder, Holding>>(saved)? {
            let purpose = match holder.purpose {
                Purpose::Action(channel) => renumbering.channel(channel).map(Purpose::Action),
                other => Some(other),
            };
            if let Some(purpose) = purpose {
                self.ledger.insert(Holder { purpose, ..holder }, holding);
            }
        }
        Ok(())
    }

    fn save_one(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.ledger.of(entity).collect::<Vec<_>>())
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let claim = |holder: &Holder, (owner, name): (Entity, Entity), parts| json!({"name": reader.program.text(name), "of": owner.to_string(), "by": holder.agent.to_string(), "amount": amount(parts)});
        let held = self
            .ledger
            .of(entity)
            .flat_map(|(by, holding)| holding.claims.iter().map(|&(what, parts)| claim(by, what, parts)));
        let owned = self.ledger.on(entity, Entity(0)).filter(|(_, by, _)| by.agent != entity);
        let all: Vec<_> = held.chain(owned.map(|(name, by, parts)| claim(&by, (entity, name), parts))).collect();
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }

    fn is_active(&self) -> bool {
        !self.ledger.holdings().is_empty()
    }

    fn despawned(&mut self, _: Slot, entity: Entity, post: &mut Post<'_>) {
        for holder in self.ledger.of(entity).map(|(&holder, _)| holder).collect::<Vec<_>>() {
            self.release(holder);
        }
        for (_, holder, _) in self.ledger.on(entity, Entity(0)).collect::<Vec<_>>() {
            if let Some(mut holding) = self.ledger.remove(holder) {
                holding.claims.retain(|((owner, _), _)| *owner != entity);
                self.ledger.insert(holder, holding);
                post.wake(holder.agent);
            }
        }
    }

    fn hear(&mut self, events: &[Event], _: &mut Post<'_>) {
        for event in events {
            let Event::Stopped(stopped) = event else { continue };
            let holder = Holder { agent: stopped.agent, purpose: Purpose::Action(stopped.channel) };
            // Claims granted since are those of the action that displaced this one.
            if self.ledger.holdings().get(&holder).is_some_and(|holding| holding.since <= stopped.started) {
                self.release(holder);
            }
        }
    }
}
