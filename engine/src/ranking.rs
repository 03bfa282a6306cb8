//! Totals that stay on the engine, and the ranking of them there.

use std::sync::Mutex;

use bytemuck::Zeroable;
use dsl::plan::Rows;
use vm::BLOCK;
use vm::job::{Rank, words_of};
use vm::kernel::Kernel;
use vm::metric::Basis;
use vm::rank::{Picked, UNRANKED, step};
use vm::record::{Terms, Totals};

use crate::launches::Launches;
use crate::pool::{PooledBuffer, lock};
use crate::{Resident, Result, Runtime, Watch};

const ROW: usize = words_of::<Totals>() as usize;
const PICKED: usize = words_of::<Picked>() as usize;

/// The kernels index a buffer with 31 bits.
pub const MAX_KEPT_ROWS: usize = 50_000_000;
/// Each takes a block of a launch's 31 bits.
pub const MAX_CELLS: usize = 1 << 20;

/// The totals of a sweep's rows.
pub struct KeptTotals {
    buffer: PooledBuffer,
    rows: usize,
}

/// What rows are ranked by.
#[derive(Clone, Copy)]
pub struct SortBy {
    /// A [`vm::metric::kind`].
    pub metric: u32,
    pub min_trades: u32,
    pub basis: Basis,
}

impl KeptTotals {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn read(&self, first: usize, totals: &mut [Totals]) -> Result<()> {
        self.buffer.read(first * ROW, bytemuck::cast_slice_mut(totals))
    }

    pub fn write(&mut self, first: usize, totals: &[Totals]) -> Result<()> {
        self.buffer.write(first * ROW, bytemuck::cast_slice(totals))
    }

    /// Launches that start with the rows' sort keys. The two words of each are followed by a list.
    fn scored(&self, SortBy { metric, min_trades, basis }: SortBy) -> (Launches, Rank) {
        let (rows, basis) = (self.rows as u32, bytemuck::cast(basis));
        let record = Rank { step: step::SCORE, rows, metric, min_trades, basis, ..Rank::zeroed() };
        let mut launches = Launches::default();
        launches.add(Kernel::Rank, 2 * self.rows, record, self.rows);
        (launches, record)
    }
}

impl Runtime {
    pub fn kept_totals(&self, rows: usize) -> Result<KeptTotals> {
        assert!(rows <= MAX_KEPT_ROWS);
        Ok(KeptTotals { buffer: self.hold_result(rows * ROW)?, rows })
    }

    /// As [`Runtime::totals`], into the rows of `kept` from `first` on. It must be this engine's.
    pub fn keep_totals(
        &self,
        resident: &Resident,
        (rows, terms): (&Rows, &Terms),
        watch: &dyn Watch,
        (kept, first): (&mut KeptTotals, usize),
    ) -> Result<()> {
        assert!(self.owns(&kept.buffer));
        let buffer = Mutex::new(&mut kept.buffer);
        self.trade(resident, &[*rows], terms, watch, &|run, row| {
            // SAFETY: both are this engine's.
            unsafe { self.copy(run.totals_view(), &mut lock(&buffer), (first + row) * ROW, 0) }
        })
    }

    /// The best `count` rows, best first. Ties keep row order.
    pub fn best(&self, kept: &KeptTotals, by: SortBy, count: usize) -> Result<Vec<Picked>> {
        let (rows, keep) = (kept.rows, count.min(kept.rows));
        let (mut launches, record) = kept.scored(by);
        let record = Rank { keep: keep as u32, ..record };
        let [mut from, mut to] = [2 * rows, 3 * rows];
        for run in (0..u32::BITS).map(|level| 1 << level).take_while(|&run| run < rows as u32) {
            let merge = Rank { step: step::MERGE, from: from as u32, run, ..record };
            launches.add(Kernel::Rank, to, merge, rows);
            (from, to) = (to, from);
        }
        launches.add(
            Kernel::Rank,
            4 * rows,
            Rank { step: step::PICK, from: from as u32, ..record },
            keep,
        );

        let mut picked = vec![Picked::zeroed(); keep];
        self.rank(&launches, kept, 4 * rows + keep * PICKED)?
            .read(4 * rows, bytemuck::cast_slice_mut(&mut picked))?;
        picked.retain(|picked| picked.key != UNRANKED);
        Ok(picked)
    }

    /// The best score in each of `count` cells, given the cell of each row.
    pub fn best_in_cells(
        &self,
        kept: &KeptTotals,
        by: SortBy,
        (cells, count): (&[u32], usize),
    ) -> Result<Vec<Option<f64>>> {
        assert!(cells.len() == kept.rows && count <= MAX_CELLS);
        let (mut launches, record) = kept.scored(by);
        // A counting sort: first where each cell ends, which filling moves to where it starts.
        let (table, at) = (&mut launches.table, words_of::<Rank>() as usize + 2);
        table.resize(at + count + 1 + cells.len(), 0);
        cells.iter().for_each(|&cell| table[at..at + count][cell as usize] += 1);
        let mut end = (at + count + 1) as u32;
        for place in &mut table[at..=at + count] {
            end += *place;
            *place = end;
        }
        for (row, &cell) in (0..).zip(cells) {
            table[at + cell as usize] -= 1;
            let place = table[at + cell as usize];
            table[place as usize] = row;
        }
        let record = Rank { step: step::CELLS, cells: at as u32, ..record };
        launches.add(Kernel::Rank, 4 * kept.rows, record, count * BLOCK as usize);

        let mut keys = vec![0u64; count];
        self.rank(&launches, kept, 4 * kept.rows + 2 * count)?
            .read(4 * kept.rows, bytemuck::cast_slice_mut(&mut keys))?;
        Ok(keys
            .into_iter()
            .map(|key| (key != UNRANKED).then(|| vm::metric::score_of(key)))
            .collect())
    }

    fn rank(&self, launches: &Launches, kept: &KeptTotals, words: usize) -> Result<PooledBuffer> {
        let mut arena = self.hold(words)?;
        // SAFETY: the callers size the arena for their jobs, and the rows are few enough.
        unsafe { self.run_launches(launches, &mut arena, &kept.buffer) }?;
        Ok(arena)
    }
}
