//! `host walkforward`

use std::path::PathBuf;

use serde::Serialize;
use warpsweep::support::EngineKeys;
use warpsweep::{Fold, Length, Metric, Metrics, Split, Verdict, WalkForward, WalkOptions};

use super::run::{Files, metric_table};
use crate::args::{Study, StudyArgs, units};
use crate::failure::Result;
use crate::output::json::Object;
use crate::output::text;
use crate::timings::Timings;
use crate::{console, watch};

#[derive(clap::Args)]
pub struct Args {
    /// How many test windows, each trained on three times its length [default: 5]
    #[arg(long, value_name = "K", help_heading = "Folds", value_parser = units::count::<usize>)]
    #[arg(conflicts_with_all = ["train", "test"])]
    folds: Option<usize>,
    /// The length of a training window: a time such as 180d, or a number of bars
    #[arg(long, value_name = "LENGTH", help_heading = "Folds", requires = "test")]
    train: Option<Length>,
    /// The length of a test window
    #[arg(long, value_name = "LENGTH", help_heading = "Folds", requires = "train")]
    test: Option<Length>,
    /// Leave so much unused between training and testing
    #[arg(long, value_name = "LENGTH", help_heading = "Folds", default_value = "0")]
    gap: Length,
    /// Start every training window at the first bar, instead of rolling it forward
    #[arg(long, help_heading = "Folds")]
    anchored: bool,
    #[command(flatten)]
    study: StudyArgs,
    /// Write every out-of-sample trade to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the out-of-sample equity at each close to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    equity: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    engine: EngineKeys,
    bars: usize,
    bars_per_year: f64,
    rows: u64,
    by: String,
    folds: Vec<FoldJson<'a>>,
    out_of_sample: Metrics,
    buy_and_hold: Metrics,
    efficiency: Option<f64>,
    psr: Option<f64>,
    verdict: Verdict,
}

#[derive(Serialize)]
struct FoldJson<'a> {
    train: [usize; 2],
    test: [usize; 2],
    params: Option<Object<'a, f32>>,
    in_sample: Option<Metrics>,
    out_of_sample: Option<Metrics>,
}

impl Args {
    fn options(&self) -> WalkOptions {
        let mut options = WalkOptions::default();
        let lengths = self.train.zip(self.test).map(|(train, test)| Split::Lengths { train, test });
        options.split = lengths.or(self.folds.map(Split::Folds)).unwrap_or(options.split);
        (options.anchored, options.gap) = (self.anchored, self.gap);
        options
    }

    pub fn run(self, timings: &Timings) -> Result {
        let (walk, mut folds) = (self.options(), 0.0);
        let outputs = [self.trades.as_deref(), self.equity.as_deref()];
        let files = Files::check(outputs, &self.study.inputs(), &self.study.report)?;
        let study = self.study.open(timings, |bars, window| {
            folds = walk.windows(bars, window)?.len() as f64;
            Ok(folds)
        })?;
        let Study { strategy, settings, options, count, markets, .. } = &study;
        let market = &markets[0];
        let result = watch::with_bar("walking", &options.progress, *count as f64 * folds, || {
            timings.time("walk forward", || market.walkforward(strategy, settings, options, &walk))
        })?;

        for (fold, number) in result.folds.iter().zip(1..) {
            if let Err(why) = &fold.choice {
                console::warn(format_args!("fold {number} stays flat: {why}"));
            }
        }
        let WalkForward { trades, equity, bars, .. } = &result;
        timings.time("write", || files.write(market, trades, equity, bars.start))?;
        let page = |command: &str| study.report(command).walkforward(options, &result);
        let written = self.study.report.write(timings, page);
        written.and(if self.study.json {
            console::print_json(&json(&study, &result))
        } else {
            console::print(summary(&study, &result))
        })
    }
}

fn json<'a>(study: &'a Study, result: &WalkForward) -> Json<'a> {
    let names = study.strategy.params();
    let folds = result.folds.iter().map(|Fold { train, test, choice, .. }| {
        let choice = choice.as_ref().ok();
        FoldJson {
            train: [train.start, train.end],
            test: [test.start, test.end],
            params: choice.map(|choice| Object::params(&names, &choice.params)),
            in_sample: choice.map(|choice| choice.in_sample),
            out_of_sample: choice.map(|choice| choice.out_of_sample),
        }
    });
    Json {
        engine: study.markets[0].engine().into(),
        bars: result.bars.len(),
        bars_per_year: result.bars_per_year,
        rows: study.count,
        by: study.options.by.to_string(),
        folds: folds.collect(),
        out_of_sample: result.out_of_sample,
        buy_and_hold: result.buy_and_hold,
        efficiency: result.efficiency,
        psr: result.psr,
        verdict: result.verdict(),
    }
}

fn summary(study: &Study, result: &WalkForward) -> String {
    let (market, by) = (&study.markets[0], study.options.by.alone());
    let line = |(fold, number): (&Fold, u32)| {
        let mut cells =
            vec![number.to_string(), format!("{:?}", fold.train), format!("{:?}", fold.test)];
        cells.push(warpsweep::data::format_time(market.bars().time()[fold.test.start]));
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
    let header =
        ["fold", "train", "test", "tested from"].into_iter().chain(study.strategy.params());
    let header = header.chain(["in sample", "out of sample", "return", "trades"]);
    [
        format!(
            "{}: {} of {}, ranked by {}\ntested on {}\n{}",
            study.strategy.name(),
            text::counted(result.folds.len() as u64, "fold"),
            text::counted(study.count, "row"),
            study.options.ranking(1),
            text::window(market.bars(), &result.bars, result.bars_per_year),
            text::engine(market.engine()),
        ),
        text::table(header, 4, result.folds.iter().zip(1..).map(line)),
        metric_table("out of sample", &result.out_of_sample, &result.buy_and_hold),
        text::verdict(&result.verdict()),
    ]
    .join("\n\n")
}
