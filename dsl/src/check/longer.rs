//! The checks of `timezone` and `on`.

use super::lower::Lowering;
use crate::builtins::{Builtin, Kind};
use crate::diagnostic::{Diagnostic, Span};
use crate::graph::{Interval, NodeId, Varies};
use crate::limits::MAX_INTERVALS;
use crate::syntax::{Expr, ExprKind, Name};

impl Lowering<'_> {
    pub fn timezone(&mut self, name: &Name) {
        match name.text.parse() {
            Ok(zone) if self.program.graph.zone.is_none() => self.program.graph.zone = Some(zone),
            Ok(_) => self.errors.push(
                Diagnostic::error(name.span, "the strategy already has a `timezone`")
                    .help("it holds for every line, so keep one"),
            ),
            Err(error) => self.errors.push(Diagnostic::error(name.span, error.to_string())),
        }
    }

    /// Checks that a call's first argument is an interval if it must be, and else is no text.
    pub fn first_argument(&mut self, builtin: &Builtin, first: &Expr) -> Result<(), Diagnostic> {
        let error = |message: String| Diagnostic::error(first.span, message);
        let interval: Interval = match (&first.kind, builtin.arguments[0].kind) {
            (ExprKind::Text(text), Kind::Interval) => {
                text.parse().map_err(|fault: data::Error| error(fault.to_string()))?
            }
            (ExprKind::Text(_), _) => return Err(misplaced_text(builtin.name, first.span)),
            (_, Kind::Interval) => {
                let (name, rest) = (builtin.name, ", close".repeat(builtin.arguments.len() - 1));
                return Err(error(format!("`{name}` starts with an interval in quotes"))
                    .help(format!("write `{name}(\"1h\"{rest})`")));
            }
            _ => return Ok(()),
        };
        if !self.intervals.contains(&interval) {
            if self.intervals.len() == MAX_INTERVALS {
                return Err(error(format!(
                    "a strategy can have at most {MAX_INTERVALS} intervals"
                )));
            }
            self.intervals.push(interval);
        }
        Ok(())
    }

    /// Checks that a value can be worked out on longer bars.
    pub fn on_longer_bars(&mut self, node: NodeId, span: Span) -> Result<(), Diagnostic> {
        self.longer_fault(node, span).map_or(Ok(()), Err)?;
        if self.program.graph.varies(node) == Varies::Variable {
            self.longer_variables.push((node, self.calls.place(span)));
        }
        Ok(())
    }

    /// Checks again the values that read variables, now that all assignments are known.
    pub fn recheck_longer_bars(&mut self) {
        self.longer_variables.dedup();
        for &(node, span) in &self.longer_variables {
            if let Some(fault) = self.longer_fault(node, span) {
                self.errors.push(fault.help(
                    "it does so through a variable that a later line assigns; inside `on`, all \
                     of a variable's lines run on the longer bars",
                ));
            }
        }
    }

    fn longer_fault(&self, node: NodeId, span: Span) -> Option<Diagnostic> {
        if self.program.graph.varies(node) == Varies::Trading {
            Some(
                Diagnostic::error(span, "`on` cannot read trade state").help(
                    "the account has values on the data's own bars: read it outside the `on`",
                ),
            )
        } else if self.program.graph.reads_longer_bars(node) {
            Some(
                Diagnostic::error(span, "`on` cannot read another `on`").help(
                    "put the two side by side, as in `on(\"1h\", close) > on(\"1d\", close)`",
                ),
            )
        } else {
            None
        }
    }
}

pub(super) fn misplaced_text(function: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{function}` takes a value here, and not text"))
        .help("remove the quotes")
}
