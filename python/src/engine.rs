//! Engines, and bars that are resident on one.

use app::Instrument;
use app::args::EngineArgs;
use pyo3::prelude::*;

use crate::bars::Bars;
use crate::convert::plain;
use crate::failure::Result;
use crate::series::Series;
use crate::words::Words;

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Engine(pub warpsweep::Engine);

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python, words: Words) -> Result<Self> {
        let options = words.parse::<EngineArgs>()?.options();
        Ok(Self(py.detach(|| warpsweep::Engine::open(&options))?))
    }

    #[getter]
    fn kind(&self) -> String {
        self.0.kind().to_string()
    }

    #[getter]
    fn name(&self) -> String {
        self.0.name()
    }

    #[getter]
    fn device(&self) -> Option<usize> {
        self.0.device()
    }

    #[getter]
    fn reason(&self) -> Option<&str> {
        self.0.reason()
    }

    fn usage<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        plain(py, &self.0.usage())
    }

    fn release(&self, py: Python) {
        py.detach(|| self.0.release());
    }
}

/// Whether an engine that is opened for so many core-seconds of `work` would try a GPU.
#[pyfunction]
pub fn wants_gpu(words: Words, work: f64) -> Result<bool> {
    let mut options = words.parse::<EngineArgs>()?.options();
    options.work = Some(work);
    Ok(options.wants_gpu())
}

#[pyfunction]
pub fn devices(py: Python<'_>) -> Result<Bound<'_, PyAny>> {
    plain(py, &py.detach(warpsweep::devices)?)
}

/// Results share it, since their reports run it again.
#[pyclass(frozen, from_py_object, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Market(pub Instrument);

#[pymethods]
impl Market {
    #[new]
    fn new(py: Python, engine: &Engine, bars: &Bars, name: String) -> Result<Self> {
        Ok(Self(Instrument { market: py.detach(|| engine.0.upload(&bars.bars))?.into(), name }))
    }

    fn named(&self, name: String) -> Self {
        Self(Instrument { market: self.0.market.clone(), name })
    }

    fn with_input(&self, py: Python, name: &str, series: &Series) -> Result<Self> {
        py.detach(|| {
            let market =
                self.0.market.with_input(name, series.view(name, self.0.market.engine())?)?;
            Ok(Self(Instrument { market: market.into(), name: self.0.name.clone() }))
        })
    }

    fn fingerprint(&self, py: Python) -> String {
        py.detach(|| self.0.market.fingerprint())
    }
}
