//! The jobs that read inputs, the clock and longer bars.
//!
//! The expressions of one interval that read the same params are a plan of their own. It runs first,
//! once for each distinct value of those, and leaves their whole series among the accounts. So tiles
//! need not line up with the longer bars, and all that is left for each bar is to look its value up.

use std::collections::BTreeMap;

use vm::CHUNK;
use vm::kernel::Kernel;

use super::Market;
use crate::fixed::Fixed;
use crate::graph::{Interval, Node, NodeId};
use crate::plan::field::{Field, fields};
use crate::plan::outside::{Feed, LongerRows};
use crate::plan::table::{Makes, Output};
use crate::timeline::Frame;

impl Market<'_> {
    pub fn feed(&mut self, feed: Feed) -> Output {
        let known = self.table.outside.feeds.iter().find(|(known, _)| *known == feed);
        let id = known.map(|&(_, id)| id).unwrap_or_else(|| {
            let recalled = self.table.memo.recall_feed(&feed, self.table.series.count());
            let id = recalled.unwrap_or_else(|| self.table.series.add(1, 0));
            self.table.outside.feeds.push((feed, id));
            id
        });
        Output { id: id.into(), stage: 0 }
    }

    pub fn gather(&mut self, interval: Interval, node: NodeId) -> Output {
        let (params, frame) = (self.graph.params(node), Frame::of(self.graph, interval));
        let classes = self.classifier.of(params);
        let closed = self.feed(Feed::Closed(frame.clone()));
        let all = &mut self.table.outside.longer;
        let index = *self.longer.entry((interval, params)).or_insert_with(|| {
            let (longer, _) =
                self.timeline.frame(self.graph, interval).expect("the timeline covers the plan");
            let bars = longer.closed_by(self.table.bars as usize - 1) as u32;
            let count = classes.count();
            let rows = (0..count).flat_map(|class| self.classifier.row(classes.first_row(class)));
            let (values, nodes, places) = (rows.copied().collect(), Vec::new(), Vec::new());
            let graph = self.shared_graph.get_or_insert_with(|| self.graph.clone().into()).clone();
            all.push(LongerRows { frame, graph, nodes, places, values, count, bars });
            all.len() - 1
        });

        let (rows, at) = (&mut all[index], self.table.account_words);
        let (count, bars) = (rows.count as u64, rows.bars);
        rows.nodes.push(node);
        rows.places.push(at);
        self.table.account_words += (count * u64::from(bars)).next_multiple_of(CHUNK.into());
        // An arena that these overflow is refused when it is laid out.
        let places = (0..count).map(|class| (at + class * u64::from(bars)) as u32).collect();
        let record = fields![&closed.id, &Field::new(classes, places), bars];
        self.table.add(self.classifier, Kernel::Gather, &record, Makes::Series, 0)
    }

    /// The first formed bar of each input and `on` that is read.
    pub fn formed_by_timeline(&self) -> Vec<(NodeId, Field)> {
        // Those that read the same params take one pass over the graph between them.
        let mut groups = BTreeMap::<u32, Vec<NodeId>>::new();
        for id in self.graph.ids().filter(|&id| self.needs.of(id).reached) {
            if matches!(self.graph.node(id), Node::Input(_) | Node::On { .. }) {
                groups.entry(self.graph.params(id)).or_default().push(id);
            }
        }
        let mut found = Vec::new();
        for (params, ids) in groups {
            let classes = self.classifier.of(params);
            let mut fixed = Fixed::on(self.graph, ids.iter().copied(), self.timeline);
            let mut formed = vec![Vec::new(); ids.len()];
            for class in 0..classes.count() {
                fixed.set_row(self.classifier.row(classes.first_row(class)));
                formed.iter_mut().zip(&ids).for_each(|(bars, &id)| bars.push(fixed.formed(id)));
            }
            let fields = formed.into_iter().map(|bars| Field::new(classes.clone(), bars));
            found.extend(ids.into_iter().zip(fields));
        }
        found
    }
}
