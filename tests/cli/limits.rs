//! Small files that stand for huge ones get a result or a refusal, within a cap on memory.

use std::io::{Cursor, Write};
use std::process::Command;

use zip::write::SimpleFileOptions;

use crate::sandbox::{Printed, Sandbox, assert_has};

/// Runs the program with 300 MB. It must end with `status`, and say `expected`.
#[track_caller]
fn capped(sandbox: &Sandbox, line: &str, status: i32, expected: &str) {
    let program = sandbox.command(line);
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -d 300000 && exec "$@""#, "sh"]).arg(program.get_program());
    let output = command.args(program.get_args()).current_dir(sandbox.path("")).output().unwrap();
    let (code, printed) = (output.status.code(), Printed::from(output));
    assert_eq!(code, Some(status), "host {line}\n{}", printed.err);
    assert_has(&(printed.out + &printed.err), expected);
}

#[track_caller]
fn reads(content: impl AsRef<[u8]>, status: i32, expected: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("file", content);
    capped(&sandbox, "data info file", status, expected);
}

fn zip<T: AsRef<str>>(entries: impl IntoIterator<Item = (T, String)>) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let options =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        packer.start_file(name.as_ref(), options).unwrap();
        packer.write_all(content.as_bytes()).unwrap();
    }
    packer.finish().unwrap().into_inner()
}

#[test]
fn an_ods_row_that_repeats_a_million_times() {
    for columns in [5, 4_000] {
        let sheet = format!(
            r#"<table:table><table:table-row table:number-rows-repeated="1000000">
            <table:table-cell office:date-value="2024-01-02"/>
            <table:table-cell office:value="1" table:number-columns-repeated="{columns}"/>
            </table:table-row></table:table>"#
        );
        reads(zip([("content.xml", sheet)]), 2, "far more cells than it holds");
    }
}

#[test]
fn an_xlsx_file_with_millions_of_texts_or_styles() {
    let with = |name, part| zip([("xl/workbook.xml", String::new()), (name, part)]);
    reads(
        with("xl/sharedStrings.xml", "<si><t></t></si>".repeat(3 << 20)),
        1,
        "no memory for its texts",
    );
    reads(with("xl/styles.xml", "<xf/>".repeat(3 << 20)), 2, "past the limit");
}

#[test]
fn thousands_of_columns_that_are_nearly_empty() {
    let time = |row: usize| 1_700_000_000 + 60 * row;
    let object = |row| format!("{{\"t\":{},\"close\":1,\"k{}\":1}}\n", time(row), row % 4_000);
    reads((0..30_000).map(object).collect::<String>(), 2, "4002 columns");

    let names =
        |file: usize, count| (0..count).map(|at| format!(",k{file}_{at}")).collect::<String>();
    let rows = |count| (0..count).map(|row| format!("{},1\n", time(row))).collect::<String>();
    reads(format!("time,close{}\n{}", names(0, 4_000), rows(30_000)), 2, "4001 columns");

    let wide = (1..20).map(|file| {
        (
            format!("{file}.csv"),
            format!("time,close{}\n{},1{}", names(file, 200), time(file), ",9".repeat(200)),
        )
    });
    reads(
        zip(wide.chain([("0.csv".into(), format!("time,close\n{}", rows(30_000)))])),
        2,
        "3800 columns",
    );
}

#[test]
fn zstandard_that_unpacks_to_gigabytes() {
    // A frame with no stated size, and then blocks that each repeat one byte 128 K times.
    let block =
        |is_last: u32, byte| [&(1 << 20 | 2 | is_last).to_le_bytes()[..3], &[byte]].concat();
    let start = b"\x28\xb5\x2f\xfd\x00\x38".to_vec();
    let blocks = [block(0, b' ').repeat(100), block(0, b'\n')].concat().repeat(1_000);
    reads([start, blocks, block(1, b' ')].concat(), 2, "over 250 times its size");
}

#[test]
fn columnar_files_and_old_workbooks() {
    for (name, status, expected) in [
        ("zeros.feather", 2, "over 250 times its size"),
        ("zeros.parquet", 2, "over 250 times its size"),
        // Each of 1,000 rows has the same megabyte of text.
        ("long_text.parquet", 0, "1,000"),
        ("far_cell.xls", 2, "far more cells than it holds"),
    ] {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/tests/fixtures/swollen");
        reads(std::fs::read(format!("{folder}/{name}")).unwrap(), status, expected);
    }
}

#[test]
fn parquet_with_a_column_for_each_of_many_rows() {
    let sandbox = Sandbox::new();
    let line = |rows| {
        format!("indicator close+n --range n=1:{rows}:1 --bars 100 --threads 1 --out g.parquet")
    };
    capped(&sandbox, &line(100_000), 2, "100001 columns are past the limit");
    assert!(!sandbox.path("g.parquet").exists());
    capped(&sandbox, &line(10_000), 0, "Wrote 10,000 series");
}
