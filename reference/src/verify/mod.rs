//! Finds where engines disagree: the CPU and a GPU at all, or the reference by more than rounding.

mod accuracy;
mod finding;
mod ledger;
mod probe;

pub use finding::{Difference, Tie};
pub use ledger::same_totals;
pub use probe::{Backtest, Probe};
