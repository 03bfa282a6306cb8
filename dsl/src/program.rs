//! A checked strategy.

use std::sync::Arc;

use data::Bars;

use crate::diagnostic::{Diagnostics, Span};
use crate::fixed::Fixed;
use crate::graph::{Column, Graph, Input, Node, NodeId, Rules};
use crate::limits::Bound;
use crate::range::ParamRange;
use crate::syntax::{ExprId, Tree};
use crate::timeline::{Timeline, UNKNOWN, Unfit};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) source: String,
    pub(crate) tree: Tree,
    pub(crate) params: Vec<Param>,
    pub(crate) graph: Graph,
    pub(crate) rules: Rules,
    pub(crate) requires: Vec<Require>,
    pub(crate) plots: Vec<Plot>,
    /// The node of each expression of the tree that is in no function.
    pub(crate) nodes: Vec<Option<NodeId>>,
    pub(crate) passages: Vec<Passage>,
    pub(crate) bounds: Vec<Bound>,
    pub(crate) warnings: Diagnostics,
    pub(crate) bound_inputs: Vec<String>,
    pub(crate) lone_value: Option<ExprId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    /// Where its name is declared, or first used if it is free.
    pub span: Span,
    pub default: f32,
    pub range: Option<ParamRange>,
    /// It is only ever a length or a delay, so a sweep gives it whole numbers.
    pub whole: bool,
    /// It is a free name of a lone expression, so its default means nothing.
    pub free: bool,
}

/// A `require` line's test.
#[derive(Clone, Copy, Debug)]
pub struct Require {
    pub node: NodeId,
    pub span: Span,
}

/// A series that a `plot` line marks for the charts. Its text is its label.
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    pub node: NodeId,
    pub span: Span,
}

/// A stretch of the source, and its value. One in a function comes once for each call.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub node: NodeId,
    pub span: Span,
    /// It is a call, a lag, a variable's line, or an operation that is all of a line's value.
    pub stands_out: bool,
}

impl Program {
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// In their declared order, which is that of the values in a row.
    pub fn params(&self) -> &[Param] {
        &self.params
    }

    /// The inputs of a lone expression, which no line declares.
    pub fn bound_inputs(&self) -> &[String] {
        &self.bound_inputs
    }

    /// The expression that a lone one ends with.
    pub fn lone_value(&self) -> Option<ExprId> {
        self.lone_value
    }

    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Every expression of the source, whether a rule reads it or not.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn requires(&self) -> &[Require] {
        &self.requires
    }

    pub fn plots(&self) -> &[Plot] {
        &self.plots
    }

    /// The node that has an expression's value. One in a function has a node for each call, so it
    /// cannot be asked for.
    pub fn node(&self, expr: ExprId) -> NodeId {
        self.nodes[expr.index()].expect("the expression is in no function")
    }

    /// In the order in which they are worked out.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// The first passage that reads a node, among those whose nodes are `reached`.
    pub(crate) fn first_reader(&self, node: NodeId, reached: &[bool]) -> Option<Span> {
        let mut reads = vec![false; self.graph.ids().len()];
        for id in self.graph.ids().filter(|id| reached[id.index()]) {
            let inputs = self.graph.node(id).inputs();
            reads[id.index()] = id == node || inputs.iter().any(|input| reads[input.index()]);
        }
        self.passages.iter().find(|passage| reads[passage.node.index()]).map(|passage| passage.span)
    }

    /// The inputs that any of `roots` reads.
    pub fn inputs(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<&Input> {
        let reached = self.graph.reached(roots);
        let input =
            |id| if let Node::Input(input) = self.graph.node(id) { Some(input) } else { None };
        self.graph.ids().filter(|id| reached[id.index()]).filter_map(input).collect()
    }

    /// The row of the params' defaults.
    pub fn defaults(&self) -> Vec<f32> {
        self.params.iter().map(|param| param.default).collect()
    }

    /// Whether a rule or a setting reads `column`. The broker reads the four prices regardless.
    pub fn reads(&self, column: Column) -> bool {
        self.reaches(self.rules.nodes(), &Node::Column(column))
    }

    /// The first bar on which a row's entry signals count. Where that
    /// [depends on the bars](Self::warmup_needs_bars), this is the least that it can be.
    pub fn warmup(&self, row: &[f32]) -> u32 {
        self.warmup_by(row, &UNKNOWN)
    }

    /// The same on some bars.
    pub fn warmup_on(&self, row: &[f32], bars: &Bars) -> Result<u32, Unfit> {
        Ok(self.warmup_by(row, &self.timeline(self.rules.nodes(), bars)?))
    }

    /// Whether a rule or a setting reads an input or longer bars.
    pub fn warmup_needs_bars(&self) -> bool {
        let reached = self.graph.reached(self.rules.nodes());
        let outside = |id| matches!(self.graph.node(id), Node::Input(_) | Node::On { .. });
        self.graph.ids().any(|id| reached[id.index()] && outside(id))
    }

    /// What `roots` need to know of some bars.
    pub fn timeline(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        bars: &Bars,
    ) -> Result<Timeline, Unfit> {
        let mut timeline = Timeline::default();
        timeline.cover(&self.graph, roots, bars, |frame| frame.group(bars).map(Arc::new))?;
        Ok(timeline)
    }

    /// The same on a timeline that covers the rules.
    pub fn warmup_by(&self, row: &[f32], timeline: &Timeline) -> u32 {
        let mut fixed = Fixed::on(&self.graph, self.rules.nodes(), timeline);
        fixed.set_row(row);
        self.rules.nodes().map(|node| fixed.formed(node)).max().unwrap_or(0)
    }

    /// Whether any of `roots` reads `node`.
    pub fn reaches(&self, roots: impl IntoIterator<Item = NodeId>, node: &Node) -> bool {
        let reached = self.graph.reached(roots);
        self.graph.ids().any(|id| reached[id.index()] && self.graph.node(id) == node)
    }
}

/// A lone expression, as a program with no rules whose params are the free names.
#[derive(Clone, Debug)]
pub struct Expression {
    pub program: Program,
}

impl Expression {
    pub fn node(&self) -> NodeId {
        self.program.node(self.program.lone_value.expect("an expression has a value"))
    }

    pub fn reads(&self, column: Column) -> bool {
        self.program.reaches([self.node()], &Node::Column(column))
    }

    /// The first bar on which the expression is fully formed for a row.
    pub fn formed(&self, row: &[f32]) -> u32 {
        let mut fixed = Fixed::new(&self.program.graph, [self.node()]);
        fixed.set_row(row);
        fixed.formed(self.node())
    }
}
