//! Sniffs the separator: the one that leaves the most digits in cells that can be read.

use super::lines::Splitter;
use crate::read::Decimal;
use crate::read::cell::{Cell, Row};
use crate::read::layout::Content;

/// The earlier wins a tie. A space stands for any run of them.
const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tabs"), (b';', "semicolons"), (b'|', "bars"), (b',', "commas"), (b' ', "spaces")];
/// For a file of one column.
const NONE: u8 = 0x1f;
const LINES_TRIED: usize = 200;

pub fn name(separator: u8) -> String {
    match SEPARATORS.iter().find(|&&(known, _)| known == separator) {
        Some((_, name)) => (*name).into(),
        None if separator == NONE => "line ends".into(),
        None => format!("`{}`", separator.escape_ascii()),
    }
}

pub fn find(head: &str, decimal: Option<Decimal>) -> u8 {
    let lines = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let lines: Vec<&str> = lines.take(LINES_TRIED).collect();
    // Excel names the separator in a first line such as `sep=;`.
    if let Some(&[b's', b'e', b'p', b'=', separator]) =
        lines.first().map(|line| line.trim_matches('"').as_bytes())
        && separator != b'"'
    {
        return separator;
    }
    let scores =
        SEPARATORS.iter().rev().map(|&(separator, _)| (separator, score(&lines, separator)));
    let Some((separator, score)) = scores.max_by_key(|&(_, score)| score) else { return NONE };
    let is_one_number =
        |line: &&str| Content::of(Cell::from_text(line.as_bytes())) == Content::Number;
    let body = lines.iter().position(is_one_number).unwrap_or(lines.len());
    // `1,5` under the one name `close` is a number, and not two.
    let is_one_column = body < lines.len().min(5)
        && 2 * lines.iter().filter(|line| is_one_number(line)).count() >= lines.len()
        && match body.checked_sub(1) {
            Some(header) => !lines[header].contains([',', ';', '\t', '|']),
            None => decimal == Some(Decimal::Comma),
        };
    if is_one_column {
        NONE
    } else if score > 0 {
        separator
    } else {
        // Nothing is readable, so the split only serves the message.
        let is_used = |separator: &u8| lines.iter().any(|line| line.as_bytes().contains(separator));
        SEPARATORS[..4].iter().map(|&(separator, _)| separator).find(is_used).unwrap_or(NONE)
    }
}

fn score(lines: &[&str], separator: u8) -> usize {
    let mut digits = 0;
    let mut splitter = Splitter::new(separator);
    for line in lines {
        // A line that cannot be split scores nothing, and gets its error when it is read.
        let _ = splitter.line(1, line.as_bytes(), &mut |_, row| {
            let figures =
                row.cells().filter(|&cell| row.width() > 1 && Content::of(cell).is_figure());
            digits += figures
                .map(|cell| cell.text().bytes().filter(u8::is_ascii_digit).count())
                .sum::<usize>();
            Ok(())
        });
        splitter.abandon_row();
    }
    digits
}
