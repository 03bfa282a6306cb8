//! Reads a file of bars and says how long that took: `cargo run --release --example load FILE`.

use std::time::Instant;

use warpsweep_data::{ReadOptions, read};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: load FILE")?;
    let start = Instant::now();
    let loaded = read(path, &ReadOptions::default())?;
    println!("{} bars in {:.3?}", loaded.bars.len(), start.elapsed());
    Ok(())
}
