//! The commands that are no job of `app`. Each has its flags in `Args`, and `Args::run` does the work.

mod bench;
mod check;
mod data;
mod devices;
mod export;
mod fmt;
mod indicator;
mod samples;
mod serve;
mod verify;

use app::Result;
use clap::Subcommand;
use clap_complete::Shell;

use crate::console;
use crate::terminal::Terminal;

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one a process")]
pub enum Command {
    /// Compile a strategy, and show its params, grid and warm-up
    Check(check::Args),
    #[command(flatten)]
    Job(app::jobs::Command),
    /// Start the web IDE
    Serve(serve::Args),
    /// Compute one expression over ranges of its free names
    Indicator(indicator::Args),
    /// Find where the CPU, a GPU and the reference disagree on a strategy
    Verify(verify::Args),
    /// Lay out a strategy's source in the canonical way
    Fmt(fmt::Args),
    /// Write a strategy as OBP1, for the itch-orderbook project
    Export(export::Args),
    /// Inspect, convert and download bars
    #[command(subcommand)]
    Data(data::Command),
    /// List the built-in strategies, or print one
    Samples(samples::Args),
    /// List the CPU and the GPUs, and say why one cannot be used
    Devices(devices::Args),
    /// Time the benchmark workloads on this machine
    Bench(bench::Args),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

impl Command {
    pub fn run(self, terminal: &Terminal, definition: impl FnOnce() -> clap::Command) -> Result {
        match self {
            Self::Check(args) => args.run(terminal),
            Self::Job(job) => terminal.show(job.perform(terminal)),
            Self::Serve(args) => args.run(),
            Self::Indicator(args) => args.run(terminal),
            Self::Verify(args) => args.run(terminal),
            Self::Fmt(args) => args.run(),
            Self::Export(args) => args.run(terminal),
            Self::Data(command) => command.run(terminal),
            Self::Samples(args) => args.run(),
            Self::Devices(args) => args.run(),
            Self::Bench(args) => args.run(terminal),
            Self::Completions { shell } => completions(shell, definition()),
        }
    }
}

fn completions(shell: Shell, mut definition: clap::Command) -> Result {
    // The generator panics if it cannot write, so it writes to memory.
    let (name, mut script) = (definition.get_name().to_owned(), Vec::new());
    clap_complete::generate(shell, &mut definition, name, &mut script);
    console::print(String::from_utf8_lossy(&script).trim_end())
}
