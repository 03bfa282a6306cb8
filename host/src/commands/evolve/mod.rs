//! `host evolve`

mod summary;

use std::path::PathBuf;
use std::time::Instant;

use warpsweep::support::{SearchFolder, SearchJson, defaults};
use warpsweep::{Claude, Error, EvolveOptions, Report, Search};

use crate::args::claude::ClaudeArgs;
use crate::args::{DataArgs, EngineArgs, ReportArg, SettingsArgs, StrategyArg, units};
use crate::failure::{Failure, Result};
use crate::output::text;
use crate::timings::Timings;
use crate::{console, watch};

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
#[command(mut_arg("model", |flag| flag.requires("claude")))]
#[command(mut_arg("base_url", |flag| flag.requires("claude")))]
#[command(mut_arg("timeout", |flag| flag.requires("claude")))]
pub struct Args {
    /// Your own strategies, to start from beside the samples and random ones
    #[arg(value_name = "STRATEGY", help_heading = None::<&str>)]
    starts: Vec<PathBuf>,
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
    #[arg(long, value_name = "N", default_value_t = defaults::CLAUDE_EVERY, help_heading = "Claude")]
    #[arg(requires = "claude", value_parser = units::count::<usize>)]
    claude_every: usize,
    /// The most calls in the whole search, repairs and second tries included
    #[arg(long, value_name = "N", default_value_t = defaults::CLAUDE_CALLS, help_heading = "Claude")]
    #[arg(requires = "claude", value_parser = units::whole::<u64>)]
    claude_calls: u64,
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
    #[arg(long, requires = "out", help_heading = "Output")]
    resume: bool,
    #[command(flatten)]
    report: ReportArg,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let claude = self.claude.then(|| self.service.open()).transpose()?;
        let starts: Vec<_> = self.starts.iter().cloned().map(StrategyArg::from).collect();
        let (mut options, settings) = (self.options(&starts)?, self.settings.settings()?);
        let inputs: Vec<_> =
            starts.iter().map(StrategyArg::path).chain([self.data.path()]).collect();
        let files: Vec<_> = inputs.iter().copied().flatten().collect();
        let folder = self.out.as_deref().map(|path| SearchFolder::open(path, self.resume, &files));
        let folder = folder.transpose()?;
        self.report.check(&inputs)?;
        let market = self.engine.market(&self.data, timings, |bars| {
            Ok(options.work(self.settings.window(bars)?.end))
        })?;
        options.progress = watch::interruptible();

        let (mut search, start) = (Search::new(&market, &settings, &options)?, Instant::now());
        if let Some(folder) = folder.as_ref().filter(|_| self.resume) {
            console::note(match folder.resume(&mut search)? {
                true => format!("resuming after generation {}", search.generations().len()),
                false => "there is no checkpoint yet, so the search starts afresh".into(),
            });
            folder.warning(&search).into_iter().for_each(console::warn);
        }
        timings.time("search", || self.search(&mut search, &options, claude, folder.as_ref()))?;
        let found = timings.time("holdout", || search.finish())?;
        let seconds = start.elapsed().as_secs_f64();

        let json = SearchJson::new(&market, &options, &found, seconds);
        let kept = folder.map_or(Ok(()), |folder| folder.keep(&found.strategy, &json));
        let written = self.report.write(timings, |command| {
            let report = Report::new(&found.strategy, &settings, &self.data.names()[0], &market);
            report.command(command).evolution(&options, &found)
        });
        let printed = match self.json {
            true => console::print_json(&json),
            false => console::print(summary::text(&market, &found, seconds)),
        };
        kept.map_err(Failure::from).and(written).and(printed)
    }

    fn options(&self, starts: &[StrategyArg]) -> Result<EvolveOptions> {
        let mut options = EvolveOptions::default();
        options.population = self.population.unwrap_or(options.population);
        options.generations = self.generations.unwrap_or(options.generations);
        options.rows_each = self.rows_each.unwrap_or(options.rows_each);
        options.periods = self.periods.unwrap_or(options.periods);
        options.min_trades = self.min_trades.unwrap_or(options.min_trades);
        (options.seed, options.breeding) = (self.seed, !self.no_breeding);
        for start in starts {
            options.starts.push(start.load(Default::default())?);
        }
        options.validate()?;
        Ok(options)
    }

    fn search(
        &self,
        search: &mut Search,
        options: &EvolveOptions,
        mut claude: Option<Claude>,
        folder: Option<&SearchFolder>,
    ) -> Result {
        let save = |search: &Search| folder.map_or(Ok(()), |folder| folder.save(search));
        let (all, rows) =
            (options.generations, options.population * options.rows_each * options.periods);
        while !search.is_done() {
            if self.consult(search, &mut claude) {
                save(search)?;
            }
            let done = search.generations().len();
            let label = format!("generation {} of {all}", done + 1);
            match watch::with_bar(&label, &options.progress, rows as f64, || search.step()) {
                Err(Error::Cancelled) => {
                    let advice = match folder {
                        Some(_) => "add --resume to go on",
                        None => "with --out DIR, a search can be resumed",
                    };
                    let message = format!("finished {done} of {all} generations; {advice}");
                    return Err(Failure::Interrupted(message));
                }
                generation => {
                    let progress = summary::progress(&generation?);
                    save(search)?;
                    console::aside(format_args!("{label}: {progress}"));
                }
            }
        }
        Ok(())
    }

    /// Whether Claude was asked. No fault of its ends the search.
    fn consult(&self, search: &mut Search, claude: &mut Option<Claude>) -> bool {
        let ask = |claude| search.consult(claude, self.claude_every, self.claude_calls);
        let Some(advice) = claude.as_ref().and_then(ask) else { return false };
        if advice.strategies > 0 || advice.fault.is_none() {
            let count = text::count(advice.strategies as u64);
            console::note(format_args!("new strategies from Claude: {count}"));
        }
        if let Some(fault) = advice.fault {
            console::warn(&fault);
            if fault.is_lasting() {
                console::note("the search goes on without Claude");
                *claude = None;
            }
        }
        true
    }
}
