//! Splits and dividends.

use crate::common::*;

/// Two for one on the third day.
const SPLIT: &str = "\
Date,Open,High,Low,Close,Adj Close,Volume
2024-01-02,100,104,98,102,51,10
2024-01-03,102,108,100,106,53,15
2024-01-04,52,53,50,52.5,52.5,20
2024-01-05,52,55,50,54,54,40
2024-01-08,54,55,50,51,51,30
";
const ADJUSTED: &str = "\
time,open,high,low,close,volume
2024-01-02,50,52,49,51,20
2024-01-03,51,54,50,53,30
2024-01-04,52,53,50,52.5,20
2024-01-05,52,55,50,54,40
2024-01-08,54,55,50,51,30
";

/// The header, and then these rows of [`SPLIT`].
fn rows(rows: &[usize]) -> String {
    let lines: Vec<_> = SPLIT.lines().collect();
    [0].iter().chain(rows).map(|&row| format!("{}\n", lines[row])).collect()
}

#[test]
fn the_adjusted_close_is_used_unless_that_is_turned_off() {
    for flags in ["", "--adjust"] {
        let loaded = load(SPLIT, flags);
        assert_eq!((lines(&loaded.bars).as_str(), &loaded.warnings[..]), (ADJUSTED, &[][..]));
        assert_eq!(loaded.bars.column("raw_close").unwrap(), [102.0, 106.0, 52.5, 54.0, 51.0]);
        assert_has(&said(&loaded), "--no-adjust");
    }
    let printed = load(SPLIT, "--no-adjust");
    assert_has(&lines(&printed.bars), "2024-01-02,100,104,98,102,10\n");
    assert_has(&printed.warnings[0], "106 to 52 at 2024-01-04");
    assert_has(&printed.warnings[0], "about 2 for 1");
    assert_eq!(load(SPLIT, "--resample 1w").bars.column("raw_close").unwrap(), [54.0, 51.0]);
}

#[test]
fn adjust_insists() {
    refuses(CLEAN, "--adjust", &["--adjust needs an adjusted close", "adj_close=NAME"]);
    refuses(SPLIT, "--adjust --no-adjust", &["cannot go with"]);
    let alone = "Date,Adj Close\n2024-01-02,51\n2024-01-03,53";
    assert_eq!(load(alone, "--adjust").bars.close(), [51.0, 53.0]);
}

#[test]
fn it_is_found_in_any_order_with_no_header_and_in_several_files() {
    let files = [
        rows(&[5, 4, 3, 2, 1]).into_bytes(),
        SPLIT.split_once('\n').unwrap().1.into(),
        zip(&[("a.csv", rows(&[3, 4, 5]).as_bytes()), ("b.csv", rows(&[1, 2, 3]).as_bytes())]),
    ];
    for file in files {
        assert_eq!(lines(&load(file, "").bars), ADJUSTED);
    }
}

#[test]
fn a_bar_with_none_is_scaled_like_the_side_of_the_split_that_it_is_on() {
    for (cell, absent) in [(",51,10", ",,10"), (",53,15", ",null,15"), (",52.5,20", ",0,20")] {
        for file in [SPLIT.into(), rows(&[5, 4, 3, 2, 1])] {
            assert_eq!(lines(&load(file.replace(cell, absent), "").bars), ADJUSTED);
        }
    }
}

#[test]
fn prices_are_never_adjusted_twice() {
    let converted = "time,close,Adj Close,raw_close\n2024-01-02,51,51,102\n2024-01-03,53,53,53";
    let bars = load(converted, "").bars;
    assert_eq!([bars.close(), bars.column("raw_close").unwrap()], [[51.0, 53.0], [102.0, 53.0]]);
    let mixed = "Date,Adj Open,Adj High,Adj Low,Close,Adj Close\n2024-01-02,50,52,49,102,51\n\
                 2024-01-03,51,54,50,106,53";
    assert_has(&lines(&load(mixed, "").bars), "2024-01-02,50,52,49,51,");
    assert_eq!(load(SPLIT, "--columns open=Open,close=Open").bars.close()[0], 100.0);
}

#[test]
fn what_cannot_be_adjusted_is_refused() {
    refuses(SPLIT.replace(",51,10", ",-1,10"), "", &["line 2", "above 0", "--no-adjust"]);
    refuses(SPLIT.replace(",53,15", ",0.53,15"), "", &["line 3", "wrong unit"]);
    let half = zip(&[("a.csv", SPLIT.as_bytes()), ("b.csv", CLEAN.as_bytes())]);
    refuses(&half, "", &["`a.csv` has an adjusted close and `b.csv` has none", "--no-adjust"]);
    assert_eq!(load(half, "--no-adjust").bars.len(), 8);
}

#[test]
fn the_adjusted_close_of_r_is_used_and_a_flag_is_not() {
    for header in ["date,close,adjusted", "Index,SPY.Close,SPY.Adjusted"] {
        let file = format!("{header}\n2024-01-02,10,5\n2024-01-03,12,6");
        assert_eq!(load(file, "").bars.close(), [5.0, 6.0], "{header}");
    }
    let flagged = load("date,close,adjusted\n2024-01-02,10,1\n2024-01-03,12,1", "");
    assert_eq!(flagged.bars.close(), [10.0, 12.0]);
}
