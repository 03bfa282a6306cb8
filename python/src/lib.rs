//! `warpsweep._native`: the library as the Python package calls it.
//!
//! Options arrive as text, and are read by the command line's parsers. Results leave as dicts with
//! the keys of its JSON, and as columns. `warpsweep/_native.pyi` declares all that is here.

mod bars;
mod convert;
mod dlpack;
mod engine;
mod evolve;
mod failure;
mod indicator;
mod page;
mod results;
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
    use crate::evolve::Search;
    #[pymodule_export]
    use crate::indicator::Indicator;
    #[pymodule_export]
    use crate::page::Page;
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
