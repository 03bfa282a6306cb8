//! The time column. What one cell cannot tell (the order of a date's parts, an epoch's unit, which
//! of a repeated hour) is kept open until every row is read.

mod date;
mod dates;
mod format;
mod numeric;
mod order;
mod settle;
mod stamp;
mod words;
mod zone;

pub use format::DateFormat;
pub use numeric::{Count, Style, micros_of_days};
pub use order::rises_and_falls;
pub use settle::{Times, settle};
pub use stamp::{Clock, Stamp, Zone};
pub use zone::Timezone;

use self::date::{Civil, Date};
use self::numeric::Unit;
use super::Stamps;
use super::cell::{Cell, Row};
use super::layout::{Layout, Stated};
use super::numbers::Example;
use crate::time::{DAY, SECOND, TIME_RANGE};

/// What may follow a year in columns of its own.
pub const PARTS: [&str; 5] = ["month", "day", "hour", "minute", "second"];

/// Where a table keeps its times.
#[derive(Debug, Clone, Copy)]
pub struct TimeLayout {
    pub date: usize,
    /// For bare numbers in the date column.
    pub style: Style,
    pub clock: Option<ClockLayout>,
    /// The columns of [`PARTS`], where the date column holds only the year.
    pub parts: [Option<usize>; 5],
}

/// A column that holds the time of day.
#[derive(Debug, Clone, Copy)]
pub struct ClockLayout {
    pub column: usize,
    /// How many digits its bare numbers have in full: 930 is 0930 or 000930.
    pub digits: u32,
}

impl ClockLayout {
    pub fn read<'a>(&self, cell: Cell<'a>) -> Option<Clock<'a>> {
        let micros = match (cell, Count::of(cell)) {
            (Cell::Clock(micros), _) => micros,
            // A spreadsheet keeps a time of day as a time on its first date, in 1899.
            (Cell::Time { micros, .. }, _) if micros < -25_000 * DAY => micros.rem_euclid(DAY),
            (_, Some(count)) if count.fraction == 0.0 && self.digits > 0 => {
                numeric::clock_of_digits(count.whole, self.digits)?
            }
            (Cell::Text(text @ [b'0', b'0', b'.', ..]), _) => return Clock::parse(text),
            (_, Some(count)) if count.whole == 0 && self.digits == 0 => {
                micros_of_days(0, count.fraction)?
            }
            (Cell::Text(text), _) => return Clock::parse(text),
            _ => return None,
        };
        (0..=DAY).contains(&micros).then_some(Clock { micros, zone: Zone::Unstated })
    }
}

/// One row's time, as far as the row alone can tell.
#[derive(Debug, Clone, Copy)]
pub enum Moment<'a> {
    Stamp(Stamp<'a>),
    /// Counted from 1970 in a unit that is not yet known.
    Epoch(i64),
}

impl TimeLayout {
    pub fn new(date: usize, style: Style) -> Self {
        Self { date, style, clock: None, parts: [None; 5] }
    }

    /// Each column that it reads, with its part.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let clock = self.clock.map(|clock| clock.column);
        let all = [("time", Some(self.date)), ("clock", clock)]
            .into_iter()
            .chain(PARTS.into_iter().zip(self.parts));
        all.filter_map(|(part, column)| Some((part, column?)))
    }

    fn of_parts(&self, year: Count, row: &impl Row) -> Option<i64> {
        let part = |at: usize, absent: u32| match self.parts[at] {
            Some(column) => {
                u32::try_from(Count::of(row.cell(column))?.whole).ok().filter(|&part| part < 60)
            }
            None => Some(absent),
        };
        let year = u32::try_from(year.whole).ok().filter(|&year| year >= 1000)?;
        let midnight = Civil::new(year, part(0, 1)?, part(1, 1)?)?.midnight()?;
        let seconds = i64::from((part(2, 0)? * 60 + part(3, 0)?) * 60 + part(4, 0)?);
        (seconds * SECOND <= DAY).then_some(midnight + seconds * SECOND)
    }

    #[inline]
    pub fn read<'a>(&self, row: &'a impl Row, format: &DateFormat) -> Option<Moment<'a>> {
        let cell = row.cell(self.date);
        let known = |micros, zone| {
            let clock = Clock { micros: 0, zone };
            TIME_RANGE.contains(&micros).then_some(Stamp { date: Date::Known(micros), clock })
        };
        let mut stamp = match (cell, Count::of(cell).filter(|_| format.pattern.is_none())) {
            (Cell::Time { micros, utc: true }, _) => known(micros, Zone::Offset(0))?,
            (Cell::Time { micros, utc: false }, _) => known(micros, Zone::Unstated)?,
            (_, Some(count)) => match self.style {
                Style::Epoch(None) if count.fraction == 0.0 && self.clock.is_none() => {
                    return Some(Moment::Epoch(count.whole));
                }
                Style::Epoch(unit) => {
                    let micros = unit.unwrap_or(Unit::of(count.whole)).exact_micros(count);
                    known(micros, Zone::Offset(0))?
                }
                Style::Calendar => count.calendar()?,
                Style::Years => known(self.of_parts(count, row)?, Zone::Unstated)?,
                style => known(style.wall_time(count)?, Zone::Unstated)?,
            },
            (Cell::Text(text), None) => format.parse(text)?,
            (Cell::Integer(_) | Cell::Float(_), None) => {
                let Stamp { date, clock } = format.parse(cell.text().as_bytes())?.without_zone();
                Stamp { date, clock }
            }
            _ => return None,
        };
        if let Some(layout) = self.clock {
            let clock = layout.read(row.cell(layout.column))?;
            if clock.zone != Zone::Unstated {
                stamp.clock.zone = clock.zone;
            }
            stamp.clock.micros = clock.micros;
        }
        Some(Moment::Stamp(stamp))
    }
}

impl Stamp<'_> {
    fn without_zone(self) -> Stamp<'static> {
        Stamp { date: self.date, clock: Clock { micros: self.clock.micros, zone: Zone::Unstated } }
    }

    /// Whether it names a day and no time in it.
    pub fn is_midnight(&self) -> bool {
        self.clock.micros == 0 && !matches!(self.date, Date::Known(micros) if micros % DAY != 0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Utc,
    Wall,
    Epoch,
}

#[derive(Debug)]
struct OpenDate {
    row: u32,
    readings: [Option<Civil>; 3],
}

/// The times of one file, as read so far.
#[derive(Debug, Default)]
pub struct TimeColumn {
    /// How messages name a line of this file, less its number.
    place: String,
    /// Without the date where that is open, and in the file's own unit for an epoch.
    pub micros: Vec<i64>,
    kinds: Vec<Kind>,
    /// Each row at which the written offset from UTC changes, with the new one. It starts at 0.
    offsets: Vec<(u32, i64)>,
    stated: Stated,
    stamps: Stamps,
    open: Vec<OpenDate>,
    /// For each order, the first date that it cannot read.
    misfits: [Option<Example>; 3],
    /// The first date whose readings differ.
    first_unclear: Option<(Example, [Option<Civil>; 3])>,
    names_months: bool,
    /// The first two zones that the cells name.
    zones: Vec<(Example, Vec<u8>)>,
    first: Option<Example>,
    /// Epochs in a spreadsheet's shortened form.
    shortened: usize,
    /// Whether any date is typed as one, and not text.
    has_typed: bool,
}

impl TimeColumn {
    pub fn new(place: String, layout: &Layout) -> Self {
        Self { place, stated: layout.zone.clone(), stamps: layout.stamps, ..Self::default() }
    }

    /// Takes the times, and leaves what names a line.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { place: self.place.clone(), ..Self::default() })
    }

    pub fn place(&self, line: u32) -> String {
        format!("{} {line}", self.place)
    }

    /// `cell` is the one that holds the date.
    #[inline]
    pub fn push(&mut self, line: u32, cell: Cell<'_>, moment: Moment<'_>) {
        let example = || Example { line, quoted: cell.quoted() };
        self.first.get_or_insert_with(example);
        self.has_typed |= matches!(cell, Cell::Time { .. });
        if let Cell::Text([_, b'.' | b',' | b'e' | b'E', ..]) = cell {
            self.shortened += usize::from(Count::of(cell).is_some_and(|count| count.is_short));
        }
        let (kind, micros, offset) = match moment {
            Moment::Epoch(count) => (Kind::Epoch, count, 0),
            Moment::Stamp(Stamp { date, clock }) => {
                let midnight = match date {
                    Date::Known(midnight) => midnight,
                    Date::Open(readings) => {
                        self.keep_open(readings, cell, example);
                        0
                    }
                };
                if let Zone::Named(name) = clock.zone
                    && self.zones.len() < 2
                    && self.zones.iter().all(|(_, known)| known != name)
                {
                    self.zones.push((example(), name.into()));
                }
                match clock.zone {
                    Zone::Offset(offset) => (Kind::Utc, midnight + clock.micros - offset, offset),
                    _ => (Kind::Wall, midnight + clock.micros, 0),
                }
            }
        };
        if offset != self.offsets.last().map_or(0, |&(_, last)| last) {
            self.offsets.push((self.micros.len() as u32, offset));
        }
        self.kinds.push(kind);
        self.micros.push(micros);
    }

    /// The offset from UTC that a row was written with.
    fn offset(&self, row: usize) -> i64 {
        let changes = self.offsets.partition_point(|&(from, _)| from as usize <= row);
        self.offsets[..changes].last().map_or(0, |&(_, offset)| offset)
    }

    fn keep_open(
        &mut self,
        readings: [Option<Civil>; 3],
        cell: Cell<'_>,
        example: impl Fn() -> Example,
    ) {
        if self.open.is_empty() {
            self.names_months = cell.text().chars().take(6).any(char::is_alphabetic);
        }
        for (misfit, reading) in self.misfits.iter_mut().zip(readings) {
            if reading.is_none() {
                misfit.get_or_insert_with(&example);
            }
        }
        if self.first_unclear.is_none() {
            let mut dates = readings.iter().flatten();
            if dates.next().is_some_and(|first| dates.any(|other| other != first)) {
                self.first_unclear = Some((example(), readings));
            }
        }
        self.open.push(OpenDate { row: self.micros.len() as u32, readings });
    }
}
