//! What a window needs to know of a stretch of values.
//!
//! Summaries are only ever merged, never subtracted, so a value that has left a window leaves no
//! trace in it.

use bytemuck::{Pod, Zeroable};

use crate::math::{Divisor, Math, finite};

/// One bar of a window's input. `y` is the second input, where there is one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    pub x: f32,
    pub y: f32,
    pub bar: i32,
}

/// A whole window: so many values up to and including `bar`, for a [`crate::op::Window`].
#[derive(Clone, Copy)]
pub struct Extent {
    pub kind: u32,
    pub count: Divisor,
    pub bar: i32,
}

pub trait Summary: Pod {
    /// Whether it reads a second input.
    const PAIRED: bool = false;
    /// Whether its value reads the window's count.
    const DIVIDES: bool = true;

    /// Of no values. `pivot` is a bar of the window that this will be part of.
    fn empty(pivot: Sample) -> Self;
    /// Bars may come in any order.
    fn with(self, sample: Sample) -> Self;
    /// With a summary that has the same pivot.
    fn merge(self, other: Self) -> Self;
    fn value<M: Math>(self, window: Extent) -> f32;

    /// With a summary, that has any pivot, of the `count` bars before `end`.
    #[inline(always)]
    fn absorb(self, other: Self, _count: u32, _end: i32) -> Self {
        self.merge(other)
    }
}

/// Runs an expression with a type name bound to the summary for a [`crate::op::Window`]'s number:
/// a basic one, or after `more` any other.
macro_rules! with_summary {
    (more $kind:expr, $summary:ident => $body:expr) => {
        with_summary!($kind, $summary => $body;
            moments: Sum Total, HighestBars Peak, Covariance Joint; Ramp)
    };
    ($kind:expr, $summary:ident => $body:expr) => {
        with_summary!($kind, $summary => $body;
            summary: Sma Sum, Highest Highest, Lowest Lowest; Spread)
    };
    ($kind:expr, $summary:ident => $body:expr;
     $module:ident: $($window:ident $name:ident),*; $last:ident) => {
        match $kind {
            $(kind if kind == $crate::op::Window::$window as u32 => {
                type $summary = $crate::indicator::$module::$name;
                $body
            })*
            _ => {
                type $summary = $crate::indicator::$module::$last;
                $body
            }
        }
    };
}
pub(super) use with_summary;

/// For `sma`. Up to 2^29 equal values add exactly, so a flat window gives its value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sum(pub f64);

impl Summary for Sum {
    #[inline(always)]
    fn empty(_: Sample) -> Self {
        Self(0.0)
    }

    #[inline(always)]
    fn with(self, Sample { x, .. }: Sample) -> Self {
        Self(self.0 + f64::from(x))
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline(always)]
    fn value<M: Math>(self, Extent { count, .. }: Extent) -> f32 {
        count.divide::<M>(self.0) as f32
    }
}

macro_rules! extreme {
    ($name:ident, $none:expr, $beats:tt) => {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name(f32);

        impl Summary for $name {
            const DIVIDES: bool = false;

            #[inline(always)]
            fn empty(_: Sample) -> Self {
                Self($none)
            }

            #[inline(always)]
            fn with(self, Sample { x, .. }: Sample) -> Self {
                Self(if x $beats self.0 { x } else { self.0 })
            }

            #[inline(always)]
            fn merge(self, other: Self) -> Self {
                self.with(Sample { x: other.0, y: 0.0, bar: 0 })
            }

            #[inline(always)]
            fn value<M: Math>(self, _: Extent) -> f32 {
                self.0
            }
        }
    };
}
extreme!(Highest, f32::MIN, >);
extreme!(Lowest, f32::MAX, <);

/// For `stddev`: sums of distances from a value inside the window. They do not cancel as sums of
/// prices would, and are exactly 0 on a flat window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spread {
    pivot: f64,
    sum: f64,
    squares: f64,
}

impl Summary for Spread {
    #[inline(always)]
    fn empty(pivot: Sample) -> Self {
        Self { pivot: pivot.x.into(), sum: 0.0, squares: 0.0 }
    }

    #[inline(always)]
    fn with(self, Sample { x, .. }: Sample) -> Self {
        let distance = f64::from(x) - self.pivot;
        Self { sum: self.sum + distance, squares: self.squares + distance * distance, ..self }
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares, ..self }
    }

    #[inline(always)]
    fn absorb(self, other: Self, count: u32, _: i32) -> Self {
        let shift = other.pivot - self.pivot;
        let sum = other.sum + f64::from(count) * shift;
        self.merge(Self { sum, squares: other.squares + shift * (other.sum + sum), ..self })
    }

    #[inline(always)]
    fn value<M: Math>(self, Extent { count, .. }: Extent) -> f32 {
        let squares = self.squares - self.sum * count.divide::<M>(self.sum);
        finite(M::sqrt64(count.divide::<M>(squares)) as f32)
    }
}
