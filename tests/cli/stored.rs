//! Files that each release stored open, whole, in this one. They are never rewritten.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::serve::{Served, list};

/// A copy of what each release left in `tests/stored`, since opening may migrate it.
fn releases() -> Vec<Sandbox> {
    fn copy(from: &Path, to: PathBuf) {
        if from.is_file() {
            return fs::copy(from, to).map(drop).unwrap();
        }
        fs::create_dir_all(&to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), to.join(entry.file_name()));
        }
    }
    let all = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored")).unwrap();
    let opened = all.map(|release| {
        let sandbox = Sandbox::new();
        copy(&release.unwrap().path(), sandbox.path(""));
        sandbox
    });
    let opened: Vec<_> = opened.collect();
    assert!(!opened.is_empty());
    opened
}

fn read(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(name)).unwrap()
}

/// A later release may add keys.
#[track_caller]
fn assert_holds(found: &Value, stored: &Value, place: &str) {
    match (found, stored) {
        (_, Value::Object(stored)) => {
            stored
                .iter()
                .for_each(|(key, it)| assert_holds(&found[key], it, &format!("{place}.{key}")));
        }
        (Value::Array(found), Value::Array(stored)) if found.len() == stored.len() => {
            found.iter().zip(stored).for_each(|(found, it)| assert_holds(found, it, place));
        }
        _ => assert_eq!(found, stored, "{place}"),
    }
}

#[test]
fn fetched_bars() {
    for sandbox in releases() {
        sandbox.ok("data convert BTCUSDT:1h now.csv");
        assert_eq!(sandbox.read("now.csv"), sandbox.read("fetched.csv"));
        assert_eq!(sandbox.json("data list")["series"][0]["bars"], 48);
    }
}

#[test]
fn the_history_and_the_strategies() {
    for sandbox in releases() {
        let (served, stored) = (Served::start(&sandbox, ""), read(&sandbox, "answers.json"));
        for (path, answer) in stored.as_object().unwrap() {
            assert_holds(&served.get(path).ok(), answer, path);
        }
        for entry in list(&stored["/history"]) {
            served.done(stored[format!("/history/{}", entry["id"])]["request"].clone());
        }
        assert_eq!(list(&served.get("/history").ok()).len(), 2 * list(&stored["/history"]).len());
    }
}

#[test]
fn a_checkpoint() {
    for sandbox in releases() {
        let stored = read(&sandbox, "search/result.json");
        let line =
            "evolve --bars 2000 --population 8 --rows-each 4 --min-trades 2 --out search --resume";
        let printed = sandbox.ok(&format!("{line} --generations 2 --json"));
        crate::sandbox::assert_has(&printed.err, "resuming after generation 2");
        for key in ["best", "generations"] {
            assert_holds(&printed.json()[key], &stored[key], key);
        }
        let later = sandbox.json(&format!("{line} --generations 3"));
        assert_eq!(
            (list(&later["generations"]).len(), later["holdout"]["shown_after"].as_u64()),
            (3, Some(2))
        );
    }
}
