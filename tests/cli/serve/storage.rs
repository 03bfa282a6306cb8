//! Strategies, uploads and the history, on disk and across restarts.

use serde_json::{Value, json};

use super::{Served, cross, list, path_of};
use crate::sandbox::{FIVE_DAYS, Sandbox};

fn save(served: &Served, name: &str, source: &str, revision: &Value) -> super::Answer {
    served.call(
        "PUT",
        &format!("/strategies/{name}"),
        json!({"source": source, "revision": revision}),
    )
}

#[test]
fn nothing_is_overwritten_or_deleted_unseen() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let first = save(&served, "my%20dip", "one", &Value::Null).ok()["revision"].clone();
    save(&served, "my%20dip", "two", &Value::Null).refused(409, "already");
    let second = save(&served, "my%20dip", "two", &first).ok()["revision"].clone();
    save(&served, "my%20dip", "three", &first).refused(409, "changed");
    assert_eq!(sandbox.read("home/strategies/my dip.dsl"), "two");

    sandbox.write("home/strategies/my dip.dsl", "by another editor");
    let delete = |name: &str, revision: &Value| {
        served.call(
            "DELETE",
            &format!("/strategies/{name}?revision={}", revision.as_str().unwrap()),
            Value::Null,
        )
    };
    save(&served, "my%20dip", "three", &second).refused(409, "changed");
    delete("my%20dip", &second).refused(409, "changed");

    save(&served, "other", "kept", &Value::Null).ok();
    served.call("PATCH", "/strategies/my%20dip", json!({"name": "other"})).refused(409, "already");
    let renamed = served.call("PATCH", "/strategies/my%20dip", json!({"name": "Dip"})).ok();
    assert_eq!(
        (&renamed["source"], served.get("/strategies/Dip").ok()),
        (&json!("by another editor"), renamed.clone())
    );
    save(&served, "my%20dip", "three", &renamed["revision"]).refused(409, "deleted or renamed");
    delete("Dip", &renamed["revision"]).ok();
    let names = served.get("/strategies").ok();
    assert_eq!((list(&names).len(), &names[0]["name"]), (1, &json!("other")));
    save(&served, "long", &"#".repeat(100 * 1024 + 1), &Value::Null).refused(400, "100 KB");
}

#[test]
fn of_saves_at_once_from_one_revision_only_one_wins() {
    let sandbox = Sandbox::new();
    let servers = [Served::start(&sandbox, ""), Served::start(&sandbox, "")];
    let revision = &save(&servers[0], "a", "start", &Value::Null).ok()["revision"];
    let winners: Vec<_> = std::thread::scope(|scope| {
        let attempt = |n: usize| save(&servers[n % 2], "a", &n.to_string(), revision).status == 200;
        let threads: Vec<_> =
            (0..16).map(|n| scope.spawn(move || attempt(n).then_some(n))).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    assert_eq!(winners, [sandbox.read("home/strategies/a.dsl").parse::<usize>().unwrap()]);
}

#[test]
fn a_changed_file_is_read_again_and_only_uploads_can_be_deleted() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--data days.csv");
    served.upload("days.csv", "x").refused(409, "already");
    served.upload("mine.csv", FIVE_DAYS).ok();
    served.upload("mine.csv", "x").refused(409, "already");
    let file = |name, origin| json!({"name": name, "origin": origin, "bytes": FIVE_DAYS.len()});
    assert_eq!(
        served.get("/data").ok(),
        json!([file("days.csv", "given"), file("mine.csv", "upload")])
    );

    let describe =
        |name| served.done(json!({"kind": "data", "data": {"name": name}}))["result"].clone();
    assert_eq!(describe("days.csv")["fingerprint"], describe("mine.csv")["fingerprint"]);
    sandbox.write("days.csv", format!("{FIVE_DAYS}2024-01-06,105,106,104,105,10\n"));
    assert_eq!(describe("days.csv")["bars"], 6);

    served.call("DELETE", "/data/days.csv", Value::Null).refused(404, "only uploads");
    served.call("DELETE", "/data/mine.csv", Value::Null).ok();
    assert!(sandbox.path("days.csv").exists() && !sandbox.path("home/data/mine.csv").exists());
}

#[test]
fn the_history_outlives_the_server() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let request =
        cross("run", json!({"name": "x'); DROP TABLE entries; --", "settings": {"cash": 500}}));
    let run = served.done(request.clone());
    let chart = served.get(&format!("{}/chart", path_of(&run))).ok();
    let sweep = served.done(cross("sweep", Value::Null));
    drop(served);

    let served = Served::start(&sandbox, "");
    let kept = served.get(&format!("/history/{}", run["history"])).ok();
    assert_eq!(
        (&kept["request"], &kept["result"], &kept["chart"]),
        (&request, &run["result"], &chart)
    );
    assert_eq!(
        (&kept["name"], &kept["fingerprint"]),
        (&request["name"], &run["result"]["fingerprint"])
    );
    let newest = served.get("/history?limit=1").ok();
    assert_eq!(newest[0]["metrics"], sweep["result"]["top"][0]["metrics"]);
    assert_eq!(newest[0]["conclusion"], sweep["result"]["verdict"]["conclusion"]);
    assert_eq!(
        served.get(&format!("/history?before={}", newest[0]["id"])).ok()[0]["id"],
        run["history"]
    );
    served.call("DELETE", &format!("/history/{}", run["history"]), Value::Null).ok();
    assert_eq!(list(&served.get("/history").ok()).len(), 1);
}

#[test]
fn a_history_that_is_newer_or_damaged_is_left_alone() {
    let sandbox = Sandbox::new();
    drop(Served::start(&sandbox, ""));
    let mut file = std::fs::read(sandbox.path("home/history.sqlite")).unwrap();
    // SQLite's header has `user_version` here.
    assert_eq!(file[60..64], [0, 0, 0, 1]);
    file[63] = 99;
    for (content, status, expected) in
        [(file, 2, "it has version 99"), (vec![b'x'; 4096], 1, "not a database")]
    {
        sandbox.write("home/history.sqlite", &content);
        crate::sandbox::assert_has(&sandbox.ends(status, "serve --port 0").err, expected);
        assert!(std::fs::read(sandbox.path("home/history.sqlite")).unwrap() == content);
    }
}

#[test]
fn a_kill_during_saves_loses_nothing_that_was_confirmed() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let sandbox = Sandbox::new();
    let text = |number: usize| format!("# {number}\n").repeat(9_000);
    let (confirmed, entries) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let mut served = Served::start(&sandbox, "");
    let mut saved = save(&served, "a", &text(0), &Value::Null).ok();
    for round in 1..=8 {
        let goal = [confirmed.load(SeqCst) + round, entries.load(SeqCst) + 1];
        std::thread::scope(|scope| {
            let saving = scope.spawn(|| {
                let body = |saved: &Value| json!({"source": text(confirmed.load(SeqCst) + 1), "revision": saved["revision"]});
                while let Ok(answer) = served.attempt("PUT", "/strategies/a", &body(&saved)) {
                    saved = answer.ok();
                    confirmed.fetch_add(1, SeqCst);
                }
            });
            let running = scope.spawn(|| {
                let run = cross("run", json!({"data": {"bars": 100}, "verdict": false}));
                while let Ok(answer) = served.attempt("POST", "/jobs?wait=30000", &run) {
                    entries.store(answer.ok()["history"].as_u64().unwrap() as usize, SeqCst);
                }
            });
            while (confirmed.load(SeqCst) < goal[0] || entries.load(SeqCst) < goal[1])
                && !(saving.is_finished() || running.is_finished())
            {
                std::thread::sleep(std::time::Duration::from_micros(700));
            }
            served.kill();
        });

        served = Served::start(&sandbox, "");
        saved = served.get("/strategies/a").ok();
        // The save in hand may or may not have landed, but never in part.
        let last = confirmed.load(SeqCst);
        let landed = [last, last + 1].into_iter().find(|&number| saved["source"] == text(number));
        confirmed.store(landed.expect("the file is one whole save"), SeqCst);
        assert_eq!(list(&served.get("/strategies").ok()).len(), 1);
        served.get(&format!("/history/{}", entries.load(SeqCst))).ok();
    }
}
