//! Rows as CSV.

use super::{Cell, Column, shortest};

pub fn header(out: &mut Vec<u8>, columns: &[Column]) {
    lines(out, [columns.iter().map(|column| Cell::Text(&column.name))]);
}

pub fn lines<'a>(out: &mut Vec<u8>, lines: impl IntoIterator<Item: IntoIterator<Item = Cell<'a>>>) {
    let (mut writer, mut record) = (csv::Writer::from_writer(out), csv::ByteRecord::new());
    for cells in lines {
        record.clear();
        cells.into_iter().for_each(|cell| push(&mut record, cell));
        writer.write_byte_record(&record).expect("lines of one length fit in memory");
    }
}

fn push(record: &mut csv::ByteRecord, cell: Cell) {
    let mut field = |text: &str| record.push_field(text.as_bytes());
    match cell {
        Cell::Absent => field(""),
        Cell::F32(value) => field(shortest(&mut zmij::Buffer::new(), value)),
        Cell::F64(value) => field(shortest(&mut zmij::Buffer::new(), value)),
        Cell::Whole(value) => field(itoa::Buffer::new().format(value)),
        Cell::Bool(value) => field(if value { "true" } else { "false" }),
        Cell::Time(time) => field(&data::format_time(time)),
        // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
        Cell::Text(text) if text.starts_with(['=', '+', '-', '@', '\t', '\r']) => {
            field(&format!("'{text}"))
        }
        Cell::Text(text) => field(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(cells: &[Cell]) -> String {
        let mut out = Vec::new();
        lines(&mut out, [cells.iter().copied()]);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn numbers_are_shortest_for_their_own_width() {
        let cells = [Cell::F32(0.02), Cell::F64(0.02f32.into()), Cell::Absent, Cell::F32(20.0)];
        assert_eq!(written(&cells), "0.02,0.019999999552965164,,20\n");
    }

    #[test]
    fn text_stays_text() {
        let cells = ["-close", "=max(a, \"b\")", "n=5"].map(Cell::Text);
        assert_eq!(written(&cells), "'-close,\"'=max(a, \"\"b\"\")\",n=5\n");
    }
}
