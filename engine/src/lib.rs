//! The runtime: plans batches of rows, and runs them tile by tile on the CPU or a GPU.

mod backend;
mod batch;
mod chore;
mod cpu;
mod follow;
mod gpu;
mod outside;
mod ranking;
mod resident;
mod series;
mod stock;
mod store;
mod trace;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use dsl::plan::{Request, Rows, Shortcuts};
use vm::cpu::Instructions;
use vm::record::{Terms, Totals};

pub use ranking::{KeptTotals, MAX_CELLS, MAX_KEPT_ROWS, Merit};
pub use resident::Resident;
pub use series::{Matrix, SeriesBlock, Wanted};
pub use store::{Block, Meter};
pub use trace::Trace;

use backend::Backend;
use batch::{LEADS, Room, Run, cut};
use stock::{Stock, lock};

/// A lead repeats the shared series. That costs more than hiding the planning saves, unless there
/// are many rows. On few bars planning weighs more, so fewer rows are enough.
const MANY_ROWS: usize = 1 << 15;
const SOME_ROWS: usize = 1 << 13;
const FEW_BARS: u32 = 1 << 17;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    #[error("cancelled")]
    Cancelled,
    #[error(
        "one row of this needs {} MB of memory, and the limit is {:.1} MB; raise --memory, or \
         shorten the longest window",
        needed.div_ceil(1_000_000), *limit as f64 / 1e6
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
            ::gpu::GpuError::OutOfMemory { .. } => Self::OutOfMemory(error.to_string()),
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
    pool: rayon::ThreadPool,
    limits: Limits,
    stock: Arc<Stock>,
}

impl Runtime {
    pub fn cpu(limits: &Limits) -> Result<Self> {
        Self::new(Backend::Cpu(limits.instructions.unwrap_or_else(Instructions::best)), limits)
    }

    pub fn gpu(device: usize, limits: &Limits) -> Result<Self> {
        Self::new(Backend::Gpu(::gpu::Device::open(device)?), limits)
    }

    fn new(backend: Backend, limits: &Limits) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(limits.threads.unwrap_or(0)).build();
        let pool =
            pool.map_err(|error| EngineError::System(format!("starting threads: {error}")))?;
        let memory = Some(limits.memory.map_or_else(|| backend.safe_memory(), Ok)?);
        Ok(Self {
            backend,
            pool,
            limits: Limits { memory, ..limits.clone() },
            stock: Arc::default(),
        })
    }

    pub fn name(&self) -> String {
        match (&self.backend, self.pool.current_num_threads()) {
            (Backend::Cpu(set), 1) => format!("1 thread, {}", set.name()),
            (Backend::Cpu(set), threads) => format!("{threads} threads, {}", set.name()),
            (Backend::Gpu(device), _) => device.name().into(),
        }
    }

    /// Runs `work` in the engine's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// The rows worth giving to one call: enough to share series, and soon enough done that an
    /// interrupted sweep loses little.
    pub fn batch_rows(&self, bars: usize) -> usize {
        let (row_bars, least, most) = match self.backend {
            Backend::Cpu(_) => ((self.pool.current_num_threads() as u64) << 31, 1 << 11, 1 << 16),
            Backend::Gpu(_) => (1 << 35, 1 << 14, 1 << 17),
        };
        (row_bars / bars.max(1) as u64).clamp(least, most) as usize
    }

    /// How many large calls are worth running side by side. Each has working memory of its own.
    pub fn calls_at_once(&self) -> usize {
        match self.backend {
            Backend::Cpu(_) => 1,
            Backend::Gpu(_) => ((self.limit() / (2 * gpu::AMPLE)) as usize)
                .clamp(1, self.pool.current_num_threads()),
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
            // The first batch to finish makes the room, while the others are still at work.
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
        let run = |rows: Range<usize>, room| {
            let request = Request { trade: true, ..self.request(terms.to) };
            self.in_batches(resident, &cut(batch, &rows), request, room, |run| {
                run.tiles(terms, watch, |_, _| Ok(()))?;
                done(run, rows.start + run.rows.start)
            })
        };
        let least = if terms.to <= FEW_BARS { SOME_ROWS } else { MANY_ROWS };
        if !self.has_leads() || rows < least {
            return run(0..rows, Room::Main);
        }
        let (mut first, mut leads) = (0, Vec::new());
        for (lead, share) in LEADS.into_iter().enumerate() {
            leads.push((first..first + rows / share, Room::Lead(lead), Ok(())));
            first += rows / share;
        }
        self.pool.in_place_scope(|scope| {
            for (rows, room, outcome) in &mut leads {
                scope.spawn(|_| *outcome = run(rows.clone(), *room));
            }
            run(first..rows, Room::Main)
        })?;
        leads.into_iter().try_for_each(|(rows, _, outcome)| match outcome {
            // One row may need more than a lead's share.
            Err(EngineError::MemoryLimit { .. }) => run(rows, Room::Main),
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
        }
    }
}
