//! Decides when a GPU should compile a stepped strategy, and keeps the kernels.
//!
//! Compiled and interpreted code give the same bits, so a wrong guess costs only time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use dsl::plan::{Listing, Stepped};
use gpu::{Device, GpuError, Spliced};

use crate::pool::lock;
use crate::work::Work;
use crate::{Meter, Result};

/// The driver takes seconds over more instructions than this, and cannot be interrupted.
const MOST_INSTRUCTIONS: usize = 1024;
/// The strategies that are remembered.
const KEPT: usize = 64;
/// The warps that a multiprocessor runs in about the time of one.
const WARPS: f64 = 16.0;

#[derive(Default)]
struct Entry {
    /// The seconds that compiling would have saved so far.
    lost: f64,
    kernel: Arc<OnceLock<Result<Spliced, GpuError>>>,
}

#[derive(Default)]
pub struct Compiled(Mutex<HashMap<Listing, Entry>>);

fn instructions(stepped: &Stepped) -> usize {
    stepped.listing.sections.iter().map(Vec::len).sum()
}

fn seconds_to_compile(stepped: &Stepped) -> f64 {
    0.13 + 2e-3 * instructions(stepped) as f64
}

/// The seconds that a bar takes, for so many groups side by side.
fn seconds_a_bar(device: &Device, groups: usize, operations: u32, compiled: bool) -> f64 {
    let (broker, operation) = if compiled { (170e-9, 4e-9) } else { (400e-9, 90e-9) };
    let turns = (groups as f64 / (WARPS * f64::from(device.multiprocessors()))).max(1.0);
    turns * (broker + operation * f64::from(operations))
}

impl Compiled {
    /// A kernel for each of the work's strategies, or none if they are to be interpreted. `forced`
    /// overrides the estimates.
    pub fn kernels(
        &self,
        device: &Device,
        work: &Work,
        forced: Option<bool>,
        meter: &Meter,
    ) -> Result<Option<Vec<Spliced>>> {
        let fits = work.stepped.iter().all(|stepped| instructions(stepped) <= MOST_INSTRUCTIONS);
        if !(fits && forced.unwrap_or_else(|| self.pays(device, work))) {
            return Ok(None);
        }
        let kernel = |Stepped { listing, .. }: &Stepped| {
            let compile = || {
                let start = Instant::now();
                let kernel = device.compile(gpu::splice(
                    listing.uses,
                    &listing.sections,
                    &listing.slots,
                    listing.near_rings,
                ));
                meter.compiled.add(1);
                meter.compiling.add(start.elapsed().as_micros() as usize);
                kernel
            };
            Ok(self.with(listing, |entry| entry.kernel.clone()).get_or_init(compile).clone()?)
        };
        work.stepped.iter().map(kernel).collect::<Result<_>>().map(Some)
    }

    fn with<T>(&self, listing: &Listing, f: impl FnOnce(&mut Entry) -> T) -> T {
        let mut entries = lock(&self.0);
        if entries.len() >= KEPT && !entries.contains_key(listing) {
            entries.clear();
        }
        f(entries.entry(listing.clone()).or_default())
    }

    /// Interpreted strategies run side by side, and compiled ones one after another. One strategy
    /// that comes back in many small calls is compiled once they have lost as much as that takes.
    fn pays(&self, device: &Device, Work { launch, stepped, .. }: &Work) -> bool {
        let longest = stepped.iter().map(|stepped| stepped.operations).max().unwrap_or(0);
        let compiled = |stepped: &Stepped| {
            let groups = stepped.jobs.len().min(launch.job_count as usize);
            seconds_a_bar(device, groups, stepped.operations, true)
        };
        let interpreted = seconds_a_bar(device, launch.job_count as usize, longest, false);
        let saved = interpreted - stepped.iter().map(compiled).sum::<f64>();
        let left = saved * f64::from(launch.terms.to - launch.start);
        let [stepped] = stepped else {
            return left > stepped.iter().map(seconds_to_compile).sum();
        };
        self.with(&stepped.listing, |entry| {
            let pays =
                entry.kernel.get().is_some() || entry.lost + left > seconds_to_compile(stepped);
            entry.lost += saved * f64::from(launch.end.min(launch.terms.to) - launch.start);
            pays
        })
    }
}
