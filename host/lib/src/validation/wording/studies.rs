//! A walk-forward, a permutation test and a validation in words.

use dsl::words::thousands;

use super::{Verdict, against_holding, counted, number};
use crate::validation::evidence::SUGGESTIVE_P;
use crate::validation::validate::together;
use crate::validation::verdict::made_money;
use crate::{Conclusion, Permutation, Validation, WalkForward};

/// A permutation test is exact, and so needs no margin.
const CONVINCING_P: f64 = 0.05;

impl WalkForward {
    /// The result in words.
    pub fn verdict(&self) -> Verdict {
        use Conclusion::*;
        let (conclusion, outcome) =
            match (self.evidence.conclusion(&self.out_of_sample), self.evidence.source()) {
                _ if self.trades.is_empty() => (NoEdge, "made no trades".into()),
                (NoEdge, _) => (NoEdge, "made no money".into()),
                (LikelyReal, _) => (LikelyReal, "made more than luck is likely to".into()),
                (Luck, Some(source)) => (Luck, format!("made money, but it is {source}")),
                (_, Some(source)) => (Unproven, format!("made money, but much of it is {source}")),
                (_, None) => (Unproven, "made money, but no more than luck could".into()),
            };
        let profitable = self.folds.iter().filter(|fold| made_money(&fold.out_of_sample)).count();
        let efficiency = match self.efficiency {
            Some(ratio) => {
                format!("{ratio:.2}: the log return a bar in testing over that in training.")
            }
            None if self.out_of_sample.ruined() => "none, as the account was ruined.".into(),
            None => "none, as the chosen rows made no profit in training.".into(),
        };
        let mut points = self.evidence.points();
        points.extend([
            ("folds", format!("{profitable} of {} made money in testing.", self.folds.len())),
            ("efficiency", efficiency),
        ]);
        let confidence = |psr| format!("{psr:.2} that the true Sharpe ratio is above 0.");
        points.extend(self.psr.map(|psr| ("confidence", confidence(psr))));
        points.push(against_holding(&self.out_of_sample, "the chosen rows", &self.buy_and_hold));
        let headline = format!("On bars that they had not seen, the chosen rows {outcome}.");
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

impl Validation {
    /// The one conclusion, with each test's own as a point.
    pub fn verdict(&self) -> Verdict {
        let all = [(&self.sweep_verdict).into(), self.walk.verdict(), self.permutation.verdict()];
        let conclusion = together(all.each_ref().map(|test: &Verdict| test.conclusion));
        let convincing =
            all.iter().filter(|test| test.conclusion == Conclusion::LikelyReal).count();
        let headline = match (conclusion, self.sweep_verdict.evidence.source()) {
            (Conclusion::LikelyReal, _) => {
                "All three tests agree: the edge is unlikely to be luck.".into()
            }
            (Conclusion::NoEdge, _) => self.sweep_verdict.headline.clone(),
            (Conclusion::Luck, source) => {
                format!(
                    "No test finds an edge: the profit is {}.",
                    source.unwrap_or("probably luck")
                )
            }
            (Conclusion::Unproven, source) => {
                let tests = [
                    "none of the three tests finds",
                    "only one of the three tests finds",
                    "only two of the three tests find",
                ][convincing];
                let part = source.map(|source| format!(", and much of the profit is {source}"));
                format!("The edge is unproven: {tests} it{}.", part.unwrap_or_default())
            }
        };
        let labels = ["sweep", "walk-forward", "permutation test"];
        let points = labels.into_iter().zip(all.map(|test| test.headline)).collect();
        Verdict { conclusion, headline, points }
    }
}
