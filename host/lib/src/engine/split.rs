//! Shares a batch of rows among several engines.

use std::iter::{from_fn, once};
use std::sync::Mutex;
use std::thread;

use dsl::plan::Rows;
use vm::record::{Terms, Totals};

use crate::staged::{EngineError, Resident, Staged, Watch};

/// The pieces for each engine, so that a quicker one can take more of them.
const PIECES: usize = 2;

/// As [`Staged::totals`]. A row's bits depend on neither its engine nor its neighbours.
pub(crate) fn totals(
    parts: &[(&Staged, &Resident)],
    rows: &Rows,
    terms: &Terms,
    watch: &dyn Watch,
) -> Result<Vec<Totals>, EngineError> {
    if let [(staged, resident)] = parts {
        return staged.totals(resident, &[*rows], terms, watch);
    }
    let mut totals = vec![Totals::default(); rows.count];
    let size = rows.count.div_ceil(PIECES * parts.len()).max(1);
    // Each engine starts with a piece of its own, and then takes the next that is left.
    let mut pieces = totals.chunks_mut(size).enumerate();
    let firsts: Vec<_> = pieces.by_ref().take(parts.len()).collect();
    let pieces = &Mutex::new(pieces);
    thread::scope(|scope| {
        let workers = parts.iter().zip(firsts).map(|(&(staged, resident), first)| {
            scope.spawn(move || {
                for (piece, totals) in once(first).chain(from_fn(|| pieces.lock().ok()?.next())) {
                    let rows = rows.part(piece * size, totals.len());
                    totals.copy_from_slice(&staged.totals(resident, &[rows], terms, watch)?);
                }
                Ok(())
            })
        });
        let mut ends = workers.collect::<Vec<_>>().into_iter().map(|worker| worker.join());
        ends.try_for_each(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
    .map(|()| totals)
}
