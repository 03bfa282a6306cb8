//! `host data fetch`

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use serde::Serialize;
use warpsweep::Progress;
use warpsweep::data::fetch::{Cache, Event, FetchOptions, Market, Series, Watcher, fetch};
use warpsweep::data::{Interval, format_time, parse_time};

use super::{Gaps, facts};
use crate::failure::{Failure, Result};
use crate::output::text;
use crate::{console, watch};

#[derive(clap::Args)]
pub struct Args {
    /// As Binance writes it: BTCUSDT, or BTCUSD_PERP for coin futures
    #[arg(long)]
    symbol: String,
    /// 1s, 1m, 3m, 5m, 15m, 30m, 1h, 2h, 4h, 6h, 8h, 12h, 1d, 3d, 1w or 1mo
    #[arg(long)]
    interval: Interval,
    /// The first month or day, as 2024-01 [default: the start of what is fetched already]
    #[arg(long, value_name = "WHEN", value_parser = parse_time)]
    from: Option<i64>,
    /// The month or day to stop before [default: today]
    #[arg(long, value_name = "WHEN", value_parser = parse_time)]
    to: Option<i64>,
    /// spot, um (futures settled in dollars) or cm (futures settled in the coin)
    #[arg(long, default_value = "spot")]
    market: Market,
    /// Also download the files that the archive has replaced since they were fetched
    #[arg(long)]
    refresh: bool,
    /// How many files to download at once
    #[arg(long, value_name = "N", default_value_t = FetchOptions::default().jobs as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=32))]
    jobs: u8,
    /// How many more times to try a file that fails
    #[arg(long, value_name = "N", default_value_t = FetchOptions::default().retries)]
    retries: u32,
    /// Where the archive is [default: WARPSWEEP_BINANCE_URL, or https://data.binance.vision]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    name: String,
    folder: String,
    /// Files that were added, and files that were there.
    downloaded: usize,
    cached: usize,
    bars: usize,
    first: Option<String>,
    last: Option<String>,
    #[serde(flatten)]
    gaps: Gaps,
}

impl Args {
    pub fn run(self) -> Result {
        let series = Series::new(&self.symbol, self.interval, self.market)?;
        let mut options = FetchOptions::default();
        (options.from, options.to, options.refresh) = (self.from, self.to, self.refresh);
        (options.jobs, options.retries) = (self.jobs.into(), self.retries);
        options.base_url = self.base_url.unwrap_or(options.base_url);
        let cache = Cache::at(None)?;
        let display = Display::new(&series);
        let outcome = fetch(&cache, &series, &options, &display);
        display.bar.finish_and_clear();
        if outcome.is_err() && display.should_stop() {
            let kept = "the files that came are kept; run the same command again to go on";
            return Err(Failure::Interrupted(kept.into()));
        }
        let fetched = outcome?;
        fetched.warnings.iter().for_each(console::warn);

        let (first, last) = fetched.contents.span.unzip();
        let report = Report {
            name: series.to_string(),
            folder: cache.folder(&series).display().to_string(),
            downloaded: fetched.downloaded,
            cached: fetched.cached,
            bars: fetched.contents.bars,
            first: first.map(format_time),
            last: last.map(format_time),
            gaps: Gaps::of(fetched.contents.gaps),
        };
        if self.json { console::print_json(&report) } else { console::print(report.text()) }
    }
}

impl Report {
    fn text(&self) -> String {
        let span =
            self.first.iter().zip(&self.last).map(|(first, last)| format!("{first} to {last}"));
        let downloaded = text::counted(self.downloaded as u64, "file");
        let rows = [
            (
                "downloaded",
                format!("{downloaded}, and had {} already", text::count(self.cached as u64)),
            ),
            ("folder", self.folder.clone()),
            ("bars", text::count(self.bars as u64)),
            ("span", span.collect()),
        ];
        let usage = ("read it with", format!("--data {}", self.name));
        facts(rows.into_iter().chain(self.gaps.rows()).chain([usage]))
    }
}

/// The progress bar, which shows only on a terminal, and Ctrl-C.
struct Display {
    bar: ProgressBar,
    received: AtomicU64,
    progress: Progress,
}

impl Display {
    fn new(series: &Series) -> Self {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} files  {msg}");
        let bar = ProgressBar::new(0).with_style(style.expect("the template is valid"));
        let bar = bar.with_prefix(series.to_string());
        Self { bar, received: AtomicU64::new(0), progress: watch::interruptible() }
    }
}

impl Watcher for Display {
    fn notice(&self, event: Event<'_>) {
        let note = |note: &str| self.bar.suspend(|| console::note(note));
        match event {
            Event::Waiting => note("waiting for another fetch of the same bars to end"),
            Event::Planned { files } => self.bar.inc_length(files as u64),
            Event::Received { bytes } => {
                let total = self.received.fetch_add(bytes as u64, Relaxed) + bytes as u64;
                self.bar.set_message(HumanBytes(total).to_string());
            }
            Event::Retrying { file, cause } => note(&format!("{file}: {cause}; trying again")),
            Event::Finished => self.bar.inc(1),
            _ => {}
        }
    }

    fn should_stop(&self) -> bool {
        self.progress.is_cancelled()
    }
}
