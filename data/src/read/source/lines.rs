//! Text as rows of cells, each with its true line number under any kind of line end.
//!
//! A line with no quotes is cut where it lies. Any other goes through `csv_core`.

use std::io::{ErrorKind, Read};

use csv_core::ReadFieldResult;

use crate::error::input;
use crate::read::cell::{Cell, Row};
use crate::{Error, Result};

const LONGEST_ROW: usize = 1 << 20;

pub struct Line<'a> {
    text: &'a [u8],
    cells: &'a [(usize, usize)],
}

impl Row for Line<'_> {
    #[inline]
    fn width(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    fn cell(&self, column: usize) -> Cell<'_> {
        self.cells
            .get(column)
            .map_or(Cell::Empty, |&(start, end)| Cell::from_text(&self.text[start..end]))
    }
}

pub struct Splitter {
    separator: u8,
    parser: csv_core::Reader,
    cells: Vec<(usize, usize)>,
    /// The cells of a row with quotes, without them.
    unquoted: Vec<u8>,
    /// The first line of a row whose quotes are still open.
    open_since: Option<u32>,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        Self { separator, parser, cells: Vec::new(), unquoted: Vec::new(), open_since: None }
    }

    pub fn read(
        mut self,
        source: &mut dyn Read,
        mut each: impl FnMut(u32, &Line<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut buffer = vec![0; 64 << 10];
        let (mut filled, mut number, mut after_return) = (0, 1_u32, false);
        loop {
            if filled == buffer.len() {
                if filled >= LONGEST_ROW {
                    return Err(input!(
                        "line {number} is over 1 MB long, so this is not a table of bars"
                    ));
                }
                buffer.resize(2 * filled, 0);
            }
            let count = match source.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => count,
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                Err(cause) => return Err(Error::from_io(&cause)),
            };
            let mut start = 0;
            for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[filled..filled + count]) {
                let end = filled + end;
                let is_second_half = after_return && start == end && buffer[end] == b'\n';
                if !is_second_half {
                    self.line(number, &buffer[start..end], &mut each)?;
                    number =
                        number.checked_add(1).ok_or_else(|| input!("it has too many lines"))?;
                }
                (start, after_return) = (end + 1, buffer[end] == b'\r');
            }
            buffer.copy_within(start..filled + count, 0);
            filled = filled + count - start;
        }
        // Old programs end a file with Ctrl-Z, and some pad it with zeros.
        let end = buffer[..filled].iter().rposition(|byte| !matches!(byte, 0 | 0x1a));
        self.line(number, &buffer[..end.map_or(0, |last| last + 1)], &mut each)?;
        self.open_since.map_or(Ok(()), |line| Err(unclosed(line)))
    }

    #[inline]
    pub fn line(
        &mut self,
        number: u32,
        text: &[u8],
        each: &mut impl FnMut(u32, &Line<'_>) -> Result<()>,
    ) -> Result<()> {
        if self.open_since.is_none() {
            if text.is_empty() {
                return Ok(());
            }
            if self.cut(text) {
                return each(number, &Line { text, cells: &self.cells });
            }
            self.cells.clear();
            self.unquoted.clear();
        } else if self.unquoted.len() > LONGEST_ROW || self.looks_like_a_row(text) {
            return Err(unclosed(self.open_since.unwrap_or(number)));
        }
        let first = *self.open_since.get_or_insert(number);
        let text = if self.separator == b' ' { text.trim_ascii() } else { text };
        if self.unquote(text, first == number) || self.unquote(b"\n", false) {
            self.open_since = None;
            return each(first, &Line { text: &self.unquoted, cells: &self.cells });
        }
        Ok(())
    }

    /// Finds the cells. False if quotes do more than wrap whole ones.
    #[inline]
    fn cut(&mut self, text: &[u8]) -> bool {
        self.cells.clear();
        let mut start = 0;
        for end in memchr::memchr_iter(self.separator, text) {
            self.cells.push((start, end));
            start = end + 1;
        }
        self.cells.push((start, text.len()));
        if self.separator == b' ' {
            self.cells.retain(|(start, end)| start < end);
        }
        let is_wrapped =
            |&&(start, end): &&(usize, usize)| matches!(text[start..end], [b'"', .., b'"']);
        let quotes = || memchr::memchr_iter(b'"', text).count();
        memchr::memchr(b'"', text).is_none()
            || quotes() == 2 * self.cells.iter().filter(is_wrapped).count()
    }

    /// Feeds the parser, and returns whether the row has ended.
    fn unquote(&mut self, mut text: &[u8], mut at_cell_start: bool) -> bool {
        let mut length = self.unquoted.len();
        self.unquoted.resize(length + text.len() + 1, 0);
        let mut has_ended = false;
        while !has_ended {
            // The parser would take a quote after a space as a plain letter.
            while at_cell_start && text.first() == Some(&b' ') {
                text = &text[1..];
            }
            if text.is_empty() {
                break;
            }
            let (outcome, read, written) =
                self.parser.read_field(text, &mut self.unquoted[length..]);
            (text, length) = (&text[read..], length + written);
            let ReadFieldResult::Field { record_end } = outcome else { break };
            self.cells.push((self.cells.last().map_or(0, |&(_, end)| end), length));
            (at_cell_start, has_ended) = (true, record_end);
        }
        self.unquoted.truncate(length);
        has_ended
    }

    /// A stray quote must not swallow the bars after it.
    fn looks_like_a_row(&self, text: &[u8]) -> bool {
        let inside = text.split(|&byte| byte == b'"').next().unwrap_or_default();
        let is_figure = |cell: &&[u8]| cell.trim_ascii().first().is_some_and(u8::is_ascii_digit);
        inside.split(|&byte| byte == self.separator).filter(is_figure).count() >= 4
    }

    pub fn abandon_row(&mut self) {
        self.parser.reset();
        self.open_since = None;
    }
}

fn unclosed(line: u32) -> Error {
    input!("line {line}: a quote is opened and not closed; close it or take it out")
}
