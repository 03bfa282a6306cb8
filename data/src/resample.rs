//! Longer bars from shorter ones.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::error::{input, refusal};
use crate::frame::Frame;
use crate::read::{Meaning, Role, is_listed, words};
use crate::time::SECOND;
use crate::{Bars, Column, Interval, Mention, Result, Timezone};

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

impl Bars {
    /// Longer bars, each at the start of its period. Periods with no bars stay gaps.
    ///
    /// Weeks start on Monday. Days, weeks and months are those of `zone`, or else of UTC. Other
    /// columns keep their last value, unless their names show an amount, an open, a high or a low.
    pub fn resample(&self, interval: Interval, zone: Option<&Timezone>) -> Result<Self> {
        if interval.micros() < self.interval().micros() {
            let own = self.interval();
            return Err(refusal!(
                Mention::named("resample"),
                " only builds longer bars, but {interval} is shorter than these bars' {own}"
            ));
        }
        let zone = rules_for(interval, zone);
        let (mut time, mut groups) = (Vec::new(), Vec::new());
        let mut first = 0;
        while first < self.len() {
            let period = period(self.time()[first], interval, &zone)
                .ok_or_else(|| input!("bars of {interval} would start outside the calendar"))?;
            let count = self.time()[first..].partition_point(|&time| time < period.end).max(1);
            time.push(period.start);
            groups.push(first..first + count);
            first += count;
        }
        if groups.len() < 2 {
            return Err(refusal!(
                Mention::example("resample", interval),
                " leaves one bar, and two are needed; choose a shorter interval"
            ));
        }
        self.merged(time, &groups)
    }

    /// A bar for each group, at each `time`.
    pub(crate) fn merged(&self, time: Vec<i64>, groups: &[Range<usize>]) -> Result<Self> {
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
        Frame { time, prices, volume, columns: self.columns().iter().map(merged).collect() }
            .into_bars()
    }
}

/// The zone whose clock ends periods of `interval`. Those within a day are always UTC's.
pub(crate) fn rules_for(interval: Interval, zone: Option<&Timezone>) -> TimeZone {
    zone.filter(|_| interval.is_whole_days()).map_or(TimeZone::UTC, |zone| zone.rules.clone())
}

/// The period that holds `time`, with its ends on the wall clock of `zone`.
pub(crate) fn period(time: i64, interval: Interval, zone: &TimeZone) -> Option<Range<i64>> {
    let offset = zone.to_offset(Timestamp::from_microsecond(time).ok()?);
    let start = interval.start_of(time + i64::from(offset.seconds()) * SECOND)?;
    let utc = |wall: i64| {
        let civil = Offset::UTC.to_datetime(Timestamp::from_microsecond(wall).ok()?);
        zone.to_timestamp(civil).ok().map(Timestamp::as_microsecond)
    };
    Some(utc(start)?..interval.after(start, 1).and_then(utc).unwrap_or(i64::MAX))
}
