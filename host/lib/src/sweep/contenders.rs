//! A sample of the rows that luck could have made the winner.
//!
//! It keeps the rows whose results have the smallest hashes (a bottom-k sketch). So it depends on
//! no order of work, rows that trade alike count once, and hopeless rows change nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Metrics;

/// The most rows in a sample. One more is held, whose hash tells how many there are in all.
pub(crate) const MAX_CONTENDERS: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contenders {
    /// The first row with each hash.
    rows: BTreeMap<u64, u64>,
    /// No larger hash can be kept.
    limit: u64,
}

impl Default for Contenders {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), limit: u64::MAX }
    }
}

/// The finaliser of SplitMix64.
#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Contenders {
    /// An empty one, for rows that will be merged into this.
    pub(super) fn fork(&self) -> Self {
        Self { limit: self.limit, ..Self::default() }
    }

    #[inline]
    pub(super) fn add(&mut self, row: u64, metrics: &Metrics) {
        let totals = metrics.totals();
        let hash = mix(mix(totals.returns.to_bits()) ^ totals.squares.to_bits());
        if hash <= self.limit {
            self.insert(hash, row);
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.rows.into_iter().for_each(|(hash, row)| self.insert(hash, row));
    }

    fn insert(&mut self, hash: u64, row: u64) {
        self.rows.entry(hash).and_modify(|first| *first = row.min(*first)).or_insert(row);
        if self.rows.len() > MAX_CONTENDERS + 1 {
            self.limit = self.rows.pop_last().map_or(self.limit, |(hash, _)| hash);
        }
    }

    /// Up to `most` rows, and how many different contenders each of them stands for.
    pub fn sample(&self, most: usize) -> (Vec<u64>, f64) {
        let share = self.rows.keys().nth(most).map_or(1.0, |&hash| hash as f64 / u64::MAX as f64);
        (self.rows.values().copied().take(most).collect(), 1.0 / share)
    }
}

#[cfg(test)]
mod tests {
    use vm::record::Totals;

    use super::*;
    use crate::metrics::Basis;

    /// Row `i` has the same result as row `i + kinds`.
    fn of(rows: impl Iterator<Item = u64>, kinds: u64) -> Contenders {
        let (mut all, basis) = (
            Contenders::default(),
            Basis { cash: 1.0, bars: 9.0, bars_per_year: 9.0, bar_rate: 9.0 },
        );
        for row in rows {
            let totals = Totals { returns: (row % kinds) as f64, ..Totals::default() };
            all.add(row, &Metrics::new(totals, basis));
        }
        all
    }

    #[test]
    fn rows_that_trade_alike_count_once_in_any_order() {
        let (mut rows, weight) = of(0..5_000, 40).sample(MAX_CONTENDERS);
        rows.sort_unstable();
        assert_eq!((rows, weight), ((0..40).collect(), 1.0));

        let (whole, mut parts) = (of(0..30_000, 10_000), of((12_345..30_000).rev(), 10_000));
        parts.merge(of(0..12_345, 10_000));
        assert_eq!(parts.sample(MAX_CONTENDERS), whole.sample(MAX_CONTENDERS));
        let estimate = whole.sample(MAX_CONTENDERS).1 * MAX_CONTENDERS as f64;
        assert!((8_000.0..12_000.0).contains(&estimate), "{estimate}");
    }
}
