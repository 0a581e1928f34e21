//! Every change to the tree: recruiting, merging, splitting, leaders, roles and targets.

mod handlers;
mod recruit_pool;
mod recruitment;
mod reorganise;
mod review;
mod roles_and_targets;
mod shared_memory;
mod system;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Problems, Schedule, Scratch, Tick, Vec2};
use warband_expr::Vocabulary;
use warband_utility::Curves;
use warband_world::{KindId, Rules, Ticket};

pub use self::handlers::{SquadHandlers, SquadIntent};
pub use self::recruitment::Recruitment;
use self::reorganise::{PendingSquad, SquadChange};
pub use self::system::SquadChanges;
use crate::CommandDef;
use crate::command::CommandRulesByKind;

/// The system that organises squads as their kinds' `command` says, and as handlers and the game ask.
#[derive(Clone, Default)]
pub struct Squads {
    commands: Arc<CommandRulesByKind>,
    schedule: SquadSchedule,
    /// The squads that the engine has been asked to spawn. It is empty between calls of this system.
    pending: Scratch<VecDeque<PendingSquad>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct SquadSchedule {
    reviews: Schedule,
    exchanges: Schedule,
    /// How many squads have been made.
    made: u64,
    /// The requests for members and squads that each owner has yet to deal with.
    recruit_queues: BTreeMap<Entity, RecruitQueue>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RecruitQueue {
    due: Tick,
    requests: Vec<RecruitRequest>,
    /// How far the raising of squads has come, while it goes on.
    raising: Option<RaiseProgress>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct RaiseProgress {
    /// Which of the owner's `raises` is being formed.
    raise: u32,
    /// The members below this rank have yet to be tried as the start of a squad. Going downwards skips nobody when
    /// the last member fills a gap.
    rank: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct RecruitRequest {
    need: SquadNeed,
    /// What its bids for members are multiplied by.
    weight: f32,
    /// The call that waits for it.
    ticket: Option<Ticket>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum SquadNeed {
    /// A new squad of the kind with this name, near a place or anywhere.
    Squad(Name, Option<Vec2>),
    /// Members for a squad.
    Members(Entity),
    /// A squad for this one to join.
    Merger(Entity),
}

impl Squads {
    /// Adds the handlers `recruit`, `reinforce`, `merge`, `split`, `disband`, `join` and `enlist`.
    pub fn declare<'a>(commands: impl IntoIterator<Item = &'a CommandDef>, vocabulary: &mut Vocabulary) {
        vocabulary.list(
            "notice",
            [
                "squad_formed",
                "squad_reinforced",
                "squad_merged",
                "squad_split",
                "squad_disbanded",
                "leader_chosen",
                "leader_lost",
                "role_assigned",
            ],
        );
        let roles = commands.into_iter().flat_map(|def| def.roles.keys().map(String::as_str));
        vocabulary.list("squad role", roles.chain(["none"]));
        handlers::declare(vocabulary);
    }

    /// Checks a kind's `command`.
    pub fn compile(
        &mut self,
        kind: KindId,
        def: &CommandDef,
        rules: &mut Rules,
        curves: &Curves,
        problems: &mut Problems,
    ) {
        let commands = Arc::get_mut(&mut self.commands).expect("commands are compiled before they are shared");
        commands.add(kind, def, rules, curves, problems);
    }

    /// Whether squads of a kind can be recruited.
    pub fn has_composition(&self, kind: KindId) -> bool {
        self.commands.of(kind).is_some_and(|command| !command.composition.is_empty())
    }
}
