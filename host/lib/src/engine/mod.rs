//! Choosing and opening what does the work.

mod auto;
mod devices;

use std::fmt;
use std::sync::Arc;

pub(crate) use auto::{series_work, sweep_work};
pub use devices::{Device, devices};

use crate::error::{Result, input};
use crate::staged::{Limits, Staged};
use crate::{Bars, Market};

/// More threads than this exhaust the operating system long before they help.
const MAX_THREADS: usize = 1024;

/// The engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// All cores, with the widest vector instructions that they have.
    Cpu,
    /// An NVIDIA GPU. It gives the same bits as the CPU.
    Gpu,
    /// A slow, plain interpreter that shares no arithmetic with the others, to check them by.
    Reference,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
            Self::Reference => "reference",
        })
    }
}

/// How to open an [`Engine`]. Start from `default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EngineOptions {
    /// The engine, which then never falls back. `None` chooses between the CPU and a GPU.
    pub kind: Option<EngineKind>,
    /// Which GPU, in place of the first usable one.
    pub device: Option<usize>,
    /// The most threads to use, in place of one a core.
    pub threads: Option<usize>,
    /// The most working memory in bytes, in place of a safe share of what is free.
    pub memory: Option<u64>,
    /// The coming work in seconds of one CPU core, as from [`Strategy::work`](crate::Strategy::work).
    /// A small job is then kept from the GPU, which takes a while to open.
    pub work: Option<f64>,
}

impl EngineOptions {
    /// Whether opening would try a GPU.
    pub fn wants_gpu(&self) -> bool {
        self.kind.map_or_else(|| auto::why_not_gpu(self).is_none(), |kind| kind == EngineKind::Gpu)
    }

    fn limits(&self) -> Result<Limits> {
        if let Some(threads) = self.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads)) {
            return Err(input!("expected 1 to {MAX_THREADS} threads, found {threads}"));
        }
        Ok(Limits { threads: self.threads, memory: self.memory, ..Limits::default() })
    }
}

/// An open engine. Clones share it, and it can be used from several threads.
#[derive(Clone)]
pub struct Engine {
    kind: EngineKind,
    /// The reference engine has a CPU engine here too, for its threads.
    staged: Arc<Staged>,
    reason: Option<String>,
}

impl Engine {
    /// The CPU engine, with every core.
    pub fn cpu() -> Result<Self> {
        Self::open(&EngineOptions { kind: Some(EngineKind::Cpu), ..EngineOptions::default() })
    }

    /// The first usable GPU.
    pub fn gpu() -> Result<Self> {
        Self::open(&EngineOptions { kind: Some(EngineKind::Gpu), ..EngineOptions::default() })
    }

    /// Opens the engine that `options` name, or the one that suits the work.
    pub fn open(options: &EngineOptions) -> Result<Self> {
        let limits = options.limits()?;
        let open = |kind, reason| -> Result<Self> {
            let staged = match kind {
                EngineKind::Gpu => Staged::gpu(devices::choose(options.device)?, &limits)?,
                EngineKind::Cpu | EngineKind::Reference => Staged::cpu(&limits)?,
            };
            Ok(Self { kind, staged: staged.into(), reason })
        };
        if let Some(kind) = options.kind {
            return open(kind, None);
        }
        let reason = match auto::why_not_gpu(options) {
            Some(reason) => reason,
            None => match open(EngineKind::Gpu, Some(auto::why_gpu(options))) {
                Err(error) if !error.is_input() => error.to_string(),
                opened => return opened,
            },
        };
        open(EngineKind::Cpu, Some(reason))
    }

    /// Which engine this is.
    pub fn kind(&self) -> EngineKind {
        self.kind
    }

    /// What it runs on, for people to read.
    pub fn name(&self) -> String {
        match self.kind {
            EngineKind::Reference => "the reference interpreter".into(),
            _ => self.staged.name(),
        }
    }

    /// Why this engine was chosen, if the choice was left open.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// Puts bars where the engine can reach them, once, for any number of runs and sweeps.
    pub fn upload(&self, bars: &Bars) -> Result<Market> {
        Market::new(self, bars)
    }

    /// Runs `work` in the engine's thread pool, so that its parallel parts keep to the limit.
    #[doc(hidden)]
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.staged.install(work)
    }

    pub(crate) fn staged(&self) -> &Staged {
        &self.staged
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("kind", &self.kind).field("name", &self.name()).finish()
    }
}
