//! Where the bars come from.

use std::path::{Path, PathBuf};

use clap::Args;
use data::{Bars, ReadOptions};

use super::units;
use crate::console;
use crate::failure::Result;
use crate::output::text;

const SYNTHETIC_BARS: usize = 100_000;
const SYNTHETIC_SEED: u64 = 1;

#[derive(Args)]
#[command(next_help_heading = "Bars")]
pub struct DataArgs {
    /// A file of bars, in place of the built-in synthetic ones
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// How many synthetic bars to make
    #[arg(long, value_name = "N", conflicts_with = "data", value_parser = units::count::<usize>)]
    bars: Option<usize>,
}

impl DataArgs {
    pub fn path(&self) -> Option<&Path> {
        self.data.as_deref()
    }

    pub fn load(&self) -> Result<Bars> {
        self.load_or_make(SYNTHETIC_BARS)
    }

    /// As [`load`](Self::load), with another default for the number of synthetic bars.
    pub fn load_or_make(&self, synthetic: usize) -> Result<Bars> {
        let Some(path) = &self.data else {
            let bars = data::synthetic(self.bars.unwrap_or(synthetic), SYNTHETIC_SEED)?;
            let count = text::count(bars.len() as u64);
            console::note(format_args!(
                "using {count} synthetic bars; --data FILE reads real ones"
            ));
            return Ok(bars);
        };
        let loaded = data::read(path, &ReadOptions::default())?;
        loaded.notes.iter().for_each(console::note);
        loaded.warnings.iter().for_each(console::warn);
        Ok(loaded.bars)
    }
}
