//! A result's report, which is made only if it is asked for.

use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;
use warpsweep::support::write_atomically;
use warpsweep::{Report, Settings, Strategy};

use crate::engine::Market;
use crate::failure::Result;
use crate::watch::watched;

type Draw = dyn Fn(&Report) -> warpsweep::Result<String> + Send + Sync;

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Page {
    strategy: Strategy,
    settings: Settings,
    markets: Vec<Market>,
    draw: Box<Draw>,
}

impl Page {
    pub fn new(
        strategy: &Strategy,
        settings: &Settings,
        markets: Vec<Market>,
        draw: impl Fn(&Report) -> warpsweep::Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            strategy: strategy.clone(),
            settings: settings.clone(),
            markets,
            draw: Box::new(draw),
        }
    }
}

#[pymethods]
impl Page {
    /// `call` is the code that repeats the result.
    fn write(&self, py: Python, path: PathBuf, call: &str) -> Result<()> {
        let Self { strategy, settings, markets, draw } = self;
        let html = watched(py, None, |_| {
            let first = Report::new(strategy, settings, &markets[0].name, &markets[0].market);
            let all = markets[1..].iter().fold(first, |all, m| all.market(&m.name, &m.market));
            Ok(draw(&all.command(call))?)
        })?;
        Ok(py.detach(|| write_atomically(path, |file| file.write_all(html.as_bytes())))?)
    }
}
