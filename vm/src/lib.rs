//! The rules of Warpsweep, written once for the CPU and the GPU.
//!
//! Every kernel is generic over [`lanes::Lanes`], 32 values that are a warp on the GPU and a few
//! vector registers on the CPU. The same lanes and the same order of additions give the same bits.
//! Nothing is instantiated here: the `cpu` and `gpu` crates do that, so this one builds at once.
//! There is no heap, no recursion and no path to a panic: the planner validates what it emits.
#![no_std]
// Kernels index fixed arrays by lane or by chunk, and the plain loop is what unrolls on both targets.
#![allow(clippy::needless_range_loop)]

pub mod broker;
pub mod code;
pub mod indicator;
pub mod job;
pub mod kernel;
pub mod lanes;
mod ledger;
mod levels;
pub mod log;
mod machine;
pub mod math;
pub mod memory;
pub mod metric;
pub mod op;
pub mod rank;
pub mod record;
mod stage;
pub mod step;

/// The values that move together: the threads of a warp, or a few vector registers.
pub const LANES: u32 = 32;

/// The bars in a chunk: one a lane, or one a bit of a mask's word.
pub const CHUNK: u32 = LANES;

/// The bars in a block: one chunk a lane. Tiles start and end on blocks.
pub const BLOCK: u32 = LANES * CHUNK;
