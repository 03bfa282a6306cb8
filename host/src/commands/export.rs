//! `host export`

use std::io::Write;
use std::path::PathBuf;

use crate::args::{SetArgs, StrategyArg, units};
use crate::console;
use crate::failure::Result;
use crate::output::{file, text};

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
    pub fn run(self) -> Result {
        let strategy = self.strategy.load(self.params.overrides())?;
        file::refuse_overwrite("exporting to", &self.file, self.strategy.path().as_slice())?;
        let export = strategy.export(self.warmup)?;
        warpsweep::support::write_atomically(&self.file, |file| file.write_all(&export.bytes))?;
        export.notes.into_iter().for_each(console::note);
        let size = text::counted(export.bytes.len() as u64, "byte");
        console::note(format_args!("wrote {size} to {}", self.file.display()));
        Ok(())
    }
}
