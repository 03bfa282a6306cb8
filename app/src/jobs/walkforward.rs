//! Rows that are chosen on past bars, and tested on the bars after.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::shards::Sweeper;
use warpsweep::{Error, Fold, Length, Metric, Metrics, Report, Split, Verdict, WalkForward};

use crate::args::{ReportArg, StudyArgs};
use crate::figures::{Measured, Params, Span};
use crate::output::AccountFiles;
use crate::{
    Account, Backtest, Caller, Done, Headline, Job, JobResult, Mention, Outcome, Pace, Result,
    Study, input, message, text, units,
};

#[derive(Args)]
pub struct WalkRequest {
    #[command(flatten)]
    own: WalkOptions,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    report: ReportArg,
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
    params: Option<Params>,
    in_sample: Option<Metrics>,
    out_of_sample: Option<Metrics>,
    /// Why it chose no row, if it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    why_flat: Option<Option<String>>,
}

/// The IDE also gets the times.
#[derive(Serialize)]
#[serde(untagged)]
enum Window {
    Bars([usize; 2]),
    Span(Span),
}

struct Walked {
    study: Study,
    walk: WalkForward,
    seconds: f64,
}

impl Job for WalkRequest {
    type Offered = WalkOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let (options, mut in_use, mut training) =
            (self.own.checked()?, self.study.inputs(), Vec::new());
        let files =
            AccountFiles::check(self.trades.as_deref(), self.equity.as_deref(), &mut in_use)?;
        self.report.check(&mut in_use)?;
        let mut study = self.study.plan(caller)?;
        self.study.open(caller, &mut study, |bars, window| {
            training = options.windows(bars, window)?.into_iter().map(|[train, _]| train).collect();
            Ok(training.len() as f64)
        })?;
        let start = Instant::now();
        let walk = caller.timed("walk forward", || walk(caller, &study, &options, &training))?;
        let walked = Walked { study, walk, seconds: start.elapsed().as_secs_f64() };

        // The IDE shows these in its table.
        for (fold, number) in walked.walk.folds.iter().zip(1..).filter(|_| !caller.is_ide()) {
            if let Some(why) = fold.why_flat.clone() {
                caller.warn(message!("fold {number} stays flat: ", why));
            }
        }
        let market = walked.study.backtest.market();
        caller.timed("write", || files.write(caller, market, walked.joined()))?;
        let written = self.report.write(caller, &walked);
        Ok(Done::new(walked, written))
    }
}

impl WalkOptions {
    fn checked(&self) -> Result<warpsweep::WalkOptions> {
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

/// `training` has each fold's training bars.
fn walk(
    caller: &dyn Caller,
    study: &Study,
    walk: &warpsweep::WalkOptions,
    training: &[Range<usize>],
) -> Result<WalkForward> {
    let Study { backtest: Backtest { strategy, settings, .. }, options, count, .. } = study;
    let (market, rows) = (study.backtest.market(), *count as f64 * training.len() as f64);
    let _stage = caller.doing("walking forward", Some(rows));
    let Some(cluster) = caller.cluster() else {
        return Ok(market.walkforward(strategy, settings, options, walk)?);
    };
    let mut trained = cluster.train(study, training)?.into_iter();
    Ok(market.walkforward_by(strategy, settings, options, walk, |train, options| {
        let sweeper = Sweeper::new(&[market], strategy, train, options)?;
        Study::whole(&sweeper, trained.next().ok_or(Error::Cancelled)?)
    })?)
}

impl Walked {
    /// The test windows, one after another.
    fn joined(&self) -> Account<'_> {
        let WalkForward { bars, equity, trades, .. } = &self.walk;
        Account { bars, equity, trades, plotted: None }
    }
}

impl Outcome for Walked {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        let Self { study: Study { backtest, options, count, .. }, walk, seconds } = self;
        let (names, market) = (backtest.strategy.params(), backtest.market());
        let window = |bars: &Range<usize>| match caller.is_ide() {
            true => Window::Span(Span::new(market.bars(), bars)),
            false => Window::Bars([bars.start, bars.end]),
        };
        let folds = walk.folds.iter().map(|Fold { train, test, choice, why_flat, .. }| {
            let choice = choice.as_ref().ok();
            FoldResult {
                train: window(train),
                test: window(test),
                params: choice.map(|choice| Params::new(&names, &choice.params)),
                in_sample: choice.map(|choice| choice.in_sample),
                out_of_sample: choice.map(|choice| choice.out_of_sample),
                why_flat: caller.is_ide().then(|| why_flat.as_ref().map(|why| caller.worded(why))),
            }
        });
        JobResult::from(WalkResult {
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
            verdict: walk.verdict(),
            view: caller
                .is_ide()
                .then(|| WalkView { seconds: *seconds, lowest_wins: options.by.lowest_wins() }),
        })
    }

    fn text(&self) -> String {
        summary(&self.study, &self.walk)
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

fn summary(study: &Study, result: &WalkForward) -> String {
    let (market, by) = (study.backtest.market(), study.options.by.alone());
    let line = |(fold, number): (&Fold, u32)| {
        let mut cells =
            vec![number.to_string(), format!("{:?}", fold.train), format!("{:?}", fold.test)];
        cells.push(market.bars().format_time(fold.test.start));
        if let Ok(choice) = &fold.choice {
            cells.extend(choice.params.iter().map(f32::to_string));
            cells.extend(
                [&choice.in_sample, &choice.out_of_sample].map(|m| text::score(&by, by.score(m))),
            );
            cells.extend(
                [Metric::TotalReturn, Metric::Trades]
                    .map(|m| text::metric(&choice.out_of_sample, m)),
            );
        }
        cells
    };
    let header = ["fold", "train", "test", "tested from"]
        .into_iter()
        .chain(study.backtest.strategy.params());
    let header = header.chain(["in sample", "out of sample", "return", "trades"]);
    [
        format!(
            "{}: {} of {}, ranked by {}\ntested on {}\n{}\n{}",
            study.backtest.strategy.name(),
            text::counted(result.folds.len() as u64, "fold"),
            text::counted(study.count, "row"),
            study.options.ranking(1),
            text::window(market.bars(), &result.bars, result.bars_per_year),
            text::costs(study.backtest.settings.costs()),
            text::engine(market.engine()),
        ),
        text::table(header, 4, result.folds.iter().zip(1..).map(line)),
        text::side_by_side(&[
            ("out of sample", &result.out_of_sample),
            ("buy and hold", &result.buy_and_hold),
        ]),
        text::verdict(&result.verdict()),
    ]
    .join("\n\n")
}
