//! One cell's text as a date and time, in any usual spelling.

use super::date::{Date, Part};
use super::words::{Word, zone_hours};
use crate::time::{DAY, HOUR, MINUTE, SECOND};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stamp<'a> {
    pub date: Date,
    pub clock: Clock<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Clock<'a> {
    /// Since midnight.
    pub micros: i64,
    pub zone: Zone<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Zone<'a> {
    #[default]
    Unstated,
    /// Microseconds east of UTC.
    Offset(i64),
    /// `America/New_York`, or an abbreviation that does not fix an offset.
    Named(&'a [u8]),
}

impl<'a> Stamp<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut rest = Cursor(text);
        let (mut parts, mut count) = ([Part::default(); 3], 0);
        let (mut date, mut clock) = (None, None);
        while let Some(&next) = rest.0.first() {
            let is_complete = count == 3 || date.is_some();
            if next.is_ascii_digit() {
                let mut ahead = rest;
                let (value, digits) = ahead.number(8)?;
                if is_complete || (digits <= 2 && ahead.0.starts_with(b":")) {
                    // The clock can also lead, or stand before the year as `ctime` has it.
                    clock = clock.is_none().then(|| rest.clock()).flatten();
                    clock?;
                } else if count == 0 && digits >= 6 {
                    (date, rest) = (Some(Date::of_digits(value, digits)?), ahead);
                } else {
                    (parts[count], rest) = (Part { value, digits }, ahead);
                    count += 1;
                }
            } else if b" -/.,:;_'()\t".contains(&next) || (is_complete && rest.is_at_t()) {
                rest.0 = &rest.0[1..];
            } else if is_complete && clock.is_none() && rest.is_only_a_zone() {
                clock = Some(Clock { micros: 0, zone: rest.zone()? });
            } else if !rest.skip_wide_space() {
                match Word::of(rest.word())? {
                    Word::Month(month) if !is_complete => {
                        parts[count] = Part { value: month.into(), digits: 0 };
                        count += 1;
                    }
                    Word::Month(_) => return None,
                    Word::Filler => {}
                }
            }
        }
        let date = match count {
            3 => Date::of(parts),
            2 if clock.is_none() && is_month_and_year(text) => Date::of_month(parts[0], parts[1]),
            _ => date,
        };
        Some(Self { date: date?, clock: clock.unwrap_or_default() })
    }
}

/// `2024.01` is far more often a price.
fn is_month_and_year(text: &[u8]) -> bool {
    text.iter().any(|byte| byte.is_ascii_alphabetic() || b"-/".contains(byte))
        && !text.starts_with(b"-")
}

impl<'a> Clock<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let mut rest = Cursor(text);
        rest.clock().filter(|_| rest.0.is_empty())
    }
}

/// An offset on its own: `+02:00`, `UTC-5`.
pub fn parse_offset(text: &str) -> Option<i64> {
    let mut rest = Cursor(text.as_bytes());
    match rest.zone()? {
        Zone::Offset(offset) if rest.0.is_empty() => Some(offset),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) =
            self.0.split_at(self.0.iter().take_while(|&&byte| wanted(byte)).count());
        self.0 = rest;
        taken
    }

    /// Up to `most` digits, and how many there were.
    #[inline]
    fn number(&mut self, most: usize) -> Option<(u32, usize)> {
        let (mut value, mut digits) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.get(digits).filter(|_| digits < most) {
            value = value * 10 + u32::from(digit - b'0');
            digits += 1;
        }
        self.0 = &self.0[digits..];
        (digits > 0).then_some((value, digits))
    }

    fn word(&mut self) -> &'a [u8] {
        self.take_while(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    }

    fn skip(&mut self, text: &str) -> bool {
        let found =
            self.0.get(..text.len()).is_some_and(|at| at.eq_ignore_ascii_case(text.as_bytes()));
        self.0 = &self.0[if found { text.len() } else { 0 }..];
        found
    }

    fn skip_wide_space(&mut self) -> bool {
        self.skip("\u{a0}") || self.skip("\u{202f}")
    }

    fn skip_spaces(&mut self) {
        while self.skip(" ") || self.skip_wide_space() {}
    }

    /// Steps over one of `marks` if a digit follows it.
    fn skip_before_digit(&mut self, marks: &[u8]) -> bool {
        let found = matches!(self.0, [mark, b'0'..=b'9', ..] if marks.contains(mark));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn is_at_t(&self) -> bool {
        matches!(self.0, [b'T' | b't', b'0'..=b'9', ..])
    }

    fn is_only_a_zone(mut self) -> bool {
        matches!(self.zone(), Some(Zone::Offset(_))) && self.0.is_empty()
    }

    /// `9:30`, `09:30:15.25`, `093015`, `9h30` or `09-AM`, and its zone.
    fn clock(&mut self) -> Option<Clock<'a>> {
        let (mut hour, digits) = self.number(2)?;
        let (mut minute, mut second, mut fraction) = (0, 0, 0);
        if self.0.first().is_some_and(u8::is_ascii_digit) {
            minute = self.number(2).filter(|&(_, digits)| digits == 2)?.0;
            if let Some(seconds) = self.number(2) {
                second = (seconds.1 == 2).then_some(seconds.0)?;
                self.skip_before_digit(b"., ");
                fraction = self.fraction();
            }
        } else if let Some(&mark) = self.0.first()
            && self.skip_before_digit(if digits == 2 { b":.h-_" } else { b":.h" })
        {
            minute = self.number(2).filter(|&(_, digits)| digits == 2 || mark == b':')?.0;
            if self.skip_before_digit(&[mark]) {
                second = self.number(2)?.0;
                if self.skip_before_digit(b".,:") {
                    fraction = self.fraction();
                }
            }
        }
        if let Some(is_afternoon) = self.half_of_day() {
            hour = (hour <= 12).then_some(hour % 12 + if is_afternoon { 12 } else { 0 })?;
        }
        let [hour, minute, second] = [hour, minute, second].map(i64::from);
        let micros = hour * HOUR + minute * MINUTE + second * SECOND + fraction;
        let is_valid = minute < 60 && second < 60 && micros <= DAY;
        is_valid.then_some(Clock { micros, zone: self.zone()? })
    }

    /// Digits after the second, as microseconds.
    fn fraction(&mut self) -> i64 {
        let (value, digits) = self.number(6).unwrap_or_default();
        self.take_while(|byte| byte.is_ascii_digit());
        i64::from(value) * 10_i64.pow(6 - digits as u32)
    }

    fn half_of_day(&mut self) -> Option<bool> {
        let mut ahead = *self;
        ahead.skip_spaces();
        ahead.skip("-");
        let is_afternoon = ahead.skip("p");
        if !is_afternoon && !ahead.skip("a") {
            return None;
        }
        ahead.skip(".");
        ahead.skip_spaces();
        if !ahead.skip("m") || ahead.0.first().is_some_and(u8::is_ascii_alphabetic) {
            return None;
        }
        ahead.skip(".");
        *self = ahead;
        Some(is_afternoon)
    }

    fn zone(&mut self) -> Option<Zone<'a>> {
        self.skip_spaces();
        let mut ahead = *self;
        let name = ahead.take_while(|byte| byte.is_ascii_alphabetic());
        let is_utc =
            ["Z", "UTC", "GMT", "UT"].iter().any(|utc| name.eq_ignore_ascii_case(utc.as_bytes()));
        if !name.is_empty() && !is_utc {
            if ahead.0.starts_with(b"/") {
                let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"/_+-".contains(&byte);
                return Some(Zone::Named(self.take_while(in_name)));
            }
            if name.len() > 5
                || !name.iter().all(u8::is_ascii_uppercase)
                || Word::of(name).is_some()
            {
                return Some(Zone::Unstated);
            }
            *self = ahead;
            let known = zone_hours(name).map(|hours| Zone::Offset(i64::from(hours) * HOUR));
            return Some(known.unwrap_or(Zone::Named(name)));
        }
        *self = ahead;
        self.skip_spaces();
        let sign = if self.0.starts_with(b"-") { -1 } else { 1 };
        let mut offset = 0;
        if self.skip_before_digit(b"+-") {
            let hours = self.number(2)?.0;
            self.skip_before_digit(b":");
            let minutes = self.number(2).map_or(0, |(minutes, _)| minutes);
            offset = (hours <= 18 && minutes < 60)
                .then_some(sign * (i64::from(hours) * HOUR + i64::from(minutes) * MINUTE))?;
        } else if !is_utc {
            return Some(Zone::Unstated);
        }
        // Beside an offset, a zone's name adds nothing: `+01:00[Europe/Paris]`, `+0000 UTC`.
        self.skip_spaces();
        self.take_while(|byte| !byte.is_ascii_digit());
        Some(Zone::Offset(offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format_time;

    fn utc(text: &str) -> Option<String> {
        let Stamp { date: Date::Known(midnight), clock } = Stamp::parse(text.as_bytes())? else {
            return None;
        };
        let offset = if let Zone::Offset(offset) = clock.zone { offset } else { 0 };
        Some(format_time(midnight + clock.micros - offset))
    }

    #[test]
    fn spellings_of_one_instant() {
        for text in [
            "2024-03-02T21:05:00Z",
            "2024.03.02 21:05",
            "20240302 210500",
            "20240302210500",
            "20240302T2105Z",
            "2024-03-02 21-05-00",
            "2024-03-03 06:05:00.000+0900",
            "2024-03-02T22:05:00+01:00[Europe/Paris]",
            "2024/3/2 16:05 EST",
            "02-MAR-2024 9:05 PM",
            "March 2nd, 2024 at 9:05\u{202f}p.m.",
            "Sat Mar  2 21:05:00 UTC 2024",
            "Sat Mar 02 2024 23:05:00 GMT+0200 (Eastern European Standard Time)",
            "Sa, 2. März 2024 21:05 Uhr",
            "2 de marzo de 2024 21h05",
            "21:05 2 марта 2024",
        ] {
            assert_eq!(utc(text).as_deref(), Some("2024-03-02T21:05:00Z"), "{text}");
        }
    }

    #[test]
    fn twelve_starts_each_half_of_the_day() {
        assert_eq!(utc("2024-03-02 12-AM").unwrap(), "2024-03-02T00:00:00Z");
        assert_eq!(utc("2024-03-02 12:30 PM").unwrap(), "2024-03-02T12:30:00Z");
    }

    #[test]
    fn near_misses_are_not_times() {
        for text in [
            "2023-02-29",
            "2024-03-02 25:00",
            "2024-03-02 13:00 PM",
            "2024-03-02 10:00 11:00",
            "2024.03",
            "Mar 2",
            "Total",
        ] {
            assert_eq!(Stamp::parse(text.as_bytes()), None, "{text}");
        }
    }
}
