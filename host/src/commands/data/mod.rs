//! `host data`

mod convert;
mod list;

use app::Result;
use app::jobs::{DataCommand, FetchCommand};

use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Info(DataCommand),
    /// Write bars as plain CSV, JSON or Parquet
    Convert(convert::Args),
    #[command(flatten)]
    Fetch(FetchCommand),
    /// List the bars in the cache
    List(list::Args),
}

impl Command {
    pub fn run(self, terminal: &Terminal) -> Result {
        match self {
            Self::Info(job) => terminal.show(job.perform(terminal)),
            Self::Convert(args) => args.run(terminal),
            Self::Fetch(job) => terminal.show(job.perform(terminal)),
            Self::List(args) => args.run(),
        }
    }
}
