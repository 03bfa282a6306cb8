//! How a file of bars is understood.

use std::path::PathBuf;

use clap::Args;
use data::{Bars, Calendar, Decimal, format_time};
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::charts::Clock;

use super::gaps::Gaps;
use crate::args::{DataArgs, JsonArg, ReadArgs, Reading};
use crate::keys::IdeOnly;
use crate::output::table::json::Object;
use crate::{Caller, Done, Job, JobResult, Outcome, Pace, Result, text, units};

#[derive(Args)]
pub struct DataRequest {
    /// A file or folder of bars, or fetched ones such as BTCUSDT:1m
    #[arg(value_name = "FILE", required = true)]
    data: Option<PathBuf>,
    #[command(flatten)]
    ide: IdeOnly<SyntheticOptions>,
    #[command(flatten)]
    reading: ReadArgs,
    #[command(flatten)]
    pub json: JsonArg,
}

#[derive(Args, Default)]
#[command(mut_arg("data", |data| data.required(false)))]
struct SyntheticOptions {
    #[arg(long, value_parser = units::count::<usize>)]
    bars: Option<usize>,
}

#[derive(Args)]
pub struct NoOptions {}

#[derive(Clone, Serialize, ToSchema)]
pub struct DataInfo {
    format: String,
    files: usize,
    symbol: Option<String>,
    /// Each part of a bar, with the name of its column.
    #[schema(value_type = HashMap<String, String>)]
    columns: Object<&'static str, String>,
    other_columns: Vec<String>,
    unused_columns: Vec<String>,
    date_format: String,
    timezone: String,
    session: Option<String>,
    /// Which end of its bar each time gave.
    stamps: String,
    decimal: Option<&'static str>,
    bars: usize,
    interval: String,
    bars_per_year: f64,
    #[serde(flatten)]
    gaps: Gaps,
    skipped: usize,
    duplicates: usize,
    repaired: usize,
    widened: usize,
    first: Bar,
    last: Bar,
    notes: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required)]
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Clock, required)]
    clock: Option<Clock>,
    #[serde(skip)]
    calendar: Calendar,
}

#[derive(Clone, Serialize, ToSchema)]
struct Bar {
    time: String,
    #[serde(skip)]
    shown_time: String,
    open: f32,
    high: f32,
    low: f32,
    close: f32,
    volume: Option<f32>,
}

impl Bar {
    fn of(bars: &Bars, index: usize) -> Self {
        let data::Bar { time, open, high, low, close, volume } = bars.bar(index);
        let (time, shown_time) = (format_time(time), bars.format_time(index));
        Self { time, shown_time, open, high, low, close, volume }
    }
}

impl Job for DataRequest {
    type Offered = NoOptions;
    const PACE: Pace = Pace::Quick;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let (data, bars) = (self.data.iter().cloned().collect(), self.ide.0.bars);
        let data = DataArgs { data, bars, reading: self.reading.clone() };
        let mut reading = caller.timed("read bars", || caller.read(&data))?;
        // The IDE shows those of the result.
        if !caller.is_ide() {
            reading = reading.tell(caller);
        }
        let Reading { bars, report, remarks } = reading;
        let said = |is_warning| {
            let alike = remarks.iter().filter(move |remark| remark.is_warning == is_warning);
            alike.map(|remark| caller.worded(&remark.message))
        };
        let info = DataInfo {
            format: report.format,
            files: report.files,
            symbol: report.symbol,
            columns: Object(report.columns),
            other_columns: bars.columns().iter().map(|column| column.name.clone()).collect(),
            unused_columns: report.unused,
            date_format: report.date_format,
            timezone: report.timezone,
            session: bars.calendar().session().map(|hours| hours.to_string()),
            stamps: report.stamps.to_string(),
            decimal: report.decimal.map(Decimal::name),
            bars: bars.len(),
            interval: bars.interval().to_string(),
            bars_per_year: bars.bars_per_year(),
            gaps: Gaps::of(bars.gaps().collect()),
            skipped: report.skipped,
            duplicates: report.duplicates,
            repaired: report.repaired,
            widened: report.widened,
            first: Bar::of(&bars, 0),
            last: Bar::of(&bars, bars.len() - 1),
            notes: said(false).collect(),
            warnings: said(true).collect(),
            fingerprint: caller.fingerprint(),
            clock: caller.is_ide().then(|| Clock::of(&bars)),
            calendar: bars.calendar().clone(),
        };
        Ok(Done::new(info, Ok(())))
    }
}

impl Outcome for DataInfo {
    fn result(&self, _: &dyn Caller) -> JobResult {
        self.clone().into()
    }

    fn text(&self) -> String {
        let some = |count: usize, thing| {
            if count > 0 { text::counted(count as u64, thing) } else { String::new() }
        };
        let columns: Vec<_> =
            self.columns.0.iter().map(|(part, name)| format!("{part}={name}")).collect();
        let layout = [
            ("format", self.format.clone()),
            ("joined from", some(if self.files > 1 { self.files } else { 0 }, "file")),
            ("symbol", self.symbol.clone().unwrap_or_default()),
            ("columns", columns.join(", ")),
            ("other columns", self.other_columns.join(", ")),
            ("not read", self.unused_columns.join(", ")),
            ("date format", self.date_format.clone()),
            ("time zone", self.timezone.clone()),
            ("clock", self.calendar.to_string()),
            (
                "stamped at",
                if self.stamps == "end" { "each bar's end".into() } else { String::new() },
            ),
            ("decimal mark", self.decimal.unwrap_or_default().into()),
            ("bars", text::count(self.bars as u64)),
            ("span", format!("{} to {}", self.first.shown_time, self.last.shown_time)),
            ("interval", self.interval.clone()),
            ("bars per year", text::significant(self.bars_per_year, 3)),
        ];
        let rows = [
            ("skipped", text::counted(self.skipped as u64, "row")),
            ("duplicates", some(self.duplicates, "row")),
            ("repaired", some(self.repaired, "row")),
            ("widened", some(self.widened, "bar")),
        ];
        let ends = [("first", &self.first), ("last", &self.last)].map(|(label, bar)| {
            let prices = [bar.open, bar.high, bar.low, bar.close].map(|price| price.to_string());
            let volume = bar.volume.map_or("-".into(), |volume| volume.to_string());
            [label.into(), bar.shown_time.clone()]
                .into_iter()
                .chain(prices)
                .chain([volume])
                .collect()
        });
        format!(
            "{}\n\n{}",
            text::facts(layout.into_iter().chain(self.gaps.rows(&self.calendar)).chain(rows)),
            text::table(["", "time", "open", "high", "low", "close", "volume"], 2, ends),
        )
    }
}
