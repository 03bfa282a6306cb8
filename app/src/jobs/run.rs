//! One backtest.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{Bars, Metrics, Report, Robustness, Rows, Run, Trade, charts};

use crate::args::{DataArgs, EngineArgs, ReportArg, SetArgs, SettingsArgs, StrategyArg};
use crate::figures::{Measured, Params, histogram};
use crate::keys::IdeOnly;
use crate::output::table::{Cell, json::Object};
use crate::output::{AccountFiles, InUse};
use crate::{
    Account, Backtest, Caller, Done, Form, Headline, Job, JobResult, Outcome, Pace, Result, text,
    units,
};

/// Past this many, only the first and the last trades are shown.
const TRADES_SHOWN: usize = 20;

#[derive(Args)]
pub struct RunRequest {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    params: SetArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    own: RunOptions,
    /// Write every trade to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the equity at each close to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    equity: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArg,
}

#[derive(Args)]
pub struct RunOptions {
    /// The seed of the bootstrap and the shuffles
    #[arg(long, value_name = "S", default_value = "0", help_heading = "Output")]
    #[arg(value_parser = units::whole::<u64>)]
    seed: u64,
    #[command(flatten)]
    ide: IdeOnly<SliderOptions>,
}

#[derive(Args, Default)]
struct SliderOptions {
    /// Skip the result's `robustness`
    #[arg(long)]
    no_verdict: bool,
}

#[derive(Serialize, ToSchema)]
pub struct RunResult {
    #[serde(flatten)]
    measured: Measured,
    bars: usize,
    warmup: usize,
    params: Params,
    metrics: Metrics,
    buy_and_hold: Metrics,
    // In the IDE its keys come last, or not at all.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    figures: Option<Robustness>,
    /// Only the command line lists them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore, value_type = Object)]
    trades: Option<Vec<Object<&'static str, Cell<'static>>>>,
    /// How far to trust it. It comes last.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<(String, String)>>)]
    robustness: Option<Option<Vec<(&'static str, String)>>>,
    #[serde(flatten)]
    #[schema(value_type = RunView)]
    view: Option<RunView>,
}

#[derive(Serialize, ToSchema)]
struct RunView {
    /// The backtest alone.
    seconds: f64,
    /// Of the trades' profits.
    pnl: Option<charts::Bins>,
    /// A year, a month from 1, and its return.
    #[schema(value_type = Vec<Vec<Option<f64>>>)]
    months: Vec<(i16, i8, f64)>,
}

struct Ran {
    backtest: Backtest,
    run: Run,
    seconds: f64,
    buy_and_hold: Metrics,
    robustness: Option<Robustness>,
}

impl Job for RunRequest {
    type Offered = RunOptions;
    const PACE: Pace = Pace::Quick;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let strategy = self.strategy.load(caller, self.params.overrides())?;
        let (row, settings) = (strategy.row()?, self.settings.settings()?);
        let inputs = InUse::reading(self.strategy.path().into_iter().chain(self.data.paths()));
        let mut in_use = inputs.clone();
        let files =
            AccountFiles::check(self.trades.as_deref(), self.equity.as_deref(), &mut in_use)?;
        self.report.check(&mut in_use)?;

        let row = if row.is_empty() { Rows::grid() } else { Rows::given(strategy.params(), row) };
        let instruments = caller.open(&self.data, &self.engine, |bars| {
            strategy.notes(bars).into_iter().for_each(|note| caller.note(note));
            Ok(strategy.work(&row, self.settings.window(caller, bars)?.end)?)
        })?;
        let mut ran = Ran::new(caller, Backtest { strategy, settings, instruments, inputs })?;
        if !self.own.ide.0.no_verdict && !caller.progress().is_cancelled() {
            caller.publish(&ran);
            let _stage = caller.doing("examining the run", None);
            let (Backtest { strategy, settings, .. }, market) =
                (&ran.backtest, ran.backtest.market());
            let examine = || market.robustness(strategy, settings, &ran.run, self.own.seed);
            ran.robustness = Some(caller.timed("examine", examine)?);
        }
        caller.timed("write", || files.write(caller, ran.backtest.market(), (&ran.run).into()))?;
        let written = self.report.write(caller, &ran);
        Ok(Done::new(ran, written))
    }
}

impl Ran {
    fn new(caller: &dyn Caller, backtest: Backtest) -> Result<Self> {
        let (Backtest { strategy, settings, .. }, market) = (&backtest, backtest.market());
        let (_stage, start) = (caller.doing("running", None), Instant::now());
        let run = caller.timed("run", || market.run(strategy, settings))?;
        let seconds = start.elapsed().as_secs_f64();
        let buy_and_hold =
            caller.timed("buy and hold", || caller.buy_and_hold(market, settings))?;
        if run.metrics.size_clipped() {
            caller.note("an order's `size` was outside 0..1, and was clipped");
        }
        if run.warmup >= run.bars.end - 1 {
            let warmup = text::counted(run.warmup as u64, "bar");
            caller.warn(format!("the warm-up of {warmup} leaves no bar to trade on"));
        }
        Ok(Self { backtest, run, seconds, buy_and_hold, robustness: None })
    }
}

impl Outcome for Ran {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        let (Self { backtest, run, .. }, market) = (self, self.backtest.market());
        let is_listed = caller.form() == Form::Terminal;
        let trades = run.trades.iter().map(|trade| Object::trade(trade, market.bars()));
        JobResult::from(RunResult {
            measured: Measured::new(
                caller,
                market,
                backtest.settings.costs(),
                &run.bars,
                run.bars_per_year,
            ),
            bars: run.bars.len(),
            warmup: run.warmup,
            params: Params::new(&backtest.strategy.params(), &run.params),
            metrics: run.metrics,
            buy_and_hold: self.buy_and_hold,
            figures: self.robustness.clone(),
            trades: is_listed.then(|| trades.collect()),
            robustness: (!is_listed).then(|| self.robustness.as_ref().map(Robustness::points)),
            view: caller.is_ide().then(|| RunView {
                seconds: self.seconds,
                pnl: histogram(run.trades.iter().map(|trade| trade.pnl)),
                months: charts::months(
                    market.bars().calendar(),
                    &market.bars().time()[run.bars.clone()],
                    &run.equity,
                ),
            }),
        })
    }

    fn text(&self) -> String {
        let (strategy, market, run) = (&self.backtest.strategy, self.backtest.market(), &self.run);
        let title =
            format!("{} {}", strategy.name(), text::params(&strategy.params(), &run.params));
        let window = text::window(market.bars(), &run.bars, run.bars_per_year);
        let mut paragraphs = vec![
            format!(
                "{}\n{window}\n{}\n{}",
                title.trim_end(),
                text::costs(self.backtest.settings.costs()),
                text::engine(market.engine())
            ),
            trade_table(&run.trades, market.bars()),
            text::side_by_side(&[("strategy", &run.metrics), ("buy and hold", &self.buy_and_hold)]),
        ];
        if let Some(robustness) = self.robustness.as_ref().filter(|_| !run.trades.is_empty()) {
            paragraphs
                .push(format!("How far to trust it:\n{}", text::points(&robustness.points())));
        }
        paragraphs.join("\n\n")
    }

    fn backtest(&self) -> Option<&Backtest> {
        Some(&self.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        Ok(report.run(&self.run, self.robustness.as_ref())?)
    }

    fn account(&self) -> Option<Account<'_>> {
        Some(Account { plotted: Some(&self.run), ..(&self.run).into() })
    }

    fn headline(&self) -> Option<Headline> {
        Some(Headline { metrics: Some(self.run.metrics), conclusion: None })
    }
}

fn trade_table(trades: &[Trade], bars: &Bars) -> String {
    if trades.is_empty() {
        return "No trades.".into();
    }
    let row = |trade: &Trade| {
        let (excursion, percent) = (trade.excursion(bars), |x| text::fixed(x * 100.0, 2) + "%");
        vec![
            trade.side.name().into(),
            bars.format_time(trade.entry_bar),
            bars.format_time(trade.exit_bar),
            trade.reason.name().into(),
            text::significant(trade.entry_price, 6),
            text::significant(trade.exit_price, 6),
            percent(excursion.mfe),
            percent(excursion.mae),
            text::fixed(trade.pnl, 2),
        ]
    };
    let header = ["side", "entered", "left", "reason", "entry", "exit", "mfe", "mae", "pnl"];
    if trades.len() <= TRADES_SHOWN {
        return text::table(header, 4, trades.iter().map(row));
    }
    let (first, last) = (&trades[..TRADES_SHOWN / 2], &trades[trades.len() - TRADES_SHOWN / 2..]);
    let rows = first.iter().map(row).chain([vec!["...".into()]]).chain(last.iter().map(row));
    let all = text::count(trades.len() as u64);
    format!(
        "{}\n{TRADES_SHOWN} of {all} trades; --trades FILE writes them all.",
        text::table(header, 4, rows)
    )
}
