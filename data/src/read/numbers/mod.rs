//! Columns of numbers. A cell such as `1.234` is held both ways until the whole file is read.

mod marks;
mod parse;

pub use marks::{Conventions, settle};
pub use parse::Number;

use super::Decimal;
use super::cell::Cell;

/// Stands for a cell that is not a number. A missing one is NaN.
pub const UNREADABLE: f32 = f32::INFINITY;
/// How many unreadable cells keep their text for messages.
const REMEMBERED: usize = 1_000;

/// A cell that a message can point to.
#[derive(Debug, Clone)]
pub struct Example {
    pub line: u32,
    pub quoted: String,
}

#[derive(Debug, Clone, Default)]
pub struct NumberColumn {
    pub name: String,
    /// Read with a decimal point where the mark is still ambiguous.
    pub values: Vec<f32>,
    /// Rows whose cells are not numbers, with their text.
    pub unreadable: Vec<(usize, String)>,
    pub forced: Option<Decimal>,
    /// The first cell that needs a decimal point, and the first that needs a comma.
    point: Option<Example>,
    comma: Option<Example>,
    /// Rows that read both ways, with their values under a decimal comma.
    ambiguous: Vec<(u32, f32)>,
    first_ambiguous: Option<Example>,
    /// Whether four digits stand together anywhere, as they cannot where thousands are marked.
    ungrouped: bool,
}

impl NumberColumn {
    pub fn new(name: String, forced: Option<Decimal>) -> Self {
        Self { name, forced, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, line: u32, cell: Cell<'_>) {
        let example = || Example { line, quoted: cell.quoted() };
        let quickly = match cell {
            Cell::Text(text) => Number::of_simple(text).or_else(|| {
                // Once the mark is known to be a point, a plain float parser is enough.
                let value =
                    self.point.as_ref().and_then(|_| fast_float2::parse::<f32, _>(text).ok());
                value.filter(|value| value.is_finite()).map(Number::Plain)
            }),
            _ => None,
        };
        let value = match quickly.unwrap_or_else(|| Number::of(cell)) {
            Number::Missing => f32::NAN,
            Number::Unreadable => UNREADABLE,
            Number::Plain(value) => {
                self.ungrouped = self.ungrouped
                    || matches!(cell, Cell::Text(text)
                    if text.len() > 3 && text.iter().all(u8::is_ascii_digit));
                value
            }
            Number::Marked(_, mark) if self.forced == Some(mark.other()) => UNREADABLE,
            Number::Marked(value, mark) => {
                let first = if mark == Decimal::Point { &mut self.point } else { &mut self.comma };
                first.get_or_insert_with(example);
                value
            }
            Number::Either { point, comma } => match self.forced.or(self.proven()) {
                Some(Decimal::Point) => point,
                Some(Decimal::Comma) => comma,
                None => {
                    self.first_ambiguous.get_or_insert_with(example);
                    self.ambiguous.push((self.values.len() as u32, comma));
                    point
                }
            },
        };
        if value == UNREADABLE && self.unreadable.len() < REMEMBERED {
            self.unreadable.push((self.values.len(), cell.quoted()));
        }
        self.values.push(value);
    }

    /// The mark that the column's own cells show.
    fn proven(&self) -> Option<Decimal> {
        self.point.as_ref().map(|_| Decimal::Point).or(self.comma.as_ref().map(|_| Decimal::Comma))
    }

    fn resolve(&mut self, mark: Decimal) {
        for (row, with_comma) in std::mem::take(&mut self.ambiguous) {
            if mark == Decimal::Comma {
                self.values[row as usize] = with_comma;
            }
        }
    }

    /// Whether no cell holds a number.
    pub fn is_blank(&self) -> bool {
        !self.values.iter().any(|value| value.is_finite())
    }

    /// Whether no cell holds a number other than 0.
    pub fn is_void(&self) -> bool {
        !self.values.iter().any(|&value| value.is_finite() && value != 0.0)
    }
}
