//! The genetic search.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pyo3::prelude::*;
use warpsweep::data::format_time;
use warpsweep::{
    Bars, Claude, ClaudeOptions, Error, Evolution, EvolveOptions, Metrics, Run, Settings, units,
};

use crate::convert::{self, Dict, dict, plain};
use crate::engine::Market;
use crate::failure::Result;
use crate::page::Page;
use crate::strategy::Strategy;
use crate::watch::{Tick, watched};
use crate::words::Words;

const CLAUDE_EVERY: usize = 3;
const CLAUDE_CALLS: u64 = 10;

struct Partner {
    claude: Claude,
    every: usize,
    calls: u64,
}

impl Partner {
    fn new(words: &Words) -> Result<Self> {
        let mut options = ClaudeOptions::default();
        words.set(&mut options.model, "model", str::parse)?;
        words.set(&mut options.base_url, "base_url", str::parse)?;
        words.set(&mut options.timeout, "timeout", |t| units::count(t).map(Duration::from_secs))?;
        Ok(Self {
            claude: Claude::from_env(&options).map_err(Error::from)?,
            every: words.get("claude_every", units::count)?.unwrap_or(CLAUDE_EVERY),
            calls: words.get("claude_calls", units::whole)?.unwrap_or(CLAUDE_CALLS),
        })
    }
}

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Search {
    settings: Settings,
    options: EvolveOptions,
    partner: Option<Partner>,
}

impl Search {
    /// Runs the generations that are left, and gives Claude's faults, none of which ends it.
    fn breed(&self, search: &mut warpsweep::Search, save: Option<&Path>) -> Result<Vec<String>> {
        let save = |search: &warpsweep::Search| save.map_or(Ok(()), |path| search.save(path));
        let (mut partner, mut faults) = (self.partner.as_ref(), Vec::new());
        while !search.is_done() {
            if let Some(advice) = partner.and_then(|p| search.consult(&p.claude, p.every, p.calls))
            {
                partner =
                    partner.filter(|_| !advice.fault.as_ref().is_some_and(|f| f.is_lasting()));
                faults.extend(advice.fault.map(|fault| fault.to_string()));
                save(search)?;
            }
            search.step()?;
            save(search)?;
        }
        Ok(faults)
    }
}

#[pymethods]
impl Search {
    #[new]
    fn new(starts: Vec<Strategy>, words: Words) -> Result<Self> {
        let mut options = EvolveOptions::default();
        words.set(&mut options.population, "population", units::count)?;
        words.set(&mut options.generations, "generations", units::count)?;
        words.set(&mut options.rows, "rows_each", units::count)?;
        words.set(&mut options.periods, "periods", units::count)?;
        words.set(&mut options.min_trades, "min_trades", units::whole)?;
        (options.seed, options.breed) = (words.seed()?, words.flag("breeding", true)?);
        options.starts = starts.into_iter().map(|start| start.0).collect();
        options.validate()?;
        let partner = words.flag("claude", false)?.then(|| Partner::new(&words)).transpose()?;
        Ok(Self { settings: words.settings()?, options, partner })
    }

    /// The most backtests that it will run.
    #[getter]
    fn rows(&self) -> u64 {
        let EvolveOptions { generations, population, rows, periods, .. } = self.options;
        [generations, population, rows, periods].map(|count| count as u64).iter().product()
    }

    fn work(&self, bars: usize) -> f64 {
        self.options.work(bars)
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        on: Market,
        checkpoint: Option<PathBuf>,
        resume: bool,
        tick: Tick,
    ) -> Result<Dict<'py>> {
        let (found, faults) = watched(py, tick, |progress| {
            let mut options = self.options.clone();
            options.progress = progress.clone();
            let mut search = warpsweep::Search::new(&on.market, &self.settings, &options)?;
            if let Some(checkpoint) = checkpoint.as_ref().filter(|_| resume) {
                search.resume(checkpoint)?;
            }
            let faults = self.breed(&mut search, checkpoint.as_deref())?;
            Ok((search.finish()?, faults))
        })?;
        let result = summary(py, on.market.bars(), &found)?;
        result.set_item("seed", self.options.seed)?;
        result.set_item("remarks", faults)?;
        let (strategy, options) = (found.strategy.clone(), self.options.clone());
        let draw = move |report: &warpsweep::Report| report.evolution(&options, &found);
        result.set_item("page", Page::new(&strategy, &self.settings, vec![on], draw))?;
        Ok(result)
    }
}

fn summary<'py>(py: Python<'py>, bars: &Bars, found: &Evolution) -> Result<Dict<'py>> {
    let part = |run: &Run, holding: &Metrics| -> Result<_> {
        Ok(dict!(py,
            "bars": run.bars.len(),
            "first_bar": run.bars.start,
            "first_time": format_time(bars.time()[run.bars.start]),
            "last_time": format_time(bars.time()[run.bars.end - 1]),
            "metrics": plain(py, &run.metrics)?,
            "buy_and_hold": plain(py, holding)?,
        ))
    };
    let (search, finding) = (part(&found.search, &found.search_buy_and_hold)?, found.finding());
    search.set_item("strategies", found.strategies)?;
    search.set_item("trials", found.trials.count())?;
    search.set_item("dsr", found.deflated.map(|deflated| deflated.dsr))?;
    search.set_item("deflated", plain(py, &found.deflated)?)?;
    let holdout = part(&found.holdout, &found.holdout_buy_and_hold)?;
    holdout.set_item("psr", found.holdout_psr)?;
    holdout.set_item("conclusion", plain(py, &finding.conclusion)?)?;
    holdout.set_item("verdict", &finding.headline)?;
    Ok(dict!(py,
        "bars_per_year": found.search.bars_per_year,
        "generations": plain(py, &found.generations)?,
        "best": dict!(py,
            "source": found.strategy.source(),
            "params": convert::params(py, &found.strategy.params(), &found.search.params)?,
            "fitness": found.fitness,
            "size": found.size,
        ),
        "search": search,
        "holdout": holdout,
        "claude": plain(py, &found.spent)?,
        "finding": plain(py, &finding)?,
    ))
}
