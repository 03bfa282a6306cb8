//! Branch and bound over the params' ranges, for a row that breaks a limit.

use super::Axis;
use crate::interval::{Interval, Intervals};
use crate::limits::Bound;
use crate::program::Program;

/// The search gives up after this many boxes, or sooner in a large strategy.
const MAX_BOXES: usize = 4000;
const MAX_NODE_VISITS: usize = 2_000_000;

pub(crate) enum Search {
    /// No row that passes `require` breaks a bound.
    Sound,
    /// This row does.
    Broken(Vec<f32>),
    /// Each row must be checked as it is made.
    Unsure,
}

/// Halves the params' ranges until intervals show a part to be sound, or one row is left.
///
/// Intervals alone would refuse sound strategies, such as one with a length of `100 / k` where
/// `k` steps through 0, so only an actual row counts against a strategy.
pub(crate) fn search(program: &Program, bounds: &[Bound], axes: &[Axis]) -> Search {
    let graph = &program.graph;
    let requires = || program.requires.iter().map(|require| require.node);
    let required = requires().fold(0, |params, node| params | graph.params(node));
    let mut intervals = Intervals::new(graph, bounds.iter().map(|b| b.node).chain(requires()));

    let mut boxes: Vec<Vec<(u64, u64)>> = vec![axes.iter().map(|a| (0, a.len() - 1)).collect()];
    for _ in 0..MAX_BOXES.min(MAX_NODE_VISITS / (intervals.len() + bounds.len() + 1)) {
        let Some(mut ends) = boxes.pop() else { return Search::Sound };
        intervals.set_params(|param| axes[param].interval(ends[param]));
        let passes = intervals.all_true(requires());
        let doubtful = bounds.iter().find(|bound| {
            let Interval { lo, hi } = intervals.of(bound.node);
            !bound.allows(lo) || !bound.allows(hi)
        });
        let Some(bound) = doubtful.filter(|_| passes != Some(false)) else { continue };

        let read = graph.params(bound.node) | if passes.is_none() { required } else { 0 };
        let open = (0..axes.len().min(32)).filter(|&p| read >> p & 1 == 1 && ends[p].0 < ends[p].1);
        let Some(widest) = open.max_by_key(|&p| ends[p].1 - ends[p].0) else {
            return Search::Broken(axes.iter().zip(&ends).map(|(a, e)| a.value(e.1)).collect());
        };
        let (first, last) = ends[widest];
        ends[widest] = (first, first.midpoint(last));
        boxes.push(ends.clone());
        ends[widest] = (first.midpoint(last) + 1, last);
        boxes.push(ends);
    }
    Search::Unsure
}
