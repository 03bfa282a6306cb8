//! Bars on an engine, and the two calls in which the engines differ.

use std::fmt;
use std::ops::Range;

use dsl::Program;
use dsl::graph::{Column, NodeId};
use dsl::plan::Rows;
use dsl::timeline::Timeline;
use rayon::prelude::*;
use vm::record::Totals;

use crate::engine::split;
use crate::error::{Error, Result, input};
use crate::settings::Resolved;
use crate::{Bars, Engine, EngineKind, Progress, View};
use engine::{KeptTotals, Resident, Runtime, Trace, Watch};

/// The reference is slow, and a batch's rows are lost if it is cancelled.
const REFERENCE_ROWS_A_THREAD: usize = 8;

/// Bars that are resident on an [`Engine`], from [`Engine::upload`].
pub struct Market {
    engine: Engine,
    bars: Bars,
    /// One for each joined engine, and none for the reference, which reads the bars as they are.
    residents: Vec<Resident>,
}

impl Market {
    pub(crate) fn new(engine: &Engine, bars: &Bars) -> Result<Self> {
        let parts = engine.parts().filter(|_| engine.kind() != EngineKind::Reference);
        let residents = parts.map(|part| part.upload(bars)).collect::<Result<_, _>>()?;
        Ok(Self { engine: engine.clone(), bars: bars.clone(), residents })
    }

    /// The same bars, with a series that a strategy reads after `input name`, in place of any
    /// column of that name. Its first valid bar counts toward the warm-up.
    ///
    /// The series is one row on all of the bars. It is copied within the engine's memory, so the
    /// new market does not borrow it.
    ///
    /// ```
    /// use warpsweep::{Engine, Indicator, Settings, Strategy, ToDevice};
    ///
    /// let market = Engine::cpu()?.upload(&warpsweep::synthetic_bars(1_000, 1)?)?;
    /// let strength = market.indicator(&Indicator::compile("rsi(close, 14)")?, ToDevice)?;
    /// let market = market.with_input("strength", strength.view())?;
    /// let strategy = Strategy::compile("input strength\nenter_long when strength < 30")?;
    /// assert_eq!(market.run(&strategy, &Settings::default())?.warmup, 14);
    /// # Ok::<(), warpsweep::Error>(())
    /// ```
    pub fn with_input(&self, name: &str, series: View) -> Result<Self> {
        series.check(name, &self.engine, &(0..self.bars.len()))?;
        if series.rows() != 1 {
            let rows = series.rows();
            return Err(input!("expected one row as `{name}`, found {rows}; choose one of them"));
        }
        let (engine, mut bars) = (self.engine.clone(), self.bars.clone());
        let Some((first, others)) = self.residents.split_first() else {
            let mut columns: Vec<_> =
                bars.columns().iter().filter(|c| c.name != name).cloned().collect();
            columns.push(data::Column { name: name.into(), values: series.column()? });
            bars = bars.with_columns(columns)?;
            return Ok(Self { engine, bars, residents: Vec::new() });
        };
        let mut residents = vec![engine.bind(first, name, series)?];
        // Joined engines share no memory, so the rest get it through the host.
        let column = if others.is_empty() { Vec::new() } else { series.column()? };
        for (part, resident) in engine.parts().skip(1).zip(others) {
            let mut copy = part.matrix(1, column.len())?;
            copy.write(0, 0, &column)?;
            // SAFETY: the copy is in that engine's memory.
            residents.push(unsafe {
                part.with_input(resident, name, (copy.view(), series.first_row().1), false)
            }?);
        }
        Ok(Self { engine, bars, residents })
    }

    /// Other bars of no greater length, on this engine and with this market's bound inputs.
    pub(crate) fn with_bars(&self, bars: &Bars) -> Result<Self> {
        let other = Self::new(&self.engine, bars)?;
        let pairs = other.residents.into_iter().zip(&self.residents);
        Ok(Self { residents: pairs.map(|(new, own)| new.with_inputs_of(own)).collect(), ..other })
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
        self.residents.first()
    }

    /// Each joined engine with its copy of the bars, or none for the reference.
    pub(crate) fn parts(&self) -> Vec<(&Runtime, &Resident)> {
        self.engine.parts().zip(&self.residents).collect()
    }

    /// Refuses to go on if the program reads a bound input, since `what` would lose it.
    pub(crate) fn check_unbound(&self, program: &Program, what: &str) -> Result<()> {
        let read = program.inputs(program.graph().ids());
        let is_read = |name: &String| read.iter().any(|input| input.name == *name);
        match self.resident().into_iter().flat_map(Resident::given).find(|(name, _)| is_read(name))
        {
            Some((name, _)) => Err(input!(
                "`{name}` is bound on the engine, and cannot be {what} with the bars; make it a \
                 column of them, or compute it in the strategy"
            )),
            None => Ok(()),
        }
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
        program.check_bars(&self.bars, &self.resident().map_or_else(Vec::new, Resident::given))?;
        if self.residents.is_empty() {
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
        let bars = settings.terms.to as usize;
        match self.resident() {
            Some(_) => self.engine.parts().map(|part| part.batch_rows(bars).max(1)).sum(),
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
        if !self.residents.is_empty() {
            let rows = Rows::of(program, values, count, warmup);
            return Ok(split::totals(&self.parts(), &rows, &terms, progress)?);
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

    /// As [`totals`](Self::totals), into these rows of `kept`.
    pub(crate) fn keep_totals(
        &self,
        program: &Program,
        values: &[f32],
        rows: Range<usize>,
        settings: &Resolved,
        progress: &Progress,
        kept: &mut KeptTotals,
    ) -> Result<()> {
        let (first, count) = (rows.start, rows.len());
        let [resident] = &self.residents[..] else {
            return Ok(
                kept.write(first, &self.totals(program, values, count, settings, progress)?)?
            );
        };
        self.check_outside(program)?;
        let Resolved { terms, warmup, .. } = *settings;
        let rows = Rows::of(program, values, count, warmup);
        Ok(self.engine.runtime().keep_totals(resident, (&rows, &terms), progress, (kept, first))?)
    }

    /// The first bar on which a row's entry signals count.
    pub(crate) fn warmup(&self, program: &Program, row: &[f32]) -> Result<u32> {
        Ok(program.warmup_by(row, &self.timeline(program, program.rules().nodes())?))
    }

    /// What `roots` need to know of these bars.
    pub(crate) fn timeline(
        &self,
        program: &Program,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> Result<Timeline> {
        Ok(match self.resident() {
            Some(resident) => resident.timeline(program.graph(), roots)?,
            None => program.timeline(roots, &self.bars)?,
        })
    }

    /// One row's sums, fills, trades and equity curve.
    pub(crate) fn trace(
        &self,
        program: &Program,
        values: &[f32],
        settings: &Resolved,
    ) -> Result<Trace> {
        self.check_outside(program)?;
        let Resolved { terms, warmup, .. } = *settings;
        let Some(resident) = self.resident() else {
            let reference::Run { totals, fills, trades, equity, .. } =
                reference::run(program, &self.bars, values, &terms, warmup);
            return Ok(Trace { totals, fills, trades, equity, series: vec![], longer: vec![] });
        };
        let row = Rows::of(program, values, 1, warmup);
        Ok(self.engine.runtime().trace(resident, &row, &terms, &[])?)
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
