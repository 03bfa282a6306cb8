//! The account's terms and the bars that are measured.

use data::{Bars, Bound};
use serde::Serialize;
use vm::record::Terms;

use crate::Costs;
use crate::error::{Result, input};
use crate::metrics::Basis;

/// How a strategy is traded and measured. Start from `default()`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The starting equity: 10,000 by default.
    pub cash: f64,
    /// The share of the notional paid on each side: 0.001 by default.
    pub fee: f64,
    /// The share of the price by which each fill is worse: 0.0005 by default.
    pub slippage: f64,
    /// The first bar traded and measured. Indicators still see the earlier ones.
    pub from: Option<Bound>,
    /// The first bar that is no longer traded or measured.
    pub to: Option<Bound>,
    /// The first bar whose entry signals count, in place of each row's own warm-up.
    pub warmup: Option<u32>,
    /// For annualising, in place of the calendar and the figure that the bars' times give.
    pub bars_per_year: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            cash: 10_000.0,
            fee: Costs::DEFAULT.fee,
            slippage: Costs::DEFAULT.slippage,
            from: None,
            to: None,
            warmup: None,
            bars_per_year: None,
        }
    }
}

impl Settings {
    /// Checks what can be checked without the bars.
    pub fn validate(&self) -> Result<()> {
        for (name, value) in [("cash", Some(self.cash)), ("bars per year", self.bars_per_year)] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                return Err(input!("expected {name} to be a finite number above 0, found {value}"));
            }
        }
        for (name, value) in [("fee", self.fee), ("slippage", self.slippage)] {
            if !(0.0..1.0).contains(&value) {
                return Err(input!(
                    "expected the {name} to be a fraction of at least 0 and below 1, found \
                     {value}; a tenth of a per cent is 0.001"
                ));
            }
        }
        Ok(())
    }

    /// The checked settings, as the engines take them.
    #[doc(hidden)]
    pub fn terms(&self, bars: &Bars) -> Result<Terms> {
        self.validate()?;
        let window = bars.window(self.from, self.to)?;
        bars.check_holes(&window)?;
        let Self { cash, fee, slippage, .. } = *self;
        // A data set has at most 100 million bars.
        Ok(Terms { cash, fee, slippage, from: window.start as u32, to: window.end as u32 })
    }

    /// The same settings on other bars.
    pub(crate) fn within(&self, bars: &std::ops::Range<usize>) -> Self {
        Self { from: Some(Bound::Bar(bars.start)), to: Some(Bound::Bar(bars.end)), ..self.clone() }
    }

    pub(crate) fn resolve(&self, bars: &Bars) -> Result<Resolved> {
        let terms = self.terms(bars)?;
        let (given_year, warmup) = (self.bars_per_year, self.warmup);
        let (basis, bars) = (Basis::measured(&terms, bars, given_year), bars.clone());
        Ok(Resolved { terms, basis, bars_per_year: basis.bars_per_year, warmup, bars, given_year })
    }
}

/// Settings that have been checked against the bars.
pub(crate) struct Resolved {
    pub terms: Terms,
    pub basis: Basis,
    pub bars_per_year: f64,
    pub warmup: Option<u32>,
    bars: Bars,
    given_year: Option<f64>,
}

impl Resolved {
    pub fn window(&self) -> std::ops::Range<usize> {
        self.terms.from as usize..self.terms.to as usize
    }

    /// The same on some of the bars. A year stays as many bars, so that ratios can be compared.
    pub fn within(&self, bars: &std::ops::Range<usize>) -> Self {
        let terms = Terms { from: bars.start as u32, to: bars.end as u32, ..self.terms };
        let own = Basis::measured(&terms, &self.bars, self.given_year);
        let basis = Basis { bars_per_year: self.bars_per_year, ..own };
        Self { terms, basis, bars: self.bars.clone(), ..*self }
    }

    /// The same on each of `count` even stretches of the bars.
    pub fn periods(&self, count: usize) -> Vec<Self> {
        let bars = self.window();
        let edge = |period: usize| bars.start + bars.len() * period / count;
        (0..count).map(|at| self.within(&(edge(at)..edge(at + 1)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bad_setting_is_refused_by_name() {
        let good = Settings::default;
        for (settings, name) in [
            (Settings { cash: 0.0, ..good() }, "cash"),
            (Settings { cash: f64::INFINITY, ..good() }, "cash"),
            (Settings { fee: 1.0, ..good() }, "fee"),
            (Settings { fee: f64::NAN, ..good() }, "fee"),
            (Settings { slippage: -0.1, ..good() }, "slippage"),
            (Settings { bars_per_year: Some(-1.0), ..good() }, "bars per year"),
        ] {
            let refusal = settings.validate().unwrap_err();
            assert!(refusal.is_input() && refusal.to_string().contains(name), "{refusal}");
        }
        assert!(Settings { fee: 0.0, slippage: 0.0, ..good() }.validate().is_ok());
    }
}
