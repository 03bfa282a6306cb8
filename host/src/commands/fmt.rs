//! `host fmt`

use app::args::StrategyArg;
use app::output::write_whole;
use app::{Result, input};
use warpsweep::Strategy;

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    /// Rewrite the file, in place of printing it
    #[arg(long, conflicts_with = "check")]
    write: bool,
    /// Print nothing, and fail if the file would change
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Result {
        let (name, source) = self.strategy.source()?;
        let tidy = Strategy::format(&name, &source)?;
        match self.strategy.path() {
            _ if tidy == source && (self.check || self.write) => Ok(()),
            _ if self.check => {
                let lines = tidy.split('\n').zip(source.split('\n'));
                let line = 1 + lines.take_while(|(tidy, found)| tidy == found).count();
                Err(input!("{name} is not formatted, from line {line}; --write formats it"))
            }
            Some(path) if self.write => write_whole(path, tidy.as_bytes()),
            _ => tidy.strip_suffix('\n').map_or(Ok(()), console::print),
        }
    }
}
