//! Rows that are skipped, dropped, widened or refused.

use crate::common::*;

fn with(row: &str) -> String {
    format!("{CLEAN}{row}\n2024-01-19,1192,1199,1190,1195,10\n")
}

#[test]
fn missing_and_zero_prices_are_skipped_and_counted() {
    for row in [
        "2024-01-18,null,null,null,null,null",
        "2024-01-18,0,0,0,1192,0",
        "2024-01-18,0.2 Dividend",
    ] {
        let loaded = load(with(row), "");
        assert_eq!((loaded.bars.len(), loaded.report.skipped), (4, 1));
        assert_has(&said(&loaded), "skipped 1 row with a missing or zero price (line 5)");
    }
}

#[test]
fn a_bare_nan_in_json_is_a_missing_value() {
    let file = r#"[{"t":"2024-01-15","close":5,"NaN \"x":NaN},{"t":"2024-01-16","close":NaN},
        {"t":"2024-01-17","close":6,"NaN \"x":2},{"t":"2024-01-18","close":7,"NaN \"x":-Infinity},
        {"t":"2024-01-19","close":8,"NaN \"x":3}]"#;
    let bars = load(file, "").bars;
    assert_eq!(bars.close(), [5.0, 6.0, 7.0, 8.0]);
    assert_eq!(format!("{:?}", bars.column("NaN \"x").unwrap()), "[NaN, 2.0, NaN, 3.0]");
}

#[test]
fn faults_name_their_line_and_repair_drops_them() {
    for (row, fault) in [
        ("2024-01-18,1192,1199,-1,1195,10", "`low` is negative"),
        ("2024-01-18,1192,1190,1199,1195,10", "the high 1190 is below the low 1199"),
        ("2024-01-18,1192,1199,1190,11x5,10", "expected a number in `close`, found `11x5`"),
        ("2024-01-18,1192,1199,1190,1195,-10", "`volume` is negative"),
        ("2024-01-18,50,51,49,500,10", "the close 500 is more than 2% outside the range 49 to 51"),
        ("2024-01-18,1160,1199,1190,1195,10", "the open 1160 is more than 2% outside"),
        ("2024-01-18,1192,1199,11.9,1195,10", "the low 11.9 stands alone"),
        ("2024-01-18,1192,11990,1190,1195,10", "the high 11990 stands alone"),
        ("2024-01-18,11.92,1199,11.92,1195,10", "the open 11.92 stands alone"),
        ("2024-01-18,119200,119900,119000,119500,10", "the open 119200 stands alone"),
        ("2024-01-18,1,192,1199,1190,1195,10", "expected 6 cells, found 7"),
        ("2024-01-18,1199,1199,1195,10", "expected 6 cells, found fewer"),
        ("2024-02-30,1192,1199,1190,1195,10", "expected a time in `time`, found `2024-02-30`"),
        (",1192,1199,1190,1195,10", "expected a time in `time`, found nothing"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            refuses(with(row).replace('\n', end), "", &[&format!("line 5: {fault}"), "--repair"]);
        }
        let loaded = load(with(row), "--repair");
        assert_eq!((loaded.bars.len(), loaded.report.repaired), (4, 1));
        assert_has(&said(&loaded), fault);
    }
}

#[test]
fn copies_are_dropped_and_rivals_refused() {
    let loaded = load(with("2024-01-16,1205.75,1220,1201.5,1218.5,2500"), "");
    assert_eq!((loaded.bars.len(), loaded.report.duplicates), (4, 1));
    assert_has(&said(&loaded), "dropped 1 exact duplicate (line 5)");

    let rival = with("2024-01-16,1205.75,1220,1201.5,1219,2500");
    refuses(&rival, "", &["line 3 and line 5", "2024-01-16T00:00:00Z", "--repair"]);
    let loaded = load(&rival, "--repair");
    assert_eq!(loaded.bars.close(), [1205.75, 1219.0, 1192.0, 1195.0]);
    assert_has(&said(&loaded), "keeping the last");
}

#[test]
fn an_open_or_close_outside_widens_the_bar() {
    let loaded = load(with("2024-01-18,1180,1199,1190,1201,10"), "");
    assert_eq!(
        (loaded.bars.low()[3], loaded.bars.high()[3], loaded.report.widened),
        (1180.0, 1201.0, 1)
    );
    assert_has(&loaded.warnings[0], "line 5");
}

/// Minutes that close at these prices.
fn closing_at(closes: &[f32]) -> String {
    let line = |(minute, close)| format!("{},{close}\n", 1_705_276_800 + 60 * minute);
    format!("time,close\n{}", closes.iter().enumerate().map(line).collect::<String>())
}

#[test]
fn the_wrong_unit_is_found_in_a_short_run_and_at_the_ends() {
    let run = closing_at(&[501., 502., 503., 504., 5.02, 5.03, 5.01, 505., 506., 507., 508.]);
    refuses(&run, "", &["line 6", "line 7", "line 8", "wrong unit"]);
    assert_eq!(
        load(run, "--repair").bars.close(),
        [501., 502., 503., 504., 505., 506., 507., 508.]
    );
    refuses(closing_at(&[501., 502., 503., 5.04]), "", &["line 5"]);
    refuses(CLEAN.replace(",1195,", ",119.5,"), "", &["line 2: the low 119.5"]);
}

#[test]
fn a_share_at_its_last_tick_may_trade_at_a_tenth_of_it() {
    let closes = [1e-4, 1e-4, 1e-4, 1e-5, 1e-4, 1e-4, 1e-4];
    assert_eq!(load(closing_at(&closes), "").bars.close(), closes);
    refuses(closing_at(&closes.map(|close| close * 1.23)), "", &["wrong unit"]);
}

#[test]
fn a_split_a_crash_and_a_deep_wick_are_real() {
    for closes in [
        [500., 501., 502., 50., 51., 52.],
        [5., 5., 5., 500., 501., 502.],
        [9., 9., 9., 9., 9., 0.9],
    ] {
        assert_eq!(load(closing_at(&closes), "").bars.close(), closes);
    }
    let wild = load(closing_at(&[900., 800., 700., 70., 500., 450., 400.]), "").bars;
    assert_eq!(wild.close()[3], 70.0);
    let wick = load(with("2024-01-18,1192,1199,40,1195,10"), "");
    assert_eq!(wick.bars.low()[3], 40.0);
    assert_has(&wick.warnings[0], "line 5: the low 40 stands alone");
}

#[test]
fn repair_is_not_offered_where_it_would_spoil_the_series() {
    let unoffered = |file: &[u8], flags, expected| {
        let error = warpsweep_data::read_bytes(file, &options(flags)).unwrap_err().to_string();
        assert_has(&error, expected);
        assert!(!error.contains("--repair"), "{error}");
    };
    unoffered(closing_at(&[18., -37., 10., 13.]).as_bytes(), "", "needs prices above 0");
    let back_adjusted = closing_at(&(-20..40).map(|close| close as f32).collect::<Vec<_>>());
    unoffered(back_adjusted.replace(",-", ",x").as_bytes(), "", "20 of 60 rows are faulty");
    let [one, other] = [[50., 51., 52., 53.], [80., 81., 82., 83.]].map(|it| closing_at(&it));
    let funds = zip(&[("A.csv", one.as_bytes()), ("B.csv", other.as_bytes())]);
    for flags in ["", "--repair"] {
        unoffered(back_adjusted.as_bytes(), flags, "needs prices above 0");
        unoffered(&funds, flags, "`A.csv` and `B.csv` are different series");
        unoffered(format!("{one}{other}").as_bytes(), flags, "several symbols");
    }
}

#[test]
fn bars_cannot_be_lost_to_a_cut_a_quote_or_a_second_header() {
    refuses(format!("{CLEAN}2024-01-18,1192,1199,1190,11"), "", &["line 5", "cut short"]);
    refuses(with("2024-01-18,\"1192,1199,1190,1195,10"), "", &["line 5", "quote"]);
    refuses(with("time,close,high,low,open,volume"), "", &["line 5", "another order"]);
    refuses(with("2024-01-18;1192;1199;1190;1195;10"), "", &["line 5"]);
    refuses(CLEAN.replace("2024-01-15", "2024-01-45"), "", &["line 2"]);
}

#[test]
fn closes_alone_give_flat_bars() {
    let loaded = load("DATE,SP500\n2024-01-02,4742.83\n2024-01-03,.\n2024-01-04,4688.68", "");
    let bars = &loaded.bars;
    assert_eq!([bars.open(), bars.high(), bars.low(), bars.close()], [[4742.83, 4688.68]; 4]);
    assert_eq!(bars.volume(), None);
    assert_has(&said(&loaded), "flat");
    let beside = load("date,close,max_size\n2024-01-02,5,900\n2024-01-03,6,900", "").bars;
    assert_eq!(beside.high(), [5.0, 6.0]);
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    refuses(with("2024-01-18,1192,1199,1190,\x1b[2J,10"), "", &["found ` [2J`"]);
}
