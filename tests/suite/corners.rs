//! Cases that random ones seldom reach: long runs, the language's limits, and faults once found.

use dsl::plan::cause_of_stepping;
use engine::{Limits, Trace};
use reference::verify::Probe;
use vm::metric::Basis;
use vm::record::{Terms, Totals};

use crate::engines::{CPU, Open, Results, on_both_engines};
use crate::random::Case;
use crate::random::bars::from_columns;

on_both_engines!(
    long_runs,
    longest_windows,
    largest_strategies,
    many_longer_series,
    no_order_after_ruin,
    a_doubled_price_ruins_a_short,
    widest_steps,
    tiny_returns,
    equal_returns,
    stepped_windows,
    both_brokers
);

/// Holds the engine to the reference and to the CPU's bits, and gives the first row's trace.
fn checked(open: Open, case: &Case) -> Trace {
    let found = Results::of(case, &open(&Limits::default()));
    case.expect(Probe::new(&case.program).faithful(&found.probe, case.backtest(0)));
    case.assert_same_totals("followed against swept", &[found.probe.totals], &found.totals[..1]);
    found.assert_identical(&Results::of(case, &CPU), case, "against the cpu");
    found.probe
}

fn on_bars(source: &str, bars: data::Bars) -> Case {
    let case = Case::on_synthetic_bars(source, None);
    Case { terms: Terms { to: bars.len() as u32, ..case.terms }, bars, ..case }
}

fn at_prices(source: &str, prices: &[f32]) -> Case {
    on_bars(source, from_columns(std::array::from_fn(|_| prices.to_vec())))
}

/// Sums in `f32` must hold up in one long trade, and the ledger over many short ones.
fn long_runs(open: Open) {
    for (source, trades) in [
        ("short when 1\nset size = 0.3", 1..2),
        (
            "buy when close > open\nshort when close < open\nsell when 1\ncover when 1",
            9_000..70_000,
        ),
        (
            "buy when rsi(equity, 9) < 55\nsell when bars_held > 90\nset trail_stop = 0.004",
            100..9_000,
        ),
    ] {
        let found = checked(open, &on_bars(source, data::synthetic(70_000, 3).unwrap()));
        assert!(trades.contains(&found.totals.trades), "{source}: {:?}", found.totals);
    }
}

/// The reference would take hours, so a few bars are worked out here, from whole numbers.
fn longest_windows(open: Open) {
    let prices: Vec<f32> =
        (0..1_100_000u64).map(|bar| (1 + bar * bar % 1009 + bar / 64) as f32).collect();
    let engine = open(&Limits::default());
    for length in [16_391usize, 262_144, 1_000_000] {
        let calls = ["sma", "stddev", "highest", "lowest", "delay"];
        let lines = calls.map(|name| format!("plot {name}(close, {length})\n"));
        let case = at_prices(&lines.concat(), &prices);
        let nodes: Vec<_> = case.program.plots().iter().map(|plot| plot.node).collect();
        let bars = engine.upload(&case.bars).unwrap();
        let series = engine.trace(&bars, &case.rows(), &case.terms, &nodes).unwrap().series;

        for bar in [0, length - 2, length - 1, length, length + 777, 1_099_999] {
            let window = prices[(bar + 1).saturating_sub(length)..=bar].iter().map(|&x| x as u128);
            let (count, sum) = (window.len() as u128, window.clone().sum::<u128>());
            let spread = count * window.clone().map(|x| x * x).sum::<u128>() - sum * sum;
            let expected = [
                (sum as f64 / count as f64) as f32,
                ((spread as f64).sqrt() / count as f64) as f32,
                window.clone().max().unwrap() as f32,
                window.min().unwrap() as f32,
                prices[bar.saturating_sub(length)],
            ];
            for ((name, values), expected) in calls.iter().zip(&series).zip(expected) {
                let steps = values[bar].to_bits().abs_diff(expected.to_bits());
                assert!(steps <= u32::from(*name == "stddev"), "{name}({length}) on bar {bar}");
            }
        }
    }
}

/// The longest chains and the deepest nesting that the limits allow, on the market and on state.
fn largest_strategies(open: Open) {
    for x in ["low", "equity"] {
        let chain = format!("{x}{}", "+1-2".repeat(6_000));
        let lags = format!("{x}{}", "[1]".repeat(300));
        let nest = format!("{}{x}{}", format!("{x} * 2 - ema(").repeat(99), ", 2)".repeat(99));
        for value in [chain, lags, nest] {
            let source = format!("let v = {value}\nbuy when v >= v[1]\nsell when close < open");
            let case =
                Case { warmup: Some(0), ..on_bars(&source, data::synthetic(70, 5).unwrap()) };
            assert!(checked(open, &case).totals.trades > 0);
        }
    }
}

/// Thousands of `on`s are two plans here, and each row finds its own values in them.
fn many_longer_series(open: Open) {
    let term = |i| format!("+on(\"5m\", low{}+{i})", if i % 2 == 0 { "[n]" } else { "" });
    let terms: String = (0..2000).map(term).collect();
    let source = format!("param n = 1\nlet v = 0{terms}\nbuy when v > v[5]\nsell when v < v[5]");
    let case = on_bars(&source, data::synthetic(70, 5).unwrap());
    let case = Case { count: 3, values: vec![2.0, 0.0, 1.0], ..case };
    assert!(checked(open, &case).totals.trades > 0);

    let engine = open(&Limits::default());
    let alone: Vec<_> = (0..3).map(|row| case.run(&engine, row).totals).collect();
    case.assert_same_totals("run against sweep", &alone, &case.totals(&engine, &[case.rows()]));
}

fn a_doubled_price_ruins_a_short(open: Open) {
    for fee in [0.0, 0.001, 0.01, 0.07, 0.1, 0.3] {
        let case = at_prices("short when 1", &[100.0, 100.0, 200.0, 150.0, 150.0]);
        let case = Case { terms: Terms { fee, slippage: 0.0, ..case.terms }, ..case };
        let found = checked(open, &case);
        assert_eq!((found.totals.flags, found.trades[0].exit_bar), (Totals::RUINED, 2), "{fee}");
    }
}

/// The search for trades runs ahead of the ledger, which is what finds this ruin.
fn no_order_after_ruin(open: Open) {
    let source = "short when 1\ncover when 1\nset size = if(bar_index > 0, 2, 1)";
    let case = at_prices(source, &[1.0, 1.0, 5.0, 5.0, 5.0, 5.0]);
    assert_eq!(checked(open, &case).totals.flags, Totals::RUINED);
}

/// Moves between values at the two ends of the range do not fit in an `f32`.
fn widest_steps(open: Open) {
    for state in ["0", "position"] {
        let calls = ["sma(x, 3)", "stddev(x, 40)", "ema(x, 3)", "rsi(x, 3)"];
        let plots = calls.map(|call| format!("plot {call}\n")).concat();
        let source = format!("let x = sign(close - open) * 3e38 + {state}\n{plots}");
        checked(open, &on_bars(&source, data::synthetic(200, 1).unwrap()));
    }
}

/// A bar's return here is near the last digit of the equity, and its mean must still be right.
fn tiny_returns(open: Open) {
    let case = on_bars("short when 1\nset size = 1e-10", data::synthetic(4000, 1).unwrap());
    let case = Case { terms: Terms { fee: 0.0, ..case.terms }, ..case };
    assert!(checked(open, &case).totals.squares < 1e-20);
}

/// Each bar pays the same costs and nothing else, so the returns do not vary.
fn equal_returns(open: Open) {
    let source = "buy when equity > 0\nset stop_loss = 1e-9";
    let case = at_prices(source, &[100.0; 90]);
    let terms = Terms { slippage: 0.0005, ..case.terms };
    let totals = checked(open, &Case { terms, ..case }).totals;
    assert_eq!(totals.trades, 89);
    assert_eq!(Basis::new(&terms, 1.0).sharpe_a_bar(&totals, f64::sqrt), None);
}

/// Rows whose windows have different lengths step together, across tiles, as each does alone.
fn stepped_windows(open: Open) {
    let calls =
        ["sma", "highest", "lowest", "stddev", "sum", "highest_bars", "wma", "slope", "rsi"];
    let terms = calls.map(|name| format!(" + {name}(equity, n)")).concat();
    let source = format!(
        "param n = 1\nlet v = equity[n] + alma(equity, n, 0.85, 6) + covariance(equity, close, n){terms}
         buy when v >= v[1]\nsell when v < v[2]"
    );
    let case = on_bars(&source, data::synthetic(1100, 5).unwrap());
    let case = Case { count: 37, values: (1..=37).rev().map(|n| n as f32).collect(), ..case };
    assert!(checked(open, &case).totals.trades > 10);

    let alone: Vec<_> = (0..case.count).map(|row| case.run(&CPU, row).totals).collect();
    for compile in [false, true] {
        let engine =
            open(&Limits { compile: Some(compile), tile_bars: Some(1024), ..Limits::default() });
        case.assert_same_totals("run against sweep", &alone, &case.totals(&engine, &[case.rows()]));
    }
}

/// A test of the account that always holds moves a strategy to the other broker, and changes no trade.
fn both_brokers(open: Open) {
    let rules = "let up = close > sma(close, 9)\nsell when not up or bars_held > 12\ncover when up
                 set stop_loss = 0.002\nset take_profit = 0.001\nset trail_stop = atr(5) / close
                 set size = 0.7\nshort when not up\nbuy when up";
    let [scanned, stepped] = [("", false), (" and position < 2", true)].map(|(more, steps)| {
        let case = on_bars(&format!("{rules}{more}"), data::synthetic(3000, 2).unwrap());
        let cause = cause_of_stepping(case.program.graph(), case.program.rules());
        assert_eq!(cause.is_some(), steps);
        let fills = checked(open, &case).fills.into_iter();
        fills.map(|fill| (fill.bar, fill.reason, fill.price, fill.ambiguous)).collect::<Vec<_>>()
    });
    assert!(scanned == stepped && scanned.len() > 500);
    assert!(scanned.iter().any(|fill| fill.3 == 1));
}
