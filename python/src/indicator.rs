//! One expression over ranges of its free names.

use app::args::RangeArgs;
use app::text;
use pyo3::prelude::*;
use warpsweep::{Progress, Target, ToDevice, ToHost};

use crate::engine::{Engine, Market};
use crate::failure::Result;
use crate::series::{Matrix, Series, matrix};
use crate::watch::{Tick, watched};
use crate::words::Words;

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Indicator {
    indicator: warpsweep::Indicator,
    inputs: Vec<String>,
}

/// Some bars of a market, or else series alone, one for each input.
#[derive(FromPyObject)]
enum Source {
    Bars(Market, usize, usize),
    Inputs(Py<Engine>, Vec<Py<Series>>),
}

impl Indicator {
    fn compute<T: Target>(&self, on: &Source, progress: &Progress, to: T) -> Result<T::Series> {
        let indicator = self.indicator.clone().progress(progress);
        Ok(match on {
            Source::Bars(on, from, end) => {
                on.0.market.indicator(&indicator.bars(*from..*end), to)?
            }
            Source::Inputs(engine, inputs) => {
                let (engine, named) = (&engine.get().0, self.inputs.iter().zip(inputs));
                let views = named.map(|(name, series)| series.get().view(name, engine));
                engine.indicator(&indicator, &views.collect::<Result<Vec<_>>>()?, to)?
            }
        })
    }
}

#[pymethods]
impl Indicator {
    #[new]
    fn new(expression: &str, inputs: Vec<String>, words: Words) -> Result<Self> {
        let names: Vec<_> = inputs.iter().map(String::as_str).collect();
        let indicator = warpsweep::Indicator::with_inputs(expression, &names)?;
        Ok(Self {
            indicator: indicator.with_overrides(words.parse::<RangeArgs>()?.overrides()),
            inputs,
        })
    }

    #[getter]
    fn params(&self) -> Vec<&str> {
        self.indicator.params()
    }

    /// Each row's heading, as in the command line's file. With no free name, it is empty.
    fn labels(&self) -> Result<Vec<String>> {
        let names = self.indicator.params();
        Ok(self.indicator.rows()?.iter().map(|row| text::params(&names, row)).collect())
    }

    fn work(&self, bars: usize) -> Result<f64> {
        Ok(self.indicator.work(bars)?)
    }

    fn to_host<'py>(&self, py: Python<'py>, on: Source, tick: Tick) -> Result<Matrix<'py>> {
        matrix(py, watched(py, tick, |watcher| self.compute(&on, &watcher.progress, ToHost))?)
    }

    fn to_device(&self, py: Python, on: Source, tick: Tick) -> Result<Series> {
        watched(py, tick, |watcher| Series::own(self.compute(&on, &watcher.progress, ToDevice)?))
    }
}
