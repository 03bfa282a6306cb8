//! Tables, whose numbers the front end formats.

use serde_json::{Value, json};

use super::label;
use crate::charts::short;
use crate::{Metric, Metrics, Objective, Strategy};

/// The metrics of a table of rows.
pub(super) const BRIEF: [Metric; 5] =
    [Metric::Sharpe, Metric::TotalReturn, Metric::MaxDrawdown, Metric::Trades, Metric::WinRate];

/// A heading and the name of a format.
pub(super) type Column = (String, &'static str);

pub(super) fn table(columns: Vec<Column>, rows: impl Iterator<Item = Vec<Value>>) -> Value {
    json!({"kind": "table", "columns": columns, "rows": rows.collect::<Vec<_>>()})
}

pub(super) fn columns(named: &[(&str, &'static str)]) -> Vec<Column> {
    named.iter().map(|&(name, format)| (name.into(), format)).collect()
}

fn format_of(metric: Metric) -> &'static str {
    metric.about().unit.format()
}

pub(super) fn score_format(by: &Objective) -> &'static str {
    // A mean of counts is no count.
    by.metric().map(format_of).filter(|&name| name != "count" && name != "flag").unwrap_or("ratio")
}

pub(super) fn param_columns(strategy: &Strategy) -> impl Iterator<Item = Column> {
    strategy.params().into_iter().map(|name| (label(name), "exact"))
}

pub(super) fn metric_columns() -> impl Iterator<Item = Column> {
    BRIEF.into_iter().map(|metric| (metric.name().into(), format_of(metric)))
}

pub(super) fn metric_cells(metrics: &Metrics) -> impl Iterator<Item = Value> {
    BRIEF.into_iter().map(|metric| metrics.get(metric).into())
}

pub(super) fn param_cells(params: &[f32]) -> impl Iterator<Item = Value> {
    params.iter().map(|&value| short(value).into())
}

/// `fast=20 slow=100`
pub(super) fn row_text(strategy: &Strategy, params: &[f32]) -> String {
    let pairs = strategy.params().into_iter().zip(params);
    pairs.map(|(name, value)| format!("{}={value}", label(name))).collect::<Vec<_>>().join("  ")
}

/// Every metric, beside that of buying and holding.
pub(super) fn figures(own: &Metrics, holding: &Metrics) -> Value {
    let figures = Metric::ALL.iter().map(|&metric| {
        let (own, holding) = (own.get(metric), holding.get(metric));
        json!({"name": metric.name(), "format": format_of(metric), "own": own, "holding": holding})
    });
    json!({"kind": "figures", "figures": figures.collect::<Vec<_>>()})
}
