//! Chooses a row on past bars alone, trades it on the bars after, and moves on.
//!
//! Every window is a backtest of its own: indicators see all earlier bars, the account starts flat
//! with the starting cash, and whatever is open on its last bar is closed there.

use std::ops::Range;

use data::{Message, message};
use vm::record::Totals;

use super::WalkOptions;
use super::returns::bar_return;
use crate::error::{Error, Result};
use crate::{Market, Metric, Metrics, Run, Settings, Strategy, Sweep, SweepOptions, Trade};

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
    /// The trades of that curve.
    pub trades: Vec<Trade>,
    /// Its figures.
    pub out_of_sample: Metrics,
    /// The confidence that its true Sharpe ratio is above 0.
    pub psr: Option<f64>,
    /// Those of buying and holding over the same bars.
    pub buy_and_hold: Metrics,
    /// The profit a bar in testing over that in training, if training made a profit.
    pub efficiency: Option<f64>,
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
    /// The row, or why none was worth choosing. The account then stays flat.
    pub choice: Result<Choice, String>,
    /// The same reason, with its options as data.
    #[doc(hidden)]
    pub why_flat: Option<Message>,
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

impl Market {
    /// Sweeps each fold's training bars as `options` say, and tests the best row on the next bars.
    pub fn walkforward(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        walk: &WalkOptions,
    ) -> Result<WalkForward> {
        self.walkforward_by(strategy, settings, options, walk, |train, options| {
            self.sweep(strategy, train, options)
        })
    }

    /// The same, with `sweep` to give the sweep of each fold's training bars, oldest first.
    #[doc(hidden)]
    pub fn walkforward_by(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        walk: &WalkOptions,
        mut sweep: impl FnMut(&Settings, &SweepOptions) -> Result<Sweep>,
    ) -> Result<WalkForward> {
        let whole = settings.resolve(self.bars())?;
        let options = SweepOptions { top: 0, ..options.clone() };
        let (mut folds, mut curve) = (Vec::new(), Curve::new(settings.cash));
        for [train, test] in walk.windows(self.bars(), whole.window())? {
            let sweep = sweep(&settings.within(&train), &options)?;
            if sweep.is_partial() {
                return Err(Error::Cancelled);
            }
            let choice = match sweep.winner(&options) {
                Ok(best) => {
                    let run =
                        self.run(&strategy.with_row(&best.params), &settings.within(&test))?;
                    curve.add(&run);
                    Ok(Choice {
                        params: run.params,
                        in_sample: best.metrics,
                        out_of_sample: run.metrics,
                    })
                }
                Err(why) => {
                    curve.idle(test.len());
                    Err(why.to_string())
                }
            };
            let why_flat = sweep.winner(&options).err().map(|why| match why {
                Error::Options(message) => message,
                other => other.to_string().into(),
            });
            folds.push(Fold { train, test, choice, why_flat });
        }
        if folds.iter().all(|fold| fold.choice.is_err()) {
            let why = folds.swap_remove(0).why_flat;
            return Err(message!("no fold has a row to choose. In the first, ", why).into());
        }

        let bars = folds[0].test.start..folds[folds.len() - 1].test.end;
        let tested = settings.within(&bars).resolve(self.bars())?;
        let out_of_sample = Metrics::new(curve.totals(), tested.basis);
        let powers = super::returns::PowerSums::of_equity(&curve.equity);
        let alone = super::Trials::default().deflate_powers(&out_of_sample, &powers, 1.0);
        let profit = |metrics: &Metrics| metrics.get(Metric::TotalReturn).unwrap_or(f64::NAN);
        let results = folds.iter().filter_map(|Fold { train, test, choice, .. }| {
            let Choice { in_sample, out_of_sample, .. } = choice.as_ref().ok()?;
            Some([profit(in_sample), train.len() as f64, profit(out_of_sample), test.len() as f64])
        });
        Ok(WalkForward {
            efficiency: efficiency(results),
            buy_and_hold: self.buy_and_hold(&settings.within(&bars))?,
            psr: alone.map(|alone| alone.psr),
            folds,
            bars,
            equity: curve.equity,
            trades: curve.trades,
            out_of_sample,
            bars_per_year: tested.bars_per_year,
        })
    }
}

/// From each fold's training profit and length, and its test profit and length.
fn efficiency(folds: impl Iterator<Item = [f64; 4]>) -> Option<f64> {
    let [trained, training, tested, testing] =
        folds.fold([0.0; 4], |sums, fold| std::array::from_fn(|at| sums[at] + fold[at]));
    Some(tested / testing / (trained / training)).filter(|ratio| trained > 0.0 && ratio.is_finite())
}

/// The folds' tests, joined into one account.
struct Curve {
    cash: f64,
    equity: Vec<f64>,
    trades: Vec<Trade>,
    exposed_bars: u32,
    flags: u32,
}

impl Curve {
    fn new(cash: f64) -> Self {
        Self { cash, equity: Vec::new(), trades: Vec::new(), exposed_bars: 0, flags: 0 }
    }

    fn last(&self) -> f64 {
        self.equity.last().copied().unwrap_or(self.cash)
    }

    fn idle(&mut self, bars: usize) {
        self.equity.resize(self.equity.len() + bars, self.last());
    }

    fn add(&mut self, run: &Run) {
        if self.flags & Totals::RUINED != 0 {
            return self.idle(run.equity.len());
        }
        // Dividing first keeps a flat bar at exactly the last equity.
        let (last, cash) = (self.last(), self.cash);
        let scaled = |money: f64| money / cash * last;
        self.equity.extend(run.equity.iter().copied().map(scaled));
        let trades = run.trades.iter();
        self.trades.extend(trades.map(|t| Trade { qty: scaled(t.qty), pnl: scaled(t.pnl), ..*t }));
        self.exposed_bars += run.metrics.totals().exposed_bars;
        self.flags |= run.metrics.totals().flags;
    }

    fn totals(&self) -> Totals {
        let Self { exposed_bars, flags, .. } = *self;
        let mut totals =
            Totals { final_equity: self.last(), exposed_bars, flags, ..Totals::default() };
        let mut peak = self.cash;
        for pair in self.equity.windows(2) {
            let r = bar_return(pair[0], pair[1]);
            totals.returns += r;
            totals.squares += r * r;
            totals.downside_squares += r.min(0.0) * r.min(0.0);
            peak = peak.max(pair[1]);
            totals.max_drawdown = totals.max_drawdown.max(1.0 - pair[1] / peak);
        }
        for &Trade { pnl, .. } in &self.trades {
            totals.trades += 1;
            totals.wins += u32::from(pnl > 0.0);
            totals.gains += pnl.max(0.0);
            totals.losses -= pnl.min(0.0);
        }
        totals
    }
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
