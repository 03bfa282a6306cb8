//! The zone that a table gives in a heading, or in a column of its own.

use super::{Sniffer, is_listed, words};
use crate::Timezone;
use crate::read::cell::Cell;

/// What a table says of the zone of its times, beside the times themselves.
#[derive(Debug, Clone, Default)]
pub enum Stated {
    #[default]
    Nothing,
    Zone(Timezone),
    /// A heading that seems to name a zone, and does not tell which.
    Unclear(String),
}

impl Sniffer<'_> {
    /// `columns` are those of the time.
    pub(super) fn stated_zone(&self, mut columns: impl Iterator<Item = usize>) -> Stated {
        let of_heading = columns.find_map(|column| {
            let name = &self.names[column];
            Some(stated(name, zone_in(name)?))
        });
        let of_column = || {
            let is_zone = |name: &String| is_listed("timezone tz zone", &words(name).concat());
            let column = self.names.iter().position(is_zone)?;
            let mut cells = self.body.filled(column).map(Cell::text);
            let first = cells.next()?;
            let is_steady = cells.all(|cell| cell == first);
            Some(stated(&self.names[column], if is_steady { &first } else { "" }))
        };
        of_heading.or_else(of_column).unwrap_or_default()
    }
}

fn stated(heading: &str, zone: &str) -> Stated {
    Timezone::of_label(zone).map_or_else(|| Stated::Unclear(heading.into()), Stated::Zone)
}

/// The zone in `Time (EET)`, `Time (UTC+2)`, `Gmt time` or `Date America/Chicago`.
fn zone_in(name: &str) -> Option<&str> {
    let lower = name.to_ascii_lowercase();
    let is_edge = |letter: char| "()[],".contains(letter);
    let parts = || name.split(|letter: char| is_edge(letter) || letter.is_whitespace());
    let is_place = |part: &&str| {
        let area = part.split_once('/').map(|(area, _)| area.to_ascii_lowercase());
        let areas = "africa america asia atlantic australia etc europe indian pacific us";
        area.is_some_and(|area| is_listed(areas, &area))
    };
    let utc = || {
        let rest = &name[lower.find("utc").or(lower.find("gmt"))?..];
        let has_offset = rest[3..].trim_start().starts_with(['+', '-']);
        Some(if has_offset { rest.split(is_edge).next()?.trim() } else { "UTC" })
    };
    let offset = || parts().find(|part| matches!(part.as_bytes(), [b'+' | b'-', b'0'..=b'9', ..]));
    let is_label = |word: &&str| {
        let is_capitals = word.bytes().all(|letter| letter.is_ascii_uppercase());
        let looks_short = (2..=4).contains(&word.len()) && word.ends_with('T') && is_capitals;
        // In a heading of capitals, or a name in code, only a known abbreviation stands out.
        let is_set_off = name.contains(['(', '[']) || name.contains(char::is_lowercase);
        (looks_short && is_set_off && !is_listed("DT AT LAST TEXT INT", word))
            || Timezone::is_label(word)
    };
    let label = || {
        let mut all = name.split(|letter: char| !letter.is_ascii_alphabetic());
        all.find(is_label).filter(|label| label.len() < name.trim().len())
    };
    let city = || name.split(is_edge).skip(1).find(|part| Timezone::of_city(part).is_some());
    parts().find(is_place).or_else(utc).or_else(offset).or_else(label).or_else(city)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_give_their_zones() {
        for (name, expected) in [
            ("Time (EET)", Some("EET")),
            ("Time (UTC +2)", Some("UTC +2")),
            ("Time (+05:30)", Some("+05:30")),
            ("Gmt time", Some("UTC")),
            ("timestamp_utc", Some("UTC")),
            ("time_et", Some("et")),
            ("Date America/Port-au-Prince", Some("America/Port-au-Prince")),
            ("Date/Time (Eastern)", Some("Eastern")),
            ("Time (XYZT)", Some("XYZT")),
            ("Time (New York)", Some("New York")),
            ("Time (ms)", None),
            ("Date/Time", None),
            ("Local time", None),
            ("TRADE_DT", None),
            ("<TIME>", None),
        ] {
            assert_eq!(zone_in(name), expected, "{name}");
        }
    }
}
