//! How much a run's return and drawdown owe to the draw of its bars.
//!
//! The bars' returns are resampled in blocks, which keeps their clusters. A block's rise, low, high
//! and own drawdown are enough to give the exact drawdown of any chain of blocks.

use serde::Serialize;

use crate::rng::{Purpose, Rng};

const RESAMPLES: usize = 1_000;
/// The resamples below an interval, and those above it.
const OUTSIDE: usize = 25;
const MAX_BLOCKS: usize = 1_000;
const MIN_BLOCKS: usize = 8;

/// The middle 95% of the results of resampling a run's returns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Bootstrap {
    /// The low and the high end of the total return.
    pub total_return: [f64; 2],
    /// The low and the high end of the largest drawdown.
    pub max_drawdown: [f64; 2],
    /// The share of resamples that lost money.
    pub loss_share: f64,
    /// How many there were.
    pub resamples: usize,
    /// How many blocks the bars were cut into.
    pub blocks: usize,
}

/// A segment of an equity curve, in multiples of its start.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Segment {
    end: f64,
    low: f64,
    high: f64,
    /// The lowest ratio of the equity to its peak.
    trough: f64,
}

impl Segment {
    const FLAT: Self = Self { end: 1.0, low: 1.0, high: 1.0, trough: 1.0 };

    fn of(equity: &[f64]) -> Self {
        let (start, mut segment) = (equity[0], Self::FLAT);
        for end in equity.iter().filter(|_| start > 0.0).map(|equity| equity / start) {
            let (low, high) = (segment.low.min(end), segment.high.max(end));
            segment = Self { end, low, high, trough: segment.trough.min(end / high) };
        }
        segment
    }

    #[inline]
    fn then(self, next: Self) -> Self {
        let low = self.end * next.low;
        Self {
            end: self.end * next.end,
            low: self.low.min(low),
            high: self.high.max(self.end * next.high),
            trough: self.trough.min(next.trough).min(low / self.high),
        }
    }
}

impl Bootstrap {
    /// There is none for a handful of bars, or for money that overflows.
    pub(super) fn of(equity: &[f64], seed: u64) -> Option<Self> {
        let returns = equity.len() - 1;
        // The usual length of a block is the cube root of the series'.
        let count = (returns / libm::cbrt(returns as f64).ceil() as usize).min(MAX_BLOCKS);
        if count < MIN_BLOCKS {
            return None;
        }
        let edge = |block: usize| returns * block / count;
        let blocks: Vec<_> =
            (0..count).map(|block| Segment::of(&equity[edge(block)..=edge(block + 1)])).collect();
        let resample = |number| {
            let mut rng = Rng::new(seed, Purpose::Bootstrap, number as u64);
            let drawn = (0..count).map(|_| blocks[rng.below(count as u64) as usize]);
            let path = drawn.fold(Segment::FLAT, Segment::then);
            (path.end - 1.0, 1.0 - path.trough)
        };
        let (gains, falls): (Vec<_>, Vec<_>) = (0..RESAMPLES).map(resample).unzip();
        let losses = gains.iter().filter(|&&gain| gain < 0.0).count();
        Some(Self {
            total_return: interval(gains)?,
            max_drawdown: interval(falls)?,
            loss_share: losses as f64 / RESAMPLES as f64,
            resamples: RESAMPLES,
            blocks: count,
        })
    }
}

fn interval(mut values: Vec<f64>) -> Option<[f64; 2]> {
    values.sort_unstable_by(f64::total_cmp);
    let ends = [values[OUTSIDE], values[RESAMPLES - 1 - OUTSIDE]];
    values.iter().all(|value| value.is_finite()).then_some(ends)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// Each bar multiplies or divides it by 1.01, at random.
    fn coin_tosses(bars: usize, cash: f64) -> Vec<f64> {
        let mut rng = Rng::new(0, Purpose::Sample, 0);
        let toss = |equity: &f64| Some(equity * [1.01, 1.0 / 1.01][rng.below(2) as usize]);
        std::iter::successors(Some(cash), toss).take(bars).collect()
    }

    #[test]
    fn chained_blocks_have_the_drawdown_of_the_whole_curve() {
        let equity = coin_tosses(1_001, 100.0);
        let blocks = (0..50).map(|block| Segment::of(&equity[block * 20..][..=20]));
        let (chained, whole) = (blocks.fold(Segment::FLAT, Segment::then), Segment::of(&equity));
        assert!(whole.trough < 0.9);
        assert_relative_eq!(chained.trough, whole.trough, max_relative = 1e-12);
        assert_relative_eq!(chained.end, whole.end, max_relative = 1e-12);
    }

    #[test]
    fn the_interval_is_as_wide_as_theory_says_whatever_the_cash() {
        let bootstrap = |cash, seed| Bootstrap::of(&coin_tosses(10_001, cash), seed).unwrap();
        let [low, high] = bootstrap(1.0, 1).total_return.map(f64::ln_1p);
        assert_relative_eq!(high - low, 2.0 * 1.96 * 100.0 * 1.01f64.ln(), max_relative = 0.12);
        assert_eq!(bootstrap(1.0, 1), bootstrap(1024.0, 1));
        assert_ne!(bootstrap(1.0, 1), bootstrap(1.0, 2));
        assert_eq!(Bootstrap::of(&coin_tosses(10, 1.0), 1), None);
    }
}
