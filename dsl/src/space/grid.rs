//! Every combination of the params' values that passes `require`, the last param varying fastest.
//!
//! Rows are numbered after `require`. To start anywhere without holding them, the grid counts
//! beforehand how many pass in each block of combinations.

use std::ops::Range;

use super::{Axis, Requires};
use crate::interval::Intervals;
use crate::program::Program;

const MIN_BLOCK: u64 = 64;
const MAX_BLOCKS: u64 = 1 << 18;

#[derive(Clone, Debug)]
pub(super) struct Grid {
    axes: Vec<Axis>,
    /// After so many combinations, the params that `require` reads repeat themselves.
    period: u64,
    periods: u64,
    block: u64,
    /// How many combinations of a period pass before each block, and last in all.
    before: Vec<u64>,
}

impl Grid {
    /// The axes have at most [`MAX_ROWS`](crate::limits::MAX_ROWS) combinations.
    pub fn new(program: &Program, axes: Vec<Axis>) -> Self {
        let requires = program.requires.iter().map(|require| require.node);
        let read = requires.clone().fold(0, |read, node| read | program.graph.params(node));
        let unread = if read == 0 { 0 } else { read.trailing_zeros() as usize };
        let [periods, period] =
            [&axes[..unread], &axes[unread..]].map(|axes| axes.iter().map(Axis::len).product());
        let block = MIN_BLOCK.max(u64::div_ceil(period, MAX_BLOCKS));
        let mut grid = Self { axes, period, periods, block, before: vec![0] };
        let mut intervals = Intervals::new(&program.graph, requires);
        let blocks = 0..period.div_ceil(block);
        grid.count(program, blocks, &mut intervals, &mut Requires::new(program));
        grid
    }

    pub fn len(&self) -> u64 {
        self.periods * self.passing()
    }

    fn passing(&self) -> u64 {
        self.before[self.before.len() - 1]
    }

    /// The combinations in these blocks of the first period.
    fn combinations(&self, blocks: Range<u64>) -> Range<u64> {
        blocks.start * self.block..self.period.min(blocks.end * self.block)
    }

    /// Intervals settle most of a large grid, so only blocks on the edge of a `require` are walked.
    fn count(
        &mut self,
        program: &Program,
        blocks: Range<u64>,
        intervals: &mut Intervals,
        requires: &mut Requires,
    ) {
        let within = self.combinations(blocks.clone());
        let (first, last) = (self.digits(within.start), self.digits(within.end - 1));
        let differs = first.iter().zip(&last).position(|(a, b)| a != b).unwrap_or(first.len());
        intervals.set_params(|param| {
            let axis = &self.axes[param];
            axis.interval(if param <= differs {
                (first[param], last[param])
            } else {
                (0, axis.len() - 1)
            })
        });
        match intervals.all_true(program.requires.iter().map(|require| require.node)) {
            Some(pass) => {
                for block in blocks {
                    let Range { start, end } = self.combinations(block..block + 1);
                    self.before.push(self.passing() + if pass { end - start } else { 0 });
                }
            }
            None if blocks.end - blocks.start == 1 => {
                let mut passing = self.passing();
                self.walk(within, |row| passing += u64::from(requires.pass(row)));
                self.before.push(passing);
            }
            None => {
                let middle = blocks.start.midpoint(blocks.end);
                self.count(program, blocks.start..middle, intervals, requires);
                self.count(program, middle..blocks.end, intervals, requires);
            }
        }
    }

    pub fn fill(&self, program: &Program, rows: Range<u64>, out: &mut Vec<f32>) {
        let mut requires = Requires::new(program);
        let mut next = rows.start;
        while next < rows.end {
            let (lap, place) = (next / self.passing(), next % self.passing());
            let block = self.before.partition_point(|&before| before <= place) - 1;
            let Range { start, end } = self.combinations(block as u64..block as u64 + 1);
            let passing = self.before[block + 1] - self.before[block];
            let mut number = next - (place - self.before[block]);
            self.walk(lap * self.period + start..lap * self.period + end, |row| {
                if passing == end - start || requires.pass(row) {
                    if (next..rows.end).contains(&number) {
                        out.extend_from_slice(row);
                    }
                    number += 1;
                }
            });
            next += self.before[block + 1] - place;
        }
    }

    /// Each param's place on its axis.
    fn digits(&self, mut combination: u64) -> Vec<u64> {
        let mut digits = vec![0; self.axes.len()];
        for (digit, axis) in digits.iter_mut().zip(&self.axes).rev() {
            (combination, *digit) = (combination / axis.len(), combination % axis.len());
        }
        digits
    }

    fn walk(&self, combinations: Range<u64>, mut visit: impl FnMut(&[f32])) {
        let mut digits = self.digits(combinations.start);
        let mut row: Vec<f32> = self.axes.iter().zip(&digits).map(|(a, &k)| a.value(k)).collect();
        for _ in combinations {
            visit(&row);
            for ((axis, digit), value) in self.axes.iter().zip(&mut digits).zip(&mut row).rev() {
                *digit = if *digit + 1 == axis.len() { 0 } else { *digit + 1 };
                *value = axis.value(*digit);
                if *digit != 0 {
                    break;
                }
            }
        }
    }
}
