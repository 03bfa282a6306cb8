//! `host data fetch` and `host data list`, against an archive of each test's own.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::archive::Fault::*;
use crate::archive::{Archive, hours};
use crate::sandbox::{Printed, Sandbox, assert_has};

const FOLDER: &str = "home/binance/v1/spot/BTCUSDT/1h";
const RUN: &str = "run dip.dsl --data BTCUSDT:1h";
const MONTHS: [&str; 4] = ["2024-11", "2024-12", "2025-01", "2025-02"];
const ALL_HOURS: u64 = (30 + 31 + 31) * 24;

/// An archive of three whole months, and the command that fetches them.
fn three_months() -> (Sandbox, Archive, String) {
    let archive = Archive::start();
    for pair in MONTHS.windows(2) {
        archive.publish("spot", pair[0], hours(pair[0], pair[1]), 110);
    }
    let line = fetch(&archive, "--from 2024-11 --to 2025-02");
    (Sandbox::new(), archive, line)
}

pub fn fetch(archive: &Archive, flags: &str) -> String {
    format!("data fetch --symbol BTCUSDT --interval 1h --base-url {} {flags}", archive.url)
}

fn spawn(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn milliseconds_and_microseconds_join_and_a_second_fetch_adds_only_what_is_new() {
    let (sandbox, archive, line) = three_months();
    sandbox.refuses("data info BTCUSDT:1h", "host data fetch --symbol BTCUSDT --interval 1h");
    sandbox.ok(&fetch(&archive, "--from 2024-11 --to 2025-01"));
    assert_eq!(archive.served(), MONTHS[..2]);
    let fetched = sandbox.json(&line);
    assert_eq!(archive.served(), ["2025-01"]);
    assert_eq!([&fetched["downloaded"], &fetched["cached"], &fetched["gaps"]], [1, 2, 0]);
    let requests = archive.requests();
    sandbox.ok(&line);
    assert_eq!(archive.requests(), requests);

    let info = sandbox.json("data info BTCUSDT:1h");
    assert_eq!([&info["bars"], &info["gaps"]], [ALL_HOURS, 0]);
    let last = json!({"time": "2025-01-31T23:00:00Z", "open": 100, "high": 200, "low": 50, "close": 110, "volume": 2.5});
    assert_eq!((&info["last"], &info["other_columns"][1]), (&last, &json!("trades")));
    assert_eq!(sandbox.json("run dip.dsl --data btcusdt:1h --resample 1d")["bars"], 92);
    assert_eq!(sandbox.json("data list")["series"][0]["bars"], ALL_HOURS);
    assert_eq!(sandbox.json(&format!("data info {FOLDER}"))["bars"], ALL_HOURS);
}

#[test]
fn days_fill_in_for_months_and_what_remains_is_reported() {
    let (sandbox, archive) = (Sandbox::new(), Archive::start());
    let lacking = hours("2024-01-10", "2024-01-12");
    archive.publish(
        "spot",
        "2024-01",
        hours("2024-01", "2024-02").filter(|hour| !lacking.contains(hour)),
        110,
    );
    archive.publish("spot", "2024-01-10", hours("2024-01-10", "2024-01-11"), 120);
    archive.publish("spot", "2024-02-01", hours("2024-02-01", "2024-02-02"), 130);
    archive.publish("spot", "2024-02-02", hours("2024-02-02", "2024-02-03"), 130);
    let printed = sandbox.ok(&fetch(&archive, "--from 2022-01 --to 2024-03"));
    assert_has(&printed.out, "24 bars between 2024-01-10T23:00:00Z and 2024-01-12T00:00:00Z");
    assert_has(&printed.err, "no bars from 2022-01-01T00:00:00Z until 2024-01-01T00:00:00Z");
    assert_has(&printed.err, "no bars after 2024-02-02T23:00:00Z");
    assert!(archive.requests() < 200, "the months before the listing were not asked for by day");
    assert_eq!(sandbox.json("data info BTCUSDT:1h")["bars"], 32 * 24);

    archive.publish("spot", "2024-02", hours("2024-02", "2024-03"), 130);
    sandbox.ok(&fetch(&archive, "--to 2024-03"));
    assert_eq!(sandbox.json("data info BTCUSDT:1h")["bars"], 59 * 24);
}

#[test]
fn futures_have_a_header_and_a_name_of_their_own() {
    let (sandbox, archive) = (Sandbox::new(), Archive::start());
    archive.publish("futures/um", "2025-01", hours("2025-01", "2025-02"), 110);
    sandbox.refuses(
        &fetch(&archive, "--from 2025-01 --to 2025-02"),
        "check the symbol, the dates and --market",
    );
    sandbox.ok(&fetch(&archive, "--from 2025-01 --to 2025-02 --market um"));
    assert_eq!(sandbox.json("data info BTCUSDT:1h:um")["first"]["time"], "2025-01-01T00:00:00Z");
    sandbox.refuses("data info BTCUSDT:1h", "or use BTCUSDT:1h:um");
}

#[test]
fn passing_faults_are_tried_again() {
    let (sandbox, archive, line) = three_months();
    archive.fail("2024-11.zip", &[Status(503), Status(429)]);
    archive.fail("2024-11.zip.CHECKSUM", &[Status(500)]);
    archive.fail("2024-12.zip", &[Cut]);
    archive.fail("2025-01.zip", &[Garble]);
    assert_eq!(sandbox.json(&line)["bars"], ALL_HOURS);
    assert_eq!(archive.served(), ["2024-11", "2024-12", "2024-12+", "2025-01", "2025-01"]);
}

#[test]
fn lasting_faults_keep_the_rest_and_never_reach_the_cache() {
    for (file, fault, cause) in [
        ("2024-12.zip", Garble, "does not match its checksum"),
        ("2024-12.zip", Status(502), "502"),
        ("2024-12.zip", Status(403), "403"),
        ("2024-12.zip.CHECKSUM", Status(404), "no checksum"),
    ] {
        let (sandbox, archive, line) = three_months();
        archive.fail(file, &[fault; 2]);
        let printed = sandbox.ends(1, &format!("{line} --retries 1"));
        assert_has(printed.err.split("error:").last().unwrap(), cause);
        assert_eq!(sandbox.json("data info BTCUSDT:1h")["bars"], ALL_HOURS - 31 * 24);
        sandbox.refuses(RUN, "the bars from 2024-12-01T00:00:00Z until 2025-01-01T00:00:00Z");
        archive.fail(file, &[]);
        assert_eq!(sandbox.json(&line)["downloaded"], 1);
        sandbox.ok(RUN);
    }
}

#[test]
fn a_hole_is_not_traded_across_until_it_is_filled_or_accepted() {
    let (sandbox, archive, _) = three_months();
    sandbox.ok(&fetch(&archive, "--from 2024-11 --to 2024-12"));
    let printed = sandbox.ok(&fetch(&archive, "--from 2025-01 --to 2025-02"));
    assert_has(&printed.err, "--from 2024-12-01 --to 2025-01-01` gets them");
    for command in ["run", "sweep", "run --resample 1w"] {
        sandbox.refuses(&RUN.replace("run", command), "accept it with --repair");
    }
    for flags in ["--to 2024-12", "--from 2025-01", "--repair"] {
        sandbox.ok(&format!("{RUN} {flags}"));
    }
    sandbox.ok(&fetch(&archive, "--from 2024-12-01 --to 2025-01-01"));
    assert_eq!(sandbox.json(RUN)["bars"], ALL_HOURS);
}

#[test]
fn a_gap_of_the_archives_own_is_no_hole_but_a_day_that_failed_is() {
    let (sandbox, archive, line) = three_months();
    let lacking = hours("2024-12-10", "2024-12-12");
    let kept = hours("2024-12", "2025-01").filter(|hour| !lacking.contains(hour));
    archive.publish("spot", "2024-12", kept, 110);
    archive.fail("2024-12-11.zip", &[Status(403)]);
    sandbox.ends(1, &line);
    sandbox.refuses(RUN, "--from 2024-12-11 --to 2024-12-12");
    sandbox.ok(&line);
    assert_eq!(sandbox.json(RUN)["bars"], ALL_HOURS - 48);

    // Months with no file at all, of which only the first and the last day are asked for.
    archive.publish("spot", "2024-05", hours("2024-05", "2024-06"), 110);
    sandbox.ok(&fetch(&archive, "--from 2024-05 --to 2025-02"));
    sandbox.ok(RUN);
}

#[test]
fn days_stand_in_for_a_month_whose_file_is_bad() {
    for (fault, first_day) in [(Garble, 1), (Status(500), 1), (Garble, 10)] {
        let (sandbox, archive, line) = three_months();
        archive.fail("2024-11.zip", &[fault; 9]);
        for day in (first_day..=30).map(|day| format!("2024-11-{day:02}")) {
            let start = hours(&day, &day).start;
            archive.publish("spot", &day, start..start + 24, 110);
        }
        for _ in 0..2 {
            sandbox.ok(&format!("{line} --retries 0"));
        }
        assert_eq!(sandbox.json(RUN)["bars"], ALL_HOURS - 24 * (first_day - 1));
    }
}

#[test]
fn a_delisted_contract_ends_where_trading_did() {
    let (sandbox, archive) = (Sandbox::new(), Archive::start());
    let traded = hours("2024-11", "2024-11-11");
    // One hour with no trade does not end it, and a wick to a hundredth is the exchange's own.
    let bar = |hour| match hour - traded.start {
        5 | 240.. => "104,104,104,104,0".into(),
        9 => "100,110,1,105,2".into(),
        _ => "100,110,95,105,2".into(),
    };
    for pair in MONTHS[..3].windows(2) {
        archive.publish_with("futures/um", pair[0], hours(pair[0], pair[1]), bar);
    }
    let printed = sandbox.ok(&fetch(&archive, "--from 2024-11 --to 2025-01 --market um --json"));
    assert_has(&printed.err, "trading ended at 2024-11-10T23:00:00Z");
    assert_eq!(printed.json()["bars"], 240);
    let info = sandbox.json("data info BTCUSDT:1h:um");
    assert_eq!((&info["bars"], &info["last"]["close"]), (&json!(240), &json!(105)));
}

#[test]
fn a_symbol_need_not_be_ascii() {
    let (sandbox, mut archive) = (Sandbox::new(), Archive::start());
    archive.symbol = "%E5%B8%81%E5%AE%89USDT";
    archive.publish("spot", "2025-01", hours("2025-01", "2025-02"), 110);
    sandbox.ok(&fetch(&archive, "--from 2025-01 --to 2025-02").replace("BTCUSDT", "币安usdt"));
    assert_eq!(sandbox.json("data info 币安USDT:1h")["bars"], 31 * 24);
    assert_eq!(sandbox.json("data list")["series"][0]["name"], "币安USDT:1h");
}

#[test]
fn a_killed_fetch_goes_on_where_it_stopped() {
    let (sandbox, archive, line) = three_months();
    archive.fail("2024-12.zip", &[Stall]);
    let mut child = spawn(&sandbox, &format!("{line} --jobs 1"));
    archive.wait_for_stall();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(archive.served(), MONTHS[..2]);
    // What a kill in the middle of a write leaves.
    let draft = format!("{FOLDER}/.warpsweep-x.part");
    sandbox.write(&draft, "PAR1");
    assert_eq!(sandbox.json("data info BTCUSDT:1h")["bars"], 30 * 24);

    assert_eq!(sandbox.json(&line)["bars"], ALL_HOURS);
    assert_eq!(archive.served(), MONTHS[1..3]);
    assert!(!sandbox.path(&draft).exists());
}

#[test]
fn of_two_fetches_at_once_the_second_waits_and_downloads_nothing() {
    let (sandbox, archive, line) = three_months();
    archive.fail("2024-12.zip", &[Stall]);
    let first = spawn(&sandbox, &line);
    archive.wait_for_stall();
    let mut second = spawn(&sandbox, &format!("{line} --json"));
    let said = BufReader::new(second.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_has(&said, "waiting for another fetch");
    archive.release();
    assert!(first.wait_with_output().unwrap().status.success());
    let second = Printed::from(second.wait_with_output().unwrap()).json();
    assert_eq!([&second["downloaded"], &second["bars"]], [0, ALL_HOURS]);
    assert_eq!(archive.served(), MONTHS[..3]);
}

#[test]
fn a_damaged_or_misplaced_file_is_refused_and_then_replaced() {
    let (sandbox, _archive, line) = three_months();
    sandbox.ok(&line);
    let path = |month| sandbox.path(&format!("{FOLDER}/{month}.parquet"));
    let sound = fs::read(path("2024-12")).unwrap();
    let mut other_price = sound.clone();
    let close = sound.windows(4).position(|bytes| bytes == 110_f32.to_le_bytes()).unwrap();
    other_price[close] ^= 1;
    for damaged in
        [other_price, sound[..sound.len() / 2].into(), fs::read(path("2024-11")).unwrap()]
    {
        fs::write(path("2024-12"), damaged).unwrap();
        sandbox.refuses("data info BTCUSDT:1h", "2024-12.parquet is damaged");
        assert_has(&sandbox.ok("data list").err, "is damaged");
        assert_eq!(sandbox.json(&line)["downloaded"], 1);
        assert_eq!(fs::read(path("2024-12")).unwrap(), sound);
    }
}

#[test]
fn refresh_takes_the_files_that_were_replaced() {
    let (sandbox, archive, line) = three_months();
    sandbox.ok(&line);
    archive.publish("spot", "2025-01", hours("2025-01", "2025-02"), 111);
    assert_eq!(sandbox.json(&format!("{line} --refresh"))["downloaded"], 1);
    assert_eq!(sandbox.json("data info BTCUSDT:1h")["last"]["close"], 111);
}

#[test]
fn a_wrong_request_is_refused_before_any_download() {
    let (sandbox, archive, line) = three_months();
    sandbox.refuses(&line.replace("BTCUSDT", "../x?y"), "expected a symbol");
    sandbox.refuses(&line.replace("1h", "7m"), "no bars of 7m");
    sandbox.refuses(&line.replace("2025-02", "2024-11"), "--to is exclusive");
    sandbox.refuses(&line.replace("http:", "ftp:"), "expected a base URL");
    sandbox.refuses(&fetch(&archive, ""), "--from 2024-01");
    assert_eq!(archive.requests(), 0);
}
