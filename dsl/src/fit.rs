//! Whether a program can run on some bars.

use data::{Bars, Mention, message};

use crate::diagnostic::Span;
use crate::graph::{Clock, Node, NodeId};
use crate::program::Program;
use crate::syntax::{ExprKind, StatementKind};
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
            if let StatementKind::Input(name) = &statement.kind
                && !is_given(&name.text)
            {
                column(bars, &name.text).map_err(|why| self.unfit_at(name.span, why))?;
            }
        }
        for name in self.bound_inputs.iter().filter(|name| !is_given(name)) {
            column(bars, name)?;
        }
        let reached = self.graph.reached(self.outputs());
        for (id, expr) in self.tree.exprs() {
            let (node, at) = (self.node(id), |why| self.unfit_at(expr.span, why));
            self.check_longer(node, bars, given).map_err(at)?;
            if reached[node.index()] {
                self.check_clock(node, bars).map_err(at)?;
            }
        }
        self.check_bar_index(bars.len())
    }

    /// Refuses a `bar_index` that would be rounded on so many bars.
    pub fn check_bar_index(&self, count: usize) -> Result<(), Unfit> {
        if count <= MAX_NUMBERED_BARS {
            return Ok(());
        }
        // Inside `on` it counts the longer bars, so those are not followed.
        let mut is_read = vec![false; self.graph.ids().len()];
        self.outputs().for_each(|node| is_read[node.index()] = true);
        for id in self.graph.ids().rev() {
            if is_read[id.index()] {
                let inputs = self.graph.node(id).series_inputs();
                inputs.into_iter().for_each(|input| is_read[input.index()] = true);
            }
        }
        let written = self.tree.exprs().find(|&(id, expr)| {
            let node = self.node(id);
            is_read[node.index()]
                && matches!(
                    (&expr.kind, self.graph.node(node)),
                    (ExprKind::Name(_), Node::BarIndex)
                )
        });
        let Some((_, expr)) = written else { return Ok(()) };
        let [most, count] = [MAX_NUMBERED_BARS, count].map(|count| thousands(count as u64));
        let why = message!(
            "`bar_index` is exact on up to {most} bars, and there are {count}; use the clock or \
             `bars_since`, a shorter file, or longer bars from ",
            Mention::named("resample")
        );
        Err(self.unfit_at(expr.span, Unfit(why)))
    }

    /// What is traded on or drawn, or else the whole of a lone expression.
    fn outputs(&self) -> impl Iterator<Item = NodeId> {
        let lone = self.nodes.last().copied().filter(|_| self.tree.statements.is_empty());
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
        let read = |(name, _): &&(String, _)| self.reaches([input], &Node::Input(name.clone()));
        let Some(name) = given.iter().find(read).map(|(name, _)| clip(name)) else { return Ok(()) };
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
