//! The verdict, `walkforward`, `permute`, and what `run` says of trust.

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, column};

const STUDY: &str = "sma_cross --bars 4000 --random 30 --fee 0 --slippage 0";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("expected a number, found {value}"))
}

#[test]
fn a_sweep_ends_with_a_verdict_unless_told_not_to() {
    let (sandbox, line) = (Sandbox::new(), format!("sweep {STUDY}"));
    let printed = sandbox.ok(&line).out;
    let (_, said) = printed.split_once("\nVerdict: ").unwrap();
    for expected in
        ["rows tried", "deflated Sharpe", "kurtosis", "overfitting", "neighbours", "buy and hold"]
    {
        assert_has(said, expected);
    }
    let verdict = &sandbox.json(&line)["verdict"];
    assert_eq!(verdict["trials"], 30);
    assert_has(said, verdict["headline"].as_str().unwrap());
    assert_has(said, &format!("{:.2}, where noise", number(&verdict["dsr"])));
    assert_eq!(&sandbox.json(&format!("{line} --top 0"))["verdict"], verdict);

    let reference = &sandbox.json(&format!("{line} --engine reference"))["verdict"];
    for key in ["dsr", "pbo"] {
        assert_relative_eq!(number(&verdict[key]), number(&reference[key]), epsilon = 1e-3);
    }
    assert!(sandbox.json(&format!("{line} --no-verdict")).get("verdict").is_none());
}

#[test]
fn a_sweep_says_why_it_cannot_judge() {
    let sandbox = Sandbox::new();
    let short = sandbox.ok("sweep dip.dsl --data days.csv").out;
    assert_has(&short, "There are too few bars to tell");
    let idle = sandbox.ok("sweep dip.dsl --data days.csv --set floor=1");
    assert_has(&idle.err, "no row made a trade");
    assert!(!idle.out.contains("Verdict"));
    let none = sandbox.ok(&format!("sweep {STUDY} --where 'max_drawdown < 0' --json"));
    assert_has(&none.err, "no row passes `max_drawdown < 0`; loosen --where");
    assert_eq!([&none.json()["top"], &none.json()["ranked_rows"]], [&json!([]), &json!(0)]);
}

#[test]
fn folds_say_that_they_are_not_out_of_sample() {
    let (sandbox, line) = (Sandbox::new(), format!("sweep {STUDY} --folds 2 --by -max_drawdown"));
    assert_has(&sandbox.ok(&line).out, "This is not out of sample");
    let best = &sandbox.json(&line)["top"][0];
    assert_eq!(best["folds"][1]["bars"], json!([2000, 4000]));
    assert_relative_eq!(number(&best["score"]), number(&best["mean"]) - number(&best["deviation"]));
}

#[test]
fn each_instrument_gets_its_own_line_of_every_row() {
    let sandbox = Sandbox::new();
    sandbox.write("=b.csv", sandbox.read("days.csv").replace("110,111,104", "104,111,104"));
    let line = "sweep dip.dsl --data days.csv --data =b.csv --by total_return --fee 0 --slippage 0";
    assert_has(&sandbox.ok(&format!("{line} --out a.csv")).out, "median and worst total_return");
    assert_eq!(column(&sandbox.read("a.csv"), "data"), ["days.csv", "'=b.csv"].repeat(3));
    let best = &sandbox.json(line)["top"][0];
    for (key, expected) in [("median", 0.07), ("worst", 0.04), ("score", 0.055)] {
        assert_relative_eq!(number(&best[key]), expected, epsilon = 1e-9);
    }
    assert_eq!(best["instruments"][1]["data"], "=b.csv");
    sandbox.refuses(&format!("{line} --out =b.csv"), "would overwrite");
    sandbox.refuses(&format!("{line} --from 4"), "days.csv: expected two or more bars");
    sandbox.refuses(&format!("{line} --folds 2"), "several instruments");
    sandbox.refuses("run dip.dsl --data days.csv --data =b.csv", "multiple times");
}

#[test]
fn a_hypercube_gives_each_value_its_share() {
    let sandbox = Sandbox::new();
    sandbox.ok("sweep dip.dsl --data days.csv --random 9 --latin --out a.csv");
    let file = sandbox.read("a.csv");
    let mut floors = column(&file, "floor");
    floors.sort_unstable();
    assert_eq!(floors, [["90"; 3], ["94"; 3], ["98"; 3]].concat());
    let noted = sandbox.ok("sweep sma_cross --bars 50 --random 200 --latin").err;
    assert_has(&noted, "of the hypercube for failing `require`");
}

#[test]
fn a_walk_forward_gives_its_folds_and_its_curve() {
    let sandbox = Sandbox::new();
    let line = format!("walkforward {STUDY} --train 1d --test 20h --gap 60 --anchored");
    let walk = sandbox.json(&format!("{line} --equity e.csv --trades t.csv"));
    let folds = walk["folds"].as_array().unwrap();
    let windows: Vec<_> = folds.iter().map(|fold| [&fold["train"], &fold["test"]]).collect();
    let expected =
        [[[0, 1440], [1500, 2700]], [[0, 2640], [2700, 3900]], [[0, 3840], [3900, 4000]]];
    assert_eq!(json!(windows), json!(expected));
    let best = &sandbox.json(&format!("sweep {STUDY} --to 2640 --no-verdict"))["top"][0];
    assert_eq!([&folds[1]["params"], &folds[1]["in_sample"]], [&best["params"], &best["metrics"]]);

    let (curve, metrics) = (sandbox.read("e.csv"), &walk["out_of_sample"]);
    assert_eq!(column(&curve, "bar")[0], "1500");
    assert_eq!(column(&curve, "equity")[2499], metrics["final_equity"].to_string());
    assert_eq!(metrics["trades"], sandbox.read("t.csv").lines().count() - 1);
    assert_has(&sandbox.ok(&line).out, "efficiency");
}

#[test]
fn a_p_value_counts_the_shuffles_that_did_as_well() {
    let sandbox = Sandbox::new();
    for (by, sign) in [("sharpe", 1.0), ("max_drawdown", -1.0)] {
        let test = sandbox.json(&format!("permute {STUDY} --shuffles 19 --by {by}"));
        let (scores, real) = (test["scores"].as_array().unwrap(), number(&test["best"]["score"]));
        let as_good = scores.iter().filter(|score| sign * number(score) >= sign * real).count();
        assert_eq!((scores.len(), number(&test["p_value"])), (19, (as_good + 1) as f64 / 20.0));
        assert_eq!(
            test["best"],
            sandbox.json(&format!("sweep {STUDY} --by {by} --no-verdict"))["top"][0]
        );
    }
    let scores =
        |flags| sandbox.json(&format!("permute sma_cross --bars 900 {flags}"))["scores"].clone();
    assert_eq!(scores("--shuffles 1 --seed 3")[0], scores("--shuffles 3 --seed 3")[0]);
    assert_ne!(scores("--shuffles 1 --seed 3"), scores("--shuffles 1"));
}

#[test]
fn a_validation_is_the_three_tests_with_one_conclusion_and_one_page() {
    let (sandbox, timeless) = (Sandbox::new(), crate::evolve::timeless);
    let line = format!("validate {STUDY} --seed 2 --folds 3 --shuffles 4");
    let all = sandbox.json(&format!("{line} --report a.html --trades t.csv"));
    let alone = |command: &str| sandbox.json(&format!("{command} {STUDY} --seed 2"));
    assert_eq!(all["walkforward"], alone("walkforward --folds 3"));
    assert_eq!(timeless(all["permute"].clone()), timeless(alone("permute --shuffles 4")));
    let sweep = alone("sweep");
    assert_eq!(
        [&all["sweep"]["top"], &all["sweep"]["verdict"]],
        [&sweep["top"], &sweep["verdict"]]
    );
    assert_eq!(
        all["walkforward"]["out_of_sample"]["trades"],
        sandbox.read("t.csv").lines().count() - 1
    );

    let (printed, page) = (sandbox.ok(&line).out, sandbox.read("a.html"));
    for test in [&all, &all["sweep"], &all["walkforward"], &all["permute"]] {
        let headline = &test["verdict"]["headline"].as_str().unwrap()[..30];
        assert_has(&printed, headline);
        assert_has(&page, headline);
    }
    assert_has(&printed, "The row to trade next is fast=");
}

#[test]
fn a_fold_with_no_row_worth_choosing_keeps_the_last() {
    let line = format!("walkforward {STUDY} --train 600 --test 200 --where 'sharpe > 25' --json");
    let printed = Sandbox::new().ok(&line);
    assert_has(&printed.err, "keeps its row: no row passes `sharpe > 25`; loosen --where");
    let walk = printed.json();
    let mut pairs = walk["folds"].as_array().unwrap().windows(2);
    let kept =
        pairs.find(|pair| !pair[0]["params"].is_null() && pair[1]["in_sample"].is_null()).unwrap();
    assert!(kept[0]["params"] == kept[1]["params"] && kept[1]["out_of_sample"].is_object());
}

#[test]
fn instruments_that_leave_no_row_a_score_are_named_and_there_is_no_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("new.csv", "time,open,high,low,close\n2024-01-01,1,1,1,1\n2024-01-02,1,1,1,1\n");
    sandbox.write("late.dsl", "buy when bar_index == 1\nsell when 1");
    let printed = sandbox.ok("sweep late.dsl --data days.csv --data new.csv --json");
    assert_has(&printed.err, "nothing traded on new.csv");
    assert!(printed.json().get("verdict").is_none());
}

#[test]
fn what_cannot_be_tested_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    for (line, expected) in [
        ("walkforward dip.dsl --data days.csv", "too few bars: 5 folds do not fit in 5"),
        ("permute dip.dsl --data days.csv", "too few bars to shuffle"),
        ("sweep dip.dsl --data days.csv --folds 2", "too few bars: 2 folds need 6"),
        ("walkforward dip.dsl --bars 500", "no row made a trade"),
        ("validate dip.dsl --bars 500", "no row made a trade"),
        ("validate dip.dsl --data days.csv", "too few bars"),
        ("permute dip.dsl --bars 500", "no row made a trade"),
        (&format!("walkforward {STUDY} --where 'trades > 999'"), "no row passes `trades > 999`"),
        (&format!("permute {STUDY} --where 'trades > 999'"), "no row passes `trades > 999`"),
        (&format!("sweep {STUDY} --by plateau"), "sweep the grid"),
        (&format!("sweep {STUDY} --by 'sharpe * sqrt(trads)'"), "did you mean `trades`?"),
        (&format!("sweep {STUDY} --where sharpe"), "expected a test"),
        (&format!("sweep {STUDY} --folds 1"), "expected 2 to 100 folds"),
        (&format!("walkforward {STUDY} --train 3x --test 1d"), "bare digits count bars"),
        (&format!("walkforward {STUDY} --train 1d"), "--test"),
        (&format!("permute {STUDY} --shuffles 2000000"), "expected 1 to 1,000,000 shuffles"),
        ("sweep sma_cross --random 20000000 --latin", "past the limit"),
    ] {
        sandbox.refuses(line, expected);
    }
}

#[test]
fn a_run_at_the_break_even_cost_makes_nothing() {
    let sandbox = Sandbox::new();
    let source = "let up = close > close[1]\nbuy when up\nsell when not up\nshort when not up
                  cover when up\nset size = 0.6";
    sandbox.write("both.dsl", source);
    let line = "run both.dsl --bars 60000 --resample 30m";
    let run = sandbox.json(line);
    let cost = number(&run["break_even_cost"]);
    let even = sandbox.json(&format!("{line} --fee {cost} --slippage 0"));
    assert!(cost > 1e-6 && number(&even["metrics"]["total_return"]).abs() < 1e-9, "{cost}");

    for metric in ["total_return", "max_drawdown"] {
        let [low, high] = [0, 1].map(|end| number(&run["bootstrap"][metric][end]));
        assert!((low..high).contains(&number(&run["metrics"][metric])), "{metric}");
    }
    assert_ne!(sandbox.json(&format!("{line} --seed 1"))["bootstrap"], run["bootstrap"]);
    assert_has(&sandbox.ok(line).out, "the profit vanishes at");
    sandbox.write("loser.dsl", "short when 1");
    assert_eq!(sandbox.json("run loser.dsl --data days.csv")["break_even_cost"], json!(null));
}

#[test]
fn excursions_and_close_calls_of_worked_trades() {
    let sandbox = Sandbox::new();
    // Three entries at 100. The first meets both levels in a bar, the second opens past its stop,
    // and the third is still open at the end.
    let bars = [
        "100,100,100,100",
        "100,104,99,100",
        "100,120,80,100",
        "100,101,99,100",
        "85,130,85,100",
        "100,103,98,101",
    ];
    let lines = bars.iter().zip(1..).map(|(bar, day)| format!("2024-01-0{day},{bar}\n"));
    sandbox.write("a.csv", format!("time,open,high,low,close\n{}", lines.collect::<String>()));
    for (target, engine, close_calls) in [
        ("0.1", "cpu", 1),
        ("0.3", "cpu", 0),
        ("0.1 + (bar_index == 2)", "cpu", 1),
        ("0.1 + (bar_index == 1)", "reference", 0),
        ("0.1 + (bars_held > 5)", "cpu", 1),
        ("0.1 + (bars_held > 5)", "reference", 1),
    ] {
        sandbox
            .write("a.dsl", format!("buy when 1\nset stop_loss = 0.1\nset take_profit = {target}"));
        let run = sandbox.json(&format!("run a.dsl --data a.csv --slippage 0 --engine {engine}"));
        assert_eq!(run["ambiguous_bars"], close_calls, "{target} on {engine}");
        let trades = run["trades"].as_array().unwrap();
        let found: Vec<_> =
            trades.iter().flat_map(|t| [number(&t["mfe"]), number(&t["mae"])]).collect();
        assert_relative_eq!(found[..], [0.04, -0.1, 0.01, -0.15, 0.03, -0.02][..], epsilon = 1e-9);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_prints_the_same_verdict_folds_and_p_value() {
    let sandbox = Sandbox::new();
    for (line, keys) in [
        ("sweep sma_cross --by plateau", ["verdict", "top"]),
        ("sweep two_sided --random 2000 --folds 3", ["verdict", "top"]),
        ("walkforward breakout --random 500", ["folds", "out_of_sample"]),
        ("permute sma_cross --shuffles 40", ["scores", "p_value"]),
    ] {
        let [cpu, gpu] = ["cpu", "gpu"].map(|e| sandbox.json(&format!("{line} --engine {e}")));
        assert!(
            gpu["engine"] == "gpu"
                && keys.iter().all(|key| !cpu[key].is_null() && cpu[key] == gpu[key]),
            "{line}"
        );
    }
}
