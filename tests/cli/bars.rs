//! `host data info`, `host data convert`, the reader's flags, and Parquet as a result.

use serde_json::json;

use crate::sandbox::{FIVE_DAYS, Sandbox, assert_has, column};

const GERMAN: &str = "\
Datum;Erster;Hoch;Tief;Schluss;Volumen;=Zins
05.02.2024;1.010,5;1.020;1.005;1.015,25;300;
02.02.2024;-;-;-;-;-;3,75
01.02.2024;1.000;1.012,5;995;1.010,5;1.200;3,5
";

#[test]
fn a_split_is_no_loss_and_the_printed_close_is_an_input() {
    let sandbox = Sandbox::new();
    let closes = ["100,50", "100,50", "110,55", "60,60", "60,60"];
    let rows = closes.iter().zip(1..).map(|(closes, day)| format!("2024-01-0{day},{closes}\n"));
    sandbox.write("split.csv", format!("Date,Close,Adj Close\n{}", rows.collect::<String>()));
    sandbox.write("a.dsl", "input raw_close\nenter_long when raw_close > 90");
    let gain = |flags| {
        let run = sandbox.json(&format!("run a.dsl --fee 0 --slippage 0 --data {flags}"));
        (100.0 * run["metrics"]["total_return"].as_f64().unwrap()).round()
    };
    assert_eq!(
        [gain("split.csv"), gain("split.csv --no-adjust"), gain("days.csv")],
        [20.0, -40.0, 5.0]
    );
    sandbox.ok("data convert split.csv again.csv");
    assert_eq!(gain("again.csv"), 20.0);
    sandbox.refuses("run a.dsl --data days.csv --adjust", "needs an adjusted close");
}

#[test]
fn info_shows_how_the_file_was_understood() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", GERMAN);
    sandbox.refuses("data info a.csv", "--date-format dmy");
    let info = sandbox.json("data info a.csv --date-format dmy");
    assert_eq!([&info["bars"], &info["skipped"], &info["gaps"]], [2, 1, 0]);
    let first = json!({"time": "2024-02-01T00:00:00Z", "open": 1000, "high": 1012.5, "low": 995, "close": 1010.5, "volume": 1200});
    assert_eq!(info["first"], first);
    let printed = sandbox.ok("data info a.csv --date-format dmy");
    for part in ["semicolons, newest first", "close=Schluss", "day first", "comma", "bars per year"]
    {
        assert_has(&printed.out, part);
    }
    assert_has(&printed.err, "note: skipped 1 row");
}

#[test]
fn convert_keeps_every_column_through_every_format() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", GERMAN);
    sandbox.ok("data convert a.csv b.parquet --date-format dmy");
    for line in ["b.parquet c.json", "c.json d.csv", "d.csv e.csv"] {
        sandbox.ok(&format!("data convert {line}"));
    }
    let expected = "\
time,open,high,low,close,volume,'=Zins
2024-02-01T00:00:00Z,1000,1012.5,995,1010.5,1200,3.5
2024-02-05T00:00:00Z,1010.5,1020,1005,1015.25,300,
";
    assert_eq!(sandbox.read("e.csv"), expected);
    sandbox.ok("data convert days.csv f.csv --resample 2d --from 2024-01-02");
    assert_eq!(column(&sandbox.read("f.csv"), "close"), ["108", "105"]);
    sandbox.refuses("data convert days.csv days.csv", "would overwrite");
    sandbox.refuses("data convert . all.csv", "would be read with its bars");
}

#[test]
fn results_can_be_parquet() {
    let sandbox = Sandbox::new();
    // Each is read back as closes, which shows that its values and types arrived.
    let read_back = |file: &str, flags: &str| {
        sandbox.ok(&format!("data convert {file} back.csv {flags}"));
        sandbox.read("back.csv")
    };
    sandbox.ok("indicator 'sma(close, 2)' --data days.csv --out i.parquet");
    let means = read_back("i.parquet", "--columns close=2");
    assert_eq!(column(&means, "close"), ["99.5", "105.5", "106.5", "105"]);
    assert_eq!(column(&means, "time")[0], "2024-01-02T00:00:00Z");
    sandbox.ok("sweep dip.dsl --data days.csv --out s.parquet");
    let rows = read_back("s.parquet", "--columns close=floor,time=none --interval 1d");
    assert_eq!(
        [column(&rows, "close"), column(&rows, "trades")],
        [["90", "94", "98"], ["0", "0", "1"]]
    );
    sandbox.ok("run sma_cross --bars 3000 --trades t.parquet --equity e.parquet");
    sandbox.ok("run sma_cross --bars 3000 --trades t.csv");
    let trades = read_back("t.parquet", "--columns close=entry_price,time=entry_time");
    let written = sandbox.read("t.csv");
    assert_eq!(column(&trades, "time"), column(&written, "entry_time"));
    assert_eq!(column(&trades, "exit_bar"), column(&written, "exit_bar"));
}

#[test]
fn volume_is_needed_only_by_a_strategy_that_reads_it() {
    let sandbox = Sandbox::new();
    sandbox.write("quiet.csv", FIVE_DAYS.replace(",volume", "").replace(",10\n", "\n"));
    assert_eq!(sandbox.json("data info quiet.csv")["last"]["volume"], json!(null));
    sandbox.ok("run dip.dsl --data quiet.csv");
    sandbox.refuses("indicator volume --data quiet.csv", "no volume column");
    sandbox.refuses("run dip.dsl --repair", "needs --data");
}

#[test]
fn the_manual_has_every_flag() {
    let manual = include_str!("../../docs/data.md");
    for command in ["info", "convert", "fetch", "list"] {
        let help = Sandbox::new().ok(&format!("data {command} -h")).out;
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        flags
            .filter(|word| word.starts_with("--") && *word != "--timings")
            .for_each(|flag| assert_has(manual, flag));
    }
}
