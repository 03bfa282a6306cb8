//! Time zones: their names, and wall-clock times in them as UTC.

use std::fmt;
use std::str::FromStr;

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::order::rises_and_falls;
use super::stamp::parse_offset;
use crate::error::input;
use crate::text::quote;
use crate::time::{DAY, SECOND, civil, timestamp};
use crate::{Error, Result};

/// What headings call zones. `EST` may mean New York's clock or its winter's, and the names with
/// no zone have several meanings too.
const LABELS: [(&str, Option<&str>); 17] = [
    ("et eastern ny", Some("America/New_York")),
    ("ct", Some("America/Chicago")),
    ("pt pacific", Some("America/Los_Angeles")),
    ("wet", Some("WET")),
    ("cet mez", Some("CET")),
    ("eet", Some("EET")),
    ("wat", Some("+01:00")),
    ("cat sast", Some("+02:00")),
    ("eat", Some("+03:00")),
    ("msk", Some("Europe/Moscow")),
    ("hkt", Some("Asia/Hong_Kong")),
    ("sgt", Some("Asia/Singapore")),
    ("jst", Some("Asia/Tokyo")),
    ("kst", Some("Asia/Seoul")),
    ("est edt cst cdt mst mdt pst pdt central mountain", None),
    ("bst ist cest eest aest aedt", None),
    ("america europe asia australia", None),
];

/// Where several zones fit a file's offsets, those of the large exchanges come first.
const EXCHANGE_ZONES: [&str; 6] = [
    "America/New_York",
    "America/Chicago",
    "Europe/London",
    "Europe/Berlin",
    "Europe/Athens",
    "Australia/Sydney",
];

/// A time zone: `America/New_York`, `+02:00` or `UTC-5`.
#[derive(Debug, Clone, PartialEq)]
pub struct Timezone {
    name: String,
    rules: TimeZone,
}

impl FromStr for Timezone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        // The database comes first: its `CET` follows summer time, as a user would expect.
        let rules = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
        let rules = rules.or_else(|| Some(Self::fixed(parse_offset(name)?)?.rules));
        rules.map(|rules| Self { name: name.into(), rules }).ok_or_else(|| {
            input!("expected a time zone such as America/New_York or +02:00, found {}", quote(name))
        })
    }
}

impl fmt::Display for Timezone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

fn label(text: &str) -> Option<Option<&'static str>> {
    let is_it = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(text));
    LABELS.into_iter().find(|(names, _)| is_it(names)).map(|(_, zone)| zone)
}

impl Timezone {
    pub(crate) fn utc() -> Self {
        Self { name: "UTC".into(), rules: TimeZone::UTC }
    }

    pub(crate) fn is_utc(&self) -> bool {
        self.rules == TimeZone::UTC
    }

    /// So many microseconds east of UTC.
    fn fixed(micros: i64) -> Option<Self> {
        let offset = Offset::from_seconds(i32::try_from(micros / SECOND).ok()?).ok()?;
        let name = format!("{offset}{}", if offset.seconds() % 3600 == 0 { ":00" } else { "" });
        Some(if micros == 0 { Self::utc() } else { Self { name, rules: TimeZone::fixed(offset) } })
    }

    /// Whether headings call a zone this, even if it is not clear which.
    pub(in crate::read) fn is_label(text: &str) -> bool {
        label(text).is_some()
    }

    /// The zone that a heading means by `text`, if that is clear.
    pub(in crate::read) fn of_label(text: &str) -> Option<Self> {
        label(text).unwrap_or(Some(text))?.parse().ok().or_else(|| Self::of_city(text))
    }

    /// The zone that is named for a city, such as `New York`.
    pub(in crate::read) fn of_city(city: &str) -> Option<Self> {
        let areas = ["America", "Europe", "Asia", "Africa", "Pacific", "Australia"];
        let name = |area| format!("{area}/{}", city.trim().replace(' ', "_"));
        areas.into_iter().find_map(|area| name(area).parse().ok())
    }

    /// A zone that has each of these offsets at its time.
    pub(super) fn fitting(samples: &[(i64, i64)]) -> Option<Self> {
        let &(_, first) = samples.first()?;
        if samples.iter().all(|&(_, offset)| offset == first) {
            return Self::fixed(first);
        }
        let all = jiff::tz::db().available().map(|name| name.to_string());
        let zones = EXCHANGE_ZONES.into_iter().map(String::from).chain(all);
        let fits = |zone: &Self| samples.iter().all(|&(time, by)| zone.wall(time) == time + by);
        zones.filter_map(|name| name.parse().ok()).find(fits)
    }

    pub(crate) fn offset(&self, time: i64) -> Offset {
        self.rules.to_offset(timestamp(time - time.rem_euclid(SECOND)))
    }

    /// What the wall clock shows at `time`.
    pub(crate) fn wall(&self, time: i64) -> i64 {
        time.saturating_add(i64::from(self.offset(time).seconds()) * SECOND)
    }

    /// When the wall clock first shows `wall`. A time that it skips counts on from before the skip.
    pub(crate) fn time_of(&self, wall: i64) -> i64 {
        self.rules.to_timestamp(civil(wall)).map_or(wall, |time| time.as_microsecond())
    }

    /// When the clocks last changed, at or before `time`.
    pub(crate) fn last_change(&self, time: i64) -> Option<i64> {
        let next_second = timestamp(time - time.rem_euclid(SECOND) + SECOND);
        Some(self.rules.preceding(next_second).next()?.timestamp().as_microsecond())
    }

    /// Converts the rows that `is_local` picks. The error is a row whose time the clocks skipped.
    ///
    /// When the clocks go back an hour comes twice, and only the order of the rows tells which
    /// is meant: a time is the earlier one unless the series has already passed that.
    pub(super) fn to_utc(
        &self,
        times: &mut [i64],
        are_ends: bool,
        is_local: impl Fn(usize) -> bool,
    ) -> Result<(), usize> {
        let (rises, falls) = rises_and_falls(times);
        let count = times.len();
        let mut previous = i64::MIN;
        for step in 0..count {
            let row = if falls > rises { count - 1 - step } else { step };
            if is_local(row) {
                let wall = times[row];
                let utc = |offset: Offset| wall - i64::from(offset.seconds()) * SECOND;
                times[row] = match self.rules.to_ambiguous_timestamp(civil(wall)).offset() {
                    AmbiguousOffset::Unambiguous { offset } => utc(offset),
                    AmbiguousOffset::Fold { before, .. } if utc(before) > previous => utc(before),
                    AmbiguousOffset::Fold { after, .. } => utc(after),
                    // A day can start, and a bar end, at the moment when the clocks go forward.
                    AmbiguousOffset::Gap { before, .. }
                        if wall % DAY == 0
                            || (are_ends && self.offset(utc(before) - 1) == before) =>
                    {
                        utc(before)
                    }
                    AmbiguousOffset::Gap { .. } => return Err(row),
                };
            }
            previous = times[row];
        }
        Ok(())
    }
}
