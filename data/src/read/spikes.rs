//! Lone prices in the wrong unit, such as a low of 5.02 among prices of 502.
//!
//! A split or a crash moves the price for good, so only a price far from the bars on both sides is
//! suspect. A flash crash is too, but it seldom lands on a power of ten.

use super::report::Remarks;
use crate::frame::{Frame, PRICE_NAMES};

/// A price is far from another at so many times it, or at that part of it.
const FAR: f32 = 5.0;
/// How near to its neighbours a power of ten must bring a price.
const NEAR: f32 = 1.25;
/// The bars on each side. Their median passes over two more that are wrong.
const SIDE: usize = 5;

fn ratio(one: f32, other: f32) -> f32 {
    one.max(other) / one.min(other)
}

/// Counts the bars that have such a price as faults, and returns their rows.
pub fn find(frame: &Frame, place: impl Fn(usize) -> String, remarks: &mut Remarks) -> Vec<u32> {
    let [_, high, low, close] = &frame.prices;
    let is_near_a_jump = |&row: &usize| {
        let closes = &close[row.saturating_sub(2)..close.len().min(row + 2)];
        high[row] > 4.0 * low[row] || closes.windows(2).any(|two| ratio(two[0], two[1]) > 4.0)
    };
    let mut faulty = Vec::new();
    for row in (0..frame.len()).filter(is_near_a_jump) {
        let Some((spike, is_wrong_unit)) = spike(frame, row) else { continue };
        let tally = if is_wrong_unit { &mut remarks.faults } else { &mut remarks.spikes };
        tally.add(|| format!("{}: {spike}", place(row)));
        faulty.extend(is_wrong_unit.then_some(row as u32));
    }
    faulty
}

/// What is odd about a bar, and whether it is the unit.
fn spike(frame: &Frame, row: usize) -> Option<(String, bool)> {
    let (prices, close) = (frame.prices_at(row), &frame.prices[3]);
    let before = median(&close[row.saturating_sub(SIDE)..row]);
    let after = median(&close[row + 1..close.len().min(row + 1 + SIDE)]);
    let level = before.or(after)?;
    let other = after.unwrap_or(level);
    let (least, most) = (level.min(other), level.max(other));
    // At either end of the series, a move that the bar's own open or close shares may be a lasting
    // one. None of those is by a hundred times, as from pence to pounds.
    let end = match (before, after) {
        (None, _) => Some((prices[0], close[1])),
        (_, None) => Some((prices[3], close[row - 1])),
        _ => None,
    };
    let spikes = PRICE_NAMES.into_iter().zip(prices).filter_map(|(name, price)| {
        let distance = (price / most).max(least / price);
        let is_lasting = end.is_some_and(|(own, beside)| {
            ratio(beside, price) < FAR || (ratio(own, price) < FAR && distance < 50.0)
        });
        if distance < FAR || is_lasting {
            return None;
        }
        // In a wild market, a real wick can come to about a tenth.
        let first = if most < NEAR * least { 10_f32 } else { 100.0 };
        let mut powers = std::iter::successors(Some(first), |power| Some(power * 10.0)).take(12);
        let is_near = |price: f32| least / NEAR <= price && price <= most * NEAR;
        let is_wrong_unit = most < 2.0 * least
            && !is_a_few_ticks(level)
            && powers.any(|it| is_near(price * it) || is_near(price / it));
        let unit = if is_wrong_unit { ", so it is in the wrong unit" } else { "" };
        Some((
            format!("the {name} {price} stands alone among prices near {level}{unit}"),
            is_wrong_unit,
        ))
    });
    spikes.min_by_key(|&(_, is_wrong_unit)| !is_wrong_unit)
}

/// A share at 0.0001 has one digit left, and really trades at a tenth or a hundredth of that.
fn is_a_few_ticks(price: f32) -> bool {
    price <= 0.001 && !format!("{price:e}").contains('.')
}

fn median(values: &[f32]) -> Option<f32> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f32::total_cmp);
    sorted.get(sorted.len() / 2).copied()
}
