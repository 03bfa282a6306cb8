//! A series of bars that is valid by construction.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::error::input;
use crate::hole::Hole;
use crate::spacing::Spacing;
use crate::time::{DAY, TIME_RANGE};
use crate::{Calendar, Error, Result, format_time};

/// The most bars in one data set.
pub const MAX_BARS: usize = 100_000_000;

/// Two or more bars in rising time order. Clones share their storage.
///
/// Prices are finite and above 0, with the open and the close between the low and the high.
/// Volumes are finite and not negative.
#[derive(Clone)]
pub struct Bars {
    series: Arc<Series>,
    columns: Arc<[Column]>,
    timing: Arc<Timing>,
    holes: Arc<[Hole]>,
}

/// How the times are read, and what follows from that.
#[derive(Clone, Default)]
pub(crate) struct Timing {
    calendar: Calendar,
    pub next_time: Option<i64>,
    pub usual_bars_per_year: OnceLock<f64>,
    /// Whether midnight cuts the trading days in two, on the first calendar that was asked about.
    pub cuts_days: OnceLock<(Calendar, bool)>,
}

struct Series {
    time: Vec<i64>,
    open: Vec<f32>,
    high: Vec<f32>,
    low: Vec<f32>,
    close: Vec<f32>,
    volume: Option<Vec<f32>>,
    spacing: OnceLock<Spacing>,
}

/// One bar, at the time of its opening.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bar {
    /// Microseconds since 1970, in UTC.
    pub time: i64,
    pub open: f32,
    pub high: f32,
    pub low: f32,
    pub close: f32,
    pub volume: Option<f32>,
}

/// A numeric column other than the prices and the volume.
#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    /// One value a bar: finite, or NaN where the file has none.
    pub values: Vec<f32>,
}

impl Bars {
    /// Checks the columns and takes them. Times are microseconds since 1970, in UTC.
    pub fn new(
        time: Vec<i64>,
        open: Vec<f32>,
        high: Vec<f32>,
        low: Vec<f32>,
        close: Vec<f32>,
        volume: Option<Vec<f32>>,
    ) -> Result<Self> {
        let count = time.len();
        check_count(count)?;
        for (name, prices) in [("open", &open), ("high", &high), ("low", &low), ("close", &close)] {
            check_length(name, prices, count)?;
        }
        if let Some(volume) = &volume {
            check_length("volume", volume, count)?;
        }
        let series = Series { time, open, high, low, close, volume, spacing: OnceLock::new() };
        let bars = Self {
            series: Arc::new(series),
            columns: Arc::new([]),
            timing: Arc::default(),
            holes: Arc::new([]),
        };
        let mut previous = i64::MIN;
        for (index, bar) in bars.iter().enumerate() {
            bar.check(previous).map_err(|fault| fault.at(format_args!("bar {index}")))?;
            previous = bar.time;
        }
        Ok(bars.with_calendar(Calendar::default()))
    }

    /// The same bars on another clock than UTC's, or in a session. No bar is moved or dropped.
    /// With no session, times that are all midnights in UTC are dates.
    pub fn with_calendar(self, mut calendar: Calendar) -> Self {
        let are_midnights = || self.time().iter().all(|time| time % DAY == 0);
        calendar.is_dated = calendar.session().is_none() && are_midnights();
        self.on_calendar(calendar)
    }

    pub(crate) fn on_calendar(self, calendar: Calendar) -> Self {
        let timing = Timing { calendar, next_time: self.timing.next_time, ..Timing::default() };
        Self { timing: Arc::new(timing), ..self }
    }

    /// Bars that were made from the first of `whole`, with its calendar and its bars a year.
    #[doc(hidden)]
    pub fn with_timing_of(self, whole: &Self) -> Self {
        whole.usual_bars_per_year();
        Self { timing: whole.timing.clone(), ..self }
    }

    /// The same bars, with the time of the one after the last, in place of a guess.
    pub fn with_next_time(self, time: i64) -> Result<Self> {
        if time <= self.time()[self.len() - 1] {
            let (last, found) = (self.format_time(self.len() - 1), self.calendar().format(time));
            return Err(input!("expected the next bar to come after {last}, found {found}"));
        }
        let timing = Timing { next_time: Some(time), ..Timing::clone(&self.timing) };
        Ok(Self { timing: Arc::new(timing), ..self })
    }

    /// The clock that the times are read on, and the hours of a trading day.
    pub fn calendar(&self) -> &Calendar {
        &self.timing.calendar
    }

    /// The time of the bar at `index` as people read it, on the bars' own clock.
    pub fn format_time(&self, index: usize) -> String {
        self.calendar().format(self.time()[index])
    }

    pub(crate) fn timing(&self) -> &Timing {
        &self.timing
    }

    /// The same bars with these other columns, in place of any that they had.
    pub fn with_columns(self, columns: Vec<Column>) -> Result<Self> {
        for (index, Column { name, values }) in columns.iter().enumerate() {
            check_length(name, values, self.len())?;
            if STANDARD_NAMES.contains(&name.as_str())
                || columns[..index].iter().any(|earlier| earlier.name == *name)
            {
                return Err(input!("two columns are named `{name}`"));
            }
            if let Some(bar) = values.iter().position(|value| value.is_infinite()) {
                return Err(input!("bar {bar}: `{name}` is infinite"));
            }
        }
        Ok(Self { columns: columns.into(), ..self })
    }

    /// The number of bars, which is at least two.
    #[expect(clippy::len_without_is_empty, reason = "never empty")]
    pub fn len(&self) -> usize {
        self.series.time.len()
    }

    /// Opening times, in microseconds since 1970 in UTC.
    pub fn time(&self) -> &[i64] {
        &self.series.time
    }

    pub fn open(&self) -> &[f32] {
        &self.series.open
    }

    pub fn high(&self) -> &[f32] {
        &self.series.high
    }

    pub fn low(&self) -> &[f32] {
        &self.series.low
    }

    pub fn close(&self) -> &[f32] {
        &self.series.close
    }

    /// Absent where the source has no volume column.
    pub fn volume(&self) -> Option<&[f32]> {
        self.series.volume.as_deref()
    }

    /// The other numeric columns, in the source's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// One of the other numeric columns, with NaN where the source has no value.
    pub fn column(&self, name: &str) -> Option<&[f32]> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values[..])
    }

    /// The bar at `index`. Panics past the end, as a slice does.
    pub fn bar(&self, index: usize) -> Bar {
        Bar {
            time: self.time()[index],
            open: self.open()[index],
            high: self.high()[index],
            low: self.low()[index],
            close: self.close()[index],
            volume: self.volume().map(|volume| volume[index]),
        }
    }

    /// Every bar, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Bar> + '_ {
        (0..self.len()).map(|index| self.bar(index))
    }

    /// The first bar at or after `time`, or `len()` if there is none.
    pub fn bar_at_or_after(&self, time: i64) -> usize {
        self.time().partition_point(|&opening| opening < time)
    }

    pub(crate) fn holes(&self) -> &[Hole] {
        &self.holes
    }

    #[cfg(feature = "fetch")]
    pub(crate) fn with_holes(self, holes: &[Hole]) -> Self {
        Self { holes: holes.into(), ..self }
    }

    pub(crate) fn spacing(&self) -> &Spacing {
        self.series.spacing.get_or_init(|| Spacing::of(self.time()))
    }
}

/// The column that has the closes as they were printed, where the prices were adjusted.
pub const RAW_CLOSE: &str = "raw_close";

/// The names that the other columns may not take.
pub(crate) const STANDARD_NAMES: [&str; 6] = ["time", "open", "high", "low", "close", "volume"];

pub(crate) fn check_count(count: usize) -> Result<()> {
    match count {
        0 | 1 => Err(input!("expected two or more bars, found {count}")),
        2..=MAX_BARS => Ok(()),
        _ => Err(input!("{count} bars are more than the limit of 100 million")),
    }
}

/// A failed allocation aborts the process, so a fallible one is tried first. It touches no page.
pub(crate) fn check_room(bytes: usize, what: impl fmt::Display) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes);
    // An unused allocation could be optimised away.
    std::hint::black_box(&trial);
    granted.map_err(|_| Error::System(format!("there is no memory for {what}")))
}

pub(crate) fn check_memory(count: usize, bytes_each: usize) -> Result<()> {
    check_room(
        count.saturating_mul(bytes_each),
        format_args!("{count} bars; use fewer, or longer ones"),
    )
}

fn check_length(name: &str, values: &[f32], count: usize) -> Result<()> {
    if values.len() == count {
        return Ok(());
    }
    Err(input!("there are {count} times, but `{name}` has {} values", values.len()))
}

impl Bar {
    fn check(&self, previous_time: i64) -> Result<()> {
        let Self { time, open, high, low, close, volume } = *self;
        if !TIME_RANGE.contains(&time) {
            return Err(input!("the time {time} is not microseconds within the years 1 to 9998"));
        }
        if time <= previous_time {
            let (time, previous) = (format_time(time), format_time(previous_time));
            return Err(input!("times must rise, but {time} follows {previous}"));
        }
        for (name, price) in [("open", open), ("high", high), ("low", low), ("close", close)] {
            if !(price.is_finite() && price > 0.0) {
                return Err(input!("expected a finite {name} above 0, found {price}"));
            }
        }
        if high < low {
            return Err(input!("the high {high} is below the low {low}"));
        }
        for (name, price) in [("open", open), ("close", close)] {
            if price < low || price > high {
                return Err(input!("the {name} {price} is outside the range {low} to {high}"));
            }
        }
        match volume {
            Some(volume) if !(volume.is_finite() && volume >= 0.0) => {
                Err(input!("expected a finite volume of 0 or more, found {volume}"))
            }
            _ => Ok(()),
        }
    }
}

/// Two absent values count as equal, so that a column equals its copy.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&f32, &f32)| a == b || (a.is_nan() && b.is_nan());
        self.name == other.name
            && self.values.len() == other.values.len()
            && self.values.iter().zip(&other.values).all(same)
    }
}

impl PartialEq for Bars {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter()) && self.columns == other.columns
    }
}

impl fmt::Debug for Bars {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Bars")
            .field("len", &self.len())
            .field("first", &self.bar(0))
            .field("last", &self.bar(self.len() - 1))
            .field("columns", &self.columns.iter().map(|column| &column.name).collect::<Vec<_>>())
            .finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(time: i64, [open, high, low, close, volume]: [f32; 5]) -> String {
        let column = |second| vec![1.0, second];
        let [open, high, low, close, volume] = [open, high, low, close, volume].map(column);
        Bars::new(vec![0, time], open, high, low, close, Some(volume)).unwrap_err().to_string()
    }

    #[test]
    fn each_fault_names_its_bar() {
        let cases = [
            (0, [1.0; 5], "times must rise"),
            (i64::MAX, [1.0; 5], "the time 9223372036854775807 is not"),
            (1, [0.0, 1.0, 1.0, 1.0, 1.0], "expected a finite open above 0"),
            (1, [1.0, f32::NAN, 1.0, 1.0, 1.0], "expected a finite high above 0"),
            (1, [1.0, 1.0, 2.0, 1.0, 1.0], "the high 1 is below the low 2"),
            (1, [1.0, 2.0, 1.0, 3.0, 1.0], "the close 3 is outside"),
            (1, [1.0, 1.0, 1.0, 1.0, -1.0], "expected a finite volume"),
        ];
        for (time, values, expected) in cases {
            let message = fault(time, values);
            assert!(message.starts_with(&format!("bar 1: {expected}")), "{message}");
        }
    }

    #[test]
    fn columns_must_match_in_length() {
        let price = || vec![1.0; 2];
        let refusal = Bars::new(vec![0, 1], price(), price(), vec![1.0], price(), None);
        assert_eq!(refusal.unwrap_err().to_string(), "there are 2 times, but `low` has 1 values");
    }
}
