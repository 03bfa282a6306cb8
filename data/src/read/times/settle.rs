//! From what the cells said to times in UTC.

use super::date::Order;
use super::dates::settle_dates;
use super::numeric::{Unit, resolve_epochs};
use super::order::{self, Century, add_dates, backward_steps};
use super::{Kind, TimeColumn, Timezone};
use crate::error::{input, refusal};
use crate::read::layout::Stated;
use crate::read::report::Remarks;
use crate::read::{ReadOptions, Stamps};
use crate::text::quote;
use crate::time::{DAY, TIME_RANGE};
use crate::{Error, Mention, Result, format_time, message};

/// One file's times in UTC, and how they were read.
pub struct Times {
    pub micros: Vec<i64>,
    pub format: String,
    pub zone: String,
    /// Whether any were on a wall clock, and so open to `--timezone`.
    pub is_wall_clock: bool,
}

/// Settles the times of all files together, and finds the zone of their own clock. `lines` has each
/// file's line numbers.
pub fn settle(
    mut files: Vec<TimeColumn>,
    lines: &[&[u32]],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<(Vec<Times>, Option<Timezone>)> {
    let units: Vec<_> = files.iter_mut().map(TimeColumn::settle_epochs).collect::<Result<_>>()?;
    let borrowed: Vec<&TimeColumn> = files.iter().collect();
    let mut dates = None;
    if files.iter().any(|file| !file.open.is_empty()) {
        let order = order::settle(&borrowed, options.date_format.as_ref().and_then(|it| it.order))?;
        dates = Some((order, Century::of(&borrowed, order)));
    }
    let each = files.iter_mut().zip(lines).zip(units);
    let formats = each.map(|((file, lines), units)| file.complete(dates, &units, lines));
    let formats: Vec<_> = formats.collect::<Result<_>>()?;

    if let Some(dates) = settle_dates(&files, options, remarks)? {
        let zone = "none, since the bars are dates";
        let times =
            |(micros, format)| Times { micros, format, zone: zone.into(), is_wall_clock: false };
        let clock = own_zone(&files, options, &mut Remarks::default()).ok().flatten();
        return Ok((dates.into_iter().zip(formats).map(times).collect(), clock));
    }
    let clock = own_zone(&files, options, remarks)?;
    let each = files.into_iter().zip(lines).zip(formats);
    let times = each.map(|((file, lines), format)| file.into_utc(format, lines, options));
    Ok((times.collect::<Result<_>>()?, clock))
}

/// The zone that the files name, or else one that has the offsets that they give. None if any has
/// wall-clock times in no known zone.
fn own_zone(
    files: &[TimeColumn],
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Timezone>> {
    let mut named = None;
    for file in files {
        let zone = match &file.stated {
            _ if file.kinds.contains(&Kind::Wall) => file.zone(options)?,
            Stated::Zone(zone) => Some(zone.clone()),
            _ => continue,
        };
        let Some(zone) = zone else { return Ok(None) };
        named.get_or_insert(zone);
    }
    if let Some(zone) = options.timezone.clone().or(named) {
        return Ok(Some(zone));
    }
    if files.iter().all(|file| file.offsets.is_empty()) {
        return Ok(Some(Timezone::utc()));
    }
    // One sample for each day and offset.
    let mut samples: Vec<(i64, i64)> = Vec::new();
    for file in files {
        for (row, &time) in file.micros.iter().enumerate() {
            let offset = file.offset(row);
            if samples.last().is_none_or(|&(at, by)| by != offset || at / DAY != time / DAY) {
                samples.push((time, offset));
            }
        }
    }
    Ok(Timezone::fitting(&samples).or_else(|| {
        remarks.warn(message!(
            "the offsets of the times fit no one zone, so days and hours are UTC's; choose a zone \
             with ",
            Mention::named("timezone")
        ));
        Some(Timezone::utc())
    }))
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

    /// Adds the dates that were left open, and says how the times are written.
    fn complete(
        &mut self,
        dates: Option<(Order, Century)>,
        units: &[Unit],
        lines: &[u32],
    ) -> Result<String> {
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
        Ok(format)
    }

    fn into_utc(mut self, format: String, lines: &[u32], options: &ReadOptions) -> Result<Times> {
        let is_wall_clock = self.kinds.contains(&Kind::Wall);
        let are_ends = options.stamps.unwrap_or(self.stamps) == Stamps::End;
        let zone = match if is_wall_clock { self.zone(options)? } else { None } {
            Some(zone) => {
                if let Err(row) =
                    zone.to_utc(&mut self.micros, are_ends, |row| self.kinds[row] == Kind::Wall)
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
            None if is_wall_clock => {
                "none in the file, so shown as written, and UTC in files".into()
            }
            None => "given by the file".into(),
        };
        Ok(Times { micros: self.micros, format, zone, is_wall_clock })
    }

    /// The zone of the wall-clock times: the one that the cells name in full, or else the user's, or
    /// else the heading's. A heading that says UTC is as sure as a `Z` on each time.
    fn zone(&self, options: &ReadOptions) -> Result<Option<Timezone>> {
        let Some((example, name)) = self.zones.last() else {
            return match (&self.stated, &options.timezone) {
                (Stated::Zone(zone), given) if zone.is_utc() || given.is_none() => {
                    Ok(Some(zone.clone()))
                }
                (Stated::Unclear(heading), None) => Err(unclear_zone(heading)),
                (_, given) => Ok(given.clone()),
            };
        };
        let name = String::from_utf8_lossy(name);
        if name.contains('/') && self.zones.len() > 1 {
            let place = self.place(example.line);
            return Err(input!("{place}: the zone changes to {}; use one zone", quote(&name)));
        }
        let named = name.parse().ok().filter(|_| name.contains('/'));
        let zone = named.or(options.timezone.clone());
        zone.map(Some).ok_or_else(|| unclear_zone(&name).at(self.place(example.line)))
    }
}

fn unclear_zone(name: &str) -> Error {
    refusal!(
        quote(name),
        " does not tell which zone is meant; name it with ",
        Mention::named("timezone"),
        ", as in ",
        Mention::example("timezone", "America/Chicago")
    )
}
