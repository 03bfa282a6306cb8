//! Whether a program can run on some bars.

use data::{Bars, Mention, message};

use crate::diagnostic::Span;
use crate::graph::{Clock, Node, NodeId};
use crate::program::{Passage, Program};
use crate::syntax::StatementKind;
use crate::timeline::{Unfit, column};
use crate::words::{clip, thousands};

/// A 32-bit float counts no further without rounding.
const MAX_NUMBERED_BARS: usize = 1 << 24;

impl Program {
    /// Refuses bars that lack an input's column, or whose times do not settle what the program asks
    /// of them. The inputs that are `given` need no column, but have no values on longer bars.
    pub fn check_bars(&self, bars: &Bars, given: &[(String, u32)]) -> Result<(), Unfit> {
        let is_given = |name: &str| given.iter().any(|(known, _)| known == name);
        for statement in &self.tree.statements {
            let StatementKind::Input { name, empty } = &statement.kind else { continue };
            let at = |why| self.unfit_at(name.span, why);
            if !is_given(&name.text) {
                column(bars, &name.text).map_err(at)?;
            } else if empty.is_some_and(|number| number.value != 0.0) {
                let name = clip(&name.text);
                return Err(at(Unfit(message!(
                    "`{name}` is bound on the engine, where its NaNs have become 0; write `or 0`, \
                     or make it a column of the bars"
                ))));
            }
        }
        for name in self.bound_inputs.iter().filter(|name| !is_given(name)) {
            column(bars, name)?;
        }
        for &Passage { node, span, .. } in &self.passages {
            self.check_longer(node, bars, given).map_err(|why| self.unfit_at(span, why))?;
        }
        let reached = self.graph.reached(self.outputs());
        for node in self.graph.ids().filter(|id| reached[id.index()]) {
            let at =
                |why| self.unfit_at(self.first_reader(node, &reached).unwrap_or_default(), why);
            self.check_clock(node, bars).map_err(at)?;
        }
        self.check_bar_index(bars.len())
    }

    /// Each input in use that repeats a value in empty cells, and how many those are.
    pub fn carried_forward(&self, bars: &Bars) -> Vec<(&str, usize)> {
        let inputs = self.inputs(self.outputs()).into_iter().filter(|input| input.empty.is_none());
        let counts = inputs.filter_map(|input| {
            let cells = column(bars, &input.name).ok()?.iter().skip_while(|cell| cell.is_nan());
            Some((&*input.name, cells.filter(|cell| cell.is_nan()).count()))
        });
        counts.filter(|&(_, count)| count > 0).collect()
    }

    /// Refuses a `bar_index` that would be rounded on so many bars.
    pub fn check_bar_index(&self, count: usize) -> Result<(), Unfit> {
        if count <= MAX_NUMBERED_BARS {
            return Ok(());
        }
        // Inside `on` it counts the longer bars, so those are not followed.
        let mut is_read = vec![false; self.graph.ids().len()];
        let mut open: Vec<_> = self.outputs().collect();
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut is_read[id.index()], true) {
                open.extend(
                    self.graph.node(id).series_inputs().into_iter().chain(self.graph.carried(id)),
                );
            }
        }
        let is_it =
            |node: NodeId| is_read[node.index()] && *self.graph.node(node) == Node::BarIndex;
        let Some(written) = self.passages.iter().find(|passage| is_it(passage.node)) else {
            return Ok(());
        };
        let [most, count] = [MAX_NUMBERED_BARS, count].map(|count| thousands(count as u64));
        let why = message!(
            "`bar_index` is exact on up to {most} bars, and there are {count}; use the clock or \
             `bars_since`, a shorter file, or longer bars from ",
            Mention::named("resample")
        );
        Err(self.unfit_at(written.span, Unfit(why)))
    }

    /// What is traded on or drawn, or else the whole of a lone expression.
    fn outputs(&self) -> impl Iterator<Item = NodeId> {
        let lone = self.lone_value.map(|value| self.node(value));
        self.rules.nodes().chain(self.plots.iter().map(|plot| plot.node)).chain(lone)
    }

    fn check_longer(
        &self,
        node: NodeId,
        bars: &Bars,
        given: &[(String, u32)],
    ) -> Result<(), Unfit> {
        let Node::On { interval, input } = *self.graph.node(node) else { return Ok(()) };
        bars.check_longer(interval)?;
        let is_read = |name: &str| self.inputs([input]).iter().any(|read| read.name == name);
        let mut names = given.iter().map(|(name, _)| name);
        let Some(name) = names.find(|name| is_read(name)).map(|name| clip(name)) else {
            return Ok(());
        };
        Err(Unfit(message!(
            "`on` cannot read `{name}`, which is bound on the engine; make it a column of the \
             bars, or use `on` in the indicator that computes it"
        )))
    }

    fn check_clock(&self, node: NodeId, bars: &Bars) -> Result<(), Unfit> {
        let interval = match *self.graph.node(node) {
            Node::On { interval, .. }
            | Node::Clock(Clock::IsFirst(interval) | Clock::IsLast(interval)) => Some(interval),
            Node::Clock(_) => None,
            _ => return Ok(()),
        };
        let zone = self.graph.zone.as_ref();
        zone.map_or(Ok(()), |zone| bars.check_zone(zone))?;
        Ok(interval.map_or(Ok(()), |interval| bars.check_days(interval, zone))?)
    }

    fn unfit_at(&self, span: Span, Unfit(why): Unfit) -> Unfit {
        let line = span.position(&self.source).0;
        Unfit(message!("line {line}: ", why))
    }
}
