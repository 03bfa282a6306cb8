//! Charts and pages of trades. Times in charts are seconds since 1970.

use app::output::table::json::Object;
use app::output::table::{Cell, Column, Kind, trade_columns};
use serde::Serialize;
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};
use warpsweep::charts::{Candles, Clock, Lines, Mark};
use warpsweep::{Bars, Trade};

/// An account between two times, with the extremes of each column.
#[derive(Serialize, ToSchema)]
pub struct Charted {
    /// The first and last times of the whole account.
    pub whole: [f64; 2],
    pub clock: Clock,
    /// The bars in view.
    pub bars: usize,
    pub candles: Candles,
    /// The strategy's, then buy-and-hold's.
    pub equity: Lines,
    pub drawdown: Lines,
    /// The first eight.
    pub plots: Vec<PlotLines>,
    /// The trades in view, or the 2,000 that made or lost the most.
    pub marks: Vec<Mark>,
    /// How many are in view.
    pub trades: usize,
}

#[derive(Serialize, ToSchema)]
pub struct PlotLines {
    pub label: String,
    /// Whether its values are of the size of the prices.
    pub overlay: bool,
    pub lines: Lines,
}

#[derive(Serialize, ToSchema)]
pub struct TradePage {
    pub total: usize,
    pub trades: Vec<NumberedTrade>,
}

/// The keys of `host run --json`, after the trade's `number` from 1.
#[derive(Serialize)]
pub struct NumberedTrade(Object<&'static str, Cell<'static>>);

impl NumberedTrade {
    pub fn new(number: usize, trade: &Trade, bars: &Bars) -> Self {
        let mut cells = Object::trade(trade, bars);
        cells.0.insert(0, ("number", Cell::Whole(number as u64)));
        Self(cells)
    }
}

impl PartialSchema for NumberedTrade {
    fn schema() -> RefOr<Schema> {
        let add = |object: ObjectBuilder, Column { name, kind, .. }| {
            let kind: SchemaType = match kind {
                Kind::F32 | Kind::F64 => [Type::Number, Type::Null].into_iter().collect(),
                Kind::Whole => Type::Integer.into(),
                Kind::Bool => Type::Boolean.into(),
                Kind::Time | Kind::Text => Type::String.into(),
            };
            object.property(&name, ObjectBuilder::new().schema_type(kind)).required(name)
        };
        let columns = [Column::new("number", Kind::Whole)].into_iter().chain(trade_columns());
        columns.fold(ObjectBuilder::new(), add).into()
    }
}

impl ToSchema for NumberedTrade {}
