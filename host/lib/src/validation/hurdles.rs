//! The two hurdles that a profit must clear: 0, and the baseline. Sharpe ratios here are per bar.

use super::Cause;
use super::deflated::{expected_best, upper_tail};
use super::evidence::CONVINCING_P;
use super::separate::Separate;

/// What fills give varies with the calm and wild spells that a shuffle breaks up. So its standard
/// error is taken to be this share of it.
const FILLS_DOUBT: f64 = 0.5;
/// Even an account that only holds the market differs from it by so much, from rounding.
const LEAST_VARIANCE: f64 = 1e-4;

/// What is measured of a profit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measured {
    pub sharpe: f64,
    pub returns: f64,
    /// Of the ratio, times `returns`.
    pub variance: f64,
    /// Of its returns with the market's.
    pub correlation: f64,
    pub market: f64,
    pub fills: f64,
    /// The mean ratio on the shuffles, and its standard error.
    pub shuffled: f64,
    pub error: f64,
}

impl Measured {
    /// For 0 and for the baseline: the ratio to beat, the variance about it, and the trials.
    fn hurdles(&self, trials: Separate) -> [(f64, f64, f64); 2] {
        // Every order of the bars has the same rise, so only the rest of the variance is noise.
        let noise = self.variance * (1.0 - self.correlation * self.correlation) + LEAST_VARIANCE;
        let doubt = FILLS_DOUBT * self.fills;
        let variance = noise + (self.error * self.error + doubt * doubt) * self.returns;
        // A rule may hold less on shuffles than it really did, and so miss some of the rise there.
        let baseline = self.shuffled.max(self.market);
        [(0.0, self.variance, trials.outright), (baseline, variance, trials.hedged)]
    }

    pub fn p_values(&self, trials: Separate) -> [f64; 2] {
        self.hurdles(trials).map(|(hurdle, variance, trials)| {
            // With the lead counted as noise too, a few returns cannot give a large score.
            let lead = self.sharpe - hurdle;
            let alone = upper_tail(lead * (self.returns / (variance + lead * lead)).sqrt());
            -libm::expm1(trials * libm::log1p(-alone))
        })
    }

    /// The ratio that the best of the trials would be expected to reach.
    pub fn luck(&self, trials: Separate) -> f64 {
        let [outright, hedged] = (self.hurdles(trials)).map(|(hurdle, variance, trials)| {
            hurdle + expected_best(trials, variance / self.returns)
        });
        outright.max(hedged)
    }

    pub fn cause(&self, [outright, hedged]: [f64; 2]) -> Option<Cause> {
        // A smaller part is to blame if the profit would convince without it.
        let much = self.sharpe * if outright <= CONVINCING_P { 0.25 } else { 0.5 };
        let is_much = |measured: f64| measured >= much.max(2.0 * self.error);
        if outright.max(hedged) <= CONVINCING_P {
            None
        } else if is_much(self.fills) && self.fills > self.market {
            Some(Cause::Fills)
        } else if self.market >= much || is_much(self.shuffled) && self.market > 0.0 {
            Some(if self.correlation > 0.0 { Cause::MarketRise } else { Cause::MarketFall })
        } else {
            Some(Cause::Luck)
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// On 10,000 returns, with each figure in standard errors.
    fn measured([sharpe, shuffled, market, fills]: [f64; 4], correlation: f64) -> Measured {
        let [sharpe, shuffled, market, fills] =
            [sharpe, shuffled, market, fills].map(|t| t / 100.0);
        let (returns, variance, error) = (1e4, 1.0, 0.002);
        Measured { sharpe, returns, variance, correlation, market, fills, shuffled, error }
    }

    #[test]
    fn each_cause_is_named() {
        let trials = Separate { outright: 20.0, hedged: 20.0 };
        for (figures, correlation, expected) in [
            ([6.0, 0.0, 0.0, 0.0], 0.0, None),
            ([2.0, 0.1, 0.0, 0.0], 0.0, Some(Cause::Luck)),
            ([6.0, 5.0, 5.0, 0.0], 0.7, Some(Cause::MarketRise)),
            ([6.0, 1.0, 5.9, 0.0], 0.99, Some(Cause::MarketRise)),
            ([6.0, 5.0, 5.0, 0.0], -0.7, Some(Cause::MarketFall)),
            ([9.0, 5.0, 5.0, 0.0], 0.7, None),
            ([15.0, 14.0, 1.0, 14.0], 0.3, Some(Cause::Fills)),
            ([8.0, -1.0, 0.0, 9.0], 0.3, Some(Cause::Fills)),
            ([7.0, 1.0, 0.0, 1.0], 0.0, None),
        ] {
            let measured = measured(figures, correlation);
            assert_eq!(measured.cause(measured.p_values(trials)), expected, "{figures:?}");
        }
    }

    #[test]
    fn the_best_of_many_is_as_likely_as_any_of_them() {
        let trials = Separate { outright: 10.0, hedged: 1.0 };
        let [outright, _] = measured([1.959_964, 0.0, 0.0, 0.0], 0.0).p_values(trials);
        assert_relative_eq!(outright, 1.0 - 0.975f64.powi(10), max_relative = 1e-3);
    }
}
