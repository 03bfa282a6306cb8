//! The server's figures are the command line's.

use serde_json::{Value, json};

use super::{CROSS, Served, cross, list, path_of};
use crate::sandbox::{Sandbox, assert_has};

fn start(flags: &str) -> (Sandbox, Served) {
    let sandbox = Sandbox::new();
    sandbox.write("cross.dsl", CROSS);
    let served = Served::start(&sandbox, flags);
    (sandbox, served)
}

fn without(mut object: Value, key: &str) -> Value {
    object.as_object_mut().unwrap().remove(key);
    object
}

#[test]
fn a_run_and_its_trades_are_those_of_the_command_line() {
    let (sandbox, served) = start("");
    let expected = sandbox
        .json("run cross.dsl --bars 3000 --set fast=7 --fee 0.0002 --from 100 --trades t.csv");
    let job = served.done(cross(
        "run",
        json!({"params": {"fast": 7}, "settings": {"fee": 0.0002, "from": "100"}}),
    ));
    for key in ["bars", "bars_per_year", "warmup", "params", "metrics", "buy_and_hold"] {
        assert_eq!(job["result"][key], expected[key], "{key}");
    }
    assert!(!list(&job["result"]["robustness"]).is_empty());
    assert_eq!(served.get(&format!("{}/export", path_of(&job))).text, sandbox.read("t.csv"));

    let page = |query: &str| {
        let page = served.get(&format!("{}/trades?{query}", path_of(&job))).ok();
        list(&page["trades"])
            .iter()
            .map(|trade| without(trade.clone(), "number"))
            .collect::<Vec<_>>()
    };
    let mut trades = list(&expected["trades"]).to_vec();
    assert_eq!(page("limit=1000"), trades);
    trades.sort_by(|a, b| b["pnl"].as_f64().partial_cmp(&a["pnl"].as_f64()).unwrap());
    assert_eq!(page("sort=pnl&descending=true&offset=2&limit=5"), trades[2..7]);
    assert!(page("offset=99999").is_empty());
    served.get(&format!("{}/trades?sort=luck", path_of(&job))).refused(400, "found `luck`");
    let counts = list(&job["result"]["pnl"]["counts"]).iter().map(|count| count.as_u64().unwrap());
    assert_eq!(counts.sum::<u64>(), trades.len() as u64);
}

/// The params of a cell, as the description of a heat map says to find them.
fn row_of(heat: &Value, cell: usize) -> Value {
    let (mut row, across) = (heat["fixed"].clone(), list(&heat["axes"][0]).len());
    for (axis, name) in list(&heat["params"]).iter().enumerate() {
        row[name.as_str().unwrap()] =
            heat["axes"][axis][[cell % across, cell / across][axis]].clone();
    }
    for (name, values) in heat["varying"].as_object().unwrap() {
        row[name] = values[cell].clone();
    }
    row
}

fn every_cell_is_the_best_of_its_rows(flags: &str) {
    let (sandbox, served) = start(flags);
    let expected = sandbox.json("sweep cross.dsl --bars 3000 --top 5 --out rows.csv --engine cpu");
    let job = served.done(cross("sweep", json!({"map": ["slow", "fast"]})));
    assert_eq!(
        (&job["result"]["top"], &job["result"]["rows"]),
        (&expected["top"], &expected["rows"])
    );
    assert_eq!(job["result"]["verdict"]["headline"], expected["verdict"]["headline"]);
    assert_eq!(served.get(&format!("{}/export", path_of(&job))).text, sandbox.read("rows.csv"));

    sandbox.ok("sweep cross.dsl --bars 3000 --out rows.json --engine cpu");
    let rows: Value = serde_json::from_str(&sandbox.read("rows.json")).unwrap();
    let heat = &job["result"]["heat"];
    assert_eq!(heat["axes"], json!([[10, 20, 30, 40, 50, 60], [4, 8, 12, 16, 20]]));
    for (cell, score) in list(&heat["scores"]).iter().enumerate() {
        let row = row_of(heat, cell);
        let is_in_cell =
            |other: &&Value| ["fast", "slow"].iter().all(|key| other["params"][key] == row[key]);
        let scores = list(&rows)
            .iter()
            .filter(is_in_cell)
            .filter_map(|row| row["metrics"]["sharpe"].as_f64());
        assert_eq!(score.as_f64(), scores.reduce(f64::max), "{row}");
        if !score.is_null() {
            let run = served.done(cross("run", json!({"params": row, "verdict": false})));
            assert_eq!(run["result"]["metrics"]["sharpe"], *score, "{row}");
        }
    }
}

#[test]
fn a_cell_is_the_best_of_its_rows_and_runs_with_the_same_figure() {
    every_cell_is_the_best_of_its_rows("");
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_cells_are_the_cpus() {
    every_cell_is_the_best_of_its_rows("--engine gpu");
}

#[test]
fn random_rows_fall_into_groups_and_the_lowest_drawdown_wins() {
    let (_sandbox, served) = start("");
    let rows = json!({"random": 200, "by": "max_drawdown", "points": 5, "range": {"stop": {"lo": 0.001, "hi": 0.005}}});
    let result = &served.done(cross("sweep", json!({"map": ["stop"], "rows": rows})))["result"];
    let heat = &result["heat"];
    assert_eq!(heat["axes"], json!([[0.001, 0.002, 0.003, 0.004]]));
    let scores: Vec<_> =
        list(&heat["scores"]).iter().map(|score| score.as_f64().unwrap()).collect();
    let best = (0..4).min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap();
    assert_eq!(
        (row_of(heat, best), &heat["scores"][best]),
        (result["top"][0]["params"].clone(), &result["top"][0]["score"])
    );
}

#[test]
fn the_studies_are_those_of_the_command_line() {
    let (sandbox, served) = start("");
    let expected = sandbox
        .json("walkforward cross.dsl --bars 3000 --train 900 --test 500 --gap 10 --trades t.csv");
    let walk =
        served.done(cross("walkforward", json!({"train": "900", "test": "500", "gap": "10"})));
    for key in ["out_of_sample", "buy_and_hold", "efficiency", "psr", "bars"] {
        assert_eq!(walk["result"][key], expected[key], "{key}");
    }
    assert_eq!(walk["result"]["folds"][1]["params"], expected["folds"][1]["params"]);
    assert_eq!(served.get(&format!("{}/export", path_of(&walk))).text, sandbox.read("t.csv"));

    let expected = sandbox.json("permute cross.dsl --bars 3000 --shuffles 9 --seed 4");
    let test = served.done(cross("permute", json!({"shuffles": 9, "rows": {"seed": 4}})));
    for key in ["p_value", "as_good", "best", "shuffles"] {
        assert_eq!(test["result"][key], expected[key], "{key}");
    }

    let expected = sandbox.json("validate cross.dsl --bars 3000 --folds 2 --shuffles 3");
    let all = served.done(cross("validate", json!({"folds": 2, "shuffles": 3})));
    for key in ["/verdict", "/sweep/verdict", "/walkforward/next/params", "/permute/p_value"] {
        assert_eq!(all["result"].pointer(key).unwrap(), expected.pointer(key).unwrap(), "{key}");
    }

    let expected = sandbox.json(
        "evolve --bars 3000 --population 12 --generations 2 --rows-each 4 --min-trades 5 --seed 3",
    );
    let search = json!({"kind": "evolve", "data": {"bars": 3000}, "population": 12, "generations": 2, "rows_each": 4, "min_trades": 5, "seed": 3});
    let result = &served.done(search)["result"];
    assert_eq!(result["best"]["source"], expected["best"]["source"]);
    assert_eq!(result["holdout"]["metrics"], expected["holdout"]["metrics"]);
    assert_eq!(result["survivors"][0]["source"], expected["best"]["source"]);
}

#[test]
fn a_chart_keeps_a_spike_of_one_bar_and_a_zoom_shows_every_bar() {
    let (_sandbox, served) = start("");
    let bar = |bar: i64| {
        let price = match bar {
            7_777 => 150,
            12_345 => 40,
            _ => 100,
        };
        format!("{},100,{},{},{price}\n", 1_704_067_200 + 60 * bar, price.max(100), price.min(100))
    };
    served
        .upload(
            "spike.csv",
            &format!("time,open,high,low,close\n{}", (0..20_000).map(bar).collect::<String>()),
        )
        .ok();
    let source = "enter_long when 1\nplot close\nplot close - 100";
    let settings = json!({"fee": 0, "slippage": 0});
    let job = served.done(json!({"kind": "run", "source": source, "data": {"name": "spike.csv"}, "settings": settings}));

    let chart = served.get(&format!("{}/chart?columns=50", path_of(&job))).ok();
    let range = |values: &Value| {
        let values = || list(values).iter().filter_map(Value::as_f64);
        [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)]
    };
    assert_eq!((list(&chart["candles"]["time"]).len(), &chart["bars"]), (52, &json!(20_000)));
    assert_eq!(
        [range(&chart["candles"]["low"])[0], range(&chart["candles"]["high"])[1]],
        [40.0, 150.0]
    );
    assert_eq!(range(&chart["equity"]["values"][0]), [4_000.0, 15_000.0]);
    assert_eq!(range(&chart["drawdown"]["values"][0])[0] as f32, (4.0f64 / 15.0 - 1.0) as f32);
    assert_eq!(range(&chart["plots"][1]["lines"]["values"][0]), [-60.0, 50.0]);
    assert_eq!([0, 1].map(|plot| chart["plots"][plot]["overlay"] == true), [true, false]);

    let from = 1_704_067_200 + 60 * 12_344;
    let near = served.get(&format!("{}/chart?from={from}&to={}", path_of(&job), from + 120)).ok();
    assert_eq!(near["candles"]["close"], json!([100, 100, 40, 100, 100]));
    // The peak came before the view.
    assert_eq!(near["drawdown"]["values"][0][0], json!(-0.33333334));
    let outside = served.get(&format!("{}/chart?from=0&to=1", path_of(&job))).ok();
    assert_eq!(outside["bars"], 0);
    served.get(&format!("{}/chart?from=NaN", path_of(&job))).refused(400, "`from`");
}

#[test]
fn a_check_places_errors_as_a_browser_counts() {
    let (_sandbox, served) = start("");
    let source = "# 📈 é\nenter_long when clse > 1";
    let checked = served.call("POST", "/check", json!({"source": source})).ok();
    let found = &checked["diagnostics"][0];
    let units: Vec<_> = source.encode_utf16().collect();
    let [from, to] = ["from", "to"].map(|end| found[end].as_u64().unwrap() as usize);
    assert_eq!(
        (String::from_utf16_lossy(&units[from..to]), &found["replacement"]),
        ("clse".into(), &json!("close"))
    );
    assert!(checked["outline"].is_null());

    let checked = served
        .call("POST", "/check", json!({"source": "param n=3 in[1,9]\nbuy when sma(close,n)>1"}))
        .ok();
    assert_has(checked["formatted"].as_str().unwrap(), "sma(close, n) > 1");
    let param = json!({"name": "n", "default": 3, "lo": 1, "hi": 9, "step": null, "whole": true, "values": 9});
    assert_eq!(checked["outline"]["params"], json!([param]));
}

#[test]
fn prices_are_adjusted_unless_the_request_says_not() {
    let (_sandbox, served) = start("");
    let file = "date,close,adj close\n2024-01-02,10,9\n2024-01-03,10,10\n";
    served.upload("a.csv", file).ok();
    served.upload("bad.csv", &file.replace(",9", ",-9")).ok();
    let first = |data| {
        served.done(json!({"kind": "data", "data": data}))["result"]["first"]["close"].clone()
    };
    assert_eq!(first(json!({"name": "a.csv"})), 9);
    assert_eq!(first(json!({"name": "a.csv", "adjust": false})), 10);
    let job = served.ended(json!({"kind": "data", "data": {"name": "bad.csv"}}));
    assert_eq!(job["error"]["asks"], json!([{"option": "adjust", "values": ["false"]}]));
}

#[test]
fn an_unclear_file_asks_and_takes_the_answer() {
    let (_sandbox, served) = start("");
    served.upload("unclear.csv", "date,close\n01/02/2024,5\n03/04/2024,6\n").ok();
    let job = served.ended(json!({"kind": "data", "data": {"name": "unclear.csv"}}));
    assert_eq!(job["error"]["asks"], json!([{"option": "date_format", "values": ["dmy", "mdy"]}]));
    let job =
        served.done(json!({"kind": "data", "data": {"name": "unclear.csv", "date_format": "mdy"}}));
    assert_eq!(job["result"]["last"]["time"], "2024-03-04T00:00:00Z");
}
