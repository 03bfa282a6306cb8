//! What a plan needs to be given: columns besides the bars' own, and values on longer bars.

use std::sync::Arc;

use data::Bars;

use crate::graph::{Clock, Graph, Input, NodeId, Timezone};
use crate::timeline::{self, Frame, Unfit};

/// A word for each bar.
#[derive(Clone, Debug, PartialEq)]
pub enum Feed {
    Input(Input),
    Clock(Clock, Option<Timezone>),
    /// How many longer bars have closed, as a `u32`.
    Closed(Frame),
}

impl Feed {
    pub fn words(&self, bars: &Bars) -> Result<Vec<u32>, Unfit> {
        let bits = |values: Vec<f32>| values.into_iter().map(f32::to_bits).collect();
        Ok(match self {
            Self::Input(input) => bits(timeline::filled(bars, input)?),
            Self::Clock(part, zone) => bits(bars.clock(*part, zone.as_ref())),
            Self::Closed(frame) => {
                let (longer, mut counts) = (frame.group(bars)?, Vec::with_capacity(bars.len()));
                for (before, &closing) in (0..).zip(&longer.closings) {
                    counts.resize(closing as usize, before);
                }
                counts.resize(bars.len(), longer.closings.len() as u32);
                counts
            }
        })
    }
}

/// Rows of some nodes on longer bars.
#[derive(Debug)]
pub struct LongerRows {
    pub frame: Frame,
    pub graph: Arc<Graph>,
    pub nodes: Vec<NodeId>,
    /// For each node, where among the accounts its rows' series go, one after another.
    pub places: Vec<u64>,
    /// Each row's params, one row after another.
    pub values: Vec<f32>,
    pub count: usize,
    /// The longer bars that close within the plan's. It may be none.
    pub bars: u32,
}

#[derive(Debug, Default)]
pub struct Outside {
    /// Each must be in its series before a tile's steps run. None is read before the tile.
    pub feeds: Vec<(Feed, u32)>,
    /// These must be in place before the first tile.
    pub longer: Vec<LongerRows>,
}
