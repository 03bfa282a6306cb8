//! The genetic search.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use warpsweep::support::defaults::{CLAUDE_CALLS, CLAUDE_EVERY};
use warpsweep::support::{SearchFolder, SearchJson};
use warpsweep::{Claude, ClaudeOptions, Error, EvolveOptions, Settings, units};

use crate::convert::{Dict, dict, plain};
use crate::engine::Market;
use crate::failure::Result;
use crate::page::Page;
use crate::strategy::Strategy;
use crate::watch::{Tick, watched};
use crate::words::Words;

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
    fn breed(
        &self,
        search: &mut warpsweep::Search,
        folder: Option<&SearchFolder>,
    ) -> Result<Vec<String>> {
        let save = |search: &warpsweep::Search| folder.map_or(Ok(()), |folder| folder.save(search));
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
        words.set(&mut options.rows_each, "rows_each", units::count)?;
        words.set(&mut options.periods, "periods", units::count)?;
        words.set(&mut options.min_trades, "min_trades", units::whole)?;
        (options.seed, options.breeding) = (words.seed()?, words.flag("breeding", true)?);
        options.starts = starts.into_iter().map(|start| start.0).collect();
        options.validate()?;
        let partner = words.flag("claude", false)?.then(|| Partner::new(&words)).transpose()?;
        Ok(Self { settings: words.settings()?, options, partner })
    }

    /// The most backtests that it will run.
    #[getter]
    fn rows(&self) -> u64 {
        let EvolveOptions { generations, population, rows_each, periods, .. } = self.options;
        [generations, population, rows_each, periods].map(|count| count as u64).iter().product()
    }

    fn work(&self, bars: usize) -> f64 {
        self.options.work(bars)
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        on: Market,
        out: Option<PathBuf>,
        resume: bool,
        inputs: Vec<PathBuf>,
        tick: Tick,
    ) -> Result<Dict<'py>> {
        let inputs: Vec<_> = inputs.iter().map(PathBuf::as_path).collect();
        let folder = out.map(|out| SearchFolder::open(&out, resume, &inputs)).transpose()?;
        let start = Instant::now();
        let (found, remarks) = watched(py, tick, |progress| {
            let (mut options, mut remarks) = (self.options.clone(), Vec::new());
            options.progress = progress.clone();
            let mut search = warpsweep::Search::new(&on.market, &self.settings, &options)?;
            if let Some(folder) = folder.as_ref().filter(|_| resume) {
                folder.resume(&mut search)?;
                remarks.extend(folder.warning(&search).map(String::from));
            }
            remarks.extend(self.breed(&mut search, folder.as_ref())?);
            Ok((search.finish()?, remarks))
        })?;
        let json =
            SearchJson::new(&on.market, &self.options, &found, start.elapsed().as_secs_f64());
        folder.map_or(Ok(()), |folder| folder.keep(&found.strategy, &json))?;
        let result = plain(py, &json)?;
        let (strategy, options) = (found.strategy.clone(), self.options.clone());
        let draw = move |report: &warpsweep::Report| report.evolution(&options, &found);
        let page = Page::new(&strategy, &self.settings, vec![on], draw);
        Ok(dict!(py, "result": result, "remarks": remarks, "page": page))
    }
}
