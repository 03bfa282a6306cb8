//! The rules of Warpsweep, written once for the CPU and the GPU.
#![no_std]

pub mod op;
pub mod record;
