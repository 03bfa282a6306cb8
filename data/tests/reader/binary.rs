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

#[test]
fn each_gives_the_clean_bars() {
    all_clean([PARQUET, FEATHER, TITLED, &gzip(PARQUET), &zip(&[("a.xlsx", TITLED)])], "");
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
    for file in [PARQUET, FEATHER, TITLED] {
        refuses(&file[..file.len() / 2], "", &["damaged or cut short"]);
    }
}
