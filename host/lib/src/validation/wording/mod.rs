//! The tests' results in plain words, the same in the terminal and in a report.

mod studies;
mod sweep;

use dsl::words::thousands;
use serde::Serialize;

use super::evidence::CONVINCING_P;
use super::{Baseline, Cause, Conclusion, Evidence, Robustness};
use crate::{Metric, Metrics};

/// A test's result for people to read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// What it comes to.
    pub conclusion: Conclusion,
    /// That, as a sentence.
    pub headline: String,
    /// The reasons, each a label and a sentence or two.
    pub points: Vec<(&'static str, String)>,
}

pub(crate) fn number(value: Option<f64>) -> String {
    match value {
        None => "none".into(),
        Some(value) if value.abs() >= 1e9 => format!("{value:.2e}"),
        Some(value) if value != 0.0 && value.abs() < 0.1 => format!("{value:.3}"),
        Some(value) => format!("{value:.2}"),
    }
}

pub(crate) fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("too much to count".into(), |x| format!("{}%", number(Some(x * 100.0))))
}

fn counted(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", thousands(count as u64), if count == 1 { "" } else { "s" })
}

pub(crate) fn against_holding(
    own: &Metrics,
    who: &str,
    holding: &Metrics,
) -> (&'static str, String) {
    let [held, own] = [holding, own].map(|metrics| {
        let total = percent(metrics.get(Metric::TotalReturn));
        match metrics.get(Metric::Sharpe) {
            None => total,
            sharpe => format!("{total} with Sharpe {}", number(sharpe)),
        }
    });
    ("buy and hold", format!("returned {held}; {who}, {own}."))
}

impl Evidence {
    /// What the profit is put down to, unless that is only luck.
    pub(crate) fn source(&self) -> Option<&'static str> {
        match self.cause? {
            Cause::MarketRise => Some("the market's rise"),
            Cause::MarketFall => Some("the market's fall"),
            Cause::Fills => Some("an artefact of fills inside a bar"),
            Cause::Luck | Cause::Costs => None,
        }
    }

    /// The p-value and the baseline, if there was a profit to test.
    fn points(&self) -> Vec<(&'static str, String)> {
        self.points_against(CONVINCING_P)
    }

    /// The same, where another p-value is needed to convince.
    pub(crate) fn points_against(&self, convincing: f64) -> Vec<(&'static str, String)> {
        let Some((p_value, baseline)) = self.p_value.zip(self.baseline) else { return Vec::new() };
        let Baseline { shuffles, sharpe, own, market, fills } = baseline;
        let [sharpe, own, market, fills] = [sharpe, own, market, fills].map(|x| number(Some(x)));
        let part = match (self.source(), self.cause) {
            (None, _) => String::new(),
            (_, Some(Cause::Fills)) => format!(
                " Before costs, fills inside a bar give {fills}: a stop fills at its level, even \
                 if prices jumped over it. Use shorter bars, or wider stops."
            ),
            (Some(source), _) => format!(" Before costs, {source} alone gives {market}."),
        };
        let p_value = if p_value < 0.001 { "under 0.001".into() } else { number(Some(p_value)) };
        let chance = format!(
            "{p_value}, where {convincing:.2} or less would convince. It is the chance of so good a \
             result where there is nothing to find."
        );
        let shuffled = format!(
            "the same rules have a Sharpe ratio of {sharpe} on {shuffles} shuffles, against {own} \
             on the real bars.{part}"
        );
        vec![("p-value", chance), ("shuffled bars", shuffled)]
    }
}

impl Robustness {
    /// The figures in words, each a label and a sentence.
    pub fn points(&self) -> Vec<(&'static str, String)> {
        let between = |ends: [f64; 2]| ends.map(|end| percent(Some(end))).join(" to ");
        let bootstrap = self.bootstrap.map_or("too few bars or trades to resample.".into(), |b| {
            format!(
                "95% of resampled histories return {}, with a drawdown of {}; {:.0}% lose money.",
                between(b.total_return),
                between(b.max_drawdown),
                b.loss_share * 100.0
            )
        });
        let paid = percent(Some(self.cost));
        let costs =
            self.break_even_cost.map_or("there is no profit, even at no cost.".into(), |c| {
                format!("the profit vanishes at {} a side; this run paid {paid}.", percent(Some(c)))
            });
        let close_calls = match self.ambiguous_bars {
            0 => "no bar reached both a stop and the target.".into(),
            bars => format!(
                "{} reached both a stop and the target, and the loss was assumed.",
                counted(bars, "bar")
            ),
        };
        let profit = match (self.evidence.source(), self.evidence.cause, self.evidence.p_value) {
            (Some(source), ..) => Some(format!("it is {source}, and the rest could be luck.")),
            (_, Some(Cause::Costs), _) => Some("there is none: costs sank it.".into()),
            (_, Some(_), _) => Some("it could be luck.".into()),
            (_, None, tested) => tested
                .map(|_| "it is unlikely to be luck, unless this row was chosen from many.".into()),
        };
        let mut points = Vec::from_iter(profit.map(|profit| ("profit", profit)));
        points.extend(self.evidence.points());
        points.extend([("bootstrap", bootstrap), ("costs", costs), ("close calls", close_calls)]);
        points
    }
}
