//! Totals that stay on the engine, and the ranking of them there.

use std::sync::Mutex;

use bytemuck::Zeroable;
use dsl::plan::Rows;
use vm::PAGE;
use vm::job::{Rank, words_of};
use vm::kernel::Kernel;
use vm::metric::Basis;
use vm::rank::{Picked, UNRANKED, step};
use vm::record::{Terms, Totals};

use crate::chore::Chore;
use crate::stock::{Held, lock};
use crate::{Resident, Result, Runtime, Watch};

const ROW: usize = words_of::<Totals>() as usize;
const PICKED: usize = words_of::<Picked>() as usize;

/// The kernels index a buffer with 31 bits.
pub const MAX_KEPT_ROWS: usize = 50_000_000;
/// Each takes a page of a launch's 31 bits.
pub const MAX_CELLS: usize = 1 << 20;

/// The totals of a sweep's rows.
pub struct KeptTotals {
    store: Held,
    rows: usize,
}

/// What rows are ranked by.
#[derive(Clone, Copy)]
pub struct Merit {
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
        self.store.read(first * ROW, bytemuck::cast_slice_mut(totals))
    }

    pub fn write(&mut self, first: usize, totals: &[Totals]) -> Result<()> {
        self.store.write(first * ROW, bytemuck::cast_slice(totals))
    }

    /// A chore that starts with the rows' keys. The two words of each are followed by a list.
    fn scored(&self, Merit { metric, min_trades, basis }: Merit) -> (Chore, Rank) {
        let (rows, basis) = (self.rows as u32, bytemuck::cast(basis));
        let record = Rank { step: step::SCORE, rows, metric, min_trades, basis, ..Rank::zeroed() };
        let mut chore = Chore::default();
        chore.add(Kernel::Rank, 2 * self.rows, record, self.rows);
        (chore, record)
    }
}

impl Runtime {
    pub fn kept_totals(&self, rows: usize) -> Result<KeptTotals> {
        assert!(rows <= MAX_KEPT_ROWS);
        Ok(KeptTotals { store: self.hold_result(rows * ROW)?, rows })
    }

    /// As [`Runtime::totals`], into the rows of `kept` from `first` on. It must be this engine's.
    pub fn keep_totals(
        &self,
        resident: &Resident,
        (rows, terms): (&Rows, &Terms),
        watch: &dyn Watch,
        (kept, first): (&mut KeptTotals, usize),
    ) -> Result<()> {
        assert!(self.owns(&kept.store));
        let store = Mutex::new(&mut kept.store);
        self.trade(resident, &[*rows], terms, watch, &|run, row| {
            // SAFETY: both are this engine's.
            unsafe { self.copy(run.totals_block(), &mut lock(&store), (first + row) * ROW, 0) }
        })
    }

    /// The best `count` rows, best first. Ties keep row order.
    pub fn best(&self, kept: &KeptTotals, merit: Merit, count: usize) -> Result<Vec<Picked>> {
        let (rows, keep) = (kept.rows, count.min(kept.rows));
        let (mut chore, record) = kept.scored(merit);
        let record = Rank { keep: keep as u32, ..record };
        let [mut from, mut to] = [2 * rows, 3 * rows];
        for run in (0..u32::BITS).map(|level| 1 << level).take_while(|&run| run < rows as u32) {
            let merge = Rank { step: step::MERGE, from: from as u32, run, ..record };
            chore.add(Kernel::Rank, to, merge, rows);
            (from, to) = (to, from);
        }
        chore.add(
            Kernel::Rank,
            4 * rows,
            Rank { step: step::PICK, from: from as u32, ..record },
            keep,
        );

        let mut picked = vec![Picked::zeroed(); keep];
        self.rank(&chore, kept, 4 * rows + keep * PICKED)?
            .read(4 * rows, bytemuck::cast_slice_mut(&mut picked))?;
        picked.retain(|picked| picked.key != UNRANKED);
        Ok(picked)
    }

    /// The best merit in each of `count` cells, given the cell of each row.
    pub fn best_in_cells(
        &self,
        kept: &KeptTotals,
        merit: Merit,
        (cells, count): (&[u32], usize),
    ) -> Result<Vec<Option<f64>>> {
        assert!(cells.len() == kept.rows && count <= MAX_CELLS);
        let (mut chore, record) = kept.scored(merit);
        // A counting sort: first where each cell ends, which filling moves to where it starts.
        let (table, at) = (&mut chore.table, words_of::<Rank>() as usize + 2);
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
        chore.add(Kernel::Rank, 4 * kept.rows, record, count * PAGE as usize);

        let mut keys = vec![0u64; count];
        self.rank(&chore, kept, 4 * kept.rows + 2 * count)?
            .read(4 * kept.rows, bytemuck::cast_slice_mut(&mut keys))?;
        Ok(keys.into_iter().map(|key| (key != UNRANKED).then(|| vm::metric::merit(key))).collect())
    }

    fn rank(&self, chore: &Chore, kept: &KeptTotals, words: usize) -> Result<Held> {
        let mut arena = self.hold(words)?;
        // SAFETY: the callers size the arena for their jobs, and the rows are few enough.
        unsafe { self.run_chore(chore, &mut arena, &kept.store) }?;
        Ok(arena)
    }
}
