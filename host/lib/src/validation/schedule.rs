//! The runs that a walk-forward's test windows continue.

use std::ops::Range;

use super::joined::{Joined, Leg};
use crate::settings::Resolved;
use crate::{Market, Progress, Result, Settings, Strategy};

/// Which run each test window continues.
#[derive(Default)]
pub(super) struct Schedule {
    rows: Vec<Vec<f32>>,
    /// Each run's place among `rows`, and its bars.
    runs: Vec<(usize, Range<usize>)>,
    /// Each window's bars, and its place among `runs`.
    tests: Vec<(Range<usize>, Option<usize>)>,
}

fn place_of<T>(all: &mut Vec<T>, new: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    all.iter().position(|old| is_same(old, &new)).unwrap_or_else(|| {
        all.push(new);
        all.len() - 1
    })
}

impl Schedule {
    /// Adds a test of the row that won on the bars `from` on, or else of the last one.
    pub fn add(&mut self, row: Option<&[f32]>, from: usize, test: Range<usize>, all_end: usize) {
        let mut run = self.tests.last().and_then(|last| last.1);
        if let Some(row) =
            row.filter(|&row| run.is_none_or(|run| self.rows[self.runs[run].0] != row))
        {
            let new = (place_of(&mut self.rows, row.into(), Vec::eq), from..from);
            run = Some(place_of(&mut self.runs, new, |a, b| (a.0, a.1.start) == (b.0, b.1.start)));
        }
        if let Some(run) = run {
            // A run closes its position on its last bar, so it goes on for one more.
            self.runs[run].1.end = all_end.min(test.end + 1);
        }
        self.tests.push((test, run));
    }

    /// The row that is traded in a test window, if one has been chosen by then.
    pub fn row(&self, test: usize) -> Option<&[f32]> {
        Some(&self.rows[self.runs[self.tests[test].1?].0])
    }

    fn goes_on(&self, test: usize) -> bool {
        test > 0 && self.tests[test - 1].1 == self.tests[test].1
    }

    /// Each test window's stretch of its run, on this market's bars.
    pub fn legs(
        &self,
        market: &Market,
        strategy: &Strategy,
        settings: &Resolved,
        progress: &Progress,
    ) -> Result<Vec<Leg>> {
        let mut legs: Vec<_> = self.tests.iter().map(|(bars, _)| Leg::flat(bars.len())).collect();
        market.traces_within(
            strategy.program(),
            &self.rows,
            &self.runs,
            settings,
            progress,
            |run, traced| {
                let cut = Leg::cutter(&traced, market.bars().close());
                for (leg, (bars, _)) in
                    legs.iter_mut().zip(&self.tests).filter(|(_, test)| test.1 == Some(run))
                {
                    *leg = cut(bars);
                }
            },
        )?;
        Ok(legs)
    }

    pub fn join(&self, legs: &[Leg], settings: &Settings) -> Joined {
        let mut joined = Joined::new(settings);
        legs.iter().enumerate().for_each(|(test, leg)| joined.add(leg, self.goes_on(test)));
        joined
    }
}
