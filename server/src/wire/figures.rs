//! The parts that several results share.

use std::ops::Range;

use serde::Serialize;
use serde::ser::Serializer;
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};
use warpsweep::data::format_time;
use warpsweep::support::table::{Column, Kind};
use warpsweep::{Bars, Metric, Row, Strategy};

/// An object with these keys, of which the fractions may be absent.
pub(super) fn schema_of(columns: impl IntoIterator<Item = Column>) -> RefOr<Schema> {
    let add = |object: ObjectBuilder, Column { name, kind, .. }| {
        let kind: SchemaType = match kind {
            Kind::F32 | Kind::F64 => [Type::Number, Type::Null].into_iter().collect(),
            Kind::Whole => Type::Integer.into(),
            Kind::Bool => Type::Boolean.into(),
            Kind::Time | Kind::Text => Type::String.into(),
        };
        object.property(&name, ObjectBuilder::new().schema_type(kind)).required(name)
    };
    columns.into_iter().fold(ObjectBuilder::new(), add).into()
}

#[derive(Clone, Copy, Serialize)]
pub struct Metrics(pub warpsweep::Metrics);

impl PartialSchema for Metrics {
    fn schema() -> RefOr<Schema> {
        schema_of(Metric::ALL.iter().copied().map(Column::of_metric))
    }
}

impl ToSchema for Metrics {}

/// Values by name, in the declared order.
#[derive(ToSchema)]
#[schema(value_type = HashMap<String, f32>)]
pub struct Params(pub Vec<(String, f32)>);

impl Params {
    pub fn new(strategy: &Strategy, row: &[f32]) -> Self {
        Self(strategy.params().into_iter().map(String::from).zip(row.iter().copied()).collect())
    }
}

impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

/// Consecutive bars. `to` is exclusive.
#[derive(Clone, Serialize, ToSchema)]
pub struct Span {
    from: usize,
    to: usize,
    first_time: String,
    last_time: String,
}

impl Span {
    pub fn new(bars: &Bars, &Range { start: from, end: to }: &Range<usize>) -> Self {
        let [first_time, last_time] = [from, to - 1].map(|bar| format_time(bars.time()[bar]));
        Self { from, to, first_time, last_time }
    }
}

/// What every result on bars says.
#[derive(Clone, Serialize, ToSchema)]
pub struct Measured {
    pub engine: String,
    pub engine_name: String,
    /// The work alone, without the queue, reading bars or the verdict.
    pub seconds: f64,
    pub bars: usize,
    pub bars_per_year: f64,
    pub span: Span,
    /// The SHA-256 of the whole data set.
    pub fingerprint: String,
}

/// What every result of many rows says.
#[derive(Serialize, ToSchema)]
pub struct Ranked {
    #[serde(flatten)]
    pub measured: Measured,
    pub rows: u64,
    pub by: String,
    pub lowest_wins: bool,
}

#[derive(Serialize, ToSchema)]
pub struct TopRow {
    row: u64,
    params: Params,
    score: Option<f64>,
    pub metrics: Metrics,
}

impl TopRow {
    pub fn new(strategy: &Strategy, row: &Row) -> Self {
        let params = Params::new(strategy, &row.params);
        Self { row: row.row, params, score: row.score, metrics: Metrics(row.metrics) }
    }
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    NoEdge,
    Luck,
    Unproven,
    LikelyReal,
}

/// A label and its text.
#[derive(Serialize, ToSchema)]
pub struct Fact([String; 2]);

pub fn facts(points: Vec<(&str, String)>) -> Vec<Fact> {
    points.into_iter().map(|(label, text)| Fact([label.into(), text])).collect()
}

#[derive(Serialize, ToSchema)]
pub struct Verdict {
    pub conclusion: Conclusion,
    headline: String,
    points: Vec<Fact>,
}

impl From<warpsweep::Verdict> for Verdict {
    fn from(verdict: warpsweep::Verdict) -> Self {
        let conclusion = match verdict.conclusion {
            warpsweep::Conclusion::NoEdge => Conclusion::NoEdge,
            warpsweep::Conclusion::Luck => Conclusion::Luck,
            warpsweep::Conclusion::LikelyReal => Conclusion::LikelyReal,
            _ => Conclusion::Unproven,
        };
        Self { conclusion, headline: verdict.headline, points: facts(verdict.points) }
    }
}

/// What was asked of Claude.
#[derive(Default, Serialize, ToSchema)]
pub struct Spent {
    calls: u64,
    input_tokens: u64,
    output_tokens: u64,
}

impl From<warpsweep::Spent> for Spent {
    fn from(warpsweep::Spent { calls, input_tokens, output_tokens, .. }: warpsweep::Spent) -> Self {
        Self { calls, input_tokens, output_tokens }
    }
}
