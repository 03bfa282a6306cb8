//! Charts and pages of trades. Times in charts are seconds since 1970.

use serde::Serialize;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use warpsweep::support::charts;
use warpsweep::support::table::json::Object;
use warpsweep::support::table::{Cell, Column, Kind, trade_columns};
use warpsweep::{Bars, Trade};

/// An account between two times, with the extremes of each column.
#[derive(Serialize, ToSchema)]
pub struct Charted {
    /// The first and last times of the whole account.
    pub whole: [f64; 2],
    /// The bars in view.
    pub bars: usize,
    pub candles: Candles,
    /// The strategy's, then buy-and-hold's.
    pub equity: Lines,
    pub drawdown: Lines,
    /// The first eight.
    pub plots: Vec<PlotLines>,
    /// The trades in view, or the 2,000 that made or lost the most.
    pub marks: Vec<Mark>,
    /// How many are in view.
    pub trades: usize,
}

#[derive(Serialize, ToSchema)]
pub struct PlotLines {
    pub label: String,
    /// Whether its values are of the size of the prices.
    pub overlay: bool,
    pub lines: Lines,
}

/// A value of each series at each time.
#[derive(Serialize, ToSchema)]
pub struct Lines {
    time: Vec<f64>,
    values: Vec<Vec<Option<f64>>>,
}

impl From<charts::Lines> for Lines {
    fn from(charts::Lines { time, values }: charts::Lines) -> Self {
        Self { time, values }
    }
}

/// A candle may stand for many bars.
#[derive(Serialize, ToSchema)]
pub struct Candles {
    time: Vec<f64>,
    open: Vec<f64>,
    high: Vec<f64>,
    low: Vec<f64>,
    close: Vec<f64>,
}

impl From<charts::Candles> for Candles {
    fn from(charts::Candles { time, open, high, low, close }: charts::Candles) -> Self {
        Self { time, open, high, low, close }
    }
}

/// A trade. Each end is a time and a price.
#[derive(Serialize, ToSchema)]
pub struct Mark {
    short: bool,
    won: bool,
    entry: [f64; 2],
    exit: [f64; 2],
}

impl From<charts::Mark> for Mark {
    fn from(charts::Mark { short, won, entry, exit }: charts::Mark) -> Self {
        Self { short, won, entry, exit }
    }
}

/// How many values fell in each of some equal bins.
#[derive(Serialize, ToSchema)]
pub struct Bins {
    start: f64,
    width: f64,
    counts: Vec<u64>,
}

impl Bins {
    /// Of the values that are finite, if any is.
    pub fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.filter(|value| value.is_finite()).collect();
        let charts::Bins { start, width, counts } =
            values.first().map(|_| charts::histogram(&values))?;
        Some(Self { start, width, counts })
    }
}

#[derive(Serialize, ToSchema)]
pub struct TradePage {
    pub total: usize,
    pub trades: Vec<NumberedTrade>,
}

/// The keys of `host run --json`, after the trade's `number` from 1.
#[derive(Serialize)]
pub struct NumberedTrade(Object<'static, Cell<'static>>);

impl NumberedTrade {
    pub fn new(number: usize, trade: &Trade, bars: &Bars) -> Self {
        let mut cells = Object::trade(trade, bars);
        cells.0.insert(0, ("number", Cell::Whole(number as u64)));
        Self(cells)
    }
}

impl PartialSchema for NumberedTrade {
    fn schema() -> RefOr<Schema> {
        super::schema_of([Column::new("number", Kind::Whole)].into_iter().chain(trade_columns()))
    }
}

impl ToSchema for NumberedTrade {}
