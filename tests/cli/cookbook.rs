//! Each system of the cookbook compiles cleanly, trades, and agrees with the reference.

use std::fmt::Write;

use crate::sandbox::Sandbox;

const COOKBOOK: &str = include_str!("../../docs/cookbook.md");

/// Two months of quarter hours, across a change of the clocks, with a column that starts late.
fn bars() -> String {
    let start = data::parse_time("2024-02-01").unwrap();
    let mut text = "time,open,high,low,close,volume,prediction\n".to_owned();
    for (index, bar) in (0..).zip(data::synthetic(6000, 2).unwrap().iter()) {
        let time = data::format_time(start + index * 900_000_000);
        let data::Bar { open, high, low, close, .. } = bar;
        let prediction = if index < 50 { String::new() } else { (close - open).to_string() };
        writeln!(text, "{time},{open},{high},{low},{close},1,{prediction}").unwrap();
    }
    text
}

fn each_system_works(engine: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("bars.csv", bars());
    let systems: Vec<_> = COOKBOOK.split("```dsl\n").skip(1).collect();
    assert_eq!(systems.len(), 15);
    for system in systems {
        let source = system.split_once("```").unwrap().0;
        sandbox.write("system.dsl", source);
        assert_eq!(sandbox.ok("check system.dsl").err, "", "{source}");
        sandbox.ok("fmt system.dsl --check");

        let on_bars = format!("system.dsl --data bars.csv --engine {engine}");
        let trades = sandbox.json(&format!("run {on_bars}"))["trades"].as_array().unwrap().len();
        assert!(trades >= 2, "{source}");
        let verified = sandbox.json(&format!("verify {on_bars} --sample 1"));
        assert_eq!(verified["agree"], true, "{source}");
    }
}

#[test]
fn each_system_works_on_the_cpu() {
    each_system_works("cpu");
}

#[test]
#[ignore = "needs a GPU"]
fn each_system_works_on_the_gpu() {
    each_system_works("gpu");
}
