//! The length of a bar.

use std::fmt;
use std::str::FromStr;

use crate::error::input;
use crate::time::{DAY, HOUR, MINUTE, SECOND, TIME_RANGE, WEEK, civil, midnight};
use crate::{Error, Result};

/// A twelfth of the Gregorian year.
const MEAN_MONTH: i64 = 2_629_746 * SECOND;
const LONGEST: i64 = 1200 * MEAN_MONTH;
const UNITS: [(&str, i64); 7] =
    [("w", WEEK), ("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND), ("ms", 1_000), ("us", 1)];

/// A length of time above 0, written as `30s`, `5m`, `1h`, `1d`, `1w` or `1mo`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Interval(Length);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Length {
    Micros(i64),
    Months(i64),
}

impl Interval {
    /// The interval of two bars `step` microseconds apart, allowing for the unequal lengths of
    /// months and for days on which the clocks change.
    pub(crate) fn of_step(step: i64) -> Self {
        let days = (step + HOUR) / DAY;
        Self(match days {
            _ if days == 0 || (step - days * DAY).abs() > HOUR => Length::Micros(step),
            28..=31 => Length::Months(1),
            89..=92 => Length::Months(3),
            181..=184 => Length::Months(6),
            365..=366 => Length::Months(12),
            _ => Length::Micros(days * DAY),
        })
    }

    /// The length in microseconds; for months, their mean length.
    pub fn micros(self) -> i64 {
        match self.0 {
            Length::Micros(micros) => micros,
            Length::Months(months) => months * MEAN_MONTH,
        }
    }

    /// Whether whole bars of this length make up one of `longer`.
    pub(crate) fn divides(self, longer: Self) -> bool {
        match (self.0, longer.0) {
            (Length::Micros(micros), Length::Months(_)) => DAY % micros == 0,
            _ => longer.micros() % self.micros() == 0,
        }
    }

    /// Whether it is a whole number of days.
    pub(crate) fn is_whole_days(self) -> bool {
        Self(Length::Micros(DAY)).divides(self)
    }

    /// The first date of the period that holds a date. Periods count from 1970, weeks from a Monday.
    pub(crate) fn start_of(self, time: i64) -> Option<i64> {
        match self.0 {
            Length::Micros(micros) => {
                let origin = if micros % WEEK == 0 { 4 * DAY } else { 0 };
                Some(time - (time - origin).rem_euclid(micros))
            }
            Length::Months(months) => {
                let month = month_of(time);
                start_of_month(month - month.rem_euclid(months))
            }
        }
    }

    /// When the bar after one at `time` opens, if there is no gap.
    pub(crate) fn following(self, time: i64) -> i64 {
        self.after(time, 1).unwrap_or(TIME_RANGE.end() + 1)
    }

    /// The time `count` periods after the start of one, if that is in the calendar.
    pub(crate) fn after(self, start: i64, count: i64) -> Option<i64> {
        let time = match self.0 {
            Length::Micros(micros) => start.checked_add(micros.checked_mul(count)?),
            Length::Months(months) => start_of_month(month_of(start) + months * count),
        };
        time.filter(|time| TIME_RANGE.contains(time))
    }
}

/// Months since the year 0.
fn month_of(time: i64) -> i64 {
    let civil = civil(time);
    i64::from(civil.year()) * 12 + i64::from(civil.month()) - 1
}

fn start_of_month(month: i64) -> Option<i64> {
    let year = i16::try_from(month.div_euclid(12)).ok()?;
    jiff::civil::Date::new(year, month.rem_euclid(12) as i8 + 1, 1).ok().map(midnight)
}

impl FromStr for Interval {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal =
            || input!("expected an interval such as 30s, 5m, 1h, 1d, 1w or 1mo, found `{text}`");
        let (count, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let count: i64 = count.parse::<u32>().map_err(|_| refusal())?.into();
        let unit = unit.trim();
        if unit == "M" {
            return Err(input!("`{text}` could be minutes or months: write {count}m or {count}mo"));
        }
        let fixed = |unit: i64| Length::Micros(count.saturating_mul(unit));
        let length = match unit.to_ascii_lowercase().as_str() {
            "us" => fixed(1),
            "ms" => fixed(1_000),
            "s" | "sec" | "second" | "seconds" => fixed(SECOND),
            "m" | "min" | "minute" | "minutes" => fixed(MINUTE),
            "h" | "hr" | "hour" | "hours" => fixed(HOUR),
            "d" | "day" | "days" => fixed(DAY),
            "w" | "wk" | "week" | "weeks" => fixed(WEEK),
            "mo" | "month" | "months" => Length::Months(count.min(1201)),
            "y" | "year" | "years" => Length::Months(count.min(101) * 12),
            _ => return Err(refusal()),
        };
        if !(1..=LONGEST).contains(&Self(length).micros()) {
            return Err(input!("an interval must be above 0 and at most 100 years, not `{text}`"));
        }
        Ok(Self(length))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Length::Months(months) => write!(out, "{months}mo"),
            Length::Micros(micros) => {
                let whole = UNITS.into_iter().find(|(_, unit)| micros % unit == 0);
                let (name, unit) = whole.unwrap_or(("us", 1));
                write!(out, "{}{name}", micros / unit)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_print_in_their_largest_whole_unit() {
        for (text, expected) in [("60m", "1h"), ("90 min", "90m"), ("7D", "1w"), ("1y", "12mo")] {
            assert_eq!(text.parse::<Interval>().unwrap().to_string(), expected);
        }
        for text in ["", "h", "0m", "-1h", "1M", "1.5h", "4000000000w", "5"] {
            assert!(text.parse::<Interval>().is_err(), "{text}");
        }
    }
}
