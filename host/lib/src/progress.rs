//! Watching and stopping long work from another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The engines report fractions of a row, as they go through time in tiles.
const STEPS_A_ROW: f64 = (1u64 << 24) as f64;

/// A handle on running work. Clones share their state, so keep one to poll or to cancel.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    steps: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The rows' worth of work done under this handle so far.
    pub fn rows(&self) -> f64 {
        self.0.steps.load(Relaxed) as f64 / STEPS_A_ROW
    }

    /// Asks the work to stop soon. A sweep then returns the rows that it has finished.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn add(&self, rows: f64) {
        self.0.steps.fetch_add((rows * STEPS_A_ROW).round() as u64, Relaxed);
    }
}
