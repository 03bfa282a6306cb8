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
    }
}

/// Out of line, like every long function of one lane: copies would crowd the interpreter.
#[inline(never)]
fn log(x: f32) -> f32 {
    finite(libm::logf(x))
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
}

/// An indicator that carries a running value from bar to bar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recurrence {
    /// Of one input.
    Ema,
    /// Of two inputs: a series, and the same a bar ago.
    Rsi,
    /// Of three inputs: high, low, and the close a bar ago.
    Atr,
}

/// A value of the account, as it stands after a bar's fills.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TradeState {
    Position,
    EntryPrice,
    Equity,
    BarsHeld,
}
