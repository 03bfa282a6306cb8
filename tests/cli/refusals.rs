//! Bad input: status 2, a message that names the cause, and no result.

use crate::sandbox::Sandbox;

#[test]
fn bad_flags() {
    let sandbox = Sandbox::new();
    for (flags, expected) in [
        ("--cash 0", "cash"),
        ("--cash nan", "cash"),
        ("--fee 1", "fee"),
        ("--fee -1bp", "fee"),
        ("--slippage ten", "--slippage"),
        ("--bars-per-year -1", "bars per year"),
        ("--by sharp", "did you mean `sharpe`?"),
        ("--set flor=1", "did you mean `floor`?"),
        ("--set floor", "NAME=VALUE"),
        ("--set floor=inf", "finite"),
        ("--set floor=1 --range floor=1:2", "both a value and a range"),
        ("--range floor=2:1", "backwards"),
        ("--range floor=1:2:0", "above 0"),
        ("--points 0", "--points"),
        ("--random 0", "--random"),
        ("--random 1000000001", "limit"),
        ("--latin", "--random"),
        ("--repeat 0", "--repeat"),
        ("--from 4", "two or more bars"),
        ("--from yesterday", "--from"),
        ("--threads 100000", "threads"),
        ("--memory lots", "64MB"),
        ("--memory 1", "memory"),
        ("--out a.txt", ".csv"),
        ("--out nowhere/a.csv", "nowhere"),
    ] {
        sandbox.refuses(&format!("sweep dip.dsl --data days.csv {flags}"), expected);
    }
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);
}

#[test]
fn bad_strategies_and_bars() {
    let sandbox = Sandbox::new();
    sandbox.write("latin.dsl", b"buy when 1\n# caf\xe9");
    sandbox.write("huge.dsl", "# padding\n".repeat(20_000));
    sandbox.write("volume.dsl", "buy when volume > 1");
    sandbox.write(
        "prices.csv",
        sandbox.read("days.csv").replace(",volume", "").replace(",10\n", "\n"),
    );
    for (line, expected) in [
        ("run sma_cros", "did you mean `sma_cross`?"),
        ("run absent.dsl", "absent.dsl"),
        ("run latin.dsl", "line 2"),
        ("run huge.dsl", "100 KB"),
        ("run dip.dsl --data absent.csv", "absent.csv"),
        ("run dip.dsl --bars 1", "two or more bars"),
        ("run volume.dsl --data prices.csv", "no volume"),
        ("run sma_cross --set fast=200", "fast < slow"),
        ("sweep sma_cross --set fast=900", "no row left"),
        ("indicator 'sma(close, n)'", "--range n="),
        ("indicator 'sma(equity, 3)'", "equity"),
        ("indicator 'sma(close'", "sma(close"),
        ("indicator volume --data prices.csv", "no volume"),
        ("indicator 'close * a * b' --range a=1:9999:1 --range b=1:9999:1", "limit"),
        ("bench w9", "w1"),
    ] {
        sandbox.refuses(line, expected);
    }
}

#[test]
fn bad_rows() {
    let sandbox = Sandbox::new();
    for (rows, expected) in [
        (&b""[..], "line 1: expected a header"),
        (b"5,50\n6,60\n", "line 1: expected a header"),
        (b"fast\n", "found none"),
        (b"fast,slwo\n5,50\n", "did you mean `slow`?"),
        (b"fast,fast\n5,6\n", "two columns"),
        (b"fast,slow\n5,50\n6\n", "line 3: expected 2 cells"),
        (b"fast,slow\n5,50\n,60\n", "line 3: expected a finite number for `fast`"),
        (b"fast\n5\n1e99\n", "line 3: expected a finite number"),
        (b"fast\n\xff\n", "line 2: expected CSV in UTF-8"),
        (b"slow\n50\n2000000\n", "row 2"),
        (b"fast\n500\n", "no row left"),
    ] {
        sandbox.write("rows.csv", rows);
        sandbox.refuses("sweep sma_cross --rows rows.csv", expected);
    }
    sandbox.refuses("sweep sma_cross --rows rows.csv --range stop=0:1", "--range");
}

#[test]
#[cfg(target_os = "linux")]
fn bars_that_do_not_fit_in_memory() {
    use std::fmt::Write;

    let sandbox = Sandbox::new();
    let mut text = String::from("time,open,high,low,close\n");
    (0..2_200_000).for_each(|bar| writeln!(text, "{},1,1,1,1", 1_700_000_000 + bar).unwrap());
    sandbox.write("long.csv", text);
    for line in ["run sma_cross --bars 100000000", "data info long.csv"] {
        let capped = format!("ulimit -d 120000; exec \"$0\" {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &capped, env!("CARGO_BIN_EXE_host")]).current_dir(sandbox.path(""));
        let output = shell.output().unwrap();
        let status = output.status.code();
        let printed = crate::sandbox::Printed::from(output);
        crate::sandbox::assert_has(&printed.err, "there is no memory for");
        assert_eq!(status, Some(1), "{line}");
    }
}
