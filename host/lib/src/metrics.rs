//! The figures by which a backtest is judged. Their formulas are in `vm::metric`.

use std::fmt;
use std::str::FromStr;

use serde::ser::{Serialize, SerializeMap, Serializer};
use vm::metric::kind;
use vm::record::Totals;

pub(crate) use crate::basis::Basis;
use crate::error::{Error, input, suggestion};

/// Declares the metrics, in the order of a result file's columns.
macro_rules! metrics {
    ($($metric:ident = $name:literal, $kind:ident, $label:literal, $unit:ident, $best:ident, $help:literal;)+) => {
        /// One of the figures in [`Metrics`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Metric {
            $(#[doc = $help] $metric,)+
        }

        impl Metric {
            /// Every metric, in the order of a result file's columns.
            pub const ALL: &[Self] = &[$(Self::$metric),+];

            #[inline]
            pub(crate) fn kind(self) -> u32 {
                match self { $(Self::$metric => kind::$kind),+ }
            }

            /// The name in flags, JSON and CSV.
            pub fn name(self) -> &'static str {
                match self { $(Self::$metric => $name),+ }
            }

            #[doc(hidden)]
            #[inline]
            pub fn about(self) -> About {
                match self {
                    $(Self::$metric => About { label: $label, unit: Unit::$unit, best: Best::$best, help: $help }),+
                }
            }
        }
    };
}

metrics! {
    FinalEquity = "final_equity", FINAL_EQUITY, "Final equity", Money, High,
        "What the account is worth at the last close, after costs.";
    TotalReturn = "total_return", TOTAL_RETURN, "Total return", Percent, High,
        "How much the account gained or lost from start to end, after costs.";
    Cagr = "cagr", CAGR, "Yearly return", Percent, High,
        "The steady yearly rate that would give the total return. On a few weeks of bars it is a \
         wild guess.";
    Calmar = "calmar", CALMAR, "Calmar ratio", Ratio, High,
        "The yearly return over the largest drawdown: what was earned for the worst fall.";
    Sharpe = "sharpe", SHARPE, "Sharpe ratio", Ratio, High,
        "The mean return over its ups and downs, scaled to a year. Above 1 is good, but the best \
         of many rows often gets there by luck.";
    Sortino = "sortino", SORTINO, "Sortino ratio", Ratio, High,
        "Like the Sharpe ratio, but only losses count as risk.";
    MaxDrawdown = "max_drawdown", MAX_DRAWDOWN, "Max drawdown", Percent, Low,
        "The largest fall of the account from an earlier peak. Lower is better.";
    Trades = "trades", TRADES, "Trades", Count, High,
        "How many trades were closed. With fewer than about 30, the other figures say little.";
    WinRate = "win_rate", WIN_RATE, "Win rate", Share, High,
        "The share of trades that made money after costs. A low one can still profit, if the wins \
         are large.";
    ProfitFactor = "profit_factor", PROFIT_FACTOR, "Profit factor", Ratio, High,
        "All the gains over all the losses. Above 1, the trades made money.";
    Exposure = "exposure", EXPOSURE, "Exposure", Share, High,
        "The share of bars on which a position was open.";
    Ruined = "ruined", RUINED, "Ruined", Flag, High,
        "Whether the account lost everything, as a short does if the price doubles. It then \
         trades no more.";
}

/// How a metric is ranked, shown and explained.
#[doc(hidden)]
pub struct About {
    pub label: &'static str,
    pub unit: Unit,
    pub best: Best,
    pub help: &'static str,
}

#[doc(hidden)]
#[derive(PartialEq)]
pub enum Best {
    High,
    Low,
}

#[doc(hidden)]
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Money,
    /// A return or a fall.
    Percent,
    /// A part of the trades or of the bars.
    Share,
    Ratio,
    Count,
    Flag,
}

impl Unit {
    /// The name of its format in the IDE and in reports.
    pub fn format(self) -> &'static str {
        match self {
            Self::Money => "money",
            Self::Percent | Self::Share => "percent",
            Self::Ratio => "ratio",
            Self::Count => "count",
            Self::Flag => "flag",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|metric| metric.name() == text).ok_or_else(|| {
            let names = Self::ALL.iter().map(|metric| metric.name());
            input!("there is no metric `{text}`; {}", suggestion(text, names))
        })
    }
}

/// A backtest's figures. One that is undefined or not finite is `None`.
///
/// Each is worked out when asked for, so ranking a sweep pays for only one of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Metrics {
    totals: Totals,
    basis: Basis,
}

impl Metrics {
    pub(crate) fn new(totals: Totals, basis: Basis) -> Self {
        Self { totals, basis }
    }

    /// Any metric, as a number.
    #[inline(always)]
    pub fn get(&self, metric: Metric) -> Option<f64> {
        self.basis.of(metric).metric(metric.kind(), &self.totals, f64::sqrt)
    }

    /// The Sharpe ratio before it is annualised.
    #[inline]
    pub(crate) fn sharpe_a_bar(&self) -> Option<f64> {
        self.basis.of(Metric::Sharpe).sharpe_a_bar(&self.totals, f64::sqrt)
    }

    #[inline]
    pub(crate) fn basis(&self) -> &Basis {
        &self.basis
    }

    pub(crate) fn totals(&self) -> &Totals {
        &self.totals
    }

    /// The number of closed trades.
    pub fn trades(&self) -> u32 {
        self.totals.trades
    }

    /// Whether the account lost everything.
    pub fn ruined(&self) -> bool {
        self.totals.flags & Totals::RUINED != 0
    }

    /// Whether any order asked for a `size` outside 0..1, which was clipped.
    pub fn size_clipped(&self) -> bool {
        self.totals.flags & Totals::SIZE_CLIPPED != 0
    }
}

impl fmt::Debug for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(Metric::ALL.iter().map(|&m| (m.name(), self.get(m)))).finish()
    }
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(Metric::ALL.len()))?;
        for &metric in Metric::ALL {
            let (name, value) = (metric.name(), self.get(metric));
            match metric.about().unit {
                Unit::Count => map.serialize_entry(name, &value.map(|count| count as u64))?,
                Unit::Flag => map.serialize_entry(name, &value.map(|flag| flag != 0.0))?,
                _ => map.serialize_entry(name, &value)?,
            }
        }
        map.end()
    }
}

#[cfg(feature = "schema")]
impl utoipa::PartialSchema for Metrics {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        let add = |object: utoipa::openapi::ObjectBuilder, metric: &Metric| {
            let schema = match metric.about().unit {
                Unit::Count => u64::schema(),
                Unit::Flag => bool::schema(),
                _ => utoipa::schema!(Option<f64>).into(),
            };
            object.property(metric.name(), schema).required(metric.name())
        };
        Metric::ALL.iter().fold(Default::default(), add).into()
    }
}

#[cfg(feature = "schema")]
impl utoipa::ToSchema for Metrics {}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn of_curve(equity: &[f64], rest: Totals) -> Metrics {
        let returns =
            || equity.windows(2).map(|e| if e[0] > 0.0 { e[1] / e[0] - 1.0 } else { 0.0 });
        let totals = Totals {
            final_equity: equity[equity.len() - 1],
            returns: returns().sum(),
            squares: returns().map(|r| r * r).sum(),
            downside_squares: returns().map(|r| r.min(0.0).powi(2)).sum(),
            ..rest
        };
        Metrics::new(
            totals,
            Basis { cash: equity[0], bars: equity.len() as f64, bars_per_year: 4.0, bar_rate: 4.0 },
        )
    }

    fn absent(metrics: &Metrics) -> Vec<&'static str> {
        Metric::ALL.iter().filter(|&&m| metrics.get(m).is_none()).map(|m| m.name()).collect()
    }

    #[test]
    fn a_worked_case() {
        // Returns of 0.5 and -0.2 over half a year: mean 0.15, variance 0.245, downside 0.02.
        let rest = Totals {
            gains: 50.0,
            losses: 30.0,
            max_drawdown: 0.2,
            trades: 2,
            wins: 1,
            exposed_bars: 2,
            ..Totals::default()
        };
        let metrics = of_curve(&[100.0, 150.0, 120.0], rest);
        let (sharpe, sortino) = (0.3 / 0.245f64.sqrt(), 0.3 / 0.02f64.sqrt());
        let expected =
            [120.0, 0.2, 0.44, 2.2, sharpe, sortino, 0.2, 2.0, 0.5, 5.0 / 3.0, 2.0 / 3.0, 0.0];
        for (&metric, expected) in Metric::ALL.iter().zip(expected) {
            assert_relative_eq!(metrics.get(metric).unwrap(), expected, max_relative = 1e-12);
        }
    }

    #[test]
    fn what_is_undefined_is_absent() {
        let idle = of_curve(&[100.0; 9], Totals::default());
        assert_eq!(absent(&idle), ["calmar", "sharpe", "sortino", "win_rate", "profit_factor"]);

        let one_return = of_curve(&[100.0, 90.0], Totals::default());
        assert_eq!(one_return.get(Metric::Sharpe), None);
        let steady = of_curve(&[100.0, 110.0, 121.0, 133.1], Totals::default());
        assert_eq!(steady.get(Metric::Sharpe), None);
        let overflowing =
            of_curve(&[1.0, 1e100], Totals { max_drawdown: 0.1, ..Totals::default() });
        assert_eq!((overflowing.get(Metric::Cagr), overflowing.get(Metric::Calmar)), (None, None));
    }

    #[test]
    fn ruin_loses_everything_at_any_rate() {
        let rest = Totals { max_drawdown: 1.0, flags: Totals::RUINED, ..Totals::default() };
        let metrics = of_curve(&[100.0, 0.0, 0.0], rest);
        assert!(metrics.ruined());
        for metric in [Metric::TotalReturn, Metric::Cagr, Metric::Calmar] {
            assert_eq!(metrics.get(metric), Some(-1.0));
        }
    }

    #[test]
    fn names_read_back_and_a_slip_gets_a_suggestion() {
        for &metric in Metric::ALL {
            assert_eq!(metric.name().parse::<Metric>().unwrap(), metric);
        }
        let refusal = "sharp".parse::<Metric>().unwrap_err();
        assert_eq!(refusal.to_string(), "there is no metric `sharp`; did you mean `sharpe`?");
    }
}
