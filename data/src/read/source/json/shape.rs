//! Where the table is in a JSON document, and how it is laid out.

use std::borrow::Cow;

use super::raw::{Cells, Raw, cell, is_nested, items, members, text_cell};
use crate::error::refusal;
use crate::read::cell::Cell;
use crate::read::layout::{Content, Meaning, Role, mentions};
use crate::text::quote_some;
use crate::{Mention, Result};

const DEEPEST: usize = 6;

pub fn role(name: &str) -> Option<Role> {
    Meaning::of(name).map(|meaning| meaning.role)
}

/// The shapes in which JSON holds a table.
pub enum Shape<'a> {
    /// Arrays, objects or bare closes, with any names and times that are kept beside them.
    Rows {
        rows: Vec<Raw<'a>>,
        names: Option<Cells<'a>>,
        times: Option<Cells<'a>>,
    },
    Columns(Vec<(Cow<'a, str>, Cells<'a>)>),
}

impl<'a> Shape<'a> {
    pub fn rows(rows: Vec<Raw<'a>>) -> Self {
        Self::Rows { rows, names: None, times: None }
    }

    /// `time` is a column of times met further out.
    pub fn find(
        raw: Raw<'a>,
        time: Option<Raw<'a>>,
        symbol: Option<&str>,
        depth: usize,
        used_symbol: &mut bool,
    ) -> Result<Option<Self>> {
        if depth > DEEPEST {
            return Ok(None);
        }
        if let Some(rows) = items(raw) {
            return match rows[..] {
                [only] if is_nested(only) => {
                    Ok(Self::find(only, time, symbol, depth + 1, used_symbol)?
                        .or_else(|| Some(Self::rows(rows))))
                }
                [first, ..] if is_nested(first) || depth == 0 => Ok(Some(Self::rows(rows))),
                _ => Ok(None),
            };
        }
        let Some(mut fields) = members(raw) else { return Ok(None) };
        fields.retain(|&(_, value)| is_nested(value));
        let named = |names: &[&str]| {
            fields.iter().find(|(key, _)| names.contains(&&**key)).map(|&(_, value)| value)
        };
        let cells = |raw| Some(items(raw)?.into_iter().map(cell).collect::<Cells<'a>>());
        let names = named(&["columns", "column_names", "fields"]).and_then(cells);
        if let (Some(names), Some(rows)) = (names, named(&["data", "values"]).and_then(items)) {
            return Ok(Some(Self::Rows {
                rows,
                names: Some(names),
                times: named(&["index"]).and_then(cells),
            }));
        }
        let is_time = |key: &str| Content::of(Cell::from_text(key.as_bytes())).is_figure();
        if fields.len() > 1 && fields.iter().all(|(key, _)| is_time(key)) {
            let (times, rows) = fields.into_iter().map(|(key, row)| (text_cell(key), row)).unzip();
            return Ok(Some(Self::Rows { rows, names: None, times: Some(times) }));
        }
        let has_role = |wanted| {
            fields.iter().find(|(key, _)| role(key) == Some(wanted)).map(|&(_, value)| value)
        };
        if let Some(columns) =
            has_role(Role::Close).and_then(|close| Self::columns(&fields, close, time))
        {
            return Ok(Some(columns));
        }

        let time = has_role(Role::Time).or(time);
        if let Some(symbol) =
            symbol.filter(|symbol| fields.iter().any(|(key, _)| mentions(key, symbol)))
        {
            fields.retain(|(key, _)| mentions(key, symbol));
            *used_symbol = true;
        }
        // The bars are the largest field. Another of a similar size or shape is a second series.
        fields.sort_by_key(|(_, value)| std::cmp::Reverse(value.get().len()));
        let mut found: Vec<(Cow<'a, str>, Raw<'a>, Self)> = Vec::new();
        for (key, value) in fields {
            let start = |raw: Raw<'a>| raw.get().bytes().filter(u8::is_ascii_punctuation).take(12);
            let is_rival = |&(_, first, _): &(_, Raw<'a>, _)| {
                4 * value.get().len() > first.get().len() || start(value).eq(start(first))
            };
            if found.first().is_none_or(is_rival) {
                found.extend(
                    Self::find(value, time, symbol, depth + 1, used_symbol)?
                        .map(|shape| (key, value, shape)),
                );
            }
        }
        if found.len() > 1 {
            let keys = quote_some(found.iter().map(|(key, ..)| key));
            return Err(refusal!(
                "it holds several tables, {keys}; choose one with ",
                Mention::named("symbol")
            ));
        }
        Ok(found.pop().map(|(.., shape)| shape))
    }

    /// Arrays side by side, or objects with the same keys, which are then the times.
    fn columns(
        fields: &[(Cow<'a, str>, Raw<'a>)],
        close: Raw<'a>,
        time: Option<Raw<'a>>,
    ) -> Option<Self> {
        let keys = |raw| {
            Some(members(raw)?.into_iter().map(|(key, _)| text_cell(key)).collect::<Cells<'a>>())
        };
        let values = |raw| {
            let values = items(raw)
                .or_else(|| Some(members(raw)?.into_iter().map(|(_, value)| value).collect()))?;
            values
                .iter()
                .all(|value| !is_nested(value))
                .then(|| values.into_iter().map(cell).collect::<Cells<'a>>())
        };
        values(close)?;
        let index = keys(close);
        let alike = fields.iter().filter(|&&(_, raw)| keys(raw) == index);
        let columns = alike.filter_map(|(key, raw)| Some((key.clone(), values(raw)?)));
        let outer = index
            .clone()
            .map(|index| ("index".into(), index))
            .or_else(|| Some(("time".into(), values(time?)?)));
        Some(Self::Columns(outer.into_iter().chain(columns).collect()))
    }
}
