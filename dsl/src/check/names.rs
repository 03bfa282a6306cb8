//! The names that a strategy defines, and the errors for those that it does not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins;
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::NodeId;
use crate::syntax::{Name, Setting, StatementKind, Tree};
use crate::words::{clip, closest};

#[derive(Default)]
pub(super) struct Names<'a> {
    /// A name has no node if its definition has an error.
    defined: FxHashMap<&'a str, Option<NodeId>>,
    /// Names whose lines could not be parsed.
    pub lost: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn get(&self, name: &str) -> Option<Option<NodeId>> {
        self.defined.get(name).copied()
    }

    pub fn define(
        &mut self,
        name: &'a str,
        span: Span,
        node: Option<NodeId>,
        errors: &mut Diagnostics,
    ) {
        if builtins::find(name).is_some_and(|builtin| builtin.reserved) {
            errors.push(
                Diagnostic::error(span, format!("`{name}` is built in, and cannot be redefined"))
                    .help("choose another name"),
            );
        } else if self.defined.contains_key(name) {
            errors.push(
                Diagnostic::error(span, format!("`{}` is already defined", clip(name)))
                    .help("a name has one value: choose another"),
            );
        } else {
            self.defined.insert(name, node);
        }
    }

    pub fn unknown_value(&self, tree: &Tree, name: &str, span: Span) -> Diagnostic {
        let error = |what: &str| Diagnostic::error(span, format!("`{}` {what}", clip(name)));
        let later = tree.statements.iter().find(
            |s| matches!(&s.kind, StatementKind::Let { name: bound, .. } if bound.text == name),
        );
        if let Some(later) = later {
            return match later.span.range().contains(&span.start) {
                true => error("is defined in terms of itself")
                    .help("a `let` can read only params and the `let`s above it"),
                false => error("is used above its `let`").help("move the `let` above this line"),
            };
        }
        if let Some(function) = builtins::find(name) {
            return error("is a function, and needs its arguments")
                .help(format!("write `{}`", function.signature()));
        }
        if Setting::ALL.iter().any(|setting| setting.name() == name) {
            return error("is a setting, and cannot be read")
                .help("give its value a name with `let`, and use that in both places");
        }
        let unknown = Diagnostic::error(span, format!("unknown name `{}`", clip(name)));
        let values = builtins::all().filter(|b| b.is_value()).map(|b| b.name);
        match closest(name, self.defined.keys().copied().chain(values.map(|name| name as &str))) {
            Some(meant) => unknown.suggest(meant),
            None => unknown.help("define it with `param` or `let`"),
        }
    }

    pub fn unknown_function(&self, function: &Name) -> Diagnostic {
        let name = clip(&function.text);
        if self.defined.contains_key(&*function.text) || builtins::find(&function.text).is_some() {
            return Diagnostic::error(function.span, format!("`{name}` is not a function"))
                .help(format!("write `{name}`, or `{name}[1]` for its value a bar ago"));
        }
        let unknown = Diagnostic::error(function.span, format!("unknown function `{name}`"));
        let functions = builtins::all().filter(|b| !b.is_value()).map(|b| b.name);
        match closest(&function.text, functions.clone()) {
            Some(meant) => unknown.suggest(meant),
            None => unknown
                .help(format!("the functions are {}", functions.collect::<Vec<_>>().join(", "))),
        }
    }
}
