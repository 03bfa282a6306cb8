//! The fills of many rows at once, handed over tile by tile so that no log is held whole.

use bytemuck::Zeroable;
use dsl::plan::{Request, Rows};
use rayon::prelude::*;
use vm::job::words_of;
use vm::log::{LOG_SERIES, LOG_START};
use vm::record::{Fill, Terms, Totals};

use crate::batch::{ArenaSlot, Run};
use crate::{Resident, Result, Runtime, Watch};

/// The most fills that are copied to the host at once, unless one row of a tile has more.
const PIECE: usize = 1 << 16;

impl Runtime {
    /// Gives each row's totals. `each` gets every fill of a row in order, with that row's own
    /// of the `followers`. Different rows are followed on different threads.
    pub fn follow<F: Send>(
        &self,
        resident: &Resident,
        rows: &Rows,
        terms: &Terms,
        watch: &dyn Watch,
        followers: &mut [F],
        each: impl Fn(&mut F, &Fill) + Sync,
    ) -> Result<Vec<Totals>> {
        let request = Request { trade: true, log: true, ..self.request(terms.to) };
        let (mut totals, mut fills) = (vec![Totals::default(); rows.count], Vec::new());
        self.in_batches(resident, &[*rows], request, ArenaSlot::Main, |run| {
            let followers = &mut followers[run.rows.clone()];
            run.tiles(terms, watch, |run, _| {
                let mut counts = vec![0u32; followers.len()];
                self.read_logs(run, 0, 0, 1, bytemuck::cast_slice_mut(&mut counts))?;
                let widest = counts.iter().fold(1, |most, &count| most.max(count as usize));
                let rows = (PIECE / widest).max(1);
                let pieces = followers.chunks_mut(rows).zip(counts.chunks(rows));
                for (first, (followers, counts)) in (0..).step_by(rows).zip(pieces) {
                    let width = counts.iter().fold(1, |most, &count| most.max(count as usize));
                    fills.resize(width * counts.len(), Fill::zeroed());
                    let words = width * words_of::<Fill>() as usize;
                    self.read_logs(
                        run,
                        first,
                        LOG_START,
                        words,
                        bytemuck::cast_slice_mut(&mut fills),
                    )?;
                    let logs = fills.par_chunks(width).zip(counts);
                    self.install(|| {
                        followers.par_iter_mut().zip(logs).for_each(
                            |(follower, (fills, &count))| {
                                fills[..count as usize]
                                    .iter()
                                    .for_each(|fill| each(follower, fill));
                            },
                        );
                    });
                }
                Ok(())
            })?;
            run.totals(&mut totals[run.rows.clone()])
        })?;
        Ok(totals)
    }

    /// Fills `words` with `width` words of each log from `row`'s on, in one copy.
    fn read_logs(
        &self,
        run: &Run,
        row: usize,
        offset: u32,
        width: usize,
        words: &mut [f32],
    ) -> Result<()> {
        let stride = run.layout.series_stride as usize;
        let at = run.plan.logs[row] as usize * stride + offset as usize;
        let view =
            run.arena().view().shaped(at, words.len() / width, width, LOG_SERIES as usize * stride);
        // SAFETY: it is this engine's arena.
        unsafe { self.download(view, words) }
    }
}
