//! The values that one param takes in a grid.

use std::sync::LazyLock;

use dsl::Program;
use dsl::space::{Overrides, ParamRange, RowSet, Space};

use crate::{Result, Strategy};

/// A one-param strategy. Its grid gives an axis the same values that a sweep's grid would have.
static LONE: LazyLock<Program> =
    LazyLock::new(|| dsl::compile("param p = 0\nenter_long when p").expect("it is valid"));

/// Values in rising order. Those of a length repeat, if its steps are under 1.
pub(crate) struct Axis {
    values: RowSet<'static>,
    whole: bool,
}

impl Axis {
    /// Each param's axis in the strategy's grid.
    pub fn all(strategy: &Strategy) -> Result<Vec<Self>> {
        let (space, params) = (strategy.space()?, strategy.program().params());
        let axes = params.iter().zip(space.ranges()).zip(space.defaults()).zip(space.grid_shape());
        axes.map(|(((param, range), &value), points)| match *range {
            Some(range) => Self::new(range, param.whole, points),
            None => Self::one(value),
        })
        .collect()
    }

    fn one(value: f32) -> Result<Self> {
        let values = Space::new(&LONE, &Overrides::default())?.listed([[value]])?;
        Ok(Self { values, whole: false })
    }

    /// A range's steps, or else so many `points`. A length gets no more than it has whole numbers.
    pub fn new(mut range: ParamRange, whole: bool, points: u64) -> Result<Self> {
        let (lo, hi) = (range.lo.trunc(), range.hi.trunc());
        let steps = range.step.map_or(0.0, |step| (range.hi - range.lo) / step);
        if whole && range.step.is_none() && points as f64 > hi - lo {
            range = ParamRange { lo, hi, step: Some(1.0) };
        } else if steps >= dsl::limits::MAX_ROWS as f64 {
            // Steps too many to number are far finer than an `f32`.
            range.step = None;
        }
        let points = Some(points.min(dsl::limits::MAX_ROWS) as u32);
        let overrides = Overrides { ranges: vec![("p".into(), range)], points, set: Vec::new() };
        Ok(Self { values: Space::new(&LONE, &overrides)?.grid()?, whole })
    }

    pub fn len(&self) -> u64 {
        self.values.count()
    }

    fn cut(&self, value: f32) -> f32 {
        if self.whole { value.trunc() + 0.0 } else { value }
    }

    pub fn at(&self, place: u64) -> f32 {
        self.cut(self.values.values(place..place + 1).expect("a lone param has no limit")[0])
    }

    /// Every value, once.
    pub fn distinct(&self) -> Vec<f32> {
        let mut values = self.values.values(0..self.len()).expect("a lone param has no limit");
        values.iter_mut().for_each(|value| *value = self.cut(*value));
        values.dedup();
        values
    }

    /// The place of the first value that is not `before`.
    fn first_not(&self, before: impl Fn(f32) -> bool) -> u64 {
        let (mut lo, mut hi) = (0, self.len());
        while lo < hi {
            let middle = lo.midpoint(hi);
            (lo, hi) = if before(self.at(middle)) { (middle + 1, hi) } else { (lo, middle) };
        }
        lo
    }

    /// The values on either side of the one nearest to `value`. Outside the axis there are none.
    pub fn around(&self, value: f32) -> Vec<f32> {
        let above = self.first_not(|x| x < value);
        if above == self.len() || value < self.at(0) {
            return Vec::new();
        }
        let (low, high) = (self.at(above.saturating_sub(1)), self.at(above));
        let nearest = if value - low < high - value { low } else { high };
        let places = [
            self.first_not(|x| x < nearest).checked_sub(1),
            Some(self.first_not(|x| x <= nearest)),
        ];
        places.into_iter().flatten().filter(|&at| at < self.len()).map(|at| self.at(at)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rows;

    fn strategy(range: &str, rule: &str) -> Strategy {
        Strategy::compile(&format!("param p = 3 {range}\nenter_long when {rule}")).unwrap()
    }

    #[test]
    fn an_axis_has_the_values_of_the_grid() {
        let ranges = [
            "",
            "in [3, 3]",
            "in [1.5, 7.2]",
            "in [2, 99]",
            "in [1, 6] step 0.3",
            "in [2, 30] step 2.5",
        ];
        for range in ranges {
            for rule in ["p", "sma(close, p)"] {
                let strategy = strategy(range, rule);
                let grid = Rows::grid().resolve(&strategy).unwrap().values(0..999).unwrap();
                assert_eq!(Axis::all(&strategy).unwrap()[0].distinct(), grid, "{range}: {rule}");
            }
        }
    }

    #[test]
    fn neighbours_are_a_step_from_the_nearest_value() {
        let axis = &Axis::all(&strategy("in [10, 40] step 10", "p")).unwrap()[0];
        let cases: [(f32, &[f32]); 5] =
            [(20., &[10., 30.]), (29., &[20., 40.]), (10., &[20.]), (40., &[30.]), (41., &[])];
        for (value, expected) in cases {
            assert_eq!(axis.around(value), expected, "{value}");
        }
    }
}
