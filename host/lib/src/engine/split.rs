//! Shares a batch of rows among several engines.

use std::iter::{from_fn, once};
use std::sync::Mutex;

use dsl::plan::Rows;
use vm::record::{Terms, Totals};

use super::threads;
use engine::{EngineError, Resident, Runtime, Watch};

/// The pieces for each engine, so that a quicker one can take more of them.
const PIECES: usize = 2;

/// As [`Runtime::totals`]. A row's bits depend on neither its engine nor its neighbours.
pub(crate) fn totals(
    parts: &[(&Runtime, &Resident)],
    rows: &Rows,
    terms: &Terms,
    watch: &dyn Watch,
) -> Result<Vec<Totals>, EngineError> {
    if let [(runtime, resident)] = parts {
        return runtime.totals(resident, &[*rows], terms, watch);
    }
    let mut totals = vec![Totals::default(); rows.count];
    let size = rows.count.div_ceil(PIECES * parts.len()).max(1);
    // Each engine starts with a piece of its own, and then takes the next that is left.
    let mut pieces = totals.chunks_mut(size).enumerate();
    let firsts: Vec<_> = pieces.by_ref().take(parts.len()).collect();
    let pieces = &Mutex::new(pieces);
    threads::each(parts.iter().zip(firsts), |(&(runtime, resident), first)| {
        for (piece, totals) in once(first).chain(from_fn(|| pieces.lock().ok()?.next())) {
            let rows = rows.part(piece * size, totals.len());
            totals.copy_from_slice(&runtime.totals(resident, &[rows], terms, watch)?);
        }
        Ok(())
    })
    .map(|()| totals)
}
