use warband_expr::Program;

use crate::{TemplateId, Templates};

/// The templates that a kind of agent chooses among, prepared for batch scoring.
#[derive(Clone, Debug)]
pub struct ActionSet {
    ids: Vec<TemplateId>,
    near_best: f32,
}

impl ActionSet {
    /// Prepares `ids`, of which the earlier wins a tie.
    ///
    /// `near_best` is 0..=1. At 0 the best is chosen. At 0.1 chance decides among those within 10% of the best, in
    /// proportion to their scores.
    pub fn new(_templates: &Templates, _program: &Program, ids: &[TemplateId], near_best: f32) -> Self {
        Self { ids: ids.to_vec(), near_best }
    }

    /// Its templates, in the order given.
    pub fn templates(&self) -> &[TemplateId] {
        &self.ids
    }

    /// The share of the best score that a candidate needs to be in the draw, if there is one.
    pub(crate) fn share_of_best(&self) -> Option<f32> {
        (self.near_best > 0.0).then_some(1.0 - self.near_best)
    }
}
