//! `--report`, as a file. `frontend/tests` opens the pages in a browser.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has};

/// The page's data, and its length.
fn page(sandbox: &Sandbox, line: &str) -> (Value, usize) {
    sandbox.ok(&format!("{line} --report a.html"));
    let html = sandbox.read("a.html");
    assert_eq!(html.matches("</script").count(), 2, "users' text must not end a script");
    let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
    (serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap(), html.len())
}

fn block<'a>(page: &'a Value, title: &str) -> &'a Value {
    let sections = page["sections"].as_array().unwrap();
    &sections.iter().find(|section| section["title"] == title).expect(title)["block"]
}

#[test]
fn a_page_has_its_source_and_a_command_that_makes_it_again() {
    let (sandbox, source) = (Sandbox::new(), "# </script><!--<script>\nbuy when close < 97");
    sandbox.write("a $b.dsl", source);
    let (first, _) = page(&sandbox, "sweep 'a $b.dsl' --data days.csv --where 'trades > 0'");
    assert_eq!(block(&first, "Strategy")["text"], source);
    let command = block(&first, "Command")["text"].as_str().unwrap();
    let again = command.strip_prefix("host ").unwrap().strip_suffix(" --report a.html").unwrap();
    assert_has(again, "'a $b.dsl'");
    assert_eq!(page(&sandbox, again).0, first);
}

#[test]
fn a_run_draws_its_plots_from_the_bar_on_which_each_is_formed() {
    let sandbox = Sandbox::new();
    let plots = "plot sma(bar_index, 3)\nplot position\nplot close[99]\nplot 7\nplot open";
    sandbox.write("a.dsl", format!("buy when bar_index == 1\n{plots}"));
    for engine in ["cpu", "reference"] {
        let (found, _) = page(&sandbox, &format!("run a.dsl --data days.csv --engine {engine}"));
        let values = |title| block(&found, title)["lines"]["values"][0].to_string();
        assert_eq!(values("Plot: sma(bar_index, 3)"), "[null,1.0,2.0,3.0]");
        assert_eq!(values("Plot: position"), "[0.0,0.0,1.0,1.0,1.0]");
        assert_eq!(values("Plot: 7"), "[7.0,7.0,7.0,7.0,7.0]");
        assert_has(&found.to_string(), "not formed on any");
        assert_has(&found.to_string(), "first 4 of 5 plots");
    }
}

#[test]
fn the_fingerprint_follows_the_bars_and_not_their_spelling() {
    let sandbox = Sandbox::new();
    let days = sandbox.read("days.csv");
    let [first, respelt, changed] =
        [days.clone(), days.replace(',', ";"), days.replace("109", "109.5")].map(|text| {
            sandbox.write("b.csv", text);
            block(&page(&sandbox, "run dip.dsl --data b.csv").0, "Data")["facts"][2][1].clone()
        });
    assert!(first.as_str().unwrap().len() == 64 && first == respelt && first != changed);
}

#[test]
fn the_largest_strategy_with_many_params_folds_and_trades_stays_under_2_mb() {
    let sandbox = Sandbox::new();
    let params: String = (0..32).map(|n| format!("param p{n} = 0 in [0.0001, 0.0009]\n")).collect();
    let rules = "buy when close > open\nsell when close < open + p0".to_owned()
        + &"\nplot close / open".repeat(5);
    sandbox.write("big.dsl", format!("{params}{rules}\n#{}", "<".repeat(100_000)));
    for line in
        ["run", "sweep --random 150 --top 150 --no-verdict", "walkforward --random 2 --folds 120"]
    {
        let (page, bytes) = page(&sandbox, &format!("{line} big.dsl --bars 30000"));
        assert_eq!(block(&page, "Price and trades")["trades"].as_array().unwrap().len(), 2_000);
        assert!(bytes < 2_000_000, "{line}: {bytes}");
    }
}

#[test]
fn a_bad_name_is_refused_before_the_work() {
    let sandbox = Sandbox::new();
    for command in ["run", "sweep", "walkforward", "permute", "validate"] {
        let line = format!("{command} dip.dsl --data days.csv --report");
        sandbox.refuses(&format!("{line} days.csv"), "would overwrite");
        sandbox.refuses(&format!("{line} a.pdf"), "ends in .html");
        sandbox.refuses(&format!("{line} missing/a.html"), "missing/a.html");
    }
    sandbox.refuses("sweep dip.dsl --out a --report a", "would overwrite");
    sandbox.refuses("run dip.dsl --equity a --report a", "would overwrite");
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);
}
