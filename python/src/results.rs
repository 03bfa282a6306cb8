//! The studies' results, with the keys of the command line's JSON.

use std::ops::Range;

use numpy::PyArray1;
use pyo3::prelude::*;
use warpsweep::support::table::{self, Cell, Column, Kind, sweep_cells, sweep_columns};
use warpsweep::{
    Bars, Metric, Permutation, Row, Strategy, Sweep, SweepOptions, Trade, WalkForward,
};

use crate::convert::{self, Dict, Table, dict, plain};
use crate::failure::Result;

/// The equity curve on `window`, and its trades.
pub fn account<'py>(
    py: Python<'py>,
    bars: &Bars,
    window: &Range<usize>,
    equity: &[f64],
    trades: &[Trade],
) -> Result<Dict<'py>> {
    let lines = trades.iter().map(|trade| table::trade_cells(trade, bars));
    // Money can overflow, and what is not finite is absent.
    let equity = equity.iter().map(|&money| if money.is_finite() { money } else { f64::NAN });
    Ok(dict!(py,
        "time": PyArray1::from_slice(py, &bars.time()[window.clone()]),
        "equity": PyArray1::from_iter(py, equity),
        "trades": convert::table(py, table::trade_columns().into(), lines)?,
    ))
}

/// The row's number, and then a result file's columns with any that explain its rank.
fn top<'py>(
    py: Python<'py>,
    strategy: &Strategy,
    options: &SweepOptions,
    sweep: &Sweep,
    names: &[String],
) -> Result<Table<'py>> {
    let scoring: &[&str] = match options.by.metric() {
        _ if !sweep.parts.is_empty() => &["score", "mean", "deviation", "median", "worst"],
        Some(_) if !options.by.is_plateau() => &[],
        _ => &["score"],
    };
    let mut columns = vec![Column::new("row", Kind::Whole)];
    columns.extend(sweep_columns(strategy, names.len()));
    columns.extend(scoring.iter().map(|&name| Column::new(name, Kind::F64)));
    let lines = sweep.top.iter().map(|row| {
        let spread = row.spread.map_or([f64::NAN; 4], |s| [s.mean, s.deviation, s.median, s.worst]);
        let scores = [row.score.unwrap_or(f64::NAN)].into_iter().chain(spread).map(Cell::finite);
        let cells = sweep_cells(&row.params, row.metrics, row.market, names);
        [Cell::Whole(row.row)].into_iter().chain(cells).chain(scores)
    });
    convert::table(py, columns, lines)
}

/// Each top row's metrics on each fold or instrument.
fn parts<'py>(py: Python<'py>, sweep: &Sweep, names: &[String]) -> Result<Table<'py>> {
    let several = names.len() > 1;
    let part = if several { ("data", Kind::Text) } else { ("fold", Kind::Whole) };
    let places = [("row", Kind::Whole), part, ("from", Kind::Whole), ("to", Kind::Whole)];
    let places = places.into_iter().map(|(name, kind)| Column::new(name, kind));
    let columns = places.chain(Metric::ALL.iter().map(|&metric| Column::of_metric(metric)));
    let lines = sweep.top.iter().flat_map(|row| {
        row.parts.iter().zip(&sweep.parts).enumerate().map(move |(at, (metrics, bars))| {
            let part = if several { Cell::Text(&names[at]) } else { Cell::Whole(at as u64 + 1) };
            let [from, to] = [bars.start, bars.end].map(|bar| Cell::Whole(bar as u64));
            let metrics = Metric::ALL.iter().map(|&metric| Cell::of_metric(metrics, metric));
            [Cell::Whole(row.row), part, from, to].into_iter().chain(metrics)
        })
    });
    convert::table(py, columns.collect(), lines)
}

fn row<'py>(py: Python<'py>, strategy: &Strategy, row: &Row) -> Result<Dict<'py>> {
    Ok(dict!(py,
        "row": row.row,
        "params": convert::params(py, &strategy.params(), &row.params)?,
        "score": row.score,
        "metrics": plain(py, &row.metrics)?,
    ))
}

pub fn sweep<'py>(
    py: Python<'py>,
    strategy: &Strategy,
    options: &SweepOptions,
    sweep: &Sweep,
    names: &[String],
) -> Result<Dict<'py>> {
    Ok(dict!(py,
        "bars": sweep.bars.len(),
        "bars_per_year": sweep.bars_per_year,
        "rows": sweep.rows,
        "ranked_rows": sweep.ranked_rows,
        "by": options.by.to_string(),
        "ranking": options.ranking(names.len()),
        "top": top(py, strategy, options, sweep, names)?,
        "parts": parts(py, sweep, names)?,
        "best": sweep.best.as_ref().map(|best| row(py, strategy, best)).transpose()?,
        "no_winner": sweep.winner(options).err().map(|why| why.to_string()),
    ))
}

pub fn walk<'py>(
    py: Python<'py>,
    strategy: &Strategy,
    bars: &Bars,
    walk: &WalkForward,
) -> Result<Dict<'py>> {
    let folds = walk.folds.iter().map(|fold| {
        let (choice, names) = (fold.choice.as_ref().ok(), strategy.params());
        Ok(dict!(py,
            "train": (fold.train.start, fold.train.end),
            "test": (fold.test.start, fold.test.end),
            "params": choice.map(|c| convert::params(py, &names, &c.params)).transpose()?,
            "in_sample": plain(py, &choice.map(|choice| choice.in_sample))?,
            "out_of_sample": plain(py, &choice.map(|choice| choice.out_of_sample))?,
        ))
    });
    let flat = walk.folds.iter().zip(1..).filter_map(|(fold, number): (_, u32)| {
        fold.choice.as_ref().err().map(|why| format!("fold {number} stays flat: {why}"))
    });
    Ok(dict!(py,
        "bars": walk.bars.len(),
        "bars_per_year": walk.bars_per_year,
        "folds": folds.collect::<Result<Vec<_>>>()?,
        "out_of_sample": plain(py, &walk.out_of_sample)?,
        "buy_and_hold": plain(py, &walk.buy_and_hold)?,
        "efficiency": walk.efficiency,
        "psr": walk.psr,
        "verdict": plain(py, &walk.verdict())?,
        "account": account(py, bars, &walk.bars, &walk.equity, &walk.trades)?,
        "remarks": flat.collect::<Vec<_>>(),
    ))
}

pub fn permutation<'py>(
    py: Python<'py>,
    strategy: &Strategy,
    test: &Permutation,
) -> Result<Dict<'py>> {
    Ok(dict!(py,
        "bars": test.bars.len(),
        "bars_per_year": test.bars_per_year,
        "rows": test.rows,
        "by": test.by.to_string(),
        "shuffles": test.scores.len(),
        "as_good": test.as_good,
        "p_value": test.p_value,
        "best": row(py, strategy, &test.best)?,
        "scores": &test.scores,
        "verdict": plain(py, &test.verdict())?,
    ))
}
