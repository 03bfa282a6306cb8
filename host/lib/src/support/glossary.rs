//! How each metric is shown and explained to people.

use crate::Metric;

#[derive(Clone, Copy, Debug)]
pub struct Gloss {
    pub label: &'static str,
    /// One of the front end's formats.
    pub format: &'static str,
    pub help: &'static str,
}

impl Gloss {
    pub fn of(metric: Metric) -> Self {
        let (label, format, help) = match metric {
            Metric::FinalEquity => (
                "Final equity",
                "money",
                "What the account is worth at the last close, after costs.",
            ),
            Metric::TotalReturn => (
                "Total return",
                "percent",
                "How much the account gained or lost from start to end, after costs.",
            ),
            Metric::Cagr => (
                "Yearly return",
                "percent",
                "The steady yearly rate that would give the total return. On a few weeks of bars \
                 it is a wild guess.",
            ),
            Metric::Calmar => (
                "Calmar ratio",
                "ratio",
                "The yearly return over the largest drawdown: what was earned for the worst fall.",
            ),
            Metric::Sharpe => (
                "Sharpe ratio",
                "ratio",
                "The mean return over its ups and downs, scaled to a year. Above 1 is good, but \
                 the best of many rows often gets there by luck.",
            ),
            Metric::Sortino => {
                ("Sortino ratio", "ratio", "Like the Sharpe ratio, but only losses count as risk.")
            }
            Metric::MaxDrawdown => (
                "Max drawdown",
                "percent",
                "The largest fall of the account from an earlier peak. Lower is better.",
            ),
            Metric::Trades => (
                "Trades",
                "count",
                "How many trades were closed. With fewer than about 30, the other figures say little.",
            ),
            Metric::WinRate => (
                "Win rate",
                "percent",
                "The share of trades that made money after costs. A low one can still profit, if \
                 the wins are large.",
            ),
            Metric::ProfitFactor => (
                "Profit factor",
                "ratio",
                "All the gains over all the losses. Above 1, the trades made money.",
            ),
            Metric::Exposure => {
                ("Exposure", "percent", "The share of bars on which a position was open.")
            }
            Metric::Ruined => (
                "Ruined",
                "flag",
                "Whether the account lost everything, as a short does if the price doubles. It \
                 then trades no more.",
            ),
        };
        Self { label, format, help }
    }
}
