//! Daily and longer bars are dates: the day that is written, whatever time or offset goes with it.

use super::{Kind, TimeColumn};
use crate::calendar::{date_of, weekday};
use crate::read::layout::Stated;
use crate::read::report::Remarks;
use crate::read::{ReadOptions, Stamps};
use crate::spacing::usual_interval;
use crate::time::{DAY, HOUR};
use crate::{Mention, Result, Session, message};

/// The rows that show the usual time of day.
const SAMPLE: usize = 4096;

impl TimeColumn {
    /// Each row's time on the clock on which it was written. Times in UTC have lost theirs, so
    /// unless they are midnights they take the zone that is stored with them, or else the user's.
    fn written<'a>(&'a self, options: &'a ReadOptions) -> impl Iterator<Item = i64> + Clone + 'a {
        let zone = match &self.stated {
            _ if self.offsets.iter().any(|&(_, offset)| offset != 0) => None,
            _ if self.micros.iter().all(|time| time % DAY == 0) => None,
            Stated::Zone(zone) if !zone.is_utc() => Some(zone),
            _ => options.timezone.as_ref(),
        };
        self.micros.iter().enumerate().map(move |(row, &time)| match (self.kinds[row], zone) {
            (Kind::Wall, _) => time,
            (_, Some(zone)) => zone.wall(time),
            _ => time + self.offset(row),
        })
    }
}

/// The date of each row of each file, if the times are whole days apart with one to a date.
pub(super) fn settle_dates(
    files: &[TimeColumn],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Vec<Vec<i64>>>> {
    let first = files.iter().flat_map(|file| file.written(options)).take(SAMPLE);
    let midnights = first.clone().filter(|time| time % DAY == 0).count();
    // Where a vendor changes its clocks on another day than the zone, a midnight reads 23:00.
    let is_at_midnight = 2 * midnights > first.count();
    let steadied = move |time: i64| {
        if is_at_midnight && (time + HOUR) % DAY == 0 { time + HOUR } else { time }
    };
    let written = || files.iter().flat_map(|file| file.written(options)).map(steadied);
    let share_a_date = |(one, other): (i64, i64)| one != other && date_of(one) == date_of(other);
    if written().zip(written().skip(1)).any(share_a_date) {
        return Ok(None);
    }
    let mut times: Vec<i64> = written().collect();
    times.sort_unstable();
    times.dedup();
    let is_daily = times.iter().all(|time| time % DAY == 0)
        || (times.len() >= 2
            && usual_interval(&times).is_whole_days()
            && !times.windows(2).any(|pair| share_a_date((pair[0], pair[1]))));
    if !is_daily {
        return Ok(None);
    }

    // A bar that opens with an evening session is the next day's.
    let evening = options.session.map_or(0, Session::day_start).min(0);
    let is_end = options.stamps == Some(Stamps::End);
    let date = |time: i64| date_of(time - evening - i64::from(is_end && time % DAY != 0));
    let falls_on = |day, time: &i64| weekday(date(*time)) == day;
    if times.iter().any(|time| falls_on(7, time) && time.rem_euclid(DAY) >= DAY / 2)
        && !times.iter().any(|time| falls_on(5, time) || falls_on(6, time))
    {
        let doubt = message!(
            "the bars fall late on Sunday and never on Friday, as when each opens on the evening \
             before its day; name the market's zone with ",
            Mention::named("timezone"),
            ", or its hours with ",
            Mention::named("session")
        );
        // A time in UTC has lost the day that was written.
        let is_lost =
            |file: &TimeColumn| file.offsets.is_empty() && !file.kinds.contains(&Kind::Wall);
        let has_weekend = times[times.len() - 1] - times[0] >= 6 * DAY;
        if has_weekend && options.timezone.is_none() && files.iter().all(is_lost) {
            return Err(doubt.into());
        }
        remarks.warn(doubt);
    }
    Ok(Some(
        files.iter().map(|file| file.written(options).map(steadied).map(date).collect()).collect(),
    ))
}
