//! How much of a sweep's best row is luck.

use serde::Serialize;

use super::deflated::contending_sharpe;
use super::returns::{PowerSums, bar_return};
use super::robustness::break_even_cost;
use super::separate::Separate;
use super::{Deflated, Evidence, overfitting};
use crate::error::{Result, input};
use crate::rng::{Purpose, Rng};
use crate::sweep::{Axis, MAX_CONTENDERS, pick};
use crate::{Market, Metrics, Objective, Settings, Strategy, Sweep, SweepOptions};

/// The overfitting figure ranks so many rows at most. That gives a rank to a few per cent, and
/// each row is replayed bar by bar on the host.
const SAMPLE_ROWS: u64 = 256;
/// Long histories get fewer, so that the replay stays short.
const SAMPLE_ROW_BARS: u64 = 1 << 27;
const MIN_SAMPLE_ROWS: u64 = 64;
/// The same for the sample of contenders.
const CONTENDER_ROW_BARS: usize = 1 << 23;
/// To see how alike the contenders are, each of the overfitting figure's blocks is cut into so many.
const FINER: usize = 8;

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
    /// What stands behind the best row's profit, given all that was tried.
    #[serde(flatten)]
    pub evidence: Evidence,
    /// The rows tried.
    pub trials: u64,
    /// How many of them were not hopeless, and so could have won by luck.
    pub contenders: u64,
    /// How many independent trials those are worth, since rows are alike.
    pub separate_trials: f64,
    /// The best row's deflated Sharpe ratio, if it has a Sharpe ratio.
    pub dsr: Option<f64>,
    /// All the figures behind `dsr`.
    pub deflated: Option<Deflated>,
    /// The probability of overfitting, given enough bars and two rows that differ.
    pub pbo: Option<f64>,
    /// How many rows that is taken from: all of them, or a seeded sample.
    pub pbo_rows: usize,
    /// How many blocks the bars were cut into for it, or 0 if they are too few.
    pub pbo_blocks: usize,
    /// How the rows next to the best one did, if it has any.
    pub neighbours: Option<Neighbours>,
    /// What a side of a trade cost: the fee and the slippage.
    pub cost: f64,
    /// The cost a side at which the best row's trades would make nothing, if they profit at no cost.
    pub break_even_cost: Option<f64>,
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
    /// Luck would do about as well, with the market's rise and any artefact of fills.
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
    /// sample of rows and the shuffles. After a sweep of several markets, call it on the best row's.
    pub fn verdict(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        sweep: &Sweep,
        seed: u64,
    ) -> Result<SweepVerdict> {
        let best = sweep.winner(options)?;
        let (resolved, set) = (settings.resolve(self.bars())?, options.rows.resolve(strategy)?);
        if resolved.window() != sweep.bars || set.count() != sweep.planned_rows {
            return Err(input!("a verdict needs the bars and the rows of its own sweep"));
        }
        let size = (SAMPLE_ROW_BARS / sweep.bars.len() as u64).clamp(MIN_SAMPLE_ROWS, SAMPLE_ROWS);
        let sample = Rng::new(seed, Purpose::Sample, 0).sample(size, sweep.rows);
        let most =
            (CONTENDER_ROW_BARS / sweep.bars.len()).clamp(MIN_SAMPLE_ROWS as usize, MAX_CONTENDERS);
        let (contenders, weight) = sweep.contenders.sample(most);
        let near = neighbours(strategy, &best.params)?;
        let returns = sweep.bars.len() - 1;
        let blocks = overfitting::blocks_for(returns);
        let finer = (returns / blocks.unwrap_or(1)).min(FINER);
        let fine_blocks = blocks.unwrap_or(1) * finer;

        // All in one call, since a GPU takes about as long over one row as over hundreds.
        let mut replayed = [&sample[..], &contenders].concat();
        replayed.sort_unstable();
        replayed.dedup();
        let values = [pick(&set, replayed.iter().copied())?, near.concat()].concat();
        let (program, progress) = (strategy.program(), &options.progress);
        let rows = (&values[..], replayed.len() + near.len());
        let results = self.block_returns(program, rows, &resolved, fine_blocks, progress)?;
        let result = |row: &u64| &results[replayed.partition_point(|other| other < row)];
        let metrics = |(totals, _): &(_, _)| Metrics::new(*totals, resolved.basis);

        let merged = |fine: &[PowerSums]| fine.iter().fold(PowerSums::default(), PowerSums::merge);
        let coarse = |row| result(row).1.chunks(finer).map(merged).collect();
        let sample: Vec<Vec<_>> = sample.iter().map(coarse).collect();
        let sample: Vec<_> = sample.iter().map(Vec::as_slice).collect();
        let pbo = blocks.and_then(|_| self.engine().install(|| overfitting::probability(&sample)));

        // Of several markets, a row may contend on another one only.
        let contenders =
            contenders.iter().map(result).filter(|row| contending_sharpe(&metrics(row)).is_some());
        let sums =
            |(_, blocks): &(_, Vec<PowerSums>)| blocks.iter().map(|block| block.sums[0]).collect();
        let contenders: Vec<_> = contenders.map(sums).collect();
        let weight =
            weight.min(sweep.trials.contenders() as f64 / contenders.len() as f64).max(1.0);
        let market = market_returns(&self.bars().close()[sweep.bars.clone()], &results[0].1);
        let trials = self.engine().install(|| Separate::of(&contenders, &market, weight, seed));

        let run = self.run(&strategy.with_row(&best.params), settings)?;
        let (evidence, luck) =
            self.weigh_run((strategy, settings, &run), trials, seed, progress)?;
        let deflated = Deflated::of(&best.metrics, &PowerSums::of_equity(&run.equity), luck);
        let break_even_cost = break_even_cost(&run.fills, settings.cash);
        let near: Vec<_> = results[replayed.len()..].iter().map(metrics).collect();
        let figures = SweepVerdict {
            conclusion: evidence.conclusion(&best.metrics),
            headline: String::new(),
            points: Vec::new(),
            evidence: evidence.with_costs(&best.metrics, break_even_cost),
            trials: sweep.trials.count(),
            contenders: sweep.trials.contenders(),
            separate_trials: trials.outright.max(trials.hedged),
            dsr: deflated.map(|deflated| deflated.dsr),
            deflated,
            pbo,
            pbo_rows: sample.len(),
            pbo_blocks: blocks.unwrap_or(0),
            neighbours: Neighbours::of(&near, &best.metrics, &options.by.alone()),
            cost: settings.costs().a_side(),
            break_even_cost,
            best: best.metrics,
            buy_and_hold: self.buy_and_hold(settings)?,
        };
        Ok(figures.in_words())
    }
}

/// The sum of the closes' returns in blocks as long as these.
fn market_returns(closes: &[f32], blocks: &[PowerSums]) -> Vec<f64> {
    let mut returns = closes.windows(2).map(|pair| bar_return(pair[0].into(), pair[1].into()));
    blocks.iter().map(|block| returns.by_ref().take(block.count as usize).sum()).collect()
}

pub(super) fn made_money(metrics: &Metrics) -> bool {
    // A return too large to hold is absent.
    metrics.get(crate::Metric::TotalReturn).is_none_or(|total| total > 0.0)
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
