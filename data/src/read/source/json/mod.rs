//! JSON: rows as arrays or as objects, or columns, on their own or within a service's reply.

mod raw;
mod shape;

use std::borrow::Cow;
use std::collections::HashMap;

use self::raw::{Cells, Raw, cell, items, members, strict, text_cell};
use self::shape::{Shape, role};
use super::Collector;
use crate::bars::check_room;
use crate::error::input;
use crate::read::cell::{Dialect, Value};
use crate::read::sampler::{MAX_COLUMNS, TableReader};
use crate::read::table::check_density;
use crate::text::quote;
use crate::{Error, Result};

/// For its place in the text, or its cell.
const BYTES_A_VALUE: usize = 32;

pub fn is_json(head: &[u8]) -> bool {
    let mut lines = head
        .split_inclusive(|&byte| byte == b'\n')
        .skip_while(|line| line.starts_with(b"//") || line.starts_with(b"```"))
        .flatten();
    let mut next = || lines.find(|byte| !byte.is_ascii_whitespace()).copied();
    matches!(
        (next(), next()),
        (Some(b'['), Some(b'[' | b'{' | b']' | b'"' | b'0'..=b'9'))
            | (Some(b'{'), Some(b'"' | b'}' | b'\''))
    )
}

impl Collector<'_> {
    pub(super) fn json(&mut self, text: &str) -> Result<()> {
        let values = memchr::memchr_iter(b',', text.as_bytes()).count();
        check_room(values * BYTES_A_VALUE, "so much JSON; save the bars as CSV or Parquet")?;
        let text = &*strict(text);
        let values = serde_json::Deserializer::from_str(text).into_iter::<Raw<'_>>();
        let values: Vec<_> = values
            .collect::<Result<_, _>>()
            .map_err(|cause| input!("it is not valid JSON: {cause}"))?;
        let symbol = self.options.symbol.as_deref();
        let shape = match values[..] {
            [only] => Shape::find(only, None, symbol, 0, &mut self.used_symbol)?,
            _ => Some(Shape::rows(values)),
        };
        let Some(shape) = shape else {
            let found = quote(text.trim());
            return Err(input!("expected JSON with an array of bars, found {found}"));
        };
        let has_names = match &shape {
            Shape::Rows { rows, names, .. } => {
                names.is_some() || rows.first().is_some_and(|row| row.get().starts_with('{'))
            }
            Shape::Columns(_) => true,
        };
        let mut reader = self.reader(Dialect::typed("JSON", has_names));
        match shape {
            Shape::Rows { rows, names, times } => {
                push_rows(&mut reader, &rows, names, times.as_ref())?
            }
            Shape::Columns(columns) => push_columns(&mut reader, &columns)?,
        }
        self.collect(reader)
    }
}

fn push_columns<'a>(
    reader: &mut TableReader<'_>,
    columns: &[(Cow<'a, str>, Cells<'a>)],
) -> Result<()> {
    reader
        .push(0, &columns.iter().map(|(name, _)| text_cell(name.clone())).collect::<Cells<'_>>())?;
    let count = columns.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let is_short =
        |(name, cells): &&(Cow<'a, str>, Cells<'a>)| cells.len() < count && role(name).is_some();
    if let Some((name, cells)) = columns.iter().find(is_short) {
        return Err(input!("expected {count} values in {}, found {}", quote(name), cells.len()));
    }
    (0..count).try_for_each(|row| {
        let whole = |cells: &Cells<'a>| {
            if cells.len() == count { cells[row].clone() } else { Value::Empty }
        };
        reader.push(
            row as u32 + 1,
            &columns.iter().map(|(_, cells)| whole(cells)).collect::<Cells<'_>>(),
        )
    })
}

/// An object's values, with those of objects within it under both names: `mid o`.
fn flattened(row: Raw<'_>) -> Option<Vec<(Cow<'_, str>, Raw<'_>)>> {
    let mut flat = Vec::new();
    for (key, value) in members(row)? {
        match members(value) {
            Some(inner) => flat.extend(
                inner.into_iter().map(|(name, value)| (format!("{key:.100} {name}").into(), value)),
            ),
            None => flat.push((key, value)),
        }
    }
    Some(flat)
}

fn push_rows<'a>(
    reader: &mut TableReader<'_>,
    rows: &[Raw<'a>],
    mut names: Option<Cells<'a>>,
    times: Option<&Cells<'a>>,
) -> Result<()> {
    // Any row may be the first to have a key.
    let mut places = HashMap::new();
    if rows.first().is_some_and(|row| row.get().starts_with('{')) {
        let (names, mut filled) = (names.insert(Vec::new()), 0);
        for (key, _) in rows.iter().filter_map(|row| flattened(row)).flatten() {
            filled += 1;
            if names.len() <= MAX_COLUMNS && !places.contains_key(&key) {
                places.insert(key.clone(), names.len());
                names.push(text_cell(key));
            }
        }
        check_density(names.len(), rows.len(), || filled)?;
    }
    let mut width = names.as_ref().map(Vec::len);
    if let Some(mut names) = names {
        names.splice(..0, times.map(|_| text_cell("index".into())));
        reader.push(0, &names)?;
    }
    for (at, &row) in rows.iter().enumerate() {
        let misfit = |what: String| -> Error { input!("row {}: {what}", at + 1) };
        let mut cells = if places.is_empty() {
            items(row)
                .map_or_else(|| vec![cell(row)], |items| items.into_iter().map(cell).collect())
        } else {
            let mut cells = vec![Value::Empty; places.len()];
            for (key, value) in flattened(row)
                .ok_or_else(|| misfit(format!("expected an object, found {}", quote(row.get()))))?
            {
                if places.get(&key).is_some_and(|&place| {
                    std::mem::replace(&mut cells[place], cell(value)) != Value::Empty
                }) {
                    return Err(misfit(format!("{} is given twice", quote(&key))));
                }
            }
            cells
        };
        let expected = *width.get_or_insert(cells.len());
        if cells.len() != expected {
            return Err(misfit(format!("expected {expected} values, found {}", cells.len())));
        }
        cells.splice(..0, times.map(|times| times.get(at).cloned().unwrap_or(Value::Empty)));
        reader.push(at as u32 + 1, &cells)?;
    }
    Ok(())
}
