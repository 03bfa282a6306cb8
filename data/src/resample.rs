//! Longer bars from shorter ones.

use std::ops::Range;

use crate::error::{input, refusal};
use crate::frame::Frame;
use crate::read::{Meaning, Role, is_listed, is_volume_side, words};
use crate::time::TIME_RANGE;
use crate::{Bars, Calendar, Column, Interval, Mention, Result, Timezone};

/// Words in the names of columns that count something within a bar.
const AMOUNTS: &str = "volume vol count trades transactions ticks turnover amount qty quantity \
    dividend dividends";
/// Words that make a level of an amount.
const LEVELS: &str = "avg average mean ma sma ema weighted ratio pct implied yield";

/// How a column's values within a longer bar become one. Absent values play no part.
#[derive(Clone, Copy)]
enum Merge {
    First,
    Highest,
    Lowest,
    Last,
    Sum,
}

impl Merge {
    fn of(name: &str) -> Self {
        let words = words(name);
        let has = |list| words.iter().any(|word| is_listed(list, word));
        match Meaning::of(name).map(|meaning| meaning.role) {
            Some(Role::Open) => Self::First,
            Some(Role::High) => Self::Highest,
            Some(Role::Low) => Self::Lowest,
            Some(Role::Volume) => Self::Sum,
            _ if is_volume_side(name) => Self::Sum,
            _ if has(AMOUNTS) && !has(LEVELS) => Self::Sum,
            _ => Self::Last,
        }
    }

    fn apply(self, values: &[f32], groups: &[Range<usize>]) -> Vec<f32> {
        let merged = groups.iter().map(|group| {
            let mut present = values[group.clone()].iter().copied().filter(|value| !value.is_nan());
            match self {
                Self::First => present.next(),
                Self::Highest => present.reduce(f32::max),
                Self::Lowest => present.reduce(f32::min),
                Self::Last => present.next_back(),
                Self::Sum => {
                    present.map(f64::from).reduce(|sum, more| sum + more).map(|sum| sum as f32)
                }
            }
        });
        merged.map(|value| value.unwrap_or(f32::NAN)).collect()
    }
}

/// Bars grouped by period.
pub(crate) struct Periods {
    /// The time of each period that has bars.
    pub starts: Vec<i64>,
    pub bars: Vec<Range<usize>>,
    /// The time of the period that the bar after the last is in.
    pub next: i64,
}

impl Periods {
    /// The bars of each period that has ended.
    pub fn closed(&self) -> &[Range<usize>] {
        &self.bars[..self.starts.partition_point(|&start| start < self.next)]
    }
}

impl Bars {
    /// Longer bars, each at the start of its period. Periods with no bars stay gaps.
    ///
    /// Periods are those of the bars' [`Calendar`], in `zone` if one is given and there is no
    /// session. Other columns keep their last value, unless their names show an amount, an open, a
    /// high or a low.
    pub fn resample(&self, interval: Interval, zone: Option<&Timezone>) -> Result<Self> {
        if interval.micros() < self.interval().micros() {
            let own = self.interval();
            return Err(refusal!(
                Mention::named("resample"),
                " only builds longer bars, but {interval} is shorter than these bars' {own}"
            ));
        }
        self.check_days(interval, zone)?;
        let calendar = self.calendar().for_days(zone);
        let Periods { starts, bars: groups, .. } = self.periods(interval, &calendar);
        if groups.len() < 2 {
            return Err(refusal!(
                Mention::example("resample", interval),
                " leaves one bar, and two are needed; choose a shorter interval"
            ));
        }
        self.merged(starts, &groups, calendar.of_longer(interval))
    }

    pub(crate) fn periods(&self, interval: Interval, calendar: &Calendar) -> Periods {
        let (mut starts, mut bars) = (Vec::new(), Vec::<Range<usize>>::new());
        for (bar, &time) in self.time().iter().enumerate() {
            let start = calendar.period(time, interval);
            // Clocks that go back over midnight do not open the day before again.
            match bars.last_mut().filter(|_| starts.last() >= Some(&start)) {
                Some(group) => group.end += 1,
                None => {
                    starts.push(start);
                    bars.push(bar..bar + 1);
                }
            }
        }
        let next = calendar.period(self.next_time(), interval).max(starts[starts.len() - 1]);
        Periods { starts, bars, next }
    }

    /// A bar for each group, at each `time`.
    pub(crate) fn merged(
        &self,
        time: Vec<i64>,
        groups: &[Range<usize>],
        calendar: Calendar,
    ) -> Result<Self> {
        if !time.iter().all(|time| TIME_RANGE.contains(time)) {
            return Err(input!("bars of that length would start outside the calendar"));
        }
        let prices = [
            Merge::First.apply(self.open(), groups),
            Merge::Highest.apply(self.high(), groups),
            Merge::Lowest.apply(self.low(), groups),
            Merge::Last.apply(self.close(), groups),
        ];
        let volume = self.volume().map(|volume| Merge::Sum.apply(volume, groups));
        let merged = |Column { name, values }: &Column| Column {
            name: name.clone(),
            values: Merge::of(name).apply(values, groups),
        };
        let columns = self.columns().iter().map(merged).collect();
        Ok(Frame { time, prices, volume, columns }.into_bars()?.on_calendar(calendar))
    }
}
