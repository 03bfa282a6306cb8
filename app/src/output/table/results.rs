//! The columns of trades and of a sweep's rows, the same in every file and answer.

use std::io;

use warpsweep::{Bars, Batch, Metric, Metrics, Strategy, Trade};

use super::{Cell, Column, Kind, Writer};

const TRADE_COLUMNS: [(&str, Kind); 12] = [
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
    ("mfe", Kind::F64),
    ("mae", Kind::F64),
];

pub fn trade_columns() -> [Column; TRADE_COLUMNS.len()] {
    TRADE_COLUMNS.map(|(name, kind)| Column::new(name, kind))
}

pub fn trade_cells(trade: &Trade, bars: &Bars) -> [Cell<'static>; TRADE_COLUMNS.len()] {
    let excursion = trade.excursion(bars);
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
        Cell::finite(excursion.mfe),
        Cell::finite(excursion.mae),
    ]
}

impl super::json::Object<&'static str, Cell<'static>> {
    /// A trade's cells by name.
    pub fn trade(trade: &Trade, bars: &Bars) -> Self {
        let names = TRADE_COLUMNS.map(|(name, _)| name);
        Self(names.into_iter().zip(trade_cells(trade, bars)).collect())
    }
}

/// The params in their declared order, and then the metrics.
pub fn row_columns(strategy: &Strategy) -> Vec<Column> {
    let params = strategy.params().into_iter();
    let params = params.map(|name| Column::new(name, Kind::F32).in_group("params"));
    let metrics = Metric::ALL.iter().map(|&metric| Column::of_metric(metric).in_group("metrics"));
    params.chain(metrics).collect()
}

#[inline]
pub fn row_cells(params: &[f32], metrics: Metrics) -> impl Iterator<Item = Cell<'_>> {
    let metrics = Metric::ALL.iter().map(move |&metric| Cell::of_metric(&metrics, metric));
    params.iter().map(|&value| Cell::F32(value)).chain(metrics)
}

/// Those of a row and, for several markets, the name of the line's own.
pub fn sweep_columns(strategy: &Strategy, markets: usize) -> Vec<Column> {
    let mut columns = row_columns(strategy);
    columns.extend((markets > 1).then(|| Column::new("data", Kind::Text)));
    columns
}

/// A line under [`sweep_columns`], for one of the markets with these `names`.
#[inline]
pub fn sweep_cells<'a>(
    params: &'a [f32],
    metrics: Metrics,
    market: usize,
    names: &[&'a str],
) -> impl Iterator<Item = Cell<'a>> + use<'a> {
    row_cells(params, metrics).chain((names.len() > 1).then(|| Cell::Text(names[market])))
}

/// A line for each row on each of the markets with these `names`.
pub fn append_batch(writer: &mut Writer, batch: &Batch, names: &[&str]) -> io::Result<()> {
    writer.append(batch.len() * names.len(), |line| {
        let (row, market) = (line / names.len(), line % names.len());
        sweep_cells(batch.params(row), batch.metrics_on(market, row), market, names)
    })
}
