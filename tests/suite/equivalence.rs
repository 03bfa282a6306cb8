//! The CPU against the reference, as the contract says, and the GPU against the CPU, bit for bit.

use dsl::plan::cause_of_stepping;
use engine::{Limits, Trace};
use reference::verify::Probe;
use vm::record::{Reason, Totals, Trade};

use crate::engines::{CPU, OPEN_GPU, Results};
use crate::random::{Case, assert_common, each_seed};

fn assert_varied(traces: &[(Totals, Vec<Trade>)]) {
    let share = |least, what: &str, test: &dyn Fn(&Totals, &[Trade]) -> bool| {
        let outcomes: Vec<_> = traces.iter().map(|(totals, trades)| test(totals, trades)).collect();
        assert_common(&outcomes, least, what);
    };
    share(0.4, "trade", &|totals, _| totals.trades > 0);
    share(0.08, "settle more than one batch of trades", &|totals, _| totals.trades > 32);
    share(0.02, "reverse", &|_, trades| {
        trades.windows(2).any(|t| t[0].exit_bar == t[1].entry_bar && t[0].short != t[1].short)
    });
    for reason in
        [Reason::Signal, Reason::Stop, Reason::Trail, Reason::Target, Reason::Ruin, Reason::End]
    {
        let ends_so = |_: &Totals, trades: &[Trade]| trades.iter().any(|t| t.reason == reason);
        share(0.01, &format!("have a trade that ends by {reason:?}"), &ends_so);
    }
}

#[test]
fn the_cpu_keeps_the_contract() {
    assert_varied(&each_seed(300, |seed| {
        let case = Case::new(seed);
        let trace = case.probe(&CPU, 0);
        case.expect(Probe::new(&case.program).faithful(&trace, case.backtest(0)));
        // Keeping every value changes the plan, so this ties a sweep's own plan to the reference.
        let swept = case.totals(&CPU, &[case.rows()]);
        case.assert_same_totals("followed against swept", &[trace.totals], &swept[..1]);
        (trace.totals, trace.trades)
    }));
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_has_the_bits_of_the_cpu() {
    let gpu = OPEN_GPU(&Limits { compile: Some(false), ..Limits::default() });
    assert_varied(&each_seed(1200, |seed| {
        let case = Case::new(seed);
        let found = Results::of(&case, &gpu);
        Results::of(&case, &CPU).assert_identical(&found, &case, "cpu against gpu");
        (found.probe.totals, found.probe.trades)
    }));
}

/// Every kernel is compiled by the driver, so this takes fewer cases.
#[test]
#[ignore = "needs a GPU"]
fn strategies_compiled_for_the_gpu_have_the_bits_of_the_cpu() {
    let limits = Limits { compile: Some(true), tile_bars: Some(2048), ..Limits::default() };
    let gpu = OPEN_GPU(&limits);
    let stepped = each_seed(100, |seed| {
        let case = Case::new(seed);
        let steps = cause_of_stepping(case.program.graph(), case.program.rules()).is_some();
        if steps {
            let found = Results::of(&case, &gpu);
            Results::of(&case, &CPU).assert_identical(&found, &case, "cpu against compiled");
        }
        steps
    });
    assert_common(&stepped, 0.3, "step");
    let count = stepped.iter().filter(|&&steps| steps).count();
    assert!(gpu.meter().compiled.get() >= count as u64);
}

const CROSS: &str =
    "let fast = ema(close, 5)\nbuy when macd(close, 5, 20) > 0\nsell when close < fast";

/// A comparison that cannot fail shows nothing, so each kind of fault is planted once.
#[test]
fn a_planted_fault_is_named_with_its_bar() {
    let case = Case::on_synthetic_bars(CROSS, None);
    let (probe, sound) = (Probe::new(&case.program), case.probe(&CPU, 0));
    let found = |plant: &dyn Fn(&mut Trace)| {
        let mut trace = sound.clone();
        plant(&mut trace);
        let exact = probe.identical(&trace, &sound, case.backtest(0)).unwrap_err();
        (exact.to_string(), probe.faithful(&trace, case.backtest(0)).err().map(|d| d.to_string()))
    };
    let assert_both = |start: &str, plant: &dyn Fn(&mut Trace)| {
        let (exact, loose) = found(plant);
        assert!(exact.starts_with(start), "{exact}");
        assert!(loose.as_ref().is_some_and(|loose| loose.starts_with(start)), "{loose:?}");
    };

    // The series are in the graph's order: `close`, `5`, `fast`, `20`, and the slow average.
    assert_both("bar 70, `ema(close, 5)` on line 1: ", &|t| t.series[2][70] += 0.02);
    assert_both("bar 9, one `ema` inside `macd(close, 5, 20)` on line 2", &|t| {
        t.series[4][9] = 1.0
    });
    assert_both("bar 3, `close` on line 1: 2.0 (0x40000000) against", &|t| t.series[0][3] = 2.0);
    let exit = sound.trades[1].exit_bar;
    assert_both(&format!("bar {exit}, trade 2: long from"), &|t| t.trades[1].exit_bar += 1);
    assert_both(&format!("bar {exit}, `pnl` of trade 2"), &|t| t.trades[1].pnl += 1e-4);
    assert_both("bar 500, the equity", &|t| t.equity[500] *= 1.0 + 1e-8);
    assert_both("the largest drawdown", &|t| t.totals.max_drawdown += 2e-5);
    assert_both("the number of wins", &|t| t.totals.wins += 1);
    assert!(found(&|t| t.totals.squares *= 1.001).1.unwrap().starts_with("`sharpe`"));
    assert_eq!(found(&|t| t.equity[500] = t.equity[500].next_up()).1, None);
}

#[test]
fn a_decision_that_rounding_settled_is_listed() {
    let case = Case::on_synthetic_bars("sell when sma(bar_index, 3) > 39", None);
    let (probe, mut trace) = (Probe::new(&case.program), case.probe(&CPU, 0));
    assert_eq!(probe.faithful(&trace, case.backtest(0)), Ok(Vec::new()));

    (trace.series[2][40], trace.series[4][40]) = (39f32.next_up(), 1.0);
    let ties = probe.faithful(&trace, case.backtest(0)).unwrap();
    let ties: Vec<_> = ties.iter().map(|tie| (tie.bar, tie.what.as_str(), tie.holds)).collect();
    assert_eq!(ties, [(40, "`sma(bar_index, 3) > 39` on line 1", true)]);
}
