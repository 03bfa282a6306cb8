//! Built-in bars for when there is no data.
//!
//! A seed gives the same bits on every platform and in every release: the generator is named,
//! its raw words are turned into numbers here, and the mathematics is `libm`'s.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::bars::{check_count, check_memory};
use crate::time::{DAY, MINUTE};
use crate::{Bars, Result};

/// 2024-01-01.
const START: i64 = 19_723 * DAY;
const FIRST_PRICE: f64 = 40_000.0;
/// The usual deviation of a minute's return: about 45% a year.
const VOLATILITY: f64 = 0.0006;

/// Round-the-clock minute bars from 2024-01-01, with clustered volatility, passing trends, a
/// daily rhythm and rare jumps. A shorter series is the start of a longer one with the same seed.
pub fn synthetic(bars: usize, seed: u64) -> Result<Bars> {
    check_count(bars)?;
    check_memory(bars, size_of::<i64>() + 5 * size_of::<f32>())?;
    let mut rng = Rng(ChaCha8Rng::seed_from_u64(seed));
    let [mut open, mut high, mut low, mut close, mut volume] =
        std::array::from_fn(|_| Vec::with_capacity(bars));
    let (mut level, mut trend, mut unrest) = (0.0, 0.0, 0.0);
    let mut last = FIRST_PRICE;
    for bar in 0..bars {
        unrest = 0.998 * unrest + 0.028 * rng.normal();
        trend = 0.997 * trend + 0.003 * VOLATILITY * rng.normal();
        let minute_of_day = (bar % 1440) as f64 / 1440.0;
        let activity = libm::exp(unrest - 0.25 * libm::sin(std::f64::consts::TAU * minute_of_day));
        let deviation = VOLATILITY * activity;
        let shock = rng.normal() * if rng.uniform() < 0.002 { 6.0 } else { 1.0 };
        // The faint pull home keeps a hundred million bars at a sensible price.
        level += trend + deviation * shock - 2e-6 * level;

        let next = FIRST_PRICE * libm::exp(level);
        open.push(cents(last));
        high.push(cents(last.max(next) * (1.0 + 0.8 * deviation * rng.uniform())));
        low.push(cents(last.min(next) * (1.0 - 0.8 * deviation * rng.uniform())));
        close.push(cents(next));
        volume.push(cents(12.0 * activity * (0.3 + shock.abs()) * (0.5 + rng.uniform())));
        last = next;
    }
    let time = (0..bars as i64).map(|bar| START + bar * MINUTE).collect();
    Bars::new(time, open, high, low, close, Some(volume))
}

fn cents(amount: f64) -> f32 {
    (libm::round(amount * 100.0).max(1.0) / 100.0) as f32
}

struct Rng(ChaCha8Rng);

impl Rng {
    /// In [0, 1).
    fn uniform(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    /// Close to a standard normal: the sum of four uniforms, centred and scaled.
    fn normal(&mut self) -> f64 {
        (self.uniform() + self.uniform() + self.uniform() + self.uniform() - 2.0) * libm::sqrt(3.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_keeps_its_meaning() {
        let last = synthetic(10_000, 7).unwrap().bar(9_999);
        assert_eq!(
            [last.open, last.high, last.low, last.close],
            [40535.94, 40566.53, 40526.59, 40553.8]
        );
    }

    #[test]
    fn a_short_series_starts_a_long_one() {
        let long = synthetic(200, 3).unwrap();
        assert!(synthetic(50, 3).unwrap().iter().eq(long.iter().take(50)));
        assert_ne!(synthetic(200, 4).unwrap(), long);
    }
}
