//! Bars that are hard on an engine: flat stretches, ties, gaps, collapses, extreme prices,
//! changes of the clocks, and columns with empty cells.

use data::{Bars, Column};

use super::Dice;

/// Around the edges of a word, a page, and the eight pages of a task.
const COUNTS: &[usize] =
    &[2, 3, 31, 32, 33, 64, 65, 200, 257, 500, 700, 1023, 1024, 1025, 1500, 2048, 2100, 3300];
const LONG_COUNTS: &[usize] = &[5000, 8193, 9500];

const MINUTE: i64 = 60_000_000;
/// No interval that a random strategy names is shorter.
const HOUR: i64 = 60 * MINUTE;
/// Shortly before the clocks change, a leap day, a new year, and 1970.
const STARTS: &[&str] =
    &["2024-03-09T14:30:00Z", "2024-10-26", "2024-02-28T23:59:00Z", "2023-12-30", "1969-12-31"];

/// The columns besides the prices and the volume. Longer bars sum the second.
pub const INPUTS: [&str; 2] = ["funding", "trade_count"];

pub fn awkward(dice: &mut Dice) -> Bars {
    let counts = if dice.chance(0.04) { LONG_COUNTS } else { COUNTS };
    let (count, step) = (dice.pick(counts), dice.pick(&[1, 7, 15, 20, 30, 60, 60]) * MINUTE);
    let start = data::parse_time(dice.pick(STARTS)).unwrap();
    let time = times(dice, vec![start], step, count);
    assemble(time, columns(dice, count), INPUTS.map(|_| cells(dice, count)))
}

/// The same bars up to and including `last`, and others after it. Only the next keeps its time.
pub fn with_other_future(dice: &mut Dice, bars: &Bars, last: usize) -> Bars {
    let mut other = columns(dice, bars.len());
    let mut inputs = INPUTS.map(|_| cells(dice, bars.len()));
    let own = [bars.open(), bars.high(), bars.low(), bars.close(), bars.volume().unwrap()];
    let own = own.into_iter().chain(INPUTS.map(|name| bars.column(name).unwrap()));
    for (other, own) in other.iter_mut().chain(&mut inputs).zip(own) {
        other[..=last].copy_from_slice(&own[..=last]);
    }
    let time = times(dice, bars.time()[..=last + 1].to_vec(), bars.interval().micros(), bars.len());
    assemble(time, other, inputs)
}

/// Goes on to `count` times. There are too few gaps and stray bars to change the usual `step`.
fn times(dice: &mut Dice, mut time: Vec<i64>, step: i64, count: usize) -> Vec<i64> {
    let odd = if count < 30 { 0.0 } else { dice.pick(&[0.0, 0.01, 0.1]) };
    while time.len() < count {
        let steps = [step / 2, 2 * step, 3 * step, 17 * HOUR + step, 65 * HOUR];
        time.push(time[time.len() - 1] + if dice.chance(odd) { dice.pick(&steps) } else { step });
    }
    time
}

fn cells(dice: &mut Dice, count: usize) -> Vec<f32> {
    let (start, empty) = (dice.pick(&[0, 0, 0, 1, 40, 1030]), dice.pick(&[0.0, 0.2, 0.95]));
    let cell = |bar| match bar < start || dice.chance(empty) {
        true => f32::NAN,
        false => (4.0 * dice.uniform() - 2.0) as f32,
    };
    (0..count).map(cell).collect()
}

fn assemble(time: Vec<i64>, columns: [Vec<f32>; 5], inputs: [Vec<f32>; 2]) -> Bars {
    let [open, high, low, close, volume] = columns;
    let named = |(name, values): (&str, _)| Column { name: name.into(), values };
    let bars = Bars::new(time, open, high, low, close, Some(volume)).unwrap();
    bars.with_columns(INPUTS.into_iter().zip(inputs).map(named).collect()).unwrap()
}

/// Minute bars from their opens, highs, lows, closes and volumes.
pub fn from_columns([open, high, low, close, volume]: [Vec<f32>; 5]) -> Bars {
    let time = (0..open.len() as i64).map(|bar| bar * MINUTE).collect();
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
