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
    let work = |runtime: &Runtime, resident: &Resident, rows: &Rows| {
        Ok(vec![runtime.totals(resident, &[*rows], terms, watch)?])
    };
    Ok(shared(parts, rows, work)?.remove(0))
}

/// Gives pieces of the rows to `work`, and joins each of the lists of totals that it makes.
pub(crate) fn shared(
    parts: &[(&Runtime, &Resident)],
    rows: &Rows,
    work: impl Fn(&Runtime, &Resident, &Rows) -> Result<Vec<Vec<Totals>>, EngineError> + Sync,
) -> Result<Vec<Vec<Totals>>, EngineError> {
    if parts.len() == 1 || rows.count <= 1 {
        return work(parts[0].0, parts[0].1, rows);
    }
    let size = rows.count.div_ceil(PIECES * parts.len());
    let mut done = vec![Vec::new(); rows.count.div_ceil(size)];
    // Each engine starts with a piece of its own, and then takes the next that is left.
    let mut pieces = (0..rows.count).step_by(size).zip(&mut done);
    let firsts: Vec<_> = pieces.by_ref().take(parts.len()).collect();
    let pieces = &Mutex::new(pieces);
    threads::each(parts.iter().zip(firsts), |(&(runtime, resident), first)| {
        for (row, lists) in once(first).chain(from_fn(|| pieces.lock().ok()?.next())) {
            *lists = work(runtime, resident, &rows.part(row, size.min(rows.count - row)))?;
        }
        Ok::<_, EngineError>(())
    })?;
    let joined = |list: usize| done.iter().flat_map(|lists| &lists[list]).copied().collect();
    Ok((0..done[0].len()).map(joined).collect())
}
