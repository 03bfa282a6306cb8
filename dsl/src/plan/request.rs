//! What the planner is given.

use crate::graph::{Graph, NodeId, Rules};
use crate::timeline::Timeline;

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

    pub(super) fn width(&self) -> usize {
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
    /// The parts of a rule that read only the market are one mask, even if the rest is stepped.
    pub split_rules: bool,
    /// The broker skips chunks whose prices are clear of the stop and the target.
    pub skip_chunks: bool,
    /// Jobs are sorted for the caches, busy rows start first, and like rows step together.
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
            skip_chunks: true,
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
            ("skip_chunks", Self { skip_chunks: false, ..all }),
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
    /// The copies of the rows' accounts for which room is left after them.
    pub spare_accounts: u32,
    /// Tiles are no longer than this, unless a halo is.
    pub longest_tile: u32,
}
