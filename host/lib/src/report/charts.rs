//! Long series, thinned for drawing so that no spike or drawdown is lost.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::{Value, json};

use super::table::short;
use crate::{Bars, Side, Trade};

/// About two a pixel, which leaves some room to zoom.
const COLUMNS: usize = 2_000;
pub(super) const MAX_MARKED_TRADES: usize = 2_000;
const MAX_MONTHS: usize = 1_200;
const MAX_BINS: usize = 40;

pub(super) fn seconds(time: i64) -> f64 {
    time as f64 / 1e6
}

fn stretches(count: usize) -> impl Iterator<Item = Range<usize>> {
    let columns = count.min(COLUMNS);
    (0..columns).map(move |column| count * column / columns..count * (column + 1) / columns)
}

/// Seven digits are more than a chart can show.
fn rounded(value: f64) -> f64 {
    if (value as f32).is_normal() { short(value as f32) } else { value }
}

/// The series at their ends, and wherever one has the low or the high of a stretch.
pub(super) fn lines(time: &[i64], series: &[&[f64]]) -> Value {
    let mut kept = vec![0, time.len() - 1];
    for stretch in stretches(time.len()) {
        for values in series {
            let order = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
            kept.extend(
                stretch.clone().min_by(order).into_iter().chain(stretch.clone().max_by(order)),
            );
        }
    }
    kept.sort_unstable();
    kept.dedup();
    let thin = |values: &&[f64]| kept.iter().map(|&at| rounded(values[at])).collect::<Vec<_>>();
    let time: Vec<_> = kept.iter().map(|&at| seconds(time[at])).collect();
    json!({"time": time, "values": series.iter().map(thin).collect::<Vec<_>>()})
}

/// Gives the one series of [`lines`] an empty point at the first and last times, if it lacks them.
pub(super) fn widen(lines: &mut Value, ends: [i64; 2]) {
    for (is_last, end) in [false, true].into_iter().zip(ends.map(seconds)) {
        let count = lines["time"].as_array().map_or(0, Vec::len);
        if lines["time"][if is_last { count - 1 } else { 0 }] == end {
            continue;
        }
        for (path, value) in [("/time", end.into()), ("/values/0", Value::Null)] {
            if let Some(Value::Array(list)) = lines.pointer_mut(path) {
                list.insert(if is_last { count } else { 0 }, value);
            }
        }
    }
}

/// The fall from the peak so far, from 0 down to -1.
pub(super) fn drawdown(equity: &[f64]) -> Vec<f64> {
    let mut peak = equity[0];
    let fall = |&equity: &f64| {
        peak = peak.max(equity);
        equity / peak - 1.0
    };
    equity.iter().map(fall).collect()
}

/// A candle for each stretch of bars.
pub(super) fn candles(bars: &Bars, window: &Range<usize>) -> Value {
    let each = |value: &dyn Fn(Range<usize>) -> f64| -> Vec<f64> {
        stretches(window.len())
            .map(|s| value(window.start + s.start..window.start + s.end))
            .collect()
    };
    json!({
        "time": each(&|s| seconds(bars.time()[s.start])),
        "open": each(&|s| short(bars.open()[s.start])),
        "high": each(&|s| short(bars.high()[s].iter().copied().fold(0.0, f32::max))),
        "low": each(&|s| short(bars.low()[s].iter().copied().fold(f32::MAX, f32::min))),
        "close": each(&|s| short(bars.close()[s.end - 1])),
    })
}

/// The trades, or of too many those that made or lost the most.
pub(super) fn marks(bars: &Bars, trades: &[Trade]) -> Vec<Value> {
    let mark = |trade: &Trade| {
        let end = |bar: usize, price| [seconds(bars.time()[bar]), rounded(price)];
        json!({
            "short": trade.side == Side::Short,
            "won": trade.pnl > 0.0,
            "entry": end(trade.entry_bar, trade.entry_price),
            "exit": end(trade.exit_bar, trade.exit_price),
        })
    };
    largest(trades, MAX_MARKED_TRADES).into_iter().map(mark).collect()
}

/// The trades that made or lost the most, oldest first.
pub(super) fn largest(trades: &[Trade], count: usize) -> Vec<&Trade> {
    let mut chosen: Vec<_> = trades.iter().collect();
    chosen.sort_by(|a, b| b.pnl.abs().total_cmp(&a.pnl.abs()));
    chosen.truncate(count);
    chosen.sort_by_key(|trade| trade.entry_bar);
    chosen
}

/// The year, the month and the return of each of the latest months with bars, in UTC.
pub(super) fn months(time: &[i64], equity: &[f64]) -> Vec<(i16, i8, f64)> {
    let month = |time: i64| {
        let date = Offset::UTC.to_datetime(Timestamp::from_microsecond(time).unwrap_or_default());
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
pub(super) fn histogram(values: &[f64]) -> Value {
    let lo = values.iter().copied().fold(f64::INFINITY, f64::min);
    let hi = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut counts = vec![0u64; if hi > lo { (2 * values.len().isqrt()).min(MAX_BINS) } else { 1 }];
    let width = if hi > lo { (hi - lo) / counts.len() as f64 } else { lo.abs().max(1.0) / 100.0 };
    for value in values {
        let bin = (((value - lo) / width) as usize).min(counts.len() - 1);
        counts[bin] += 1;
    }
    json!({"start": lo, "width": width, "counts": counts})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_spike_of_one_bar_at_its_own_time() {
        let time: Vec<_> = (0..100_000).map(|second| second * 1_000_000).collect();
        let mut values = vec![1.0; time.len()];
        (values[777], values[778]) = (9.0, -9.0);
        let thin = lines(&time, &[&values]);
        let kept = thin["time"].as_array().unwrap();
        let at = kept.iter().position(|time| time == 777.0).unwrap();
        assert_eq!([&thin["values"][0][at], &thin["values"][0][at + 1]], [9.0, -9.0]);
        assert!(kept.len() <= 2 * COLUMNS + 2);
    }

    #[test]
    fn a_month_runs_from_the_last_close_of_the_one_before() {
        let time = ["2023-12-30", "2023-12-31T23:59", "2024-01-01", "2024-03-05"];
        let time = time.map(|text| data::parse_time(text).unwrap());
        let expected = [(2023, 12, 0.5), (2024, 1, -0.5), (2024, 3, 1.0)];
        assert_eq!(months(&time, &[100.0, 150.0, 75.0, 150.0]), expected);
    }

    #[test]
    fn every_value_falls_in_a_bin() {
        let expected = json!({"start": 0.0, "width": 1.0, "counts": [2, 0, 1, 1]});
        assert_eq!(histogram(&[0.0, 0.5, 2.0, 4.0]), expected);
        assert_eq!(histogram(&[3.0, 3.0])["counts"], json!([2]));
    }
}
