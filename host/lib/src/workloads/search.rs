//! One generation of a default search, as a workload.

use std::hash::Hasher;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{SEED, Task, Workload};
use crate::evolve::{State, holdout_start};
use crate::{Bound, EvolveOptions, Market, Progress, Result, Search, Settings};

const POPULATION: u64 = 1_000;
const GENERATION: usize = 10;

/// It searches 100,000 of its bars, and the rest are the holdout.
pub const SEARCH: Workload =
    Workload { name: "evolve", about: "tenth generation", bars: 125_000, task: Task::Search };

#[derive(Clone, Debug)]
pub(super) struct Tenth {
    options: EvolveOptions,
    chosen: usize,
    /// What the earlier generations left, which is the same on every engine.
    before: Arc<OnceLock<State>>,
    pub mean_size: Arc<OnceLock<f64>>,
}

impl Tenth {
    pub fn new(chosen: usize, max_rows: u64) -> Self {
        let options = EvolveOptions { generations: GENERATION, seed: SEED, ..Default::default() };
        let population = (max_rows / options.rows_each as u64).clamp(2, POPULATION) as usize;
        let options = EvolveOptions { population, ..options };
        Self { options, chosen, before: Arc::default(), mean_size: Arc::default() }
    }

    /// Every child has all of its rows.
    pub fn rows(&self) -> u64 {
        (self.options.population * self.options.rows_each) as u64
    }

    pub fn bars(&self) -> usize {
        holdout_start(&(0..self.chosen))
    }

    /// Times breeding, compiling, running and selecting, with no series left from before.
    pub fn run(
        &self,
        market: &Market,
        progress: &Progress,
        hash: Option<&mut dyn Hasher>,
    ) -> Result<Duration> {
        let settings = Settings { to: Some(Bound::Bar(self.chosen)), ..Settings::default() };
        let options = EvolveOptions { progress: progress.clone(), ..self.options.clone() };
        let mut search = Search::new(market, &settings, &options)?;
        search.state = self.before.get().cloned().unwrap_or_default();
        while search.generations().len() + 1 < GENERATION {
            search.step()?;
        }
        self.before.get_or_init(|| search.state.clone());
        market.engine().forget();
        let start = Instant::now();
        let generation = search.step()?;
        let elapsed = start.elapsed();
        assert_eq!(generation.rows as u64, self.rows(), "the rows reported are those run");
        self.mean_size.get_or_init(|| generation.mean_size);
        hash.into_iter().for_each(|hash| hash.write(search.state.digest().as_bytes()));
        Ok(elapsed)
    }
}
