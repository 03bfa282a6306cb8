//! A strategy that Claude writes from a description.

use clap::Args;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::Spent;

use crate::args::{ClaudeArgs, DraftArgs};
use crate::{Caller, Done, Job, JobResult, Outcome, Pace, Result};

#[derive(Args)]
pub struct IdeaRequest {
    #[command(flatten)]
    own: IdeaOptions,
    #[command(flatten)]
    claude: ClaudeArgs,
    #[command(flatten)]
    output: DraftArgs,
}

#[derive(Args)]
pub struct IdeaOptions {
    /// What the strategy should do, such as "buy sharp dips in an uptrend"
    text: String,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct IdeaResult {
    source: String,
    claude: Spent,
}

impl Job for IdeaRequest {
    type Offered = IdeaOptions;
    const PACE: Pace = Pace::Remote;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let claude = self.claude.open(caller)?;
        self.output.check(Default::default())?;
        let strategy = ClaudeArgs::ask(caller, &claude, |claude| claude.idea(&self.own.text))?;
        let result = IdeaResult { source: strategy.source().into(), claude: claude.spent() };
        Ok(Done::new(result, self.output.write(&strategy)))
    }
}

impl Outcome for IdeaResult {
    fn result(&self, _: &dyn Caller) -> JobResult {
        self.clone().into()
    }

    fn text(&self) -> String {
        self.source.trim_end().into()
    }
}
