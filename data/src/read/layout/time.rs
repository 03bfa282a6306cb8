//! Which columns hold the time.

use std::cmp::Reverse;

use super::{Content, Fit, Layout, Role, Sniffer, Stated, is_listed, words};
use crate::error::refusal;
use crate::read::cell::{Cell, Dialect, Row};
use crate::read::times::{
    ClockLayout, Count, DateFormat, Moment, PARTS, Style, TimeLayout, Zone, rises_and_falls,
};
use crate::text::quote;
use crate::{Mention, Result, Stamps, message};

/// Each is tried with every other column, so a very wide table needs a bound.
const MOST_CANDIDATES: usize = 16;

impl Sniffer<'_> {
    /// Of several, the bar's opening comes before its other times, a full time before a date,
    /// and a time that is surely UTC before one that may be local.
    pub(super) fn time(&self, layout: &mut Layout, dialect: &Dialect) {
        let found = if self.columns.settles(Role::Time) {
            self.chosen(Role::Time).map(|date| {
                let style = self.style(date).unwrap_or(Style::Epoch(None));
                self.with_clock(TimeLayout::new(date, style))
            })
        } else {
            let candidates = self.free().filter_map(|column| self.candidate(column));
            candidates.take(MOST_CANDIDATES).map(|time| self.with_clock(time)).min_by_key(|time| {
                let fit = self.fit(time.date, Role::Time);
                let tier = match fit {
                    Some(Fit::Loose) => 2,
                    Some(_) => 0,
                    None => 1,
                };
                let columns: Vec<_> = time.columns().map(|(_, column)| column).collect();
                (tier, Reverse(self.body.distinct(&columns)), fit, self.is_wall_clock(time))
            })
        };
        let Some(time) = found else { return };
        let stored = dialect.zones.get(time.date).cloned().flatten().map(Stated::Zone);
        layout.zone = stored.unwrap_or_else(|| self.stated_zone(time.columns().map(|(_, at)| at)));
        layout.time = found;
        let name = &self.names[time.date];
        let is_end =
            words(name).iter().any(|word| is_listed("close closing end closetime endtime", word));
        if is_end {
            layout.stamps = Stamps::End;
        }
        if self.fit(time.date, Role::Time) == Some(Fit::Loose) && self.options.stamps.is_none() {
            let end = if is_end { "closes" } else { "opens" };
            layout.notes.push(message!(
                "took ",
                quote(name),
                " as the time at which each bar {end}"
            ));
        }
    }

    /// Whether it gives times of day with no zone.
    fn is_wall_clock(&self, time: &TimeLayout) -> bool {
        let format = self.format();
        self.body.rows.iter().any(|row| match time.read(&row.cells, &format) {
            Some(Moment::Stamp(stamp)) => {
                stamp.clock.zone == Zone::Unstated && !stamp.is_midnight()
            }
            _ => false,
        })
    }

    fn format(&self) -> DateFormat {
        self.options.date_format.clone().unwrap_or_default()
    }

    fn counts(&self, column: usize) -> Vec<Count> {
        self.body.cells(column).filter_map(Count::of).collect()
    }

    fn style(&self, column: usize) -> Option<Style> {
        self.format().style.or_else(|| Style::of(&self.counts(column)))
    }

    fn candidate(&self, date: usize) -> Option<TimeLayout> {
        let fit = self.fit(date, Role::Time);
        let is_first_filled = self.body.contents[..date].iter().all(|&it| it == Content::Nothing);
        let style = match self.body.contents[date] {
            Content::Date => self.style(date).unwrap_or(Style::Epoch(None)),
            Content::Words if self.format().pattern.is_some() => Style::Calendar,
            Content::Number if fit.is_some_and(|fit| fit != Fit::Vague) => self.style(date)?,
            // With no name to vouch for them, numbers must look like times and run one way.
            Content::Number if fit.is_some() || self.meanings[date].is_none() => {
                let is_led = is_first_filled && self.options.interval.is_none();
                let style = if is_led { self.style(date) } else { Style::of(&self.counts(date)) }?;
                let is_unmistakable = matches!(style, Style::Epoch(_) | Style::Calendar);
                let is_placed = is_led || (is_unmistakable && (date < 3 || !self.has_header));
                let may_be_time = fit.is_some() || self.names[date].is_empty() || is_unmistakable;
                (is_placed && may_be_time && self.runs_one_way(date, style)).then_some(style)?
            }
            _ => return None,
        };
        let time = TimeLayout::new(date, style);
        let format = self.format();
        // A spreadsheet keeps a bare time of day as a time in 1899.
        let is_clock = self.body.filled(date).all(|cell| {
            matches!(cell, Cell::Time { .. })
                && ClockLayout { column: date, digits: 0 }.read(cell).is_some()
        });
        let is_read = self.body.rows.iter().any(|row| time.read(&row.cells, &format).is_some());
        (is_read && !is_clock).then_some(time)
    }

    fn runs_one_way(&self, column: usize, style: Style) -> bool {
        let counts: Vec<i64> = self.counts(column).iter().map(|count| count.whole).collect();
        let (rises, falls) = rises_and_falls(&counts);
        // Days or months may lead the digits of a date, and a few rows may be out of place.
        style == Style::Calendar || 4 * rises.min(falls) <= rises.max(falls) || counts.len() < 8
    }

    /// Adds the columns that complete a bare year or a bare date.
    fn with_clock(&self, mut time: TimeLayout) -> TimeLayout {
        if time.style == Style::Years {
            time.parts =
                PARTS.map(|part| self.free().find(|&at| self.names[at].eq_ignore_ascii_case(part)));
        }
        if time.parts[2].is_some() {
            return time;
        }
        if self.columns.settles(Role::Clock) {
            let clock = self.chosen(Role::Clock).map(|column| self.clock_layout(column));
            return TimeLayout { clock, ..time };
        }
        let format = self.format();
        let is_bare = self.body.rows.iter().all(|row| match time.read(&row.cells, &format) {
            Some(Moment::Stamp(stamp)) => stamp.is_midnight(),
            Some(Moment::Epoch(_)) => false,
            None => true,
        });
        let clocks =
            self.free().filter(|&column| is_bare && column != time.date).filter_map(|column| {
                let fit = self.fit(column, Role::Time).filter(|&fit| fit < Fit::Loose);
                let is_next = column == time.date + 1;
                let is_plausible = match self.body.contents[column] {
                    Content::Clock => fit.is_some() || (is_next && self.meanings[column].is_none()),
                    Content::Date => fit.is_some(),
                    // Unnamed digits are a time of day, and not a price, if the dates need one.
                    Content::Number if !self.has_header => {
                        is_next
                            && (2 * self.body.distinct(&[time.date]) <= self.body.rows.len()
                                || self
                                    .counts(column)
                                    .iter()
                                    .all(|it| it.whole == 0 && it.fraction == 0.0))
                    }
                    Content::Number => fit.is_some() && self.candidate(column).is_none(),
                    _ => false,
                };
                let clock = is_plausible.then(|| self.clock_layout(column))?;
                let is_named_clock = fit.is_some() && self.body.contents[column] != Content::Date;
                let read =
                    self.body.cells(column).filter(|&cell| clock.read(cell).is_some()).count();
                (is_named_clock || 10 * read >= 9 * self.body.rows.len()).then_some(clock)
            });
        TimeLayout { clock: clocks.min_by_key(|clock| clock.column.abs_diff(time.date)), ..time }
    }

    fn clock_layout(&self, column: usize) -> ClockLayout {
        let counts = self.counts(column);
        let is_whole = !counts.is_empty() && counts.iter().all(|count| count.fraction == 0.0);
        let written = |cell: Cell<'_>| {
            Count::of(cell).map(|_| cell.text().find('.').unwrap_or(cell.text().len()))
        };
        let digits = match self.body.cells(column).filter_map(written).max() {
            Some(..=2) if is_whole => 2,
            Some(3..=4) if is_whole => 4,
            Some(5..=6) if is_whole => 6,
            Some(_) if is_whole => 9,
            _ => 0,
        };
        ClockLayout { column, digits }
    }

    /// Whether a column of numbers is a second time, such as each bar's end.
    pub(super) fn is_another_time(&self, column: usize, time: Option<TimeLayout>) -> bool {
        let counts = self.counts(column);
        if self.fit(column, Role::Time).is_some_and(|fit| fit != Fit::Vague) {
            return Style::of(&counts).is_some();
        }
        let own = time.map(|time| self.counts(time.date)).unwrap_or_default();
        let is_near = |(one, other): (&Count, &Count)| {
            one.whole > 100_000_000
                && one.whole.abs_diff(other.whole) < one.whole.unsigned_abs() / 100
        };
        !own.is_empty() && own.len() == counts.len() && own.iter().zip(&counts).all(is_near)
    }

    /// Refuses a table with no times, unless `--interval` stands in for them.
    pub(super) fn check_time(&self, layout: &Layout) -> Result<()> {
        if layout.time.is_some() || self.options.interval.is_some() {
            return Ok(());
        }
        let named = self.free().filter(|&at| self.fit(at, Role::Time).is_some());
        let worded =
            self.free().filter(|&at| !self.has_header && self.body.contents[at] == Content::Words);
        Err(match (named.chain(worded).next(), self.body.rows.first()) {
            (Some(column), Some(row)) => {
                let (unit, line) = (self.unit, row.line);
                let (name, found) = (quote(&layout.names[column]), row.cells.cell(column).quoted());
                refusal!(
                    "{unit} {line}: expected a date or time in {name}, found {found}; say how it \
                     is written with ",
                    Mention::named("date_format"),
                    ", or give the length of a bar with ",
                    Mention::named("interval")
                )
            }
            _ => refusal!(
                "no column holds times; give the length of a bar, as in ",
                Mention::example("interval", "1d"),
                ", or name the column with ",
                Mention::example("columns", "time=NAME")
            ),
        })
    }
}
