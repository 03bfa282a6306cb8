//! The flat bars with no volume that an exchange goes on printing after a delisting.

use crate::format_time;
use crate::frame::Frame;

/// Follows a series in parts, oldest first.
#[derive(Default)]
pub(crate) struct IdleTail {
    /// The time and the close of the last bar on which anything happened.
    last_active: Option<(i64, f32)>,
    has_volume: bool,
    /// The bars since, and the time of the last of them.
    count: usize,
    until: i64,
}

impl IdleTail {
    pub fn add(&mut self, frame: &Frame, rows: std::ops::Range<usize>) {
        let Some(volume) = &frame.volume else { return };
        for row in rows {
            let prices = frame.prices_at(row);
            // The first of them may be at the price of settlement.
            let is_idle = volume[row] == 0.0
                && prices == [prices[3]; 4]
                && self.last_active.is_some_and(|(_, close)| self.count == 0 || close == prices[3]);
            self.has_volume |= volume[row] > 0.0;
            self.count = if is_idle { self.count + 1 } else { 0 };
            let time =
                self.last_active.filter(|_| is_idle).map_or(frame.time[row], |(time, _)| time);
            (self.last_active, self.until) = (Some((time, prices[3])), frame.time[row]);
        }
    }

    /// The time of the last bar that traded and the number after it, if they last `least` or longer.
    pub fn end(&self, least: i64) -> Option<(i64, usize)> {
        let (last, _) = self.last_active.filter(|_| self.has_volume && self.count > 1)?;
        (self.until - last >= least).then_some((last, self.count))
    }

    /// Ends `frame` where trading did, and says so.
    pub fn cut(frame: &mut Frame, least: i64) -> Option<String> {
        let mut tail = Self::default();
        tail.add(frame, 0..frame.len());
        let (last, count) = tail.end(least)?;
        frame.truncate(frame.len() - count);
        Some(Self::describe(last, count))
    }

    pub fn describe(last: i64, count: usize) -> String {
        format!(
            "trading ended at {}, so the {count} flat bars with no volume after it were left out",
            format_time(last)
        )
    }
}
