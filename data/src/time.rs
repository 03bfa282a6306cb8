//! Times as the user types and sees them.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime};
use jiff::{Timestamp, tz::Offset};

use crate::Result;
use crate::error::input;

pub(crate) const SECOND: i64 = 1_000_000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;
pub(crate) const WEEK: i64 = 7 * DAY;
pub(crate) const YEAR: i64 = 365 * DAY;

/// The years 1 to 9998, which leaves room for any offset within the calendar's range.
pub(crate) const TIME_RANGE: RangeInclusive<i64> = -719_162 * DAY..=2_932_532 * DAY - 1;

/// The start of a day in UTC.
pub(crate) fn midnight(date: Date) -> i64 {
    date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() * SECOND
}

/// A time outside the calendar becomes its nearer end.
pub(crate) fn timestamp(time: i64) -> Timestamp {
    Timestamp::from_microsecond(time).unwrap_or(if time < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

/// The date and time of day in UTC, or on its own clock for a wall time.
pub(crate) fn civil(time: i64) -> DateTime {
    Offset::UTC.to_datetime(timestamp(time))
}

/// Writes microseconds since 1970 as `2024-01-01T00:00:00Z`, with a fraction only if there is one.
pub fn format_time(time: i64) -> String {
    Timestamp::from_microsecond(time).map_or_else(|_| time.to_string(), |time| time.to_string())
}

/// Reads an ISO 8601 month, date or time as microseconds since 1970. With no offset it is UTC.
pub fn parse_time(text: &str) -> Result<i64> {
    let text = text.trim();
    let whole = if text.len() == "2024-01".len() { format!("{text}-01") } else { text.into() };
    let time = whole
        .parse::<Timestamp>()
        .or_else(|_| whole.parse::<DateTime>().and_then(|civil| Offset::UTC.to_timestamp(civil)));
    time.map(Timestamp::as_microsecond).ok().filter(|time| TIME_RANGE.contains(time)).ok_or_else(
        || input!("expected a date or time such as 2024-01-31 or 2024-01-31T09:30, found `{text}`"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_dates_and_times_are_read() {
        for (text, expected) in [
            ("2024-02", "2024-02-01T00:00:00Z"),
            ("2024-02-29", "2024-02-29T00:00:00Z"),
            ("2024-02-29 09:30", "2024-02-29T09:30:00Z"),
            ("2024-02-29T09:30:00.25Z", "2024-02-29T09:30:00.25Z"),
            ("2024-02-29T09:30:00+02:00", "2024-02-29T07:30:00Z"),
        ] {
            assert_eq!(format_time(parse_time(text).unwrap()), expected);
        }
        assert!(parse_time("2023-02-29").is_err());
        assert!(parse_time("01/02/2024").is_err());
    }

    #[test]
    fn the_range_is_whole_years() {
        assert_eq!(format_time(*TIME_RANGE.start()), "0001-01-01T00:00:00Z");
        assert_eq!(format_time(*TIME_RANGE.end()), "9998-12-31T23:59:59.999999Z");
    }
}
