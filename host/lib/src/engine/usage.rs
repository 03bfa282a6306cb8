//! What an engine has moved and allocated.

use serde::Serialize;

use super::Engine;
use engine::{Meter, Runtime};

/// Counts since an engine was opened, from [`Engine::usage`]. The CPU engine counts its copies as
/// a GPU does, so a test of them needs no GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Bytes of bars and series that were copied to the engine.
    pub uploaded_bytes: u64,
    /// Bytes of results that were copied from it.
    pub downloaded_bytes: u64,
    /// Bytes of bytecode and params that were copied to a GPU. The CPU reads them where they are.
    pub plan_bytes: u64,
    /// How many times it allocated memory.
    pub allocations: u64,
    /// The bytes that it has allocated now, in use or waiting for reuse.
    pub allocated_bytes: u64,
    /// How many series a call found ready from an earlier one.
    pub reused_series: u64,
    /// How many strategies a GPU has compiled into kernels of their own.
    pub compiled_strategies: u64,
    /// The microseconds that took.
    pub compile_microseconds: u64,
}

impl Engine {
    /// What the engine and its clones have moved and allocated so far.
    pub fn usage(&self) -> Usage {
        let sum = |count: fn(&Meter) -> u64| self.parts().map(Runtime::meter).map(count).sum();
        Usage {
            uploaded_bytes: sum(|meter| 4 * meter.uploaded.get()),
            downloaded_bytes: sum(|meter| 4 * meter.downloaded.get()),
            plan_bytes: sum(|meter| 4 * meter.planned.get()),
            allocations: sum(|meter| meter.allocations.get()),
            allocated_bytes: sum(|meter| 4 * meter.allocated.get()),
            compiled_strategies: sum(|meter| meter.compiled.get()),
            compile_microseconds: sum(|meter| meter.compiling.get()),
            reused_series: sum(|meter| meter.recalled.get()),
        }
    }

    /// Makes the next call compute every series afresh, as a benchmark needs. No result changes.
    pub fn forget(&self) {
        self.parts().for_each(Runtime::forget);
    }

    /// Frees the memory that waits for reuse. Bars and results stay.
    pub fn release(&self) {
        self.parts().for_each(Runtime::release);
    }
}
