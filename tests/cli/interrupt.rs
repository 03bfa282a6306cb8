//! Ctrl-C, other signals, and work that is left running.

use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::sandbox::{Printed, Sandbox, assert_has};

/// Starts long work, and waits until it has `begun`.
fn started(sandbox: &Sandbox, line: &str, begun: impl Fn() -> bool) -> Child {
    let mut child =
        sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !begun() {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be interrupted");
        sleep(Duration::from_millis(5));
    }
    child
}

fn has_draft(sandbox: &Sandbox) -> bool {
    let has_content =
        |name: &String| sandbox.path(name).metadata().is_ok_and(|file| file.len() > 0);
    sandbox.files().iter().any(|name| name.ends_with(".part") && has_content(name))
}

/// Sends a signal to long work, once the draft of its file has content.
fn interrupted(sandbox: &Sandbox, line: &str, signal: &str) -> Printed {
    let child = started(sandbox, line, || has_draft(sandbox));
    let sent = Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", child.id())).status();
    assert!(sent.unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    output.into()
}

#[test]
fn a_sweep_keeps_the_finished_rows_and_says_how_many() {
    for (engine, signal) in [("cpu", "INT"), ("cpu", "TERM"), ("reference", "INT")] {
        let sandbox = Sandbox::new();
        let sweep = format!("sweep dip.dsl --data days.csv --range floor=90:110 --engine {engine}");
        let printed = interrupted(
            &sandbox,
            &format!("{sweep} --random 1000000000 --out a.csv --json"),
            signal,
        );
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
    assert_has(&interrupted(&sandbox, line, "INT").err, "interrupted");
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);
}

#[test]
fn a_later_run_clears_a_dead_draft_and_no_live_one() {
    let sandbox = Sandbox::new();
    let sweep = "sweep dip.dsl --data days.csv --range floor=90:110 --threads 1 --random";
    let mut child =
        started(&sandbox, &format!("{sweep} 1000000000 --out a.csv"), || has_draft(&sandbox));
    sandbox.ok(&format!("{sweep} 5 --out b.csv"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(has_draft(&sandbox));
    sandbox.ok(&format!("{sweep} 5 --out b.csv"));
    assert_eq!(sandbox.files(), ["b.csv", "days.csv", "dip.dsl"]);
}

#[test]
fn a_folder_has_one_search_at_a_time() {
    let sandbox = Sandbox::new();
    let search = "evolve --bars 2000 --population 8 --rows-each 4 --min-trades 2 --threads 1 --out a --resume";
    let begun = || sandbox.path("a/checkpoint.json").exists();
    let mut child = started(&sandbox, &format!("{search} --generations 100000"), begun);
    let second = sandbox.command(search).output().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_has(&Printed::from(second).err, "is in use by another search");
}
