//! Cuts the bars into a walk-forward's training and test windows.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use data::Interval;
use dsl::words::thousands;

use crate::Bars;
use crate::error::{Error, Result, input};

const MAX_FOLDS: usize = 1_000;
/// Under [`Split::Folds`], a training window is so many test windows long.
const TRAIN_TO_TEST: usize = 3;
/// A Sharpe ratio needs two returns.
const MIN_BARS: usize = 3;

/// A segment of history, parsed from bare digits for bars, or from a time such as `180d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// So many bars.
    Bars(usize),
    /// So much time. A month is a twelfth of a year.
    Time(Interval),
}

/// How long a walk-forward's windows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// So many equal test windows, each trained on three times its length.
    Folds(usize),
    /// As many folds as fit. The last test window may be short.
    Lengths {
        /// Of each training window, or of the first if they are anchored.
        train: Length,
        /// Of each test window.
        test: Length,
    },
}

/// How a walk-forward cuts the bars. Start from `default()`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkOptions {
    /// Five folds by default.
    pub split: Split,
    /// Whether every training window starts at the first bar, instead of rolling forward.
    pub anchored: bool,
    /// What is left unused between a training window and its test window: nothing by default.
    pub gap: Length,
}

impl Default for WalkOptions {
    fn default() -> Self {
        Self { split: Split::Folds(5), anchored: false, gap: Length::Bars(0) }
    }
}

/// A place in history. It keeps its time, so that windows do not drift over gaps in the bars.
#[derive(Clone, Copy)]
struct Cursor {
    bar: usize,
    time: i64,
}

impl Cursor {
    fn at(bar: usize, bars: &Bars) -> Self {
        Self { bar, time: bars.time().get(bar).copied().unwrap_or(i64::MAX) }
    }

    /// So much later, or earlier if `sign` is -1.
    fn moved(self, sign: i64, length: Length, bars: &Bars) -> Self {
        match length {
            Length::Bars(0) => self,
            Length::Bars(count) if sign < 0 => Self::at(self.bar.saturating_sub(count), bars),
            Length::Bars(count) => Self::at(self.bar.saturating_add(count), bars),
            Length::Time(interval) => {
                let time = bars.calendar().later(self.time, sign * interval.micros());
                Self { bar: bars.bar_at_or_after(time), time }
            }
        }
    }
}

impl WalkOptions {
    /// Each fold's training and test bars within `window`. Test windows follow one another to its end.
    pub fn windows(&self, bars: &Bars, window: Range<usize>) -> Result<Vec<[Range<usize>; 2]>> {
        let first = Cursor::at(window.start, bars);
        let too_few = |what: String| {
            let found = thousands(window.len() as u64);
            let gap = (self.gap != Length::Bars(0)).then(|| format!(" with a gap of {}", self.gap));
            input!(
                "too few bars: {what}{} do not fit in {found}, as every window needs {MIN_BARS} \
                 or more; use more bars, fewer folds or shorter windows",
                gap.unwrap_or_default()
            )
        };
        let (train, test, what) = match self.split {
            Split::Lengths { train, test } => {
                (train, test, format!("{train} of training and {test} of testing"))
            }
            Split::Folds(folds @ 1..=MAX_FOLDS) => {
                let usable = window.end.saturating_sub(first.moved(1, self.gap, bars).bar);
                let (test, what) = (usable / (folds + TRAIN_TO_TEST), format!("{folds} folds"));
                (Length::Bars(usable - folds * test), Length::Bars(test), what)
            }
            Split::Folds(folds) => {
                return Err(input!("expected 1 to {MAX_FOLDS} folds, found {folds}"));
            }
        };
        if matches!(test, Length::Bars(..MIN_BARS)) {
            return Err(too_few(what));
        }
        let mut start = match self.split {
            Split::Folds(_) => first.moved(1, self.gap, bars).moved(1, train, bars),
            Split::Lengths { .. } => first.moved(1, train, bars).moved(1, self.gap, bars),
        };

        let mut folds: Vec<[Range<usize>; 2]> = Vec::new();
        while start.bar.saturating_add(MIN_BARS) <= window.end {
            let end = end_of_test(start, test, bars);
            let trained = start.moved(-1, self.gap, bars);
            let from = if self.anchored { first } else { trained.moved(-1, train, bars) };
            let training = from.bar.max(window.start)..trained.bar;
            if training.len() < MIN_BARS {
                let time = bars.format_time(start.bar);
                return Err(input!(
                    "too few bars: the test from {time} would be trained on {}, and needs \
                     {MIN_BARS} or more; use a longer training window",
                    training.len()
                ));
            }
            if folds.len() == MAX_FOLDS {
                return Err(input!("{what} make over {MAX_FOLDS} folds; use a longer test window"));
            }
            folds.push([training, start.bar..end.bar]);
            start = end;
        }
        // The last test stops at the end, and takes in any bars too few for one of their own.
        folds.last_mut().ok_or_else(|| too_few(what))?[1].end = window.end;
        Ok(folds)
    }

    /// Each fold's training bars, and then the latest: those of a test that would follow `window`.
    pub fn training(&self, bars: &Bars, window: Range<usize>) -> Result<Vec<Range<usize>>> {
        let folds = self.windows(bars, window.clone())?;
        let mut all: Vec<_> = folds.into_iter().map(|[train, _]| train).collect();
        let last = all[all.len() - 1].clone();
        let train = match self.split {
            Split::Lengths { train, .. } => train,
            Split::Folds(_) => Length::Bars(last.len()),
        };
        let after = Cursor { bar: window.end, time: bars.time()[window.end - 1] + 1 };
        let trained = after.moved(-1, self.gap, bars);
        let from = if self.anchored { window.start } else { trained.moved(-1, train, bars).bar };
        // A hole in the bars may leave too few in that time.
        let end = trained.bar.max(last.end);
        all.push(from.clamp(window.start, end - MIN_BARS)..end);
        Ok(all)
    }
}

/// A window with too few bars, as over a weekend, runs on to the end of a later one.
fn end_of_test(start: Cursor, test: Length, bars: &Bars) -> Cursor {
    let Length::Time(interval) = test else { return start.moved(1, test, bars) };
    let needed = bars.time()[start.bar + MIN_BARS - 1] - start.time;
    let end = |windows: i64| bars.calendar().later(start.time, windows * interval.micros());
    // A change of the clocks may move an end across that bar.
    let mut ends = ((needed / interval.micros()).max(1)..).map(end);
    let time = ends.find(|&end| end > start.time + needed).expect("the ends rise");
    Cursor { bar: bars.bar_at_or_after(time), time }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.replace('_', "");
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return digits.parse().map(Self::Bars).map_err(|_| input!("{text} bars are too many"));
        }
        text.parse().map(Self::Time).map_err(|fault| input!("{fault}; bare digits count bars"))
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bars(1) => f.write_str("1 bar"),
            Self::Bars(count) => write!(f, "{} bars", thousands(count as u64)),
            Self::Time(interval) => interval.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_days(days: impl Iterator<Item = i64>) -> Bars {
        let time: Vec<_> = days.map(|day| day * 86_400_000_000).collect();
        let price = || vec![1.0; time.len()];
        Bars::new(time.clone(), price(), price(), price(), price(), None).unwrap()
    }

    fn lengths(train: &str, test: &str, gap: &str) -> WalkOptions {
        let split = Split::Lengths { train: train.parse().unwrap(), test: test.parse().unwrap() };
        WalkOptions { split, anchored: false, gap: gap.parse().unwrap() }
    }

    #[test]
    fn folds_roll_or_grow_and_leave_the_gap_unused() {
        let bars = on_days(0..70);
        let mut options = WalkOptions { split: Split::Folds(2), ..lengths("1", "1", "2") };
        assert_eq!(options.windows(&bars, 5..60).unwrap(), [[5..38, 40..50], [15..48, 50..60]]);
        options.anchored = true;
        assert_eq!(options.windows(&bars, 5..60).unwrap(), [[5..38, 40..50], [5..48, 50..60]]);
    }

    #[test]
    fn times_keep_their_rhythm_over_weekends_and_holes() {
        let weekdays = on_days((0..42).filter(|day| day % 7 < 5 && !(22..28).contains(day)));
        let expected = [[0..10, 10..15], [5..15, 15..21], [15..21, 21..26]];
        assert_eq!(lengths("2w", "1w", "0").windows(&weekdays, 0..26).unwrap(), expected);
        let tail = lengths("10", "7d", "0").windows(&on_days(0..26), 0..26).unwrap();
        assert_eq!(tail, [[0..10, 10..17], [7..17, 17..26]]);
    }

    #[test]
    fn days_keep_to_the_wall_clock_as_it_changes() {
        let start = data::parse_time("2024-03-07T05:00Z").unwrap();
        let time: Vec<_> = (0..143).map(|hour| start + hour * 3_600_000_000).collect();
        let price = || vec![1.0; time.len()];
        let bars = Bars::new(time.clone(), price(), price(), price(), price(), None).unwrap();
        let bars = bars.with_calendar(data::Calendar::new("America/New_York".parse().ok(), None));
        let expected = [[0..48, 48..95], [48..95, 95..143]];
        assert_eq!(lengths("2d", "2d", "0").windows(&bars, 0..143).unwrap(), expected);
    }

    #[test]
    fn the_latest_training_window_is_as_long_as_the_others() {
        let latest = |options: WalkOptions| options.training(&on_days(0..70), 5..60).unwrap().pop();
        assert_eq!(latest(lengths("20d", "7d", "0")), Some(40..60));
        assert_eq!(latest(lengths("20", "7", "2d")), Some(38..58));
        assert_eq!(latest(WalkOptions { anchored: true, ..lengths("20", "7", "0") }), Some(5..60));
        assert_eq!(
            latest(WalkOptions { split: Split::Folds(2), ..lengths("1", "1", "0") }),
            Some(27..60)
        );
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        let huge = usize::MAX.to_string();
        for (options, expected) in [
            (WalkOptions { split: Split::Folds(2_000), ..WalkOptions::default() }, "1 to 1000"),
            (
                WalkOptions { split: Split::Folds(999), gap: Length::Bars(2_000), anchored: false },
                "999 folds",
            ),
            (lengths("20y", "1d", "0"), "too few bars"),
            (lengths(&huge, &huge, &huge), "too few bars"),
            (lengths("50", "0", "0"), "too few bars"),
            (lengths("1h", "9", "0"), "would be trained on"),
            (lengths("5", "1us", "0"), "over 1000 folds"),
        ] {
            let refusal = options.windows(&on_days(0..4_000), 0..4_000).unwrap_err().to_string();
            assert!(refusal.contains(expected), "{refusal}");
        }
    }
}
