//! The values that one param takes, in rising order, each found from its number.

use crate::interval::Interval;
use crate::program::Param;
use crate::range::{ParamRange, Steps, narrow};

/// So many evenly spaced points stand for "any value".
pub(super) const ANY_VALUE: u64 = 1 << 32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    spacing: Spacing,
    /// Values are cut toward zero, as a length is.
    cut: bool,
}

#[derive(Clone, Copy, Debug)]
enum Spacing {
    One(f32),
    Steps(Steps),
    Even { lo: f64, hi: f64, count: u64 },
    Whole { lo: f64, count: u64 },
}

impl Axis {
    pub fn one(value: f32) -> Self {
        Self { spacing: Spacing::One(value), cut: false }
    }

    /// Every value that a sweep could give a param as it is declared.
    pub fn declared(param: &Param) -> Self {
        param.range.map_or(Self::one(param.default), |r| Self::new(r, param.whole, ANY_VALUE))
    }

    /// A checked range's steps, or `points` evenly spaced values if it has none.
    pub fn new(range: ParamRange, whole: bool, points: u64) -> Self {
        let ParamRange { lo, hi, step } = range;
        let count = if narrow(lo) == narrow(hi) { 1 } else { points };
        let spacing = range.steps().map_or(Spacing::Even { lo, hi, count }, Spacing::Steps);
        let axis = Self { spacing, cut: whole };
        // Values under 1 apart would repeat once cut, and leave no whole number out.
        if whole && axis.len() > 1 && step.unwrap_or((hi - lo) / (count - 1) as f64) <= 1.0 {
            let (lo, hi) = (f64::from(axis.value(0)), f64::from(axis.value(axis.len() - 1)));
            let count = ((hi - lo) as u64).saturating_add(1);
            return Self { spacing: Spacing::Whole { lo, count }, cut: false };
        }
        axis
    }

    pub fn len(&self) -> u64 {
        match self.spacing {
            Spacing::One(_) => 1,
            Spacing::Steps(Steps { count, .. })
            | Spacing::Even { count, .. }
            | Spacing::Whole { count, .. } => count,
        }
    }

    #[inline(always)]
    pub fn value(&self, k: u64) -> f32 {
        let value = match self.spacing {
            Spacing::One(value) => value,
            Spacing::Steps(ref steps) => steps.value(k),
            Spacing::Even { lo, .. } if k == 0 => narrow(lo),
            Spacing::Even { hi, count, .. } if k == count - 1 => narrow(hi),
            Spacing::Even { lo, hi, count } => {
                // Weighting the ends gives exactly 0 midway through [-x, x], and exact wholes.
                let (k, last) = (k as i64 as f64, (count - 1) as i64 as f64);
                ((lo * (last - k) + hi * k) / last) as f32
            }
            Spacing::Whole { lo, .. } => (lo + k as f64) as f32,
        };
        // Adding 0 turns -0 into 0.
        if self.cut { value.trunc() + 0.0 } else { value }
    }

    /// Around the values numbered from `first` to `last`.
    pub fn interval(&self, (first, last): (u64, u64)) -> Interval {
        Interval { lo: self.value(first), hi: self.value(last) }
    }
}
