//! The rules of Warpsweep, written once for the CPU and the GPU.
//!
//! Every kernel is generic over [`lanes::Lanes`], 32 values that are a warp on the GPU and a few
//! vector registers on the CPU. The same lanes and the same order of additions give the same bits.
//! There is no heap, no recursion and no path to a panic: the planner validates what it emits.
#![no_std]
// Kernels index fixed arrays by lane or by word, and the plain loop is what unrolls on both targets.
#![allow(clippy::needless_range_loop)]

#[cfg(feature = "cpu")]
extern crate std;

pub mod broker;
pub mod code;
#[cfg(feature = "cpu")]
pub mod cpu;
pub mod indicator;
pub mod job;
pub mod kernel;
pub mod lanes;
mod machine;
pub mod math;
pub mod memory;
pub mod metric;
pub mod op;
pub mod rank;
pub mod record;
mod stage;

/// The bars in a word: one a lane, or one a bit of a mask.
pub const WORD: u32 = 32;

/// The bars in a page: one word a lane. Tiles start and end on pages.
pub const PAGE: u32 = WORD * WORD;
