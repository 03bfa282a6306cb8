//! Ranks rows where their totals lie, so that only the best need come back.
//!
//! The launch reuses the three buffers: the totals are passed as its bars, and its arena starts with
//! a sort key for each row. Its range counts rows, and for [`step::CELLS`] one block is one cell.

use bytemuck::{Pod, Zeroable, cast};

use crate::job::{Rank, words_of};
use crate::kernel::Job;
use crate::lanes::{Lanes, reduce};
use crate::memory::{Memory, Span};
use crate::metric::{Basis, kind, sort_key};
use crate::record::Totals;
use crate::{BLOCK, LANES};

/// What a [`Rank`] does.
pub mod step {
    /// Writes each row's key, and a list of that row alone.
    pub const SCORE: u32 = 0;
    /// Merges pairs of sorted lists that start `run` apart, and keeps the first `keep` of each.
    pub const MERGE: u32 = 1;
    /// Writes a [`super::Picked`] for the first `keep` rows of a list.
    pub const PICK: u32 = 2;
    /// Writes the least key of each cell. The table has where each cell's rows start, and those rows.
    pub const CELLS: u32 = 3;
}

/// The key of a row with too few trades, and of an empty cell.
pub const UNRANKED: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Picked {
    pub totals: Totals,
    pub key: u64,
    pub row: u64,
}

#[derive(Clone, Copy)]
struct Ranker {
    record: Rank,
    totals: Span,
    keys: Span,
    from: Span,
    output: Span,
}

#[inline(always)]
pub(crate) fn run<L: Lanes>(memory: &Memory, job: Job, block: i32) {
    let (record, arena): (Rank, _) = (job.record.read(0), memory.account(0));
    let (from, output) = (arena.at(record.from as i32), arena.at(job.output as i32));
    let ranker = Ranker { record, totals: memory.column(0), keys: arena, from, output };
    if record.step == step::CELLS {
        return ranker.cell::<L>(memory, block as u32 / BLOCK);
    }
    let count = if record.step == step::PICK { record.keep } else { record.rows };
    let mut first = block as u32;
    while first < count.min(block as u32 + BLOCK) {
        L::for_each(
            #[inline(always)]
            |lane| match record.step {
                _ if first + lane >= count => {}
                step::SCORE => ranker.score::<L>(first + lane),
                step::MERGE => ranker.merge(first + lane),
                _ => ranker.pick(first + lane),
            },
        );
        first += LANES;
    }
}

impl Ranker {
    #[inline(always)]
    fn totals(&self, row: u32) -> Totals {
        self.totals.read((row * words_of::<Totals>()) as i32)
    }

    #[inline(always)]
    fn key(&self, row: u32) -> u64 {
        self.keys.read(2 * row as i32)
    }

    #[inline(always)]
    fn score<L: Lanes>(&self, row: u32) {
        let (Rank { metric, min_trades, basis, .. }, totals) = (self.record, self.totals(row));
        let score =
            match cast::<_, Basis>(basis).metric(metric, &totals, L::sqrt64) {
                Some(score) if totals.flags & Totals::RUINED == 0 => {
                    if metric == kind::MAX_DRAWDOWN { -score } else { score }
                }
                _ => f64::NEG_INFINITY,
            };
        let key = if totals.trades < min_trades { UNRANKED } else { sort_key(score) };
        self.keys.write(2 * row as i32, key);
        self.output.write(row as i32, row);
    }

    /// An entry's new place is its old one, and the number of the other list's that beat it.
    #[inline(always)]
    fn merge(&self, index: u32) {
        let Rank { rows, run, keep, .. } = self.record;
        let (place, other) = (index & (run - 1), (index ^ run) & !(run - 1));
        if place >= keep {
            return;
        }
        let row: u32 = self.from.read(index as i32);
        let (key, mut low, mut high) =
            (self.key(row), 0, run.min(keep).min(rows.saturating_sub(other)));
        while low < high {
            let middle = (low + high) / 2;
            let rival: u32 = self.from.read((other + middle) as i32);
            if (self.key(rival), rival) < (key, row) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if place + low < keep {
            self.output.write(((index & !(2 * run - 1)) + place + low) as i32, row);
        }
    }

    #[inline(always)]
    fn pick(&self, index: u32) {
        let row: u32 = self.from.read(index as i32);
        let picked = Picked { totals: self.totals(row), key: self.key(row), row: row.into() };
        self.output.write((index * words_of::<Picked>()) as i32, picked);
    }

    #[inline(always)]
    fn cell<L: Lanes>(&self, memory: &Memory, cell: u32) {
        let table = memory.table(0);
        let [start, end]: [u32; 2] = table.read((self.record.cells + cell) as i32);
        let least = L::each(
            #[inline(always)]
            |lane| {
                let (mut least, mut at) = (UNRANKED, start + lane);
                while at < end {
                    (least, at) = (least.min(self.key(table.read(at as i32))), at + LANES);
                }
                least
            },
        );
        self.output.write(2 * cell as i32, reduce::<L, u64>(least, u64::min));
    }
}
