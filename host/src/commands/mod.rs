//! One module a command. Each has its flags in `Args`, and `Args::run` does the work.

mod bench;
mod check;
mod data;
mod devices;
mod evolve;
mod export;
mod fmt;
mod idea;
mod indicator;
mod permute;
mod refine;
mod run;
mod samples;
mod serve;
mod sweep;
mod verify;
mod walkforward;

use clap::Subcommand;
use clap_complete::Shell;

use crate::console;
use crate::failure::Result;
use crate::timings::Timings;

#[derive(Subcommand)]
pub enum Command {
    /// Compile a strategy, and show its params, grid and warm-up
    Check(check::Args),
    /// Backtest one row of params, and show its trades
    Run(run::Args),
    /// Backtest many rows of params, and show the best
    Sweep(sweep::Args),
    /// Choose rows on past bars, and test them on the bars after
    Walkforward(walkforward::Args),
    /// Sweep again on shuffled bars, to see how often luck does as well
    Permute(permute::Args),
    /// Breed strategies on most of the bars, and test the winner on the rest
    Evolve(evolve::Args),
    /// Have Claude write a strategy from a description
    Idea(idea::Args),
    /// Have Claude revise a strategy, and show the difference
    Refine(refine::Args),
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
    pub fn run(self, timings: &Timings, definition: impl FnOnce() -> clap::Command) -> Result {
        match self {
            Self::Check(args) => args.run(),
            Self::Run(args) => args.run(timings),
            Self::Sweep(args) => args.run(timings),
            Self::Walkforward(args) => args.run(timings),
            Self::Permute(args) => args.run(timings),
            Self::Evolve(args) => args.run(timings),
            Self::Idea(args) => args.run(),
            Self::Refine(args) => args.run(timings),
            Self::Serve(args) => args.run(),
            Self::Indicator(args) => args.run(timings),
            Self::Verify(args) => args.run(),
            Self::Fmt(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Data(command) => command.run(timings),
            Self::Samples(args) => args.run(),
            Self::Devices(args) => args.run(),
            Self::Bench(args) => args.run(timings),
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
