//! Takes rows from every format. A table's first rows are kept until they show its layout.

use super::ReadOptions;
use super::cell::{Cell, Dialect, Row, SampleRow};
use super::layout::Layout;
use super::table::{Table, is_comment};
use super::times::DateFormat;
use crate::error::input;
use crate::text::quote_some;
use crate::{Error, Result};

const SAMPLE_ROWS: usize = 1_000;
/// A wide table's sample has fewer rows.
const SAMPLE_CELLS: usize = 1 << 17;
pub const MAX_COLUMNS: usize = 4_096;

/// Takes the rows of one table, from any format.
pub struct TableReader<'a> {
    label: String,
    dialect: Dialect,
    options: &'a ReadOptions,
    format: DateFormat,
    /// The rows that the limit leaves for this table.
    rows_left: usize,
    sample: Vec<SampleRow>,
    sampled_cells: usize,
    table: Option<Table>,
}

impl<'a> TableReader<'a> {
    pub fn new(label: &str, dialect: Dialect, options: &'a ReadOptions, rows_left: usize) -> Self {
        let format = options.date_format.clone().unwrap_or_default();
        let (label, sample) = (label.into(), Vec::new());
        Self { label, dialect, options, format, rows_left, sample, sampled_cells: 0, table: None }
    }

    #[inline]
    pub fn push(&mut self, line: u32, row: &impl Row) -> Result<()> {
        match &mut self.table {
            Some(table) => table.push(line, row, &self.format, self.options),
            None => self.keep(line, row),
        }
    }

    fn keep(&mut self, line: u32, row: &impl Row) -> Result<()> {
        if row.filled_width() > MAX_COLUMNS {
            let unit = self.dialect.unit();
            return Err(input!("{unit} {line} has more than {MAX_COLUMNS} columns"));
        }
        if row.filled_width() > 0 && !is_comment(row) {
            let cells = row.cells().take(MAX_COLUMNS).map(Cell::owned).collect();
            self.sampled_cells += row.width().min(MAX_COLUMNS);
            self.sample.push(SampleRow { line, cells });
        }
        let is_full = self.sample.len() == SAMPLE_ROWS || self.sampled_cells > SAMPLE_CELLS;
        if is_full && !self.start()? {
            return Err(self.nothing_found());
        }
        Ok(())
    }

    /// Finds the layout and reads the sample by it. False if no row holds data.
    fn start(&mut self) -> Result<bool> {
        let Some(layout) = Layout::of(&self.sample, &self.dialect, self.options)? else {
            return Ok(false);
        };
        let (header, body) = (layout.header, layout.body);
        let (label, dialect) = (self.label.clone(), self.dialect.clone());
        let table =
            self.table.insert(Table::new(label, dialect, layout, self.options, self.rows_left));
        for (at, SampleRow { line, cells }) in self.sample.iter().enumerate() {
            // Above the body are titles and units, unless a row there is a bar, sound or not.
            let is_dated =
                table.layout.time.is_some_and(|time| time.read(cells, &self.format).is_some());
            let is_full_width = cells.width() == table.layout.padded_width;
            let is_bar = match header {
                Some(header) if at >= header => at > header,
                Some(_) => is_full_width && table.has_prices(cells),
                None => is_full_width && !table.has_prices(cells),
            };
            if at >= body || (is_dated && is_bar) {
                table.push(*line, cells, &self.format, self.options)?;
            }
        }
        Ok(true)
    }

    /// Whether the columns were understood, so that an error is about the rows.
    #[cfg(feature = "xlsx")]
    pub fn has_layout(&self) -> bool {
        self.table.is_some()
    }

    /// `None` if no row holds data.
    pub fn finish(&mut self) -> Result<Option<Table>> {
        if self.table.is_none() {
            self.start()?;
        }
        Ok(self.table.take().map(Table::finish))
    }

    pub fn nothing_found(&self) -> Error {
        let Some(SampleRow { line, cells }) = self.sample.first() else {
            return input!("expected rows of bars, but it is empty");
        };
        let (unit, found) = (self.dialect.unit(), quote_some(cells.cells().map(Cell::text)));
        if cells.filled_width() == 1 && cells.cell(0).text().matches([',', ';']).count() >= 4 {
            return input!(
                "{unit} {line} is all one cell, as when a spreadsheet opens a file with the wrong \
                 separator; use the original file"
            );
        }
        input!(
            "expected rows of bars, but no row has a time or a number ({unit} {line} has {found})"
        )
    }
}
