//! `host evolve`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has};

pub const SMALL: &str = "evolve --bars 2000 --population 10 --rows-each 4 --min-trades 5";

pub fn timeless(mut result: Value) -> Value {
    result["seconds"].take();
    result
}

#[test]
fn the_winner_is_a_file_that_repeats_both_results() {
    let sandbox = Sandbox::new();
    let line = format!("{SMALL} --generations 2 --from 500 --out a --report a/page.html");
    let printed = sandbox.ok(&line);
    assert_has(&printed.err, "generation 2 of 2: best ");
    assert_has(&printed.out, &sandbox.read("a/best.dsl"));
    assert_has(&printed.out, "80 rows of 20 strategies");
    assert_has(&sandbox.read("a/page.html"), "Search and holdout");

    let result: Value = serde_json::from_str(&sandbox.read("a/result.json")).unwrap();
    assert_eq!(result["best"]["source"], sandbox.read("a/best.dsl"));
    assert_eq!(result["best"]["fitness"], result["generations"][1]["best"]);
    for (part, window) in [("search", "--from 500 --to 1700"), ("holdout", "--from 1700")] {
        let run = sandbox.json(&format!("run a/best.dsl --bars 2000 {window}"));
        assert_eq!(
            [&run["metrics"], &run["params"]],
            [&result[part]["metrics"], &result["best"]["params"]]
        );
    }
}

#[test]
fn a_search_that_is_killed_and_resumed_ends_as_one_that_was_not() {
    let sandbox = Sandbox::new();
    // It cannot end by itself, so the kill is sure to find it at work.
    let mut endless = sandbox.command(&format!("{SMALL} --generations 100000 --out a"));
    let mut child = endless.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("generation 2 of")));
    child.kill().unwrap();
    child.wait().unwrap();

    let checkpoint: Value = serde_json::from_str(&sandbox.read("a/checkpoint.json")).unwrap();
    let done = checkpoint["state"]["generations"].as_array().unwrap().len();
    let line = format!("{SMALL} --generations {}", done + 3);
    let resumed = sandbox.ok(&format!("{line} --out a --resume --threads 1 --json"));
    assert_has(&resumed.err, &format!("resuming after generation {done}"));
    assert!(done >= 2 && !resumed.err.contains("generation 1 of"));
    let unbroken = sandbox.json(&format!("{line} --out b --threads 1"));
    assert_eq!(timeless(resumed.json()), timeless(unbroken));
    assert!(sandbox.read("a/checkpoint.json") == sandbox.read("b/checkpoint.json"));
}

#[test]
#[cfg(unix)]
fn an_interrupted_search_never_looks_at_its_holdout() {
    let sandbox = Sandbox::new();
    let mut endless = sandbox.command(&format!("{SMALL} --generations 100000 --out a"));
    let mut child = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("generation 1 of")));
    let mut signal = std::process::Command::new("sh");
    assert!(signal.arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
    assert_has(&lines.last().unwrap(), "add --resume to go on");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(sandbox.path("a/checkpoint.json").exists() && !sandbox.path("a/best.dsl").exists());
}

#[test]
fn a_checkpoint_is_never_replaced_or_misread() {
    let (sandbox, line) = (Sandbox::new(), format!("{SMALL} --generations 2 --out a"));
    assert_has(&sandbox.ok(&format!("{line} --resume")).err, "starts afresh");
    let saved = sandbox.read("a/checkpoint.json");
    sandbox.refuses(&line, "pass --resume");
    let again = format!("{line} --resume");
    sandbox.refuses(&format!("{again} --seed 4"), "the seed: 0 then, 4 now");
    sandbox.refuses(&format!("{again} --fee 0"), "the fee: 0.001 then, 0 now");
    sandbox.refuses(&format!("{again} dip.dsl"), "the strategies to start from");
    sandbox.refuses(&format!("{again} --resample 2m"), "the fingerprint of the bars");
    sandbox.refuses(&format!("{again} a/best.dsl"), "would overwrite");
    sandbox.refuses(&again.replace("generations 2", "generations 1"), "has had 2 generations");
    assert!(sandbox.read("a/checkpoint.json") == saved);
    for (damaged, expected) in [
        (saved[..saved.len() / 2].into(), "is damaged"),
        (saved.replace("close", "open"), "does not match its checksum"),
        (saved.replace("\"version\":1", "\"version\":99"), "found 99"),
    ] {
        sandbox.write("a/checkpoint.json", damaged);
        sandbox.refuses(&again, expected);
    }
}

#[test]
fn the_users_strategy_takes_part_and_its_holdout_convinces_only_once() {
    let sandbox = Sandbox::new();
    // Every tenth day jumps, which nothing but the bar's number foretells.
    let mut price = 100.0;
    let bars = (0..400).map(|day| {
        let open = price;
        price *= if day % 10 == 5 { 1.05 } else { 0.995 };
        let (time, high, low) =
            (1_600_000_000 + 86_400 * day, f64::max(open, price), open.min(price));
        format!("{time},{open},{high},{low},{price}\n")
    });
    sandbox.write("b.csv", format!("time,open,high,low,close\n{}", bars.collect::<String>()));
    let source = "let phase = bar_index - 10 * floor(bar_index / 10)\n\n\
        enter_long when phase == 4\nexit_long when phase == 5\n";
    sandbox.write("mine.dsl", source);
    let line = "evolve mine.dsl --data b.csv --population 7 --out a --resume --json --generations";
    let result = sandbox.ok(&format!("{line} 1")).json();
    assert_eq!(result["best"]["source"], source);
    assert_eq!(result["verdict"]["conclusion"], "likely_real");

    // The checkpoint alone remembers that the holdout was shown.
    std::fs::remove_file(sandbox.path("a/result.json")).unwrap();
    let again = sandbox.ok(&format!("{line} 1"));
    assert_has(&again.err, "this is the same result again");
    assert_eq!(again.json()["verdict"], result["verdict"]);
    for generations in [2, 2, 3] {
        let later = sandbox.ok(&format!("{line} {generations}")).json();
        assert_has(later["verdict"]["headline"].as_str().unwrap(), "no fresh test");
        assert_eq!(
            [&later["verdict"]["conclusion"], &later["holdout"]["shown_after"]],
            [&json!("unproven"), &json!(1)]
        );
    }
}

#[test]
fn what_cannot_be_searched_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("idle.dsl", "sell when close > 1");
    sandbox.write("funded.dsl", "input funding\nbuy when funding > 0");
    for (rest, expected) in [
        ("--data days.csv", "expected at least 40 bars before the holdout"),
        ("--population 1", "expected 2 to 100,000 strategies"),
        ("--population 90000", "at most 4,000,000 rows"),
        ("--resume", "--out"),
        ("--model x", "--claude"),
        ("--out days.csv", "expected a folder"),
        ("idle.dsl --bars 500", "idle.dsl has no entry rule"),
        ("funded.dsl --bars 500", "funded.dsl: "),
        ("--bars 100 --population 2 --generations 1 --min-trades 90", "ask for fewer trades"),
    ] {
        sandbox.refuses(&format!("evolve {rest}"), expected);
    }
}

#[test]
fn a_generation_is_a_benchmark() {
    let report =
        Sandbox::new().json("bench evolve --bars 2500 --max-rows 200 --repeat 2 --engine cpu");
    let workload = &report["workloads"][0];
    assert_eq!([&workload["rows"], &workload["bars"]], [&json!(192), &json!(2000)]);
    assert!(workload["mean_size"].as_f64() > Some(5.0), "{workload}");
}
