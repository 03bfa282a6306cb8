//! JSON values that stay as text until they are cells, so that numbers are rounded once.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::read::cell::Value;

pub type Raw<'a> = &'a RawValue;
pub type Cells<'a> = Vec<Value<Cow<'a, [u8]>>>;

/// Quotes the `NaN` and `Infinity` that Python writes, which JSON does not have.
pub fn strict(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "-Infinity", "Infinity"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let (mut quoted, mut copied) = (String::new(), 0);
    let (mut is_in_string, mut is_escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        if !is_in_string
            && at >= copied
            && let Some(word) =
                WORDS.iter().find(|it| text.as_bytes()[at..].starts_with(it.as_bytes()))
        {
            quoted.extend([&text[copied..at], "\"", word, "\""]);
            copied = at + word.len();
        }
    }
    (quoted + &text[copied..]).into()
}

/// An object's members, in the file's order.
struct Members<'a>(Vec<(Cow<'a, str>, Raw<'a>)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(source: D) -> Result<Self, D::Error> {
        struct Each;
        impl<'a> Visitor<'a> for Each {
            type Value = Members<'a>;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Members<'a>, M::Error> {
                let mut members = Vec::new();
                while let Some((key, value)) = map.next_entry()? {
                    members.push((string(key), value));
                }
                Ok(Members(members))
            }
        }
        source.deserialize_map(Each)
    }
}

fn string(raw: Raw<'_>) -> Cow<'_, str> {
    match raw.get().strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => plain.into(),
        _ => serde_json::from_str::<String>(raw.get()).map_or(raw.get().into(), Cow::Owned),
    }
}

pub fn members(raw: Raw<'_>) -> Option<Vec<(Cow<'_, str>, Raw<'_>)>> {
    raw.get()
        .starts_with('{')
        .then(|| serde_json::from_str::<Members<'_>>(raw.get()).ok())?
        .map(|it| it.0)
}

pub fn items(raw: Raw<'_>) -> Option<Vec<Raw<'_>>> {
    raw.get().starts_with('[').then(|| serde_json::from_str(raw.get()).ok())?
}

pub fn is_nested(raw: Raw<'_>) -> bool {
    raw.get().starts_with(['[', '{'])
}

pub fn text_cell(text: Cow<'_, str>) -> Value<Cow<'_, [u8]>> {
    match text {
        _ if text.trim().is_empty() => Value::Empty,
        Cow::Borrowed(text) => Value::Text(text.trim().as_bytes().into()),
        Cow::Owned(text) => Value::Text(text.trim().as_bytes().to_vec().into()),
    }
}

pub fn cell(raw: Raw<'_>) -> Value<Cow<'_, [u8]>> {
    match raw.get().as_bytes() {
        b"null" => Value::Empty,
        number @ [b'-' | b'0'..=b'9', ..] => Value::Literal(number.into()),
        _ => text_cell(string(raw)),
    }
}
