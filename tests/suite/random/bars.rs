//! Bars that are hard on an engine: flat stretches, ties, gaps, collapses and extreme prices.

use data::Bars;

use super::Dice;

/// Around the edges of a word, a page, and the eight pages of a task.
const COUNTS: &[usize] =
    &[2, 3, 31, 32, 33, 64, 65, 200, 257, 500, 700, 1023, 1024, 1025, 1500, 2048, 2100, 3300];
const LONG_COUNTS: &[usize] = &[5000, 8193, 9500];

pub fn awkward(dice: &mut Dice) -> Bars {
    let counts = if dice.chance(0.04) { LONG_COUNTS } else { COUNTS };
    let count = dice.pick(counts);
    from_columns(columns(dice, count))
}

/// The same bars up to and including `last`, and others after it.
pub fn with_other_future(dice: &mut Dice, bars: &Bars, last: usize) -> Bars {
    let mut other = columns(dice, bars.len());
    let own = [bars.open(), bars.high(), bars.low(), bars.close(), bars.volume().unwrap()];
    for (other, own) in other.iter_mut().zip(own) {
        other[..=last].copy_from_slice(&own[..=last]);
    }
    from_columns(other)
}

/// Minute bars from their opens, highs, lows, closes and volumes.
pub fn from_columns([open, high, low, close, volume]: [Vec<f32>; 5]) -> Bars {
    let time = (0..open.len() as i64).map(|bar| bar * 60_000_000).collect();
    Bars::new(time, open, high, low, close, Some(volume)).unwrap()
}

fn columns(dice: &mut Dice, count: usize) -> [Vec<f32>; 5] {
    let mut scale = dice.pick(&[1e-8, 1.0, 100.0, 100.0, 40_000.0, 1e9]);
    // On a coarse grid, prices meet each other and the stops exactly.
    let ticks = dice.pick(&[None, None, Some(100.0), Some(20.0)]);
    let wild = dice.chance(0.3);
    let cliff = dice.chance(0.05).then(|| dice.below(count));

    let mut columns: [Vec<f32>; 5] = Default::default();
    let (mut level, mut step, mut drift, mut left) = (1.0f64, 0.0, 0.0, 0);
    for bar in 0..count {
        if left == 0 {
            left = dice.pick(&[1, 5, 40, 100, 300, 1100]);
            step = dice.pick(&[0.0, 1e-6, 0.001, 0.01, 0.01, 0.05]);
            drift = step * dice.pick(&[0.0, 0.0, 0.3, -0.3]);
        }
        left -= 1;
        if cliff == Some(bar) {
            scale = if scale > 1.0 { 1e-8 } else { 1e9 };
        }
        let moved = |dice: &mut Dice, level: f64| {
            let jump = wild && step > 0.0 && dice.chance(0.004);
            let factor = if jump { dice.pick(&[0.1, 0.5, 2.0, 3.0]) } else { 1.0 };
            (level * factor * (1.0 + drift + step * (2.0 * dice.uniform() - 1.0))).clamp(0.05, 50.0)
        };
        let open = if dice.chance(0.2) { moved(dice, level) } else { level };
        level = moved(dice, open);
        let high = open.max(level) * (1.0 + step * dice.uniform());
        let low = open.min(level) * (1.0 - step * dice.uniform());
        for (column, price) in columns.iter_mut().zip([open, high, low, level]) {
            let price = ticks.map_or(price, |ticks: f64| (price * ticks).round().max(1.0) / ticks);
            column.push((price * scale) as f32);
        }
        let idle = step == 0.0 || dice.chance(0.05);
        columns[4].push(if idle { 0.0 } else { (1000.0 * dice.uniform()) as f32 });
    }
    columns
}
