use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_core::{Config, Name, Problem, Problems, Tick};
use warband_expr::{Address, Program};
use warband_utility::{ActionSet, TemplateId, Templates};

/// A kind of brain or of object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KindId(pub u32);

impl KindId {
    /// The kind of free slots, and of entities whose own kind has gone from the specs. It does nothing.
    pub const NONE: Self = Self(0);

    /// The kind's place in [`Rules::kinds`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// One of an agent's lines of activity. Each has its own winner and tracker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(C)]
pub struct Channel {
    /// The channel's place in [`Rules::channels`].
    pub index: u8,
    /// 0 for the channel itself, and one more for each action that runs inside another.
    pub depth: u8,
}

impl Channel {
    /// `main`.
    pub const MAIN: Self = Self { index: 0, depth: 0 };

    /// Where the actions run that an action on this channel opens, unless they would nest too deep.
    pub fn nested(self) -> Option<Self> {
        const MAX_DEPTH: u8 = 8;
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }
}

/// A registered handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// Its name.
    pub name: Name,
    /// Who runs it.
    pub address: Address,
}

/// What an ActionTemplate does once it is chosen.
#[derive(Debug)]
pub struct Action {
    /// Its name.
    pub name: Name,
    /// The channel that it competes on.
    pub channel: Channel,
    /// The handler of each call in its behaviour.
    pub handlers: Vec<Handler>,
    /// A hash that is the same for behaviours whose running states are laid out alike.
    pub shape: u64,
    /// Ticks between runs of the behaviour, 1 or more.
    pub period: Tick,
    /// Ticks between askings of the conditions in its behaviour, 1 or more.
    pub recheck: Tick,
    /// Ticks without progress after which it fails.
    pub timeout: Tick,
    /// Ticks after it stops in which it cannot be chosen.
    pub cooldown: Tick,
    /// Ticks after a first failure in which it is not tried again.
    pub backoff: Tick,
    /// What its score is multiplied by for a rival to beat, 1 or more.
    pub hold: f32,
    /// Whether the behaviour starts over when it ends, instead of ending the action.
    pub repeat: bool,
    /// Whether it competes only when it is offered with a priority, as a plan's step is.
    pub step_only: bool,
}

/// A kind of brain or of object.
#[derive(Default)]
pub struct Kind {
    /// Its name.
    pub name: String,
    /// The names of its tags. The first is its own name.
    pub tags: Vec<Name>,
    /// The names of the senses that it begins with.
    pub senses: Vec<Name>,
    /// Ticks between decisions. `None` if it makes none.
    pub think: Option<Tick>,
    /// Whether the game keeps each one's position, footprint and side as they are.
    pub is_still: bool,
    /// Its own actions, in the order that breaks ties, with those that are only steps of plans.
    pub actions: Vec<TemplateId>,
    /// Its own actions as the scorer takes them, for each channel that has any, in order of channel.
    pub sets: Vec<(Channel, ActionSet)>,
    /// What the scorer takes for the other channels.
    pub no_actions: Option<ActionSet>,
}

impl Kind {
    /// Whether it has this tag.
    #[inline]
    pub fn has_tag(&self, tag: Name) -> bool {
        self.tags.contains(&tag)
    }

    /// What it scores on a channel, if it is a brain.
    pub fn set(&self, channel: Channel) -> Option<&ActionSet> {
        self.sets.iter().find(|(known, _)| *known == channel).map(|(_, set)| set).or(self.no_actions.as_ref())
    }
}

/// The checked definitions that every system shares.
pub struct Rules {
    /// The settings that they were compiled for.
    pub config: Config,
    /// Every expression.
    pub program: Program,
    /// How each action is scored.
    pub templates: Templates,
    /// How each action runs, by [`TemplateId`].
    pub actions: Vec<Action>,
    /// Each kind, by [`KindId`].
    pub kinds: Vec<Kind>,
    /// The channels' names.
    pub channels: Vec<String>,

    /// The actions that each name of an action or of a set stands for.
    groups: HashMap<Name, Vec<TemplateId>>,
    group_names: Vec<String>,
    pub(crate) lasting_names: Vec<String>,
    pub(crate) times: Vec<(u64, u64)>,
    kind_ids: HashMap<Name, KindId>,
}

impl Rules {
    /// The longest time that a spec may give, in seconds: about eleven days.
    pub const MAX_SECONDS: f32 = 1e6;

    /// Rules with no actions and no kinds.
    pub fn new(program: Program, config: Config) -> Self {
        Self {
            config,
            program,
            templates: Templates::default(),
            actions: Vec::new(),
            kinds: vec![Kind::default()],
            channels: vec!["main".to_owned()],

            groups: HashMap::new(),
            group_names: Vec::new(),
            lasting_names: Vec::new(),
            times: Vec::new(),
            kind_ids: HashMap::new(),
        }
    }

    /// How an action runs.
    #[inline]
    pub fn action(&self, template: TemplateId) -> &Action {
        &self.actions[template.index()]
    }

    /// A kind.
    #[inline]
    pub fn kind(&self, kind: KindId) -> &Kind {
        &self.kinds[kind.index()]
    }

    /// Interns a name that snapshots keep, so that a notice can still be put in words when new specs lack it.
    pub fn lasting_name(&mut self, text: &str) -> Name {
        self.lasting_names.push(text.to_owned());
        self.program.name(text)
    }

    /// Has snapshots keep one of a definition's times, in ticks or as a hash, so that a restore can tell that it has
    /// [changed](crate::Renumbering::former_time).
    pub fn keep_time(&mut self, of: Name, key: &str, time: u64) {
        self.times.push((crate::snapshot::time_key(of, key), time));
    }

    /// Adds a kind.
    pub fn add_kind(&mut self, kind: Kind) -> KindId {
        let id = KindId(self.kinds.len() as u32);
        self.kind_ids.insert(self.program.name(&kind.name), id);
        self.kinds.push(kind);
        id
    }

    /// The kind with this name.
    pub fn kind_named(&self, name: Name) -> Option<KindId> {
        self.kind_ids.get(&name).copied()
    }

    /// The kind with this name, or a problem that suggests the nearest.
    pub fn find_kind(&self, name: &str) -> Result<KindId, Problem> {
        let known = || self.kinds[1..].iter().map(|kind| kind.name.as_str());
        self.kind_named(Name::new(name)).ok_or_else(|| Problem::unknown("brain or object", name, known()))
    }

    /// Lets a name stand for one action, or for a set of them.
    pub fn add_group(&mut self, name: &str, actions: Vec<TemplateId>) {
        self.groups.insert(self.program.name(name), actions);
        self.group_names.push(name.to_owned());
    }

    /// The actions that the name of an action or of a set stands for.
    pub fn group(&self, name: Name) -> Option<&[TemplateId]> {
        self.groups.get(&name).map(Vec::as_slice)
    }

    /// The actions that a name stands for, or a problem that suggests the nearest.
    pub(crate) fn find_group(&self, name: &str) -> Result<&[TemplateId], Problem> {
        let unknown = || Problem::unknown("action or set", name, self.group_names.iter().map(String::as_str));
        self.group(Name::new(name)).ok_or_else(unknown)
    }

    /// The actions that a list of names of actions and sets stands for, each once. The list is at `key`.
    pub fn resolve(&self, key: &str, names: &[String], problems: &mut Problems) -> Vec<TemplateId> {
        let found = problems.at(key, |problems| {
            let find = |(index, name): (usize, &String)| problems.take(index, self.find_group(name));
            names.iter().enumerate().filter_map(find).flatten().copied().collect::<indexmap::IndexSet<_>>()
        });
        found.into_iter().collect()
    }

    /// The channel of this name, which is added if it is new.
    pub fn channel(&mut self, name: &str) -> Result<Channel, Problem> {
        let index = self.channels.iter().position(|known| known == name).unwrap_or(self.channels.len());
        let index = u8::try_from(index).map_err(|_| Problem::new("specs may name at most 256 channels"))?;
        if usize::from(index) == self.channels.len() {
            self.channels.push(name.to_owned());
        }
        Ok(Channel { index, depth: 0 })
    }

    /// The seconds found at `key` as ticks, with a problem noted if they are negative or too many.
    pub fn ticks(&self, key: &str, seconds: f32, problems: &mut Problems) -> Tick {
        self.config.rate.ticks(problems.in_range(key, seconds, 0.0, Self::MAX_SECONDS))
    }
}
