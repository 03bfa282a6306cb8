//! The genetic search.

mod folder;
mod result;
mod summary;

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use folder::SearchFolder;
pub use result::EvolveResult;
use result::{Evolved, Found};
use warpsweep::{Claude, Error, Search};

use crate::args::{ClaudeArgs, DataArgs, EngineArgs, ReportArg, SettingsArgs, StrategyArg};
use crate::output::InUse;
use crate::{
    Backtest, Caller, Done, Failure, Job, Mention, Pace, Result, input, message, text, units,
};

#[derive(Args)]
#[command(mut_arg("model", |flag| flag.requires("claude")))]
#[command(mut_arg("base_url", |flag| flag.requires("claude")))]
#[command(mut_arg("timeout", |flag| flag.requires("claude")))]
pub struct EvolveRequest {
    /// Your own strategies, to start from beside the samples and random ones
    #[arg(value_name = "STRATEGY")]
    starts: Vec<PathBuf>,
    #[command(flatten)]
    own: EvolveOptions,
    #[command(flatten)]
    service: ClaudeArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    engine: EngineArgs,
    /// A folder for a checkpoint after each generation, the winner and the result
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Go on from the checkpoint in --out
    #[arg(long, help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    report: ReportArg,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct EvolveOptions {
    /// New strategies in each generation [default: 200]
    #[arg(long, value_name = "N", value_parser = units::count::<usize>)]
    population: Option<usize>,
    /// How many generations [default: 20]
    #[arg(long, value_name = "N", value_parser = units::count::<usize>)]
    generations: Option<usize>,
    /// Rows of params for each strategy [default: 64]
    #[arg(long, value_name = "N", value_parser = units::count::<usize>)]
    rows_each: Option<usize>,
    /// The periods that each row is scored in [default: 4]
    #[arg(long, value_name = "K", value_parser = units::count::<usize>)]
    periods: Option<usize>,
    /// A row with fewer trades has no score [default: 30]
    #[arg(long, value_name = "N", value_parser = units::whole::<u32>)]
    min_trades: Option<u32>,
    /// One seed gives one result
    #[arg(long, value_name = "S", default_value = "0", value_parser = units::whole::<u64>)]
    seed: u64,
    /// Try only random strategies after the first generation, as a control
    #[arg(long)]
    no_breeding: bool,
    /// Ask Claude every few generations for strategies unlike the best
    #[arg(long, help_heading = "Claude")]
    claude: bool,
    /// The generations between two questions
    #[arg(long, value_name = "N", default_value = "3", help_heading = "Claude")]
    #[arg(requires = "claude", value_parser = units::count::<usize>)]
    claude_every: usize,
    /// The most calls in the whole search, repairs and second tries included
    #[arg(long, value_name = "N", default_value = "10", help_heading = "Claude")]
    #[arg(requires = "claude", value_parser = units::whole::<u64>)]
    claude_calls: u64,
}

impl Job for EvolveRequest {
    type Offered = EvolveOptions;
    const PACE: Pace = Pace::Long;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        if self.resume && self.out.is_none() {
            let (resume, out) = (Mention::switch("resume"), Mention::named("out"));
            return Err(input!(resume, " needs ", out, ", the folder of the search"));
        }
        let claude = self.own.claude.then(|| self.service.open(caller)).transpose()?;
        let starts: Vec<_> = self.starts.iter().cloned().map(StrategyArg::from).collect();
        let (mut options, settings) =
            (self.own.checked(caller, &starts)?, self.settings.settings()?);
        let inputs =
            InUse::reading(starts.iter().filter_map(StrategyArg::path).chain(self.data.paths()));
        let mut in_use = inputs.clone();
        let folder =
            self.out.as_deref().map(|path| SearchFolder::open(path, self.resume, &mut in_use));
        let folder = folder.transpose()?;
        self.report.check(&mut in_use)?;
        let mut window = Range::default();
        let instruments = caller.open(&self.data, &self.engine, |bars| {
            window = self.settings.window(caller, bars)?;
            let notes = options.starts.iter().flat_map(|start| start.notes(bars));
            notes.for_each(|note| caller.note(note));
            Ok(options.work(window.end))
        })?;
        options.progress = caller.interruptible();

        let market = instruments[0].market.clone();
        let mut search = Search::new(&market, &settings, &options)?;
        if let Some(folder) = folder.as_ref().filter(|_| self.resume) {
            folder.resume(caller, &mut search)?;
        }
        let bars_per_year = settings
            .bars_per_year
            .unwrap_or_else(|| market.bars().bars_per_year_in(window.clone()));
        let mut evolved =
            Evolved::new(market.clone(), settings.costs(), window, bars_per_year, options.clone());
        let breed =
            || self.breed(caller, &mut search, &mut evolved, claude.as_ref(), folder.as_ref());
        caller.timed("search", breed)?;

        let _stage = caller.doing("testing on the holdout", None);
        evolved.follow(&search, claude.as_ref());
        let evolution = caller.timed("holdout", || match &folder {
            Some(folder) => folder.finish(search),
            None => search.finish(),
        })?;
        let backtest =
            Backtest { strategy: evolution.strategy.clone(), settings, instruments, inputs };
        evolved.finish(Found { backtest, evolution });
        let kept = folder.map_or(Ok(()), |folder| folder.keep(caller, &evolved));
        let ending = kept.and(self.report.write(caller, &evolved));
        Ok(Done::new(evolved, ending))
    }
}

impl EvolveRequest {
    /// Runs the generations that are left.
    fn breed(
        &self,
        caller: &dyn Caller,
        search: &mut Search,
        evolved: &mut Evolved,
        claude: Option<&Claude>,
        folder: Option<&SearchFolder>,
    ) -> Result {
        let save = |search: &Search| folder.map_or(Ok(()), |folder| folder.save(search));
        let warpsweep::EvolveOptions { generations: all, population, rows_each, periods, .. } =
            evolved.options;
        let (rows, mut adviser) = (population as f64 * rows_each as f64 * periods as f64, claude);
        while !search.is_done() {
            if self.own.consult(caller, search, &mut adviser) {
                save(search)?;
            }
            let done = search.generations().len();
            let label = format!("generation {} of {all}", done + 1);
            let stage = caller.doing(&label, Some((all - done) as f64 * rows));
            let generation = match search.step() {
                // The IDE has no folder to resume from, so it tests the best so far.
                Err(Error::Cancelled) if caller.is_ide() => break,
                Err(Error::Cancelled) => {
                    let advice = match folder {
                        Some(_) => message!("add ", Mention::switch("resume"), " to go on"),
                        None => message!(
                            "with ",
                            Mention::example("out", "DIR"),
                            ", a search can be resumed"
                        ),
                    };
                    let message = message!("finished {done} of {all} generations; ", advice);
                    return Err(Failure::Interrupted(message));
                }
                generation => generation?,
            };
            drop(stage);
            save(search)?;
            caller.log(format!("{label}: {}", summary::progress(&generation)));
            evolved.follow(search, claude);
            caller.publish(evolved);
        }
        Ok(())
    }
}

impl EvolveOptions {
    fn checked(
        &self,
        caller: &dyn Caller,
        starts: &[StrategyArg],
    ) -> Result<warpsweep::EvolveOptions> {
        let mut options = warpsweep::EvolveOptions::default();
        options.population = self.population.unwrap_or(options.population);
        options.generations = self.generations.unwrap_or(options.generations);
        options.rows_each = self.rows_each.unwrap_or(options.rows_each);
        options.periods = self.periods.unwrap_or(options.periods);
        options.min_trades = self.min_trades.unwrap_or(options.min_trades);
        (options.seed, options.breeding) = (self.seed, !self.no_breeding);
        for start in starts {
            options.starts.push(start.load(caller, Default::default())?);
        }
        options.validate()?;
        Ok(options)
    }

    /// Whether Claude was asked. No fault of its ends the search.
    fn consult(
        &self,
        caller: &dyn Caller,
        search: &mut Search,
        claude: &mut Option<&Claude>,
    ) -> bool {
        let _stage = claude.and_then(|_| caller.doing("asking Claude", None));
        let ask = |claude| search.consult(claude, self.claude_every, self.claude_calls);
        let Some(advice) = claude.and_then(ask) else { return false };
        if advice.strategies > 0 || advice.fault.is_none() {
            let count = text::count(advice.strategies as u64);
            caller.log(format!("note: new strategies from Claude: {count}"));
        }
        if let Some(fault) = advice.fault.filter(|_| !caller.progress().is_cancelled()) {
            let after = if fault.is_lasting() { "; the search goes on without Claude" } else { "" };
            caller.warn(format!("{fault}{after}"));
            *claude = claude.filter(|_| !fault.is_lasting());
        }
        true
    }
}
