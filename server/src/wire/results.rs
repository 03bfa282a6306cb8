//! What each kind of job comes to.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Bins, Conclusion, Fact, Measured, Metrics, Params, Ranked, Span, Spent, TopRow, Verdict,
};

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "each is written out as soon as it is made")]
pub enum Outcome {
    Data(DataInfo),
    Fetch {
        /// For a request's `data`.
        name: String,
        /// Files that were added.
        downloaded: usize,
        /// Files that were there.
        cached: usize,
        bars: usize,
    },
    Run(RunResult),
    Sweep(SweepResult),
    Walkforward(WalkResult),
    Permute(PermuteResult),
    Evolve(EvolveResult),
    Idea {
        source: String,
        claude: Spent,
    },
    Refine {
        source: String,
        /// On the first 80% of the bars, which is all that Claude hears of.
        before: Metrics,
        /// Null if the revision cannot run on these bars.
        after: Option<Metrics>,
        claude: Spent,
    },
}

impl Outcome {
    /// What the history lists of it, if it belongs there.
    pub fn headline(&self) -> Option<(&Measured, Option<Metrics>, Option<Conclusion>)> {
        let (measured, metrics, verdict) = match self {
            Self::Run(run) => (&run.measured, Some(run.metrics), None),
            Self::Sweep(SweepResult { ranked, top, verdict, .. }) => {
                (&ranked.measured, top.first().map(|row| row.metrics), verdict.as_ref())
            }
            Self::Walkforward(walk) => {
                (&walk.ranked.measured, Some(walk.out_of_sample), Some(&walk.verdict))
            }
            Self::Permute(test) => {
                (&test.ranked.measured, Some(test.best.metrics), Some(&test.verdict))
            }
            Self::Evolve(EvolveResult { measured, holdout, verdict, .. }) => {
                (measured, Some(holdout.as_ref()?.metrics), verdict.as_ref())
            }
            _ => return None,
        };
        Some((measured, metrics, verdict.map(|verdict| verdict.conclusion)))
    }
}

#[derive(Serialize, ToSchema)]
pub struct DataInfo {
    pub format: String,
    pub symbol: Option<String>,
    /// Each part of a bar, with the name of its column.
    pub columns: BTreeMap<String, String>,
    pub other_columns: Vec<String>,
    pub unused_columns: Vec<String>,
    pub date_format: String,
    pub timezone: String,
    pub decimal: Option<String>,
    pub bars: usize,
    pub interval: String,
    pub bars_per_year: f64,
    pub gaps: usize,
    pub skipped: usize,
    pub first: Bar,
    pub last: Bar,
    pub fingerprint: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Bar {
    time: String,
    open: f32,
    high: f32,
    low: f32,
    close: f32,
    volume: Option<f32>,
}

impl From<warpsweep::data::Bar> for Bar {
    fn from(
        warpsweep::data::Bar { time, open, high, low, close, volume }: warpsweep::data::Bar,
    ) -> Self {
        Self { time: warpsweep::data::format_time(time), open, high, low, close, volume }
    }
}

#[derive(Serialize, ToSchema)]
pub struct RunResult {
    #[serde(flatten)]
    pub measured: Measured,
    pub params: Params,
    pub warmup: usize,
    pub metrics: Metrics,
    pub buy_and_hold: Metrics,
    /// Of the trades' profits.
    pub pnl: Option<Bins>,
    /// A year, a month from 1, and its return.
    #[schema(value_type = Vec<Vec<Option<f64>>>)]
    pub months: Vec<(i16, i8, f64)>,
    /// How far to trust it. It comes last.
    pub robustness: Option<Vec<Fact>>,
}

#[derive(Serialize, ToSchema)]
pub struct SweepResult {
    #[serde(flatten)]
    pub ranked: Ranked,
    /// More than `rows` if it was cancelled.
    pub planned_rows: u64,
    pub ranked_rows: u64,
    pub buy_and_hold: Metrics,
    pub top: Vec<TopRow>,
    pub heat: Option<Heat>,
    /// It comes last.
    pub verdict: Option<Verdict>,
}

/// Each cell shows the best row that has its values of the mapped params. That row is `fixed`,
/// then the cell's values on the axes, then its entry of each of `varying`.
#[derive(Serialize, ToSchema)]
pub struct Heat {
    pub params: Vec<String>,
    /// Rising. Past 256 values, or for random rows, each is the lowest of a group.
    pub axes: Vec<Vec<f32>>,
    /// The first param varies fastest. Null where no ranked row has a score.
    pub scores: Vec<Option<f64>>,
    pub fixed: Params,
    pub varying: BTreeMap<String, Vec<Option<f32>>>,
}

#[derive(Serialize, ToSchema)]
pub struct WalkResult {
    #[serde(flatten)]
    pub ranked: Ranked,
    pub folds: Vec<Fold>,
    pub out_of_sample: Metrics,
    pub buy_and_hold: Metrics,
    pub efficiency: Option<f64>,
    pub psr: Option<f64>,
    pub verdict: Verdict,
}

#[derive(Serialize, ToSchema)]
pub struct Fold {
    pub train: Span,
    pub test: Span,
    pub params: Option<Params>,
    pub in_sample: Option<Metrics>,
    pub out_of_sample: Option<Metrics>,
    /// Why it chose no row, if it did not.
    pub why_flat: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct PermuteResult {
    #[serde(flatten)]
    pub ranked: Ranked,
    pub shuffles: usize,
    pub as_good: usize,
    pub p_value: f64,
    pub best: TopRow,
    /// Of the best score on each shuffled history.
    pub histogram: Option<Bins>,
    pub verdict: Verdict,
}

#[derive(Serialize, ToSchema)]
pub struct EvolveResult {
    #[serde(flatten)]
    pub measured: Measured,
    pub generations: Vec<Generation>,
    /// Up to 50 survivors, the fittest first.
    pub survivors: Vec<Survivor>,
    /// This and the next three come once the search has ended.
    pub best: Option<Winner>,
    pub search: Option<Tested>,
    pub holdout: Option<Tested>,
    pub verdict: Option<Verdict>,
    pub claude: Spent,
}

#[derive(Serialize, ToSchema)]
pub struct Generation {
    generation: usize,
    best: Option<f64>,
    mean: Option<f64>,
    strategies: usize,
    fit: usize,
    mean_size: f64,
    families: usize,
}

impl From<&warpsweep::Generation> for Generation {
    fn from(all: &warpsweep::Generation) -> Self {
        let warpsweep::Generation {
            generation,
            best,
            mean,
            strategies,
            fit,
            mean_size,
            families,
            ..
        } = *all;
        Self { generation, best, mean, strategies, fit, mean_size, families }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Survivor {
    /// Its defaults are its best row.
    pub source: String,
    pub fitness: f64,
    pub size: usize,
    pub family: String,
}

#[derive(Serialize, ToSchema)]
pub struct Winner {
    pub source: String,
    pub params: Params,
    pub fitness: f64,
    pub size: usize,
}

#[derive(Serialize, ToSchema)]
pub struct Tested {
    pub span: Span,
    pub metrics: Metrics,
    pub buy_and_hold: Metrics,
}
