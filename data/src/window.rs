//! `--from` and `--to`: the bars that are traded and measured.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::error::{input, refusal};
use crate::{Bars, Error, Mention, Result, format_time, parse_time};

/// One end of a window. Bare digits are a bar number; anything else is a UTC date or time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Bound {
    /// Counted from the file's first bar, which is 0.
    Bar(usize),
    /// Microseconds since 1970.
    Time(i64),
}

impl Bound {
    /// A note for a bar number that looks like a year or a date. `flag` is `--from` or `--to`.
    #[doc(hidden)]
    pub fn note(self, flag: &str) -> Option<String> {
        let Self::Bar(bar) = self else { return None };
        let (year, month, day) = match bar {
            1900..=2100 => (bar, 1, 1),
            19_000_101..=21_001_231 => (bar / 10_000, bar / 100 % 100, bar % 100),
            _ => return None,
        };
        let date = format!("{year}-{month:02}-{day:02}");
        parse_time(&date).ok()?;
        Some(format!("{flag} {bar} is a bar number; for the date, write {flag} {date}"))
    }
}

impl FromStr for Bound {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return parse_time(text).map(Self::Time).map_err(|_| {
                input!(
                    "expected a bar number, or a date or time such as 2024-01-31 or \
                     2024-01-31T09:30, found `{text}`"
                )
            });
        }
        text.parse().map(Self::Bar).map_err(|_| input!("the bar number {text} is too large"))
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bar(bar) => write!(out, "bar {bar}"),
            Self::Time(time) => out.write_str(&format_time(time)),
        }
    }
}

impl Bars {
    /// The bars from `from` up to but not including `to`. There must be two or more.
    pub fn window(&self, from: Option<Bound>, to: Option<Bound>) -> Result<Range<usize>> {
        let index = |bound| match bound {
            Bound::Bar(bar) => self.len().min(bar),
            Bound::Time(time) => self.bar_at_or_after(time),
        };
        let window = from.map_or(0, index)..to.map_or(self.len(), index);
        if window.len() >= 2 {
            return Ok(window);
        }
        let name = |bound: Option<Bound>, end: &str| bound.map_or(end.into(), |at| at.to_string());
        let (from, to) = (name(from, "the start"), name(to, "the end"));
        let (found, count) = (window.len(), self.len());
        let [first, last] = [0, count - 1].map(|bar| format_time(self.time()[bar]));
        Err(refusal!(
            "expected two or more bars from {from} to {to}, found {found}; the data has {count} \
             bars, from {first} to {last}, so change ",
            Mention::named("from"),
            " or ",
            Mention::named("to")
        ))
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
    fn digits_that_look_like_a_year_get_a_note() {
        assert!(Bound::Bar(2024).note("--to").unwrap().ends_with("--to 2024-01-01"));
        assert_eq!(Bound::Bar(100_000).note("--to"), None);
    }
}
