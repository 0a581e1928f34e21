//! The entities and their attributes.

mod counting;
mod movement;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::discriminant;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband::space::{Area, Class};
use warband::{Entity, Footprint, Tick, Type, Value, Vec2};

pub(crate) use self::counting::RowlessScopes;
use super::attribute::AttributeColumn;
use super::counters::CountScopes;
use super::{Attribute, Counters, Ground, SymbolTable, Tallied};

/// The most entities that there can be at once.
pub(crate) const MAX_POPULATION: u32 = 2_000_000;
/// Generations start again here, which keeps ids clear of the engine's own and exact as JSON numbers.
const GENERATIONS: u32 = 1 << 21;
/// Marks the generation of a row that is free.
const FREE: u32 = 1 << 31;

/// The reference game's world. An id is a row and that row's generation, so a dead id reads as missing.
#[derive(Clone, Debug)]
pub struct World {
    pub(super) symbols: Arc<SymbolTable>,
    pub(super) caps: Arc<[Option<Attribute>]>,
    /// How each kind moves. Empty if all are on foot.
    classes: Vec<Class>,
    /// The entity in each row, or [`Entity::NONE`]. It follows from the generations.
    pub(super) row_ids: Vec<Entity>,
    pub(crate) state: WorldState,
    pub(crate) rowless: RowlessScopes,
    /// Whether an entity has changed its side or its owner in this step.
    pub(crate) have_sides_changed: bool,
}

/// All of a world that changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorldState {
    pub(crate) ground: Ground,
    generations: Vec<u32>,
    rows: Vec<EntityRow>,
    columns: Vec<AttributeColumn>,
    free: VecDeque<u32>,
    /// Who has each of the symbol table's names, or had it last.
    named: Vec<Entity>,
    /// Holders and their items.
    held: BTreeSet<(Entity, Entity)>,
    solids: BTreeMap<Entity, Area>,
    /// Those whose health has reached 0 since they were last [taken](World::take_dead).
    dying: Vec<Entity>,
    counters: Counters,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct EntityRow {
    kind: Option<u32>,
    name: Option<u32>,
    scopes: CountScopes,
    /// The first tick in which it can attack again.
    next_attack: Tick,
}

impl World {
    pub(crate) fn new(symbols: Arc<SymbolTable>, ground: Ground) -> Self {
        let columns = symbols.layout.iter().map(|(_, _, ty)| AttributeColumn::new(ty)).collect();
        let named = vec![Entity::NONE; symbols.names.len()];
        let state = WorldState {
            ground,
            generations: Vec::new(),
            rows: Vec::new(),
            columns,
            free: VecDeque::new(),
            named,
            held: BTreeSet::new(),
            solids: BTreeMap::new(),
            dying: Vec::new(),
            counters: Counters::default(),
        };
        Self {
            caps: symbols.layout.caps().into(),
            symbols,
            classes: Vec::new(),
            row_ids: Vec::new(),
            state,
            rowless: RowlessScopes::default(),
            have_sides_changed: false,
        }
    }

    /// Every entity, in order of row.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.row_ids.iter().filter_map(|id| id.some())
    }

    /// Whether an entity is there.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.row(entity).is_some()
    }

    /// Every attribute's name and type.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Type)> {
        self.symbols.layout.iter().map(|(_, name, ty)| (name, ty))
    }

    /// An attribute of an entity. It is missing if either is unknown, or the entity has no such attribute.
    pub fn attribute(&self, of: Entity, name: &str) -> Value {
        self.symbols.layout.find(name).map_or(Value::Missing, |(attribute, _)| self.get(of, attribute))
    }

    /// Where an entity is, or [`Vec2::MISSING`].
    #[inline]
    pub fn position(&self, of: Entity) -> Vec2 {
        self.get(of, Attribute::POSITION).position()
    }

    /// The ground that an entity covers.
    #[inline]
    pub fn footprint(&self, of: Entity) -> Footprint {
        Footprint::new(self.position(of), self.get(of, Attribute::FOOTPRINT).position())
    }

    /// An entity's side, or [`Entity::NONE`].
    #[inline]
    pub fn side(&self, of: Entity) -> Entity {
        self.get(of, Attribute::SIDE).id()
    }

    /// The name of an entity's kind.
    pub fn kind(&self, of: Entity) -> Option<&str> {
        Some(self.kind_text(self.state.rows[self.row(of)?].kind?))
    }

    pub(crate) fn kind_text(&self, kind: u32) -> &str {
        &self.symbols.kinds[kind as usize]
    }

    /// The side or entity that has this name, or had it last.
    pub fn named(&self, name: &str) -> Option<Entity> {
        self.named_entity(self.symbols.names.get_index_of(name)?).some()
    }

    /// The name of a side or named entity, even if it has died.
    pub fn name(&self, of: Entity) -> Option<&str> {
        Some(&self.symbols.names[self.name_index(of)? as usize])
    }

    /// The named places.
    pub fn places(&self) -> impl Iterator<Item = (&str, Vec2)> {
        self.symbols.places.iter().map(|(name, &at)| (name.as_str(), at))
    }

    /// The items that an entity holds.
    pub fn carried(&self, by: Entity) -> impl Iterator<Item = Entity> + '_ {
        self.state.held.range((by, Entity(0))..=(by, Entity::NONE)).map(|&(_, item)| item)
    }

    /// The map.
    pub fn ground(&self) -> &Ground {
        &self.state.ground
    }

    /// Counts of what has happened.
    pub fn tally(&self) -> &Counters {
        &self.state.counters
    }

    #[inline(always)]
    pub(crate) fn get(&self, of: Entity, attribute: Attribute) -> Value {
        self.row(of).map_or(Value::Missing, |row| self.state.columns[attribute.0].get(row))
    }

    pub(super) fn column(&self, attribute: Attribute) -> &AttributeColumn {
        &self.state.columns[attribute.0]
    }

    /// Sets an attribute, with all that follows from it.
    pub(crate) fn set(&mut self, of: Entity, attribute: Attribute, value: Value) {
        let Some(row) = self.row(of) else { return };
        let old = self.state.columns[attribute.0].get(row);
        self.state.columns[attribute.0].set(row, value);
        match attribute {
            Attribute::HEALTH if value.number() <= 0.0 => self.state.dying.push(of),
            Attribute::SIDE => self.change_side(of, value.id()),
            Attribute::HOLDER => self.change_holder(of, old.id(), value.id()),
            Attribute::POSITION | Attribute::SOLID | Attribute::FOOTPRINT => self.update_footprint(of),
            _ => {}
        }
    }

    /// Makes an entity with no attributes but its side, unless the world is full.
    pub(crate) fn create(&mut self, kind: Option<u32>, name: Option<u32>, side: Entity) -> Option<Entity> {
        let free = self.state.free.pop_front().map(|row| row as usize);
        let row = free.inspect(|&row| self.keep_scopes_of(row)).or_else(|| self.add_row())?;
        self.state.generations[row] &= !FREE;
        let entity = id(row, self.state.generations[row]);
        self.row_ids[row] = entity;
        self.state.rows[row] = EntityRow { kind, name, scopes: [name, self.name_index(side)], next_attack: 0 };
        self.state.columns[Attribute::SIDE.0].set(row, side.into());
        name.inspect(|&name| self.state.named[name as usize] = entity);
        self.count(Tallied::Spawned, entity, 1);
        self.count(Tallied::Alive, entity, 1);
        Some(entity)
    }

    /// Makes a side. Sides are left out of the counts of kinds.
    pub(crate) fn create_side(&mut self, kind: Option<u32>, name: u32) -> Option<Entity> {
        let side = self.create(None, Some(name), Entity::NONE)?;
        self.state.columns[Attribute::SIDE.0].set(side.index(), side.into());
        self.state.rows[side.index()].kind = kind;
        Some(side)
    }

    /// Removes an entity, which drops what it holds.
    pub(crate) fn remove(&mut self, entity: Entity) {
        let Some(row) = self.row(entity) else { return };
        for item in self.carried(entity).chain([entity]).collect::<Vec<_>>() {
            self.set(item, Attribute::HOLDER, Value::Missing);
        }
        self.set(entity, Attribute::SOLID, Value::Missing);
        self.count(Tallied::Alive, entity, -1);
        self.state.columns.iter_mut().for_each(|column| column.set(row, Value::Missing));
        self.state.generations[row] = ((self.state.generations[row] + 1) % GENERATIONS) | FREE;
        self.row_ids[row] = Entity::NONE;
        self.state.free.push_back(row as u32);
    }

    /// Those who have run out of health since this was last asked. One may be listed twice.
    pub(crate) fn take_dead(&mut self) -> Vec<Entity> {
        let mut dying = std::mem::take(&mut self.state.dying);
        dying.retain(|&entity| self.is_out_of_health(entity));
        dying
    }

    pub(crate) fn is_out_of_health(&self, entity: Entity) -> bool {
        self.get(entity, Attribute::HEALTH).number() <= 0.0
    }

    #[inline]
    pub(super) fn kind_name(&self, of: Entity) -> Entity {
        let kind = self.row(of).and_then(|row| self.symbols.kinds.get_index(self.state.rows[row].kind? as usize));
        kind.map_or(Entity::NONE, |(&name, _)| name)
    }

    pub(super) fn named_entity(&self, name: usize) -> Entity {
        self.state.named[name]
    }

    pub(super) fn next_attack(&self, of: Entity) -> Tick {
        self.row(of).map_or(0, |row| self.state.rows[row].next_attack)
    }

    pub(crate) fn set_next_attack(&mut self, of: Entity, until: Tick) {
        self.row(of).inspect(|&row| self.state.rows[row].next_attack = until);
    }

    /// Takes on a saved state, unless it contradicts itself or the symbol table.
    pub(crate) fn restore(&mut self, mut saved: WorldState, rowless: RowlessScopes, kinds: &[String]) -> Option<()> {
        let renumbered: Vec<_> =
            kinds.iter().map(|kind| self.symbols.kinds.get_index_of(&Entity::named(kind))).collect();
        for row in &mut saved.rows {
            row.kind = row.kind.and_then(|kind| Some((*renumbered.get(kind as usize)?)? as u32));
        }
        let own = std::mem::replace(&mut self.state, saved);
        self.rowless = rowless;
        let occupant = |(row, &generation)| if generation & FREE == 0 { id(row, generation) } else { Entity::NONE };
        self.row_ids = self.state.generations.iter().enumerate().map(occupant).collect();
        let saved = &self.state;
        let names = own.named.len();
        let known = |name: &u32| (*name as usize) < names;
        let is_sound = saved.rows.len() == saved.generations.len()
            && saved.named.len() == names
            && saved.columns.iter().map(discriminant).eq(own.columns.iter().map(discriminant))
            && saved.free.iter().all(|&row| saved.generations.get(row as usize).is_some_and(|g| g & FREE != 0))
            && saved.generations.iter().all(|generation| generation & !FREE < GENERATIONS)
            && saved.rows.iter().all(|row| row.name.iter().chain(row.scopes.iter().flatten()).all(known))
            && self.rowless.all().flatten().flatten().all(known)
            && saved.held.iter().all(|&(holder, item)| self.contains(holder) && self.contains(item));
        is_sound.then_some(())
    }

    #[inline(always)]
    fn row(&self, entity: Entity) -> Option<usize> {
        row_of(entity, &self.state.generations)
    }

    fn add_row(&mut self) -> Option<usize> {
        let row = Some(self.state.rows.len()).filter(|&rows| rows < MAX_POPULATION as usize)?;
        self.state.rows.push(EntityRow::default());
        self.state.generations.push(0);
        self.row_ids.push(Entity::NONE);
        Some(row)
    }

    fn name_index(&self, of: Entity) -> Option<u32> {
        match self.row(of.some()?) {
            Some(row) => self.state.rows[row].name,
            None => self.state.named.iter().position(|&named| named == of).map(|index| index as u32),
        }
    }

    fn change_side(&mut self, of: Entity, side: Entity) {
        let kind = self.kind_name(of);
        let old = self.state.rows[of.index()].scopes;
        let new = [old[0], self.name_index(side).filter(|_| side != of)];
        self.state.rows[of.index()].scopes = new;
        self.have_sides_changed |= new != old;
        if kind != Entity::NONE && side != of {
            self.state.counters.add(Tallied::Alive, kind, old, -1);
            self.state.counters.add(Tallied::Alive, kind, new, 1);
        }
    }

    fn change_holder(&mut self, item: Entity, old: Entity, new: Entity) {
        self.state.held.remove(&(old, item));
        if self.contains(new) && new != item {
            self.state.held.insert((new, item));
            self.set(item, Attribute::POSITION, self.get(new, Attribute::POSITION));
        } else {
            self.state.columns[Attribute::HOLDER.0].set(item.index(), Value::Missing);
        }
    }

    /// Makes the cells under a solid entity wall, and frees those that it covered before.
    fn update_footprint(&mut self, of: Entity) {
        if self.get(of, Attribute::SOLID).holds() && self.get(of, Attribute::FOOTPRINT).some().is_none() {
            self.state.columns[Attribute::FOOTPRINT.0].set(of.index(), Vec2::new(1.0, 1.0).into());
        }
        let size = self.get(of, Attribute::FOOTPRINT).position();
        let at = self.get(of, Attribute::POSITION).some().filter(|_| self.get(of, Attribute::SOLID).holds());
        let side = |length: f32| (length as u32).min(warband::space::Grid::MAX_SIDE);
        let new = at.map(|at| Area::around(self.state.ground.inside(at.position()), side(size.x), side(size.y)));
        let old = match new {
            Some(area) => self.state.solids.insert(of, area),
            None => self.state.solids.remove(&of),
        };
        new.inspect(|&area| self.state.ground.cover(area));
        old.inspect(|&area| self.state.ground.uncover(area));
    }
}

#[inline(always)]
fn row_of(entity: Entity, generations: &[u32]) -> Option<usize> {
    let row = entity.0 as u32 as usize;
    (u64::from(*generations.get(row)?) == (entity.0 >> 32) && entity.0 >> 63 == 0).then_some(row)
}

fn id(row: usize, generation: u32) -> Entity {
    Entity(u64::from(generation) << 32 | row as u64)
}
