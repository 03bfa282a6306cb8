//! What programs may rely on: the commands and flags, the keys of their output, and the routes.
//!
//! A later release may add to these files, and reword their sentences. It may not take away.

use std::collections::BTreeSet;

use expect_test::expect_file;
use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::serve::{CROSS, Served};

/// The help of a command, and then of each under it.
fn help(sandbox: &Sandbox, command: &str) -> String {
    let own = sandbox.ok(&format!("{command} --help")).out.replace("host.exe", "host");
    let listed = own.lines().skip_while(|&line| line != "Commands:").skip(1);
    let under = listed.map_while(|line| line.split_whitespace().next());
    let under: String = under
        .filter(|&name| name != "help")
        .map(|name| help(sandbox, &format!("{command} {name}")))
        .collect();
    let own: String = own.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    format!("==== host{command}\n{own}\n{under}")
}

#[test]
fn the_help() {
    expect_file!["../pinned/help.txt"].assert_eq(&help(&Sandbox::new(), ""));
}

#[test]
fn the_routes() {
    let sandbox = Sandbox::new();
    let mut api = Served::start(&sandbox, "").get("/openapi.json").ok();
    assert_eq!(api["info"]["version"].take(), env!("CARGO_PKG_VERSION"));
    expect_file!["../pinned/openapi.json"].assert_eq(&format!("{api:#}\n"));
}

/// The place and type of every value. Metrics, which stand in many places, are spelt out once.
fn keys(value: &Value, place: &str, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(object) if place.ends_with(".params") && !object.is_empty() => "params",
        Value::Object(object) if object.contains_key("calmar") && place != "metrics" => {
            keys(value, "metrics", found);
            "metrics"
        }
        Value::Object(object) => {
            return object.iter().for_each(|(key, it)| keys(it, &format!("{place}.{key}"), found));
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().for_each(|item| keys(item, &format!("{place}[]"), found));
        }
        Value::Array(_) => "empty list",
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) => "true or false",
        Value::Null => "null",
    };
    found.insert(format!("{place}: {kind}\n"));
}

#[test]
fn the_keys_and_columns_of_results() {
    let (sandbox, mut found) = (Sandbox::new(), BTreeSet::new());
    sandbox.write("cross.dsl", CROSS);
    let on = "--bars 3000 --engine cpu";
    for line in [
        "check cross.dsl --explain".into(),
        format!("run cross.dsl {on} --fee 0 --slippage 0 --trades trades.csv --equity equity.csv"),
        format!("sweep cross.dsl {on} --out rows.csv"),
        format!("sweep cross.dsl {on} --folds 2"),
        "sweep dip.dsl --engine cpu --data days.csv --data ./days.csv --out several.csv".into(),
        format!("walkforward cross.dsl {on} --folds 2"),
        format!("permute cross.dsl {on} --shuffles 2"),
        format!("validate cross.dsl {on} --fee 0 --slippage 0 --folds 2 --shuffles 2"),
        format!("evolve {on} --population 8 --generations 1 --rows-each 4 --min-trades 2"),
        format!("indicator sma(close,n) {on} --range n=2:3:1 --repeat 1 --out values.csv"),
        format!("verify cross.dsl {on} --sample 1"),
        "data info days.csv".into(),
    ] {
        let command =
            if line.starts_with("data") { "data info" } else { line.split(' ').next().unwrap() };
        keys(&sandbox.json(&line), command, &mut found);
    }
    for file in ["trades.csv", "equity.csv", "rows.csv", "several.csv", "values.csv"] {
        found.insert(format!("{file}: {}\n", sandbox.read(file).lines().next().unwrap()));
    }
    expect_file!["../pinned/keys.txt"].assert_eq(&found.into_iter().collect::<String>());
}
