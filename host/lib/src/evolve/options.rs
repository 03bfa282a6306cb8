//! What a search is asked to do.

use dsl::words::thousands;
use serde::Serialize;

use crate::error::{Result, input};
use crate::{Progress, Strategy};

/// A generation's rows are all held at once, for each period.
const MAX_ROWS: u64 = 4_000_000;
const MAX_POPULATION: usize = 100_000;

/// How to [search](super::Search). Start from `default()`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EvolveOptions {
    /// The new strategies in each generation: 200 by default.
    pub population: usize,
    /// 20 by default.
    #[serde(skip)]
    pub generations: usize,
    /// The rows of params that each strategy is tried with: 64 by default.
    pub rows_each: usize,
    /// The periods that the search's bars are cut into: 4 by default.
    pub periods: usize,
    /// A row with fewer trades in all the periods has no score: 30 by default.
    pub min_trades: u32,
    /// One seed gives one result, on any engine that has the CPU's bits.
    pub seed: u64,
    /// Strategies for the first generation, which also has the samples and random ones.
    #[serde(skip)]
    pub starts: Vec<Strategy>,
    /// Without it every later generation is random, as a control. On by default.
    pub breeding: bool,
    /// Counts the rows once for each period, and cancels the generation in hand.
    #[serde(skip)]
    pub progress: Progress,
}

impl Default for EvolveOptions {
    fn default() -> Self {
        Self {
            population: 200,
            generations: 20,
            rows_each: 64,
            periods: 4,
            min_trades: 30,
            seed: 0,
            starts: Vec::new(),
            breeding: true,
            progress: Progress::default(),
        }
    }
}

impl EvolveOptions {
    /// Checks what can be checked without the bars.
    pub fn validate(&self) -> Result<()> {
        for (name, found, least, most) in [
            ("strategies in a generation", self.population, 2, MAX_POPULATION),
            ("generations", self.generations, 1, 100_000),
            ("rows for each strategy", self.rows_each, 1, 4_096),
            ("periods", self.periods, 2, 16),
        ] {
            if !(least..=most).contains(&found) {
                let most = thousands(most as u64);
                return Err(input!("expected {least} to {most} {name}, found {found}"));
            }
        }
        let rows = self.population as u64 * self.rows_each as u64;
        if rows > MAX_ROWS {
            let [most, rows] = [MAX_ROWS, rows].map(thousands);
            return Err(input!(
                "expected at most {most} rows in a generation, found {rows}; lower the population \
                 or the rows for each strategy"
            ));
        }
        if self.starts.len() > self.population {
            return Err(input!(
                "{} strategies to start from do not fit in a population of {}; raise it",
                self.starts.len(),
                self.population
            ));
        }
        Ok(())
    }

    /// Roughly the seconds that one CPU core would take to search among so many bars, for
    /// [`EngineOptions::work`](crate::EngineOptions::work).
    pub fn work(&self, bars: usize) -> f64 {
        const ROW_BAR_SECONDS: f64 = 2e-9;
        [self.generations, self.population, self.rows_each, bars]
            .into_iter()
            .fold(ROW_BAR_SECONDS, |work, count| work * count as f64)
    }
}
