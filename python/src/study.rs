//! A sweep in the pieces that a cluster's tasks are.

use std::path::PathBuf;

use app::Backtest;
use app::args::StudyArgs;
use app::output::Destination;
use pyo3::prelude::*;
use warpsweep::Error;
use warpsweep::shards::Shuffles;

use crate::caller::{Call, Inputs};
use crate::engine::Market;
use crate::failure::Result;
use crate::shard::{Shard, decode, encode};
use crate::watch::{Tick, watched};
use crate::words::Words;

/// How many of the best rows a study keeps, its folds, and its training windows.
type Ranking = (usize, Option<usize>, Vec<(usize, usize)>);

#[pyclass(frozen, module = "warpsweep._native")]
pub struct Study(pub app::Study);

impl Study {
    /// Does `work` with a copy whose progress is watched.
    fn watched<T: Send>(
        &self,
        py: Python,
        tick: Tick,
        work: impl FnOnce(&app::Study) -> Result<T> + Send,
    ) -> Result<T> {
        watched(py, tick, |watcher| {
            let mut study = self.0.clone();
            study.options.progress = watcher.progress.clone();
            work(&study)
        })
    }
}

#[pymethods]
impl Study {
    /// A worker's copy of the client's study.
    #[new]
    fn new(
        py: Python,
        words: Words,
        inputs: Inputs,
        on: Vec<Market>,
        ranking: Ranking,
    ) -> Result<Self> {
        let request: StudyArgs = words.parse()?;
        let mut study = watched(py, None, |watcher| {
            Ok(request.plan(&Call::new(watcher, None, inputs, false))?)
        })?;
        let (top, folds, windows) = ranking;
        (study.options.top, study.options.folds) = (top, folds);
        study.windows = windows.into_iter().map(|(from, to)| from..to).collect();
        study.backtest.instruments = on.into_iter().map(|market| market.0).collect();
        Ok(Self(study))
    }

    #[getter]
    fn ranking(&self) -> Ranking {
        let windows = self.0.windows.iter().map(|bars| (bars.start, bars.end));
        (self.0.options.top, self.0.options.folds, windows.collect())
    }

    #[getter]
    fn rows(&self) -> u64 {
        self.0.count
    }

    #[getter]
    fn backtests(&self) -> usize {
        self.0.backtests()
    }

    #[getter]
    fn work(&self) -> f64 {
        self.0.work
    }

    /// A shard of no rows.
    fn empty(&self, py: Python) -> Result<Shard> {
        py.detach(|| Ok(Shard(self.0.sweeper()?.empty())))
    }

    /// Ranks some rows, and writes them whole or not at all.
    fn shard(&self, py: Python, rows: [u64; 2], out: Option<PathBuf>, tick: Tick) -> Result<Shard> {
        self.watched(py, tick, |study| {
            let out = out.map(|out| Destination::new("out", &out)).transpose()?;
            let mut file = out.map(|out| study.create(&out)).transpose()?;
            let shard = study.sweeper()?.shard(rows[0]..rows[1], |batch| {
                file.as_mut().map_or(Ok(()), |file| study.append(file, batch))
            })?;
            if shard.rows() < rows[1] - rows[0] {
                return Err(Error::Cancelled.into());
            }
            file.map_or(Ok(()), |file| file.commit())?;
            Ok(Shard(shard))
        })
    }

    /// Every row on its one instrument, encoded for [`shard_of`](Self::shard_of).
    fn sums(&self, py: Python, tick: Tick) -> Result<Vec<u8>> {
        self.watched(py, tick, |study| encode(&study.sweeper()?.sums()?))
    }

    fn shard_of(&self, py: Python, sums: Vec<Vec<u8>>) -> Result<Shard> {
        self.watched(py, None, |study| {
            let sums = sums.iter().map(|sums| decode(sums)).collect::<Result<Vec<_>>>()?;
            Ok(Shard(study.sweeper()?.shard_of(&sums)?))
        })
    }

    /// The best score on each of the shuffles with these numbers.
    fn scores(&self, py: Python, numbers: [usize; 2], tick: Tick) -> Result<Vec<Option<f64>>> {
        let [first, end] = numbers;
        self.watched(py, tick, |app::Study { backtest, options, seed, .. }| {
            let Backtest { strategy, settings, .. } = backtest;
            Ok(Shuffles::new(backtest.market(), strategy, settings, options, end)?
                .scores(first..end, *seed)?)
        })
    }
}
