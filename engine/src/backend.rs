//! Where the CPU and a GPU differ: how much memory is safe, the size of a tile, and how a step runs.

use ::cpu::Instructions;
use dsl::plan::Plan;

use crate::buffer::{Buffer, Storage};
use crate::work::Work;
use crate::{Result, Runtime, Watch, cpu, gpu as on_gpu};

pub enum Backend {
    Cpu(Instructions),
    Gpu(gpu::Device),
}

impl Backend {
    /// The bytes to use when the user sets no limit.
    pub fn safe_memory(&self) -> Result<u64> {
        Ok(match self {
            Self::Cpu(_) => cpu::free_bytes() / 2,
            Self::Gpu(device) => device.free_bytes()? / 2,
        })
    }

    /// The size of tile that suits a plan, memory allowing.
    pub fn tile(&self, plan: &Plan) -> u32 {
        match self {
            Self::Cpu(_) => cpu::tile(plan),
            Self::Gpu(device) => on_gpu::tile(device, plan),
        }
    }
}

/// The three buffers of [`vm::memory`]. A GPU reads the copy of the table, and the CPU its words.
pub struct Buffers<'a> {
    pub arena: &'a mut Buffer,
    pub table: (&'a [u32], &'a Buffer),
    pub bars: &'a Buffer,
}

impl Runtime {
    /// Runs steps, and waits for them.
    ///
    /// # Safety
    /// As for [`vm::memory::Memory::new`].
    pub(super) unsafe fn run_steps(
        &self,
        steps: &[Work],
        Buffers { arena, table, bars }: Buffers,
        watch: &dyn Watch,
    ) -> Result<()> {
        match (&self.backend, &mut arena.memory, &table.1.memory, &bars.memory) {
            (Backend::Cpu(set), Storage::Cpu(arena), _, Storage::Cpu(bars)) => {
                // SAFETY: the caller's promise.
                self.install(|| unsafe { cpu::run(*set, steps, arena, table.0, bars, watch) })
            }
            (
                Backend::Gpu(device),
                Storage::Gpu(arena),
                Storage::Gpu(table),
                Storage::Gpu(bars),
            ) => {
                // SAFETY: the caller's promise.
                unsafe {
                    self.run_on_gpu(device, steps, gpu::Buffers { arena, table, bars }, watch)
                }
            }
            _ => unreachable!("an engine's buffers are all of its own kind"),
        }
    }

    /// The GPU's number, unless this is the CPU.
    pub fn device(&self) -> Option<usize> {
        self.gpu_device().map(gpu::Device::index)
    }

    pub fn gpu_device(&self) -> Option<&gpu::Device> {
        match &self.backend {
            Backend::Cpu(_) => None,
            Backend::Gpu(device) => Some(device),
        }
    }
}
