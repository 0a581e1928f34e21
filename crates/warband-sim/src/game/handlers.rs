//! The game's handlers. Each checks what it can see and issues a [`GameCommand`], which the game applies or rejects.

use std::sync::Arc;

use hashbrown::HashMap;
use warband::{Accepts, ActionTracker, Commands, Entity, Footprint, Signature, Status, Tick, Type, Value, Vec2};

use super::change::AttributeChange;
use super::inputs::KIND;
use super::{Attribute, GameRegistry, SymbolTable, World};

/// How near a handler must be to what it works on, unless its call says otherwise, in world units.
const REACH: f32 = 1.5;
/// The longest that a handler which takes time goes without checking its reach, in seconds.
const RECHECK: f32 = 0.5;

/// A command that one of the game's handlers has issued.
#[derive(Clone, Debug)]
pub struct GameCommand {
    pub(crate) edit: WorldEdit,
    /// Changes to attributes that are made with the edit. If one of them cannot be made, nothing is done.
    pub(crate) changes: Vec<AttributeChange>,
}

#[derive(Clone, Debug)]
pub(crate) enum WorldEdit {
    /// Only the changes.
    Use,
    Hit {
        target: Entity,
        damage: f32,
        next_attack: Tick,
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
    Set(Vec<AttributeChange>),
    Spawn {
        kind: u32,
        at: Vec2,
        owner: Entity,
        attributes: Vec<(Attribute, Value)>,
    },
    Despawn(Entity),
}

impl GameCommand {
    /// Whom it hits and for how much, if it is an attack.
    pub fn hit(&self) -> Option<(Entity, f32)> {
        if let WorldEdit::Hit { target, damage, .. } = self.edit { Some((target, damage)) } else { None }
    }
}

/// Whose attribute an argument such as `target.wood` is.
#[derive(Clone, Copy, PartialEq)]
enum AttributeOwner {
    Agent,
    Target,
    Item,
    Side,
    New,
}

const OWNER_PREFIXES: [(&str, AttributeOwner); 5] = [
    ("self", AttributeOwner::Agent),
    ("target", AttributeOwner::Target),
    ("item", AttributeOwner::Item),
    ("side", AttributeOwner::Side),
    ("new", AttributeOwner::New),
];

/// The attributes that arguments can name: by a key such as `target.wood`, and the numbers also by their bare name.
struct ArgumentIndex {
    keys: HashMap<String, (AttributeOwner, Attribute)>,
    numbers: HashMap<Entity, Attribute>,
}

/// One run of a handler, with what it reads.
struct HandlerCall<'a, 't> {
    world: &'a World,
    index: &'a ArgumentIndex,
    tracker: &'a mut ActionTracker<'t>,
}

/// Why a handler fails.
enum Refusal {
    Because(&'static str),
    /// The argument at this index is missing.
    Missing(usize),
    /// This attribute would fall below 0.
    Lacks(Attribute),
    /// What is to be added to this attribute is missing, or whose it is.
    Unknown(Attribute),
}

type HandlerResult<T = Status> = Result<T, Refusal>;

fn require(holds: bool, otherwise: &'static str) -> HandlerResult<()> {
    holds.then_some(()).ok_or(Refusal::Because(otherwise))
}

// Every handler's first two parameters.
const RANGE: usize = 0;
const TIME: usize = 1;

pub(super) fn register(registry: &mut GameRegistry, symbols: &SymbolTable) {
    let numbers = || symbols.layout.iter().filter(|&(_, _, ty)| ty == Type::Number);
    let keys = || {
        let keys =
            OWNER_PREFIXES.iter().flat_map(|owner| symbols.layout.iter().map(move |attribute| (owner, attribute)));
        keys.map(|(&(prefix, owner), (attribute, name, ty))| (format!("{prefix}.{name}"), owner, attribute, ty))
    };
    let index = Arc::new(ArgumentIndex {
        keys: keys().map(|(key, owner, attribute, _)| (key, (owner, attribute))).collect(),
        numbers: numbers().map(|(attribute, name, _)| (Entity::named(name), attribute)).collect(),
    });
    registry.vocabulary_mut().list("number attribute", numbers().map(|(_, name, _)| name));
    type RunHandler = fn(&mut HandlerCall<'_, '_>, &mut Commands<'_, GameCommand>) -> HandlerResult;
    let mut add = |name: &str, run: RunHandler, range: f32, params: fn(&mut Signature) -> &mut Signature| {
        let index = index.clone();
        let signature = registry.handler(name, move |world, tracker, commands| {
            let mut call = HandlerCall { world, index: &index, tracker };
            run(&mut call, commands).unwrap_or_else(|refusal| call.fail(refusal))
        });
        params(signature.optional("range", Type::Number, range).optional("time", Type::Number, 0.0));
        for (key, _, _, ty) in keys().filter(|key| key.1 != AttributeOwner::New || name == "spawn") {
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
        let signature = signature.param("kind", Accepts::name(KIND));
        signature.optional("place", Type::Position, Value::Missing).optional("owner", Type::Id, Value::Missing)
    });
    add("use", |call, commands| call.after_time(commands, |_| Ok(WorldEdit::Use)), REACH, |signature| signature);
    add("set", set, f32::INFINITY, |signature| signature);
    add("despawn", despawn, f32::INFINITY, |signature| signature.optional("target", Type::Id, Value::Missing));
}

fn attack(call: &mut HandlerCall<'_, '_>, commands: &mut Commands<'_, GameCommand>) -> HandlerResult {
    const DAMAGE: usize = 2;
    const INTERVAL: usize = 3;
    const ONCE: usize = 4;
    const THROUGH_WALLS: usize = 5;
    let world = call.world;
    let agent = call.tracker.agent();
    let target = call.tracker.target();
    let now = call.tracker.now();
    let rate = call.tracker.rate();
    require(world.get(target, Attribute::HEALTH).some().is_some(), "its target is gone, or has no `health`")?;
    call.reach(world.footprint(target))?;
    let cooldown = world.next_attack(agent).saturating_sub(now);
    if call.wait(call.time_left()?.max(cooldown)) {
        return Ok(Status::Running);
    }
    let (from, to) = (world.footprint(agent), world.footprint(target));
    let is_placed = !from.centre.is_missing() && !to.centre.is_missing();
    require(!is_placed || call.flag(THROUGH_WALLS) || world.ground().in_sight(from, to), "a wall is in the way")?;
    let damage = call.number(DAMAGE)?;
    let interval = rate.ticks(call.number(INTERVAL)?);
    let edit = WorldEdit::Hit { target, damage, next_attack: now.saturating_add(interval), once: call.flag(ONCE) };
    commands.push(GameCommand { edit, changes: call.costs()? });
    call.tracker.progress();
    call.tracker.run_in_ticks(interval);
    Ok(Status::Running)
}

fn take(call: &mut HandlerCall<'_, '_>, commands: &mut Commands<'_, GameCommand>) -> HandlerResult {
    const ATTRIBUTE: usize = 2;
    const AMOUNT: usize = 3;
    const GIVE: usize = 4;
    const DROP: usize = 5;
    let agent = call.tracker.agent();
    let target = call.tracker.target();
    let item = call.tracker.context().item.some().unwrap_or(target);
    let (from, to) = if call.flag(GIVE) { (agent, target) } else { (target, agent) };
    if let Value::Id(name) = call.tracker.arg_at(ATTRIBUTE) {
        return call.after_time(commands, |call| {
            Ok(WorldEdit::Transfer {
                from,
                to,
                attribute: *call.index.numbers.get(&name).ok_or(Refusal::Because("there is no such attribute"))?,
                most: call.number(AMOUNT)?,
            })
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
    require(call.world.contains(reached), "its item or target is missing or gone")?;
    require(item != to, "an item cannot hold itself")?;
    call.after_time_at(call.world.footprint(reached), commands, |_| Ok(WorldEdit::Pass { item, from, to }))
}

fn spawn(call: &mut HandlerCall<'_, '_>, commands: &mut Commands<'_, GameCommand>) -> HandlerResult {
    const WHAT: usize = 2;
    const OWNER: usize = 4;
    let place = call.tracker.context().place;
    let at = if place.is_missing() { call.world.position(call.tracker.agent()) } else { place };
    call.after_time_at(at.into(), commands, |call| {
        let kind =
            call.world.symbols.kinds.get_index_of(&call.tracker.arg_at(WHAT).id()).ok_or(Refusal::Missing(WHAT))?
                as u32;
        let own = call.extras().filter(|&(owner, ..)| owner == AttributeOwner::New);
        let attributes = own.map(|(_, attribute, value)| (attribute, value)).collect();
        Ok(WorldEdit::Spawn { kind, at, owner: call.tracker.arg_at(OWNER).id(), attributes })
    })
}

fn set(call: &mut HandlerCall<'_, '_>, commands: &mut Commands<'_, GameCommand>) -> HandlerResult {
    call.after_time(commands, |call| Ok(WorldEdit::Set(call.changes().collect())))
}

fn despawn(call: &mut HandlerCall<'_, '_>, commands: &mut Commands<'_, GameCommand>) -> HandlerResult {
    call.after_time(commands, |call| {
        Ok(WorldEdit::Despawn(call.tracker.target().some().unwrap_or(call.tracker.agent())))
    })
}

impl HandlerCall<'_, '_> {
    /// Issues an edit once the call has been in reach of its target, or else its place, for its `time`.
    fn after_time(
        &mut self,
        commands: &mut Commands<'_, GameCommand>,
        edit: impl Fn(&Self) -> HandlerResult<WorldEdit>,
    ) -> HandlerResult {
        let context = self.tracker.context();
        self.after_time_at(
            context.target.some().map_or(context.place.into(), |target| self.world.footprint(target)),
            commands,
            edit,
        )
    }

    fn after_time_at(
        &mut self,
        at: Footprint,
        commands: &mut Commands<'_, GameCommand>,
        edit: impl Fn(&Self) -> HandlerResult<WorldEdit>,
    ) -> HandlerResult {
        self.reach(at)?;
        if !self.wait(self.time_left()?) {
            let edit = edit(self)?;
            let changes = if matches!(edit, WorldEdit::Set(_)) { Vec::new() } else { self.costs()? };
            commands.push(GameCommand { edit, changes });
            // The game ends the call, so that the next step of a tree sees what it did.
            self.tracker.progress();
            self.tracker.sleep();
        }
        Ok(Status::Running)
    }

    /// Fails if a thing's edge is out of range. What has no position, such as a faction, reaches and is reached from anywhere.
    fn reach(&self, at: Footprint) -> HandlerResult<()> {
        let distance = self.world.footprint(self.tracker.agent()).distance(at);
        require(distance.is_nan() || distance <= self.number(RANGE)?, "out of range")
    }

    fn time_left(&self) -> HandlerResult<Tick> {
        Ok(self.tracker.rate().ticks(self.number(TIME)?).saturating_sub(self.tracker.elapsed_ticks()))
    }

    /// Schedules the next run if `ticks` is above 0, and returns whether it is.
    fn wait(&mut self, ticks: Tick) -> bool {
        if ticks > 0 {
            self.tracker.progress();
            self.tracker.run_in_ticks(ticks.min(self.tracker.rate().ticks(RECHECK)));
        }
        ticks > 0
    }

    fn number(&self, index: usize) -> HandlerResult<f32> {
        self.tracker.arg_at(index).some().map(Value::number).ok_or(Refusal::Missing(index))
    }

    fn flag(&self, index: usize) -> bool {
        self.tracker.arg_at(index).holds()
    }

    fn extras(&self) -> impl Iterator<Item = (AttributeOwner, Attribute, Value)> {
        let names = self.tracker.arg_names().iter().enumerate().rev();
        let known = names.map_while(|(at, name)| Some((at, *self.index.keys.get(name)?)));
        known.map(|(at, (owner, attribute))| (owner, attribute, self.tracker.arg_at(at)))
    }

    fn changes(&self) -> impl Iterator<Item = AttributeChange> {
        let agent = self.tracker.agent();
        let context = self.tracker.context();
        self.extras().filter_map(move |(owner, attribute, value)| {
            let of = match owner {
                AttributeOwner::Agent => agent,
                AttributeOwner::Target => context.target,
                AttributeOwner::Item => context.item,
                AttributeOwner::Side => self.world.side(agent),
                AttributeOwner::New => return None,
            };
            Some(AttributeChange { of, attribute, value })
        })
    }

    /// The changes, unless one is missing or they cannot be afforded.
    fn costs(&self) -> HandlerResult<Vec<AttributeChange>> {
        let changes: Vec<_> = self.changes().collect();
        let unknown = changes.iter().find(|change| change.value.some().is_none() || !self.world.contains(change.of));
        match (unknown, self.world.impossible_change(&changes)) {
            (Some(change), _) => Err(Refusal::Unknown(change.attribute)),
            (_, Some(change)) => Err(Refusal::Lacks(change.attribute)),
            _ => Ok(changes),
        }
    }

    fn fail(&mut self, refusal: Refusal) -> Status {
        let layout = &self.world.symbols.layout;
        let name = |attribute| layout.iter().find(|it| it.0 == attribute).map_or("", |it| it.1);
        let args = self.tracker.arg_names();
        match refusal {
            Refusal::Because(why) => self.tracker.fail(why),
            Refusal::Missing(index) => self.tracker.fail(format_args!("its `{}` is missing", args[index])),
            Refusal::Lacks(it) => self.tracker.fail(format_args!("there is too little `{}`", name(it))),
            Refusal::Unknown(it) => {
                self.tracker.fail(format_args!("the change to `{}`, or its owner, is missing", name(it)))
            }
        }
    }
}
