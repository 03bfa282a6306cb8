//! A search's result as JSON.

use serde::Serialize;

use super::EngineKeys;
use super::table::Cell;
use super::table::json::Object;
use crate::{Deflated, Evolution, EvolveOptions, Generation, Market, Metrics, Run, Spent, Verdict};

/// All that depends on the holdout's bars is under `holdout` and `verdict`.
#[derive(Serialize)]
pub struct SearchJson<'a> {
    #[serde(flatten)]
    engine: EngineKeys,
    bars_per_year: f64,
    seconds: f64,
    seed: u64,
    generations: &'a [Generation],
    best: Best<'a>,
    search: Searched<'a>,
    holdout: Holdout<'a>,
    verdict: Verdict,
    claude: Spent,
}

#[derive(Serialize)]
struct Best<'a> {
    source: &'a str,
    params: Object<'a, f32>,
    fitness: f64,
    size: usize,
}

#[derive(Serialize)]
struct Part<'a> {
    bars: usize,
    first_bar: usize,
    first_time: Cell<'a>,
    last_time: Cell<'a>,
    metrics: &'a Metrics,
    buy_and_hold: &'a Metrics,
}

#[derive(Serialize)]
struct Searched<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    strategies: usize,
    trials: u64,
    dsr: Option<f64>,
    deflated: Option<Deflated>,
}

#[derive(Serialize)]
struct Holdout<'a> {
    #[serde(flatten)]
    part: Part<'a>,
    psr: Option<f64>,
}

impl<'a> SearchJson<'a> {
    pub fn new(
        market: &Market,
        options: &EvolveOptions,
        found: &'a Evolution,
        seconds: f64,
    ) -> Self {
        let time = market.bars().time();
        let part = |run: &'a Run, buy_and_hold| Part {
            bars: run.bars.len(),
            first_bar: run.bars.start,
            first_time: Cell::Time(time[run.bars.start]),
            last_time: Cell::Time(time[run.bars.end - 1]),
            metrics: &run.metrics,
            buy_and_hold,
        };
        Self {
            engine: market.engine().into(),
            bars_per_year: found.search.bars_per_year,
            seconds,
            seed: options.seed,
            generations: &found.generations,
            best: Best {
                source: found.strategy.source(),
                params: Object::params(&found.strategy.params(), &found.search.params),
                fitness: found.fitness,
                size: found.size,
            },
            search: Searched {
                part: part(&found.search, &found.search_buy_and_hold),
                strategies: found.strategies,
                trials: found.trials.count(),
                dsr: found.deflated.map(|deflated| deflated.dsr),
                deflated: found.deflated,
            },
            holdout: Holdout {
                part: part(&found.holdout, &found.holdout_buy_and_hold),
                psr: found.holdout_psr,
            },
            verdict: found.verdict(),
            claude: found.claude,
        }
    }
}
