//! Bars on an engine, and the two calls in which the engines differ.

use std::fmt;

use dsl::Program;
use dsl::graph::Column;
use dsl::plan::Rows;
use rayon::prelude::*;
use vm::record::{Totals, Trade};

use crate::error::{Error, Result, input};
use crate::settings::Resolved;
use crate::staged::{Resident, Watch};
use crate::{Bars, Engine, EngineKind, Progress, reference};

/// The reference is slow, and a batch's rows are lost if it is cancelled.
const REFERENCE_ROWS_A_THREAD: usize = 8;

/// Bars that are resident on an [`Engine`], from [`Engine::upload`].
pub struct Market {
    engine: Engine,
    bars: Bars,
    /// The reference reads the bars as they are.
    resident: Option<Resident>,
}

impl Market {
    pub(crate) fn new(engine: &Engine, bars: &Bars) -> Result<Self> {
        let resident = match engine.kind() {
            EngineKind::Reference => None,
            EngineKind::Cpu | EngineKind::Gpu => Some(engine.staged().upload(bars)?),
        };
        Ok(Self { engine: engine.clone(), bars: bars.clone(), resident })
    }

    /// Other bars in place of these, in the same memory where they fit it.
    pub(crate) fn replaced(self, bars: &Bars) -> Result<Self> {
        let Self { engine, resident, .. } = self;
        let resident = resident.map(|old| engine.staged().upload_over(Some(old), bars));
        Ok(Self { resident: resident.transpose()?, engine, bars: bars.clone() })
    }

    /// The engine that holds the bars.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The bars.
    pub fn bars(&self) -> &Bars {
        &self.bars
    }

    pub(crate) fn resident(&self) -> Option<&Resident> {
        self.resident.as_ref()
    }

    /// Refuses code that `reads` a column which the bars lack.
    pub(crate) fn check_columns(&self, name: &str, reads: impl Fn(Column) -> bool) -> Result<()> {
        if self.bars.volume().is_none() && reads(Column::Volume) {
            return Err(input!("{name} reads `volume`, but the bars have no volume column"));
        }
        Ok(())
    }

    /// Refuses a program whose inputs or longer bars cannot be had from these bars.
    pub(crate) fn check_outside(&self, program: &Program) -> Result<()> {
        program.check_bars(&self.bars)?;
        if self.resident.is_none() {
            // The reference takes it as given that the bars can be grouped.
            program.timeline(program.graph().ids(), &self.bars)?;
        }
        Ok(())
    }

    /// A first formed bar as it is shown: one that never comes is the bar after the last.
    pub(crate) fn formed_on(&self, bar: u32) -> u32 {
        if bar == dsl::fixed::NEVER { self.bars.len() as u32 } else { bar }
    }

    /// How many rows to give [`totals`](Self::totals) at once.
    pub(crate) fn batch_rows(&self, settings: &Resolved) -> usize {
        match self.resident {
            Some(_) => self.engine.staged().batch_rows(settings.terms.to as usize).max(1),
            None => REFERENCE_ROWS_A_THREAD * self.engine.install(rayon::current_num_threads),
        }
    }

    /// The broker's sums for `count` rows, whose `values` follow one another.
    pub(crate) fn totals(
        &self,
        program: &Program,
        values: &[f32],
        count: usize,
        settings: &Resolved,
        progress: &Progress,
    ) -> Result<Vec<Totals>> {
        self.check_outside(program)?;
        let Resolved { terms, warmup, .. } = *settings;
        if let Some(resident) = &self.resident {
            let rows =
                Rows { graph: program.graph(), rules: program.rules(), values, count, warmup };
            return Ok(self.engine.staged().totals(resident, &[rows], &terms, progress)?);
        }
        let width = program.params().len();
        let interpret = |row: usize| {
            if progress.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let row = &values[row * width..][..width];
            let totals = reference::run(program, &self.bars, row, &terms, warmup).totals;
            progress.add(1.0);
            Ok(totals)
        };
        self.engine.install(|| (0..count).into_par_iter().map(interpret).collect())
    }

    /// One row's sums, trades and equity curve.
    pub(crate) fn trace(
        &self,
        program: &Program,
        values: &[f32],
        settings: &Resolved,
    ) -> Result<(Totals, Vec<Trade>, Vec<f64>)> {
        self.check_outside(program)?;
        let Resolved { terms, warmup, .. } = *settings;
        let Some(resident) = &self.resident else {
            let outcome = reference::run(program, &self.bars, values, &terms, warmup);
            return Ok((outcome.totals, outcome.trades, outcome.equity));
        };
        let row = Rows { graph: program.graph(), rules: program.rules(), values, count: 1, warmup };
        let trace = self.engine.staged().trace(resident, &row, &terms, &[])?;
        Ok((trace.totals, trace.trades, trace.equity))
    }
}

impl fmt::Debug for Market {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Market").field("engine", &self.engine).field("bars", &self.bars).finish()
    }
}

impl Watch for Progress {
    fn advance(&self, rows: f64) {
        self.add(rows);
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled()
    }
}
