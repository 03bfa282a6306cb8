//! What the times say about a series: its interval, its gaps and its bars in a year.

use std::collections::HashMap;
use std::ops::Range;

use crate::time::{DAY, YEAR};
use crate::{Bars, Interval};

/// Over fewer days, a weekend more or less would move the bars a year too far.
const LEAST_DAYS_TO_COUNT: i64 = 90;

/// A stretch in which one or more bars are absent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The time of the bar before it.
    pub after: i64,
    /// The time of the bar that ends it.
    pub until: i64,
    /// How many bars would fit.
    pub missing: u64,
}

pub(crate) struct Spacing {
    pub interval: Interval,
    pub gaps: usize,
}

impl Spacing {
    /// `time` rises and holds two or more.
    pub fn of(time: &[i64]) -> Self {
        let interval = usual_interval(time);
        Self { interval, gaps: gaps(time, interval).count() }
    }
}

/// The commonest step, and the shorter on a tie.
pub(crate) fn usual_interval(time: &[i64]) -> Interval {
    let mut counts = HashMap::<Interval, usize>::new();
    // Counting by runs keeps a regular series out of the map.
    let mut steps = time.windows(2).map(|pair| pair[1] - pair[0]).peekable();
    while let Some(step) = steps.next() {
        let run = 1 + std::iter::from_fn(|| steps.next_if_eq(&step)).count();
        *counts.entry(Interval::of_step(step)).or_default() += run;
    }
    let commonest = counts.into_iter().max_by_key(|&(interval, count)| (count, -interval.micros()));
    commonest.map_or(Interval::of_step(DAY), |(interval, _)| interval)
}

/// Steps of one and a half intervals or more: a long month or a bar off the minute is no gap.
pub(crate) fn gaps(time: &[i64], interval: Interval) -> impl Iterator<Item = Gap> + '_ {
    let length = interval.micros();
    time.windows(2).filter(move |pair| 2 * (pair[1] - pair[0]) >= 3 * length).map(move |pair| {
        let steps = (pair[1] - pair[0] + length / 2) / length;
        Gap { after: pair[0], until: pair[1], missing: (steps - 1).unsigned_abs() }
    })
}

impl Bars {
    /// The commonest step from one bar to the next.
    pub fn interval(&self) -> Interval {
        self.spacing().interval
    }

    /// The gaps, oldest first. Nights and weekends count.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> + '_ {
        gaps(self.time(), self.interval())
    }

    /// The number of [`gaps`](Self::gaps).
    pub fn gap_count(&self) -> usize {
        self.spacing().gaps
    }

    /// [`bars_per_year_in`](Self::bars_per_year_in) all the bars.
    pub fn bars_per_year(&self) -> f64 {
        self.bars_per_year_in(0..self.len())
    }

    /// The [`bar_rate`](Self::bar_rate) of two or more bars that span 90 days. For a shorter span,
    /// the bars of a usual trading day times 252, or 365 if they trade at weekends.
    pub fn bars_per_year_in(&self, window: Range<usize>) -> f64 {
        if self.span_of(&window) < LEAST_DAYS_TO_COUNT * DAY {
            return self.usual_bars_per_year();
        }
        self.bar_rate(window)
    }

    /// Two or more bars less one, over their span in years of 365 days.
    pub fn bar_rate(&self, window: Range<usize>) -> f64 {
        // Whole numbers, so that round-the-clock minutes give exactly 525,600.
        let scaled = (window.len() as i128 - 1) * i128::from(YEAR);
        let span = i128::from(self.span_of(&window));
        (scaled / span) as f64 + (scaled % span) as f64 / span as f64
    }

    pub(crate) fn span(&self) -> i64 {
        self.span_of(&(0..self.len()))
    }

    fn span_of(&self, window: &Range<usize>) -> i64 {
        self.time()[window.end - 1] - self.time()[window.start]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{parse_time, synthetic};

    fn at(times: &[&str]) -> Bars {
        let time: Vec<i64> = times.iter().map(|text| parse_time(text).unwrap()).collect();
        let price = || vec![1.0; times.len()];
        Bars::new(time, price(), price(), price(), price(), None).unwrap()
    }

    #[test]
    fn unbroken_minutes_give_exactly_525_600() {
        let bars = synthetic(12_345, 1).unwrap();
        assert_eq!(bars.bars_per_year(), 525_600.0);
    }

    #[test]
    fn a_weekend_is_a_gap_and_a_long_month_is_not() {
        let days = at(&["2024-01-04", "2024-01-05", "2024-01-08", "2024-01-09"]);
        assert_eq!(days.interval().to_string(), "1d");
        assert_eq!(days.gaps().map(|gap| gap.missing).collect::<Vec<_>>(), [2]);
        assert_eq!(days.bars_per_year(), 252.0);

        let months = at(&["2024-01", "2024-02", "2024-03", "2024-04"]);
        assert_eq!((months.interval().to_string().as_str(), months.gap_count()), ("1mo", 0));
    }
}
