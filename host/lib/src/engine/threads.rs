//! A thread for each engine, since each call of one blocks.

use std::{panic, thread};

/// Does `work` for every caller at once, and gives the first one's error.
pub(crate) fn each<C: Send, E: Send>(
    callers: impl IntoIterator<Item = C>,
    work: impl Fn(C) -> Result<(), E> + Sync,
) -> Result<(), E> {
    thread::scope(|scope| {
        let threads: Vec<_> =
            callers.into_iter().map(|caller| scope.spawn(|| work(caller))).collect();
        let mut ends = threads.into_iter().map(|thread| thread.join());
        ends.try_for_each(|end| end.unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
