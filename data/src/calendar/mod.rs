//! The bars' own clock, and the one rule for which trading day and period a bar is in.
//!
//! A *time* is microseconds since 1970 in UTC. A *wall* time counts the same way on a zone's wall
//! clock. A *date* is the time at which that day starts in UTC.

mod clock;
mod schedule;
mod session;

use std::fmt;
use std::ops::RangeInclusive;

pub use clock::Clock;
pub use session::Session;

use crate::time::{DAY, TIME_RANGE, civil, timestamp};
use crate::{Interval, Timezone, format_time};

/// How the times of some bars are read: on which clock, and in which trading days.
#[derive(Debug, Clone, PartialEq)]
pub struct Calendar {
    zone: Option<Timezone>,
    session: Option<Session>,
    pub(crate) is_dated: bool,
}

impl Default for Calendar {
    fn default() -> Self {
        Self::new(Some(Timezone::utc()), None)
    }
}

impl Calendar {
    /// With no `zone`, times are a wall clock's, and count as UTC for want of anything better.
    pub fn new(zone: Option<Timezone>, session: Option<Session>) -> Self {
        Self { zone, session, is_dated: false }
    }

    /// The zone that the file or the user gave. It does not move dates.
    pub fn zone(&self) -> Option<&Timezone> {
        self.zone.as_ref()
    }

    pub fn session(&self) -> Option<Session> {
        self.session
    }

    /// Whether the bars are dates, as daily and longer ones are.
    pub fn is_dated(&self) -> bool {
        self.is_dated
    }

    /// A time as people read it: `2024-06-03` for a date, and else `2024-06-03T09:30:00-04:00`,
    /// with no offset where the zone is not known.
    pub fn format(&self, time: i64) -> String {
        match &self.zone {
            _ if self.is_dated => civil(time).date().to_string(),
            None => civil(time).to_string(),
            Some(zone) if zone.is_utc() => format_time(time),
            Some(zone) => timestamp(time).display_with_offset(zone.offset(time)).to_string(),
        }
    }

    /// The date of the trading day that holds `time`.
    pub fn trading_day(&self, time: i64) -> i64 {
        date_of(self.wall(time) - self.day_start())
    }

    /// The time of the longer bar that holds `time`. For whole days that is a date. A shorter
    /// period is counted on the wall clock from the start of the trading day.
    pub fn period(&self, time: i64, interval: Interval) -> i64 {
        if interval.is_whole_days() {
            return interval.start_of(self.trading_day(time)).unwrap_or(i64::MIN);
        }
        let start_of = |wall: i64| {
            let cycle = interval.micros().max(DAY);
            wall - (wall - self.day_start()).rem_euclid(cycle) % interval.micros()
        };
        let wall = self.wall(time);
        let start = time - (wall - start_of(wall));
        let zone = self.wall_zone().filter(|_| self.wall(start) != start_of(wall));
        match zone.and_then(|zone| zone.last_change(time)) {
            None => start,
            // The clocks went forward over the period's start.
            Some(change) if start_of(self.wall(change - 1)) < start_of(wall) => change,
            Some(change) => self.period(change - 1, interval),
        }
    }

    /// So much later, or earlier. A day or more is counted on the wall clock.
    #[doc(hidden)]
    pub fn later(&self, time: i64, micros: i64) -> i64 {
        match time.saturating_add(micros) {
            later if micros.abs() < DAY || !TIME_RANGE.contains(&later) => later,
            _ => self.time_of(self.wall(time) + micros),
        }
    }

    /// The times within `span` at which the clock's offset from UTC changes.
    #[doc(hidden)]
    pub fn changes(&self, span: RangeInclusive<i64>) -> Vec<i64> {
        let last_change = |time| self.wall_zone()?.last_change(time).filter(|at| at > span.start());
        let earlier = std::iter::successors(last_change(*span.end()), |at| last_change(at - 1));
        let mut changes: Vec<_> = earlier.collect();
        changes.reverse();
        changes
    }

    /// What the clock shows at `time`, as the time at which UTC shows the same.
    pub fn wall(&self, time: i64) -> i64 {
        self.wall_zone().map_or(time, |zone| zone.wall(time))
    }

    /// The zone whose wall clock the times are read on, unless they are read as they stand.
    fn wall_zone(&self) -> Option<&Timezone> {
        self.zone.as_ref().filter(|zone| !self.is_dated && !zone.is_utc())
    }

    pub(crate) fn time_of(&self, wall: i64) -> i64 {
        self.wall_zone().map_or(wall, |zone| zone.time_of(wall))
    }

    /// When a trading day starts, from the midnight of its date. It is negative for an evening.
    pub(crate) fn day_start(&self) -> i64 {
        self.session.map_or(0, Session::day_start)
    }

    /// The same on the wall clock of a strategy's `zone`, if it has one.
    fn in_zone(&self, zone: Option<&Timezone>) -> Self {
        Self { zone: zone.or(self.zone()).cloned(), ..*self }
    }

    /// The calendar whose days a strategy in `zone` has. A session keeps its own.
    pub(crate) fn for_days(&self, zone: Option<&Timezone>) -> Self {
        self.in_zone(zone.filter(|_| self.session.is_none() && !self.is_dated))
    }

    /// That of longer bars of `interval`.
    pub(crate) fn of_longer(&self, interval: Interval) -> Self {
        match interval.is_whole_days() {
            true => Self { session: None, is_dated: true, ..self.clone() },
            false if self.is_dated => Self::default(),
            false => self.clone(),
        }
    }
}

/// `UTC`, `America/Chicago, 17:00-16:00`, `dates` or `no zone`.
impl fmt::Display for Calendar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.zone {
            _ if self.is_dated => out.write_str("dates"),
            Some(zone) => zone.fmt(out),
            None => out.write_str("no zone"),
        }?;
        self.session.map_or(Ok(()), |session| write!(out, ", {session}"))
    }
}

/// The date of a wall time.
pub(crate) fn date_of(wall: i64) -> i64 {
    wall - wall.rem_euclid(DAY)
}

/// Of a wall time, from 1 for Monday to 7.
pub(crate) fn weekday(wall: i64) -> i64 {
    // 1970 began on a Thursday.
    (wall.div_euclid(DAY) + 3).rem_euclid(7) + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_time;

    fn period(session: &str, interval: &str, time: &str) -> String {
        let calendar = Calendar::new("America/New_York".parse().ok(), session.parse().ok());
        let interval = interval.parse().unwrap();
        calendar.of_longer(interval).format(calendar.period(parse_time(time).unwrap(), interval))
    }

    #[test]
    fn periods_keep_to_the_wall_clock_as_it_changes() {
        for (interval, time, expected) in [
            ("4h", "2024-03-10T03:30-04:00", "2024-03-10T00:00:00-05:00"),
            ("4h", "2024-03-10T04:00-04:00", "2024-03-10T04:00:00-04:00"),
            ("2h", "2024-03-10T03:30-04:00", "2024-03-10T03:00:00-04:00"),
            ("1h", "2024-11-03T01:30-04:00", "2024-11-03T01:00:00-04:00"),
            ("1h", "2024-11-03T01:30-05:00", "2024-11-03T01:00:00-05:00"),
            ("4h", "2024-11-03T03:59-05:00", "2024-11-03T00:00:00-04:00"),
            ("5h", "2024-11-05T00:10-05:00", "2024-11-05T00:00:00-05:00"),
            ("1d", "2024-11-03T23:30-05:00", "2024-11-03"),
        ] {
            assert_eq!(period("", interval, time), expected, "{interval} at {time}");
        }
    }

    #[test]
    fn an_evening_session_belongs_to_the_day_on_which_it_ends() {
        for (interval, expected) in [
            ("4h", "2024-03-31T18:00:00-04:00"),
            ("1d", "2024-04-01"),
            ("1w", "2024-04-01"),
            ("1mo", "2024-04-01"),
        ] {
            assert_eq!(period("18:00-17:00", interval, "2024-03-31T19:00-04:00"), expected);
        }
        assert_eq!(period("18:00-00:00", "1d", "2024-03-31T19:00-04:00"), "2024-03-31");
    }
}
