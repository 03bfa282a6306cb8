//! The probabilistic and the deflated Sharpe ratio (Bailey and López de Prado, 2012 and 2014).
//!
//! Sharpe ratios here are per bar until they are reported.

use std::f64::consts::{E, SQRT_2};

use serde::{Deserialize, Serialize};

use super::returns::PowerSums;
use crate::{Metrics, Run};

const EULER: f64 = 0.577_215_664_901_532_9;
/// Ratios are summed in fixed point with this scale, so that the order of rows changes no bit.
const UNIT: f64 = (1u64 << 36) as f64;

/// A tally of everything that was tried: how many rows, and how much their Sharpe ratios vary.
///
/// Tallies of several sweeps on the same bars can be merged, in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    count: u64,
    traded: u64,
    rated: u64,
    sum: i128,
    squares: i128,
}

/// How a Sharpe ratio stands against the best that luck would give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Deflated {
    /// The deflated Sharpe ratio: the confidence that the true one is above `luck`.
    pub dsr: f64,
    /// The probabilistic Sharpe ratio: the confidence that it is above 0, had nothing else been tried.
    pub psr: f64,
    /// The annualised Sharpe ratio expected of the best trial, were there no skill in any.
    pub luck: f64,
    /// The skewness of the bars' returns.
    pub skew: f64,
    /// Their kurtosis, which is 3 for a normal distribution.
    pub kurtosis: f64,
}

impl Trials {
    /// Counts one more row.
    #[inline]
    pub fn add(&mut self, metrics: &Metrics) {
        self.count += 1;
        self.traded += u64::from(metrics.trades() > 0);
        if let Some(sharpe) = metrics.sharpe_a_bar() {
            // A defined ratio is at most about 1,000, which leaves room for 2^35 squares.
            let units = i128::from((sharpe * UNIT) as i64);
            self.merge(&Self { rated: 1, sum: units, squares: units * units, ..Self::default() });
        }
    }

    /// Counts another tally's rows too.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.traded += other.traded;
        self.rated += other.rated;
        self.sum += other.sum;
        self.squares = self.squares.saturating_add(other.squares);
    }

    /// How many rows were tried.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// How many of them made a trade.
    #[doc(hidden)]
    pub fn traded(&self) -> u64 {
        self.traded
    }

    /// Deflates a run's Sharpe ratio for being the best of these trials, if it has one.
    pub fn deflate(&self, run: &Run) -> Option<Deflated> {
        self.deflate_powers(&run.metrics, &PowerSums::of_equity(&run.equity), run.bars_per_year)
    }

    pub(super) fn deflate_powers(
        &self,
        metrics: &Metrics,
        powers: &PowerSums,
        bars_per_year: f64,
    ) -> Option<Deflated> {
        let (skew, kurtosis) = powers.shape();
        let sample =
            Sample { sharpe: metrics.sharpe_a_bar()?, returns: powers.count, skew, kurtosis };
        let luck = expected_best(self.count as f64, self.variance());
        let (dsr, psr) = (sample.confidence(luck), sample.confidence(0.0));
        let deflated = Deflated { dsr, psr, luck: luck * bars_per_year.sqrt(), skew, kurtosis };
        [dsr, psr, skew, kurtosis].iter().all(|x| x.is_finite()).then_some(deflated)
    }

    /// The sample variance of the ratios of the rows that have one.
    fn variance(&self) -> f64 {
        let (count, sum) = (self.rated as f64, self.sum as f64);
        if self.rated < 2 {
            return 0.0;
        }
        ((self.squares as f64 - sum * sum / count) / (count - 1.0)).max(0.0) / (UNIT * UNIT)
    }
}

struct Sample {
    sharpe: f64,
    returns: f64,
    skew: f64,
    kurtosis: f64,
}

impl Sample {
    /// The confidence that the true ratio is above `reference`.
    fn confidence(&self, reference: f64) -> f64 {
        let Self { sharpe, returns, skew, kurtosis } = *self;
        let variance = 1.0 - skew * sharpe + (kurtosis - 1.0) * sharpe * sharpe / 4.0;
        upper_tail((reference - sharpe) * (returns - 1.0).sqrt() / variance.sqrt())
    }
}

/// The expected highest of so many independent ratios with a mean of 0.
fn expected_best(trials: f64, variance: f64) -> f64 {
    if trials < 2.0 {
        return 0.0;
    }
    let (near, far) = (with_upper_tail(1.0 / trials), with_upper_tail(1.0 / (trials * E)));
    variance.sqrt() * ((1.0 - EULER) * near + EULER * far)
}

/// The chance that a standard normal value is above `z`.
fn upper_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// The inverse, for a chance of at most a half. Statistics crates use the platform's logarithm,
/// whose last bit varies.
fn with_upper_tail(chance: f64) -> f64 {
    super::bisect(0.0..40.0, 64, |z| upper_tail(z) > chance).start
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_published_probabilistic_ratio() {
        let sample = Sample { sharpe: 0.458, returns: 24.0, skew: -2.448, kurtosis: 10.164 };
        assert_abs_diff_eq!(sample.confidence(0.0), 0.913_361, epsilon = 1e-6);
    }

    #[test]
    fn the_published_deflated_ratios() {
        let sample =
            Sample { sharpe: 2.5 / 250f64.sqrt(), returns: 1250.0, skew: -3.0, kurtosis: 10.0 };
        let luck = |trials| expected_best(trials, 0.5 / 250.0);
        assert_abs_diff_eq!(luck(100.0), 0.113_172, epsilon = 1e-6);
        assert_abs_diff_eq!(sample.confidence(luck(100.0)), 0.900_397, epsilon = 1e-6);
        assert_abs_diff_eq!(sample.confidence(luck(46.0)), 0.950_502, epsilon = 1e-6);
        assert_eq!(luck(1.0), 0.0);
    }

    #[test]
    fn the_quantile_holds_far_into_the_tail() {
        assert_abs_diff_eq!(with_upper_tail(0.025), 1.959_963_984_540_054, epsilon = 1e-13);
        assert_abs_diff_eq!(with_upper_tail(1e-9), 5.997_807_015_007_687, epsilon = 1e-12);
    }
}
