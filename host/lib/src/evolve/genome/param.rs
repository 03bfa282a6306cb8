//! A param, and the ways in which its range moves.

use dsl::space::ParamRange;

use crate::rng::Rng;

/// The values of a range that the search makes. Two such params fill 64 rows.
const VALUES: f64 = 8.0;
/// No length is moved past this, since every series of a batch keeps as many earlier bars.
const LONGEST: f64 = 1_000.0;
/// A step stays above this share of its value. Finer rows would be too alike to test anything.
const FINEST: f64 = 0.04;

#[derive(Clone, Debug)]
pub(super) struct Param {
    pub name: String,
    pub default: f32,
    pub range: Option<ParamRange>,
    /// Whether it counts bars, and so takes whole numbers.
    pub whole: bool,
}

impl Param {
    /// Evenly spaced values, of which the lowest is `first` steps from 0.
    pub fn new(name: &str, first: f64, step: f64, whole: bool) -> Self {
        let at = |steps: f64| decimal((first + steps) * step);
        let range = ParamRange { lo: at(0.0), hi: at(VALUES - 1.0), step: Some(step) };
        Self { name: name.into(), default: at(VALUES / 2.0) as f32, range: Some(range), whole }
    }

    /// The range shifted, widened or narrowed, about the value that did best.
    pub fn tuned(&self, rng: &mut Rng) -> Self {
        let best = f64::from(self.default);
        let (lo, width) = self.range.map_or((best, best.abs()), |r| (r.lo, r.hi - r.lo));
        let wanted = width / (VALUES - 1.0) * rng.pick(&[0.4, 0.4, 1.0, 1.0, 2.5]);
        let mut step = round_step(wanted.max(best.abs() * FINEST));
        if self.whole {
            step = step.clamp(1.0, LONGEST / 10.0);
        }
        let mut first = libm::round(best / step) - rng.below(VALUES as u64) as f64;
        if self.whole {
            first = first.min(libm::floor(LONGEST.max(lo + width) / step) - VALUES + 1.0);
        }
        // A positive range stays positive, since it may be a length or a stop.
        if lo > 0.0 || self.whole {
            first = first.max(1.0);
        }
        Self::new(&self.name, first, step, self.whole)
    }
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_step(wanted: f64) -> f64 {
    if wanted <= 0.0 {
        return 0.1;
    }
    let power = libm::pow(10.0, libm::floor(libm::log10(wanted)));
    let digit = match wanted / power {
        ..1.5 => 1.0,
        ..3.3 => 2.0,
        ..7.5 => 5.0,
        _ => 10.0,
    };
    decimal(digit * power)
}

/// Without the stray last digits of binary arithmetic.
fn decimal(value: f64) -> f64 {
    format!("{value:.9e}").parse::<f64>().expect("a number's text is a number") + 0.0
}
