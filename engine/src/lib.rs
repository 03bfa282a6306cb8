//! The runtime: plans batches of rows, and runs them tile by tile on the CPU or a GPU.

mod backend;
mod batch;
mod buffer;
mod compiled;
mod cpu;
mod follow;
mod gpu;
mod launches;
mod outside;
mod pool;
mod ranking;
mod resident;
mod series;
pub mod statement;
mod trace;
mod windows;
mod work;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use dsl::plan::{Request, Rows, Shortcuts, cause_of_stepping};
use vm::record::{Terms, Totals};

pub use ::cpu::Instructions;
pub use buffer::{BufferView, Meter};
pub use ranking::{KeptTotals, MAX_CELLS, MAX_KEPT_ROWS, SortBy};
pub use resident::Resident;
pub use series::{Matrix, SeriesBlock, Wanted};
pub use trace::Trace;

use backend::Backend;
use batch::{ArenaSlot, FIRST_BATCHES, Run, cut};
use pool::{MemoryPool, lock};

/// First batches compute shared series again, which only pays with this many rows. On few bars,
/// planning is a larger part of the time, so fewer rows are enough.
const MANY_ROWS: usize = 1 << 15;
const SOME_ROWS: usize = 1 << 13;
const FEW_BARS: u32 = 1 << 17;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    #[error("cancelled")]
    Cancelled,
    #[error(
        "one row of this needs {} MB of memory, and the limit is {:.1} MB",
        needed.div_ceil(1_000_000),
        *limit as f64 / 1e6
    )]
    MemoryLimit { needed: u64, limit: u64 },
    #[error("{0}")]
    OutOfMemory(String),
    #[error(transparent)]
    Gpu(::gpu::GpuError),
    #[error(transparent)]
    Unfit(#[from] dsl::timeline::Unfit),
    #[error("{0}")]
    System(String),
}

impl From<::gpu::GpuError> for EngineError {
    fn from(error: ::gpu::GpuError) -> Self {
        match error {
            ::gpu::GpuError::OutOfMemory { .. } => {
                Self::OutOfMemory(format!("{error}; try a lower memory limit"))
            }
            _ => Self::Gpu(error),
        }
    }
}

type Result<T, E = EngineError> = std::result::Result<T, E>;

/// What an engine may use. None of it changes a result.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub threads: Option<usize>,
    /// In bytes. Bars and results count toward it, up to three quarters of it.
    pub memory: Option<u64>,
    pub tile_bars: Option<u32>,
    pub shortcuts: Shortcuts,
    pub instructions: Option<Instructions>,
    /// Whether a GPU compiles stepped strategies, in place of doing so where that pays.
    pub compile: Option<bool>,
}

/// Follows and stops long work.
pub trait Watch: Sync {
    /// So many more rows' worth of work is done.
    fn advance(&self, rows: f64);
    fn cancelled(&self) -> bool;
}

impl Watch for () {
    fn advance(&self, _: f64) {}

    fn cancelled(&self) -> bool {
        false
    }
}

/// Passes on a cancellation, and counts no progress.
pub struct Silent<'a>(pub &'a dyn Watch);

impl Watch for Silent<'_> {
    fn advance(&self, _: f64) {}

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

pub struct Runtime {
    backend: Backend,
    threads: rayon::ThreadPool,
    limits: Limits,
    pool: Arc<MemoryPool>,
    compiled: compiled::Compiled,
}

impl Runtime {
    pub fn cpu(limits: &Limits) -> Result<Self> {
        Self::new(Backend::Cpu(limits.instructions.unwrap_or_else(Instructions::best)), limits)
    }

    pub fn gpu(device: usize, limits: &Limits) -> Result<Self> {
        Self::new(Backend::Gpu(::gpu::Device::open(device)?), limits)
    }

    fn new(backend: Backend, limits: &Limits) -> Result<Self> {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(limits.threads.unwrap_or(0)).build();
        let threads =
            threads.map_err(|error| EngineError::System(format!("starting threads: {error}")))?;
        let memory = Some(limits.memory.map_or_else(|| backend.safe_memory(), Ok)?);
        Ok(Self {
            backend,
            threads,
            limits: Limits { memory, ..limits.clone() },
            pool: Arc::default(),
            compiled: Default::default(),
        })
    }

    pub fn name(&self) -> String {
        match (&self.backend, self.threads.current_num_threads()) {
            (Backend::Cpu(set), 1) => format!("1 thread, {}", set.name()),
            (Backend::Cpu(set), threads) => format!("{threads} threads, {}", set.name()),
            (Backend::Gpu(device), _) => device.name().into(),
        }
    }

    /// Runs `work` in the engine's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    /// The rows worth giving to one call: enough to share series, and soon enough done that an
    /// interrupted sweep loses little.
    pub fn batch_rows(&self, bars: usize) -> usize {
        let (row_bars, least, most) = match self.backend {
            Backend::Cpu(_) => {
                ((self.threads.current_num_threads() as u64) << 31, 1 << 11, 1 << 16)
            }
            Backend::Gpu(_) => (1 << 35, 1 << 14, 1 << 17),
        };
        (row_bars / bars.max(1) as u64).clamp(least, most) as usize
    }

    /// How many large calls are worth running side by side. Each has working memory of its own.
    pub fn calls_at_once(&self) -> usize {
        match self.backend {
            Backend::Cpu(_) => 1,
            Backend::Gpu(_) => ((self.limit() / (2 * gpu::AMPLE)) as usize)
                .clamp(1, self.threads.current_num_threads()),
        }
    }

    /// The totals of every row of every strategy, in the order given.
    pub fn totals(
        &self,
        resident: &Resident,
        batch: &[Rows],
        terms: &Terms,
        watch: &dyn Watch,
    ) -> Result<Vec<Totals>> {
        let (rows, all) = (batch.iter().map(|rows| rows.count).sum(), Mutex::new(Vec::new()));
        self.trade(resident, batch, terms, watch, &|run, row| {
            // The first batch to finish sizes the vector, while the others are still at work.
            let mut all = lock(&all);
            all.resize(rows, Totals::default());
            run.totals(&mut all[row..][..run.rows.len()])
        })?;
        Ok(std::mem::take(&mut lock(&all)))
    }

    /// Runs every row. `done` is given each finished batch, and the number of its first row.
    fn trade(
        &self,
        resident: &Resident,
        batch: &[Rows],
        terms: &Terms,
        watch: &dyn Watch,
        done: &(dyn Fn(&Run, usize) -> Result<()> + Sync),
    ) -> Result<()> {
        let rows = batch.iter().map(|rows| rows.count).sum();
        let run = |rows: Range<usize>, slot| {
            let request = Request { trade: true, ..self.request(terms.to) };
            self.in_batches(resident, &cut(batch, &rows), request, slot, |run| {
                run.tiles(terms, watch, |_, _| Ok(()))?;
                done(run, rows.start + run.rows.start)
            })
        };
        let least = if terms.to <= FEW_BARS { SOME_ROWS } else { MANY_ROWS };
        // Stepped rows are quick to plan, and the more there are, the more alike a warp's can be.
        let steps = |rows: &Rows| cause_of_stepping(rows.graph, rows.rules).is_some();
        if !self.has_first_batches() || rows < least || batch.iter().any(steps) {
            return run(0..rows, ArenaSlot::Main);
        }
        let (mut first, mut batches) = (0, Vec::new());
        for (index, share) in FIRST_BATCHES.into_iter().enumerate() {
            batches.push((first..first + rows / share, ArenaSlot::First(index), Ok(())));
            first += rows / share;
        }
        self.threads.in_place_scope(|scope| {
            for (rows, slot, outcome) in &mut batches {
                scope.spawn(|_| *outcome = run(rows.clone(), *slot));
            }
            run(first..rows, ArenaSlot::Main)
        })?;
        batches.into_iter().try_for_each(|(rows, _, outcome)| match outcome {
            // One row may need more than a first batch's share.
            Err(EngineError::MemoryLimit { .. }) => run(rows, ArenaSlot::Main),
            outcome => outcome,
        })
    }

    fn request(&self, bars: u32) -> Request<'static> {
        let shortcuts = self.limits.shortcuts;
        Request {
            bars,
            trade: false,
            log: false,
            keep: &[],
            shortcuts,
            timeline: &dsl::timeline::UNKNOWN,
            table_words: 0,
            spare_accounts: 0,
            longest_tile: u32::MAX,
        }
    }
}
