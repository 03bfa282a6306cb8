//! The time in which a sweep does nothing but wait for its caller, which is not the sweep's own.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Adds up the stretches in which the caller is at work and the engine is not.
#[derive(Default)]
pub struct Waiting(Mutex<State>);

#[derive(Clone, Copy)]
pub enum Worker {
    Engine,
    Caller,
}

#[derive(Default)]
struct State {
    /// By [`Worker`].
    busy: [bool; 2],
    since: Option<Instant>,
    total: Duration,
}

impl Waiting {
    pub fn total(self) -> Duration {
        self.0.into_inner().expect("nothing under the lock panics").total
    }

    pub fn during<T>(&self, worker: Worker, work: impl FnOnce() -> T) -> T {
        let mark = |busy| {
            let mut state = self.0.lock().expect("nothing under the lock panics");
            let ended = state.since.take().map(|since| since.elapsed());
            state.total += ended.unwrap_or_default();
            state.busy[worker as usize] = busy;
            state.since = (state.busy == [false, true]).then(Instant::now);
        };
        mark(true);
        let result = work();
        mark(false);
        result
    }
}
