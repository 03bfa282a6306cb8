//! The short ways to get bars.

use std::path::Path;

use data::{Bars, Loaded, ReadOptions};

use crate::Result;

/// Reads and checks the bars of a file or a folder, or fetched ones such as `BTCUSDT:1m`.
pub fn read_bars(path: impl AsRef<Path>) -> Result<Bars> {
    Ok(data::read(path, &ReadOptions::default())?.bars)
}

/// As [`read_bars`], with what the file leaves unclear, and with the notes and warnings about it.
pub fn read_bars_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Loaded> {
    Ok(data::read(path, options)?)
}

/// Made-up minute bars. A seed gives the same bars on every machine.
pub fn synthetic_bars(count: usize, seed: u64) -> Result<Bars> {
    Ok(data::synthetic(count, seed)?)
}
