//! One row in full: its trades, its equity, and the values of chosen nodes.

use bytemuck::Zeroable;
use dsl::graph::{NodeId, Varies};
use dsl::plan::{Request, Rows};
use vm::broker::{LOG_START, Logged, Replay};
use vm::record::{Terms, Totals, Trade};

use crate::batch::ArenaSlot;
use crate::{Resident, Result, Runtime};

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub totals: Totals,
    pub trades: Vec<Trade>,
    /// At the close of each measured bar.
    pub equity: Vec<f64>,
    /// Each node's values from the file's first bar. Trade state ends before the bar of a ruin.
    pub series: Vec<Vec<f32>>,
    /// The same on the closed bars of each longer interval, where a probe has added them.
    pub longer: Vec<Vec<Vec<f32>>>,
}

impl Runtime {
    /// Runs the first of `rows`, with the same kernels as a sweep.
    pub fn trace(
        &self,
        resident: &Resident,
        rows: &Rows,
        terms: &Terms,
        nodes: &[NodeId],
    ) -> Result<Trace> {
        let request = Request { trade: true, log: true, keep: nodes, ..self.request(terms.to) };
        let mut series = vec![vec![0.0; terms.to as usize]; nodes.len()];
        let (mut totals, mut logged) = ([Totals::default()], Vec::new());
        self.in_batches(resident, &[rows.part(0, 1)], request, ArenaSlot::Main, |run| {
            run.tiles(terms, &(), |run, tile| {
                for (&id, values) in run.plan.kept.iter().zip(&mut series) {
                    run.series(id, 0, &mut values[tile.start as usize..tile.end as usize])?;
                }
                let (log, first, mut count) = (run.plan.logs[0], logged.len(), [0u32]);
                run.scratch(log, 0, &mut count)?;
                logged.resize(first + count[0] as usize, Logged::zeroed());
                run.scratch(log, LOG_START, &mut logged[first..])
            })?;
            run.totals(&mut totals)
        })?;

        let (totals, bars) = (totals[0], resident.bars());
        let replays: Vec<_> =
            logged.into_iter().map(|entry| Replay::new(entry, terms, bars.open())).collect();
        if let Some(last) = replays.last().filter(|_| totals.flags & Totals::RUINED != 0) {
            let trading = |&(&node, _): &(&NodeId, _)| rows.graph.varies(node) == Varies::Trading;
            for (_, values) in nodes.iter().zip(&mut series).filter(trading) {
                values.truncate(last.trade.exit_bar as usize);
            }
        }
        let equity = equity(&replays, terms, bars.close());
        Ok(Trace {
            totals,
            trades: replays.iter().map(|replay| replay.trade).collect(),
            equity,
            series,
            longer: Vec::new(),
        })
    }
}

fn equity(replays: &[Replay], terms: &Terms, closes: &[f32]) -> Vec<f64> {
    let (mut curve, mut cash) = (Vec::with_capacity((terms.to - terms.from) as usize), terms.cash);
    for replay in replays {
        let Trade { entry_bar, exit_bar, .. } = replay.trade;
        curve.resize((entry_bar - terms.from) as usize, cash);
        curve.extend(
            closes[entry_bar as usize..exit_bar as usize].iter().map(|&close| replay.equity(close)),
        );
        cash = replay.after;
    }
    curve.resize((terms.to - terms.from) as usize, cash);
    curve
}
