//! `host run`

use std::path::{Path, PathBuf};

use serde::Serialize;
use warpsweep::{Bars, Market, Metric, Metrics, Rows, Run, Strategy, Trade};

use crate::args::{DataArgs, EngineArgs, SetArgs, SettingsArgs, StrategyArg};
use crate::failure::Result;
use crate::output::file::Destination;
use crate::output::json::Object;
use crate::output::table::{Cell, Column, Kind};
use crate::output::text;
use crate::timings::Timings;
use crate::{console, watch};

/// Past this many, only the first and the last trades are shown.
const TRADES_SHOWN: usize = 20;

const TRADE_COLUMNS: [(&str, Kind); 10] = [
    ("side", Kind::Text),
    ("entry_bar", Kind::Whole),
    ("exit_bar", Kind::Whole),
    ("entry_time", Kind::Time),
    ("exit_time", Kind::Time),
    ("entry_price", Kind::F64),
    ("exit_price", Kind::F64),
    ("qty", Kind::F64),
    ("pnl", Kind::F64),
    ("reason", Kind::Text),
];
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
    /// Write every trade to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    trades: Option<PathBuf>,
    /// Write the equity at each close to a file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    equity: Option<PathBuf>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    engine: String,
    bars: usize,
    bars_per_year: f64,
    warmup: usize,
    params: Object<'a, f32>,
    metrics: Metrics,
    buy_and_hold: Metrics,
    trades: Vec<Object<'a, Cell<'a>>>,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let strategy = timings.time("compile", || self.strategy.load(self.params.overrides()))?;
        let row = strategy.space()?.row().map_err(warpsweep::Error::from)?;
        let settings = self.settings.settings()?;
        let inputs = [self.strategy.path(), self.data.path()];
        let trades_file = Destination::wanted("--trades", self.trades.as_deref(), &inputs)?;
        let taken = [&inputs[..], &[self.trades.as_deref()]].concat::<Option<&Path>>();
        let equity_file = Destination::wanted("--equity", self.equity.as_deref(), &taken)?;

        let one_row =
            if row.is_empty() { Rows::grid() } else { Rows::given(strategy.params(), row) };
        let market = self.engine.market(&self.data, timings, |bars| {
            Ok(strategy.work(&one_row, self.settings.window(bars)?.end)?)
        })?;
        let run = timings.time("run", || market.run(&strategy, &settings))?;
        let holding = timings.time("buy and hold", || market.buy_and_hold(&settings))?;
        timings.time("write", || {
            market.engine().install(|| write(&run, market.bars(), trades_file, equity_file))
        })?;

        if run.metrics.size_clipped() {
            console::note("an order's `size` was outside 0..1, and was clipped");
        }
        if run.warmup >= run.bars.end - 1 {
            let warmup = text::counted(run.warmup as u64, "bar");
            console::warn(format_args!("the warm-up of {warmup} leaves no bar to trade on"));
        }
        if !self.json {
            return console::print(summary(&strategy, &market, &run, &holding));
        }
        let trade = |trade| {
            let names = TRADE_COLUMNS.map(|(name, _)| name);
            Object(names.into_iter().zip(trade_cells(trade, market.bars())).collect())
        };
        console::print_json(&Report {
            engine: market.engine().kind().to_string(),
            bars: run.bars.len(),
            bars_per_year: run.bars_per_year,
            warmup: run.warmup,
            params: Object::params(&strategy.params(), &run.params),
            metrics: run.metrics,
            buy_and_hold: holding,
            trades: run.trades.iter().map(trade).collect(),
        })
    }
}

fn trade_cells(trade: &Trade, bars: &Bars) -> [Cell<'static>; TRADE_COLUMNS.len()] {
    [
        Cell::Text(trade.side.name()),
        Cell::Whole(trade.entry_bar as u64),
        Cell::Whole(trade.exit_bar as u64),
        Cell::Time(bars.time()[trade.entry_bar]),
        Cell::Time(bars.time()[trade.exit_bar]),
        Cell::finite(trade.entry_price),
        Cell::finite(trade.exit_price),
        Cell::finite(trade.qty),
        Cell::finite(trade.pnl),
        Cell::Text(trade.reason.name()),
    ]
}

fn write(
    run: &Run,
    bars: &Bars,
    trades: Option<Destination>,
    equity: Option<Destination>,
) -> Result {
    let column = |(name, kind): (&str, Kind)| Column::new(name, kind);
    if trades.is_some() || equity.is_some() {
        // Ctrl-C now waits for the files, and so leaves no draft behind.
        watch::interruptible();
    }
    let mut drafts = Vec::new();
    if let Some(destination) = trades {
        let mut file = destination.create(&TRADE_COLUMNS.map(column), &[])?;
        file.append(run.trades.len(), |index| trade_cells(&run.trades[index], bars))?;
        drafts.push(file);
    }
    if let Some(destination) = equity {
        let mut file = destination.create(&EQUITY_COLUMNS.map(column), &[])?;
        file.append(run.equity.len(), |index| {
            let bar = run.bars.start + index;
            [Cell::Whole(bar as u64), Cell::Time(bars.time()[bar]), Cell::finite(run.equity[index])]
        })?;
        drafts.push(file);
    }
    drafts.into_iter().try_for_each(|file| file.commit())
}

fn summary(strategy: &Strategy, market: &Market, run: &Run, holding: &Metrics) -> String {
    let title = format!("{} {}", strategy.name(), text::params(&strategy.params(), &run.params));
    let window = text::window(market.bars(), &run.bars, run.bars_per_year);
    let metrics = Metric::ALL.iter().map(|&metric| {
        vec![metric.to_string(), text::metric(&run.metrics, metric), text::metric(holding, metric)]
    });
    [
        format!("{}\n{window}\n{}", title.trim_end(), text::engine(market.engine())),
        trade_table(&run.trades, market.bars()),
        text::table(["", "strategy", "buy and hold"], 1, metrics),
    ]
    .join("\n\n")
}

fn trade_table(trades: &[Trade], bars: &Bars) -> String {
    if trades.is_empty() {
        return "No trades.".into();
    }
    let row = |trade: &Trade| {
        vec![
            trade.side.name().into(),
            data::format_time(bars.time()[trade.entry_bar]),
            data::format_time(bars.time()[trade.exit_bar]),
            trade.reason.name().into(),
            text::significant(trade.entry_price, 6),
            text::significant(trade.exit_price, 6),
            text::fixed(trade.pnl, 2),
        ]
    };
    let header = ["side", "entered", "left", "reason", "entry", "exit", "pnl"];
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
