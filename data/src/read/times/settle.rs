//! From what the cells said to times in UTC.

use super::date::Order;
use super::numeric::{Unit, resolve_epochs};
use super::order::{self, Century, add_dates, backward_steps};
use super::{Kind, TimeColumn, Timezone};
use crate::error::{input, refusal};
use crate::read::ReadOptions;
use crate::text::quote;
use crate::time::TIME_RANGE;
use crate::{Mention, Result, format_time};

/// One file's times in UTC, and how they were read.
pub struct Times {
    pub micros: Vec<i64>,
    pub format: String,
    pub zone: String,
    /// Whether any were on a wall clock, and so open to `--timezone`.
    pub is_wall_clock: bool,
}

/// Settles the times of all files together. `lines` has each file's line numbers.
pub fn settle(
    mut files: Vec<TimeColumn>,
    lines: &[&[u32]],
    options: &ReadOptions,
) -> Result<Vec<Times>> {
    let units: Vec<_> = files.iter_mut().map(TimeColumn::settle_epochs).collect::<Result<_>>()?;
    let borrowed: Vec<&TimeColumn> = files.iter().collect();
    let mut dates = None;
    if files.iter().any(|file| !file.open.is_empty()) {
        let order = order::settle(&borrowed, options.date_format.as_ref().and_then(|it| it.order))?;
        dates = Some((order, Century::of(&borrowed, order)));
    }
    let files = files.into_iter().zip(lines).zip(units);
    files.map(|((file, lines), units)| file.finish(dates, &units, lines, options)).collect()
}

impl TimeColumn {
    fn settle_epochs(&mut self) -> Result<Vec<Unit>> {
        if let Some(first) = self.first.as_ref().filter(|_| 2 * self.shortened > self.micros.len())
        {
            let (place, found) = (self.place(first.line), &first.quoted);
            return Err(refusal!(
                "{place}: the time {found} has lost digits, as happens when a spreadsheet saves a \
                 long number; use the original file, or name another time column with ",
                Mention::named("columns")
            ));
        }
        let first_unit = Unit::of(self.micros.first().copied().unwrap_or(0));
        let is_alike =
            |(count, kind): (&i64, &Kind)| *kind == Kind::Epoch && Unit::of(*count) == first_unit;
        if self.micros.iter().zip(&self.kinds).all(is_alike) {
            self.micros.iter_mut().for_each(|count| *count = first_unit.micros(*count));
            return Ok(vec![first_unit]);
        }
        let rows = self.micros.iter_mut().zip(&self.kinds);
        let mut counts: Vec<_> =
            rows.filter_map(|(count, kind)| (*kind == Kind::Epoch).then_some(count)).collect();
        Ok(resolve_epochs(&mut counts))
    }

    fn finish(
        mut self,
        dates: Option<(Order, Century)>,
        units: &[Unit],
        lines: &[u32],
        options: &ReadOptions,
    ) -> Result<Times> {
        let mut format = self.first.as_ref().map(|first| first.quoted.clone()).unwrap_or_default();
        if let Some((order, century)) = dates.filter(|_| !self.open.is_empty()) {
            add_dates(&mut self.micros, &self.open, order, century);
            format = format!("{}, as in {format}", order.name());
            if self.has_typed && backward_steps(&self.micros) > 0 {
                return Err(input!(
                    "{}: some dates are text and some are not, and they are out of order, as when \
                     a spreadsheet swaps the days and months that it can; use the original file",
                    self.place(lines[self.open[0].row as usize]),
                ));
            }
        } else if !units.is_empty() {
            let names: Vec<_> = units.iter().map(|unit| unit.name()).collect();
            format = format!("{} since 1970, as in {format}", names.join(" and "));
        } else {
            format =
                if self.has_typed { "stored as times".into() } else { format!("as in {format}") };
        }
        if let Some(row) = self.micros.iter().position(|time| !TIME_RANGE.contains(time)) {
            let place = self.place(lines[row]);
            return Err(refusal!(
                "{place}: the time is outside the calendar; check ",
                Mention::named("date_format")
            ));
        }

        let is_wall_clock = self.kinds.contains(&Kind::Wall);
        let zone = match self.zone(options)?.filter(|_| is_wall_clock) {
            Some(zone) => {
                if let Err(row) = zone.to_utc(&mut self.micros, |row| self.kinds[row] == Kind::Wall)
                {
                    let (place, time) = (self.place(lines[row]), format_time(self.micros[row]));
                    let time = time.trim_end_matches('Z');
                    return Err(refusal!(
                        "{place}: the clocks skipped {time} in {zone}; check ",
                        Mention::named("timezone"),
                        ", which also takes a fixed offset such as +02:00"
                    ));
                }
                zone.to_string()
            }
            None if is_wall_clock => "none in the file, so UTC".into(),
            None => "given by the file".into(),
        };
        Ok(Times { micros: self.micros, format, zone, is_wall_clock })
    }

    /// The zone of the wall-clock times: the one that the cells name in full, or else the user's.
    fn zone(&self, options: &ReadOptions) -> Result<Option<Timezone>> {
        let Some((example, name)) = self.zones.last() else { return Ok(options.timezone.clone()) };
        let name = String::from_utf8_lossy(name);
        if name.contains('/') && self.zones.len() > 1 {
            let place = self.place(example.line);
            return Err(input!("{place}: the zone changes to {}; use one zone", quote(&name)));
        }
        let named = name.parse().ok().filter(|_| name.contains('/'));
        named.or(options.timezone.clone()).map(Some).ok_or_else(|| {
            let (place, name) = (self.place(example.line), quote(&name));
            refusal!(
                "{place}: {name} does not tell which zone is meant; name it with ",
                Mention::named("timezone"),
                ", as in ",
                Mention::example("timezone", "America/Chicago")
            )
        })
    }
}
