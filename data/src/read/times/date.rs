//! The three parts of a date, and the days that they could mean.

use crate::time::midnight;

/// An order in which a date's parts are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "the usual names of the orders")]
pub enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::DayFirst, Self::MonthFirst, Self::YearFirst];

    pub fn name(self) -> &'static str {
        ["day first", "month first", "year first"][self as usize]
    }

    /// As `--date-format` takes it.
    pub fn flag(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

/// A valid date. A year below 100 still lacks its century.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Civil {
    pub year: u16,
    pub month: std::num::NonZeroU8,
    pub day: u8,
}

impl Civil {
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return None,
        };
        let month = std::num::NonZeroU8::new(month as u8)?;
        ((1..=days).contains(&day) && year < 9999).then_some(Self {
            year: year as u16,
            month,
            day: day as u8,
        })
    }

    /// Its midnight, in microseconds since 1970.
    pub fn midnight(self) -> Option<i64> {
        let date = jiff::civil::Date::new(self.year as i16, self.month.get() as i8, self.day as i8);
        date.ok().map(midnight)
    }
}

/// A number or a month's name, as written.
#[derive(Debug, Clone, Copy, Default)]
pub struct Part {
    pub value: u32,
    /// 0 for a month's name.
    pub digits: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Date {
    /// Its midnight, in microseconds since 1970.
    Known(i64),
    /// What it means in each [`Order`], for the whole column to settle.
    Open([Option<Civil>; 3]),
}

impl Date {
    pub fn of(parts: [Part; 3]) -> Option<Self> {
        let [first, second, third] = parts;
        let civil = |year: Part, month: Part, day: Part| {
            let has_year = year.digits == 2 || (year.digits == 4 && year.value >= 1000);
            let fits = has_year && month.digits <= 2 && (1..=2).contains(&day.digits);
            fits.then(|| Civil::new(year.value, month.value, day.value))?
        };
        let readings =
            [civil(third, second, first), civil(third, first, second), civil(first, second, third)];
        let only = readings.into_iter().flatten().next()?;
        // A month's name or a leading full year leaves one reading, whatever the other rows do.
        let is_named = parts.iter().any(|part| part.digits == 0);
        if only.year >= 100 && (is_named || first.digits == 4) {
            return only.midnight().map(Self::Known);
        }
        Some(Self::Open(readings))
    }

    /// A month with its year: `2024-01`, `01/2024`, `Jan 2024`.
    pub fn of_month(first: Part, second: Part) -> Option<Self> {
        let (year, month) = if first.digits == 4 { (first, second) } else { (second, first) };
        (year.digits == 4).then(|| Self::of([year, month, Part { value: 1, digits: 1 }]))?
    }

    /// Six or eight digits with nothing between the parts.
    pub fn of_digits(value: u32, digits: usize) -> Option<Self> {
        let part = |value, digits| Part { value, digits };
        let pair = |shift: u32| part(value / shift % 100, 2);
        let is_likely = |year| (1800..2200).contains(&year);
        match digits {
            8 if is_likely(value / 10_000) && pair(100).value <= 12 => {
                Self::of([part(value / 10_000, 4), pair(100), pair(1)])
            }
            // A spreadsheet drops the leading zero of 01022024.
            7 | 8 if is_likely(value % 10_000) => {
                Self::of([pair(1_000_000), pair(10_000), part(value % 10_000, 4)])
            }
            6 => Self::of([pair(10_000), pair(100), pair(1)]),
            _ => None,
        }
    }
}
