//! Downloading bars from Binance's archive.

use std::sync::{Mutex, PoisonError};

use clap::Args;
use data::fetch::{Cache, Event, Market, Series, Watcher, fetch};
use data::{Interval, format_time, parse_time};
use serde::Serialize;
use utoipa::ToSchema;
use warpsweep::Progress;

use super::gaps::Gaps;
use crate::args::JsonArg;
use crate::{Caller, Done, Failure, Job, JobResult, Outcome, Pace, Result, text};

#[derive(Args)]
pub struct FetchRequest {
    #[command(flatten)]
    own: FetchOptions,
    /// How many files to download at once
    #[arg(long, value_name = "N", default_value_t = data::fetch::FetchOptions::default().jobs as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=32))]
    jobs: u8,
    /// How many more times to try a file that fails
    #[arg(long, value_name = "N", default_value_t = data::fetch::FetchOptions::default().retries)]
    retries: u32,
    /// Where the archive is [default: WARPSWEEP_BINANCE_URL, or https://data.binance.vision]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    #[command(flatten)]
    pub json: JsonArg,
}

#[derive(Args)]
pub struct FetchOptions {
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
}

#[derive(Clone, Serialize, ToSchema)]
pub struct FetchResult {
    /// What a request calls these bars.
    name: String,
    folder: String,
    /// Files that were added.
    downloaded: usize,
    /// Files that were there.
    cached: usize,
    bars: usize,
    first: Option<String>,
    last: Option<String>,
    #[serde(flatten)]
    gaps: Gaps,
}

impl Job for FetchRequest {
    type Offered = FetchOptions;
    const PACE: Pace = Pace::Remote;

    fn perform(&self, caller: &dyn Caller) -> Result<Done> {
        let FetchOptions { ref symbol, interval, from, to, market, refresh } = self.own;
        let series = Series::new(symbol, interval, market)?;
        let mut options = data::fetch::FetchOptions::default();
        (options.from, options.to, options.refresh) = (from, to, refresh);
        (options.jobs, options.retries) = (self.jobs.into(), self.retries);
        options.base_url = self.base_url.clone().unwrap_or(options.base_url);
        let (cache, _stage) = (Cache::at(None)?, caller.doing("downloading", None));
        let tally = Tally { caller, progress: caller.interruptible(), counts: Mutex::default() };
        let outcome = fetch(&cache, &series, &options, &tally);
        if outcome.is_err() && tally.should_stop() {
            let kept = "the files that came are kept; run the same command again to go on";
            return Err(Failure::Interrupted(kept.into()));
        }
        let fetched = outcome?;
        fetched.warnings.into_iter().for_each(|warning| caller.warn(warning));

        let (first, last) = fetched.contents.span.unzip();
        let result = FetchResult {
            name: series.to_string(),
            folder: cache.folder(&series).display().to_string(),
            downloaded: fetched.downloaded,
            cached: fetched.cached,
            bars: fetched.contents.bars,
            first: first.map(format_time),
            last: last.map(format_time),
            gaps: Gaps::of(fetched.contents.gaps),
        };
        Ok(Done::new(result, Ok(())))
    }
}

impl Outcome for FetchResult {
    fn result(&self, _: &dyn Caller) -> JobResult {
        self.clone().into()
    }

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
        text::facts(
            rows.into_iter().chain(self.gaps.rows(&data::Calendar::default())).chain([usage]),
        )
    }
}

/// Tells the caller how far the download is.
struct Tally<'a> {
    caller: &'a dyn Caller,
    progress: Progress,
    /// The files finished, the files planned, and the bytes received.
    counts: Mutex<(usize, usize, u64)>,
}

impl Watcher for Tally<'_> {
    fn notice(&self, event: Event<'_>) {
        let (finished, planned, received) =
            &mut *self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Waiting => {
                self.caller.doing("waiting for another fetch of these bars", None);
                return self.caller.log("note: waiting for another fetch of the same bars to end");
            }
            Event::Retrying { file, cause } => {
                self.caller.log(format!("note: {file}: {cause}; trying again"))
            }
            Event::Planned { files } => *planned += files,
            Event::Received { bytes } => *received += bytes as u64,
            Event::Finished => *finished += 1,
            _ => {}
        }
        self.caller.downloaded(*finished, *planned, *received);
    }

    fn should_stop(&self) -> bool {
        self.progress.is_cancelled()
    }
}
