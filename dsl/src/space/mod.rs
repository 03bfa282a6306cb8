//! The rows of a sweep: one `f32` a param, in their declared order.
//!
//! A [`Space`] is a program's params with the user's overrides. It gives one row, or a [`RowSet`]
//! whose rows are made on demand. Every row given out passes `require` and the limits on lengths.

mod axis;
mod error;
mod gate;
mod grid;
mod random;
mod range;

use std::ops::Range;

pub(crate) use axis::Axis;
pub use error::SpaceError;
pub(crate) use gate::describe_row;
use gate::{Bounds, Requires, describe_require, describe_requires};
use grid::Grid;
use random::Random;
pub use range::{ParamRange, RangeError, narrow};

use crate::builtins;
use crate::check::bounds::{Search, search};
use crate::limits::MAX_ROWS;
use crate::program::Program;
use crate::words::closest;

pub const DEFAULT_POINTS: u32 = 10;

/// Changes to the declared params. Of two for one name, the last counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// One value, which may be outside the declared range.
    pub set: Vec<(String, f64)>,
    /// In place of the declared range and step.
    pub ranges: Vec<(String, ParamRange)>,
    /// How many values a range with no step has in a grid.
    pub points: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Space<'a> {
    program: &'a Program,
    values: Vec<f32>,
    ranges: Vec<Option<ParamRange>>,
    points: u32,
}

impl<'a> Space<'a> {
    pub fn new(program: &'a Program, overrides: &Overrides) -> Result<Self, SpaceError> {
        let points = overrides.points.unwrap_or(DEFAULT_POINTS);
        if points == 0 {
            return Err(SpaceError::NoPoints);
        }
        let ranges = program.params.iter().map(|param| param.range).collect();
        let mut space = Self { program, values: program.defaults(), ranges, points };
        for (name, range) in &overrides.ranges {
            let index = space.index_of(name)?;
            range.check().map_err(|fault| SpaceError::Range { name: name.clone(), fault })?;
            space.ranges[index] = Some(*range);
            if program.params[index].free {
                space.values[index] = narrow(range.lo);
            }
        }
        for &(ref name, value) in &overrides.set {
            let index = space.index_of(name)?;
            if overrides.ranges.iter().any(|(ranged, _)| ranged == name) {
                return Err(SpaceError::SetAndRange(name.clone()));
            }
            if !narrow(value).is_finite() {
                return Err(SpaceError::NotFinite { name: name.clone(), value });
            }
            (space.values[index], space.ranges[index]) = (narrow(value), None);
        }
        for (param, range) in program.params.iter().zip(&space.ranges) {
            let name = &param.name;
            if param.free && range.is_none() && overrides.set.iter().all(|(set, _)| set != name) {
                let values = builtins::all().filter(|b| b.is_value()).map(|b| b.name);
                let help = match closest(name, values) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("add --range {name}=LO:HI:STEP or --set {name}=VALUE"),
                };
                return Err(SpaceError::NoValue { name: name.clone(), help });
            }
        }
        Ok(space)
    }

    /// A param's place in a row.
    pub fn index_of(&self, name: &str) -> Result<usize, SpaceError> {
        let names = || self.program.params.iter().map(|param| param.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let help = match closest(name, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if names().len() == 0 => "the strategy has none".to_owned(),
                None => format!("the params are {}", names().collect::<Vec<_>>().join(", ")),
            };
            SpaceError::UnknownParam { name: name.to_owned(), help }
        })
    }

    /// The defaults with the values that were set, unchecked.
    pub fn defaults(&self) -> &[f32] {
        &self.values
    }

    /// Each param's range after the overrides.
    pub fn ranges(&self) -> &[Option<ParamRange>] {
        &self.ranges
    }

    /// The row of a single backtest: the defaults with the values that were set.
    pub fn row(&self) -> Result<Vec<f32>, SpaceError> {
        self.check(&self.values).map(|()| self.values.clone())
    }

    /// Refuses a row that is not finite, fails `require` or breaks a limit.
    pub fn check(&self, row: &[f32]) -> Result<(), SpaceError> {
        self.check_finite(row)?;
        if let Some(require) = Requires::new(self.program).failed_by(row) {
            let values = describe_row(self.program, row, self.program.graph.params(require.node));
            let when = if values.is_empty() { values } else { format!(" when {values}") };
            return Err(SpaceError::Require {
                require: describe_require(self.program, require),
                when,
            });
        }
        Bounds::new(self.program).check(row)
    }

    fn check_finite(&self, row: &[f32]) -> Result<(), SpaceError> {
        match self.program.params.iter().zip(row).find(|(_, value)| !value.is_finite()) {
            Some((param, &value)) => {
                Err(SpaceError::NotFinite { name: param.name.clone(), value: value.into() })
            }
            None => Ok(()),
        }
    }

    /// How many values each param has in the grid.
    pub fn grid_shape(&self) -> Vec<u64> {
        self.axes(self.points.into()).iter().map(Axis::len).collect()
    }

    /// How many rows the grid has before `require`. It can be far past any integer type.
    pub fn grid_size(&self) -> f64 {
        self.grid_shape().into_iter().map(|len| len as f64).product::<f64>().min(f64::MAX)
    }

    /// Every combination that passes `require`, the last param varying fastest.
    pub fn grid(&self) -> Result<RowSet<'a>, SpaceError> {
        let size = self.grid_size();
        if size > MAX_ROWS as f64 {
            return Err(SpaceError::GridTooLarge(size));
        }
        let axes = self.axes(self.points.into());
        let unsure = self.search(&axes)?;
        let grid = Grid::new(self.program, axes);
        self.row_set(grid.len(), size as u64, Source::Grid(grid), unsure)
    }

    /// `count` rows drawn at random. Row `i` depends only on the seed and `i`.
    pub fn random(&self, count: u64, seed: u64) -> Result<RowSet<'a>, SpaceError> {
        if count > MAX_ROWS {
            return Err(SpaceError::TooManyRows(count));
        }
        let axes = self.axes(axis::ANY_VALUE);
        let unsure = self.search(&axes)?;
        self.row_set(count, count, Source::Random(Random::new(self.program, axes, seed)?), unsure)
    }

    /// The given rows, each with a value for every param, less those that fail `require`.
    pub fn listed<R: AsRef<[f32]>>(
        &self,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<RowSet<'a>, SpaceError> {
        let (mut requires, mut bounds) = (Requires::new(self.program), Bounds::new(self.program));
        let (mut values, mut len, mut tried) = (Vec::new(), 0, 0);
        for (index, row) in rows.into_iter().enumerate() {
            let row = row.as_ref();
            assert_eq!(row.len(), self.values.len(), "a row has one value a param");
            let in_row = |fault| SpaceError::InRow { index, fault: Box::new(fault) };
            self.check_finite(row).map_err(in_row)?;
            tried += 1;
            if requires.pass(row) {
                bounds.check(row).map_err(in_row)?;
                values.extend_from_slice(row);
                len += 1;
            }
        }
        self.row_set(len, tried, Source::Listed(values), false)
    }

    fn axes(&self, points: u64) -> Vec<Axis> {
        let params = self.program.params.iter().zip(&self.values).zip(&self.ranges);
        params
            .map(|((param, &value), range)| {
                range.map_or(Axis::one(value), |range| Axis::new(range, param.whole, points))
            })
            .collect()
    }

    /// Refuses axes that hold a row past a limit. True if rows must still be checked one by one.
    fn search(&self, axes: &[Axis]) -> Result<bool, SpaceError> {
        match search(self.program, &self.program.bounds, axes) {
            Search::Sound => Ok(false),
            Search::Broken(row) => Bounds::new(self.program).check(&row).map(|()| true),
            Search::Unsure => Ok(true),
        }
    }

    fn row_set(
        &self,
        len: u64,
        tried: u64,
        source: Source,
        check_each: bool,
    ) -> Result<RowSet<'a>, SpaceError> {
        match (tried, len) {
            (0, _) => Err(SpaceError::NoRows),
            (_, 0) => {
                Err(SpaceError::NoRowLeft { tried, requires: describe_requires(self.program) })
            }
            _ => Ok(RowSet { program: self.program, source, len, check_each }),
        }
    }
}

/// One or more numbered rows. Any stretch of them can be made, on any thread.
#[derive(Clone, Debug)]
pub struct RowSet<'a> {
    program: &'a Program,
    source: Source,
    len: u64,
    check_each: bool,
}

#[derive(Clone, Debug)]
enum Source {
    Grid(Grid),
    Random(Random),
    Listed(Vec<f32>),
}

impl RowSet<'_> {
    pub fn count(&self) -> u64 {
        self.len
    }

    /// The values in a row.
    pub fn width(&self) -> usize {
        self.program.params.len()
    }

    /// The rows with these numbers, one after another. Numbers past the last row are ignored.
    ///
    /// It fails only on a row past a limit that could not be foreseen from the ranges.
    pub fn values(&self, rows: Range<u64>) -> Result<Vec<f32>, SpaceError> {
        let end = rows.end.min(self.len);
        let rows = rows.start.min(end)..end;
        let place = |row: u64| row as usize * self.width();
        let mut out = Vec::with_capacity(place(rows.end - rows.start));
        match &self.source {
            Source::Grid(grid) => grid.fill(self.program, rows, &mut out),
            Source::Random(random) => random.fill(self.program, rows, &mut out),
            Source::Listed(values) => out.extend(&values[place(rows.start)..place(rows.end)]),
        }
        if self.check_each {
            let mut bounds = Bounds::new(self.program);
            out.chunks(self.width().max(1)).try_for_each(|row| bounds.check(row))?;
        }
        Ok(out)
    }
}
