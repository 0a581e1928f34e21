//! Claims in a snapshot, and how they are fitted to specs that have changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{Commit, Renumbering, decode, encode};

use crate::claim_list::{ClaimKey, ClaimList};
use crate::ledger::{ClaimLedger, Holding, Purpose, Resource};

#[derive(Serialize, Deserialize)]
struct SavedClaims<H> {
    /// What each action claimed, by its saved number. Layout 1 did not record it.
    keys: Option<Vec<Vec<ClaimKey>>>,
    holdings: Vec<(Entity, H)>,
}

pub(crate) fn save(actions: &[ClaimList], ledger: &ClaimLedger) -> Vec<u8> {
    encode(&SavedClaims { keys: Some(actions.iter().map(ClaimList::keys).collect()), holdings: ledger.all() })
}

/// Layout 1 counted amounts in steps of 1/4096.
pub(crate) fn upgrade_layout_1(saved: &[u8]) -> Result<Vec<u8>, String> {
    type OldHolding = (Purpose, Resource, i64, Tick);
    let holding = |(purpose, resource, steps, since): OldHolding| Holding {
        purpose,
        resource,
        amount: (steps as f64 / 4096.0) as f32,
        since,
    };
    let agents = decode::<Vec<(Entity, Vec<OldHolding>)>>(saved)?.into_iter();
    let holdings = agents.map(|(agent, old)| (agent, old.into_iter().map(holding).collect::<Vec<_>>())).collect();
    Ok(encode(&SavedClaims { keys: None, holdings }))
}

/// A claim that was renamed stays held under its new name. A running action that would otherwise lack a claim that it
/// now needs is marked as redefined, so that it stops and competes for its claims again.
pub(crate) fn restore(
    saved: &[u8],
    actions: &[ClaimList],
    other_names: &[Name],
    renumbering: &mut Renumbering,
    commit: &mut Commit<'_>,
) -> Result<ClaimLedger, String> {
    let SavedClaims { keys, holdings } = decode::<SavedClaims<Vec<Holding>>>(saved)?;
    let known: BTreeSet<Name> =
        actions.iter().flat_map(ClaimList::keys).map(|key| key.name).chain(other_names.iter().copied()).collect();
    let keys_of = |new: TemplateId| actions.get(new.index()).map(ClaimList::keys).unwrap_or_default();
    let kept: Vec<(TemplateId, Vec<ClaimKey>)> =
        renumbering.templates().map(|(saved, new)| (saved, keys_of(new))).collect();
    let renamed = keys.as_ref().map(|old| renamed_claims(old, &kept, &known)).unwrap_or_default();
    let new_name = |name| renamed.get(&name).copied().unwrap_or(name);
    let held: BTreeSet<Name> = holdings.iter().flat_map(|(_, all)| all).map(|it| it.resource.1).collect();
    for (saved, new) in &kept {
        let is_changed = match &keys {
            Some(keys) => {
                let old = keys.get(saved.index()).into_iter().flatten();
                let old: Vec<_> = old.map(|key| ClaimKey { name: new_name(key.name), ..*key }).collect();
                new.iter().any(|key| !old.contains(key))
            }
            // With no record, a name that is held and no longer claimed may have become any name that nobody holds.
            None => !held.is_subset(&known) && new.iter().any(|key| !held.contains(&key.name)),
        };
        if is_changed {
            renumbering.redefine(*saved);
        }
    }

    let mut ledger = ClaimLedger::default();
    for (agent, mut holdings) in holdings {
        let slot = commit.entities.slot(agent).ok_or("a claim is held by an entity that is not present")?;
        holdings.retain_mut(|Holding { purpose, resource: (owner, name), .. }| {
            match purpose {
                Purpose::Action(channel) => match renumbering.channel(*channel) {
                    Some(new) => *channel = new,
                    None => return false,
                },
                Purpose::Order(_) => {}
                // The goals release their own claims when these have changed.
                Purpose::Goal { .. } => return true,
            }
            *name = new_name(*name);
            if !known.contains(name) {
                commit.notify(agent, "claim_dropped", *name, Context { target: *owner, ..Context::EMPTY });
            }
            known.contains(name)
        });
        ledger.add(slot, agent, holdings);
    }
    Ok(ledger)
}

/// Each name that no action claims any more, with the new name that took its place in an action's list.
fn renamed_claims(
    old: &[Vec<ClaimKey>],
    kept: &[(TemplateId, Vec<ClaimKey>)],
    known: &BTreeSet<Name>,
) -> BTreeMap<Name, Name> {
    let was_known: BTreeSet<Name> = old.iter().flatten().map(|key| key.name).collect();
    let pairs = kept.iter().flat_map(|(saved, new)| old.get(saved.index()).into_iter().flatten().zip(new));
    let renamed = pairs.filter(|(old, new)| !known.contains(&old.name) && !was_known.contains(&new.name));
    // If two names have become one, only one of them is carried over, since their holders may not fit together.
    let by_new_name: BTreeMap<Name, Name> = renamed.map(|(old, new)| (new.name, old.name)).collect();
    by_new_name.into_iter().map(|(new, old)| (old, new)).collect()
}
