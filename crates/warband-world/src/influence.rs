//! Influence maps that entities stamp, one for each side.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Problem, Problems, Slot, Tick, Type, Value, Vec2, math};
use warband_expr::{Accepts, Contexts, Expr, Filtered, Formula, Names, Query, Scope, Signature, Vocabulary, Word};
use warband_space::{Grid, InfluenceMap, Layer, Spread};

use crate::map::{nearest_open_ground, spot_params, spots};
use crate::{Rules, System, SystemId, SystemInputs, WorldMap, WorldReader, decode, encode};

const OWN: u32 = 0;
const RIVAL: u32 = 1;
const ALL: u32 = 2;

/// A number over the map, such as threat, control or value, that entities give off. Each side has its own.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InfluenceDef {
    /// The tag of those that give it off.
    pub from: String,
    /// How much each gives off. 1 by default.
    pub amount: Formula,
    /// The share that reaches the next block, from 0 to 1. 0.8 by default.
    pub spread: f32,
    /// The share that fades in each period, from 0 to 1. 0.1 by default.
    pub decay: f32,
    /// The side of a block, in cells, from 1. 8 by default.
    pub block: u16,
    /// Seconds in which every source is stamped once and it spreads by one block. 1 by default.
    pub period: f32,
}

impl Default for InfluenceDef {
    fn default() -> Self {
        let Spread { spread, decay } = Spread::default();
        Self { from: String::new(), amount: 1.0.into(), spread, decay, block: 8, period: 1.0 }
    }
}

/// A checked [`InfluenceDef`].
struct InfluenceRule {
    name: Name,
    from: Name,
    amount: Expr,
    spread: Spread,
    /// The side of a block and the period, which cannot change once a map is made.
    scale: (u16, Tick),
}

/// One influence map, with a layer for each side.
#[derive(Clone, Serialize, Deserialize)]
struct SideLayers {
    scale: (u16, Tick),
    map: InfluenceMap,
    layers: BTreeMap<Entity, Layer>,
}

impl SideLayers {
    fn remove(&mut self, side: Entity) {
        if self.layers.remove(&side).is_some() {
            self.map.remove_layer(&side.to_string());
            self.layers.retain(|side, layer| self.map.layer(&side.to_string()).map(|new| *layer = new).is_some());
        }
    }
}

/// What one entity adds to one influence map in this tick.
pub struct InfluenceStamp {
    rule: usize,
    side: Entity,
    at: Vec2,
    amount: f32,
}

/// The system that keeps influence maps. It needs a map.
#[derive(Clone, Default)]
pub struct InfluenceMaps {
    rules: Arc<Vec<InfluenceRule>>,
    maps: BTreeMap<Name, SideLayers>,
}

impl InfluenceMaps {
    /// Adds the inputs `influence`, `rival_influence` and `total_influence`, and the fetcher `front`.
    pub fn declare(defs: &IndexMap<String, InfluenceDef>, vocabulary: &mut Vocabulary) {
        vocabulary.list("influence", defs.keys().map(String::as_str));
        for (name, index) in [("influence", OWN), ("rival_influence", RIVAL), ("total_influence", ALL)] {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::InfluenceMaps.source(), index, Type::Number),
                |signature| {
                    signature.param("name", Accepts::name("influence")).param("place", Type::Position);
                },
            );
        }
        vocabulary.stock(Word::Fetcher, "front", Signature::new(SystemId::InfluenceMaps.source(), 0), |signature| {
            spot_params(signature).param("influence", Accepts::name("influence"));
        });
    }

    /// Checks the definitions.
    pub fn compile(defs: &IndexMap<String, InfluenceDef>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let mut compile = |name: &str, def: &InfluenceDef, problems: &mut Problems| {
            if def.block == 0 {
                problems.report_at("block", Problem::new("`block` must be 1 or more"));
            }
            InfluenceRule {
                name: rules.program.name(name),
                from: problems.take("from", rules.program.vocabulary().name("tag", &def.from)).unwrap_or_default(),
                amount: rules.program.compile("amount", &def.amount, Type::Number, Names::AGENT, problems),
                spread: Spread {
                    spread: problems.in_range("spread", def.spread, 0.0, 1.0),
                    decay: problems.in_range("decay", def.decay, 0.0, 1.0),
                },
                scale: (def.block, rules.ticks("period", def.period, problems).max(1)),
            }
        };
        let all = defs.iter().map(|(name, def)| problems.at(name, |problems| compile(name, def, problems)));
        Self { rules: Arc::new(all.collect()), ..Self::default() }
    }

    /// Forgets everything, as when the map is replaced.
    pub fn clear(&mut self) {
        self.maps.clear();
    }

    /// The names of the influences, each with the side of its blocks in cells.
    pub fn names(&self) -> impl Iterator<Item = (Name, u16)> + '_ {
        self.rules.iter().map(|rule| (rule.name, rule.scale.0))
    }

    /// Each side's influence of this name at a point in the grid's coordinates, in order of side.
    pub fn at(&self, name: Name, point: Vec2) -> impl Iterator<Item = (Entity, f32)> + '_ {
        self.maps
            .get(&name)
            .into_iter()
            .flat_map(move |sides| sides.layers.iter().map(move |(&side, &layer)| (side, sides.map.get(layer, point))))
    }

    /// Adds the stamps, and spreads and fades each map by one tick.
    pub fn update(&mut self, stamps: &mut Vec<InfluenceStamp>, map: &WorldMap) {
        let Some(surface) = map.grid().map(Grid::foot) else { return };
        for rule in self.rules.iter() {
            let (block, period) = rule.scale;
            let fresh = || SideLayers {
                scale: rule.scale,
                map: InfluenceMap::new(surface, block, period),
                layers: BTreeMap::new(),
            };
            self.maps.entry(rule.name).or_insert_with(fresh);
        }
        for InfluenceStamp { rule, side, at, amount } in stamps.drain(..).filter(|it| it.amount.abs() > 0.0) {
            let InfluenceRule { name, spread, .. } = self.rules[rule];
            if let Some(SideLayers { map, layers, .. }) = self.maps.get_mut(&name) {
                let layer = *layers.entry(side).or_insert_with(|| map.add_layer(&side.to_string(), spread));
                map.stamp(layer, at, amount);
            }
        }
        for sides in self.maps.values_mut() {
            sides.map.update(surface);
            while let Some((&side, _)) = sides.layers.iter().find(|&(_, &layer)| sides.map.has_faded(layer)) {
                sides.remove(side);
            }
        }
    }

    /// Drops the influence of a side that is being despawned.
    pub fn despawned(&mut self, side: Entity) {
        self.maps.values_mut().for_each(|sides| sides.remove(side));
    }

    /// Restores what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], map: &WorldMap) -> Result<(), String> {
        let mut maps: BTreeMap<Name, SideLayers> = decode(saved)?;
        for rule in self.rules.iter() {
            if let Some(mut sides) = maps.remove(&rule.name).filter(|sides| sides.scale == rule.scale) {
                if !map.grid().is_some_and(|grid| sides.map.fits(grid.foot(), rule.scale.0)) {
                    return Err("an influence does not fit the map".to_owned());
                }
                // Making the missing layers would let a few bytes take any amount of memory.
                if sides.layers.keys().any(|side| sides.map.layer(&side.to_string()).is_none()) {
                    return Err("an influence lacks a side's layer".to_owned());
                }
                sides.layers.keys().for_each(|side| _ = sides.map.add_layer(&side.to_string(), rule.spread));
                self.maps.insert(rule.name, sides);
            }
        }
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Reads the sources whose turn it is in this tick.
    pub fn read_sources(&self, reader: &WorldReader<'_>, stamps: &mut Vec<InfluenceStamp>) {
        if reader.map.grid().is_none() {
            return;
        }
        let WorldReader { entities, proximity, .. } = reader;
        for (index, rule) in self.rules.iter().enumerate() {
            let period = rule.scale.1;
            let due =
                (reader.now % period..entities.roster().entities().len() as u32).step_by(period as usize).map(Slot);
            let sources = due.filter(|&slot| entities.kind(slot).has_tag(rule.from)).map(|slot| entities.entity(slot));
            stamps.extend(sources.map(|source| InfluenceStamp {
                rule: index,
                side: proximity.side(source, reader),
                at: reader.map.transform().to_grid(reader.position_of(source)),
                amount: reader.number(rule.amount, &Scope::of(source)),
            }));
        }
    }
}

impl SystemInputs for InfluenceMaps {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let own = reader.proximity.side(args[0].id(), reader);
        let name = args[1].name();
        let place = reader.map.transform().to_grid(args[2].position());
        let value = match (index, self.maps.get(&name)) {
            _ if place.is_missing() || reader.map.grid().is_none() => f32::NAN,
            (OWN, sides) => sides.and_then(|sides| Some(sides.map.get(*sides.layers.get(&own)?, place))).unwrap_or(0.0),
            (RIVAL, _) => {
                self.at(name, place).filter(|&(side, _)| side != own).map(|(_, value)| value).fold(0.0, math::max)
            }
            _ => self.at(name, place).fold(0.0, |sum, (_, value)| sum + value),
        };
        value.into()
    }

    fn fetch(&self, _: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let mut found = Vec::new();
        let own = reader.proximity.side(query.agent(), reader);
        if let (Some(grid), Some(sides)) = (reader.map.grid(), self.maps.get(&query.args().at(3).name()))
            && let Some(&ours) = sides.layers.get(&own)
        {
            let transform = reader.map.transform();
            let from = nearest_open_ground(grid.foot(), transform.to_grid(query.centre()));
            let spots = spots(query, transform, 128.0, 256.0 * f32::from(sides.scale.0));
            for (_, &theirs) in sides.layers.iter().filter(|&(&side, _)| side != own) {
                sides.map.front_line(grid.foot(), [ours, theirs], from, &spots, &mut found);
                out.extend(found.iter().map(|&spot| transform.to_world(spot)));
            }
        }
        Filtered::No
    }
}

impl System for InfluenceMaps {
    fn id(&self) -> SystemId {
        SystemId::InfluenceMaps
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.maps)
    }
}
