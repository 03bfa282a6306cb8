//! `host data info`

use std::path::PathBuf;

use serde::Serialize;
use warpsweep::data::{Bar, Loaded, format_time};

use super::{Gaps, facts};
use crate::args::ReadArgs;
use crate::console;
use crate::failure::Result;
use crate::output::json::Object;
use crate::output::text;
use crate::timings::Timings;

#[derive(clap::Args)]
pub struct Args {
    /// A file or folder of bars, or fetched ones such as BTCUSDT:1m
    file: PathBuf,
    #[command(flatten)]
    reading: ReadArgs,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Info<'a> {
    format: &'a str,
    files: usize,
    symbol: Option<&'a str>,
    columns: Object<'a, &'a str>,
    other_columns: Vec<&'a str>,
    unused_columns: &'a [String],
    date_format: &'a str,
    timezone: &'a str,
    decimal: Option<&'a str>,
    bars: usize,
    interval: String,
    bars_per_year: f64,
    #[serde(flatten)]
    gaps: Gaps,
    skipped: usize,
    duplicates: usize,
    repaired: usize,
    widened: usize,
    first: BarReport,
    last: BarReport,
    notes: &'a [String],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct BarReport {
    time: String,
    open: f32,
    high: f32,
    low: f32,
    close: f32,
    volume: Option<f32>,
}

impl From<Bar> for BarReport {
    fn from(Bar { time, open, high, low, close, volume }: Bar) -> Self {
        Self { time: format_time(time), open, high, low, close, volume }
    }
}

impl Args {
    pub fn run(self, timings: &Timings) -> Result {
        let Loaded { bars, report, notes, warnings, .. } =
            timings.time("read bars", || self.reading.read(&self.file))?;
        let info = Info {
            format: &report.format,
            files: report.files,
            symbol: report.symbol.as_deref(),
            columns: Object(
                report.columns.iter().map(|(part, name)| (*part, name.as_str())).collect(),
            ),
            other_columns: bars.columns().iter().map(|column| column.name.as_str()).collect(),
            unused_columns: &report.unused,
            date_format: &report.date_format,
            timezone: &report.timezone,
            decimal: report.decimal.map(warpsweep::data::Decimal::name),
            bars: bars.len(),
            interval: bars.interval().to_string(),
            bars_per_year: bars.bars_per_year(),
            gaps: Gaps::of(bars.gaps().collect()),
            skipped: report.skipped,
            duplicates: report.duplicates,
            repaired: report.repaired,
            widened: report.widened,
            first: bars.bar(0).into(),
            last: bars.bar(bars.len() - 1).into(),
            notes: &notes,
            warnings: &warnings,
        };
        if self.json { console::print_json(&info) } else { console::print(info.text()) }
    }
}

impl Info<'_> {
    fn text(&self) -> String {
        let some = |count: usize, thing| {
            if count > 0 { text::counted(count as u64, thing) } else { String::new() }
        };
        let columns: Vec<_> =
            self.columns.0.iter().map(|(part, name)| format!("{part}={name}")).collect();
        let layout = [
            ("format", self.format.into()),
            ("joined from", some(if self.files > 1 { self.files } else { 0 }, "file")),
            ("symbol", self.symbol.unwrap_or_default().into()),
            ("columns", columns.join(", ")),
            ("other columns", self.other_columns.join(", ")),
            ("not read", self.unused_columns.join(", ")),
            ("date format", self.date_format.into()),
            ("time zone", self.timezone.into()),
            ("decimal mark", self.decimal.unwrap_or_default().into()),
            ("bars", text::count(self.bars as u64)),
            ("span", format!("{} to {}", self.first.time, self.last.time)),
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
            [label.into(), bar.time.clone()].into_iter().chain(prices).chain([volume]).collect()
        });
        format!(
            "{}\n\n{}",
            facts(layout.into_iter().chain(self.gaps.rows()).chain(rows)),
            text::table(["", "time", "open", "high", "low", "close", "volume"], 2, ends),
        )
    }
}
