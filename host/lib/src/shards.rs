//! Sweeps and permutation tests in pieces, for the programs of this workspace that spread them.

pub use crate::sweep::{Cells, Shard, Sums, Sweeper};
pub use crate::validation::Shuffles;
