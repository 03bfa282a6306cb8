//! From rows of strategies to the jobs that the kernels run.
//!
//! Each expression is placed by what it depends on. What is fixed for a row is worked out here.
//! What reads the market becomes a series or a mask, once for each distinct value of the params
//! that it reads. What reads variables or trade state becomes code for the stepping broker.

mod classes;
mod code;
mod field;
mod history;
mod layout;
mod market;
mod memo;
mod needs;
mod outside;
mod queue;
mod request;
mod rules;
mod scan;
mod step;
mod table;

pub use layout::{Plan, Step, Tiles};
pub use memo::Memo;
pub use outside::{Feed, LongerRows, Outside};
pub use request::{Request, Rows, Shortcuts};
pub use rules::cause_of_stepping;
pub use step::{Listing, Stepped};

use market::Market;
use needs::Needs;
use rules::Brokers;
use table::Table;
use vm::job::NONE;
use vm::log::LOG_SERIES;

use crate::graph::Varies;

/// Plans a batch, whose rows are numbered in the order given. `None` asks for fewer rows.
/// The table is built in `spare`, since fresh memory costs more to touch than to fill. The plan's
/// arena must already hold the series of `memo`.
pub fn plan(batch: &[Rows], request: &Request, spare: Vec<u32>, memo: Memo) -> Option<Plan> {
    let mut table = Table::new(request, spare, memo);
    let (mut kept, mut logs) = (Vec::new(), Vec::new());
    for rows in batch.iter().filter(|rows| rows.count > 0) {
        let brokers = Brokers::new(rows, request);
        let classes = classes::Classifier::new(rows, request.shortcuts.share);
        let needs = Needs::new(rows, &classes, &brokers, request);
        let mut market = Market::new(rows.graph, &classes, &needs, request.timeline, &mut table);
        market.compute()?;
        let series: Vec<_> = request.keep.iter().map(|&node| market.keep(node)).collect();
        let log = if request.log { market.row_series(LOG_SERIES) } else { NONE.into() };
        logs.extend((0..rows.count).filter(|_| request.log).map(|row| log.at(row)));

        let traced = request.keep.iter().copied().zip(series.iter().cloned());
        let traced: Vec<_> =
            traced.filter(|&(id, _)| rows.graph.varies(id) > Varies::Market).collect();
        if let Some(scanned) = &brokers.scanned {
            scan::add(&mut market, rows, scanned, &log);
        }
        let report = (request.trade && brokers.scanned.is_none()).then_some(log);
        if report.is_some() || !traced.is_empty() {
            step::add(&mut market, rows, step::Purpose { parts: &brokers.stepped, report, traced });
        }
        kept.extend((0..rows.count).flat_map(|row| series.iter().map(move |id| id.at(row))));
        if table.is_full() {
            return None;
        }
    }
    Some(table.finish(kept, logs))
}
