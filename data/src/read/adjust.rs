//! Splits and dividends: `--adjust`, and the warning for prices that seem to need it.

use super::ReadOptions;
use super::layout::{Meaning, Role};
use super::report::{Remarks, Tally};
use crate::error::refusal;
use crate::frame::Frame;
use crate::{Bars, Mention, Message, Result, format_time, message};

pub fn nothing_to_adjust_by() -> Message {
    message! {
        Mention::named("adjust"), " changed nothing where there is no adjusted close; ",
        Mention::example("columns", "adj_close=NAME"), " names one",
    }
}

/// Scales each bar so that its close is the adjusted close. A bar that has none takes the scale
/// of the row before it.
pub fn adjust(frame: &mut Frame, adjusted: &[f32], place: impl Fn(usize) -> String) -> Result<()> {
    let [open, high, low, close] = &mut frame.prices;
    let scale_at = |row: usize, close: f32| {
        (!adjusted[row].is_nan()).then(|| f64::from(adjusted[row]) / f64::from(close))
    };
    let mut scale = (0..close.len()).find_map(|row| scale_at(row, close[row])).unwrap_or(1.0);
    for row in 0..close.len() {
        scale = scale_at(row, close[row]).unwrap_or(scale);
        for price in [&mut open[row], &mut high[row], &mut low[row], &mut close[row]] {
            *price = (f64::from(*price) * scale) as f32;
        }
        if !(low[row] > 0.0 && high[row].is_finite()) {
            return Err(refusal! {
                place(row), ": ", Mention::named("adjust"), " needs an adjusted close that is a \
                 number above 0",
            });
        }
    }
    Ok(())
}

pub fn warn_of_splits(bars: &Bars, options: &ReadOptions, remarks: &mut Remarks) {
    let mut splits = Tally::default();
    for (bar, (&before, &after)) in bars.close().iter().zip(&bars.open()[1..]).enumerate() {
        if let Some((more, fewer)) = split(before.max(after) / before.min(after)) {
            let (new, old) = if after < before { (more, fewer) } else { (fewer, more) };
            let time = format_time(bars.time()[bar + 1]);
            splits.add(|| format!("{before} to {after} at {time}, about {new} for {old}"));
        }
    }
    if splits.count == 0 {
        return;
    }
    let is_adjusted = |name| Meaning::of(name).is_some_and(|it| it.role == Role::AdjustedClose);
    let can_adjust =
        !options.adjust && bars.columns().iter().any(|column| is_adjusted(&column.name));
    let remedy = match can_adjust {
        true => message!("pass ", Mention::switch("adjust")),
        false => "use adjusted prices if it is one".into(),
    };
    let splits = splits.list("; ");
    remarks.warn(message!(
        "the price jumps as it would at an unadjusted split ({splits}); a backtest takes that for \
         a gain or a loss, so ",
        remedy
    ));
}

/// The split that a ratio of 1 or more is near, allowing for the night's own move.
fn split(ratio: f32) -> Option<(f32, f32)> {
    if ratio < 1.4 {
        return None;
    }
    let is_near = |more: f32, fewer: f32, within: f32| {
        ((ratio * fewer / more - 1.0).abs() < within).then_some((more, fewer))
    };
    is_near(ratio.round(), 1.0, 0.08).or(is_near(3.0, 2.0, 0.03)).or(is_near(5.0, 2.0, 0.03))
}
