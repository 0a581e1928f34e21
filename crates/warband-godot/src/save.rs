//! Saves: the engine's snapshot, with the node that has each id and the calls that are running.

use std::collections::BTreeMap;

use godot::prelude::*;
use serde::{Deserialize, Serialize};
use warband::{Entity, Outcome};

use crate::Fault;
use crate::call::CallRecord;
use crate::delivery::{Delivery, deliver};
use crate::entities::{NodeBody, RowHolder, Rows};
use crate::host::Host;
use crate::node::Warband;

/// A save begins with this, and then its format's number and a hash of the rest.
const SIGNATURE: [u8; 8] = *b"WBGODOT\0";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct GodotSave {
    snapshot: Vec<u8>,
    rows: Vec<(Entity, SavedHolder)>,
    calls: Vec<CallRecord>,
}

#[derive(Serialize, Deserialize)]
enum SavedHolder {
    Free,
    Array,
    /// Its path from the `Warband` node.
    Node(String),
}

#[godot_api(secondary)]
impl Warband {
    /// All that affects the engine's future, as bytes. Nodes are saved by their paths.
    #[func]
    fn save(&self) -> PackedByteArray {
        self.with_specs(|host| host.save(&self.to_gd())).map(PackedByteArray::from).unwrap_or_default()
    }

    /// Carries on from a save. Add the game's nodes first, under the names that they had. One that the save lacks
    /// starts afresh. The calls that were running are delivered again, with `is_resumed`.
    #[func(gd_self)]
    fn restore(this: Gd<Self>, saved: PackedByteArray) -> bool {
        let deliveries = this.bind().with_specs(|host| host.restore(saved.as_slice(), &this));
        deliveries.map(|list| deliver(this, list)).is_some()
    }
}

impl Host {
    fn save(&mut self, warband: &Gd<Warband>) -> Result<Vec<u8>, Fault> {
        self.gather()?;
        let rows = self.convert().rows.iter().map(|(id, holder)| match holder {
            RowHolder::Free => (*id, SavedHolder::Free),
            RowHolder::Array => (*id, SavedHolder::Array),
            RowHolder::Node(body) => (*id, SavedHolder::Node(path(warband, body))),
        });
        let calls = self.calls.values().map(Gd::bind).filter(|call| call.is_running).map(|call| call.record.clone());
        let calls = calls.filter(|call| self.engine.kind(call.ticket.agent).is_some()).collect();
        let body = postcard::to_stdvec(&GodotSave { snapshot: self.engine.save(), rows: rows.collect(), calls })?;
        Ok([postcard::to_stdvec(&(SIGNATURE, FORMAT, xxhash_rust::xxh3::xxh3_64(&body)))?, body].concat())
    }

    fn restore(&mut self, bytes: &[u8], warband: &Gd<Warband>) -> Result<Vec<Delivery>, Fault> {
        let saved = parse(bytes).map_err(|why| format!("cannot restore the save: {why}"))?;
        self.gather()?;
        self.engine.restore(&saved.snapshot)?;
        self.report = None;
        self.forget_waiting();
        let nodes = self.convert().rows.nodes();
        let mut nodes: BTreeMap<_, _> = nodes.map(|(_, body)| (path(warband, body), body.clone())).collect();
        let mut lost = Vec::new();
        let rows = saved.rows.into_iter().map(|(id, holder)| match holder {
            SavedHolder::Free => (id, RowHolder::Free),
            SavedHolder::Array => (id, RowHolder::Array),
            SavedHolder::Node(path) => {
                let body = nodes.remove(&path);
                lost.extend(body.is_none().then_some((id, path)));
                (id, body.map_or(RowHolder::Free, RowHolder::Node))
            }
        });
        self.scene.godot.convert.rows = Rows::from_rows(rows.collect());
        self.scene.forget_constants();
        self.name_all();
        if let Some((_, path)) = lost.first() {
            self.faults
                .push(format!("{} saved nodes are not there, and are despawned; the first is {path}", lost.len()));
        }
        lost.iter().for_each(|&(id, _)| _ = self.engine.despawn(id));
        for body in nodes.into_values() {
            let added = self.add_node(body);
            self.faults.extend(added.err().map(|fault| fault.to_string()));
        }
        let ended = std::mem::take(&mut self.calls).into_values().map(|call| Delivery::Stop(call, Outcome::Cancelled));
        let mut deliveries: Vec<_> = ended.collect();
        for call in saved.calls {
            if self.engine.kind(call.ticket.agent).is_some() {
                deliveries.push(self.begin_call(call, true, warband));
            }
        }
        Ok(deliveries)
    }
}

fn parse(bytes: &[u8]) -> Result<GodotSave, Fault> {
    let header =
        postcard::take_from_bytes::<([u8; 8], u32, u64)>(bytes).ok().filter(|(header, _)| header.0 == SIGNATURE);
    let ((_, format, hash), body) = header.ok_or("it is not one that `save` made")?;
    if format > FORMAT {
        return Err(format!("it is from a newer Warband: it has format {format}, not {FORMAT}").into());
    }
    let saved =
        (hash == xxhash_rust::xxh3::xxh3_64(body)).then(|| postcard::from_bytes::<GodotSave>(body).ok()).flatten();
    let is_in_order =
        |saved: &GodotSave| (0..).zip(&saved.rows).all(|(row, (id, _))| id.is_games() && id.index() == row);
    Ok(saved.filter(is_in_order).ok_or("it is damaged")?)
}

/// Godot names an unnamed node like `@Node2D@7`, and turns each `@` into `_` if a script sets that name again.
fn path(warband: &Gd<Warband>, body: &NodeBody) -> String {
    warband.get_path_to(&body.node).to_string().replace('@', "_")
}
