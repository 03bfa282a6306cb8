//! Runs a whole generation as one batch for each period.

use std::sync::Mutex;

use dsl::plan::Rows;
use vm::record::Totals;

use super::candidate::Candidate;
use crate::engine::threads;
use crate::settings::Resolved;
use crate::{Market, Progress, Result};
use engine::{EngineError, Resident, Runtime};

/// For each period, the sums of every row of every candidate.
pub(super) fn totals(
    market: &Market,
    children: &[Candidate],
    periods: &[Resolved],
    progress: &Progress,
) -> Result<Vec<Vec<Totals>>> {
    let parts = market.parts();
    if parts.is_empty() {
        // The reference engine shares nothing between strategies.
        let one = |c: &Candidate, period| {
            market.totals(c.strategy.program(), &c.values, c.rows, period, progress)
        };
        let all = |period| children.iter().map(|c| one(c, period)).collect::<Result<Vec<_>>>();
        return periods.iter().map(|period| Ok(all(period)?.concat())).collect();
    }
    let warmup = periods[0].warmup;
    let batch: Vec<_> = children
        .iter()
        .map(|c| Rows::of(c.strategy.program(), &c.values, c.rows, warmup))
        .collect();
    let run = |callers: Vec<(&Runtime, &Resident)>| {
        let mut totals = vec![Vec::new(); periods.len()];
        // Latest period first: it takes longest, as its indicators read all the earlier bars.
        let waiting = Mutex::new(totals.iter_mut().zip(periods).rev());
        let next = || waiting.lock().ok()?.next();
        let work = |(runtime, resident): (&Runtime, &Resident)| -> Result<(), EngineError> {
            while let Some((totals, period)) = next() {
                *totals = runtime.totals(resident, &batch, &period.terms, progress)?;
            }
            Ok(())
        };
        threads::each(callers, work).map(|()| totals)
    };
    // A call plans on one thread, so several at once keep a GPU busy.
    let turns = (0..periods.len())
        .flat_map(|turn| parts.iter().filter(move |(runtime, _)| turn < runtime.calls_at_once()));
    let callers: Vec<_> = turns.take(periods.len()).copied().collect();
    let is_crowded = callers.len() > parts.len();
    match run(callers) {
        Err(EngineError::OutOfMemory(_)) if is_crowded => Ok(run(parts)?),
        totals => Ok(totals?),
    }
}
