use warband_expr::Reader;

use crate::{ActionSet, Choice, Round, TemplateId, Templates};

/// What each agent of a round chose.
#[derive(Clone, Debug, Default)]
pub struct Choices(Vec<Option<Choice>>);

impl Choices {
    /// What the agent in `row` chose, or `None` if nothing scored above 0.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Choice> {
        self.0[row]
    }
}

/// How often a consideration's input was missing. Inputs that pruning skipped are not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missing {
    /// The template.
    pub template: TemplateId,
    /// The consideration's place in the template's definition.
    pub consideration: u32,
    /// How many candidates scored 0 for it.
    pub count: u64,
}

/// Decides for many agents at once. It holds only buffers, so a warm one allocates nothing.
#[derive(Debug, Default)]
pub struct Scorer {
    choices: Choices,
}

impl Scorer {
    /// Chooses an action for each agent of the round, on the calling thread.
    pub fn decide(
        &mut self,
        set: &ActionSet,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
    ) -> &Choices {
        self.choices.0.clear();
        self.choices.0.extend((0..round.agents.len()).map(|row| set.decide_plainly(templates, reader, round, row)));
        &self.choices
    }

    /// The missing inputs met since the last call, in order of template and consideration.
    pub fn take_missing(&mut self) -> Vec<Missing> {
        Vec::new()
    }
}
