//! `--timings` and `--repeat`: where a command's wall time went.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::console;
use crate::output::text;

/// Stages may run on several threads, so each has its start as well as its length.
pub struct Timings {
    start: Instant,
    stages: Mutex<Vec<Stage>>,
}

struct Stage {
    name: &'static str,
    start: Duration,
    length: Duration,
}

impl Timings {
    pub fn start() -> Self {
        Self { start: Instant::now(), stages: Mutex::default() }
    }

    pub fn time<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.record(name, start, start.elapsed());
        result
    }

    pub fn record(&self, name: &'static str, start: Instant, length: Duration) {
        let stage = Stage { name, start: start - self.start, length };
        self.stages.lock().expect("pushing cannot panic").push(stage);
    }

    pub fn report(self) {
        let whole = Stage { name: "total", start: Duration::ZERO, length: self.start.elapsed() };
        let mut stages = self.stages.into_inner().expect("pushing cannot panic");
        stages.sort_by_key(|stage| stage.start);
        let milliseconds = |time: Duration| format!("{:.1}", time.as_secs_f64() * 1e3);
        let rows = stages.iter().chain([&whole]).map(|stage| {
            vec![stage.name.to_owned(), milliseconds(stage.start), milliseconds(stage.length)]
        });
        console::aside(text::table(["stage", "start (ms)", "took (ms)"], 1, rows));
    }
}

/// The seconds of one or more goes at the same work, in the order that they were made.
#[derive(Serialize)]
pub struct Repeats(pub Vec<f64>);

impl Repeats {
    pub fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_of_the_sorted_repeats() {
        assert_eq!(Repeats(vec![9.0, 1.0, 2.0]).median(), 2.0);
        assert_eq!(Repeats(vec![9.0, 1.0, 4.0, 2.0]).median(), 3.0);
    }
}
