//! Wall-clock times in a time zone, as UTC.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::order::rises_and_falls;
use super::stamp::parse_offset;
use crate::error::input;
use crate::text::quote;
use crate::time::{DAY, SECOND};
use crate::{Error, Result};

/// The zone of times that name none: `America/New_York`, `+02:00` or `UTC-5`.
#[derive(Debug, Clone, PartialEq)]
pub struct Timezone {
    name: String,
    pub(crate) rules: TimeZone,
}

impl FromStr for Timezone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        // The database comes first: its `CET` follows summer time, as a user would expect.
        let rules = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()).or_else(|| {
            let seconds = i32::try_from(parse_offset(name)? / SECOND).ok()?;
            Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
        });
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

impl Timezone {
    /// Converts the rows that `is_local` picks. The error is a row whose time the clocks skipped.
    ///
    /// When the clocks go back an hour comes twice, and only the order of the rows tells which
    /// is meant: a time is the earlier one unless the series has already passed that.
    pub(super) fn to_utc(
        &self,
        times: &mut [i64],
        is_local: impl Fn(usize) -> bool,
    ) -> Result<(), usize> {
        let (rises, falls) = rises_and_falls(times);
        let count = times.len();
        let mut previous = i64::MIN;
        for step in 0..count {
            let row = if falls > rises { count - 1 - step } else { step };
            if is_local(row) {
                let wall = times[row];
                let civil =
                    Offset::UTC.to_datetime(Timestamp::from_microsecond(wall).or(Err(row))?);
                let utc = |offset: Offset| wall - i64::from(offset.seconds()) * SECOND;
                times[row] = match self.rules.to_ambiguous_timestamp(civil).offset() {
                    AmbiguousOffset::Unambiguous { offset } => utc(offset),
                    AmbiguousOffset::Fold { before, .. } if utc(before) > previous => utc(before),
                    AmbiguousOffset::Fold { after, .. } => utc(after),
                    // Some zones skip midnight itself, and a bare date means the start of its day.
                    AmbiguousOffset::Gap { before, .. } if wall % DAY == 0 => utc(before),
                    AmbiguousOffset::Gap { .. } => return Err(row),
                };
            }
            previous = times[row];
        }
        Ok(())
    }
}
