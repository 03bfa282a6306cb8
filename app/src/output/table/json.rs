//! Values and rows as JSON.

use std::io::{self, Write};

use serde::ser::{Serialize, Serializer};

use super::{Cell, Column, Kind, shortest};

/// Writes `value` on one line.
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Shortest))?)
}

/// Writes `20` where the stock formatter writes `20.0`.
struct Shortest;

impl serde_json::ser::Formatter for Shortest {
    fn write_f32<W: ?Sized + Write>(&mut self, out: &mut W, value: f32) -> io::Result<()> {
        out.write_all(shortest(&mut zmij::Buffer::new(), value).as_bytes())
    }

    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(shortest(&mut zmij::Buffer::new(), value).as_bytes())
    }
}

/// An object whose keys keep their order.
#[derive(Clone)]
pub struct Object<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Absent => serializer.serialize_none(),
            Self::F32(value) => serializer.serialize_f32(value),
            Self::F64(value) => serializer.serialize_f64(value),
            Self::Whole(value) => serializer.serialize_u64(value),
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::Time(time) => serializer.serialize_str(&data::format_time(time)),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

/// The keys and brackets around a row's values, which are worked out once for a file.
pub struct Template {
    before: Vec<(String, Kind)>,
    end: &'static str,
}

impl Template {
    /// Each of `groups` is a key of every row, even if no column is in it.
    pub fn new(columns: &[Column], groups: &[&str]) -> Self {
        let is_empty = |group: &&&str| columns.iter().all(|column| column.group != Some(group));
        let empty: String =
            groups.iter().filter(is_empty).map(|g| format!("\"{g}\":{{}},")).collect();
        let mut group = None;
        let mut before = Vec::new();
        for column in columns {
            let changed = group != column.group;
            let mut text = match (before.is_empty(), changed && group.is_some()) {
                (true, _) => format!("{{{empty}"),
                (_, true) => "},".to_owned(),
                (_, false) => ",".to_owned(),
            };
            if let Some(name) = column.group.filter(|_| changed) {
                text += &format!("\"{name}\":{{");
            }
            before
                .push((format!("{text}{}:", serde_json::Value::from(&*column.name)), column.kind));
            group = column.group;
        }
        Self { before, end: if group.is_some() { "}}" } else { "}" } }
    }

    pub fn row<'a>(&self, out: &mut Vec<u8>, cells: impl Iterator<Item = Cell<'a>>) {
        for ((before, kind), cell) in self.before.iter().zip(cells) {
            debug_assert!(cell.fits(*kind), "{before} {cell:?} is no {kind:?}");
            out.extend_from_slice(before.as_bytes());
            write(&mut *out, &cell).expect("writing to memory cannot fail");
        }
        out.extend_from_slice(self.end.as_bytes());
    }
}
