//! `host sweep`

mod report;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::ArgAction;
use clap::builder::Resettable;
use report::Outcome;
pub(super) use report::TopRow;
use warpsweep::{Error, Market, Sweep, SweepVerdict};

use crate::args::{Study, StudyArgs, units};
use crate::failure::{Failure, Result};
use crate::output::file::Destination;
use crate::output::table::{append_batch, sweep_columns};
use crate::output::text;
use crate::timings::{Repeats, Timings};
use crate::{console, watch};

#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| {
    let help = "The seed of random rows and of the verdict's sample [default: 0]";
    seed.requires(Resettable::Reset).help(help)
}))]
#[command(mut_arg("data", |data| {
    let help = data.get_help().map(|help| format!("{help}; repeat it for several instruments"));
    data.action(ArgAction::Append).help(help.unwrap_or_default())
}))]
pub struct Args {
    #[command(flatten)]
    study: StudyArgs,
    /// How many of the best rows to show
    #[arg(long, value_name = "N", default_value = "10", help_heading = "Ranking")]
    #[arg(value_parser = units::whole::<usize>)]
    top: usize,
    /// Rank by the mean less the spread over so many periods. This is not out of sample
    #[arg(long, value_name = "K", help_heading = "Ranking", value_parser = units::count::<usize>)]
    folds: Option<usize>,
    /// Skip the verdict on whether the best row is luck
    #[arg(long, help_heading = "Output")]
    no_verdict: bool,
    /// Write every row to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Sweep so many times afresh, and report the median time
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Output")]
    #[arg(value_parser = units::count::<u32>)]
    repeat: u32,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let inputs = self.study.inputs();
        let out = Destination::wanted("--out", self.out.as_deref(), &inputs)?;
        self.study.report.check(&[&inputs[..], &[self.out.as_deref()]].concat())?;
        let sweeps = f64::from(self.repeat) * self.folds.map_or(1.0, |folds| folds as f64 + 1.0);
        let mut study = self.study.open(timings, |_, _| Ok(sweeps))?;
        (study.options.top, study.options.folds) = (self.top, self.folds);
        let Study { settings, options, count, markets, .. } = &study;
        // First, so that Ctrl-C has nothing left to wait for.
        let holding: Vec<_> = timings.time("buy and hold", || {
            markets.iter().map(|market| market.buy_and_hold(settings)).collect::<Result<_, _>>()
        })?;

        let all_rows = *count as f64 * sweeps * markets.len() as f64;
        let (sweep, repeats) = watch::with_bar("sweeping", &options.progress, all_rows, || {
            let sweep = sweep(&study, out.as_ref(), timings)?;
            let repeats = repeat(&study, &sweep, self.repeat, timings)?;
            Ok::<_, Failure>((sweep, repeats))
        })?;
        if sweep.rows == 0 {
            return Err(Error::Cancelled.into());
        }
        if let Err(why) = sweep.winner(options) {
            let shown = if sweep.top.is_empty() { "" } else { ". These are only the first rows" };
            console::warn(format_args!("{why}{shown}"));
        }

        let market = sweep.best.as_ref().map_or(0, |best| best.market);
        // Whatever becomes of these, the rows are shown.
        let judged = self.verdict(&study, &markets[market], &sweep, timings);
        let verdict = judged.as_ref().ok().and_then(Option::as_ref);
        let page = |command: &str| study.report(command).sweep(options, &sweep, verdict);
        let written = self.study.report.write(timings, page);
        let (sweep, repeats, buy_and_hold) = (&sweep, &repeats, holding[market]);
        let outcome = Outcome { study: &study, sweep, repeats, market, buy_and_hold, verdict };
        let printed = if self.study.json {
            console::print_json(&outcome.json())
        } else {
            console::print(outcome.text())
        };
        written?;
        if let Some(kept) = self.interruption(sweep, repeats) {
            return Err(Failure::Interrupted(kept));
        }
        judged.and(printed)
    }

    fn verdict(
        &self,
        study: &Study,
        market: &Market,
        sweep: &Sweep,
        timings: &Timings,
    ) -> Result<Option<SweepVerdict>> {
        if self.no_verdict || sweep.best.is_none() {
            return Ok(None);
        }
        let (Study { strategy, settings, options, .. }, seed) = (study, self.study.rows.seed());
        match timings.time("verdict", || market.verdict(strategy, settings, options, sweep, seed)) {
            Err(Error::Cancelled) => {
                Err(Failure::Interrupted("every row is finished, but not the verdict".into()))
            }
            verdict => Ok(Some(verdict?)),
        }
    }

    /// What Ctrl-C left undone, if anything.
    fn interruption(&self, sweep: &Sweep, repeats: &Repeats) -> Option<String> {
        if !sweep.is_partial() {
            let done = repeats.0.len();
            return (done < self.repeat as usize)
                .then(|| format!("every row is finished, and {done} of {} repeats", self.repeat));
        }
        let (rows, planned) = (text::count(sweep.rows), text::counted(sweep.planned_rows, "row"));
        let file = self.out.as_ref().map(|path| format!(", and wrote them to {}", path.display()));
        Some(format!("finished the first {rows} of {planned}{}", file.unwrap_or_default()))
    }
}

/// Sweeps once, writing the rows as they finish.
fn sweep(study: &Study, out: Option<&Destination>, timings: &Timings) -> Result<Sweep> {
    let Study { strategy, settings, options, markets, names, .. } = study;
    let columns = sweep_columns(strategy, names.len());
    let mut file = out.map(|out| out.create(&columns, &["params"])).transpose()?;

    // A repeat is timed as if it were the first.
    markets[0].engine().forget();
    let (start, mut writing) = (Instant::now(), Duration::ZERO);
    let markets: Vec<_> = markets.iter().collect();
    let sweep = Market::sweep_across(&markets, strategy, settings, options, |batch| {
        let Some(file) = &mut file else { return Ok(()) };
        let start = Instant::now();
        let appended =
            markets[0].engine().install(|| file.write(|to| append_batch(to, batch, names)));
        writing += start.elapsed();
        appended
    })?;
    timings.record("sweep", start, sweep.elapsed);
    // With no row to keep, an older file is worth more than a header.
    if let Some(file) = file.filter(|_| sweep.rows > 0) {
        timings.record("write rows", start, writing);
        timings.time("close file", || file.commit())?;
    }
    Ok(sweep)
}

/// The times of `first` and of further sweeps, `count` in all unless cancelled.
fn repeat(study: &Study, first: &Sweep, count: u32, timings: &Timings) -> Result<Repeats> {
    let mut repeats = Repeats(vec![first.elapsed.as_secs_f64()]);
    for _ in 1..count {
        let again = sweep(study, None, timings)?;
        if again.is_partial() {
            break;
        }
        repeats.0.push(again.elapsed.as_secs_f64());
    }
    Ok(repeats)
}
