use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn it_shows_the_params_the_grid_and_the_warm_up() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.dsl",
        "param a = 2 in [1, 4] step 1\nparam b = 9 in [2, 4] step 1\nrequire a < b\n\
         buy when crossover(sma(close, a), sma(close, b))\nsell when close < open",
    );
    let report = sandbox.json("check a.dsl");
    assert_eq!([&report["grid"], &report["rows"], &report["warmup"]], [12, 6, 9]);
    let b =
        json!({"name": "b", "default": 9, "lo": 2, "hi": 4, "step": 1, "whole": true, "values": 3});
    assert_eq!(report["params"][1], b);
    assert_has(&sandbox.ok("check a.dsl").out, "6 rows, of 12 before `require`");
    assert_has(&sandbox.ok("check a.dsl --set a=3 --set b=20").out, "20 bars");
    assert_has(&sandbox.ok("check a.dsl --set a=9").err, "no row left");
}

#[test]
fn a_grid_past_the_limit_compiles_but_is_not_swept() {
    let sandbox = Sandbox::new();
    let wide = "sma_cross --range fast=1:9999:1 --range slow=1:9999:1 --range stop=0:0.5:0.001";
    assert_has(&sandbox.ok(&format!("check {wide}")).out, "--random");
    sandbox.refuses(&format!("sweep {wide}"), "--random");
}

#[test]
fn explain_sorts_expressions_by_what_they_read() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.dsl",
        "param n = 5 in [5, 7] step 1\nparam w = 1 in [1, 2] step 1\nlet unused = rsi(close, 3)\n\
         buy when ema(sma(close, n) * w, 3) > sma(close, n)\nsell when highest(equity, 5)\n\
         set stop_loss = w / 100",
    );
    let report = sandbox.json("check a.dsl --explain");
    let steps = report["explain"].as_array().unwrap().iter();
    let steps: Vec<_> =
        steps.map(|s| json!([s["stage"], s["expression"], s["distinct"]])).collect();
    let expected = json!([
        ["fixed", "w / 100", 2],
        ["shared", "sma(close, n)", 3],
        ["per_row", "ema(sma(close, n) * w, 3)", 6],
        ["per_row", "ema(sma(close, n) * w, 3) > sma(close, n)", 6],
        ["bar_by_bar", "highest(equity, 5)", 6],
    ]);
    assert_eq!(json!(steps), expected);
    assert_has(&sandbox.ok("check a.dsl --explain").out, "bar by bar");
    assert_eq!(report["broker"], json!({"path": "stepping", "because": "equity", "line": 5}));

    sandbox.write(
        "b.dsl",
        "buy when close > open\nsell when close < open or bars_held > 9\nplot equity",
    );
    assert_eq!(sandbox.json("check b.dsl --explain")["broker"], json!({"path": "scanning"}));
    sandbox.write("c.dsl", "var top = close\ntop := max(top, high)\nbuy when close > 0.9 * top");
    assert_has(
        &sandbox.ok("check c.dsl --explain").out,
        "stepping, bar by bar: the trades depend on `var top = close`",
    );
}

#[test]
fn errors_come_together_and_warnings_do_not_stop_it() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.dsl", "buy when clsoe > 1\nsell when sma(close)");
    let errors = sandbox.ends(2, "check bad.dsl").err;
    for expected in ["bad.dsl:1:10", "did you mean `close`?", "bad.dsl:2:"] {
        assert_has(&errors, expected);
    }
    sandbox.write("odd.dsl", "buy when close > 1\nset stop_loss = 2");
    assert_has(&sandbox.ok("check odd.dsl").err, "warning");
}

#[test]
fn a_printed_sample_is_the_sample_and_a_file_hides_it() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.ok("samples").out, "two_sided");
    sandbox.write("copy.dsl", sandbox.ok("samples breakout").out);
    assert_eq!(sandbox.json("check copy.dsl")["params"], sandbox.json("check breakout")["params"]);
    sandbox.write("breakout", sandbox.read("dip.dsl"));
    assert_eq!(sandbox.json("check breakout")["params"][0]["name"], "floor");
}
