//! One expression of the language, over a grid of values for its free names.

mod compute;
mod job;

use std::ops::Range;
use std::sync::Arc;

use dsl::Expression;
use dsl::space::{Overrides, ParamRange, RowSet, Space};

use crate::engine::series_work;
use crate::error::{Error, Result, input};
use crate::{Progress, strategy};

/// Each row is a whole series, so far fewer are of use than in a sweep.
const MAX_ROWS: u64 = 1_000_000;

/// A compiled expression, such as `alma(close, n, 0.85, 6)`. Each free name needs a value or a
/// range, and each combination of those is a row.
#[derive(Clone, Debug)]
pub struct Indicator {
    expression: Arc<Expression>,
    overrides: Overrides,
    bars: Option<Range<usize>>,
    progress: Progress,
}

impl Indicator {
    /// Compiles an expression, which may not read trade state.
    pub fn compile(source: &str) -> Result<Self> {
        Self::with_inputs(source, &[])
    }

    /// Compiles an expression in which these names are series, as after `input` in a strategy.
    pub fn with_inputs(source: &str, inputs: &[&str]) -> Result<Self> {
        let expression = dsl::compile_expression_with(source, inputs)
            .map_err(|errors| Error::Compile(errors.render("expression", false)))?;
        let (overrides, bars, progress) = Default::default();
        Ok(Self { expression: expression.into(), overrides, bars, progress })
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

    /// Keeps only these bars in the result. The indicator still sees all earlier ones.
    #[must_use]
    pub fn bars(self, bars: Range<usize>) -> Self {
        Self { bars: Some(bars), ..self }
    }

    /// Lets a handle watch the work, or cancel it.
    #[must_use]
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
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

    fn window(&self, all: &Range<usize>) -> Result<Range<usize>> {
        let bars = self.bars.as_ref().unwrap_or(all);
        if bars.is_empty() || bars.start < all.start || bars.end > all.end {
            return Err(input!("expected some of the bars {all:?}, found {bars:?}"));
        }
        Ok(bars.clone())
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
