//! gzip, zip and folders.

use std::fs;

use warpsweep_data::read;

use crate::common::*;

/// The first two days, and the last two.
fn halves() -> [String; 2] {
    [3, 1].map(|gone| {
        CLEAN
            .lines()
            .enumerate()
            .filter(|&(at, _)| at != gone)
            .map(|(_, line)| format!("{line}\n"))
            .collect()
    })
}

#[test]
fn archives_hold_any_format_and_their_files_join() {
    let [early, late] = halves();
    let files = [
        gzip(CLEAN),
        [gzip(&CLEAN[..40]), gzip(&CLEAN[40..])].concat(),
        gzip(&crate::spellings::json()[0]),
        zip(&[
            ("b/a.csv", late.as_bytes()),
            ("b/b.csv.gz", &gzip(early)),
            ("README.md", b"1,2"),
            ("__MACOSX/._a.csv", b"\0"),
        ]),
    ];
    all_clean(&files, "");
    // With so low a limit they are too long to hold, and are unpacked a second time.
    all_clean(&files, "--max-bars 50");
}

#[test]
fn a_damaged_archive_is_refused_and_not_read_in_part() {
    for packed in [gzip(CLEAN), zip(&[("a.csv", CLEAN.as_bytes())])] {
        refuses(&packed[..packed.len() - 6], "", &["damaged or cut short"]);
    }
}

#[test]
fn an_archive_past_the_limit_is_refused_before_it_is_parsed() {
    // Parsing would stop at the first line, for its quote.
    let rows = format!("\"\n{}", "2024-01-01,1,1,1,1\n".repeat(2_000));
    refuses(gzip(&rows), "--max-bars 1000", &["limit of 1000 bars"]);
    refuses(
        zip(&[("a.csv", rows.as_bytes()), ("b.csv", rows.as_bytes())]),
        "--max-bars 3000",
        &["limit of 3000 bars"],
    );
    refuses(gzip([b'0'; 1 << 20]).repeat(20), "", &["past the limit"]);
    refuses(CLEAN, "--max-bars 2", &["limit of 2 bars"]);
    refuses((0..9).fold(CLEAN.into(), |inner: Vec<u8>, _| gzip(inner)), "", &["deep"]);
}

#[test]
fn a_folders_files_join_into_one_series() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let read = |flags| read(folder.path(), &options(flags));
    let [early, late] = halves();
    write("AAA-1.csv", &late.replace(',', ";"));
    write("AAA-2.txt", &early);
    write("notes.txt", "From my broker");
    let loaded = read("").unwrap();
    assert_eq!((lines(&loaded.bars).as_str(), loaded.report.files), (CLEAN, 2));
    assert_has(&said(&loaded), "passed over 1 file with no bars (`notes.txt`)");

    write("BBB.csv", &CLEAN.replace("1500", "7"));
    assert_has(&read("").unwrap_err().to_string(), "AAA-2.txt: line 2 and BBB.csv: line 2");
    assert_eq!(lines(&read("--symbol AAA").unwrap().bars), CLEAN);
}

#[test]
fn one_file_settles_the_dates_of_another() {
    let (unclear, clear) = (at_times(&["01/02/2024", "02/02/2024"]), at_times(&["13/02/2024"]));
    let bars = load(zip(&[("a", unclear.as_bytes()), ("b", clear.as_bytes())]), "").bars;
    assert_eq!(times(&bars)[0], "2024-02-01T00:00:00Z");
}
