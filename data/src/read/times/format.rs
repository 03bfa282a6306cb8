//! `--date-format`.

use std::str::FromStr;

use super::date::{Date, Order};
use super::numeric::{Style, Unit};
use super::stamp::{Clock, Stamp, Zone};
use crate::error::input;
use crate::text::quote;
use crate::time::{SECOND, midnight};
use crate::{Error, Result};

/// How a file writes its times: an order (`dmy`, `mdy`, `ymd`, `DD/MM/YYYY`), a `strftime`
/// pattern (`%d.%m.%Y %H:%M`), or what a bare number counts (`s`, `ms`, `us`, `ns`, `days`, `excel`).
#[derive(Debug, Clone, PartialEq, Default)]
pub struct DateFormat {
    pub(in crate::read) order: Option<Order>,
    pub(in crate::read) style: Option<Style>,
    pub(in crate::read) pattern: Option<String>,
}

impl FromStr for DateFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let epoch = |unit| Some(Style::Epoch(Some(unit)));
        let lower = text.to_ascii_lowercase().replace(['-', '_', ' '], "");
        let style = match lower.as_str() {
            "s" | "%s" | "seconds" => epoch(Unit::Seconds),
            "ms" => epoch(Unit::Milliseconds),
            "us" => epoch(Unit::Microseconds),
            "ns" => epoch(Unit::Nanoseconds),
            "epoch" | "unix" => Some(Style::Epoch(None)),
            "days" => Some(Style::Days),
            "excel" => Some(Style::Serial),
            _ => None,
        };
        let pattern = (style.is_none() && text.contains('%')).then(|| text.to_owned());
        let order = match lower.as_str() {
            _ if pattern.is_some() => order_of(pattern_letters(text)),
            "dayfirst" => Some(Order::DayFirst),
            "monthfirst" => Some(Order::MonthFirst),
            "yearfirst" | "iso" => Some(Order::YearFirst),
            _ => order_of(lower.chars().filter(char::is_ascii_alphabetic)),
        };
        if style.is_none() && pattern.is_none() && order.is_none() {
            return Err(input!(
                "expected dmy, mdy, ymd, a pattern such as %d.%m.%Y, or one of s, ms, us, ns, days \
                 and excel, found {}",
                quote(text)
            ));
        }
        Ok(Self { order, style: style.or(order.map(|_| Style::Calendar)), pattern })
    }
}

/// The parts of the date that a pattern names, in its order.
fn pattern_letters(pattern: &str) -> impl Iterator<Item = char> {
    let directives = pattern.split('%').skip(1);
    directives.flat_map(|rest| match rest.chars().find(char::is_ascii_alphabetic) {
        Some('d' | 'e') => "d".chars(),
        Some('m' | 'b' | 'B' | 'h') => "m".chars(),
        Some('y' | 'Y') => "y".chars(),
        Some('F') => "ymd".chars(),
        Some('D') => "mdy".chars(),
        _ => "".chars(),
    })
}

fn order_of(letters: impl Iterator<Item = char>) -> Option<Order> {
    let mut letters: Vec<char> = letters.collect();
    letters.dedup();
    let letters: String = letters.into_iter().take(3).collect();
    Order::ALL.into_iter().find(|order| order.flag() == letters)
}

impl DateFormat {
    /// Reads text by the pattern. Where that only spells an order, any spelling of it will do, so
    /// that `%d/%m/%Y` also serves a column with times of day.
    pub(in crate::read) fn parse<'a>(&self, text: &'a [u8]) -> Option<Stamp<'a>> {
        let Some(pattern) = &self.pattern else { return Stamp::parse(text) };
        let by_pattern = || {
            let mut found = jiff::fmt::strtime::parse(pattern, text).ok()?;
            if found.month().is_some() {
                found.set_day(found.day().or(Some(1))).ok()?;
            }
            let date = Date::Known(midnight(found.to_date().ok()?));
            let clock = found.to_time().unwrap_or_default().duration_since(jiff::civil::Time::MIN);
            let offset = found.offset().map(|offset| i64::from(offset.seconds()) * SECOND);
            let zone = offset.map_or(Zone::Unstated, Zone::Offset);
            let clock = Clock { micros: clock.as_micros() as i64, zone };
            Some(Stamp { date, clock })
        };
        // `%Y` would take the 24 of 01/02/24 for a year of antiquity.
        let is_likely = |stamp: &Stamp| matches!(stamp.date, Date::Known(at) if at > -(1 << 55));
        by_pattern().filter(is_likely).or_else(|| self.order.and_then(|_| Stamp::parse(text)))
    }
}
