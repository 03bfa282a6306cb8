//! The indicators that are a function of their last values, which come oldest first.

/// `None` if `name` is not one of them.
pub(super) fn formula(name: &str) -> Option<fn(&[f64]) -> f64> {
    Some(match name {
        "sum" => |values| values.iter().sum(),
        "sma" => mean,
        "highest" => highest,
        "lowest" => |values| values.iter().copied().fold(f64::MAX, f64::min),
        "highest_bars" => |values| {
            let top = highest(values);
            values.iter().rev().take_while(|&&x| x < top).count() as f64
        },
        "stddev" => |values| covariance(values, values).sqrt(),
        "wma" => |values| {
            let weighted = (1..).zip(values).map(|(weight, x)| f64::from(weight) * x);
            weighted.sum::<f64>() / (values.len() * (values.len() + 1) / 2) as f64
        },
        "slope" => slope,
        "linreg" => |values| mean(values) + slope(values) * (values.len() - 1) as f64 / 2.0,
        "_cci" => |values| {
            let centre = mean(values);
            let distances: f64 = values.iter().map(|x| (x - centre).abs()).sum();
            (values[values.len() - 1] - centre) / (0.015 * distances / values.len() as f64)
        },
        _ => return None,
    })
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn highest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

pub(super) fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let (centre_a, centre_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - centre_a) * (b - centre_b)).sum::<f64>() / a.len() as f64
}

fn slope(values: &[f64]) -> f64 {
    let bars: Vec<f64> = (0..values.len()).map(|bar| bar as f64).collect();
    if values.len() == 1 { 0.0 } else { covariance(&bars, values) / covariance(&bars, &bars) }
}

/// `alma`'s weights, oldest first, summing to 1.
pub(super) fn bell(n: usize, offset: f64, sigma: f64) -> Vec<f64> {
    let (m, s) = (offset * (n - 1) as f64, n as f64 / sigma);
    // Each is taken relative to the largest, at `top`, or a narrow bell would underflow to 0 / 0.
    // The product is (i - m)^2 - (top - m)^2.
    let top = m.round().clamp(0.0, (n - 1) as f64);
    let weight = |i: f64| libm::exp(-(i - top) * (i + top - 2.0 * m) / (2.0 * s * s));
    let total: f64 = (0..n).map(|i| weight(i as f64)).sum();
    (0..n).map(|i| weight(i as f64) / total).collect()
}

/// The latest values of an input.
#[derive(Clone, Debug, Default)]
pub(super) struct History<T = f64>(Vec<T>);

impl<T> History<T> {
    /// Takes in `x`, and gives the last `n` values, or all of them while there are fewer.
    pub fn slide(&mut self, x: T, n: usize) -> &[T] {
        if self.0.len() == 2 * n {
            self.0.drain(..n);
        }
        self.0.push(x);
        &self.0[self.0.len().saturating_sub(n)..]
    }
}
