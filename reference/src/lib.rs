//! The oracle: a plain interpreter of the syntax tree, one bar at a time.
//!
//! It is written to be read against the manual, not to be fast. It shares no evaluation code with
//! `vm` or with the compiler's graph, so a fault in those cannot hide here too.

mod broker;
mod evaluator;
mod formula;
mod restate;
pub mod steps;
mod totals;
mod trend;
pub mod verify;
mod window;

use broker::{Broker, Settings, Signals};
use data::Bars;
use dsl::Program;
use dsl::syntax::{Setting, Signal};
pub use evaluator::Cell;
use evaluator::Evaluator;
use formula::Value;
use steps::Steps;
use vm::record::{Fill, Terms, Totals, Trade};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub totals: Totals,
    pub fills: Vec<Fill>,
    pub trades: Vec<Trade>,
    /// At the close of each measured bar.
    pub equity: Vec<f64>,
    /// The first bar on which entry signals counted.
    pub warmup: u32,
}

/// Backtests one row. `warmup` takes the place of the row's own. Absent volume reads as 0.
///
/// The bars must have the program's inputs, and be fit to group into its longer bars.
pub fn run(program: &Program, bars: &Bars, row: &[f32], terms: &Terms, warmup: Option<u32>) -> Run {
    run_steps(&Steps::of(program), bars, row, terms, warmup, |_, exact| rounded(exact))
}

/// A result as the language keeps it.
pub fn rounded(exact: f64) -> f32 {
    Some(exact as f32).filter(|value| value.is_finite()).unwrap_or(0.0)
}

/// As [`run`], but `round(cell, result)` says what value each unrounded result becomes.
/// That lets an engine's values be checked, and then fed to the steps that follow.
pub fn run_steps(
    steps: &Steps,
    bars: &Bars,
    row: &[f32],
    terms: &Terms,
    warmup: Option<u32>,
    mut round: impl FnMut(Cell, f64) -> f32,
) -> Run {
    let (mut broker, mut evaluator) = (Broker::new(terms), Evaluator::new(steps, bars, row));
    evaluator.evaluate_frames(terms.to as usize, &mut round);
    let (following, mut first_entry) = (evaluator.following(), 0);

    for (t, bar) in bars.iter().enumerate().take(terms.to as usize) {
        let measured = t >= terms.from as usize;
        if measured {
            if broker.fill_orders(t, &bar) {
                let values = evaluator.after_entry(t - 1, broker.account(t, &bar), &following);
                broker.settings = settings(steps, &values);
            }
            broker.protect(t, &bar);
        }

        let account = broker.account(t, &bar);
        for step in 0..steps.list.len() {
            evaluator.evaluate(step, t, account, |exact, slack| {
                round(Cell { frame: None, bar: t, step, slack }, exact)
            });
        }
        evaluator.end_bar();

        let values = &evaluator.values;
        let own_warmup = steps.drivers().map(|step| values[step].formed).max().unwrap_or(0);
        first_entry = warmup.map_or(own_warmup, |bars| bars as usize);
        let signal =
            |wanted| steps.rules.iter().any(|&(s, step)| s == wanted && values[step].value != 0.0);
        if measured {
            let signals = Signals {
                enter_long: signal(Signal::EnterLong) && t >= first_entry,
                enter_short: signal(Signal::EnterShort) && t >= first_entry,
                exit_long: signal(Signal::ExitLong),
                exit_short: signal(Signal::ExitShort),
            };
            let when_flat = broker.order(t, signals).then(|| evaluator.when_flat());
            broker.close_bar(t, &bar, settings(steps, when_flat.as_ref().unwrap_or(values)));
        }
    }
    Run { warmup: first_entry.try_into().unwrap_or(u32::MAX), ..broker.finish() }
}

fn settings(steps: &Steps, values: &[Value]) -> Settings {
    let setting = |wanted| steps.setting(wanted).map(|step| values[step].value);
    Settings {
        stop_loss: setting(Setting::StopLoss).unwrap_or(0.0),
        take_profit: setting(Setting::TakeProfit).unwrap_or(0.0),
        trail_stop: setting(Setting::TrailStop).unwrap_or(0.0),
        size: setting(Setting::Size).unwrap_or(1.0),
    }
}
