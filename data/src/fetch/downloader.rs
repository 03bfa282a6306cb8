//! Files from the archive into the cache, several at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use jiff::civil::Date;

use super::client::{Cause, Client, Failure};
use super::file::CacheFile;
use super::series::{Period, Series};
use super::{Cache, Event, FetchOptions, Fetched, Watcher};
use crate::error::input;
use crate::frame::Frame;
use crate::text::counted;
use crate::time::DAY;
use crate::{Error, ReadOptions, Remark, Result, format_time};

/// Files that may fail in a row before the server counts as down.
const MOST_FAILURES: usize = 8;
/// A month of seconds, with room for repeated rows.
const MOST_ROWS: usize = 6_000_000;

pub struct Downloader<'a> {
    cache: &'a Cache,
    series: &'a Series,
    client: Client<'a>,
    options: &'a FetchOptions,
    watcher: &'a dyn Watcher,
    /// Every period that has been looked at.
    states: BTreeMap<Period, State>,
    /// Days since 1970 that have all their bars.
    whole_days: BTreeSet<i64>,
    fetched: Fetched,
}

enum State {
    Present,
    Absent,
    Failed(Cause),
}

enum Outcome {
    Stored { whole_days: Vec<i64>, is_new: bool, warnings: Vec<String> },
    Absent,
    Failed(Cause),
}

pub fn stopped() -> Error {
    Error::System("the fetch was stopped; the files that came are kept".into())
}

impl<'a> Downloader<'a> {
    pub fn new(
        cache: &'a Cache,
        series: &'a Series,
        client: Client<'a>,
        options: &'a FetchOptions,
        watcher: &'a dyn Watcher,
    ) -> Self {
        let (states, whole_days, fetched) = Default::default();
        Self { cache, series, client, options, watcher, states, whole_days, fetched }
    }

    pub fn has(&self, period: Period) -> bool {
        matches!(self.states.get(&period), Some(State::Present))
    }

    pub fn lacks(&self, period: Period) -> bool {
        matches!(self.states.get(&period), Some(State::Absent))
    }

    pub fn has_tried(&self, period: Period) -> bool {
        self.states.contains_key(&period)
    }

    pub fn has_failed(&self, period: Period) -> bool {
        matches!(self.states.get(&period), Some(State::Failed(_)))
    }

    pub fn has_all_of(&self, day: i64) -> bool {
        self.whole_days.contains(&day)
    }

    /// Lets a month's failure go if the files of its `days` came instead: all of them, or all that
    /// there are where its own is unsound.
    pub fn make_up_for(&mut self, month: Period, days: &[Date]) {
        let Some(State::Failed(cause)) = self.states.get(&month) else { return };
        let mut days = days.iter().map(|&day| Period::Day(day));
        let is_done = |day| self.has(day) || (cause.is_unsound && self.lacks(day));
        let is_cached = self.cache.path(self.series, month).exists();
        if !is_cached && days.clone().all(is_done) && days.any(|day| self.has(day)) {
            let (file, cause) = (self.series.file_name(month), &cause.text);
            self.fetched.warnings.push(format!("{file}: {cause}; took its daily files instead"));
            self.states.insert(month, State::Absent);
        }
    }

    /// Takes in the cached files within `span`, and replaces damaged ones anywhere.
    pub fn check_cache(&mut self, span: &Range<i64>) -> Result<()> {
        let mut periods = self.cache.periods(self.series)?;
        periods.retain(|&period| {
            let is_within = period.span().start < span.end && span.start < period.span().end;
            is_within
                || CacheFile::read(&self.cache.path(self.series, period), self.series, period)
                    .is_err()
        });
        self.get(periods)
    }

    /// Brings the periods that have not been looked at yet into the cache.
    pub fn get(&mut self, mut periods: Vec<Period>) -> Result<()> {
        periods.dedup();
        periods.retain(|period| !self.states.contains_key(period));
        self.watcher.notice(Event::Planned { files: periods.len() });
        let (queue, outcomes) = (Mutex::new(periods.iter()), Mutex::new(BTreeMap::new()));
        let (failures, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
        let worker = || {
            while !is_over.load(Relaxed) && !self.watcher.should_stop() {
                let Some(&period) = queue.lock().unwrap().next() else { break };
                let outcome = self.one(period);
                let is_fatal = if let Ok(Outcome::Failed(cause)) = &outcome {
                    // The server did send an unsound month, and its days may be sound.
                    let count = usize::from(!(cause.is_unsound && period == period.month()));
                    failures.fetch_add(count, Relaxed) + count >= MOST_FAILURES
                        || cause.is_unreachable
                } else {
                    failures.store(0, Relaxed);
                    outcome.is_err()
                };
                is_over.fetch_or(is_fatal, Relaxed);
                self.watcher.notice(Event::Finished);
                outcomes.lock().unwrap().insert(period, outcome);
            }
        };
        let workers = self.options.jobs.max(1).min(periods.len());
        std::thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(worker)));
        if self.watcher.should_stop() {
            return Err(stopped());
        }
        for (period, outcome) in outcomes.into_inner().unwrap() {
            self.record(period, outcome?);
        }
        if is_over.into_inner() { self.check_failures() } else { Ok(()) }
    }

    fn record(&mut self, period: Period, outcome: Outcome) {
        let state = match outcome {
            Outcome::Stored { whole_days, is_new, warnings } => {
                self.whole_days.extend(whole_days);
                let file = self.series.file_name(period);
                self.fetched.warnings.extend(warnings.iter().map(|it| format!("{file}: {it}")));
                *if is_new { &mut self.fetched.downloaded } else { &mut self.fetched.cached } += 1;
                State::Present
            }
            Outcome::Absent => State::Absent,
            Outcome::Failed(cause) => State::Failed(cause),
        };
        self.states.insert(period, state);
    }

    /// A failed download is an outcome, and only a failure of the disk is an error.
    fn one(&self, period: Period) -> Result<Outcome> {
        let (path, url) =
            (self.cache.path(self.series, period), self.series.url(&self.options.base_url, period));
        let mut warnings = Vec::new();
        let mut is_damaged = false;
        match path.exists().then(|| CacheFile::read(&path, self.series, period)) {
            Some(Ok(cached)) => match self.options.refresh.then(|| self.client.checksum(&url)) {
                Some(Ok(Some(sha256))) if sha256 != cached.sha256 => {
                    warnings.push("the archive has replaced it".into())
                }
                Some(Err(Failure { error, .. })) => return Ok(Outcome::Failed(error)),
                _ => {
                    let whole_days = self.whole_days(&cached.frame);
                    return Ok(Outcome::Stored { whole_days, is_new: false, warnings });
                }
            },
            Some(Err(Error::Input(_))) => {
                warnings.push("its copy in the cache was damaged, so it was fetched again".into());
                is_damaged = true;
            }
            Some(Err(error)) => return Err(error),
            None => {}
        }
        let (content, sha256) = match self.client.download(&url) {
            Ok(Some(found)) => found,
            Ok(None) if is_damaged => {
                let path = path.display();
                let cause =
                    format!("the archive no longer has it, and {path} is damaged; delete that");
                return Ok(Outcome::Failed(cause.into()));
            }
            Ok(None) => return Ok(Outcome::Absent),
            Err(Failure { error, .. }) => return Ok(Outcome::Failed(error)),
        };
        let cached = match self.parse(content, period, &mut warnings) {
            Ok(frame) => CacheFile { frame, sha256 },
            Err(error) => return Ok(Outcome::Failed(Cause::unsound(error))),
        };
        cached.write(&path, self.series, period)?;
        Ok(Outcome::Stored { whole_days: self.whole_days(&cached.frame), is_new: true, warnings })
    }

    fn parse(&self, content: Vec<u8>, period: Period, warnings: &mut Vec<String>) -> Result<Frame> {
        // The user cannot correct the archive, so its faulty rows are dropped with a warning.
        let options = ReadOptions {
            columns: Some(self.series.columns().parse()?),
            date_format: Some("epoch".parse()?),
            repair: true,
            keeps_spikes: true,
            max_bars: MOST_ROWS,
            ..ReadOptions::default()
        };
        let (mut frame, remarks) = crate::read::read_frame(content, &options)?;
        // The user did not ask for the repair, so its name is left out.
        let unasked = |it: &Remark| it.message.worded(|_| String::new()).trim_start().to_owned();
        warnings.extend(remarks.iter().filter(|remark| remark.is_warning).map(unasked));
        // A week may start in the month before.
        let span = period.span().start - self.series.interval().micros() + 1..period.span().end;
        if let Some(&time) = frame.time.iter().find(|time| !span.contains(time)) {
            return Err(input!("it holds a bar of another period, {}", format_time(time)));
        }
        frame.volume =
            frame.volume.take().or_else(|| (frame.len() > 0).then(|| vec![0.0; frame.len()]));
        Ok(frame)
    }

    fn whole_days(&self, frame: &Frame) -> Vec<i64> {
        let days = frame.time.chunk_by(|one, other| one / DAY == other / DAY);
        let whole =
            days.filter(|times| times.len() as i64 >= DAY / self.series.interval().micros());
        whole.map(|times| times[0] / DAY).collect()
    }

    fn check_failures(&self) -> Result<()> {
        let failures = self.states.iter().filter_map(|(&period, state)| match state {
            State::Failed(cause) => {
                Some(format!("\n  {}: {}", self.series.file_name(period), cause.text))
            }
            _ => None,
        });
        let failures: Vec<String> = failures.collect();
        if failures.is_empty() {
            return Ok(());
        }
        Err(Error::System(format!(
            "could not fetch {} from {}{}\nwhatever came is kept; run the same command again to go on",
            counted(failures.len(), "file"),
            self.options.base_url,
            failures[..failures.len().min(MOST_FAILURES)].concat(),
        )))
    }

    pub fn finish(self) -> Result<Fetched> {
        self.check_failures().map(|()| self.fetched)
    }
}
