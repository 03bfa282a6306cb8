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
mod indicator;
mod layout;
mod live;
mod market;
mod memo;
mod needs;
mod outside;
mod queue;
mod row;
mod rules;
mod signal;
mod table;

pub use layout::{Plan, Step, Tiles};
pub use memo::Memo;
pub use outside::{Feed, LongerRows, Outside};

use crate::graph::{Graph, NodeId, Rules};
use crate::timeline::Timeline;
use market::Market;
use needs::Needs;
use rules::Parts;
use table::Table;

/// Rows of one strategy.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub graph: &'a Graph,
    pub rules: &'a Rules,
    /// Each row's params in their declared order, one row after another.
    pub values: &'a [f32],
    pub count: usize,
    /// In place of each row's own warm-up.
    pub warmup: Option<u32>,
}

impl<'a> Rows<'a> {
    pub fn of(
        program: &'a crate::Program,
        values: &'a [f32],
        count: usize,
        warmup: Option<u32>,
    ) -> Self {
        Self { graph: program.graph(), rules: program.rules(), values, count, warmup }
    }

    /// The `count` rows from `first` on.
    pub fn part(&self, first: usize, count: usize) -> Self {
        let width = self.width();
        Self { values: &self.values[first * width..][..count * width], count, ..*self }
    }

    fn width(&self) -> usize {
        self.values.len() / self.count.max(1)
    }
}

/// The ways in which a plan saves work. None of them changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortcuts {
    /// Equal series are computed once.
    pub share: bool,
    /// Arithmetic runs inside its user, and never reaches memory.
    pub fuse: bool,
    /// The parts of a rule that read only the market are masks, and a limit on `bars_held` is a
    /// deadline, even if the rest needs code.
    pub split_rules: bool,
    /// The broker skips words whose prices are clear of the stop and the target.
    pub skip_words: bool,
    /// Jobs are sorted for the caches, and busy rows start first.
    pub reorder: bool,
    /// Series that the last call left whole are not made again.
    pub recall: bool,
}

impl Default for Shortcuts {
    fn default() -> Self {
        Self {
            share: true,
            fuse: true,
            split_rules: true,
            skip_words: true,
            reorder: true,
            recall: true,
        }
    }
}

impl Shortcuts {
    /// Each shortcut's name, with the settings in which it alone is off.
    pub fn each_off() -> [(&'static str, Self); 6] {
        let all = Self::default();
        [
            ("share", Self { share: false, ..all }),
            ("fuse", Self { fuse: false, ..all }),
            ("split_rules", Self { split_rules: false, ..all }),
            ("skip_words", Self { skip_words: false, ..all }),
            ("reorder", Self { reorder: false, ..all }),
            ("recall", Self { recall: false, ..all }),
        ]
    }
}

/// What to plan, besides the rows.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// One past the last bar.
    pub bars: u32,
    /// Whether the rows trade.
    pub trade: bool,
    /// Whether their trades are logged.
    pub log: bool,
    /// Nodes whose values are wanted. Those that read trade state need `trade`.
    pub keep: &'a [NodeId],
    pub shortcuts: Shortcuts,
    /// It must cover the rules that trade and the nodes that are kept.
    pub timeline: &'a Timeline,
    /// The planner gives up once its table has this many words.
    pub table_words: usize,
}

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
