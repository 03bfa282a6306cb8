//! The language's operations on single values. Every input and result is a finite `f32`.

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Not,
    Abs,
    Sqrt,
    Log,
}

/// An operation on two values. Tests give 1 or 0, and anything but 0 is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Gt,
    Lt,
    Ge,
    Le,
    Eq,
    Ne,
    And,
    Or,
}

fn finite(x: f32) -> f32 {
    if x.is_finite() { x } else { 0.0 }
}

impl Unary {
    pub fn of(self, x: f32) -> f32 {
        finite(match self {
            Self::Neg => -x,
            Self::Not => f32::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Sqrt => libm::sqrtf(x),
            Self::Log => libm::logf(x),
        })
    }
}

impl Binary {
    pub fn of(self, a: f32, b: f32) -> f32 {
        finite(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min => {
                if a < b {
                    a
                } else {
                    b
                }
            }
            Self::Max => {
                if a > b {
                    a
                } else {
                    b
                }
            }
            Self::Gt => f32::from(a > b),
            Self::Lt => f32::from(a < b),
            Self::Ge => f32::from(a >= b),
            Self::Le => f32::from(a <= b),
            Self::Eq => f32::from(a == b),
            Self::Ne => f32::from(a != b),
            Self::And => f32::from(a != 0.0 && b != 0.0),
            Self::Or => f32::from(a != 0.0 || b != 0.0),
        })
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
