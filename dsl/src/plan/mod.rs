//! From rows of strategies to the jobs that the kernels run.
//!
//! Each expression is placed by what it depends on. What is fixed for a row is worked out here.
//! What reads the market becomes a series or a mask, once for each distinct value of the params
//! that it reads. What reads trade state becomes code that the broker runs.

mod classes;
mod code;
mod field;
mod flat;
mod history;
mod layout;
mod live;
mod market;
mod memo;
mod needs;
mod outside;
mod queue;
mod request;
mod row;
mod rules;
mod table;

pub use layout::{Plan, Step, Tiles};
pub use memo::Memo;
pub use outside::{Feed, LongerRows, Outside};
pub use request::{Request, Rows, Shortcuts};

use market::Market;
use needs::Needs;
use rules::Parts;
use table::Table;

/// Plans a batch, whose rows are numbered in the order given. `None` asks for fewer rows.
/// The table is built in `spare`, since fresh memory costs more to touch than to fill. The plan's
/// arena must already hold the series of `memo`.
pub fn plan(batch: &[Rows], request: &Request, spare: Vec<u32>, memo: Memo) -> Option<Plan> {
    let mut table = Table::new(request, spare, memo);
    let (mut kept, mut logs) = (Vec::new(), Vec::new());
    for rows in batch.iter().filter(|rows| rows.count > 0) {
        let parts = Parts::new(rows, request);
        let classes = classes::Classifier::new(rows, request.shortcuts.share);
        let needs = Needs::new(rows, &classes, &parts, request);
        let mut market = Market::new(rows.graph, &classes, &needs, request.timeline, &mut table);
        market.compute()?;
        let series: Vec<_> = request.keep.iter().map(|&node| market.keep(node)).collect();
        if request.trade {
            logs.extend(row::trade(&mut market, rows, &parts, request, &series));
        }
        kept.extend((0..rows.count).flat_map(|row| series.iter().map(move |id| id.at(row))));
        if table.is_full() {
            return None;
        }
    }
    Some(table.finish(kept, logs))
}
