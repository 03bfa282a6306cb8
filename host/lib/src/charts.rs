//! Long series, thinned for drawing so that no spike or drawdown is lost.

use std::ops::Range;

use data::Calendar;
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;

use crate::{Bars, Side, Trade};

pub const MAX_MARKED_TRADES: usize = 2_000;
const MAX_MONTHS: usize = 1_200;
const MAX_BINS: usize = 40;

/// A value of each series at each time. Times in charts are seconds since 1970.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Lines {
    pub time: Vec<f64>,
    pub values: Vec<Vec<Option<f64>>>,
}

/// A candle may stand for many bars.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Candles {
    pub time: Vec<f64>,
    pub open: Vec<f64>,
    pub high: Vec<f64>,
    pub low: Vec<f64>,
    pub close: Vec<f64>,
}

/// A trade. Each end is a time and a price.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Mark {
    pub short: bool,
    pub won: bool,
    pub entry: [f64; 2],
    pub exit: [f64; 2],
}

/// What the times of some bars are shown on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Clock {
    /// A zone, or what to call times that have none.
    pub name: String,
    /// The times within the bars at which it changes.
    pub changes: Vec<f64>,
    /// The seconds that it is ahead of UTC: before the first change, and after each.
    pub offsets: Vec<f64>,
}

impl Clock {
    pub fn of(bars: &Bars) -> Self {
        let (calendar, time) = (bars.calendar(), bars.time());
        let name = match calendar.zone() {
            _ if calendar.is_dated() => "date".into(),
            Some(zone) => zone.to_string(),
            None => "file's time".into(),
        };
        let changes = calendar.changes(time[0]..=time[time.len() - 1]);
        let offset = |&time: &i64| seconds(calendar.wall(time) - time);
        let offsets = time[..1].iter().chain(&changes).map(offset).collect();
        Self { name, changes: changes.into_iter().map(seconds).collect(), offsets }
    }
}

/// How many values fell in each of some equal bins.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Bins {
    pub start: f64,
    pub width: f64,
    pub counts: Vec<u64>,
}

pub fn seconds(time: i64) -> f64 {
    time as f64 / 1e6
}

/// An `f32` with its own shortest digits, which widening would lengthen.
pub fn short(value: f32) -> f64 {
    zmij::Buffer::new().format(value).parse().expect("a number's text is a number")
}

/// Seven digits are more than a chart can show.
fn rounded(value: f64) -> f64 {
    if (value as f32).is_normal() { short(value as f32) } else { value }
}

/// Some bars, cut into the columns of a chart.
pub struct Columns<'a> {
    bars: &'a Bars,
    stretches: Vec<Range<usize>>,
}

impl<'a> Columns<'a> {
    /// Up to `count` columns of equal time, between the first bar of `view` and its last. Those two
    /// stand alone, since they may lie far outside the picture.
    pub fn new(bars: &'a Bars, view: Range<usize>, count: usize) -> Self {
        if view.len() <= count + 2 {
            return Self { bars, stretches: view.map(|bar| bar..bar + 1).collect() };
        }
        let inner = &bars.time()[view.start + 1..view.end - 1];
        let span = i128::from(inner[inner.len() - 1] - inner[0]) + 1;
        let cuts = (0..=count as i128).map(|column| {
            let start = inner[0] + (span * column / count as i128) as i64;
            view.start + 1 + inner.partition_point(|&time| time < start)
        });
        let mut cuts: Vec<_> = [view.start].into_iter().chain(cuts).chain([view.end]).collect();
        cuts.dedup();
        Self { bars, stretches: cuts.windows(2).map(|cut| cut[0]..cut[1]).collect() }
    }

    /// Series of one length that start on bar `first`, wherever one has the low or the high of a
    /// column. At an end of the view that they do not reach they are empty, so that charts line up.
    pub fn lines<T: Copy + PartialOrd + Into<f64>>(&self, first: usize, series: &[&[T]]) -> Lines {
        let (mut kept, end) = (Vec::new(), first + series[0].len());
        for stretch in &self.stretches {
            let (from, to) = (stretch.start.max(first), stretch.end.min(end));
            for values in series.iter().filter(|_| from < to) {
                kept.extend(extremes(&values[from - first..to - first]).map(|at| from + at));
            }
        }
        let ends = self.stretches.first().into_iter().chain(self.stretches.last());
        kept.extend(ends.map(|stretch| stretch.start));
        kept.sort_unstable();
        kept.dedup();
        let thin = |values: &&[T]| {
            let at = |&bar: &usize| Some(rounded((*values.get(bar.checked_sub(first)?)?).into()));
            kept.iter().map(at).collect()
        };
        let time = kept.iter().map(|&bar| seconds(self.bars.time()[bar])).collect();
        Lines { time, values: series.iter().map(thin).collect() }
    }

    /// A candle for each column.
    pub fn candles(&self) -> Candles {
        let bars = self.bars;
        let each = |value: &dyn Fn(Range<usize>) -> f64| {
            self.stretches.iter().cloned().map(value).collect()
        };
        Candles {
            time: each(&|s| seconds(bars.time()[s.start])),
            open: each(&|s| short(bars.open()[s.start])),
            high: each(&|s| short(bars.high()[s].iter().copied().fold(0.0, f32::max))),
            low: each(&|s| short(bars.low()[s].iter().copied().fold(f32::MAX, f32::min))),
            close: each(&|s| short(bars.close()[s.end - 1])),
        }
    }
}

/// The places of the lowest value and the highest.
fn extremes<T: Copy + PartialOrd>(values: &[T]) -> [usize; 2] {
    let (mut low, mut high) = ((0, values[0]), (0, values[0]));
    for (at, &value) in values.iter().enumerate() {
        low = if value < low.1 { (at, value) } else { low };
        high = if value > high.1 { (at, value) } else { high };
    }
    [low.0, high.0]
}

/// The fall from the peak so far, from 0 down to -1.
pub fn drawdown(equity: &[f64]) -> Vec<f32> {
    let mut peak = equity[0];
    let fall = |&equity: &f64| {
        peak = if equity > peak { equity } else { peak };
        (equity / peak - 1.0) as f32
    };
    equity.iter().map(fall).collect()
}

/// The trades, or of too many those that made or lost the most.
pub fn marks(bars: &Bars, trades: &[Trade]) -> Vec<Mark> {
    let end = |bar: usize, price| [seconds(bars.time()[bar]), rounded(price)];
    let mark = |trade: &Trade| Mark {
        short: trade.side == Side::Short,
        won: trade.pnl > 0.0,
        entry: end(trade.entry_bar, trade.entry_price),
        exit: end(trade.exit_bar, trade.exit_price),
    };
    largest(trades, MAX_MARKED_TRADES).into_iter().map(mark).collect()
}

/// The trades that made or lost the most, oldest first.
pub fn largest(trades: &[Trade], count: usize) -> Vec<&Trade> {
    let mut chosen: Vec<_> = trades.iter().collect();
    if chosen.len() > count {
        chosen.select_nth_unstable_by(count, |a, b| b.pnl.abs().total_cmp(&a.pnl.abs()));
        chosen.truncate(count);
    }
    chosen.sort_by_key(|trade| trade.entry_bar);
    chosen
}

/// The year, the month and the return of each of the latest months of trading days.
pub fn months(calendar: &Calendar, time: &[i64], equity: &[f64]) -> Vec<(i16, i8, f64)> {
    let month = |time: i64| {
        let day = Timestamp::from_microsecond(calendar.trading_day(time));
        let date = Offset::UTC.to_datetime(day.unwrap_or_default());
        (date.year(), date.month())
    };
    let (mut months, mut first, mut before) = (Vec::new(), 0, equity[0]);
    while first < time.len() {
        let this = month(time[first]);
        first += time[first..].partition_point(|&time| month(time) == this);
        let after = equity[first - 1];
        months.push((this.0, this.1, if before > 0.0 { after / before - 1.0 } else { 0.0 }));
        before = after;
    }
    months.split_off(months.len().saturating_sub(MAX_MONTHS))
}

/// Equal bins from the least value to the greatest.
pub fn histogram(values: &[f64]) -> Bins {
    let lo = values.iter().copied().fold(f64::INFINITY, f64::min);
    let hi = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut counts = vec![0u64; if hi > lo { (2 * values.len().isqrt()).min(MAX_BINS) } else { 1 }];
    let width = if hi > lo { (hi - lo) / counts.len() as f64 } else { lo.abs().max(1.0) / 100.0 };
    for value in values {
        let bin = (((value - lo) / width) as usize).min(counts.len() - 1);
        counts[bin] += 1;
    }
    Bins { start: lo, width, counts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat_bars(seconds: impl Iterator<Item = i64>) -> Bars {
        let time: Vec<_> = seconds.map(|second| second * 1_000_000).collect();
        let price = || vec![1.0; time.len()];
        Bars::new(time.clone(), price(), price(), price(), price(), None).unwrap()
    }

    #[test]
    fn thinning_keeps_a_spike_of_one_bar_at_its_own_time() {
        let (bars, mut values) = (flat_bars(0..100_000), vec![1.0; 100_000]);
        (values[777], values[778]) = (9.0, -9.0);
        let thin = Columns::new(&bars, 0..100_000, 500).lines(0, &[&values]);
        let at = thin.time.iter().position(|&time| time == 777.0).unwrap();
        assert_eq!(thin.values[0][at..at + 2], [Some(9.0), Some(-9.0)]);
        assert!(thin.time.len() <= 2 * 500 + 2);
    }

    #[test]
    fn a_column_is_a_stretch_of_time_however_few_bars_it_has() {
        let bars = flat_bars((0..1_000).chain((1..=10).map(|late| late * 10_000)));
        let candles = Columns::new(&bars, 0..bars.len(), 20).candles();
        let sparse = (1..=10).map(|late| f64::from(late) * 1e4);
        assert_eq!(candles.time, [0.0, 1.0].into_iter().chain(sparse).collect::<Vec<_>>());
    }

    #[test]
    fn a_short_series_is_empty_at_the_ends_of_the_view() {
        let thin = Columns::new(&flat_bars(0..10), 1..9, 100).lines(4, &[&[5.0, 6.0]]);
        assert_eq!(thin.time, [1.0, 4.0, 5.0, 8.0]);
        assert_eq!(thin.values, [[None, Some(5.0), Some(6.0), None]]);
    }

    #[test]
    fn a_month_runs_from_the_last_close_of_the_one_before() {
        let time = ["2023-12-30", "2023-12-31T23:59", "2024-01-01", "2024-03-05"];
        let time = time.map(|text| data::parse_time(text).unwrap());
        let expected = [(2023, 12, 0.5), (2024, 1, -0.5), (2024, 3, 1.0)];
        let equity = [100.0, 150.0, 75.0, 150.0];
        assert_eq!(months(&Calendar::default(), &time, &equity), expected);
        let tokyo = Calendar::new("Asia/Tokyo".parse().ok(), None);
        assert_eq!(months(&tokyo, &time, &equity)[..2], [(2023, 12, 0.0), (2024, 1, -0.25)]);
    }

    #[test]
    fn a_clock_has_the_changes_within_its_bars() {
        let change = data::parse_time("2024-03-10T07:00Z").unwrap() / 1_000_000;
        let calendar = Calendar::new("America/New_York".parse().ok(), None);
        let clock = Clock::of(&flat_bars(change - 9..change + 9).with_calendar(calendar));
        assert_eq!((clock.changes, clock.offsets), (vec![change as f64], vec![-18e3, -14.4e3]));
    }

    #[test]
    fn every_value_falls_in_a_bin() {
        let expected = Bins { start: 0.0, width: 1.0, counts: vec![2, 0, 1, 1] };
        assert_eq!(histogram(&[0.0, 0.5, 2.0, 4.0]), expected);
        assert_eq!(histogram(&[3.0, 3.0]).counts, [2]);
    }
}
