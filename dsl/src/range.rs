//! A param's range, and steps counted in decimal so that `0.1 + 0.1 + 0.1` is `0.3`.

use std::str::FromStr;

/// `in [lo, hi] step step`. Each number stands for its shortest decimal text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParamRange {
    pub lo: f64,
    pub hi: f64,
    pub step: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RangeError {
    #[error("expected a range as `lo:hi` or `lo:hi:step`, found `{0}`")]
    Syntax(String),
    #[error("{0:?} is not a finite 32-bit number")]
    NotFinite(f64),
    #[error("the range runs backwards, from {lo} to {hi}: put the low end first")]
    Backwards { lo: f64, hi: f64 },
    #[error("the step is {0}, and must be above 0")]
    Step(f64),
    #[error("a step of {0:e} is too fine to count across this range: use a larger step, or none")]
    TooFine(f64),
}

impl ParamRange {
    pub fn check(&self) -> Result<(), RangeError> {
        let Self { lo, hi, step } = *self;
        if let Some(bad) = [lo, hi].into_iter().chain(step).find(|&x| !narrow(x).is_finite()) {
            return Err(RangeError::NotFinite(bad));
        }
        match step {
            _ if lo > hi => Err(RangeError::Backwards { lo, hi }),
            Some(step) if step <= 0.0 => Err(RangeError::Step(step)),
            Some(step) if self.steps().is_none() => Err(RangeError::TooFine(step)),
            _ => Ok(()),
        }
    }

    /// None without a step, or with too many digits between the largest number and the finest.
    pub(crate) fn steps(&self) -> Option<Steps> {
        let parts = [decimal(self.lo)?, decimal(self.hi)?, decimal(self.step?)?];
        let exponent = parts.iter().filter(|part| part.0 != 0).map(|part| part.1).min()?;
        let [lo, hi, step] = parts.map(|(digits, own)| match digits {
            0 => Some(0),
            _ => digits.checked_mul(10i128.checked_pow((own - exponent) as u32)?),
        });
        let count = hi?.checked_sub(lo?)?.checked_div(step?)?.checked_add(1)?.try_into().ok()?;
        Some(Steps { lo: lo?, step: step?, exponent, count })
    }
}

impl FromStr for ParamRange {
    type Err = RangeError;

    /// Reads `lo:hi` or `lo:hi:step`.
    fn from_str(text: &str) -> Result<Self, RangeError> {
        let number = |part: &str| part.trim().replace('_', "").parse().ok();
        let range = match text.split(':').map(number).collect::<Option<Vec<f64>>>().as_deref() {
            Some(&[lo, hi]) => Self { lo, hi, step: None },
            Some(&[lo, hi, step]) => Self { lo, hi, step: Some(step) },
            _ => return Err(RangeError::Syntax(text.to_owned())),
        };
        range.check().map(|()| range)
    }
}

/// The `f32` nearest to the shortest text of `value`, as if that text stood in a strategy.
pub fn narrow(value: f64) -> f32 {
    // A cast differs only where it would break a tie that the text does not have.
    let on_a_tie = value.to_bits() & 0x1fff_ffff == 0x1000_0000;
    match on_a_tie || value.abs() < f32::MIN_POSITIVE.into() {
        true => format!("{value:e}").parse().unwrap_or(value as f32),
        false => value as f32,
    }
}

/// The digits of a finite value's shortest text, and the power of ten that they count.
fn decimal(value: f64) -> Option<(i128, i32)> {
    let text = format!("{value:e}");
    let (digits, exponent) = text.split_once('e')?;
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    Some((digits.replace('.', "").parse().ok()?, exponent.parse::<i32>().ok()? - places as i32))
}

/// The values `(lo + k * step) * 10^exponent`, for `k` below `count`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    lo: i128,
    step: i128,
    exponent: i32,
    pub count: u64,
}

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10.0;
        i += 1;
    }
    powers
};

impl Steps {
    #[inline]
    pub fn value(&self, k: u64) -> f32 {
        let digits = self.lo + i128::from(k) * self.step;
        match POWERS.get(self.exponent.unsigned_abs() as usize) {
            Some(_) if digits == 0 => 0.0,
            // Both operands are exact, so one operation gives the `f64` of the decimal.
            Some(power) if digits.abs() < 10i128.pow(15) => {
                let digits = digits as i64 as f64;
                narrow(if self.exponent < 0 { digits / power } else { digits * power })
            }
            _ => format!("{digits}e{}", self.exponent).parse().expect("this is a number's text"),
        }
    }
}
