//! The cells of xlsx, xlsb and xls, by `calamine`.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, DataRef, ExcelDateTime, Reader, Sheets};

use super::{FORMAT, PushRow};
use crate::Result;
use crate::read::cell::{Cell, OwnedCell, Value};
use crate::read::sampler::MAX_COLUMNS;
use crate::read::times::micros_of_days;
use crate::time::DAY;
use crate::unwind::catch_panic;

pub struct Excel(Sheets<Cursor<Bytes>>);

impl Excel {
    pub fn open(content: Bytes) -> Result<Self> {
        catch_panic(FORMAT, || calamine::open_workbook_auto_from_rs(Cursor::new(content))).map(Self)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.sheet_names()
    }

    pub fn read(&mut self, sheet: &str, push: PushRow<'_>) -> Result<()> {
        let (mut row, mut cells) = (0, Vec::<OwnedCell>::new());
        let mut add = |(at, column): (u32, u32), value: OwnedCell| {
            if at != row && !cells.is_empty() {
                push(row.saturating_add(1), &std::mem::take(&mut cells))?;
            }
            row = at;
            if (column as usize) < MAX_COLUMNS && value != Value::Empty {
                cells.resize(cells.len().max(column as usize + 1), Value::Empty);
                cells[column as usize] = value;
            }
            Ok(())
        };
        // Cell by cell where that can be done: a range fills all the space up to the furthest cell.
        match &mut self.0 {
            Sheets::Xlsx(workbook) => {
                let mut source = catch_panic(FORMAT, || workbook.worksheet_cells_reader(sheet))?;
                while let Some(found) = catch_panic(FORMAT, || source.next_cell())? {
                    add(found.get_position(), borrowed(found.get_value()))?;
                }
            }
            Sheets::Xlsb(workbook) => {
                let mut source = catch_panic(FORMAT, || workbook.worksheet_cells_reader(sheet))?;
                while let Some(found) = catch_panic(FORMAT, || source.next_cell())? {
                    add(found.get_position(), borrowed(found.get_value()))?;
                }
            }
            workbook => {
                let range = catch_panic(FORMAT, || workbook.worksheet_range(sheet))?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    add((top + row as u32, left + column as u32), cell(value))?;
                }
            }
        }
        add((u32::MAX, 0), Value::Empty)
    }
}

fn borrowed(value: &DataRef<'_>) -> OwnedCell {
    match value {
        DataRef::SharedString(text) => Cell::from_text(text.as_bytes()).owned(),
        other => cell(&other.clone().into()),
    }
}

pub fn cell(value: &Data) -> OwnedCell {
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
