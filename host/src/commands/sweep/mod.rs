//! `host sweep`

mod report;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use report::Outcome;
use warpsweep::{Batch, Market, Metric, Settings, Strategy, Sweep, SweepOptions};

use crate::args::{DataArgs, EngineArgs, RangeArgs, RowArgs, SettingsArgs, StrategyArg, units};
use crate::failure::{Failure, Result};
use crate::output::file::{Destination, TableFile};
use crate::output::table::{Cell, Column, Kind};
use crate::output::text;
use crate::timings::{Timings, Trials};
use crate::{console, watch};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: RangeArgs,
    #[command(flatten)]
    rows: RowArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    /// The metric to rank by
    #[arg(long, value_name = "METRIC", default_value = "sharpe", help_heading = "Ranking")]
    by: Metric,
    /// How many of the best rows to show
    #[arg(long, value_name = "N", default_value = "10", help_heading = "Ranking")]
    #[arg(value_parser = units::whole::<usize>)]
    top: usize,
    /// Rank only rows with at least so many trades
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Ranking")]
    #[arg(value_parser = units::whole::<u32>)]
    min_trades: u32,
    /// Write every row to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Sweep so many times afresh, and report the median time
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Output")]
    #[arg(value_parser = units::count::<u32>)]
    repeat: u32,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let overrides = self.params.overrides();
        let strategy = timings.time("compile", || self.strategy.load(overrides.clone()))?;
        let settings = self.settings.settings()?;
        let inputs = [self.strategy.path(), self.data.path(), self.rows.path()];
        let out = Destination::wanted("--out", self.out.as_deref(), &inputs)?;
        let (rows, count) = timings.time("check rows", || self.rows.load(&strategy, &overrides))?;
        let market = self.engine.market(&self.data, timings, |bars| {
            Ok(strategy.work(&rows, self.settings.window(bars)?.end)? * f64::from(self.repeat))
        })?;
        // First, so that Ctrl-C has nothing left to wait for.
        let buy_and_hold = timings.time("buy and hold", || market.buy_and_hold(&settings))?;

        let mut options = SweepOptions::default();
        (options.rows, options.progress) = (rows, watch::interruptible());
        (options.by, options.top, options.min_trades) = (self.by, self.top, self.min_trades);
        let job =
            Job { market: &market, strategy: &strategy, settings: &settings, options: &options };
        let all_rows = count as f64 * f64::from(self.repeat);
        let (sweep, trials) = watch::with_bar("sweeping", &options.progress, all_rows, || {
            let sweep = job.sweep(out.as_ref(), timings)?;
            let trials = job.repeat(&sweep, self.repeat, timings)?;
            Ok::<_, Failure>((sweep, trials))
        })?;
        if sweep.rows == 0 {
            return Err(warpsweep::Error::Cancelled.into());
        }

        let interruption = self.interruption(&sweep, &trials);
        let outcome = Outcome { job, sweep, trials, buy_and_hold };
        outcome.advice().into_iter().for_each(console::warn);
        let printed = if self.json {
            console::print_json(&outcome.json())
        } else {
            console::print(outcome.text())
        };
        interruption.map_or(printed, |kept| Err(Failure::Interrupted(kept)))
    }

    /// What Ctrl-C left undone, if anything.
    fn interruption(&self, sweep: &Sweep, trials: &Trials) -> Option<String> {
        if !sweep.is_partial() {
            let done = trials.0.len();
            return (done < self.repeat as usize)
                .then(|| format!("every row is finished, and {done} of {} repeats", self.repeat));
        }
        let (rows, planned) = (text::count(sweep.rows), text::counted(sweep.planned_rows, "row"));
        let file = self.out.as_ref().map(|path| format!(", and wrote them to {}", path.display()));
        Some(format!("finished the first {rows} of {planned}{}", file.unwrap_or_default()))
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    market: &'a Market,
    strategy: &'a Strategy,
    settings: &'a Settings,
    options: &'a SweepOptions,
}

impl Job<'_> {
    /// Sweeps once, writing the rows as they finish.
    fn sweep(self, out: Option<&Destination>, timings: &Timings) -> Result<Sweep> {
        let Self { market, strategy, settings, options } = self;
        let Some(out) = out else {
            return Ok(timings.time("sweep", || market.sweep(strategy, settings, options))?);
        };
        let params = strategy
            .params()
            .into_iter()
            .map(|name| Column::new(name, Kind::F32).in_group("params"));
        let metrics =
            Metric::ALL.iter().map(|&metric| Column::of_metric(metric).in_group("metrics"));
        let mut file = out.create(&params.chain(metrics).collect::<Vec<_>>(), &["params"])?;

        let (start, mut writing) = (Instant::now(), Duration::ZERO);
        let sweep = market.sweep_each(strategy, settings, options, |batch| {
            let start = Instant::now();
            let appended = market.engine().install(|| append(&mut file, batch));
            writing += start.elapsed();
            appended
        })?;
        timings.record("sweep", start, sweep.elapsed);
        timings.record("write rows", start, writing);
        // With no row to keep, an older file is worth more than a header.
        if sweep.rows > 0 {
            timings.time("close file", || file.commit())?;
        }
        Ok(sweep)
    }

    /// The times of `first` and of further sweeps, `count` in all unless cancelled.
    fn repeat(self, first: &Sweep, count: u32, timings: &Timings) -> Result<Trials> {
        let mut trials = Trials(vec![first.elapsed.as_secs_f64()]);
        for _ in 1..count {
            let again = self.sweep(None, timings)?;
            if again.is_partial() {
                break;
            }
            trials.0.push(again.elapsed.as_secs_f64());
        }
        Ok(trials)
    }
}

fn append(file: &mut TableFile, batch: &Batch) -> Result {
    file.append(batch.len(), |row| {
        let metrics = batch.metrics(row);
        let params = batch.params(row).iter().map(|&value| Cell::F32(value));
        params.chain(Metric::ALL.iter().map(move |&metric| Cell::of_metric(&metrics, metric)))
    })
}
