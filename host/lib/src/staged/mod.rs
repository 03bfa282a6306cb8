//! The staged engine: plans batches of rows, and runs them tile by tile on the CPU or a GPU.

mod backend;
mod batch;
mod cpu;
mod follow;
mod gpu;
mod outside;
mod series;
mod trace;

use std::sync::Mutex;

use dsl::plan::{Request, Rows, Shortcuts};
use vm::cpu::Instructions;
use vm::memory::column_stride;
use vm::record::{Terms, Totals};

pub use series::SeriesBlock;
pub use trace::Trace;

use crate::Bars;
use backend::{Backend, Store, Workspace};
use batch::{LEAD, Room, cut};

/// With fewer rows, a lead repeats more shared work than hiding the planning saves.
const LEAD_ROWS: usize = 1 << 15;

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
    #[error(transparent)]
    Gpu(#[from] ::gpu::GpuError),
    #[error(transparent)]
    Unfit(#[from] dsl::timeline::Unfit),
    #[error("{0}")]
    System(String),
}

type Result<T, E = EngineError> = std::result::Result<T, E>;

/// What an engine may use. None of it changes a result.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub threads: Option<usize>,
    /// In bytes. The bars count toward it, up to three quarters of it.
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

/// Bars where an engine's kernels can read them.
pub struct Resident {
    bars: Bars,
    store: Store,
    derived: outside::Derived,
}

pub struct Staged {
    backend: Backend,
    pool: rayon::ThreadPool,
    limits: Limits,
    /// The memory of finished calls, for the next to reuse, by [`Room`].
    idle: [Mutex<Vec<Workspace>>; 2],
}

impl Staged {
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
            idle: Default::default(),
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

    pub fn upload(&self, bars: &Bars) -> Result<Resident> {
        self.upload_over(None, bars)
    }

    /// Takes the memory of `old` if the bars have its shape: freeing a GPU's stalls the device.
    pub fn upload_over(&self, old: Option<Resident>, bars: &Bars) -> Result<Resident> {
        let shape = |bars: &Bars| (bars.len(), bars.volume().is_some());
        let spare = old.filter(|old| shape(&old.bars) == shape(bars)).map(|old| old.store);
        let stride = column_stride(bars.len() as u32) as usize;
        let prices = [bars.open(), bars.high(), bars.low(), bars.close()];
        let mut store =
            spare.map_or_else(|| self.backend.zeroed((prices.len() + 1) * stride), Ok)?;
        for (index, column) in prices.into_iter().chain(bars.volume()).enumerate() {
            let last = column.last().map_or(0, |value| value.to_bits());
            store.write(index * stride, bytemuck::cast_slice(column))?;
            store.write(index * stride + column.len(), &vec![last; stride - column.len()])?;
        }
        Ok(Resident { bars: bars.clone(), store, derived: Default::default() })
    }

    /// The totals of every row of every strategy, in the order given.
    pub fn totals(
        &self,
        resident: &Resident,
        batch: &[Rows],
        terms: &Terms,
        watch: &dyn Watch,
    ) -> Result<Vec<Totals>> {
        let rows = batch.iter().map(|rows| rows.count).sum();
        let mut totals = vec![Totals::default(); rows];
        let run = |first: usize, totals: &mut [Totals], room| {
            let request = Request { trade: true, ..self.request(terms.to) };
            self.in_batches(
                resident,
                &cut(batch, &(first..first + totals.len())),
                request,
                room,
                |run| {
                    run.tiles(terms, watch, |_, _| Ok(()))?;
                    run.totals(&mut totals[run.rows.clone()])
                },
            )
        };
        if !self.has_lead() || rows < LEAD_ROWS {
            return run(0, &mut totals, Room::Main).map(|()| totals);
        }
        let (lead, rest) = totals.split_at_mut(rows / LEAD);
        let (led, followed) = std::thread::scope(|scope| {
            let leader = scope.spawn(|| run(0, lead, Room::Lead));
            let followed = run(rows / LEAD, rest, Room::Main);
            (leader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), followed)
        });
        followed?;
        match led {
            // One row may need more than the lead's share.
            Err(EngineError::MemoryLimit { .. }) => run(0, lead, Room::Main)?,
            led => led?,
        }
        Ok(totals)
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
