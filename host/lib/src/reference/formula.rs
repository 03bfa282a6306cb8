//! Each operation and indicator, straight from its definition.

use std::collections::VecDeque;

use data::Bar;
use dsl::syntax::{Infix, Prefix};

use super::broker::Account;
use super::steps::Op;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    pub value: f32,
    /// The first bar on which it is fully formed.
    pub formed: usize,
}

/// What a step can see besides its inputs.
pub(super) struct Now<'a> {
    pub t: usize,
    pub bar: Bar,
    pub row: &'a [f32],
    pub account: Account,
}

/// What one step remembers from bar to bar.
#[derive(Clone, Debug, Default)]
pub(super) struct Formula {
    /// The latest inputs, oldest first.
    window: VecDeque<f64>,
    weights: Vec<f64>,
    average: f64,
    falls: f64,
    before: [f64; 2],
}

impl Formula {
    /// The result on this bar, not yet rounded, and the first bar on which it is fully formed.
    pub fn next(&mut self, op: &Op, inputs: &[Value], now: &Now) -> (f64, usize) {
        let input = |i: usize| inputs[i].value;
        let formed = inputs.iter().map(|input| input.formed).max().unwrap_or(0);
        let plain = match op {
            Op::Number(value) => *value,
            Op::Param(index) => now.row[*index],
            Op::Prefix(Prefix::Minus) => -input(0),
            Op::Prefix(Prefix::Not) => f32::from(input(0) == 0.0),
            Op::Infix(op) => infix(*op, input(0), input(1)),
            Op::Builtin(name) => match name.as_str() {
                "open" => now.bar.open,
                "high" => now.bar.high,
                "low" => now.bar.low,
                "close" => now.bar.close,
                "volume" => now.bar.volume.unwrap_or(0.0),
                "bar_index" => now.t as f32,
                "position" => now.account.position as f32,
                "entry_price" => return (now.account.entry_price, 0),
                "equity" => return (now.account.equity, 0),
                "bars_held" => now.account.bars_held as f32,
                "abs" => input(0).abs(),
                "sqrt" => input(0).sqrt(),
                "log" => libm::logf(input(0)),
                "min" => input(0).min(input(1)),
                "max" => input(0).max(input(1)),
                indicator => {
                    let (value, wait) = self.indicator(indicator, inputs, formed, now);
                    return (value, formed + wait);
                }
            },
        };
        (plain.into(), formed)
    }

    /// An indicator's value, and how many bars it needs once its inputs are `formed`.
    fn indicator(
        &mut self,
        name: &str,
        inputs: &[Value],
        formed: usize,
        now: &Now,
    ) -> (f64, usize) {
        let input = |i: usize| f64::from(inputs[i].value);
        let length = |i: usize| (input(i) as usize).max(1);
        let (t, x) = (now.t, input(0));
        match name {
            "delay" => {
                let k = input(1) as usize;
                (self.slide(x, k + 1)[0], k)
            }
            "crossover" | "crossunder" => {
                let (a, b) = (x, input(1));
                let [a_before, b_before] = std::mem::replace(&mut self.before, [a, b]);
                let crossed = match name {
                    "crossover" => a > b && a_before <= b_before,
                    _ => a < b && a_before >= b_before,
                };
                (f64::from(t > 0 && crossed), 1)
            }
            "sma" => (mean(self.slide(x, length(1)).iter().copied()), length(1) - 1),
            "highest" => {
                (self.slide(x, length(1)).iter().copied().fold(x, f64::max), length(1) - 1)
            }
            "lowest" => (self.slide(x, length(1)).iter().copied().fold(x, f64::min), length(1) - 1),
            "stddev" => {
                let window = self.slide(x, length(1));
                let centre = mean(window.iter().copied());
                (mean(window.iter().map(|x| (x - centre) * (x - centre))).sqrt(), length(1) - 1)
            }
            "alma" => {
                let n = length(1);
                if t == 0 {
                    self.weights = bell(n, input(2), input(3));
                    self.window = vec![x; n].into();
                }
                self.slide(x, n);
                (self.weights.iter().zip(&self.window).map(|(weight, x)| weight * x).sum(), n - 1)
            }
            "ema" => {
                let (n, e) = (length(1), self.average);
                self.average = match (t + 1).saturating_sub(formed) {
                    0 | 1 => x,
                    k if k <= n => toward(e, x, k as f64),
                    _ => toward(e, x, (n + 1) as f64 / 2.0),
                };
                (self.average, n - 1)
            }
            "rsi" => {
                let change = x - std::mem::replace(&mut self.before[0], x);
                if t > formed {
                    let k = (t - formed).min(length(1)) as f64;
                    self.average = toward(self.average, change.max(0.0), k);
                    self.falls = toward(self.falls, (-change).max(0.0), k);
                }
                let (gains, both) = (self.average, self.average + self.falls);
                (if both == 0.0 { 50.0 } else { 100.0 * gains / both }, length(1))
            }
            "atr" => {
                let [high, low, close] = [now.bar.high, now.bar.low, now.bar.close].map(f64::from);
                let close_before = std::mem::replace(&mut self.before[0], close);
                if t == 0 {
                    self.average = high - low;
                } else {
                    let true_range = high.max(close_before) - low.min(close_before);
                    self.average = toward(self.average, true_range, t.min(length(0)) as f64);
                }
                (self.average, length(0))
            }
            _ => unreachable!("the reference has no formula for `{name}`"),
        }
    }

    /// Takes in `x`, and gives the last `n` values, or all of them while there are fewer.
    fn slide(&mut self, x: f64, n: usize) -> &VecDeque<f64> {
        self.window.push_back(x);
        if self.window.len() > n {
            self.window.pop_front();
        }
        &self.window
    }
}

fn infix(op: Infix, a: f32, b: f32) -> f32 {
    match op {
        Infix::Add => a + b,
        Infix::Sub => a - b,
        Infix::Mul => a * b,
        Infix::Div => a / b,
        Infix::Gt => f32::from(a > b),
        Infix::Lt => f32::from(a < b),
        Infix::Ge => f32::from(a >= b),
        Infix::Le => f32::from(a <= b),
        Infix::Eq => f32::from(a == b),
        Infix::Ne => f32::from(a != b),
        Infix::And => f32::from(a != 0.0 && b != 0.0),
        Infix::Or => f32::from(a != 0.0 || b != 0.0),
    }
}

/// `mean + (x - mean) / k`, in the form that does not lose a small `x` beside a large mean.
fn toward(mean: f64, x: f64, k: f64) -> f64 {
    (mean * (k - 1.0) + x) / k
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// `alma`'s weights, oldest first, summing to 1.
fn bell(n: usize, offset: f64, sigma: f64) -> Vec<f64> {
    let (m, s) = (offset * (n - 1) as f64, n as f64 / sigma);
    // Each is taken relative to the largest, at `top`, or a narrow bell would underflow to 0 / 0.
    // The product is (i - m)^2 - (top - m)^2.
    let top = m.round().clamp(0.0, (n - 1) as f64);
    let weight = |i: f64| libm::exp(-(i - top) * (i + top - 2.0 * m) / (2.0 * s * s));
    let total: f64 = (0..n).map(|i| weight(i as f64)).sum();
    (0..n).map(|i| weight(i as f64) / total).collect()
}
