use warband_core::Entity;
use warband_expr::{Address, Column};
use warband_world::{Entities, WorldReader};

use super::def::KindAttitudes;
use super::table::AttitudeRow;
use super::{Attitude, Relations};

/// Reads the game's `side` attribute.
#[derive(Clone, Copy)]
struct Sides<'a> {
    address: Option<Address>,
    column: &'a [Entity],
    reader: &'a WorldReader<'a>,
}

impl<'a> Sides<'a> {
    fn new(address: Option<Address>, reader: &'a WorldReader<'a>) -> Self {
        let column = address.and_then(|address| reader.source(address).column(address.index));
        Self { address, reader, column: if let Some(Column::Ids(column)) = column { column } else { &[] } }
    }

    /// An entity's side. A name is its own.
    #[inline]
    fn of(&self, entity: Entity) -> Option<Entity> {
        match self.column.get(self.reader.row(entity)) {
            Some(side) => side.some(),
            None if !entity.is_games() && !entity.is_made() => entity.some(),
            None => self.reader.id_attribute(self.address?, entity).some(),
        }
    }
}

/// How one entity regards everyone. It is looked up once, and is then cheap to ask of many.
pub struct Outlook<'a> {
    me: Entity,
    /// Its side, or itself if it has none, as a faction may not.
    side: Entity,
    own: AttitudeRow<'a>,
    of_faction: AttitudeRow<'a>,
    between_sides: AttitudeRow<'a>,
    of_kind: Option<&'a KindAttitudes>,
    sides: Sides<'a>,
    entities: &'a Entities,
}

impl Relations {
    /// How an entity regards everyone.
    #[inline]
    pub fn outlook<'a>(&'a self, me: Entity, reader: &'a WorldReader<'a>) -> Outlook<'a> {
        let entities = reader.entities;
        let sides = Sides::new(self.side, reader);
        let side = sides.of(me).unwrap_or(me);
        let kind = (!self.kinds.is_unused()).then(|| entities.slot(me)).flatten().map(|slot| entities.kind_id(slot));
        Outlook {
            me,
            side,
            own: self.overrides.row(me),
            of_faction: self.overrides.row(side),
            between_sides: self.sides.row(side),
            of_kind: kind.map(|kind| &self.kinds[kind]),
            sides,
            entities,
        }
    }
}

impl Outlook<'_> {
    /// Its attitude to an entity or a side, from -1 to 1.
    #[inline]
    pub fn towards(&self, other: Entity) -> f32 {
        if other == self.me {
            return 1.0;
        }
        let side = self.sides.of(other);
        let group = side.unwrap_or(other);
        let special =
            |row: AttitudeRow<'_>| if row.0.is_empty() { None } else { row.get(other).or_else(|| row.get(group)) };
        let stated = special(self.own).or_else(|| special(self.of_faction)).or_else(|| self.between_sides.get(group));
        stated.unwrap_or_else(|| if group == self.side { 1.0 } else { self.by_kind(other, side.is_some()).into() })
    }

    /// Whether it is hostile to an entity or a side.
    #[inline]
    pub(crate) fn is_hostile(&self, other: Entity) -> bool {
        Attitude::of(self.towards(other)) == Attitude::Hostile
    }

    /// Whether an entity has a side, and it is another one.
    #[inline]
    pub fn is_stranger(&self, other: Entity) -> bool {
        self.sides.of(other).is_some_and(|side| side != self.side)
    }

    /// Whether all those that it is hostile to are [strangers](Self::is_stranger).
    pub(crate) fn hates_only_strangers(&self) -> bool {
        let is_hostile = |number| Attitude::of(number) == Attitude::Hostile;
        self.own.0.is_empty()
            && self.of_faction.0.is_empty()
            && !self.between_sides.get(self.side).is_some_and(is_hostile)
            && self.of_kind.is_none_or(|of_kind| of_kind.by_kind.is_empty())
    }

    /// Its side, or itself if it has none.
    pub(crate) fn side(&self) -> Entity {
        self.side
    }

    /// An entity's side, or itself if it has none.
    pub(super) fn group(&self, entity: Entity) -> Entity {
        self.sides.of(entity).unwrap_or(entity)
    }

    #[inline]
    fn by_kind(&self, other: Entity, has_side: bool) -> Attitude {
        let Some(of_kind) = self.of_kind else { return Attitude::Neutral };
        let slot = (!of_kind.by_kind.is_empty()).then(|| self.entities.slot(other)).flatten();
        let by_tag = slot.and_then(|slot| of_kind.by_kind[self.entities.kind_id(slot).index()]);
        by_tag.unwrap_or(if has_side { of_kind.other_sides } else { Attitude::Neutral })
    }
}
