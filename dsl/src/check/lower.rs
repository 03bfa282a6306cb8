//! Resolves names, checks calls and builds the graph, in one pass over the statements.

use super::functions::Calls;
use super::names::{Meaning, Names};
use super::whole::Uses;
use crate::builtins::Kind;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::{Binary, Input, Interval, Node, NodeId, Varies};
use crate::limits::MAX_PARAMS;
use crate::program::{Param, Plot, Program, Require};
use crate::range::{ParamRange, narrow};
use crate::syntax::{ExprId, RangeClause, Setting, Signal, Statement, StatementKind, Tree};

/// An expression with an error has no node, and its users report nothing more.
pub(super) struct Lowering<'a> {
    pub tree: &'a Tree,
    pub names: Names<'a>,
    pub program: Program,
    pub intervals: Vec<Interval>,
    /// What each `on` that reads a variable is given. A later line may change what that reads.
    pub longer_variables: Vec<(NodeId, Span)>,
    pub calls: Calls<'a>,
    pub uses: Uses,
    /// It is a lone expression, whose free names become params.
    pub lone: bool,
    pub errors: Diagnostics,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &str, tree: &'a Tree, errors: Diagnostics) -> Self {
        let (names, intervals, longer_variables, calls, uses, lone) = Default::default();
        let nodes = vec![None; tree.exprs().len()];
        let program = Program { source: source.into(), nodes, ..Program::default() };
        Self { tree, names, program, intervals, longer_variables, calls, uses, lone, errors }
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
                StatementKind::Input { name, empty } => {
                    self.input(&name.text, name.span, empty.map(|number| narrow(number.value)));
                }
                StatementKind::Timezone(name) => self.timezone(name),
                _ => {}
            }
        }
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub fn statement(&mut self, Statement { kind, span }: &'a Statement) {
        match *kind {
            StatementKind::Let { ref name, value } => {
                let meaning = Meaning::Value(self.expression(value));
                self.names.define(name, meaning, &mut self.errors);
            }
            StatementKind::Var { ref name, start } => self.variable(name, start, *span),
            StatementKind::Assign { ref name, value, when } => {
                self.assign(name, value, when, *span)
            }
            StatementKind::Def(ref function) => self.function(function),
            StatementKind::Require(expr) => {
                if let Some(node) = self.aside(expr) {
                    self.require(node, self.tree[expr].span);
                }
            }
            StatementKind::Plot(expr) => {
                let plot = self.aside(expr).map(|node| Plot { node, span: self.tree[expr].span });
                self.program.plots.extend(plot);
            }
            StatementKind::Rule { signal, when } => {
                if let Some(node) = self.series(when) {
                    self.rule(signal, node);
                }
            }
            StatementKind::Set { setting, value } => {
                *match setting {
                    Setting::StopLoss => &mut self.program.rules.stop_loss,
                    Setting::TakeProfit => &mut self.program.rules.take_profit,
                    Setting::TrailStop => &mut self.program.rules.trail_stop,
                    Setting::Size => &mut self.program.rules.size,
                } = self.series(value);
            }
            StatementKind::Param { .. }
            | StatementKind::Input { .. }
            | StatementKind::Timezone(_) => {}
        }
    }

    /// An expression whose value is used on every bar.
    pub fn series(&mut self, root: ExprId) -> Option<NodeId> {
        self.expression(root).map(|node| self.used(node, Kind::Series))
    }

    /// An expression whose use of the params is ignored: `require fast < slow` should not make
    /// lengths fractional, and a plot must not change a sweep's rows.
    fn aside(&mut self, root: ExprId) -> Option<NodeId> {
        let uses = self.uses;
        let node = self.expression(root);
        self.uses = uses;
        node
    }

    pub fn used(&mut self, node: NodeId, kind: Kind) -> NodeId {
        self.uses.note(self.program.graph.node(node), kind);
        node
    }

    pub fn input(&mut self, name: &'a str, span: Span, empty: Option<f32>) {
        let input = Input { name: name.into(), empty: empty.map(f32::to_bits) };
        let node = self.program.graph.add(Node::Input(input));
        self.names.define_everywhere(name, span, Some(node), &mut self.errors);
    }

    pub fn declare(
        &mut self,
        name: &'a str,
        span: Span,
        value: Option<f32>,
        range: Option<ParamRange>,
    ) {
        let index = self.program.params.len();
        let node = (index < MAX_PARAMS).then(|| self.program.graph.add(Node::Param(index as u8)));
        self.names.define_everywhere(name, span, node, &mut self.errors);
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
}
