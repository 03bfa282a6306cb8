//! `host indicator`

mod write;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use app::args::{DataArgs, EngineArgs, RangeArgs, WindowArgs};
use app::figures::EngineKeys;
use app::figures::Params;
use app::figures::Repeats;
use app::output::InUse;
use app::{Caller, Result, text, units};
use serde::Serialize;
use warpsweep::{Indicator, Market, Progress, ToDevice, ToHost};

use crate::{console, watch};

#[derive(clap::Args)]
pub struct Args {
    /// An expression of the language, such as 'sma(close, n)'
    #[arg(allow_hyphen_values = true)]
    expression: String,
    #[command(flatten)]
    params: RangeArgs,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    window: WindowArgs,
    #[command(flatten)]
    engine: EngineArgs,
    /// Write every bar's values to a file, a column a row
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Also time so many computations that leave the values in the engine's memory
    #[arg(long, value_name = "N", help_heading = "Output", value_parser = units::count::<u32>)]
    repeat: Option<u32>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    engine: EngineKeys,
    bars: usize,
    rows: usize,
    /// Of the last bar.
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<Repeats>,
    last: Vec<Last>,
}

#[derive(Serialize)]
struct Last {
    params: Params,
    /// The first bar on which the row is fully formed.
    formed: usize,
    value: Option<f32>,
}

impl Args {
    pub fn run(self, caller: &dyn Caller) -> Result {
        let indicator = caller.timed("compile", || Indicator::compile(&self.expression))?;
        let indicator = indicator.with_overrides(self.params.overrides());
        let (names, rows) = (indicator.params(), indicator.rows()?);
        let out = InUse::reading(self.data.paths()).table("out", self.out.as_deref())?;
        out.iter().try_for_each(|out| out.check_width(1 + rows.len()))?;
        let mut window = 0..0;
        let instruments = caller.open(&self.data, &self.engine, |bars| {
            window = self.window.resolve(caller, bars)?;
            Ok(indicator.work(window.end)? * f64::from(self.repeat.unwrap_or(1)))
        })?;

        let market = &*instruments[0].market;
        let job = Computation { market, indicator: &indicator, progress: caller.interruptible() };
        let last_bar = window.end - 1;
        let last = caller.timed("last values", || {
            watch::with_bar("computing", rows.len() as f64, || {
                market.indicator(&job.on(last_bar..window.end), ToHost)
            })
        })?;
        let repeats = self
            .repeat
            .map(|count| caller.timed("repeat", || job.time(&window, count)))
            .transpose()?;
        if let Some(out) = &out {
            let label = |row: &Vec<f32>| match names.is_empty() {
                true => self.expression.trim().to_owned(),
                false => text::params(&names, row),
            };
            let headings =
                rows.iter().enumerate().map(|(row, values)| (label(values), last.first_valid(row)));
            let (headings, memory) = (headings.collect::<Vec<_>>(), self.engine.options().memory);
            job.write(out, &headings, &window, memory, caller)?;
        }

        let last = rows.iter().enumerate().map(|(row, values)| Last {
            params: Params::new(&names, values),
            formed: last.first_valid(row),
            value: last.get(row, last_bar),
        });
        let report = Report {
            engine: market.engine().into(),
            bars: window.len(),
            rows: rows.len(),
            time: warpsweep::data::format_time(market.bars().time()[last_bar]),
            seconds: repeats.as_ref().map(Repeats::median),
            repeats,
            last: last.collect(),
        };
        if self.json {
            console::print_json(&report)
        } else {
            console::print(self.text(&report, &names, market, last_bar))
        }
    }

    fn text(&self, report: &Report, names: &[&str], market: &Market, bar: usize) -> String {
        let mut parts = vec![if let Some(path) = &self.out {
            let (rows, bars) =
                (text::count(report.rows as u64), text::counted(report.bars as u64, "bar"));
            format!("Wrote {rows} series of {bars} to {}", path.display())
        } else {
            let rows = report.last.iter().map(|last| {
                let value = last.value.map_or("not formed".into(), |value| value.to_string());
                last.params.0.0.iter().map(|(_, param)| param.to_string()).chain([value]).collect()
            });
            let table = text::table(names.iter().chain(&["value"]), 0, rows);
            format!("{} at {}\n\n{table}", self.expression.trim(), market.bars().format_time(bar))
        }];
        parts.extend(report.seconds.map(|seconds| {
            let speed = text::large(report.rows as f64 * report.bars as f64 / seconds);
            format!(
                "{}\n{}: {speed} values a second",
                text::engine(market.engine()),
                text::seconds(seconds)
            )
        }));
        parts.join("\n\n")
    }
}

struct Computation<'a> {
    market: &'a Market,
    indicator: &'a Indicator,
    progress: Progress,
}

impl Computation<'_> {
    fn on(&self, bars: Range<usize>) -> Indicator {
        self.indicator.clone().bars(bars).progress(&self.progress)
    }

    fn time(&self, window: &Range<usize>, count: u32) -> Result<Repeats> {
        let indicator = self.on(window.clone());
        let once = |_| {
            self.market.engine().forget();
            let start = Instant::now();
            let _resident = self.market.indicator(&indicator, ToDevice)?;
            Ok(start.elapsed().as_secs_f64())
        };
        (0..count).map(once).collect::<Result<_>>().map(Repeats)
    }
}
