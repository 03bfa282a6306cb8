//! The bars' own clock: dates, zones, sessions, stamps, and what the times foretell.

use jiff::civil::DateTime;
use jiff::{SignedDuration, ToSpan};
use warpsweep_data::{Bars, Clock};

use crate::common::*;

const NEW_YORK: &str = "--timezone America/New_York";

/// A file of wall times, `minutes` apart for `days`, where `is_open` takes the weekday and `hhmm`.
fn market(from: &str, days: i64, minutes: i64, is_open: impl Fn(i8, i32) -> bool) -> String {
    let from: DateTime = from.parse().unwrap();
    let times =
        (0..days * 1440 / minutes).map(|bar| from + SignedDuration::from_mins(bar * minutes));
    let open = times.filter(|time| {
        let clock = 100 * i32::from(time.hour()) + i32::from(time.minute());
        is_open(time.weekday().to_monday_one_offset(), clock)
    });
    let rows = open.zip(1..).map(|(time, close)| format!("{time},{close},1\n"));
    rows.fold("time,close,volume\n".into(), |all, row| all + &row)
}

fn stock(weekday: i8, clock: i32) -> bool {
    weekday <= 5 && (930..1600).contains(&clock)
}

/// From Sunday evening to Friday's, with an hour's pause each day.
fn future(weekday: i8, clock: i32) -> bool {
    currency(weekday, clock) && !(1700..1800).contains(&clock)
}

fn currency(weekday: i8, clock: i32) -> bool {
    weekday < 5 || (weekday == 5 && clock < 1700) || (weekday == 7 && clock >= 1700)
}

/// On the bars' own clock.
fn shown(bars: &Bars) -> Vec<String> {
    (0..bars.len()).map(|bar| bars.format_time(bar)).collect()
}

#[test]
fn daily_bars_are_the_dates_that_are_written() {
    for clock in ["", " 00:00+09:00", "T00:00:00-04:00", " 16:00", "T23:59:59.999Z", " 00:00 JST"] {
        let file = at_times(
            &[3, 4, 5].map(|day| format!("2024-06-0{day}{clock}")).each_ref().map(|it| &it[..]),
        );
        for flags in ["", NEW_YORK, "--stamps end --session 09:30-16:00"] {
            let bars = load(&file, flags).bars;
            assert_eq!(times(&bars)[0], "2024-06-03T00:00:00Z", "{clock} {flags}");
            assert_eq!(shown(&bars)[0], "2024-06-03");
            let zone = "America/Los_Angeles".parse().ok();
            assert_eq!(bars.clock(Clock::Weekday, zone.as_ref()), [1.0, 2.0, 3.0]);
            assert_eq!(bars.window("2024-06-04".parse().ok(), None).unwrap(), 1..3);
        }
    }
    let stamped =
        at_times(&["2024-06-03 00:00-04:00", "2024-06-04 00:00-04:00", "2024-06-05 00:00-04:00"]);
    let from = "2024-06-04T00:00-04:00".parse().ok();
    assert_eq!(load(stamped, "").bars.window(from, None).unwrap(), 1..3);
}

#[test]
fn a_midnight_that_the_clocks_have_moved_keeps_its_date() {
    let stamps = ["24 00:00+03:00", "25 00:00+03:00", "25 23:00+02:00", "27 00:00+02:00"];
    let stamps = stamps.map(|stamp| format!("2003-10-{stamp}"));
    let bars = load(at_times(&stamps.each_ref().map(|it| &it[..])), "").bars;
    assert_eq!(bars.clock(Clock::Day, None), [24.0, 25.0, 26.0, 27.0]);
}

#[test]
fn daily_bars_that_open_the_evening_before_in_utc_take_their_day_from_a_flag() {
    let file = at_times(&["2024-06-02T21:00Z", "2024-06-03T21:00Z", "2024-06-04T21:00Z"]);
    assert_has(&said(&load(&file, "")), "--timezone");
    refuses(format!("{file}2024-06-09T21:00Z;13\n"), "", &["--timezone", "--session"]);
    for flags in ["--timezone Europe/Athens", "--session 17:00-17:00 --timezone America/New_York"] {
        assert_eq!(shown(&load(&file, flags).bars), ["2024-06-03", "2024-06-04", "2024-06-05"]);
    }
}

#[test]
fn the_clock_is_the_one_that_the_file_gives() {
    let first = |times: &[&str], flags| shown(&load(at_times(times), flags).bars).remove(0);
    let naive = ["2024-06-03 09:30", "2024-06-03 09:31"];
    assert_eq!(first(&naive, ""), "2024-06-03T09:30:00");
    assert_eq!(first(&naive, NEW_YORK), "2024-06-03T09:30:00-04:00");
    let utc = ["2024-06-03T13:30Z", "2024-06-03T13:31Z"];
    assert_eq!(first(&utc, ""), "2024-06-03T13:30:00Z");
    assert_eq!(first(&utc, NEW_YORK), "2024-06-03T09:30:00-04:00");
    assert_eq!(
        first(&["2024-06-03 08:00+09:00", "2024-06-03 08:01+09:00"], ""),
        "2024-06-03T08:00:00+09:00"
    );

    let changing = ["2024-03-08 09:30-05:00", "2024-03-08 09:31-05:00", "2024-03-11 09:30-04:00"];
    let bars = load(at_times(&changing), "").bars;
    assert_eq!(bars.calendar().zone().unwrap().to_string(), "America/New_York");
    assert_eq!(bars.clock(Clock::Hour, None), [9.0; 3]);
    assert_eq!(bars.window("2024-03-08T09:31".parse().ok(), None).unwrap(), 1..3);

    let mixed = load(at_times(&["2024-03-08 09:30+01:00", "2024-03-08 18:31+09:00"]), "");
    assert_eq!(shown(&mixed.bars)[0], "2024-03-08T08:30:00Z");
    assert_has(&said(&mixed), "fit no one zone");
}

#[test]
fn a_zone_in_a_heading_is_applied_or_refused() {
    let file = |name: &str| format!("{name},close\n2024-07-01 12:00,1\n2024-07-01 13:00,2\n");
    for (name, flags, expected) in [
        ("Time (EET)", "", "09:00"),
        ("Time (UTC+2)", "", "10:00"),
        ("Time (CAT)", "", "10:00"),
        ("Time (ET)", "", "16:00"),
        ("Date America/Chicago", "", "17:00"),
        ("Time (EET)", "--timezone UTC", "12:00"),
        ("Time (CST)", "--timezone Asia/Shanghai", "04:00"),
        ("Gmt time", NEW_YORK, "12:00"),
    ] {
        let first = times(&load(file(name), flags).bars).remove(0);
        assert_eq!(first, format!("2024-07-01T{expected}:00Z"), "{name} {flags}");
    }
    for name in ["Time (CST)", "Time (IST)", "Time (EST)", "Time (Central)"] {
        refuses(file(name), "", &[name, "--timezone"]);
    }
    all_clean([CLEAN.replace("time", "Date (CST)")], "");
    let column = "time,close,tz\n2024-07-01 12:00,1,Asia/Tokyo\n2024-07-01 13:00,2,Asia/Tokyo\n";
    assert_eq!(times(&load(column, "").bars)[0], "2024-07-01T03:00:00Z");
}

#[test]
fn a_session_keeps_its_bars_and_starts_longer_ones_at_its_open() {
    // In UTC, across the day on which New York's clocks go forward.
    let file = market("2024-03-08", 4, 30, |weekday, _| weekday <= 5).replace(":00,", ":00Z,");
    let flags = format!("--session 09:30-16:00 {NEW_YORK} --resample 4h");
    let bars = load(&file, &flags).bars;
    let opens = ["08T14:30", "08T18:30", "11T13:30", "11T17:30"];
    assert_eq!(times(&bars), opens.map(|open| format!("2024-03-{open}:00Z")));
    assert_eq!(bars.volume().unwrap(), [8.0, 5.0, 8.0, 5.0]);

    assert_has(&said(&load(&file, "--session 09:45-16:00")), "opens inside 2 bars of 30m");
    let days = market("2024-03-04", 2, 30, stock);
    refuses(days, "--session 18:00-20:00", &["found 0", "--timezone"]);
}

#[test]
fn without_a_session_periods_count_from_the_bars_own_midnight() {
    let file = market("2024-06-03", 2, 60, |_, _| true).replace(":00,", ":00+05:30,");
    assert_eq!(shown(&load(&file, "--resample 4h").bars)[1], "2024-06-03T04:00:00+05:30");
    let days = load(&file, "--resample 1d").bars;
    assert_eq!(
        (shown(&days), days.volume().unwrap()),
        (vec!["2024-06-03".into(), "2024-06-04".into()], &[24.0; 2][..])
    );
}

#[test]
fn days_through_midnight_need_the_session_that_the_bars_show() {
    let futures = market("2024-06-02", 20, 60, future);
    for interval in ["1d", "1w"] {
        refuses(&futures, &format!("--resample {interval}"), &["--session 18:00-17:00"]);
    }
    refuses(market("2024-06-02", 6, 60, future), "--resample 1d", &["--session 18:00-17:00"]);
    refuses(market("2024-06-02", 20, 60, currency), "--resample 1d", &["--session 17:00-17:00"]);
    load(&futures, "--resample 4h");
    let with_strays = |day, clock| currency(day, clock) || (day, clock) == (7, 0);
    refuses(market("2024-06-02", 20, 60, with_strays), "--resample 1d", &["--session 17:00-17:00"]);
    let spring = load(market("2024-02-18", 48, 60, future), NEW_YORK).bars;
    let in_utc = times(&spring);
    let in_utc = at_times(&in_utc.iter().map(String::as_str).collect::<Vec<_>>());
    refuses(in_utc, "--resample 1d", &["--session 18:00-17:00 with --timezone America/New_York"]);

    let days = load(&futures, "--resample 1d --session 18:00-17:00").bars;
    assert_eq!((shown(&days)[0].as_str(), days.volume().unwrap()), ("2024-06-03", &[23.0; 15][..]));
    assert_eq!(days.bars_per_year(), 252.0);
    let hours = load(&futures, "--session 18:00-17:00").bars;
    assert_eq!(hours.clock(Clock::Weekday, None)[..24], [[1.0; 23].as_slice(), &[2.0]].concat());
    assert_eq!(hours.window("2024-06-04".parse().ok(), "2024-06-05".parse().ok()).unwrap(), 23..46);

    // A broker's clock on which the week starts at Monday's midnight leaves no doubt.
    let whole_days = market("2024-06-03", 20, 60, |weekday, _| weekday <= 5);
    assert_eq!(load(whole_days, "--resample 1d").bars.len(), 15);
}

#[test]
fn bars_that_are_stamped_at_their_end_move_to_their_start() {
    let minutes = market("2024-06-03", 1, 1, |_, clock| (931..=940).contains(&clock));
    let bars = load(&minutes, "--stamps end --resample 5m").bars;
    assert_eq!(shown(&bars), ["2024-06-03T09:30:00", "2024-06-03T09:35:00"]);
    assert_eq!(bars.close(), [5.0, 10.0]);
    assert_eq!(load(minutes.replace("time", "close_time"), "--resample 5m").bars, bars);
    assert_has(&said(&load(&minutes, "--session 09:30-09:40")), "--stamps end");

    let opens = |clocks: &[&str], flags: &str| {
        let file: String = clocks.iter().map(|clock| format!("2024-06-03 {clock},1\n")).collect();
        let bars = load(format!("time,close\n{file}"), &format!("--stamps end {flags}")).bars;
        shown(&bars).iter().map(|time| &time[11..16]).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(opens(&["13:30", "14:30", "15:30", "16:00"], ""), "12:30 13:30 14:30 15:30");
    assert_eq!(opens(&["10:00", "11:00", "12:00"], "--session 09:30-16:00"), "09:30 10:00 11:00");
    assert_eq!(opens(&["09:34:59.999", "09:39:59.999"], ""), "09:30 09:35");
}

#[test]
fn the_next_time_follows_the_pattern_of_the_last_weeks() {
    let next = |file: String, flags: &str| {
        let bars = load(file, flags).bars;
        bars.calendar().format(bars.next_time())
    };
    // The first ends on a Friday, before the clocks change.
    assert_eq!(next(market("2024-02-26", 12, 30, stock), NEW_YORK), "2024-03-11T09:30:00-04:00");
    assert_eq!(next(market("2024-02-26", 10, 30, stock), ""), "2024-03-07T09:30:00");
    assert_eq!(next(market("2024-02-26T12:00", 9, 30, stock), ""), "2024-03-06T12:00:00");
    assert_eq!(next(market("2024-06-06", 2, 30, stock), ""), "2024-06-10T09:30:00");
    assert_eq!(next(market("2024-06-02", 13, 60, future), ""), "2024-06-16T18:00:00");
    assert_eq!(next(market("2024-06-03", 12, 60, |_, _| true), ""), "2024-06-15T00:00:00");
    assert_eq!(next(market("2024-06-03", 12, 1440, |day, _| day <= 5), ""), "2024-06-17");
    assert_eq!(next(market("2024-06-03", 12, 1440, |_, _| true), ""), "2024-06-15");
    assert_eq!(next(at_times(&["2024-01", "2024-02", "2024-03"]), ""), "2024-04-01");
    let one_day = market("2024-06-03", 1, 30, stock);
    assert_eq!(next(one_day, "--session 09:30-16:00"), "2024-06-04T09:30:00");
}

#[test]
fn a_short_file_has_the_year_of_its_usual_trading_day() {
    let year = |file: String| load(file, "").bars.bars_per_year();
    assert_eq!(year(market("2024-06-03T12:00", 11, 1, stock)), 390.0 * 252.0);
    assert_eq!(year(market("2024-06-03", 1, 1, stock)), 390.0 * 252.0);
    assert_eq!(year(market("2024-06-02", 20, 60, future)), 23.0 * 252.0);
    assert_eq!(year(market("2024-06-03", 30, 1440, |day, _| day <= 5)), 252.0);
    assert_eq!(year(market("2024-06-03", 30, 1440, |_, _| true)), 365.0);
    let with_holes = market("2024-06-03", 30, 60, |day, clock| day != 2 || clock != 300);
    assert_eq!(year(with_holes), 24.0 * 365.0);

    let start = jiff::civil::date(2024, 1, 1);
    let weeks: Vec<_> = (0..5).map(|week| (start + week.weeks()).to_string()).collect();
    assert_eq!(year(at_times(&weeks.iter().map(String::as_str).collect::<Vec<_>>())), 365.0 / 7.0);
}
