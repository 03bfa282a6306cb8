//! What is kept of some of a sweep's rows. Shards travel between machines, and merge in any order.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vm::record::Totals;

use super::plateau::Cell;
use super::rank::Ranking;
use crate::error::{Result, input};

/// The best rows and the tallies of some rows, from [`Sweeper::shard`](super::Sweeper::shard).
#[derive(Clone, Serialize, Deserialize)]
pub struct Shard {
    /// The rows that are in it: rising, and with a gap between any two stretches.
    pub(super) done: Vec<Range<u64>>,
    /// One for each window of the bars.
    pub(super) tallies: Vec<Tally>,
    /// The time in which only the caller was at work.
    #[serde(skip)]
    pub(super) waited: Duration,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tally {
    pub ranking: Ranking,
    /// Every row's sort key, when a row's rank depends on its neighbours.
    pub keys: Vec<Cell>,
}

impl Shard {
    pub(super) fn new(ranking: Ranking, windows: usize) -> Self {
        let tallies = vec![Tally { ranking, keys: Vec::new() }; windows];
        Self { done: Vec::new(), tallies, waited: Duration::ZERO }
    }

    /// How many rows it has.
    pub fn rows(&self) -> u64 {
        self.done.iter().map(|rows| rows.end - rows.start).sum()
    }

    /// Takes in another shard of the same sweep. A row that would count twice is refused.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        for rows in &other.done {
            let is_shared = |own: &&Range<u64>| own.start < rows.end && rows.start < own.end;
            if let Some(own) = self.done.iter().find(is_shared) {
                return Err(input!("two shards both have row {}", own.start.max(rows.start)));
            }
        }
        other.done.into_iter().for_each(|rows| self.mark(rows));
        for (own, other) in self.tallies.iter_mut().zip(other.tallies) {
            own.ranking.merge(other.ranking);
            own.keys.extend(other.keys);
        }
        Ok(())
    }

    pub(super) fn mark(&mut self, rows: Range<u64>) {
        self.done.insert(self.done.partition_point(|own| own.start < rows.start), rows);
        self.done.dedup_by(|next, last| {
            let touches = last.end == next.start;
            last.end = if touches { next.end } else { last.end };
            touches
        });
    }
}

/// The broker's sums for several backtests, as their bits, since a sum may not be finite.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sums(Vec<u64>);

impl Sums {
    pub(super) fn totals(&self) -> &[Totals] {
        const WORDS: usize = size_of::<Totals>() / size_of::<u64>();
        bytemuck::cast_slice(&self.0[..self.0.len() / WORDS * WORDS])
    }
}

impl<'a> FromIterator<&'a Totals> for Sums {
    fn from_iter<T: IntoIterator<Item = &'a Totals>>(all: T) -> Self {
        let words = |totals| bytemuck::cast_slice::<Totals, u64>(std::slice::from_ref(totals));
        Self(all.into_iter().flat_map(words).copied().collect())
    }
}
