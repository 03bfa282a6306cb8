//! What the user can say about a file.

use std::path::PathBuf;
use std::str::FromStr;

use super::layout::Columns;
use super::retime::Stamps;
use super::times::{DateFormat, Timezone};
use crate::error::input;
use crate::text::quote;
use crate::{Error, Interval, MAX_BARS, Result, Session};

/// What the user says about a file. Start from `default()`, which reads most files.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How times are written, where the column does not settle it.
    pub date_format: Option<DateFormat>,
    /// The decimal mark, where the numbers do not settle it.
    pub decimal: Option<Decimal>,
    /// Which column is which, where the header does not settle it.
    pub columns: Option<Columns>,
    /// The zone of times that name none, and the bars' own clock in place of the file's.
    pub timezone: Option<Timezone>,
    /// The hours of a trading day. Bars that open outside them are dropped.
    pub session: Option<Session>,
    /// Which end of its bar a time gives: the start, unless its heading says otherwise.
    pub stamps: Option<Stamps>,
    /// The length of a bar, for a file with no times.
    pub interval: Option<Interval>,
    /// The one to read from a file or folder of several.
    pub symbol: Option<String>,
    /// The one to read from a workbook with bars on several.
    pub sheet: Option<String>,
    /// Drops faulty bars and keeps the last of two for one time, instead of refusing the file.
    /// Accepts holes in fetched bars.
    pub repair: bool,
    /// Refuses bars with no adjusted close. Those that have one are scaled by it in any case.
    pub adjust: bool,
    /// Leaves the prices and volumes as printed, though there is an adjusted close.
    pub no_adjust: bool,
    /// Builds longer bars.
    pub resample: Option<Interval>,
    /// The most rows to read. It cannot raise [`MAX_BARS`].
    pub max_bars: usize,
    /// The folder of fetched bars, in place of `WARPSWEEP_HOME` or the user's cache folder.
    pub home: Option<PathBuf>,
    /// The bars are an exchange's own, so a price far from its neighbours did trade.
    pub(crate) keeps_spikes: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            date_format: None,
            decimal: None,
            columns: None,
            timezone: None,
            session: None,
            stamps: None,
            interval: None,
            symbol: None,
            sheet: None,
            repair: false,
            adjust: false,
            no_adjust: false,
            resample: None,
            max_bars: MAX_BARS,
            home: None,
            keeps_spikes: false,
        }
    }
}

impl ReadOptions {
    pub(super) fn row_limit(&self) -> usize {
        self.max_bars.min(MAX_BARS)
    }

    pub(super) fn too_many_rows(&self) -> Error {
        let limit = match self.row_limit() {
            MAX_BARS => "100 million".into(),
            limit => limit.to_string(),
        };
        input!("it holds more than the limit of {limit} bars; split it, or use longer bars")
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    /// As `--decimal` takes it.
    pub fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(input!("expected point or comma, found {}", quote(text))),
        }
    }
}
