//! The rows of a sweep: one `f32` a param, in their declared order.
//!
//! A [`Space`] is a program's params with the user's overrides. It gives one row, or a [`RowSet`]
//! whose rows are made on demand. Every row given out passes `require` and the limits on lengths.

mod axis;
mod constraints;
mod error;
mod grid;
mod random;
mod search;

use std::ops::Range;

pub(crate) use axis::Axis;
pub(crate) use constraints::complaint;
use constraints::{Bounds, Requires, describe_require, describe_requires, describe_row};
use data::{Mention, message};
pub use error::SpaceError;
use error::refuse;
use grid::Grid;
use random::Random;
pub(crate) use search::{Search, search};

use crate::builtins;
use crate::limits::MAX_ROWS;
use crate::program::Program;
pub use crate::range::{ParamRange, RangeError, narrow};
use crate::words::{amount, closest, thousands};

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
            return Err(refuse!(Mention::named("points"), " is 0, and must be at least 1"));
        }
        let ranges = program.params.iter().map(|param| param.range).collect();
        let mut space = Self { program, values: program.defaults(), ranges, points };
        for (name, range) in &overrides.ranges {
            let index = space.index_of(name)?;
            range.check().map_err(|fault| refuse!("the range of `{name}`: {fault}"))?;
            space.ranges[index] = Some(*range);
            if program.params[index].free {
                space.values[index] = narrow(range.lo);
            }
        }
        for &(ref name, value) in &overrides.set {
            let index = space.index_of(name)?;
            if overrides.ranges.iter().any(|(ranged, _)| ranged == name) {
                return Err(refuse!("`{name}` is given both a value and a range: keep one"));
            }
            finite(name, value)?;
            (space.values[index], space.ranges[index]) = (narrow(value), None);
        }
        for (param, range) in program.params.iter().zip(&space.ranges) {
            let name = &param.name;
            if param.free && range.is_none() && overrides.set.iter().all(|(set, _)| set != name) {
                let values = builtins::all().filter(|b| b.is_value()).map(|b| b.name);
                let range = Mention::example("range", format!("{name}=LO:HI:STEP"));
                let set = Mention::example("set", format!("{name}=VALUE"));
                return Err(match closest(name, values) {
                    Some(meant) => refuse!("`{name}` has no value: did you mean `{meant}`?"),
                    None => refuse!("`{name}` has no value: add ", range, " or ", set),
                });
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
            refuse!("there is no param `{name}`: {help}")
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
            let when = describe_row(self.program, row, require.node);
            let (require, set) = (describe_require(self.program, require), Mention::named("set"));
            return Err(refuse!("{require} fails{when}: choose other values with ", set));
        }
        Bounds::new(self.program).check(row)
    }

    fn check_finite(&self, row: &[f32]) -> Result<(), SpaceError> {
        let mut values = self.program.params.iter().zip(row).filter(|(_, x)| !x.is_finite());
        values.try_for_each(|(param, &value)| finite(&param.name, value.into()))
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
            let (size, limit) = (amount(size), thousands(MAX_ROWS));
            return Err(SpaceError::GridTooLarge(message!(
                "the grid has {size} rows, and the limit is {limit}: sample it with ",
                Mention::example("random", "N"),
                ", or use larger steps"
            )));
        }
        let axes = self.axes(self.points.into());
        let unsure = self.search(&axes)?;
        let grid = Grid::new(self.program, axes);
        self.row_set(grid.len(), size as u64, Source::Grid(grid), unsure)
    }

    /// `count` rows drawn at random. Row `i` depends only on the seed and `i`.
    pub fn random(&self, count: u64, seed: u64) -> Result<RowSet<'a>, SpaceError> {
        if count > MAX_ROWS {
            let (count, limit) = (thousands(count), thousands(MAX_ROWS));
            return Err(refuse!("a sweep of {count} rows is past the limit of {limit}"));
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
        for (number, row) in (1u64..).zip(rows) {
            let row = row.as_ref();
            assert_eq!(row.len(), self.values.len(), "a row has one value a param");
            let in_row = |fault: SpaceError| refuse!("row {number}: ", fault.message());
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
            (0, _) => Err(refuse!("the sweep has no rows: ask for at least 1")),
            (_, 0) => {
                let (tried, requires) = (thousands(tried), describe_requires(self.program));
                Err(SpaceError::NoRowLeft(message!(
                    "the sweep has no row left: none of its {tried} passes {requires}; \
                     change the ranges or the `require`"
                )))
            }
            _ => Ok(RowSet { program: self.program, source, len, check_each }),
        }
    }
}

fn finite(name: &str, value: f64) -> Result<(), SpaceError> {
    let refusal = || refuse!("`{name}` is {value:?}, which is not a finite 32-bit number");
    if narrow(value).is_finite() { Ok(()) } else { Err(refusal()) }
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
