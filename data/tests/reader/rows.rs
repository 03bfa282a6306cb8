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
fn faults_name_their_line_and_repair_drops_them() {
    for (row, fault) in [
        ("2024-01-18,1192,1199,-1,1195,10", "`low` is negative"),
        ("2024-01-18,1192,1190,1199,1195,10", "the high 1190 is below the low 1199"),
        ("2024-01-18,1192,1199,1190,11x5,10", "expected a number in `close`, found `11x5`"),
        ("2024-01-18,1192,1199,1190,1195,-10", "`volume` is negative"),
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
