//! `host idea`

use serde::Serialize;
use warpsweep::Spent;

use crate::args::claude::{ClaudeArgs, DraftArgs};
use crate::console;
use crate::failure::Result;

#[derive(clap::Args)]
pub struct Args {
    /// What the strategy should do, such as "buy sharp dips in an uptrend"
    text: String,
    #[command(flatten)]
    claude: ClaudeArgs,
    #[command(flatten)]
    output: DraftArgs,
}

#[derive(Serialize)]
struct Json<'a> {
    source: &'a str,
    claude: Spent,
}

impl Args {
    pub fn run(self) -> Result {
        let claude = self.claude.open()?;
        self.output.check()?;
        let strategy = ClaudeArgs::ask(&claude, |claude| claude.idea(&self.text))?;
        let written = self.output.write(&strategy);
        let printed = match self.output.json {
            true => {
                console::print_json(&Json { source: strategy.source(), claude: claude.spent() })
            }
            false => console::print(strategy.source().trim_end()),
        };
        written.and(printed)
    }
}
