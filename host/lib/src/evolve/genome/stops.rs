//! Which rows have a stop or a target that is far tighter than a bar.
//!
//! Such a stop fills at its level though prices jumped over it, and a search would breed for that.

use super::unit::Unit;
use super::{Expr, Genome, Head, STOPS};
use crate::Bars;

/// A level is too tight under this share of a bar's range.
const TIGHTEST: f64 = 0.5;

/// The mean close of some bars, and their mean range as a share of the close.
#[derive(Clone, Copy, Debug)]
pub(in crate::evolve) struct MeanBar {
    price: f64,
    range: f64,
}

impl MeanBar {
    pub fn of(bars: &Bars, within: std::ops::Range<usize>) -> Self {
        let (count, mut sums) = (within.len() as f64, [0.0; 2]);
        for bar in within.map(|bar| bars.bar(bar)) {
            let close = f64::from(bar.close);
            sums = [sums[0] + close, sums[1] + f64::from(bar.high - bar.low) / close];
        }
        Self { price: sums[0] / count, range: sums[1] / count }
    }
}

impl Genome {
    /// For each of `count` rows of its source's params, whether it has too tight a level.
    pub fn tight_rows(&self, (values, count): (&[f32], usize), bar: MeanBar) -> Vec<bool> {
        let (used, mut params) = (self.used_params(), vec![0.0; self.params.len()]);
        let is_tight = |row: usize| {
            used.iter()
                .zip(&values[row * used.len()..])
                .for_each(|(&at, &value)| params[at] = value);
            let levels =
                STOPS.into_iter().filter_map(|at| self.rules[at].as_ref()?.usual(&params, bar));
            levels.into_iter().any(|level| level > 0.0 && level < TIGHTEST * bar.range)
        };
        (0..count).map(is_tight).collect()
    }
}

impl Expr {
    /// About what it comes to on a mean bar, if its units tell.
    fn usual(&self, params: &[f32], bar: MeanBar) -> Option<f64> {
        let of = |expr: &Self| expr.usual(params, bar);
        let is_distance = |expr: &Self| matches!(expr.unit(), Unit::Move | Unit::Range);
        Some(match (&self.head, self.name(), &self.args[..]) {
            (&Head::Number(bits), ..) => f32::from_bits(bits).into(),
            (&Head::Param(at), ..) => params[at].into(),
            (Head::Let(_), _, [inner]) => of(inner)?,
            (_, "*", [a, b]) => of(a)? * of(b)?,
            (_, "/", [a, b]) => of(a)? / of(b)?,
            (_, "+", [a, b]) => of(a)? + of(b)?,
            (_, "-", [a, b]) if self.unit() == Unit::Fixed => of(a)? - of(b)?,
            (_, "max", [a, b]) => of(a)?.max(of(b)?),
            (_, "min", [a, b]) => of(a)?.min(of(b)?),
            // A level of 0 is off.
            (_, "if", [_, a, b]) => {
                [of(a)?, of(b)?].into_iter().filter(|&x| x > 0.0).reduce(f64::min)?
            }
            (_, "natr", _) => 100.0 * bar.range,
            (_, _, [first, ..]) if is_distance(self) && is_distance(first) => of(first)?,
            _ if is_distance(self) => bar.range * bar.price,
            _ if self.unit() == Unit::Price => bar.price,
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Strategy;

    #[test]
    fn a_level_is_too_tight_under_half_a_bar_however_it_is_written() {
        let bar = MeanBar { price: 200.0, range: 0.01 };
        for (setting, [tight, wide]) in [
            ("stop_loss = k", [0.004, 0.006]),
            ("take_profit = k / 100", [0.4, 0.6]),
            ("trail_stop = ema(k * atr(20), 5)[1] / close", [0.4, 0.6]),
            ("stop_loss = k * (high - low) / sma(close, 9)", [0.4, 0.6]),
            ("stop_loss = k / close", [0.8, 1.2]),
            ("stop_loss = if(close > open, k * natr(9) / 100, 0)", [0.4, 0.6]),
        ] {
            let source = format!("param other = 1\nparam k = 1\nbuy when close > 0\nset {setting}");
            let genome = Genome::read(&Strategy::compile(&source).unwrap(), None).unwrap();
            assert_eq!(
                genome.tight_rows((&[tight, wide, 0.0], 3), bar),
                [true, false, false],
                "{setting}"
            );
        }
    }
}
