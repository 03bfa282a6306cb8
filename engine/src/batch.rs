//! Cuts rows into batches and bars into tiles that fit the memory limit.

use std::ops::Range;

use dsl::plan::{Memo, Plan, Request, Rows, plan};
use vm::BLOCK;
use vm::job::words_of;
use vm::memory::{Launch, Layout, column_stride};
use vm::record::{Terms, Totals};

use crate::backend::{Backend, Buffers};
use crate::buffer::{Buffer, BufferView};
use crate::pool::{Cached, Workspace};
use crate::work::Work;
use crate::{EngineError, Resident, Result, Runtime, Watch};

/// A rough count of the words that planning one node of one row takes.
const NODE_WORDS: usize = 8;

/// However much memory there is, a table stays far below what its 32-bit places can reach.
const TABLE_WORDS: usize = 1 << 27;

/// Tables this small are let through under any limit, so that a refusal can name the true need.
const SMALL_TABLE: usize = 1 << 22;

/// The most series that an arena keeps for later calls. Noting each costs a little planning.
const MEMO_SERIES: u32 = 4096;

/// The part of the engine's memory that a call runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArenaSlot {
    Main,
    /// A small one, for the rows that start while the rest are being planned.
    First(usize),
    /// The main one, with an arena small enough to be handed over as the result.
    Result,
}

/// A GPU starts on two small batches while the host plans the rest. Each has one part in this many
/// of the rows and the memory, so that running it takes about as long as planning the next.
pub const FIRST_BATCHES: [usize; 2] = [16, 4];

/// A planned batch, with memory to run in.
pub struct Run<'a> {
    engine: &'a Runtime,
    resident: &'a Resident,
    space: &'a mut Workspace,
    pub plan: &'a Plan,
    pub(super) layout: Layout,
    slot: ArenaSlot,
    /// Its place among all the rows of the call.
    pub rows: Range<usize>,
}

/// The rows at `range` of all those in `batch`.
pub fn cut<'a>(batch: &[Rows<'a>], range: &Range<usize>) -> Vec<Rows<'a>> {
    let mut first = 0;
    let parts = batch.iter().filter_map(|rows| {
        let (start, end) = (range.start.max(first), range.end.min(first + rows.count));
        first += rows.count;
        (start < end).then(|| rows.part(start + rows.count - first, end - start))
    });
    parts.collect()
}

impl Runtime {
    /// Plans all the rows, as many at a time as fit, and hands each batch to `work`.
    pub(super) fn in_batches(
        &self,
        resident: &Resident,
        batch: &[Rows],
        request: Request,
        slot: ArenaSlot,
        work: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        if !self.owns(&resident.buffer) {
            return Err(EngineError::System("the bars were uploaded to another engine".into()));
        }
        if !(1..=resident.len).contains(&(request.bars as usize)) {
            let (found, bars) = (request.bars, resident.len);
            return Err(EngineError::System(format!("expected 1 to {bars} bars, found {found}")));
        }
        let timeline = self.gather(resident, batch, &request)?;
        let request = Request { timeline: &timeline, ..request };
        self.in_workspace(slot, |space| self.batches(space, resident, batch, request, slot, work))
    }

    /// The words that a call may work in.
    fn words(&self, slot: ArenaSlot) -> usize {
        let all = self.limit().saturating_sub(self.meter().held.get()).max(self.limit() / 4);
        let firsts = FIRST_BATCHES
            .map(|share| if self.has_first_batches() { all / share as u64 } else { 0 });
        let own = match slot {
            ArenaSlot::First(batch) => firsts[batch],
            ArenaSlot::Main | ArenaSlot::Result => all - firsts.iter().sum::<u64>(),
        };
        own.min(u32::MAX.into()) as usize
    }

    /// Only a GPU is busy while the host plans, and only with this much memory is a share worth it.
    pub(super) fn has_first_batches(&self) -> bool {
        matches!(self.backend, Backend::Gpu(_)) && self.limits.memory >= Some(1 << 32)
    }

    fn batches(
        &self,
        space: &mut Workspace,
        resident: &Resident,
        batch: &[Rows],
        mut request: Request,
        slot: ArenaSlot,
        mut work: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        // Work on longer bars runs while the plan that reads it waits, so each has half.
        let calls =
            1 + usize::from(resident.derived.is_inner() || request.timeline.has_longer_bars());
        let memory = self.limits.memory.unwrap_or(u64::MAX);
        let limit = self.words(slot) / calls;
        request.table_words = (limit / 2).clamp(SMALL_TABLE, TABLE_WORDS);

        let rows: usize = batch.iter().map(|rows| rows.count).sum();
        let nodes = batch.iter().map(|rows| rows.graph.ids().len()).max().unwrap_or(0);
        let (mut done, mut take) =
            (0, (limit.min(TABLE_WORDS) / (NODE_WORDS * nodes.max(1))).max(1));
        while done < rows {
            let range = done..rows.min(done + take);
            let of = (resident.id, request.bars);
            let cached = space.cached.take().filter(|cached| cached.of == of);
            let before = cached.as_ref().map(|cached| cached.layout);
            let notes = request.shortcuts.recall && slot != ArenaSlot::Result;
            let fresh = || Memo::new(if notes { MEMO_SERIES } else { 0 });
            let (spare, memo) =
                (std::mem::take(&mut space.spare), cached.map_or_else(fresh, |cached| cached.memo));
            let planned = plan(&cut(batch, &range), &request, spare, memo);
            let least = |plan: &Plan| plan.arena_words(plan.tile(BLOCK)) + plan.table.len() as u64;
            let needed = planned.as_ref().map_or(2 * limit as u64, least);
            let Some(plan) = planned.filter(|_| needed <= limit as u64) else {
                if before.is_some() {
                    continue;
                }
                if range.len() == 1 {
                    let needed = needed * calls as u64;
                    let needed = 4 * needed + (4 * self.meter().held.get()).min(12 * needed);
                    return Err(EngineError::MemoryLimit { needed, limit: memory });
                }
                take = ((range.len() as u64 * limit as u64 / needed) as usize * 3 / 4).max(1);
                continue;
            };
            let layout = self.layout(&plan, (limit - plan.table.len()) as u64, &request);
            // Making the series again is quicker than moving them to a larger arena.
            let shape = |layout: Layout| (layout.series_history, layout.series_stride);
            if before.is_some_and(|before| {
                shape(before) != shape(layout) || !space.holds(&plan, &layout, limit)
            }) {
                space.spare = plan.table;
                continue;
            }
            done = range.end;
            self.prepare(space, &plan, &layout, limit, slot)?;
            self.meter().recalled.add(plan.memo.recalled as usize);
            let mut run =
                Run { engine: self, resident, space, plan: &plan, layout, slot, rows: range };
            work(&mut run)?;
            if run.is_one_tile() && space.arena.is_some() && plan.memo.count() > 0 {
                space.cached = Some(Cached { memo: plan.memo, of, layout });
            }
            space.spare = plan.table;
        }
        Ok(())
    }

    /// The layout of the best tile that fits `words`, which the smallest does.
    fn layout(&self, plan: &Plan, words: u64, request: &Request) -> Layout {
        let wanted = self.limits.tile_bars.unwrap_or_else(|| self.backend.tile(plan));
        let wanted = wanted.min(request.longest_tile);
        let least = plan.tile(BLOCK);
        let fixed = plan.arena_words(least);
        // The arena is rounded up to a chunk, hence the margin.
        let block = plan.arena_words(least + BLOCK) - fixed + u64::from(vm::CHUNK);
        let largest = u64::from(least) + (words - fixed) / block * u64::from(BLOCK);
        let tile = plan.tile(u64::from(wanted).min(largest) as u32);
        // Tiles of equal size, so that the last is not a sliver.
        let even = plan.tile(plan.bars.div_ceil(plan.bars.div_ceil(tile)));
        plan.layout(even).expect("the limit keeps an arena addressable")
    }
}

impl Run<'_> {
    /// Runs every tile. `after` may read the arena between them, and is given the tile's bars.
    pub fn tiles(
        &mut self,
        terms: &Terms,
        watch: &dyn Watch,
        mut after: impl FnMut(&Self, Range<u32>) -> Result<()>,
    ) -> Result<()> {
        self.each_tile(terms, watch, |run, steps, bars| {
            // SAFETY: they are the plan's own steps, in order.
            unsafe { run.launch(steps, watch) }?;
            after(run, bars)
        })
    }

    /// Feeds each tile in turn, and hands its steps and its bars to `work`.
    pub(super) fn each_tile(
        &mut self,
        terms: &Terms,
        watch: &dyn Watch,
        mut work: impl FnMut(&mut Self, &[Work], Range<u32>) -> Result<()>,
    ) -> Result<()> {
        let (layout, bars) = (self.layout, self.plan.bars);
        let (engine, resident, plan, slot) = (self.engine, self.resident, self.plan, self.slot);
        engine.run_longer(resident, (plan, layout), self.arena_mut(), slot, watch)?;
        let feeds = engine.feeds(resident, plan)?;
        for start in (0..bars).step_by((layout.series_stride - layout.series_history) as usize) {
            if watch.cancelled() {
                return Err(EngineError::Cancelled);
            }
            let end = bars.min(start + layout.series_stride - layout.series_history);
            let launch = Launch {
                terms: Terms { to: bars, ..*terms },
                layout,
                column_stride: column_stride(resident.len as u32),
                table_words: self.plan.table.len() as u32,
                start,
                end: end.next_multiple_of(BLOCK),
                resume: start,
                pause: end.next_multiple_of(BLOCK),
                jobs: 0,
                job_count: 0,
            };
            engine.feed(&feeds, &launch, self.arena_mut())?;
            let steps: Vec<_> =
                plan.steps_at(start).map(|step| Work::new(plan, step, launch)).collect();
            work(self, &steps, start..end)?;
            watch.advance(self.rows.len() as f64 * f64::from(end - start) / f64::from(bars));
        }
        Ok(())
    }

    /// # Safety
    /// Every earlier step of the plan must have run on this tile, and all of them on earlier tiles.
    pub(super) unsafe fn launch(&mut self, steps: &[Work], watch: &dyn Watch) -> Result<()> {
        let Workspace { arena: Some(arena), table: Some(table), .. } = &mut self.space else {
            unreachable!("the workspace is prepared");
        };
        let (table, bars) = ((&self.plan.table[..], &*table), &**self.resident.buffer);
        // SAFETY: the workspace and the layout were made for this plan, whose bars are all
        // resident. The order is the caller's promise.
        unsafe { self.engine.run_steps(steps, Buffers { arena, table, bars }, watch) }
    }

    /// Copies words of the arena to a place that does not overlap them.
    pub(super) fn copy_within(&mut self, from: Range<usize>, to: usize) -> Result<()> {
        assert!(to >= from.end || to + from.len() <= from.start, "the places are apart");
        let words = self.arena().view().shaped(from.start, 1, from.len(), from.len()).region();
        // SAFETY: both are in this engine's arena, and the copy writes none of what it reads.
        unsafe { self.engine.copy(BufferView::foreign(words), self.arena_mut(), to, 0) }
    }

    pub(super) fn is_one_tile(&self) -> bool {
        self.layout.series_stride - self.layout.series_history >= self.plan.bars
    }

    pub(super) fn arena(&self) -> &Buffer {
        self.space.arena.as_ref().expect("a prepared workspace has an arena")
    }

    fn arena_mut(&mut self) -> &mut Buffer {
        self.space.arena.as_mut().expect("a prepared workspace has an arena")
    }

    pub(super) fn take_arena(&mut self) -> Buffer {
        self.space.arena.take().expect("a prepared workspace has an arena")
    }

    fn read<T: bytemuck::Pod>(&self, at: usize, values: &mut [T]) -> Result<()> {
        self.arena().read(at, bytemuck::cast_slice_mut(values))
    }

    pub(super) fn totals_view(&self) -> BufferView<'_> {
        let words = self.rows.len() * words_of::<Totals>() as usize;
        self.arena().view().shaped(self.layout.totals as usize, 1, words, words)
    }

    /// Reads from a series, starting so many bars into the tile.
    pub fn series(&self, id: u32, offset: u32, values: &mut [f32]) -> Result<()> {
        self.scratch(id, self.layout.series_history + offset, values)
    }

    /// Reads from series that a kernel used as one stretch of words.
    pub fn scratch<T: bytemuck::Pod>(&self, id: u32, offset: u32, values: &mut [T]) -> Result<()> {
        self.read((id * self.layout.series_stride + offset) as usize, values)
    }

    /// Reads one row's totals, once its last tile has run.
    pub(super) fn totals_of(&self, row: usize) -> Result<Totals> {
        let (mut totals, words) = ([Totals::default()], words_of::<Totals>() as usize);
        self.read(self.layout.totals as usize + row * words, &mut totals)?;
        Ok(totals[0])
    }

    /// Reads the rows' totals, once all tiles have run.
    pub fn totals(&self, totals: &mut [Totals]) -> Result<()> {
        self.read(self.layout.totals as usize, totals)
    }
}
