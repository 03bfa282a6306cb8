//! Tells the archive's own gaps from bars that were never fetched.
//!
//! Beside a series' files is a list of the days that the archive was found not to have. A gap on a
//! day with no file that is not listed is a hole, whether a fetch failed, was killed or never ran.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use jiff::civil::Date;

use super::Cache;
use super::series::{Period, Series, date_of, days_of};
use crate::hole::Hole;
use crate::time::midnight;
use crate::{Error, Gap, Result, write_atomically};

impl Cache {
    fn list_path(&self, series: &Series) -> PathBuf {
        self.folder(series).join(".absent")
    }

    /// `None` for a series that only version 0.1 has fetched.
    fn absent_days(&self, series: &Series) -> Result<Option<BTreeSet<Date>>> {
        let path = self.list_path(series);
        match std::fs::read(&path) {
            Ok(list) => {
                let list = String::from_utf8_lossy(&list);
                Ok(Some(list.lines().filter_map(|line| line.parse().ok()).collect()))
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io("read", &path, &cause)),
        }
    }

    /// Adds to the list, under the series' lock. Days after the last file may yet be published.
    pub(super) fn note_absent(&self, series: &Series, days: Vec<Date>) -> Result<()> {
        let end = self.periods(series)?.iter().map(|period| period.span().end).max();
        let known = self.absent_days(series)?;
        let mut all = known.clone().unwrap_or_default();
        all.extend(days.into_iter().filter(|&day| Some(midnight(day)) < end));
        if known.as_ref() == Some(&all) {
            return Ok(());
        }
        let lines: String = all.iter().map(|day| format!("{day}\n")).collect();
        write_atomically(self.list_path(series), |file| file.write_all(lines.as_bytes()))
    }

    /// Those of the gaps that a fetch may fill.
    pub(super) fn holes(
        &self,
        series: &Series,
        gaps: impl Iterator<Item = Gap>,
    ) -> Result<Vec<Hole>> {
        let files: BTreeSet<Period> = self.periods(series)?.into_iter().collect();
        let absent = self.absent_days(series)?;
        let trusts_months = absent.is_none() || !series.has_daily_files();
        let absent = absent.unwrap_or_default();
        let is_unknown = |&day: &Date| {
            let period = Period::Day(day);
            let is_known = absent.contains(&day) || files.contains(&period);
            !(is_known || (trusts_months && files.contains(&period.month())))
        };
        let hole = |Gap { after, until, .. }| {
            let span = series.interval().after(after, 1)?..until;
            let last_opening = (until - series.interval().micros()).max(span.start);
            let first = days_of(span.start..last_opening + 1).find(is_unknown)?;
            let end = date_of(until - 1).tomorrow().ok()?;
            Some(Hole { span, command: format!("{} --from {first} --to {end}", series.command()) })
        };
        Ok(gaps.filter_map(hole).collect())
    }
}
