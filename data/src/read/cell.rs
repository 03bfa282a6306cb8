//! The rows and cells that every format is reduced to, so that one set of rules reads them all.

use std::borrow::Cow;

use crate::Timezone;
use crate::text::quote;

/// No price, time or name is longer, and many cells of a file can share one long text.
const LONGEST_TEXT: usize = 512;

/// One value of a table. `T` is the text: borrowed while streaming, owned in the sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<T> {
    Empty,
    /// Trimmed and not empty. Usually UTF-8.
    Text(T),
    /// Digits that the format itself defines as a number, so a point is the decimal mark.
    Literal(T),
    Integer(i64),
    Float(f64),
    /// Microseconds since 1970, in UTC or on a wall clock.
    Time {
        micros: i64,
        utc: bool,
    },
    /// Microseconds since midnight.
    Clock(i64),
}

pub type Cell<'a> = Value<&'a [u8]>;
pub type OwnedCell = Value<Vec<u8>>;

impl<T> Value<T> {
    fn map<'a, U>(&'a self, convert: impl FnOnce(&'a T) -> U) -> Value<U> {
        match *self {
            Self::Empty => Value::Empty,
            Self::Text(ref text) => Value::Text(convert(text)),
            Self::Literal(ref text) => Value::Literal(convert(text)),
            Self::Integer(integer) => Value::Integer(integer),
            Self::Float(float) => Value::Float(float),
            Self::Time { micros, utc } => Value::Time { micros, utc },
            Self::Clock(micros) => Value::Clock(micros),
        }
    }
}

impl<'a> Cell<'a> {
    /// Text without its padding, or the quotes that spreadsheets add to keep it as text.
    #[inline]
    pub fn from_text(text: &'a [u8]) -> Self {
        let text = &text[..text.len().min(LONGEST_TEXT)];
        if let [b'0'..=b'9', .., b'0'..=b'9'] = text {
            return Self::Text(text);
        }
        let text = match text.trim_ascii() {
            [b'=', b'"', inner @ .., b'"']
            | [b'"', inner @ .., b'"']
            | [b'\'', inner @ .., b'\'']
            | [b'\'', inner @ ..] => inner.trim_ascii(),
            text => text,
        };
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }

    pub fn owned(self) -> OwnedCell {
        self.map(|text| text.to_vec())
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Literal(text) => String::from_utf8_lossy(text),
            Self::Integer(integer) => integer.to_string().into(),
            Self::Float(float) => float.to_string().into(),
            Self::Time { micros, .. } | Self::Clock(micros) => crate::format_time(micros).into(),
        }
    }

    /// The cell as a message shows it.
    pub fn quoted(self) -> String {
        if self == Self::Empty { "nothing".into() } else { quote(&self.text()) }
    }
}

/// A row of any format.
pub trait Row {
    fn width(&self) -> usize;

    /// `Empty` past the end.
    fn cell(&self, column: usize) -> Cell<'_>;

    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// The width without empty cells at the end.
    fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&column| self.cell(column) != Cell::Empty).map_or(0, |at| at + 1)
    }
}

impl<T: AsRef<[u8]>> Row for Vec<Value<T>> {
    fn width(&self) -> usize {
        self.len()
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.get(column).map_or(Cell::Empty, |value| value.map(AsRef::as_ref))
    }
}

/// One of the first rows of a table, which are kept to work out its layout.
#[derive(Debug)]
pub struct SampleRow {
    pub line: u32,
    pub cells: Vec<OwnedCell>,
}

/// What a format tells about its table beyond the cells.
#[derive(Debug, Clone, Default)]
pub struct Dialect {
    /// For `data info`.
    pub description: String,
    /// Present for text, whose rows are lines and may be cut short.
    pub separator: Option<u8>,
    /// Written by programs only, so a point in a text cell is the decimal mark.
    pub machine_made: bool,
    /// Rows are placed by their line in the file, and not by their number.
    pub has_lines: bool,
    /// The first row is known to hold the names.
    pub has_names: bool,
    /// For each column, the zone that is stored with its times.
    pub zones: Vec<Option<Timezone>>,
}

impl Dialect {
    /// Of a format that only programs write.
    pub fn typed(format: &str, has_names: bool) -> Self {
        Self { description: format.into(), machine_made: true, has_names, ..Self::default() }
    }

    pub fn unit(&self) -> &'static str {
        if self.has_lines { "line" } else { "row" }
    }
}
