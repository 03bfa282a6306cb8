//! An engine's memory pool: buffers in use, freed ones kept for reuse, and the limit on them all.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dsl::plan::{Memo, Plan};
use vm::memory::Layout;

use crate::backend::Backend;
use crate::batch::{ArenaSlot, FIRST_BATCHES};
use crate::buffer::{Buffer, Meter};
use crate::{EngineError, Result, Runtime};

/// How many freed buffers wait for a use.
const SPARES: usize = 8;
/// The most words that an arena gets on top of its need, for the series of later calls.
const MEMO_WORDS: usize = 1 << 27;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct MemoryPool {
    meter: Arc<Meter>,
    /// The oldest first.
    spares: Mutex<Vec<Buffer>>,
    /// The memory of finished calls, in the main slot and in that of each first batch.
    idle: [Mutex<Vec<Workspace>>; 1 + FIRST_BATCHES.len()],
}

/// The memory of one call. The CPU reads the plan's own table.
#[derive(Default)]
pub struct Workspace {
    pub arena: Option<Buffer>,
    pub table: Option<Buffer>,
    /// What the last table was planned in.
    pub spare: Vec<u32>,
    pub cached: Option<Cached>,
}

/// The series that the last call left whole in the arena.
pub struct Cached {
    pub memo: Memo,
    /// The resident bars, and how many of them.
    pub of: (u64, u32),
    pub layout: Layout,
}

/// A buffer of bars or results. It counts toward the limit, and returns to the pool when dropped.
pub struct PooledBuffer {
    buffer: Option<Buffer>,
    pool: Arc<MemoryPool>,
}

impl Deref for PooledBuffer {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        self.buffer.as_ref().expect("only dropping takes it")
    }
}

impl DerefMut for PooledBuffer {
    fn deref_mut(&mut self) -> &mut Buffer {
        self.buffer.as_mut().expect("only dropping takes it")
    }
}

impl Drop for PooledBuffer {
    fn drop(&mut self) {
        self.pool.meter.held.sub(self.words());
        let mut spares = lock(&self.pool.spares);
        spares.extend(self.buffer.take());
        if spares.len() > SPARES {
            spares.remove(0);
        }
    }
}

/// Words that are kept from work, for a result that is yet to be allocated.
pub struct Reserved<'a>(&'a Meter, usize);

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.0.held.sub(self.1);
    }
}

fn words(buffer: &Option<Buffer>) -> usize {
    buffer.as_ref().map_or(0, Buffer::words)
}

impl Workspace {
    /// Whether it can run a plan within `limit` words, and keep its arena.
    pub fn holds(&self, plan: &Plan, layout: &Layout, limit: usize) -> bool {
        let arena = words(&self.arena);
        arena >= layout.words as usize && arena + words(&self.table).max(plan.table.len()) <= limit
    }
}

impl Runtime {
    pub fn meter(&self) -> &Meter {
        &self.pool.meter
    }

    /// The limit, in words.
    pub(super) fn limit(&self) -> u64 {
        self.limits.memory.unwrap_or(u64::MAX) / 4
    }

    pub(super) fn in_workspace<T>(
        &self,
        slot: ArenaSlot,
        work: impl FnOnce(&mut Workspace) -> T,
    ) -> T {
        let idle = &self.pool.idle[if let ArenaSlot::First(batch) = slot { 1 + batch } else { 0 }];
        let mut space = lock(idle).pop().unwrap_or_default();
        let outcome = work(&mut space);
        lock(idle).push(space);
        outcome
    }

    /// Makes the next calls work out every series afresh.
    pub fn forget(&self) {
        for idle in &self.pool.idle {
            lock(idle).iter_mut().for_each(|space| space.cached = None);
        }
    }

    /// Frees all that no call, bars or result is using.
    pub fn release(&self) {
        lock(&self.pool.spares).clear();
        self.pool.idle.iter().for_each(|idle| lock(idle).clear());
    }

    /// A buffer of `least` to `most` words, or if it is new, of `wanted`. It may hold anything.
    fn take(&self, least: usize, wanted: usize, most: usize) -> Result<Buffer> {
        let mut spares = lock(&self.pool.spares);
        let fitting = (0..spares.len()).filter(|&at| (least..=most).contains(&spares[at].words()));
        if let Some(at) = fitting.min_by_key(|&at| spares[at].words()) {
            return Ok(spares.remove(at));
        }
        let is_tight = || self.meter().allocated.get() + wanted as u64 > self.limit();
        if is_tight() {
            spares.clear();
        }
        drop(spares);
        if is_tight() {
            self.release();
        }
        match Buffer::zeroed(&self.backend, wanted, &self.pool.meter) {
            Err(EngineError::OutOfMemory(_)) => {
                self.release();
                Buffer::zeroed(&self.backend, least, &self.pool.meter)
            }
            taken => taken,
        }
    }

    /// A buffer that the limit never refuses, as for bars.
    pub(super) fn hold(&self, words: usize) -> Result<PooledBuffer> {
        Ok(self.keep(self.take(words, words, words + words / 4 + 1024)?))
    }

    pub(super) fn owns(&self, held: &PooledBuffer) -> bool {
        Arc::ptr_eq(&held.pool, &self.pool)
    }

    pub(super) fn keep(&self, buffer: Buffer) -> PooledBuffer {
        self.meter().held.add(buffer.words());
        PooledBuffer { buffer: Some(buffer), pool: self.pool.clone() }
    }

    /// Sets words aside for a result, if a quarter of the memory is still left for work.
    pub(super) fn reserve(&self, words: usize) -> Result<Reserved<'_>> {
        let (held, room) = (self.meter().held.get(), self.limit() - self.limit() / 4);
        if held.saturating_add(words as u64) > room {
            let megabytes = |words: u64| words as f64 * 4e-6;
            return Err(EngineError::OutOfMemory(format!(
                "{:.1} MB more do not fit in the engine's memory: bars and results may take {:.1} \
                 MB of it, and take {:.1} MB now; drop some results, or raise the memory limit",
                megabytes(words as u64),
                megabytes(room),
                megabytes(held)
            )));
        }
        self.meter().held.add(words);
        Ok(Reserved(self.meter(), words))
    }

    /// A buffer for a result.
    pub(super) fn hold_result(&self, words: usize) -> Result<PooledBuffer> {
        let _reserved = self.reserve(words)?;
        self.hold(words)
    }

    /// Makes a workspace fit a plan, within `limit` words, and puts the plan's table in it.
    pub(super) fn prepare(
        &self,
        space: &mut Workspace,
        plan: &Plan,
        layout: &Layout,
        limit: usize,
        slot: ArenaSlot,
    ) -> Result<()> {
        let arena = layout.words as usize;
        let table = if matches!(self.backend, Backend::Gpu(_)) { plan.table.len() } else { 0 };
        if words(&space.arena).max(arena) + words(&space.table).max(plan.table.len()) > limit {
            *space = Workspace::default();
        }
        let recalls = plan.memo.recalled > 0;
        if slot == ArenaSlot::Result && !recalls && words(&space.arena) > arena + arena / 2 {
            // Too large to hand over as the result, so it goes back to the pool.
            drop(space.arena.take().map(|buffer| self.keep(buffer)));
            space.cached = None;
        }
        // Allocate a little extra: batches differ in size, and cached series accumulate.
        let spare = (limit - arena - plan.table.len()) / 2;
        let memo = plan.memo.count() as usize * layout.series_stride as usize;
        let memo = if plan.rows > 0 { memo.min(MEMO_WORDS) } else { 0 };
        // A sweep makes do with any arena that the limit allows.
        let loose = if slot == ArenaSlot::Result { 0 } else { spare };
        let needs = [(&mut space.arena, arena, memo, loose), (&mut space.table, table, 0, 0)];
        for (buffer, least, more, loose) in needs {
            if buffer.is_none() || words(buffer) < least {
                *buffer = None;
                let wanted = least + spare.min(least / 8 + more);
                *buffer = Some(self.take(least, wanted, wanted.max(least + loose))?);
            }
        }
        space.table.as_mut().map_or(Ok(()), |buffer| buffer.write_table(&plan.table[..table]))
    }
}
