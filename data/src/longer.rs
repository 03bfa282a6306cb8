//! Longer bars as a strategy may see them: each one only from the bar on which it has closed.

use crate::error::input;
use crate::resample::{period, rules_for};
use crate::{Bars, Interval, Result, Timezone};

/// From [`Bars::longer`].
#[derive(Debug)]
pub struct Longer {
    /// One for each of `closings`. Where those are under two, stand-ins follow that no bar sees.
    pub bars: Bars,
    /// For each longer bar, the first of the shorter ones at whose close it is known.
    pub closings: Vec<u32>,
}

impl Longer {
    /// How many of the longer bars are known on `bar`.
    pub fn closed_by(&self, bar: usize) -> usize {
        self.closings.partition_point(|&closing| closing as usize <= bar)
    }
}

impl Bars {
    /// The bars of [`resample`](Self::resample), and when each closes.
    ///
    /// The clock decides that, and never the next timestamp: it is on the bar whose time plus the
    /// usual interval reaches the period's end, or else on the first bar after the period. A stray
    /// bar that comes in a period which has closed is left out, since it would change the past.
    #[doc(hidden)]
    pub fn longer(&self, interval: Interval, zone: Option<&Timezone>) -> Result<Longer> {
        self.check_longer(interval)?;
        let (own, rules, times) = (self.interval(), rules_for(interval, zone), self.time());
        let (mut starts, mut groups, mut closings) = (Vec::new(), Vec::new(), Vec::new());
        let mut first = 0;
        while first < self.len() {
            let period = period(times[first], interval, &rules)
                .ok_or_else(|| input!("bars of {interval} would start outside the calendar"))?;
            let reaches = |&time: &i64| own.end_of_bar(time) >= period.end;
            let Some(last) = times[first..].iter().position(reaches) else { break };
            let inside =
                times[first..].iter().take_while(|&&time| time < period.end).count().max(1);
            starts.push(period.start);
            groups.push(first..first + inside.min(last + 1));
            closings.push((first + last) as u32);
            first += inside;
        }
        while groups.len() < 2 {
            starts.push(starts.last().map_or(times[0], |start| start + 1));
            groups.push(0..1);
        }
        Ok(Longer { bars: self.merged(starts, &groups)?, closings })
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
