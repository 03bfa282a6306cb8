//! Rows into columns, once the layout is known.

use super::ReadOptions;
use super::cell::{Cell, Dialect, Row};
use super::layout::{Columns, Layout, Role, roles_in, words};
use super::numbers::{Number, NumberColumn};
use super::report::Tally;
use super::times::{DateFormat, TimeColumn};
use crate::Result;
use crate::bars::check_memory;
use crate::error::input;
use crate::text::quote;

/// Bounds the memory of a wide table: this many numbers for each bar of the limit.
pub const NUMBERS_A_BAR: usize = 20;
/// For its time and its line, beside its numbers.
const BYTES_A_ROW: usize = 16;
const SYMBOLS_SHOWN: usize = 13;

/// One table's cells, before they are settled and checked.
#[derive(Default)]
pub struct Table {
    /// Its name within a folder or an archive. Empty for a file on its own.
    pub label: String,
    pub dialect: Dialect,
    pub layout: Layout,
    pub lines: Vec<u32>,
    pub times: TimeColumn,
    /// One for each of `layout.numeric`.
    pub numbers: Vec<NumberColumn>,
    /// The rows whose lines have too few or too many cells.
    pub ragged: Vec<u32>,
    /// The first few in the symbol column.
    pub symbols: Vec<String>,
    pub faults: Tally,
    pub text_lines: Tally,
    /// Rows with prices and words for a time: totals if no bar follows them, and faults if one does.
    totals: Tally,
    /// The last row's symbol, and whether it is the wanted one.
    last_symbol: Option<(Vec<u8>, bool)>,
    rows_left: usize,
}

/// `# exported today`, but not a header that starts with `#`.
pub fn is_comment(row: &impl Row) -> bool {
    matches!(row.cell(0), Cell::Text([b'#', b' ' | b'#' | b'0'..=b'9', ..]))
        && !roles_in(row, &Columns::default()).contains(&Some(Role::Close))
}

/// Refuses a wide table that is nearly empty. Every column has a value for every bar, so it would
/// take many times the size of its file.
pub fn check_density(columns: usize, rows: usize, filled: impl FnOnce() -> usize) -> Result<()> {
    let cells = columns.saturating_mul(rows);
    if columns > 128 && cells > 1 << 21 && cells / 16 > filled() {
        return Err(input!(
            "it has {columns} columns with a value in under 1 cell of 16, which is past the \
             limit; leave out the columns that are nearly empty"
        ));
    }
    Ok(())
}

impl Table {
    pub fn new(
        label: String,
        dialect: Dialect,
        layout: Layout,
        options: &ReadOptions,
        rows_left: usize,
    ) -> Self {
        let column = |&at: &usize| NumberColumn::new(layout.names[at].clone(), options.decimal);
        let place =
            format!("{label}{}{}", if label.is_empty() { "" } else { ": " }, dialect.unit());
        Self {
            numbers: layout.numeric.iter().map(column).collect(),
            rows_left: rows_left.min(options.row_limit() * NUMBERS_A_BAR / layout.numeric.len()),
            times: TimeColumn::new(place, &layout),
            label,
            dialect,
            layout,
            ..Self::default()
        }
    }

    #[inline]
    pub fn push(
        &mut self,
        line: u32,
        row: &impl Row,
        format: &DateFormat,
        options: &ReadOptions,
    ) -> Result<()> {
        let moment = match self.layout.time {
            Some(time) => match time.read(row, format) {
                Some(moment) => Some((row.cell(time.date), moment)),
                None => return self.pass_over(line, row),
            },
            None if self.is_words(row) => return self.pass_over(line, row),
            None => None,
        };
        if self.layout.symbol.is_some_and(|column| !self.is_wanted(row.cell(column), options)) {
            return Ok(());
        }
        if self.totals.count > 0 {
            self.faults.absorb(std::mem::take(&mut self.totals));
        }
        if row.width() != self.layout.padded_width && !self.check_width(line, row) {
            return Ok(());
        }
        if self.lines.len() == self.rows_left {
            return Err(options.too_many_rows());
        }
        if self.lines.len() == self.lines.capacity() {
            let values = self.numbers.iter().flat_map(|column| &column.values);
            let filled = || values.filter(|value| value.is_finite()).count();
            check_density(self.numbers.len(), self.lines.len(), filled)?;
            // Every column is about to double, and the checks then copy some.
            check_memory(
                2 * self.lines.len(),
                BYTES_A_ROW + size_of::<f32>() * self.numbers.len(),
            )?;
        }
        self.lines.push(line);
        if let Some((cell, moment)) = moment {
            self.times.push(line, cell, moment);
        }
        for (numbers, &column) in self.numbers.iter_mut().zip(&self.layout.numeric) {
            numbers.push(line, row.cell(column));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Self {
        self.text_lines.absorb(std::mem::take(&mut self.totals));
        self
    }

    pub fn has_prices(&self, row: &impl Row) -> bool {
        self.layout.prices().all(|column| Number::of(row.cell(column)).is_number())
    }

    /// Whether a row of a table with no times is blank, a comment or the header again.
    fn is_words(&self, row: &impl Row) -> bool {
        let close = row.cell(self.layout.close);
        !matches!(close, Cell::Text([b'0'..=b'9', ..]))
            && (row.filled_width() == 0
                || is_comment(row)
                || close.text() == self.layout.names[self.layout.close])
    }

    /// Deals with a row that has no time.
    #[cold]
    fn pass_over(&mut self, line: u32, row: &impl Row) -> Result<()> {
        if row.filled_width() == 0 || is_comment(row) {
            return Ok(());
        }
        let place = self.times.place(line);
        let roles = roles_in(row, &Columns::default());
        let prices =
            self.layout.range.into_iter().chain([Some(self.layout.close)]).zip(Role::PRICES);
        if Role::PRICES.iter().all(|&role| roles.contains(&Some(role))) {
            let is_same = |at: usize, role| {
                roles.get(at) == Some(&Some(role)) || row.cell(at).text() == self.layout.names[at]
            };
            if prices.clone().all(|(at, role)| at.is_none_or(|at| is_same(at, role))) {
                return Ok(());
            }
            let unit = self.dialect.unit();
            return Err(input!(
                "{unit} {line}: a second header has the columns in another order; put each table in a file of its own"
            ));
        }
        let has_price = self.layout.prices().any(|column| Number::of(row.cell(column)).is_number());
        let Some(time) = self.layout.time else { return Ok(()) };
        let date = row.cell(time.date);
        // A line that starts with a date and goes on with another separator is a lost bar too.
        let is_figures = date.text().starts_with(|first: char| first.is_ascii_digit())
            && date.text().bytes().filter(u8::is_ascii_alphabetic).count() < 4;
        if !has_price && !is_figures {
            let first = row.cells().find(|&cell| cell != Cell::Empty).unwrap_or(Cell::Empty);
            self.text_lines.add(|| format!("{place}: {}", first.quoted()));
            return Ok(());
        }
        let clock = time.clock.map(|clock| format!(" and {}", row.cell(clock.column).quoted()));
        let (name, found) =
            (quote(&self.layout.names[time.date]), date.quoted() + &clock.unwrap_or_default());
        let has_digit = date.text().bytes().any(|byte| byte.is_ascii_digit());
        let tally = if has_digit { &mut self.faults } else { &mut self.totals };
        tally.add(|| format!("{place}: expected a time in {name}, found {found}"));
        Ok(())
    }

    /// False for a line whose cells cannot be matched with the columns.
    #[cold]
    fn check_width(&mut self, line: u32, row: &impl Row) -> bool {
        let Some(separator) = self.dialect.separator else { return true };
        let (found, expected) = (row.filled_width(), self.layout.width);
        if row.width() > self.layout.padded_width && found > expected {
            let hint =
                if separator == b',' { " (a number with a comma in it needs quotes)" } else { "" };
            let place = self.times.place(line);
            self.faults.add(|| format!("{place}: expected {expected} cells, found {found}{hint}"));
            return false;
        }
        if row.width() < expected {
            self.ragged.push(self.lines.len() as u32);
        }
        true
    }

    fn is_wanted(&mut self, cell: Cell<'_>, options: &ReadOptions) -> bool {
        if let (Some((last, is_wanted)), Cell::Text(text)) = (&self.last_symbol, cell)
            && last == text
        {
            return *is_wanted;
        }
        let symbol = cell.text();
        // A report often names the symbol on its first row only.
        if symbol.is_empty() {
            return self.last_symbol.as_ref().is_none_or(|&(_, is_wanted)| is_wanted);
        }
        if self.symbols.len() < SYMBOLS_SHOWN && !self.symbols.iter().any(|known| *known == symbol)
        {
            self.symbols.push(symbol.to_string());
        }
        let is_wanted =
            options.symbol.as_ref().is_none_or(|wanted| is_same_symbol(wanted, &symbol));
        self.last_symbol = Some((symbol.into_owned().into_bytes(), is_wanted));
        is_wanted
    }
}

/// `btc/usd` is `BTC-USD`, but not `BTCUSD`: `BRK.B` and `BRKB` may both be in one file.
pub fn is_same_symbol(one: &str, other: &str) -> bool {
    one.eq_ignore_ascii_case(other)
        || (one.len() == other.len()
            && one.contains(['/', '-', '_'])
            && words(&one.to_lowercase()) == words(&other.to_lowercase()))
}
