//! The language's operations on single values. Every input and result is a finite `f32`.

use crate::math::{Math, Soft, finite};

/// Declares operations, with the list that numbers them in bytecode.
macro_rules! operations {
    ($(#[$doc:meta])* $name:ident<$math:ident>($a:pat, $b:pat) { $($op:ident => $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name { $($op,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$op),*];
            pub const COUNT: u32 = Self::ALL.len() as u32;

            #[allow(clippy::extra_unused_type_parameters)]
            #[inline(always)]
            pub(crate) fn value<$math: Math>(self, $a: f32, $b: f32) -> f32 {
                match self { $(Self::$op => $value,)* }
            }
        }
    };
}

operations! {
    /// An operation on one value.
    Unary<M>(x, _) {
        Neg => -x,
        Not => truth(x == 0.0),
        Abs => x.abs(),
        Sqrt => finite(M::sqrt32(x)),
        Log => log(x),
        Exp => exp(x),
        Floor => floor(x),
        Round => round(x),
    }
}

operations! {
    /// An operation on two values. Tests give 1 or 0, and anything but 0 is true.
    Binary<M>(a, b) {
        Add => finite(a + b),
        Sub => finite(a - b),
        Mul => finite(a * b),
        Div => finite(a / b),
        Min => if a < b { a } else { b },
        Max => if a > b { a } else { b },
        Gt => truth(a > b),
        Lt => truth(a < b),
        Ge => truth(a >= b),
        Le => truth(a <= b),
        Eq => truth(a == b),
        Ne => truth(a != b),
        And => truth((a != 0.0) & (b != 0.0)),
        Or => truth((a != 0.0) | (b != 0.0)),
        Pow => pow(a, b),
    }
}

/// Out of line, like every long function of one lane: copies would crowd the interpreter.
#[inline(never)]
fn log(x: f32) -> f32 {
    finite(libm::logf(x))
}

#[inline(never)]
fn exp(x: f32) -> f32 {
    finite(libm::expf(x))
}

#[inline(never)]
fn pow(base: f32, exponent: f32) -> f32 {
    finite(libm::powf(base, exponent))
}

/// From this size on, every `f32` is whole.
const WHOLE: f32 = (1 << 23) as f32;

#[inline(always)]
fn floor(x: f32) -> f32 {
    let shift = WHOLE.copysign(x);
    let nearest = if x.abs() < WHOLE { x + shift - shift } else { x };
    nearest - truth(nearest > x)
}

/// Halves go away from 0.
#[inline(always)]
fn round(x: f32) -> f32 {
    let below = floor(x.abs());
    (below + truth(x.abs() - below >= 0.5)).copysign(x)
}

#[inline(always)]
fn truth(holds: bool) -> f32 {
    if holds { 1.0 } else { 0.0 }
}

impl Unary {
    #[inline]
    pub fn of(self, x: f32) -> f32 {
        self.value::<Soft>(x, 0.0)
    }
}

impl Binary {
    #[inline]
    pub fn of(self, a: f32, b: f32) -> f32 {
        self.value::<Soft>(a, b)
    }
}

/// An indicator over the last `n` values of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Window {
    Sma,
    Highest,
    Lowest,
    Stddev,
    Sum,
    /// The bars since the highest value, or since the latest of several.
    HighestBars,
    /// Of two inputs.
    Covariance,
    Wma,
    Linreg,
    Slope,
    /// Only of the market. It has no summary, and reads its whole window on every bar.
    Cci,
}

impl Window {
    /// Whether it is one of the commonest, which have leaner kernels than the rest.
    #[inline(always)]
    pub const fn is_basic(kind: u32) -> bool {
        kind <= Self::Stddev as u32
    }

    /// The window whose tables of summaries this one shares.
    pub const fn summarised_as(self) -> Self {
        match self {
            Self::Sum => Self::Sma,
            Self::Linreg | Self::Slope => Self::Wma,
            _ => self,
        }
    }
}

/// An indicator that carries a running value from bar to bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recurrence {
    /// Of one input.
    Ema,
    /// The same with Wilder's weight.
    Rma,
    /// Of two inputs: a series, and the same a bar ago.
    Rsi,
    /// Of three inputs: high, low, and the close a bar ago.
    Atr,
    /// Of one input. This and the rest have no use for a length.
    Cum,
    /// The bits of `Cum`'s sum that its `f32` has no room for. See [`Self::part_of`].
    CumMid,
    CumLow,
    /// Of a test.
    BarsSince,
    /// Of a test and a series.
    ValueWhen,
    /// The same. It starts again on each bar where the test holds.
    SumSince,
    /// The same.
    HighestSince,
    /// Of a series and each bar's weight.
    Ama,
}

impl Recurrence {
    pub const COUNT: u32 = Self::Ama as u32 + 1;

    /// Whether each bar has a weight of its own.
    pub const fn is_scan(self) -> bool {
        self as u32 >= Self::Cum as u32
    }

    /// The value of a scan whose running value is `total`. Those of `Cum`, `CumMid` and `CumLow`
    /// add up to it exactly. The middle part ends 44 bits into the total, so that those of two
    /// nearby totals subtract exactly too.
    #[inline(always)]
    pub fn part_of(self, total: f64) -> f32 {
        let (high, top) = (total as f32, f64::from_bits(total.to_bits() & !0x1ff));
        match self {
            _ if !high.is_finite() => 0.0,
            Self::CumMid => (top - f64::from(high)) as f32,
            Self::CumLow => (total - top) as f32,
            _ => high,
        }
    }
}

/// An indicator of the market whose every bar must wait for the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// Of high and low. Its settings are the step and the largest pace.
    Sar,
    /// Of the lower band, the upper band and the close.
    Supertrend,
}

/// What is kept of a series over the open trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    AtEntry,
    Highest,
    Lowest,
}

/// A value of the account, as it stands after a bar's fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TradeState {
    Position,
    EntryPrice,
    Equity,
    BarsHeld,
    Quantity,
    Entries,
    Exits,
    LastFill,
    LastPnl,
    ClosedTrades,
    Positions,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floor_and_round_are_those_of_libm() {
        let edges = [0.49999997, 0.5, 1.5, 2.5, WHOLE - 0.5, WHOLE, WHOLE + 1.0, f32::MAX];
        let spread = (0..f32::MAX.to_bits()).step_by(9973).map(f32::from_bits);
        for x in spread.chain(edges).flat_map(|x| [x, -x]) {
            assert_eq!((floor(x), round(x)), (libm::floorf(x), libm::roundf(x)), "{x}");
        }
    }
}
