//! Puts sound bars on their calendar: `timezone`, `stamps`, `session` and `resample`, in that order.

use std::fmt;
use std::str::FromStr;

use super::ReadOptions;
use super::report::Remarks;
use crate::error::{input, refusal};
use crate::text::{counted, quote};
use crate::time::{MINUTE, SECOND};
use crate::{Bars, Calendar, Error, Interval, Mention, Result, Session, message};

/// Which end of its bar a file's time gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stamps {
    #[default]
    Start,
    End,
}

impl FromStr for Stamps {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "start" | "open" => Ok(Self::Start),
            "end" | "close" => Ok(Self::End),
            _ => Err(input!("expected start or end, found {}", quote(text))),
        }
    }
}

impl fmt::Display for Stamps {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::End { "end" } else { "start" })
    }
}

pub fn retime(
    mut bars: Bars,
    stamps: Stamps,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Bars> {
    let zone = options.timezone.as_ref().or(bars.calendar().zone()).cloned();
    if bars.calendar().is_dated() {
        if options.session.is_some() {
            remarks
                .note(message!(Mention::named("session"), " drops no bar, since these are dates"));
        }
        if options.stamps == Some(Stamps::End) {
            remarks
                .note(message!(Mention::named("stamps"), " moves no bar, since these are dates"));
        }
        bars = bars.with_calendar(Calendar::new(zone, None));
    } else {
        bars = bars.on_calendar(Calendar::new(zone, options.session));
        if stamps == Stamps::End {
            bars = from_end_stamps(&bars)?;
        }
        if let Some(session) = options.session {
            bars = within(bars, session, options, remarks)?;
        }
    }
    options.resample.map_or(Ok(bars.clone()), |interval| resampled(&bars, interval, remarks))
}

/// A bar opens one interval before its stamp, but not before the last one closed or its session
/// opened: an hourly stock's last bar is half an hour long.
fn from_end_stamps(bars: &Bars) -> Result<Bars> {
    let (calendar, length) = (bars.calendar(), bars.interval().micros());
    let mut last_close = i64::MIN;
    let open = |&stamp: &i64| {
        // `09:34:59.999` is the last moment of a bar that closes at 09:35.
        let short = (-stamp).rem_euclid(length.min(MINUTE));
        let close = if short <= SECOND && 10 * short <= length { stamp + short } else { stamp };
        let since_open = calendar.session().map(|it| it.since_open(calendar.wall(close) - 1) + 1);
        let open = close - since_open.map_or(length, |since| since.min(length));
        open.max(std::mem::replace(&mut last_close, close))
    };
    let each: Vec<_> = (0..bars.len()).map(|bar| bar..bar + 1).collect();
    bars.merged(bars.time().iter().map(open).collect(), &each, calendar.clone())
}

/// The bars that open within the session.
fn within(
    bars: Bars,
    session: Session,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Bars> {
    let (calendar, length, count) = (bars.calendar(), bars.interval().micros(), bars.len());
    let (mut kept, mut straddles, mut opens, mut seconds, mut closes) = (Vec::new(), 0, 0, 0, 0);
    for (bar, &time) in bars.time().iter().enumerate() {
        let wall = calendar.wall(time);
        let since = session.since_open(wall);
        if session.contains(wall) {
            kept.push(bar..bar + 1);
        }
        straddles += usize::from((1..length).contains(&session.since_open(wall + length)));
        opens += usize::from(since == 0);
        seconds += usize::from(since == length);
        closes += usize::from(since == session.length());
    }
    let given = || Mention::example("session", session);
    if kept.len() < 2 {
        let (found, first) = (kept.len(), bars.format_time(0));
        return Err(refusal!(
            "expected two or more bars within ",
            given(),
            ", found {found}; it is on the bars' own clock, on which the first is at {first}, \
             unless ",
            Mention::named("timezone"),
            " names another"
        ));
    }
    if straddles > 0 && 2 * straddles > opens {
        let (bars, interval) = (counted(straddles, "bar"), bars.interval());
        remarks.warn(message!(
            given(),
            " opens inside {bars} of {interval}; each counts as before the open"
        ));
    }
    if options.stamps.is_none() && opens == 0 && seconds > 0 && closes > 0 {
        remarks.warn(message!(
            "no bar is at the session's open and some are at its close, as when each is stamped \
             at its end; if so, pass ",
            Mention::choice("stamps", Stamps::End)
        ));
    }
    if kept.len() == count {
        return Ok(bars);
    }
    let zone = calendar.zone().map(|zone| format!(" in {zone}")).unwrap_or_default();
    remarks.confirm(format!(
        "kept the {} of {count} within {session}{zone}",
        counted(kept.len(), "bar")
    ));
    let time = kept.iter().map(|bar| bars.time()[bar.start]).collect();
    bars.merged(time, &kept, calendar.clone())
}

fn resampled(bars: &Bars, interval: Interval, remarks: &mut Remarks) -> Result<Bars> {
    let (longer, count, own) = (bars.resample(interval, None)?, bars.len(), bars.interval());
    let built = counted(longer.len(), "bar");
    remarks.confirm(format!("built {built} of {interval} from {count} of {own}"));
    if !own.divides(interval) {
        remarks.warn(format!(
            "bars of {own} do not fit evenly into {interval}; each went to the bar in which it opens"
        ));
    }
    Ok(longer)
}
