//! The end of a search: its winner, the one run on the holdout, and what that comes to.

use std::path::Path;

use dsl::words::thousands;

use super::{Generation, Search, Spent};
use crate::error::{Result, input};
use crate::validation::wording::{against_holding, number, percent};
use crate::{Conclusion, Deflated, Evidence, Metric, Metrics, Run, Strategy, Trials, Verdict};

/// The confidence that the holdout and the deflated Sharpe ratio must both reach. The holdout's
/// is one less its p-value.
const CONVINCING: f64 = 0.95;
/// The confidence at which the holdout is enough alone.
const OVERWHELMING: f64 = 0.99;
/// With fewer trades, a profit can be one lucky move.
const MIN_HOLDOUT_TRADES: u32 = 5;

/// The result of a [`Search`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evolution {
    /// The fittest strategy. Its params' defaults are its best row on the search's bars.
    pub strategy: Strategy,
    /// Its fitness.
    pub fitness: f64,
    /// Its size, as [`Generation::mean_size`] counts it.
    pub size: usize,
    /// Each generation's figures.
    pub generations: Vec<Generation>,
    /// How many different strategies were tried.
    pub strategies: usize,
    /// Every row of every one of them.
    pub trials: Trials,
    /// The winner on the bars that it was chosen on.
    pub search: Run,
    /// That run's Sharpe ratio, deflated for all the `trials`.
    pub deflated: Option<Deflated>,
    /// Buying and holding on the search's bars.
    pub search_buy_and_hold: Metrics,
    /// The winner on the bars that the search never saw.
    pub holdout: Run,
    /// The confidence that its true Sharpe ratio there is above 0.
    pub holdout_psr: Option<f64>,
    /// What stands behind its profit there.
    pub holdout_evidence: Evidence,
    /// The earlier generation after which the holdout was first shown, if the search went on from
    /// there. The holdout is then no fresh test.
    pub holdout_shown_after: Option<usize>,
    /// Buying and holding on those bars.
    pub holdout_buy_and_hold: Metrics,
    /// What was asked of Claude, over every resumption.
    pub claude: Spent,
}

impl Search<'_> {
    /// Runs the fittest strategy's best row on the holdout. This ends the search, since whatever
    /// is chosen after a look at the holdout is no longer tested by it.
    pub fn finish(self) -> Result<Evolution> {
        self.test_winner()
    }

    /// The same for a search that has a checkpoint. It is [saved](Self::save) with a note that the
    /// holdout has been shown, so that no resumption can pass for a fresh test.
    pub fn finish_and_save(mut self, path: impl AsRef<Path>) -> Result<Evolution> {
        let found = self.test_winner()?;
        self.shown_after.get_or_insert(found.generations.len());
        self.save(path).map(|()| found)
    }

    fn test_winner(&self) -> Result<Evolution> {
        let Self { whole, split, state, options, shown_after, .. } = self;
        let Some(best) = state.survivors.first() else {
            return Err(input!(
                "none of the {} strategies made {} trades in most of its rows; ask for fewer \
                 trades, or choose more bars",
                thousands(state.tried.len() as u64),
                options.min_trades.max(1)
            ));
        };
        let strategy = Strategy::named("evolved", &best.source)?;
        let (search, later) = (split.run(&strategy)?, split.settings.within(&split.holdout));
        let holdout = whole.run(&strategy, &later)?;
        Ok(Evolution {
            fitness: best.fitness,
            size: best.size,
            generations: state.generations.clone(),
            strategies: state.tried.len(),
            trials: state.trials,
            deflated: state.trials.deflate(&search),
            search_buy_and_hold: split.market.buy_and_hold(&split.settings.within(&split.bars))?,
            holdout_psr: Trials::default().deflate(&holdout).map(|alone| alone.psr),
            holdout_evidence: whole.weigh_alone((&strategy, &later, &holdout), options.seed)?,
            holdout_shown_after: shown_after.filter(|&shown| shown < state.generations.len()),
            holdout_buy_and_hold: whole.buy_and_hold(&later)?,
            claude: state.spent,
            strategy,
            search,
            holdout,
        })
    }
}

impl Evolution {
    /// The verdict in words.
    pub fn verdict(&self) -> Verdict {
        let (held, dsr) = (&self.holdout.metrics, self.deflated.map(|deflated| deflated.dsr));
        let gain = held.get(Metric::TotalReturn);
        let gains = [self.search.metrics.get(Metric::TotalReturn), gain];
        let evidence = &self.holdout_evidence;
        let confidence = evidence.p_value.map(|p_value| 1.0 - p_value);
        let (conclusion, plain) = conclude(held.trades(), gains, confidence, dsr);
        let trails = held.get(Metric::Sharpe) <= self.holdout_buy_and_hold.get(Metric::Sharpe);
        let (conclusion, headline) = match (conclusion, evidence.source()) {
            (Conclusion::Luck | Conclusion::Unproven, Some(source))
                if confidence < Some(CONVINCING) =>
            {
                (Conclusion::Luck, format!("Nothing was found: the holdout's profit is {source}."))
            }
            (Conclusion::LikelyReal, _) if self.holdout_shown_after.is_some() => (
                Conclusion::Unproven,
                "The winner did well on the holdout, but is unproven.".into(),
            ),
            (Conclusion::LikelyReal, _) if trails => {
                (conclusion, format!("{plain} But holding had as good a Sharpe ratio there."))
            }
            _ => (conclusion, plain.into()),
        };
        let stale = self.holdout_shown_after.map_or(String::new(), |generation| {
            format!(" This is no fresh test: the holdout was shown before, after generation {generation}.")
        });
        let (label, holding) = against_holding(held, "the winner", &self.holdout_buy_and_hold);
        let tried = format!(
            "{} rows of {} strategies. The {} that were not hopeless count as separate trials.",
            thousands(self.trials.count()),
            thousands(self.strategies as u64),
            thousands(self.trials.contenders())
        );
        let deflated = self.deflated.map_or("none, as it has no Sharpe ratio.".into(), |d| {
            format!(
                "{:.2} on the search's bars, where {CONVINCING} or more would convince. Its Sharpe \
                 ratio there is {}, and the best of those rows would reach {} by luck.",
                d.dsr,
                number(self.search.metrics.get(Metric::Sharpe)),
                number(Some(d.luck))
            )
        });
        let confidence = self.holdout_psr.map_or(String::new(), |psr| {
            format!(" The confidence that its true Sharpe ratio is above 0 is {psr:.3}.")
        });
        let holdout = format!("returned {}; trades: {}.{confidence}", percent(gain), held.trades());
        let mut points = vec![("holdout", holdout)];
        points.extend(evidence.points_against(1.0 - OVERWHELMING));
        points.extend([
            ("rows tried", tried),
            ("deflated Sharpe", deflated),
            (label, format!("on the holdout, {holding}")),
        ]);
        Verdict { conclusion, headline: headline + &stale, points }
    }
}

fn conclude(
    trades: u32,
    [hindsight, gain]: [Option<f64>; 2],
    confidence: Option<f64>,
    dsr: Option<f64>,
) -> (Conclusion, &'static str) {
    let [held_up, stands_out] = [confidence, dsr].map(|confidence| confidence >= Some(CONVINCING));
    if hindsight <= Some(0.0) {
        (Conclusion::NoEdge, "Nothing was found: the winner made no money, even with hindsight.")
    } else if trades == 0 {
        (Conclusion::NoEdge, "Nothing was found: the winner made no trades on the holdout.")
    } else if gain <= Some(0.0) {
        (Conclusion::NoEdge, "Nothing was found: the winner made no money on the holdout.")
    } else if !held_up && !stands_out {
        (Conclusion::Luck, "Nothing was found: luck could have made the holdout's profit.")
    } else if trades >= MIN_HOLDOUT_TRADES
        && (held_up && stands_out || confidence >= Some(OVERWHELMING))
    {
        (Conclusion::LikelyReal, "The winner made more on the holdout than luck is likely to.")
    } else {
        (Conclusion::Unproven, "The winner made money on the holdout, but is unproven.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_holdout_can_convince() {
        use Conclusion::*;
        for (trades, gain, psr, dsr, expected) in [
            (0, 0.0, 0.5, 1.0, NoEdge),
            (50, -0.1, 0.4, 1.0, NoEdge),
            (50, 0.1, 0.94, 0.94, Luck),
            (50, 0.1, 0.94, 1.0, Unproven),
            (50, 0.1, 0.98, 0.1, Unproven),
            (4, 0.1, 1.0, 1.0, Unproven),
            (50, 0.1, 0.95, 0.95, LikelyReal),
            (50, 0.1, 0.99, 0.0, LikelyReal),
        ] {
            let (found, _) = conclude(trades, [Some(0.1), Some(gain)], Some(psr), Some(dsr));
            assert_eq!(found, expected, "{trades} {gain} {psr} {dsr}");
        }
        assert_eq!(conclude(50, [Some(-0.1), Some(0.1)], Some(1.0), Some(0.0)).0, NoEdge);
    }
}
