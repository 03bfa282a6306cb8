//! `host permute`

use std::time::Instant;

use clap::builder::Resettable;
use serde::Serialize;
use warpsweep::support::{EngineKeys, defaults};
use warpsweep::{Permutation, Verdict};

use super::sweep::TopRow;
use crate::args::{Study, StudyArgs, units};
use crate::failure::{Failure, Result};
use crate::output::text;
use crate::timings::Timings;
use crate::{console, watch};

#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| {
    seed.requires(Resettable::Reset).help("The seed of the shuffles and of random rows [default: 0]")
}))]
pub struct Args {
    /// How many shuffled histories to sweep
    #[arg(long, value_name = "M", default_value_t = defaults::SHUFFLES, help_heading = "Shuffles")]
    #[arg(value_parser = units::count::<usize>)]
    shuffles: usize,
    #[command(flatten)]
    study: StudyArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    engine: EngineKeys,
    bars: usize,
    bars_per_year: f64,
    rows: u64,
    seconds: f64,
    by: String,
    seed: u64,
    shuffles: usize,
    as_good: usize,
    p_value: f64,
    verdict: Verdict,
    best: TopRow<'a>,
    scores: &'a [Option<f64>],
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let (sweeps, seed) = (self.shuffles as f64 + 1.0, self.study.rows.seed());
        let study = self.study.open(timings, |_, _| Ok(sweeps))?;
        let Study { strategy, settings, options, count, markets, .. } = &study;
        let (market, start) = (&markets[0], Instant::now());
        let test = watch::with_bar("shuffling", &options.progress, *count as f64 * sweeps, || {
            timings.time("permute", || {
                market.permute(strategy, settings, options, self.shuffles, seed)
            })
        })?;
        let seconds = start.elapsed().as_secs_f64();

        let page = |command: &str| study.report(command).permutation(options, &test);
        let written = self.study.report.write(timings, page);
        let printed = if self.study.json {
            console::print_json(&Json {
                engine: market.engine().into(),
                bars: test.bars.len(),
                bars_per_year: test.bars_per_year,
                rows: test.rows,
                seconds,
                by: test.by.to_string(),
                seed,
                shuffles: test.scores.len(),
                as_good: test.as_good,
                p_value: test.p_value,
                verdict: test.verdict(),
                best: TopRow::new(&study, &[], &test.best),
                scores: &test.scores,
            })
        } else {
            console::print(summary(&study, &test, seconds))
        };
        written?;
        if test.scores.len() < self.shuffles {
            let (done, all) = (test.scores.len(), self.shuffles);
            return Err(Failure::Interrupted(format!("finished {done} of {all} shuffles")));
        }
        printed
    }
}

fn summary(study: &Study, test: &Permutation, seconds: f64) -> String {
    let (strategy, market) = (&study.strategy, &study.markets[0]);
    let mut verdict = test.verdict();
    let row = text::params(&strategy.params(), &test.best.params);
    verdict.points.splice(0..0, (!row.is_empty()).then_some(("best row", row)));
    format!(
        "{}: {} of {} in {}, ranked by {}\n{}\n{}\n\n{}",
        strategy.name(),
        text::counted(test.scores.len() as u64, "shuffle"),
        text::counted(test.rows, "row"),
        text::seconds(seconds),
        study.options.ranking(1),
        text::window(market.bars(), &test.bars, test.bars_per_year),
        text::engine(market.engine()),
        text::verdict(&verdict),
    )
}
