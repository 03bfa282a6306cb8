//! The trades of many rows at once, handed over tile by tile so that no log is held whole.

use bytemuck::Zeroable;
use dsl::plan::{Request, Rows};
use rayon::prelude::*;
use vm::broker::{LOG_START, Logged, Replay};
use vm::record::{Terms, Totals, Trade};

use crate::batch::ArenaSlot;
use crate::{Resident, Result, Runtime, Watch};

impl Runtime {
    /// Gives each row's totals. `each` gets every trade of a row in order, with that row's own
    /// of the `followers`. Different rows are followed on different threads.
    pub fn follow<F: Send>(
        &self,
        resident: &Resident,
        rows: &Rows,
        terms: &Terms,
        watch: &dyn Watch,
        followers: &mut [F],
        each: impl Fn(&mut F, &Trade) + Sync,
    ) -> Result<Vec<Totals>> {
        let request = Request { trade: true, log: true, ..self.request(terms.to) };
        let (opens, mut totals) = (resident.bars().open(), vec![Totals::default(); rows.count]);
        self.in_batches(resident, &[*rows], request, ArenaSlot::Main, |run| {
            let followers = &mut followers[run.rows.clone()];
            let mut logs = vec![Vec::new(); followers.len()];
            run.tiles(terms, watch, |run, _| {
                for (&id, log) in run.plan.logs.iter().zip(&mut logs) {
                    let mut count = [0u32];
                    run.scratch(id, 0, &mut count)?;
                    log.resize(count[0] as usize, Logged::zeroed());
                    if !log.is_empty() {
                        run.scratch(id, LOG_START, log)?;
                    }
                }
                let replay = |(follower, log): (&mut F, &Vec<Logged>)| {
                    for &logged in log {
                        each(follower, &Replay::new(logged, terms, opens).trade);
                    }
                };
                self.install(|| followers.par_iter_mut().zip(&logs).for_each(replay));
                Ok(())
            })?;
            run.totals(&mut totals[run.rows.clone()])
        })?;
        Ok(totals)
    }
}
