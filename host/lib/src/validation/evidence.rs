//! Whether a profit is more than nothing, and more than the same rules make on shuffled bars.
//!
//! A shuffle keeps the market's rise, the costs and any artefact of fills, and has nothing else to
//! find. Sharpe ratios here are per bar until they are reported.

use std::ops::Range;

use serde::Serialize;

use super::Conclusion;
use super::deflated::{Sample, expected_best};
use super::hurdles::Measured;
use super::returns::{PowerSums, bar_return};
use super::separate::Separate;
use super::shuffle::MIN_BARS;
use super::verdict::made_money;
use crate::{Costs, Market, Metrics, Progress, Reason, Result, Run, Settings, Strategy, Trade};

/// It is under the usual 0.05, as a margin for the normal distribution that it assumes.
pub(super) const CONVINCING_P: f64 = 0.02;
pub(super) const SUGGESTIVE_P: f64 = 0.2;

/// A baseline has about so many shuffled bars, within these numbers of shuffles.
const SHUFFLED_BARS: usize = 1 << 20;
const SHUFFLES: [usize; 2] = [8, 16];
/// Fills are looked into where at least one trade in so many ends inside a bar.
const ENDS_INSIDE: usize = 10;

/// What stands behind a profit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Evidence {
    /// The chance of so good a Sharpe ratio if there were nothing to find: against 0, or against
    /// the baseline if that is the larger. It takes a profit and ten bars.
    pub p_value: Option<f64>,
    /// What explains the result, unless it is convincing or could not be tested.
    pub cause: Option<Cause>,
    /// How the same rules did on shuffled bars. It is there with `p_value`.
    pub baseline: Option<Baseline>,
}

/// What explains a result that is not an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// It was long in a market that rose.
    MarketRise,
    /// It was short in one that fell.
    MarketFall,
    /// Its stops filled at prices that a bar may have jumped over.
    Fills,
    /// Nothing but chance.
    Luck,
    /// It made money before its costs, and none after.
    Costs,
}

/// Annualised Sharpe ratios of the same rules where there is nothing to find.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Baseline {
    /// How many shuffled histories there were.
    pub shuffles: usize,
    /// The mean on those.
    pub sharpe: f64,
    /// The ratio on the real bars.
    pub own: f64,
    /// What the market's rise or fall gives before costs: its ratio, times their correlation.
    pub market: f64,
    /// What fills inside a bar give before costs, or 0 if few trades end inside one.
    pub fills: f64,
}

/// An equity curve on some bars, with its trades and its figures.
pub(super) struct Account<'a> {
    pub bars: Range<usize>,
    pub equity: &'a [f64],
    pub trades: &'a [Trade],
    pub metrics: &'a Metrics,
    pub settings: &'a Settings,
}

impl Evidence {
    /// What it comes to, for a result with these figures.
    pub(crate) fn conclusion(&self, metrics: &Metrics) -> Conclusion {
        match self.p_value {
            _ if !made_money(metrics) => Conclusion::NoEdge,
            Some(..=CONVINCING_P) => Conclusion::LikelyReal,
            Some(..=SUGGESTIVE_P) | None => Conclusion::Unproven,
            Some(_) => Conclusion::Luck,
        }
    }

    /// Blames the costs for a loss that has a break-even cost.
    pub(super) fn with_costs(self, metrics: &Metrics, break_even_cost: Option<f64>) -> Self {
        let is_sunk = !made_money(metrics) && break_even_cost.is_some();
        Self { cause: if is_sunk { Some(Cause::Costs) } else { self.cause }, ..self }
    }
}

impl Market {
    /// Weighs a run that is the only one tried on its bars.
    pub(crate) fn weigh_alone(
        &self,
        (strategy, settings, run): (&Strategy, &Settings, &Run),
        seed: u64,
    ) -> Result<Evidence> {
        let progress = Progress::default();
        Ok(self.weigh_run((strategy, settings, run), Separate::ONE, seed, &progress)?.0)
    }

    /// [`weigh`](Self::weigh) for one row.
    pub(super) fn weigh_run(
        &self,
        (strategy, settings, run): (&Strategy, &Settings, &Run),
        trials: Separate,
        seed: u64,
        progress: &Progress,
    ) -> Result<(Evidence, f64)> {
        let Run { bars, equity, trades, metrics, params, .. } = run;
        let account = Account { bars: bars.clone(), equity, trades, metrics, settings };
        self.weigh(&account, trials, (seed, progress), |shuffled, settings| {
            let (settings, uncounted) = (settings.resolve(self.bars())?, Progress::default());
            let totals = shuffled.totals(strategy.program(), params, 1, &settings, &uncounted)?;
            Ok(Metrics::new(totals[0], settings.basis))
        })
    }

    /// Tests an account that is the best of so many `trials`, and also gives the ratio that luck
    /// would reach. `replay` trades its rules on other bars.
    pub(super) fn weigh(
        &self,
        account: &Account,
        trials: Separate,
        (seed, progress): (u64, &Progress),
        replay: impl Fn(&Self, &Settings) -> Result<Metrics>,
    ) -> Result<(Evidence, f64)> {
        let Account { bars, equity, trades, metrics, settings } = account;
        let sample = Sample::of(metrics, &PowerSums::of_equity(equity));
        let Some(sample) = sample.filter(|_| made_money(metrics) && bars.len() >= MIN_BARS) else {
            return Ok((
                Evidence::default(),
                expected_best(trials.outright, 1.0 / bars.len() as f64),
            ));
        };
        let is_inside =
            |trade: &&Trade| matches!(trade.reason, Reason::Stop | Reason::Trail | Reason::Target);
        let ends_inside = trades.iter().filter(is_inside).count() * ENDS_INSIDE >= trades.len();
        let free = Settings::clone(settings).with_costs(Costs::NONE);
        let shuffles = (SHUFFLED_BARS / bars.len()).clamp(SHUFFLES[0], SHUFFLES[1]);
        let (mut net, mut gross) = (Vec::new(), Vec::new());
        self.each_shuffle(bars.clone(), 0..shuffles, (seed, progress), |shuffled| {
            let sharpe =
                |settings| replay(shuffled, settings).map(|m| m.sharpe_a_bar().unwrap_or(0.0));
            net.push(sharpe(settings)?);
            gross.extend(ends_inside.then(|| sharpe(&free)).transpose()?);
            Ok(())
        })?;

        let mean = |all: &[f64]| all.iter().sum::<f64>() / shuffles as f64;
        let (correlation, holding) = against_market(equity, &self.bars().close()[bars.clone()]);
        let (shuffled, market) = (mean(&net), correlation * holding);
        let squares: f64 = net.iter().map(|sharpe| (sharpe - shuffled) * (sharpe - shuffled)).sum();
        let measured = Measured {
            sharpe: sample.sharpe,
            returns: sample.returns,
            // Skew may count against a profit, and never for it.
            variance: sample.variance().max(1.0),
            correlation,
            market,
            fills: if ends_inside { (mean(&gross) - market).max(0.0) } else { 0.0 },
            shuffled,
            error: (squares / (shuffles * (shuffles - 1)) as f64).sqrt(),
        };
        let [sharpe, own, market, fills] = [shuffled, sample.sharpe, market, measured.fills]
            .map(|ratio| ratio * metrics.basis().bars_per_year.sqrt());
        let p_values = measured.p_values(trials);
        let evidence = Evidence {
            p_value: Some(p_values[0].max(p_values[1])),
            cause: measured.cause(p_values),
            baseline: Some(Baseline { shuffles, sharpe, own, market, fills }),
        };
        Ok((evidence, measured.luck(trials)))
    }
}

/// The correlation of an account's returns with those of the closes, and the closes' Sharpe ratio.
fn against_market(equity: &[f64], closes: &[f32]) -> (f64, f64) {
    let (count, mut sums) = (equity.len() as f64 - 1.0, [0.0; 5]);
    for (equity, closes) in equity.windows(2).zip(closes.windows(2)) {
        let (x, y) =
            (bar_return(equity[0], equity[1]), bar_return(closes[0].into(), closes[1].into()));
        sums = [sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + y * y, sums[4] + x * y];
    }
    let [x, y, xx, yy, xy] = sums;
    let (own, market) = (xx - x * x / count, yy - y * y / count);
    let correlation = (xy - x * y / count) / (own * market).sqrt();
    let sharpe = y / count / (market / (count - 1.0)).sqrt();
    if (correlation * sharpe).is_finite() {
        (correlation.clamp(-1.0, 1.0), sharpe)
    } else {
        (0.0, 0.0)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn half_of_the_market_moves_with_it() {
        let (correlation, sharpe) = against_market(&[8.0, 12.0, 9.0, 13.5], &[1.0, 2.0, 1.0, 2.0]);
        assert_relative_eq!(correlation, 1.0, max_relative = 1e-12);
        assert_relative_eq!(sharpe, 0.5 / 0.75f64.sqrt(), max_relative = 1e-12);
        assert_eq!(against_market(&[8.0, 9.0, 7.0], &[1.0; 3]), (0.0, 0.0));
    }
}
