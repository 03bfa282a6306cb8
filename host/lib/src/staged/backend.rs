//! Where the CPU and a GPU differ: their memory, and how a step runs.

use dsl::plan::{Plan, Step};
use vm::cpu::Instructions;
use vm::memory::Launch;

use super::cpu::{self, Words};
use super::{EngineError, Result, Staged, Watch, gpu as on_gpu};

pub enum Backend {
    Cpu(Instructions),
    Gpu(gpu::Device),
}

/// Words in a backend's memory.
pub enum Store {
    Cpu(Words),
    Gpu(gpu::Buffer),
}

/// The memory of one call. The CPU reads the plan's own table.
#[derive(Default)]
pub struct Workspace {
    pub arena: Option<Store>,
    pub table: Option<Store>,
    /// What the last table was planned in.
    pub spare: Vec<u32>,
}

impl Backend {
    /// The bytes to use when the user sets no limit.
    pub fn safe_memory(&self) -> Result<u64> {
        Ok(match self {
            Self::Cpu(_) => cpu::free_bytes() / 2,
            Self::Gpu(device) => device.free_bytes()? / 2,
        })
    }

    pub fn zeroed(&self, words: usize) -> Result<Store> {
        Ok(match self {
            Self::Cpu(_) => Store::Cpu(Words::zeroed(words)?),
            Self::Gpu(device) => Store::Gpu(device.zeroed(words)?),
        })
    }

    /// The size of tile that suits a plan, memory allowing.
    pub fn tile(&self, plan: &Plan) -> u32 {
        match self {
            Self::Cpu(_) => cpu::tile(plan),
            Self::Gpu(device) => on_gpu::tile(device, plan),
        }
    }

    /// Makes a workspace fit a plan, within `limit` words, and puts the plan's table in it.
    pub fn prepare(
        &self,
        space: &mut Workspace,
        plan: &Plan,
        arena: usize,
        limit: usize,
    ) -> Result<()> {
        let table = if matches!(self, Self::Gpu(_)) { plan.table.len() } else { 0 };
        let held = |store: &Option<Store>| store.as_ref().map_or(0, Store::words);
        if held(&space.arena).max(arena) + held(&space.table).max(plan.table.len()) > limit {
            *space = Workspace::default();
        }
        // Some room to spare, since the batches of a sweep differ a little.
        let spare = (limit - arena - plan.table.len()) / 2;
        for (store, words) in [(&mut space.arena, arena), (&mut space.table, table)] {
            if store.is_none() || held(store) < words {
                *store = None;
                *store = Some(self.zeroed(words + spare.min(words / 8))?);
            }
        }
        space.table.as_mut().map_or(Ok(()), |store| store.write(0, &plan.table[..table]))
    }
}

impl Store {
    pub fn words(&self) -> usize {
        match self {
            Self::Cpu(words) => words.len(),
            Self::Gpu(buffer) => buffer.words(),
        }
    }

    pub fn write(&mut self, at: usize, words: &[u32]) -> Result<()> {
        match self {
            Self::Cpu(own) => own[at..][..words.len()].copy_from_slice(words),
            Self::Gpu(buffer) => buffer.write(at, words)?,
        }
        Ok(())
    }

    /// Copies so many `words` for each pair of a place in `from` and a place here.
    pub fn copy(
        &mut self,
        from: &Self,
        places: impl Iterator<Item = (usize, usize)>,
        words: usize,
    ) -> Result<()> {
        match (self, from) {
            (Self::Cpu(own), Self::Cpu(from)) => places.for_each(|(start, at)| {
                own[at..][..words].copy_from_slice(&from[start..][..words])
            }),
            (Self::Gpu(own), Self::Gpu(from)) => own.copy(from, places, words)?,
            _ => return Err(EngineError::System("a copy stays on one engine".into())),
        }
        Ok(())
    }

    pub fn read(&self, at: usize, words: &mut [u32]) -> Result<()> {
        match self {
            Self::Cpu(own) => words.copy_from_slice(&own[at..][..words.len()]),
            Self::Gpu(buffer) => buffer.read(at, words)?,
        }
        Ok(())
    }
}

impl Staged {
    /// Runs a plan's steps on one tile, and waits for them.
    ///
    /// # Safety
    /// The workspace must be prepared for the plan, `launch` must have the plan's layout and the
    /// stride of `bars`, and the tiles before this one must have run.
    pub(super) unsafe fn run_tile(
        &self,
        plan: &Plan,
        space: &mut Workspace,
        bars: &Store,
        launch: Launch,
        watch: &dyn Watch,
    ) -> Result<()> {
        let of = |step: &Step| {
            (step.kernel, Launch { jobs: step.jobs, job_count: step.job_count, ..launch })
        };
        let steps: Vec<_> = plan.steps_at(launch.start).map(of).collect();
        match (&self.backend, &mut space.arena, &space.table, bars) {
            (Backend::Cpu(set), Some(Store::Cpu(arena)), _, Store::Cpu(bars)) => {
                self.install(|| {
                    // SAFETY: the caller's promise.
                    unsafe { cpu::run(*set, &steps, arena, &plan.table, bars, watch) }
                })
            }
            (
                Backend::Gpu(device),
                Some(Store::Gpu(arena)),
                Some(Store::Gpu(table)),
                Store::Gpu(bars),
            ) if device.owns(bars) => {
                // SAFETY: the caller's promise.
                unsafe { on_gpu::run(device, &steps, gpu::Buffers { arena, table, bars }) }
            }
            _ => Err(EngineError::System("the bars were uploaded to another engine".into())),
        }
    }
}
