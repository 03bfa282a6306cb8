//! The command line: flags in, jobs of the `app` crate, text out.

mod commands;
mod console;
mod machine;
mod terminal;
mod timings;
mod watch;
#[cfg(target_os = "linux")]
mod wsl;

use std::panic;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::terminal::Terminal;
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
    // A decoder's panic on a damaged file becomes an error, which says enough.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !warpsweep::data::is_panic_caught() {
            usual(panic)
        }
    }));

    let (timings, definition) = (Timings::start(), || Cli::command().name(name).bin_name(name));
    let matches = definition().get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|e| e.exit());
    let terminal = Terminal { timings, json: wants_json(&matches), downloads: Default::default() };
    let outcome = cli.command.run(&terminal, definition);
    if cli.timings {
        terminal.timings.report();
    }
    outcome.map_or_else(console::report, |()| ExitCode::SUCCESS)
}

fn wants_json(matches: &ArgMatches) -> bool {
    match matches.subcommand() {
        Some((_, inner)) => wants_json(inner),
        None => matches!(matches.try_get_one("json"), Ok(Some(true))),
    }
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
