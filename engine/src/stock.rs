//! An engine's memory: what is in use, what waits to be used again, and the limit on it all.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dsl::plan::{Memo, Plan};
use vm::memory::Layout;

use crate::backend::Backend;
use crate::batch::{LEADS, Room};
use crate::store::{Meter, Store};
use crate::{EngineError, Result, Runtime};

/// How many freed stores wait for a use.
const SPARES: usize = 8;
/// The most words that an arena gets on top of its need, for the series of later calls.
const MEMO_WORDS: usize = 1 << 27;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Stock {
    meter: Arc<Meter>,
    /// The oldest first.
    spares: Mutex<Vec<Store>>,
    /// The memory of finished calls, in the main room and in each lead.
    idle: [Mutex<Vec<Workspace>>; 1 + LEADS.len()],
}

/// The memory of one call. The CPU reads the plan's own table.
#[derive(Default)]
pub struct Workspace {
    pub arena: Option<Store>,
    pub table: Option<Store>,
    /// What the last table was planned in.
    pub spare: Vec<u32>,
    pub left: Option<Left>,
}

/// The series that the last call left whole in the arena.
pub struct Left {
    pub memo: Memo,
    /// The resident bars, and how many of them.
    pub of: (u64, u32),
    pub layout: Layout,
}

/// A store of bars or results. Work has that much less memory until it is dropped.
pub struct Held {
    store: Option<Store>,
    stock: Arc<Stock>,
}

impl Deref for Held {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store.as_ref().expect("only dropping takes it")
    }
}

impl DerefMut for Held {
    fn deref_mut(&mut self) -> &mut Store {
        self.store.as_mut().expect("only dropping takes it")
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.stock.meter.held.sub(self.words());
        let mut spares = lock(&self.stock.spares);
        spares.extend(self.store.take());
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

fn words(store: &Option<Store>) -> usize {
    store.as_ref().map_or(0, Store::words)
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
        &self.stock.meter
    }

    /// The limit, in words.
    pub(super) fn limit(&self) -> u64 {
        self.limits.memory.unwrap_or(u64::MAX) / 4
    }

    pub(super) fn in_workspace<T>(&self, room: Room, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let idle = &self.stock.idle[if let Room::Lead(lead) = room { 1 + lead } else { 0 }];
        let mut space = lock(idle).pop().unwrap_or_default();
        let outcome = work(&mut space);
        lock(idle).push(space);
        outcome
    }

    /// Makes the next calls work out every series afresh.
    pub fn forget(&self) {
        for idle in &self.stock.idle {
            lock(idle).iter_mut().for_each(|space| space.left = None);
        }
    }

    /// Frees all that no call, bars or result is using.
    pub fn release(&self) {
        lock(&self.stock.spares).clear();
        self.stock.idle.iter().for_each(|idle| lock(idle).clear());
    }

    /// A store of `least` to `most` words, or if it is new, of `wanted`. It may hold anything.
    fn take(&self, least: usize, wanted: usize, most: usize) -> Result<Store> {
        let mut spares = lock(&self.stock.spares);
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
        match Store::zeroed(&self.backend, wanted, &self.stock.meter) {
            Err(EngineError::OutOfMemory(_)) => {
                self.release();
                Store::zeroed(&self.backend, least, &self.stock.meter)
            }
            taken => taken,
        }
    }

    /// A store that the limit never refuses, as for bars.
    pub(super) fn hold(&self, words: usize) -> Result<Held> {
        Ok(self.keep(self.take(words, words, words + words / 4 + 1024)?))
    }

    pub(super) fn owns(&self, held: &Held) -> bool {
        Arc::ptr_eq(&held.stock, &self.stock)
    }

    pub(super) fn keep(&self, store: Store) -> Held {
        self.meter().held.add(store.words());
        Held { store: Some(store), stock: self.stock.clone() }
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

    /// A store for a result.
    pub(super) fn hold_result(&self, words: usize) -> Result<Held> {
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
        room: Room,
    ) -> Result<()> {
        let arena = layout.words as usize;
        let table = if matches!(self.backend, Backend::Gpu(_)) { plan.table.len() } else { 0 };
        if words(&space.arena).max(arena) + words(&space.table).max(plan.table.len()) > limit {
            *space = Workspace::default();
        }
        let recalls = plan.memo.recalled > 0;
        if room == Room::Result && !recalls && words(&space.arena) > arena + arena / 2 {
            // It waits among the spares for the next sweep.
            drop(space.arena.take().map(|store| self.keep(store)));
            space.left = None;
        }
        // Some room to spare, since the batches of a sweep differ a little, and its series stay.
        let spare = (limit - arena - plan.table.len()) / 2;
        let memo = plan.memo.count() as usize * layout.series_stride as usize;
        let memo = if plan.rows > 0 { memo.min(MEMO_WORDS) } else { 0 };
        // A sweep makes do with any arena that the limit allows.
        let loose = if room == Room::Result { 0 } else { spare };
        let needs = [(&mut space.arena, arena, memo, loose), (&mut space.table, table, 0, 0)];
        for (store, least, more, loose) in needs {
            if store.is_none() || words(store) < least {
                *store = None;
                let wanted = least + spare.min(least / 8 + more);
                *store = Some(self.take(least, wanted, wanted.max(least + loose))?);
            }
        }
        space.table.as_mut().map_or(Ok(()), |store| store.write_table(&plan.table[..table]))
    }
}
