//! `var`, `:=`, and the lag of a variable.

use super::expression::Given;
use super::lower::Lowering;
use super::names::{Declared, Meaning};
use crate::builtins;
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::{Node, NodeId};
use crate::limits::MAX_VARIABLES;
use crate::syntax::{ExprId, ExprKind, Name};
use crate::words::clip;

impl<'a> Lowering<'a> {
    pub fn variable(&mut self, name: &'a Name, start: ExprId, line: Span) {
        let declared = self.series(start).filter(|_| !self.calls.is_trial()).map(|start| {
            let (variable, node) = self.program.graph.declare(start);
            self.passage(Some(node), line, true);
            Declared { variable, start }
        });
        if declared.is_some_and(|own| own.variable.index() == MAX_VARIABLES) {
            let message = format!("a strategy can have at most {MAX_VARIABLES} variables");
            self.errors.push(
                Diagnostic::error(self.calls.place(name.span), message).help(
                    "each call of a function has its own, so name a repeated call with `let`",
                ),
            );
        }
        self.names.define(name, Meaning::Variable(declared), &mut self.errors);
    }

    pub fn assign(&mut self, name: &Name, value: ExprId, when: Option<ExprId>, line: Span) {
        let value = self.series(value);
        let when = match when {
            Some(test) => self.series(test),
            None => Some(self.program.graph.number(1.0)),
        };
        match self.names.get(&name.text) {
            Some(Meaning::Variable(declared)) => {
                if let (Some(Declared { variable, .. }), Some(value), Some(when)) =
                    (declared, value, when)
                {
                    let node = self.program.graph.assign(variable, value, when);
                    self.passage(Some(node), line, true);
                }
            }
            Some(Meaning::OuterVariable) => {
                self.errors.push(outer(&name.text, name.span, "assign"))
            }
            None if self.names.lost.contains(&*name.text) => {}
            _ => self.errors.push_with(|| self.names.no_variable(self.tree, name)),
        }
    }

    /// `x[k]`, which on a variable's own name is what an earlier bar left in it.
    pub fn lag(&mut self, arguments: [Given; 2], span: Span) -> Option<NodeId> {
        let meaning = match &arguments[0].0.kind {
            ExprKind::Name(name) => self.names.get(name),
            _ => None,
        };
        let delay = builtins::find("delay")?;
        self.call(delay, &arguments, span, |graph, given| match meaning {
            Some(Meaning::Variable(Some(Declared { variable, start }))) => {
                graph.add(Node::Past { variable, start, now: given[0], by: given[1] })
            }
            _ => delay.lower(graph, given),
        })
    }
}

/// The error for a function that would `verb` a variable of the strategy.
pub(super) fn outer(name: &str, span: Span, verb: &str) -> Diagnostic {
    let message =
        format!("a function cannot {verb} `{}`, which is not its own variable", clip(name));
    Diagnostic::error(span, message)
        .help("pass its value as an argument, and assign the function's result outside")
}
