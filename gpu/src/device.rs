//! An open GPU and its kernels. Each host thread has its own queue on it.

use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT as MULTIPROCESSORS;
use cudarc::driver::{CudaContext, CudaFunction, DeviceRepr, LaunchConfig, PushKernelArg, result};
use cudarc::nvrtc::Ptx;
use vm::LANES;
use vm::kernel::Kernel;
use vm::memory::Launch;

use crate::buffer::Buffer;
use crate::driver::{self, During, GpuError};

macro_rules! modules {
    ($($kernel:ident $name:ident,)*) => {
        /// In the order of [`Kernel::ALL`].
        const PTX: &[&str] = &[$(include_str!(concat!("../ptx/", stringify!($name), ".ptx"))),*];
    };
}
vm::with_kernels!(modules);

#[derive(Debug)]
pub struct Device {
    pub(crate) context: Arc<CudaContext>,
    /// Each is compiled when it is first launched.
    kernels: Vec<OnceLock<Result<CudaFunction, GpuError>>>,
    name: String,
    multiprocessors: u32,
}

/// The three buffers of [`vm::memory`].
#[derive(Clone, Copy)]
pub struct Buffers<'a> {
    pub arena: &'a Buffer,
    pub table: &'a Buffer,
    pub bars: &'a Buffer,
}

/// A kernel that steps the rows of one strategy.
#[derive(Clone, Debug)]
pub struct Spliced(CudaFunction);

#[repr(transparent)]
struct Argument(Launch);

// SAFETY: it is plain data, and the kernels are compiled from the same definition.
unsafe impl DeviceRepr for Argument {}

impl Device {
    pub fn open(index: usize) -> Result<Self, GpuError> {
        driver::start()?;
        let info = driver::info(index).during("finding the device")?;
        if let Some(why) = info.unusable {
            return Err(GpuError::Unavailable(format!("{} cannot be used: {why}", info.name)));
        }
        let context = CudaContext::new(index).during("opening the device")?;
        let kernels = vec![OnceLock::new(); PTX.len()];
        let multiprocessors =
            context.attribute(MULTIPROCESSORS).during("describing the device")? as u32;
        let device = Self { context, kernels, name: info.name, multiprocessors };
        // A driver that cannot compile the PTX fails here, where the CPU can still take over.
        device.function(Kernel::History)?;
        Ok(device)
    }

    fn load(&self, ptx: impl Into<String>, name: &str) -> Result<CudaFunction, GpuError> {
        let module = self.context.load_module(Ptx::from_src(ptx));
        module.and_then(|module| module.load_function(name)).during("compiling a kernel")
    }

    /// Has the driver compile what [`splice`](crate::splice()) gave.
    pub fn compile(&self, ptx: String) -> Result<Spliced, GpuError> {
        self.load(ptx, crate::splice::KERNEL).map(Spliced)
    }

    fn function(&self, kernel: Kernel) -> Result<&CudaFunction, GpuError> {
        let load = || self.load(PTX[kernel as usize], kernel.name());
        self.kernels[kernel as usize].get_or_init(load).as_ref().map_err(GpuError::clone)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn index(&self) -> usize {
        self.context.ordinal()
    }

    pub fn multiprocessors(&self) -> u32 {
        self.multiprocessors
    }

    pub fn free_bytes(&self) -> Result<u64, GpuError> {
        let free = self.context.bind_to_thread().and_then(|()| result::mem_get_info());
        Ok(free.during("measuring free memory")?.0 as u64)
    }

    pub fn zeroed(&self, words: usize) -> Result<Buffer, GpuError> {
        Buffer::zeroed(&self.context, words)
    }

    /// Queues a kernel after those that this thread queued before. `spliced` stands in for
    /// [`Kernel::Step`].
    ///
    /// # Safety
    /// As for [`vm::memory::Memory::new`], and all jobs of a spliced kernel must be of its strategy.
    pub unsafe fn launch(
        &self,
        kernel: Kernel,
        spliced: Option<&Spliced>,
        buffers: Buffers,
        launch: Launch,
    ) -> Result<(), GpuError> {
        let parts = kernel.parts(launch.end - launch.start);
        let (warps, turns) = shape(kernel, launch.job_count, parts);
        let config = LaunchConfig {
            grid_dim: (launch.job_count.div_ceil(warps * turns), parts, 1),
            block_dim: (warps * LANES, 1, 1),
            shared_mem_bytes: 0,
        };
        let (stream, argument) = (self.context.per_thread_stream(), Argument(launch));
        let function = spliced.map_or_else(|| self.function(kernel), |spliced| Ok(&spliced.0))?;
        let mut builder = stream.launch_builder(function);
        builder.arg(&buffers.arena.address).arg(&buffers.table.address).arg(&buffers.bars.address);
        builder.arg(&argument).arg(&turns);
        // SAFETY: those are the entry point's arguments, and the rest is the caller's promise.
        unsafe { builder.launch(config) }.during("starting a kernel").map(drop)
    }

    /// Waits for everything that this thread has queued.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.context.per_thread_stream().synchronize().during("running kernels")
    }
}

/// The warps in a thread block, and the jobs that each takes in turn.
fn shape(kernel: Kernel, jobs: u32, parts: u32) -> (u32, u32) {
    if kernel.is_sequential() {
        return (1, 1);
    }
    let warps = jobs.min(if kernel == Kernel::Filter { 4 } else { 8 });
    let tasks = u64::from(jobs) * u64::from(parts);
    (warps, (tasks >> 16).clamp(1, 4) as u32)
}
