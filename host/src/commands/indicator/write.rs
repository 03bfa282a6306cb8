//! An indicator's file. The engine gives the values row by row, and the file wants them bar by bar,
//! so they wait in between: in memory if they fit, and else in a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::{env, path};

use app::output::Destination;
use app::output::table::{Cell, Column, Kind};
use app::{Caller, Failure, Result, message};
use tempfile::SpooledTempFile;
use warpsweep::Progress;

use super::Computation;
use crate::watch;

/// More values than fill this wait on disk.
const HELD_BYTES: u64 = 1 << 28;
/// About so many values are turned and written at a time, between two looks at Ctrl-C.
const VALUES_A_TURN: usize = 1 << 20;

impl Computation<'_> {
    /// `rows` has each row's heading, and the first bar on which it is formed.
    pub(super) fn write(
        &self,
        out: &Destination,
        rows: &[(String, usize)],
        window: &Range<usize>,
        memory: Option<u64>,
        caller: &dyn Caller,
    ) -> Result {
        let Self { market, progress, .. } = self;
        let held_bytes = memory.map_or(HELD_BYTES, |limit| HELD_BYTES.min(limit / 4));
        let failed = |cause| Failure::writing(out.path(), &cause);
        let mut waiting =
            Waiting::new(rows.len(), window, held_bytes, out.path()).map_err(failed)?;
        let mut stored = Ok(());
        caller.timed("compute", || {
            watch::with_bar("computing", rows.len() as f64, || {
                market.indicator_each(&self.on(window.clone()), |row, bar, values| {
                    if stored.is_ok() {
                        stored = waiting.store(row, bar, values);
                    }
                })
            })
        })?;
        stored.map_err(failed)?;
        caller.timed("write", || {
            market
                .engine()
                .install(|| write_lines(out, rows, waiting, market.bars().time(), progress))
        })
    }
}

fn write_lines(
    out: &Destination,
    rows: &[(String, usize)],
    mut waiting: Waiting,
    times: &[i64],
    progress: &Progress,
) -> Result {
    let columns = rows.iter().map(|(heading, _)| Column::new(heading, Kind::F32));
    let columns: Vec<_> = [Column::new("time", Kind::Time)].into_iter().chain(columns).collect();
    let mut file = out.create(&columns, &[])?;
    let (window, turn) = (waiting.window.clone(), VALUES_A_TURN.div_ceil(rows.len()));
    let mut values = Vec::new();
    for start in window.clone().step_by(turn) {
        if progress.is_cancelled() {
            return Err(Failure::Interrupted(message!(
                out.path().display().to_string(),
                " was not written"
            )));
        }
        let count = turn.min(window.end - start);
        values.resize(rows.len() * count, 0.0);
        for (row, values) in values.chunks_mut(count).enumerate() {
            waiting
                .load(row, start, values)
                .map_err(|cause| Failure::writing(out.path(), &cause))?;
        }
        file.append(count, |index| {
            let bar = start + index;
            let cells = rows.iter().zip(values.chunks(count)).map(move |((_, formed), values)| {
                if bar < *formed { Cell::Absent } else { Cell::F32(values[index]) }
            });
            [Cell::Time(times[bar])].into_iter().chain(cells)
        })?;
    }
    file.commit()
}

/// Every row's values on the bars of a window, one row after another.
struct Waiting {
    values: SpooledTempFile,
    window: Range<usize>,
}

impl Waiting {
    fn new(rows: usize, window: &Range<usize>, held_bytes: u64, out: &Path) -> io::Result<Self> {
        // The system's temporary folder is often memory, so it serves only for a pipe or a device.
        let is_file = !out.exists() || out.is_file();
        let beside = out
            .canonicalize()
            .or_else(|_| path::absolute(out))?
            .parent()
            .filter(|_| is_file)
            .map(Path::to_owned);
        let values = tempfile::spooled_tempfile_in(
            held_bytes as usize,
            beside.unwrap_or_else(env::temp_dir),
        );
        let mut waiting = Self { values, window: window.clone() };
        waiting.values.set_len(waiting.place(rows, window.start))?;
        Ok(waiting)
    }

    fn place(&self, row: usize, bar: usize) -> u64 {
        (row as u64 * self.window.len() as u64 + (bar - self.window.start) as u64)
            * size_of::<f32>() as u64
    }

    fn store(&mut self, row: usize, bar: usize, values: &[f32]) -> io::Result<()> {
        self.values.seek(SeekFrom::Start(self.place(row, bar)))?;
        self.values.write_all(bytemuck::cast_slice(values))
    }

    fn load(&mut self, row: usize, bar: usize, values: &mut [f32]) -> io::Result<()> {
        self.values.seek(SeekFrom::Start(self.place(row, bar)))?;
        self.values.read_exact(bytemuck::cast_slice_mut(values))
    }
}
