//! The whole sweep again on shuffled histories, in which there is nothing to find.

use std::ops::Range;

use dsl::words::thousands;

use super::shuffle::MIN_BARS;
use crate::error::{Error, Result, input};
use crate::{Market, Objective, Row, Settings, Strategy, Sweep, SweepOptions};

const MAX_SHUFFLES: usize = 1_000_000;

/// The result of [`Market::permute`]. [`verdict`](Self::verdict) puts it in words.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Permutation {
    /// The best row on the real bars.
    pub best: Row,
    /// What the scores are values of.
    pub by: Objective,
    /// How many rows each sweep had.
    pub rows: u64,
    /// The best score on each shuffled history, or `None` where no row was worth choosing. There
    /// are fewer than were asked for only if the test was cancelled.
    pub scores: Vec<Option<f64>>,
    /// How many of them are at least as good as the real one.
    pub as_good: usize,
    /// The chance of so good a score if the order of the bars held nothing to find.
    pub p_value: f64,
    /// The bars that were measured.
    pub bars: Range<usize>,
    /// The figure by which the metrics were annualised.
    pub bars_per_year: f64,
}

impl Market {
    /// Sweeps the real bars, and then so many shuffles of them. Shuffle `i` depends only on `seed`
    /// and `i`. Cancelling is no error once a shuffle is finished.
    pub fn permute(
        &self,
        strategy: &Strategy,
        settings: &Settings,
        options: &SweepOptions,
        shuffles: usize,
        seed: u64,
    ) -> Result<Permutation> {
        let test = Shuffles::new(self, strategy, settings, options, shuffles)?;
        let real = test.sweep(self)?;
        real.winner(options)?;
        test.finish(&real, test.scores(0..shuffles, seed)?)
    }
}

/// A permutation test in steps, so that its shuffles can be scored apart.
pub struct Shuffles<'a> {
    market: &'a Market,
    strategy: &'a Strategy,
    settings: Settings,
    options: SweepOptions,
    bars: Range<usize>,
}

impl<'a> Shuffles<'a> {
    /// Refuses a test of so many `shuffles` that cannot be made.
    pub fn new(
        market: &'a Market,
        strategy: &'a Strategy,
        settings: &Settings,
        options: &SweepOptions,
        shuffles: usize,
    ) -> Result<Self> {
        if !(1..=MAX_SHUFFLES).contains(&shuffles) {
            let limit = thousands(MAX_SHUFFLES as u64);
            return Err(input!("expected 1 to {limit} shuffles, found {shuffles}"));
        }
        market.check_unbound(strategy.program(), "shuffled")?;
        let resolved = settings.resolve(market.bars())?;
        let bars = resolved.window();
        if bars.len() < MIN_BARS {
            let found = bars.len();
            return Err(input!(
                "too few bars to shuffle: expected {MIN_BARS} or more, found {found}"
            ));
        }
        // A shuffled history stops at the window's end, where a bound could mean something else.
        let settings = settings.within(&bars);
        let options = SweepOptions { top: 0, ..options.clone() };
        Ok(Self { market, strategy, settings, options, bars })
    }

    fn sweep(&self, market: &Market) -> Result<Sweep> {
        let sweep = market.sweep(self.strategy, &self.settings, &self.options)?;
        if sweep.is_partial() { Err(Error::Cancelled) } else { Ok(sweep) }
    }

    /// The best score on each of the histories with these numbers, or on the first if cancelled.
    pub fn scores(&self, wanted: Range<usize>, seed: u64) -> Result<Vec<Option<f64>>> {
        let Self { market, options, bars, .. } = self;
        let mut scores = Vec::new();
        let result =
            market.each_shuffle(bars.clone(), wanted, (seed, &options.progress), |history| {
                scores.push(self.sweep(history)?.best.and_then(|best| best.score));
                Ok(())
            });
        match result {
            Err(Error::Cancelled) if !scores.is_empty() => Ok(scores),
            other => other.map(|()| scores),
        }
    }

    /// The result, from the sweep of the real bars and the shuffles' scores in their order.
    pub fn finish(&self, real: &Sweep, scores: Vec<Option<f64>>) -> Result<Permutation> {
        let (best, by) = (real.winner(&self.options)?.clone(), self.options.by.clone());
        let as_good =
            scores.iter().filter(|&&score| by.sort_key(score) >= by.sort_key(best.score)).count();
        let p_value = (as_good + 1) as f64 / (scores.len() + 1) as f64;
        let (rows, bars, bars_per_year) = (real.rows, real.bars.clone(), real.bars_per_year);
        Ok(Permutation { best, by, rows, scores, as_good, p_value, bars, bars_per_year })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::validation::shuffle::Shuffler;
    use crate::{Bound, Engine, Rows};

    #[test]
    fn each_score_is_that_of_a_fresh_sweep_of_its_history() {
        let (engine, bars) = (Engine::cpu().unwrap(), crate::synthetic_bars(3_000, 4).unwrap());
        let source = "param n = 9 in [5, 50]\nbuy when close > vwap(n)\nsell when low < vwap(n)";
        let strategy = Strategy::compile(source).unwrap();
        let (from, to) = (Some(Bound::Bar(100)), Some(Bound::Bar(2_500)));
        let settings = Settings { from, to, bars_per_year: Some(365.0), ..Settings::default() };
        let options = SweepOptions { rows: Rows::random(8, 1), ..SweepOptions::default() };
        let test = engine.upload(&bars).unwrap().permute(&strategy, &settings, &options, 5, 3);

        let shuffler = Shuffler::new(&bars, 100..2_500);
        let fresh = |number| {
            let market = engine.upload(&shuffler.history(3, number).unwrap()).unwrap();
            Some(market.sweep(&strategy, &settings, &options).unwrap().top[0].score.unwrap())
        };
        assert_eq!(test.unwrap().scores, (0..5).map(fresh).collect::<Vec<_>>());
    }
}
