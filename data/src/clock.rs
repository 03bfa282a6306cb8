//! What the wall clock and the calendar say of each bar.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::{Bars, Timezone};

/// A part of a local time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clock {
    Minute,
    Hour,
    /// Monday is 1.
    Weekday,
    Day,
    Month,
}

impl Bars {
    /// One part of each bar's time, in `zone` or else in UTC.
    #[doc(hidden)]
    pub fn clock(&self, part: Clock, zone: Option<&Timezone>) -> Vec<f32> {
        let rules = zone.map_or(TimeZone::UTC, |zone| zone.rules.clone());
        let read = |&time: &i64| {
            let time = Timestamp::from_microsecond(time).expect("a bar is within the calendar");
            let local = rules.to_datetime(time);
            f32::from(match part {
                Clock::Minute => local.minute(),
                Clock::Hour => local.hour(),
                Clock::Weekday => local.weekday().to_monday_one_offset(),
                Clock::Day => local.day(),
                Clock::Month => local.month(),
            })
        };
        self.time().iter().map(read).collect()
    }
}
