//! The game's handlers. Each checks what it can see and issues an [`Intent`], which the game carries out or rejects.

use std::sync::Arc;

use hashbrown::HashMap;
use warband::{Accepts, ActionTracker, Commands, Entity, Signature, Status, Tick, Type, Value, Vec2};

use super::change::Change;
use super::inputs::KIND;
use super::{Attribute, Glossary, Registry, World};

/// How near a handler must be to what it works on, unless its call says otherwise, in world units.
const REACH: f32 = 1.5;
/// The longest that a handler which takes time goes without checking its reach, in seconds.
const RECHECK: f32 = 0.5;

/// A command that one of the game's handlers has issued.
#[derive(Clone, Debug)]
pub struct Intent {
    pub(crate) deed: Deed,
    /// What is added as it is done. If that cannot be, nothing is.
    pub(crate) changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub(crate) enum Deed {
    /// Only the changes.
    Use,
    Hit {
        target: Entity,
        damage: f32,
        reloaded: Tick,
        once: bool,
    },
    Transfer {
        from: Entity,
        to: Entity,
        attribute: Attribute,
        most: f32,
    },
    /// Hands an item from one holder to another, either of whom may be nobody.
    Pass {
        item: Entity,
        from: Entity,
        to: Entity,
    },
    Set(Vec<Change>),
    Spawn {
        kind: u32,
        at: Vec2,
        attributes: Vec<(Attribute, Value)>,
    },
    Despawn(Entity),
}

impl Intent {
    /// Whom it hits and for how much, if it is an attack.
    pub fn hit(&self) -> Option<(Entity, f32)> {
        if let Deed::Hit { target, damage, .. } = self.deed { Some((target, damage)) } else { None }
    }
}

/// Whose attribute an argument such as `target.wood` is.
#[derive(Clone, Copy, PartialEq)]
enum Whose {
    Agent,
    Target,
    Item,
    Side,
    New,
}

const WHOSE: [(&str, Whose); 5] = [
    ("self", Whose::Agent),
    ("target", Whose::Target),
    ("item", Whose::Item),
    ("side", Whose::Side),
    ("new", Whose::New),
];

/// What handlers look their arguments up in.
struct Index {
    keys: HashMap<String, (Whose, Attribute)>,
    numbers: HashMap<Entity, Attribute>,
}

/// One run of a handler.
struct Call<'a, 't> {
    world: &'a World,
    index: &'a Index,
    tracker: &'a mut ActionTracker<'t>,
}

// Every handler's first two parameters.
const RANGE: usize = 0;
const TIME: usize = 1;

pub(super) fn register(registry: &mut Registry, glossary: &Glossary) {
    let numbers = || glossary.layout.iter().filter(|&(_, _, ty)| ty == Type::Number);
    let keys = || {
        let keys = WHOSE.iter().flat_map(|whose| glossary.layout.iter().map(move |attribute| (whose, attribute)));
        keys.map(|(&(prefix, whose), (attribute, name, ty))| (format!("{prefix}.{name}"), whose, attribute, ty))
    };
    let index = Arc::new(Index {
        keys: keys().map(|(key, whose, attribute, _)| (key, (whose, attribute))).collect(),
        numbers: numbers().map(|(attribute, name, _)| (Entity::named(name), attribute)).collect(),
    });
    registry.vocabulary_mut().list("number attribute", numbers().map(|(_, name, _)| name));
    type Run = fn(&mut Call<'_, '_>, &mut Commands<'_, Intent>) -> Option<Status>;
    let mut add = |name: &str, run: Run, range: f32, params: fn(&mut Signature) -> &mut Signature| {
        let index = index.clone();
        let signature = registry.handler(name, move |world, tracker, commands| {
            run(&mut Call { world, index: &index, tracker }, commands).unwrap_or(Status::Failed)
        });
        params(signature.optional("range", Type::Number, range).optional("time", Type::Number, 0.0));
        for (key, _, _, ty) in keys().filter(|key| key.1 != Whose::New || name == "spawn") {
            signature.extra(&key, ty);
        }
    };
    add("attack", attack, REACH, |signature| {
        let signature = signature.optional("damage", Type::Number, 1.0).optional("interval", Type::Number, 1.0);
        signature.optional("once", Type::Bool, false).optional("through_walls", Type::Bool, false)
    });
    add("take", take, REACH, |signature| {
        let signature = signature.optional("attribute", Accepts::name("number attribute"), Value::Missing);
        let signature = signature.optional("amount", Type::Number, f32::INFINITY);
        signature.optional("give", Type::Bool, false).optional("drop", Type::Bool, false)
    });
    add("spawn", spawn, f32::INFINITY, |signature| {
        signature.param("kind", Accepts::name(KIND)).optional("place", Type::Position, Value::Missing)
    });
    add("use", |call, commands| call.after_time(commands, |_| Some(Deed::Use)), REACH, |signature| signature);
    add("set", set, f32::INFINITY, |signature| signature);
    add("despawn", despawn, f32::INFINITY, |signature| signature.optional("target", Type::Id, Value::Missing));
}

fn attack(call: &mut Call<'_, '_>, commands: &mut Commands<'_, Intent>) -> Option<Status> {
    const DAMAGE: usize = 2;
    const INTERVAL: usize = 3;
    const ONCE: usize = 4;
    const THROUGH_WALLS: usize = 5;
    let (world, agent, target) = (call.world, call.tracker.agent(), call.tracker.target());
    let (now, rate) = (call.tracker.now(), call.tracker.rate());
    world.get(target, Attribute::HEALTH).some()?;
    call.reach(world.position(target))?;
    let reloading = world.reloaded(agent).saturating_sub(now);
    if call.wait(call.time_left()?.max(reloading)) {
        return Some(Status::Running);
    }
    let (from, to) = (world.position(agent), world.position(target));
    let is_placed = !from.is_missing() && !to.is_missing();
    (!is_placed || call.flag(THROUGH_WALLS) || world.ground().in_sight(from, to)).then_some(())?;
    let (damage, interval) = (call.number(DAMAGE)?, rate.ticks(call.number(INTERVAL)?));
    let deed = Deed::Hit { target, damage, reloaded: now.saturating_add(interval), once: call.flag(ONCE) };
    commands.push(Intent { deed, changes: call.costs()? });
    call.tracker.progress();
    call.tracker.run_in_ticks(interval);
    Some(Status::Running)
}

fn take(call: &mut Call<'_, '_>, commands: &mut Commands<'_, Intent>) -> Option<Status> {
    const ATTRIBUTE: usize = 2;
    const AMOUNT: usize = 3;
    const GIVE: usize = 4;
    const DROP: usize = 5;
    let (agent, target) = (call.tracker.agent(), call.tracker.target());
    let item = call.tracker.context().item.some().unwrap_or(target);
    let (from, to) = if call.flag(GIVE) { (agent, target) } else { (target, agent) };
    if let Value::Id(name) = call.tracker.arg_at(ATTRIBUTE) {
        return call.after_time(commands, |call| {
            Some(Deed::Transfer { from, to, attribute: *call.index.numbers.get(&name)?, most: call.number(AMOUNT)? })
        });
    }
    let (from, to, reached) = match (call.flag(DROP), call.flag(GIVE)) {
        (true, _) => (agent, Entity::NONE, item),
        (_, true) => (agent, target, target),
        // Naming the holder as the target takes the item out of a chest or a hand.
        _ => (
            Some(call.world.get(item, Attribute::HOLDER).id()).filter(|&held| held == target).unwrap_or_default(),
            agent,
            item,
        ),
    };
    (call.world.contains(reached) && item != to).then_some(())?;
    call.after_time_at(call.world.position(reached), commands, |_| Some(Deed::Pass { item, from, to }))
}

fn spawn(call: &mut Call<'_, '_>, commands: &mut Commands<'_, Intent>) -> Option<Status> {
    const WHAT: usize = 2;
    let place = call.tracker.context().place;
    let at = if place.is_missing() { call.world.position(call.tracker.agent()) } else { place };
    call.after_time_at(at, commands, |call| {
        let kind = call.world.glossary.kinds.get_index_of(&call.tracker.arg_at(WHAT).id())? as u32;
        let own = call.extras().filter(|&(whose, ..)| whose == Whose::New);
        Some(Deed::Spawn { kind, at, attributes: own.map(|(_, attribute, value)| (attribute, value)).collect() })
    })
}

fn set(call: &mut Call<'_, '_>, commands: &mut Commands<'_, Intent>) -> Option<Status> {
    call.after_time(commands, |call| Some(Deed::Set(call.changes().collect())))
}

fn despawn(call: &mut Call<'_, '_>, commands: &mut Commands<'_, Intent>) -> Option<Status> {
    call.after_time(commands, |call| Some(Deed::Despawn(call.tracker.target().some().unwrap_or(call.tracker.agent()))))
}

impl Call<'_, '_> {
    /// Issues a deed once the call has been in reach of its target, or else its place, for its `time`.
    fn after_time(
        &mut self,
        commands: &mut Commands<'_, Intent>,
        deed: impl Fn(&Self) -> Option<Deed>,
    ) -> Option<Status> {
        let context = self.tracker.context();
        self.after_time_at(
            context.target.some().map_or(context.place, |target| self.world.position(target)),
            commands,
            deed,
        )
    }

    fn after_time_at(
        &mut self,
        at: Vec2,
        commands: &mut Commands<'_, Intent>,
        deed: impl Fn(&Self) -> Option<Deed>,
    ) -> Option<Status> {
        self.reach(at)?;
        if !self.wait(self.time_left()?) {
            let deed = deed(self)?;
            let changes = if matches!(deed, Deed::Set(_)) { Vec::new() } else { self.costs()? };
            commands.push(Intent { deed, changes });
            // The game ends the call, so that the next step of a tree sees what it did.
            self.tracker.progress();
            self.tracker.sleep();
        }
        Some(Status::Running)
    }

    /// Fails if a point is out of range. What has no position, such as a faction, reaches and is reached from anywhere.
    fn reach(&self, at: Vec2) -> Option<()> {
        let distance = self.world.position(self.tracker.agent()).distance(at);
        (distance.is_nan() || distance <= self.number(RANGE)?).then_some(())
    }

    fn time_left(&self) -> Option<Tick> {
        Some(self.tracker.rate().ticks(self.number(TIME)?).saturating_sub(self.tracker.elapsed_ticks()))
    }

    /// Gives whether there is any time to wait.
    fn wait(&mut self, ticks: Tick) -> bool {
        if ticks > 0 {
            self.tracker.progress();
            self.tracker.run_in_ticks(ticks.min(self.tracker.rate().ticks(RECHECK)));
        }
        ticks > 0
    }

    fn number(&self, index: usize) -> Option<f32> {
        self.tracker.arg_at(index).some().map(Value::number)
    }

    fn flag(&self, index: usize) -> bool {
        self.tracker.arg_at(index).holds()
    }

    fn extras(&self) -> impl Iterator<Item = (Whose, Attribute, Value)> {
        let names = self.tracker.arg_names().iter().enumerate().rev();
        let known = names.map_while(|(at, name)| Some((at, *self.index.keys.get(name)?)));
        known.map(|(at, (whose, attribute))| (whose, attribute, self.tracker.arg_at(at)))
    }

    fn changes(&self) -> impl Iterator<Item = Change> {
        let (agent, context) = (self.tracker.agent(), self.tracker.context());
        self.extras().filter_map(move |(whose, attribute, value)| {
            let of = match whose {
                Whose::Agent => agent,
                Whose::Target => context.target,
                Whose::Item => context.item,
                Whose::Side => self.world.side(agent),
                Whose::New => return None,
            };
            Some(Change { of, attribute, value })
        })
    }

    /// The changes, unless one is missing or they cannot be afforded.
    fn costs(&self) -> Option<Vec<Change>> {
        let changes = self.changes().map(|change| change.value.some().map(|_| change)).collect::<Option<Vec<_>>>()?;
        self.world.can_add(&changes).then_some(changes)
    }
}
