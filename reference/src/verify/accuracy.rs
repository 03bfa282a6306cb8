//! How far one operation may be from its formula, given the same inputs.

use crate::steps::Op;

/// Of the largest input, where terms cancel.
const CANCELLATION: f64 = 1e-12;
/// The same for a filter, which sums in `f32`.
const FILTER: f64 = 1e-5;
/// Averages of `f32` moves that have faded by this much may have left the range of an `f64`.
const FADED: f64 = 1e-250;

/// Whether `found`, which is not `exact` rounded, is near enough. Each of `inputs` ends on this bar.
pub(super) fn allows(op: &Op, inputs: &[&[f32]], exact: f64, found: f32) -> bool {
    let Op::Builtin(name) = op else { return false };
    let nearest = exact as f32;
    let within_a_step = (nearest.next_down()..=nearest.next_up()).contains(&found);
    let length = || (inputs[if name == "covariance" { 2 } else { 1 }][0] as usize).max(1);
    let last = |input: usize| &inputs[input][inputs[input].len().saturating_sub(length())..];
    let (window, error) = (|| last(0), (f64::from(found) - exact).abs());
    let within = |share: f64, values: &[f32]| {
        within_a_step || values.iter().rev().any(|x| error <= share * f64::from(x.abs()))
    };
    match name.as_str() {
        "sma" | "stddev" | "alma" | "wma" | "linreg" | "slope" | "_cci"
            if steady_bars(window()) == window().len() =>
        {
            false
        }
        "sma" | "stddev" | "sum" | "wma" | "linreg" | "slope" => within(CANCELLATION, window()),
        "covariance" => {
            let scale = range(last(0)) * range(last(1));
            scale > 0.0 && (within_a_step || error <= CANCELLATION * scale)
        }
        "cum" => {
            let mut sums = inputs[0].iter().scan(0.0, |sum: &mut f64, &x| {
                *sum += f64::from(x);
                Some(*sum)
            });
            within_a_step || sums.any(|sum| error <= CANCELLATION * sum.abs())
        }
        "sum_since" => {
            let bars = inputs[0].iter().rev().take_while(|&&test| test == 0.0).count() + 1;
            let sizes = inputs[1].iter().rev().take(bars).map(|x| f64::from(x.abs()));
            within_a_step || error <= CANCELLATION * sizes.sum::<f64>()
        }
        "alma" => within(FILTER, window()),
        "ema" | "rma" | "ama" => within(CANCELLATION, inputs[0]),
        "rsi" => {
            let kept = || libm::pow(1.0 - 1.0 / length() as f64, steady_bars(inputs[0]) as f64);
            within_a_step || length() > 1 && (0.0..=100.0).contains(&found) && kept() < FADED
        }
        "atr" | "_cci" | "entry_price" | "equity" => within_a_step,
        "quantity" | "last_fill" | "last_pnl" => within_a_step,
        _ => false,
    }
}

fn range(values: &[f32]) -> f64 {
    let ends = values.iter().fold((f32::MAX, f32::MIN), |(lo, hi), &x| (lo.min(x), hi.max(x)));
    f64::from(ends.1) - f64::from(ends.0)
}

/// How many of the last values are equal.
fn steady_bars(values: &[f32]) -> usize {
    values.iter().rev().take_while(|&value| Some(value) == values.last()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(name: &str, window: &[f32], exact: f64, found: f32) -> bool {
        allows(&Op::Builtin(name.into()), &[window, &[3.0]], exact, found)
    }

    #[test]
    fn an_indicator_has_one_step_and_a_plain_operation_none() {
        let (window, one_off) = ([1.0, 2.0, 3.0], 2f32.next_up());
        assert!(call("sma", &window, 2.0, one_off));
        assert!(!call("sma", &window, 2.0, one_off.next_up()));
        assert!(!call("sqrt", &window, 2.0, one_off));
        assert!(!call("highest", &window, 3.0, 3f32.next_up()));
    }

    #[test]
    fn only_values_inside_the_window_excuse_an_error() {
        assert!(call("sma", &[1e9, -1e9, 3.0], 1.0, 1.0001));
        assert!(!call("sma", &[1e9, 0.0, 0.0, 3.0], 1.0, 1.0001));
        assert!(!call("alma", &[1e9, 2.0, 2.0, 2.0], 2.0, 2f32.next_up()));
    }

    #[test]
    fn rsi_is_free_only_once_its_averages_underflow() {
        assert!(!call("rsi", &[5.0; 1400], 70.0, 50.0));
        assert!(call("rsi", &[5.0; 1500], 70.0, 50.0));
    }
}
