//! Rows as CSV.

use super::{Cell, Column, number};

pub fn header(out: &mut Vec<u8>, columns: &[Column]) {
    line(out, columns.iter().map(|column| Cell::Text(&column.name)));
}

pub fn line<'a>(out: &mut Vec<u8>, cells: impl Iterator<Item = Cell<'a>>) {
    for (place, cell) in cells.enumerate() {
        if place > 0 {
            out.push(b',');
        }
        match cell {
            Cell::Absent => {}
            Cell::F32(value) => number::float(out, value),
            Cell::F64(value) => number::float(out, value),
            Cell::Whole(value) => number::whole(out, value),
            Cell::Bool(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
            Cell::Time(time) => out.extend_from_slice(data::format_time(time).as_bytes()),
            Cell::Text(value) => text(out, value),
        }
    }
    out.push(b'\n');
}

fn text(out: &mut Vec<u8>, text: &str) {
    // A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    if text.contains([',', '"', '\n', '\r']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(guard.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(cells: &[Cell]) -> String {
        let mut out = Vec::new();
        line(&mut out, cells.iter().copied());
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
