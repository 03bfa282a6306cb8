//! Bars from Binance's public archive, kept in a cache that [`read`](crate::read()) knows by name.
//!
//! ```no_run
//! use warpsweep_data::fetch::{Cache, FetchOptions, fetch};
//!
//! let mut options = FetchOptions::default();
//! options.from = Some(warpsweep_data::parse_time("2024-01")?);
//! fetch(&Cache::at(None)?, &"BTCUSDT:1h".parse()?, &options, &())?;
//! let bars = warpsweep_data::read("BTCUSDT:1h", &Default::default())?.bars;
//! # Ok::<(), warpsweep_data::Error>(())
//! ```

mod cache;
mod client;
mod downloader;
mod file;
mod holes;
mod plan;
mod series;

use std::time::Duration;

pub use cache::Cache;
pub use series::{Market, Series};

use self::downloader::Downloader;
use self::plan::Plan;
use crate::error::refusal;
use crate::idle::IdleTail;
use crate::{Gap, Mention, Result, format_time};

pub const BASE_URL: &str = "https://data.binance.vision";

/// What to fetch, and how. Start from `default()`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FetchOptions {
    /// Microseconds since 1970. Without it, the start of what the cache has.
    pub from: Option<i64>,
    /// Exclusive. Without it, everything that is published.
    pub to: Option<i64>,
    /// `WARPSWEEP_BINANCE_URL`, or else [`BASE_URL`].
    pub base_url: String,
    /// Downloads at once.
    pub jobs: usize,
    /// Further tries of a file that fails.
    pub retries: u32,
    /// The wait before the second try. It doubles for each of the next four.
    pub first_pause: Duration,
    /// How long a connection may give nothing before it counts as broken.
    pub longest_silence: Duration,
    /// Also downloads the files that the archive has replaced since they were fetched.
    pub refresh: bool,
    /// The present, which tells what can be published yet.
    pub now: i64,
}

impl Default for FetchOptions {
    fn default() -> Self {
        let base_url = std::env::var("WARPSWEEP_BINANCE_URL").ok().filter(|url| !url.is_empty());
        Self {
            from: None,
            to: None,
            base_url: base_url.unwrap_or(BASE_URL.into()),
            jobs: 6,
            retries: 4,
            first_pause: Duration::from_millis(500),
            longest_silence: Duration::from_secs(30),
            refresh: false,
            now: jiff::Timestamp::now().as_microsecond(),
        }
    }
}

/// A step of a fetch.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Another fetch has this series, and goes first.
    Waiting,
    /// So many more files are to be looked for.
    Planned {
        files: usize,
    },
    Received {
        bytes: usize,
    },
    Retrying {
        file: &'a str,
        cause: &'a str,
    },
    /// One planned file is fetched, cached already, absent or given up.
    Finished,
}

/// Follows a fetch, from any of its threads. `()` ignores it.
pub trait Watcher: Sync {
    fn notice(&self, _event: Event<'_>) {}

    /// Asked often. On true the fetch keeps its finished files and returns an error.
    fn should_stop(&self) -> bool {
        false
    }
}

impl Watcher for () {}

/// What a fetch did.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Fetched {
    /// Files that this fetch added or replaced.
    pub downloaded: usize,
    /// Files that the cache had already.
    pub cached: usize,
    /// All that the cache now has of the series.
    pub contents: Contents,
    pub warnings: Vec<String>,
}

/// The bars that the cache has of a series.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Contents {
    pub bars: usize,
    /// The times of the first bar and the last.
    pub span: Option<(i64, i64)>,
    pub gaps: Vec<Gap>,
    /// Flat bars with no volume after the last, as a delisted contract has. They are never read.
    pub idle_bars: usize,
}

impl Cache {
    /// Checks a series' files and sums them up, without holding all of its bars.
    pub fn contents(&self, series: &Series) -> Result<Contents> {
        let (mut contents, mut tail) = (Contents::default(), IdleTail::default());
        self.each_month(series, |month| {
            let last = contents.span.map(|(_, last)| last);
            let later = month.time.partition_point(|&time| Some(time) <= last)..month.len();
            tail.add(&month, later.clone());
            let later = month.time[later].iter().copied();
            let times: Vec<i64> = last.into_iter().chain(later).collect();
            contents.bars += times.len() - usize::from(last.is_some());
            contents.gaps.extend(crate::spacing::gaps(&times, series.interval()));
            let first = contents.span.map(|(first, _)| first).or(times.first().copied());
            contents.span = first.zip(times.last().copied());
            Ok(())
        })?;
        if let Some((last, count)) = tail.end(cache::LEAST_IDLE) {
            (contents.bars, contents.idle_bars) = (contents.bars - count, count);
            contents.span = contents.span.map(|(first, _)| (first, last));
            contents.gaps.retain(|gap| gap.until <= last);
        }
        Ok(contents)
    }
}

/// Adds to the cache what it lacks of a series. After an error, the files that came are kept, and
/// the same call goes on from there.
pub fn fetch(
    cache: &Cache,
    series: &Series,
    options: &FetchOptions,
    watcher: &dyn Watcher,
) -> Result<Fetched> {
    let client = client::Client::new(options, watcher)?;
    let plan = Plan::new(series, &cache.periods(series)?, options)?;
    let mut lock = cache.try_lock(series)?;
    if lock.is_none() {
        watcher.notice(Event::Waiting);
    }
    while lock.is_none() {
        if watcher.should_stop() {
            return Err(downloader::stopped());
        }
        std::thread::sleep(Duration::from_millis(50));
        lock = cache.try_lock(series)?;
    }
    let mut downloader = Downloader::new(cache, series, client, options, watcher);
    cache.note_absent(series, Vec::new())?;
    plan.run(&mut downloader)?;
    cache.note_absent(series, plan.absent_days(&downloader))?;
    let mut fetched = downloader.finish()?;
    fetched.contents = cache.contents(series)?;

    let wanted = plan.span();
    let (from, to) = (format_time(wanted.start), format_time(wanted.end));
    let Some((first, last)) =
        fetched.contents.span.filter(|_| fetched.downloaded + fetched.cached > 0)
    else {
        let base = &options.base_url;
        return Err(refusal!(
            "the archive at {base} has no bars of {series} from {from} to {to}; check the symbol, \
             the dates and ",
            Mention::named("market")
        ));
    };
    let step = series.interval().micros();
    if first >= wanted.start + step {
        let first = format_time(first);
        fetched.warnings.push(format!("the archive has no bars from {from} until {first}"));
    }
    let holes = cache.holes(series, fetched.contents.gaps.iter().copied())?;
    fetched.warnings.extend(holes.iter().take(5).map(ToString::to_string));
    if fetched.contents.idle_bars > 0 {
        fetched.warnings.push(IdleTail::describe(last, fetched.contents.idle_bars));
    } else if last + 2 * step <= wanted.end
        && (options.to.is_some() || last + step + 2 * crate::time::DAY < wanted.end)
    {
        fetched.warnings.push(format!("the archive has no bars after {}", format_time(last)));
    }
    Ok(fetched)
}
