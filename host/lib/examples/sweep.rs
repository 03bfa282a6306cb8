//! Sweeps a strategy with progress, and gives up after ten seconds.
//!
//!     cargo run --release -p warpsweep --example sweep [BARS.csv]

use std::time::{Duration, Instant};
use std::{env, thread};

use warpsweep::{Engine, EngineOptions, Rows, Settings, Strategy, SweepOptions};

fn main() -> warpsweep::Result<()> {
    let bars = match env::args().nth(1) {
        Some(path) => warpsweep::read_bars(path)?,
        None => warpsweep::synthetic_bars(50_000, 1)?,
    };
    let strategy = Strategy::sample("sma_cross")?;
    let market = Engine::open(&EngineOptions::default())?.upload(&bars)?;
    let mut options = SweepOptions::default();
    options.rows = Rows::random(2_000, 7);

    let (start, progress) = (Instant::now(), &options.progress);
    let sweep = thread::scope(|scope| {
        let work = scope.spawn(|| market.sweep(&strategy, &Settings::default(), &options));
        while !work.is_finished() {
            eprint!("\r{:.0} rows", progress.rows());
            if start.elapsed() > Duration::from_secs(10) {
                progress.cancel();
            }
            thread::sleep(Duration::from_millis(50));
        }
        work.join().expect("a sweep does not panic")
    })?;

    eprintln!("\r{} of {} rows on {}", sweep.rows, sweep.planned_rows, market.engine().name());
    for row in &sweep.top {
        println!("{:?} = {:?}: {:?}", strategy.params(), row.params, row.score);
    }
    Ok(())
}
