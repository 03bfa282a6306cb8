//! The shape that every result file has, whatever its format.

pub mod csv;
mod file;
pub mod json;
mod parquet;
mod results;

pub use file::{Format, Writer};
pub use results::{
    append_batch, row_cells, row_columns, sweep_cells, sweep_columns, trade_cells, trade_columns,
};

use warpsweep::{Metric, Metrics, Unit};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    F32,
    F64,
    Whole,
    Bool,
    Time,
    Text,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// JSON nests neighbouring columns of one group under this key.
    pub group: Option<&'static str>,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, group: None }
    }

    pub fn in_group(self, group: &'static str) -> Self {
        Self { group: Some(group), ..self }
    }

    pub fn of_metric(metric: Metric) -> Self {
        let kind = match metric.about().unit {
            Unit::Count => Kind::Whole,
            Unit::Flag => Kind::Bool,
            _ => Kind::F64,
        };
        Self::new(metric.name(), kind)
    }
}

/// A value of its column's [`Kind`], or none. Numbers are finite.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Cell<'a> {
    Absent,
    F32(f32),
    F64(f64),
    Whole(u64),
    Bool(bool),
    /// Microseconds since 1970.
    Time(i64),
    Text(&'a str),
}

impl Cell<'_> {
    pub fn fits(&self, kind: Kind) -> bool {
        match self {
            Self::Absent => true,
            Self::F32(_) => kind == Kind::F32,
            Self::F64(_) => kind == Kind::F64,
            Self::Whole(_) => kind == Kind::Whole,
            Self::Bool(_) => kind == Kind::Bool,
            Self::Time(_) => kind == Kind::Time,
            Self::Text(_) => kind == Kind::Text,
        }
    }

    /// Money can overflow, and what is not finite is absent.
    pub fn finite(value: f64) -> Self {
        if value.is_finite() { Self::F64(value) } else { Self::Absent }
    }

    #[inline]
    pub fn of_metric(metrics: &Metrics, metric: Metric) -> Self {
        metrics.get(metric).map_or(Self::Absent, |value| match metric.about().unit {
            Unit::Count => Self::Whole(value as u64),
            Unit::Flag => Self::Bool(value != 0.0),
            _ => Self::F64(value),
        })
    }
}

/// The shortest text that reads back to the same bits.
fn shortest(buffer: &mut zmij::Buffer, value: impl zmij::Float) -> &str {
    let text = buffer.format_finite(value);
    text.strip_suffix(".0").unwrap_or(text)
}
