//! The indicators. Most have one of three shapes: windows, recurrences and filters.
//!
//! Each has a kernel for the market, where a lane takes a run of consecutive bars, and a form for
//! trade state, where a lane takes one bar and the past is in a ring.

pub(crate) mod cci;
pub mod filter;
pub(crate) mod held;
mod moments;
pub(crate) mod path;
pub mod recurrence;
pub(crate) mod ring;
pub(crate) mod scan;
mod summary;
pub mod window;

/// The consecutive bars that one lane takes.
pub const RUN: usize = 8;

/// The bars that 32 runs cover.
const STRIP: i32 = RUN as i32 * crate::LANES as i32;
