//! How to reach Claude, and where its strategy goes.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use data::AtomicFile;
use warpsweep::{Claude, ClaudeError, ClaudeOptions, Strategy};

use super::JsonArg;
use crate::output::{InUse, check_writable};
use crate::{Caller, Failure, Mention, Result, input, text, units};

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
    pub fn open(&self, caller: &dyn Caller) -> Result<Claude> {
        let mut options = ClaudeOptions::default();
        options.model = self.model.clone().unwrap_or(options.model);
        options.base_url = self.base_url.clone().unwrap_or(options.base_url);
        options.timeout = self.timeout.map_or(options.timeout, Duration::from_secs);
        options.progress = caller.progress();
        Ok(Claude::from_env(&options)?)
    }

    /// Asks for one strategy, and says what that cost even if it failed.
    pub fn ask(
        caller: &dyn Caller,
        claude: &Claude,
        ask: impl FnOnce(&Claude) -> Result<Strategy, ClaudeError>,
    ) -> Result<Strategy> {
        let _stage = caller.doing("asking Claude", None);
        let answer = caller.timed("ask Claude", || ask(claude));
        if claude.spent().calls > 0 {
            caller.log(format!("note: {}", text::spent(claude.spent())));
        }
        let strategy = answer?;
        strategy.warnings().into_iter().for_each(|warnings| caller.log(warnings));
        Ok(strategy)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct DraftArgs {
    /// Write the strategy to a new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    pub json: JsonArg,
}

impl DraftArgs {
    /// Before anything is paid for. A strategy cannot be made again, so none is replaced.
    pub fn check(&self, mut in_use: InUse) -> Result {
        let Some(path) = &self.out else { return Ok(()) };
        let out = Mention::given("out", path.display());
        if path.is_file() {
            return Err(input!(out, " exists already; choose another name"));
        }
        in_use.claim(out, path)?;
        check_writable(path)
    }

    pub fn write(&self, strategy: &Strategy) -> Result {
        let Some(path) = &self.out else { return Ok(()) };
        let mut file = AtomicFile::create(path)?;
        file.write_all(strategy.source().as_bytes())
            .map_err(|cause| Failure::writing(path, &cause))?;
        Ok(file.commit_new()?)
    }
}
