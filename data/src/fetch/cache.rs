//! The folder of fetched bars.
//!
//! Files appear whole, by renaming, and none is ever removed. So a reader needs no lock, and a
//! killed fetch leaves only drafts.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::file::{CacheFile, VERSION};
use super::series::{Market, Period, Series};
use crate::bars::{STANDARD_NAMES, check_count};
use crate::error::input;
use crate::frame::Frame;
use crate::idle::IdleTail;
use crate::spacing::gaps;
use crate::time::{DAY, HOUR};
use crate::{Error, Loaded, MAX_BARS, ReadOptions, Report, Result};

/// The exchange never closes, so trading has ended when there has been none for this long.
pub const LEAST_IDLE: i64 = HOUR;

#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The cache under `home`; or else under `WARPSWEEP_HOME`; or else in the user's cache folder.
    pub fn at(home: Option<PathBuf>) -> Result<Self> {
        let from_environment =
            || std::env::var_os("WARPSWEEP_HOME").filter(|home| !home.is_empty());
        let home = home
            .or_else(|| from_environment().map(PathBuf::from))
            .or_else(|| Some(dirs::cache_dir()?.join("warpsweep")))
            .ok_or_else(|| input!("this user has no cache folder; set WARPSWEEP_HOME to one"))?;
        Ok(Self { root: home.join("binance").join(format!("v{VERSION}")) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a series' files are.
    pub fn folder(&self, series: &Series) -> PathBuf {
        self.root
            .join(series.market().name())
            .join(series.symbol())
            .join(series.interval().to_string())
    }

    pub(super) fn path(&self, series: &Series, period: Period) -> PathBuf {
        self.folder(series).join(format!("{period}.parquet"))
    }

    /// Every series that has a file.
    pub fn series(&self) -> Result<Vec<Series>> {
        let mut all = Vec::new();
        for market in Market::ALL {
            let folder = self.root.join(market.name());
            for symbol in names_in(&folder)? {
                for interval in names_in(&folder.join(&symbol))? {
                    let series = interval
                        .parse()
                        .and_then(|interval| Series::new(&symbol, interval, market));
                    if let Ok(series) = series
                        && !self.periods(&series)?.is_empty()
                    {
                        all.push(series);
                    }
                }
            }
        }
        all.sort_by_cached_key(|series| (series.symbol().to_owned(), series.interval().micros()));
        Ok(all)
    }

    /// The size of a series' files in bytes.
    pub fn size(&self, series: &Series) -> Result<u64> {
        let size = |&period: &Period| self.path(series, period).metadata().map_or(0, |it| it.len());
        Ok(self.periods(series)?.iter().map(size).sum())
    }

    /// The periods that have files: months, then days, each oldest first.
    pub(super) fn periods(&self, series: &Series) -> Result<Vec<Period>> {
        let names = names_in(&self.folder(series))?;
        let mut periods: Vec<_> =
            names.iter().filter_map(|name| Period::parse(name.strip_suffix(".parquet")?)).collect();
        periods.sort_unstable();
        Ok(periods)
    }

    /// Locks a series until the file is dropped. `None` while another fetch has the lock.
    pub(super) fn try_lock(&self, series: &Series) -> Result<Option<File>> {
        let folder = self.folder(series);
        let failed = |cause| Error::io("write", &folder, &cause);
        fs::create_dir_all(&folder).map_err(failed)?;
        let lock = File::create(folder.join(".lock")).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
        }
        crate::AtomicFile::clear_dead_drafts(&folder);
        Ok(Some(lock))
    }

    /// Checks every file and joins them, a month at a time.
    pub(super) fn each_month(
        &self,
        series: &Series,
        mut each: impl FnMut(Frame) -> Result<()>,
    ) -> Result<usize> {
        let periods = self.periods(series)?;
        let mut months = BTreeMap::<_, Vec<Period>>::new();
        for &period in &periods {
            months.entry(period.month()).or_default().push(period);
        }
        for periods in months.into_values() {
            let read = |&period: &Period| {
                let path = self.path(series, period);
                let (name, command) = (path.display(), series.command());
                match CacheFile::read(&path, series, period) {
                    Err(Error::Input(cause)) => {
                        Err(input!("{name} is damaged: {cause}; `{command}` replaces it"))
                    }
                    file => Ok(file?.frame),
                }
            };
            each(merge(periods.iter().map(read).collect::<Result<_>>()?))?;
        }
        Ok(periods.len())
    }

    pub(crate) fn load(&self, series: &Series, options: &ReadOptions) -> Result<Loaded> {
        let mut frame = Frame::default();
        let files = self.each_month(series, |month| {
            if month.len() > MAX_BARS - frame.len() {
                check_count(frame.len() + month.len()).map_err(|error| error.at(series))?;
            }
            // A week that spans two months can be in both files, and is whole only in the later.
            if let Some(first) = month.time.first() {
                frame.truncate(frame.time.partition_point(|time| time < first));
                frame.append(month);
            }
            Ok(())
        })?;
        if files == 0 {
            let others =
                self.series()?.into_iter().filter(|other| other.symbol() == series.symbol());
            let others: Vec<String> = others.map(|other| other.to_string()).collect();
            let or_use = if others.is_empty() { "" } else { ", or use " };
            let (command, others) = (series.command(), others.join(" or "));
            return Err(input!(
                "{series} is neither a file nor fetched; run `{command} --from YYYY-MM`{or_use}{others}"
            ));
        }
        let report = Report {
            format: format!("Parquet, fetched from Binance into {}", self.folder(series).display()),
            files,
            columns: STANDARD_NAMES.map(|name| (name, name.into())).into(),
            symbol: Some(series.symbol().into()),
            date_format: "stored as times".into(),
            timezone: "UTC".into(),
            ..Report::default()
        };
        let ended = IdleTail::cut(&mut frame, LEAST_IDLE);
        let holes = self.holes(series, gaps(&frame.time, series.interval()))?;
        crate::read::read_cached(frame, report, (ended, holes), options)
    }
}

/// Takes each day from the file that has the most of it, and from the earlier on a tie.
fn merge(mut parts: Vec<Frame>) -> Frame {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let mut best = BTreeMap::<i64, std::ops::Range<u32>>::new();
    let mut all = Frame::default();
    for part in parts {
        let mut start = all.len() as u32;
        for times in part.time.chunk_by(|one, other| one.div_euclid(DAY) == other.div_euclid(DAY)) {
            let rows = start..start + times.len() as u32;
            start = rows.end;
            let known = best.entry(times[0].div_euclid(DAY)).or_default();
            if rows.len() > known.len() {
                *known = rows;
            }
        }
        all.append(part);
    }
    all.select(&best.into_values().flatten().collect::<Vec<_>>());
    all
}

/// Nothing, if there is no such folder.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let name = |entry: std::io::Result<fs::DirEntry>| {
        Ok(entry?.file_name().to_string_lossy().into_owned())
    };
    match fs::read_dir(folder).and_then(|entries| entries.map(name).collect()) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        names => names.map_err(|cause| Error::io("read", folder, &cause)),
    }
}
