//! Random walks of several kinds, and rules to try on them.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use warpsweep::Bars;

const STEPS_A_BAR: usize = 4;
const DAY: i64 = 86_400_000_000;

/// Long while the close is above its average.
pub const TREND: &str = "param n = 20 in [5, 100] step 5
    enter_long when close > sma(close, n)
    exit_long when close < sma(close, n)";

/// Long, but for the day after one day of each month.
pub const DAY_OFF: &str = "param off = 1 in [1, 28] step 1
    enter_long when day != off
    exit_long when day == off";

/// In and out at every chance, with a stop of 1 to 10 basis points.
pub const TIGHT_STOP: &str = "param stop = 0.0001 in [0.0001, 0.001] step 0.0001
    enter_long when 1
    exit_long when 1
    set stop_loss = stop";

/// Daily bars that move about 1%. Start from `default()`.
#[derive(Clone, Copy)]
pub struct Walk {
    pub bars: usize,
    /// The mean return of a bar.
    pub drift: f64,
    /// Whether calm and wild spells of about 50 bars take turns, with moves of 0.3% and 2.4%.
    pub spells: bool,
    /// What prices, which start at 20, are rounded to.
    pub tick: f64,
    /// What a bar gains if the one `lag` + 1 before it rose, and else loses.
    pub edge: f64,
    pub lag: usize,
}

impl Default for Walk {
    fn default() -> Self {
        Self { bars: 1_000, drift: 0.0, spells: false, tick: 0.0, edge: 0.0, lag: 7 }
    }
}

impl Walk {
    pub fn bars(self, seed: u64) -> Bars {
        let mut dice = ChaCha8Rng::seed_from_u64(seed);
        let mut uniform = || f64::from(dice.next_u32()) / f64::from(u32::MAX) - 0.5;
        let quoted = |price: f64| match self.tick {
            0.0 => price as f32,
            tick => ((price / tick).round().max(1.0) * tick) as f32,
        };
        let (mut price, mut is_wild) = (20.0, false);
        let [mut open, mut high, mut low, mut close] = [(); 4].map(|()| Vec::new());
        for bar in 0..self.bars {
            is_wild ^= uniform() > 0.48;
            let deviation = if self.spells { [0.003, 0.024][usize::from(is_wild)] } else { 0.01 };
            let rose = bar.checked_sub(self.lag + 1).map(|earlier| close[earlier] > open[earlier]);
            let mean =
                self.drift + rose.map_or(0.0, |rose| if rose { self.edge } else { -self.edge });
            let (first, mut top, mut bottom) = (price, price, price);
            for _ in 0..STEPS_A_BAR {
                price *= 1.0
                    + mean / STEPS_A_BAR as f64
                    + deviation * (uniform() + uniform() + uniform());
                (top, bottom) = (f64::max(top, price), f64::min(bottom, price));
            }
            open.push(quoted(first));
            high.push(quoted(top));
            low.push(quoted(bottom));
            close.push(quoted(price));
        }
        let time = (0..self.bars as i64).map(|day| day * DAY).collect();
        Bars::new(time, open, high, low, close, None).unwrap()
    }
}
