//! Cuts rows into batches and bars into tiles that fit the memory limit.

use std::ops::Range;
use std::sync::PoisonError;

use dsl::plan::{Plan, Request, Rows, plan};
use vm::PAGE;
use vm::memory::{Launch, Layout, column_stride};
use vm::record::{Terms, Totals};

use super::backend::{Backend, Store, Workspace};
use super::{EngineError, Resident, Result, Staged, Watch};

/// A rough count of the words that planning one node of one row takes.
const NODE_WORDS: usize = 8;

/// However much memory there is, a table stays far below what its 32-bit places can reach.
const TABLE_WORDS: usize = 1 << 27;

/// Tables this small are let through under any limit, so that a refusal can name the true need.
const SMALL_TABLE: usize = 1 << 22;

/// The part of the engine's memory that a call runs in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    Main,
    /// A small one, for the rows that start while the rest are being planned.
    Lead,
}

/// The lead's share of the rows and of the memory is one in this many.
pub const LEAD: usize = 6;

/// A planned batch, with memory to run in.
pub struct Run<'a> {
    engine: &'a Staged,
    resident: &'a Resident,
    space: &'a mut Workspace,
    pub plan: &'a Plan,
    layout: Layout,
    room: Room,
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

impl Staged {
    /// Plans all the rows, as many at a time as fit, and hands each batch to `work`.
    pub(super) fn in_batches(
        &self,
        resident: &Resident,
        batch: &[Rows],
        request: Request,
        room: Room,
        work: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        if !(1..=resident.bars.len()).contains(&(request.bars as usize)) {
            let (found, bars) = (request.bars, resident.bars.len());
            return Err(EngineError::System(format!("expected 1 to {bars} bars, found {found}")));
        }
        let timeline = resident.timeline(batch, &request)?;
        let request = Request { timeline: &timeline, ..request };
        let idle = || self.idle[room as usize].lock().unwrap_or_else(PoisonError::into_inner);
        let mut space = idle().pop().unwrap_or_default();
        let outcome = self.batches(&mut space, resident, batch, request, room, work);
        idle().push(space);
        outcome
    }

    /// The words that a call may work in.
    fn words(&self, resident: &Resident, room: Room) -> usize {
        let memory = self.limits.memory.unwrap_or(u64::MAX);
        let all = (memory / 4).saturating_sub(resident.store.words() as u64).max(memory / 16);
        let lead = if self.has_lead() { all / LEAD as u64 } else { 0 };
        (if room == Room::Lead { lead } else { all - lead }).min(u32::MAX.into()) as usize
    }

    /// Only a GPU is busy while the host plans, and only with this much memory is a share worth it.
    pub(super) fn has_lead(&self) -> bool {
        matches!(self.backend, Backend::Gpu(_)) && self.limits.memory >= Some(1 << 32)
    }

    fn batches(
        &self,
        space: &mut Workspace,
        resident: &Resident,
        batch: &[Rows],
        mut request: Request,
        room: Room,
        mut work: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        // Work on longer bars runs while the plan that reads it waits, so each has half.
        let calls = 1 + usize::from(resident.derived.inner || request.timeline.has_longer_bars());
        let memory = self.limits.memory.unwrap_or(u64::MAX);
        let limit = self.words(resident, room) / calls;
        request.table_words = (limit / 2).clamp(SMALL_TABLE, TABLE_WORDS);

        let rows: usize = batch.iter().map(|rows| rows.count).sum();
        let nodes = batch.iter().map(|rows| rows.graph.ids().len()).max().unwrap_or(0);
        let (mut done, mut take) =
            (0, (limit.min(TABLE_WORDS) / (NODE_WORDS * nodes.max(1))).max(1));
        while done < rows {
            let range = done..rows.min(done + take);
            let planned = plan(&cut(batch, &range), &request, std::mem::take(&mut space.spare));
            let least = |plan: &Plan| plan.arena_words(plan.tile(PAGE)) + plan.table.len() as u64;
            let needed = planned.as_ref().map_or(2 * limit as u64, least);
            let Some(plan) = planned.filter(|_| needed <= limit as u64) else {
                if range.len() == 1 {
                    let needed = needed * calls as u64;
                    let needed = 4 * needed + (4 * resident.store.words() as u64).min(12 * needed);
                    return Err(EngineError::MemoryLimit { needed, limit: memory });
                }
                take = ((range.len() as u64 * limit as u64 / needed) as usize * 3 / 4).max(1);
                continue;
            };
            done = range.end;
            let layout = self.layout(&plan, (limit - plan.table.len()) as u64);
            self.backend.prepare(space, &plan, layout.words as usize, limit)?;
            work(&mut Run {
                engine: self,
                resident,
                space,
                plan: &plan,
                layout,
                room,
                rows: range,
            })?;
            space.spare = plan.table;
        }
        Ok(())
    }

    /// The layout of the best tile that fits `words`, which the smallest does.
    fn layout(&self, plan: &Plan, words: u64) -> Layout {
        let wanted = self.limits.tile_bars.unwrap_or_else(|| self.backend.tile(plan));
        let least = plan.tile(PAGE);
        let fixed = plan.arena_words(least);
        // The arena is rounded up to a word of lanes, hence the margin.
        let page = plan.arena_words(least + PAGE) - fixed + u64::from(vm::WORD);
        let largest = u64::from(least) + (words - fixed) / page * u64::from(PAGE);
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
        let (layout, bars) = (self.layout, self.plan.bars);
        let (engine, resident, plan, room) = (self.engine, self.resident, self.plan, self.room);
        engine.run_longer(resident, (plan, layout), self.arena(), room, watch)?;
        let feeds = resident.feeds(plan)?;
        for start in (0..bars).step_by((layout.series_stride - layout.series_history) as usize) {
            if watch.cancelled() {
                return Err(EngineError::Cancelled);
            }
            let end = bars.min(start + layout.series_stride - layout.series_history);
            let launch = Launch {
                terms: Terms { to: bars, ..*terms },
                layout,
                column_stride: column_stride(self.resident.bars.len() as u32),
                table_words: self.plan.table.len() as u32,
                start,
                end: end.next_multiple_of(PAGE),
                jobs: 0,
                job_count: 0,
            };
            feeds.write(&launch, self.arena())?;
            // SAFETY: the workspace and the layout were made for this plan, whose bars are all
            // resident, and the tiles go in order.
            unsafe {
                self.engine.run_tile(self.plan, self.space, &self.resident.store, launch, watch)
            }?;
            after(self, start..end)?;
            watch.advance(self.rows.len() as f64 * f64::from(end - start) / f64::from(bars));
        }
        Ok(())
    }

    fn arena(&mut self) -> &mut Store {
        self.space.arena.as_mut().expect("a prepared workspace has an arena")
    }

    fn read<T: bytemuck::Pod>(&self, at: usize, values: &mut [T]) -> Result<()> {
        let arena = self.space.arena.as_ref().expect("a prepared workspace has an arena");
        arena.read(at, bytemuck::cast_slice_mut(values))
    }

    /// Reads from a series, starting so many bars into the tile.
    pub fn series(&self, id: u32, offset: u32, values: &mut [f32]) -> Result<()> {
        self.scratch(id, self.layout.series_history + offset, values)
    }

    /// Copies the tile's first `bars` of each series to its place in another arena.
    pub fn copy_series(
        &self,
        places: impl Iterator<Item = (u32, usize)>,
        bars: usize,
        to: &mut Store,
    ) -> Result<()> {
        let arena = self.space.arena.as_ref().expect("a prepared workspace has an arena");
        let start = |id| (id * self.layout.series_stride + self.layout.series_history) as usize;
        to.copy(arena, places.map(|(id, at)| (start(id), at)), bars)
    }

    /// Reads from series that a kernel used as one stretch of words.
    pub fn scratch<T: bytemuck::Pod>(&self, id: u32, offset: u32, values: &mut [T]) -> Result<()> {
        self.read((id * self.layout.series_stride + offset) as usize, values)
    }

    /// Reads the rows' totals, once all tiles have run.
    pub fn totals(&self, totals: &mut [Totals]) -> Result<()> {
        self.read(self.layout.totals as usize, totals)
    }
}
