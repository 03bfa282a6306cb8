//! One expression of the language, over a grid of values for its free names.

use std::ops::Range;
use std::sync::Arc;

use dsl::Expression;
use dsl::fixed::Fixed;
use dsl::space::{Overrides, ParamRange, RowSet, Space};
use vm::record::Terms;

use crate::engine::series_work;
use crate::error::{Error, Result, input};
use crate::reference::{self, steps::Steps};
use crate::staged::SeriesBlock;
use crate::{Market, Progress, strategy};

/// Each row is a whole series, so far fewer are of use than in a sweep.
const MAX_ROWS: u64 = 1_000_000;

/// A compiled expression, such as `alma(close, n, 0.85, 6)`. Each free name needs a value or a
/// range, and each combination of those is a row.
#[derive(Clone, Debug)]
pub struct Indicator {
    expression: Arc<Expression>,
    overrides: Overrides,
}

impl Indicator {
    /// Compiles an expression, which may not read trade state.
    pub fn compile(source: &str) -> Result<Self> {
        let expression = dsl::compile_expression(source)
            .map_err(|errors| Error::Compile(errors.render("expression", false)))?;
        Ok(Self { expression: expression.into(), overrides: Overrides::default() })
    }

    /// The free names in the order of their first use, which is that of the values in a row.
    pub fn params(&self) -> Vec<&str> {
        strategy::param_names(&self.expression.program)
    }

    /// Gives a free name one value.
    #[must_use]
    pub fn set(mut self, name: &str, value: f32) -> Self {
        strategy::set(&mut self.overrides, name, value);
        self
    }

    /// Gives a free name a range. Without a step it has ten evenly spaced values.
    #[must_use]
    pub fn range(mut self, name: &str, lo: f64, hi: f64, step: Option<f64>) -> Self {
        strategy::range(&mut self.overrides, name, ParamRange { lo, hi, step });
        self
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_overrides(self, overrides: Overrides) -> Self {
        Self { overrides, ..self }
    }

    /// The values of the free names in each row, the last name varying fastest.
    pub fn rows(&self) -> Result<Vec<Vec<f32>>> {
        let grid = self.grid()?;
        Ok((0..grid.count).map(|row| grid.row(row).to_vec()).collect())
    }

    /// Roughly how many seconds one CPU core would take for so many bars.
    pub fn work(&self, bars: usize) -> Result<f64> {
        let (space, set) = self.row_set()?;
        let middle = set.values(set.count() / 2..set.count() / 2 + 1)?;
        let shape: Vec<_> = space.grid_shape().into_iter().map(|values| values as f64).collect();
        let (program, roots) = (&self.expression.program, [self.expression.node()]);
        Ok(series_work(program, &roots, &shape, &middle, set.count() as f64, bars as f64))
    }

    fn row_set(&self) -> Result<(Space<'_>, RowSet<'_>)> {
        let space = Space::new(&self.expression.program, &self.overrides)?;
        if space.grid_size() > MAX_ROWS as f64 {
            let (rows, limit) =
                (dsl::words::amount(space.grid_size()), dsl::words::thousands(MAX_ROWS));
            return Err(input!(
                "the ranges give {rows} series, and the limit is {limit}; use larger steps"
            ));
        }
        let set = space.grid()?;
        Ok((space, set))
    }

    fn grid(&self) -> Result<Grid> {
        let (_, set) = self.row_set()?;
        let values = set.values(0..set.count())?;
        Ok(Grid { values, count: set.count() as usize, width: set.width() })
    }
}

struct Grid {
    values: Vec<f32>,
    count: usize,
    width: usize,
}

impl Grid {
    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }
}

/// An indicator's values in host memory, from [`Market::indicator`].
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    bars: Range<usize>,
    formed: Vec<u32>,
    values: Vec<f32>,
}

impl Series {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.formed.len()
    }

    /// The bars that each row covers.
    pub fn bars(&self) -> Range<usize> {
        self.bars.clone()
    }

    /// A row's value on each of [`bars`](Self::bars), formed or not.
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.bars.len()..][..self.bars.len()]
    }

    /// The first bar of the data on which a row is fully formed.
    pub fn formed(&self, row: usize) -> usize {
        self.formed[row] as usize
    }

    /// A row's value on a bar of the data, if that is covered and the row is formed by then.
    #[inline]
    pub fn get(&self, row: usize, bar: usize) -> Option<f32> {
        let known = row < self.rows() && self.bars.contains(&bar) && bar >= self.formed(row);
        known.then(|| self.row(row)[bar - self.bars.start])
    }
}

impl Market {
    /// Computes every row of an indicator on some of the bars. It still sees all earlier ones.
    pub fn indicator(
        &self,
        indicator: &Indicator,
        bars: Range<usize>,
        progress: &Progress,
    ) -> Result<Series> {
        self.check_range(&bars)?;
        let grid = indicator.grid()?;
        let mut values = Vec::new();
        values.try_reserve_exact(grid.count.saturating_mul(bars.len())).map_err(|_| {
            let (rows, bars) = (grid.count, bars.len());
            Error::MemoryLimit(format!("{rows} series of {bars} bars do not fit in memory"))
        })?;
        values.resize(grid.count * bars.len(), 0.0);
        self.indicator_each(indicator, bars.clone(), progress, |row, first_bar, piece| {
            values[row * bars.len() + first_bar - bars.start..][..piece.len()]
                .copy_from_slice(piece);
        })?;

        let node = indicator.expression.node();
        let program = &indicator.expression.program;
        let timeline = program.timeline([node], self.bars())?;
        let mut fixed = Fixed::on(program.graph(), [node], &timeline);
        let formed = (0..grid.count).map(|row| {
            fixed.set_row(grid.row(row));
            self.formed_on(fixed.formed(node))
        });
        Ok(Series { formed: formed.collect(), bars, values })
    }

    /// Does the same work without holding the result. `each` gets a row, a bar and the row's values
    /// from that bar on, in pieces that come in no set order.
    #[doc(hidden)]
    pub fn indicator_each(
        &self,
        indicator: &Indicator,
        bars: Range<usize>,
        progress: &Progress,
        mut each: impl FnMut(usize, usize, &[f32]),
    ) -> Result<()> {
        self.check_range(&bars)?;
        let mut sink = |block: SeriesBlock<'_>| {
            for (row, piece) in block.rows.zip(block.values.chunks(block.bars.len())) {
                each(row, block.bars.start as usize, piece);
            }
        };
        self.series(indicator, &indicator.grid()?, &bars, Some(&mut sink), progress)
    }

    /// Does the same work and leaves the values in the engine's memory, so that it can be timed.
    #[doc(hidden)]
    pub fn indicator_in_place(
        &self,
        indicator: &Indicator,
        bars: Range<usize>,
        progress: &Progress,
    ) -> Result<()> {
        self.check_range(&bars)?;
        self.series(indicator, &indicator.grid()?, &bars, None, progress)
    }

    fn check_range(&self, bars: &Range<usize>) -> Result<()> {
        if bars.is_empty() || bars.end > self.bars().len() {
            return Err(input!(
                "expected some of the bars 0..{}, found {bars:?}",
                self.bars().len()
            ));
        }
        Ok(())
    }

    fn series(
        &self,
        indicator: &Indicator,
        grid: &Grid,
        bars: &Range<usize>,
        sink: Option<&mut dyn FnMut(SeriesBlock<'_>)>,
        progress: &Progress,
    ) -> Result<()> {
        let expression = &indicator.expression;
        self.check_columns("the expression", |column| expression.reads(column))?;
        self.check_outside(&expression.program)?;
        let Some(resident) = self.resident() else {
            return self.interpret(expression, grid, bars, sink, progress);
        };
        let (graph, bars) = (expression.program.graph(), bars.start as u32..bars.end as u32);
        let staged = self.engine().staged();
        Ok(staged.series(
            resident,
            graph,
            expression.node(),
            &grid.values,
            grid.count,
            bars,
            sink,
            progress,
        )?)
    }

    /// The reference engine's way, a row at a time.
    fn interpret(
        &self,
        expression: &Expression,
        grid: &Grid,
        bars: &Range<usize>,
        mut sink: Option<&mut dyn FnMut(SeriesBlock<'_>)>,
        progress: &Progress,
    ) -> Result<()> {
        let steps = Steps::of(&expression.program);
        let (start, end) = (bars.start as u32, bars.end as u32);
        // There are no rules, so nothing trades on these terms.
        let terms = Terms { cash: 1.0, fee: 0.0, slippage: 0.0, from: 0, to: end };
        for row in 0..grid.count {
            if progress.is_cancelled() {
                return Err(Error::Cancelled);
            }
            // The whole expression is the last step of each bar.
            let mut values = vec![0.0; bars.end];
            reference::run_steps(
                &steps,
                self.bars(),
                grid.row(row),
                &terms,
                None,
                |cell, exact| {
                    let value = reference::rounded(exact);
                    if cell.frame.is_none() {
                        values[cell.bar] = value;
                    }
                    value
                },
            );
            if let Some(sink) = &mut sink {
                sink(SeriesBlock {
                    rows: row..row + 1,
                    bars: start..end,
                    values: &values[bars.start..],
                });
            }
            progress.add(1.0);
        }
        Ok(())
    }
}
