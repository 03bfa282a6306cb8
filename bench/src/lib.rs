//! The benchmark workloads, which `host bench` and `cargo bench` share.
//!
//! They are ordinary strategies, run through the public calls. No engine knows of them.

mod indicators;
mod search;

use std::hash::{DefaultHasher, Hasher};
use std::time::{Duration, Instant};

pub use indicators::INDICATORS;
pub use search::SEARCH;

use warpsweep::{
    Bound, Error, Indicator, Market, Metric, Progress, Result, Rows, Settings, Strategy,
    SweepOptions, ToDevice, ToHost,
};

/// The seed of the random rows.
const SEED: u64 = 7;
/// An indicator is fingerprinted this many bars at a time, to bound the memory that it takes.
const FINGERPRINT_BARS: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub name: &'static str,
    pub about: &'static str,
    /// It runs on so many of the first bars, or on all if there are fewer.
    pub bars: usize,
    task: Task,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    Random(&'static str, u64),
    Grid(&'static str),
    /// An expression, with any `n` in it taking each whole number between two.
    Indicator(&'static str, u32, u32),
    Search,
}

const fn like_w1(name: &'static str, about: &'static str, source: &'static str) -> Workload {
    Workload { name, about, bars: 100_000, task: Task::Random(source, 10_000) }
}

fn first_bars(count: usize) -> Settings {
    let mut settings = Settings::default();
    settings.to = Some(Bound::Bar(count));
    settings
}

/// The main ones, and then the variants.
pub fn all() -> impl Iterator<Item = &'static Workload> {
    MAIN.iter().chain(VARIANTS)
}

pub const MAIN: &[Workload] = &[
    like_w1("w1", "SMA cross", include_str!("w1.dsl")),
    Workload {
        name: "w2",
        about: "ALMA cross, whole grid",
        bars: 200_000,
        task: Task::Grid(include_str!("w2.dsl")),
    },
    Workload {
        name: "w3",
        about: "ALMA alone",
        bars: 1_000_000,
        task: Task::Indicator("alma(close, n, 0.85, 6)", 10, 259),
    },
    Workload {
        name: "w4",
        about: "long and short",
        bars: 100_000,
        task: Task::Random(include_str!("w4.dsl"), 100_000),
    },
    Workload {
        name: "w5",
        about: "nothing shared",
        bars: 100_000,
        task: Task::Random(include_str!("w5.dsl"), 10_000),
    },
    Workload {
        name: "w6",
        about: "indicators of equity",
        bars: 100_000,
        task: Task::Random(include_str!("w6.dsl"), 100_000),
    },
    Workload {
        name: "w8",
        about: "variables",
        bars: 100_000,
        task: Task::Random(include_str!("w8.dsl"), 100_000),
    },
];

/// Small changes to W1, each of which should cost in proportion.
pub const VARIANTS: &[Workload] = &[
    like_w1("w1-ema", "W1 with ema", include_str!("w1_ema.dsl")),
    like_w1("w1-filter", "W1 with an RSI filter", include_str!("w1_filter.dsl")),
    like_w1("w1-short", "W1 short", include_str!("w1_short.dsl")),
    like_w1("w1-half", "W1 at half size", include_str!("w1_half.dsl")),
];

impl Workload {
    /// The text of its strategy or expression. A search has none of its own.
    pub fn source(&self) -> &'static str {
        match self.task {
            Task::Random(source, _) | Task::Grid(source) | Task::Indicator(source, ..) => source,
            Task::Search => "",
        }
    }

    /// Compiles it for data of `available` bars. With `max_rows` it is cut to its first rows.
    pub fn job(&self, available: usize, max_rows: Option<u64>) -> Result<Job> {
        let (bars, max_rows) = (self.bars.min(available), max_rows.unwrap_or(u64::MAX).max(1));
        let (rows, work) = match self.task {
            Task::Search => {
                let tenth = search::Tenth::new(bars, max_rows);
                return Ok(Job {
                    rows: tenth.rows(),
                    bars: tenth.bars(),
                    work: Work::Search(tenth),
                });
            }
            Task::Random(source, count) => {
                let count = count.min(max_rows);
                (count, Work::Sweep(Strategy::named(self.name, source)?, Rows::random(count, SEED)))
            }
            Task::Grid(source) => {
                let strategy = Strategy::named(self.name, source)?;
                let grid = strategy.space()?.grid()?;
                let rows = match grid.count() > max_rows {
                    true => Rows::given(strategy.params(), grid.values(0..max_rows)?),
                    false => Rows::grid(),
                };
                (grid.count().min(max_rows), Work::Sweep(strategy.clone(), rows))
            }
            Task::Indicator(source, lo, hi) => {
                let indicator = Indicator::compile(source)?;
                let count = u64::from(hi - lo + 1).min(max_rows);
                let (lo, hi) = (f64::from(lo), f64::from(lo) + (count - 1) as f64);
                match indicator.params().is_empty() {
                    true => (1, Work::Indicator(indicator)),
                    false => (count, Work::Indicator(indicator.range("n", lo, hi, Some(1.0)))),
                }
            }
        };
        Ok(Job { rows, bars, work })
    }
}

/// A workload that is ready to run.
#[derive(Clone, Debug)]
pub struct Job {
    pub rows: u64,
    pub bars: usize,
    work: Work,
}

#[derive(Clone, Debug)]
enum Work {
    Sweep(Strategy, Rows),
    Indicator(Indicator),
    Search(search::Tenth),
}

impl Job {
    /// The mean size of a search's strategies, once it has run.
    pub fn mean_size(&self) -> Option<f64> {
        let Work::Search(tenth) = &self.work else { return None };
        tenth.mean_size.get().copied()
    }

    /// Does the work afresh, and gives the time that it took.
    pub fn time(&self, market: &Market, progress: &Progress) -> Result<Duration> {
        market.engine().forget();
        match &self.work {
            Work::Sweep(strategy, rows) => self.sweep(market, strategy, rows, progress, None),
            Work::Search(tenth) => tenth.run(market, progress, None),
            Work::Indicator(indicator) => {
                let indicator = indicator.clone().bars(0..self.bars).progress(progress);
                let start = Instant::now();
                let _resident = market.indicator(&indicator, ToDevice)?;
                Ok(start.elapsed())
            }
        }
    }

    /// A hash of every bit of every result, to compare engines by within one process.
    pub fn fingerprint(&self, market: &Market, progress: &Progress) -> Result<u64> {
        let mut hash = DefaultHasher::new();
        match &self.work {
            Work::Sweep(strategy, rows) => {
                self.sweep(market, strategy, rows, progress, Some(&mut hash))?;
            }
            Work::Search(tenth) => {
                tenth.run(market, progress, Some(&mut hash))?;
            }
            Work::Indicator(indicator) => {
                for start in (0..self.bars).step_by(FINGERPRINT_BARS) {
                    let bars = start..self.bars.min(start + FINGERPRINT_BARS);
                    let indicator = indicator.clone().bars(bars).progress(progress);
                    let series = market.indicator(&indicator, ToHost)?;
                    (0..series.rows())
                        .for_each(|row| hash.write(bytemuck::cast_slice(series.row(row))));
                }
            }
        }
        Ok(hash.finish())
    }

    fn sweep(
        &self,
        market: &Market,
        strategy: &Strategy,
        rows: &Rows,
        progress: &Progress,
        mut hash: Option<&mut DefaultHasher>,
    ) -> Result<Duration> {
        let (settings, mut options) = (first_bars(self.bars), SweepOptions::default());
        (options.rows, options.progress) = (rows.clone(), progress.clone());
        let sweep = market.sweep_each(strategy, &settings, &options, |batch| {
            let Some(hash) = &mut hash else { return Ok::<_, Error>(()) };
            for metrics in (0..batch.len()).map(|row| batch.metrics(row)) {
                for &metric in Metric::ALL {
                    hash.write_u64(metrics.get(metric).unwrap_or(f64::NAN).to_bits());
                }
            }
            Ok(())
        })?;
        if sweep.is_partial() { Err(Error::Cancelled) } else { Ok(sweep.elapsed) }
    }
}
