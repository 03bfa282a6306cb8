//! Longer bars as a strategy may see them: each one only from the bar on which it closes.

use crate::error::input;
use crate::{Bars, Interval, Result, Timezone};

/// From [`Bars::longer`].
#[derive(Debug)]
pub struct Longer {
    /// One for each of `closings`. Where those are under two, placeholders follow that no bar sees.
    pub bars: Bars,
    /// For each longer bar, the last of the shorter ones in it.
    pub closings: Vec<u32>,
}

impl Longer {
    /// How many of the longer bars are known on `bar`.
    pub fn closed_by(&self, bar: usize) -> usize {
        self.closings.partition_point(|&closing| closing as usize <= bar)
    }
}

impl Bars {
    /// The bars of [`resample`](Self::resample) that have closed, and when each did.
    ///
    /// One closes on its last bar, which the next bar's time shows. An order that fills at that
    /// next bar's open could have known as much.
    #[doc(hidden)]
    pub fn longer(&self, interval: Interval, zone: Option<&Timezone>) -> Result<Longer> {
        self.check_longer(interval)?;
        let calendar = self.calendar().for_days(zone);
        let periods = self.periods(interval, &calendar);
        let mut groups = periods.closed().to_vec();
        let closings = groups.iter().map(|group| group.end as u32 - 1).collect();
        let (mut starts, mut next) = (periods.starts[..groups.len()].to_vec(), periods.next);
        while groups.len() < 2 {
            starts.push(next);
            groups.push(0..1);
            next += 1;
        }
        let bars = self.merged(starts, &groups, calendar.of_longer(interval))?;
        Ok(Longer { bars: bars.with_next_time(next)?, closings })
    }

    /// Refuses an interval that is shorter than these bars'.
    #[doc(hidden)]
    pub fn check_longer(&self, interval: Interval) -> Result<()> {
        let own = self.interval();
        if interval.micros() < own.micros() {
            return Err(input!(
                "`on(\"{interval}\", ...)` needs bars of {interval} or shorter, and these are {own}"
            ));
        }
        Ok(())
    }
}
