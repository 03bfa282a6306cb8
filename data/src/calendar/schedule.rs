//! When a market trades, as its bars show: through midnight, at weekends, and next.

use std::ops::Range;

use super::{Calendar, Session, date_of, weekday};
use crate::error::refusal;
use crate::time::{DAY, HOUR, MINUTE, WEEK, YEAR};
use crate::{Bars, Interval, Mention, Message, Result, Timezone, message};

/// A step this long over a Saturday night is a weekend's rest. A longer one is a hole.
const WEEKEND_REST: Range<i64> = 36 * HOUR..5 * DAY + 1;
/// The least time of day without bars that counts as a daily pause.
const LEAST_PAUSE: i64 = 15 * MINUTE;
/// The bars that foretell the next. Christmas and New Year take a weekday from two weeks running.
const RECENT: i64 = 3 * WEEK;
/// The clock by which currencies and most futures open and close.
const OPENS_THE_WEEK: &str = "America/New_York";
const WEEKDAY_SESSIONS_A_YEAR: f64 = 252.0;

/// The wall times of the last bar of one date and the first of the next that has any.
#[derive(Clone, Copy)]
struct Night {
    last: i64,
    first: i64,
}

impl Night {
    fn step(self) -> i64 {
        self.first - self.last
    }

    fn starts_sunday(self) -> bool {
        let days_to_sunday = 7 - weekday(self.last) % 7;
        date_of(self.last) + days_to_sunday * DAY <= self.first
    }

    fn is_weekend_rest(self) -> bool {
        self.starts_sunday() && WEEKEND_REST.contains(&self.step())
    }
}

fn is_weekend(date: i64) -> bool {
    weekday(date) >= 6
}

/// Bars of a day or less, on one calendar.
struct Schedule<'a> {
    bars: &'a Bars,
    calendar: &'a Calendar,
    nights: Vec<Night>,
}

impl<'a> Schedule<'a> {
    fn new(bars: &'a Bars, calendar: &'a Calendar) -> Self {
        let wall = |bar: usize| calendar.wall(bars.time()[bar]);
        let (times, lone) = (bars.time(), (6 * bars.interval().micros()).max(DAY / 2));
        // Some brokers write one bar in the midst of each weekend.
        let is_stray = |bar: usize| {
            let around = times.get(bar.wrapping_sub(1)..bar + 2);
            around.is_some_and(|around| around.windows(2).all(|pair| pair[1] - pair[0] >= lone))
        };
        let dates = runs(times, |time| date_of(calendar.wall(time)));
        let dates = dates.map(|date| date.start + usize::from(is_stray(date.start))..date.end);
        let dates: Vec<_> = dates.filter(|date| !date.is_empty()).collect();
        let night = |pair: &[Range<usize>]| Night {
            last: wall(pair[0].end - 1),
            first: wall(pair[1].start),
        };
        Self { bars, calendar, nights: dates.windows(2).map(night).collect() }
    }

    /// The usual time of day at which a week opens, to the half hour, and how many weeks open then.
    fn weekly_open(&self) -> Option<(i64, usize)> {
        let rests = self.nights.iter().filter(|night| night.is_weekend_rest());
        let opens = rests.map(|rest| rest.first.rem_euclid(DAY) / (HOUR / 2) * (HOUR / 2));
        let opens: Vec<_> = opens.collect();
        let usual = (!opens.is_empty()).then(|| median(opens.clone()))?;
        Some((usual, opens.iter().filter(|&&open| open == usual).count()))
    }

    fn count_nights(&self, test: impl Fn(Night) -> bool) -> usize {
        self.nights.iter().filter(|&&night| test(night)).count()
    }

    /// None where the bars take in no weekend.
    fn rests_at_weekends(&self) -> Option<bool> {
        let rested = self.count_nights(Night::is_weekend_rest);
        let traded = self.count_nights(|it| it.starts_sunday() && it.step() < WEEKEND_REST.start);
        (rested + traded > 0).then_some(rested > traded)
    }

    /// With no weekend to go by, a market that never pauses is taken never to rest.
    fn trades_at_weekends(&self) -> bool {
        match self.rests_at_weekends() {
            Some(rests) => !rests,
            None if self.calendar.is_dated => self.bars.time().iter().copied().any(is_weekend),
            None => {
                // No market that rests is open from Saturday's noon to Sunday's, on any clock.
                let is_deep = |&time: &i64| weekday(self.calendar.wall(time) - DAY / 2) == 6;
                self.bars.time().iter().any(is_deep) || self.hours_around_pause().is_none()
            }
        }
    }

    /// The hours on either side of the longest time of day that has no bars.
    fn hours_around_pause(&self) -> Option<Session> {
        let mut has_bar = [false; (DAY / MINUTE) as usize];
        for &time in self.bars.time() {
            has_bar[(self.calendar.wall(time).rem_euclid(DAY) / MINUTE) as usize] = true;
        }
        let minutes = (0..).zip(has_bar).filter_map(|(at, has)| has.then_some(at * MINUTE));
        let mut opens: Vec<i64> = minutes.collect();
        opens.push(opens[0] + DAY);
        let widest = opens.windows(2).max_by_key(|pair| pair[1] - pair[0])?;
        let close = widest[0] + self.bars.interval().micros().max(MINUTE);
        (widest[1] - close >= LEAST_PAUSE).then(|| Session::new(widest[1], close))
    }

    /// The session that the bars show, if midnight would cut its days in two.
    fn session_through_midnight(&self) -> Option<Session> {
        let longest_step = self.bars.interval().micros().max(HOUR);
        let traded_nights = self.count_nights(|night| night.step() <= longest_step);
        let rests: Vec<_> = self.nights.iter().filter(|night| night.is_weekend_rest()).collect();
        // A week from Monday's midnight to Friday's leaves two whole dates empty, and no stub.
        let stubs =
            rests.iter().filter(|it| date_of(it.first) - date_of(it.last) < 3 * DAY).count();
        match self.rests_at_weekends() {
            Some(true) if 4 * stubs > rests.len() && traded_nights >= rests.len() => {
                let whole_day = || self.weekly_open().map(|(open, _)| Session::new(open, open));
                self.hours_around_pause().or_else(whole_day)
            }
            None if traded_nights >= 2 && self.bars.span() >= 2 * DAY => self.hours_around_pause(),
            _ => None,
        }
    }

    /// The soonest wall time after the last bar at which the recent ones show that bars open.
    fn next_wall_time(&self) -> i64 {
        let (times, step) = (self.bars.time(), self.bars.interval().micros());
        let last = times[times.len() - 1];
        let wall = self.calendar.wall(last);
        let cycle = if self.bars.span() + step >= WEEK { WEEK } else { DAY };
        let recent = times[self.bars.bar_at_or_after(last - RECENT)..].iter();
        let waits = recent.map(|&time| (self.calendar.wall(time) - wall - 1).rem_euclid(cycle) + 1);
        // A bar that is a little off its time foretells no bar straight after the last.
        let mut next = wall + waits.filter(|&wait| 2 * wait > step).min().unwrap_or(step);
        if cycle == DAY && !self.trades_at_weekends() {
            while is_weekend(date_of(next - self.calendar.day_start())) {
                next += DAY;
            }
        }
        next
    }
}

/// The stretches of rising `times` that have one `key`, which never falls.
fn runs(times: &[i64], key: impl Fn(i64) -> i64) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, first) = (end, key(*times.get(end)?));
        end += times[start..].partition_point(|&time| key(time) <= first).max(1);
        Some(start..end)
    })
}

/// The higher of two in the middle.
fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    let middle = values.len() / 2;
    *values.select_nth_unstable(middle).1
}

impl Bars {
    /// The time of the bar after the last: the one given to [`with_next_time`](Self::with_next_time),
    /// or else a guess from the times of the last three weeks. It knows of no holiday.
    pub fn next_time(&self) -> i64 {
        self.timing().next_time.unwrap_or_else(|| {
            let (last, interval) = (self.time()[self.len() - 1], self.interval());
            let (calendar, following) = (self.calendar(), interval.following(last));
            // Under a day of bars shows no pattern.
            let is_unbroken = (self.gap_count() == 0 || self.span() < DAY)
                && !calendar.is_dated
                && calendar.session.is_none_or(|it| it.contains(calendar.wall(following)));
            if is_unbroken || interval.micros() > DAY {
                return following;
            }
            calendar.time_of(Schedule::new(self, calendar).next_wall_time()).max(last + 1)
        })
    }

    /// The bars of a usual trading day, times the trading days of a year.
    pub(crate) fn usual_bars_per_year(&self) -> f64 {
        *self.timing().usual_bars_per_year.get_or_init(|| {
            let (calendar, times, step) = (self.calendar(), self.time(), self.interval().micros());
            let date = |time| date_of(calendar.wall(time));
            let is_round_the_clock = self.gap_count() == 0
                && !calendar.is_dated
                && calendar.session.is_none()
                && date(times[0] - 1) != date(times[times.len() - 1]);
            if is_round_the_clock || step > DAY {
                return YEAR as f64 / step as f64;
            }
            let days: Vec<_> =
                runs(times, |it| calendar.trading_day(it)).map(|it| it.len()).collect();
            // The file may start and end within a day.
            let whole = if days.len() > 2 { days[1..days.len() - 1].to_vec() } else { days };
            let every_day = Schedule::new(self, calendar).trades_at_weekends();
            median(whole) as f64 * if every_day { 365.0 } else { WEEKDAY_SESSIONS_A_YEAR }
        })
    }

    /// Refuses periods of whole days where midnight would cut each trading day in two.
    #[doc(hidden)]
    pub fn check_days(&self, interval: Interval, zone: Option<&Timezone>) -> Result<()> {
        let calendar = self.calendar().for_days(zone);
        let is_settled = calendar.session.is_some() || self.interval().micros() >= DAY;
        if is_settled || !interval.is_whole_days() || self.gap_count() == 0 {
            return Ok(());
        }
        let shown = |calendar| Schedule::new(self, calendar).session_through_midnight();
        // Every batch of a sweep asks again.
        let asked =
            self.timing().cuts_days.get_or_init(|| (calendar.clone(), shown(&calendar).is_some()));
        let cuts_days = if asked.0 == calendar { asked.1 } else { shown(&calendar).is_some() };
        if !cuts_days {
            return Ok(());
        }
        Err(refusal!(
            "the bars run through midnight but rest at weekends, so periods of {interval} need to \
             know when a trading day starts; the bars show ",
            self.proposed_session()
        ))
    }

    /// A session is on the bars' own clock, whatever a strategy's.
    fn proposed_session(&self) -> Message {
        let session = |of: &Schedule| of.session_through_midnight().unwrap_or(Session::new(0, 0));
        let choice = |schedule| Mention::choice("session", session(schedule));
        let own = Schedule::new(self, self.calendar());
        if !self.calendar().zone().is_some_and(Timezone::is_utc) {
            return choice(&own).into();
        }
        // Hours that keep to summer time are an hour out in UTC for part of the year.
        let calendar = Calendar::new(OPENS_THE_WEEK.parse().ok(), None);
        let local = Schedule::new(self, &calendar);
        let steady_weeks = |schedule: &Schedule| schedule.weekly_open().map(|(_, weeks)| weeks);
        if steady_weeks(&local) > steady_weeks(&own) {
            // Those hours are no answer without that zone.
            let hours = Mention::example("session", session(&local));
            return message!(hours, " with ", Mention::choice("timezone", OPENS_THE_WEEK));
        }
        let zone = Mention::named("timezone");
        message!(choice(&own), " in UTC, and ", zone, " puts them on the exchange's clock")
    }
}
