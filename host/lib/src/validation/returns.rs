//! Sums of a row's returns by block of bars, taken from its fills with no equity curve held.

use std::ops::Range;

use dsl::Program;
use dsl::plan::Rows;
use rayon::prelude::*;
use vm::record::{Balance, Fill, Terms, Totals};

use crate::settings::Resolved;
use crate::{Error, Market, Progress, Result};
use engine::Silent;
use engine::statement::Curve;

/// How many returns there are, and the sums of their first four powers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PowerSums {
    pub count: f64,
    pub sums: [f64; 4],
}

impl PowerSums {
    pub fn of_equity(equity: &[f64]) -> Self {
        let mut powers = Self { count: equity.len() as f64 - 1.0, ..Self::default() };
        equity.windows(2).for_each(|pair| powers.add(bar_return(pair[0], pair[1])));
        powers
    }

    #[inline]
    fn add(&mut self, r: f64) {
        let (square, [a, b, c, d]) = (r * r, self.sums);
        self.sums = [a + r, b + square, c + square * r, d + square * square];
    }

    pub fn merge(self, other: &Self) -> Self {
        let sums = std::array::from_fn(|power| self.sums[power] + other.sums[power]);
        Self { count: self.count + other.count, sums }
    }

    /// The skewness and the raw kurtosis.
    pub fn shape(&self) -> (f64, f64) {
        let [mean, squares, cubes, fourths] = self.sums.map(|sum| sum / self.count);
        let variance = squares - mean * mean;
        let third = cubes - mean * (3.0 * squares - 2.0 * mean * mean);
        let fourth = fourths - mean * (4.0 * cubes - mean * (6.0 * squares - 3.0 * mean * mean));
        (third / (variance * variance.sqrt()), fourth / (variance * variance))
    }
}

/// After ruin it is 0.
#[inline]
pub(super) fn bar_return(before: f64, after: f64) -> f64 {
    if before > 0.0 { after / before - 1.0 } else { 0.0 }
}

/// Follows one row's equity through its fills. Flat bars add nothing, so they are never visited.
#[derive(Clone)]
struct Follower<'a> {
    closes: &'a [f32],
    /// One past the last bar of each block.
    ends: &'a [u32],
    blocks: Vec<PowerSums>,
    block: usize,
    curve: Curve,
    /// At the latest close that was taken in.
    equity: f64,
}

impl Follower<'_> {
    fn fill(&mut self, fill: &Fill) {
        let stretch = self.curve.fill(fill);
        self.mark(stretch);
    }

    /// Takes in some closes between two fills.
    fn mark(&mut self, (Range { mut start, mut end }, balance): (Range<u32>, Balance)) {
        if balance.quantity == 0.0 {
            end = end.min(start + 1);
        }
        while start < end {
            while start >= self.ends[self.block] {
                self.block += 1;
            }
            let stop = end.min(self.ends[self.block]);
            let (mut sums, mut before) = (self.blocks[self.block], self.equity);
            for &close in &self.closes[start as usize..stop as usize] {
                let equity = balance.equity(close);
                sums.add(bar_return(std::mem::replace(&mut before, equity), equity));
            }
            (self.blocks[self.block], self.equity, start) = (sums, before, stop);
        }
    }

    fn finish(mut self) -> Vec<PowerSums> {
        self.mark(self.curve.until(self.ends[self.ends.len() - 1]));
        self.blocks
    }
}

impl Market {
    /// Each of `count` rows' totals, and its returns in so many nearly equal `blocks`.
    pub(super) fn block_returns(
        &self,
        program: &Program,
        (values, count): (&[f32], usize),
        settings: &Resolved,
        blocks: usize,
        progress: &Progress,
    ) -> Result<Vec<(Totals, Vec<PowerSums>)>> {
        let Resolved { terms, warmup, .. } = *settings;
        let Terms { cash, from, to, .. } = terms;
        // The first bar has no return.
        let edge = |block| from + 1 + ((to - from - 1) as usize * block / blocks) as u32;
        let ends: Vec<_> = (1..=blocks).map(edge).collect();
        let empty =
            |at| PowerSums { count: (edge(at + 1) - edge(at)).into(), ..PowerSums::default() };
        let (closes, blocks) = (self.bars().close(), (0..blocks).map(empty).collect());
        let curve = Curve::new(&terms);
        let start = Follower { closes, ends: &ends, blocks, block: 0, curve, equity: cash };
        let mut followers = vec![start; count];

        self.check_outside(program)?;
        let totals = if let Some(resident) = self.resident() {
            let rows = Rows::of(program, values, count, warmup);
            let (runtime, watch) = (self.engine().runtime(), Silent(progress));
            runtime.follow(resident, &rows, &terms, &watch, &mut followers, Follower::fill)?
        } else {
            let width = program.params().len();
            let interpret = |(row, follower): (usize, &mut Follower)| {
                if progress.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                let row = &values[row * width..][..width];
                let result = reference::run(program, self.bars(), row, &terms, warmup);
                result.fills.iter().for_each(|fill| follower.fill(fill));
                Ok(result.totals)
            };
            let all = || followers.par_iter_mut().enumerate().map(interpret).collect::<Result<_>>();
            self.engine().install(all)?
        };
        Ok(totals.into_iter().zip(followers.into_iter().map(Follower::finish)).collect())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::{Bound, Engine, EngineKind, EngineOptions, Settings, Strategy, synthetic_bars};

    #[test]
    fn the_shape_of_a_worked_case() {
        // Returns of 0, 0, 0 and 1.
        let (skew, kurtosis) = PowerSums::of_equity(&[1.0, 1.0, 1.0, 1.0, 2.0]).shape();
        assert_relative_eq!(skew, 2.0 / 3f64.sqrt(), max_relative = 1e-12);
        assert_relative_eq!(kurtosis, 7.0 / 3.0, max_relative = 1e-12);
    }

    #[test]
    fn blocks_are_slices_of_each_rows_own_equity_curve() {
        let source = "param n = 5\nlet up = close > sma(close, n)\nbuy when up\nsell when not up
                      short when not up\ncover when up\nset stop_loss = 0.001\nset size = 0.7";
        let (strategy, values) = (Strategy::compile(source).unwrap(), [3.0, 40.0, 900.0]);
        let bars = synthetic_bars(20_000, 3).unwrap();
        let settings = Settings {
            from: Some(Bound::Bar(999)),
            fee: 1e-5,
            slippage: 1e-5,
            ..Settings::default()
        };
        let resolved = settings.resolve(&bars).unwrap();
        // The small memory cuts the rows into batches and the bars into tiles.
        for (kind, memory) in [
            (EngineKind::Cpu, None),
            (EngineKind::Cpu, Some(860_000)),
            (EngineKind::Reference, None),
        ] {
            let options = EngineOptions { kind: Some(kind), memory, ..EngineOptions::default() };
            let market = Engine::open(&options).unwrap().upload(&bars).unwrap();
            let rows = market
                .block_returns(strategy.program(), (&values, 3), &resolved, 4, &Progress::default())
                .unwrap();
            for (n, (totals, blocks)) in values.into_iter().zip(rows) {
                let run = market.run(&strategy.clone().set("n", n), &settings).unwrap();
                assert!(totals.trades > 100 && totals.trades == run.metrics.trades());
                for (block, found) in blocks.iter().enumerate() {
                    let expected = PowerSums::of_equity(&run.equity[block * 4_750..][..=4_750]);
                    assert_eq!(found.count, expected.count);
                    assert_relative_eq!(found.sums[..], expected.sums[..], max_relative = 1e-6);
                }
            }
        }
    }
}
