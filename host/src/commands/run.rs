//! `host run`

use std::path::{Path, PathBuf};

use serde::Serialize;
use warpsweep::support::EngineKeys;
use warpsweep::{Bars, Market, Metric, Metrics, Report, Robustness, Rows, Run, Strategy, Trade};

use crate::args::{DataArgs, EngineArgs, ReportArg, SetArgs, SettingsArgs, StrategyArg, units};
use crate::failure::Result;
use crate::output::file::Destination;
use crate::output::json::Object;
use crate::output::table::{Cell, Column, Kind, trade_cells, trade_columns};
use crate::output::text;
use crate::timings::Timings;
use crate::{console, watch};

/// Past this many, only the first and the last trades are shown.
const TRADES_SHOWN: usize = 20;

const EQUITY_COLUMNS: [(&str, Kind); 3] =
    [("bar", Kind::Whole), ("time", Kind::Time), ("equity", Kind::F64)];

#[derive(clap::Args)]
pub struct Args {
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
    /// The seed of the bootstrap
    #[arg(long, value_name = "S", default_value = "0", help_heading = "Output")]
    #[arg(value_parser = units::whole::<u64>)]
    seed: u64,
    /// Write every trade to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the equity at each close to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    equity: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArg,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    engine: EngineKeys,
    bars: usize,
    bars_per_year: f64,
    warmup: usize,
    params: Object<'a, f32>,
    metrics: Metrics,
    buy_and_hold: Metrics,
    #[serde(flatten)]
    robustness: Robustness,
    trades: Vec<Object<'a, Cell<'a>>>,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let strategy = timings.time("compile", || self.strategy.load(self.params.overrides()))?;
        let row = strategy.row()?;
        let settings = self.settings.settings()?;
        let inputs = [self.strategy.path(), self.data.path()];
        let outputs = [self.trades.as_deref(), self.equity.as_deref()];
        let files = Files::check(outputs, &inputs, &self.report)?;

        let one_row =
            if row.is_empty() { Rows::grid() } else { Rows::given(strategy.params(), row) };
        let market = self.engine.market(&self.data, timings, |bars| {
            Ok(strategy.work(&one_row, self.settings.window(bars)?.end)?)
        })?;
        let run = timings.time("run", || market.run(&strategy, &settings))?;
        let holding = timings.time("buy and hold", || market.buy_and_hold(&settings))?;
        let robustness =
            timings.time("examine", || market.robustness(&strategy, &settings, &run, self.seed))?;
        timings.time("write", || files.write(&market, &run.trades, &run.equity, run.bars.start))?;

        if run.metrics.size_clipped() {
            console::note("an order's `size` was outside 0..1, and was clipped");
        }
        if run.warmup >= run.bars.end - 1 {
            let warmup = text::counted(run.warmup as u64, "bar");
            console::warn(format_args!("the warm-up of {warmup} leaves no bar to trade on"));
        }
        let written = self.report.write(timings, |command| {
            let report = Report::new(&strategy, &settings, &self.data.names()[0], &market);
            report.command(command).run(&run, Some(&robustness))
        });
        if !self.json {
            let text = summary(&strategy, &market, &run, &holding, &robustness);
            return written.and(console::print(text));
        }
        written.and(console::print_json(&Json {
            engine: market.engine().into(),
            bars: run.bars.len(),
            bars_per_year: run.bars_per_year,
            warmup: run.warmup,
            params: Object::params(&strategy.params(), &run.params),
            metrics: run.metrics,
            buy_and_hold: holding,
            robustness,
            trades: run.trades.iter().map(|trade| Object::trade(trade, market.bars())).collect(),
        }))
    }
}

/// Where `--trades` and `--equity` go.
pub(super) struct Files {
    trades: Option<Destination>,
    equity: Option<Destination>,
}

impl Files {
    /// No output, the report among them, may be an input or another output.
    pub fn check(
        [trades, equity]: [Option<&Path>; 2],
        inputs: &[Option<&Path>],
        report: &ReportArg,
    ) -> Result<Self> {
        report.check(&[inputs, &[trades, equity]].concat())?;
        Ok(Self {
            trades: Destination::wanted("--trades", trades, inputs)?,
            equity: Destination::wanted("--equity", equity, &[inputs, &[trades]].concat())?,
        })
    }

    pub fn write(self, market: &Market, trades: &[Trade], equity: &[f64], first: usize) -> Result {
        let (bars, column) = (market.bars(), |(name, kind): (&str, Kind)| Column::new(name, kind));
        if self.trades.is_some() || self.equity.is_some() {
            // Ctrl-C now waits for the files, and so leaves no draft behind.
            watch::interruptible();
        }
        market.engine().install(|| {
            let mut drafts = Vec::new();
            if let Some(destination) = self.trades {
                let mut file = destination.create(&trade_columns(), &[])?;
                file.append(trades.len(), |index| trade_cells(&trades[index], bars))?;
                drafts.push(file);
            }
            if let Some(destination) = self.equity {
                let mut file = destination.create(&EQUITY_COLUMNS.map(column), &[])?;
                file.append(equity.len(), |index| {
                    let (bar, equity) = (first + index, Cell::finite(equity[index]));
                    [Cell::Whole(bar as u64), Cell::Time(bars.time()[bar]), equity]
                })?;
                drafts.push(file);
            }
            drafts.into_iter().try_for_each(|file| file.commit())
        })
    }
}

fn summary(
    strategy: &Strategy,
    market: &Market,
    run: &Run,
    holding: &Metrics,
    robustness: &Robustness,
) -> String {
    let title = format!("{} {}", strategy.name(), text::params(&strategy.params(), &run.params));
    let window = text::window(market.bars(), &run.bars, run.bars_per_year);
    let mut paragraphs = vec![
        format!("{}\n{window}\n{}", title.trim_end(), text::engine(market.engine())),
        trade_table(&run.trades, market.bars()),
        metric_table("strategy", &run.metrics, holding),
    ];
    if !run.trades.is_empty() {
        paragraphs.push(format!("How far to trust it:\n{}", text::points(&robustness.points())));
    }
    paragraphs.join("\n\n")
}

pub(super) fn metric_table(name: &str, own: &Metrics, holding: &Metrics) -> String {
    let metrics = Metric::ALL.iter().map(|&metric| {
        vec![metric.to_string(), text::metric(own, metric), text::metric(holding, metric)]
    });
    text::table(["", name, "buy and hold"], 1, metrics)
}

fn trade_table(trades: &[Trade], bars: &Bars) -> String {
    if trades.is_empty() {
        return "No trades.".into();
    }
    let row = |trade: &Trade| {
        let (excursion, percent) = (trade.excursion(bars), |x| text::fixed(x * 100.0, 2) + "%");
        vec![
            trade.side.name().into(),
            warpsweep::data::format_time(bars.time()[trade.entry_bar]),
            warpsweep::data::format_time(bars.time()[trade.exit_bar]),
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
