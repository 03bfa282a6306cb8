//! Reading bars from any ordinary file: exactly its bars, or an error that says what is unclear.
//!
//! `source` turns each format into rows, `layout` finds the columns from the first of them, and
//! `table` collects the cells. `times` and `numbers` settle what no one cell can, `check` judges
//! each bar, and `join` makes one series of all the files, by `order`, `adjust` and `spikes`.
//! `retime` puts that on its calendar.

mod adjust;
mod cell;
mod check;
mod join;
mod layout;
mod numbers;
mod options;
mod order;
mod pick;
mod report;
mod retime;
mod sampler;
mod source;
mod spikes;
mod table;
mod times;

use std::path::Path;

pub use layout::Columns;
pub(crate) use layout::{Meaning, Role, is_listed, is_volume_side, words};
pub use options::{Decimal, ReadOptions};
pub use report::{Remark, Report};
pub use retime::Stamps;
pub use times::{DateFormat, Timezone};

use self::report::Remarks;
use self::source::Collector;
use crate::frame::Frame;
use crate::idle::IdleTail;
use crate::text::printable;
use crate::time::DAY;
use crate::{Bars, Message, Result};

/// Bars, and what the user should hear about how they were read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Loaded {
    pub bars: Bars,
    pub report: Report,
    /// The notes and then the warnings, with the options that they name as data.
    pub remarks: Vec<Remark>,
    /// What was done to the rows, for standard error.
    pub notes: Vec<String>,
    /// What may make a backtest wrong, for standard error.
    pub warnings: Vec<String>,
}

/// Reads the bars of a file or a folder.
pub(crate) fn read_path(path: &Path, options: &ReadOptions) -> Result<Loaded> {
    std::fs::metadata(path).map_err(|cause| crate::Error::io("read", path, &cause))?;
    let mut collector = Collector::new(options);
    let loaded = collector.path(path).and_then(|()| load(collector, options));
    loaded.map_err(|error| error.at(printable(&path.display().to_string())))
}

/// Reads bars from the content of a file, in any format that [`read`](crate::read()) takes.
pub fn read_bytes(content: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Loaded> {
    let mut collector = Collector::new(options);
    collector.bytes(content.into().into())?;
    load(collector, options)
}

/// Reads any number of bars, even none, with the remarks about them.
#[cfg(feature = "fetch")]
pub(crate) fn read_frame(content: Vec<u8>, options: &ReadOptions) -> Result<(Frame, Vec<Remark>)> {
    let mut collector = Collector::new(options);
    collector.bytes(content.into())?;
    let Collector { tables, mut remarks, .. } = collector;
    let (frame, mut report) = join::join(tables, options, &mut remarks)?;
    Ok((frame, remarks.finish(&mut report)))
}

/// Applies the options that are not about a file to bars that came from elsewhere.
#[cfg(feature = "fetch")]
pub(crate) fn read_cached(
    frame: Frame,
    report: Report,
    (ended, holes): (Option<String>, Vec<crate::hole::Hole>),
    options: &ReadOptions,
) -> Result<Loaded> {
    if options.adjust {
        return Err(adjust::nothing_to_adjust_by());
    }
    let mut remarks = Remarks::default();
    ended.into_iter().for_each(|ended| remarks.note(ended));
    holes.iter().for_each(|hole| remarks.holes.add(|| hole.to_string()));
    let loaded = finish(frame, report, remarks, options)?;
    Ok(Loaded { bars: loaded.bars.with_holes(if options.repair { &[] } else { &holes }), ..loaded })
}

fn load(collector: Collector<'_>, options: &ReadOptions) -> Result<Loaded> {
    let (tables, mut remarks) = collector.finish()?;
    let (mut frame, report) = join::join(tables, options, &mut remarks)?;
    // Some vendors fill weekends and holidays with such bars.
    IdleTail::cut(&mut frame, 7 * DAY).into_iter().for_each(|ended| remarks.note(ended));
    finish(frame, report, remarks, options)
}

fn finish(
    frame: Frame,
    mut report: Report,
    mut remarks: Remarks,
    options: &ReadOptions,
) -> Result<Loaded> {
    if frame.len() < 2 {
        let count = format!("expected two or more bars, found {}", frame.len()).into();
        let reasons = remarks.finish(&mut report).into_iter().map(|remark| remark.message);
        return Err(Message::join(std::iter::once(count).chain(reasons), "; ").into());
    }
    let bars = frame.into_bars()?.with_calendar(report.calendar.clone());
    adjust::warn_of_splits(&bars, options, &mut remarks);
    retimed(bars, report, remarks, options)
}

/// Applies `timezone`, `stamps`, `session` and `resample` to bars that come from no file.
#[doc(hidden)]
pub fn read_made(bars: Bars, options: &ReadOptions) -> Result<Loaded> {
    retimed(bars, Report::default(), Remarks::default(), options)
}

fn retimed(
    bars: Bars,
    mut report: Report,
    mut remarks: Remarks,
    options: &ReadOptions,
) -> Result<Loaded> {
    report.stamps = options.stamps.unwrap_or(report.stamps);
    let bars = retime::retime(bars, report.stamps, options, &mut remarks)?;
    let remarks = remarks.finish(&mut report);
    let [notes, warnings] = [false, true].map(|is_warning| {
        let alike = remarks.iter().filter(|remark| remark.is_warning == is_warning);
        alike.map(|remark| remark.message.to_string()).collect()
    });
    Ok(Loaded { bars, report, remarks, notes, warnings })
}
