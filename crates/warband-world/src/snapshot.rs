//! How saved state finds its definitions again, in specs that may have changed.

use hashbrown::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use warband_core::{Name, Random};
use warband_expr::Word;
use warband_utility::TemplateId;

use crate::{Channel, Handler, KindId, Rules};

/// State as bytes that are the same on every target. It must hold no NaN and no hash table.
pub fn encode(state: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(state).expect("state is plain data")
}

/// The state that [`encode`] wrote.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    match postcard::take_from_bytes(bytes) {
        Ok((state, [])) => Ok(state),
        Ok(_) => Err("it has bytes left over".to_owned()),
        Err(error) => Err(format!("it cannot be decoded ({error})")),
    }
}

/// Upgrades a section whose layout 2 is its layout 1 with a list at the end.
pub(crate) fn append_empty_list(layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
    match layout {
        1 => Ok([saved, &encode(&Vec::<()>::new())].concat()),
        _ => Err(format!("there never was a layout {layout}")),
    }
}

/// The names behind the numbers in a snapshot.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedNames {
    actions: Vec<SavedAction>,
    kinds: Vec<String>,
    channels: Vec<String>,
    others: Vec<String>,
    /// See [`Rules::keep_time`].
    times: Vec<(u64, u64)>,
}

pub(crate) fn time_key(of: Name, key: &str) -> u64 {
    Random::new(of.key()).with(Name::new(key).key()).bits()
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedAction {
    name: String,
    channel: u8,
    shape: u64,
    /// The handler of each call.
    handlers: Vec<String>,
}

impl SavedNames {
    /// The version of its bytes in a snapshot.
    pub const LAYOUT: u32 = 2;

    /// Turns what was saved in an earlier layout into the layout after it.
    pub fn upgrade(layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        append_empty_list(layout, saved)
    }

    /// The names of these rules.
    pub fn of(rules: &Rules) -> Self {
        let text = |name| rules.program.text(name).unwrap_or_default().to_owned();
        let entry = |action: &crate::Action| SavedAction {
            name: text(action.name),
            channel: action.channel.index,
            shape: action.shape,
            handlers: action.handlers.iter().map(|handler| text(handler.name)).collect(),
        };
        Self {
            actions: rules.actions.iter().map(entry).collect(),
            kinds: rules.kinds.iter().map(|kind| kind.name.clone()).collect(),
            channels: rules.channels.clone(),
            others: rules.lasting_names.clone(),
            times: rules.times.clone(),
        }
    }

    /// The channels, in order of number.
    pub fn channels(&self) -> Result<&[String], &'static str> {
        let distinct: std::collections::BTreeSet<_> = self.channels.iter().collect();
        let is_sound =
            self.channels.first().is_some_and(|first| first == "main") && distinct.len() == self.channels.len();
        is_sound.then_some(&self.channels[..]).ok_or("its channels are out of order")
    }

    /// Every name.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.actions
            .iter()
            .flat_map(|entry| entry.handlers.iter().chain([&entry.name]))
            .chain(self.kinds.iter().skip(1))
            .chain(&self.others)
    }
}

/// Turns the numbers in a snapshot into those of the rules in force. What is gone, or never was, is `None`.
pub struct Renumbering {
    actions: Vec<RenumberedAction>,
    /// Each kind's name, and its new number.
    kinds: Vec<(String, Option<KindId>)>,
    channels: Vec<Option<u8>>,
    /// The saved value of each time that has changed.
    former_times: HashMap<u64, u64>,
}

/// What has become of a saved action.
pub struct RenumberedAction {
    /// Its name.
    pub name: Name,
    /// Its new number, unless it is gone.
    pub template: Option<TemplateId>,
    /// Whether the running state of the old action suits the new one.
    pub carries_on: bool,
    /// The handler of each call that it had.
    pub handlers: Vec<Handler>,
}

impl Renumbering {
    /// Matches the saved names with those of `rules`.
    pub fn new(saved: &SavedNames, rules: &Rules) -> Self {
        let index_of = |name| rules.channels.iter().position(|known| known == name).map(|index| index as u8);
        let channels: Vec<_> = saved.channels.iter().map(index_of).collect();
        let handler = |name: &String| Handler {
            name: Name::new(name),
            // A handler that is gone was the game's, which is still told to stop it.
            address: rules.program.vocabulary().get(Word::Handler, name).map(|found| found.address).unwrap_or_default(),
        };
        let action = |entry: &SavedAction| {
            let name = Name::new(&entry.name);
            let template =
                rules.group(name).and_then(|group| group.iter().copied().find(|&id| rules.action(id).name == name));
            let channel = channels.get(usize::from(entry.channel)).copied().flatten();
            let suits = |new: &crate::Action| new.shape == entry.shape && Some(new.channel.index) == channel;
            let carries_on = template.is_some_and(|id| suits(rules.action(id)));
            RenumberedAction { name, template, carries_on, handlers: entry.handlers.iter().map(handler).collect() }
        };
        let times: HashMap<u64, u64> = rules.times.iter().copied().collect();
        let has_changed = |(key, time): &(u64, u64)| times.get(key).is_some_and(|new| new != time);
        Self {
            former_times: saved.times.iter().copied().filter(has_changed).collect(),
            actions: saved.actions.iter().map(action).collect(),
            kinds: saved.kinds.iter().map(|name| (name.clone(), rules.kind_named(Name::new(name)))).collect(),
            channels,
        }
    }

    /// What a time that snapshots [keep](Rules::keep_time) was, if it has changed.
    pub fn former_time(&self, of: Name, key: &str) -> Option<u64> {
        self.former_times.get(&time_key(of, key)).copied()
    }

    /// An action.
    pub fn template(&self, saved: TemplateId) -> Option<TemplateId> {
        self.action(saved)?.template
    }

    /// The saved and the new number of each action that is still there.
    pub fn templates(&self) -> impl Iterator<Item = (TemplateId, TemplateId)> + '_ {
        (0..).map(TemplateId).zip(&self.actions).filter_map(|(saved, action)| Some((saved, action.template?)))
    }

    /// Has a saved action stop wherever it is running.
    pub fn redefine(&mut self, saved: TemplateId) {
        self.actions[saved.index()].carries_on = false;
    }

    /// A kind.
    pub fn kind(&self, saved: KindId) -> Option<KindId> {
        self.kinds.get(saved.index())?.1
    }

    /// The name of a kind that is gone.
    pub(crate) fn dropped_kind(&self, saved: KindId) -> Option<&str> {
        let (name, new) = self.kinds.get(saved.index())?;
        (new.is_none() && saved != KindId::NONE).then_some(name)
    }

    /// A channel. The engine keeps channels' numbers under new specs, so this only tells whether there was one.
    pub fn channel(&self, saved: Channel) -> Option<Channel> {
        Some(Channel { index: (*self.channels.get(usize::from(saved.index))?)?, ..saved })
    }

    /// All that is known of a saved action.
    pub fn action(&self, saved: TemplateId) -> Option<&RenumberedAction> {
        self.actions.get(saved.index())
    }
}
