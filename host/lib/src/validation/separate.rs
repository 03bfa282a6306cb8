//! How many separate trials a sweep's rows are worth, given how alike they are.
//!
//! As in Hansen's test for superior predictive ability, the contenders' returns are centred and
//! resampled together, and the best of them is compared with the winner. Here each block of bars
//! gets a random sign (a wild bootstrap). A best that is far out is rare, so each row in turn is
//! made to pass a high level, and counts as one over the number of rows that then pass it too
//! (Owen, Maximov and Chertkov, 2019).

use rayon::prelude::*;

use super::deflated::with_upper_tail;
use crate::rng::{Purpose, Rng};

const RESAMPLES: u64 = 32;
/// The level is that which the best row would pass this often, were the rows independent.
const TAIL: f64 = 0.05;

/// The number of independent trials whose best would be as lucky as the contenders' best.
#[derive(Clone, Copy, Debug)]
pub(super) struct Separate {
    /// Against making nothing.
    pub outright: f64,
    /// Against the baseline. Rows that all hold the market are alike outright, but not once the
    /// market's own moves are taken out.
    pub hedged: f64,
}

impl Separate {
    pub const ONE: Self = Self { outright: 1.0, hedged: 1.0 };

    /// From the returns by block of the `market`, and of `rows` that each stand for `weight` rows.
    pub fn of(rows: &[Vec<f64>], market: &[f64], weight: f64, seed: u64) -> Self {
        let market = standardised(market);
        let rows: Vec<_> = rows.iter().map(|row| standardised(row)).collect();
        let hedge = |row: &Vec<f64>| {
            let beta = dot(row, &market);
            let rest = row.iter().zip(&market).map(|(own, market)| own - beta * market);
            standardised(&rest.collect::<Vec<_>>())
        };
        let hedged: Vec<_> = rows.iter().map(hedge).collect();
        Self { outright: count(&rows, weight, seed), hedged: count(&hedged, weight, seed) }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// With a mean of 0 and a length of 1, unless it does not vary.
fn standardised(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let centred: Vec<_> = values.iter().map(|value| value - mean).collect();
    let length = dot(&centred, &centred).sqrt();
    centred.iter().map(|value| if length.is_normal() { value / length } else { 0.0 }).collect()
}

fn count(rows: &[Vec<f64>], weight: f64, seed: u64) -> f64 {
    if rows.is_empty() {
        return 1.0;
    }
    let level = with_upper_tail(TAIL / rows.len() as f64);
    let resample = |number| {
        let mut rng = Rng::new(seed, Purpose::Trials, number);
        let signs: Vec<_> = rows[0].iter().map(|_| rng.pick(&[-1.0, 1.0])).collect();
        (rows.iter().map(|row| dot(row, &signs)).collect(), normal_above(level, &mut rng))
    };
    let resamples: Vec<(Vec<f64>, f64)> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    // For each row and resample, how many rows pass when this one is made to.
    let passing = rows.par_iter().enumerate().flat_map_iter(|(own, row)| {
        let alike: Vec<_> = rows.iter().map(|other| dot(row, other)).collect();
        resamples.iter().map(move |(scores, high)| {
            let (lift, pairs) = (high - scores[own], scores.iter().zip(&alike));
            pairs.filter(|&(score, alike)| score + alike * lift > level).count().max(1)
        })
    });
    let passing: Vec<_> = passing.collect();
    let shares: f64 = passing.iter().map(|&rows| 1.0 / rows as f64).sum();
    // The share of passes that are a lone row's is how fast the count grows with the rows, as a
    // power (Good and Turing). It only falls in a larger sample, so this errs against the winner.
    let growth = passing.iter().filter(|&&rows| rows == 1).count() as f64 / shares;
    (shares / RESAMPLES as f64 * libm::pow(weight, growth)).max(1.0)
}

/// A standard normal value, given that it is above a positive level (Marsaglia's method).
fn normal_above(level: f64, rng: &mut Rng) -> f64 {
    loop {
        let value = (level * level - 2.0 * libm::log(rng.uniform())).sqrt();
        if rng.uniform() * value <= level {
            return value;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn noise(number: u64) -> Vec<f64> {
        let mut rng = Rng::new(1, Purpose::Sample, number);
        (0..128).map(|_| rng.uniform() + rng.uniform() - 1.0).collect()
    }

    #[test]
    fn independent_rows_count_in_full_and_copies_count_once() {
        let count = |kinds: u64, weight| {
            let rows: Vec<_> = (0..40).map(|row| noise(row % kinds)).collect();
            Separate::of(&rows, &noise(99), weight, 0).outright
        };
        assert_relative_eq!(count(40, 1.0), 40.0, max_relative = 0.08);
        assert_relative_eq!(count(40, 100.0), 4_000.0, max_relative = 0.3);
        assert_relative_eq!(count(5, 100.0), 5.0, max_relative = 0.05);
        assert_relative_eq!(count(1, 100.0), 1.0, max_relative = 1e-9);
    }

    #[test]
    fn rows_that_all_hold_the_market_differ_once_it_is_taken_out() {
        let market = noise(99);
        let row =
            |number| noise(number).iter().zip(&market).map(|(own, m)| m + own / 20.0).collect();
        let found = Separate::of(&(0..40).map(row).collect::<Vec<_>>(), &market, 1.0, 0);
        assert!(found.outright < 2.0 && found.hedged > 36.0, "{found:?}");
    }
}
