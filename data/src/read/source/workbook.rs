//! Spreadsheets: xlsx, and also the other kinds that `calamine` knows.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, ExcelDateTime, Reader, Sheets};

use super::Collector;
use crate::error::{input, refusal};
use crate::read::cell::{Cell, Dialect, OwnedCell, Value};
use crate::read::layout::mentions;
use crate::read::sampler::{MAX_COLUMNS, TableReader};
use crate::read::times::micros_of_days;
use crate::text::{quote, quote_some};
use crate::time::DAY;
use crate::unwind::catch_panic;
use crate::{Mention, Result, message};

const FORMAT: &str = "a workbook";

type Workbook = Sheets<Cursor<Bytes>>;

impl Collector<'_> {
    /// Reads the one sheet that has bars.
    pub(super) fn workbook(&mut self, content: Bytes) -> Result<()> {
        let mut workbook =
            catch_panic(FORMAT, || calamine::open_workbook_auto_from_rs(Cursor::new(content)))?;
        let (mut tables, mut first_refusal) = (Vec::new(), None);
        for sheet in self.sheets(workbook.sheet_names())? {
            let place = format!("sheet {}", quote(&sheet));
            let mut reader = self.reader(Dialect {
                description: format!("workbook, {place}"),
                ..Dialect::default()
            });
            match push_sheet(&mut workbook, &sheet, &mut reader).and_then(|()| reader.finish()) {
                Ok(Some(table)) => tables.push((sheet, table)),
                Err(error) if reader.has_layout() => return Err(error.at(place)),
                // Notes and summaries often have sheets of their own.
                Err(error) => _ = first_refusal.get_or_insert(error.at(place)),
                Ok(None) => _ = self.first_empty.get_or_insert(reader.nothing_found().at(place)),
            }
        }
        // A sheet with a date and a number on it can pass for closes.
        let is_full =
            |(_, table): &(String, crate::read::table::Table)| table.layout.range != [None; 3];
        if tables.iter().any(is_full) {
            tables.retain(is_full);
        }
        if tables.len() > 1 {
            let sheets = quote_some(tables.iter().map(|(sheet, _)| sheet));
            return Err(refusal!(
                "several sheets have bars, {sheets}; choose one with ",
                Mention::named("sheet")
            ));
        }
        match (tables.pop(), first_refusal) {
            (Some((sheet, table)), refusal) => {
                if let Some(refusal) = refusal {
                    let sheet = quote(&sheet);
                    self.remarks
                        .note(message!("read the sheet {sheet}, and passed over ", refusal));
                }
                self.keep(table);
            }
            (None, Some(refusal)) => return Err(refusal),
            (None, None) => self.remarks.passed_over.add(|| quote(&self.label)),
        }
        Ok(())
    }

    /// The sheets that `--sheet` or `--symbol` leaves.
    fn sheets(&mut self, mut names: Vec<String>) -> Result<Vec<String>> {
        if let Some(wanted) = &self.options.sheet {
            let named = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
            let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            return named.or_else(numbered).map(|name| vec![name.clone()]).ok_or_else(|| {
                input!("there is no sheet {}; the sheets are {}", quote(wanted), quote_some(&names))
            });
        }
        if let Some(symbol) = &self.options.symbol
            && names.iter().any(|name| mentions(name, symbol))
        {
            names.retain(|name| mentions(name, symbol));
            self.used_symbol = true;
        }
        Ok(names)
    }
}

fn push_sheet(workbook: &mut Workbook, sheet: &str, reader: &mut TableReader<'_>) -> Result<()> {
    let (mut row, mut cells) = (0, Vec::<OwnedCell>::new());
    let mut add = |(at, column): (u32, u32), value: &Data| {
        if at != row && !cells.is_empty() {
            reader.push(row.saturating_add(1), &std::mem::take(&mut cells))?;
        }
        row = at;
        if (column as usize) < MAX_COLUMNS && *value != Data::Empty {
            cells.resize(cells.len().max(column as usize + 1), Value::Empty);
            cells[column as usize] = cell(value);
        }
        Ok(())
    };
    if let Sheets::Xlsx(workbook) = workbook {
        // Cell by cell: a range would fill all the space up to the furthest cell.
        let mut source = catch_panic(FORMAT, || workbook.worksheet_cells_reader(sheet))?;
        while let Some(found) = catch_panic(FORMAT, || source.next_cell())? {
            add(found.get_position(), &found.get_value().clone().into())?;
        }
    } else {
        let range = catch_panic(FORMAT, || workbook.worksheet_range(sheet))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            add((top + row as u32, left + column as u32), value)?;
        }
    }
    add((u32::MAX, 0), &Data::Empty)
}

fn cell(value: &Data) -> OwnedCell {
    match value {
        Data::Empty | Data::Error(_) => Value::Empty,
        Data::Int(integer) => Value::Integer(*integer),
        Data::Float(float) => Value::Float(*float),
        Data::Bool(flag) => Value::Text(flag.to_string().into()),
        Data::String(text) | Data::DateTimeIso(text) => Cell::from_text(text.as_bytes()).owned(),
        Data::DurationIso(text) => match text.parse::<jiff::SignedDuration>() {
            Ok(duration) => Value::Clock(duration.as_micros() as i64),
            Err(_) => Cell::from_text(text.as_bytes()).owned(),
        },
        Data::DateTime(time) => moment(time).unwrap_or(Value::Float(time.as_f64())),
    }
}

fn moment(time: &ExcelDateTime) -> Option<OwnedCell> {
    const LAST_SERIAL: f64 = 2_958_465.0;
    let serial = Some(time.as_f64()).filter(|serial| (0.0..LAST_SERIAL).contains(serial))?;
    let clock = micros_of_days(0, serial.fract())?;
    if serial < 1.0 {
        return Some(Value::Clock(clock));
    }
    // Only the library knows from which year the workbook counts. It may round into the next day.
    let (year, month, day, hour, ..) = time.to_ymd_hms_milli();
    let date = jiff::civil::Date::new(year as i16, month as i8, day as i8).ok()?;
    let midnight = crate::time::midnight(date);
    let is_rounded_up = hour == 0 && clock > DAY / 2;
    Some(Value::Time { micros: midnight + clock - if is_rounded_up { DAY } else { 0 }, utc: false })
}
