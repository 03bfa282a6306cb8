//! The short ways to get bars.

use std::path::Path;

use data::{Bars, ReadOptions};

use crate::Result;

/// Reads and checks the bars of a file.
pub fn read_bars(path: impl AsRef<Path>) -> Result<Bars> {
    Ok(data::read(path, &ReadOptions::default())?.bars)
}

/// Made-up minute bars. A seed gives the same bars on every machine.
pub fn synthetic_bars(count: usize, seed: u64) -> Result<Bars> {
    Ok(data::synthetic(count, seed)?)
}
