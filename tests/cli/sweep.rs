use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column, shared};

const RANDOM: &str = "sweep sma_cross --bars 5000 --random 300 --seed 7";

#[test]
fn the_file_has_the_params_then_the_metrics_in_row_order() {
    let sandbox = Sandbox::new();
    let printed = sandbox.ok("sweep dip.dsl --data days.csv --out a.csv");
    for expected in
        ["3 rows", "buy and hold", "252 bars a year", "cpu engine", "backtests a second"]
    {
        assert_has(&printed.out, expected);
    }
    let file = sandbox.read("a.csv");
    let lines: Vec<_> = file.lines().collect();
    let metrics = "final_equity,total_return,cagr,calmar,sharpe,sortino,max_drawdown,trades,\
                   win_rate,profit_factor,exposure,ruined";
    assert_eq!(lines[..2], [&format!("floor,{metrics}"), "90,10000,0,0,,,,0,0,,,0,false"]);
    assert_eq!(column(&file, "floor"), ["90", "94", "98"]);
    assert_eq!(column(&file, "trades"), ["0", "0", "1"]);
}

#[test]
fn the_top_rows_are_the_best_of_the_file() {
    let sandbox = Sandbox::new();
    for (by, sign) in [("sharpe", -1.0), ("max_drawdown", 1.0)] {
        let sweep =
            sandbox.json(&format!("{RANDOM} --by {by} --top 5 --min-trades 20 --out a.json"));
        assert_eq!([&sweep["rows"], &sweep["bars"], &sweep["bars_per_year"]], [300, 5000, 525_600]);
        let mut rows: Vec<Value> = serde_json::from_str(&sandbox.read("a.json")).unwrap();
        assert_eq!(rows.len(), 300);
        rows.retain(|row| row["metrics"]["trades"].as_u64().unwrap() >= 20);
        assert!((6..300).contains(&rows.len()), "the filter must matter");
        let cost = |row: &Value| sign * row["metrics"][by].as_f64().unwrap();
        rows.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        let top = sweep["top"].as_array().unwrap().iter();
        let top: Vec<_> =
            top.map(|r| json!({"params": r["params"], "metrics": r["metrics"]})).collect();
        assert_eq!(top, rows[..5]);
    }
    assert_has(&sandbox.ok(&format!("{RANDOM} --min-trades 99999")).err, "lower --min-trades");
}

#[test]
fn run_repeats_a_row_exactly() {
    let sandbox = Sandbox::new();
    let best = &sandbox.json(RANDOM)["top"][0];
    let params = best["params"].as_object().unwrap().iter();
    let sets: String = params.map(|(name, value)| format!(" --set {name}={value}")).collect();
    assert_eq!(
        sandbox.json(&format!("run sma_cross --bars 5000{sets}"))["metrics"],
        best["metrics"]
    );
}

#[test]
fn the_file_depends_only_on_the_rows() {
    let sandbox = Sandbox::new();
    let file = |line: &str| {
        sandbox.ok(&format!("{line} --out a.csv"));
        sandbox.read("a.csv")
    };
    let first = file(RANDOM);
    for flags in ["--threads 1", "--threads 3 --memory 8MB", "--repeat 2", "--fee 10bp"] {
        assert!(file(&format!("{RANDOM} {flags}")) == first, "{flags}");
    }
    assert!(first.starts_with(&file(&RANDOM.replace("300", "7"))));
    assert!(file(&RANDOM.replace("seed 7", "seed 8")) != first);
    sandbox.write("rows.csv", &first);
    assert!(file("sweep sma_cross --bars 5000 --rows rows.csv") == first);
}

#[test]
fn repeat_reports_the_median_trial() {
    let sweep = Sandbox::new().json("sweep dip.dsl --data days.csv --repeat 3");
    let mut repeats: Vec<f64> = serde_json::from_value(sweep["repeats"].clone()).unwrap();
    repeats.sort_by(f64::total_cmp);
    assert_eq!((repeats.len(), repeats[1]), (3, sweep["seconds"].as_f64().unwrap()));
}

#[test]
fn flags_reshape_the_grid_and_the_last_param_varies_fastest() {
    let sandbox = Sandbox::new();
    let flags = "--set fast=3 --range slow=10:20 --points 2 --range stop=0.1:0.3:0.1";
    sandbox.ok(&format!("sweep sma_cross --bars 100 {flags} --engine reference --out a.csv"));
    let file = sandbox.read("a.csv");
    assert_eq!(column(&file, "fast"), ["3"; 6]);
    assert_eq!(column(&file, "slow"), ["10", "10", "10", "20", "20", "20"]);
    assert_eq!(column(&file, "stop"), ["0.1", "0.2", "0.3"].repeat(2));
}

#[test]
fn listed_rows_keep_defaults_and_yield_to_set_and_require() {
    let sandbox = Sandbox::new();
    sandbox
        .write("rows.csv", "\u{feff}stop, fast ,remark\r\n0.5, 7 ,a\r\n0.5,500,b\r\n0.5,9,c\r\n");
    let printed =
        sandbox.ok("sweep sma_cross --bars 300 --rows rows.csv --set stop=0.25 --out a.csv");
    for expected in ["left out 1 row", "`remark`", "the column `stop`"] {
        assert_has(&printed.err, expected);
    }
    let file = sandbox.read("a.csv");
    let params = ["fast", "slow", "stop"].map(|name| column(&file, name));
    assert_eq!(params, [["7", "9"], ["100"; 2], ["0.25"; 2]]);
}

#[test]
fn a_strategy_may_have_no_params_or_one_named_as_a_metric() {
    let sandbox = Sandbox::new();
    sandbox.write("none.dsl", "buy when 1");
    let sweep = sandbox.json("sweep none.dsl --data days.csv");
    let holding = &sweep["buy_and_hold"];
    let only = json!({"row": 0, "params": {}, "score": holding["sharpe"], "metrics": holding});
    assert_eq!(sweep["top"], json!([only]));

    sandbox.write(
        "same.dsl",
        "param exposure = 1 in [0.5, 1] step 0.5\nbuy when 1\nset size = exposure",
    );
    sandbox.ok("sweep same.dsl --data days.csv --out a.csv");
    sandbox.ok("sweep same.dsl --data days.csv --rows a.csv --out b.csv");
    assert_eq!(sandbox.read("a.csv"), sandbox.read("b.csv"));
}

#[test]
#[ignore = "reads the reference material"]
fn the_bench_workloads_are_the_shared_ones() {
    let sandbox = Sandbox::new();
    let theirs = ["sma_cross", "alma_cross", "", "long_short", "weighted_score", "trade_state"];
    for (ours, theirs) in bench::MAIN.iter().zip(theirs).filter(|w| !w.1.is_empty()) {
        sandbox.write("ours.dsl", ours.source());
        let files =
            ["ours.dsl".into(), shared(&format!("workloads/{theirs}.dsl"))].map(|strategy| {
                sandbox.ok(&format!("sweep {strategy} --bars 20000 --random 40 --out a.csv"));
                sandbox.read("a.csv")
            });
        assert_eq!(files[0], files[1], "{}", ours.name);
        assert!(column(&files[0], "trades").iter().any(|&trades| trades != "0"), "{}", ours.name);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_writes_the_same_file_as_the_cpu() {
    let sandbox = Sandbox::new();
    for sample in warpsweep::Strategy::samples() {
        for engine in ["cpu", "gpu"] {
            let line = format!("sweep {sample} --random 500 --engine {engine} --out {engine}.csv");
            assert_eq!(sandbox.json(&line)["engine"], engine);
        }
        assert!(sandbox.read("cpu.csv") == sandbox.read("gpu.csv"), "{sample}");
    }
}
