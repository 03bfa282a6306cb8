//! How a file was understood, and what was done to its rows.

use super::{Decimal, Stamps};
use crate::text::counted;
use crate::{Calendar, Mention, Message, message};

/// How a file was understood. For a folder, the layout is that of its first file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Report {
    /// Such as `text in UTF-8, separated by semicolons, in gzip`.
    pub format: String,
    /// How many files were joined.
    pub files: usize,
    /// Each part of a bar that the file has, with the name of its column.
    pub columns: Vec<(&'static str, String)>,
    /// Columns that were not read, because they hold no numbers.
    pub unused: Vec<String>,
    pub symbol: Option<String>,
    pub date_format: String,
    pub timezone: String,
    /// The clock that the file shows.
    pub(crate) calendar: Calendar,
    /// Which end of its bar each time gave.
    pub stamps: Stamps,
    /// Absent where no price shows one.
    pub decimal: Option<Decimal>,
    /// Rows left out for a missing or zero price.
    pub skipped: usize,
    /// Rows left out as exact copies.
    pub duplicates: usize,
    /// Rows that `repair` left out.
    pub repaired: usize,
    /// Bars whose high or low was moved to take in the open and the close.
    pub widened: usize,
}

/// Something that the user should hear about how bars were read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// A warning is about what may make a backtest wrong, and a note about what was done.
    pub is_warning: bool,
    /// A note that only says that an option, or its default, did what it is for.
    pub is_confirmation: bool,
    pub message: Message,
}

/// Rows that were treated alike: how many, and the first few.
#[derive(Debug, Default)]
pub struct Tally {
    pub count: usize,
    examples: Vec<String>,
}

impl Tally {
    const SHOWN: usize = 5;

    pub fn add(&mut self, example: impl FnOnce() -> String) {
        self.count += 1;
        if self.examples.len() < Self::SHOWN {
            self.examples.push(example());
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.examples.extend(other.examples);
        self.examples.truncate(Self::SHOWN);
    }

    /// The examples, and how many more there are.
    pub fn list(&self, separator: &str) -> String {
        match self.count - self.examples.len() {
            0 => self.examples.join(separator),
            more => format!("{}{separator}and {more} more", self.examples.join(separator)),
        }
    }

    /// `what` has `{}` for the count and its noun.
    fn sentence(&self, noun: &str, what: &str) -> Option<String> {
        let what = what.replace("{}", &counted(self.count, noun));
        (self.count > 0).then(|| format!("{what} ({})", self.list("; ")))
    }
}

/// Everything that the user should hear. Rows are counted over all files, so that a large folder
/// gives a short report.
#[derive(Debug, Default)]
pub struct Remarks {
    said: Vec<Remark>,
    pub skipped: Tally,
    pub duplicates: Tally,
    /// Rows that refuse the file, or that `repair` drops.
    pub faults: Tally,
    /// Those of the faults that open or close below 0, which a market can do.
    pub below_zero: usize,
    /// Bars that `repair` drops for a later one of the same time.
    pub replaced: Tally,
    pub widened: Tally,
    /// Prices far from their neighbours, but not by a power of ten.
    pub spikes: Tally,
    pub holes: Tally,
    pub ragged: Tally,
    pub no_volume: Tally,
    /// Lines of words among the bars or after them.
    pub text_lines: Tally,
    /// Files of a folder or an archive that are not bars.
    pub passed_over: Tally,
}

impl Remarks {
    pub fn note(&mut self, note: impl Into<Message>) {
        self.add(Remark { is_warning: false, is_confirmation: false, message: note.into() });
    }

    pub fn confirm(&mut self, note: impl Into<Message>) {
        self.add(Remark { is_warning: false, is_confirmation: true, message: note.into() });
    }

    pub fn warn(&mut self, warning: impl Into<Message>) {
        self.add(Remark { is_warning: true, is_confirmation: false, message: warning.into() });
    }

    fn add(&mut self, remark: Remark) {
        if !self.said.contains(&remark) {
            self.said.push(remark);
        }
    }

    /// Puts the counts in the report, and returns the notes and then the warnings.
    pub fn finish(mut self, report: &mut Report) -> Vec<Remark> {
        report.skipped = self.skipped.count;
        report.duplicates = self.duplicates.count;
        report.repaired = self.faults.count + self.replaced.count;
        report.widened = self.widened.count;
        let notes = [
            self.passed_over.sentence("file", "passed over {} with no bars"),
            self.text_lines.sentence("line", "passed over {} with no bar"),
            self.skipped.sentence("row", "skipped {} with a missing or zero price"),
            self.duplicates.sentence("exact duplicate", "dropped {}"),
            self.no_volume.sentence("bar", "took the volume as 0 for {} with none"),
        ];
        let repairs = [
            self.faults.sentence("faulty row", "dropped {}"),
            self.replaced.sentence("bar", "dropped {}, keeping the last for each time"),
        ];
        let warnings = [
            self.widened.sentence("bar", "widened the high or low of {} to fit the open and close"),
            self.spikes.sentence("bar", "kept {} with a price far from all those around it"),
            self.holes.sentence("hole", "the cache has {}"),
            self.ragged.sentence("row", "read {} with too few or too many cells"),
        ];
        notes.into_iter().flatten().for_each(|note| self.note(note));
        for repair in repairs.into_iter().flatten() {
            self.warn(message!(Mention::named("repair"), " {repair}"));
        }
        warnings.into_iter().flatten().for_each(|warning| self.warn(warning));
        self.said.sort_by_key(|remark| remark.is_warning);
        self.said
    }
}
