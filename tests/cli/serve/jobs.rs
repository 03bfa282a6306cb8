//! The queue: lanes, replacement, cancellation and its bounds.

use serde_json::{Value, json};

use super::{Served, cross, list, path_of};
use crate::sandbox::{Sandbox, assert_has};

/// It would take hours.
fn endless() -> Value {
    cross("sweep", json!({"rows": {"random": 1_000_000_000}, "data": {"bars": 300}}))
}

fn cancel(served: &Served, job: &Value) -> Value {
    served.follow(served.call("DELETE", &path_of(job), Value::Null).ok(), |_| false)
}

#[test]
fn long_work_blocks_nothing_and_its_queue_is_bounded() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--threads 1");
    let first = served.call("POST", "/jobs", endless()).ok();
    let first = served.follow(first, |job| job["progress"].as_f64() > Some(0.0));
    assert_eq!((&first["state"], &first["stage"]), (&json!("running"), &json!("sweeping")));
    let waiting: Vec<_> = (0..16).map(|_| served.call("POST", "/jobs", endless()).ok()).collect();
    served.call("POST", "/jobs", endless()).refused(429, "16 jobs");

    served.done(cross("run", Value::Null));
    let live = served.call("POST", "/jobs?live=map", cross("sweep", Value::Null)).ok();
    assert_eq!(served.follow(live, |_| false)["state"], "done");
    // A reloaded page finds its jobs again.
    let listed = served.get("/jobs").ok();
    assert_eq!((list(&listed).len(), &listed[17]["id"]), (18, &first["id"]));

    assert_eq!(cancel(&served, &waiting[3])["state"], "cancelled");
    assert_eq!(served.call("POST", "/jobs", endless()).ok()["state"], "queued");
    let first = cancel(&served, &first);
    assert_eq!((&first["state"], &first["error"]), (&json!("cancelled"), &Value::Null));
    assert_eq!(
        served.follow(waiting[0].clone(), |job| job["state"] == "running")["state"],
        "running"
    );
}

#[test]
fn a_newer_live_job_replaces_only_those_of_its_key() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--threads 1");
    let start =
        |key: &str, request| served.call("POST", &format!("/jobs?live={key}"), request).ok();
    let running = served.follow(start("a", endless()), |job| job["state"] == "running");
    let other = start("b", cross("sweep", Value::Null));
    let (waiting, latest) = (start("b", endless()), start("a", cross("sweep", Value::Null)));
    let state = |job: &Value| served.get(&path_of(job)).ok()["state"].clone();
    assert_eq!([state(&running), state(&other)], ["replaced", "replaced"]);
    assert_eq!(served.follow(waiting.clone(), |job| job["state"] == "running")["state"], "running");
    cancel(&served, &waiting);
    assert_eq!(served.follow(latest, |_| false)["state"], "done");
    assert_eq!(served.get("/history").ok(), json!([]));
}

#[test]
fn a_slider_leaves_few_results_behind() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let slide = |fast| {
        let request = cross("run", json!({"params": {"fast": fast}, "verdict": false}));
        served.follow(served.call("POST", "/jobs?live=s&wait=1000", request).ok(), |_| false)
    };
    let jobs: Vec<_> = (4..9).map(slide).collect();
    let chart = |job: &Value| served.get(&format!("{}/chart", path_of(job)));
    chart(&jobs[0]).refused(410, "run it again");
    assert_eq!([chart(&jobs[3]).status, chart(&jobs[4]).status], [200, 200]);
}

#[test]
fn a_stopped_search_still_tests_its_best() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--threads 1");
    let request = json!({"kind": "evolve", "data": {"bars": 2000}, "population": 12, "generations": 100_000, "rows_each": 4, "min_trades": 3});
    let job =
        served.follow(served.call("POST", "/jobs", request).ok(), |job| !job["result"].is_null());
    assert!(job["result"]["best"].is_null() && !list(&job["result"]["survivors"]).is_empty());
    let job = cancel(&served, &job);
    assert_eq!(job["state"], "cancelled");
    assert_eq!(job["result"]["holdout"]["span"]["from"], 1600);
    assert_eq!(served.get(&format!("/history/{}", job["history"])).ok()["result"], job["result"]);
}

#[test]
fn what_is_wrong_with_a_request_is_named() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    for (request, expected) in [
        (json!("run"), "an object with a `kind`"),
        (json!({"kind": "walk"}), "`kind`: unknown variant `walk`"),
        (cross("run", json!({"params": {"fast": 1e300}})), "`params.fast`: number out of range"),
        (json!({"kind": "run"}), "missing field `source`"),
        (cross("run", json!({"settings": {"fees": 1}})), "`settings.fees`: unknown field"),
        (cross("sweep", json!({"rows": {"random": -1}})), "`rows.random`: invalid value"),
    ] {
        served.call("POST", "/jobs", request).refused(400, expected);
    }
    for (request, expected) in [
        (cross("run", json!({"source": "buy when clse"})), "did you mean `close`?"),
        (cross("run", json!({"params": {"fats": 1}})), "did you mean `fast`?"),
        (cross("run", json!({"settings": {"fee": 2}})), "expected the fee"),
        (cross("run", json!({"settings": {"from": "soon"}})), "`from`: "),
        (cross("run", json!({"data": {"name": "absent.csv"}})), "no bars called `absent.csv`"),
        (cross("run", json!({"data": {"repair": true}})), "`repair` says how to read"),
        (cross("run", json!({"data": {"bars": 100_000_001}})), "100 million"),
        (cross("sweep", json!({"map": ["fast", "fast"]})), "two different params"),
        (cross("sweep", json!({"rows": {"by": "sharp"}})), "`by`: "),
        (cross("sweep", json!({"rows": {"random": 0}})), "`random`: "),
        (cross("sweep", json!({"rows": {"points": 0}})), "points"),
        (cross("walkforward", json!({"train": "5"})), "both `train` and `test`"),
        (cross("permute", json!({"shuffles": 0})), "shuffles"),
        (json!({"kind": "idea", "text": "dips"}), "ANTHROPIC_API_KEY"),
        (json!({"kind": "fetch", "symbol": "../x", "interval": "1m"}), "symbol"),
    ] {
        let job = served.ended(request);
        assert_eq!(
            (&job["state"], job["error"]["kind"] == "system"),
            (&json!("failed"), false),
            "{job}"
        );
        assert_has(job["error"]["message"].as_str().unwrap(), expected);
    }
    served.get("/jobs/0?wait=soon").refused(400, "invalid digit");
    served.get("/history/first").refused(400, "first");
    served.get("/nothing").refused(404, "openapi.json");
}
