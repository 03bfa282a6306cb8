use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, column};

const MEANS: &str = "indicator 'sma(close, n)' --data days.csv --range n=2:6:2";

#[test]
fn the_file_has_a_column_a_row_that_is_empty_until_formed() {
    let sandbox = Sandbox::new();
    for engine in ["cpu", "reference"] {
        sandbox.ok(&format!("{MEANS} --engine {engine} --out a.csv"));
        let expected = "\
time,n=2,n=4,n=6
2024-01-01T00:00:00Z,,,
2024-01-02T00:00:00Z,99.5,,
2024-01-03T00:00:00Z,105.5,,
2024-01-04T00:00:00Z,106.5,103,
2024-01-05T00:00:00Z,105,105.25,
";
        assert_eq!(sandbox.read("a.csv"), expected, "{engine}");
    }
}

#[test]
fn without_a_file_it_prints_the_last_values() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!("{MEANS} --to 4 --repeat 2"));
    assert_eq!(report["time"], "2024-01-04T00:00:00Z");
    assert_eq!(report["last"][1], json!({"params": {"n": 4}, "formed": 3, "value": 103}));
    assert_eq!(report["last"][2]["value"], json!(null));
    assert_eq!(report["repeats"].as_array().unwrap().len(), 2);
    assert_has(&sandbox.ok(MEANS).out, "105.25");
}

#[test]
fn a_window_or_a_memory_limit_changes_no_value() {
    let sandbox = Sandbox::new();
    let file = |flags: &str| {
        let line =
            "indicator 'ema(close, n) - alma(open, n, 0.85, 6)' --range n=1:40:1 --bars 30000";
        sandbox.ok(&format!("{line} {flags} --out a.csv"));
        sandbox.read("a.csv")
    };
    let whole = file("");
    assert_eq!(whole.lines().count(), 30_001);
    assert!(file("--memory 3MB") == whole);
    assert_eq!(
        column(&file("--from 12345 --to 12400"), "n=33"),
        column(&whole, "n=33")[12_345..12_400]
    );
}

#[test]
fn an_expression_in_the_header_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.ok("indicator '-max(open, 0)' --data days.csv --out a.csv");
    assert!(
        sandbox.read("a.csv").starts_with("time,\"'-max(open, 0)\"\n2024-01-01T00:00:00Z,-100\n")
    );
}
