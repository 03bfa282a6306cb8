//! What a strategy needs of the data besides prices: other columns, and longer bars.
//!
//! Both decide warm-ups, so those of such a strategy are only known once there are bars.

use std::sync::Arc;

use data::{Bars, Interval, Longer, Message, Timezone};

use crate::graph::{Graph, Input, Node, NodeId};
use crate::words::clip;

/// One way to group bars into longer ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub interval: Interval,
    pub zone: Option<Timezone>,
}

impl Frame {
    pub fn of(graph: &Graph, interval: Interval) -> Self {
        Self { interval, zone: graph.zone.clone() }
    }

    pub fn group(&self, bars: &Bars) -> Result<Longer, Unfit> {
        Ok(bars.longer(self.interval, self.zone.as_ref())?)
    }
}

/// Why a strategy cannot run on some bars.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub Message);

impl From<data::Error> for Unfit {
    fn from(error: data::Error) -> Self {
        Self(error.into())
    }
}

/// The cells of the column that `input name` reads. Empty ones are NaN.
///
/// A header need not be a name of the language: `funding_rate` also finds `Funding Rate`.
pub fn column<'a>(bars: &'a Bars, name: &str) -> Result<&'a [f32], Unfit> {
    let plain = |text: &str| -> String {
        text.chars().filter(|mark| mark.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    if let Some(values) = bars.column(name) {
        return Ok(values);
    }
    let all = || bars.columns().iter();
    let alike: Vec<_> = all().filter(|column| plain(&column.name) == plain(name)).collect();
    let list = |columns: Vec<&data::Column>| {
        let names: Vec<_> = columns.iter().map(|c| format!("`{}`", clip(&c.name))).collect();
        names.join(", ")
    };
    let problem = match alike[..] {
        [only] => return Ok(&only.values),
        // Bars that were not adjusted are as printed.
        [] if name == data::RAW_CLOSE => return Ok(bars.close()),
        [] if bars.columns().is_empty() => {
            "names no column of the bars, which have none besides the time, the prices and the volume".into()
        }
        [] => format!("names no column of the bars; their other columns are {}", list(all().collect())),
        _ => format!("could be any of the columns {}; rename one of them", list(alike)),
    };
    Err(Unfit(format!("`input {}` {problem}", clip(name)).into()))
}

/// An input's values. An empty cell has the input's own value for that, or else repeats the last,
/// and is 0 before the first.
pub fn filled(bars: &Bars, input: &Input) -> Result<Vec<f32>, Unfit> {
    let mut last = 0.0;
    let fill = |&cell: &f32| {
        last = if cell.is_nan() { input.empty.map_or(last, f32::from_bits) } else { cell };
        last
    };
    Ok(column(bars, &input.name)?.iter().map(fill).collect())
}

/// When inputs start and longer bars close, on one set of bars.
#[derive(Debug, Default)]
pub struct Timeline {
    /// The first bar with a value, for each input.
    starts: Vec<(String, u32)>,
    /// How many of those were given, and are no columns.
    given: usize,
    frames: Vec<(Frame, Arc<Longer>, Timeline)>,
}

/// For want of bars. Inputs start at once and longer bars are no longer, so a warm-up is the least
/// that it could be.
pub static UNKNOWN: Timeline = Timeline { starts: Vec::new(), given: 0, frames: Vec::new() };

impl Timeline {
    /// One in which some inputs start at these bars.
    pub fn given(starts: Vec<(String, u32)>) -> Self {
        Self { given: starts.len(), starts, frames: Vec::new() }
    }

    /// Takes in what `roots` read. `group` is [`Frame::group`], or a cache of it.
    pub fn cover(
        &mut self,
        graph: &Graph,
        roots: impl IntoIterator<Item = NodeId>,
        bars: &Bars,
        mut group: impl FnMut(&Frame) -> Result<Arc<Longer>, Unfit>,
    ) -> Result<(), Unfit> {
        let reached = graph.reached(roots);
        let nodes = || graph.ids().filter(|id| reached[id.index()]).map(|id| graph.node(id));
        for node in nodes() {
            if let &Node::On { interval, .. } = node
                && self.frame(graph, interval).is_none()
            {
                let frame = Frame::of(graph, interval);
                self.frames.push((frame.clone(), group(&frame)?, Self::default()));
            }
        }
        for node in nodes() {
            if let Node::Input(Input { name, .. }) = node
                && self.starts[..self.given].iter().all(|(given, _)| given != name)
            {
                self.note_start(name, bars, bars.len())?;
                for (_, longer, timeline) in &mut self.frames {
                    timeline.note_start(name, &longer.bars, longer.closings.len())?;
                }
            }
        }
        Ok(())
    }

    fn note_start(&mut self, name: &str, bars: &Bars, count: usize) -> Result<(), Unfit> {
        let first = column(bars, name)?[..count].iter().position(|cell| !cell.is_nan());
        self.starts.push((name.into(), first.unwrap_or(count) as u32));
        Ok(())
    }

    pub fn has_longer_bars(&self) -> bool {
        !self.frames.is_empty()
    }

    pub(crate) fn start(&self, input: &Input) -> u32 {
        let start = self.starts.iter().find(|(name, _)| *name == input.name);
        start.filter(|_| input.empty.is_none()).map_or(0, |&(_, bar)| bar)
    }

    /// The longer bars of one of a graph's intervals, and their own timeline.
    pub(crate) fn frame(&self, graph: &Graph, interval: Interval) -> Option<(&Longer, &Self)> {
        let same = |frame: &Frame| frame.interval == interval && frame.zone == graph.zone;
        let (_, longer, timeline) = self.frames.iter().find(|(frame, ..)| same(frame))?;
        Some((longer, timeline))
    }
}
