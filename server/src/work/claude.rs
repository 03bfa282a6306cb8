//! Strategies from Claude. The key is in the server's environment, and never reaches a client.

use warpsweep::{Claude, ClaudeOptions};

use super::{Ground, Work, compile};
use crate::fault::Result;
use crate::wire::{IdeaRequest, Metrics, Outcome, RefineRequest};

pub fn is_available() -> bool {
    !matches!(Claude::from_env(&ClaudeOptions::default()), Err(warpsweep::ClaudeError::NoKey))
}

impl Work<'_> {
    pub(super) fn claude(&self) -> Result<Claude> {
        let mut options = ClaudeOptions::default();
        options.progress = self.job.progress.clone();
        Ok(Claude::from_env(&options)?)
    }

    pub(super) fn idea(&self, request: &IdeaRequest) -> Result<Outcome> {
        let claude = self.claude()?;
        self.job.stage("asking Claude", None);
        let source = claude.idea(&request.text)?.source().into();
        Ok(Outcome::Idea { source, claude: claude.spent().into() })
    }

    pub(super) fn refine(&self, request: &RefineRequest) -> Result<Outcome> {
        let (claude, backtest) = (self.claude()?, request.backtest());
        let old = compile(backtest)?;
        let Ground { dataset, settings } = self.ground(backtest.data, backtest.settings)?;
        let before = dataset.running.run_before_holdout(&old, &settings)?;
        self.job.stage("asking Claude", None);
        let new = claude.refine(&old, &before, &request.text)?;
        // The revision has been paid for, so it is shown even if it cannot run here.
        let after = dataset.running.run_before_holdout(&new, &settings);
        let after =
            after.map_err(|why| self.job.warn(format_args!("it cannot be run: {why}"))).ok();
        Ok(Outcome::Refine {
            source: new.source().into(),
            before: Metrics(before.metrics),
            after: after.map(|run| Metrics(run.metrics)),
            claude: claude.spent().into(),
        })
    }
}
