//! Backtests on several windows of one market, with its indicators worked out once.

use std::ops::Range;

use dsl::Program;
use dsl::plan::Rows;
use vm::record::Totals;

use crate::engine::split;
use crate::settings::Resolved;
use crate::{Error, Market, Progress, Result, Trade};

/// One row's backtest on some bars.
pub(crate) struct Traced {
    pub bars: Range<usize>,
    pub totals: Totals,
    pub trades: Vec<Trade>,
    /// At the close of each of `bars`.
    pub equity: Vec<f64>,
}

fn narrow(bars: &Range<usize>) -> Range<u32> {
    bars.start as u32..bars.end as u32
}

impl Market {
    /// [`totals`](Self::totals) with each of `settings`, which differ only in their bars.
    pub(crate) fn totals_within(
        &self,
        program: &Program,
        (values, count): (&[f32], usize),
        settings: &[&Resolved],
        progress: &Progress,
    ) -> Result<Vec<Vec<Totals>>> {
        let parts = self.parts();
        if parts.is_empty() || settings.len() == 1 {
            let alone = |one: &&Resolved| self.totals(program, values, count, one, progress);
            return settings.iter().map(alone).collect();
        }
        self.check_outside(program)?;
        let windows: Vec<_> = settings.iter().map(|one| narrow(&one.window())).collect();
        let (rows, terms) =
            (Rows::of(program, values, count, settings[0].warmup), settings[0].terms);
        Ok(split::shared(&parts, &rows, |runtime, resident, rows| {
            runtime.totals_within(resident, rows, (&terms, &windows), progress)
        })?)
    }

    /// Backtests each of `windows` with the one of `rows` that it names, and hands `each` its
    /// number and the result, in any order. No two windows of a row may start on the same bar.
    pub(crate) fn traces_within(
        &self,
        program: &Program,
        rows: &[Vec<f32>],
        windows: &[(usize, Range<usize>)],
        settings: &Resolved,
        progress: &Progress,
        mut each: impl FnMut(usize, Traced),
    ) -> Result<()> {
        let mut give = |window: usize, engine::Trace { totals, trades, equity, .. }| {
            let trades = trades.into_iter().map(Trade::of).collect();
            each(window, Traced { bars: windows[window].1.clone(), totals, trades, equity });
        };
        let Some(resident) = self.resident() else {
            for (window, (row, bars)) in windows.iter().enumerate() {
                if progress.is_cancelled() {
                    return Err(Error::Cancelled);
                }
                give(window, self.trace(program, &rows[*row], &settings.within(bars))?);
            }
            return Ok(());
        };
        self.check_outside(program)?;
        let (values, runtime) = (rows.concat(), self.engine().runtime());
        let rows = Rows::of(program, &values, rows.len(), settings.warmup);
        let windows: Vec<_> = windows.iter().map(|(row, bars)| (*row, narrow(bars))).collect();
        Ok(runtime.traces_within(resident, &rows, (&settings.terms, &windows), progress, give)?)
    }
}
