//! Day first or month first: settled by the whole column, or refused.

use super::date::{Civil, Order};
use super::{OpenDate, TimeColumn};
use crate::error::refusal;
use crate::spacing::Spacing;
use crate::time::DAY;
use crate::{Error, Mention, Message, Result, format_time, message};

/// How much fuller one reading's span must be to rule out another. Days read as months leave a
/// span some thirty times emptier; holidays and closed hours never come near.
const FULLER: f64 = 4.0;

/// The order of the open dates of all files, which are read as one column.
pub fn settle(files: &[&TimeColumn], forced: Option<Order>) -> Result<Order> {
    let orders = forced.map_or(Order::ALL.to_vec(), |order| vec![order]);
    let (mut valid, mut misfits) = (Vec::new(), Vec::new());
    for order in orders {
        match files.iter().position(|file| file.misfits[order as usize].is_some()) {
            None => valid.push(order),
            Some(file) => misfits.push((order, files[file])),
        }
    }
    match valid[..] {
        [] => return Err(no_order_fits(&misfits, forced.is_some())),
        [only] => return Ok(only),
        _ => {}
    }
    let mut readings: Vec<Reading> = Vec::new();
    for order in valid {
        if !readings.iter().any(|earlier| same_dates(files, earlier.order, order)) {
            readings.push(Reading::of(files, order));
        }
    }
    let is_beaten = |reading: &Reading| readings.iter().any(|other| other.beats(reading));
    let standing: Vec<Order> = readings
        .iter()
        .filter(|reading| !is_beaten(reading))
        .map(|reading| reading.order)
        .collect();
    match standing[..] {
        [only] => Ok(only),
        // Nobody who spells out the month writes 24-Jan-15 for the 15th, unless the rows show it.
        [Order::DayFirst, Order::YearFirst] if files.iter().all(|file| file.names_months) => {
            Ok(Order::DayFirst)
        }
        [] => {
            Err(unclear(files, &readings.iter().map(|reading| reading.order).collect::<Vec<_>>()))
        }
        _ => Err(unclear(files, &standing)),
    }
}

fn open_dates<'a>(files: &'a [&TimeColumn]) -> impl Iterator<Item = &'a OpenDate> {
    files.iter().flat_map(|file| &file.open)
}

fn same_dates(files: &[&TimeColumn], one: Order, other: Order) -> bool {
    open_dates(files).all(|open| open.readings[one as usize] == open.readings[other as usize])
}

/// Gives two-digit years their century.
#[derive(Clone, Copy)]
pub struct Century {
    latest_year: u16,
}

impl Century {
    /// The series ends where the longest run of unused years begins, and not after 2039. So a
    /// history from 1928 to today stays in one piece, and today's date plays no part.
    pub fn of(files: &[&TimeColumn], order: Order) -> Self {
        let mut used = [false; 100];
        for date in open_dates(files).filter_map(|open| open.readings[order as usize]) {
            if let Some(used) = used.get_mut(usize::from(date.year)) {
                *used = true;
            }
        }
        let unused_after =
            |year: &usize| (1..100).take_while(|step| !used[(year + step) % 100]).count();
        let last = (0..100).filter(|&year| used[year]).max_by_key(unused_after).unwrap_or(0) as u16;
        Self { latest_year: last + if last < 40 { 2000 } else { 1900 } }
    }

    pub fn midnight(self, mut date: Civil) -> Option<i64> {
        if date.year < 100 {
            date.year = self.latest_year - (self.latest_year - date.year) % 100;
        }
        date.midnight()
    }
}

/// How much the column looks like a series of bars, in one order.
struct Reading {
    order: Order,
    /// Steps against the direction of their file.
    backward: usize,
    /// The share of the span that bars of the usual interval fill.
    fullness: f64,
    interval: i64,
    first_date: Option<Civil>,
}

impl Reading {
    fn of(files: &[&TimeColumn], order: Order) -> Self {
        let century = Century::of(files, order);
        let (mut all, mut backward) = (Vec::new(), 0);
        for file in files {
            let start = all.len();
            all.extend_from_slice(&file.micros);
            add_dates(&mut all[start..], &file.open, order, century);
            backward += backward_steps(&all[start..]);
        }
        all.retain(|time| crate::time::TIME_RANGE.contains(time));
        all.sort_unstable();
        all.dedup();
        let interval = Spacing::of(&all).interval.micros();
        let span = all.last().zip(all.first()).map_or(0, |(last, first)| last - first) + interval;
        let fullness = (all.len() as f64 * interval as f64 / span as f64).min(1.0);
        let first_date = open_dates(files).next().and_then(|open| open.readings[order as usize]);
        Self { order, backward, fullness, interval, first_date }
    }

    fn beats(&self, other: &Self) -> bool {
        let is_only_one_in_order = self.backward == 0 && other.backward > 0;
        let is_no_less_in_order = self.backward <= other.backward;
        (is_only_one_in_order && FULLER * self.fullness > other.fullness)
            || (is_no_less_in_order && self.fullness >= FULLER * other.fullness)
            || (is_no_less_in_order && self.interval <= 7 * DAY && other.is_oddly_yearly())
    }

    /// Days read as years give yearly bars, which in truth fall at the turn of the year.
    fn is_oddly_yearly(&self) -> bool {
        let is_at_turn =
            |date: Civil| matches!((date.month.get(), date.day), (1, ..=4) | (12, 28..));
        self.interval >= 360 * DAY && !self.first_date.is_some_and(is_at_turn)
    }
}

/// Adds each open date to its row's clock time.
pub fn add_dates(micros: &mut [i64], open: &[OpenDate], order: Order, century: Century) {
    for OpenDate { row, readings } in open {
        let midnight = readings[order as usize].and_then(|date| century.midnight(date));
        let time = &mut micros[*row as usize];
        *time = midnight.map_or(i64::MAX, |midnight| midnight + *time);
    }
}

/// How many steps go against the direction that most take.
pub fn backward_steps(times: &[i64]) -> usize {
    let (rises, falls) = rises_and_falls(times);
    rises.min(falls)
}

pub fn rises_and_falls(times: &[i64]) -> (usize, usize) {
    times.windows(2).fold((0, 0), |(rises, falls), pair| {
        (rises + usize::from(pair[0] < pair[1]), falls + usize::from(pair[0] > pair[1]))
    })
}

fn no_order_fits(misfits: &[(Order, &TimeColumn)], is_forced: bool) -> Error {
    // An order that fails on the very first date was never a candidate.
    let was_candidate = |(order, file): &&(Order, &TimeColumn)| {
        file.open.first().is_some_and(|open| open.readings[*order as usize].is_some())
    };
    let is_telling = |misfit: &&(Order, &TimeColumn)| {
        is_forced || misfit.0 != Order::YearFirst || was_candidate(misfit)
    };
    let reasons: Vec<String> = misfits
        .iter()
        .filter(is_telling)
        .filter_map(|(order, file)| {
            let example = file.misfits[*order as usize].as_ref()?;
            Some(format!(
                "{} ({}) cannot be {}",
                file.place(example.line),
                example.quoted,
                order.name()
            ))
        })
        .collect();
    let remedy = match is_forced {
        true => message!("check ", Mention::named("date_format")),
        false => "write all the dates one way".into(),
    };
    refusal!(reasons.join(", and "), "; ", remedy)
}

fn unclear(files: &[&TimeColumn], orders: &[Order]) -> Error {
    let found = files.iter().find_map(|file| Some((file, file.first_unclear.as_ref()?)));
    let Some((file, (example, readings))) = found else {
        return refusal!(
            "the order of day, month and year is unclear; pass ",
            Mention::named("date_format")
        );
    };
    let choice = |&order: &Order| {
        let midnight =
            readings[order as usize].and_then(|date| Century::of(files, order).midnight(date));
        let date = midnight.map(format_time).unwrap_or_default();
        let date = date.trim_end_matches("T00:00:00Z");
        message!(Mention::choice("date_format", order.flag()), " for {date}")
    };
    let (place, found) = (file.place(example.line), &example.quoted);
    let names = orders.iter().map(|order| order.name()).collect::<Vec<_>>().join(" or ");
    refusal!(
        "{place}: {found} could be {names}, and the other dates do not decide; pass ",
        Message::join(orders.iter().map(choice), " or ")
    )
}
