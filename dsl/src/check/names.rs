//! The names that a strategy defines, and where each can be seen.
//!
//! Functions have names of their own, so `let streak = streak(up)` is fine.

use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::Callable;
use crate::builtins;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::{NodeId, Variable};
use crate::syntax::{Function, Name};
use crate::words::clip;

/// What a name stands for. It holds nothing if its definition has an error.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Value(Option<NodeId>),
    Variable(Option<Declared>),
    /// A variable of the strategy, seen from a function.
    OuterVariable,
}

#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub variable: Variable,
    pub start: NodeId,
}

/// Each entry has the place in the source from which it can be seen.
type Table<'a, T> = FxHashMap<&'a str, (usize, T)>;

#[derive(Default)]
pub(super) struct Names<'a> {
    pub values: Table<'a, Meaning>,
    pub functions: Table<'a, Option<Callable<'a>>>,
    /// The functions that are being written out, each with its own names, the innermost last.
    pub scopes: Vec<(&'a Function, Table<'a, Meaning>)>,
    /// Names whose lines could not be parsed.
    pub lost: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn get(&self, name: &str) -> Option<Meaning> {
        let Some((_, own)) = self.scopes.last() else { return self.visible(&self.values, name) };
        let outer = || match self.visible(&self.values, name)? {
            Meaning::Variable(_) => Some(Meaning::OuterVariable),
            other => Some(other),
        };
        own.get(name).map(|&(_, meaning)| meaning).or_else(outer)
    }

    /// A function of the strategy's own. It holds nothing if it has an error.
    pub fn function(&self, name: &str) -> Option<Option<Callable<'a>>> {
        self.visible(&self.functions, name)
    }

    /// A function sees what was above it when it was defined, wherever it is called.
    fn visible<T: Copy>(&self, table: &Table<T>, name: &str) -> Option<T> {
        let here = self.scopes.last().map_or(usize::MAX, |(function, _)| function.name.span.start);
        table.get(name).filter(|&&(from, _)| from < here).map(|&(_, found)| found)
    }

    pub fn in_function(&self) -> bool {
        !self.scopes.is_empty()
    }

    pub fn enter(&mut self, function: &'a Function) {
        self.scopes.push((function, Table::default()));
    }

    pub fn leave(&mut self) {
        self.scopes.pop();
    }

    pub fn define(&mut self, name: &'a Name, meaning: Meaning, errors: &mut Diagnostics) {
        let table = self.scopes.last_mut().map_or(&mut self.values, |(_, own)| own);
        insert(table, &name.text, name.span, (name.span.start, meaning), errors);
    }

    /// A param or an input.
    pub fn define_everywhere(
        &mut self,
        name: &'a str,
        span: Span,
        node: Option<NodeId>,
        errors: &mut Diagnostics,
    ) {
        insert(&mut self.values, name, span, (0, Meaning::Value(node)), errors);
    }

    pub fn define_function(
        &mut self,
        name: &'a Name,
        callable: Option<Callable<'a>>,
        errors: &mut Diagnostics,
    ) {
        insert(&mut self.functions, &name.text, name.span, (name.span.start, callable), errors);
    }
}

fn insert<'a, T>(
    table: &mut Table<'a, T>,
    name: &'a str,
    span: Span,
    entry: (usize, T),
    errors: &mut Diagnostics,
) {
    if builtins::find(name).is_some_and(|builtin| builtin.reserved) {
        errors.push(
            Diagnostic::error(span, format!("`{name}` is built in, and cannot be redefined"))
                .help("choose another name"),
        );
    } else if table.contains_key(name) {
        errors.push(
            Diagnostic::error(span, format!("`{}` is already defined", clip(name))).help(
                "choose another name; to change a value, make it a `var` and assign with `:=`",
            ),
        );
    } else {
        table.insert(name, entry);
    }
}
