//! One backtest, with its trades and its equity curve.

use std::ops::Range;

use vm::record;

use crate::{Market, Metrics, Progress, Result, Settings, Strategy};

/// The result of [`Market::run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The params' values, in their declared order.
    pub params: Vec<f32>,
    /// The figures, which have the same bits as this row's in a sweep.
    pub metrics: Metrics,
    /// Every trade, oldest first.
    pub trades: Vec<Trade>,
    /// The equity at the close of each of `bars`.
    pub equity: Vec<f64>,
    /// The bars that were measured.
    pub bars: Range<usize>,
    /// The figure by which the metrics were annualised.
    pub bars_per_year: f64,
    /// The first bar whose entry signals counted. It may be past the last.
    pub warmup: usize,
    pub(crate) fills: Vec<record::Fill>,
}

/// A closed trade. Bars count from the first of the data.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trade {
    /// Long or short.
    pub side: Side,
    /// The bar at whose open it began.
    pub entry_bar: usize,
    /// The bar in which it ended.
    pub exit_bar: usize,
    /// The fill, with slippage.
    pub entry_price: f64,
    /// The fill, with slippage.
    pub exit_price: f64,
    /// The units held, always above 0.
    pub qty: f64,
    /// The money made, after fees.
    pub pnl: f64,
    /// Why it ended.
    pub reason: Reason,
}

/// The direction of a trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// Bought first.
    Long,
    /// Sold first.
    Short,
}

impl Side {
    /// The name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Long => "long",
            Self::Short => "short",
        }
    }
}

/// Why a trade ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The strategy's exit rule.
    Signal,
    /// `stop_loss`.
    Stop,
    /// `trail_stop`.
    Trail,
    /// `take_profit`.
    Target,
    /// The account lost everything.
    Ruin,
    /// It was still open on the last bar measured.
    End,
}

impl Reason {
    /// The name in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::Signal => "signal",
            Self::Stop => "stop",
            Self::Trail => "trail",
            Self::Target => "target",
            Self::Ruin => "ruin",
            Self::End => "end",
        }
    }
}

impl Trade {
    pub(crate) fn of(trade: record::Trade) -> Self {
        let record::Trade { entry_price, exit_price, qty, pnl, .. } = trade;
        Self {
            side: if trade.short { Side::Short } else { Side::Long },
            entry_bar: trade.entry_bar as usize,
            exit_bar: trade.exit_bar as usize,
            entry_price,
            exit_price,
            qty,
            pnl,
            reason: match trade.reason {
                record::Reason::Signal => Reason::Signal,
                record::Reason::Stop => Reason::Stop,
                record::Reason::Trail => Reason::Trail,
                record::Reason::Target => Reason::Target,
                record::Reason::Ruin => Reason::Ruin,
                record::Reason::End => Reason::End,
            },
        }
    }
}

impl Market {
    /// Backtests a strategy with its params' defaults, and any that were [`set`](Strategy::set).
    pub fn run(&self, strategy: &Strategy, settings: &Settings) -> Result<Run> {
        let program = strategy.program();
        self.check_columns(strategy.name(), |column| program.reads(column))?;
        let settings = settings.resolve(self.bars())?;
        let params = strategy.space()?.row()?;
        let engine::Trace { totals, fills, trades, equity, .. } =
            self.trace(program, &params, &settings)?;
        let warmup = settings.warmup.map_or_else(|| self.warmup(program, &params), Ok)?;
        Ok(Run {
            metrics: Metrics::new(totals, settings.basis),
            trades: trades.into_iter().map(Trade::of).collect(),
            equity,
            fills,
            bars: settings.window(),
            bars_per_year: settings.bars_per_year,
            warmup: self.formed_on(warmup) as usize,
            params,
        })
    }

    /// [`buy_and_hold`](Self::buy_and_hold) on some bars, with its equity curve.
    #[doc(hidden)]
    pub fn run_holding(&self, settings: &Settings, bars: &Range<usize>) -> Result<Run> {
        self.run(&Strategy::holding(), &Settings { warmup: None, ..settings.within(bars) })
    }

    /// Buying at the first chance and selling at the last close, with the same costs.
    pub fn buy_and_hold(&self, settings: &Settings) -> Result<Metrics> {
        let holding = Strategy::holding();
        let settings = Settings { warmup: None, ..settings.clone() }.resolve(self.bars())?;
        let totals = self.totals(holding.program(), &[], 1, &settings, &Progress::default())?;
        Ok(Metrics::new(totals[0], settings.basis))
    }
}
