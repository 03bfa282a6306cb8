//! The oracle: a plain interpreter of the syntax tree, one bar at a time.
//!
//! It is written to be read against the manual, not to be fast. It shares no evaluation code with
//! `vm` or with the compiler's graph, so a fault in those cannot hide here too.

mod broker;
mod formula;
pub mod steps;

use broker::{Broker, Decision};
use data::Bars;
use dsl::Program;
use dsl::syntax::{Setting, Signal};
use formula::{Formula, Value};
use steps::Steps;
use vm::record::{Terms, Totals, Trade};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub totals: Totals,
    pub trades: Vec<Trade>,
    /// At the close of each measured bar.
    pub equity: Vec<f64>,
    /// The first bar on which entry signals counted.
    pub warmup: u32,
}

/// Backtests one row. `warmup` takes the place of the row's own. Absent volume reads as 0.
pub fn run(
    program: &Program,
    bars: &Bars,
    row: &[f32],
    terms: &Terms,
    warmup: Option<u32>,
) -> Outcome {
    run_steps(&Steps::of(program), bars, row, terms, warmup, |_, _, exact| rounded(exact))
}

/// A result as the language keeps it.
pub fn rounded(exact: f64) -> f32 {
    Some(exact as f32).filter(|value| value.is_finite()).unwrap_or(0.0)
}

/// As [`run`], but `settle(bar, step, result)` says what value each unrounded result becomes.
/// That lets an engine's values be checked, and then fed to the steps that follow.
pub fn run_steps(
    steps: &Steps,
    bars: &Bars,
    row: &[f32],
    terms: &Terms,
    warmup: Option<u32>,
    mut settle: impl FnMut(usize, usize, f64) -> f32,
) -> Outcome {
    let mut broker = Broker::new(terms);
    let mut formulas = vec![Formula::default(); steps.list.len()];
    let mut values = vec![Value::default(); steps.list.len()];
    let mut inputs = Vec::new();
    let mut first_entry = 0;

    for (t, bar) in bars.iter().enumerate().take(terms.to as usize) {
        let measured = t >= terms.from as usize;
        if measured {
            broker.trade(t, &bar);
        }

        let now = formula::Now { t, bar, row, account: broker.account(t, &bar) };
        for (index, step) in steps.list.iter().enumerate() {
            inputs.clear();
            inputs.extend(step.inputs.iter().map(|&input| values[input]));
            let (exact, formed) = formulas[index].next(&step.op, &inputs, &now);
            values[index] = Value { value: settle(t, index, exact), formed };
        }

        let own_warmup = steps.drivers().map(|step| values[step].formed).max().unwrap_or(0);
        first_entry = warmup.map_or(own_warmup, |bars| bars as usize);
        let signal =
            |wanted| steps.rules.iter().any(|&(s, step)| s == wanted && values[step].value != 0.0);
        let setting = |wanted| steps.setting(wanted).map(|step| values[step].value);
        if measured {
            let decision = Decision {
                enter_long: signal(Signal::EnterLong) && t >= first_entry,
                enter_short: signal(Signal::EnterShort) && t >= first_entry,
                exit_long: signal(Signal::ExitLong),
                exit_short: signal(Signal::ExitShort),
                stop_loss: setting(Setting::StopLoss).unwrap_or(0.0),
                take_profit: setting(Setting::TakeProfit).unwrap_or(0.0),
                trail_stop: setting(Setting::TrailStop).unwrap_or(0.0),
                size: setting(Setting::Size).unwrap_or(1.0),
            };
            broker.close_bar(t, &bar, decision);
        }
    }
    Outcome { warmup: first_entry.try_into().unwrap_or(u32::MAX), ..broker.finish() }
}
