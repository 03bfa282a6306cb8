//! Chooses a row on past bars alone, trades it on the bars after, and moves on.
//!
//! A test window continues the very run that won its training window, open position included.
//! While the choice stays the same, that run goes on.

use std::ops::Range;

use data::{Message, message};

use super::evidence::Account;
use super::joined::Joined;
use super::returns::PowerSums;
use super::schedule::Schedule;
use super::separate::Separate;
use super::{Deflated, Evidence, WalkOptions};
use crate::error::{Error, Result, input};
use crate::sweep::{MAX_CELLS, Sweeper};
use crate::{
    Market, Metric, Metrics, Progress, Row, Settings, Strategy, Sweep, SweepOptions, Trade,
};

/// The result of [`Market::walkforward`]. [`verdict`](Self::verdict) puts it in words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WalkForward {
    /// Oldest first.
    pub folds: Vec<Fold>,
    /// The test bars of all the folds.
    pub bars: Range<usize>,
    /// The equity at the close of each of those. Each fold compounds on the one before.
    pub equity: Vec<f64>,
    /// The trades of that curve. Where the row changes, one that is open is cut at the close.
    pub trades: Vec<Trade>,
    /// Its figures.
    pub out_of_sample: Metrics,
    /// The confidence that its true Sharpe ratio is above 0.
    pub psr: Option<f64>,
    /// What stands behind its profit.
    pub evidence: Evidence,
    /// The figures of an account that is joined in the same way, and is always long.
    pub buy_and_hold: Metrics,
    /// Its equity.
    #[doc(hidden)]
    pub holding_equity: Vec<f64>,
    /// The log return a bar in testing over that in training, if training made a profit.
    pub efficiency: Option<f64>,
    /// The row to trade after the last bar.
    pub next: NextRow,
    /// The figure by which the metrics were annualised.
    pub bars_per_year: f64,
}

/// One choice, and what came of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fold {
    /// The bars on which the row was chosen.
    pub train: Range<usize>,
    /// The bars on which it was then traded.
    pub test: Range<usize>,
    /// The row, or why none was worth choosing. The account then keeps the last one.
    pub choice: Result<Choice, String>,
    /// The same reason, with its options as data.
    #[doc(hidden)]
    pub why_none: Option<Message>,
    /// The params of the row that was traded, whether chosen or kept. There may be none yet.
    pub traded: Option<Vec<f32>>,
    /// The figures on the test bars, from the starting cash.
    pub out_of_sample: Metrics,
}

/// The best row of a fold's training bars.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The params' values, in their declared order.
    pub params: Vec<f32>,
    /// Its figures on the training bars.
    pub in_sample: Metrics,
    /// Its figures on the test bars, from the starting cash.
    pub out_of_sample: Metrics,
}

/// The choice on the latest training window, which nothing has tested.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NextRow {
    /// The bars on which it was chosen.
    pub train: Range<usize>,
    /// The params' values, in their declared order.
    pub params: Vec<f32>,
    /// Its figures there, or why no row was worth choosing, so that the last one is kept.
    pub in_sample: Result<Metrics, String>,
}

impl Market {
    /// Sweeps each fold's training bars as `options` say, and tests the best row on the next bars.
    pub fn walkforward(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        walk: &WalkOptions,
    ) -> Result<WalkForward> {
        let training = walk.training(self.bars(), settings.resolve(self.bars())?.window())?;
        let (options, mut trained) = (SweepOptions { top: 0, ..options.clone() }, Vec::new());
        // A plateau holds every row's score in each window.
        let held = if options.by.is_plateau() { strategy.count(&options.rows)? } else { 1 };
        for windows in training.chunks((MAX_CELLS / held).max(1) as usize) {
            let sweeper = Sweeper::within(self, strategy, (settings, windows), &options)?;
            let shard = sweeper.shard(0..sweeper.rows(), |_| Ok::<_, Error>(()))?;
            if shard.rows() < sweeper.rows() {
                return Err(Error::Cancelled);
            }
            trained.extend(sweeper.finish_each(shard)?);
        }
        self.walkforward_from(strategy, settings, &options, walk, &trained)
    }

    /// The same, from the sweep of each of [`WalkOptions::training`].
    #[doc(hidden)]
    pub fn walkforward_from(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        walk: &WalkOptions,
        trained: &[Sweep],
    ) -> Result<WalkForward> {
        let (whole, progress) = (settings.resolve(self.bars())?, &options.progress);
        let windows = walk.windows(self.bars(), whole.window())?;
        let bars = windows[0][1].start..whole.window().end;
        if trained.len() != windows.len() + 1 || trained.iter().any(Sweep::is_partial) {
            return Err(input!("a walk-forward needs a whole sweep of each training window"));
        }
        let (latest, trained) = (&trained[windows.len()], &trained[..windows.len()]);
        if trained.iter().all(|sweep| sweep.best.is_none()) {
            let why = trained[0].why_no_winner(options);
            return Err(message!("no fold has a row to choose. In the first, ", why).into());
        }

        let first = options.rows.resolve(strategy)?.values(0..1)?;
        let mut schedule = Schedule::default();
        for ([train, test], sweep) in windows.iter().zip(trained) {
            // A lone row leaves nothing to choose, so it need not have traded yet.
            let lone = (sweep.rows == 1 && sweep.ranked_rows == 1).then_some(&first[..]);
            let row = sweep.best.as_ref().map(|best| &best.params[..]).or(lone);
            schedule.add(row, train.start, test.clone(), bars.end);
        }
        let legs = schedule.legs(self, strategy, &whole, progress)?;
        // An account starts at the close before its test bars.
        let basis = |bars: &Range<usize>| {
            settings.within(&(bars.start - 1..bars.end)).resolve(self.bars()).map(|own| own.basis)
        };
        let mut folds = Vec::new();
        for (at, ([train, test], sweep)) in windows.into_iter().zip(trained).enumerate() {
            let mut alone = Joined::new(settings).holding(legs[..at].last());
            alone.add(&legs[at], false);
            let out_of_sample = alone.metrics(basis(&test)?);
            let choice = chosen(sweep, options).map(|Row { params, metrics, .. }| Choice {
                params: params.clone(),
                in_sample: *metrics,
                out_of_sample,
            });
            let why_none = choice.is_err().then(|| sweep.why_no_winner(options));
            let traded = schedule.row(at).map(<[f32]>::to_vec);
            folds.push(Fold { train, test, choice, why_none, traded, out_of_sample });
        }

        let (joined, basis) = (schedule.join(&legs, settings), basis(&bars)?);
        let out_of_sample = joined.metrics(basis);
        let Joined { equity, trades, .. } = &joined;
        let tested = Account {
            bars: bars.start - 1..bars.end,
            equity,
            trades,
            metrics: &out_of_sample,
            settings,
        };
        let (evidence, _) =
            self.weigh(&tested, Separate::ONE, (0, progress), |shuffled, settings| {
                let legs =
                    schedule.legs(shuffled, strategy, &settings.resolve(self.bars())?, progress)?;
                Ok(schedule.join(&legs, settings).metrics(basis))
            })?;
        let alone = Deflated::of(&out_of_sample, &PowerSums::of_equity(equity), 0.0);
        let holding = self.joined_holding(settings, &bars, progress)?;
        let next =
            latest.best.as_ref().map(|best| &best.params[..]).or(schedule.row(folds.len() - 1));
        Ok(WalkForward {
            efficiency: efficiency(folds.iter().filter_map(Fold::log_returns)),
            next: NextRow {
                train: latest.bars.clone(),
                params: next.unwrap_or_default().into(),
                in_sample: chosen(latest, options).map(|best| best.metrics),
            },
            buy_and_hold: holding.metrics(basis),
            holding_equity: holding.equity[1..].into(),
            psr: alone.map(|alone| alone.psr),
            equity: equity[1..].into(),
            trades: joined.trades,
            bars_per_year: basis.bars_per_year,
            evidence,
            folds,
            bars,
            out_of_sample,
        })
    }

    /// An account that takes over a long position at the close before `bars`, and keeps it.
    fn joined_holding(
        &self,
        settings: &Settings,
        bars: &Range<usize>,
        progress: &Progress,
    ) -> Result<Joined> {
        let whole = Settings { warmup: None, ..settings.clone() }.resolve(self.bars())?;
        let mut schedule = Schedule::default();
        schedule.add(Some(&[]), whole.window().start, bars.clone(), bars.end);
        Ok(schedule.join(&schedule.legs(self, &Strategy::holding(), &whole, progress)?, settings))
    }
}

fn chosen<'a>(sweep: &'a Sweep, options: &SweepOptions) -> Result<&'a Row, String> {
    sweep.winner(options).map_err(|why| why.to_string())
}

impl Fold {
    /// The chosen row's log return in training and its bars there, and the same in testing.
    fn log_returns(&self) -> Option<[f64; 4]> {
        let Choice { in_sample, out_of_sample, .. } = self.choice.as_ref().ok()?;
        let log =
            |metrics: &Metrics| metrics.get(Metric::TotalReturn).map_or(f64::NAN, libm::log1p);
        Some([log(in_sample), self.train.len() as f64, log(out_of_sample), self.test.len() as f64])
    }
}

/// From each fold's training profit and length, and its test profit and length.
fn efficiency(folds: impl Iterator<Item = [f64; 4]>) -> Option<f64> {
    let [trained, training, tested, testing] =
        folds.fold([0.0; 4], |sums, fold| std::array::from_fn(|at| sums[at] + fold[at]));
    Some(tested / testing / (trained / training)).filter(|ratio| trained > 0.0 && ratio.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worked_efficiency() {
        let folds = [[200.0, 2.0, 40.0, 0.5], [160.0, 2.0, -10.0, 0.5], [120.0, 2.0, 30.0, 0.5]];
        assert_eq!(efficiency(folds.into_iter()), Some(0.5));
        assert_eq!(efficiency([[-1.0, 2.0, -1.0, 0.5]].into_iter()), None);
    }
}
