//! A compiled strategy with the caller's params, and one backtest of it.

use std::path::PathBuf;

use pyo3::prelude::*;
use warpsweep::support::{Overrides, ParamRange};
use warpsweep::{Rows, units};

use crate::convert::{self, Dict, dict, plain};
use crate::engine::Market;
use crate::failure::Result;
use crate::page::Page;
use crate::results;
use crate::watch::watched;
use crate::words::{Words, read};

/// Params' names, each with the text of its value or of its range.
pub type Pairs = Vec<(String, String)>;

pub fn overrides(params: Pairs, ranges: Pairs, words: &Words) -> Result<Overrides> {
    let set = params.into_iter().map(|(name, text)| {
        read(format_args!("params[{name:?}]"), &text, units::number).map(|value| (name, value))
    });
    let ranges = ranges.into_iter().map(|(name, text)| {
        read(format_args!("range[{name:?}]"), &text, str::parse::<ParamRange>).map(|r| (name, r))
    });
    Ok(Overrides {
        set: set.collect::<Result<_>>()?,
        ranges: ranges.collect::<Result<_>>()?,
        points: words.get("points", units::count)?,
    })
}

#[pyclass(frozen, from_py_object, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Strategy(pub warpsweep::Strategy);

#[pymethods]
impl Strategy {
    #[new]
    fn new(name: &str, source: &str, params: Pairs, ranges: Pairs, words: Words) -> Result<Self> {
        let strategy = warpsweep::Strategy::named(name, source)?;
        Ok(Self(strategy.with_overrides(overrides(params, ranges, &words)?)))
    }

    #[staticmethod]
    fn read(path: PathBuf) -> Result<String> {
        Ok(warpsweep::Strategy::read_source(&path)?)
    }

    #[staticmethod]
    fn sample(name: &str) -> Result<String> {
        Ok(warpsweep::Strategy::sample(name)?.source().into())
    }

    #[getter]
    fn params(&self) -> Vec<&str> {
        self.0.params()
    }

    #[getter]
    fn warnings(&self) -> Option<String> {
        self.0.warnings()
    }

    /// The core-seconds of one run on so many bars.
    fn work(&self, bars: usize) -> Result<f64> {
        let row = self.0.row()?;
        let rows = if row.is_empty() { Rows::grid() } else { Rows::given(self.0.params(), row) };
        Ok(self.0.work(&rows, bars)?)
    }

    fn run<'py>(&self, py: Python<'py>, on: Market, words: Words) -> Result<Dict<'py>> {
        let (strategy, market) = (&self.0, &on.market);
        let (settings, seed) = (words.settings()?, words.seed()?);
        let (run, holding, robustness) = watched(py, None, |_| {
            let run = market.run(strategy, &settings)?;
            let robustness = market.robustness(strategy, &settings, &run, seed)?;
            Ok((run, market.buy_and_hold(&settings)?, robustness))
        })?;
        let found = dict!(py,
            "bars": run.bars.len(),
            "bars_per_year": run.bars_per_year,
            "warmup": run.warmup,
            "params": convert::params(py, &strategy.params(), &run.params)?,
            "metrics": plain(py, &run.metrics)?,
            "buy_and_hold": plain(py, &holding)?,
            "robustness": plain(py, &robustness)?,
            "points": robustness.points(),
            "size_clipped": run.metrics.size_clipped(),
            "account": results::account(py, market.bars(), &run.bars, &run.equity, &run.trades)?,
        );
        let draw = move |report: &warpsweep::Report| report.run(&run, Some(&robustness));
        found.set_item("page", Page::new(strategy, &settings, vec![on], draw))?;
        Ok(found)
    }
}
