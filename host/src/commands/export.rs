//! `host export`

use std::path::PathBuf;

use app::args::{SetArgs, StrategyArg};
use app::output::{InUse, write_whole};
use app::{Caller, Result, text, units};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    /// The file to write, usually named `.obp`
    #[arg(help_heading = None::<&str>)]
    file: PathBuf,
    /// Drop entry signals before this bar [default: until the indicators are formed]
    #[arg(long, value_name = "N", value_parser = units::whole::<u32>)]
    warmup: Option<u32>,
    #[command(flatten)]
    params: SetArgs,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let strategy = self.strategy.load(caller, self.params.overrides())?;
        let what = format!("exporting to {}", self.file.display());
        InUse::reading(self.strategy.path()).claim(what, &self.file)?;
        let export = strategy.export(self.warmup)?;
        write_whole(&self.file, &export.bytes)?;
        export.notes.into_iter().for_each(console::note);
        let size = text::counted(export.bytes.len() as u64, "byte");
        console::note(format_args!("wrote {size} to {}", self.file.display()));
        Ok(())
    }
}
