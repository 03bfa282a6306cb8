//! What the columns of a sample hold, whatever they are called.

use std::collections::{BTreeMap, HashSet};

use crate::read::cell::{Cell, Row, SampleRow};
use crate::read::numbers::Number;
use crate::read::times::{Clock, Stamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Nothing,
    Words,
    /// A time of day.
    Clock,
    /// A date, with or without a time, that is not a bare number.
    Date,
    Number,
}

impl Content {
    pub fn of(cell: Cell<'_>) -> Self {
        match (cell, Number::of(cell)) {
            (Cell::Time { .. }, _) => Self::Date,
            (Cell::Clock(_), _) => Self::Clock,
            (_, Number::Missing) => Self::Nothing,
            (_, number) if number.is_number() => Self::Number,
            (Cell::Text(text), _) if !text.iter().any(u8::is_ascii_digit) => Self::Words,
            (Cell::Text(text), _) if Stamp::parse(text).is_some() => Self::Date,
            (Cell::Text(text), _) if Clock::parse(text).is_some() => Self::Clock,
            _ => Self::Words,
        }
    }

    pub fn is_figure(self) -> bool {
        self >= Self::Clock
    }
}

/// The rows of a sample that hold data.
pub struct Body<'a> {
    pub rows: Vec<&'a SampleRow>,
    /// What most of each column's filled cells are.
    pub contents: Vec<Content>,
}

impl<'a> Body<'a> {
    pub fn new(rows: &'a [SampleRow], least_width: usize) -> Self {
        let has_figure =
            |row: &&SampleRow| row.cells.cells().any(|cell| Content::of(cell).is_figure());
        let rows: Vec<_> = rows.iter().filter(has_figure).collect();
        let width = rows.iter().map(|row| row.cells.width()).fold(least_width, usize::max);
        let content = |column| {
            let contents = rows.iter().map(|row| Content::of(row.cells.cell(column)));
            commonest(contents.filter(|&it| it != Content::Nothing)).unwrap_or(Content::Nothing)
        };
        Self { contents: (0..width).map(content).collect(), rows }
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.rows.iter().map(move |row| row.cells.cell(column))
    }

    pub fn filled(&self, column: usize) -> impl Iterator<Item = Cell<'a>> + Clone {
        self.cells(column).filter(|&cell| cell != Cell::Empty)
    }

    /// How many different values the rows have in these columns together.
    pub fn distinct(&self, columns: &[usize]) -> usize {
        let key = |row: &&'a SampleRow| -> Vec<_> {
            columns.iter().map(|&column| row.cells.cell(column).text()).collect()
        };
        self.rows.iter().map(key).collect::<HashSet<_>>().len()
    }

    /// A column's numbers, with NaN for other cells. Every `1.234` is read one way, which is
    /// enough to compare prices.
    pub fn numbers(&self, column: usize) -> Vec<f32> {
        let value = |cell| match Number::of(cell) {
            Number::Plain(value) | Number::Marked(value, _) => value,
            Number::Either { point, comma } => point.min(comma),
            Number::Missing | Number::Unreadable => f32::NAN,
        };
        self.cells(column).map(value).collect()
    }
}

/// The value that comes most often, and the greatest on a tie.
pub fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
