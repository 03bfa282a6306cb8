//! The GPU's entry points. Each gives its warps their tasks, and the `vm` does the rest.
#![no_std]
#![feature(
    abi_ptx,
    abi_unadjusted,
    asm_experimental_arch,
    core_float_math,
    link_llvm_intrinsics,
    stdarch_nvptx
)]
#![allow(internal_features)]

mod spliced;
mod warp;

use core::arch::nvptx::{_block_dim_x, _block_idx_x, _block_idx_y, _thread_idx_x, trap};

use vm::LANES;
use vm::kernel::{Kernel, task};
use vm::memory::{Launch, Memory};
use warp::Warp;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // SAFETY: it only ends the kernel. The build checks that nothing leads here.
    unsafe { trap() }
}

/// A thread block takes consecutive jobs, `turns` for each warp, so that jobs which read the same series
/// find them in one cache. The grid's second axis is the part.
#[inline(always)]
fn run(kernel: Kernel, job_count: u32, turns: u32, task: impl Fn(u32, u32)) {
    // SAFETY: these only read registers.
    let (block, part, threads, thread) = unsafe {
        (
            _block_idx_x() as u32,
            _block_idx_y() as u32,
            _block_dim_x() as u32,
            _thread_idx_x() as u32,
        )
    };
    if kernel.is_sequential() {
        // One warp a thread block: the assembler then knows that all control flow is uniform.
        return task(block, 0);
    }
    let warps = threads / LANES;
    let mut job = block * warps * turns + warp::uniform(thread / LANES);
    let end = job_count.min((block + 1) * warps * turns);
    while job < end {
        task(job, part);
        job += warps;
    }
}

macro_rules! entry_points {
    ($($kernel:ident $name:ident,)*) => {$(
        /// # Safety
        /// As for [`Memory::new`]. A thread block is whole warps, and just one for a sequential kernel.
        #[unsafe(no_mangle)]
        pub unsafe extern "ptx-kernel" fn $name(
            arena: *mut u32,
            table: *const u32,
            bars: *const f32,
            launch: Launch,
            turns: u32,
        ) {
            // SAFETY: the caller's promise.
            let memory = unsafe { Memory::new(arena, table, bars, launch) };
            run(Kernel::$kernel, launch.job_count, turns, #[inline(always)] |job, part| {
                task::$name::<Warp>(&memory, job, part)
            });
        }
    )*};
}
vm::with_kernels!(entry_points);
