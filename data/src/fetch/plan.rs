//! Which of the archive's files to ask for: months first, then the days that they leave short, or
//! all the days of a month whose file failed.

use std::ops::Range;

use jiff::civil::{Date, date};

use super::FetchOptions;
use super::downloader::Downloader;
use super::series::{Period, Series, date_of, days_of};
use crate::error::refusal;
use crate::time::{DAY, midnight};
use crate::{Mention, Result, format_time};

/// Binance opened in July 2017.
const FIRST_DAY: Date = date(2017, 7, 1);

pub struct Plan {
    /// The days that are wanted and can be published, by month.
    months: Vec<Vec<Date>>,
    today: Date,
    has_daily_files: bool,
    span: Range<i64>,
}

impl Plan {
    pub fn new(series: &Series, cached: &[Period], options: &FetchOptions) -> Result<Self> {
        let from = options.from.or(cached.iter().map(|period| period.span().start).min());
        let from = from.ok_or_else(|| {
            refusal!(
                "nothing of {series} is fetched yet, so say where to start, as in ",
                Mention::example("from", "2024-01")
            )
        })?;
        if let Some(to) = options.to.filter(|&to| to <= from) {
            let (from, to) = (format_time(from), format_time(to));
            return Err(refusal! {
                Mention::named("to"), " is exclusive and must come after ", Mention::named("from"),
                ", but {to} does not come after {from}",
            });
        }
        let today = date_of(options.now);
        let span =
            from.max(midnight(FIRST_DAY))..options.to.unwrap_or(i64::MAX).min(midnight(today));
        if span.is_empty() {
            return Err(refusal! {
                "the archive runs from {FIRST_DAY} to yesterday; change ", Mention::named("from"),
                " or ", Mention::named("to"),
            });
        }
        let days: Vec<Date> = days_of(span.clone()).collect();
        let months =
            days.chunk_by(|one, other| one.month() == other.month()).map(Vec::from).collect();
        Ok(Self { months, today, has_daily_files: series.has_daily_files(), span })
    }

    pub fn span(&self) -> Range<i64> {
        self.span.clone()
    }

    /// The days that were wanted and have no file of their own in the archive, once `run` has ended.
    pub fn absent_days(&self, files: &Downloader<'_>) -> Vec<Date> {
        let days = self.months.iter().flat_map(|days| self.days_within(days, files));
        let is_absent = |&day: &Date| {
            let day = Period::Day(day);
            // A day that was not asked for lies in a month with nothing, or in one that is whole.
            !files.has_failed(day.month())
                && (files.lacks(day) || (files.lacks(day.month()) && !files.has_tried(day)))
        };
        days.filter(is_absent).collect()
    }

    /// A month's file is kept whole, so all of its days count.
    fn days_within(&self, days: &[Date], files: &Downloader<'_>) -> Vec<Date> {
        if files.has(month(days)) { month(days).days().collect() } else { days.into() }
    }

    pub fn run(&self, files: &mut Downloader<'_>) -> Result<()> {
        // What the cache has is checked first, since a damaged file anywhere spoils the series.
        files.check_cache(&self.span)?;
        let is_wanted = |days: &&Vec<Date>| {
            days[0].last_of_month() < self.today
                && !days.iter().all(|&day| files.has(Period::Day(day)))
        };
        files.get(self.months.iter().filter(is_wanted).map(|days| month(days)).collect())?;
        if !self.has_daily_files {
            return Ok(());
        }

        // Most months with no file lie before the listing, so asking for all their days would be
        // thousands of requests. Two days are tried, and all only near bars or at the range's end.
        let ends = |days: &Vec<Date>| [days[0], days[days.len() - 1]].map(Period::Day);
        let unknown = self.months.iter().filter(|days| !files.has(month(days)));
        files.get(unknown.flat_map(ends).collect())?;
        let mut is_done = vec![false; self.months.len()];
        loop {
            let has_bars = |days: &Vec<Date>| {
                files.has(month(days)) || days.iter().any(|&day| files.has(Period::Day(day)))
            };
            let mut days = Vec::new();
            for (at, is_done) in is_done.iter_mut().enumerate().filter(|(_, is_done)| !**is_done) {
                let near = &self.months[at.saturating_sub(1)..(at + 2).min(self.months.len())];
                *is_done = at + 2 >= self.months.len()
                    || near.iter().any(has_bars)
                    || files.has_failed(month(&self.months[at]));
                if *is_done {
                    let all = self.days_within(&self.months[at], files).into_iter();
                    days.extend(all.filter(|&day| !files.has_all_of(midnight(day) / DAY)));
                }
            }
            if days.is_empty() {
                self.months.iter().for_each(|days| files.make_up_for(month(days), days));
                return Ok(());
            }
            files.get(days.into_iter().map(Period::Day).collect())?;
        }
    }
}

fn month(days: &[Date]) -> Period {
    Period::Day(days[0]).month()
}
