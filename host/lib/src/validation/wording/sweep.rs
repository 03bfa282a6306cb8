//! A sweep's verdict in words.

use dsl::words::thousands;

use super::{Verdict, against_holding, counted, number, percent};
use crate::{Cause, Conclusion, Metric, Neighbours, SweepVerdict};

/// Above this, the order of the rows says little.
const STEADY_PBO: f64 = 0.25;

impl From<&SweepVerdict> for Verdict {
    fn from(SweepVerdict { conclusion, headline, points, .. }: &SweepVerdict) -> Self {
        Self { conclusion: *conclusion, headline: headline.clone(), points: points.clone() }
    }
}

impl SweepVerdict {
    /// Fills in the headline and the points, from the figures.
    pub(in crate::validation) fn in_words(self) -> Self {
        let deflated = self.deflated.map_or("none, as it has no Sharpe ratio.".into(), |d| {
            format!(
                "{:.2}, where noise gives 0.5. Its Sharpe ratio is {} (skew {:.1}, kurtosis {:.1}), \
                 and the best of these rows would reach {} with nothing to find.",
                d.dsr,
                number(self.best.get(Metric::Sharpe)),
                d.skew,
                d.kurtosis,
                number(Some(d.luck)),
            )
        });
        let mut points = self.evidence.points();
        if self.evidence.cause == Some(Cause::Costs) {
            let [even, paid] = [self.break_even_cost, Some(self.cost)].map(percent);
            points.push((
                "costs",
                format!("its break-even cost is {even} a side, and it paid {paid}."),
            ));
        }
        points.extend([
            ("rows tried", self.rows_tried()),
            ("deflated Sharpe", deflated),
            ("overfitting", self.overfitting()),
        ]);
        points.extend(self.neighbours.as_ref().map(|near| ("neighbours", near.sentence())));
        points.push(against_holding(&self.best, "the best row", &self.buy_and_hold));
        Self { headline: self.sentence(), points, ..self }
    }

    fn sentence(&self) -> String {
        let trails = self.best.get(Metric::Sharpe) <= self.buy_and_hold.get(Metric::Sharpe);
        let plain = match (self.conclusion, self.evidence.source()) {
            (Conclusion::NoEdge, _) if self.evidence.cause == Some(Cause::Costs) => {
                "The best row made no money: costs sank it."
            }
            (Conclusion::NoEdge, _) => "The best row made no money, even with hindsight.",
            (Conclusion::Luck, Some(source)) => {
                return format!(
                    "The best row's profit is {source}, and the rest is probably luck."
                );
            }
            (Conclusion::Luck, None) => "The best row is probably luck.",
            (Conclusion::Unproven, Some(source)) => {
                return format!("The best row is unproven: much of its profit is {source}.");
            }
            (Conclusion::Unproven, None) if self.evidence.p_value.is_some() => {
                "The best row is unproven: it may well be luck."
            }
            (Conclusion::Unproven, None) if self.dsr.is_none() && self.pbo_blocks > 0 => {
                "The best row has no Sharpe ratio to judge it by."
            }
            (Conclusion::Unproven, None) => "There are too few bars to tell.",
            (Conclusion::LikelyReal, _) if trails => {
                "The best row is unlikely to be luck, but holding had as good a Sharpe ratio."
            }
            (Conclusion::LikelyReal, _) if self.pbo > Some(STEADY_PBO) => {
                "The best row is unlikely to be luck, though another may do as well from now on."
            }
            (Conclusion::LikelyReal, _) => "The best row is unlikely to be luck.",
        };
        plain.into()
    }

    fn rows_tried(&self) -> String {
        let [all, contenders] = [self.trials, self.contenders].map(thousands);
        let worth = counted(self.separate_trials.round() as usize, "separate trial");
        match self.contenders {
            0 => format!("{all}, all of them hopeless."),
            _ if self.contenders == self.trials => format!("{all}, worth about {worth}."),
            _ => format!("{all}. Without the hopeless ones, {contenders}, worth about {worth}."),
        }
    }

    fn overfitting(&self) -> String {
        let sampled = ((self.pbo_rows as u64) < self.trials)
            .then(|| format!(", in a sample of {} rows", self.pbo_rows));
        match self.pbo {
            None if self.pbo_blocks == 0 => "unknown: too few bars to split.".into(),
            None => "unknown: it takes two rows that trade differently.".into(),
            Some(pbo) => format!(
                "{pbo:.2}, where a steady winner gives 0 and noise gives 0.5. It is \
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
