//! Claims: the reservations that actions, goals and orders hold on slots and quantities.

use std::sync::Arc;

use serde_json::json;
use warband_core::{Entity, Name, OrName, Problems, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Address, Names, Node, Reader, Scope, Signature, Vocabulary, Word};
use warband_utility::TemplateId;
use warband_world::{Commit, Entities, Event, Renumbering, Rules, System, SystemId, SystemInputs, WorldReader, encode};

use crate::claim_list::{ClaimDef, ClaimList, Want};
use crate::ledger::{ClaimLedger, Holder, Holding, Purpose};
use crate::saved;
use crate::total::Total;

const CLAIMED: u32 = 0;
const CLAIMED_BY_OTHERS: u32 = 1;
const CLAIMANT: u32 = 2;
/// Whether an amount fits beside what others hold: the gate of an action that claims.
const FITS: u32 = 3;

/// The system that holds reservations on slots and quantities. The quantities themselves are the game's.
#[derive(Clone, Default)]
pub struct Claims {
    /// What each action claims, by template.
    claims: Arc<Vec<ClaimList>>,
    /// The names that other systems claim, which a restore must keep.
    other_names: Arc<Vec<Name>>,
    ledger: ClaimLedger,
}

impl Claims {
    /// Adds the inputs `claimed`, `claimed_by_others` and `claimant`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["claim_dropped"]);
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
        let list = ClaimList::compile(defs, names, rules, problems);
        for (claim, def) in list.0.iter().zip(defs) {
            let program = &mut rules.program;
            let args = [
                program.add(Node::Agent, Type::Id),
                claim.of,
                program.constant(claim.key.name.into()),
                claim.amount,
                claim.capacity,
            ];
            let gate = program
                .add(Node::Input(Address { source: SystemId::Claims.source(), index: FITS }, args.into()), Type::Bool);
            rules.templates.add_gate(template, &format!("`{}` can be claimed", def.name), gate, &rules.program);
        }
        if !list.is_empty() {
            let claims = Arc::get_mut(&mut self.claims).expect("claims are compiled before they are shared");
            claims.resize_with(claims.len().max(template.index() + 1), ClaimList::default);
            claims[template.index()] = list;
        }
    }

    /// Notes the names that another system claims, although no action may.
    pub fn declare_names(&mut self, names: impl IntoIterator<Item = Name>) {
        Arc::make_mut(&mut self.other_names).extend(names);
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
        self.claims.get(template.index()).into_iter().flat_map(move |list| list.wants(reader, scope))
    }

    /// The first of `wants` that the agent in a slot could not be granted for this purpose.
    pub fn first_refused<'w>(&self, slot: Slot, purpose: Purpose, wants: &'w [Want]) -> Option<&'w Want> {
        let is_refused = |&(index, want): &(usize, &Want)| {
            let resource = (want.owner, want.name);
            let alongside = wants[..index].iter().filter(|other| (other.owner, other.name) == resource);
            let alongside = alongside.map(|other| Total::of(other.amount)).sum();
            !want.fits_beside(self.ledger.held_against(resource, slot, purpose) + alongside)
        };
        wants.iter().enumerate().find(is_refused).map(|(_, want)| want)
    }

    /// Gives a holder all of `wants` in place of what it held, or changes nothing. Gives whether it did.
    pub fn grant(&mut self, holder: Holder, wants: &[Want], now: Tick, entities: &Entities) -> bool {
        let Holder { agent, purpose } = holder;
        let Some(slot) = entities.slot(agent) else { return false };
        if self.first_refused(slot, purpose, wants).is_some() {
            return false;
        }
        self.ledger.release(slot, holder);
        let holding =
            |want: &Want| Holding { purpose, resource: (want.owner, want.name), amount: want.amount, since: now };
        self.ledger.add(slot, agent, wants.iter().map(holding));
        true
    }

    /// Releases the claims of an agent's tasks, except those whose keys pass a test.
    pub fn retain_goals(&mut self, slot: Slot, agent: Entity, is_pursued: impl Fn(u64) -> bool) {
        self.ledger.release_if(slot, agent, |it| matches!(it.purpose, Purpose::Goal { key, .. } if !is_pursued(key)));
    }

    /// Hands what one holder holds to another, in place of what that held.
    pub fn transfer(&mut self, from: Holder, to: Holder, entities: &Entities) {
        let Some((from_slot, to_slot)) = entities.slot(from.agent).zip(entities.slot(to.agent)) else { return };
        let holdings = self.ledger.release(from_slot, from);
        if !holdings.is_empty() {
            self.ledger.release(to_slot, to);
        }
        self.ledger.add(to_slot, to.agent, holdings.into_iter().map(|it| Holding { purpose: to.purpose, ..it }));
    }

    /// Releases what a holder holds.
    pub fn release(&mut self, holder: Holder, entities: &Entities) {
        if let Some(slot) = entities.slot(holder.agent) {
            self.ledger.release(slot, holder);
        }
    }

    /// How much of an entity's resource of this name is claimed.
    pub fn total(&self, owner: Entity, name: Name) -> f32 {
        self.ledger.total((owner, name)).value() as f32
    }

    /// The name and amount of each claim of one holder.
    pub fn held_by(&self, holder: Holder, entities: &Entities) -> impl Iterator<Item = (Name, f32)> {
        let holdings = entities.slot(holder.agent).map_or(&[][..], |slot| self.ledger.held_by(slot, holder.purpose));
        holdings.iter().map(|holding| (holding.resource.1, holding.amount))
    }

    /// Who holds how much of an entity's resource of this name, in order of agent.
    pub fn holders(&self, owner: Entity, name: Name) -> impl Iterator<Item = (Holder, f32)> + '_ {
        let agents = self.ledger.claimants((owner, name)).take_while(move |claim| claim.0 == name);
        agents.flat_map(move |(_, agent, slot)| {
            let holdings = self.ledger.of(slot).iter().filter(move |it| it.resource == (owner, name));
            holdings.map(move |it| (Holder { agent, purpose: it.purpose }, it.amount))
        })
    }

    /// Every claim: its holder, the resource's owner and name, and the amount.
    pub fn all(&self) -> impl Iterator<Item = (Holder, Entity, Name, f32)> + '_ {
        self.ledger.all().into_iter().flat_map(|(agent, holdings)| {
            holdings.iter().map(move |&Holding { purpose, resource: (owner, name), amount, .. }| {
                (Holder { agent, purpose }, owner, name, amount)
            })
        })
    }

    /// Restores what [`System::save`] wrote, and marks as redefined the actions that need other claims than they did.
    pub fn restore(
        &mut self,
        saved: &[u8],
        renumbering: &mut Renumbering,
        commit: &mut Commit<'_>,
    ) -> Result<(), String> {
        self.ledger = saved::restore(saved, &self.claims, &self.other_names, renumbering, commit)?;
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
        let held_by_others = |resource| self.ledger.held_by_others(resource, || reader.entities.slot(args[0].id()));
        let amount = |total: Total| total.value() as f32;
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
        saved::save(&self.claims, &self.ledger)
    }

    fn layout(&self) -> u32 {
        2
    }

    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        if layout == 1 { saved::upgrade_layout_1(saved) } else { Err(format!("there never was a layout {layout}")) }
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.ledger.of(slot))
    }

    fn inspect(&self, slot: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |by: Entity, &Holding { resource: (owner, name), amount, .. }: &Holding| {
            let name = reader.program.text(name);
            let of = owner.to_string();
            let by = by.to_string();
            json!({"name": name, "of": of, "by": by, "amount": amount})
        };
        let mut all: Vec<_> = self.ledger.of(slot).iter().map(|holding| show(entity, holding)).collect();
        for (name, by, slot) in self.ledger.claimants((entity, Name::MIN)).filter(|&(_, by, _)| by != entity) {
            all.extend(self.ledger.of(slot).iter().filter(|it| it.resource == (entity, name)).map(|it| show(by, it)));
        }
        if all.is_empty() { serde_json::Value::Null } else { all.into() }
    }
}
