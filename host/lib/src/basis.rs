//! What turns the broker's sums into metrics, and how long a year is.

use data::Bars;
use vm::record::Terms;

use crate::Metric;

/// The same for every row of a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Basis {
    pub cash: f64,
    pub bars: f64,
    /// What the Sharpe and Sortino ratios are scaled by.
    pub bars_per_year: f64,
    /// The returns over the years of the calendar that they took, which growth is scaled by.
    pub bar_rate: f64,
}

impl Basis {
    /// With a year of so many bars.
    pub fn new(terms: &Terms, bars_per_year: f64) -> Self {
        let bars = f64::from(terms.to - terms.from);
        Self { cash: terms.cash, bars, bars_per_year, bar_rate: bars_per_year }
    }

    /// With the year that the measured bars' times give, unless one is `given`.
    pub fn measured(terms: &Terms, bars: &Bars, given: Option<f64>) -> Self {
        if let Some(bars_per_year) = given {
            return Self::new(terms, bars_per_year);
        }
        let window = terms.from as usize..terms.to as usize;
        let bars_per_year = bars.bars_per_year_in(window.clone());
        Self { bar_rate: bars.bar_rate(window), ..Self::new(terms, bars_per_year) }
    }

    /// As the engines take it for one metric.
    #[inline(always)]
    pub fn of(&self, metric: Metric) -> vm::metric::Basis {
        let is_growth = matches!(metric, Metric::Cagr | Metric::Calmar);
        let bars_per_year = if is_growth { self.bar_rate } else { self.bars_per_year };
        vm::metric::Basis { cash: self.cash, bars: self.bars, bars_per_year }
    }
}
