//! `verify`, `fmt` and `export`, and what a strategy asks of the data.

use crate::sandbox::{BUYS_A_DIP, FIVE_DAYS, Sandbox, assert_has};

#[test]
fn verify_follows_a_spread_of_rows() {
    let sandbox = Sandbox::new();
    let line = "verify macd_hold --bars 3000 --random 10 --sample 2 --engine cpu";
    assert_has(&sandbox.ok(line).out, "within rounding of the reference on every bar of 2 rows");
    let report = sandbox.json(line);
    assert_eq!((&report["agree"], &report["followed"][1]["row"]), (&true.into(), &7.into()));
    assert_eq!(report["engines"], serde_json::json!(["reference", "cpu"]));
}

#[test]
fn verify_lists_the_decisions_that_rounding_settled() {
    let sandbox = Sandbox::new();
    // Two ways to the same mean, one of them summed in 32 bits.
    sandbox.write("tie.dsl", "sell when alma(close, 30, 0.5, 1e-9) > sma(close, 30)");
    let printed = sandbox.ok("verify tie.dsl --bars 20000 --engine cpu");
    assert_has(&printed.out, "which the reference alone would take the other way");
    assert_has(&printed.out, "on line 1");
}

#[test]
fn verify_refuses_more_than_it_can_keep() {
    let sandbox = Sandbox::new();
    sandbox.write("long.dsl", format!("sell when low{}", "+low".repeat(20_000)));
    sandbox.refuses("verify long.dsl --bars 30000 --engine cpu", "add --to 26842");
}

#[test]
fn fmt_prints_checks_and_rewrites() {
    let sandbox = Sandbox::new();
    let untidy = BUYS_A_DIP.replace(" < ", "<");
    sandbox.write("dip.dsl", &untidy);
    assert_eq!(sandbox.ok("fmt dip.dsl").out, BUYS_A_DIP);
    sandbox.refuses("fmt dip.dsl --check", "dip.dsl is not formatted, from line 2");
    assert_eq!(sandbox.read("dip.dsl"), untidy);
    sandbox.ok("fmt dip.dsl --write");
    assert_eq!(sandbox.read("dip.dsl"), BUYS_A_DIP);
    sandbox.ok("fmt dip.dsl --check");

    sandbox.write("broken.dsl", "buy  when (1");
    sandbox.refuses("fmt broken.dsl --write", "broken.dsl:1:11");
    assert_eq!(sandbox.read("broken.dsl"), "buy  when (1");
}

#[test]
fn export_writes_the_set_values_or_nothing() {
    let sandbox = Sandbox::new();
    sandbox.refuses("export alma_cross out.obp", "OBP1 has no `alma`");
    sandbox.refuses("export dip.dsl dip.dsl", "would overwrite dip.dsl");
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);

    sandbox.ok("export dip.dsl out.obp --set floor=91");
    let bytes = std::fs::read(sandbox.path("out.obp")).unwrap();
    let ending = [&91f32.to_le_bytes()[..], b"\x05\0floor"].concat();
    assert!(bytes.starts_with(b"OBP1") && bytes.ends_with(&ending), "{bytes:?}");
}

#[test]
fn bars_that_lack_what_a_strategy_reads_are_refused() {
    let sandbox = Sandbox::new();
    let days = FIVE_DAYS.replace(",10\n", ",10,1,2\n").replace("volume", "volume,score,basis");
    sandbox.write("wide.csv", days);
    sandbox.write("funding.dsl", "sell when 1\ninput funding\nbuy when funding > 0");
    sandbox.write("hourly.dsl", "sell when 1\nbuy when on(\"1h\", close) > 0");
    for command in ["run --engine cpu", "run --engine reference", "sweep", "verify --engine cpu"] {
        sandbox.refuses(
            &format!("{command} funding.dsl --data wide.csv"),
            "line 2: `input funding` names no column of the bars; their other columns are `score`, `basis`",
        );
        sandbox.refuses(
            &format!("{command} hourly.dsl --data wide.csv"),
            "line 2: `on(\"1h\", ...)` needs bars of 1h or shorter, and these are 1d",
        );
    }
}

#[test]
fn an_input_says_how_many_values_it_carries_forward() {
    let sandbox = Sandbox::new();
    let cells = (1..).zip(["", "1", "", "", "", "0"]);
    let rows: String =
        cells.map(|(day, cell)| format!("2024-01-0{day},9,9,9,9,{cell}\n")).collect();
    sandbox.write("events.csv", format!("date,open,high,low,close,signal\n{rows}"));
    let rules = "buy when signal\nsell when not signal";
    sandbox.write("carried.dsl", format!("input signal\n{rules}"));
    sandbox.write("zeros.dsl", format!("input signal or 0\n{rules}"));
    for command in ["run", "sweep"] {
        let said = |file| sandbox.ok(&format!("{command} {file} --data events.csv")).err;
        assert_has(
            &said("carried.dsl"),
            "`input signal` carries its last value into 3 empty cells",
        );
        assert!(!said("zeros.dsl").contains("carries"));
    }
    let exit = |file| {
        sandbox.json(&format!("run {file} --data events.csv"))["trades"][0]["exit_bar"].clone()
    };
    assert_eq!([exit("carried.dsl"), exit("zeros.dsl")], [5, 3]);
}

#[test]
fn an_indicator_may_have_variables_and_functions() {
    let sandbox = Sandbox::new();
    let script =
        "def count(c) {\nvar n = 0\nn := n + k when c\nreturn n\n}\nlet all = count(1)\nall";
    for engine in ["cpu", "reference"] {
        let report =
            sandbox.json(&format!("indicator '{script}' --bars 100 --set k=2 --engine {engine}"));
        assert_eq!(report["last"][0]["value"], 200.0);
    }
}

#[test]
fn longer_bars_that_never_form_trade_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("monthly.dsl", "buy when close > on(\"1mo\", close)\nsell when 1");
    assert_has(&sandbox.ok("check monthly.dsl").out, "depends on the data");
    for engine in ["cpu", "reference"] {
        let printed =
            sandbox.ok(&format!("run monthly.dsl --data days.csv --engine {engine} --json"));
        assert_eq!(printed.json()["metrics"]["trades"], 0);
        assert_has(&printed.err, "leaves no bar to trade on");
    }
}
