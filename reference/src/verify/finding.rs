//! What a comparison can find.

use std::fmt;

/// The first thing on which two results disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Absent for a sum over all the bars.
    pub bar: Option<usize>,
    /// An expression with its line, or a part of the broker's record.
    pub what: String,
    /// What each result has, with a number's bits.
    pub values: [String; 2],
}

impl Difference {
    pub(super) fn of_values(bar: usize, what: String, a: f32, b: f32) -> Self {
        let values = [a, b].map(|value| format!("{value:?} ({:#010x})", value.to_bits()));
        Self { bar: Some(bar), what, values }
    }

    pub(super) fn of_sums(bar: Option<usize>, what: String, a: f64, b: f64) -> Self {
        Self {
            bar,
            what,
            values: [a, b].map(|value| format!("{value:?} ({:#018x})", value.to_bits())),
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(bar) = self.bar {
            write!(f, "bar {bar}, ")?;
        }
        write!(f, "{}: {} against {}", self.what, self.values[0], self.values[1])
    }
}

/// A test so close that the reference's own rounding would have decided it the other way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tie {
    /// The bar at whose close it was decided.
    pub bar: usize,
    /// The expression, with its line.
    pub what: String,
    /// What the engines made of it.
    pub holds: bool,
}
