//! How to reach Claude, and where its strategy goes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use warpsweep::{Claude, ClaudeError, ClaudeOptions, Spent, Strategy};

use super::units;
use crate::console;
use crate::failure::{Failure, Result, input};
use crate::output::{file, text};

#[derive(Args)]
#[command(next_help_heading = "Claude")]
pub struct ClaudeArgs {
    /// The model [default: $ANTHROPIC_MODEL, or claude-sonnet-5-6]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Where the API is [default: $ANTHROPIC_BASE_URL, or Anthropic's own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The longest wait for one reply [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = units::count::<u64>)]
    timeout: Option<u64>,
}

impl ClaudeArgs {
    /// The key is only ever read from the environment, since a flag would reach histories and reports.
    pub fn open(&self) -> Result<Claude> {
        let mut options = ClaudeOptions::default();
        options.model = self.model.clone().unwrap_or(options.model);
        options.base_url = self.base_url.clone().unwrap_or(options.base_url);
        options.timeout = self.timeout.map_or(options.timeout, Duration::from_secs);
        Ok(Claude::from_env(&options)?)
    }

    /// Asks for one strategy, and says what that cost even if it failed.
    pub fn ask(
        claude: &Claude,
        ask: impl FnOnce(&Claude) -> Result<Strategy, ClaudeError>,
    ) -> Result<Strategy> {
        let answer = ask(claude);
        if claude.spent().calls > 0 {
            console::note(spent(claude.spent()));
        }
        let strategy = answer?;
        strategy.warnings().into_iter().for_each(console::aside);
        Ok(strategy)
    }
}

pub fn spent(spent: Spent) -> String {
    format!(
        "Claude: {}, {} in and {} out",
        text::counted(spent.calls, "call"),
        text::counted(spent.input_tokens, "token"),
        text::count(spent.output_tokens)
    )
}

impl From<ClaudeError> for Failure {
    fn from(error: ClaudeError) -> Self {
        warpsweep::Error::from(error).into()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct DraftArgs {
    /// Write the strategy to a new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl DraftArgs {
    pub fn path(&self) -> Option<&Path> {
        self.out.as_deref()
    }

    /// Before anything is paid for. A strategy cannot be made again, so none is replaced.
    pub fn check(&self) -> Result {
        match self.path() {
            Some(path) if path.is_file() => {
                Err(input!("--out {} exists already; choose another name", path.display()))
            }
            path => path.map_or(Ok(()), |path| Ok(file::check_writable(path)?)),
        }
    }

    pub fn write(&self, strategy: &Strategy) -> Result {
        self.path().map_or(Ok(()), |path| file::write_whole(path, strategy.source().as_bytes()))
    }
}
