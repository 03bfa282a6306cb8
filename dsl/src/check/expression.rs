//! Lowers expressions, and checks their names and their calls of built-ins.

use super::bounds;
use super::lower::Lowering;
use super::names::Meaning;
use crate::builtins::{self, Builtin, Kind};
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::{Graph, Node, NodeId, Varies};
use crate::program::Passage;
use crate::syntax::{Expr, ExprId, ExprKind};

/// An argument of a call, with its node unless it has an error.
pub(super) type Given<'a> = (&'a Expr, Option<NodeId>);

impl<'a> Lowering<'a> {
    pub fn expression(&mut self, root: ExprId) -> Option<NodeId> {
        let mut nodes = Vec::new();
        for (id, expr) in self.tree.parts(root) {
            let node = self.expr(expr, |part| nodes[nodes.len() + part.index() - id.index()]);
            let stands_out = match expr.kind {
                ExprKind::Call { .. } | ExprKind::Lag { .. } => true,
                ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Text(_) => false,
                _ => id == root,
            };
            self.passage(node, expr.span, stands_out);
            if !self.names.in_function() {
                self.program.nodes[id.index()] = node;
            }
            nodes.push(node);
        }
        nodes.pop().flatten()
    }

    pub fn passage(&mut self, node: Option<NodeId>, span: Span, stands_out: bool) {
        let node = node.filter(|_| !self.calls.is_trial());
        self.program.passages.extend(node.map(|node| Passage { node, span, stands_out }));
    }

    /// `node` gives those of its operands.
    fn expr(&mut self, expr: &'a Expr, node: impl Fn(ExprId) -> Option<NodeId>) -> Option<NodeId> {
        let tree = self.tree;
        let given = |&id: &ExprId| (&tree[id], node(id));
        let mut operand = |id| node(id).map(|node| self.used(node, Kind::Series));
        match expr.kind {
            ExprKind::Number(value) => Some(self.program.graph.number(value)),
            ExprKind::Name(ref name) => self.value(name, expr.span),
            // The call says what is wrong with it.
            ExprKind::Text(ref text) => {
                Some(self.program.graph.add(Node::Interval(text.parse().ok()?)))
            }
            ExprKind::Group(inner) => node(inner),
            ExprKind::Prefix(prefix, x) => {
                let x = operand(x)?;
                Some(self.program.graph.unary(prefix.into(), x))
            }
            ExprKind::Infix(infix, a, b) => {
                let (a, b) = (operand(a), operand(b));
                Some(self.program.graph.infix(infix.into(), a?, b?))
            }
            ExprKind::Lag { input, by } => self.lag([given(&input), given(&by)], expr.span),
            ExprKind::Call { ref function, ref arguments } => {
                let arguments: Vec<_> = arguments.iter().map(given).collect();
                if let Some(own) = self.names.function(&function.text) {
                    return self.write_out(own, &arguments, expr.span);
                }
                // Indicators of whole bars take nothing, and are often written `true_range()`.
                let callable = |b: &&Builtin| !b.is_value() || !b.reserved && arguments.is_empty();
                let Some(builtin) = builtins::find(&function.text).filter(callable) else {
                    if !self.names.lost.contains(&*function.text) {
                        self.errors.push_with(|| self.names.unknown_function(tree, function));
                    }
                    return None;
                };
                self.call(builtin, &arguments, expr.span, |graph, x| builtin.lower(graph, x))
            }
        }
    }

    fn value(&mut self, name: &'a str, span: Span) -> Option<NodeId> {
        match self.names.get(name) {
            Some(Meaning::Value(node)) => return node,
            Some(Meaning::Variable(own)) => return Some(self.program.graph.last(own?.variable)),
            Some(Meaning::OuterVariable) => {
                self.errors.push(super::variables::outer(name, span, "read"));
                return None;
            }
            None => {}
        }
        // A lone expression has no account, so there most words of trade state are free names.
        let fits = |b: &&Builtin| b.is_value() && (b.reserved || !self.lone || !b.is_trade_state());
        if let Some(builtin) = builtins::find(name).filter(fits) {
            return self.call(builtin, &[], span, |graph, x| builtin.lower(graph, x));
        }
        if self.lone && self.names.line_of(self.tree, name).is_none() {
            self.declare(name, span, None, None);
            return self.value(name, span);
        }
        if !self.names.lost.contains(name) {
            self.errors.push_with(|| self.names.unknown_value(self.tree, name, span));
        }
        None
    }

    /// Checks the arguments of a built-in, and has `lower` make its node from theirs.
    pub fn call(
        &mut self,
        builtin: &Builtin,
        arguments: &[Given],
        span: Span,
        lower: impl FnOnce(&mut Graph, &[NodeId]) -> NodeId,
    ) -> Option<NodeId> {
        let (name, wanted) = (builtin.name, builtin.arguments.len());
        if arguments.len() != wanted {
            self.report(miscount(name, wanted, arguments.len(), &builtin.signature(), span));
            return None;
        }
        if self.lone && builtin.is_trade_state() {
            self.report(
                Diagnostic::error(span, format!("`{name}` has a value only in a strategy"))
                    .help("a lone expression reads the bars, and has no account"),
            );
            return None;
        }
        if let Some((first, _)) = arguments.first() {
            self.first_argument(builtin, first).map_err(|error| self.report(error)).ok()?;
        }
        let mut given = Vec::with_capacity(wanted);
        for (argument, &(expr, node)) in builtin.arguments.iter().zip(arguments) {
            let Some(node) = node else { continue };
            if argument.kind == Kind::Series || self.program.graph.varies(node) == Varies::Row {
                given.push((self.used(node, argument.kind), self.calls.place(expr.span)));
                continue;
            }
            let signature = builtin.signature();
            let message =
                format!("`{}` in `{signature}` cannot change from bar to bar", argument.name);
            self.report(
                Diagnostic::error(expr.span, message).help("use only params and numbers here"),
            );
        }
        if given.len() < wanted {
            return None;
        }
        if let [_, (expr, Some(node))] = *arguments
            && builtin.arguments[0].kind == Kind::Interval
        {
            self.on_longer_bars(node, expr.span).map_err(|error| self.report(error)).ok()?;
        }
        let (graph, span) = (&mut self.program.graph, self.calls.place(span));
        let (known, inputs): (_, Vec<_>) = (graph.ids().len(), given.iter().map(|x| x.0).collect());
        let node = lower(graph, &inputs);
        bounds::collect(graph, known, builtin, &given, span, &mut self.program.bounds);
        Some(node)
    }
}

pub(super) fn miscount(
    name: &str,
    wanted: usize,
    found: usize,
    signature: &str,
    span: Span,
) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(span, format!("`{name}` takes {wanted} argument{plural}, and has {found}"))
        .help(format!("write `{signature}`"))
}
