//! The parts that several results share.

use std::ops::Range;

use data::format_time;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{Bars, Costs, Engine, Market, Metrics, Row, Spread, charts};

use crate::output::table::json::Object;
use crate::{Backtest, Caller};

/// Values by name, in the declared order.
#[derive(Serialize, ToSchema)]
#[schema(value_type = HashMap<String, f32>)]
pub struct Params(pub Object<String, f32>);

impl Params {
    pub fn new(names: &[&str], values: &[f32]) -> Self {
        Self(Object(names.iter().map(|&name| name.into()).zip(values.iter().copied()).collect()))
    }
}

/// Where a result was computed.
#[derive(Serialize, ToSchema)]
pub struct EngineKeys {
    engine: String,
    engine_name: String,
}

impl From<&Engine> for EngineKeys {
    fn from(engine: &Engine) -> Self {
        Self { engine: engine.kind().to_string(), engine_name: engine.name() }
    }
}

/// Consecutive bars. `to` is exclusive.
#[derive(Serialize, ToSchema)]
pub struct Span {
    from: usize,
    to: usize,
    first_time: String,
    last_time: String,
}

impl Span {
    pub fn new(bars: &Bars, &Range { start: from, end: to }: &Range<usize>) -> Self {
        let [first_time, last_time] = [from, to - 1].map(|bar| format_time(bars.time()[bar]));
        Self { from, to, first_time, last_time }
    }
}

/// The costs that were in force, a side.
#[derive(Clone, Serialize, ToSchema)]
pub struct CostsInForce {
    fee: f64,
    slippage: f64,
    /// Which of the two have their default values.
    defaults: Vec<&'static str>,
    /// All that, in words.
    text: String,
}

impl From<Costs> for CostsInForce {
    fn from(costs: Costs) -> Self {
        Self {
            fee: costs.fee,
            slippage: costs.slippage,
            defaults: costs.defaults(),
            text: costs.to_string(),
        }
    }
}

/// What every result on bars says.
#[derive(Serialize, ToSchema)]
pub struct Measured {
    #[serde(flatten)]
    engine: EngineKeys,
    bars_per_year: f64,
    costs: CostsInForce,
    #[serde(flatten)]
    #[schema(value_type = MeasuredView)]
    view: Option<MeasuredView>,
}

// A view is the part of a result that only the IDE gets.
#[derive(Serialize, ToSchema)]
struct MeasuredView {
    span: Span,
    clock: charts::Clock,
    /// The SHA-256 of the whole data set.
    fingerprint: String,
}

impl Measured {
    pub fn new(
        caller: &dyn Caller,
        market: &Market,
        costs: Costs,
        bars: &Range<usize>,
        a_year: f64,
    ) -> Self {
        let view = |fingerprint| MeasuredView {
            span: Span::new(market.bars(), bars),
            clock: charts::Clock::of(market.bars()),
            fingerprint,
        };
        let (engine, view) = (market.engine().into(), caller.fingerprint().map(view));
        Self { engine, bars_per_year: a_year, costs: costs.into(), view }
    }
}

#[derive(Serialize, ToSchema)]
pub struct TopRow {
    row: u64,
    params: Params,
    score: Option<f64>,
    metrics: Metrics,
    // Its keys come only with folds or several instruments.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    spread: Option<Spread>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    folds: Vec<RowPart>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    instruments: Vec<RowPart>,
}

/// A row on one period, or on one instrument.
#[derive(Serialize, ToSchema)]
struct RowPart {
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    bars: [usize; 2],
    metrics: Metrics,
}

impl TopRow {
    /// `parts` are the sweep's.
    pub fn new(backtest: &Backtest, parts: &[Range<usize>], row: &Row) -> Self {
        let several = backtest.instruments.len() > 1;
        let parts =
            parts.iter().zip(&row.parts).enumerate().map(|(at, (bars, &metrics))| RowPart {
                data: several.then(|| backtest.instruments[at].name.clone()),
                bars: [bars.start, bars.end],
                metrics,
            });
        let (instruments, folds) = parts.partition(|_| several);
        let params = Params::new(&backtest.strategy.params(), &row.params);
        let Row { row, score, metrics, spread, .. } = *row;
        Self { row, params, score, metrics, spread, folds, instruments }
    }
}

/// The seconds of one or more goes at the same work, in the order that they were made.
#[derive(Clone, Serialize, ToSchema)]
pub struct Repeats(pub Vec<f64>);

impl Repeats {
    pub fn median(&self) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    }
}

/// Of the values that are finite, if any is.
pub fn histogram(values: impl Iterator<Item = f64>) -> Option<charts::Bins> {
    let values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    values.first().map(|_| charts::histogram(&values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_of_the_sorted_repeats() {
        assert_eq!(Repeats(vec![9.0, 1.0, 2.0]).median(), 2.0);
        assert_eq!(Repeats(vec![9.0, 1.0, 4.0, 2.0]).median(), 3.0);
    }
}
