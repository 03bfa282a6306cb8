//! Zones, dates, sessions and the length of a year, as a user meets them.

use approx::assert_relative_eq;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has, column, shared};

const NEW_YORK: &str = "--timezone America/New_York";
const AT_THE_OPEN: &str = "timezone \"America/New_York\"
buy when hour == 9 and minute == 30
sell when is_last(\"1d\")
";

/// Closes that count from 1, at these times.
fn closes(times: impl IntoIterator<Item = String>) -> String {
    let rows = times.into_iter().zip(1..).map(|(time, close)| format!("{time},{close}\n"));
    rows.fold("time,close\n".into(), |all, row| all + &row)
}

/// `wall.csv` has half hours from 08:00 to 17:30, on either side of a change of New York's clocks.
fn with_stock_days() -> Sandbox {
    let (sandbox, days) = (Sandbox::new(), ["07", "08", "11", "12"]);
    let day = |day| (16..36).map(move |at| format!("2024-03-{day} {:02}:{}0", at / 2, at % 2 * 3));
    sandbox.write("wall.csv", closes(days.into_iter().flat_map(day)));
    sandbox.write("open.dsl", AT_THE_OPEN);
    sandbox
}

fn entries(run: &Value) -> Vec<&str> {
    let trades = run["trades"].as_array().unwrap().iter();
    trades.map(|trade| trade["entry_time"].as_str().unwrap()).collect()
}

#[test]
fn a_strategy_in_a_zone_needs_to_know_the_files() {
    let sandbox = with_stock_days();
    for command in ["run", "sweep", "verify", "walkforward", "permute", "evolve"] {
        let out = if command == "evolve" { "--out search" } else { "" };
        sandbox.refuses(&format!("{command} open.dsl --data wall.csv {out}"), NEW_YORK);
    }
    let line = format!("run open.dsl --data wall.csv {NEW_YORK}");
    let opens = ["07T15", "08T15", "11T14", "12T14"].map(|at| format!("2024-03-{at}:00:00Z"));
    assert_eq!(entries(&sandbox.json(&line)), opens);

    let text = sandbox.ok(&format!("{line} --trades t.csv --report r.html")).out;
    assert_has(&text, "2024-03-07T08:00:00-05:00 to 2024-03-12T17:30:00-04:00");
    assert_eq!(column(&sandbox.read("t.csv"), "entry_time"), opens);
    assert_has(&sandbox.read("r.html"), "[-18000.0,-14400.0]");
    let info = sandbox.ok(&format!("data info wall.csv {NEW_YORK}")).out;
    assert_has(&info, "between 2024-03-08T17:30:00-05:00 and 2024-03-11T08:00:00-04:00");
    assert!(!info.contains(":00Z"), "{info}");
}

#[test]
fn a_session_governs_resampling_and_the_language_alike() {
    let sandbox = with_stock_days();
    let bars = format!("{NEW_YORK} --session 09:30-16:00");
    sandbox.ok(&format!("data convert wall.csv long.csv {bars} --resample 4h --to 2024-03-08"));
    let long = sandbox.read("long.csv");
    assert_eq!(column(&long, "time"), ["2024-03-07T14:30:00Z", "2024-03-07T18:30:00Z"]);
    assert_eq!(column(&long, "close"), ["11", "16"]);

    let expression = "'is_last(\"4h\") * on(\"4h\", close)'";
    sandbox.ok(&format!("indicator {expression} --data wall.csv {bars} --out i.csv"));
    let values = sandbox.read("i.csv");
    let values = values.lines().skip(1).filter_map(|line| line.rsplit(',').next()?.parse().ok());
    let ends: Vec<f32> = values.filter(|&value| value != 0.0).collect();
    assert_eq!(ends, [11.0, 16.0, 31.0, 36.0, 51.0, 56.0, 71.0, 76.0]);
    assert_eq!(sandbox.json(&format!("verify open.dsl --data wall.csv {bars}"))["agree"], true);
}

#[test]
fn minutes_stamped_at_their_end_make_whole_longer_bars() {
    let sandbox = Sandbox::new();
    sandbox.write("end.csv", closes((31..=40).map(|minute| format!("2024-06-03 09:{minute}"))));
    let printed = sandbox.ok("data convert end.csv five.csv --stamps end --resample 5m");
    assert_has(&printed.err, "written as if in UTC");
    assert_eq!(column(&sandbox.read("five.csv"), "close"), ["5", "10"]);
}

#[test]
fn a_week_of_dates_is_traded_on_monday_in_any_zone() {
    let sandbox = Sandbox::new();
    let days = [3, 4, 5, 6, 7, 10, 11, 12].map(|day| format!("2024-06-{day:02} 00:00+09:00"));
    sandbox.write("tokyo.csv", closes(days));
    sandbox.write(
        "w.dsl",
        "timezone \"America/Chicago\"\nbuy when on(\"1w\", close) and weekday == 5",
    );
    assert_eq!(entries(&sandbox.json("run w.dsl --data tokyo.csv")), ["2024-06-10T00:00:00Z"]);
}

#[test]
fn growth_goes_by_the_calendar_whatever_holes_the_file_has() {
    let (sandbox, start) = (Sandbox::new(), data::parse_time("2023-01-01").unwrap());
    let row = |day: i64| {
        let time = data::format_time(start + day * 86_400_000_000);
        format!("{time},{}\n", if day < 364 { 100 } else { 200 })
    };
    let rows: String = (-900..-880).chain(0..=364).map(row).collect();
    sandbox.write("hole.csv", format!("time,close\n{rows}"));
    sandbox.write("hold.dsl", "buy when 1");
    let run = |flags: &str| {
        let run =
            sandbox.json(&format!("run hold.dsl --data hole.csv --fee 0 --slippage 0 {flags}"));
        [&run["metrics"]["cagr"], &run["bars_per_year"]].map(|figure| figure.as_f64().unwrap())
    };
    let doubling_in = |years: f64| 2f64.powf(1.0 / years) - 1.0;
    assert_relative_eq!(
        run("--from 2023-01")[..],
        [doubling_in(364.0 / 365.0), 365.0],
        max_relative = 1e-9
    );
    assert_relative_eq!(run("")[0], doubling_in(1264.0 / 365.0), max_relative = 1e-9);
    let given = run("--from 2023-01 --bars-per-year 182");
    assert_relative_eq!(given[..], [doubling_in(2.0), 182.0], max_relative = 1e-9);
}

#[test]
fn a_session_in_utc_is_not_taken_for_the_strategys_own() {
    let sandbox = with_stock_days();
    sandbox.ok(&format!("data convert wall.csv utc.csv {NEW_YORK}"));
    let run = "run open.dsl --session 09:30-16:00 --data";
    sandbox.refuses(&format!("{run} utc.csv"), NEW_YORK);
    let [utc, wall] =
        ["utc", "wall"].map(|file| sandbox.json(&format!("{run} {file}.csv {NEW_YORK}")));
    assert_eq!(utc, wall);
    assert_ne!(sandbox.json(&format!("{run} utc.csv --timezone +00:00"))["bars"], wall["bars"]);
}

#[test]
fn a_short_file_has_a_usual_year_and_grows_by_the_calendar() {
    let sandbox = with_stock_days();
    let printed = sandbox.ok("run open.dsl --data wall.csv --timezone +00:00 --json");
    let run = printed.json();
    assert_eq!(run["bars_per_year"], 20 * 252);
    assert!(!printed.err.contains("year"), "{}", printed.err);
    let figure = |name: &str| run["buy_and_hold"][name].as_f64().unwrap();
    let years = (5.0 * 24.0 + 9.5) / (365.0 * 24.0);
    assert_relative_eq!(
        figure("cagr").ln_1p() * years,
        figure("total_return").ln_1p(),
        max_relative = 1e-9
    );
}

#[test]
fn a_year_among_the_bars_is_no_bar_number() {
    let sandbox = Sandbox::new();
    sandbox.refuses("run sma_cross --bars 3000 --from 2024", "--from 2024-01 or --from bar:2024");
    assert_eq!(sandbox.json("run sma_cross --bars 3000 --from bar:2024")["bars"], 976);
}

#[test]
fn a_search_is_resumed_only_on_its_own_clock() {
    let sandbox = Sandbox::new();
    let line = format!("{} --generations 1 --out search", crate::evolve::SMALL);
    sandbox.ok(&line);
    let changed = "the clock of the bars: UTC then, Asia/Tokyo now";
    sandbox.refuses(&format!("{line} --resume --timezone Asia/Tokyo"), changed);
}

#[test]
#[ignore = "needs the reference material"]
fn shared_futures_have_whole_days_in_the_session_that_is_proposed() {
    let (sandbox, file) = (Sandbox::new(), shared("data/markets/ES_5min.csv.gz"));
    sandbox.write("day.dsl", "buy when is_first(\"1d\")");
    sandbox.refuses(&format!("run day.dsl --data {file}"), "--session 18:00-17:00");
    sandbox.refuses(&format!("data info {file} --resample 1d"), "--session 18:00-17:00");
    let days = format!("--data {file} --resample 1d --session 18:00-17:00");
    assert_eq!(sandbox.json(&format!("run day.dsl {days}"))["bars_per_year"], 252);
    sandbox.write("weekend.dsl", "buy when weekday > 5");
    assert_eq!(sandbox.json(&format!("run weekend.dsl {days}"))["metrics"]["trades"], 0);
}
