//! Works out an indicator on one set of bars or inputs, on any engine.

use std::ops::Range;

use dsl::fixed::{Fixed, NEVER};
use vm::record::Terms;

use super::{Grid, Indicator};
use crate::{Bars, Engine, Error, Market, Result, Series};
use engine::{Matrix, Resident, SeriesBlock, Wanted};
use reference::steps::Steps;

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Resident(&'a Resident),
    Reference(&'a Bars),
}

/// An indicator that has been checked against what it reads.
pub(super) struct Job<'a> {
    pub engine: &'a Engine,
    pub indicator: &'a Indicator,
    pub grid: &'a Grid,
    pub source: Source<'a>,
    pub bars: Range<usize>,
}

impl<'a> Job<'a> {
    pub fn on_market(market: &'a Market, indicator: &'a Indicator, grid: &'a Grid) -> Result<Self> {
        let expression = &indicator.expression;
        market.check_columns("the expression", |column| expression.reads(column))?;
        market.check_outside(&expression.program)?;
        let source = market.resident().map_or(Source::Reference(market.bars()), Source::Resident);
        let bars = indicator.window(&(0..market.bars().len()))?;
        Ok(Self { engine: market.engine(), indicator, grid, source, bars })
    }

    /// A row that is never formed is valid from the bar after the last.
    pub fn first_valid(&self) -> Result<Vec<usize>> {
        let (program, node) =
            (&self.indicator.expression.program, self.indicator.expression.node());
        let (timeline, len) = match self.source {
            Source::Resident(resident) => {
                (resident.timeline(program.graph(), [node])?, resident.bar_count())
            }
            Source::Reference(bars) => (program.timeline([node], bars)?, bars.len()),
        };
        let mut fixed = Fixed::on(program.graph(), [node], &timeline);
        let formed = (0..self.grid.count).map(|row| {
            fixed.set_row(self.grid.row(row));
            Some(fixed.formed(node)).filter(|&bar| bar != NEVER).map_or(len, |bar| bar as usize)
        });
        Ok(formed.collect())
    }

    fn wanted(&self) -> Wanted<'_> {
        let (expression, Grid { values, count, .. }) = (&self.indicator.expression, self.grid);
        let bars = self.bars.start as u32..self.bars.end as u32;
        Wanted {
            graph: expression.program.graph(),
            node: expression.node(),
            values,
            count: *count,
            bars,
        }
    }

    pub fn each(&self, mut each: impl FnMut(usize, usize, &[f32])) -> Result<()> {
        let resident = match self.source {
            Source::Resident(resident) => resident,
            Source::Reference(bars) => return self.interpret(bars, each),
        };
        let mut sink = |block: SeriesBlock<'_>| {
            for (row, piece) in block.rows.zip(block.values.chunks(block.bars.len())) {
                each(row, block.bars.start as usize, piece);
            }
        };
        Ok(self.engine.runtime().series(
            resident,
            &self.wanted(),
            &mut sink,
            &self.indicator.progress,
        )?)
    }

    pub fn fill(&self, values: &mut [f32]) -> Result<()> {
        self.each(|row, bar, piece| {
            values[row * self.bars.len() + bar - self.bars.start..][..piece.len()]
                .copy_from_slice(piece);
        })
    }

    pub fn download(&self) -> Result<Series> {
        let mut series = Series::zeroed(self.bars.clone(), self.first_valid()?)?;
        self.fill(&mut series.values)?;
        Ok(series)
    }

    pub fn keep(&self) -> Result<Matrix> {
        let runtime = self.engine.runtime();
        if let Source::Resident(resident) = self.source {
            return Ok(runtime.keep_series(resident, &self.wanted(), &self.indicator.progress)?);
        }
        let mut matrix = runtime.matrix(self.grid.count, self.bars.len())?;
        matrix.write(0, 0, &self.download()?.values)?;
        Ok(matrix)
    }

    /// The reference engine's way, a row at a time.
    fn interpret(&self, bars: &Bars, mut each: impl FnMut(usize, usize, &[f32])) -> Result<()> {
        let (steps, progress) =
            (Steps::of(&self.indicator.expression.program), &self.indicator.progress);
        let whole = steps.outer.last().map(|&(_, step)| step);
        // There are no rules, so nothing trades on these terms.
        let terms = Terms { cash: 1.0, fee: 0.0, slippage: 0.0, from: 0, to: self.bars.end as u32 };
        for row in 0..self.grid.count {
            if progress.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let mut values = vec![0.0; self.bars.end];
            reference::run_steps(&steps, bars, self.grid.row(row), &terms, None, |cell, exact| {
                let value = reference::rounded(exact);
                if cell.frame.is_none() && Some(cell.step) == whole {
                    values[cell.bar] = value;
                }
                value
            });
            each(row, self.bars.start, &values[self.bars.start..]);
            progress.add(1.0);
        }
        Ok(())
    }
}
