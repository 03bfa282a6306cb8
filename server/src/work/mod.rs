//! What jobs do: one module for each kind, over the library.

mod claude;
mod data;
mod evolve;
mod run;
mod studies;
mod sweep;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use warpsweep::support::words::clip;
use warpsweep::{Market, Settings, Strategy, SweepOptions};

pub use claude::is_available as has_claude;

use crate::State;
use crate::datasets::Dataset;
use crate::fault::Result;
use crate::jobs::{Details, Job};
use crate::store::Record;
use crate::wire::{self, Backtest, DataRef, Measured, Outcome, Ranked, Request, Rows, Span};

/// Of the chart that the history keeps.
const KEPT_COLUMNS: usize = 1_000;

/// Does a job, and gives its result with its entry in the history.
pub fn perform(state: &State, job: &Job) -> Result<(Box<RawValue>, Option<i64>)> {
    let work = Work { state, job };
    let (outcome, about) = match &job.request {
        Request::Data(request) => (work.describe(request)?, None),
        Request::Fetch(request) => (work.fetch(request)?, None),
        Request::Run(request) => (work.run(request)?, about(request.backtest())),
        Request::Sweep(request) => (work.sweep(request)?, about(request.backtest())),
        Request::Walkforward(request) => (work.walkforward(request)?, about(request.backtest())),
        Request::Permute(request) => (work.permute(request)?, about(request.backtest())),
        Request::Evolve(request) => (work.evolve(request)?, Some(("evolved", &request.data))),
        Request::Idea(request) => (work.idea(request)?, None),
        Request::Refine(request) => (work.refine(request)?, None),
    };
    let result = wire::to_raw(&outcome);
    let entry = about.filter(|_| job.live.is_none()).and_then(|about| {
        let kept = work.record(about, &outcome, &result);
        kept.map_err(|why| job.warn(format_args!("this result was not kept: {why}"))).ok()?
    });
    Ok((result, entry))
}

fn about(backtest: Backtest<'_>) -> Option<(&str, &DataRef)> {
    Some((backtest.name.unwrap_or("untitled"), backtest.data))
}

#[derive(Clone, Copy)]
struct Work<'a> {
    state: &'a State,
    job: &'a Job,
}

/// Bars, and the terms on which they are traded.
struct Ground {
    dataset: Arc<Dataset>,
    settings: Settings,
}

/// A sweep that is ready to run.
struct Study {
    ground: Ground,
    market: Arc<Market>,
    strategy: Strategy,
    options: SweepOptions,
    rows: u64,
}

impl Work<'_> {
    fn dataset(&self, data: &DataRef) -> Result<Arc<Dataset>> {
        self.job.stage("reading the bars", None);
        self.state.datasets.get(&self.state.store.files, data)
    }

    fn ground(&self, data: &DataRef, settings: &wire::Settings) -> Result<Ground> {
        let (settings, dataset) = (settings.checked()?, self.dataset(data)?);
        let notes = [("from", settings.from), ("to", settings.to)];
        let notes = notes.into_iter().filter_map(|(key, bound)| bound?.note(key));
        notes.for_each(|note| self.job.warn(crate::fault::reworded(&note.to_string()).0));
        Ok(Ground { dataset, settings })
    }

    fn sweeping(&self, ground: &Ground) -> Result<Arc<Market>> {
        ground.dataset.sweeping(&self.state.datasets.engines)
    }

    fn study(&self, backtest: Backtest, rows: &Rows) -> Result<Study> {
        let (strategy, mut options) = rows.apply(compile(backtest)?)?;
        options.progress = self.job.progress.clone();
        let rows = strategy.count(&options.rows)?;
        let ground = self.ground(backtest.data, backtest.settings)?;
        Ok(Study { market: self.sweeping(&ground)?, ground, strategy, options, rows })
    }

    fn record(
        &self,
        about: (&str, &DataRef),
        outcome: &Outcome,
        result: &RawValue,
    ) -> Result<Option<i64>> {
        let Some((measured, metrics, conclusion)) = outcome.headline() else { return Ok(None) };
        let chart = self.job.details().ok().and_then(|(dataset, details)| match &*details {
            Details::Account(account) => Some(wire::to_raw(&account.chart(
                &dataset.bars,
                [f64::MIN, f64::MAX],
                KEPT_COLUMNS,
            ))),
            Details::Sweep(..) => None,
        });
        let metrics = metrics.as_ref().map(wire::to_raw);
        let added = self.state.store.history.add(&Record {
            kind: self.job.kind,
            name: about.0,
            data: about.1.name.as_deref(),
            fingerprint: &measured.fingerprint,
            conclusion,
            metrics: metrics.as_deref().map(RawValue::get),
            request: self.job.text.get(),
            result: result.get(),
            chart: chart.as_deref().map(RawValue::get),
        });
        added.map(Some)
    }
}

fn compile(backtest: Backtest) -> Result<Strategy> {
    let strategy = Strategy::named(&clip(backtest.name.unwrap_or("strategy")), backtest.source)?;
    Ok(backtest.params.iter().fold(strategy, |strategy, (name, &value)| strategy.set(name, value)))
}

impl Ground {
    fn measured(&self, market: &Market, window: &Range<usize>, took: Duration) -> Measured {
        let bars = &self.dataset.bars;
        Measured {
            engine: market.engine().kind().to_string(),
            engine_name: market.engine().name(),
            seconds: took.as_secs_f64(),
            bars: window.len(),
            bars_per_year: self.settings.bars_per_year.unwrap_or_else(|| bars.bars_per_year()),
            span: Span::new(bars, window),
            fingerprint: self.dataset.fingerprint.clone(),
        }
    }

    fn window(&self) -> Result<Range<usize>> {
        Ok(self.dataset.bars.window(self.settings.from, self.settings.to)?)
    }
}

impl Study {
    fn ranked(&self, window: &Range<usize>, took: Duration, rows: u64) -> Ranked {
        let (measured, by) = (self.ground.measured(&self.market, window, took), &self.options.by);
        Ranked { measured, rows, by: by.to_string(), lowest_wins: by.lowest_wins() }
    }
}
