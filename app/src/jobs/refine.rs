//! A strategy that Claude revises.

use clap::Args;
use serde::Serialize;
use similar::TextDiff;
use utoipa::ToSchema;
use warpsweep::{Bars, Metrics, Spent};

use crate::args::{
    ClaudeArgs, DataArgs, DraftArgs, EngineArgs, SetArgs, SettingsArgs, StrategyArg,
};
use crate::figures::CostsInForce;
use crate::output::InUse;
use crate::{Caller, Done, Failure, Job, JobResult, Outcome, Pace, Result, message, text};

#[derive(Args)]
pub struct RefineRequest {
    #[command(flatten)]
    strategy: StrategyArg,
    #[command(flatten)]
    own: RefineOptions,
    #[command(flatten)]
    params: SetArgs,
    #[command(flatten)]
    claude: ClaudeArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    output: DraftArgs,
}

#[derive(Args)]
pub struct RefineOptions {
    /// What to change, such as "trade less"
    text: String,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct RefineResult {
    source: String,
    diff: String,
    bars: usize,
    bars_per_year: f64,
    costs: CostsInForce,
    /// On the first 80% of the bars, which is all that Claude hears of.
    before: Metrics,
    /// Null if the revision cannot run on these bars.
    after: Option<Metrics>,
    claude: Spent,
    /// Those bars and the costs, in words.
    #[serde(skip)]
    window: String,
}

impl Job for RefineRequest {
    type Offered = RefineOptions;
    const PACE: Pace = Pace::Remote;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let claude = self.claude.open(caller)?;
        let old = self.strategy.load(caller, self.params.overrides())?;
        let settings = self.settings.settings()?;
        self.output.check(InUse::reading(self.data.paths()))?;
        // Two backtests are never worth opening a GPU.
        let work = |bars: &Bars| self.settings.window(caller, bars).map(|_| 0.0);
        let market = caller.open(&self.data, &self.engine, work)?.remove(0).market;
        let before = market.run_before_holdout(&old, &settings)?;
        let new = ClaudeArgs::ask(caller, &claude, |claude| {
            claude.refine(&old, &before, &self.own.text)
        })?;
        let written = self.output.write(&new);

        // The revision has been paid for, so it is shown even if it cannot run here.
        let unfit = |why| caller.warn(message!("it cannot be run: ", Failure::from(why).message()));
        let after = market.run_before_holdout(&new, &settings).map_err(unfit).ok();
        let [from, to] = [&old, &new].map(|one| format!("{}\n", one.source().trim_end()));
        // All lines are shown, so that the new strategy can be read off without a file.
        let diff = (TextDiff::from_lines(&from, &to).unified_diff())
            .context_radius(from.lines().count())
            .header(old.name(), "revised")
            .to_string();
        let result = RefineResult {
            source: new.source().into(),
            diff,
            bars: before.bars.len(),
            bars_per_year: before.bars_per_year,
            costs: settings.costs().into(),
            before: before.metrics,
            after: after.map(|run| run.metrics),
            claude: claude.spent(),
            window: [
                text::window(market.bars(), &before.bars, before.bars_per_year),
                text::costs(settings.costs()),
            ]
            .join("\n"),
        };
        Ok(Done::new(result, written))
    }
}

impl Outcome for RefineResult {
    fn result(&self, _: &dyn Caller) -> JobResult {
        self.clone().into()
    }

    fn text(&self) -> String {
        let mut columns = vec![("before", &self.before)];
        columns.extend(self.after.as_ref().map(|after| ("after", after)));
        format!(
            "{}\nOn the first 80% of the bars: {}\n\n{}",
            if self.diff.is_empty() { "Claude changed nothing.\n" } else { &self.diff },
            self.window,
            text::side_by_side(&columns)
        )
    }
}
