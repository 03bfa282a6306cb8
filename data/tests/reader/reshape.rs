//! `--resample` and the other columns.

use crate::common::*;

const HOURS: &str = "\
time,open,high,low,close,volume,trades,rsi
2024-01-07 22:00,10,12,9,11,1,100,
2024-01-07 23:00,11,15,10,12,2,200,40
2024-01-08 00:00,12,13,8,9,4,300,45
2024-01-08 01:00,9,10,9,10,8,400,
2024-02-01 05:00,10,11,10,11,16,500,
";

#[test]
fn longer_bars_merge_every_column() {
    let weeks = load(HOURS, "--resample 1w").bars;
    assert_has(
        &lines(&weeks),
        "2024-01-01,10,15,9,12,3\n2024-01-08,12,13,8,10,12\n2024-01-29,10,11,10,11,16",
    );
    assert_eq!(weeks.column("trades").unwrap(), [300.0, 700.0, 500.0]);
    assert_eq!(format!("{:?}", weeks.column("rsi").unwrap()), "[40.0, 45.0, NaN]");
    assert_has(
        &lines(&load(HOURS, "--resample 1mo").bars),
        "2024-01-01,10,15,8,10,15\n2024-02-01,",
    );
}

#[test]
fn days_are_those_of_the_zone() {
    let days = load(HOURS, "--resample 1d --timezone Europe/Berlin").bars;
    assert_eq!(
        times(&days),
        ["2024-01-07T00:00:00Z", "2024-01-08T00:00:00Z", "2024-02-01T00:00:00Z"]
    );
    assert_eq!(days.volume().unwrap(), [3.0, 12.0, 16.0]);
}

#[test]
fn an_interval_that_does_not_fit_is_refused_or_warned_of() {
    refuses(HOURS, "--resample 5m", &["shorter"]);
    refuses(HOURS, "--resample 1y", &["one bar"]);
    assert_has(&load(HOURS, "--resample 90m").warnings[0], "do not fit evenly");
}
