//! Parquet and Feather as pyarrow writes them, and workbooks as openpyxl does.

use crate::common::*;

/// Zstandard, with a date, a decimal, a string, a dictionary and both floats.
pub const PARQUET: &[u8] = include_bytes!("../fixtures/types.parquet");
/// LZ4, with nanoseconds in a zone.
pub const FEATHER: &[u8] = include_bytes!("../fixtures/zoned.feather");
/// A sheet of notes, then a table with a title and an empty first column.
pub const TITLED: &[u8] = include_bytes!("../fixtures/titled.xlsx");
/// Counted from 1904, with the time of day in a column of its own.
const TWO_SHEETS: &[u8] = include_bytes!("../fixtures/two_sheets.xlsx");
/// By pandas, with periods as the index.
const PERIODS: &[u8] = include_bytes!("../fixtures/periods.parquet");
/// By odfpy: a sheet of notes, then a table that starts at B3.
pub const ODS: &[u8] = include_bytes!("../fixtures/two_sheets.ods");
/// By xlwt.
pub const XLS: &[u8] = include_bytes!("../fixtures/old.xls");

#[test]
fn each_gives_the_clean_bars() {
    all_clean([PARQUET, FEATHER, TITLED, &gzip(PARQUET), &zip(&[("a.xlsx", TITLED)])], "");
    all_clean([PERIODS, ODS, XLS], "");
    all_clean([ODS], "--sheet p&l");
}

#[test]
fn zstandard_is_unpacked_frame_by_frame() {
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 0).unwrap();
    let skipped = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
    all_clean([pack(CLEAN), [skipped, pack(&CLEAN[..40]), pack(&CLEAN[40..])].concat()], "");
    refuses(&pack(CLEAN)[..50], "", &["damaged or cut short"]);
}

#[test]
fn an_ods_file_says_how_often_its_cells_and_rows_repeat() {
    let cell = |text: &str| format!("<table:table-cell>{text}</table:table-cell>");
    let names = ["date", "open", "high", "low", "clo<text:span>se</text:span>", "volume"];
    let comment = "<office:annotation><text:p>high</text:p></office:annotation>";
    let names = names.map(|name| cell(&format!("{comment}<text:p>{name}</text:p>"))).concat();
    let row = |day, price: i32| {
        format!(
            r#"<table:table-row><table:table-cell office:date-value="2024-01-{day}"/>
            <table:table-cell office:value="{price}" table:number-columns-repeated="5"/>
            <table:table-cell table:number-columns-repeated="16000"/></table:table-row>"#
        )
    };
    let blank = r#"<table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>"#;
    let file = |price| {
        let rows = format!(
            "<table:table-row>{names}</table:table-row>{}{blank}{}",
            row(15, 7),
            row(16, price)
        );
        zip(&[("content.xml", format!("<table:table>{rows}{blank}</table:table>").as_bytes())])
    };
    assert_has(&lines(&load(file(8), "").bars), "2024-01-15,7,7,7,7,7\n2024-01-16,8,8,8,8,8\n");
    refuses(file(-8), "", &["row 1000003"]);
}

#[test]
fn several_sheets_need_sheet() {
    refuses(TWO_SHEETS, "", &["`AAA`, `BBB`", "--sheet"]);
    all_clean([TWO_SHEETS], "--sheet aaa");
    let days = load(TWO_SHEETS, "--symbol BBB");
    assert_eq!(times(&days.bars)[0], "2024-01-15T00:00:00Z");
    assert!(days.report.columns.iter().any(|(part, _)| *part == "clock"));
    refuses(TWO_SHEETS, "--sheet 3", &["no sheet `3`"]);
}

#[test]
fn a_file_cut_short_is_refused() {
    for file in [PARQUET, FEATHER, TITLED, ODS, XLS] {
        refuses(&file[..file.len() / 2], "", &["damaged or cut short"]);
    }
}
