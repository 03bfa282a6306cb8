//! Splits and dividends: scaling bars by the adjusted close, and the warning where there is none.

use super::ReadOptions;
use super::layout::{Meaning, Role, words};
use super::numbers::{NumberColumn, UNREADABLE};
use super::report::{Remarks, Tally};
use crate::bars::RAW_CLOSE;
use crate::error::refusal;
use crate::frame::Frame;
use crate::text::{counted, quote};
use crate::{Bars, Column, Error, Mention, Result, message};

pub fn nothing_to_adjust_by() -> Error {
    refusal! {
        Mention::named("adjust"), " needs an adjusted close, and there is none; name its column \
         with ", Mention::example("columns", "adj_close=NAME"),
    }
}

/// Leaves NaN in the cells that have no price, and refuses a negative one.
pub fn check(adjusted: &mut NumberColumn, place: impl Fn(usize) -> String) -> Result<()> {
    for (row, value) in adjusted.values.iter_mut().enumerate() {
        if *value < 0.0 {
            return Err(refusal! {
                place(row), ": expected an adjusted close above 0 in ", quote(&adjusted.name),
                ", found {value}; correct it, or take the prices as printed with ",
                Mention::switch("no_adjust"),
            });
        }
        if *value == 0.0 || *value == UNREADABLE {
            *value = f32::NAN;
        }
    }
    Ok(())
}

/// Scales each bar so that its close is the adjusted close and `close * volume` stays. The bars are
/// oldest first.
pub fn adjust(frame: &mut Frame, adjusted: &NumberColumn, remarks: &mut Remarks) {
    let scales = scales(frame, &adjusted.values);
    if !frame.columns.iter().any(|column| words(&column.name) == words(RAW_CLOSE)) {
        frame.columns.push(Column { name: RAW_CLOSE.into(), values: frame.prices[3].clone() });
    }
    if scales.iter().all(|&scale| scale == 1.0) {
        return;
    }
    for (price, scale) in frame.prices.iter_mut().flat_map(|all| all.iter_mut().zip(&scales)) {
        *price = (f64::from(*price) * scale) as f32;
    }
    for (volume, scale) in frame.volume.iter_mut().flatten().zip(&scales) {
        *volume = (f64::from(*volume) / scale) as f32;
    }
    let name = quote(&adjusted.name);
    remarks.confirm(message!(
        "scaled the prices by {name} for splits and dividends; they stay as printed with ",
        Mention::switch("no_adjust")
    ));
    let absent = adjusted.values.iter().filter(|value| value.is_nan()).count();
    if absent > 0 {
        remarks
            .note(format!("scaled {} with no {name} like its neighbours", counted(absent, "bar")));
    }
}

/// Between two bars that have an adjusted close, the scale changes where that best closes a gap.
fn scales(frame: &Frame, adjusted: &[f32]) -> Vec<f64> {
    let [open, _, _, close] = &frame.prices;
    let size = |ratio: f64| ratio.max(1.0 / ratio);
    let mut scales: Vec<f64> = Vec::with_capacity(frame.len());
    for row in (0..frame.len()).filter(|&row| !adjusted[row].is_nan()) {
        let scale = f64::from(adjusted[row]) / f64::from(close[row]);
        if let Some(&before) = scales.last() {
            let widening = |&row: &usize| {
                let gap = f64::from(open[row]) / f64::from(close[row - 1]);
                size(gap * scale / before) / size(gap)
            };
            let rows = (scales.len()..=row).rev();
            let change = rows.min_by(|one, other| widening(one).total_cmp(&widening(other)));
            scales.resize(change.unwrap_or(row), before);
        }
        scales.resize(row + 1, scale);
    }
    scales.resize(frame.len(), scales.last().copied().unwrap_or(1.0));
    scales
}

pub fn warn_of_splits(bars: &Bars, options: &ReadOptions, remarks: &mut Remarks) {
    let mut splits = Tally::default();
    for (bar, (&before, &after)) in bars.close().iter().zip(&bars.open()[1..]).enumerate() {
        if let Some((more, fewer)) = split(before.max(after) / before.min(after)) {
            let (new, old) = if after < before { (more, fewer) } else { (fewer, more) };
            let time = bars.format_time(bar + 1);
            splits.add(|| format!("{before} to {after} at {time}, about {new} for {old}"));
        }
    }
    if splits.count == 0 {
        return;
    }
    let is_adjusted = |name| Meaning::of(name).is_some_and(|it| it.role == Role::AdjustedClose);
    let can_adjust =
        options.no_adjust && bars.columns().iter().any(|column| is_adjusted(&column.name));
    let remedy = match can_adjust {
        true => message!("leave out ", Mention::switch("no_adjust")),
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
