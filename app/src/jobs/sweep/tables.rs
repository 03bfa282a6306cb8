//! A sweep's best rows as tables.

use warpsweep::{Metric, Row};

use super::Swept;
use crate::output::table::{Cell, Column, Kind, sweep_cells, sweep_columns};
use crate::{Study, Table};

impl Swept {
    /// The row's number, and then a result file's columns with any that explain its rank.
    pub(super) fn top_table(&self) -> Table<'_> {
        let Self { study: Study { backtest, options, .. }, sweep, .. } = self;
        let scoring: &[&str] = match options.by.metric() {
            _ if !sweep.parts.is_empty() => &["score", "mean", "deviation", "median", "worst"],
            Some(_) if !options.by.is_plateau() => &[],
            _ => &["score"],
        };
        let (mut columns, names) = (vec![Column::new("row", Kind::Whole)], backtest.names());
        columns.extend(sweep_columns(&backtest.strategy, names.len()));
        columns.extend(scoring.iter().map(|&name| Column::new(name, Kind::F64)));
        let lines = sweep.top.iter().map(move |row| {
            let spread =
                row.spread.map_or([f64::NAN; 4], |s| [s.mean, s.deviation, s.median, s.worst]);
            let scores =
                [row.score.unwrap_or(f64::NAN)].into_iter().chain(spread).map(Cell::finite);
            let cells = sweep_cells(&row.params, row.metrics, row.market, &names);
            [Cell::Whole(row.row)].into_iter().chain(cells).chain(scores).collect()
        });
        Table { name: "top", columns, lines: Box::new(lines) }
    }

    /// Each top row's metrics on each fold or instrument.
    pub(super) fn parts_table(&self) -> Table<'_> {
        let (instruments, sweep) = (&self.study.backtest.instruments, &self.sweep);
        let several = instruments.len() > 1;
        let part = if several { ("data", Kind::Text) } else { ("fold", Kind::Whole) };
        let places = [("row", Kind::Whole), part, ("from", Kind::Whole), ("to", Kind::Whole)];
        let places = places.into_iter().map(|(name, kind)| Column::new(name, kind));
        let columns = places.chain(Metric::ALL.iter().map(|&metric| Column::of_metric(metric)));
        let lines = sweep.top.iter().flat_map(move |Row { row, parts, .. }| {
            parts.iter().zip(&sweep.parts).enumerate().map(move |(at, (metrics, bars))| {
                let part = if several {
                    Cell::Text(&instruments[at].name)
                } else {
                    Cell::Whole(at as u64 + 1)
                };
                let [from, to] = [bars.start, bars.end].map(|bar| Cell::Whole(bar as u64));
                let metrics = Metric::ALL.iter().map(|&metric| Cell::of_metric(metrics, metric));
                [Cell::Whole(*row), part, from, to].into_iter().chain(metrics).collect()
            })
        });
        Table { name: "parts", columns: columns.collect(), lines: Box::new(lines) }
    }
}
