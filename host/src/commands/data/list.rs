//! `host data list`

use app::{Result, text};
use indicatif::HumanBytes;
use serde::Serialize;
use warpsweep::data::fetch::{Cache, Series};
use warpsweep::data::format_time;

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    folder: String,
    series: Vec<Entry>,
}

#[derive(Serialize, Default)]
struct Entry {
    /// As `--data` takes it.
    name: String,
    bars: usize,
    first: Option<String>,
    last: Option<String>,
    gaps: usize,
    bytes: u64,
    /// Why it cannot be read.
    error: Option<String>,
}

impl Entry {
    /// A damaged series must not hide the others.
    fn of(cache: &Cache, series: &Series) -> Result<Self> {
        let entry =
            Self { name: series.to_string(), bytes: cache.size(series)?, ..Self::default() };
        Ok(match cache.contents(series) {
            Ok(contents) => {
                let (first, last) = contents.span.unzip();
                let (first, last) = (first.map(format_time), last.map(format_time));
                Self { bars: contents.bars, first, last, gaps: contents.gaps.len(), ..entry }
            }
            Err(error) => Self { error: Some(error.to_string()), ..entry },
        })
    }

    fn row(&self) -> Vec<String> {
        let time = |time: &Option<String>| time.clone().unwrap_or("-".into());
        let count = |count: usize| {
            if self.error.is_some() { "-".into() } else { text::count(count as u64) }
        };
        let size = HumanBytes(self.bytes).to_string();
        vec![
            self.name.clone(),
            time(&self.first),
            time(&self.last),
            count(self.bars),
            count(self.gaps),
            size,
        ]
    }
}

impl Args {
    pub fn run(self) -> Result {
        let cache = Cache::at(None)?;
        let series = cache
            .series()?
            .iter()
            .map(|series| Entry::of(&cache, series))
            .collect::<Result<_>>()?;
        let report = Report { folder: cache.root().display().to_string(), series };
        report.series.iter().filter_map(|entry| entry.error.as_ref()).for_each(console::warn);
        if self.json {
            return console::print_json(&report);
        }
        if report.series.is_empty() {
            return console::print(format_args!(
                "Nothing is fetched in {}\nTry: host data fetch --symbol BTCUSDT --interval 1h --from 2024-01",
                report.folder
            ));
        }
        let header = ["--data", "first", "last", "bars", "gaps", "size"];
        let table = text::table(header, 3, report.series.iter().map(Entry::row));
        console::print(format_args!("{table}\n\nin {}", report.folder))
    }
}
