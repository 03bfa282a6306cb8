//! Spreadsheets: which sheet has the bars.

mod excel;
mod ods;
mod weight;

use bytes::Bytes;

use self::excel::Excel;
use self::ods::Ods;
use super::Collector;
use super::archive::Zip;
use crate::error::{input, refusal};
use crate::read::cell::{Dialect, OwnedCell};
use crate::read::layout::mentions;
use crate::text::{quote, quote_some};
use crate::{Error, Mention, Result, message};

const FORMAT: &str = "a workbook";
/// A workbook may have a cell for each of its bytes, and so many more. Only by repeats, or by cells
/// far from all others, can it pass that.
const SPARE_CELLS: usize = 250_000;

/// Takes a row, with its number from 1.
type PushRow<'a> = &'a mut dyn FnMut(u32, &Vec<OwnedCell>) -> Result<()>;

fn too_many_cells() -> Error {
    input!(
        "it spans far more cells than it holds, which is past the limit; delete repeated rows and \
         far-off cells, or save the bars as CSV"
    )
}

impl Collector<'_> {
    pub(super) fn old_workbook(&mut self, content: Bytes) -> Result<()> {
        weight::check_xls(&content)?;
        self.excel(content.len(), content)
    }

    pub(super) fn zipped_workbook(
        &mut self,
        content: Bytes,
        mut zip: Zip,
        entries: &[(String, usize)],
    ) -> Result<()> {
        weight::check_parts(&mut zip, entries)?;
        let before = self.unpacked.bytes;
        self.measure_entries(&mut zip, entries, 0)?;
        let size = self.unpacked.bytes - before;
        let Some(&(_, at)) = entries.iter().find(|(name, _)| name == "content.xml") else {
            return self.excel(size, content);
        };
        let names = Ods::open(&mut zip, at)?.names()?;
        let mut ods = Ods::open(&mut zip, at)?;
        self.workbook(names, size, |sheet, push| ods.read(sheet, push))
    }

    fn excel(&mut self, size: usize, content: Bytes) -> Result<()> {
        let mut excel = Excel::open(content)?;
        self.workbook(excel.names(), size, |sheet, push| excel.read(sheet, push))
    }

    /// Keeps the one sheet that has bars. `size` is that of the workbook, unpacked.
    fn workbook(
        &mut self,
        names: Vec<String>,
        size: usize,
        mut read: impl FnMut(&str, PushRow<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut tables, mut first_refusal) = (Vec::new(), None);
        let mut cells_left = Some(size + SPARE_CELLS);
        for sheet in self.sheets(names)? {
            let place = format!("sheet {}", quote(&sheet));
            let mut reader = self.reader(Dialect {
                description: format!("workbook, {place}"),
                ..Dialect::default()
            });
            let pushed = read(&sheet, &mut |line, cells| {
                cells_left = cells_left.and_then(|left| left.checked_sub(cells.len()));
                cells_left.ok_or_else(too_many_cells).and_then(|_| reader.push(line, cells))
            });
            match pushed.and_then(|()| reader.finish()) {
                Ok(Some(table)) => tables.push((sheet, table)),
                Err(error) if reader.has_layout() || cells_left.is_none() => {
                    return Err(error.at(place));
                }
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
