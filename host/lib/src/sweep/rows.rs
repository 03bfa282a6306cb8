//! Which rows of params a sweep tries.

use std::fmt;
use std::ops::Range;

use dsl::space::{RowSet, Space};
use rayon::prelude::*;

use crate::engine::sweep_work;
use crate::error::{Result, input};
use crate::{Engine, Strategy};

/// Making a row takes tens of nanoseconds, so a smaller share is not worth waking a thread.
const ROWS_A_TASK: u64 = 4096;

/// The rows of a sweep. Those that fail a `require` are left out.
#[derive(Clone, Debug, Default)]
pub struct Rows(Source);

#[derive(Clone, Debug, Default)]
enum Source {
    #[default]
    Grid,
    Random {
        count: u64,
        seed: u64,
    },
    Latin {
        count: u64,
        seed: u64,
    },
    Given {
        names: Vec<String>,
        values: Vec<f32>,
    },
}

impl Rows {
    /// Every combination of the params' values, the last param varying fastest.
    pub fn grid() -> Self {
        Self(Source::Grid)
    }

    /// Rows drawn from the params' ranges. Row `i` depends only on the seed and `i`.
    pub fn random(count: u64, seed: u64) -> Self {
        Self(Source::Random { count, seed })
    }

    /// A Latin hypercube: random rows that give each param `count` evenly spread values. Those
    /// that fail a `require` are not drawn again, so there may be fewer.
    pub fn latin(count: u64, seed: u64) -> Self {
        Self(Source::Latin { count, seed })
    }

    /// The caller's rows, one after another, each with a value for each of `names`. A param that
    /// is not named keeps its default.
    pub fn given(names: impl IntoIterator<Item = impl Into<String>>, values: Vec<f32>) -> Self {
        Self(Source::Given { names: names.into_iter().map(Into::into).collect(), values })
    }

    /// Whether these are the rows of [`grid`](Self::grid).
    #[doc(hidden)]
    pub fn is_grid(&self) -> bool {
        matches!(self.0, Source::Grid)
    }

    #[doc(hidden)]
    pub fn resolve<'a>(&self, strategy: &'a Strategy) -> Result<RowSet<'a>> {
        let space = strategy.space()?;
        match &self.0 {
            Source::Grid => Ok(space.grid()?),
            Source::Random { count, seed } => Ok(space.random(*count, *seed)?),
            Source::Latin { count, seed } => super::latin::rows(strategy, *count, *seed),
            Source::Given { names, values } => given(&space, names, values),
        }
    }
}

impl fmt::Display for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Source::Grid => f.write_str("the grid"),
            Source::Random { count, seed } => write!(f, "{count} at random, seed {seed}"),
            Source::Latin { count, seed } => write!(f, "a Latin hypercube of {count}, seed {seed}"),
            Source::Given { .. } => f.write_str("listed"),
        }
    }
}

fn given<'a>(space: &Space<'a>, names: &[String], values: &[f32]) -> Result<RowSet<'a>> {
    let mut places = Vec::new();
    for name in names {
        let place = space.index_of(name)?;
        if places.contains(&place) {
            return Err(input!("the rows name `{name}` twice"));
        }
        places.push(place);
    }
    if names.is_empty() || !values.len().is_multiple_of(names.len()) {
        let (values, names) = (values.len(), names.len());
        return Err(input!("{values} values do not make whole rows of {names} params"));
    }
    let width = space.defaults().len();
    let mut whole = space.defaults().repeat(values.len() / names.len());
    for (row, given) in whole.chunks_mut(width).zip(values.chunks(names.len())) {
        places.iter().zip(given).for_each(|(&place, &value)| row[place] = value);
    }
    Ok(space.listed(whole.chunks(width))?)
}

/// The values of some rows, one row after another.
pub(super) fn make(engine: &Engine, set: &RowSet, rows: Range<u64>) -> Result<Vec<f32>> {
    let tasks = (rows.end - rows.start).div_ceil(ROWS_A_TASK);
    if tasks <= 4 {
        return Ok(set.values(rows)?);
    }
    let share = |task| {
        let start = rows.start + task * ROWS_A_TASK;
        set.values(start..rows.end.min(start + ROWS_A_TASK))
    };
    let shares: Vec<_> = engine.install(|| (0..tasks).into_par_iter().map(share).collect());
    // Gathered in order, so that the same fault is named whichever thread met one first.
    Ok(shares.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

/// The values of the rows with these numbers.
pub(crate) fn pick(set: &RowSet, rows: impl Iterator<Item = u64>) -> Result<Vec<f32>> {
    Ok(rows.map(|row| set.values(row..row + 1)).collect::<Result<Vec<_>, _>>()?.concat())
}

impl Strategy {
    /// How many rows a sweep would have. It gives the errors that the sweep would, without bars.
    pub fn count(&self, rows: &Rows) -> Result<u64> {
        Ok(rows.resolve(self)?.count())
    }

    /// The params of each of those rows, in their declared order.
    pub fn rows(&self, rows: &Rows) -> Result<Vec<Vec<f32>>> {
        let set = rows.resolve(self)?;
        (0..set.count()).map(|row| Ok(set.values(row..row + 1)?)).collect()
    }

    /// Roughly how many seconds one CPU core would take to sweep `rows` over so many bars.
    pub fn work(&self, rows: &Rows, bars: usize) -> Result<f64> {
        let space = self.space()?;
        let set = rows.resolve(self)?;
        let middle = set.values(set.count() / 2..set.count() / 2 + 1)?;
        let shape = match rows.0 {
            Source::Grid => space.grid_shape(),
            // With no limit on the points, each param has all the values that it can take.
            _ => self.clone().points(u32::MAX).space()?.grid_shape(),
        };
        let shape: Vec<_> = shape.into_iter().map(|values| values as f64).collect();
        Ok(sweep_work(self.program(), &shape, &middle, set.count() as f64, bars as f64))
    }
}
