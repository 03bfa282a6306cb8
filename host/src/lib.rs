//! The command line: flags in, calls to the `warpsweep` library, text and files out.

mod args;
mod commands;
mod console;
mod failure;
mod machine;
mod output;
mod timings;
mod watch;
#[cfg(target_os = "linux")]
mod wsl;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::timings::Timings;

/// Backtests trading strategies and sweeps their params, on the CPU or an NVIDIA GPU.
#[derive(Parser)]
#[command(version, after_help = "Try: host sweep sma_cross")]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Show where the wall time went, on standard error
    #[arg(long, global = true, help_heading = "Output")]
    timings: bool,
}

/// Runs the program, which is installed under more than one `name`.
pub fn main(name: &'static str) -> ExitCode {
    #[cfg(target_os = "linux")]
    wsl::prefer_its_driver();

    keep_freed_memory();

    let timings = Timings::start();
    let definition = || Cli::command().name(name).bin_name(name);
    let cli = Cli::from_arg_matches(&definition().get_matches()).unwrap_or_else(|e| e.exit());
    let outcome = cli.command.run(&timings, definition);
    if cli.timings {
        timings.report();
    }
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

/// glibc gives freed memory back early, and touching it afresh costs a small sweep a tenth of its time.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set thresholds, and no other thread has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 64 << 20);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
