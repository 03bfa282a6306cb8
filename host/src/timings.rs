//! `--timings`: where a command's wall time went.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use app::text;

use crate::console;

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
