//! Histories with the real bars' moves in another order.
//!
//! A move is a bar's gap from the last close, with its high, low and close from its open. They are
//! kept as ratios: multiplying those is adding log moves, and needs no logarithm.

use std::ops::Range;

use rayon::prelude::*;

use crate::rng::{Purpose, Rng};
use crate::sweep::Pipeline;
use crate::{Bars, EngineKind, Error, Market, Progress, Result};

/// Fewer bars have too few orders for a p-value.
pub(super) const MIN_BARS: usize = 10;
/// Histories are made one a thread, up to so many bars at a time.
const BARS_AT_ONCE: usize = 1 << 22;

impl Market {
    /// Hands `each` the histories with these numbers, in order, in which `bars` are shuffled.
    pub(super) fn each_shuffle(
        &self,
        bars: Range<usize>,
        wanted: Range<usize>,
        (seed, progress): (u64, &Progress),
        mut each: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        let (engine, mut made) = (self.engine(), wanted.start);
        let at_once =
            (BARS_AT_ONCE / bars.end).clamp(1, engine.install(rayon::current_num_threads));
        let shuffler = Shuffler::new(self.bars(), bars);
        Pipeline {
            make: || {
                let numbers = made..wanted.end.min(made + at_once);
                made = numbers.end;
                let histories = numbers.into_par_iter().map(|at| shuffler.history(seed, at as u64));
                Ok((engine.install(|| histories.collect::<Result<Vec<_>>>())?, made < wanted.end))
            },
            compute: |histories: Vec<Bars>| {
                for history in &histories {
                    if progress.is_cancelled() {
                        return Err(Error::Cancelled);
                    }
                    each(&self.with_bars(history)?)?;
                }
                Ok(histories)
            },
            // They are dropped here, while a GPU works on the next ones.
            finish: |_histories| Ok(()),
            overlap: engine.kind() == EngineKind::Gpu,
        }
        .run()
    }
}

pub(super) struct Shuffler<'a> {
    bars: &'a Bars,
    /// The bars that trade places. Earlier ones stay, and later ones are dropped.
    moving: Range<usize>,
    moves: Vec<[f64; 4]>,
}

impl<'a> Shuffler<'a> {
    /// The first bar of `window` stays, as the price from which the others move.
    pub fn new(bars: &'a Bars, window: Range<usize>) -> Self {
        let moving = window.start + 1..window.end;
        let moves = moving.clone().map(|bar| {
            let open = f64::from(bars.open()[bar]);
            let from_open = |prices: &[f32]| f64::from(prices[bar]) / open;
            let gap = open / f64::from(bars.close()[bar - 1]);
            [gap, from_open(bars.high()), from_open(bars.low()), from_open(bars.close())]
        });
        Self { bars, moves: moves.collect(), moving }
    }

    /// It depends only on the seed and its number. Volume goes with its bar. Times stay, and so do
    /// other columns, which then say nothing of the prices. The printed close follows the new ones.
    pub fn history(&self, seed: u64, number: u64) -> Result<Bars> {
        let Self { bars, moving: Range { start, end }, moves } = self;
        let mut order: Vec<u32> = (0..moves.len() as u32).collect();
        Rng::new(seed, Purpose::Shuffle, number).shuffle(&mut order);

        let [mut open, mut high, mut low, mut close] =
            [bars.open(), bars.high(), bars.low(), bars.close()].map(|all| all[..*end].to_vec());
        // Rounding and clamping keep the order of a bar's prices.
        let price = |exact: f64| (exact as f32).clamp(f32::from_bits(1), f32::MAX);
        let mut last = f64::from(close[start - 1]);
        for (bar, &from) in (*start..).zip(&order) {
            let [gap, up, down, body] = moves[from as usize];
            let opening = last * gap;
            last = opening * body;
            (open[bar], close[bar]) = (price(opening), price(last));
            (high[bar], low[bar]) = (price(opening * up), price(opening * down));
        }
        let volume = bars.volume().map(|all| {
            let moved = order.iter().map(|&from| all[start + from as usize]);
            all[..*start].iter().copied().chain(moved).collect()
        });
        let mut columns = bars.columns().to_vec();
        columns.iter_mut().for_each(|column| column.values.truncate(*end));
        for printed in columns.iter_mut().filter(|column| column.name == data::RAW_CLOSE) {
            for (value, (&new, &real)) in
                printed.values.iter_mut().zip(close.iter().zip(bars.close()))
            {
                *value = price(f64::from(*value) * (f64::from(new) / f64::from(real)));
            }
        }
        let history = Bars::new(bars.time()[..*end].into(), open, high, low, close, volume)?;
        Ok(history.with_columns(columns)?.with_timing_of(bars))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_printed_close_follows_the_shuffled_prices() {
        let doubled =
            |bars: &Bars| bars.close().iter().map(|close| 2.0 * close).collect::<Vec<_>>();
        let bars = crate::synthetic_bars(100, 5).unwrap();
        let printed = data::Column { name: data::RAW_CLOSE.into(), values: doubled(&bars) };
        let bars = bars.with_columns(vec![printed]).unwrap();
        let history = Shuffler::new(&bars, 0..100).history(1, 0).unwrap();
        assert_ne!(history.close(), bars.close());
        assert_eq!(history.columns()[0].values, doubled(&history));
    }

    #[test]
    fn a_shuffle_has_the_same_moves_and_so_the_same_last_price() {
        let prices = crate::synthetic_bars(600, 5).unwrap();
        let gapped =
            |all: &[f32]| all.iter().zip(0..).map(|(x, bar)| x + (bar % 7) as f32).collect();
        let [open, high, low, close] =
            [prices.open(), prices.high(), prices.low(), prices.close()].map(gapped);
        // The volume tells where each bar came from.
        let volume = Some((0..600).map(|bar| bar as f32).collect());
        let real = Bars::new(prices.time().into(), open, high, low, close, volume).unwrap();

        let shuffler = Shuffler::new(&real, 100..500);
        let history = shuffler.history(1, 0).unwrap();
        assert!(history.iter().take(101).eq(real.iter().take(101)));
        assert_eq!(history.time(), &real.time()[..500]);
        assert_relative_eq!(history.close()[499], real.close()[499], max_relative = 1e-6);

        let mut origins: Vec<_> = history.volume().unwrap().iter().map(|&v| v as usize).collect();
        for (moved, &origin) in Shuffler::new(&history, 100..500).moves.iter().zip(&origins[101..])
        {
            assert_relative_eq!(moved[..], shuffler.moves[origin - 101][..], max_relative = 3e-7);
        }
        assert!(!origins.is_sorted());
        origins.sort_unstable();
        assert!(origins.into_iter().eq(0..500));
        assert!(history == shuffler.history(1, 0).unwrap());
        assert!(
            history != shuffler.history(1, 1).unwrap()
                && history != shuffler.history(2, 0).unwrap()
        );
    }

    #[test]
    fn prices_that_would_leave_the_range_of_f32_still_make_bars() {
        let price = || (0..60).map(|bar| [1e-30, 1e30][bar % 2]).collect();
        let wild = Bars::new((0..60).collect(), price(), price(), price(), price(), None).unwrap();
        let shuffler = Shuffler::new(&wild, 0..60);
        assert!((0..20).all(|number| shuffler.history(0, number).is_ok()));
    }
}
