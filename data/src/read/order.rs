//! The rows of all tables by time, with one bar for each.

use super::ReadOptions;
use super::report::{Remarks, Tally};
use super::table::Table;
use crate::error::refusal;
use crate::frame::Frame;
use crate::text::quote;
use crate::{Mention, Message, Result, format_time, message};

/// Rival closes that differ by more than this at so many times in a row are of two series. A bar
/// that was saved before it closed differs at one.
const APART: (f32, usize) = (0.01, 3);

/// Finds where a row of the joined tables came from.
pub struct Origins<'a> {
    tables: &'a [Table],
    /// The first row of each.
    starts: Vec<usize>,
}

impl<'a> Origins<'a> {
    pub fn of(tables: &'a [Table]) -> Self {
        let starts = tables
            .iter()
            .scan(0, |rows, table| Some(std::mem::replace(rows, *rows + table.lines.len())));
        Self { tables, starts: starts.collect() }
    }

    fn table(&self, row: u32) -> usize {
        self.starts.partition_point(|&start| start <= row as usize) - 1
    }

    pub fn place(&self, row: u32) -> String {
        let at = self.table(row);
        self.tables[at].times.place(self.tables[at].lines[row as usize - self.starts[at]])
    }
}

/// The rows to keep, oldest first. `None` if that is all of them as they stand.
pub fn order(
    frame: &Frame,
    origins: &Origins<'_>,
    is_wall_clock: bool,
    options: &ReadOptions,
    remarks: &mut Remarks,
) -> Result<Option<Vec<u32>>> {
    if frame.time.is_sorted_by(|earlier, later| earlier < later) {
        return Ok(None);
    }
    let bar = |row: u32| {
        (frame.prices_at(row as usize), frame.volume.as_ref().map(|it| it[row as usize]))
    };
    let (time, close) = (|row: u32| frame.time[row as usize], |row: u32| bar(row).0[3]);
    let (mut kept, mut clashes) = (Vec::with_capacity(frame.len()), Tally::default());
    let (mut within_files, mut run, mut two_series) = (0, 0, None);
    for rows in frame.time_order().chunk_by(|&one, &other| time(one) == time(other)) {
        let mut apart = None;
        for pair in rows.windows(2) {
            let (earlier, later) = (pair[0], pair[1]);
            if bar(earlier) == bar(later) {
                remarks.duplicates.add(|| origins.place(later));
                continue;
            }
            clashes.add(|| {
                let [one, other] = [earlier, later].map(|row| origins.place(row));
                format!("{one} and {other} have different bars for {}", format_time(time(later)))
            });
            let tables = [earlier, later].map(|row| origins.table(row));
            within_files += usize::from(tables[0] == tables[1]);
            if (close(later) / close(earlier) - 1.0).abs() > APART.0 {
                apart = Some(tables);
            }
        }
        run = if apart.is_some() { run + 1 } else { 0 };
        two_series = two_series.or(apart.filter(|_| run >= APART.1));
        kept.extend(rows.last());
    }

    let is_many = within_files > 1 && 4 * within_files > frame.len();
    let remedy = match two_series {
        Some([one, other]) if one != other => {
            let [one, other] = [one, other].map(|at| quote(&origins.tables[at].label));
            message!(
                "{one} and {other} are different series, which cannot be joined; read one file, or \
                 choose by its name with ",
                Mention::named("symbol")
            )
        }
        _ if is_many && (two_series.is_some() || !options.repair) => message! {
            "if these are several symbols, choose one with ", Mention::named("symbol"), " (and ",
            Mention::example("columns", "symbol=NAME"), " for their column), and if the time of \
             day is missing, name it with ", Mention::example("columns", "clock=NAME"),
        },
        _ if clashes.count == 0 || options.repair => {
            remarks.replaced = clashes;
            return Ok(Some(kept));
        }
        _ => {
            let zone: Option<Message> = (is_wall_clock && options.timezone.is_none()).then(|| {
                message!(
                    "; if the clocks went back then, name the zone with ",
                    Mention::named("timezone")
                )
            });
            message!("pass ", Mention::switch("repair"), " to keep the last for each time", zone)
        }
    };
    Err(refusal!(clashes.list("\n  "), "\n", remedy))
}
