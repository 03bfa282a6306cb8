//! `host refine`

use serde::Serialize;
use similar::TextDiff;
use warpsweep::{Bars, Claude, Metrics, Spent};

use crate::args::claude::{ClaudeArgs, DraftArgs};
use crate::args::{DataArgs, EngineArgs, SetArgs, SettingsArgs, StrategyArg};
use crate::console;
use crate::failure::Result;
use crate::output::text;
use crate::timings::Timings;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    strategy: StrategyArg,
    /// What to change, such as "trade less"
    text: String,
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

#[derive(Serialize)]
struct Json<'a> {
    source: &'a str,
    diff: &'a str,
    bars: usize,
    bars_per_year: f64,
    before: &'a Metrics,
    after: Option<&'a Metrics>,
    claude: Spent,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let claude = self.claude.open()?;
        let old = self.strategy.load(self.params.overrides())?;
        let settings = self.settings.settings()?;
        self.output.check()?;
        // Two backtests are never worth opening a GPU.
        let work = |bars: &Bars| self.settings.window(bars).map(|_| 0.0);
        let market = self.engine.market(&self.data, timings, work)?;
        let before = market.run_before_holdout(&old, &settings)?;
        let ask = |claude: &Claude| claude.refine(&old, &before, &self.text);
        let new = timings.time("ask Claude", || ClaudeArgs::ask(&claude, ask))?;
        let written = self.output.write(&new);

        // The revision has been paid for, so it is shown even if it cannot run here.
        let after = market.run_before_holdout(&new, &settings);
        let after =
            after.map_err(|why| console::warn(format_args!("it cannot be run: {why}"))).ok();
        let after = after.as_ref().map(|run| &run.metrics);
        let [from, to] = [&old, &new].map(|one| format!("{}\n", one.source().trim_end()));
        // All lines are shown, so that the new strategy can be read off without --out.
        let diff = (TextDiff::from_lines(&from, &to).unified_diff())
            .context_radius(from.lines().count())
            .header(old.name(), "revised")
            .to_string();
        let printed = if self.output.json {
            console::print_json(&Json {
                source: new.source(),
                diff: &diff,
                bars: before.bars.len(),
                bars_per_year: before.bars_per_year,
                before: &before.metrics,
                after,
                claude: claude.spent(),
            })
        } else {
            let mut columns = vec![("before", &before.metrics)];
            columns.extend(after.map(|after| ("after", after)));
            console::print(format_args!(
                "{}\nOn the first 80% of the bars: {}\n\n{}",
                if diff.is_empty() { "Claude changed nothing.\n" } else { &diff },
                text::window(market.bars(), &before.bars, before.bars_per_year),
                text::side_by_side(&columns)
            ))
        };
        written.and(printed)
    }
}
