//! What makes one row better than another.

use std::fmt;
use std::str::FromStr;

use super::formula::Formula;
use crate::{Error, Metric, Metrics, Result};

/// What a sweep ranks by. It comes from a [`Metric`], or is parsed from one of these:
///
/// | text | the best row has |
/// |---|---|
/// | `sortino` | the highest value of that metric, or the lowest `max_drawdown` |
/// | `cagr - 2 * max_drawdown` | the highest value of the expression |
/// | `plateau`, `plateau(calmar)` | the best mean of `sharpe`, or of what is in brackets, over itself and its neighbours in the grid |
#[derive(Clone, Debug)]
pub struct Objective {
    measure: Measure,
    plateau: bool,
}

#[derive(Clone, Debug)]
enum Measure {
    Metric(Metric),
    Formula(Formula),
}

impl Objective {
    /// One backtest's own score, whatever its neighbours did. One that was ruined or never traded
    /// has none.
    #[inline(always)]
    pub fn score(&self, metrics: &Metrics) -> Option<f64> {
        if metrics.trades() == 0 { None } else { self.score_of_part(metrics) }
    }

    /// The same for one of a row's periods or markets, which it may sit out.
    #[inline(always)]
    pub(crate) fn score_of_part(&self, metrics: &Metrics) -> Option<f64> {
        match &self.measure {
            _ if metrics.ruined() => None,
            Measure::Metric(metric) => metrics.get(*metric),
            Measure::Formula(formula) => formula.value(metrics),
        }
    }

    /// The metric that scores are values of, unless they come from an expression.
    pub fn metric(&self) -> Option<Metric> {
        match self.measure {
            Measure::Metric(metric) => Some(metric),
            Measure::Formula(_) => None,
        }
    }

    /// Whether the lowest score wins.
    pub fn lowest_wins(&self) -> bool {
        self.metric().is_some_and(|metric| metric.about().best == crate::metrics::Best::Low)
    }

    /// Whether a row's neighbours count toward its rank.
    pub fn is_plateau(&self) -> bool {
        self.plateau
    }

    /// The same, with each row judged alone.
    #[must_use]
    #[doc(hidden)]
    pub fn alone(&self) -> Self {
        Self { plateau: false, ..self.clone() }
    }

    /// The score, negated if lowest wins so that higher is always better. None is minus infinity.
    #[inline]
    pub(crate) fn sort_key(&self, score: Option<f64>) -> f64 {
        score.map_or(f64::NEG_INFINITY, |score| if self.lowest_wins() { -score } else { score })
    }

    /// Undoes [`key`](Self::sort_key).
    pub(crate) fn score_of(&self, key: f64) -> Option<f64> {
        key.is_finite().then(|| self.sort_key(Some(key)) + 0.0)
    }
}

impl Default for Objective {
    fn default() -> Self {
        Metric::Sharpe.into()
    }
}

impl From<Metric> for Objective {
    fn from(metric: Metric) -> Self {
        Self { measure: Measure::Metric(metric), plateau: false }
    }
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let after = text.trim().strip_prefix("plateau").map(str::trim_start);
        let inner = after.and_then(|after| match after {
            "" => Some("sharpe"),
            _ => after.strip_prefix('(')?.strip_suffix(')'),
        });
        let formula = Formula::parse(inner.unwrap_or(text))?;
        let measure = formula.metric().map_or(Measure::Formula(formula), Measure::Metric);
        Ok(Self { measure, plateau: inner.is_some() })
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.measure {
            _ if self.plateau => write!(f, "plateau({})", self.alone()),
            Measure::Metric(metric) => metric.fmt(f),
            Measure::Formula(formula) => formula.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_drawdown_ranks_lowest_first() {
        for (text, shown, lowest) in [
            (" (max_drawdown)", "max_drawdown", true),
            ("-max_drawdown", "-max_drawdown", false),
            ("plateau", "plateau(sharpe)", false),
            ("plateau (max_drawdown)", "plateau(max_drawdown)", true),
        ] {
            let by: Objective = text.parse().unwrap();
            assert_eq!((by.to_string().as_str(), by.lowest_wins()), (shown, lowest));
        }
        assert!("plateau(sharpe) + (1)".parse::<Objective>().is_err());
    }
}
