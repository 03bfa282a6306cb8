//! One expression's values, for many rows.

use std::ops::Range;

use bytemuck::Zeroable;
use dsl::graph::{Graph, NodeId, Rules, Varies};
use dsl::plan::{Request, Rows};
use vm::record::Terms;

use super::batch::Room;
use super::{EngineError, Resident, Result, Staged, Watch};

/// The values that are handed over at once, unless one row of a tile has more.
const BLOCK: usize = 1 << 20;

/// Some rows' values on some bars, one row after another.
pub struct SeriesBlock<'a> {
    pub rows: Range<usize>,
    pub bars: Range<u32>,
    pub values: &'a [f32],
}

impl Staged {
    /// Works out `node` up to the end of `bars`. With no `sink`, nothing leaves the engine.
    #[expect(clippy::too_many_arguments)]
    pub fn series(
        &self,
        resident: &Resident,
        graph: &Graph,
        node: NodeId,
        values: &[f32],
        count: usize,
        bars: Range<u32>,
        mut sink: Option<&mut dyn FnMut(SeriesBlock<'_>)>,
        watch: &dyn Watch,
    ) -> Result<()> {
        if graph.varies(node) == Varies::Trading {
            return Err(EngineError::System("trade state has no value outside a strategy".into()));
        }
        let rows = Rows { graph, rules: &Rules::default(), values, count, warmup: None };
        let request = Request { keep: &[node], ..self.request(bars.end) };
        let mut block = Vec::new();
        self.in_batches(resident, &[rows], request, Room::Main, |run| {
            run.tiles(&Terms::zeroed(), watch, |run, tile| {
                let wanted = bars.start.max(tile.start)..tile.end;
                let Some(sink) = sink.as_mut().filter(|_| !wanted.is_empty()) else {
                    return Ok(());
                };
                let mut first = run.rows.start;
                for ids in run.plan.kept.chunks((BLOCK / wanted.len()).max(1)) {
                    block.resize(ids.len() * wanted.len(), 0.0);
                    for (&id, values) in ids.iter().zip(block.chunks_mut(wanted.len())) {
                        run.series(id, wanted.start - tile.start, values)?;
                    }
                    sink(SeriesBlock {
                        rows: first..first + ids.len(),
                        bars: wanted.clone(),
                        values: &block,
                    });
                    first += ids.len();
                }
                Ok(())
            })
        })
    }
}
