//! `warpsweep._native`: the `app` crate and the library, as the Python package calls them.
//!
//! Options arrive as text, and are read by the command line's parsers. Results leave as dicts with
//! the keys of its JSON, and as columns. `warpsweep/_native.pyi` declares all that is here.

mod bars;
mod caller;
mod convert;
mod dlpack;
mod engine;
mod failure;
mod indicator;
mod job;
mod series;
mod shard;
mod strategy;
mod study;
mod watch;
mod words;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::bars::Bars;
    #[pymodule_export]
    use crate::engine::{Engine, Market, devices, wants_gpu};
    #[pymodule_export]
    use crate::indicator::Indicator;
    #[pymodule_export]
    use crate::job::{Outcome, perform};
    #[pymodule_export]
    use crate::series::Series;
    #[pymodule_export]
    use crate::shard::Shard;
    #[pymodule_export]
    use crate::strategy::Strategy;
    #[pymodule_export]
    use crate::study::Study;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        let metrics = warpsweep::Metric::ALL.iter().map(|metric| metric.name());
        module.add("METRICS", metrics.collect::<Vec<_>>())?;
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
