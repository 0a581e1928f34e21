//! Plain exhaustive scoring: the definition of what the batch scorer must give.

use warband_expr::{Contexts, Reader, Scope};

use crate::{ActionSet, ChosenAction, Round, Templates, weighted_choice};

impl ActionSet {
    /// Scores every candidate of the agent in `row` that no [`Exclusion`](crate::Exclusion) forbids, one by one, in the order that
    /// breaks ties.
    ///
    /// Unlike a choice that was made, these may have a score of 0.
    pub fn candidates(
        &self,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
        row: usize,
    ) -> Vec<ChosenAction> {
        let agent = round.agents[row];
        let bars = round.bars_of(row);
        let mut found = Vec::new();
        let mut consider = |template, priority, context, extra| {
            if !bars.iter().any(|bar| bar.forbids(template, &context)) {
                let score = templates.score(template, priority, reader, &Scope::new(agent, context), &[]);
                found.push(ChosenAction { template, score, context, extra });
            }
        };
        for &template in self.templates() {
            Contexts::with_spare(|contexts| {
                templates.fetch(template, reader, &Scope::of(agent), contexts);
                contexts.iter().for_each(|context| consider(template, templates.priority(template), context, None));
            });
        }
        for index in round.first_extra(row)..round.first_extra(row + 1) {
            let extra = &round.extras[index];
            consider(extra.template, extra.priority, extra.context, Some(index as u32));
        }
        found
    }

    /// What the agent in `row` chooses, found with no pruning. [`Scorer`](crate::Scorer) gives the same bits.
    pub fn decide_plainly(
        &self,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
        row: usize,
    ) -> Option<ChosenAction> {
        let candidates = self.candidates(templates, reader, round, row);
        let possible = candidates.into_iter().filter(|candidate| candidate.score > 0.0);
        let best = possible.clone().reduce(|best, next| if next.score > best.score { next } else { best })?;
        let Some(share) = self.share_of_best() else { return Some(best) };
        let timed = possible.filter(|candidate| candidate.score >= best.score * share).map(|candidate| {
            let scope = Scope::new(round.agents[row], candidate.context);
            (weighted_choice::random_key(templates.get(candidate.template), candidate.score, reader, &scope), candidate)
        });
        timed.reduce(|first, next| if next.0 < first.0 { next } else { first }).map(|(_, candidate)| candidate)
    }
}
