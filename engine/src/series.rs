//! One expression's values for many rows: handed over in pieces, or left on the engine.

use std::ops::Range;

use bytemuck::Zeroable;
use dsl::graph::{Graph, NodeId, Rules, Varies};
use dsl::plan::{Request, Rows};
use vm::record::Terms;

use crate::batch::{ArenaSlot, Run};
use crate::buffer::BufferView;
use crate::pool::PooledBuffer;
use crate::{EngineError, Resident, Result, Runtime, Watch};

/// The values that are handed over at once, unless one row of a tile has more.
const PIECE: usize = 1 << 20;

/// A node's values for `count` rows of params.
#[derive(Clone)]
pub struct Wanted<'a> {
    pub graph: &'a Graph,
    pub node: NodeId,
    pub values: &'a [f32],
    pub count: usize,
    pub bars: Range<u32>,
}

/// Some rows' values on some bars, one row after another.
pub struct SeriesBlock<'a> {
    pub rows: Range<usize>,
    pub bars: Range<u32>,
    pub values: &'a [f32],
}

/// Series of one length, on the engine.
pub struct Matrix {
    buffer: PooledBuffer,
    at: usize,
    rows: usize,
    width: usize,
    stride: usize,
}

impl Matrix {
    pub fn view(&self) -> BufferView<'_> {
        self.buffer.view().shaped(self.at, self.rows, self.width, self.stride)
    }

    /// Writes values from the host into a row, from a column on.
    pub fn write(&mut self, row: usize, column: usize, values: &[f32]) -> Result<()> {
        self.buffer.write(self.at + row * self.stride + column, bytemuck::cast_slice(values))
    }
}

impl Runtime {
    /// Room for series, which may hold anything until it is written.
    pub fn matrix(&self, rows: usize, width: usize) -> Result<Matrix> {
        let buffer = self.hold_result(rows.saturating_mul(width))?;
        Ok(Matrix { buffer, at: 0, rows, width, stride: width })
    }

    /// Copies all of `from` into the rows of `to` from `row` on. Both must be this engine's.
    pub fn place(&self, from: &Matrix, to: &mut Matrix, row: usize) -> Result<()> {
        assert!(self.owns(&from.buffer) && self.owns(&to.buffer));
        // SAFETY: that was just checked.
        unsafe { self.copy(from.view(), &mut to.buffer, to.at + row * to.stride, to.stride) }
    }

    /// Hands `work` each planned batch.
    fn plan_series(
        &self,
        resident: &Resident,
        &Wanted { graph, node, values, count, ref bars }: &Wanted,
        slot: ArenaSlot,
        work: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        if graph.varies(node) == Varies::Trading {
            return Err(EngineError::System("trade state has no value outside a strategy".into()));
        }
        let rows = Rows { graph, rules: &Rules::default(), values, count, warmup: None };
        let request = Request { keep: &[node], ..self.request(bars.end) };
        self.in_batches(resident, &[rows], request, slot, work)
    }

    /// Hands the values to `sink`, and holds only a few of them at a time.
    pub fn series(
        &self,
        resident: &Resident,
        wanted: &Wanted,
        sink: &mut dyn FnMut(SeriesBlock<'_>),
        watch: &dyn Watch,
    ) -> Result<()> {
        let mut values = Vec::new();
        self.plan_series(resident, wanted, ArenaSlot::Main, |run| {
            run.kept_views(wanted.bars.start, watch, |Kept { row: first, bar, .. }, view| {
                let (rows, width) = (view.region().rows, view.region().width);
                for start in (0..rows).step_by((PIECE / width).max(1)) {
                    let end = rows.min(start + (PIECE / width).max(1));
                    values.resize((end - start) * width, 0.0);
                    // SAFETY: it is this engine's arena.
                    unsafe { self.download(view.part(start..end, 0..width), &mut values) }?;
                    let (rows, bars) = (first + start..first + end, bar..bar + width as u32);
                    sink(SeriesBlock { rows, bars, values: &values });
                }
                Ok(())
            })
        })
    }

    /// Leaves the values on the engine.
    pub fn keep_series(
        &self,
        resident: &Resident,
        wanted: &Wanted,
        watch: &dyn Watch,
    ) -> Result<Matrix> {
        let (rows, width, start) = (wanted.count, wanted.bars.len(), wanted.bars.start);
        let (mut reserved, mut kept) = (Some(self.reserve(rows * width)?), None);
        self.plan_series(resident, wanted, ArenaSlot::Result, |run| {
            reserved = None;
            // An arena that is mostly the result becomes it, and nothing is copied.
            if let Some((at, stride)) = run.whole_result(rows, start, 2 * rows * width) {
                run.tiles(&Terms::zeroed(), watch, |_, _| Ok(()))?;
                kept =
                    Some(Matrix { buffer: self.keep(run.take_arena()), at, rows, width, stride });
                return Ok(());
            }
            let matrix = match &mut kept {
                Some(matrix) => matrix,
                None => kept.insert(self.matrix(rows, width)?),
            };
            run.kept_views(start, watch, |Kept { row, bar, .. }, view| {
                let at = row * width + (bar - start) as usize;
                // SAFETY: both are this engine's.
                unsafe { self.copy(view, &mut matrix.buffer, at, width) }
            })
        })?;
        Ok(kept.expect("there is a row"))
    }
}

/// Where a view of kept values starts. `node` is a place in the request's.
pub(super) struct Kept {
    pub node: usize,
    pub row: usize,
    pub bar: u32,
}

impl Run<'_> {
    /// Runs every tile, and hands over the kept series from the bar `from` on: each time, as many
    /// rows of one node as lie evenly spaced.
    pub(super) fn kept_views(
        &mut self,
        from: u32,
        watch: &dyn Watch,
        mut each: impl FnMut(Kept, BufferView) -> Result<()>,
    ) -> Result<()> {
        self.tiles(&Terms::zeroed(), watch, |run, tile| {
            let bars = from.max(tile.start)..tile.end;
            for node in (0..run.nodes()).filter(|_| !bars.is_empty()) {
                let mut row = 0;
                while row < run.rows.len() {
                    let (count, at, stride) = run.evenly(node, row);
                    let at = at + (bars.start - tile.start) as usize;
                    let view = run.arena().view().shaped(at, count, bars.len(), stride);
                    each(Kept { node, row: run.rows.start + row, bar: bars.start }, view)?;
                    row += count;
                }
            }
            Ok(())
        })
    }

    fn nodes(&self) -> usize {
        self.plan.kept.len() / self.rows.len()
    }

    /// How many of a node's series from `row` on are evenly spaced, the first one's place, and
    /// that space.
    fn evenly(&self, node: usize, row: usize) -> (usize, usize, usize) {
        let ids = self.plan.kept[row * self.nodes() + node..].iter().step_by(self.nodes());
        let ids = ids.map(|&id| id as usize);
        let first = self.plan.kept[row * self.nodes() + node] as usize;
        let step = ids.clone().nth(1).map_or(1, |next| next.saturating_sub(first).max(1));
        let count = ids.enumerate().take_while(|&(index, id)| id == first + index * step).count();
        let stride = self.layout.series_stride as usize;
        (count, first * stride + self.layout.series_history as usize, step * stride)
    }

    /// The place and the stride of all the rows, if one tile has them in an arena of up to `most`.
    fn whole_result(&self, rows: usize, from: u32, most: usize) -> Option<(usize, usize)> {
        let (count, at, stride) = self.evenly(0, 0);
        (count == rows && self.is_one_tile() && self.arena().words() <= most)
            .then_some((at + from as usize, stride))
    }
}
