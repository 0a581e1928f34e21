use warband_behavior::{Census, Numbered};
use warband_core::{Entity, Slot, Vec2};
use warband_expr::{Address, Lane, Reader};
use warband_space::Neighbours;

/// An entry's mask has this many bits for tags, then one for crowding, and then those for sides.
pub(super) const TAG_BITS: usize = 47;
pub(crate) const CROWDS: u64 = 1 << TAG_BITS;
const FIRST_SIDE_BIT: usize = TAG_BITS + 1;
const SIDE_BITS: usize = 64 - FIRST_SIDE_BIT;
/// The bit of every side for which there was none left.
const LATE_SIDES: u64 = 1 << 63;

/// Where the game's entities are in one tick.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) neighbours: Neighbours,
    /// By slot.
    positions: Vec<Vec2>,
    sides: Vec<Entity>,
    /// The sides that have a bit of their own, in order of bit.
    known_sides: Vec<Entity>,
}

impl Index {
    pub(super) fn rebuild(&mut self, reader: &Reader<'_>, masks: &[u64], side: Option<Address>) {
        let census = Census::of(reader);
        let entities = census.roster().entities();
        self.positions.resize(entities.len(), Vec2::MISSING);
        self.sides.resize(entities.len(), Entity::NONE);
        for (address, lane) in
            [(reader.program.position(), Lane::Positions(&mut self.positions)), (side, Lane::Ids(&mut self.sides))]
        {
            if let Some(address) = address {
                reader.source(address).attributes(address.index, entities, reader, lane);
            }
        }
        let Self { neighbours, positions, sides, known_sides } = self;
        known_sides.clear();
        let mut last = (Entity::NONE, 0);
        let rows =
            (0..).map(Slot).zip(entities).zip(positions.iter().zip(sides.iter())).filter(|((_, id), _)| id.is_games());
        neighbours.rebuild(rows.map(|((slot, &id), (&position, &side))| {
            if side != last.0 {
                last = (side, side_bit(known_sides, side));
            }
            (id, position, masks[census.kind_id(slot).index()] | last.1)
        }));
    }

    #[inline]
    pub(crate) fn position(&self, slot: Slot) -> Vec2 {
        self.positions.get(slot.index()).copied().unwrap_or(Vec2::MISSING)
    }

    /// The bits of every side but one, and whether they leave that one out for certain.
    #[inline]
    pub(super) fn other_sides(&self, own: Entity) -> (u64, bool) {
        let all = u64::MAX << FIRST_SIDE_BIT;
        match self.known_sides.iter().position(|&side| side == own) {
            Some(index) => (all & !(1 << (FIRST_SIDE_BIT + index)), true),
            None => (all, self.known_sides.len() < SIDE_BITS - 1),
        }
    }
}

fn side_bit(known: &mut Vec<Entity>, side: Entity) -> u64 {
    if side == Entity::NONE {
        return 0;
    }
    if !known.contains(&side) && known.len() < SIDE_BITS - 1 {
        known.push(side);
    }
    known.iter().position(|&other| other == side).map_or(LATE_SIDES, |index| 1 << (FIRST_SIDE_BIT + index))
}
