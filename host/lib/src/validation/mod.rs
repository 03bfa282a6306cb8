//! Whether a result is luck. `docs/validation.md` says how to read each figure.
//!
//! The host's arithmetic here is IEEE operations and `libm`, in an order that no thread count
//! changes, on trades and sums that have the same bits on the CPU and the GPU.

mod bootstrap;
mod deflated;
mod evidence;
mod folds;
mod hurdles;
mod joined;
mod overfitting;
mod permutation;
mod returns;
mod robustness;
mod schedule;
mod separate;
mod shuffle;
mod validate;
mod verdict;
mod walkforward;
pub(crate) mod wording;

use std::ops::Range;

pub use bootstrap::Bootstrap;
pub use deflated::{Deflated, Trials};
pub use evidence::{Baseline, Cause, Evidence};
pub use folds::{Length, Split, WalkOptions};
pub use permutation::{Permutation, Shuffles};
pub use robustness::{Excursion, Robustness};
pub use validate::Validation;
pub use verdict::{Conclusion, Neighbours, SweepVerdict};
pub use walkforward::{Choice, Fold, NextRow, WalkForward};
pub use wording::Verdict;

/// Halves `range` so many times, closing in on the value at which `holds` stops being true.
fn bisect(range: Range<f64>, steps: usize, holds: impl Fn(f64) -> bool) -> Range<f64> {
    (0..steps).fold(range, |Range { start, end }, _| match start.midpoint(end) {
        middle if holds(middle) => middle..end,
        middle => start..middle,
    })
}
