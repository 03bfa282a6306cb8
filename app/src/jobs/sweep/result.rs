//! A sweep's result.

use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::{Metrics, Report, SweepVerdict};

use super::Swept;
use super::heat::Heat;
use super::summary::NOT_OUT_OF_SAMPLE;
use crate::figures::{Measured, Repeats, TopRow};
use crate::{Backtest, Caller, Form, Headline, JobResult, Outcome, Result, Study, Table};

#[derive(Serialize, ToSchema)]
pub struct SweepResult {
    #[serde(flatten)]
    measured: Measured,
    /// The best row's instrument, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    bars: usize,
    rows: u64,
    /// More than `rows` if it was cancelled.
    planned_rows: u64,
    ranked_rows: u64,
    /// The sweep alone, without reading bars or the verdict.
    seconds: f64,
    repeats: Repeats,
    by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    buy_and_hold: Metrics,
    top: Vec<TopRow>,
    /// It comes last.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<SweepVerdict>)]
    verdict: Option<Option<SweepVerdict>>,
    #[serde(flatten)]
    #[schema(value_type = SweepView)]
    view: Option<SweepView>,
    #[serde(flatten)]
    #[schema(value_type = Object)]
    framed: Option<Framed>,
}

#[derive(Serialize, ToSchema)]
struct SweepView {
    lowest_wins: bool,
    heat: Option<Heat>,
}

/// What Python gets in place of `top`, which it takes as a frame.
#[derive(Serialize)]
struct Framed {
    best: Option<TopRow>,
    ranking: String,
}

impl Swept {
    pub fn json(&self, caller: &dyn Caller) -> SweepResult {
        let Self { study: Study { backtest, options, .. }, sweep, verdict, .. } = self;
        let (row, is_framed) =
            (|row| TopRow::new(backtest, &sweep.parts, row), caller.form() == Form::Python);
        let market = &backtest.instruments[self.instrument].market;
        SweepResult {
            measured: Measured::new(
                caller,
                market,
                backtest.settings.costs(),
                &sweep.bars,
                sweep.bars_per_year,
            ),
            data: self.instrument_name().map(Into::into),
            bars: sweep.bars.len(),
            rows: sweep.rows,
            planned_rows: sweep.planned_rows,
            ranked_rows: sweep.ranked_rows,
            seconds: self.repeats.median(),
            repeats: self.repeats.clone(),
            by: options.by.to_string(),
            note: options.folds.map(|_| NOT_OUT_OF_SAMPLE),
            buy_and_hold: self.buy_and_hold,
            top: sweep.top.iter().take_while(|_| !is_framed).map(row).collect(),
            verdict: (verdict.is_some() || caller.form() != Form::Terminal)
                .then(|| verdict.clone()),
            view: caller.is_ide().then(|| SweepView {
                lowest_wins: options.by.lowest_wins(),
                heat: self.cells.as_ref().map(|cells| Heat::new(&backtest.strategy, cells)),
            }),
            framed: is_framed.then(|| Framed {
                best: sweep.best.as_ref().map(row),
                ranking: options.ranking(backtest.instruments.len()),
            }),
        }
    }
}

impl Outcome for Swept {
    fn result(&self, caller: &dyn Caller) -> JobResult {
        self.json(caller).into()
    }

    fn text(&self) -> String {
        self.summary()
    }

    fn backtest(&self) -> Option<&Backtest> {
        Some(&self.study.backtest)
    }

    fn page(&self, report: Report) -> Result<String> {
        Ok(report.sweep(&self.study.options, &self.sweep, self.verdict.as_ref())?)
    }

    fn rows(&self) -> Option<&Study> {
        Some(&self.study)
    }

    fn headline(&self) -> Option<Headline> {
        let conclusion = self.verdict.as_ref().map(|verdict| verdict.conclusion);
        Some(Headline { metrics: self.sweep.best.as_ref().map(|row| row.metrics), conclusion })
    }

    fn tables(&self) -> Vec<Table<'_>> {
        vec![self.top_table(), self.parts_table()]
    }
}
