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

/// A row that is so many standard errors below 0 is hopeless: luck could not have made it the
/// winner, so it does not raise the bar (Hansen, 2005).
const HOPELESS: f64 = 2.0;

/// A tally of everything that was tried: how many rows, and how the contenders' Sharpe ratios vary.
/// A contender is a row that is not hopeless.
///
/// Tallies of several sweeps on the same bars can be merged, in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trials {
    count: u64,
    traded: u64,
    #[serde(rename = "rated")]
    contenders: u64,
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
    /// The annualised Sharpe ratio expected of the best trial, were there nothing to find.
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
        self.add_contender(metrics);
    }

    /// The same, and says whether the row is a contender.
    #[inline]
    pub(crate) fn add_contender(&mut self, metrics: &Metrics) -> bool {
        self.count += 1;
        self.traded += u64::from(metrics.trades() > 0);
        let Some(sharpe) = contending_sharpe(metrics) else { return false };
        // A defined ratio is at most about 1,000, which leaves room for 2^35 squares.
        let units = i128::from((sharpe * UNIT) as i64);
        self.merge(&Self { contenders: 1, sum: units, squares: units * units, ..Self::default() });
        true
    }

    /// Counts another tally's rows too.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.traded += other.traded;
        self.contenders += other.contenders;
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

    /// How many of them were not hopeless.
    pub fn contenders(&self) -> u64 {
        self.contenders
    }

    /// Deflates a run's Sharpe ratio for being the best of these trials, if it has one. Each
    /// contender counts as a separate trial.
    pub fn deflate(&self, run: &Run) -> Option<Deflated> {
        let powers = PowerSums::of_equity(&run.equity);
        // Whatever spreads the ratios more widely than noise does, such as costs, is not luck.
        let luck = expected_best(self.contenders as f64, self.variance().min(1.0 / powers.count));
        Deflated::of(&run.metrics, &powers, luck)
    }

    /// The sample variance of the contenders' ratios.
    fn variance(&self) -> f64 {
        let (count, sum) = (self.contenders as f64, self.sum as f64);
        if self.contenders < 2 {
            return 0.0;
        }
        ((self.squares as f64 - sum * sum / count) / (count - 1.0)).max(0.0) / (UNIT * UNIT)
    }
}

/// The Sharpe ratio of a row that is not hopeless.
#[inline]
pub(super) fn contending_sharpe(metrics: &Metrics) -> Option<f64> {
    let sharpe = metrics.sharpe_a_bar().filter(|_| !metrics.ruined())?;
    (sharpe * sharpe.abs() * metrics.basis().bars > -HOPELESS * HOPELESS).then_some(sharpe)
}

impl Deflated {
    /// For a backtest with these returns, where luck would give a ratio of `luck`.
    pub(super) fn of(metrics: &Metrics, powers: &PowerSums, luck: f64) -> Option<Self> {
        let sample = Sample::of(metrics, powers)?;
        let (dsr, psr) = (sample.confidence(luck), sample.confidence(0.0));
        let Sample { skew, kurtosis, .. } = sample;
        let luck = luck * metrics.basis().bars_per_year.sqrt();
        let deflated = Self { dsr, psr, luck, skew, kurtosis };
        [dsr, psr, skew, kurtosis].iter().all(|x| x.is_finite()).then_some(deflated)
    }
}

pub(super) struct Sample {
    pub sharpe: f64,
    pub returns: f64,
    skew: f64,
    kurtosis: f64,
}

impl Sample {
    pub fn of(metrics: &Metrics, powers: &PowerSums) -> Option<Self> {
        let (skew, kurtosis) = powers.shape();
        Some(Self { sharpe: metrics.sharpe_a_bar()?, returns: powers.count, skew, kurtosis })
    }

    /// The variance of its ratio, times the number of returns.
    pub fn variance(&self) -> f64 {
        let Self { sharpe, skew, kurtosis, .. } = *self;
        1.0 - skew * sharpe + (kurtosis - 1.0) * sharpe * sharpe / 4.0
    }

    /// The confidence that the true ratio is above `reference`.
    fn confidence(&self, reference: f64) -> f64 {
        upper_tail((reference - self.sharpe) * (self.returns - 1.0).sqrt() / self.variance().sqrt())
    }
}

/// The expected highest of so many independent ratios with a mean of 0.
pub(super) fn expected_best(trials: f64, variance: f64) -> f64 {
    if trials < 2.0 {
        // The formula starts at two.
        return (trials - 1.0).max(0.0) * expected_best(2.0, variance);
    }
    let (near, far) = (with_upper_tail(1.0 / trials), with_upper_tail(1.0 / (trials * E)));
    variance.sqrt() * ((1.0 - EULER) * near + EULER * far)
}

/// The chance that a standard normal value is above `z`.
pub(super) fn upper_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// The inverse, for a chance of at most a half. Statistics crates use the platform's logarithm,
/// whose last bit varies.
pub(super) fn with_upper_tail(chance: f64) -> f64 {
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
