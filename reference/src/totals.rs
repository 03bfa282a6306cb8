//! Running totals before they are rounded, so that a difference of two keeps its own digits.

use dsl::syntax::Infix;

use crate::formula::Value;
use crate::rounded;
use crate::steps::Op;
use crate::window::History;

/// Of a total's largest sum: how far two orders of adding may be apart.
const DRIFT: f64 = 1e-12;
/// Of a difference: its roundings.
const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;
/// From here on, a difference of the parts of two totals may overflow.
const HUGE: f64 = 1e38;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Total {
    /// That of its `cum`.
    sum: f64,
    /// What has been added to that.
    offset: f32,
    /// The largest that the sum has been in size.
    peak: f64,
}

impl Total {
    /// If an operation subtracts two totals: its result, and how far from it an engine may be.
    pub fn difference(op: &Op, inputs: &[Value]) -> Option<(f32, f64)> {
        let (Op::Infix(Infix::Sub), [a, b]) = (op, inputs) else { return None };
        let (a, b) = (a.total?, b.total?);
        let (sums, offsets) = (a.sum - b.sum, a.offset - b.offset);
        let difference = rounded(sums) + rounded(offsets.into());
        let peak = a.peak.max(b.peak);
        let size = sums.abs().max(difference.abs().into()).max(f32::MIN_POSITIVE.into());
        Some((difference, if peak < HUGE { DRIFT * peak + ROUNDING * size } else { f64::INFINITY }))
    }

    /// The total that an operation on this bar's values gives, if it gives one.
    pub fn after(op: &Op, inputs: &[Value]) -> Option<Self> {
        let (Op::Infix(Infix::Add), [a, b]) = (op, inputs) else { return None };
        let (total, more) = match (a.total, b.total) {
            (Some(total), None) => (total, b.value),
            (None, Some(total)) => (total, a.value),
            _ => return None,
        };
        Some(Self { offset: rounded((total.offset + more).into()), ..total })
    }
}

/// What one step remembers of totals.
#[derive(Clone, Debug, Default)]
pub(super) struct Totals {
    last: Total,
    history: History<Total>,
}

impl Totals {
    /// The total that a step gives, if it gives one. `exact` is its result on this bar, and
    /// `formed` is whether its inputs are.
    pub fn next(&mut self, op: &Op, inputs: &[Value], exact: f64, formed: bool) -> Option<Total> {
        let Op::Builtin(name) = op else { return Total::after(op, inputs) };
        match (name.as_str(), inputs) {
            ("cum", _) => {
                self.last.sum = if (exact as f32).is_finite() { exact } else { 0.0 };
                self.last.peak = self.last.peak.max(exact.abs());
            }
            ("delay", [x, k]) => self.last = self.history.slide(x.total?, k.value as usize + 1)[0],
            ("value_when", [c, x]) => {
                let total = x.total?;
                self.last = if formed && c.value != 0.0 { total } else { self.last };
            }
            _ => return None,
        }
        Some(self.last)
    }
}
