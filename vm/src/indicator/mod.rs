//! The indicators. Most have one of three shapes: windows, recurrences and filters.
//!
//! Each has a kernel for the market, where a lane takes a run of consecutive bars. The stepping
//! broker takes the same summaries and rules one bar at a time.

pub(crate) mod cci;
pub mod filter;
pub(crate) mod moments;
pub(crate) mod path;
pub mod recurrence;
pub(crate) mod scan;
pub(crate) mod summary;
pub mod window;

/// The consecutive bars that one lane takes.
pub const RUN: usize = 8;

/// The bars that 32 runs cover.
const STRIP: i32 = RUN as i32 * crate::LANES as i32;
