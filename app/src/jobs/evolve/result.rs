//! A search's result, so far or at its end.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use data::format_time;
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{
    Claude, Costs, Deflated, Evidence, Evolution, EvolveOptions, Generation, Market, Metrics,
    Report, Run, Search, Spent, Verdict,
};

use super::summary;
use crate::figures::{Measured, Params, Span};
use crate::{Account, Backtest, Caller, Headline, JobResult, Outcome, Result, input};

const SHOWN_SURVIVORS: usize = 50;

/// All that depends on the holdout's prices is under `holdout` and `verdict`.
#[derive(Serialize, ToSchema)]
pub struct EvolveResult {
    #[serde(flatten)]
    measured: Measured,
    seconds: f64,
    seed: u64,
    generations: Vec<Generation>,
    /// This and the next three come once the search has ended.
    best: Option<Winner>,
    search: Option<Searched>,
    holdout: Option<Holdout>,
    verdict: Option<Verdict>,
    claude: Spent,
    #[serde(flatten)]
    #[schema(value_type = EvolveView)]
    view: Option<EvolveView>,
}

#[derive(Serialize, ToSchema)]
struct EvolveView {
    bars: usize,
    /// Up to 50, the fittest first.
    survivors: Vec<Survivor>,
}

#[derive(Clone, Serialize, ToSchema)]
struct Survivor {
    /// Its defaults are its best row.
    source: String,
    fitness: f64,
    size: usize,
    family: String,
}

#[derive(Serialize, ToSchema)]
struct Winner {
    source: String,
    params: Params,
    fitness: f64,
    size: usize,
}

#[derive(Serialize, ToSchema)]
struct Tested {
    bars: usize,
    first_bar: usize,
    first_time: String,
    last_time: String,
    metrics: Metrics,
    buy_and_hold: Metrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Span, required)]
    span: Option<Span>,
}

#[derive(Serialize, ToSchema)]
struct Searched {
    #[serde(flatten)]
    tested: Tested,
    strategies: usize,
    trials: u64,
    dsr: Option<f64>,
    deflated: Option<Deflated>,
}

#[derive(Serialize, ToSchema)]
struct Holdout {
    #[serde(flatten)]
    tested: Tested,
    psr: Option<f64>,
    #[serde(flatten)]
    evidence: Evidence,
    /// The generation after which it was first shown, if the search went on from there.
    shown_after: Option<usize>,
}

pub struct Evolved {
    market: Arc<Market>,
    costs: Costs,
    window: Range<usize>,
    bars_per_year: f64,
    pub options: EvolveOptions,
    start: Instant,
    seconds: f64,
    generations: Vec<Generation>,
    survivors: Vec<Survivor>,
    claude: Spent,
    found: Option<Found>,
}

pub struct Found {
    /// The winner's.
    pub backtest: Backtest,
    pub evolution: Evolution,
}

impl Evolved {
    pub fn new(
        market: Arc<Market>,
        costs: Costs,
        window: Range<usize>,
        bars_per_year: f64,
        options: EvolveOptions,
    ) -> Self {
        let (start, (seconds, generations, survivors, claude, found)) =
            (Instant::now(), Default::default());
        Self {
            market,
            costs,
            window,
            bars_per_year,
            options,
            start,
            seconds,
            generations,
            survivors,
            claude,
            found,
        }
    }

    /// Catches up with the search.
    pub fn follow(&mut self, search: &Search, claude: Option<&Claude>) {
        self.generations.extend_from_slice(&search.generations()[self.generations.len()..]);
        let survivors =
            search.survivors().take(SHOWN_SURVIVORS).map(|(source, family, size, fitness)| {
                Survivor { source: source.into(), family: family.into(), size, fitness }
            });
        self.survivors = survivors.collect();
        self.claude = claude.map(Claude::spent).unwrap_or_default();
        self.seconds = self.start.elapsed().as_secs_f64();
    }

    pub fn finish(&mut self, found: Found) {
        let Evolution { claude, search, .. } = &found.evolution;
        (self.claude, self.bars_per_year) = (*claude, search.bars_per_year);
        (self.seconds, self.found) = (self.start.elapsed().as_secs_f64(), Some(found));
    }

    fn evolution(&self) -> Option<&Evolution> {
        self.found.as_ref().map(|found| &found.evolution)
    }
}

impl Outcome for Evolved {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        let (bars, found) = (self.market.bars(), self.evolution());
        let tested = |run: &Run, buy_and_hold| Tested {
            bars: run.bars.len(),
            first_bar: run.bars.start,
            first_time: format_time(bars.time()[run.bars.start]),
            last_time: format_time(bars.time()[run.bars.end - 1]),
            metrics: run.metrics,
            buy_and_hold,
            span: caller.is_ide().then(|| Span::new(bars, &run.bars)),
        };
        JobResult::from(EvolveResult {
            measured: Measured::new(
                caller,
                &self.market,
                self.costs,
                &self.window,
                self.bars_per_year,
            ),
            seconds: self.seconds,
            seed: self.options.seed,
            generations: self.generations.clone(),
            best: found.map(|found| Winner {
                source: found.strategy.source().into(),
                params: Params::new(&found.strategy.params(), &found.search.params),
                fitness: found.fitness,
                size: found.size,
            }),
            search: found.map(|found| Searched {
                tested: tested(&found.search, found.search_buy_and_hold),
                strategies: found.strategies,
                trials: found.trials.count(),
                dsr: found.deflated.map(|deflated| deflated.dsr),
                deflated: found.deflated,
            }),
            holdout: found.map(|found| Holdout {
                tested: tested(&found.holdout, found.holdout_buy_and_hold),
                psr: found.holdout_psr,
                evidence: found.holdout_evidence,
                shown_after: found.holdout_shown_after,
            }),
            verdict: found.map(Evolution::verdict),
            claude: self.claude,
            view: caller
                .is_ide()
                .then(|| EvolveView { bars: self.window.len(), survivors: self.survivors.clone() }),
        })
    }

    fn text(&self) -> String {
        let text = |found| summary::text(&self.market, self.costs, found, self.seconds);
        self.evolution().map(text).unwrap_or_default()
    }

    fn backtest(&self) -> Option<&Backtest> {
        self.found.as_ref().map(|found| &found.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        let found = self.evolution().ok_or_else(|| input!("the search has not ended"))?;
        Ok(report.evolution(&self.options, found)?)
    }

    fn account(&self) -> Option<Account<'_>> {
        self.evolution().map(|found| (&found.holdout).into())
    }

    fn headline(&self) -> Option<Headline> {
        self.evolution().map(|found| Headline {
            metrics: Some(found.holdout.metrics),
            conclusion: Some(found.verdict().conclusion),
        })
    }
}
