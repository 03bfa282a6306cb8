//! Whether a row may be ranked, and how good it is over one backtest or several.

use serde::Serialize;

use super::{Batch, Contenders, Objective, Row, SweepOptions};
use crate::{Metrics, Trials};

/// The sort key of a row that never traded. It ranks after minus infinity.
pub(super) const IDLE: f64 = f64::NAN;

/// What a row's backtests are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    One,
    /// All the bars, and then each period of them.
    Folds,
    Markets,
}

/// How a row's scores vary over several periods or markets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Spread {
    /// Their mean.
    pub mean: f64,
    /// Their sample standard deviation.
    pub deviation: f64,
    /// Their median.
    pub median: f64,
    /// The worst of them.
    pub worst: f64,
}

impl Spread {
    /// Of two or more sort keys, if all are finite.
    fn of(mut keys: Vec<f64>) -> Option<Self> {
        let (count, last) = (keys.len() as f64, keys.len() - 1);
        let mean = keys.iter().sum::<f64>() / count;
        let squares: f64 = keys.iter().map(|key| (key - mean) * (key - mean)).sum();
        let deviation = (squares / (count - 1.0)).sqrt();
        keys.sort_unstable_by(f64::total_cmp);
        let median = keys[last / 2].midpoint(keys[keys.len() / 2]);
        deviation.is_finite().then_some(Self { mean, deviation, median, worst: keys[0] })
    }

    fn in_scores(self, by: &Objective) -> Self {
        let score = |key| by.sort_key(Some(key)) + 0.0;
        let Self { mean, deviation, median, worst } = self;
        Self { mean: score(mean), deviation, median: score(median), worst: score(worst) }
    }
}

pub(super) struct Scorer<'a> {
    pub options: &'a SweepOptions,
}

impl Scorer<'_> {
    /// Counts the row among each market's `trials`, and among the `contenders` if it is one on any.
    /// Gives its sort key if it is admitted.
    #[inline]
    pub fn tally(
        &self,
        (batch, row): (&Batch, usize),
        trials: &mut [Trials],
        contenders: &mut Contenders,
    ) -> Option<f64> {
        let number = batch.first_row() + row as u64;
        if batch.shape == Shape::One {
            // In one piece, so that the tally and the score share their Sharpe ratio.
            let metrics = batch.metrics(row);
            if trials[0].add_contender(&metrics) {
                contenders.add(number, &metrics);
            }
            let key = || if metrics.trades() == 0 { IDLE } else { self.own_key(&metrics) };
            return self.options.admits(&metrics).then(key);
        }
        let mut contending = None;
        for (market, trials) in trials.iter_mut().enumerate() {
            let metrics = batch.metrics_on(market, row);
            contending = contending.or(trials.add_contender(&metrics).then_some(metrics));
        }
        contending.inspect(|metrics| contenders.add(number, metrics));
        self.admits(batch, row).then(|| self.sort_key(batch, row))
    }

    /// Whether the row traded enough and passes the filter, on all the bars of every market.
    pub fn admits(&self, batch: &Batch, row: usize) -> bool {
        (0..batch.markets()).all(|market| self.options.admits(&batch.metrics_on(market, row)))
    }

    #[inline(always)]
    fn own_key(&self, metrics: &Metrics) -> f64 {
        self.options.by.sort_key(self.options.by.score_of_part(metrics))
    }

    fn spread(&self, batch: &Batch, row: usize) -> Option<Spread> {
        let keys: Vec<_> = batch.parts(row).map(|part| self.own_key(&part)).collect();
        (!keys.is_empty()).then(|| Spread::of(keys))?
    }

    /// Higher is better, and a row with no score has minus infinity or [`IDLE`].
    #[inline]
    pub fn sort_key(&self, batch: &Batch, row: usize) -> f64 {
        let combined = match batch.shape {
            _ if (0..batch.markets()).all(|on| batch.metrics_on(on, row).trades() == 0) => {
                Some(IDLE)
            }
            Shape::One => return self.own_key(&batch.metrics(row)),
            Shape::Folds => self.spread(batch, row).map(|s| s.mean - s.deviation),
            Shape::Markets => self.spread(batch, row).map(|s| s.median.midpoint(s.worst)),
        };
        combined.unwrap_or(f64::NEG_INFINITY)
    }

    pub fn row(&self, batch: &Batch, row: usize) -> Row {
        let by = &self.options.by;
        let mut markets: Vec<_> = (0..batch.markets()).collect();
        let key = |&market: &usize| self.own_key(&batch.metrics_on(market, row));
        markets.sort_by(|a, b| key(a).total_cmp(&key(b)));
        let market = markets[(markets.len() - 1) / 2];
        Row {
            row: batch.first_row() + row as u64,
            params: batch.params(row).into(),
            score: by.score_of(self.sort_key(batch, row)),
            metrics: batch.metrics_on(market, row),
            market,
            parts: batch.parts(row).collect(),
            spread: self.spread(batch, row).map(|spread| spread.in_scores(by)),
        }
    }
}
