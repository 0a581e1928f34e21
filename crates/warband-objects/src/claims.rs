//! Claims: the reservations that actions and orders hold on slots and quantities.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use warband_core::{Entity, Name, OrName, Problems, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Address, Expr, Formula, Names, Node, Reader, Scope, Signature, Vocabulary, Word};
use warband_utility::TemplateId;
use warband_world::{
    Commit, Entities, Event, Renumbering, Rules, System, SystemId, SystemInputs, WorldReader, decode, encode,
};

use crate::ledger::{ClaimLedger, Holder, Holding, Purpose, amount, parts, sum};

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

struct CompiledClaim {
    name: Name,
    of: Expr,
    amount: Expr,
    capacity: Expr,
}

/// A claim with its expressions evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Want {
    /// Whose resource it is.
    pub owner: Entity,
    /// The resource's name.
    pub name: Name,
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

/// The system that holds reservations on slots and quantities. The quantities themselves are the game's.
#[derive(Clone, Default)]
pub struct Claims {
    /// What each action claims, by template.
    claims: Arc<Vec<Vec<CompiledClaim>>>,
    ledger: ClaimLedger,
}

impl Claims {
    /// Adds the inputs `claimed`, `claimed_by_others` and `claimant`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        for (name, index, gives) in [("claimed", CLAIMED, Type::Number), ("claimant", CLAIMANT, Type::Id)] {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Claims.source(), index, gives),
                |signature| {
                    signature.param("name", Accepts::name("claim"));
                },
            );
        }
        let signature = Signature::attribute(SystemId::Claims.source(), CLAIMED_BY_OTHERS, Type::Number);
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
            let claim = CompiledClaim {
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
            let gate = program
                .add(Node::Input(Address { source: SystemId::Claims.source(), index: FITS }, args.into()), Type::Bool);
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

    /// The inputs as they would be if an agent could always claim those of its own resources whose names pass a test.
    pub fn with_waived(&self, waives: impl Fn(Name) -> bool + Sync) -> impl SystemInputs {
        WaivedClaims { claims: self, waives }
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
    pub fn grant(&mut self, holder: Holder, wants: &[Want], now: Tick, entities: &Entities) -> bool {
        let Some(slot) = entities.slot(holder.agent) else { return false };
        let fits = |(index, want): (usize, &Want)| {
            let resource = (want.owner, want.name);
            let alongside = wants[..index].iter().filter(|other| (other.owner, other.name) == resource);
            let others = self.ledger.total(resource) - sum(self.ledger.held_by(slot, holder.purpose), resource);
            want.fits_beside(others + alongside.map(|other| parts(other.amount)).sum::<i64>())
        };
        let granted = wants.iter().enumerate().all(fits);
        if granted {
            self.ledger.release(slot, holder);
            for want in wants {
                let resource = (want.owner, want.name);
                let parts = parts(want.amount);
                self.ledger.add(slot, holder.agent, Holding { purpose: holder.purpose, resource, parts, since: now });
            }
        }
        granted
    }

    /// Hands what one holder holds to another, in place of what that held.
    pub fn transfer(&mut self, from: Holder, to: Holder, entities: &Entities) {
        let Some((from_slot, to_slot)) = entities.slot(from.agent).zip(entities.slot(to.agent)) else { return };
        let holdings = self.ledger.release(from_slot, from);
        if !holdings.is_empty() {
            self.ledger.release(to_slot, to);
        }
        for holding in holdings {
            self.ledger.add(to_slot, to.agent, Holding { purpose: to.purpose, ..holding });
        }
    }

    /// Releases what a holder holds.
    pub fn release(&mut self, holder: Holder, entities: &Entities) {
        if let Some(slot) = entities.slot(holder.agent) {
            self.ledger.release(slot, holder);
        }
    }

    /// Who holds how much of an entity's resource of this name, in order of agent.
    pub fn holders(&self, owner: Entity, name: Name) -> impl Iterator<Item = (Holder, f32)> + '_ {
        let agents = self.ledger.claimants((owner, name)).take_while(move |claim| claim.0 == name);
        agents.flat_map(move |(_, agent, slot)| {
            let holdings = self.ledger.of(slot).iter().filter(move |it| it.resource == (owner, name));
            holdings.map(move |it| (Holder { agent, purpose: it.purpose }, amount(it.parts)))
        })
    }

    /// Every claim: its holder, the resource's owner and name, and the amount.
    pub fn all(&self) -> impl Iterator<Item = (Holder, Entity, Name, f32)> + '_ {
        self.ledger.all().into_iter().flat_map(|(agent, holdings)| {
            holdings.iter().map(move |&Holding { purpose, resource: (owner, name), parts, .. }| {
                (Holder { agent, purpose }, owner, name, amount(parts))
            })
        })
    }

    /// Restores what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, entities: &Entities) -> Result<(), String> {
        for (agent, holdings) in decode::<Vec<(Entity, Vec<Holding>)>>(saved)? {
            let slot = entities.slot(agent).ok_or("a claim is held by an entity that is not present")?;
            for holding in holdings {
                let purpose = match holding.purpose {
                    Purpose::Action(channel) => renumbering.channel(channel).map(Purpose::Action),
                    other => Some(other),
                };
                purpose.into_iter().for_each(|purpose| self.ledger.add(slot, agent, Holding { purpose, ..holding }));
            }
        }
        Ok(())
    }

    /// Whether anybody holds a claim.
    pub fn is_active(&self) -> bool {
        !self.ledger.is_empty()
    }

    /// Releases what an entity that is leaving holds, and what others hold of it.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        self.ledger.release_if(slot, entity, |_| true);
        for (_, agent, slot) in self.ledger.claimants((entity, Name::MIN)).collect::<Vec<_>>() {
            self.ledger.release_if(slot, agent, |holding| holding.resource.0 == entity);
            commit.wake(agent);
        }
    }

    /// Releases the claims of the actions that have stopped.
    pub fn hear(&mut self, events: &[Event], entities: &Entities) {
        for event in events {
            let Event::Stopped(stopped) = event else { continue };
            let holder = Holder { agent: stopped.agent, purpose: Purpose::Action(stopped.channel) };
            let Some(slot) = entities.slot(holder.agent) else { continue };
            // Claims that were granted after the action started belong to the action that displaced it.
            if self.ledger.held_by(slot, holder.purpose).first().is_some_and(|holding| holding.since <= stopped.started)
            {
                self.ledger.release(slot, holder);
            }
        }
    }
}

impl SystemInputs for Claims {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let held_by_others = |resource| self.ledger.held_by_others(resource, reader.entities.slot(args[0].id()));
        let id = |at: usize| args[at].id();
        match index {
            CLAIMED => id(0).some().map(|owner| amount(self.ledger.total((owner, args[1].name())))).into(),
            CLAIMANT => self.holders(id(0), args[1].name()).next().map(|(holder, _)| holder.agent).into(),
            CLAIMED_BY_OTHERS => id(1).some().map(|owner| amount(held_by_others((owner, args[2].name())))).into(),
            _ => {
                let want =
                    Want { owner: id(1), name: args[2].name(), amount: args[3].number(), capacity: args[4].number() };
                want.fits_beside(held_by_others((want.owner, want.name))).into()
            }
        }
    }
}

struct WaivedClaims<'a, F> {
    claims: &'a Claims,
    waives: F,
}

impl<F: Fn(Name) -> bool + Sync> SystemInputs for WaivedClaims<'_, F> {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let is_waived = index == FITS && args[0].id() == args[1].id() && (self.waives)(args[2].name());
        if is_waived { true.into() } else { self.claims.input(index, args, reader) }
    }
}

impl System for Claims {
    fn id(&self) -> SystemId {
        SystemId::Claims
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.ledger.all())
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.ledger.of(slot))
    }

    fn inspect(&self, slot: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |by: Entity, &Holding { resource: (owner, name), parts, .. }: &Holding| {
            let name = reader.program.text(name);
            let of = owner.to_string();
            let by = by.to_string();
            json!({"name": name, "of": of, "by": by, "amount": amount(parts)})
        };
        let mut all: Vec<_> = self.ledger.of(slot).iter().map(|holding| show(entity, holding)).collect();
        for (name, by, slot) in self.ledger.claimants((entity, Name::MIN)).filter(|&(_, by, _)| by != entity) {
            all.extend(self.ledger.of(slot).iter().filter(|it| it.resource == (entity, name)).map(|it| show(by, it)));
        }
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }
}
