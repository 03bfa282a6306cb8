//! Random rows that cover each param's range evenly.

use dsl::space::RowSet;
use dsl::words::thousands;

use super::axis::Axis;
use crate::Strategy;
use crate::error::{Result, input};
use crate::rng::{Purpose, Rng};

/// Each row depends on all the others, so they are held in memory.
const MAX_ROWS: u64 = 10_000_000;

/// Each param gets `count` evenly spread values, in an order of its own.
pub(super) fn rows(strategy: &Strategy, count: u64, seed: u64) -> Result<RowSet<'_>> {
    if count > MAX_ROWS {
        let (count, limit) = (thousands(count), thousands(MAX_ROWS));
        return Err(input!(
            "a Latin hypercube of {count} rows is past the limit of {limit}; at that size, plain \
             random rows cover the ranges as well"
        ));
    }
    let (space, params) = (strategy.space()?, strategy.program().params());
    let (width, mut values) = (params.len(), space.defaults().repeat(count as usize));
    for (place, (param, range)) in params.iter().zip(space.ranges()).enumerate() {
        let Some(range) = *range else { continue };
        let axis = Axis::new(range, param.whole, count.max(1))?;
        let listed = (axis.len() <= count).then(|| axis.distinct());
        let steps = listed.as_ref().map_or(axis.len(), |listed| listed.len() as u64);
        // The middle of each of `count` equal shares of the axis.
        let middles = (0..count).map(|share| (2 * share + 1) * steps / (2 * count));
        let value = |at| listed.as_ref().map_or_else(|| axis.at(at), |listed| listed[at as usize]);
        let mut column: Vec<_> = middles.map(value).collect();
        Rng::new(seed, Purpose::Hypercube, place as u64).shuffle(&mut column);
        values.chunks_mut(width).zip(column).for_each(|(row, value)| row[place] = value);
    }
    Ok(space.listed((0..count as usize).map(|row| &values[row * width..][..width]))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_share_of_every_range_gets_its_rows() {
        let source = "param a = 0 in [0, 19]\nparam n = 2 in [1, 5]\nparam b = 0 in [1, 100] step 1
                      param c = 7\nenter_long when sma(close, n) > a + b + c";
        let strategy = Strategy::compile(source).unwrap();
        let draw = |seed| rows(&strategy, 20, seed).unwrap().values(0..20).unwrap();
        let column = |place: usize| draw(1).into_iter().skip(place).step_by(4).map(|x| x as u32);
        let sorted = |place| {
            let mut values: Vec<_> = column(place).collect();
            values.sort_unstable();
            values
        };
        assert!(sorted(0).into_iter().eq(0..20));
        assert!(sorted(1).into_iter().eq((0..20).map(|share| 1 + share / 4)));
        assert!(sorted(2).into_iter().eq((0..20).map(|share| 3 + 5 * share)));
        assert_eq!(sorted(3), [7; 20]);
        assert!(!column(0).eq(column(2).map(|b| b / 5)), "the params must not move together");
        assert!(draw(1) == draw(1) && draw(1) != draw(2));
    }
}
