//! Small cases of variables, functions and trade state, whose answers come from the manual.

use engine::Limits;
use reference::verify::Probe;
use vm::record::{Reason, Trade};

use crate::engines::{Open, on_both_engines};
use crate::random::bars::from_columns;
use crate::worked::{case, minutes, values};

on_both_engines!(lines_and_lags, nothing_half_formed, calls, longer_bars, trade_state, restating);

const CLOSES: [f32; 6] = [3.0, 5.0, 4.0, 4.0, 6.0, 2.0];

#[track_caller]
fn assert_values(open: Open, lines: &str, cases: &[(&str, [f32; 6], u32)]) {
    for &(x, expected, formed) in cases {
        assert_eq!(values(open, lines, x, &minutes(&CLOSES)), (expected.to_vec(), formed), "{x}");
    }
}

fn lines_and_lags(open: Open) {
    let lines = "var n = 10\nlet top = n\nlet top_lag = n[1]\nlet top_delay = delay(n, 1)\n\
                 n := n + 1\nlet middle = n\nlet same = n[0]\nn := 0 when close > 4";
    assert_values(
        open,
        lines,
        &[
            ("top", [10.0, 11.0, 0.0, 1.0, 2.0, 0.0], 0),
            ("middle", [11.0, 12.0, 1.0, 2.0, 3.0, 1.0], 0),
            ("same", [11.0, 12.0, 1.0, 2.0, 3.0, 1.0], 0),
            ("n", [11.0, 0.0, 1.0, 2.0, 0.0, 1.0], 0),
            ("top_lag", [10.0, 11.0, 0.0, 1.0, 2.0, 0.0], 0),
            ("top_delay", [10.0, 10.0, 11.0, 0.0, 1.0, 2.0], 1),
            ("n[2]", [10.0, 10.0, 11.0, 0.0, 1.0, 2.0], 0),
            ("(n)[2]", [11.0, 11.0, 11.0, 0.0, 1.0, 2.0], 2),
            ("change(middle)", [0.0, 1.0, -11.0, 1.0, 1.0, -2.0], 1),
            ("highest(n, 2)", [11.0, 11.0, 1.0, 2.0, 2.0, 1.0], 1),
        ],
    );
    let feedback = "var x = 1\nx := sum(x, 2) + x[2]";
    // The sum is of what the line sees, and is formed from bar 1.
    assert_values(open, feedback, &[("x", [1.0, 3.0, 5.0, 11.0, 21.0, 43.0], 1)]);
}

fn nothing_half_formed(open: Open) {
    let lines = "var x = sum(close, 3)\nlet lag = x[1]\nx := x + 100\n\
                 var y = 0\ny := y + 1 when sum(close, 4) > 0\ny := y + 10";
    assert_values(
        open,
        lines,
        &[
            ("x", [3.0, 8.0, 112.0, 212.0, 312.0, 412.0], 2),
            ("lag", [3.0, 8.0, 12.0, 112.0, 212.0, 312.0], 2),
            ("x[2]", [3.0, 8.0, 12.0, 13.0, 112.0, 212.0], 2),
            ("y", [0.0, 0.0, 0.0, 11.0, 22.0, 33.0], 3),
        ],
    );
}

fn calls(open: Open) {
    let lines = "let step = 2\ndef count(c) {\n  var n = 0\n  n := n + step when c\n  return n\n}\n\
                 def both(x) = count(x > 4) - count(x < 4)\ndef before(x) = x[1]\n\
                 def delay(x, k) = k\nvar n = 7\nn := close";
    assert_values(
        open,
        lines,
        &[
            ("count(close > 4)", [0.0, 2.0, 2.0, 2.0, 4.0, 4.0], 0),
            ("both(close)", [-2.0, 0.0, 0.0, 0.0, 2.0, 0.0], 0),
            ("count(count(1) > 6)", [0.0, 0.0, 0.0, 2.0, 4.0, 6.0], 0),
            ("before(n)", [3.0, 3.0, 5.0, 4.0, 4.0, 6.0], 1),
            ("n[1] + delay(n, 1)", [8.0, 4.0, 6.0, 5.0, 5.0, 7.0], 0),
        ],
    );
}

fn longer_bars(open: Open) {
    let lines = "var n = 0\nlet early = on(\"2m\", n)\nn := n + close\n\
                 def total(x) {\n  var all = 0\n  all := all + x\n  return all\n}\n\
                 def slow(x) = on(\"3m\", total(x))";
    assert_values(
        open,
        lines,
        &[
            ("on(\"2m\", n)", [0.0, 5.0, 5.0, 9.0, 9.0, 11.0], 1),
            ("early", [0.0, 0.0, 0.0, 5.0, 5.0, 9.0], 1),
            ("n - on(\"2m\", n[1])", [3.0, 8.0, 12.0, 11.0, 17.0, 15.0], 1),
            ("slow(high)", [0.0, 0.0, 5.0, 5.0, 5.0, 11.0], 2),
            ("total(on(\"3m\", high))", [0.0, 0.0, 5.0, 10.0, 15.0, 21.0], 2),
        ],
    );
}

fn trade_state(open: Open) {
    // Long 2,000 at 5, and then short 2,000 at 4 until bar 5.
    let rules = "buy when bar_index == 0\nsell when bar_index == 1\nshort when bar_index == 2\n\
                 cover when bar_index == 4";
    assert_values(
        open,
        rules,
        &[
            ("quantity", [0.0, 2000.0, 0.0, -2000.0, -2000.0, 0.0], 0),
            ("entries + 2 * positions + 4 * exits", [0.0, 3.0, 0.0, 3.0, 3.0, 0.0], 0),
            ("last_fill", [0.0, 5.0, 4.0, 4.0, 4.0, 2.0], 0),
            ("last_pnl", [0.0, 0.0, -2000.0, -2000.0, -2000.0, 4000.0], 0),
            ("closed_trades", [0.0, 0.0, 1.0, 1.0, 1.0, 2.0], 0),
        ],
    );
}

/// A long fills at 100 on bar 1. A short takes its place at 200 on bar 3, which goes up to 260.
fn restating(open: Open) {
    let price = [100.0, 100.0, 200.0, 200.0, 200.0];
    let (mut high, mut low) = (price, price);
    (low[1], high[3]) = (70.0, 260.0);
    let last_trade = |lines: &str| {
        let case = case(lines, from_columns([price, high, low, price, price].map(Vec::from)));
        let engine = open(&Limits::default());
        case.expect(Probe::new(&case.program).faithful(&case.probe(&engine, 0), case.backtest(0)));
        let Trade { exit_bar, exit_price, reason, .. } =
            *case.run(&engine, 0).trades.last().unwrap();
        (exit_bar, exit_price.round(), reason == Reason::Stop)
    };
    let unprotected = (4, 200.0, false);
    for (lines, expected) in [
        ("set stop_loss = 5 / entry_price", (1, 95.0, true)),
        ("set stop_loss = quantity / 1000 * entries", (1, 90.0, true)),
        ("set stop_loss = 5 / entry_price[0]", unprotected),
        ("set stop_loss = 5 / sma(entry_price, 1)", unprotected),
        ("set stop_loss = positions / 10", unprotected),
        (
            "var gap = 0\ngap := 5 / entry_price when position > 0\nset stop_loss = gap",
            (1, 95.0, true),
        ),
        ("var n = 0\nn := n + 1 + 0 * position\nset stop_loss = n / 10", (1, 80.0, true)),
        ("var n = 0\nn := n + 1\nset stop_loss = n / 10 * position", (1, 90.0, true)),
        ("var a = 0\nvar b = 0\nb := a\na := 0.1 * position\nset stop_loss = b", unprotected),
    ] {
        assert_eq!(last_trade(&format!("buy when bar_index == 0\n{lines}")), expected, "{lines}");
    }
    let reversal = "buy when bar_index == 0\nsell when bar_index == 2\nshort when bar_index == 2";
    for (fraction, exit) in [
        ("if(position < 0, 20 / entry_price, 0.9)", 220.0),
        ("if(last_pnl > 0 and closed_trades == 1, 0.2, 0.9)", 240.0),
        ("0.9 - 0.7 * (at_entry(close) == 200 and bars_held == 0)", 240.0),
    ] {
        let found = last_trade(&format!("{reversal}\nset stop_loss = {fraction}"));
        assert_eq!(found, (3, exit, true), "{fraction}");
    }
}
