//! What this machine has to compute with.

use std::{env, fs, thread};

use serde::Serialize;
use warpsweep::Device;

#[derive(Serialize)]
pub struct Machine {
    pub os: &'static str,
    pub cpu: Cpu,
    pub gpus: Vec<Device>,
    /// NVIDIA's version number, where the system tells it.
    pub driver: Option<String>,
    /// Why there are none, if so.
    pub no_gpu: Option<String>,
}

#[derive(Serialize)]
pub struct Cpu {
    pub name: String,
    pub threads: usize,
}

impl Machine {
    pub fn probe() -> Self {
        let (gpus, no_gpu) = match warpsweep::devices() {
            Ok(gpus) if gpus.is_empty() => (gpus, Some("the driver reports no GPU".into())),
            Ok(gpus) => (gpus, None),
            Err(why) => (Vec::new(), Some(why.to_string())),
        };
        let cpu = Cpu {
            name: cpu_model().unwrap_or_else(|| env::consts::ARCH.into()),
            threads: thread::available_parallelism().map_or(1, usize::from),
        };
        Self { os: env::consts::OS, cpu, gpus, driver: driver_version(), no_gpu }
    }
}

fn cpu_model() -> Option<String> {
    let listing = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = listing.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}

fn driver_version() -> Option<String> {
    let banner = fs::read_to_string("/proc/driver/nvidia/version").ok()?;
    let is_version =
        |word: &&str| word.contains('.') && word.split('.').all(|n| n.parse::<u32>().is_ok());
    banner.lines().next()?.split_whitespace().find(is_version).map(Into::into)
}
