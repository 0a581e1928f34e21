use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problems, Tick};
use warband_world::Rules;

/// What messages of one topic do to those who get them.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TopicDef {
    /// Whether one makes its reader think at once. True by default.
    pub interrupts: bool,
    /// The stress that one adds if it interrupts, from 0 to 1. 0 by default.
    pub stress: f32,
    /// The fewest seconds that one stays in the inbox. It always stays for one decision. 0 by default.
    pub keep: f32,
}

impl Default for TopicDef {
    fn default() -> Self {
        Self { interrupts: true, stress: 0.0, keep: 0.0 }
    }
}

/// A kind's inbox.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InboxDef {
    /// How many messages it holds, from 1 to 4,096. 32 by default.
    pub capacity: u32,
}

impl Default for InboxDef {
    fn default() -> Self {
        Self { capacity: 32 }
    }
}

impl InboxDef {
    pub(super) fn check(self, problems: &mut Problems) -> Self {
        problems.in_range("capacity", self.capacity as f32, 1.0, 4096.0);
        self
    }
}

/// A checked [`TopicDef`].
#[derive(Clone, Copy)]
pub(super) struct Topic {
    pub(super) interrupts: bool,
    pub(super) stress: f32,
    pub(super) keep: Tick,
}

impl Topic {
    pub(super) const DEFAULT: Self = Self { interrupts: true, stress: 0.0, keep: 0 };

    pub(super) fn compile(def: &TopicDef, rules: &Rules, problems: &mut Problems) -> Self {
        Self {
            interrupts: def.interrupts,
            stress: problems.in_range("stress", def.stress, 0.0, 1.0),
            keep: rules.ticks("keep", def.keep, problems),
        }
    }
}
