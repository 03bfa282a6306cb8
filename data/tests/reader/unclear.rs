//! What a file leaves open is refused with the flag that decides, and that flag then works.

use crate::common::*;

#[test]
fn day_or_month_first_is_settled_by_the_whole_column() {
    let first =
        |dates: &[&str], flags| times(&load(at_times(dates), flags).bars)[0][..10].to_owned();
    assert_eq!(first(&["01/02/2024", "02/02/2024", "13/02/2024"], ""), "2024-02-01");
    assert_eq!(first(&["11/01/2024", "12/01/2024", "01/02/2024"], ""), "2024-01-11");
    assert_eq!(first(&["11/01/2023", "12/01/2023", "01/01/2024"], ""), "2023-11-01");
    assert_eq!(first(&["30/12/99", "31/12/99", "03/01/00"], ""), "1999-12-30");

    let either = ["01/02/2024", "02/02/2024", "03/02/2024"];
    refuses(at_times(&either), "", &["line 2", "`01/02/2024`", "--date-format dmy"]);
    assert_eq!(first(&either, "--date-format dmy"), "2024-02-01");
    assert_eq!(first(&either, "--date-format %m/%d/%Y"), "2024-01-02");
    refuses(at_times(&["Jan-24", "Feb-24"]), "", &["`Jan-24`", "--date-format"]);
    assert_eq!(first(&["Mar-24", "Apr-24"], "--date-format %b-%y"), "2024-03-01");
    refuses(at_times(&["13/01/2024", "01/14/2024"]), "", &["line 2", "line 3", "one way"]);
}

#[test]
fn a_mark_that_reads_both_ways_needs_decimal() {
    let file = "Datum;Schluss\n2024-01-01;1.234\n2024-01-02;1.250";
    refuses(file, "", &["line 2", "`1.234`", "--decimal"]);
    assert_eq!(load(file, "--decimal point").bars.close(), [1.234, 1.25]);
    assert_eq!(load(file, "--decimal comma").bars.close(), [1234.0, 1250.0]);
    assert_eq!(load(format!("{file}\n2024-01-03;987"), "").bars.close(), [1234.0, 1250.0, 987.0]);
    refuses("date;close\n2024-01-01;1.5\n2024-01-02;1,5", "", &["line 2", "line 3", "--decimal"]);
}

#[test]
fn unknown_or_rival_names_need_columns() {
    let unknown = CLEAN.replace("high", "top");
    refuses(&unknown, "", &["`top`", "--columns high=NAME"]);
    all_clean([&unknown], "--columns high=top");
    all_clean([&unknown], "--columns high=3");
    all_clean(
        [CLEAN.replace("open,high,low,close", "a,b,c,d")],
        "--columns time,open,high,low,close,volume",
    );
    refuses(CLEAN, "--columns close=Last", &["`Last`", "`open`"]);

    let foreign = CLEAN.replace("open,high,low", "x,y,z");
    refuses(&foreign, "", &["--columns open=NAME"]);
    all_clean([&foreign], "--columns open=x,high=y,low=z");
    refuses("2024-01-02,10,5,12,5,9,5,11,5\n2024-01-03,11,5,13,5,10,5,12,25", "", &["--columns"]);

    let quotes = "time,BidClose,AskClose\n2024-01-01,1.1,1.2\n2024-01-02,1.3,1.4";
    refuses(quotes, "", &["`BidClose`, `AskClose`", "--columns close=2"]);
    assert_eq!(load(quotes, "--columns close=AskClose").bars.close(), [1.2, 1.4]);
}

#[test]
fn with_no_header_a_close_before_the_open_is_not_taken_for_it() {
    let closes = [10, 14, 11, 17, 12, 18, 13];
    let line = |day: usize| format!("2024-01-0{day},{},20,9,{}\n", closes[day], closes[day - 1]);
    let file: String = (1..7).map(line).collect();
    refuses(&file, "", &["close seems to come before the open", "--columns"]);
    assert_eq!(load(&file, "--columns time,close,high,low,open").bars.open()[0], 10.0);
}

#[test]
fn no_times_need_an_interval() {
    refuses("close\n1,5\n2,5", "", &["--interval"]);
    let bars = load("close\n1,5\n2,5", "--interval 1mo").bars;
    assert_eq!(bars.close(), [1.5, 2.5]);
    assert_eq!(times(&bars), ["2000-01-01T00:00:00Z", "2000-02-01T00:00:00Z"]);
    let like_serials = "42000,42100,41900,42050\n42050,42200,42000,42150";
    assert_eq!(load(like_serials, "--interval 1h").bars.close(), [42_050.0, 42_150.0]);
}

#[test]
fn several_symbols_need_symbol() {
    for file in [
        "date,ticker,close\n2024-01-01,AAA,1\n2024-01-01,BBB,5\n2024-01-02,AAA,1.1\n2024-01-02,BBB,6",
        "Price,Close,Close\nTicker,AAA,BBB\nDate,,\n2024-01-01,1,5\n2024-01-02,1.1,6",
        "Date,AAA,BBB\n2024-01-01,1,5\n2024-01-02,1.1,6",
        r#"{"AAA":[{"t":"2024-01-01","c":1},{"t":"2024-01-02","c":1.1}],
            "BBB":[{"t":"2024-01-01","c":5},{"t":"2024-01-02","c":6}]}"#,
    ] {
        refuses(file, "", &["AAA", "BBB", "--symbol"]);
        let loaded = load(file, "--symbol bbb");
        assert_eq!((loaded.bars.close(), &loaded.warnings[..]), (&[5.0, 6.0][..], &[][..]));
        refuses(file, "--symbol CCC", &["AAA"]);
    }
}

#[test]
fn wall_clock_times_follow_timezone_through_the_repeated_hour() {
    let night =
        at_times(&["2024-11-03 00:00", "2024-11-03 01:00", "2024-11-03 01:00", "2024-11-03 02:00"]);
    refuses(&night, "", &["line 3 and line 4", "--timezone"]);
    let bars = load(&night, "--timezone America/New_York").bars;
    assert_eq!(times(&bars), [4, 5, 6, 7].map(|hour| format!("2024-11-03T0{hour}:00:00Z")));
    let skipped = at_times(&["2024-03-10 01:30", "2024-03-10 02:30"]);
    refuses(skipped, "--timezone America/New_York", &["line 3", "skipped"]);
    refuses(
        at_times(&["2024-01-02 09:30 CST", "2024-01-02 09:31 CST"]),
        "",
        &["`CST`", "--timezone"],
    );
}

#[test]
fn what_is_not_bars_is_named() {
    refuses("", "", &["empty"]);
    refuses("time,open,high,low,close\n", "", &["no row has a time or a number"]);
    refuses("\"time,open,high,low,close\"\n\"2024-01-02,1,2,1,2\"", "", &["all one cell"]);
    refuses("<!DOCTYPE html><html>", "", &["web page"]);
    refuses(b"7z\xbc\xaf\x27\x1c", "", &["7-Zip"]);
    refuses(b"\x01\x02\0\0\x03", "", &["binary"]);
    refuses("[[1,2],]", "", &["not valid JSON", "line 1"]);
    refuses(r#"{"error":"rate limit"}"#, "", &["rate limit"]);
    refuses(at_times(&["1.70407E+12", "1.70408E+12"]), "", &["lost digits"]);
}
