//! Claude's part in a search. It is shown sources and their fitness, and nothing else.

use std::collections::HashSet;

use super::candidate::Candidate;
use super::{Search, Spent, admit};
use crate::claude::{Conversation, prompt};
use crate::error::{Result, input};
use crate::{Claude, ClaudeError, Strategy};

/// The fittest of so many families are shown.
const SHOWN: usize = 3;
const WANTED: usize = 5;
/// Every series in a batch keeps as many bars as the longest window, so one could exhaust memory.
const LONGEST_WARMUP: u32 = 10_000;

/// What came of [`Search::consult`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Advice {
    /// How many untried strategies will join the next generation.
    pub strategies: usize,
    /// What went wrong, if anything did. The search can go on.
    pub fault: Option<ClaudeError>,
}

impl Search<'_> {
    /// After `every` so many generations, asks for strategies unlike the present best.
    ///
    /// It does nothing at other times, a second time for one generation, after the last, or once
    /// the search has made `budget` calls in all.
    pub fn consult(&mut self, claude: &Claude, every: usize, budget: u64) -> Option<Advice> {
        let (done, state) = (self.state.generations.len(), &self.state);
        let calls = budget.saturating_sub(state.spent.calls);
        if !done.is_multiple_of(every) || state.asked_after == done || self.is_done() || calls == 0
        {
            return None;
        }
        let mut families = HashSet::new();
        let best = state.survivors.iter().filter(|member| families.insert(&member.family));
        let best: Vec<_> = best.take(SHOWN).map(|m| (&m.source[..], m.fitness)).collect();
        let has_volume = self.split.market.bars().volume().is_some();
        let request = prompt::rivals(&best, WANTED, has_volume, self.options.min_trades);

        let check = |new: &Strategy| check_warmup(&admit(&self.split, new, &self.options)?);
        let (progress, spent) = (self.options.progress.clone(), Spent::default());
        let mut conversation =
            Conversation { wanted: WANTED, calls, check: &check, progress, spent };
        let (offered, fault) = claude.draft(request, &mut conversation);
        let (spent, mut keys) = (conversation.spent, HashSet::new());
        let is_new = |new: &&Strategy| {
            admit(&self.split, new, &self.options)
                .is_ok_and(|new| !state.tried.contains(&new.key) && keys.insert(new.key))
        };
        let offered = offered.iter().filter(is_new).take(self.options.population);
        self.state.offered = offered.map(|new| new.source().into()).collect();
        self.state.spent.add(spent);
        // A resumed search asks again what was broken off.
        if fault != Some(ClaudeError::Cancelled) {
            self.state.asked_after = done;
        }
        Some(Advice { strategies: self.state.offered.len(), fault })
    }
}

fn check_warmup(new: &Candidate) -> Result<()> {
    let warmups = (0..new.rows).map(|row| new.strategy.program().warmup(new.row(row)));
    match warmups.max() {
        Some(bars) if bars > LONGEST_WARMUP => Err(input!(
            "{} needs {bars} bars to warm up, and may need {LONGEST_WARMUP}; shorten its windows",
            new.strategy.name()
        )),
        _ => Ok(()),
    }
}
