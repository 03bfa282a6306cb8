//! Choosing and opening what does the work.

mod auto;
mod devices;
pub(crate) mod split;
pub(crate) mod threads;
mod usage;

use std::fmt;
use std::iter::once;
use std::sync::Arc;

pub(crate) use auto::{series_work, sweep_work};
pub use devices::{Device, devices};
pub use usage::Usage;

use crate::error::{Result, input};
use crate::{Bars, Market, View};
use engine::{Limits, Resident, Runtime};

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
    /// Every usable GPU, [joined](Engine::join), in place of one.
    pub all_devices: bool,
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
    #[doc(hidden)]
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
    runtime: Arc<Runtime>,
    /// Those that share its sweeps.
    others: Vec<Arc<Runtime>>,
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
            let mut all = match kind {
                EngineKind::Gpu => (devices::chosen(options)?.into_iter())
                    .map(|device| Ok(Runtime::gpu(device, &limits)?.into()))
                    .collect::<Result<Vec<_>>>()?,
                EngineKind::Cpu | EngineKind::Reference => vec![Runtime::cpu(&limits)?.into()],
            };
            Ok(Self { kind, runtime: all.remove(0), others: all, reason })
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

    /// One engine that splits each sweep over several, with the bits that any one would give. Its
    /// other work, and the results that stay on it, are the first one's.
    pub fn join(engines: &[Self]) -> Result<Self> {
        let is_reference = |engine: &Self| engine.kind == EngineKind::Reference;
        let Some(first) = engines.first().filter(|_| !engines.iter().any(is_reference)) else {
            return Err(input!("expected one or more CPU or GPU engines to join"));
        };
        let mut all: Vec<Arc<Runtime>> = Vec::new();
        for part in engines.iter().flat_map(|engine| once(&engine.runtime).chain(&engine.others)) {
            if all.iter().any(|known| Arc::ptr_eq(known, part)) {
                return Err(input!("an engine cannot be joined with itself, or with its clone"));
            }
            all.push(part.clone());
        }
        Ok(Self { kind: first.kind, runtime: all.remove(0), others: all, reason: None })
    }

    /// The number of its GPU, or of its first.
    pub fn device(&self) -> Option<usize> {
        self.runtime.device()
    }

    /// Which engine this is.
    pub fn kind(&self) -> EngineKind {
        self.kind
    }

    /// What it runs on, for people to read.
    pub fn name(&self) -> String {
        match self.kind {
            EngineKind::Reference => "the reference interpreter".into(),
            _ => self.parts().map(Runtime::name).collect::<Vec<_>>().join(" + "),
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
        self.runtime.install(work)
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Runtime> {
        once(&self.runtime).chain(&self.others).map(Arc::as_ref)
    }

    /// Whether the two keep their results in one memory.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.runtime, &other.runtime)
    }

    pub(crate) fn place(&self) -> String {
        self.device().map_or("on the CPU".into(), |device| format!("on GPU {device}"))
    }

    /// The same bars, with the first row of a view as an input.
    pub(crate) fn bind(&self, resident: &Resident, name: &str, view: View) -> Result<Resident> {
        assert!(view.engine().is(self), "views are checked before they are bound");
        // SAFETY: a view is in its own engine's memory.
        Ok(unsafe { self.runtime.with_input(resident, name, view.first_row(), view.is_foreign()) }?)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").field("kind", &self.kind).field("name", &self.name()).finish()
    }
}
