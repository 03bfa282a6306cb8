//! Which engine does the work, and with how much of the machine.

use clap::{Args, ValueEnum};
use warpsweep::{EngineKind, EngineOptions};

use crate::units;

#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct ResourceArgs {
    /// Which GPU, as `devices` numbers them, or `all` to split a sweep [default: the first usable]
    #[arg(long, value_name = "N", value_parser = device)]
    device: Option<Device>,
    /// CPU threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = units::count::<usize>)]
    threads: Option<usize>,
    /// The most working memory, as 64MB or 2GB [default: a share of what is free]
    #[arg(long, value_name = "SIZE", value_parser = units::size)]
    memory: Option<u64>,
}

#[derive(Clone, Copy)]
enum Device {
    One(usize),
    All,
}

fn device(text: &str) -> Result<Device, &'static str> {
    match text {
        "all" => Ok(Device::All),
        _ => units::whole(text).map(Device::One).map_err(|_| "expected a GPU's number, or `all`"),
    }
}

impl ResourceArgs {
    pub fn options(&self, kind: Option<EngineKind>) -> EngineOptions {
        let mut options = EngineOptions::default();
        options.kind = kind;
        (options.threads, options.memory) = (self.threads, self.memory);
        match self.device {
            Some(Device::One(index)) => options.device = Some(index),
            Some(Device::All) => options.all_devices = true,
            None => {}
        }
        options
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// A GPU if there is one and the job is large enough, else the CPU
    Auto,
    /// Every core, with vector instructions
    Cpu,
    /// An NVIDIA GPU, or an error
    Gpu,
    /// A slow, plain interpreter, to check the others by
    Reference,
}

#[derive(Args)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// What does the work
    #[arg(long, value_enum, default_value = "auto")]
    engine: Choice,
    #[command(flatten)]
    resources: ResourceArgs,
}

impl EngineArgs {
    pub fn options(&self) -> EngineOptions {
        self.resources.options(match self.engine {
            Choice::Auto => None,
            Choice::Cpu => Some(EngineKind::Cpu),
            Choice::Gpu => Some(EngineKind::Gpu),
            Choice::Reference => Some(EngineKind::Reference),
        })
    }
}
