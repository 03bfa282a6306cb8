//! Rows that are chosen on past bars, and tested on the bars after.

mod summary;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{
    Bars, Evidence, Fold, Length, Metrics, NextRow, Report, Split, Verdict, WalkForward,
};

use crate::args::{ReportArg, StudyArgs};
use crate::figures::{Measured, Params, Span};
use crate::output::{AccountFiles, InUse};
use crate::{
    Account, Backtest, Caller, Done, Headline, Job, JobResult, Mention, Outcome, Pace, Result,
    Study, input, message, units,
};

#[derive(Args)]
pub struct WalkRequest {
    #[command(flatten)]
    own: WalkOptions,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    report: ReportArg,
    #[command(flatten)]
    files: WalkFiles,
}

#[derive(Args)]
pub struct WalkFiles {
    /// Write every out-of-sample trade to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the out-of-sample equity at each close to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    equity: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Folds")]
pub struct WalkOptions {
    /// How many test windows, each trained on three times its length [default: 5]
    #[arg(long, value_name = "K", value_parser = units::count::<usize>)]
    folds: Option<usize>,
    /// The length of a training window: a time such as 180d, or a number of bars
    #[arg(long, value_name = "LENGTH")]
    train: Option<Length>,
    /// The length of a test window
    #[arg(long, value_name = "LENGTH")]
    test: Option<Length>,
    /// Leave so much unused between training and testing
    #[arg(long, value_name = "LENGTH", default_value = "0")]
    gap: Length,
    /// Start every training window at the first bar, instead of rolling it forward
    #[arg(long)]
    anchored: bool,
}

#[derive(Serialize, ToSchema)]
pub struct WalkResult {
    #[serde(flatten)]
    measured: Measured,
    bars: usize,
    rows: u64,
    by: String,
    folds: Vec<FoldResult>,
    out_of_sample: Metrics,
    buy_and_hold: Metrics,
    efficiency: Option<f64>,
    psr: Option<f64>,
    #[serde(flatten)]
    evidence: Evidence,
    next: Next,
    verdict: Verdict,
    #[serde(flatten)]
    #[schema(value_type = WalkView)]
    view: Option<WalkView>,
}

#[derive(Serialize, ToSchema)]
struct WalkView {
    seconds: f64,
    lowest_wins: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Fold)]
struct FoldResult {
    #[schema(value_type = Span)]
    train: Window,
    #[schema(value_type = Span)]
    test: Window,
    /// The row that was traded. With no `in_sample`, it was kept from the fold before.
    params: Option<Params>,
    in_sample: Option<Metrics>,
    out_of_sample: Option<Metrics>,
    /// Why it chose no row, if it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    why_flat: Option<Option<String>>,
}

/// The row to trade next. With no `in_sample`, it is kept from the last fold.
#[derive(Serialize, ToSchema)]
#[schema(as = NextRow)]
struct Next {
    #[schema(value_type = Span)]
    train: Window,
    params: Params,
    in_sample: Option<Metrics>,
}

/// The IDE also gets the times.
#[derive(Serialize)]
#[serde(untagged)]
enum Window {
    Bars([usize; 2]),
    Span(Span),
}

pub(super) struct Walked {
    study: Study,
    pub walk: WalkForward,
    seconds: f64,
}

impl Job for WalkRequest {
    type Offered = WalkOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let (options, mut in_use) = (self.own.checked()?, self.study.inputs());
        let files = self.files.check(&mut in_use)?;
        self.report.check(&mut in_use)?;
        let mut study = self.study.plan(caller)?;
        self.study.open(caller, &mut study, |bars, window| passes(&options, bars, window))?;
        let walked = Walked::new(caller, study, &options, files)?;
        let written = self.report.write(caller, &walked);
        Ok(Done::new(walked, written))
    }
}

impl WalkFiles {
    pub fn check(&self, in_use: &mut InUse) -> Result<AccountFiles> {
        AccountFiles::check(self.trades.as_deref(), self.equity.as_deref(), in_use)
    }
}

impl WalkOptions {
    pub fn checked(&self) -> Result<warpsweep::WalkOptions> {
        let mut options = warpsweep::WalkOptions::default();
        options.split = match (self.folds, self.train, self.test) {
            (folds, None, None) => folds.map_or(options.split, Split::Folds),
            (None, Some(train), Some(test)) => Split::Lengths { train, test },
            _ => {
                let [folds, train, test] = ["folds", "train", "test"].map(Mention::named);
                return Err(input!("expected either ", folds, ", or both ", train, " and ", test));
            }
        };
        (options.anchored, options.gap) = (self.anchored, self.gap);
        Ok(options)
    }
}

/// About how many sweeps of all the bars a walk-forward is worth.
pub(super) fn passes(
    options: &warpsweep::WalkOptions,
    bars: &Bars,
    window: Range<usize>,
) -> Result<f64> {
    let traded: usize = options.training(bars, window.clone())?.iter().map(Range::len).sum();
    Ok(if options.anchored { 1.0 } else { (traded as f64 / window.end as f64).max(1.0) })
}

fn walk(caller: &dyn Caller, study: &Study, walk: &warpsweep::WalkOptions) -> Result<WalkForward> {
    let Study { backtest: Backtest { strategy, settings, .. }, options, count, .. } = study;
    let (market, bars) = (study.backtest.market(), study.backtest.market().bars());
    let window = bars.window(settings.from, settings.to)?;
    let windows = walk.training(bars, window.clone())?;
    let _stage = caller.doing("walking forward", Some(*count as f64 * windows.len() as f64));
    let Some(cluster) = caller.cluster() else {
        return Ok(market.walkforward(strategy, settings, options, walk)?);
    };
    let work = study.work * passes(walk, bars, window)? / windows.len() as f64;
    let training = Study { windows, work, ..study.clone() };
    let trained = training.sweeper()?.finish_each(cluster.sweep(&training, None)?)?;
    Ok(market.walkforward_from(strategy, settings, options, walk, &trained)?)
}

impl Walked {
    /// Walks forward, and writes the files.
    pub fn new(
        caller: &dyn Caller,
        study: Study,
        options: &warpsweep::WalkOptions,
        files: AccountFiles,
    ) -> Result<Self> {
        let start = Instant::now();
        let walk = caller.timed("walk forward", || walk(caller, &study, options))?;
        let walked = Self { study, walk, seconds: start.elapsed().as_secs_f64() };
        // The IDE shows these in its table.
        for (fold, number) in walked.walk.folds.iter().zip(1..).filter(|_| !caller.is_ide()) {
            let outcome = if fold.traded.is_some() { "keeps its row" } else { "stays flat" };
            if let Some(why) = fold.why_none.clone() {
                caller.warn(message!("fold {number} {outcome}: ", why));
            }
        }
        let market = walked.study.backtest.market();
        caller.timed("write", || files.write(caller, market, walked.joined()))?;
        Ok(walked)
    }

    /// The test windows, one after another.
    fn joined(&self) -> Account<'_> {
        let WalkForward { bars, equity, trades, .. } = &self.walk;
        Account { bars, equity, trades, plotted: None }
    }

    pub fn json(&self, caller: &dyn Caller) -> WalkResult {
        let Self { study: Study { backtest, options, count, .. }, walk, seconds } = self;
        let (names, market) = (backtest.strategy.params(), backtest.market());
        let window = |bars: &Range<usize>| match caller.is_ide() {
            true => Window::Span(Span::new(market.bars(), bars)),
            false => Window::Bars([bars.start, bars.end]),
        };
        let folds = walk.folds.iter().map(|fold: &Fold| FoldResult {
            train: window(&fold.train),
            test: window(&fold.test),
            params: fold.traded.as_ref().map(|row| Params::new(&names, row)),
            in_sample: fold.choice.as_ref().ok().map(|choice| choice.in_sample),
            out_of_sample: fold.traded.as_ref().map(|_| fold.out_of_sample),
            why_flat: caller.is_ide().then(|| fold.why_none.as_ref().map(|why| caller.worded(why))),
        });
        let NextRow { train, params, in_sample, .. } = &walk.next;
        WalkResult {
            measured: Measured::new(
                caller,
                market,
                backtest.settings.costs(),
                &walk.bars,
                walk.bars_per_year,
            ),
            bars: walk.bars.len(),
            rows: *count,
            by: options.by.to_string(),
            folds: folds.collect(),
            out_of_sample: walk.out_of_sample,
            buy_and_hold: walk.buy_and_hold,
            efficiency: walk.efficiency,
            psr: walk.psr,
            evidence: walk.evidence,
            next: Next {
                train: window(train),
                params: Params::new(&names, params),
                in_sample: in_sample.as_ref().ok().copied(),
            },
            verdict: walk.verdict(),
            view: caller
                .is_ide()
                .then(|| WalkView { seconds: *seconds, lowest_wins: options.by.lowest_wins() }),
        }
    }
}

impl Outcome for Walked {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        self.json(caller).into()
    }

    fn text(&self) -> String {
        summary::text(&self.study, &self.walk)
    }

    fn backtest(&self) -> Option<&Backtest> {
        Some(&self.study.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        Ok(report.walkforward(&self.study.options, &self.walk)?)
    }

    fn account(&self) -> Option<Account<'_>> {
        Some(self.joined())
    }

    fn headline(&self) -> Option<Headline> {
        let conclusion = Some(self.walk.verdict().conclusion);
        Some(Headline { metrics: Some(self.walk.out_of_sample), conclusion })
    }
}
