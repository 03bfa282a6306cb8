//! The tests' results in plain words, the same in the terminal and in a report.

use dsl::words::thousands;
use serde::Serialize;

use super::verdict::{CONVINCING_DSR, CONVINCING_PBO, made_money};
use super::{Conclusion, Neighbours, Permutation, Robustness, SweepVerdict, WalkForward};
use crate::{Metric, Metrics};

const CONVINCING_P: f64 = 0.05;
const SUGGESTIVE_P: f64 = 0.2;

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

impl From<&SweepVerdict> for Verdict {
    fn from(SweepVerdict { conclusion, headline, points, .. }: &SweepVerdict) -> Self {
        Self { conclusion: *conclusion, headline: headline.clone(), points: points.clone() }
    }
}

impl SweepVerdict {
    /// Fills in the headline and the points, from the figures.
    pub(super) fn in_words(self) -> Self {
        let trails = self.best.get(Metric::Sharpe) <= self.buy_and_hold.get(Metric::Sharpe);
        let headline = match self.conclusion {
            Conclusion::NoEdge if self.best.trades() == 0 => "The best row made no trades.",
            Conclusion::NoEdge => "The best row made no money, even with hindsight.",
            Conclusion::Luck => "The best row is probably luck.",
            Conclusion::Unproven if self.pbo_blocks == 0 => "There are too few bars to tell.",
            Conclusion::Unproven if self.dsr >= Some(CONVINCING_DSR) => {
                "The profit looks real, but which row comes first is largely luck."
            }
            Conclusion::Unproven => "The best row is unproven: it may well be luck.",
            Conclusion::LikelyReal if trails => {
                "The best row is unlikely to be luck, but holding had as good a Sharpe ratio."
            }
            Conclusion::LikelyReal => "The best row is unlikely to be luck.",
        };
        let deflated = self.deflated.map_or("none, as it has no Sharpe ratio.".into(), |d| {
            format!(
                "{:.2}, where {CONVINCING_DSR} or more would convince. Its Sharpe ratio is {} (skew \
                 {:.1}, kurtosis {:.1}), and rows as scattered as these would reach {} by luck.",
                d.dsr,
                number(self.best.get(Metric::Sharpe)),
                d.skew,
                d.kurtosis,
                number(Some(d.luck)),
            )
        });
        let mut points = vec![
            (
                "rows tried",
                format!("{}, each counted as a separate trial.", thousands(self.trials)),
            ),
            ("deflated Sharpe", deflated),
            ("overfitting", self.overfitting()),
        ];
        points.extend(self.neighbours.as_ref().map(|near| ("neighbours", near.sentence())));
        points.push(against_holding(&self.best, "the best row", &self.buy_and_hold));
        Self { headline: headline.into(), points, ..self }
    }

    fn overfitting(&self) -> String {
        let sampled = ((self.pbo_rows as u64) < self.trials)
            .then(|| format!(", in a sample of {} rows", self.pbo_rows));
        match self.pbo {
            None if self.pbo_blocks == 0 => "unknown: too few bars to split.".into(),
            None => "unknown: it takes two rows that trade differently.".into(),
            Some(pbo) => format!(
                "{pbo:.2}, where {CONVINCING_PBO} or less would convince and noise gives 0.5. It is \
                 how often the best row on half of the bars ranks in the bottom half on the rest{}.",
                sampled.unwrap_or_default()
            ),
        }
    }
}

impl Neighbours {
    fn sentence(&self) -> String {
        let [own, median, worst] = [self.own, self.median, self.worst].map(number);
        let (profitable, rows, by) = (self.profitable, counted(self.count, "row"), &self.by);
        let scores = match (self.median, self.worst) {
            (None, _) => format!("Half or more are ruined or have no {by}."),
            (_, None) => format!(
                "Their median {by} is {median}, against its {own}, and some are ruined or have none."
            ),
            _ => {
                format!("Their median {by} is {median} and their worst {worst}, against its {own}.")
            }
        };
        format!("{profitable} of {rows} one step away made money. {scores}")
    }
}

impl WalkForward {
    /// The result in words.
    pub fn verdict(&self) -> Verdict {
        let (conclusion, headline) = match self.psr {
            _ if self.trades.is_empty() => (Conclusion::NoEdge, "made no trades"),
            _ if !made_money(&self.out_of_sample) => (Conclusion::NoEdge, "made no money"),
            Some(CONVINCING_DSR..) => (Conclusion::LikelyReal, "made more than luck is likely to"),
            _ => (Conclusion::Unproven, "made money, but no more than luck could"),
        };
        let chosen = self.folds.iter().filter_map(|fold| fold.choice.as_ref().ok());
        let profitable = chosen.filter(|choice| made_money(&choice.out_of_sample)).count();
        let efficiency = match self.efficiency {
            Some(ratio) => {
                format!("{ratio:.2}: the profit a bar in testing over that in training.")
            }
            None => "none, as the chosen rows made no profit in training.".into(),
        };
        let mut points = vec![
            ("folds", format!("{profitable} of {} made money in testing.", self.folds.len())),
            ("efficiency", efficiency),
        ];
        points.extend(self.psr.map(|psr| {
            let text = format!(
                "{psr:.2} that the true Sharpe ratio is above 0, where {CONVINCING_DSR} or more \
                 would convince."
            );
            ("confidence", text)
        }));
        points.push(against_holding(&self.out_of_sample, "the chosen rows", &self.buy_and_hold));
        let headline = format!("On bars that they had not seen, the chosen rows {headline}.");
        Verdict { conclusion, headline, points }
    }
}

impl Permutation {
    /// The result in words.
    pub fn verdict(&self) -> Verdict {
        let (shuffles, profits) = (self.scores.len(), made_money(&self.best.metrics));
        let (conclusion, headline) = match self.p_value {
            ..=CONVINCING_P if profits => {
                (Conclusion::LikelyReal, "The best row is unlikely to be luck.")
            }
            ..=CONVINCING_P => {
                (Conclusion::NoEdge, "The best row beats the shuffles, but it made no money.")
            }
            _ if self.as_good == 0 => {
                (Conclusion::Unproven, "There are too few shuffles to tell: it takes 19 or more.")
            }
            ..=SUGGESTIVE_P => (Conclusion::Unproven, "The best row is unproven: it may be luck."),
            _ => (Conclusion::Luck, "Shuffled bars often give as good a best row."),
        };
        let mut keys: Vec<_> = self.scores.iter().map(|&score| self.by.sort_key(score)).collect();
        keys.sort_unstable_by(f64::total_cmp);
        let [median, best] = [shuffles.saturating_sub(1) / 2, shuffles.saturating_sub(1)]
            .map(|place| number(keys.get(place).and_then(|&key| self.by.score_of(key))));
        let places = (shuffles + 1).ilog10() as usize + 1;
        let p_value = format!(
            "{:.places$}, where {CONVINCING_P} or less would convince. {} of {} did as well as the \
             real bars.",
            self.p_value,
            thousands(self.as_good as u64),
            counted(shuffles, "shuffle"),
            places = places.max(2)
        );
        let scores = format!(
            "the best {} is {} on the real bars. On shuffled ones its median is {median}, and its \
             best {best}.",
            self.by,
            number(self.best.score)
        );
        Verdict {
            conclusion,
            headline: headline.into(),
            points: vec![("p-value", p_value), ("scores", scores)],
        }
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
        vec![("bootstrap", bootstrap), ("costs", costs), ("close calls", close_calls)]
    }
}
