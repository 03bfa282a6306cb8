//! `--from` and `--to`: the bars that are traded and measured.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::Timestamp;

use crate::error::{input, refusal};
use crate::time::{DAY, civil};
use crate::{Bars, Error, Mention, Message, Result, format_time, message, parse_time};

/// One end of a window: a date, a time, or a bar number such as `500` or `bar:2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub enum Bound {
    /// Counted from the file's first bar, which is 0.
    Bar(usize),
    /// Microseconds since 1970 in UTC.
    Time(i64),
    /// A time with no offset, in microseconds since 1970 on the bars' own clock.
    WallTime(i64),
    /// The start of a trading day, given by its midnight in UTC.
    Date(i64),
    /// A bar number whose digits also spell a year, a month or a day. Bars that take in that date
    /// refuse it.
    Digits(usize),
}

/// The date that `2024`, `202403` or `20240301` spells, as it should be written, with the first
/// of its days and the last.
fn spelled_date(digits: usize) -> Option<(String, [i64; 2])> {
    let text = match digits {
        1800..=2100 => format!("{digits}-01"),
        180_001..=210_012 => format!("{}-{:02}", digits / 100, digits % 100),
        18_000_101..=21_001_231 => {
            format!("{}-{:02}-{:02}", digits / 10_000, digits / 100 % 100, digits % 100)
        }
        _ => return None,
    };
    let first = parse_time(&text).ok()?;
    let date = civil(first).date();
    let days = match digits {
        ..10_000 => date.days_in_year(),
        10_000..1_000_000 => date.days_in_month().into(),
        _ => 1,
    };
    Some((text, [first, first + i64::from(days - 1) * DAY]))
}

impl Bound {
    /// A note for a bar number that looks like a year. `option` is `from` or `to`.
    #[doc(hidden)]
    pub fn note(self, option: &'static str) -> Option<Message> {
        let Self::Digits(bar) = self else { return None };
        let (date, _) = spelled_date(bar).filter(|_| !(10_000..1_000_000).contains(&bar))?;
        let (given, meant) = (Mention::example(option, bar), Mention::choice(option, date));
        Some(message!(given, " is a bar number; for the date, write ", meant))
    }
}

impl FromStr for Bound {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.strip_prefix("bar:").unwrap_or(text);
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let bar = digits.parse().map_err(|_| input!("the bar number {digits} is too large"))?;
            let is_plain = digits != text || spelled_date(bar).is_none();
            return Ok(if is_plain { Self::Bar(bar) } else { Self::Digits(bar) });
        }
        let time = parse_time(text).map_err(|_| {
            input!(
                "expected a bar number, or a date or time such as 2024-01-31 or 2024-01-31T09:30, \
                 found `{text}`"
            )
        })?;
        Ok(match text.trim() {
            text if text.parse::<Timestamp>().is_ok() => Self::Time(time),
            text if text.len() <= "2024-01-31".len() => Self::Date(time),
            _ => Self::WallTime(time),
        })
    }
}

/// As it is parsed.
impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bar(bar) => write!(out, "bar:{bar}"),
            Self::Time(time) => out.write_str(&format_time(time)),
            Self::WallTime(wall) => civil(wall).fmt(out),
            Self::Date(date) => civil(date).date().fmt(out),
            Self::Digits(bar) => bar.fmt(out),
        }
    }
}

impl Bars {
    /// The bars from `from` up to but not including `to`. There must be two or more.
    pub fn window(&self, from: Option<Bound>, to: Option<Bound>) -> Result<Range<usize>> {
        let start = from.map_or(Ok(0), |bound| self.bar_at(bound, "from"))?;
        let window = start..to.map_or(Ok(self.len()), |bound| self.bar_at(bound, "to"))?;
        if window.len() >= 2 {
            return Ok(window);
        }
        let name = |bound: Option<Bound>, end: &str| bound.map_or(end.into(), |at| at.to_string());
        let (from, to) = (name(from, "the start"), name(to, "the end"));
        let (found, count) = (window.len(), self.len());
        let [first, last] = [0, count - 1].map(|bar| self.format_time(bar));
        Err(refusal!(
            "expected two or more bars from {from} to {to}, found {found}; the data has {count} \
             bars, from {first} to {last}, so change ",
            Mention::named("from"),
            " or ",
            Mention::named("to")
        ))
    }

    /// The first bar at or after `bound`.
    fn bar_at(&self, bound: Bound, option: &'static str) -> Result<usize> {
        let calendar = self.calendar();
        let time = match bound {
            Bound::Bar(bar) => return Ok(self.len().min(bar)),
            Bound::Digits(bar) => return self.check_digits(bar, option),
            Bound::Date(date) => calendar.time_of(date.saturating_add(calendar.day_start())),
            Bound::WallTime(wall) => calendar.time_of(wall),
            // `2024-06-03T00:00-04:00` is how the file itself wrote that date.
            Bound::Time(time) if calendar.is_dated() && time % DAY != 0 => {
                calendar.zone().map_or(time, |zone| zone.wall(time))
            }
            Bound::Time(time) => time,
        };
        Ok(self.bar_at_or_after(time))
    }

    fn check_digits(&self, bar: usize, option: &'static str) -> Result<usize> {
        let day = |bar: usize| self.calendar().trading_day(self.time()[bar]);
        match spelled_date(bar) {
            Some((date, [first, last])) if first <= day(self.len() - 1) && day(0) <= last => {
                Err(refusal!(
                    "{bar} could be a date or a bar number; write ",
                    Mention::choice(option, date),
                    " or ",
                    Mention::choice(option, Bound::Bar(bar))
                ))
            }
            _ => Ok(self.len().min(bar)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic;

    #[test]
    fn the_end_is_exclusive_and_may_pass_the_last_bar() {
        let bars = synthetic(100, 1).unwrap();
        let window = |from: &str, to: &str| bars.window(from.parse().ok(), to.parse().ok());
        assert_eq!(window("10", "2024-01-01T01:00").unwrap(), 10..60);
        assert_eq!(window("2023-06", "5000").unwrap(), 0..100);
        assert!(window("50", "51").unwrap_err().to_string().contains("found 1;"));
        assert!(window("60", "10").unwrap_err().to_string().contains("found 0;"));
    }

    #[test]
    fn digits_that_spell_a_date_among_the_bars_are_refused() {
        let bars = synthetic(3_000, 1).unwrap();
        let from = |text: &str| bars.window(text.parse().ok(), None).map_err(|it| it.to_string());
        assert!(from("2024").unwrap_err().ends_with("--from 2024-01 or --from bar:2024"));
        assert!(from("202401").unwrap_err().contains("--from 2024-01 or"));
        assert!(from("20240102").unwrap_err().contains("--from 2024-01-02 or"));
        assert_eq!([from("bar:2024"), from("2023")], [Ok(2024..3000), Ok(2023..3000)]);

        let note = |text: &str| Some(text.parse::<Bound>().ok()?.note("to")?.to_string());
        assert!(note("2023").unwrap().ends_with("--to 2023-01"));
        assert_eq!([note("100000"), note("bar:2023")], [None, None]);
    }

    #[test]
    fn each_kind_prints_as_it_is_parsed() {
        for text in ["bar:7", "2024", "2024-03-01", "2024-03-01T09:30:00", "2024-03-01T09:30:00Z"] {
            assert_eq!(text.parse::<Bound>().unwrap().to_string(), text);
        }
    }
}
