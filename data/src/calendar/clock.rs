//! What the clock and the calendar say of each bar.

use super::weekday;
use crate::error::refusal;
use crate::time::civil;
use crate::{Bars, Interval, Mention, Result, Timezone};

/// A fact about a bar's time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clock {
    Minute,
    Hour,
    /// Monday is 1. This and the next three are the trading day's.
    Weekday,
    Day,
    Month,
    Year,
    /// Whether it is the first bar of its period.
    IsFirst(Interval),
    /// Whether the next bar is in another period.
    IsLast(Interval),
}

impl Bars {
    /// One fact about each bar's time, for a strategy that may have a `zone` of its own.
    #[doc(hidden)]
    pub fn clock(&self, part: Clock, zone: Option<&Timezone>) -> Vec<f32> {
        let (hours, days) = (self.calendar().in_zone(zone), self.calendar().for_days(zone));
        let wall = |time| civil(hours.wall(time));
        let day = |time| civil(days.trading_day(time));
        let each = |read: &dyn Fn(i64) -> f32| self.time().iter().map(|&time| read(time)).collect();
        match part {
            Clock::Minute => each(&|time| wall(time).minute().into()),
            Clock::Hour => each(&|time| wall(time).hour().into()),
            Clock::Weekday => each(&|time| weekday(days.trading_day(time)) as f32),
            Clock::Day => each(&|time| day(time).day().into()),
            Clock::Month => each(&|time| day(time).month().into()),
            Clock::Year => each(&|time| day(time).year().into()),
            Clock::IsFirst(interval) | Clock::IsLast(interval) => {
                let (periods, mut flags) = (self.periods(interval, &days), vec![0.0; self.len()]);
                match part {
                    Clock::IsFirst(_) => periods.bars.iter().for_each(|it| flags[it.start] = 1.0),
                    _ => periods.closed().iter().for_each(|it| flags[it.end - 1] = 1.0),
                }
                flags
            }
        }
    }

    /// Refuses to show times in a strategy's `zone` where nothing says which zone they are in.
    #[doc(hidden)]
    pub fn check_zone(&self, zone: &Timezone) -> Result<()> {
        if self.calendar().is_dated() || self.calendar().zone().is_some() || zone.is_utc() {
            return Ok(());
        }
        Err(refusal!(
            "the strategy's clock is in {zone}, but the times of the bars name no zone; pass ",
            Mention::choice("timezone", zone),
            " if they are on that clock, or ",
            Mention::choice("timezone", "UTC"),
            " if they are in UTC"
        ))
    }
}
