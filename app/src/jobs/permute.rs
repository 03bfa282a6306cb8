//! The same sweep on shuffled bars.

use std::time::Instant;

use clap::Args;
use clap::builder::Resettable;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::shards::Shuffles;
use warpsweep::{Permutation, Report, Sweep, Verdict, charts};

use crate::args::{ReportArg, StudyArgs};
use crate::figures::{Measured, TopRow, histogram};
use crate::{
    Backtest, Caller, Done, Failure, Headline, Job, JobResult, Outcome, Pace, Result, Study,
    message, text, units,
};

#[derive(Args)]
#[command(mut_arg("seed", |seed| {
    seed.requires(Resettable::Reset).help("The seed of the shuffles and of random rows [default: 0]")
}))]
pub struct PermuteRequest {
    #[command(flatten)]
    own: PermuteOptions,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    report: ReportArg,
}

#[derive(Args)]
pub struct PermuteOptions {
    /// How many shuffled histories to sweep
    #[arg(long, value_name = "M", default_value = "200", help_heading = "Shuffles")]
    #[arg(value_parser = units::count::<usize>)]
    pub shuffles: usize,
}

#[derive(Serialize, ToSchema)]
pub struct PermuteResult {
    #[serde(flatten)]
    measured: Measured,
    bars: usize,
    rows: u64,
    seconds: f64,
    by: String,
    seed: u64,
    shuffles: usize,
    as_good: usize,
    p_value: f64,
    verdict: Verdict,
    best: TopRow,
    /// The best on each shuffled history. The IDE has their `histogram` instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(ignore)]
    scores: Vec<Option<f64>>,
    #[serde(flatten)]
    #[schema(value_type = PermuteView)]
    view: Option<PermuteView>,
}

#[derive(Serialize, ToSchema)]
struct PermuteView {
    lowest_wins: bool,
    /// Of the best score on each shuffled history.
    histogram: Option<charts::Bins>,
}

pub(super) struct Permuted {
    study: Study,
    pub test: Permutation,
    seconds: f64,
}

impl Job for PermuteRequest {
    type Offered = PermuteOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        self.report.check(&mut self.study.inputs())?;
        let (mut study, all) = (self.study.plan(caller)?, self.own.shuffles);
        self.study.open(caller, &mut study, |_, _| Ok(all as f64 + 1.0))?;
        let permuted = caller.timed("permute", || self.own.test(caller, study, None))?;
        let ending = self.report.write(caller, &permuted).and(self.own.interruption(&permuted));
        Ok(Done::new(permuted, ending))
    }
}

impl PermuteOptions {
    /// Refuses a test that cannot be made.
    pub fn check<'a>(&self, study: &'a Study) -> Result<Shuffles<'a>> {
        let Study { backtest: backtest @ Backtest { strategy, settings, .. }, options, .. } = study;
        Ok(Shuffles::new(backtest.market(), strategy, settings, options, self.shuffles)?)
    }

    /// `real` is the study's own sweep, if that has been made.
    pub(super) fn test(
        &self,
        caller: &dyn Caller,
        study: Study,
        real: Option<Sweep>,
    ) -> Result<Permuted> {
        let (start, test) = (Instant::now(), self.check(&study)?);
        let shuffling =
            |sweeps| caller.doing("shuffling", Some(study.count as f64 * sweeps as f64));
        let sweep = || {
            let _stage = shuffling(self.shuffles + 1);
            study.sweep(caller)
        };
        let real = real.map_or_else(sweep, Ok)?;
        real.winner(&study.options)?;
        let _stage = shuffling(self.shuffles);
        let scores = match caller.cluster() {
            Some(cluster) => cluster.scores(&study, self.shuffles)?,
            None => test.scores(0..self.shuffles, study.seed)?,
        };
        let test = test.finish(&real, scores)?;
        Ok(Permuted { study, test, seconds: start.elapsed().as_secs_f64() })
    }

    /// What Ctrl-C left undone, if anything.
    pub(super) fn interruption(&self, permuted: &Permuted) -> Result {
        let (done, all) = (permuted.test.scores.len(), self.shuffles);
        let stopped = || Failure::Interrupted(message!("finished {done} of {all} shuffles"));
        if done < all { Err(stopped()) } else { Ok(()) }
    }
}

impl Permuted {
    pub fn json(&self, caller: &dyn Caller) -> PermuteResult {
        let Self { study: Study { backtest, seed, .. }, test, seconds } = self;
        PermuteResult {
            measured: Measured::new(
                caller,
                backtest.market(),
                backtest.settings.costs(),
                &test.bars,
                test.bars_per_year,
            ),
            bars: test.bars.len(),
            rows: test.rows,
            seconds: *seconds,
            by: test.by.to_string(),
            seed: *seed,
            shuffles: test.scores.len(),
            as_good: test.as_good,
            p_value: test.p_value,
            verdict: test.verdict(),
            best: TopRow::new(backtest, &[], &test.best),
            scores: if caller.is_ide() { Vec::new() } else { test.scores.clone() },
            view: caller.is_ide().then(|| PermuteView {
                lowest_wins: test.by.lowest_wins(),
                histogram: histogram(test.scores.iter().copied().flatten()),
            }),
        }
    }
}

impl Outcome for Permuted {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        self.json(caller).into()
    }

    fn text(&self) -> String {
        let Self { study: Study { backtest, options, .. }, test, seconds } = self;
        let (strategy, market, mut verdict) =
            (&backtest.strategy, backtest.market(), test.verdict());
        let row = text::params(&strategy.params(), &test.best.params);
        verdict.points.splice(0..0, (!row.is_empty()).then_some(("best row", row)));
        format!(
            "{}: {} of {} in {}, ranked by {}\n{}\n{}\n{}\n\n{}",
            strategy.name(),
            text::counted(test.scores.len() as u64, "shuffle"),
            text::counted(test.rows, "row"),
            text::seconds(*seconds),
            options.ranking(1),
            text::window(market.bars(), &test.bars, test.bars_per_year),
            text::costs(backtest.settings.costs()),
            text::engine(market.engine()),
            text::verdict(&verdict),
        )
    }

    fn backtest(&self) -> Option<&Backtest> {
        Some(&self.study.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        Ok(report.permutation(&self.study.options, &self.test)?)
    }

    fn headline(&self) -> Option<Headline> {
        let conclusion = Some(self.test.verdict().conclusion);
        Some(Headline { metrics: Some(self.test.best.metrics), conclusion })
    }
}
