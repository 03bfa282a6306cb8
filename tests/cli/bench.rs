use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};

const SMALL: &str = "--bars 2000 --max-rows 8 --repeat 2";

#[test]
fn every_workload_is_timed() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!("bench {SMALL} --engine cpu --variants"));
    let workloads = report["workloads"].as_array().unwrap();
    let names: Vec<_> =
        workloads.iter().map(|workload| workload["name"].as_str().unwrap()).collect();
    assert_eq!(names.join(" "), "w1 w2 w3 w4 w5 w6 w8 w1-ema w1-filter w1-short w1-half");
    for workload in workloads {
        assert_eq!([&workload["rows"], &workload["bars"]], [8, 2000]);
        assert_eq!(workload["identical"], json!(null));
        assert_eq!(workload["engines"][0]["repeats"].as_array().unwrap().len(), 2);
    }
    let table = sandbox.ok(&format!("bench W5 {SMALL} --engine cpu")).out;
    assert!(table.contains("nothing shared") && !table.contains("w1"), "{table}");
}

#[test]
fn every_indicator_is_timed() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!("bench --indicators {SMALL} --engine cpu"));
    let workloads = report["workloads"].as_array().unwrap();
    assert_eq!(workloads.len(), bench::INDICATORS.len());
    let single = workloads.iter().filter(|workload| workload["rows"] != 8);
    let single: Vec<_> = single.map(|workload| &workload["name"]).collect();
    assert_eq!(single, ["true_range", "obv", "ad"]);

    let table = sandbox.ok(&format!("bench --indicators cci sar {SMALL} --engine cpu")).out;
    assert!(
        table.contains("cci(n)") && table.contains("sar(") && !table.contains("adx"),
        "{table}"
    );
    sandbox.refuses("bench --indicators cce", "cci");
}

#[test]
fn with_every_card_hidden_only_auto_falls_back() {
    let sandbox = Sandbox::new();
    let hidden =
        |line: &str| sandbox.command(line).env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    let devices = crate::sandbox::Printed::from(hidden("devices --json")).json();
    assert_eq!(devices["gpus"], json!([]));
    let why = devices["no_gpu"].as_str().unwrap();

    for line in ["sweep dip.dsl --data days.csv --engine gpu --out a.csv", "bench --engine gpu"] {
        let output = hidden(line);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{line}");
        assert_has(str::from_utf8(&output.stderr).unwrap(), why);
    }
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);

    let output = hidden(&format!("bench w1 {SMALL}"));
    assert!(output.status.success());
    assert_has(str::from_utf8(&output.stderr).unwrap(), why);
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_is_checked_against_the_cpu() {
    let report = Sandbox::new().json("bench --bars 20000 --max-rows 200 --repeat 1");
    let workloads = report["workloads"].as_array().unwrap();
    assert_eq!(workloads.iter().filter(|workload| workload["identical"] == true).count(), 6);
}

#[test]
#[ignore = "needs a GPU"]
fn indicators_on_the_gpu_are_checked_against_the_cpu() {
    let report = Sandbox::new().json("bench --indicators --bars 70000 --max-rows 70 --repeat 1");
    assert!(report["workloads"].as_array().unwrap().iter().all(|each| each["identical"] == true));
}
