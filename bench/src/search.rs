//! One generation of a default search, as a workload.

use std::hash::Hasher;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{SEED, Task, Workload, first_bars};
use warpsweep::{EvolveOptions, Market, Progress, Result, Search, State, holdout_start};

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
        let mut options = EvolveOptions::default();
        (options.generations, options.seed) = (GENERATION, SEED);
        options.population = (max_rows / options.rows_each as u64).clamp(2, POPULATION) as usize;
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
        let (settings, mut options) = (first_bars(self.chosen), self.options.clone());
        options.progress = progress.clone();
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
