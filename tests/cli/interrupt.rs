//! Ctrl-C.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::sandbox::{Printed, Sandbox, assert_has};

/// Starts long work, and interrupts it once the draft of its file has content.
fn interrupted(sandbox: &Sandbox, line: &str) -> Printed {
    let mut child =
        sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_content =
        |name: &String| sandbox.path(name).metadata().is_ok_and(|file| file.len() > 0);
    while !sandbox.files().iter().any(|name| name.ends_with(".part") && has_content(name)) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be interrupted");
        sleep(Duration::from_millis(5));
    }
    let signal = Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status();
    assert!(signal.unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    output.into()
}

#[test]
fn a_sweep_keeps_the_finished_rows_and_says_how_many() {
    for engine in ["cpu", "reference"] {
        let sandbox = Sandbox::new();
        let sweep = format!("sweep dip.dsl --data days.csv --range floor=90:110 --engine {engine}");
        let printed =
            interrupted(&sandbox, &format!("{sweep} --random 1000000000 --out a.csv --json"));
        let rows = printed.json()["rows"].as_u64().unwrap();
        let said =
            format!("finished the first {} of 1,000,000,000 rows", dsl::words::thousands(rows));
        assert_has(&printed.err, &said);

        sandbox.ok(&format!("{sweep} --random {rows} --out b.csv"));
        assert!(sandbox.read("a.csv") == sandbox.read("b.csv"), "{engine}");
        assert_eq!(sandbox.files(), ["a.csv", "b.csv", "days.csv", "dip.dsl"]);
    }
}

#[test]
fn an_indicator_leaves_no_file() {
    let sandbox = Sandbox::new();
    let line = "indicator 'close * n' --range n=1:500:1 --engine cpu --out a.csv";
    assert_has(&interrupted(&sandbox, line).err, "interrupted");
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);
}
