//! A compiled strategy.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::failure::Result;

#[pyclass(frozen, from_py_object, module = "warpsweep._native")]
#[derive(Clone)]
pub struct Strategy(pub warpsweep::Strategy);

#[pymethods]
impl Strategy {
    #[new]
    fn new(name: &str, source: &str) -> Result<Self> {
        Ok(Self(warpsweep::Strategy::named(name, source)?))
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
}
