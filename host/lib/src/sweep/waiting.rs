//! The time in which a sweep does nothing but wait for its caller, which is not the sweep's own.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Adds up the stretches in which the caller is at work and the engine is not.
#[derive(Default)]
pub struct Waiting(Mutex<State>);

#[derive(Default)]
struct State {
    engine: bool,
    caller: bool,
    since: Option<Instant>,
    total: Duration,
}

impl Waiting {
    pub fn engine<T>(&self, work: impl FnOnce() -> T) -> T {
        self.during(|state| &mut state.engine, work)
    }

    pub fn caller<T>(&self, work: impl FnOnce() -> T) -> T {
        self.during(|state| &mut state.caller, work)
    }

    pub fn total(self) -> Duration {
        self.0.into_inner().expect("nothing under the lock panics").total
    }

    fn during<T>(&self, flag: fn(&mut State) -> &mut bool, work: impl FnOnce() -> T) -> T {
        let mark = |busy| {
            let mut state = self.0.lock().expect("nothing under the lock panics");
            let ended = state.since.take().map(|since| since.elapsed());
            state.total += ended.unwrap_or_default();
            *flag(&mut state) = busy;
            state.since = (state.caller && !state.engine).then(Instant::now);
        };
        mark(true);
        let result = work();
        mark(false);
        result
    }
}
