//! The errors for names that stand for nothing, or for the wrong kind of thing.

use super::names::{Meaning, Names};
use crate::builtins;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::{Function, Name, Setting, Statement, StatementKind, Tree};
use crate::words::{clip, closest};

impl<'a> Names<'a> {
    /// The `let` or `var` line of a name, in this function or else in the strategy.
    pub fn line_of(&self, tree: &'a Tree, wanted: &str) -> Option<&'a Statement> {
        let own = self.scopes.last().map_or(&[][..], |(function, _)| &function.body);
        own.iter().chain(&tree.statements).find(|line| {
            matches!(&line.kind, StatementKind::Let { name, .. } | StatementKind::Var { name, .. }
                if name.text == wanted)
        })
    }

    pub fn unknown_value(&self, tree: &'a Tree, name: &str, span: Span) -> Diagnostic {
        let error = |what: &str| Diagnostic::error(span, format!("`{}` {what}", clip(name)));
        if let Some(line) = self.line_of(tree, name) {
            let is_let = matches!(line.kind, StatementKind::Let { .. });
            let keyword = if is_let { "let" } else { "var" };
            return match line.span.range().contains(&span.start) {
                true => error("is defined in terms of itself").help(format!(
                    "to read its earlier values, start it with `var` and assign below, as in \
                     `{0} := {0}[1] + 1`",
                    clip(name)
                )),
                false => error(&format!("is used above its `{keyword}`"))
                    .help(format!("move the `{keyword}` above this line")),
            };
        }
        let own = definition(tree, name).map(Function::signature);
        if let Some(signature) = own.or_else(|| builtins::find(name).map(|b| b.signature())) {
            return error("is a function, and needs its arguments")
                .help(format!("write `{signature}`"));
        }
        if is_setting(name) {
            return error("is a setting, and cannot be read")
                .help("give its value a name with `let`, and use that in both places");
        }
        let unknown = Diagnostic::error(span, format!("unknown name `{}`", clip(name)));
        let values = builtins::all().filter(|b| b.is_value()).map(|b| b.name as &str);
        match closest(name, self.known().chain(values)) {
            Some(meant) => unknown.suggest(meant),
            None => unknown.help("define it with `param`, `let` or `var`"),
        }
    }

    /// The error for a `:=` to something that is no variable.
    pub fn no_variable(&self, tree: &'a Tree, Name { text, span }: &Name) -> Diagnostic {
        let (name, line) = (clip(text), self.line_of(tree, text).map(|line| &line.kind));
        let error = Diagnostic::error(*span, format!("`{name}` is not a variable"));
        let is_variable = |name: &&str| matches!(self.get(name), Some(Meaning::Variable(_)));
        let is_taken = self.get(text).is_some() || builtins::find(text).is_some_and(|b| b.reserved);
        match line {
            Some(StatementKind::Let { .. }) => error.help("write `var` in place of its `let`"),
            _ if is_taken => error.help(format!("copy it to one first: `var my_{name} = {name}`")),
            Some(_) => Diagnostic::error(*span, format!("`{name}` is assigned above its `var`"))
                .help("move the `var` above this line"),
            None if is_setting(text) => error.help(format!("write `set {name} = ...`")),
            None => match closest(text, self.known().filter(is_variable)) {
                Some(meant) => error.suggest(meant),
                None => error.help(format!("start it on a line above: `var {name} = 0`")),
            },
        }
    }

    pub fn unknown_function(&self, tree: &'a Tree, Name { text, span }: &Name) -> Diagnostic {
        let name = clip(text);
        let error = |what: &str| Diagnostic::error(*span, format!("`{name}` {what}"));
        if self.scopes.last().is_some_and(|(function, _)| function.name.text == *text) {
            return error("cannot call itself").help("carry a value from bar to bar in a `var`");
        }
        if definition(tree, text).is_some() {
            return error("is used above its `def`").help("move the `def` above this line");
        }
        if self.get(text).is_some() || builtins::find(text).is_some() {
            return error("is not a function")
                .help(format!("write `{name}`, or `{name}[1]` for its value a bar ago"));
        }
        let unknown = Diagnostic::error(*span, format!("unknown function `{name}`"));
        let functions = builtins::all().filter(|b| !b.is_value()).map(|b| b.name as &str);
        match closest(text, functions.clone().chain(self.functions.keys().copied())) {
            Some(meant) => unknown.suggest(meant),
            None => unknown
                .help(format!("the functions are {}", functions.collect::<Vec<_>>().join(", "))),
        }
    }

    fn known(&self) -> impl Iterator<Item = &'a str> {
        let own = self.scopes.last().into_iter().flat_map(|(_, own)| own.keys());
        own.chain(self.values.keys()).copied()
    }
}

fn definition<'a>(tree: &'a Tree, name: &str) -> Option<&'a Function> {
    tree.statements.iter().find_map(|line| match &line.kind {
        StatementKind::Def(function) if function.name.text == name => Some(function),
        _ => None,
    })
}

fn is_setting(name: &str) -> bool {
    Setting::ALL.iter().any(|setting| setting.name() == name)
}
