//! One module a command. Each has its flags in `Args`, and `Args::run` does the work.

mod check;
mod explain;
mod samples;

use clap::Subcommand;
use clap_complete::Shell;

use crate::console;
use crate::failure::Result;
use crate::timings::Timings;

#[derive(Subcommand)]
pub enum Command {
    /// Compile a strategy, and show its params, grid and warm-up
    Check(check::Args),
    /// List the built-in strategies, or print one
    Samples(samples::Args),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: Shell },
}

impl Command {
    pub fn run(self, timings: &Timings, definition: impl FnOnce() -> clap::Command) -> Result {
        match self {
            Self::Check(args) => args.run(),
            Self::Samples(args) => args.run(),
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
