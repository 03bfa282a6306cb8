use approx::assert_relative_eq;
use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

const WORKED: &str = "run dip.dsl --data days.csv --cash 10_100 --fee 1% --slippage 0";

#[test]
fn a_worked_trade_comes_out_on_each_engine() {
    for engine in ["cpu", "reference"] {
        let run = Sandbox::new().json(&format!("{WORKED} --engine {engine}"));
        assert_eq!(run["engine"], engine);
        assert_eq!([&run["bars"], &run["bars_per_year"], &run["params"]["floor"]], [5, 252, 97]);
        let [trade] = &run["trades"].as_array().unwrap()[..] else { panic!("{run}") };
        let keys = ["side", "entry_bar", "exit_bar", "entry_time", "exit_time", "reason"];
        let expected =
            json!(["long", 1, 3, "2024-01-02T00:00:00Z", "2024-01-04T00:00:00Z", "signal"]);
        assert_eq!(json!(keys.map(|key| &trade[key])), expected);
        for (found, expected) in [
            (&trade["entry_price"], 100.0),
            (&trade["exit_price"], 110.0),
            (&trade["qty"], 100.0),
            (&trade["pnl"], 790.0),
            (&run["metrics"]["final_equity"], 10_890.0),
            (&run["metrics"]["exposure"], 0.4),
            // 100 units from 100 to 105, less 205 of fees.
            (&run["buy_and_hold"]["final_equity"], 10_395.0),
        ] {
            assert_relative_eq!(found.as_f64().unwrap(), expected, max_relative = 1e-9);
        }
        assert_eq!(run["metrics"]["profit_factor"], json!(null));
    }
}

#[test]
fn the_files_hold_the_trades_and_the_curve() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok(&format!("{WORKED} --trades t.json --equity e.csv"));
    assert_has(&printed.out, "790.00");
    assert_has(&printed.out, "252 bars a year");
    let trades: serde_json::Value = serde_json::from_str(&sandbox.read("t.json")).unwrap();
    assert_eq!(trades, sandbox.json(WORKED)["trades"]);
    let curve = sandbox.read("e.csv");
    let equity = column(&curve, "equity").into_iter().map(|e| e.parse::<f64>().unwrap().round());
    assert_eq!(equity.collect::<Vec<_>>(), [10_100.0, 10_300.0, 10_800.0, 10_890.0, 10_890.0]);
}

#[test]
fn a_window_keeps_the_files_bar_numbers() {
    let sandbox = Sandbox::new();
    let line =
        "run dip.dsl --data days.csv --set floor=104 --from 2024-01-02 --to 3 --equity e.csv";
    let run = sandbox.json(line);
    assert_eq!([&run["bars"], &run["trades"][0]["entry_bar"]], [2, 2]);
    assert_eq!(run["trades"][0]["reason"], "end");
    assert_eq!(column(&sandbox.read("e.csv"), "bar"), ["1", "2"]);
}

#[test]
fn warm_up_and_bars_per_year_can_be_set() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&format!("{WORKED} --warmup 1"))["metrics"]["trades"], 0);
    let sharpe = |year: u32| {
        let run = sandbox.json(&format!("{WORKED} --bars-per-year {year}"));
        run["metrics"]["sharpe"].as_f64().unwrap()
    };
    assert_relative_eq!(sharpe(400), 2.0 * sharpe(100));
}

#[test]
fn notes_and_warnings_go_to_standard_error() {
    let sandbox = Sandbox::new();
    sandbox.write("big.dsl", "buy when 1\nsell when bars_held > 9\nset size = 1 + close / open");
    let printed = sandbox.ok("run big.dsl --bars 3000 --to 2023 --json --timings");
    assert_eq!(printed.json()["bars"], 2023);
    for expected in ["synthetic", "--to 2023-01", "chose the cpu engine", "clipped", "read bars"] {
        assert_has(&printed.err, expected);
    }
    assert_has(&sandbox.ok("run sma_cross --bars 50").err, "leaves no bar to trade on");
}

#[test]
fn every_result_shows_its_costs_and_says_which_are_defaults() {
    let sandbox = Sandbox::new();
    for command in [
        "run sma_cross",
        "sweep sma_cross --random 4",
        "walkforward sma_cross --random 4 --folds 2",
        "permute sma_cross --random 4 --shuffles 2",
        "evolve --population 8 --generations 1 --rows-each 4 --min-trades 2",
    ] {
        let said = "a fee of 10 bp and slippage of 5 bp a side (the defaults)";
        let printed = sandbox.ok(&format!("{command} --bars 3000 --report a.html"));
        crate::sandbox::assert_has(&printed.out, said);
        assert!(sandbox.read("a.html").contains(said), "{command}");
    }
    for (flags, fee, slippage, defaults) in [
        ("--costs stocks", "1bp", "2bp", &[][..]),
        ("--costs FX", "0.3bp", "0.5bp", &[]),
        ("--costs crypto", "10bp", "2bp", &["fee"]),
        ("--costs none --slippage 1bp", "0", "1bp", &[]),
        ("--fee 0", "0", "5bp", &["slippage"]),
    ] {
        let run = |flags: &str| sandbox.json(&format!("run dip.dsl --data days.csv {flags}"));
        assert_eq!(run(flags), run(&format!("--fee {fee} --slippage {slippage}")), "{flags}");
        assert_eq!(run(flags)["costs"]["defaults"], serde_json::json!(defaults), "{flags}");
    }
}
