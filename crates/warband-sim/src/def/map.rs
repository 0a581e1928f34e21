//! Maps, and places on them.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Number;

/// The ground.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MapDef {
    /// Open ground of this width and height, from 1 to 1,000,000 units. It has no cells, so any scale suits it.
    Open([Number; 2]),
    /// A generated landscape.
    Generate(LandscapeDef),
    /// Rows of text, a character for each cell.
    Rows(Vec<String>),
    /// A Moving AI file, relative to the scenario.
    File(String),
}

/// Open ground with outcrops of rock and patches of swamp.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LandscapeDef {
    /// Columns, from 1 to 8,192. 128 by default.
    pub width: Option<Number>,
    /// Rows, from 1 to 8,192. The same as the width by default.
    pub height: Option<Number>,
    /// The same seed gives the same map, whatever the run's seed.
    pub seed: u64,
    /// The share of cells that are wall, from 0 to 1. 0.15 by default.
    pub obstacles: Option<Number>,
    /// The share of cells that are swamp, from 0 to 1.
    pub swamp: Option<Number>,
    /// The rough width of an obstacle, in cells, from 1. 12 by default.
    pub feature_size: Option<Number>,
    /// Whether the map is the same after a half turn.
    pub symmetric: bool,
}

/// A named position.
#[derive(Clone, Copy, Debug)]
pub enum PlaceDef {
    /// `[x, y]` as fractions of the map, snapped to its largest connected region.
    Fraction([Number; 2]),
    /// `{"exactly": [x, y]}` in world units.
    Exactly([Number; 2]),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExactPlace {
    exactly: [Number; 2],
}

struct PlaceVisitor;

impl<'de> Visitor<'de> for PlaceVisitor {
    type Value = PlaceDef;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[x, y] as fractions of the map, or {\"exactly\": [x, y]}")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<PlaceDef, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(parts)).map(PlaceDef::Fraction)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<PlaceDef, A::Error> {
        ExactPlace::deserialize(MapAccessDeserializer::new(keys)).map(|exact| PlaceDef::Exactly(exact.exactly))
    }
}

impl<'de> Deserialize<'de> for PlaceDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlaceVisitor)
    }
}

impl JsonSchema for PlaceDef {
    fn schema_name() -> Cow<'static, str> {
        "Place".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let pair = generator.subschema_for::<[Number; 2]>();
        json_schema!({
            "description": "[x, y] as fractions of the map, or {\"exactly\": [x, y]} in world units.",
            "anyOf": [pair, {"type": "object", "properties": {"exactly": pair}, "additionalProperties": false}],
        })
    }
}
