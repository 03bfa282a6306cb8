//! The periods of pandas, which are stored as counts from 1970 in a unit that the column names.

use arrow_schema::Field;
use jiff::civil::Date;

use crate::read::cell::Cell;
use crate::time::{DAY, HOUR, MINUTE, SECOND, midnight};

#[derive(Clone, Copy)]
pub enum Period {
    /// Its length and the start of number 0, in microseconds.
    Fixed(i64, i64),
    /// The same in months.
    Months(i64, i64),
    Weekdays,
    Nanoseconds,
}

impl Period {
    pub fn of(field: &Field) -> Option<Self> {
        field.extension_type_name().filter(|&name| name == "pandas.period")?;
        let metadata: serde_json::Value =
            serde_json::from_str(field.extension_type_metadata()?).ok()?;
        // `5min` counts in minutes. `W-FRI` and `Q-MAR` name the end of a week and of a year.
        let unit =
            metadata["freq"].as_str()?.trim_start_matches(|mark: char| mark.is_ascii_digit());
        let (unit, end) = unit.split_once('-').unwrap_or((unit, ""));
        let place = |names: &str| names.split(' ').position(|name| name == end).map(|at| at as i64);
        let month =
            place("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC").map_or(0, |at| at - 11);
        let day = place("SUN MON TUE WED THU FRI SAT").unwrap_or(0) - 10;
        Some(match unit {
            "Y" | "A" => Self::Months(12, month),
            "Q" => Self::Months(3, month),
            "M" => Self::Months(1, 0),
            "W" => Self::Fixed(7 * DAY, day * DAY),
            "B" => Self::Weekdays,
            "D" => Self::Fixed(DAY, 0),
            "h" | "H" => Self::Fixed(HOUR, 0),
            "min" | "T" => Self::Fixed(MINUTE, 0),
            "s" | "S" => Self::Fixed(SECOND, 0),
            "ms" | "L" => Self::Fixed(1_000, 0),
            "us" | "U" => Self::Fixed(1, 0),
            "ns" | "N" => Self::Nanoseconds,
            _ => return None,
        })
    }

    /// The start of the period that a cell counts.
    pub fn start(self, cell: Cell<'_>) -> Cell<'_> {
        let Cell::Integer(count) = cell else { return cell };
        self.micros(count).map_or(cell, |micros| Cell::Time { micros, utc: false })
    }

    fn micros(self, count: i64) -> Option<i64> {
        match self {
            Self::Fixed(length, first) => count.checked_mul(length)?.checked_add(first),
            Self::Months(length, first) => {
                let months = count.checked_mul(length)?.checked_add(first)?;
                let year = (1970 + months.div_euclid(12)).try_into().ok()?;
                Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok().map(midnight)
            }
            Self::Weekdays => {
                // 1970 began on a Thursday.
                let since_monday = count.checked_add(3)?;
                let weekends = since_monday.div_euclid(5);
                count.checked_add(2 * weekends)?.checked_mul(DAY)
            }
            Self::Nanoseconds => Some(count.div_euclid(1_000)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_period_starts_where_pandas_says() {
        let starts = "D 1970-01-03,B 1970-01-05,W-SUN 1970-01-05,W-FRI 1970-01-10,M 1970-03-01,\
            Q-DEC 1970-07-01,Q-MAR 1969-10-01,Y-DEC 1972-01-01,Y-JUN 1971-07-01,5min 1970-01-01T00:02";
        for (unit, start) in starts.split(',').filter_map(|pair| pair.split_once(' ')) {
            let metadata = [
                ("name", "pandas.period".into()),
                ("metadata", format!(r#"{{"freq": "{unit}"}}"#)),
            ];
            let metadata = metadata.map(|(key, value)| (format!("ARROW:extension:{key}"), value));
            let field = Field::new("date", arrow_schema::DataType::Int64, true)
                .with_metadata(std::collections::HashMap::from(metadata));
            assert_eq!(
                Period::of(&field).unwrap().micros(2),
                crate::parse_time(start).ok(),
                "{unit}"
            );
        }
    }
}
