//! A finished plan, and the arena that it needs for a size of tile.

use std::ops::Range;

use vm::job::words_of;
use vm::kernel::Kernel;
use vm::memory::Layout;
use vm::record::Totals;
use vm::{BLOCK, CHUNK};

use super::memo::Memo;
use super::outside::Outside;
use super::step::Stepped;

/// The jobs of a batch of rows, and the order in which they run on each tile.
#[derive(Debug)]
pub struct Plan {
    pub table: Vec<u32>,
    pub steps: Vec<Step>,
    /// The strategies among the jobs of [`Kernel::Step`], in their order.
    pub stepped: Vec<Stepped>,
    pub outside: Outside,
    /// What the arena holds once this has run, if it does so as one tile.
    pub memo: Memo,
    /// For each row, the series of each node that was to be kept.
    pub kept: Vec<u32>,
    /// For each row, the first series of its log, if that was asked for.
    pub logs: Vec<u32>,
    /// The rows that trade.
    pub rows: u32,
    pub bars: u32,
    pub series: u32,
    pub masks: u32,
    /// Among the accounts' words, all that the broker keeps of the last strategy's rows.
    pub accounts: Range<u64>,
    pub(super) series_history: u32,
    pub(super) mask_history: u32,
    pub(super) account_words: u64,
}

/// Jobs of one kernel, none of which reads what another writes.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kernel: Kernel,
    /// Where the table lists their places.
    pub jobs: u32,
    pub job_count: u32,
    pub tiles: Tiles,
    /// The longest code or window that a job goes through on every bar, where that varies.
    pub length: u32,
}

/// The tiles on which a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiles {
    All,
    First,
    Later,
}

impl Plan {
    /// The steps of the tile at `start`.
    pub fn steps_at(&self, start: u32) -> impl Iterator<Item = &Step> {
        let skipped = if start == 0 { Tiles::Later } else { Tiles::First };
        self.steps.iter().filter(move |step| step.tiles != skipped)
    }

    /// The allowed size of tile that is nearest to `wanted`, in bars.
    pub fn tile(&self, wanted: u32) -> u32 {
        let history = self.series_history.max(self.mask_history);
        wanted.max(history).clamp(1, self.bars).next_multiple_of(BLOCK)
    }

    /// The words before the tile in a series and in a mask. Both keep every tile aligned.
    fn histories(&self) -> (u32, u32) {
        let words = self.mask_history / CHUNK + 1;
        (self.series_history.max(1).next_multiple_of(CHUNK), words.next_multiple_of(8))
    }

    /// Where the masks, the accounts and the totals start, and where the arena ends.
    fn bounds(&self, tile: u32) -> [u64; 4] {
        let (series_history, mask_history) = self.histories();
        let masks = u64::from(self.series) * u64::from(series_history + tile);
        let accounts = masks + u64::from(self.masks) * u64::from(mask_history + tile / CHUNK);
        let accounts = accounts.next_multiple_of(CHUNK.into());
        let totals = accounts + self.account_words;
        [masks, accounts, totals, totals + u64::from(self.rows) * u64::from(words_of::<Totals>())]
    }

    pub fn arena_words(&self, tile: u32) -> u64 {
        self.bounds(tile)[3]
    }

    /// `None` if the arena is too large to address.
    pub fn layout(&self, tile: u32) -> Option<Layout> {
        let (series_history, mask_history) = self.histories();
        let words = u32::try_from(self.arena_words(tile)).ok()?;
        let [masks, accounts, totals, _] = self.bounds(tile).map(|bound| bound as u32);
        Some(Layout {
            series_history,
            series_stride: series_history + tile,
            masks,
            mask_history,
            mask_stride: mask_history + tile / CHUNK,
            accounts,
            totals,
            words,
        })
    }
}
