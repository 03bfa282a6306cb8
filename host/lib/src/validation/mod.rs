//! Whether a result is luck. `docs/validation.md` says how to read each figure.
//!
//! The host's arithmetic here is IEEE operations and `libm`, in an order that no thread count
//! changes, on trades and sums that have the same bits on the CPU and the GPU.

mod bootstrap;
mod deflated;
mod folds;
mod overfitting;
mod permutation;
mod returns;
mod robustness;
mod shuffle;
mod verdict;
mod walkforward;
pub(crate) mod wording;

pub use bootstrap::Bootstrap;
pub use deflated::{Deflated, Trials};
pub use folds::{Length, Split, WalkOptions};
pub use permutation::{Permutation, Shuffles};
pub use robustness::{Excursion, Robustness};
pub use verdict::{Conclusion, Neighbours, SweepVerdict};
pub use walkforward::{Choice, Fold, WalkForward};
pub use wording::Verdict;
