//! A Python call as a job's caller. `warpsweep/_call.py` has the other side.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use app::args::{DataArgs, EngineArgs};
use app::{Caller, Cluster, Form, Instrument, Level, Mention, Message, Result, Stage, Work};
use numpy::PyReadonlyArray1;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use warpsweep::{Progress, shards};

use crate::bars::Bars;
use crate::engine::Market;
use crate::shard::Shard;
use crate::strategy::Strategy;
use crate::study::Study;
use crate::watch::Watcher;
use crate::words::spell;

/// What the package has read for a request, in place of its files.
#[derive(FromPyObject)]
pub struct Inputs {
    strategies: Vec<Strategy>,
    #[pyo3(from_py_with = listed)]
    listed: Option<(Vec<String>, Vec<f32>)>,
}

/// Each float becomes a param as if its shortest text stood in a strategy.
fn listed(rows: &Bound<PyAny>) -> PyResult<Option<(Vec<String>, Vec<f32>)>> {
    let rows: Option<(_, PyReadonlyArray1<f64>)> = rows.extract()?;
    Ok(rows.map(|(names, all)| {
        (names, all.as_array().iter().copied().map(dsl::space::narrow).collect())
    }))
}

pub struct Call<'a> {
    watcher: &'a Watcher,
    /// The package's `Call`. A worker, which only plans, has none.
    call: Option<Arc<Py<PyAny>>>,
    inputs: Inputs,
    has_cluster: bool,
    /// How many of the strategies have been asked for.
    taken: AtomicUsize,
}

impl<'a> Call<'a> {
    pub fn new(
        watcher: &'a Watcher,
        call: Option<Py<PyAny>>,
        inputs: Inputs,
        has_cluster: bool,
    ) -> Self {
        Self { watcher, call: call.map(Arc::new), inputs, has_cluster, taken: AtomicUsize::new(0) }
    }

    /// Calls a method of the package's `Call`.
    fn ask<A, T>(&self, method: &'static str, arguments: A) -> Result<T>
    where
        A: for<'py> PyCallArgs<'py> + Send + 'static,
        T: for<'py> FromPyObjectOwned<'py> + Send + 'static,
    {
        let call = self.call.clone().ok_or(warpsweep::Error::Cancelled)?;
        self.watcher.call(move |py| {
            call.bind(py).call_method1(method, arguments)?.extract().map_err(Into::into)
        })
    }

    /// If the method raises, the work is cancelled.
    fn tell(
        &self,
        method: &'static str,
        arguments: impl for<'py> PyCallArgs<'py> + Send + 'static,
    ) {
        let _ = self.ask::<_, Option<bool>>(method, arguments);
    }
}

impl Caller for Call<'_> {
    fn form(&self) -> Form {
        Form::Python
    }

    fn spell(&self, mention: &Mention) -> String {
        spell(mention)
    }

    fn say(&self, level: Level, message: Message) {
        if level != Level::Log {
            self.tell("warn", (message.worded(spell),));
        }
    }

    fn progress(&self) -> Progress {
        self.watcher.progress.clone()
    }

    fn doing(&self, _: &str, rows_left: Option<f64>) -> Stage {
        self.tell("plan", (self.watcher.progress.rows(), rows_left?));
        None
    }

    fn strategy(&self, _: &Path) -> Result<warpsweep::Strategy> {
        Ok(self.inputs.strategies[self.taken.fetch_add(1, Relaxed)].0.clone())
    }

    fn listed_rows(&self) -> Option<(Vec<String>, Vec<f32>)> {
        self.inputs.listed.clone()
    }

    fn instruments(&self, _: &DataArgs, _: &EngineArgs, work: Work) -> Result<Vec<Instrument>> {
        let all: Vec<(String, Bars)> = self.ask("read", ())?;
        let work = work(&all.iter().map(|(name, own)| (&**name, &own.bars)).collect::<Vec<_>>())?;
        let markets: Vec<Market> = self.ask("upload", (work,))?;
        Ok(markets.into_iter().map(|market| market.0).collect())
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        if self.has_cluster { Some(self) } else { None }
    }
}

impl Cluster for Call<'_> {
    fn sweep(&self, study: &app::Study, out: Option<&Path>) -> Result<shards::Shard> {
        self.ask("sweep", (Study(study.clone()), out.map(PathBuf::from))).map(|Shard(shard)| shard)
    }

    fn scores(&self, study: &app::Study, shuffles: usize) -> Result<Vec<Option<f64>>> {
        self.ask("scores", (Study(study.clone()), shuffles))
    }
}
