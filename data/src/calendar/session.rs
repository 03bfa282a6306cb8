//! The hours of a trading day.

use std::fmt;
use std::str::FromStr;

use crate::error::input;
use crate::text::quote;
use crate::time::{DAY, HOUR, MINUTE};
use crate::{Error, Result};

/// The hours of a trading day on the bars' own clock, such as `09:30-16:00`. One that runs through
/// midnight, such as `18:00-17:00`, is named for the day on which it ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Session {
    /// From midnight, and under a day.
    open: i64,
    /// Above 0, and at most a day.
    length: i64,
}

impl Session {
    /// Between two times of day. Equal ones make a whole day.
    pub(crate) fn new(open: i64, close: i64) -> Self {
        Self { open: open.rem_euclid(DAY), length: (close - open - 1).rem_euclid(DAY) + 1 }
    }

    /// How long before a wall time it last opened.
    pub(crate) fn since_open(self, wall: i64) -> i64 {
        (wall - self.open).rem_euclid(DAY)
    }

    pub(crate) fn length(self) -> i64 {
        self.length
    }

    pub(crate) fn contains(self, wall: i64) -> bool {
        self.since_open(wall) < self.length
    }

    pub(crate) fn day_start(self) -> i64 {
        if self.open + self.length > DAY { self.open - DAY } else { self.open }
    }
}

/// `9:30`, `09:30` or `0930`.
fn time_of_day(text: &str) -> Option<i64> {
    let text = text.trim();
    let (hour, minute) = text.split_once(':').or_else(|| text.split_at_checked(2))?;
    let [hour, minutes] = [hour, minute].map(|part| part.parse::<u8>().ok().map(i64::from));
    let micros = hour? * HOUR + minutes.filter(|&minutes| minutes < 60)? * MINUTE;
    (minute.len() == 2 && micros <= DAY).then_some(micros)
}

impl FromStr for Session {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let ends = text.split_once(['-', '–']);
        let session =
            ends.and_then(|(open, close)| Some(Self::new(time_of_day(open)?, time_of_day(close)?)));
        session.ok_or_else(|| {
            input!("expected hours such as 09:30-16:00 or 18:00-17:00, found {}", quote(text))
        })
    }
}

impl fmt::Display for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clock = |micros: i64| format!("{:02}:{:02}", micros / HOUR, micros % HOUR / MINUTE);
        write!(out, "{}-{}", clock(self.open), clock(self.day_start() + self.length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_read_as_traders_write_them() {
        for (text, expected) in [
            ("9:30 - 16:00", "09:30-16:00"),
            ("1800-1700", "18:00-17:00"),
            ("17:00-17:00", "17:00-17:00"),
            ("00:00-00:00", "00:00-24:00"),
        ] {
            assert_eq!(text.parse::<Session>().unwrap().to_string(), expected);
        }
        for text in ["", "09:30", "930-1600", "09:60-16:00", "09:30-24:01", "9:3-16:00", "é-é"] {
            assert!(text.parse::<Session>().is_err(), "{text}");
        }
    }
}
