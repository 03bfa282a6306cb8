//! How much of a sweep's best row is luck.

use serde::Serialize;

use super::overfitting;
use super::returns::PowerSums;
use crate::error::{Result, input};
use crate::rng::{Purpose, Rng};
use crate::sweep::{Axis, pick};
use crate::{Market, Metrics, Objective, Settings, Strategy, Sweep, SweepOptions};

/// The overfitting figure ranks so many rows at most. That gives a rank to a few per cent, and
/// each row is replayed bar by bar on the host.
const SAMPLE_ROWS: u64 = 256;
/// Long histories get fewer, so that the replay stays short.
const SAMPLE_ROW_BARS: u64 = 1 << 27;
const MIN_SAMPLE_ROWS: u64 = 64;

pub(super) const CONVINCING_DSR: f64 = 0.95;
pub(super) const CONVINCING_PBO: f64 = 0.25;

/// The result of [`Market::verdict`]. It has the fields of a [`Verdict`](super::Verdict), and the
/// figures behind them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SweepVerdict {
    /// What the figures come to.
    pub conclusion: Conclusion,
    /// That, as a sentence.
    pub headline: String,
    /// The reasons, each a label and a sentence or two.
    pub points: Vec<(&'static str, String)>,
    /// The rows tried. Each counts as a trial of its own, though neighbours are alike.
    pub trials: u64,
    /// The best row's deflated Sharpe ratio, if it has a Sharpe ratio.
    pub dsr: Option<f64>,
    /// All the figures behind `dsr`.
    pub deflated: Option<super::Deflated>,
    /// The probability of overfitting, given enough bars and two rows that differ.
    pub pbo: Option<f64>,
    /// How many rows that is taken from: all of them, or a seeded sample.
    pub pbo_rows: usize,
    /// How many blocks the bars were cut into for it, or 0 if they are too few.
    pub pbo_blocks: usize,
    /// How the rows next to the best one did, if it has any.
    pub neighbours: Option<Neighbours>,
    /// The best row's figures.
    pub best: Metrics,
    /// Those of buying and holding.
    pub buy_and_hold: Metrics,
}

/// What a test says of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Conclusion {
    /// There were no trades, or no profit, to explain.
    NoEdge,
    /// Luck alone would do about as well.
    Luck,
    /// It is better than luck usually is, but not convincingly.
    Unproven,
    /// Luck is an unlikely explanation.
    LikelyReal,
}

/// The rows one step of the grid from the best, in any one param.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Neighbours {
    /// How many pass `require`.
    pub count: usize,
    /// How many of those made money.
    pub profitable: usize,
    /// What the scores are values of.
    pub by: String,
    /// The best row's own score.
    pub own: Option<f64>,
    /// The neighbours' median score, or the worse of the middle two. Having none counts as worst.
    pub median: Option<f64>,
    /// Their worst score, unless one has none.
    pub worst: Option<f64>,
}

impl Market {
    /// Judges a sweep's best row. The other arguments are the sweep's own, and `seed` picks the
    /// sample of rows. After a sweep of several markets, call it on the best row's.
    pub fn verdict(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        sweep: &Sweep,
        seed: u64,
    ) -> Result<SweepVerdict> {
        let best = sweep.best.as_ref().map_or_else(|| sweep.winner(options), Ok)?;
        let (resolved, set) = (settings.resolve(self.bars())?, options.rows.resolve(strategy)?);
        if resolved.window() != sweep.bars || set.count() != sweep.planned_rows {
            return Err(input!("a verdict needs the bars and the rows of its own sweep"));
        }
        let size = (SAMPLE_ROW_BARS / sweep.bars.len() as u64).clamp(MIN_SAMPLE_ROWS, SAMPLE_ROWS);
        let sample = Rng::new(seed, Purpose::Sample, 0).sample(size, sweep.rows);
        let near = neighbours(strategy, &best.params)?;
        let blocks = overfitting::blocks_for(sweep.bars.len() - 1);

        // All in one call, since a GPU takes about as long over one row as over hundreds.
        let values = [best.params.clone(), near.concat(), pick(&set, sample.iter().copied())?];
        let rows = (&values.concat()[..], 1 + near.len() + sample.len());
        let (program, progress) = (strategy.program(), &options.progress);
        let results =
            self.block_returns(program, rows, &resolved, blocks.unwrap_or(1), progress)?;
        let (near, sample) = results[1..].split_at(near.len());

        let powers = results[0].1.iter().fold(PowerSums::default(), PowerSums::merge);
        let deflated = sweep.trials.deflate_powers(&best.metrics, &powers, sweep.bars_per_year);
        let sample: Vec<_> = sample.iter().map(|(_, blocks)| &blocks[..]).collect();
        let pbo = blocks.and_then(|_| self.engine().install(|| overfitting::probability(&sample)));
        let near: Vec<_> = near.iter().map(|row| Metrics::new(row.0, resolved.basis)).collect();
        let dsr = deflated.map(|deflated| deflated.dsr);
        let figures = SweepVerdict {
            conclusion: conclude(made_money(&best.metrics), dsr, pbo, blocks.is_some()),
            headline: String::new(),
            points: Vec::new(),
            trials: sweep.trials.count(),
            dsr,
            deflated,
            pbo,
            pbo_rows: sample.len(),
            pbo_blocks: blocks.unwrap_or(0),
            neighbours: Neighbours::of(&near, &best.metrics, &options.by.alone()),
            best: best.metrics,
            buy_and_hold: self.buy_and_hold(settings)?,
        };
        Ok(figures.in_words())
    }
}

pub(super) fn made_money(metrics: &Metrics) -> bool {
    // A return too large to hold is absent.
    metrics.get(crate::Metric::TotalReturn).is_none_or(|total| total > 0.0)
}

fn conclude(made_money: bool, dsr: Option<f64>, pbo: Option<f64>, enough_bars: bool) -> Conclusion {
    match dsr {
        _ if !made_money => Conclusion::NoEdge,
        Some(..0.5) => Conclusion::Luck,
        Some(CONVINCING_DSR..) if enough_bars && pbo.is_none_or(|pbo| pbo <= CONVINCING_PBO) => {
            Conclusion::LikelyReal
        }
        Some(..CONVINCING_DSR) if pbo.is_some_and(|pbo| pbo >= 0.5) => Conclusion::Luck,
        _ => Conclusion::Unproven,
    }
}

fn neighbours(strategy: &Strategy, row: &[f32]) -> Result<Vec<Vec<f32>>> {
    let (space, mut rows) = (strategy.space()?, Vec::new());
    for (place, axis) in Axis::all(strategy)?.iter().enumerate() {
        let moved = |value| [&row[..place], &[value], &row[place + 1..]].concat();
        rows.extend(axis.around(row[place]).into_iter().map(moved));
    }
    rows.retain(|row| space.check(row).is_ok());
    Ok(rows)
}

impl Neighbours {
    fn of(rows: &[Metrics], best: &Metrics, by: &Objective) -> Option<Self> {
        let mut keys: Vec<_> = rows.iter().map(|row| by.sort_key(by.score(row))).collect();
        keys.sort_unstable_by(f64::total_cmp);
        Some(Self {
            worst: by.score_of(*keys.first()?),
            median: by.score_of(keys[(keys.len() - 1) / 2]),
            count: rows.len(),
            profitable: rows.iter().filter(|row| made_money(row)).count(),
            by: by.to_string(),
            own: by.score(best),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Conclusion::*;
    use super::*;

    #[test]
    fn only_both_figures_together_call_a_winner_real() {
        for (dsr, pbo, expected) in [
            (0.95, Some(0.25), LikelyReal),
            (0.99, None, LikelyReal),
            (0.99, Some(0.6), Unproven),
            (0.94, Some(0.0), Unproven),
            (0.62, Some(0.57), Luck),
            (0.49, Some(0.0), Luck),
        ] {
            assert_eq!(conclude(true, Some(dsr), pbo, true), expected, "{dsr} {pbo:?}");
        }
        assert_eq!(conclude(false, Some(1.0), Some(0.0), true), NoEdge);
        assert_eq!(conclude(true, Some(1.0), None, false), Unproven);
    }
}
