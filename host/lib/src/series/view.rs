//! Borrowed series in an engine's memory.

use std::fmt;
use std::ops::Range;

use data::MAX_BARS;
use dsl::words::thousands;
use gpu::Region;

use crate::error::{Result, input};
use crate::{Engine, Series};
use engine::BufferView;

/// Rows of values in an engine's memory, borrowed from a [`DeviceSeries`](crate::DeviceSeries).
///
/// It cannot outlive them:
///
/// ```compile_fail,E0597
/// # let engine = warpsweep::Engine::cpu().unwrap();
/// let view = {
///     let series = engine.upload_series(&[1.0, 2.0]).unwrap();
///     series.view()
/// };
/// view.download().unwrap();
/// ```
///
/// Nor can they be dropped while a part of it is in use:
///
/// ```compile_fail,E0505
/// # let engine = warpsweep::Engine::cpu().unwrap();
/// let series = engine.upload_series(&[1.0, 2.0]).unwrap();
/// let row = series.row(0).unwrap();
/// drop(series);
/// row.download().unwrap();
/// ```
///
/// In the right order, the same lines work:
///
/// ```
/// # let engine = warpsweep::Engine::cpu().unwrap();
/// let series = engine.upload_series(&[1.0, 2.0]).unwrap();
/// let row = series.row(0).unwrap();
/// assert_eq!(row.download().unwrap().row(0), [1.0, 2.0]);
/// drop(series);
/// ```
#[derive(Clone, Copy)]
pub struct View<'a> {
    engine: &'a Engine,
    block: BufferView<'a>,
    first_bar: usize,
    first_valid: &'a [usize],
    /// Another library wrote it, so its values may not be finite.
    foreign: bool,
}

/// Refuses a length that no set of bars can have.
pub(crate) fn check_bars(bars: usize) -> Result<()> {
    if !(2..=MAX_BARS).contains(&bars) {
        let most = thousands(MAX_BARS as u64);
        return Err(input!("expected a series of 2 to {most} bars, found {bars}"));
    }
    Ok(())
}

impl<'a> View<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        block: BufferView<'a>,
        first_bar: usize,
        first_valid: &'a [usize],
    ) -> Self {
        Self { engine, block, first_bar, first_valid, foreign: false }
    }

    /// Borrows another library's memory: a row for each of `first_valid`, each of so many `bars`,
    /// and starting `stride` values after the one before. Where it is read as an input, a value
    /// that is not finite counts as 0.
    ///
    /// The shape is checked, and on a GPU so are the pointer's device and the end of its allocation.
    ///
    /// # Safety
    /// For as long as the view lasts, those values must stay allocated and not be written, and all
    /// earlier writes to them must have finished. They must be in the host's memory for a CPU
    /// engine, and in the primary context of its device for a GPU.
    pub unsafe fn from_raw(
        engine: &'a Engine,
        pointer: *const f32,
        bars: usize,
        stride: usize,
        first_valid: &'a [usize],
    ) -> Result<Self> {
        let (address, rows) = (pointer.expose_provenance(), first_valid.len());
        if pointer.is_null() || !pointer.is_aligned() {
            return Err(input!("expected a pointer to `f32`s, found {pointer:p}"));
        }
        check_bars(bars)?;
        if rows == 0 {
            return Err(input!("expected a first valid bar for each row, found none"));
        }
        if stride < bars {
            return Err(input!("rows of {bars} bars cannot start {stride} values apart"));
        }
        if let Some(row) = first_valid.iter().position(|&bar| bar > bars) {
            let bar = first_valid[row];
            return Err(input!("row {row} is valid from bar {bar}, but has only {bars} bars"));
        }
        let bytes = stride.checked_mul(4).and_then(|row| row.checked_mul(rows));
        let fits = |&bytes: &usize| bytes <= isize::MAX as usize;
        let Some(end) = bytes.filter(fits).and_then(|bytes| address.checked_add(bytes)) else {
            return Err(input!("{rows} rows that are {stride} values apart overflow an address"));
        };
        if let Some(device) = engine.runtime().gpu_device() {
            let (own, end) = (device.index(), (end - 4 * (stride - bars)) as u64);
            match device.allocation(address as u64) {
                None => return Err(input!("{pointer:p} is not in the memory of GPU {own}")),
                Some(found) if found.device != own => {
                    return Err(input!("{pointer:p} is on GPU {}, not {own}", found.device));
                }
                Some(found) if found.end < end => {
                    let past = end - found.end;
                    return Err(input!("the rows end {past} bytes past their allocation"));
                }
                Some(_) => {}
            }
        }
        // SAFETY: the caller's promise.
        let block = unsafe {
            BufferView::foreign(Region { address: address as u64, rows, width: bars, stride })
        };
        Ok(Self { engine, block, first_bar: 0, first_valid, foreign: true })
    }

    /// The engine whose memory it is in. [`Engine::device`] gives the GPU.
    pub fn engine(&self) -> &'a Engine {
        self.engine
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.first_valid.len()
    }

    /// The bars that each row covers.
    pub fn bars(&self) -> Range<usize> {
        self.first_bar..self.first_bar + self.block.region().width
    }

    /// For each row, the first bar on which it is fully formed.
    pub fn first_valid(&self) -> &'a [usize] {
        self.first_valid
    }

    /// Where its first value is, for another library to read. On a GPU the host cannot read it.
    pub fn as_ptr(&self) -> *const f32 {
        std::ptr::with_exposed_provenance(self.block.region().address as usize)
    }

    /// The values from the start of one row to that of the next.
    pub fn stride(&self) -> usize {
        self.block.region().stride
    }

    /// One of its rows.
    pub fn row(self, row: usize) -> Result<Self> {
        if row >= self.rows() {
            return Err(input!("there is no row {row}; there are {}, counted from 0", self.rows()));
        }
        self.slice(row..row + 1, self.bars())
    }

    /// Some of its rows, on some of its [`bars`](Self::bars).
    pub fn slice(self, rows: Range<usize>, bars: Range<usize>) -> Result<Self> {
        for (name, part, all) in [("rows", &rows, 0..self.rows()), ("bars", &bars, self.bars())] {
            if part.is_empty() || part.start < all.start || part.end > all.end {
                return Err(input!("expected some of the {name} {all:?}, found {part:?}"));
            }
        }
        let columns = bars.start - self.first_bar..bars.end - self.first_bar;
        let (block, first_valid) =
            (self.block.part(rows.clone(), columns), &self.first_valid[rows]);
        Ok(Self { block, first_bar: bars.start, first_valid, ..self })
    }

    /// Copies it to the host.
    pub fn download(&self) -> Result<Series> {
        let mut series = Series::zeroed(self.bars(), self.first_valid.into())?;
        // SAFETY: a view is in its own engine's memory.
        unsafe { self.engine.runtime().download(self.block, &mut series.values) }?;
        Ok(series)
    }

    /// Refuses it as the input `name` of work on other bars or another engine.
    pub(crate) fn check(&self, name: &str, engine: &Engine, bars: &Range<usize>) -> Result<()> {
        if !self.engine.is(engine) {
            let (own, other) = (self.engine.place(), engine.place());
            return Err(input!(
                "`{name}` is in the memory of another engine ({own}) than the one that is to read \
                 it ({other}); download it, and upload it there"
            ));
        }
        if self.bars() != *bars {
            return Err(input!("expected `{name}` on the bars {bars:?}, found {:?}", self.bars()));
        }
        Ok(())
    }

    /// Its first row, and how far into it the first valid bar is.
    pub(crate) fn first_row(&self) -> (BufferView<'a>, usize) {
        let width = self.block.region().width;
        (self.block, self.first_valid[0].saturating_sub(self.first_bar).min(width))
    }

    pub(crate) fn is_foreign(&self) -> bool {
        self.foreign
    }

    /// Its first row as a column of bars has it: NaN until it is valid, and then finite.
    pub(crate) fn column(&self) -> Result<Vec<f32>> {
        let mut values = self.row(0)?.download()?.values;
        values.iter_mut().for_each(|value| *value = vm::math::finite(*value));
        values[..self.first_row().1].fill(f32::NAN);
        Ok(values)
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("View");
        fields.field("engine", self.engine).field("rows", &self.rows()).field("bars", &self.bars());
        fields.finish_non_exhaustive()
    }
}
