//! The summaries of the windows that are not basic.

use bytemuck::{Pod, Zeroable};

use super::summary::{Extent, Sample, Sum, Summary};
use crate::math::{Math, finite};
use crate::op::Window;

/// For `sum`. It reads the tables of [`Sum`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Total(Sum);

impl Summary for Total {
    const DIVIDES: bool = false;

    #[inline(always)]
    fn empty(pivot: Sample) -> Self {
        Self(Sum::empty(pivot))
    }

    #[inline(always)]
    fn with(self, sample: Sample) -> Self {
        Self(self.0.with(sample))
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self(self.0.merge(other.0))
    }

    #[inline(always)]
    fn value<M: Math>(self, _: Extent) -> f32 {
        finite(self.0.0 as f32)
    }
}

/// For `highest_bars`: the highest value, and the latest bar that has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Peak {
    height: f32,
    bar: i32,
}

impl Summary for Peak {
    const DIVIDES: bool = false;

    #[inline(always)]
    fn empty(_: Sample) -> Self {
        Self { height: f32::MIN, bar: -1 }
    }

    #[inline(always)]
    fn with(self, Sample { x, bar, .. }: Sample) -> Self {
        self.merge(Self { height: x, bar })
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        let later = (other.height == self.height) & (other.bar > self.bar);
        if (other.height > self.height) | later { other } else { self }
    }

    #[inline(always)]
    fn value<M: Math>(self, window: Extent) -> f32 {
        (window.bar - self.bar) as f32
    }
}

/// For `wma`, `linreg` and `slope`: sums of distances from a value inside the window, plain and
/// times the bars from it. Both are exactly 0 on a flat window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ramp {
    pivot: f32,
    origin: i32,
    sum: f64,
    moment: f64,
}

impl Summary for Ramp {
    #[inline(always)]
    fn empty(pivot: Sample) -> Self {
        Self { pivot: pivot.x, origin: pivot.bar, sum: 0.0, moment: 0.0 }
    }

    #[inline(always)]
    fn with(self, Sample { x, bar, .. }: Sample) -> Self {
        let distance = f64::from(x) - f64::from(self.pivot);
        self.merge(Self { sum: distance, moment: f64::from(bar - self.origin) * distance, ..self })
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, moment: self.moment + other.moment, ..self }
    }

    #[inline(always)]
    fn absorb(self, other: Self, count: u32, end: i32) -> Self {
        let shift = f64::from(count) * (f64::from(other.pivot) - f64::from(self.pivot));
        let middle = f64::from(end - self.origin) - 0.5 * f64::from(count + 1);
        let moved = f64::from(other.origin - self.origin) * other.sum + middle * shift;
        self.merge(Self { sum: other.sum + shift, moment: other.moment + moved, ..self })
    }

    #[inline(always)]
    fn value<M: Math>(self, Extent { kind, count, bar }: Extent) -> f32 {
        let k = count.value();
        let middle = f64::from(bar - self.origin) - 0.5 * (k - 1.0);
        let tilt = self.moment - middle * self.sum;
        let mean = f64::from(self.pivot) + count.divide::<M>(self.sum);
        // Each is a multiple of the tilt: on its own, or added to the mean.
        let (level, share) = match kind {
            _ if kind == Window::Wma as u32 => (mean, 2.0),
            _ if kind == Window::Linreg as u32 => (mean, 6.0),
            _ => (0.0, 12.0),
        };
        let spread = if kind == Window::Slope as u32 { k - 1.0 } else { 1.0 };
        finite((level + share * tilt / (k * (k + 1.0) * spread)) as f32)
    }
}

/// For `covariance`: as for `stddev`, with a pivot for each input.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Joint {
    pivots: [f32; 2],
    sums: [f64; 2],
    products: f64,
}

impl Joint {
    #[inline(always)]
    fn distances(self, [x, y]: [f32; 2]) -> [f64; 2] {
        [f64::from(x) - f64::from(self.pivots[0]), f64::from(y) - f64::from(self.pivots[1])]
    }
}

impl Summary for Joint {
    const PAIRED: bool = true;

    #[inline(always)]
    fn empty(pivot: Sample) -> Self {
        Self { pivots: [pivot.x, pivot.y], sums: [0.0; 2], products: 0.0 }
    }

    #[inline(always)]
    fn with(self, Sample { x, y, .. }: Sample) -> Self {
        let sums = self.distances([x, y]);
        self.merge(Self { sums, products: sums[0] * sums[1], ..self })
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        let sums = [self.sums[0] + other.sums[0], self.sums[1] + other.sums[1]];
        Self { sums, products: self.products + other.products, ..self }
    }

    #[inline(always)]
    fn absorb(self, other: Self, count: u32, _: i32) -> Self {
        let ([x, y], count) = (self.distances(other.pivots), f64::from(count));
        let sums = [other.sums[0] + count * x, other.sums[1] + count * y];
        let products = other.products + x * other.sums[1] + y * sums[0];
        self.merge(Self { sums, products, ..self })
    }

    #[inline(always)]
    fn value<M: Math>(self, Extent { count, .. }: Extent) -> f32 {
        let products = self.products - self.sums[0] * count.divide::<M>(self.sums[1]);
        finite(count.divide::<M>(products) as f32)
    }
}
