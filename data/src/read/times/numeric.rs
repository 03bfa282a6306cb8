//! Times that are written as bare numbers: epochs, spreadsheet serials and run-together digits.

use super::date::{Civil, Date};
use super::stamp::Stamp;
use crate::read::cell::Cell;
use crate::time::{DAY, HOUR, MINUTE, SECOND};

/// The spreadsheet serial of 1970-01-01.
const SERIAL_OF_1970: i64 = 25_569;
/// March 1973 in seconds. Smaller numbers are taken for something other than an epoch.
const SMALLEST_EPOCH: i64 = 100_000_000;

/// A number that may be a time, with its digits kept exactly.
#[derive(Debug, Clone, Copy)]
pub struct Count {
    pub whole: i64,
    pub fraction: f64,
    /// Written as a spreadsheet shortens it, `1.70407E+12`, so perhaps with digits lost.
    pub is_short: bool,
}

impl Count {
    #[inline]
    pub fn of(cell: Cell<'_>) -> Option<Self> {
        let exact = |whole| Self { whole, fraction: 0.0, is_short: false };
        match cell {
            Cell::Integer(whole) => Some(exact(whole)),
            Cell::Float(float) => Self::of_float(float),
            Cell::Text(text) | Cell::Literal(text) => {
                let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
                if digits == text.len() && digits <= 18 {
                    let add = |sum, digit: &u8| sum * 10 + i64::from(digit - b'0');
                    return Some(exact(text.iter().fold(0, add)));
                }
                // A quick way out for dates, which are most of the rest.
                if let [b'-' | b'/' | b':' | b' ', ..] | [b'.', _, _, b'.', ..] = text[digits..]
                    && digits > 0
                {
                    return None;
                }
                let text = str::from_utf8(text).ok()?;
                text.parse().ok().map(exact).or_else(|| Self::of_decimal(text))
            }
            _ => None,
        }
    }

    fn of_decimal(text: &str) -> Option<Self> {
        let float = match text.parse() {
            Ok(float) => float,
            Err(_) if text.len() > 6 && text.contains(',') => {
                let is_grouped = text.matches(',').count() > 1;
                text.replace(',', if is_grouped { "" } else { "." }).parse().ok()?
            }
            Err(_) => return None,
        };
        let is_short = text.find(['e', 'E']).is_some_and(|at| at <= "1.70407".len());
        Some(Self { is_short, ..Self::of_float(float)? })
    }

    fn of_float(float: f64) -> Option<Self> {
        let whole = float.floor();
        (float.abs() < 9e18).then_some(Self {
            whole: whole as i64,
            fraction: float - whole,
            is_short: false,
        })
    }

    /// The calendar time that the digits spell, such as 202401020930.
    pub fn calendar(self) -> Option<Stamp<'static>> {
        let digits = self.whole.checked_ilog10().filter(|_| self.fraction == 0.0)? + 1;
        let (scale, to_millis) = match digits {
            ..=8 => (1, 0),
            10 => (100, 10_000_000),
            12 => (10_000, 100_000),
            14 => (1_000_000, 1_000),
            17 => (1_000_000_000, 1),
            _ => return None,
        };
        let (day, clock) = (self.whole / scale, self.whole % scale * to_millis);
        let date = Date::of_digits(day as u32, (digits as usize).clamp(6, 8))?;
        let micros = clock_of_digits(clock, 9)?;
        (digits <= 8 || matches!(date, Date::Known(_)))
            .then_some(Stamp { date, clock: super::stamp::Clock { micros, ..Default::default() } })
    }
}

/// `width` digits as HH, HHMM, HHMMSS or HHMMSSmmm.
pub fn clock_of_digits(value: i64, width: u32) -> Option<i64> {
    let value = value.checked_mul(10_i64.pow(9 - width))?;
    let (hour, minute, millis) = (value / 10_000_000, value / 100_000 % 100, value % 100_000);
    let micros = hour.checked_mul(HOUR)? + minute * MINUTE + millis * 1_000;
    (value >= 0 && minute < 60 && millis < 60_000 && micros <= DAY).then_some(micros)
}

/// Days as microseconds. A serial cannot hold a time exactly, and is often saved with few
/// places, so one within half a second of a minute is that minute.
pub fn micros_of_days(whole: i64, fraction: f64) -> Option<i64> {
    let millis = (fraction * (DAY / 1_000) as f64).round() as i64 * 1_000;
    let minute = (millis + MINUTE / 2) / MINUTE * MINUTE;
    let clock = if (millis - minute).abs() < SECOND / 2 { minute } else { millis };
    whole.checked_mul(DAY)?.checked_add(clock)
}

/// The unit of a time counted from 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Seconds,
    Milliseconds,
    Microseconds,
    Nanoseconds,
}

impl Unit {
    const ALL: [Self; 4] =
        [Self::Seconds, Self::Milliseconds, Self::Microseconds, Self::Nanoseconds];

    /// The only unit that puts a count between 1973 and the year 5138.
    pub fn of(count: i64) -> Self {
        match count.unsigned_abs() {
            ..100_000_000_000 => Self::Seconds,
            100_000_000_000..100_000_000_000_000 => Self::Milliseconds,
            100_000_000_000_000..100_000_000_000_000_000 => Self::Microseconds,
            _ => Self::Nanoseconds,
        }
    }

    /// The unit that puts a count nearest to a neighbouring time.
    pub fn nearest(count: i64, neighbour: i64) -> Self {
        let distance = |unit: &Self| unit.micros(count).abs_diff(neighbour);
        Self::ALL.into_iter().min_by_key(distance).unwrap_or(Self::Seconds)
    }

    pub fn micros(self, count: i64) -> i64 {
        match self {
            Self::Seconds => count.saturating_mul(SECOND),
            Self::Milliseconds => count.saturating_mul(1_000),
            Self::Microseconds => count,
            Self::Nanoseconds => count.div_euclid(1_000),
        }
    }

    pub fn exact_micros(self, count: Count) -> i64 {
        let fraction = (count.fraction * self.micros(1) as f64).round() as i64;
        self.micros(count.whole).saturating_add(fraction)
    }

    pub fn name(self) -> &'static str {
        ["seconds", "milliseconds", "microseconds", "nanoseconds"][self as usize]
    }
}

/// What the bare numbers of a time column stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    /// With no unit, their size tells it.
    Epoch(Option<Unit>),
    /// 20240102, 240102 or 202401020930.
    Calendar,
    /// 202401.
    Months,
    Years,
    /// Days since 1899-12-30.
    Serial,
    /// Days since 1970.
    Days,
}

impl Style {
    /// The style that a sample of a column shows, if its numbers look like times at all.
    pub fn of(counts: &[Count]) -> Option<Self> {
        // A stray cell should get its own message, and not change how the rest are read.
        let mostly = |test: &dyn Fn(&Count) -> bool| {
            10 * counts.iter().filter(|count| test(count)).count() > 8 * counts.len()
        };
        let is_month = |count: &Count| {
            (190_001..210_000).contains(&count.whole) && (1..=12).contains(&(count.whole % 100))
        };
        let is_round = |count: &Count| count.whole % 86_400 == 0;
        if mostly(&|count| (SERIAL_OF_1970..73_051).contains(&count.whole)) {
            Some(Self::Serial)
        } else if counts.iter().all(is_month) && crosses_a_year(counts) {
            Some(Self::Months)
        } else if mostly(&|count| count.whole >= 10_000 && count.calendar().is_some())
            && !counts.iter().all(is_round)
        {
            Some(Self::Calendar)
        } else if mostly(&|count| (1800..2200).contains(&count.whole) && count.fraction == 0.0) {
            Some(Self::Years)
        } else {
            let is_large = |count: &Count| count.whole.unsigned_abs() >= SMALLEST_EPOCH as u64;
            (2 * counts.iter().filter(|count| is_large(count)).count() > counts.len())
                .then_some(Self::Epoch(None))
        }
    }

    /// The wall-clock time for the styles that count days or months.
    pub fn wall_time(self, count: Count) -> Option<i64> {
        let month = |year: i64, month: i64| {
            Civil::new(u32::try_from(year).ok().filter(|&year| year >= 1000)?, month as u32, 1)?
                .midnight()
        };
        match self {
            Self::Months => month(count.whole / 100, count.whole % 100),
            Self::Serial => {
                micros_of_days(count.whole.checked_sub(SERIAL_OF_1970)?, count.fraction)
            }
            Self::Days => micros_of_days(count.whole, count.fraction),
            Self::Epoch(_) | Self::Calendar | Self::Years => None,
        }
    }
}

/// 200101 to 200112 could be days of January 2020, but not once they run on to 200201.
fn crosses_a_year(months: &[Count]) -> bool {
    let years = || months.iter().map(|count| count.whole / 100);
    years().min() != years().max()
}

/// Turns epoch counts into microseconds, and returns the units met.
///
/// A unit can change part-way, as Binance's did, and counts near 1970 are small in every unit.
/// So the largest count fixes its own unit, and each other takes the one nearest its neighbour.
pub fn resolve_epochs(counts: &mut [&mut i64]) -> Vec<Unit> {
    let largest = (0..counts.len()).max_by_key(|&at| counts[at].unsigned_abs()).unwrap_or(0);
    let Some(anchor) = counts.get(largest).map(|count| Unit::of(**count).micros(**count)) else {
        return Vec::new();
    };
    let mut units = Vec::new();
    let (before, after) = counts.split_at_mut(largest);
    let mut walk = |counts: &mut dyn Iterator<Item = &mut &mut i64>| {
        let mut neighbour = anchor;
        for count in counts {
            let unit = Unit::nearest(**count, neighbour);
            if **count != 0 && !units.contains(&unit) {
                units.push(unit);
            }
            neighbour = unit.micros(**count);
            **count = neighbour;
        }
    };
    walk(&mut before.iter_mut().rev());
    walk(&mut after.iter_mut());
    units
}
