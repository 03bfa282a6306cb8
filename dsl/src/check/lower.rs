//! Resolves names, checks calls and builds the graph, in one pass over the tree.

use super::bounds;
use super::names::Names;
use crate::builtins::{self, Builtin, Kind};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::{Binary, Interval, Node, NodeId, Varies};
use crate::limits::MAX_PARAMS;
use crate::program::{Param, Plot, Program, Require};
use crate::range::{ParamRange, narrow};
use crate::syntax::{Expr, ExprId, ExprKind, RangeClause, Setting, Signal, StatementKind, Tree};

pub(super) struct Lowering<'a> {
    tree: &'a Tree,
    pub names: Names<'a>,
    /// For each expression so far. One with an error has none, and its users report nothing more.
    pub nodes: Vec<Option<NodeId>>,
    pub program: Program,
    pub intervals: Vec<Interval>,
    pub errors: Diagnostics,
}

impl<'a> Lowering<'a> {
    pub fn new(tree: &'a Tree, errors: Diagnostics) -> Self {
        let (names, nodes, program, intervals) = Default::default();
        Self { tree, names, nodes, program, intervals, errors }
    }

    pub fn statements(&mut self) {
        let statements = &self.tree.statements;
        // These come first because they hold above their lines too.
        for statement in statements {
            match &statement.kind {
                StatementKind::Param { name, default, range } => {
                    let range = range.and_then(|clause| self.range(clause));
                    self.declare(&name.text, name.span, Some(narrow(default.value)), range);
                }
                StatementKind::Input(name) => {
                    let node = self.program.graph.add(Node::Input(name.text.clone()));
                    self.names.define(&name.text, name.span, Some(node), &mut self.errors);
                }
                StatementKind::Timezone(name) => self.timezone(name),
                _ => {}
            }
        }
        for statement in statements {
            let Some(expr) = statement.kind.expr() else { continue };
            self.expressions_through(expr);
            match (&statement.kind, self.nodes[expr.index()]) {
                (StatementKind::Let { name, .. }, node) => {
                    self.names.define(&name.text, name.span, node, &mut self.errors);
                }
                (StatementKind::Require(_), Some(node)) => self.require(node, self.tree[expr].span),
                (StatementKind::Plot(_), Some(node)) => {
                    self.program.plots.push(Plot { node, span: self.tree[expr].span })
                }
                (&StatementKind::Rule { signal, .. }, Some(node)) => self.rule(signal, node),
                (&StatementKind::Set { setting, .. }, node) => {
                    *match setting {
                        Setting::StopLoss => &mut self.program.rules.stop_loss,
                        Setting::TakeProfit => &mut self.program.rules.take_profit,
                        Setting::TrailStop => &mut self.program.rules.trail_stop,
                        Setting::Size => &mut self.program.rules.size,
                    } = node;
                }
                _ => {}
            }
        }
    }

    pub fn declare_if_free(&mut self, name: &'a str, span: Span) {
        if self.names.get(name).is_none() && !builtins::find(name).is_some_and(Builtin::is_value) {
            self.declare(name, span, None, None);
        }
    }

    fn declare(
        &mut self,
        name: &'a str,
        span: Span,
        value: Option<f32>,
        range: Option<ParamRange>,
    ) {
        let index = self.program.params.len();
        let node = (index < MAX_PARAMS).then(|| self.program.graph.add(Node::Param(index as u8)));
        self.names.define(name, span, node, &mut self.errors);
        if index == MAX_PARAMS {
            self.errors.push(
                Diagnostic::error(span, format!("a strategy can have at most {MAX_PARAMS} params"))
                    .help("use `let` for a value that is never swept"),
            );
        }
        let (name, default, free) = (name.to_owned(), value.unwrap_or(0.0), value.is_none());
        self.program.params.push(Param { name, span, default, range, whole: false, free });
    }

    fn range(&mut self, clause: RangeClause) -> Option<ParamRange> {
        let RangeClause { lo, hi, step, span } = clause;
        let range = ParamRange { lo: lo.value, hi: hi.value, step: step.map(|step| step.value) };
        let fault = range.check().err();
        if let Some(fault) = &fault {
            self.errors.push(Diagnostic::error(span, fault.to_string()));
        }
        fault.is_none().then_some(range)
    }

    fn require(&mut self, node: NodeId, span: Span) {
        if self.program.graph.varies(node) == Varies::Row {
            self.program.requires.push(Require { node, span });
        } else {
            self.errors
                .push(Diagnostic::error(span, "`require` can read only params and numbers").help(
                    "it chooses a sweep's rows; a test of the bars belongs in an entry rule",
                ));
        }
    }

    fn rule(&mut self, signal: Signal, node: NodeId) {
        let rule = match signal {
            Signal::EnterLong => &mut self.program.rules.enter_long,
            Signal::ExitLong => &mut self.program.rules.exit_long,
            Signal::EnterShort => &mut self.program.rules.enter_short,
            Signal::ExitShort => &mut self.program.rules.exit_short,
        };
        *rule =
            Some(rule.map_or(node, |earlier| self.program.graph.binary(Binary::Or, earlier, node)));
    }

    /// Lowers the expressions that are not yet lowered, up to and including `last`.
    pub fn expressions_through(&mut self, last: ExprId) {
        let tree = self.tree;
        for expr in tree.between(self.nodes.len(), last) {
            let node = self.expr(expr);
            self.nodes.push(node);
        }
    }

    fn expr(&mut self, expr: &Expr) -> Option<NodeId> {
        let node = |id: ExprId| self.nodes[id.index()];
        match expr.kind {
            ExprKind::Number(value) => Some(self.program.graph.number(value)),
            ExprKind::Name(ref name) => self.value(name, expr.span),
            // The call says what is wrong with it.
            ExprKind::Text(ref text) => {
                Some(self.program.graph.add(Node::Interval(text.parse().ok()?)))
            }
            ExprKind::Group(inner) => node(inner),
            ExprKind::Prefix(prefix, x) => Some(self.program.graph.unary(prefix.into(), node(x)?)),
            ExprKind::Infix(infix, a, b) => {
                Some(self.program.graph.binary(infix.into(), node(a)?, node(b)?))
            }
            ExprKind::Lag { input, by } => {
                self.call(builtins::find("delay")?, &[input, by], expr.span)
            }
            ExprKind::Call { ref function, ref arguments } => {
                // Indicators of whole bars take nothing, and are often written `true_range()`.
                let callable = |b: &&Builtin| !b.is_value() || !b.reserved && arguments.is_empty();
                match builtins::find(&function.text).filter(callable) {
                    Some(builtin) => self.call(builtin, arguments, expr.span),
                    None => {
                        self.errors.push_with(|| self.names.unknown_function(function));
                        None
                    }
                }
            }
        }
    }

    fn value(&mut self, name: &str, span: Span) -> Option<NodeId> {
        if let Some(node) = self.names.get(name) {
            return node;
        }
        if let Some(builtin) = builtins::find(name).filter(|builtin| builtin.is_value()) {
            return Some(builtin.lower(&mut self.program.graph, &[]));
        }
        if !self.names.lost.contains(name) {
            self.errors.push_with(|| self.names.unknown_value(self.tree, name, span));
        }
        None
    }

    fn call(&mut self, builtin: &Builtin, arguments: &[ExprId], span: Span) -> Option<NodeId> {
        let (name, wanted, found) = (builtin.name, builtin.arguments.len(), arguments.len());
        if found != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{name}` takes {wanted} argument{plural}, and has {found}");
            let help = format!("write `{}`", builtin.signature());
            self.errors.push(Diagnostic::error(span, message).help(help));
            return None;
        }
        if let Some(&first) = arguments.first() {
            let tree = self.tree;
            self.first_argument(builtin, &tree[first])
                .map_err(|error| self.errors.push(error))
                .ok()?;
        }
        let mut given = Vec::with_capacity(wanted);
        for (argument, &expr) in builtin.arguments.iter().zip(arguments) {
            let (Some(node), span) = (self.nodes[expr.index()], self.tree[expr].span) else {
                continue;
            };
            if argument.kind == Kind::Series || self.program.graph.varies(node) == Varies::Row {
                given.push((node, span));
                continue;
            }
            let signature = builtin.signature();
            let message =
                format!("`{}` in `{signature}` cannot change from bar to bar", argument.name);
            self.errors
                .push(Diagnostic::error(span, message).help("use only params and numbers here"));
        }
        if given.len() < wanted {
            return None;
        }
        if let [_, (node, span)] = given[..]
            && builtin.arguments[0].kind == Kind::Interval
        {
            self.on_longer_bars(node, span).map_err(|error| self.errors.push(error)).ok()?;
        }
        let known = self.program.graph.ids().len();
        let inputs: Vec<NodeId> = given.iter().map(|&(node, _)| node).collect();
        let node = builtin.lower(&mut self.program.graph, &inputs);
        bounds::collect(
            &self.program.graph,
            known,
            builtin,
            &given,
            span,
            &mut self.program.bounds,
        );
        Some(node)
    }
}
