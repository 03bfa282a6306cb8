//! What a window needs to know of a stretch of values.
//!
//! Summaries are only ever merged, never subtracted, so a value that has left a window leaves no
//! trace in it.

use bytemuck::{Pod, Zeroable};

use crate::math::{Divisor, Math, finite};

pub trait Summary: Pod {
    /// Of no values. `pivot` is a value of the window that this will be part of.
    fn empty(pivot: f32) -> Self;
    fn with(self, x: f32) -> Self;
    /// With a summary that has the same pivot.
    fn merge(self, other: Self) -> Self;
    /// The indicator's value, for a window of `count` values.
    fn value<M: Math>(self, count: Divisor) -> f32;

    /// With a summary of `count` values that has any pivot.
    #[inline(always)]
    fn absorb(self, other: Self, _count: u32) -> Self {
        self.merge(other)
    }
}

/// Runs an expression with a type name bound to the summary for a [`crate::op::Window`]'s number.
macro_rules! with_summary {
    ($kind:expr, $summary:ident => $body:expr) => {
        with_summary!($kind, $summary => $body; Sma Sum, Highest Highest, Lowest Lowest; Spread)
    };
    ($kind:expr, $summary:ident => $body:expr; $($window:ident $name:ident),*; $last:ident) => {
        match $kind {
            $(kind if kind == $crate::op::Window::$window as u32 => {
                type $summary = $crate::indicator::summary::$name;
                $body
            })*
            _ => {
                type $summary = $crate::indicator::summary::$last;
                $body
            }
        }
    };
}
pub(super) use with_summary;

/// For `sma`. Up to 2^29 equal values add exactly, so a flat window gives its value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sum(f64);

impl Summary for Sum {
    #[inline(always)]
    fn empty(_: f32) -> Self {
        Self(0.0)
    }

    #[inline(always)]
    fn with(self, x: f32) -> Self {
        Self(self.0 + f64::from(x))
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline(always)]
    fn value<M: Math>(self, count: Divisor) -> f32 {
        count.divide::<M>(self.0) as f32
    }
}

macro_rules! extreme {
    ($name:ident, $none:expr, $beats:tt) => {
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name(f32);

        impl Summary for $name {
            #[inline(always)]
            fn empty(_: f32) -> Self {
                Self($none)
            }

            #[inline(always)]
            fn with(self, x: f32) -> Self {
                Self(if x $beats self.0 { x } else { self.0 })
            }

            #[inline(always)]
            fn merge(self, other: Self) -> Self {
                self.with(other.0)
            }

            #[inline(always)]
            fn value<M: Math>(self, _: Divisor) -> f32 {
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
    fn empty(pivot: f32) -> Self {
        Self { pivot: pivot.into(), sum: 0.0, squares: 0.0 }
    }

    #[inline(always)]
    fn with(self, x: f32) -> Self {
        let distance = f64::from(x) - self.pivot;
        Self { sum: self.sum + distance, squares: self.squares + distance * distance, ..self }
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Self { sum: self.sum + other.sum, squares: self.squares + other.squares, ..self }
    }

    #[inline(always)]
    fn absorb(self, other: Self, count: u32) -> Self {
        let shift = other.pivot - self.pivot;
        let sum = other.sum + f64::from(count) * shift;
        self.merge(Self { sum, squares: other.squares + shift * (other.sum + sum), ..self })
    }

    #[inline(always)]
    fn value<M: Math>(self, count: Divisor) -> f32 {
        let squares = self.squares - self.sum * count.divide::<M>(self.sum);
        finite(M::sqrt64(count.divide::<M>(squares)) as f32)
    }
}
